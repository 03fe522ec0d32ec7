#include "view/cell_boxes.hpp"

#include <QColor>
#include <algorithm>
#include <cstddef>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vector_relational.hpp>
#include <utility>

#include "view/orbit.hpp"

namespace diorama::editor {
namespace {

/// Further cells show only the outline of their floor.
constexpr std::size_t kMostWholeBoxes = 400;
constexpr float kEdgePixels = 5;

/// Bits 0, 1 and 2 of `number` choose the high side of X, Y and Z.
Vec3 cornerOfBox(const Bounds& box, int number) {
  return glm::mix(box.min, box.max, glm::bvec3((number & 1) != 0, (number & 2) != 0, (number & 4) != 0));
}

void addBoxEdges(const Cell& cell, const QColor& color, bool whole, std::vector<MarkerLine>& lines) {
  const Bounds box = boxOfCell(cell, cell.min);
  const Vec3 rgb(color.redF(), color.greenF(), color.blueF());
  for (int from = 0; from < 8; ++from) {
    for (const int axis : {1, 2, 4}) {
      if ((from & axis) == 0 && (whole || ((from | axis) & 2) == 0))
        lines.push_back({cornerOfBox(box, from), cornerOfBox(box, from | axis), rgb, cell.min});
    }
  }
}

bool showsBox(const Stage& stage, const Cell& cell) {
  return stage.world().visible(cell.node) && !stage.display.hides(stage.world(), cell.node);
}

bool mayTakeBox(const Stage& stage, const Cell& cell, const PickOptions& options) {
  return options.markers && showsBox(stage, cell) && stage.hostOf(cell.node) &&
         (!options.filter || options.filter(cell.node));
}

/// How far along the ray it enters the box; nothing if it misses, or starts inside.
std::optional<float> entryIntoBox(const Ray& ray, const Bounds& box) {
  const Vec3 low = (box.min - ray.origin) / ray.direction;
  const Vec3 high = (box.max - ray.origin) / ray.direction;
  const Vec3 in = glm::min(low, high);
  const Vec3 out = glm::max(low, high);
  const float entry = std::max({in.x, in.y, in.z});
  return entry > 0 && entry <= std::min({out.x, out.y, out.z}) ? std::optional(entry) : std::nullopt;
}

}  // namespace

void addCellBoxes(const Stage& stage, const View& view, Vec2 size, std::vector<MarkerLine>& lines) {
  if (!stage.cells().any()) return;
  const QColor selected(255, 153, 26);
  const DVec3 eye = view.exactPosition();
  const View nearby = view.from(eye);
  const Vec3 forward = view.rotation * Vec3(0, 0, -1);
  std::vector<std::pair<float, const Cell*>> ahead;
  for (const Cell& cell : stage.cells().absent()) {
    const Bounds box = boxOfCell(cell, eye);
    const float radius = glm::length(box.size()) / 2;
    const float depth = glm::dot(box.center(), forward);
    const float halfPicture =
        metresPerPixel(nearby, forward * (depth + radius), size.y) * glm::length(size) / 2;
    if (depth > -radius && glm::distance(box.center(), forward * depth) < halfPicture + radius &&
        showsBox(stage, cell))
      ahead.emplace_back(glm::length(box.center()), &cell);
  }
  if (ahead.size() > kMostWholeBoxes) std::ranges::nth_element(ahead, ahead.begin() + kMostWholeBoxes);
  // Neighbours share edges, and the last line that is drawn there wins.
  std::vector<MarkerLine> bright;
  for (std::size_t rank = 0; const auto& [distance, cell] : ahead) {
    const bool isNear = rank++ < kMostWholeBoxes;
    if (stage.isSelected(cell->node)) {
      addBoxEdges(*cell, selected, true, bright);
    } else if (cell->state == CellState::Unloaded) {
      addBoxEdges(*cell, isNear ? colors::kFaint : colors::kFaint.darker(135), isNear, lines);
    } else {
      addBoxEdges(*cell, cell->state == CellState::Failed ? colors::kRed : colors::kAccent, true, bright);
    }
  }
  const std::optional<Cell> primary = stage.world().streaming().cell(stage.primary());
  if (primary && primary->state == CellState::Loaded) addBoxEdges(*primary, selected, true, bright);
  lines.insert(lines.end(), bright.begin(), bright.end());
}

NodeId cellUnder(const Stage& stage, const View& view, Vec2 size, Vec2 pixel, std::optional<float> behind,
                 const PickOptions& options) {
  const DVec3 eye = view.exactPosition();
  const View nearby = view.from(eye);
  const Ray ray = nearby.ray(pixel, size);
  NodeId nearest;
  float least = behind.value_or(kInfinity);
  for (const Cell& cell : stage.cells().absent()) {
    const Bounds box = boxOfCell(cell, eye);
    const float slack = kEdgePixels * metresPerPixel(nearby, box.center(), size.y);
    const std::optional<float> entry = entryIntoBox(ray, {box.min - slack / 2, box.max + slack / 2});
    if (!entry || *entry >= least || !mayTakeBox(stage, cell, options)) continue;
    const Vec3 point = ray.origin + ray.direction * *entry;
    const glm::ivec3 onFace(
        glm::lessThan(glm::min(glm::abs(point - box.min), glm::abs(point - box.max)), Vec3(slack)));
    if (behind && onFace.x + onFace.y + onFace.z < 2) continue;
    nearest = cell.node;
    least = *entry;
  }
  return nearest;
}

std::vector<NodeId> cellsBetween(const Stage& stage, const View& view, Vec2 size, Vec2 from, Vec2 to,
                                 const PickOptions& options) {
  const View nearby = view.from(view.exactPosition());
  std::vector<NodeId> cells;
  for (const Cell& cell : stage.cells().absent()) {
    const Bounds box = boxOfCell(cell, view.exactPosition());
    bool inside = true;
    for (int corner = 0; inside && corner < 8; ++corner) {
      const std::optional<Vec2> at = nearby.project(cornerOfBox(box, corner), size);
      inside = at && *at == glm::clamp(*at, glm::min(from, to), glm::max(from, to));
    }
    if (inside && mayTakeBox(stage, cell, options)) cells.push_back(cell.node);
  }
  std::ranges::sort(cells, [&](NodeId a, NodeId b) { return stage.world().precedes(a, b); });
  return cells;
}

}  // namespace diorama::editor
