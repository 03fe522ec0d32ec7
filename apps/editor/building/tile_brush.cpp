// The brush that fills the cells of a level grid, one instance to a cell.
#include <QPainter>
#include <QPen>
#include <algorithm>
#include <array>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "building/brush_tool.hpp"
#include "building/own_work.hpp"
#include "stage/locks.hpp"
#include "stage/node_edits.hpp"
#include "view/orbit.hpp"
#include "view/snapping.hpp"
#include "view/surfaces.hpp"

namespace diorama::editor {
namespace {

/// The share of a cell by which a tile's size or place may be off.
constexpr float kTileSlack = 0.25F;
/// The share of a cell by which a node may miss the grid and still stand on it.
constexpr float kGridSlack = 0.02F;
constexpr float kTileSamplePixels = 2;
/// A drag towards the horizon spans any number of cells.
constexpr int kMostRectangleCells = 10'000;

class TileBrush : public BrushTool {
 public:
  using BrushTool::BrushTool;

 private:
  QString help() const override {
    return "Drag to paint tiles, with Ctrl a rectangle. Shift erases. [ and ] turn.";
  }

  /// The side of a cell. That of an asset is rounded to two digits, since a model may overhang a little.
  float side() const {
    if (brush().cell > 0) return brush().cell;
    const float width = shape() ? std::max(shape()->bounds.size().x, shape()->bounds.size().z) : 0;
    return width > 1e-3F ? snapTo(width, std::pow(10.F, std::floor(std::log10(width)) - 1)) : 1;
  }

  /// From an instance's origin to the middle of its cell. It is not zero for a tile with its origin at a
  /// corner.
  Vec3 toMiddle() const {
    const Vec3 centre = shape() ? brushTurn() * shape()->bounds.center() : Vec3(0);
    return {snapTo(centre.x, side() / 2), 0, snapTo(centre.z, side() / 2)};
  }

  /// The middle of the cell that holds a point, on the brush's level.
  Vec3 cellAt(Vec3 point) const {
    const Vec3 origin = here().snapped(point - toMiddle(), side());
    return Vec3(origin.x, level_, origin.z) + toMiddle();
  }

  /// The wider side of an instance, in cells; infinite for any other node.
  float cellsAcross(NodeId thing) const {
    const Source source = stage().world().source(thing);
    if (source != Source::Prefab && source != Source::Model && source != Source::Make) return kInfinity;
    const Vec3 size = boundsOrOrigin(here(), thing).size();
    return std::max(size.x, size.z) / side();
  }

  NodeId brushParent() const {
    return stage().world().alive(brush().parent) ? brush().parent : rootOf(stage().world());
  }

  /// A tile is an instance that is about as wide as a cell, or of the brush's asset. It is under the brush's
  /// parent, or in plain groups below that.
  bool isTile(NodeId thing) const {
    const World& world = stage().world();
    const NodeId top = brushParent();
    for (NodeId at = world.parent(thing); at != top; at = world.parent(at)) {
      if (!at || at.part != 0 || world.source(at) != Source::None) return false;
    }
    return std::abs(cellsAcross(thing) - 1) <= kTileSlack ||
           (!brush().asset.empty() &&
            assetSpelling(world.definition(thing)) == stage().relative(brush().asset));
  }

  void hover(const Pointer& pointer) override {
    measure();
    erasing_ = pointer.shift();
    // Tiles go beside other tiles, and under the small things that stand about.
    const auto hit = surfaceAlong(stage(), pointer.ray(), [this](NodeId node) {
      const NodeId thing = placedThing(stage(), node);
      return cellsAcross(thing) < 1 - kTileSlack && !isTile(thing);
    });
    point_.reset();
    if (!hit) return;
    const NodeId thing = placedThing(stage(), hit->node);
    const bool onTile = thing && isTile(thing);
    level_ = onTile ? here().bounds(thing).min.y : hit->point.y;
    // A little inside, so that a tile's own side belongs to its cell.
    point_ = hit->point - hit->normal * (onTile ? side() / 100 : 0);
  }

  bool press(const Pointer& pointer) override {
    visited_.clear();
    if (!point_ || !beginStroke(pointer, "Paint")) return true;
    if (pointer.modifiers.testFlag(Qt::ControlModifier)) corner_ = cellAt(*point_);
    if (!corner_) visit({*point_});
    return true;
  }

  void release(bool keep) override {
    if (corner_ && point_ && keep) fillRectangle(*corner_, cellAt(*point_));
    corner_.reset();
    BrushTool::release(keep);
  }

  /// Between two cells, row by row.
  void fillRectangle(Vec3 first, Vec3 last) {
    const Vec3 counts = glm::round(glm::abs(last - first) / side()) + 1.F;
    if (counts.x * counts.z > kMostRectangleCells)
      return stage().notice(QString("A rectangle has at most %1 cells.").arg(kMostRectangleCells));
    std::vector<Vec3> points;
    for (int z = 0; z < static_cast<int>(counts.z); ++z) {
      for (int x = 0; x < static_cast<int>(counts.x); ++x)
        points.push_back(glm::min(first, last) + Vec3(x, 0, z) * side());
    }
    visit(points);
  }

  void drag(const Pointer& pointer) override {
    if (!stroke_) return;
    std::vector<Vec3> points;
    for (const Vec2 pixel : pixelsUpTo(pointer.pixel, kTileSamplePixels)) {
      if (const auto point = hitPlane(pointer.rayAt(pixel), *point_, kWorldUp)) points.push_back(*point);
    }
    if (!points.empty()) point_ = points.back();
    if (!corner_) visit(points);
  }

  void visit(const std::vector<Vec3>& points) {
    std::vector<Vec3> cells;
    for (const Vec3& point : points) {
      const Vec3 cell = cellAt(point);
      const Vec3 halves = (cell + here().gridOffset(side())) * 2.F / side();
      if (visited_.emplace(std::llround(halves.x), std::llround(halves.z)).second) cells.push_back(cell);
    }
    if (cells.empty()) return;
    stroke_->step([&]() -> Result<> {
      for (const Vec3& cell : cells) {
        if (auto painted = paintCell(cell); !painted) return painted;
      }
      return {};
    });
  }

  /// Whether a thing in this cell has its middle on the cell's, or its origin where the brush would put one.
  bool standsOnGrid(NodeId thing, Vec3 cell) const {
    const auto isAt = [&](Vec3 point, float x, float z) {
      return std::max(std::abs(point.x - x), std::abs(point.z - z)) <= kGridSlack * side();
    };
    const Vec3 origin = here().position(thing);
    const Vec3 onGrid = here().snapped(origin, side() / 2);
    return isAt(here().bounds(thing).center(), cell.x, cell.z) || isAt(origin, onGrid.x, onGrid.z);
  }

  /// They all have one parent, so that a floor and the walls on it, in another group, stay apart.
  std::vector<NodeId> tilesIn(Vec3 cell) const {
    const World& world = stage().world();
    const float half = side() / 2;
    std::vector<NodeId> tiles = thingsIn(stage(), {cell - half, cell + Vec3(half, 100 * side(), half)});
    std::erase_if(tiles, [&](NodeId thing) {
      if (!isTile(thing)) return true;
      const Bounds box = here().bounds(thing);
      const float slack = world.parent(thing) == brushParent() ? kTileSlack : kGridSlack;
      const Vec3 off = glm::abs(Vec3(box.center().x, box.min.y, box.center().z) - cell);
      return std::max(off.x, off.z) >= half * 0.99F || off.y > slack * side() || !standsOnGrid(thing, cell);
    });
    if (tiles.empty()) return tiles;
    const NodeId group = world.parent(std::ranges::min(tiles, {}, [&](NodeId tile) {
      return std::pair(std::abs(here().bounds(tile).min.y - cell.y) > kGridSlack * side(),
                       world.parent(tile) != brushParent());
    }));
    std::erase_if(tiles, [&](NodeId tile) { return world.parent(tile) != group; });
    return tiles;
  }

  Result<> paintCell(Vec3 cell) {
    const World& world = stage().world();
    const std::vector<NodeId> tiles = tilesIn(cell);
    if (lockAround(world, tiles)) {
      stage().notice("A locked tile stays as it is.");
      return {};
    }
    const Vec3 foot = cell - toMiddle();
    // A tile of the same kind is only turned, so that it keeps its key and its overrides.
    if (!erasing_ && shape() && tiles.size() == 1 && stroke_->isOfAsset(tiles[0]) && !givesArguments()) {
      const Transform now = here().transform(tiles[0]);
      return shiftNode(stage(), tiles[0], Vec3(foot.x, now.position.y, foot.z) - now.position,
                       brushTurn() * shape()->rest.rotation * glm::inverse(now.rotation));
    }
    for (const NodeId tile : tiles) {
      if (!holdsOwnWork(stage(), tile)) continue;
      stage().notice(qt(world.address(tile)) +
                     " has children or settings of its own, so it stays. Delete it to clear its cell.");
      return {};
    }
    const NodeId group = tiles.empty() ? NodeId{} : world.parent(tiles[0]);
    for (const NodeId tile : tiles) {
      if (auto removed = stroke_->remove(tile); !removed) return removed;
    }
    return erasing_ ? Result<>() : stroke_->add(foot, brushTurn(), 1, group).map([](NodeId) {});
  }

  bool givesArguments() const {
    return std::ranges::any_of(brush().arguments, [](const auto& given) { return !given.second.empty(); });
  }

  void draw(const Viewport& viewport, QPainter& painter) override {
    if (!point_ || !hovering()) return;
    const Vec3 cell = cellAt(*point_);
    const auto paintCells = [&](Vec3 first, Vec3 last) {
      const Vec3 half(side() / 2, 0, side() / 2);
      const Vec3 low = glm::min(first, last) - half;
      const Vec3 high = glm::max(first, last) + half;
      const std::array<Vec3, 4> corners{low, {high.x, low.y, low.z}, high, {low.x, low.y, high.z}};
      for (std::size_t i = 0; i < 4; ++i)
        paintLine(painter, viewport, corners.at(i), corners.at((i + 1) % 4));
    };
    painter.setPen(QPen(QColor(255, 255, 255, 45), 1));
    for (int x = -1; x <= 1; ++x) {
      for (int z = -1; z <= 1; ++z) {
        const Vec3 neighbour = cell + Vec3(x, 0, z) * side();
        paintCells(neighbour, neighbour);
      }
    }
    painter.setPen(QPen(erasing_ ? colors::kRed : colors::kAccent, 2));
    paintCells(corner_.value_or(cell), cell);
    if (!erasing_) paintPreview(viewport, painter, cell - toMiddle(), brushTurn());
  }

  /// Under the pointer. A stroke keeps to the height at which it began.
  std::optional<Vec3> point_;
  /// The cell at which a rectangle began, while one is being dragged.
  std::optional<Vec3> corner_;
  /// The height on which the tiles rest.
  float level_ = 0;
  /// The cells of this stroke, by their middles in half cells.
  std::set<std::pair<long long, long long>> visited_;
};

}  // namespace

std::shared_ptr<ViewTool> makeTileBrush(MainWindow& window, std::shared_ptr<Brush> brush) {
  return std::make_shared<TileBrush>(window, Tool::Tiles, std::move(brush));
}

}  // namespace diorama::editor
