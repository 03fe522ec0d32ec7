// `diorama edit` and `diorama play`, and the player's window.

#include <QImage>
#include <QSize>
#include <QString>
#include <QTest>
#include <string>

#include "editor_test.hpp"
#include "support/program.hpp"
#include "window/player.hpp"

namespace diorama::editor {
namespace {

using WindowCommands = test::ProgramTest;

constexpr const char* kGreenWall = R"({"camera": {"position": [0, 0, 2], "target": [0, 0, 0]},
  "nodes": {"wall": {"mesh": {"kind": "box", "size": [9, 9, 1]}, "material": {"color": "#0f0", "unlit": true}}}})";

TEST_F(WindowCommands, BothSaveTheirWindowAndQuit) {
  folder.write("-wall.scene.json", kGreenWall);
  for (const char* command : {"edit", "play"}) {
    succeed({command, "--screenshot", "shot.png", "--size", "900x600", "--", "-wall.scene.json"});
    const QImage shot(qt(folder.path("shot.png")));
    ASSERT_EQ(shot.size(), QSize(900, 600));
    EXPECT_GT(shot.pixelColor(420, 200).green(), 200) << command;
    EXPECT_EQ(shot.pixelColor(20, 400).green() > 200, command == std::string("play"));
  }
}

TEST_F(WindowCommands, BothGiveTheSceneItsArguments) {
  folder.write("wall.scene.json", R"({"diorama": 2, "params": {"paint": "#f00"},
    "camera": {"position": [0, 0, 2], "target": [0, 0, 0]}, "nodes": {"wall":
    {"mesh": {"kind": "box", "size": [9, 9, 1]}, "material": {"color": {"$param": "paint"}, "unlit": true}}}})");
  for (const char* command : {"edit", "play"}) {
    succeed(
        {command, "wall.scene.json", "--screenshot", "shot.png", "--size", "900x600", "--arg", "paint=#0f0"});
    EXPECT_GT(QImage(qt(folder.path("shot.png"))).pixelColor(420, 200).green(), 200) << command;
  }
  const test::Outcome wrong =
      run({"edit", "wall.scene.json", "--screenshot", "shot.png", "--arg", "pint=#0f0"});
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.err, HasSubstr("unknown-field"));
}

TEST_F(WindowCommands, FailuresAreExplained) {
  const test::Outcome missing = run({"edit", "gone.scene.json", "--screenshot", "shot.png", "--json"});
  EXPECT_EQ(missing.status, 1);
  EXPECT_EQ(missing.diagnostics().at(0)["code"].asString(), "missing-file");
  for (const char* platform : {"QT_QPA_PLATFORM=", "QT_QPA_PLATFORM=xcb"}) {
    const test::Outcome blind = test::runDiorama({"play", "gone.scene.json"},
                                                 {.environment = {"DISPLAY=", "WAYLAND_DISPLAY=", platform}});
    EXPECT_EQ(blind.status, 1);
    EXPECT_THAT(blind.err, HasSubstr("no-display"));
  }
}

TEST(PlayerWindow, ScriptsGetInputAndReloadLive) {
  const test::TempFolder folder;
  const QString script = R"(return { update = function(self)
    if game.input.down("space") then self.node.position = { game.input.pointer[1], HEIGHT, 0 } end end })";
  folder.write("jump.lua", QString(script).replace("HEIGHT", "1").toStdString());
  const std::string path =
      folder.write("game.scene.json",
                   R"({"scripts": {"Jump": "jump.lua"}, "nodes": {"hero": {"components": {"Jump": {}}}}})");
  Stage stage(must(openGame(nullptr, {}, path)));
  stage.setPlaying(true);
  Diagnostics reported;
  Player player(stage, [&](const Diagnostic& problem) { reported.push_back(problem); });
  player.resize(200, 150);
  player.show();
  ASSERT_TRUE(QTest::qWaitForWindowExposed(&player));
  const auto reaches = [&](Vec3 position) {
    return QTest::qWaitFor(
        [&] { return stage.world().transform(stage.world().find("hero")).position == position; }, 20'000);
  };
  QTest::mouseClick(&player, Qt::LeftButton, {}, {50, 10});
  QTest::keyPress(&player, Qt::Key_Space);
  EXPECT_TRUE(reaches({0.25, 1, 0}));
  must(writeFile(folder.path("jump.lua"), QString(script).replace("HEIGHT", "20").toStdString()));
  EXPECT_TRUE(reaches({0.25, 20, 0}));
  must(writeFile(folder.path("jump.lua"), "return {{{"));
  ASSERT_TRUE(QTest::qWaitFor([&] { return !reported.empty(); }, 20'000));
  EXPECT_EQ(reported[0].code, "script");
}

}  // namespace
}  // namespace diorama::editor
