/// `diorama import` on models, and what other commands say of a file that needs it.
#include <filesystem>

#include "model_test.hpp"
#include "support/program.hpp"

namespace diorama::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class ImportModel : public ProgramTest {
 protected:
  /// Imports with a copy of `diorama`, beside which this script stands in for the converter; "" for none.
  Outcome importWithConverter(const std::string& script) {
    fs::copy_file(programPath(), folder.path("diorama"), fs::copy_options::skip_existing);
    if (!script.empty())
      fs::permissions(folder.write("diorama-import-model", "#!/bin/sh\n" + script + "\n"),
                      fs::perms::owner_all);
    return runProgram(
        {folder.path("diorama"), "import", folder.write("a.obj", kObjTriangle), "-o", folder.path("out")});
  }
};

TEST_F(ImportModel, WritesAModelAndASceneThatPassCheck) {
  folder.write("it's a $chair.obj", "mtllib gone.mtl\n" + kObjTriangle);
  const Outcome first = succeed({"import", "it's a $chair.obj", "-o", "models"});
  EXPECT_THAT(first.out, AllOf(StartsWith("models/it's a $chair.scene.json\n"), HasSubstr("triangles: 1\n")));
  EXPECT_THAT(first.err,
              StartsWith("it's a $chair.obj: warning[missing-file]: the material library \"gone.mtl\""));
  EXPECT_EQ(succeed({"check", "models/it's a $chair.scene.json"}).err, "");
  EXPECT_EQ(succeed({"stats", "models/it's a $chair.glb"}).json()["bounds"]["max"].text(), "[1, 2, 0]");
  EXPECT_THAT(succeed({"import", "it's a $chair.obj", "-o", "models"}).out, HasSubstr("No file has changed"));
}

TEST_F(ImportModel, ABadFileGetsItsCauseAndNothingIsWritten) {
  const std::vector<std::array<std::string, 3>> cases{
      {"a.fbx", "", "is empty"},
      {"a.fbx", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "git lfs pull"},
      {"a.obj", "# only a remark, and some more of it\n", "no geometry"},
      {"a.obj", std::string("\xFF\xFEv\0", 4), "UTF-16"},
      {"a.stl", "<html>Not found</html>", "is not STL"},
      {"a.glb", "glTF", "needs no import"},
      {"a.blend", "BLENDER", "export it there as glTF"},
      {"a.max", "?", "FBX (.fbx), OBJ (.obj), Collada (.dae), STL (.stl), PLY (.ply)"}};
  for (const auto& [name, bytes, cause] : cases) {
    folder.write(name, bytes);
    const Outcome outcome = run({"import", name, "-o", "out"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(StartsWith(name + ": error["), HasSubstr(cause)));
    EXPECT_FALSE(fs::exists(folder.path("out")));
  }
}

TEST_F(ImportModel, AConverterThatFailsIsAnError) {
  for (const auto& [script, cause] :
       {std::pair("", "cannot be started"),
        {"kill -SEGV $$", "assimp crashed on this file (Segmentation fault)"},
        {"kill -XCPU $$", "assimp was stopped after"},
        {R"(echo '{"diagnostics": [], "files": {"a.glb": 9}}'; exit 3)", "status 3 and no result"}}) {
    const Outcome outcome = importWithConverter(script);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(fs::exists(folder.path("out")));
  }
}

TEST_F(ImportModel, OnlyTheConverterLinksAssimp) {
  EXPECT_THAT(runProgram({"ldd", programPath()}).out, Not(HasSubstr("libassimp")));
  EXPECT_THAT(runProgram({"ldd", programPath() + "-import-model"}).out, HasSubstr("libassimp"));
}

TEST_F(ImportModel, NamingSuchAFileGivesTheCommandToRun) {
  folder.write("art/old chair.obj", kObjTriangle);
  folder.write("kitchen.usda", "#usda 1.0\n");
  folder.write("level.tscn", "[gd_scene format=3]\n");
  for (const auto& [path, command] : {std::pair<std::string, std::string>(
                                          "art/old chair.obj", "`diorama import 'art/old chair.obj' -o art`"),
                                      {"kitchen.usda", "`diorama import kitchen.usda -o kitchen`"},
                                      {"level.tscn", "`diorama import level.tscn -o level`"}}) {
    const auto advises = AllOf(HasSubstr("error[needs-import]"), HasSubstr(command));
    EXPECT_THAT(run({"tree", path}).err, advises);
    EXPECT_THAT(run({"diff", path, path}).err, advises);
    for (const char* source : {"model", "prefab"}) {
      folder.write(
          "main.scene.json",
          Value(Value::Object{{"nodes", Value::Object{{"a", Value::Object{{source, path}}}}}}).text());
      EXPECT_THAT(run({"check", "main.scene.json"}).err, advises) << source;
    }
  }
}

TEST_F(ImportModel, ASceneOpensWhateverItsName) {
  folder.write("level.scn", R"({"nodes": {"hill": {}}})");
  EXPECT_THAT(succeed({"tree", "level.scn"}).out, HasSubstr("hill"));
}

}  // namespace
}  // namespace diorama::test
