#include "assets/project/guids.hpp"

#include <diorama/value.hpp>
#include <filesystem>

#include "assets/assets.hpp"
#include "support/support.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

class Guids : public testing::Test {
 protected:
  ProjectGuids open() const { return must(ProjectGuids::open(*files, "p")); }

  std::shared_ptr<MemoryFiles> files = std::make_shared<MemoryFiles>();
};

TEST_F(Guids, FromAPathAreVersionFiveUuids) {
  // From Python's uuid.uuid5(uuid.NAMESPACE_URL, "diorama:models/fox.glb").
  EXPECT_EQ(open().of("p/models/fox.glb"), "058c5698-d261-52f3-9e09-6dd0bee3359f");
  EXPECT_EQ(open().of("fox.glb"), guidFromPath("../fox.glb"));
}

TEST_F(Guids, AFilesOwnComesBeforeTheRecordedOne) {
  files->write("p/diorama.project.json",
               R"({"guids": {"a.scene.json": "listed-a", "./b.scene.json": "listed-b"}})");
  files->write("p/a.scene.json", R"({"nodes": {"guid": {}}, /* mine */ "guid": "own-a"})");
  files->write("p/b.scene.json", R"({"nodes": {"guid": {}}})");
  EXPECT_EQ(open().of("p/a.scene.json"), "own-a");
  EXPECT_EQ(open().of("p/b.scene.json"), "listed-b");
  EXPECT_EQ(must(open().find("OWN-A")), "p/a.scene.json");
  EXPECT_EQ(must(open().find("listed-b")), "p/b.scene.json");
  EXPECT_EQ(codeOf(open().find("listed-a")), "missing-file");
}

TEST_F(Guids, AMovedFileKeepsItsGuidAgainstANewcomer) {
  files->write("p/diorama.project.json", R"({"guids": {"new.glb": ")" + guidFromPath("old.glb") + "\"}}");
  files->write("p/new.glb", "");
  files->write("p/old.glb", "");
  EXPECT_EQ(must(open().find(guidFromPath("old.glb"))), "p/new.glb");
  EXPECT_EQ(codeOf(open().claim("p/new.glb")), "ok");
  EXPECT_EQ(codeOf(open().claim("p/old.glb")), "asset-unresolved");
}

TEST_F(Guids, TwoOwnersAreAnErrorButAKeyedCopyIsNot) {
  files->write("p/lamp.scene.json", R"({"guid": "g"})");
  files->write("p/copy.json", R"({"kind": "scene", "guid": "g", "entities": {}})");
  EXPECT_EQ(must(open().find("g")), "p/lamp.scene.json");
  files->write("p/twin.scene.json", R"({"guid": "g"})");
  EXPECT_THAT(open().find("g").error().text(),
              HasSubstr("both \"p/lamp.scene.json\" and \"p/twin.scene.json\""));
}

TEST_F(Guids, FilesOutsideTheProjectAreFoundThroughTheirUsers) {
  files->write("p/main.scene.json", R"({"nodes": {"a": {"prefab": "../kit/car.scene.json"}}})");
  files->write("kit/car.scene.json", R"({"nodes": {"a": {"model": "car.glb"}}})");
  EXPECT_EQ(must(open().find(guidFromPath("../kit/car.glb"))), "kit/car.glb");
}

TEST_F(Guids, ABrokenProjectFileIsNamed) {
  files->write("p/diorama.project.json", R"({"guids": {"a": 1}})");
  EXPECT_THAT(ProjectGuids::open(*files, "p").error().text(),
              HasSubstr("p/diorama.project.json: error[bad-value]"));
}

TEST_F(Guids, AKeyedAssetReadsBackAndKeepsAGuidThatNoFileHas) {
  const std::string text = R"({"nodes": {"a": {"model": "../m/a.glb"}, "b": {"prefab": "b.scene.json"}}})";
  files->write("p/m/a.glb", "");
  files->write("p/s/b.scene.json", "{}");
  Assets assets(files, "p");
  const std::string keyed = must(assets.keyed(text, "p/s/k.json", "p/s/k.json"));
  files->write("p/s/k.json", keyed);
  files->erase("p/s/b.scene.json");

  const SceneFile partial = must(assets.scene("p/s/k.json"));
  EXPECT_EQ(partial.form, SceneForm::Keyed);
  const std::string standIn = must(Value::parse(partial.bytes))["nodes"]["b"]["prefab"].asString();
  EXPECT_THAT(assets.scene(standIn).error().text(),
              HasSubstr("has the GUID \"" + guidFromPath("s/b.scene.json")));
  EXPECT_EQ(must(assets.keyed(partial.bytes, "p/s/k.json", "p/s/k.json")), keyed);

  files->write("p/s/b.scene.json", "{}");
  EXPECT_EQ(must(Value::parse(must(assets.scene("p/s/k.json")).bytes))["nodes"],
            must(Value::parse(text))["nodes"]);
}

TEST(ProjectRoot, IsTheNearestMarkedFolder) {
  const TempFolder folder;
  const std::string scene = folder.write("a/b/c/main.scene.json", "{}");
  std::filesystem::create_directory(folder.path("a/.git"));
  EXPECT_EQ(findProjectRoot(*diskFiles(), scene), folder.path("a"));
  folder.write("a/b/diorama.project.json", "{}");
  EXPECT_EQ(findProjectRoot(*diskFiles(), scene), folder.path("a/b"));
  EXPECT_EQ(findProjectRoot(MemoryFiles(), "x/y/main.scene.json"), "x/y");
}

}  // namespace
}  // namespace diorama::test
