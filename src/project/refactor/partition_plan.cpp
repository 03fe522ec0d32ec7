#include "project/refactor/partition_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>
#include <ranges>
#include <set>
#include <utility>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "edit/edits/clipboard.hpp"
#include "project/refactor/staying_nodes.hpp"
#include "world/components.hpp"

namespace diorama {
namespace {

/// What is known of a node with all below it.
struct Subtree {
  /// In the world: around its meshes, and the origins of the leaves that have none.
  DVec3 min{std::numeric_limits<double>::infinity()};
  DVec3 max{-std::numeric_limits<double>::infinity()};
  /// A node in it that has to stay.
  DefId tied = kNoDef;
  bool holdsCell = false;
  bool shows = false;
  bool hasData = false;

  void add(DVec3 point) {
    min = glm::min(min, point);
    max = glm::max(max, point);
  }
  void add(const Subtree& below) {
    min = glm::min(min, below.min);
    max = glm::max(max, below.max);
    if (tied == kNoDef) tied = below.tied;
    holdsCell = holdsCell || below.holdsCell;
    shows = shows || below.shows;
    hasData = hasData || below.hasData;
  }
};

class PartitionPlanner {
 public:
  PartitionPlanner(ProjectDraft& draft, const FileView& scene, const World& world, double size,
                   std::string folder, Scene open)
      : draft_(draft),
        scene_(scene),
        text_(scene.document()),
        world_(world),
        game_(open.world()),
        size_(size),
        folder_(std::move(folder)),
        ties_(findTies(draft, scene, world, open)),
        subtrees_(text_.idLimit()) {}

  std::map<Tile, PlannedCell> run() {
    for (DefId def = text_[kFileDef].firstChild; def != kNoDef; def = text_[def].next) measure(def);
    divide(kFileDef);
    std::erase_if(cells_, [](const auto& entry) { return entry.second.nodes.empty(); });
    reportStaying();
    warnOfHooks();
    return std::move(cells_);
  }

 private:
  bool isCell(DefId def) const { return givesStream(*text_.fields(def)); }

  const Subtree& measure(DefId def) {
    Subtree& subtree = subtrees_[def];
    const NodeTies& ties = ties_[def];
    subtree.tied = ties.stay != Stay::No ? def : kNoDef;
    subtree.holdsCell = isCell(def);
    if (ties.node) {
      const DVec3 origin = world_.exactWorldPosition(ties.node);
      const SlotView slot = world_.state().view(ties.node.slot);
      const Template* parts = slot.instance != nullptr ? &slot.instance->source() : nullptr;
      const auto& rare = world_.state().stateOf({ties.node.slot}).fields->rare;
      subtree.shows = !slot.extent.empty() || ties.isLit || (parts != nullptr && !parts->cells.empty());
      subtree.hasData = (rare && (rare->components.size() > 0 || !rare->tags.empty())) ||
                        (parts != nullptr && !parts->notable.empty());
      if (!slot.extent.empty()) {
        const Bounds box = world_.worldMatrixFrom(origin, ties.node) * slot.extent;
        subtree.add(origin + DVec3(box.min));
        subtree.add(origin + DVec3(box.max));
      } else if (text_[def].firstChild == kNoDef || subtree.shows) {
        subtree.add(origin);
      }
    }
    for (DefId child = text_[def].firstChild; child != kNoDef; child = text_[child].next)
      subtree.add(measure(child));
    return subtree;
  }

  Tile tileAt(DefId parent, DVec3 point) const {
    constexpr double kFarthestTile = 1e15;
    const auto index = [&](double coordinate) {
      return static_cast<std::int64_t>(
          std::clamp(std::floor(coordinate / size_), -kFarthestTile, kFarthestTile));
    };
    return {parent, index(point.x), index(point.z)};
  }

  /// Null at the top level of a file that has no root.
  NodeId nodeOfParent(DefId parent) const {
    if (parent != kFileDef) return ties_[parent].node;
    return text_.root() != kNoDef ? ties_[text_.root()].node : NodeId{};
  }

  /// The middle of the tile in short numbers; nothing if the parent's space is flat.
  std::optional<DVec3> middleOf(const Tile& tile, double height) const {
    const DVec3 middle((static_cast<double>(tile.x) + 0.5) * size_, std::trunc(height / size_) * size_,
                       (static_cast<double>(tile.z) + 0.5) * size_);
    const NodeId parent = nodeOfParent(tile.parent);
    const std::optional<DVec3> local = parent ? world_.toLocalSpace(parent, middle) : middle;
    if (!local) return std::nullopt;
    const Affine matrix = parent ? world_.worldMatrix(parent) : Affine{};
    const double scale =
        std::max({glm::length(matrix.axis(0)), glm::length(matrix.axis(1)), glm::length(matrix.axis(2))});
    // Rounding must not take it out of the tile, by which a later run knows it.
    const double perUnit = std::pow(10., std::max(0., std::ceil(std::log10(4 * scale / size_))));
    return glm::round(*local * perUnit) / perUnit + 0.0;
  }

  /// Whether a node that joins this cell's file is changed by nothing but the cell's position.
  bool mayTakeMore(DefId def) const {
    const Fields& fields = *text_.fields(def);
    if (!ties_[def].node || ties_[def].isOverridden || text_[def].firstChild != kNoDef ||
        (fields.set & ~(Fields::kPosition | Fields::kWas)) != 0 || !bindingsOf(fields).empty() ||
        fields.instance->kind != Source::Prefab || usesOfPath_.at(fields.instance->path) > 1)
      return false;
    return absolutePath(folderOf(pathBeside(text_.path(), fields.instance->path))) == absolutePath(folder_);
  }

  void findEarlierCells(DefId parent) {
    if (parent == kFileDef) {
      for (const DefId def : text_.nodesWith(Traits::kInstance))
        ++usesOfPath_[text_.fields(def)->instance->path];
    }
    for (DefId def = text_[parent].firstChild; def != kNoDef; def = text_[def].next) {
      if (text_[def].holder != -1 || !isCell(def) || !mayTakeMore(def)) continue;
      cells_.try_emplace(tileAt(parent, world_.exactWorldPosition(ties_[def].node)),
                         PlannedCell{def, text_.transform(def).exactPosition(), {}});
    }
  }

  bool isLarge(const Subtree& subtree) const {
    // A tile of ground that is just as large as a cell still fits.
    const DVec3 span = subtree.max - subtree.min;
    return !(std::max(span.x, span.z) <= size_ * 1.001) || !std::isfinite(span.x + span.y + span.z);
  }

  /// Whether the node's children should go to cells of their own, below it.
  bool splits(DefId def) const {
    const Subtree& subtree = subtrees_[def];
    const NodeTies& ties = ties_[def];
    if (text_[def].firstChild == kNoDef || ties.needsItsChildren || !ties.node || isCell(def)) return false;
    const DVec3 origin = world_.exactWorldPosition(ties.node);
    const bool standsApart = glm::distance(origin, glm::clamp(origin, subtree.min, subtree.max)) > size_;
    return (isLarge(subtree) || standsApart || subtree.holdsCell) && world_.toLocalSpace(ties.node, origin);
  }

  Stay reasonToStay(DefId def) const {
    const Subtree& subtree = subtrees_[def];
    if (subtree.tied != kNoDef) return ties_[subtree.tied].stay;
    if (!subtree.shows && subtree.hasData) return Stay::Invisible;
    if (isLarge(subtree) || subtree.holdsCell) return Stay::Large;
    return ties_[def].isPlacedElsewhere ? Stay::PlacedElsewhere : Stay::No;
  }

  void divide(DefId parent) {
    findEarlierCells(parent);
    for (DefId def = text_[parent].firstChild; def != kNoDef; def = text_[def].next) {
      if (def == text_.root()) {
        for (DefId added = text_[def].firstChild; added != kNoDef; added = text_[added].next)
          staying_[Stay::Unplaced].push_back(added);
      } else if (text_[def].holder != -1) {
        if (parent == kFileDef) staying_[Stay::Choice].push_back(def);
      } else if (splits(def)) {
        if (text_.fields(def)->source != Source::None)
          staying_[ties_[def].stay != Stay::No ? ties_[def].stay : Stay::Large].push_back(def);
        divide(def);
      } else if (!isCell(def)) {
        place(parent, def);
      }
    }
  }

  void place(DefId parent, DefId def) {
    if (const Stay reason = reasonToStay(def); reason != Stay::No) return staying_[reason].push_back(def);
    const DVec3 centre = (subtrees_[def].min + subtrees_[def].max) / 2.;
    const Tile tile = tileAt(parent, centre);
    auto cell = cells_.find(tile);
    if (cell == cells_.end()) {
      const std::optional<DVec3> middle = middleOf(tile, centre.y);
      if (!middle) return staying_[Stay::PlacedElsewhere].push_back(def);
      cell = cells_.emplace(tile, PlannedCell{kNoDef, *middle, {}}).first;
    }
    cell->second.nodes.push_back(def);
  }

  void reportStaying() const {
    constexpr std::size_t kMostNamed = 5;
    for (const auto& [reason, nodes] : staying_) {
      std::string names;
      for (const DefId def : nodes | std::views::take(kMostNamed)) {
        names.append(names.empty() ? "" : ", ").append(quote(text_[def].key));
        if (const DefId tied = subtrees_[def].tied;
            tied != kNoDef && tied != def && ties_[tied].stay == reason)
          names += fmt::format(" (for {})", quote(text_[tied].key));
      }
      if (nodes.size() > kMostNamed) names += fmt::format(" and {} more", nodes.size() - kMostNamed);
      draft_.warn("not-moved",
                  fmt::format("{} {} in the scene, since {}", names, nodes.size() > 1 ? "stay" : "stays",
                              explanationOf(reason)),
                  text_.locate(nodes.front()));
    }
  }

  void warnOfHooks() const {
    std::set<std::string> types;
    for (const SourceFile* file : draft_.library().reachable(std::array{&scene_.file()})) {
      if (file->document) types.merge(componentTypesIn(*file->document));
    }
    // These two look the same whenever they start.
    std::erase_if(types, [&](const std::string& type) {
      return type == "Spin" || type == "Animator" || !hasHooks(game_.state(), type);
    });
    if (types.empty()) return;
    std::map<NodeId, DefId> moving;
    for (const auto& entry : cells_) {
      for (const DefId top : entry.second.nodes) {
        for (DefId def = top; def != kNoDef; def = text_.nextBelow(def, top))
          moving.emplace(ties_[def].node, def);
      }
    }
    for (const std::string& type : types) {
      const std::vector<NodeId> nodes = world_.withComponent(type);
      const auto first =
          std::ranges::find_if(nodes, [&](NodeId node) { return moving.contains(node.instance()); });
      if (first == nodes.end()) continue;
      draft_.warn(
          "play-changed",
          fmt::format("in a cell, {} runs only while a viewer is near, and its node has another address; "
                      "play the scene to see that this does no harm",
                      type),
          text_.locate(moving.at(first->instance())));
    }
  }

  ProjectDraft& draft_;
  const FileView& scene_;
  const Document& text_;
  const World& world_;
  const World& game_;
  double size_;
  std::string folder_;
  /// These two are by DefId.
  std::vector<NodeTies> ties_;
  std::vector<Subtree> subtrees_;
  std::map<std::string, int> usesOfPath_;
  std::map<Tile, PlannedCell> cells_;
  std::map<Stay, std::vector<DefId>> staying_;
};

}  // namespace

Result<std::map<Tile, PlannedCell>> planPartition(ProjectDraft& draft, const FileView& scene, double size,
                                                  const std::string& folder, Scene open) {
  const std::unique_ptr<World> world = draft.worldSoFar();
  return world->load(scene.file().path).map([&](SceneId /*loaded*/) {
    return PartitionPlanner(draft, scene, *world, size, folder, open).run();
  });
}

}  // namespace diorama
