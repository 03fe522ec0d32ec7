// The project's files: folders, new, duplicate, rename, delete, drops and imports.

#include <QApplication>
#include <QContextMenuEvent>
#include <QDir>
#include <QDragEnterEvent>
#include <QDropEvent>
#include <QFileInfo>
#include <QFontMetrics>
#include <QLabel>
#include <QListView>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QTreeWidget>
#include <QUrl>
#include <stdexcept>
#include <string>

#include "editor_test.hpp"
#include "prefabs/outside_files.hpp"

namespace diorama::editor {
namespace {

class AssetTools : public EditorTest {
 protected:
  // The trash is in the home folder, if that is on the same disk as the file.
  AssetTools() { qputenv("HOME", outside.root().c_str()); }
  ~AssetTools() override { qputenv("HOME", home_); }

  bool exists(const std::string& name) const { return QFileInfo::exists(qt(folder.path(name))); }
  QListView* list() const { return find<QListView>("assets"); }
  QTreeWidget* tree() const { return find<QTreeWidget>("assetFolders"); }
  QPoint tileOf(const QString& name) const {
    const auto found = [&] {
      return list()->model()->match(list()->model()->index(0, 0), Qt::DisplayRole, name, 1, Qt::MatchExactly);
    };
    if (!eventually([&] { return !found().isEmpty(); })) throw std::runtime_error("no such asset");
    list()->scrollTo(found()[0]);
    return list()->visualRect(found()[0]).center();
  }
  QPoint folderRow(const QString& name) const {
    const auto found = [&] { return tree()->findItems(name, Qt::MatchRecursive); };
    if (!eventually([&] { return !found().isEmpty(); })) throw std::runtime_error("no such folder");
    return tree()->visualItemRect(found()[0]).center();
  }
  QPoint projectRow() const { return folderRow(fileName(folder.root())); }
  /// With no window manager, the focus comes back late after a dialog, and would close a menu.
  void takeFocusBack() const {
    QTest::qWait(20);
    window->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
  }
  void rightClick(QAbstractItemView* view, QPoint at) const {
    takeFocusBack();
    QContextMenuEvent event(QContextMenuEvent::Mouse, at, view->viewport()->mapToGlobal(at));
    QApplication::sendEvent(view->viewport(), &event);
  }
  /// QTest cannot drive the window system's drag, so the widget is sent the events of one.
  static void dropFile(const std::string& path, QWidget* widget, QPoint at) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(qt(path))});
    QDragEnterEvent entered(at, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent dropped(at, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(widget, &entered);
    QApplication::sendEvent(widget, &dropped);
    QCoreApplication::processEvents();
  }
  std::string importReport() const {
    if (!eventually([&] { return !find<QLabel>("importHeading")->text().startsWith("Importing"); }))
      return "";
    return (find<QLabel>("importHeading")->text() + "\n" +
            find<QPlainTextEdit>("importReport")->toPlainText())
        .toStdString();
  }

  test::TempFolder outside;

 private:
  QByteArray home_ = qgetenv("HOME");
};

TEST_F(AssetTools, FoldersAndFilesAreMadeDuplicatedRenamedAndMoved) {
  folder.write("keyed.scene.json", R"({"guid": "0f8fad5b-d9cb-469f-a165-70867728950e", "nodes": {"a": {}}})");
  open();
  rightClick(tree(), projectRow());
  willAnswer("props");
  choose("New Folder…");
  rightClick(tree(), folderRow("props"));
  willAnswer("bench");
  choose("New Scene…");
  tileOf("bench");
  EXPECT_EQ(list()->model()->rowCount(), 1) << "the new folder is the one on show";
  EXPECT_EQ(fileName(stage().path()), "bench.scene.json");
  command("Close Tab");
  rightClick(tree(), folderRow("props"));
  willAnswer("bench.scene.json");
  choose("New Scene…");
  EXPECT_THAT(notice(), HasSubstr("exists already"));
  rightClick(tree(), folderRow("props"));
  willAnswer("blink");
  choose("New Script…");
  tileOf("blink");
  dropFile(folder.path("props/blink.lua"), window->outliner().viewport(), rowOf("crate"));
  EXPECT_EQ(written("crate")["components"].text(), R"({"Blink": {}})");
  EXPECT_TRUE(stage().problems().empty());

  click(tree()->viewport(), projectRow());
  rightClick(list(), tileOf("keyed"));
  choose("Duplicate");
  EXPECT_EQ(must(Value::parse(folder.read("keyed2.scene.json"))).text(), R"({"nodes": {"a": {}}})");
  tileOf("keyed2");
  clickRow("crate");
  click(list()->viewport(), tileOf("lamp"));
  willAnswer("post");
  willAnswer("Write Files");
  press("F2");
  EXPECT_EQ(written("lamp1")["prefab"].asString(), "post.scene.json");
  willAnswer("Write Files");
  dropFile(folder.path("post.scene.json"), tree()->viewport(), folderRow("props"));
  EXPECT_EQ(written("lamp1")["prefab"].asString(), "props/post.scene.json");
  EXPECT_EQ(folder.read("props/post.scene.json"), kLamp);
}

TEST_F(AssetTools, DeleteListsTheUsesFirstAndSparesOpenScenes) {
  open();
  clickRow("lamp2");
  press("Ctrl+D");
  click(list()->viewport(), tileOf("lamp"));
  willAnswer("Cancel");
  press("Del");
  EXPECT_THAT(
      asked.back(),
      HasSubstr("3 uses will no longer load:\nstreet.scene.json:6   lamp1\nstreet.scene.json:7   lamp2"));
  EXPECT_TRUE(exists("lamp.scene.json"));
  rightClick(list(), tileOf("lamp"));
  willAnswer("Move to Trash");
  choose("Delete…\tDel");
  EXPECT_FALSE(exists("lamp.scene.json"));
  EXPECT_EQ(test::readText(qgetenv("XDG_DATA_HOME").toStdString() + "/Trash/files/lamp.scene.json"), kLamp);
  click(list()->viewport(), tileOf("street"));
  press("Del");
  EXPECT_THAT(notice(), HasSubstr("street.scene.json is open"));
  EXPECT_EQ(steps(), 1) << "the key never reached the selected node";
}

TEST_F(AssetTools, ACopyBringsWhatItNamesAndReplacesNothing) {
  const QString into = qt(folder.root());
  const QString model = qt(outside.write(
      "kit/car.gltf", R"({"buffers": [{"uri": "car%201.bin"}], "images": [{"uri": "maps/a.png"}]})"));
  outside.write("kit/car 1.bin", "bytes");
  outside.write("kit/maps/a.png", "red");
  outside.write("kit/other.png", "blue");
  EXPECT_EQ(must(copyInto(into, model)), into + "/car.gltf");
  EXPECT_EQ(folder.read("car 1.bin"), "bytes");
  EXPECT_FALSE(exists("other.png"));
  EXPECT_EQ(must(copyInto(into, model)), into + "/car.gltf") << "the same files are shared";
  outside.write("kit/maps/a.png", "tan");
  EXPECT_EQ(must(copyInto(into, model)), into + "/car/car.gltf");
  EXPECT_EQ(folder.read("maps/a.png"), "red");
  EXPECT_EQ(folder.read("car/maps/a.png"), "tan");
  EXPECT_EQ(must(copyInto(into, qt(outside.path("kit/maps")))), into + "/maps2");
  EXPECT_EQ(folder.read("maps2/a.png"), "tan");
  EXPECT_EQ(must(copyInto(into, qt(outside.write("lamp.scene.json", "{}")))), into + "/lamp2.scene.json");
  EXPECT_EQ(folder.read("lamp.scene.json"), kLamp);
  EXPECT_FALSE(copyInto(into + "/maps", into));
}

TEST_F(AssetTools, DropsOnTheOutlinerAndTheViewportAddNodes) {
  open();
  QWidget* rows = window->outliner().viewport();
  clickRow("crate");
  dropFile(folder.path("lamp.scene.json"), rows, rowOf("crate"));
  EXPECT_EQ(written("crate")["children"].text(), R"({"lamp": {"prefab": "lamp.scene.json"}})");
  ASSERT_EQ(steps(), 1);
  press("Ctrl+Z");
  EXPECT_EQ(text(), kStreet);

  dropFile(outside.write("post.scene.json", kLamp), rows, rowOf("lamp1") - QPoint(0, 9));
  EXPECT_EQ(world().name(world().roots().at(1)), "post");
  EXPECT_EQ(written("post")["prefab"].asString(), "post.scene.json");
  dropFile(outside.write("mast.scene.json", kLamp), &viewport(), viewport().rect().center());
  EXPECT_EQ(written("mast")["prefab"].asString(), "mast.scene.json");
  dropFile(outside.write("note.png", "x"), list()->viewport(), {5, 5});
  EXPECT_EQ(folder.read("note.png"), "x");
}

TEST_F(AssetTools, ImportShowsItsReportAndOpensTheScene) {
  const std::string project = outside.write(
      "my game/project.godot", "config_version=5\n[application]\nrun/main_scene=\"res://main.tscn\"\n");
  outside.write("my game/main.tscn", R"([gd_scene format=3]
[node name="Main" type="Node3D"]
[node name="Lamp" type="OmniLight3D" parent="."]
[node name="Sound" type="AudioStreamPlayer" parent="."]
)");
  open();
  willAnswer(qt(project));
  willAnswer("the $game");
  command("Import");
  EXPECT_THAT(importReport(), testing::AllOf(HasSubstr("was imported."), HasSubstr("lights: 1"),
                                             HasSubstr("sounds (1): main.tscn:Sound")));
  QTest::mouseClick(find("openImported"), Qt::LeftButton);
  EXPECT_EQ(stage().path(), folder.path("the $game/main.scene.json"));

  willAnswer("junk");
  dropFile(outside.write("junk.tscn", "junk"), list()->viewport(), {5, 5});
  EXPECT_THAT(importReport(),
              testing::AllOf(HasSubstr("was not imported."), HasSubstr("not in a Godot project")));
}

TEST_F(AssetTools, LongNamesThatDifferInTheMiddleReadDifferently) {
  const QFontMetrics metrics(QApplication::font());
  const int width = metrics.horizontalAdvance("building_A_with");
  EXPECT_EQ(tileCaption("building_A_withoutBase", metrics, width), "building_A_\nwithoutBase");
  EXPECT_EQ(tileCaption("bench", metrics, width), "bench");
}

}  // namespace
}  // namespace diorama::editor
