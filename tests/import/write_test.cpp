#include <diorama/import.hpp>
#include <diorama/refactor.hpp>
#include <diorama/scene.hpp>
#include <filesystem>

#include "support/support.hpp"

namespace diorama::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class Reimport : public testing::Test {
 protected:
  void setDocument(const std::string& path, const std::string& text) {
    source.documents[path] = must(Value::parse(withDoubleQuotes(text)));
  }
  void setNodes(const std::string& nodes) {
    setDocument("main.scene.json", "{'diorama': 2, 'nodes': {" + nodes + "}}");
  }
  ImportReport import() { return must(writeImport(source, folder.root())); }
  /// Changes a file as a person would.
  void edit(const std::string& path, const std::string& from, const std::string& to) {
    std::string text = folder.read(path);
    folder.write(path, text.replace(text.find(withDoubleQuotes(from)), from.size(), withDoubleQuotes(to)));
  }
  Value field(const std::string& address, const std::string& name,
              const std::string& scene = "main.scene.json") const {
    World world;
    must(world.load(folder.path(scene)));
    return world.get(must(world.require(address)), name);
  }
  bool exists(const std::string& path) const { return std::filesystem::exists(folder.path(path)); }

  TempFolder folder;
  Conversion source{.source = "the source", .mainScene = "main.scene.json"};
};

TEST_F(Reimport, WritesOneLineANodeAndTheMainSceneFirst) {
  setNodes("'a': {'position': [1, 2, 3]}, 'b': {'children': {'c': {}, 'd': {}}}");
  source.brought["lights"] = 2;
  source.leftOut["particles"] = {"a", "b\x1b", "c", "d", "e"};
  EXPECT_THAT(import().text(),
              AllOf(StartsWith(folder.path("main.scene.json") + "\n"), HasSubstr("  lights: 2\n"),
                    HasSubstr("  particles (5): a, b?, c and 2 more\n")));
  EXPECT_EQ(folder.read("main.scene.json"), R"({
  "diorama": 2,
  "nodes": {
    "a": { "position": [1, 2, 3] },
    "b": {
      "children": {
        "c": {},
        "d": {}
      }
    }
  }
}
)");
}

TEST_F(Reimport, TouchesNothingWhileTheSourceIsTheSame) {
  setNodes("'a': {'scale': 2}");
  import();
  edit("main.scene.json", "2 }", "3 } // Mine.");
  const std::string mine = folder.read("main.scene.json");
  const ImportReport report = import();
  EXPECT_THAT(report.written, IsEmpty());
  EXPECT_THAT(report.merged, IsEmpty());
  EXPECT_EQ(folder.read("main.scene.json"), mine);
}

TEST_F(Reimport, KeepsBothSidesChangesAndTheComments) {
  setNodes("'a': {'scale': 2}, 'gone': {}");
  import();
  edit("main.scene.json", "'a': { 'scale': 2 }", "// Mine.\n    'a': { 'scale': 3 }");
  setNodes("'a': {'scale': 2, 'position': [0, 5, 0]}, 'new': {}");
  const ImportReport report = import();
  EXPECT_THAT(report.merged, ElementsAre(folder.path("main.scene.json")));
  EXPECT_THAT(report.warnings, IsEmpty());
  EXPECT_EQ(field("a", "scale").asVec3().value_or(Vec3(field("a", "scale").asFloat())), Vec3(3));
  EXPECT_EQ(field("a", "position"), Value(Vec3(0, 5, 0)));
  EXPECT_THAT(folder.read("main.scene.json"),
              AllOf(HasSubstr("// Mine."), HasSubstr("\"new\""), Not(HasSubstr("gone"))));
}

TEST_F(Reimport, AnEditWinsAConflictAndTheWarningHasTheSourcesValue) {
  setNodes("'a': {'position': [1, 0, 0]}");
  import();
  edit("main.scene.json", "[1,", "[2,");
  setNodes("'a': {'position': [7, 0, 0]}");
  const Diagnostics warnings = import().warnings;
  EXPECT_EQ(field("a", "position"), Value(Vec3(2, 0, 0)));
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_THAT(warnings[0].text(), AllOf(HasSubstr("import-conflict"), HasSubstr("[7, 0, 0]")));
}

TEST_F(Reimport, EditsAndOtherScenesFollowANodeThatTheSourceRenames) {
  setNodes("'door': {'scale': 2}");
  source.identities["main.scene.json"] = {{"door", {"17", "door"}}};
  import();
  edit("main.scene.json", "'scale': 2", "'scale': 2, 'tags': ['mine']");
  folder.write(
      "user.scene.json",
      R"({"nodes": {"it": {"prefab": "main.scene.json", "overrides": {"door": {"visible": false}}}}})");
  for (const std::string key : {"gate", "hatch"}) {
    setNodes("'" + key + "': {'scale': 2}");
    source.identities["main.scene.json"] = {{key, {"17", key}}};
    EXPECT_THAT(import().warnings, IsEmpty());
    EXPECT_EQ(field(key, "tags"), Value(Value::Array{"mine"}));
    EXPECT_EQ(field("it/" + key, "visible", "user.scene.json"), false);
  }
  EXPECT_THAT(import().merged, IsEmpty());
}

TEST_F(Reimport, AKeyNeverPassesToAnotherNodeAndAddressesFollow) {
  const auto setLamp = [&](const std::string& nodes, std::map<std::string, SourceIdentity> identities,
                           const std::string& arm) {
    setDocument("lamp.scene.json", "{'diorama': 2, 'nodes': {" + nodes + "}}");
    source.identities["lamp.scene.json"] = std::move(identities);
    setDocument("tall.scene.json", "{'diorama': 2, 'root': {'prefab': 'lamp.scene.json'}}");
    setNodes("'a': {'prefab': 'tall.scene.json', 'overrides': {'" + arm +
             "': {'tags': ['arm']}}, 'components': {'Aim': {'at': {'$ref': 'a/" + arm + "'}}}}");
    import();
  };
  setLamp("'mesh': {'position': [1, 0, 0]}, 'arm_mesh': {'position': [2, 0, 0]}",
          {{"mesh", {"", "pole/mesh"}}, {"arm_mesh", {"", "arm/mesh"}}}, "arm_mesh");
  const std::string main = folder.read("main.scene.json");

  // The pole goes, and then a foot comes. Each time the importer gives the plain key to the first.
  setLamp("'mesh': {'position': [2, 0, 0]}", {{"mesh", {"", "arm/mesh"}}}, "mesh");
  EXPECT_THAT(folder.read("lamp.scene.json"), Not(HasSubstr("\"mesh\"")));
  setLamp("'mesh': {'position': [3, 0, 0]}, 'other': {}, 'arm_mesh': {'position': [2, 0, 0]}",
          {{"mesh", {"", "foot/mesh"}}, {"other", {"", "toe/mesh"}}, {"arm_mesh", {"", "arm/mesh"}}},
          "arm_mesh");
  EXPECT_EQ(field("a/mesh_2", "position"), Value(Vec3(3, 0, 0)));
  EXPECT_EQ(field("a/arm_mesh", "position"), Value(Vec3(2, 0, 0)));
  EXPECT_EQ(folder.read("main.scene.json"), main);
}

TEST_F(Reimport, ANodeIsKnownAgainByItsPathOrItsNameWhenItGainsAnIdOrMoves) {
  setNodes("'a': {}, 'b': {}");
  source.identities["main.scene.json"] = {{"a", {"", "one/mesh"}}, {"b", {"", "two/mesh"}}};
  import();
  setNodes("'a': {'tags': ['two']}, 'b': {'tags': ['one']}");
  source.identities["main.scene.json"] = {{"a", {"7", "two/mesh"}}, {"b", {"8", "moved/mesh"}}};
  import();
  EXPECT_EQ(field("a", "tags")[0], "one");
  EXPECT_EQ(field("b", "tags")[0], "two");
}

TEST_F(Reimport, AFileKeepsItsPathAndWhatItNamesStaysRight) {
  setNodes("'chair': {'mesh': {'kind': 'box'}, 'material': {'base': 'mat.material.json'}}");
  setDocument("mat.material.json", "{'roughness': 0.25}");
  source.fileIdentities = {{"mat.material.json", {"", "chair/mat"}}};
  import();
  edit("mat.material.json", "0.25", "0.5");

  setNodes(
      "'bed': {'mesh': {'kind': 'box'}, 'material': {'base': 'mat.material.json'}}, "
      "'chair': {'mesh': {'kind': 'box'}, 'material': {'base': 'deep/chair.material.json'}}");
  setDocument("mat.material.json", "{'roughness': 1}");
  setDocument("deep/chair.material.json", "{'roughness': 0.25, 'map': '../oak.png'}");
  source.fileIdentities = {{"mat.material.json", {"", "bed/mat"}},
                           {"deep/chair.material.json", {"", "chair/mat"}}};
  EXPECT_THAT(import().warnings, IsEmpty());
  EXPECT_EQ(field("bed", "material.base"), "mat_2.material.json");
  EXPECT_EQ(field("chair", "material.roughness"), 0.5);
  EXPECT_THAT(folder.read("mat.material.json"), HasSubstr("\"oak.png\""));
}

TEST_F(Reimport, TwoSourcesWhoseFilesHaveOneNameShareAFolder) {
  for (const std::string name : {"one", "two"}) {
    source = {.source = name,
              .mainScene = name + ".scene.json",
              .files = {{"geo.bin", name}},
              .fileIdentities = {{"geo.bin", {"", "geo"}}}};
    setDocument(source.mainScene,
                "{'nodes': {'a': {'components': {'Data': {'file': {'$asset': 'geo.bin'}}}}}}");
    import();
  }
  EXPECT_EQ(folder.read("geo.bin"), "one");
  EXPECT_EQ(folder.read("geo_2.bin"), "two");
  EXPECT_THAT(folder.read("two.scene.json"), HasSubstr("geo_2.bin"));
}

TEST_F(Reimport, MergesAMaterialFileByKey) {
  setNodes("'a': {'mesh': {'kind': 'box'}, 'material': {'base': 'red.material.json'}}");
  setDocument("red.material.json", "{'color': '#f00', 'roughness': 0.5}");
  import();
  edit("red.material.json", "'#f00',", "'#a00', // Darker.");
  setDocument("red.material.json", "{'color': '#f00', 'roughness': 0.25, 'unlit': true}");
  import();
  EXPECT_EQ(must(Value::parse(folder.read("red.material.json"))),
            must(Value::parse(R"({"color": "#a00", "roughness": 0.25, "unlit": true})")));
  EXPECT_THAT(folder.read("red.material.json"), HasSubstr("// Darker."));
}

TEST_F(Reimport, ReplacesAnotherFileOnlyWhileItIsUnedited) {
  setNodes("");
  source.files = {{"a.png", "one"}, {"b.png", "one"}};
  import();
  folder.write("b.png", "mine");
  source.files = {{"a.png", "two"}, {"b.png", "two"}};
  const ImportReport report = import();
  EXPECT_EQ(report.warnings.size(), 1);
  EXPECT_THAT(report.replaced, ElementsAre(folder.path("a.png")));
  EXPECT_EQ(folder.read("a.png"), "two");
  EXPECT_EQ(folder.read("b.png"), "mine");

  std::filesystem::remove(folder.path("b.png"));
  EXPECT_THAT(import().warnings, IsEmpty());
  EXPECT_EQ(folder.read("b.png"), "two");
}

TEST_F(Reimport, ADeletedFileReturnsOnlyIfASceneUsesIt) {
  setNodes("'a': {'prefab': 'parts/used.scene.json'}");
  setDocument("parts/used.scene.json", "{}");
  setDocument("unused.scene.json", "{}");
  import();
  std::filesystem::remove_all(folder.path("parts"));
  std::filesystem::remove(folder.path("unused.scene.json"));
  import();
  EXPECT_TRUE(exists("parts/used.scene.json"));
  EXPECT_FALSE(exists("unused.scene.json"));
}

TEST_F(Reimport, AFileThatTheSourceDropsStaysAndIsListed) {
  setNodes("");
  source.files["old.png"] = "x";
  import();
  source.files.clear();
  EXPECT_THAT(import().obsolete, ElementsAre(folder.path("old.png")));
  EXPECT_THAT(import().warnings, IsEmpty());
  folder.write("old.png", "mine");
  EXPECT_THAT(import().warnings.at(0).message, HasSubstr("you edited this file"));
}

TEST_F(Reimport, FollowsAFileThatWasMoved) {
  folder.write("diorama.project.json", "{}");
  setNodes("'a': {'prefab': 'lamp.scene.json'}");
  setDocument("lamp.scene.json", "{'nodes': {'bulb': {'prefab': 'bulb.scene.json'}}}");
  setDocument("bulb.scene.json", "{}");
  import();
  {
    World world;
    Workspace workspace(world);
    must(moveFile(workspace, folder.path("lamp.scene.json"), folder.path("props/lamp.scene.json")));
    must(workspace.save());
  }
  setNodes("'a': {'prefab': 'lamp.scene.json'}, 'b': {'prefab': 'lamp.scene.json'}");
  setDocument("lamp.scene.json",
              "{'nodes': {'bulb': {'prefab': 'bulb.scene.json', 'position': [0, 3, 0]}, 'spare': {'prefab': "
              "'bulb.scene.json'}}}");
  EXPECT_THAT(import().warnings, IsEmpty());
  EXPECT_FALSE(exists("lamp.scene.json"));
  EXPECT_EQ(field("b/bulb", "position"), Value(Vec3(0, 3, 0)));
  World world;
  must(world.load(folder.path("main.scene.json")));
  EXPECT_THAT(world.diagnostics(), IsEmpty());
}

TEST_F(Reimport, WritesNothingIfAnotherFileIsInTheWay) {
  setNodes("");
  source.files["a.png"] = "x";
  folder.write("main.scene.json", "{}");
  EXPECT_EQ(codeOf(writeImport(source, folder.root())), "file-exists");
  EXPECT_FALSE(exists("a.png"));

  std::filesystem::remove(folder.path("main.scene.json"));
  import();
  source.source = "another source";
  setNodes("'other': {}");
  EXPECT_THAT(writeImport(source, folder.root()).error().text(), HasSubstr("came from the source"));
}

TEST_F(Reimport, WritesNothingIfAnEditedSceneDoesNotParse) {
  setNodes("'a': {}");
  import();
  folder.write("main.scene.json", "{ \"nodes\": ");
  setNodes("'b': {}");
  source.files["a.png"] = "x";
  EXPECT_EQ(codeOf(writeImport(source, folder.root())), "syntax");
  EXPECT_FALSE(exists("a.png"));
}

TEST_F(Reimport, AProjectGetsAProjectFileUnlessItIsInsideAnother) {
  setNodes("");
  source.isProject = true;
  import();
  must(writeImport(source, folder.path("inner")));
  EXPECT_TRUE(exists("diorama.project.json"));
  EXPECT_FALSE(exists("inner/diorama.project.json"));
}

TEST_F(Reimport, NeverWritesOutsideItsFolder) {
  const TempFolder outside;
  std::filesystem::create_directory_symlink(outside.root(), folder.path("link"));
  std::filesystem::create_symlink(outside.path("new"), folder.path("dangling"));
  setNodes("");
  for (const std::string& path : std::vector<std::string>{"link/a", "dangling", "../a", outside.path("a")}) {
    source.files = {{path, "x"}};
    EXPECT_EQ(codeOf(writeImport(source, folder.root())), "write-failed") << path;
  }
  EXPECT_TRUE(std::filesystem::is_empty(outside.root()));
}

}  // namespace
}  // namespace diorama::test
