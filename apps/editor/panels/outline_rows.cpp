#include "panels/outline_rows.hpp"

#include <QDeadlineTimer>
#include <QSettings>
#include <QStringList>
#include <QVariant>
#include <algorithm>
#include <string>
#include <utility>

#include "base/convert.hpp"
#include "stage/absent_nodes.hpp"
#include "stage/node_edits.hpp"

namespace diorama::editor {
namespace {

constexpr int kMostMatches = 10'000;
constexpr int kSearchSliceMilliseconds = 15;
constexpr qsizetype kMostRememberedScenes = 50;
constexpr qsizetype kMostRememberedRows = 500;
/// A list for each scene, the latest first: its path, and then the addresses of its open rows.
constexpr const char* kOpenRowsKey = "outliner/openRows";

}  // namespace

OutlineRows::OutlineRows(Scene scene) : scene_(scene) {
  for (const QVariant& entry : QSettings().value(kOpenRowsKey).toList()) {
    const QStringList stored = entry.toStringList();
    if (stored.value(0) != qt(absolutePath(scene.path()))) continue;
    for (const QString& address : stored.mid(1)) {
      const NodeId node = scene.find(address.toStdString());
      node ? open(node) : void(awaited_.insert(address.toStdString()));
    }
  }
  reload();
}

void OutlineRows::remember() const {
  if (!scene_) return;
  QStringList own{qt(absolutePath(scene_.path()))};
  for (const auto& [node, address] : expanded_) {
    if (node != root_ && scene_.world().alive(node) && own.size() <= kMostRememberedRows)
      own << qt(scene_.world().address(node));
  }
  for (const std::string& address : awaited_) {
    if (own.size() <= kMostRememberedRows && nodeOrItsCell(scene_.world(), address)) own << qt(address);
  }
  QSettings settings;
  const QVariantList before = settings.value(kOpenRowsKey).toList();
  QVariantList scenes = before;
  scenes.removeIf([&](const QVariant& entry) { return entry.toStringList().value(0) == own[0]; });
  if (own.size() > 1) scenes.prepend(own);
  if (scenes != before) settings.setValue(kOpenRowsKey, scenes.mid(0, kMostRememberedScenes));
}

int OutlineRows::deepest() const {
  if (!deepest_) deepest_ = rows_.empty() ? 0 : std::ranges::max(rows_, {}, &OutlineRow::depth).depth;
  return *deepest_;
}

int OutlineRows::find(NodeId node) const {
  if (!node) return -1;
  const auto found = std::ranges::find(rows_, node, &OutlineRow::node);
  return found == rows_.end() ? -1 : static_cast<int>(found - rows_.begin());
}

void OutlineRows::append(NodeId parent, int depth, std::vector<OutlineRow>& rows) const {
  const World& world = scene_.world();
  for (const NodeId node : parent ? world.children(parent) : scene_.roots()) {
    if (parent && world.origin(node) == Origin::Generated) continue;
    rows.push_back({node, depth});
    if (!expanded_.empty() && expanded_.contains(node)) append(node, depth + 1, rows);
  }
  const int absent = static_cast<int>(absentChildren(scene_, parent).size());
  for (int i = 0; i < absent; ++i) rows.push_back({parent, depth, i});
}

void OutlineRows::followCells() {
  World& world = scene_.world();
  if (world.streaming().version() == 0) return;
  for (auto& [node, address] : expanded_)
    world.alive(node) ? void(address = world.address(node)) : void(awaited_.insert(address));
  std::erase_if(expanded_, [&](const auto& entry) { return !world.alive(entry.first); });
  std::erase_if(awaited_, [&](const std::string& address) {
    const NodeId node = scene_.find(address);
    if (node) open(node);
    return static_cast<bool>(node);
  });
}

void OutlineRows::reload() {
  followCells();
  rows_.clear();
  deepest_.reset();
  unsearched_.clear();
  const NodeId root = rootOf(scene_.world());
  if (std::exchange(root_, root) != root && root) open(root);
  if (!searching()) return append({}, 0, rows_);
  unsearched_ = root ? scene_.world().children(root) : scene_.roots();
  if (root && QString(kRootAddress).contains(text_, Qt::CaseInsensitive)) rows_.push_back({root});
  std::ranges::reverse(unsearched_);
}

bool OutlineRows::expandable(int row) const {
  const World& world = scene_.world();
  const NodeId node = (*this)[row].node;
  if (searching() || !(*this)[row].live()) return false;
  // Generated children come last, so the first one tells.
  if (world.hasChildren(node) && world.origin(world.children(node).front()) != Origin::Generated) return true;
  return !absentChildren(scene_, node).empty();
}

void OutlineRows::setExpanded(int row, bool expanded) {
  if (expanded == this->expanded(row) || !expandable(row)) return;
  deepest_.reset();
  const OutlineRow parent = (*this)[row];
  const auto next = rows_.begin() + row + 1;
  if (expanded) {
    open(parent.node);
    std::vector<OutlineRow> below;
    append(parent.node, parent.depth + 1, below);
    rows_.insert(next, below.begin(), below.end());
  } else {
    expanded_.erase(parent.node);
    rows_.erase(
        next, std::find_if(next, rows_.end(), [&](const OutlineRow& r) { return r.depth <= parent.depth; }));
  }
}

int OutlineRows::reveal(NodeId node) {
  if (const int row = find(node); row >= 0 || searching()) return row;
  const World& world = scene_.world();
  for (NodeId above = world.parent(node); above; above = world.parent(above)) {
    if (const int row = find(above); row >= 0) {
      setExpanded(row, true);
      break;
    }
    open(above);
  }
  return find(node);
}

void OutlineRows::search(const QString& text) {
  text_ = text.trimmed();
  reload();
}

bool OutlineRows::searchFurther() {
  const World& world = scene_.world();
  const std::string tag = text_.toStdString();
  const auto consider = [&](NodeId node) {
    if (size() >= kMostMatches || world.origin(node) == Origin::Generated) return;
    const std::string label = text_.contains('/') ? world.address(node) : world.name(node);
    if (qt(label).contains(text_, Qt::CaseInsensitive) || std::ranges::count(world.tags(node), tag) > 0) {
      rows_.push_back({node});
    }
  };
  const QDeadlineTimer slice(kSearchSliceMilliseconds);
  while (!unsearched_.empty() && !slice.hasExpired()) {
    world.forEach(consider, unsearched_.back());
    unsearched_.pop_back();
    if (size() >= kMostMatches) unsearched_.clear();
  }
  return !unsearched_.empty();
}

}  // namespace diorama::editor
