// What an address means while a cell on its way is not loaded.
#include <array>
#include <string>
#include <vector>

#include "stream_test.hpp"

namespace diorama::test {
namespace {

using AbsentCell = StreamTest;

TEST_F(AbsentCell, LendsTheAddressesOfItsPartsToNoOtherNode) {
  write("level", cell("a", 0) + ", 'key': {'components': {'Chest': {'owner': {'$ref': 'a/chest'}}}}");
  const std::string base = "'root': {'prefab': 'level.scene.json'}, ";
  write("layer", "'chest': {}", base);
  write("inner", "'in': {'prefab': 'level.scene.json', 'children': {'chest': {}}}");
  write("outer", "'in': {'prefab': 'layer.scene.json'}");
  write("twice", "'in': {'prefab': 'level.scene.json'}, 'a': {'prefab': 'a.scene.json'}");
  write("spawning", "'in': {'prefab': 'level.scene.json'}");
  const std::vector<std::array<std::string, 2>> cases{{"level", ""},    {"layer", ""},
                                                      {"inner", "in/"}, {"outer", "in/"},
                                                      {"twice", "in/"}, {"spawning", "in/"}};
  for (const auto& [name, prefix] : cases) {
    SCOPED_TRACE(name);
    scene = must(game.open(folder.path(name + ".scene.json")));
    if (name == "level" || name == "spawning")
      must(world.spawn(json("{}"), prefix.empty() ? NodeId() : at("in"), "chest"));
    const NodeId key = at(prefix + "key");
    for (const double x : {0, -1000, 0}) {
      goTo(x);
      const NodeId found = world.find(prefix + "a/chest");
      EXPECT_EQ(world.address(found), x == 0 ? prefix + "a/chest" : "");
      EXPECT_EQ(world.findFrom(key, "a/chest"), found);
      EXPECT_EQ(world.get<Chest>(key)->owner, found);
    }
    game.workspace().close(scene);
  }
}

TEST_F(AbsentCell, StillLeadsToTheNodesThatWerePutUnderIt) {
  write("level", cell("a", 0));
  scene = must(game.open(
      write("layer", "",
            "'root': {'prefab': 'level.scene.json', 'overrides': {'a': {'children': {'sign': {}}}}}, ")));
  leave();
  const NodeId litter = must(world.spawn(json("{}"), at("a"), "litter"));
  EXPECT_EQ(world.find("a/litter"), litter);
  EXPECT_EQ(world.find("a/sign"), at("sign"));
}

}  // namespace
}  // namespace diorama::test
