// The editor 10,000 km from the origin, where floats are a metre apart.

#include "support/far.hpp"

#include <QLineEdit>
#include <QPoint>
#include <string>

#include "building_test.hpp"
#include "stage/surroundings.hpp"

namespace diorama::editor {
namespace {

using test::isAt;
using test::placeText;

class FarEditor : public BuildingTest {
 protected:
  /// The middle of the yard. It is on the grid of 3 m, while the nearest whole kilometre is not.
  static constexpr DVec3 kYard{9'999'999, 0, -5'400'000};

  /// The yard's nodes stand at the top level, each at its own far position.
  void openFar() {
    const auto at = [](double x, double y, double z) {
      return R"("position": )" + placeText(kYard + DVec3(x, y, z));
    };
    start = R"({"diorama": 2, "nodes": {
      "view": {"camera": {}, "eulerAngles": [-55, 0, 0], )" +
            at(0, 14, 10) + R"(},
      "crate": {"mesh": {"kind": "box", "size": 0.3}, )" +
            at(0.37, 0.15, 0.2) + R"(},
      "high": {"mesh": {"kind": "box", "size": 0.1}, )" +
            at(0.46, 2, 0.29) + R"(},
      "ground": {"mesh": {"kind": "plane", "size": [40, 40]}, "locked": true, )" +
            at(0, 0, 0) + "}}}\n";
    open(start);
  }

  DVec3 placeOf(const std::string& address) const {
    return world().exactWorldPosition(node(address)) - kYard;
  }
  QPoint pixelInYard(Vec3 point) const {
    return toPoint(viewport().view().from(kYard).project(point, viewport().viewSize()).value()).toPoint();
  }
};

TEST_F(FarEditor, AClickSelectsAndTheGizmoMovesByCentimetres) {
  openFar();
  click(&viewport(), pixelInYard({0.37F, 0.3F, 0.2F}));
  ASSERT_THAT(selection(), ElementsAre("crate"));
  viewport().frameSelection();
  EXPECT_LE((pixelInYard({0.37F, 0.15F, 0.2F}) - viewport().rect().center()).manhattanLength(), 2);

  const auto dragAlongX = [&](float metres, Qt::KeyboardModifiers modifiers) {
    const QPoint grip = gripOf({Handle::Kind::Axis, 0});
    const QPoint way = pixelInYard({0.37F + metres, 0.15F, 0.2F}) - pixelInYard({0.37F, 0.15F, 0.2F});
    drag(&viewport(), grip, grip + way, Qt::LeftButton, modifiers);
  };
  dragAlongX(0.05F, {});
  EXPECT_TRUE(isAt(placeOf("crate"), {0.42, 0.15, 0.2}, 0.004));
  EXPECT_EQ(written("crate")["position"][2].asNumber(), -5399999.8);

  // 9,999,999.6 is a multiple of 0.3.
  ViewSettings settings = viewport().settings();
  settings.steps.metres = 0.3F;
  viewport().setSettings(settings);
  dragAlongX(0.1F, Qt::ControlModifier);
  EXPECT_EQ(written("crate")["position"][std::size_t{0}].text(), "9999999.6");
  expectUndoneIn(2);
}

TEST_F(FarEditor, TheInspectorShowsAndKeepsAllDigits) {
  openFar();
  clickRow("crate");
  EXPECT_EQ(field<QLineEdit>("position", "x")->text(), "9999999.37");
  enter(field<QLineEdit>("position", "z"), "+=0.01");
  EXPECT_TRUE(isAt(placeOf("crate"), {0.37, 0.15, 0.21}));
}

TEST_F(FarEditor, APrefabIsEditedAmongItsFarSurroundings) {
  open(
      R"({"nodes": {"lamp": {"prefab": "lamp.scene.json", "position": [10000000.37, 0, 5400000.2], "eulerAngles": [0, 90, 0]},
    "crate": {"mesh": {"kind": "box"}, "position": [10000002.5, 0, 5400000.1]}}})");
  stage().select({node("lamp/bulb")});
  command("Edit Prefab in Place");
  const NodeId crate = world().find("surroundings/crate", world().scene(stage().surroundings().root()));
  EXPECT_TRUE(isAt(world().exactWorldPosition(crate), {0.1, 0, 2.13}, 1e-3));
}

TEST_F(FarEditor, BrushesAndCommandsPlaceThingsExactly) {
  folder.write(
      "road.scene.json",
      R"({"nodes": {"slab": {"mesh": {"kind": "box", "size": [3, 0.2, 3]}, "position": [0, 0.1, 0]}}})");
  openFar();
  press("B");
  chooseAsset("cart");
  click(&viewport(), pixelInYard({-2.4F, 0, 1.6F}), Qt::ControlModifier);
  EXPECT_EQ(written("cart")["position"].text(), "[9999996.5, 0.25, -5399998.5]");

  press("Shift+B");
  chooseAsset("road");
  click(&viewport(), pixelInYard({3.9F, 0, -2.2F}));
  EXPECT_EQ(written("road")["position"].text(), "[10000002, 0, -5400003]");

  selectNodes({"high"});
  command("Drop to Floor");
  EXPECT_TRUE(isAt(placeOf("high"), {0.46, 0.35, 0.29}));
  expectUndoneIn(3);
}

}  // namespace
}  // namespace diorama::editor
