// Sums in fields, a model's material, and the marks on the outliner's rows.

#include <QImage>
#include <QLineEdit>
#include <set>
#include <string>

#include "base/theme.hpp"
#include "editor_test.hpp"
#include "inspector/arithmetic.hpp"

namespace diorama::editor {
namespace {

class FieldsAndRows : public EditorTest {
 protected:
  Outliner& outliner() const { return window->outliner(); }
  int row(const std::string& address) const { return outliner().rows().find(node(address)); }
};

TEST(Arithmetic, FollowsTheUsualRules) {
  const auto sum = [](const QString& text) { return evaluateSum(text, 10, {1, 5}, 0); };
  EXPECT_EQ(sum("5-1"), 4);
  EXPECT_EQ(sum("8 - 2 - 1 + 2 * 3"), 11);
  EXPECT_EQ(sum("-2^2 + 2^3^2"), 508);
  EXPECT_EQ(sum("(1,5 + .5) / sqrt(16)"), 0.5);
  EXPECT_EQ(sum("1E2"), 100);
  EXPECT_EQ(sum("-3"), -3);
  EXPECT_EQ(sum("-=3"), 7);
  EXPECT_EQ(sum("*=1+1"), 20);
  EXPECT_EQ(sum("/=4"), 2.5);
  EXPECT_EQ(sum("+=spread(0, 8)"), 12);
  for (const char* wrong : {"", "5-", "(1", "1)", "1 2", "5m", "+=", "random(1)", "nan", "1e999"})
    EXPECT_EQ(sum(wrong), std::nullopt) << wrong;
  EXPECT_EQ(sum(QString(30000, '(')), std::nullopt);
}

TEST_F(FieldsAndRows, ASumReachesEachSelectedNode) {
  open();
  clickRow("lamp1");
  clickRow("crate", Outliner::Zone::Name, Qt::ShiftModifier);
  enter(field<QLineEdit>("position", "x"), "+=2");
  EXPECT_EQ(written("lamp1")["position"].text(), "[-1, 0, 0]");
  EXPECT_EQ(written("crate")["position"].text(), "[2, 0.50, 0]");
  enter(field<QLineEdit>("position", "z"), "spread(1, 5-1)");
  EXPECT_EQ(positionOf("lamp1").z, 1);
  EXPECT_EQ(positionOf("lamp2").z, 2.5);
  EXPECT_EQ(positionOf("crate").z, 4);
  enter(field<QLineEdit>("position", "y"), "random(100, 900)");
  const std::set heights{positionOf("lamp1").y, positionOf("lamp2").y, positionOf("crate").y};
  EXPECT_GT(heights.size(), 1);
  EXPECT_GE(*heights.begin(), 100);
  EXPECT_LE(*heights.rbegin(), 900);
  enter(field<QLineEdit>("position", "y"), "/=0");
  EXPECT_THAT(notice(), HasSubstr("no finite number"));
  ASSERT_EQ(steps(), 3);
  for (int step = 0; step < 3; ++step) press("Ctrl+Z");
  EXPECT_EQ(text(), kStreet);
  EXPECT_EQ(field<QLineEdit>("position", "y")->accessibleName(), "Position Y");
}

TEST_F(FieldsAndRows, AModelShowsTheMaterialOfItsMeshes) {
  // One triangle, whose corners are all at the origin.
  folder.write("flat.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"name": "body", "mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"roughnessFactor": 0.4}}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [0, 0, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "flat.bin", "byteLength": 36}]})");
  folder.write("flat.bin", std::string(36, '\0'));
  open(R"({"nodes": {"car": {"model": "flat.gltf"}}})");
  clickRow("car");
  EXPECT_EQ(field<QLineEdit>("material.roughness")->text(), "0.4");
  enter(field<QLineEdit>("material.roughness"), "+=0.1");
  EXPECT_EQ(written("car")["material"].text(), R"({"roughness": 0.5})");
}

TEST_F(FieldsAndRows, MissingFilesAndOverridesBelowAreMarked) {
  folder.write("torn.scene.json", "{");
  open(
      R"({"nodes": {"a": {"prefab": "gone.scene.json"}, "b": {"model": "gone.glb"}, "c": {"prefab": "torn.scene.json"},
    "d": {"prefab": "lamp.scene.json"}}})");
  for (const char* address : {"a", "b", "c"}) EXPECT_EQ(outliner().markOf(row(address)), "broken") << address;
  EXPECT_EQ(outliner().markOf(row("d")), "");
  stage().edit("Scale", {Edit::set("d/bulb", "scale", 2)});
  EXPECT_TRUE(eventually([&] { return outliner().markOf(row("d")) == "below"; }));
  folder.write("gone.scene.json", kLamp);
  EXPECT_TRUE(eventually([&] { return outliner().markOf(row("a")) == ""; }));
}

TEST_F(FieldsAndRows, TheDisplaysMarksAndHiddenNodesShow) {
  open();
  Display& display = stage().display;
  display.marks = {{node("crate"), Mark::Added},
                   {node("lamp1/bulb"), Mark::Removed},
                   {node("lamp2/bulb"), Mark::Added},
                   {node("lamp2/pole"), Mark::Conflict}};
  display.changed();
  const auto stripe = [&](const char* address) {
    const QImage picture = outliner().viewport()->grab().toImage();
    return picture.pixelColor(1, rowOf(address).y());
  };
  EXPECT_EQ(stripe("crate"), colors::kGreen);
  EXPECT_EQ(stripe("lamp1"), colors::kRed);
  EXPECT_EQ(outliner().differenceOf(row("lamp2")), Mark::Conflict);
  clickRow("lamp1", Outliner::Zone::Arrow);
  EXPECT_EQ(outliner().differenceOf(row("lamp1")), std::nullopt);
  EXPECT_EQ(stripe("lamp1/bulb"), colors::kRed);

  clickRow("lamp1", Outliner::Zone::Eye, Qt::AltModifier);
  EXPECT_TRUE(display.hides(world(), node("lamp1/bulb")));
  EXPECT_FALSE(display.hides(world(), node("crate")));
  clickRow("lamp1", Outliner::Zone::Eye);
  EXPECT_TRUE(display.hidden.empty());
  EXPECT_EQ(text(), kStreet);
}

TEST_F(FieldsAndRows, DeepRowsKeepRoomForNamesAndOpenRowsAreRemembered) {
  std::string nodes = R"("leaf": {})";
  for (int depth = 0; depth < 20; ++depth)
    nodes = QString(R"("n%1": {"children": {%2}})").arg(depth).arg(qt(nodes)).toStdString();
  open(R"({"nodes": {"lamp": {"prefab": "lamp.scene.json"}, )" + nodes + "}}");
  stage().select({node("leaf")});
  EXPECT_GE(outliner().zoneRect(row("leaf"), Outliner::Zone::Name).width(), 80);
  reopen();
  EXPECT_EQ(row("leaf"), 21);
  EXPECT_EQ(row("lamp/bulb"), -1);
}

}  // namespace
}  // namespace diorama::editor
