#include "support/far.hpp"

#include <string>

#include "edit/edit_fixture.hpp"

namespace diorama::test {
namespace {

class FarEdits : public StreetTest {
 protected:
  FarEdits() {
    folder.write("cell.scene.json", R"({"nodes": {"well": {"position": [10000000.11, 0, 0]}}})");
    openInstead("far.scene.json", withDoubleQuotes(R"({'diorama': 2, 'nodes': {
      'group': {'position': [10000000, 0, 5400000], 'children': {'post': {'position': [0.3, 0, 0.01]}}},
      'turned': {'position': [10000000.1, 0, 5400000], 'eulerAngles': [0, 90, 0]},
      'peg': {'position': [10000000.37, 0, 5400000.2]},
      'cell': {'prefab': 'cell.scene.json'}}})"));
  }

  std::string positionText(const std::string& address) const {
    return world.definition(must(world.require(address)))["position"].text();
  }
  void moveKeepingPlace(const std::string& address, const std::string& parent) {
    apply(Edit::move(address, parent, {}, true));
  }
  DVec3 placeIn(const std::string& name, const std::string& text, const std::string& address) const {
    World other;
    must(other.load(folder.write(name, text)));
    return other.exactWorldPosition(must(other.require(address)));
  }
};

TEST_F(FarEdits, AMoveThatKeepsItsPlaceWritesShortExactNumbers) {
  moveKeepingPlace("peg", "group");
  EXPECT_EQ(positionText("peg"), "[0.37, 0, 0.2]");
  moveKeepingPlace("peg", "turned");
  EXPECT_EQ(positionText("peg"), "[-0.2, 0, 0.27]");
  moveKeepingPlace("peg", "");
  EXPECT_EQ(positionText("peg"), "[10000000.37, 0, 5400000.2]");
  moveKeepingPlace("cell/well", "group");
  EXPECT_EQ(positionText("cell/well"), "[0.11, 0, -5400000]");
}

TEST_F(FarEdits, OneCoordinateChangesAlone) {
  apply(Edit::set("peg", "position.1", 3));
  EXPECT_EQ(positionText("peg"), "[10000000.37, 3, 5400000.2]");
  apply(Edit::set("cell/well", "position.1", 3));
  EXPECT_EQ(positionText("cell/well"), "[10000000.11, 3, 0]");
  apply(Edit::set("peg", "position.0", 10000000.38));
  EXPECT_EQ(world.exactPosition(world.find("peg")).x, 10000000.38);
  must(workspace.undo());
  EXPECT_EQ(world.exactPosition(world.find("peg")).x, 10000000.37);
}

TEST_F(FarEdits, SavesKeepWritesThatFloatsCannotSee) {
  world.setExactPosition(world.find("peg"), {10000000.38, 0, 5400000.2});
  world.setExactPosition(world.find("cell/well"), {10000000.12, 0, 0});
  const std::string path = folder.path("saved.scene.json");
  for (const std::string& text : {must(scene.collect(path)), must(scene.collect(path, {.keyed = true})),
                                  must(scene.collectLayer(path))}) {
    EXPECT_EQ(placeIn("saved.scene.json", text, "peg"), DVec3(10000000.38, 0, 5400000.2));
    EXPECT_EQ(placeIn("saved.scene.json", text, "cell/well"), DVec3(10000000.12, 0, 0));
  }
  const std::string alone = must(scene.collect(path, {.roots = {{world.find("post")}}, .keepWorld = true}));
  EXPECT_EQ(json(alone)["nodes"]["post"]["position"].text(), "[10000000.3, 0, 5400000.01]");
}

}  // namespace
}  // namespace diorama::test
