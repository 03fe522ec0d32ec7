// Addresses in variants, layers and choices follow a rename, and keep the former keys that they need.
#include "refactor/named_project.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class VariantAddresses : public NamedProject {
 protected:
  Refactored rename(const std::string& name, const std::string& address, const std::string& key) const {
    return inScene(name, [&](Scene scene) { return must(renameNode(scene, address, key)); });
  }
  std::string targetIn(const std::string& name, const std::string& address) const {
    return valueIn(name, address, "components.Turret.target")["$ref"].asString();
  }

  /// Each text names the goblin's torch by this key.
  static std::string goblinWith(const std::string& key) {
    return "'params': {'aim': {'type': 'ref', 'default': {'$ref': '" + key + "'}}}, 'variants': {'mood': {" +
           "'calm': {}, 'angry': {'" + key +
           "': {'scale': 2, 'children': {'spark': {}}}, 'club': " + linkTo(key) + "}}},";
  }
  static std::string bossWith(const std::string& key) {
    return "'root': {'prefab': 'goblin.scene.json', 'args': {'aim': {'$ref': '" + key +
           "'}}, 'overrides': {'" + key + "': {'visible': false}, 'club': {'parent': '" + key +
           "'}}}, 'nodes': {'crown': " + linkTo(key) + "}";
  }
  static std::string kingWith(const std::string& key) {
    return "'root': {'prefab': 'boss.scene.json'}, 'variants': {'age': {'young': {}, 'old': {'" + key +
           "': {'scale': 3}}}}";
  }
  static std::string caveWith(const std::string& key) {
    return "'nodes': {'k': {'prefab': 'king.scene.json', 'overrides': {'" + key +
           "': {'position': [1, 0, 0]}}}, 'spy': " + linkTo("k/" + key) + "}";
  }
  static std::string nightWith(const std::string& key) {
    return "'root': {'prefab': 'cave.scene.json', 'overrides': {'k/" + key + "': {'scale': 5}}}";
  }
  void writeGoblins(const std::string& key, const std::string& torch) const {
    write("goblin", goblinWith(key) + "'nodes': {" + torch + ", 'club': {}}");
    write("boss", bossWith(key));
    write("king", kingWith(key));
    write("cave", caveWith(key));
    write("night", nightWith(key));
  }
  void expectGoblins(const std::string& key, const std::string& torch) const {
    expectFile("goblin", goblinWith(key) + "'nodes': {" + torch + ", 'club': {}}");
    expectFile("boss", bossWith(key));
    expectFile("king", kingWith(key));
    expectFile("cave", caveWith(key));
    expectFile("night", nightWith(key));
  }

  void writeRoofs(const std::string& flatChoice, const std::string& nodes = "") const {
    write("gable", "'nodes': {'ridge': {}}");
    write("flat", "'nodes': {'ridge': {}, 'rail': {}}");
    write("house", "'variants': {'roof': {'gable': {}, 'flat': {'top': {'prefab': 'flat.scene.json'}" +
                       flatChoice + "}}}, 'nodes': {'top': {'prefab': 'gable.scene.json'}" + nodes + "}");
  }
};

TEST_F(VariantAddresses, ARenameFromAnyFileReachesEveryAddressOfABasesNode) {
  for (const auto& [name, address] :
       {std::pair{"goblin", "torch"}, {"boss", "torch"}, {"cave", "k/torch"}, {"night", "k/torch"}}) {
    SCOPED_TRACE(name);
    writeGoblins("torch", "'torch': {}");
    EXPECT_THAT(rename(name, address, "lamp").warnings, IsEmpty());
    expectGoblins("lamp", "'lamp': {'was': ['torch']}");
  }
  EXPECT_THAT(problemsIn("night"), IsEmpty());
}

TEST_F(VariantAddresses, TheEditRewritesTheOpenFilesAndUndoRestoresThem) {
  writeGoblins("torch", "'torch': {}");
  const auto before = allFiles();
  inScene("night", [&](Scene scene) {
    const NodeId torch = scene.find("k/torch");
    must(scene.edit(Edit::rename("torch", "lamp").in(path("goblin"))));
    EXPECT_EQ(scene.find("k/lamp"), torch);
    must(scene.workspace().save());
    expectGoblins("lamp", "'lamp': {'was': ['torch']}");
    must(scene.workspace().undo());
    must(scene.workspace().save());
  });
  EXPECT_EQ(allFiles(), before);
}

TEST_F(VariantAddresses, FixRewritesEveryFormerKeyAndPruneThenDropsIt) {
  writeGoblins("torch", "'lamp': {'was': ['torch']}");
  EXPECT_THAT(tidy(pruneFormerKeys).files, IsEmpty());
  tidy(repairAddresses);
  expectGoblins("lamp", "'lamp': {'was': ['torch']}");
  tidy(pruneFormerKeys);
  expectGoblins("lamp", "'lamp': {}");
}

TEST_F(VariantAddresses, PruneKeepsAFormerKeyThatAnyOnePlaceNeeds) {
  write("lamp", "'nodes': {'globe': {'was': ['bulb']}, 'arm': {}}");
  const std::string lamp = "'nodes': {'l': {'prefab': 'lamp.scene.json'";
  for (const std::string& user : std::vector<std::string>{
           "'root': {'prefab': 'lamp.scene.json', 'overrides': {'bulb': {'scale': 2}}}",
           "'root': {'prefab': 'lamp.scene.json'}, 'nodes': {'a': " + linkTo("bulb") + "}",
           "'params': {'p': {'$ref': 'l/bulb'}}, " + lamp + "}}",
           lamp + ", 'overrides': {'arm': {'parent': 'l/bulb'}}}}",
           "'params': {'p': 'l/bulb'}, " + lamp + ", 'overrides': {'arm': {'parent': {'$param': 'p'}}}}}",
           "'variants': {'v': {'a': {}, 'b': {'l/bulb': {'scale': 2}}}}, " + lamp + "}}",
           "'variants': {'v': {'a': {}, 'b': {'__root': {'children': {'l': {'prefab': "
           "'lamp.scene.json'}}}}}}, "
           "'nodes': {'a': " +
               linkTo("l/bulb") + "}"}) {
    write("user", user);
    EXPECT_THAT(tidy(pruneFormerKeys).files, IsEmpty()) << user;
  }
}

TEST_F(VariantAddresses, AnAddressThroughASwapFollowsTheFileThatIsSwappedIn) {
  writeRoofs(", 'top/ridge': {'scale': 2}");
  write("town",
        "'nodes': {'a': {'prefab': 'house.scene.json', 'overrides': {'top/ridge': {'scale': 3}}}, "
        "'b': {'prefab': 'house.scene.json', 'overrides': {'top': {'prefab': 'flat.scene.json'}, "
        "'top/ridge': {'scale': 4}}}}");
  EXPECT_THAT(rename("flat", "ridge", "edge").warnings, IsEmpty());
  EXPECT_EQ(file("house")["variants"]["roof"]["flat"]["top/edge"], parsed("{'scale': 2}"));
  EXPECT_EQ(file("town")["nodes"]["a"]["overrides"], parsed("{'top/ridge': {'scale': 3}}"));
  EXPECT_EQ(file("town")["nodes"]["b"]["overrides"]["top/edge"], parsed("{'scale': 4}"));
}

TEST_F(VariantAddresses, AnAddressThatFitsTwoRoofsStaysUntilBothAreRenamed) {
  writeRoofs("", ", 'vane': " + linkTo("top/ridge"));
  EXPECT_THAT(codesOf(rename("gable", "ridge", "crest").warnings), ElementsAre("not-rewritten"));
  EXPECT_THAT(tidy(repairAddresses).files, IsEmpty());
  EXPECT_THAT(tidy(pruneFormerKeys).files, IsEmpty());
  EXPECT_EQ(targetIn("house", "vane"), "top/crest");
  EXPECT_EQ(valueIn("house", "vane", "components.Turret.target", "{'roof': 'flat'}")["$ref"], "top/ridge");
  EXPECT_THAT(rename("flat", "ridge", "crest").warnings, IsEmpty());
  EXPECT_EQ(file("house")["nodes"]["vane"], parsed(linkTo("top/crest")));
}

TEST_F(VariantAddresses, ARenameFollowsAFileThatAnExpressionChooses) {
  writeRoofs("");
  write("shed",
        "'params': {'low': false}, 'nodes': {'top': {'overrides': {'rail': {'scale': 2}}, "
        "'prefab': {'$expr': 'low and `flat.scene.json` or `gable.scene.json`'}}}");
  rename("flat", "rail", "fence");
  EXPECT_EQ(file("shed")["nodes"]["top"]["overrides"], parsed("{'fence': {'scale': 2}}"));
}

TEST_F(VariantAddresses, AnAddressIntoAChoiceThatIsNotInForceFollowsToo) {
  write("lamp", "'nodes': {'bulb': {}}");
  write("house",
        "'variants': {'lit': {'no': {}, 'yes': {'__root': {'children': {'porch': {'prefab': "
        "'lamp.scene.json'}}}}}}");
  write("town", "'nodes': {'h': {'prefab': 'house.scene.json', 'overrides': {'porch/bulb': {'scale': 2}}}}");
  rename("lamp", "bulb", "globe");
  rename("house", "porch", "stoop");
  EXPECT_EQ(file("town")["nodes"]["h"]["overrides"], parsed("{'stoop/globe': {'scale': 2}}"));
}

TEST_F(VariantAddresses, TwoOverridesInAChoiceThatComeToOneAddressAreMerged) {
  write("house",
        "'variants': {'v': {'a': {'door': {'scale': 2, 'children': {'knob': {}}}, 'gate': {'visible': "
        "false}}}}, "
        "'nodes': {'gate': {'was': ['door']}}");
  tidy(repairAddresses);
  EXPECT_EQ(file("house")["variants"]["v"]["a"].size(), 1);
  EXPECT_EQ(valueIn("house", "gate", "scale"), Value(Vec3(2)));
  EXPECT_EQ(valueIn("house", "gate", "visible"), Value(false));
  inScene("house",
          [](Scene scene) { EXPECT_EQ(scene.world().parent(scene.find("knob")), scene.find("gate")); });
}

TEST_F(VariantAddresses, APrefabThatUsesItselfHasItsOwnOverridesRewritten) {
  write("tree",
        "'variants': {'size': {'big': {'leaf': {'children': {'twig': {'prefab': 'tree.scene.json', "
        "'args': {'size': 'small'}, 'overrides': {'leaf': {'scale': 2}}}}}}, 'small': {}}}, 'nodes': "
        "{'leaf': {}}");
  rename("tree", "leaf", "frond");
  EXPECT_EQ(file("tree")["variants"]["size"]["big"]["frond"]["children"]["twig"]["overrides"],
            parsed("{'frond': {'scale': 2}}"));
}

TEST_F(VariantAddresses, ARenameThatWouldShadowAKeyIsRefused) {
  writeGoblins("torch", "'torch': {}");
  const Diagnostic inVariant =
      refusal("goblin", [](Scene scene) { return renameNode(scene, "torch", "crown"); });
  EXPECT_EQ(inVariant.code, "duplicate-key");
  EXPECT_EQ(inVariant.where.file, path("boss"));
  EXPECT_EQ(refusal("boss", [](Scene scene) { return renameNode(scene, "crown", "club"); }).where.file,
            path("goblin"));
}

TEST_F(VariantAddresses, ANewNodeWithABasesKeyLeavesTheAddressesWithTheBasesNode) {
  write("goblin", "'nodes': {'torch': {}, 'eye': " + linkTo("torch") + "}");
  write("boss", "'root': {'prefab': 'goblin.scene.json'}, 'nodes': {'crown': " + linkTo("torch") + "}");
  write("king",
        "'root': {'prefab': 'boss.scene.json', 'overrides': {'torch': {'scale': 2}}}, 'nodes': {'page': " +
            linkTo("torch") + "}");
  inScene("king", [&](Scene scene) {
    const Edited added = must(scene.edit(Edit::add("torch", Value::Object{}).in(path("boss"))));
    ASSERT_THAT(codesOf(added.warnings), ElementsAre("reused-key"));
    EXPECT_EQ(added.warnings[0].where.file, path("goblin"));
    must(scene.workspace().save());
  });
  EXPECT_EQ(file("boss")["nodes"]["crown"], parsed(linkTo("__root/torch")));
  EXPECT_EQ(targetIn("boss", "crown"), "__root/torch");
  EXPECT_EQ(targetIn("king", "page"), "__root/__root/torch");
  EXPECT_EQ(valueIn("king", "__root/__root/torch", "scale"), Value(Vec3(2)));
  EXPECT_EQ(valueIn("king", "torch", "scale"), Value(Vec3(1)));
}

TEST_F(VariantAddresses, ARenameThatEndsShadowingSaysWhichReferencesChange) {
  write("goblin", "'nodes': {'torch': {}, 'eye': " + linkTo("torch") + "}");
  write("boss",
        "'root': {'prefab': 'goblin.scene.json'}, 'nodes': {'torch': {}, 'crown': " + linkTo("torch") + "}");
  const Refactored renamed = rename("boss", "torch", "sceptre");
  ASSERT_THAT(codesOf(renamed.warnings), ElementsAre("shadowed-key"));
  EXPECT_EQ(renamed.warnings[0].where.file, path("goblin"));
  EXPECT_EQ(targetIn("boss", "crown"), "sceptre");
}

TEST_F(VariantAddresses, ABasesReferenceToItsVariantsNodeKeepsTheFormerKey) {
  write("goblin", "'nodes': {'eye': " + linkTo("crown") + "}");
  write("boss", "'root': {'prefab': 'goblin.scene.json'}, 'nodes': {'crown': {}}");
  rename("boss", "crown", "hat");
  tidy(pruneFormerKeys);
  EXPECT_EQ(targetIn("boss", "eye"), "hat");
}

TEST_F(VariantAddresses, AGeneratedKeyAvoidsOneThatAChoiceNames) {
  write("house", "'variants': {'v': {'a': {}, 'b': {'box': {'scale': 2}}}}, 'nodes': {}");
  inScene("house", [](Scene scene) {
    EXPECT_EQ(scene.world().name(must(scene.edit(Edit::add("", parsed("{'mesh': {'kind': 'box'}}")))).node()),
              "box2");
    const Edited added = must(scene.edit(Edit::add("box", Value::Object{})));
    ASSERT_THAT(codesOf(added.warnings), ElementsAre("reused-key"));
    EXPECT_THAT(added.warnings[0].message, HasSubstr("this override"));
  });
}

TEST_F(VariantAddresses, UsesListsEveryAddressOfANode) {
  writeGoblins("torch", "'torch': {}");
  std::map<std::string, int> counts;
  for (const Use& use :
       inGame([&](Game& game) { return must(findUses(game.workspace(), path("goblin"), "torch")); }).list)
    ++counts[use.where.file];
  EXPECT_EQ(
      counts,
      (std::map<std::string, int>{
          {path("goblin"), 3}, {path("boss"), 4}, {path("king"), 1}, {path("cave"), 2}, {path("night"), 1}}));
}

}  // namespace
}  // namespace diorama::test
