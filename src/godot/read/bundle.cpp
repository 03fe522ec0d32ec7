// A binary scene has a table of names, one of values and one of paths. Its nodes are a list of indices into
// them.
#include "godot/read/readers.hpp"

namespace diorama::godot {
namespace {

/// As a node's parent: it has none. As its type: an instance decides.
constexpr int kNoEntry = 0x7FFFFFFF;
/// On a parent: it is a path. On an instance: it is a placeholder. On a property: its path stands for a node.
constexpr int kMarked = 1 << 30;
/// Above these bits of a name is the node's place among its siblings.
constexpr int kNameBits = (1 << 18) - 1;
/// Names and paths are copied for each use, so a long one could ask for any amount of memory.
constexpr std::size_t kLongestPath = 4096;

[[noreturn]] void refuseBundle() { throw Unreadable{"the table of this scene's nodes is damaged"}; }

const Variant& tableEntry(const Variant& table, int index) {
  if (index < 0 || static_cast<std::size_t>(index) >= table.items.size()) refuseBundle();
  return table.items[index];
}

std::string bounded(std::string text) {
  if (text.size() > kLongestPath)
    throw Unreadable{"the path of a node is longer than 4,096 bytes", 0, "limit"};
  return text;
}

}  // namespace

void unbundleScene(const Variant& bundle, File& file) {
  const std::vector<double>& numbers = bundle["nodes"].numbers;
  const std::vector<double>& ids = bundle["node_ids"].numbers;
  const Variant& names = bundle["names"];
  const Variant& values = bundle["variants"];
  std::size_t at = 0;
  const auto next = [&] {
    if (at == numbers.size() || !(std::abs(numbers[at]) <= kNoEntry)) refuseBundle();
    return static_cast<int>(numbers[at++]);
  };
  const auto name = [&](int index) { return bounded(tableEntry(names, index).text); };

  std::vector<NodeRecord> nodes;
  for (int count = bundle["node_count"].asInteger(0); count > 0; --count) {
    NodeRecord node;
    if (const int parent = next(); parent < 0 || parent == kNoEntry) {
      node.parent = "";
    } else if ((parent & kMarked) != 0) {
      node.parent = bounded(tableEntry(bundle["node_paths"], parent & ~kMarked).text);
    } else if (static_cast<std::size_t>(parent) < nodes.size()) {
      node.parent = parent == 0 ? "." : bounded(nodes[parent].parent + "/" + nodes[parent].name);
    } else {
      refuseBundle();
    }
    next();  // The owner.
    if (const int type = next(); type != kNoEntry) node.type = name(type);
    node.name = name(next() & kNameBits);
    if (const int instance = next(); instance >= 0) {
      node.isPlaceholder = (instance & kMarked) != 0;
      node.instance = tableEntry(values, instance & ~kMarked).resource;
    }
    for (int properties = next(); properties > 0; --properties) {
      const int property = next();
      node.properties.own.push_back({name(property & ~kMarked), &tableEntry(values, next())});
      if ((property & kMarked) != 0) node.nodeProperties.push_back(node.properties.own.back().name);
    }
    for (int groups = next(); groups > 0; --groups) node.groups.push_back(name(next()));
    if (nodes.size() < ids.size() && isUsable(ids[nodes.size()]))
      node.id = static_cast<std::int64_t>(ids[nodes.size()]);
    nodes.push_back(std::move(node));
  }
  if (nodes.empty()) refuseBundle();
  if (const Variant& base = bundle["base_scene"]; base.kind == Variant::Kind::Number)
    nodes[0].instance = tableEntry(values, base.asInteger(0)).resource;
  file.nodes = std::move(nodes);
  file.connections = bundle["conn_count"].asInteger(0, 0, static_cast<int>(bundle["conns"].numbers.size()));
}

}  // namespace diorama::godot
