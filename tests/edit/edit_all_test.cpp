// Scene::editAll, held against the same edits made one at a time.
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "edit/random_project.hpp"

namespace diorama::test {
namespace {

using EditAll = StreetTest;

TEST_F(EditAll, IsOneUndoStepWithAResultForEachEdit) {
  const std::vector edits{Edit::set("lamp1/arm", "position.1", 3), Edit::set("lamp1/arm", "position.0", 1),
                          Edit::add("sign", json("{}"), "lamp1/arm"),
                          Edit::set("bulb", "scale", 2).in("lamp.scene.json")};
  const std::vector<Edited> results = must(scene.editAll(edits, {.label = "Bend"}));
  ASSERT_EQ(results.size(), 4U);
  EXPECT_EQ(results[0].node(), scene.find("lamp1/arm"));
  EXPECT_EQ(results[2].node(), scene.find("sign"));
  EXPECT_THAT(results[3].addresses, testing::ElementsAre("bulb"));
  EXPECT_EQ(where("sign"), Vec3(3.5, 3, 0));
  EXPECT_THAT(workspace.history(), testing::ElementsAre("Bend"));
  must(workspace.undo());
  EXPECT_EQ(scene.text(), kStreetText);
  EXPECT_THAT(workspace.unsaved(), testing::IsEmpty());
}

TEST_F(EditAll, ChecksEachEditAsTheEarlierOnesLeftTheScene) {
  const auto failure = [&](const std::vector<Edit>& edits) {
    std::size_t failed = 9;
    const std::string code = codeOf(scene.editAll(edits, {}, &failed));
    EXPECT_EQ(scene.text(), kStreetText);
    return code + " " + std::to_string(failed);
  };
  const Edit good = Edit::set("lamp1/arm", "scale", 2);
  EXPECT_EQ(failure({good, Edit::set("lamp1/arm", "scale", "big"), good}), "bad-value 1");
  EXPECT_EQ(failure({good, Edit::remove("lamp1/pole"), good}), "unknown-address 2");
  EXPECT_EQ(failure({good, Edit::undo()}), "bad-edit 1");
  EXPECT_THAT(workspace.history(), testing::IsEmpty());
}

/// A random project, open for edits.
struct OpenProject {
  explicit OpenProject(const std::map<std::string, std::string>& texts) {
    for (const auto& [path, text] : texts) files->write(path, text);
    registerTurret(world);
    scene = must(workspace.open(RandomProject::kFiles[0]));
  }
  std::string text(const char* path) const {
    return workspace.text(path).value_or(files->read(path).value());
  }
  std::string state() {
    std::string all = describeWorld(world);
    for (const char* path : RandomProject::kFiles) all += text(path);
    return all;
  }
  std::vector<std::string> addressesIn(const char* path) const {
    auto now = std::make_shared<MemoryFiles>();
    now->write("fox.gltf", files->read("fox.gltf").value());
    for (const char* each : RandomProject::kFiles) now->write(each, text(each));
    World alone({.files = now});
    must(alone.load(path));
    return RandomProject::addressesOf(alone);
  }

  std::shared_ptr<MemoryFiles> files = std::make_shared<MemoryFiles>();
  World world{{.files = files}};
  Workspace workspace{world};
  Scene scene;
};

TEST(EditAllProperty, GivesTheBytesAndTheWorldOfSingleEdits) {
  for (unsigned seed = 1; seed <= countFrom("DIORAMA_EDITS", 1000) / 40 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomProject random(seed);
    const auto texts = random.files();
    OpenProject single(texts);
    OpenProject together(texts);
    for (int round = 0; round < 4; ++round) {
      const std::size_t file = round % 2 == 0 ? 0 : 1 + random.below(RandomProject::kFiles.size() - 1);
      std::vector<Edit> edits;
      std::string listed;
      for (int i = 0; i < 12; ++i) {
        Edit edit = random.edit(single.addressesIn(RandomProject::kFiles[file]), file);
        if (file != 0) edit.file = RandomProject::kFiles[file];
        const Result<Edited> made = single.scene.edit(edit);
        edits.push_back(edit);
        listed += edit.toJson().text() + "\n";
        if (made) continue;
        std::size_t failed = 0;
        ASSERT_EQ(codeOf(together.scene.editAll(edits, {}, &failed)), codeOf(made)) << listed;
        ASSERT_EQ(failed + 1, edits.size()) << listed;
        edits.pop_back();
      }
      must(together.scene.editAll(edits));
      ASSERT_EQ(together.state(), single.state()) << listed;
    }
  }
}

}  // namespace
}  // namespace diorama::test
