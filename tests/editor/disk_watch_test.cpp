// Reloading goes on when folders go and come back, as they do when git switches branches.

#include <QAbstractItemModel>
#include <QListView>
#include <filesystem>
#include <string>

#include "editor_test.hpp"

namespace diorama::editor {
namespace {

class DiskWatchTest : public EditorTest {
 protected:
  void SetUp() override {
    writeLamp("1");
    open(R"({"nodes": {"lamp": {"prefab": "assets/kit/lights/lamp.scene.json"}}})");
  }
  void writeLamp(const std::string& height) {
    folder.write("assets/kit/lights/lamp.scene.json",
                 R"({"nodes": {"bulb": {"position": [0, )" + height + ", 0]}}}");
  }
  bool bulbReaches(float height) const {
    return eventually([&] { return positionOf("lamp/bulb").y == height; });
  }
};

TEST_F(DiskWatchTest, ANestedFolderIsRemovedAndMadeAgain) {
  const QAbstractItemModel* assets = find<QListView>("assets")->model();
  ASSERT_TRUE(eventually([&] { return assets->rowCount() == 3; }));
  std::filesystem::remove_all(folder.path("assets/kit"));
  ASSERT_TRUE(eventually([&] { return hasErrors(stage().problems()) && assets->rowCount() == 2; }));
  writeLamp("2");
  ASSERT_TRUE(bulbReaches(2));
  writeLamp("3");
  EXPECT_TRUE(bulbReaches(3));
  EXPECT_TRUE(eventually([&] { return !hasErrors(stage().problems()) && assets->rowCount() == 3; }));
}

TEST_F(DiskWatchTest, AFolderAboveIsMovedAwayAndAnotherTakesItsPlace) {
  std::filesystem::rename(folder.path("assets/kit"), folder.path("assets/old"));
  writeLamp("2");
  ASSERT_TRUE(bulbReaches(2));
  QTest::qWait(400);  // Lets the looks that the move set off pass, so that only a live watch can notice.
  writeLamp("3");
  EXPECT_TRUE(bulbReaches(3));
}

}  // namespace
}  // namespace diorama::editor
