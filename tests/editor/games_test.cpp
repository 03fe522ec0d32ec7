// Games that change level, and recording a run.

#include <QTest>
#include <string>

#include "editor_test.hpp"
#include "support/program.hpp"
#include "window/recorder.hpp"

namespace diorama::editor {
namespace {

using GamesTest = EditorTest;

TEST_F(GamesTest, AnotherLevelTakesNoEditsAndStoppingBringsBackTheUnsavedOnes) {
  folder.write("go.lua", R"(return { update = function() game.open("lamp.scene.json") end })");
  open(R"({"scripts": {"Go": "go.lua"}, "nodes": {"crate": {}, "door": {"components": {"Go": {}}}}})");
  const std::string lamp = folder.read("lamp.scene.json");
  clickRow("crate");
  press("Del");
  press("F7");
  clickRow("bulb");
  press("Del");
  EXPECT_THAT(notice(), HasSubstr("stop it to go on"));
  press("Ctrl+S");
  press("F8");
  EXPECT_EQ(folder.read("lamp.scene.json"), lamp);
  EXPECT_THAT(folder.read("street.scene.json"), testing::AllOf(HasSubstr("door"), Not(HasSubstr("crate"))));
  press("Ctrl+Z");
  EXPECT_TRUE(world().find("crate"));
}

TEST_F(GamesTest, TheOutlinesOfCollidersCanBeSwitchedOff) {
  const std::string nodes = R"({"diorama": 2, "camera": {"position": [0, 2, 8], "target": [0, 0, 0]},
    "nodes": {"crate": {"mesh": {"kind": "box"}, "components": {"Collider": {"shape": "sphere", "radius": 2}}}}})";
  open(nodes);
  const QImage outlined = window->viewport().grabFramebuffer();
  press("Shift+M");
  const QImage plain = window->viewport().grabFramebuffer();
  EXPECT_NE(plain, outlined);
  must(stage().scene().edit(Edit::unset("crate", "components.Collider")));
  press("Shift+M");
  EXPECT_EQ(window->viewport().grabFramebuffer(), plain);
}

TEST(Recording, HoldsTheKeysAndTheLastFrameAndReplacesNoOtherFile) {
  const test::TempFolder folder;
  const std::string scene = folder.write("a.scene.json", R"({"nodes": {}})");
  Game game;
  must(game.open(scene));
  EXPECT_FALSE(Recorder(game, qt(scene)).start());
  EXPECT_EQ(folder.read("a.scene.json"), R"({"nodes": {}})");

  Recorder recorder(game, qt(folder.write("run.jsonl", R"({"frame": 9, "down": "x"})")));
  must(recorder.start());
  game.step();
  game.input().press("KeyW");
  for (int i = 0; i < 3; ++i) game.step();
  must(recorder.finish());
  EXPECT_EQ(folder.read("run.jsonl"), "{\"frame\": 1, \"down\": \"w\"}\n{\"frame\": 3}\n");
}

}  // namespace
}  // namespace diorama::editor
