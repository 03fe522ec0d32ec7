// Keys and buttons on their way from the window system to a game.

#include <QFocusEvent>
#include <QKeyEvent>
#include <QSurfaceFormat>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

using testing::IsEmpty;

/// X11's and Wayland's numbers for some positions.
constexpr quint32 kScanDigit1 = 10, kScanKeyW = 25, kScanShiftLeft = 50, kScanNumpad1 = 87, kScanDelete = 119;

class PlayInput : public EditorTest {
 protected:
  void SetUp() override {
    open();
    press("F5");
  }

  void send(QEvent::Type type, quint32 scanCode, int key) const {
    QKeyEvent event(type, key, {}, scanCode, 0, 0);
    QCoreApplication::sendEvent(&viewport(), &event);
  }
  void down(quint32 scanCode, int key) const { send(QEvent::KeyPress, scanCode, key); }
  void up(quint32 scanCode, int key) const { send(QEvent::KeyRelease, scanCode, key); }

  /// Those of `names` that are down once the last press is no longer new.
  static std::vector<std::string> downAmong(Game& game, std::vector<std::string> names) {
    game.step();
    game.step();
    std::erase_if(names, [&](const std::string& name) { return !game.input().down(name); });
    return names;
  }
  std::vector<std::string> downAmong(std::vector<std::string> names) const {
    return downAmong(stage().game(), std::move(names));
  }
};

TEST_F(PlayInput, ShiftBetweenAPressAndItsReleaseLeavesNoKeyDown) {
  down(kScanDigit1, Qt::Key_1);
  down(kScanShiftLeft, Qt::Key_Shift);
  up(kScanDigit1, Qt::Key_Exclam);
  EXPECT_THAT(downAmong({"1", "!", "shift", "ShiftLeft", "ShiftRight"}), ElementsAre("shift", "ShiftLeft"));
  down(kScanDigit1, Qt::Key_Exclam);
  EXPECT_THAT(downAmong({"1", "!"}), ElementsAre("1", "!"));
  up(kScanShiftLeft, Qt::Key_Shift);
  up(kScanDigit1, Qt::Key_1);
  EXPECT_THAT(downAmong({"1", "!", "shift"}), IsEmpty());
}

TEST_F(PlayInput, KeysGoByPositionInOtherLayouts) {
  down(kScanKeyW, u'Ц');
  EXPECT_THAT(downAmong({"w", "KeyW", "ц"}), ElementsAre("w", "KeyW", "ц"));
  up(kScanKeyW, Qt::Key_W);
  EXPECT_THAT(downAmong({"w", "ц"}), IsEmpty());
  down(kScanKeyW, Qt::Key_Z);
  EXPECT_THAT(downAmong({"w", "z"}), ElementsAre("w"));
}

TEST_F(PlayInput, KeysAnswerToTheWebsNamesAndToQts) {
  down(kScanDelete, Qt::Key_Delete);
  down(kScanNumpad1, Qt::Key_1);
  EXPECT_THAT(downAmong({"Delete", "del", "Numpad1", "1", "Digit1"}),
              ElementsAre("Delete", "del", "Numpad1", "1"));
}

TEST_F(PlayInput, WhatIsLetGoDuringAPauseIsUpAfterwards) {
  down(kScanKeyW, Qt::Key_W);
  down(kScanDigit1, Qt::Key_1);
  mouse(QTest::MousePress, &viewport(), {5, 5});
  press("F6");
  up(kScanKeyW, Qt::Key_W);
  mouse(QTest::MouseRelease, &viewport(), {5, 5});
  press("F6");
  EXPECT_THAT(downAmong({"w", "1", "mouse1"}), ElementsAre("1"));
}

TEST_F(PlayInput, LosingTheFocusReleasesEverythingEvenDuringAPause) {
  down(kScanKeyW, Qt::Key_W);
  press("F6");
  QFocusEvent lost(QEvent::FocusOut);
  QCoreApplication::sendEvent(&viewport(), &lost);
  press("F6");
  EXPECT_THAT(downAmong({"w"}), IsEmpty());
}

TEST_F(PlayInput, TurningToAnotherTabReleasesEverything) {
  Game& first = stage().game();
  down(kScanKeyW, Qt::Key_W);
  EXPECT_THAT(downAmong(first, {"w"}), ElementsAre("w"));
  must(window->tabs().open(folder.path("lamp.scene.json")));
  EXPECT_THAT(downAmong(first, {"w"}), IsEmpty());
}

TEST(OpenGlFormat, IsDesktopGlWhateverTheDriverPrefers) {
  EXPECT_EQ(QSurfaceFormat::defaultFormat().renderableType(), QSurfaceFormat::OpenGL);
}

}  // namespace
}  // namespace diorama::editor
