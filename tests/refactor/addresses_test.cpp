// An address keeps its node, or brings a warning that can be settled.
#include <diorama/refactor.hpp>

#include "edit/edit_fixture.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Each step opens its file anew, as a command does, so all other files are closed.
class AddressOwners : public testing::Test {
 protected:
  AddressOwners() { folder.write("diorama.project.json", "{}\n"); }

  std::string path(const std::string& name) const { return folder.path(name + ".scene.json"); }
  /// Single quotes stand for double ones.
  void write(const std::string& name, const std::string& nodes) const {
    folder.write(name + ".scene.json", "{\"nodes\": {\n" + withDoubleQuotes(nodes) + "\n}}\n");
  }
  static std::string linkTo(const std::string& address) {
    return "{'components': {'Turret': {'target': {'$ref': '" + address + "'}}}}";
  }
  Value nodes(const std::string& name) const { return json(readText(path(name)))["nodes"]; }

  template <class Work>
  auto inScene(const std::string& name, Work work) const {
    World world;
    registerTurret(world);
    Workspace workspace(world);
    return work(must(workspace.open(path(name))));
  }
  Edited edit(const std::string& name, const Edit& change) const {
    return inScene(name, [&](Scene scene) {
      Edited edited = must(scene.edit(change));
      must(scene.save());
      return edited;
    });
  }
  Refactored rename(const std::string& name, const std::string& from, const std::string& to) const {
    return inScene(name, [&](Scene scene) { return must(renameNode(scene, from, to)); });
  }
  /// With repairAddresses or pruneFormerKeys.
  Refactored tidy(decltype(repairAddresses) refactoring, const std::string& name) const {
    World world;
    Workspace workspace(world);
    return must(refactoring(workspace, std::array{path(name)}, {}));
  }

  static std::vector<std::string> codes(const Diagnostics& diagnostics) {
    std::vector<std::string> found;
    for (const Diagnostic& diagnostic : diagnostics) found.push_back(diagnostic.code);
    return found;
  }
  Diagnostics problems() const {
    return inScene("main", [](Scene scene) { return scene.world().diagnostics(); });
  }
  /// Of the node "link" in the main scene; "" for null.
  std::string target() const {
    return inScene("main", [](Scene scene) {
      return scene.world().address(scene.world().get<Turret>(scene.find("link"))->target);
    });
  }
  /// The nodes of the main scene that an override has scaled.
  std::vector<std::string> scaled() const {
    return inScene("main", [](Scene scene) {
      std::vector<std::string> found;
      scene.world().forEach([&](NodeId node) {
        if (scene.world().transform(node).scale != Vec3(1)) found.push_back(scene.world().address(node));
      });
      return found;
    });
  }
  void scalePart(const std::string& part) const {
    write("main", "'a': {'prefab': 'cart.scene.json', 'overrides': {'" + part + "': {'scale': 2}}}");
  }

  TempFolder folder;
};

TEST_F(AddressOwners, AKeyThatTwoNodesHaveHadIsReportedWhereItIsUsedUntilItIsPruned) {
  write("cart", "'wheel': {}, 'seat': {}");
  rename("cart", "wheel", "front");
  edit("cart", Edit::add("wheel", json("{}")));
  scalePart("front");
  EXPECT_THAT(problems(), IsEmpty());

  // As from a branch that began before the rename.
  scalePart("wheel");
  ASSERT_THAT(codes(problems()), ElementsAre("reused-key"));
  EXPECT_THAT(problems()[0].message, HasSubstr(R"(may have been written for "front")"));
  EXPECT_EQ(problems()[0].where.line, 2);
  EXPECT_THAT(tidy(repairAddresses, "main").files, IsEmpty());
  EXPECT_THAT(codes(tidy(pruneFormerKeys, "cart").warnings), ElementsAre("settled"));
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_THAT(scaled(), ElementsAre("a/wheel"));
}

TEST_F(AddressOwners, SwappedKeysAreFollowedAndAnOlderAddressIsReported) {
  write("cart", "'wheel': {}, 'seat': {}");
  scalePart("wheel");
  rename("cart", "wheel", "t");
  rename("cart", "seat", "wheel");
  rename("cart", "t", "seat");
  EXPECT_THAT(scaled(), ElementsAre("a/seat"));
  scalePart("wheel");
  ASSERT_THAT(codes(problems()), ElementsAre("reused-key"));
  EXPECT_THAT(problems()[0].message, HasSubstr(R"(written for "seat")"));
}

TEST_F(AddressOwners, AReusedKeyThatOnlyHelpsTheReaderIsNotReported) {
  write("cart", "'front': {'was': ['wheel']}, 'wheel': {}, 'seat': {}");
  scalePart("wheel/seat");
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(AddressOwners, ASecondRenameOfAReusedKeyKeepsTheRecordOfTheFirst) {
  write("cart", "'front': {'was': ['wheel']}, 'wheel': {}");
  rename("cart", "wheel", "rear");
  EXPECT_EQ(nodes("cart"), json(R"({"front": {"was": ["wheel/__reused"]}, "rear": {"was": ["wheel"]}})"));
  scalePart("wheel");
  EXPECT_THAT(scaled(), ElementsAre("a/rear"));
  EXPECT_THAT(codes(problems()), ElementsAre("reused-key"));
  tidy(pruneFormerKeys, "cart");
  EXPECT_EQ(nodes("cart"), json(R"({"front": {}, "rear": {"was": ["wheel"]}})"));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(AddressOwners, WorkOnARemovedNodeDoesNotFallToOneThatHadItsKey) {
  write("cart", "'front': {'was': ['wheel']}, 'wheel': {}");
  scalePart("wheel");
  edit("cart", Edit::remove("wheel"));
  tidy(repairAddresses, "main");
  EXPECT_THAT(scaled(), IsEmpty());
  ASSERT_THAT(codes(problems()), ElementsAre("unresolved-override"));
  EXPECT_THAT(problems()[0].message, HasSubstr(R"(did you mean "front")"));
}

TEST_F(AddressOwners, RemovingTheEarlierHolderOfAKeyLeavesTheWarning) {
  write("cart", "'front': {'was': ['wheel']}, 'wheel': {}");
  scalePart("wheel");
  edit("cart", Edit::remove("front"));
  ASSERT_THAT(codes(problems()), ElementsAre("reused-key"));
  EXPECT_THAT(problems()[0].message, HasSubstr("one that was removed"));
  tidy(pruneFormerKeys, "cart");
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(AddressOwners, ANewNodeLeavesOpenAddressesWithTheNodeThatHadItsKey) {
  write("main", "'gate': {'was': ['door']}, 'link': " + linkTo("door"));
  EXPECT_THAT(edit("main", Edit::add("door", json("{}"))).warnings, IsEmpty());
  EXPECT_EQ(target(), "gate");
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(AddressOwners, AChosenKeyThatADanglingAddressNamesBringsAWarningAtThatAddress) {
  const std::array edits{Edit::add("wheel", json("{}")), Edit::duplicate("seat", "wheel"),
                         Edit::rename("seat", "wheel"),
                         Edit::add("axle", json(R"({"children": {"wheel": {}}})")),
                         Edit::replace("seat", json(R"({"children": {"wheel": {}}})"))};
  scalePart("wheel");
  for (const Edit& change : edits) {
    write("cart", "'seat': {}");
    const Diagnostics warnings = edit("cart", change).warnings;
    ASSERT_THAT(codes(warnings), ElementsAre("reused-key")) << change.label();
    EXPECT_EQ(warnings[0].where.file, path("main"));
    EXPECT_EQ(warnings[0].where.line, 2);
    EXPECT_THAT(problems(), IsEmpty());
  }
  write("cart", "'seat': {}");
  EXPECT_THAT(codes(rename("cart", "seat", "wheel").warnings), ElementsAre("reused-key"));
}

TEST_F(AddressOwners, AReferenceMayBeAddedBeforeItsTargetButNotChangeTargetsUnseen) {
  write("main", "");
  inScene("main", [](Scene scene) {
    must(scene.edit(Edit::add("link", json(R"({"components": {"Turret": {"target": {"$ref": "door"}}}})"))));
    EXPECT_THAT(must(scene.edit(Edit::add("door", json("{}")))).warnings, IsEmpty());
    must(scene.edit(Edit::remove("door")));
    EXPECT_THAT(codes(must(scene.edit(Edit::add("door", json("{}")))).warnings), ElementsAre("reused-key"));
  });
}

TEST_F(AddressOwners, KeysThatAreHandedOutPassOverThoseThatAnyFileStillNames) {
  write("cart", "'wheel1': {}, 'front': {'was': ['wheel2']}, 'link': " + linkTo("wheel3"));
  write("fancy", "'cart': {'prefab': 'cart.scene.json'}");
  write("levels/far",
        "'f': {'prefab': '../fancy.scene.json', 'overrides': {'cart/wheel4': {}, 'cart/box': {}}}");
  // This one names the key in another file.
  write("main", "'a': {'prefab': 'cart.scene.json'}, 'link': " + linkTo("wheel5"));
  EXPECT_THAT(edit("cart", Edit::duplicate("wheel1")).addresses, ElementsAre("wheel5"));
  EXPECT_THAT(edit("cart", Edit::paste(R"({"nodes": {"wheel4": {}}})")).addresses, ElementsAre("wheel6"));
  EXPECT_THAT(edit("cart", Edit::add("", json(R"({"mesh": {"kind": "box"}})"))).addresses,
              ElementsAre("box2"));
}

TEST_F(AddressOwners, KeysThatAreHandedOutPassOverThoseInAnotherTabsUnsavedEdits) {
  write("cart", "'wheel1': {}, 'wheel2': {}");
  write("main", "'a': {'prefab': 'cart.scene.json'}");
  inScene("main", [&](Scene level) {
    inScene("cart", [&](Scene cart) {
      cart.workspace().link(level.workspace());
      must(level.edit(Edit::set("a/wheel2", "scale", 2)));
      must(cart.edit(Edit::remove("wheel2")));
      EXPECT_THAT(must(cart.edit(Edit::duplicate("wheel1"))).addresses, ElementsAre("wheel3"));
    });
  });
}

TEST_F(AddressOwners, ASpawnedNodeIsSavedUnderAKeyThatNoAddressNames) {
  write("cart", "'link': " + linkTo("entity-1"));
  scalePart("entity-2");
  inScene("cart", [](Scene scene) {
    const NodeId node = must(scene.spawn(json("{}")));
    must(scene.save());
    EXPECT_EQ(scene.world().address(node), "entity-3");
  });
  EXPECT_THAT(scaled(), IsEmpty());
}

TEST_F(AddressOwners, ANodeThatIsCutAndPastedGetsItsKeyAndItsReferencesBack) {
  write("main", "'door': {'position': [1, 0, 0]}, 'link': " + linkTo("door"));
  inScene("main", [](Scene scene) {
    const std::string text = must(scene.copy(std::array{scene.find("door")}));
    must(scene.edit(Edit::remove("door")));
    EXPECT_THAT(must(scene.edit(Edit::paste(R"({"nodes": {"door": {}}})"))).addresses, ElementsAre("door2"));
    EXPECT_THAT(must(scene.edit(Edit::paste(text))).addresses, ElementsAre("door"));
  });
}

TEST_F(AddressOwners, AKeyThatAPrefabGainsBesideAChildIsReportedUntilTheAddressIsClear) {
  const std::string cart = "'a': {'prefab': 'cart.scene.json', 'children': {'seat': {}}}, 'link': ";
  write("cart", "'body': {}");
  write("main", cart + linkTo("a/seat"));
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_THAT(codes(edit("cart", Edit::add("seat", json("{}"))).warnings), ElementsAre("reused-key"));
  EXPECT_THAT(codes(problems()), ElementsAre("shadowed-key"));

  // For the part.
  rename("main", "seat", "cushion");
  tidy(pruneFormerKeys, "main");
  EXPECT_EQ(target(), "a/seat");
  EXPECT_THAT(problems(), IsEmpty());
  // For the child.
  write("main", cart + linkTo("seat"));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(AddressOwners, AKeyThatAnOpenPrefabGainsLeavesAnOuterOverrideWithTheChild) {
  write("cart", "'body': {}");
  write("fancy", "'cart': {'prefab': 'cart.scene.json', 'children': {'seat': {}}}");
  write("main", "'f': {'prefab': 'fancy.scene.json', 'overrides': {'cart/seat': {'scale': 2}}}");
  inScene("main", [](Scene scene) {
    EXPECT_THAT(must(scene.edit(Edit::add("seat", json("{}")).in("cart.scene.json"))).warnings, IsEmpty());
    must(scene.workspace().save());
  });
  EXPECT_THAT(scaled(), ElementsAre("f/seat"));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(AddressOwners, ANodeThatMovesUnderAnInstanceTakesNoAddressUnseen) {
  write("cart", "'bulb': {'was': ['light']}");
  write("main", "'a': {'prefab': 'cart.scene.json'}, 'light': {}, 'seat': {}, 'link': " + linkTo("a/light") +
                    ", 'stray': " + linkTo("a/seat"));
  EXPECT_THAT(edit("main", Edit::move("light", "a")).warnings, IsEmpty());
  EXPECT_EQ(target(), "a/bulb");
  EXPECT_THAT(codes(edit("main", Edit::move("seat", "a")).warnings), ElementsAre("reused-key"));
  EXPECT_THAT(edit("main", Edit::move("seat", "light")).warnings, IsEmpty());
}

TEST_F(AddressOwners, ACopyDoesNotTakeAReferenceToTheNodeThatHasItsFormerKey) {
  write("main",
        "'door': {}, 'gate': {'was': ['door'], 'components': {'Turret': {'target': {'$ref': 'door'}}}}");
  edit("main", Edit::duplicate("gate", "link"));
  EXPECT_EQ(target(), "door");
}

TEST_F(AddressOwners, LiveNodesFollowASwapAndAReuseOfKeysOnDisk) {
  write("main", "'wheel': {}, 'seat': {}, 'door': {}");
  inScene("main", [&](Scene scene) {
    const std::array nodes{scene.find("wheel"), scene.find("seat"), scene.find("door")};
    write("main",
          "'seat': {'was': ['wheel']}, 'wheel': {'was': ['seat']}, 'door': {}, 'gate': {'was': ['door']}");
    must(scene.setText(readText(path("main"))));
    EXPECT_THAT(nodes, ElementsAre(scene.find("seat"), scene.find("wheel"), scene.find("gate")));
  });
}

TEST_F(AddressOwners, AnOverrideByAFormerKeyIsNotMistakenForAChildWithThatKey) {
  write("cart", "'bulb': {'was': ['light']}");
  write(
      "main",
      "'a': {'prefab': 'cart.scene.json', 'overrides': {'light': {'scale': 2}}, 'children': {'light': {}}}");
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_THAT(tidy(pruneFormerKeys, "cart").files, IsEmpty());
  inScene("main", [&](Scene scene) {
    EXPECT_EQ(must(findUses(scene.workspace(), path("cart"), "bulb")).list.size(), 1);
  });
  rename("main", "light", "glow");
  EXPECT_THAT(scaled(), ElementsAre("a/bulb"));
  rename("main", "glow", "light");
  tidy(repairAddresses, "main");
  EXPECT_EQ(nodes("main")["a"]["overrides"], json(R"({"bulb": {"scale": 2}})"));
}

TEST_F(AddressOwners, AReferenceToAChildThatHidesAFormerKeyOfThePrefabIsReported) {
  write("cart", "'bulb': {'was': ['light']}");
  write("main",
        "'a': {'prefab': 'cart.scene.json', 'children': {'light': {}}}, 'link': " + linkTo("a/light"));
  EXPECT_EQ(target(), "light");
  EXPECT_THAT(codes(problems()), ElementsAre("shadowed-key"));
  EXPECT_THAT(tidy(repairAddresses, "main").files, IsEmpty());
}

TEST_F(AddressOwners, ARenameFollowsTheWayThatTheWholeAddressTakes) {
  // "a/seat" alone is the part, but only the child has a "pin".
  write("cart", "'seat': {}");
  write("chair", "'pin': {}");
  write("main",
        "'a': {'prefab': 'cart.scene.json', 'children': {'seat': {'prefab': 'chair.scene.json'}}}, 'link': " +
            linkTo("a/seat/pin"));
  rename("cart", "seat", "bench");
  EXPECT_EQ(target(), "seat/pin");
}

TEST_F(AddressOwners, TheAddressOfAnUnpackedPartIsReportedAndFixed) {
  write("main", "'bulb': {}, 'lamp': {'children': {'bulb2': {'was': ['lamp/bulb']}}}, 'link': " +
                    linkTo("lamp/bulb"));
  EXPECT_EQ(target(), "bulb");
  EXPECT_THAT(codes(problems()), ElementsAre("former-address"));
  EXPECT_THAT(tidy(pruneFormerKeys, "main").files, IsEmpty());
  tidy(repairAddresses, "main");
  EXPECT_EQ(target(), "bulb2");
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(AddressOwners, FixNeverTurnsWorkOntoANodeWithALikeName) {
  write("cart", "'wheel2': {}");
  folder.write("arms.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 2, 3, 4]}], "nodes": [
      {"name": "Right", "children": [1]}, {"name": "Hand"}, {"name": "Leg"}, {"name": "Leg"}, {"name": "Ear"}]})");
  write("main",
        "'a': {'prefab': 'cart.scene.json', 'overrides': {'wheel1': {'removed': true}}},\n"
        "'m': {'model': 'arms.gltf', 'overrides': {'Left/Hand': {}, 'Leg': {}, 'Ear[1]': {}}}");
  EXPECT_THAT(tidy(repairAddresses, "main").files, IsEmpty());
  const Diagnostics found = problems();
  ASSERT_EQ(found.size(), 4);
  EXPECT_THAT(found[0].message, HasSubstr(R"(did you mean "wheel2"?)"));
  EXPECT_THAT(found[2].message, HasSubstr(R"(did you mean "Leg[0]"?)"));
  EXPECT_THAT(found[3].message, HasSubstr(R"(did you mean "Ear"?)"));
}

}  // namespace
}  // namespace diorama::test
