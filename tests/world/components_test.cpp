#include "world/fixture.hpp"

namespace diorama::test {
namespace {

enum class Mood : std::uint8_t { Calm, Angry };

struct Guard {
  float hp = 100;
  int level = 1;
  Mood mood = Mood::Calm;
  NodeId post;
  std::vector<NodeId> friends;
  AssetPath voice;
  float cooldown = 0;
};

class Components : public WorldTest {
 protected:
  void registerGuard() {
    world.components()
        .add<Guard>("Guard")
        .field("hp", &Guard::hp, {.min = 0, .was = {"health"}})
        .field("level", &Guard::level)
        .field("mood", &Guard::mood, {.choices = {"calm", "angry"}})
        .field("post", &Guard::post)
        .field("friends", &Guard::friends)
        .field("voice", &Guard::voice)
        .field("cooldown", &Guard::cooldown, {.transient = true});
  }
  const Guard& guard(std::string_view address) { return *world.get<Guard>(at(address)); }
};

TEST_F(Components, EachInstanceHasItsOwnWithItsOwnReferences) {
  registerGuard();
  files->write("kit/hey.ogg", "");
  prefab("kit/camp", R"("g": {"components": {"Guard": {"health": 5, "mood": "angry", "post": {"$ref": "gate"},
                        "voice": {"$asset": "hey.ogg"}}}}, "gate": {})");
  open(R"("a": {"prefab": "kit/camp"},
          "b": {"prefab": "kit/camp", "overrides": {"g": {"components": {"Guard": {"hp": 7, "friends": [{"$ref": "a/g"}]}}}}},
          "c": {"prefab": "kit/camp", "overrides": {"g": {"components": {"Guard": null}}}})");
  EXPECT_EQ(world.count<Guard>(), 2);
  EXPECT_EQ(guard("a/g").hp, 5);
  EXPECT_EQ(guard("a/g").mood, Mood::Angry);
  EXPECT_EQ(guard("a/g").voice.path, "kit/hey.ogg");
  EXPECT_EQ(guard("b/g").hp, 7);
  EXPECT_EQ(guard("b/g").post, at("b/gate"));
  EXPECT_THAT(guard("b/g").friends, ElementsAre(at("a/g")));
  EXPECT_THAT(addresses(world.withComponent("Guard")), ElementsAre("a/g", "b/g"));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Components, WrongFieldsAreReportedAndKeepTheirDefaults) {
  registerGuard();
  open(R"("a": {"components": {"Guard": {"hp": -1, "level": 1.5, "moood": "calm"}}})");
  EXPECT_EQ(guard("a").hp, 100);
  EXPECT_THAT(problems(), ElementsAre(HasSubstr("error[bad-value]: Guard.hp must be at least 0, not -1"),
                                      HasSubstr("Guard.level must be a whole number"),
                                      HasSubstr(R"(did you mean "mood"?)")));
}

TEST_F(Components, ReferenceToARemovedNodeReadsAsNull) {
  registerGuard();
  open(R"("a": {"components": {"Guard": {"post": {"$ref": "gate"}}}}, "gate": {})");
  world.remove(at("gate"));
  EXPECT_FALSE(guard("a").post);
}

TEST_F(Components, DefinitionShowsChangesButNoDefaultsOrTransientFields) {
  registerGuard();
  open(R"("a": {"components": {"Guard": {"hp": 0.123456789}}}, "b": {})");
  Guard* changed = world.modify<Guard>(at("a"));
  changed->post = at("b");
  changed->cooldown = 3;
  world.add<Guard>(at("b"))->level = 4;
  EXPECT_EQ(field("a", "components"), R"({"Guard": {"hp": 0.123456789, "post": {"$ref": "b"}}})");
  EXPECT_EQ(field("b", "components"), R"({"Guard": {"level": 4}})");
  EXPECT_EQ(world.get(at("b"), "components.Guard.hp"), Value(100));
  world.erase<Guard>(at("a"));
  EXPECT_EQ(world.get<Guard>(at("a")), nullptr);
  EXPECT_EQ(writesOf(world.state(), at("a").slot).at(0).fields.text(), R"({"components": {"Guard": null}})");
}

TEST_F(Components, FileChangeSetsOnlyTheFieldsThatItChanges) {
  registerGuard();
  open(R"("a": {"components": {"Guard": {"hp": 5, "level": 2, "post": {"$ref": "gate"}}}})");
  Guard* live = world.modify<Guard>(at("a"));
  live->hp = 1;
  rewrite("main", R"("a": {"components": {"Guard": {"hp": 5, "post": {"$ref": "gate"}}}}, "gate": {})");
  EXPECT_EQ(&guard("a"), live);
  EXPECT_EQ(live->hp, 1);
  EXPECT_EQ(live->level, 1);
  EXPECT_EQ(live->post, at("gate"));
}

TEST_F(Components, ReferenceFollowsAChangeToAnySegmentOfItsAddress) {
  registerGuard();
  prefab("empty", "");
  prefab("walled", R"("gate": {})");
  const std::string watcher = R"("a": {"components": {"Guard": {"post": {"$ref": "hint/camp/gate"}}}}, )";
  open(watcher + R"("hint": {}, "camp": {"prefab": "empty", "children": {"gate": {}}})");
  EXPECT_EQ(guard("a").post, at("gate"));
  const std::string walled = R"("camp": {"prefab": "walled", "children": {"gate": {}}})";
  rewrite("main", watcher + R"("hint": {}, )" + walled);
  EXPECT_EQ(world.address(guard("a").post), "camp/gate");
  rewrite("main", watcher + walled);
  EXPECT_FALSE(guard("a").post);
}

TEST_F(Components, TypeRegisteredLateOrAgainIsTakenUpWithItsValues) {
  open(R"("a": {"components": {"Guard": {"level": 3}}})");
  registerGuard();
  world.update();
  world.modify<Guard>(at("a"))->hp = 9;
  must(world.components().addDynamic("Guard", {{.name = "hp"}, {.name = "level"}}));
  world.update();
  EXPECT_EQ(world.get(at("a"), "components.Guard").text(), R"({"hp": 9, "level": 3})");
}

TEST_F(Components, VisitorMayRemoveNodes) {
  registerGuard();
  open(
      R"("a": {"components": {"Guard": {}}}, "b": {"components": {"Guard": {}}}, "c": {"components": {"Guard": {}}})");
  std::vector<NodeId> seen;
  world.forEach<Guard>([&](NodeId node, const Guard&) {
    seen.push_back(node);
    world.remove(world.find("b"));
  });
  EXPECT_THAT(addresses(seen), ElementsAre("a", "c"));
}

TEST_F(Components, BuiltInNamesAreRefused) {
  EXPECT_THROW(world.components().add<Guard>("Transform"), std::invalid_argument);
  EXPECT_EQ(codeOf(world.components().addDynamic("Mesh", {})), "bad-value");
}

}  // namespace
}  // namespace diorama::test
