/// A yard to build in, seen from above and in front.
#pragma once

#include <QAbstractItemView>
#include <algorithm>
#include <string>
#include <vector>

#include "editor_test.hpp"

namespace diorama::editor {

class BuildingTest : public EditorTest {
 protected:
  BuildingTest() {
    // Its origin is 0.25 above its lowest point.
    folder.write("cart.scene.json",
                 R"({"nodes": {"body": {"mesh": {"kind": "box", "size": [0.5, 0.5, 0.5]}}}})");
  }

  /// Opens the yard with these nodes, each followed by a comma.
  void openYard(const std::string& nodes = "") {
    start = R"({
  "diorama": 2,
  "nodes": {
    "view": { "camera": {}, "position": [0, 14, 10], "eulerAngles": [-55, 0, 0] },
    )" + nodes +
            R"(
    "ground": { "mesh": { "kind": "plane", "size": [40, 40] }, "locked": true }
  }
}
)";
    open(start);
  }

  void chooseAsset(const QString& name) const {
    enter(find("assetSearch"), name + ".");
    auto* list = find<QAbstractItemView>("assets");
    ASSERT_TRUE(eventually([&] { return list->model()->rowCount() == 1; }));
    click(list->viewport(), list->visualRect(list->model()->index(0, 0)).center());
  }

  void clickAt(Vec3 point, Qt::KeyboardModifiers modifiers = {}) const {
    click(&viewport(), pixelOf(point), modifiers);
  }
  void dragBetween(Vec3 from, Vec3 to, Qt::KeyboardModifiers modifiers = {}) const {
    drag(&viewport(), pixelOf(from), pixelOf(to), Qt::LeftButton, modifiers);
  }
  void selectNodes(const std::vector<std::string>& addresses) const {
    std::vector<NodeId> nodes;
    nodes.reserve(addresses.size());
    for (const std::string& address : addresses) nodes.push_back(node(address));
    stage().select(nodes);
    viewport().setFocus();
  }

  /// The addresses that begin so, in definition order and without parts.
  std::vector<std::string> named(const std::string& stem) const {
    std::vector<std::string> found;
    world().forEach([&](NodeId each) {
      if (each.part == 0 && world().address(each).starts_with(stem)) found.push_back(world().address(each));
    });
    return found;
  }

  /// Checks that the work so far was this many steps, and that undoing them restores every byte.
  void expectUndoneIn(std::size_t count) const {
    EXPECT_EQ(steps(), count);
    for (std::size_t i = 0; i < count; ++i) press("Ctrl+Z");
    EXPECT_EQ(text(), start);
  }

  std::string start;
};

}  // namespace diorama::editor
