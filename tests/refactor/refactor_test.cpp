#include <cerrno>
#include <diorama/refactor.hpp>
#include <filesystem>

#include "assets/project/guids.hpp"
#include "core/platform/disk.hpp"
#include "edit/edit_fixture.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kTownText = R"({
  "nodes": {
    "s": {
      "prefab": "../street.scene.json",
      "overrides": {
        "lamp1/bulb": { "material": { "color": "#f00" } },
        "corner": { "scale": 2 }
      }
    },
    "guard": { "components": { "Turret": { "target": { "$ref": "s/lamp2/arm/bulb" } } } }
  }
}
)";

/// The street is open; the town, which uses it, is closed.
class Refactoring : public StreetTest {
 protected:
  Refactoring() { folder.write("levels/town.scene.json", kTownText); }

  std::map<std::string, std::string> snapshot() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.root())) {
      files[entry.path()] = entry.is_directory() ? "" : readText(entry.path());
    }
    return files;
  }
  Value nodesOf(const std::string& name) const { return json(folder.read(name))["nodes"]; }
  Diagnostics problemsOf(const std::string& name) const {
    World fresh;
    registerTurret(fresh);
    must(fresh.load(folder.path(name)));
    Diagnostics problems = fresh.diagnostics();
    std::erase_if(problems, [](const Diagnostic& problem) { return problem.code.starts_with("unknown-"); });
    return problems;
  }
};

TEST_F(Refactoring, AnOverrideInAClosedSceneFollowsARename) {
  const auto before = snapshot();
  const NodeId bulb = scene.find("lamp1/bulb");
  must(renameNode(scene, "lamp1/bulb", "globe"));
  EXPECT_EQ(folder.read("levels/town.scene.json"),
            replaced(replaced(kTownText, "bulb", "globe"), "bulb", "globe"));
  EXPECT_EQ(world.address(bulb), "lamp1/globe");
  EXPECT_EQ(world.definition(bulb)["was"], json(R"(["bulb"])"));
  EXPECT_THAT(workspace.unsaved(), IsEmpty());
  EXPECT_THAT(workspace.refresh().reloaded, IsEmpty());

  const auto after = snapshot();
  must(workspace.undo());
  EXPECT_EQ(snapshot(), before);
  EXPECT_EQ(world.address(bulb), "lamp1/bulb");
  must(workspace.redo());
  EXPECT_EQ(snapshot(), after);
  EXPECT_THAT(workspace.unsaved(), IsEmpty());
}

TEST_F(Refactoring, AfterARenameByHandTheOverrideIsKeptAndReportedAndWasMakesItRepairable) {
  folder.write("lamp.scene.json", replaced(kLampText, "\"bulb\"", "\"bulbs\""));
  ASSERT_EQ(problemsOf("levels/town.scene.json").size(), 2);
  EXPECT_EQ(problemsOf("levels/town.scene.json")[0].code, "unresolved-override");
  const std::array town{folder.path("levels/town.scene.json")};
  EXPECT_THAT(must(repairAddresses(workspace, town)).files, IsEmpty());
  folder.write("lamp.scene.json", replaced(kLampText, R"("bulb": {)", R"("bulbs": { "was": ["bulb"],)"));
  EXPECT_EQ(must(repairAddresses(workspace, town)).warnings.size(), 2);
  EXPECT_THAT(problemsOf("levels/town.scene.json"), IsEmpty());
  EXPECT_EQ(nodesOf("levels/town.scene.json")["guard"]["components"]["Turret"]["target"]["$ref"].asString(),
            "s/lamp2/bulbs");
}

TEST_F(Refactoring, RepairLeavesAnAddressWithTwoLikelyTargets) {
  const std::string text =
      R"({"nodes": {"post1": {}, "post2": {}, "a": {"components": {"X": {"y": {"$ref": "post3"}}}}}})";
  const std::array paths{folder.write("two.scene.json", text)};
  EXPECT_THAT(must(repairAddresses(workspace, paths)).files, IsEmpty());
}

TEST_F(Refactoring, PruneKeepsAFormerKeyUntilNothingNeedsIt) {
  must(renameNode(scene, "lamp1/bulb", "globe"));
  folder.write("levels/town.scene.json", kTownText);
  const std::array paths{folder.path("lamp.scene.json"), folder.path("levels/town.scene.json")};
  EXPECT_THAT(must(pruneFormerKeys(workspace, paths)).files, IsEmpty());
  must(repairAddresses(workspace, paths));
  must(pruneFormerKeys(workspace, paths));
  EXPECT_EQ(folder.read("lamp.scene.json"), replaced(kLampText, "\"bulb\"", "\"globe\""));
  EXPECT_THAT(problemsOf("levels/town.scene.json"), IsEmpty());
}

TEST_F(Refactoring, UnsavedEditsAreWrittenWithItAndStayOnDiskAfterUndo) {
  apply(Edit::set("start", "scale", 3));
  const std::string edited = scene.text();
  must(renameNode(scene, "corner", "bend"));
  EXPECT_EQ(folder.read("street.scene.json"), scene.text());
  must(workspace.undo());
  EXPECT_EQ(scene.text(), edited);
  EXPECT_EQ(folder.read("street.scene.json"), edited);
  EXPECT_THAT(workspace.unsaved(), IsEmpty());
  must(workspace.undo());
  EXPECT_THAT(workspace.unsaved(), ElementsAre(scene.path()));
  must(scene.save());
}

TEST_F(Refactoring, UndoDoesNotOverwriteAClosedFileThatChangedSince) {
  must(renameNode(scene, "corner", "bend"));
  folder.write("levels/town.scene.json", "{}");
  const auto before = snapshot();
  EXPECT_EQ(codeOf(workspace.undo()), "changed-on-disk");
  EXPECT_EQ(snapshot(), before);
  EXPECT_TRUE(scene.find("bend"));
}

TEST_F(Refactoring, ARenameDoesNotJoinOverridesThatRemoveAndAddAComponent) {
  folder.write("lamp.scene.json", replaced(kLampText, R"("bulb": {)", R"("bulb": { "was": ["light"],)"));
  folder.write("two.scene.json", R"({"nodes": {"l": {"prefab": "lamp.scene.json", "overrides": {
      "light": {"components": {"Flicker": null}}, "bulb": {"components": {"Flicker": {}}}}}}})");
  const auto before = snapshot();
  EXPECT_EQ(codeOf(renameNode(scene, "lamp1/bulb", "light")), "bad-edit");
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Refactoring, ADryRunGivesTheDiffAndWritesNothing) {
  const auto before = snapshot();
  const Refactored plan = must(renameNode(scene, "corner", "bend", {.dryRun = true}));
  EXPECT_EQ(snapshot(), before);
  EXPECT_THAT(plan.diff(), HasSubstr("town.scene.json\n@@ -4,7 +4,7 @@\n"));
  EXPECT_THAT(
      plan.diff(),
      HasSubstr("\n-        \"corner\": { \"scale\": 2 }\n+        \"bend\": { \"scale\": 2 }\n       }\n"));
}

TEST_F(Refactoring, ExtractAndUnpackKeepTheIndentation) {
  const std::string text =
      "{\r\n\t\"nodes\": {\r\n\t\t\"yard\": {\r\n\t\t\t\"children\": {\r\n"
      "\t\t\t\t\"shed\": { \"scale\": 2,\r\n\t\t\t\t\t\"tags\": [] }\r\n\t\t\t}\r\n\t\t}\r\n\t}\r\n}\r\n";
  openInstead("yard.scene.json", text);
  must(extractPrefab(scene, "yard", folder.path("shed.scene.json")));
  EXPECT_EQ(folder.read("shed.scene.json"),
            "{\r\n\t\"diorama\": 1,\r\n\t\"nodes\": {\r\n"
            "\t\t\"shed\": { \"scale\": 2,\r\n\t\t\t\"tags\": [] }\r\n\t}\r\n}\r\n");
  must(unpackInstance(scene, "yard"));
  EXPECT_EQ(scene.text(), text);
}

TEST_F(Refactoring, AFileThatDoesNotParseStopsItAndIsNamed) {
  for (const char* name : {"levels/broken.scene.json", "diorama.project.json"}) {
    folder.write(name, "{ nope");
    const auto before = snapshot();
    const Result<Refactored> refused = renameNode(scene, "corner", "bend");
    ASSERT_FALSE(refused);
    EXPECT_EQ(refused.error().first().where.file, folder.path(name));
    EXPECT_EQ(snapshot(), before);
    folder.write(name, "{}");
  }
}

TEST_F(Refactoring, AFaultOrAKillAtAnyWriteLeavesAllOrNone) {
  const auto before = snapshot();
  const auto move = [&](int at, bool kill) {
    int step = 0;
    const WriteFaults fault([&](WriteStep kind) {
      if (kill && kind == WriteStep::Create && step++ == at) _exit(7);
      return !kill && step++ == at ? ENOSPC : 0;
    });
    return moveFile(workspace, folder.path("lamp.scene.json"), folder.path("props/lamp.scene.json"));
  };
  for (int at = 0; at < 3; ++at) {
    EXPECT_EXIT((void)move(at, true), testing::ExitedWithCode(7), "");
    World next;
    must(Workspace(next).open(folder.path("levels/town.scene.json")));
    ASSERT_EQ(snapshot(), before);
  }
  int at = 0;
  for (; !move(at, false); ++at) ASSERT_EQ(snapshot(), before);
  EXPECT_GE(at, 12);
}

TEST_F(Refactoring, MovingAFileRewritesPathsToItAndInItAndKeepsItsGuid) {
  folder.write("spin.lua", "-- 'street.scene.json'\nreturn { prefab = 'street.scene.json' }");
  openInstead("levels/town.scene.json", kTownText);
  const auto before = snapshot();
  const Refactored moved =
      must(moveFile(workspace, folder.path("street.scene.json"), folder.path("levels/")));
  EXPECT_EQ(scene.text(), replaced(kTownText, "../street", "street"));
  EXPECT_EQ(nodesOf("levels/street.scene.json")["lamp1"]["prefab"].asString(), "../lamp.scene.json");
  EXPECT_EQ(json(folder.read("diorama.project.json"))["guids"]["levels/street.scene.json"].asString(),
            guidFromPath("street.scene.json"));
  EXPECT_EQ(where("s/lamp1/bulb"), Vec3(2.5, 2, 0));
  ASSERT_EQ(moved.warnings.size(), 1);
  EXPECT_EQ(moved.warnings[0].where.file, folder.path("spin.lua"));
  must(workspace.undo());
  EXPECT_EQ(snapshot(), before);
  EXPECT_EQ(where("s/lamp1/bulb"), Vec3(2.5, 2, 0));
  EXPECT_EQ(codeOf(moveFile(workspace, folder.path("lamp.scene.json"), folder.path("fox.gltf"))),
            "file-exists");
  EXPECT_EQ(codeOf(moveFile(workspace, folder.path("levels"), folder.path("other"))), "bad-edit");
}

TEST_F(Refactoring, ModelsMaterialsAndKeyedAssetsFollowAMovedFolder) {
  const auto glb = [](std::string text) {
    text.resize((text.size() + 3) / 4 * 4, ' ');
    const auto word = [](std::size_t n) { return std::string{static_cast<char>(n), 0, 0, 0}; };
    return "glTF" + word(2) + word(text.size() + 20) + word(text.size()) + "JSON" + text;
  };
  folder.write("art/a b.png", "pixels");
  folder.write("art/inner.json", R"({"map": "a b.png"})");
  folder.write("brick.json", "{ /* red */ \"base\": \"art/inner.json\" }");
  folder.write("hut.glb", glb(R"({"images":[{"uri":"art/a%20b.png"}]})"));
  must(moveFile(workspace, folder.path("art"), folder.path("assets/textures")));
  EXPECT_EQ(folder.read("assets/textures/inner.json"), R"({"map": "a b.png"})");
  EXPECT_EQ(folder.read("brick.json"), "{ /* red */ \"base\": \"assets/textures/inner.json\" }");
  EXPECT_EQ(folder.read("hut.glb"), glb(R"({"images":[{"uri":"assets/textures/a%20b.png"}]})"));

  must(scene.saveTo(folder.path("keyed.json"), {.keyed = true}));
  must(moveFile(workspace, folder.path("lamp.scene.json"), folder.path("assets")));
  must(renameNode(scene, "lamp1/arm", "limb"));
  EXPECT_EQ(reopened(folder.path("keyed.json")), describeWorld(world));
  EXPECT_THAT(folder.read("keyed.json"), HasSubstr("limb"));
}

TEST_F(Refactoring, ApplyGivesTheOtherInstancesTheValue) {
  must(applyOverride(scene, "lamp2/arm", "position"));
  EXPECT_EQ(folder.read("lamp.scene.json"), replaced(kLampText, "[0, 2, 0]", "[0, 5, 0]"));
  EXPECT_EQ(written("lamp2"), json(R"({"prefab": "lamp.scene.json"})"));
  EXPECT_EQ(where("lamp1/arm"), Vec3(2.5, 5, 0));
  EXPECT_EQ(codeOf(applyOverride(scene, "lamp2/arm")), "bad-edit");
}

TEST_F(Refactoring, ApplyClearsWhatWouldHideItAndLeavesAReferenceThatLeadsOut) {
  openInstead("levels/town.scene.json", kTownText);
  apply(Edit::set("s/lamp2/arm", "position", Vec3(0, 7, 0)));
  apply(Edit::set("s/lamp2/arm", "components.Turret.barrel", scene.find("s/lamp2/bulb")));
  apply(Edit::set("s/lamp2/arm", "components.Turret.target", scene.find("s/lamp1/bulb")));
  apply(Edit::add("pole", json("{}"), "s/lamp2/arm"));
  apply(Edit::set("guard", "components.Turret.barrel", scene.find("pole")));
  const Refactored applied = must(applyOverride(scene, "s/lamp2/arm"));
  EXPECT_EQ(where("s/lamp2/arm"), Vec3(0, 7, 0));
  EXPECT_EQ(nodesOf("street.scene.json")["lamp2"].find("overrides"), nullptr);
  EXPECT_EQ(world.get<Turret>(scene.find("s/lamp1/arm"))->barrel, scene.find("s/lamp1/bulb"));
  EXPECT_EQ(world.get<Turret>(scene.find("guard"))->barrel, scene.find("s/lamp2/pole2"));
  EXPECT_EQ(written("s")["overrides"]["lamp2/arm"],
            json(R"({"components": {"Turret": {"target": {"$ref": "s/lamp1/bulb"}}}})"));
  ASSERT_EQ(applied.warnings.size(), 1);
  EXPECT_EQ(applied.warnings[0].code, "ref-out-of-closure");
}

TEST_F(Refactoring, AnUnquotedOverrideInAScriptIsListedAndKeepsItsFormerKey) {
  folder.write("row.lua", R"(-- overrides = { bulb = 1 }
return function(bulb)
  return { { prefab = "lamp.scene.json", overrides = { bulb = { bulb = 1 } }, bulb = 2 } }
end
)");
  const Refactored renamed = must(renameNode(scene, "lamp1/bulb", "globe"));
  ASSERT_EQ(renamed.warnings.size(), 1);
  EXPECT_EQ(renamed.warnings[0].code, "not-rewritten");
  EXPECT_EQ(renamed.warnings[0].where.line, 3);
  const std::array lamp{folder.path("lamp.scene.json")};
  must(pruneFormerKeys(workspace, lamp));
  EXPECT_THAT(folder.read("lamp.scene.json"), HasSubstr("\"was\""));
}

TEST_F(Refactoring, ExtractAndUnpackListTheScriptsWhoseAddressesChange) {
  folder.write("find.lua", R"(local unmoved = game.find("route")
local extracted = game.find("corner")
local unpacked = game.find("lamp2/bulb")
)");
  const auto lines = [](const Refactored& done) {
    std::vector<int> found;
    for (const Diagnostic& note : done.warnings) {
      if (note.code == "not-rewritten") found.push_back(note.where.line);
    }
    return found;
  };
  EXPECT_THAT(lines(must(extractPrefab(scene, "route", folder.path("route.scene.json")))), ElementsAre(2));
  EXPECT_THAT(lines(must(unpackInstance(scene, "lamp1"))), IsEmpty());
  EXPECT_THAT(lines(must(unpackInstance(scene, "lamp2"))), ElementsAre(3)) << "its bulb is bulb2 now";
}

TEST_F(Refactoring, ExtractKeepsTheNodeAndOverridesAReferenceThatLeaves) {
  apply(Edit::set("route", "mesh.kind", "box"));
  apply(Edit::set("corner", "components.Turret.allies",
                  Value::Array{scene.find("start"), scene.find("lamp1")}));
  must(scene.save());
  folder.write("levels/town.scene.json",
               replaced(kTownText, "\"corner\":", R"("route": { "mesh": { "size": 3 } }, "corner":)"));
  const Value route = written("route");
  must(extractPrefab(scene, "route", folder.path("props/route.scene.json")));

  EXPECT_EQ(written("route"),
            json(R"({"position": [0, 0, 10], "prefab": "props/route.scene.json", "overrides": {
      "corner": {"components": {"Turret": {"allies": [{"$ref": "route/start"}, {"$ref": "lamp1"}]}}}}})"));
  const Value prefab = nodesOf("props/route.scene.json");
  EXPECT_EQ(prefab.members()[0].second, json(R"({"mesh": {"kind": "box"}})"));
  EXPECT_EQ(prefab["corner"]["components"]["Turret"]["allies"], json(R"([{"$ref": "start"}, null])"));
  EXPECT_EQ(nodesOf("levels/town.scene.json")["s"]["overrides"]["route/source"],
            json(R"({"mesh": {"size": 3}})"));
  EXPECT_THAT(problemsOf("levels/town.scene.json"), IsEmpty());

  must(unpackInstance(scene, "route"));
  EXPECT_EQ(written("route"), route);
  EXPECT_THAT(scene.text(), HasSubstr("\"start\": {}, // by the gate"));
  EXPECT_EQ(nodesOf("levels/town.scene.json")["s"]["overrides"]["route"], json(R"({"mesh": {"size": 3}})"));
  EXPECT_EQ(codeOf(extractPrefab(scene, "route", folder.path("lamp.scene.json"))), "file-exists");
}

TEST_F(Refactoring, UnpackFoldsOverridesInAndFreesKeys) {
  must(unpackInstance(scene, "lamp1"));
  must(unpackInstance(scene, "lamp2"));
  EXPECT_EQ(where("bulb2"), Vec3(0, 5, 0));
  EXPECT_EQ(world.definition(scene.find("bulb2"))["components"]["Flicker"]["on"].asNode(),
            scene.find("pole2"));
  EXPECT_THAT(scene.text(), HasSubstr("// It leans over the road."));
  EXPECT_EQ(folder.read("levels/town.scene.json"),
            replaced(replaced(kTownText, "lamp1/bulb", "bulb"), "s/lamp2/arm/bulb", "s/bulb2"));
  EXPECT_EQ(codeOf(unpackInstance(scene, "route")), "bad-edit");
}

TEST_F(Refactoring, UnpackDoesNotGiveAKeyThatAStrayReferenceNames) {
  apply(Edit::set("route", "components.Turret.target", json(R"({"$ref": "bulb"})")));
  must(unpackInstance(scene, "lamp1"));
  EXPECT_EQ(world.get<Turret>(scene.find("route"))->target, NodeId{});
  EXPECT_TRUE(scene.find("bulb2"));
}

TEST_F(Refactoring, UsesListsFilesAndNodes) {
  const auto lines = [&](const std::string& file, const std::string& key) {
    std::vector<std::string> found;
    const Uses uses = must(findUses(workspace, folder.path(file), key));
    found.reserve(uses.list.size());
    for (const Use& use : uses.list) {
      found.push_back(use.where.file.substr(folder.root().size()) + ":" + std::to_string(use.where.line) +
                      " " + use.node + " " + use.written);
    }
    return found;
  };
  EXPECT_THAT(lines("lamp.scene.json", ""), ElementsAre("/street.scene.json:5 lamp1 lamp.scene.json",
                                                        "/street.scene.json:6 lamp2 lamp.scene.json"));
  EXPECT_THAT(lines("lamp.scene.json", "bulb"),
              ElementsAre("/levels/town.scene.json:6 s lamp1/bulb",
                          "/levels/town.scene.json:10 guard s/lamp2/arm/bulb"));
  EXPECT_THAT(lines("fox.gltf", ""), IsEmpty());
  EXPECT_EQ(codeOf(findUses(workspace, folder.path("lamp.scene.json"), "blub")), "unknown-address");
  EXPECT_EQ(codeOf(findUses(workspace, folder.path("nothing.png"))), "missing-file");
}

}  // namespace
}  // namespace diorama::test
