// What a long run of edits leaves in memory, by counts.
#include <algorithm>
#include <memory>
#include <vector>

#include "edit/edit_fixture.hpp"
#include "world/state.hpp"

namespace diorama::test {
namespace {

using Growth = StreetTest;

std::ptrdiff_t stillHeld(const std::vector<std::weak_ptr<const void>>& things) {
  return std::ranges::count_if(things, [](const auto& thing) { return !thing.expired(); });
}

TEST_F(Growth, AThousandReplacementsLeaveOnlyWhatTheLastOneNeeds) {
  WorldState& state = world.state();
  const NodeId node = apply(Edit::add("thing", json("{}"))).node();
  const std::size_t slots = state.slotLimit();
  const DefId definitions = state.fileOf({})->document->idLimit();

  std::vector<std::weak_ptr<const void>> shapes;
  for (int i = 0; i < 500; ++i) {
    const int segments = 40 + (i % 50);
    apply(Edit::replace(
        "thing", json(R"({"mesh": {"kind": "cylinder", "segments": )" + std::to_string(segments) + "}}")));
    world.update();
    shapes.emplace_back(state.library.assets().shape(MeshKind::Cylinder, segments));
  }
  EXPECT_FALSE(shapes.back().expired());
  EXPECT_LE(stillHeld(shapes), 10);

  std::vector<std::weak_ptr<const void>> models;
  std::vector<std::weak_ptr<const void>> templates;
  for (int i = 0; i < 500; ++i) {
    const std::string name = std::to_string(i) + ".gltf";
    const std::string path = folder.write(name, triangleModel(i + 1));
    apply(Edit::replace("thing", Value::Object{{"model", name}}));
    world.update();
    models.emplace_back(must(state.library.assets().model(path)));
    templates.emplace_back(state.instanceOf(node.slot)->sharedSource());
  }
  EXPECT_EQ(stillHeld(shapes), 0);
  EXPECT_EQ(stillHeld(models), 1);
  EXPECT_EQ(stillHeld(templates), 1);
  EXPECT_EQ(state.slotLimit(), slots);
  EXPECT_EQ(state.fileOf({})->document->idLimit(), definitions);
}

}  // namespace
}  // namespace diorama::test
