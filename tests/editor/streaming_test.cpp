// The editor in a world of cells.

#include <QApplication>
#include <QCheckBox>
#include <QImage>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QProgressBar>
#include <QPushButton>
#include <filesystem>
#include <fstream>
#include <future>
#include <iterator>
#include <map>
#include <string>

#include "base/platform.hpp"
#include "editor_test.hpp"
#include "panels/thumbnails.hpp"
#include "stage/surroundings.hpp"
#include "support/program.hpp"
#include "team/comparison.hpp"
#include "window/player.hpp"

namespace diorama::editor {
namespace {

class StreamingEditor : public EditorTest {
 protected:
  StreamingEditor() {
    for (const char* name : {"a", "b", "c"}) folder.write(std::string(name) + ".scene.json", kCell);
  }

  static constexpr const char* kCell = R"({"nodes": {
    "ground": {"mesh": {"kind": "box", "size": [8, 1, 8]}, "position": [0, -0.5, 0]},
    "lamp": {"prefab": "lamp.scene.json"}}})";
  static constexpr const char* kCamera = R"("view": {"camera": {}, "position": [0, 2, 10]},)";

  static std::string cell(const std::string& name, int x, int z) {
    return QString(R"("%1": {"prefab": "%1.scene.json", "position": [%2, 0, %3], "stream": {"distance": 12,
                       "bounds": {"min": [-4, -1, -4], "max": [4, 3, 4]}}},)")
        .arg(qt(name))
        .arg(x)
        .arg(z)
        .toStdString();
  }
  /// Seen from the camera, a is near, and b and c are far ahead.
  static std::string cells(const std::string& more = kCamera) {
    return R"({"diorama": 2, "nodes": {)" + more + cell("a", 0, 0) + cell("b", 18, -80) +
           cell("c", -18, -160) + "}}";
  }

  std::string loaded() const {
    std::map<std::string, CellState> states;
    for (const Cell& each : world().streaming().cells()) states[world().address(each.node)] = each.state;
    std::string list;
    for (const auto& [address, state] : states) list += state == CellState::Loaded ? address : "";
    return list;
  }
  /// The loaded cells, once the views have been drawn and nothing is on its way.
  std::string settled() const {
    for (int round = 0; round < 2; ++round) {
      QCoreApplication::processEvents();
      EXPECT_TRUE(eventually([&] { return !stage().cells().busy(); }));
    }
    return loaded();
  }
  void goTo(const std::string& address) const {
    clickRow(address);
    press("F");
    settled();
  }
  QString markOf(const std::string& address) const {
    return window->outliner().markOf(window->outliner().rows().find(node(address)));
  }
  /// Whether a pixel near a point is clearly red.
  bool isRedAt(Vec3 point) const {
    const QImage picture = viewport().grabFramebuffer();
    for (int i = 0; i < 25; ++i) {
      const QColor color = picture.pixelColor(pixelOf(point) + QPoint(i % 5 - 2, i / 5 - 2));
      if (color.red() > color.blue() + 40 && color.red() > color.green() + 40) return true;
    }
    return false;
  }
};

TEST_F(StreamingEditor, ABoxIsClickedAndFramedAndItsCellLoads) {
  open(cells());
  EXPECT_EQ(settled(), "a");
  EXPECT_EQ(markOf("a"), "");
  EXPECT_EQ(markOf("b"), "unloaded");
  click(&viewport(), pixelOf({18, 2, -76}));
  EXPECT_THAT(selection(), ElementsAre("b"));
  EXPECT_EQ(settled(), "a");
  press("F");
  EXPECT_EQ(settled(), "b");
  const QPoint middle = pixelOf({18, 1, -80}) - viewport().rect().center();
  EXPECT_LE(middle.manhattanLength(), 3);

  QTest::qWait(450);
  const auto frames = std::pair(viewport().framesDrawn(), stage().game().frame());
  QTest::qWait(100);
  EXPECT_EQ(std::pair(viewport().framesDrawn(), stage().game().frame()), frames);
}

TEST_F(StreamingEditor, WhatStandsInsideABoxCanBeClickedAndSoCanItsEdge) {
  open(cells(kCamera + std::string(R"("wall": {"mesh": {"kind": "box", "size": [30, 30, 1]},
                                                "position": [18, 0, -80]},)")));
  settled();
  click(&viewport(), pixelOf({18, 1, -76}));
  EXPECT_THAT(selection(), ElementsAre("wall"));
  press("Q");
  click(&viewport(), pixelOf({18, 3, -76}));
  EXPECT_THAT(selection(), ElementsAre("b"));
  drag(&viewport(), pixelOf({-26, 9, -156}), pixelOf({-12, -3, -156}));
  EXPECT_THAT(selection(), testing::Contains("c"));
}

TEST_F(StreamingEditor, WithoutACameraItStartsAtTheMiddleCellAndEachViewIsAViewer) {
  open(cells(""));
  EXPECT_EQ(settled(), "b");
  press("Ctrl+2");
  for (QWidget* view : window->viewports().findChildren<QWidget*>()) {
    if (view->accessibleName() == "View 2") click(view, QPoint(5, 200));
  }
  goTo("c");
  EXPECT_EQ(loaded(), "bc");
  press("Ctrl+1");
  EXPECT_EQ(settled(), "b");
}

TEST_F(StreamingEditor, TheFirstViewLoadsTheCellThatTheCameraLooksAt) {
  open(cells(R"("view": {"camera": {}, "position": [-18, 1, 100]},)"));
  EXPECT_EQ(settled(), "c");
}

TEST_F(StreamingEditor, TheSelectionKeepsItsCellThroughPlayAndOpenRowsComeBack) {
  open(cells());
  goTo("c");
  stage().select({node("c/lamp/bulb")});
  viewport().toggleSceneCamera();
  EXPECT_EQ(settled(), "ac");
  press("F5");
  press("F8");
  EXPECT_EQ(settled(), "ac");
  EXPECT_THAT(selection(), ElementsAre("c/lamp/bulb"));
  clickRow("view");
  EXPECT_EQ(settled(), "a");

  clickRow("c");
  press("Shift+L");
  clickRow("a");
  EXPECT_EQ(settled(), "ac");
  EXPECT_EQ(markOf("c"), "kept");
  EXPECT_GE(window->outliner().rows().find(node("c/lamp/bulb")), 0);
  clickRow("c");
  press("Shift+L");
  EXPECT_EQ(settled(), "a");
}

TEST_F(StreamingEditor, PlayAndThePlayerStreamAroundTheGamesCamera) {
  open(cells());
  goTo("c");
  press("F5");
  EXPECT_TRUE(eventually([&] { return loaded() == "a"; }));
  press("F8");
  EXPECT_EQ(settled(), "c");

  Stage alone(must(openGame(nullptr, {}, folder.path("street.scene.json"))));
  alone.setPlaying(true);
  Player player(alone, [](const Diagnostic& problem) { ADD_FAILURE() << problem.text(); });
  player.show();
  alone.world().setPosition(alone.world().find("view"), {18, 2, -70});
  EXPECT_TRUE(eventually([&] { return alone.world().find("b/lamp") && !alone.world().find("a/lamp"); }));
}

TEST_F(StreamingEditor, EditsOutlastTheirCellAndAreSavedWithoutIt) {
  open(cells());
  settled();
  Edit inFile = Edit::set("lamp", "position", Vec3(1, 0, 0));
  inFile.file = "a.scene.json";
  ASSERT_TRUE(stage().edit("Change", {inFile, Edit::set("a/lamp/bulb", "scale", 2)}));
  goTo("c");
  ASSERT_EQ(loaded(), "c");
  press("Ctrl+Z");
  press("Ctrl+Shift+Z");
  press("Ctrl+S");
  EXPECT_THAT(folder.read("a.scene.json"), HasSubstr("[1, 0, 0]"));
  EXPECT_THAT(folder.read("street.scene.json"), HasSubstr("lamp/bulb"));
  goTo("a");
  EXPECT_EQ(positionOf("a/lamp"), Vec3(1, 0, 0));
  EXPECT_EQ(world().transform(node("a/lamp/bulb")).scale, Vec3(2));
}

TEST_F(StreamingEditor, OnlyTheCellsThatAreLoadedFailedOrEditedAreWatched) {
  // Linux lists each watch of a process by the inode, in hexadecimal.
  const auto watched = [&] {
    std::string watches;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fdinfo"))
      watches += std::string(std::istreambuf_iterator<char>(std::ifstream(entry.path()).rdbuf()), {});
    std::string names;
    for (const std::string name : {"a", "b", "c"}) {
      const QString inode = QString::number(inodeOf(qt(folder.path(name + ".scene.json"))), 16);
      if (watches.find(" ino:" + inode.toStdString() + " sdev:") != std::string::npos) names += name;
    }
    return names;
  };
  folder.write("b.scene.json", "{");
  open(cells());
  settled();
  EXPECT_TRUE(eventually([&] { return watched() == "a"; }));
  goTo("b");
  goTo("c");
  EXPECT_TRUE(eventually([&] { return watched() == "bc"; })) << watched();
  Edit inFile = Edit::set("lamp", "position", Vec3(1, 0, 0));
  inFile.file = "c.scene.json";
  ASSERT_TRUE(stage().edit("Change", {inFile}));
  folder.write("a.scene.json", R"({"nodes": {"pond": {}}})");
  goTo("a");
  EXPECT_TRUE(world().find("a/pond"));
  EXPECT_TRUE(eventually([&] { return watched() == "abc"; })) << watched();
}

TEST_F(StreamingEditor, ABrokenCellIsRedAndListedUntilItIsMended) {
  folder.write("a.scene.json", "{");
  open(cells());
  EXPECT_EQ(settled(), "");
  EXPECT_EQ(markOf("a"), "broken");
  EXPECT_TRUE(isRedAt({0, 3, -4}));
  EXPECT_FALSE(isRedAt({18, 3, -76}));
  window->showProblems();
  auto* list = window->findChild<QListWidget*>("problems");
  EXPECT_TRUE(eventually([&] { return list->item(0)->text().contains("a.scene.json"); }));
  folder.write("a.scene.json", kCell);
  EXPECT_TRUE(eventually([&] { return loaded() == "a" && list->item(0)->text() == "No problems."; }));
}

TEST_F(StreamingEditor, TheInspectorMakesACellAndFitsItsBounds) {
  open(R"({"diorama": 2, "nodes": {"lamp2": {"prefab": "lamp.scene.json"}}})");
  clickRow("lamp2");
  click(field<QCheckBox>("stream"), QPoint(8, 10));
  EXPECT_EQ(
      written("lamp2")["stream"],
      must(Value::parse(R"({"bounds": {"min": [-0.5, 0, -0.5], "max": [0.5, 3, 0.5]}, "distance": 100})")));
  EXPECT_EQ(steps(), 1U);
  EXPECT_EQ(settled(), "lamp2");
  ASSERT_TRUE(stage().edit("Raise", {Edit::set("lamp2/bulb", "position.1", 4.123)}));
  click(field<QPushButton>("fitBounds"));
  EXPECT_EQ(written("lamp2")["stream"]["bounds"]["max"][1].asNumber(), 4.63);
  enter(field<QLineEdit>("stream.distance"), "");
  EXPECT_EQ(settled(), "");
  click(field<QCheckBox>("stream"), QPoint(8, 10));
  EXPECT_EQ(written("lamp2").find("stream"), nullptr);
  EXPECT_EQ(positionOf("lamp2/bulb").y, 4.123F);
}

TEST_F(StreamingEditor, TheInspectorTellsOfAReferenceIntoACellThatIsAway) {
  open(cells(kCamera + std::string(R"("rope": {"components": {"Body": {},
                                                "Joint": {"to": {"$ref": "c/lamp"}}}},)")));
  clickRow("rope");
  EXPECT_THAT(field<QLabel>("Joint/field:to", "note")->text().toStdString(), HasSubstr("not loaded"));
  EXPECT_TRUE(stage().problems().empty());
}

TEST_F(StreamingEditor, AComparisonListsNoPartsOfCellsThatAreAway) {
  open(cells(kCamera + std::string(R"("d": {"prefab": "a.scene.json", "position": [900, 0, 0]},)")));
  for (std::vector<std::string> words :
       {std::vector<std::string>{"init"}, {"add", "-A"}, {"commit", "-m", "Cells"}}) {
    words.insert(words.begin(), {"git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"});
    ASSERT_EQ(
        test::runProgram(words, {folder.root(), "", {"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"}})
            .status,
        0);
  }
  ASSERT_TRUE(
      stage().edit("Change", {Edit::set("b/lamp", "scale", 2), Edit::set("d", "stream", Value::Object{})}));
  goTo("c");
  Comparison comparison;
  const auto changed = [&] {
    must(comparison.update(window.get(), launch, stage()));
    EXPECT_THAT(comparison.nodes().added, testing::IsEmpty());
    EXPECT_THAT(comparison.nodes().removed, testing::IsEmpty());
    std::string list;
    for (const NodeId each : comparison.nodes().changed) list += world().address(each) + " ";
    return list;
  };
  EXPECT_EQ(changed(), "d ");
  goTo("b");
  EXPECT_EQ(changed(), "d b/lamp ");
  command("Compare with Last Commit");
  EXPECT_THAT(find<QLabel>("heading", find("changesStrip"))->text().toStdString(),
              testing::AllOf(HasSubstr("2 changes"), HasSubstr("not loaded are left out: 3")));
}

TEST_F(StreamingEditor, APrefabInACellIsEditedInItsPlace) {
  open(cells());
  goTo("c");
  stage().select({node("c/lamp")});
  command("Edit Prefab in Place");
  EXPECT_EQ(settled(), "surroundings/c");
  const NodeId ground = world().find("surroundings/c/ground", world().scene(stage().surroundings().root()));
  EXPECT_TRUE(near(world().worldMatrix(ground).position(), {0, -0.5F, 0}));
  ASSERT_TRUE(stage().edit("Raise", {Edit::set("bulb", "position.1", 9)}));
  click(find("backToScene"));
  goTo("b");
  EXPECT_EQ(positionOf("b/lamp/bulb").y, 9);
}

TEST_F(StreamingEditor, AThumbnailShowsCells) {
  const std::string path = folder.write("far.scene.json", cells(""));
  std::optional<QImage> picture;
  Thumbnails thumbnails([&](const QString&, const QImage& drawn) { picture = drawn; });
  thumbnails.request(qt(path));
  ASSERT_TRUE(eventually([&] { return picture.has_value(); }));
  for (const char* name : {"a.scene.json", "c.scene.json"})
    EXPECT_TRUE(Thumbnails::filesOf(*picture).contains(qt(folder.path(name))));
}

/// The disk, where reading one file takes until it is let go.
class SlowFiles final : public FileSource {
 public:
  Result<std::string> read(const std::string& path) const override {
    if (path.ends_with("/c.scene.json")) gate_.wait();
    return diskFiles()->read(path);
  }
  void letGo() { opener_.set_value(); }

 private:
  std::promise<void> opener_;
  std::shared_future<void> gate_ = opener_.get_future();
};

TEST_F(StreamingEditor, OpeningShowsProgressAndCanBeCancelled) {
  const auto files = std::make_shared<SlowFiles>();
  launch.files = files;
  open();
  QTimer watch;
  QObject::connect(&watch, &QTimer::timeout, [&] {
    const QWidget* dialog = QApplication::activeModalWidget();
    if (dialog == nullptr || dialog->findChild<QProgressBar*>()->value() <= 0) return;
    watch.stop();
    QTest::mouseClick(dialog->findChild<QPushButton*>(), Qt::LeftButton);
    files->letGo();
  });
  watch.start(10);
  window->tabs().openOrExplain(
      folder.write("slow.scene.json", R"({"nodes": {"c": {"prefab": "c.scene.json"}}})"));
  EXPECT_EQ(window->tabs().count(), 1);
  EXPECT_THAT(asked, testing::IsEmpty());
}

TEST_F(StreamingEditor, AnInterruptedSaveIsRolledBackBeforeAnyFileIsRead) {
  std::filesystem::remove(folder.path("lamp.scene.json"));
  const std::string lamp = kLamp;
  folder.write(".diorama-journal", "diorama journal 1\n15\nlamp.scene.json0\n" + std::to_string(lamp.size()) +
                                       "\n" + lamp + "-\n");
  open();
  EXPECT_TRUE(world().find("lamp1/bulb"));
}

}  // namespace
}  // namespace diorama::editor
