#include "stage/side_effects.hpp"

#include <QApplication>
#include <algorithm>
#include <array>
#include <diorama/review.hpp>
#include <functional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "stage/choice_editing.hpp"
#include "stage/node_edits.hpp"
#include "stage/surroundings.hpp"

namespace diorama::editor {
namespace {

constexpr std::array<const char*, 5> kFieldsThatPlace{"position", "eulerAngles", "rotation", "scale",
                                                      "parent"};

using ChoiceEntryVisitor =
    std::function<void(const std::string& choice, const std::string& address, const Value& fields)>;

void forEachChoiceEntry(const Stage& stage, const ChoiceEntryVisitor& visit) {
  if (ChoiceEditing::on(stage) != nullptr || stage.world().sceneParameters().empty()) return;
  const Value settings = stage.scene().settings();
  for (const Value::Member& set : settings["variants"].members()) {
    for (const Value::Member& choice : set.second.members()) {
      for (const Value::Member& entry : choice.second.members())
        visit(choice.first, entry.first, entry.second);
    }
  }
}

/// Whether `copy`, which is `node` in an instance, gets its transform from a file that `node` does not.
bool isPlacedByInstance(const Stage& stage, NodeId node, const World& other, NodeId copy) {
  return std::ranges::any_of(kFieldsThatPlace, [&](const char* field) {
    const std::vector<Assignment> places = other.why(copy, field);
    if (places.empty() || !places[0].isOverride || samePath(places[0].where.file, stage.path())) return false;
    return std::ranges::none_of(stage.world().why(node, field), [&](const Assignment& own) {
      return samePath(own.where.file, places[0].where.file);
    });
  });
}

/// The addresses below `tops` at which an instance places one of the nodes.
QStringList placedCopies(const Stage& stage, const std::vector<NodeId>& nodes, const World& other,
                         const std::vector<NodeId>& tops) {
  const World& world = stage.world();
  std::unordered_map<std::string, std::vector<NodeId>> byKey;
  for (const NodeId node : nodes) byKey[world.name(node.instance())].push_back(node);
  QStringList addresses;
  const auto visit = [&](NodeId candidate) {
    const auto named = byKey.find(other.name(candidate));
    if (named == byKey.end()) return;
    for (const NodeId node : named->second) {
      if (!samePath(other.location(candidate).file, world.location(node.instance()).file)) continue;
      const std::string address =
          other.address(candidate) + world.address(node).substr(world.address(node.instance()).size());
      const NodeId copy = other.find(address, other.scene(candidate));
      if (copy && isPlacedByInstance(stage, node, other, copy)) addresses << qt(address);
    }
  };
  for (const NodeId top : tops) other.forEach(visit, top);
  return addresses;
}

/// Adds `from` and its ancestors, up to the first that also holds `other`.
void addUnsharedAncestors(const World& world, NodeId from, NodeId other, std::unordered_set<NodeId>& found) {
  for (NodeId at = from; at && !(other && world.contains(at, other)); at = world.parent(at)) found.insert(at);
}

}  // namespace

std::vector<const Stage*>& openStages() {
  static std::vector<const Stage*> stages;
  return stages;
}

QString firstLines(QStringList lines) {
  constexpr qsizetype kMostShown = 8;
  lines.removeDuplicates();
  const qsizetype more = lines.size() - kMostShown;
  return lines.mid(0, kMostShown).join('\n') + (more > 0 ? QString("\n… and %1 more").arg(more) : QString());
}

QStringList choiceEntriesWithin(const Stage& stage, const std::vector<NodeId>& nodes) {
  const World& world = stage.world();
  const NodeId root = rootOf(world);
  std::unordered_set<NodeId> tops;
  for (const NodeId node : nodes) {
    if (node != root && world.origin(node) != Origin::Part) tops.insert(node);
  }
  const auto isWithin = [&](const std::string& address) {
    NodeId at = address.empty() ? NodeId{} : world.find(address.substr(0, address.find('/')));
    while (at && !tops.contains(at)) at = world.parent(at);
    return static_cast<bool>(at);
  };
  QStringList lines;
  forEachChoiceEntry(stage, [&](const std::string& choice, const std::string& address, const Value& fields) {
    if (isWithin(address) || isWithin(fields["parent"].asString()))
      lines << QString("The choice %1 changes %2.").arg(qt(choice), qt(address));
  });
  return lines;
}

QStringList placesOverriddenElsewhere(const Stage& stage, const std::vector<NodeId>& nodes) {
  QStringList lines;
  if (nodes.empty()) return lines;
  const auto tell = [&](const std::string& scene, const QString& address) {
    lines << QString("%1 overrides the place of %2.").arg(fileName(scene), address);
  };
  const std::string path = stage.path();
  const auto isEdited = [&](const std::string& file) { return samePath(file, path); };
  for (const Stage* other : openStages()) {
    if (other == &stage || std::ranges::none_of(other->world().files(), isEdited)) continue;
    for (const QString& address : placedCopies(stage, nodes, other->world(), other->scene().roots()))
      tell(other->path(), address);
  }
  // The tab of the scene around the prefab may be closed.
  if (const NodeId around = stage.surroundings().root()) {
    for (const QString& address : placedCopies(stage, nodes, stage.world(), {around}))
      tell(stage.surroundings().place()->scene, address.section('/', 1));
  }
  for (const NodeId node : nodes) {
    for (const ClosedOverride& found : closedOverridesPlacing(stage.scene(), node)) {
      // Another tab has the scene as it is now.
      const auto shows = [&](const Stage* other) { return samePath(other->path(), found.scene); };
      if (std::ranges::none_of(openStages(), shows)) tell(found.scene, qt(found.address));
    }
  }
  lines.removeDuplicates();
  return lines;
}

bool agreesToNewParent(const Stage& stage, const std::vector<NodeId>& nodes, NodeId parent,
                       const QString& verb) {
  const World& world = stage.world();
  // The nodes that a moved node stops or starts following, and those whose own transform is written anew.
  std::unordered_set<NodeId> carriers;
  std::vector<NodeId> involved;
  for (const NodeId node : nodes) {
    const NodeId before = world.parent(node);
    if (before == parent) continue;
    // The move itself refuses a loop.
    if (parent && world.contains(node, parent)) return true;
    addUnsharedAncestors(world, before, parent, carriers);
    addUnsharedAncestors(world, parent, before, carriers);
    if (world.worldMatrix(before) != world.worldMatrix(parent)) involved.push_back(node);
  }
  QStringList lines;
  forEachChoiceEntry(stage, [&](const std::string& choice, const std::string& address, const Value& fields) {
    if (!carriers.contains(world.find(address))) return;
    if (fields["removed"].asBool()) {
      lines << QString("The choice %1 leaves out %2, with all below it.").arg(qt(choice), qt(address));
    } else if (std::ranges::any_of(kFieldsThatPlace,
                                   [&](const char* field) { return fields.find(field) != nullptr; })) {
      lines << QString("The choice %1 gives %2 another place.").arg(qt(choice), qt(address));
    }
  });
  involved.insert(involved.end(), carriers.begin(), carriers.end());
  lines += placesOverriddenElsewhere(stage, involved);
  if (lines.isEmpty()) return true;
  const QString subject = nodes.size() == 1 ? qt(world.address(nodes[0])) : QString("these nodes");
  return ask(QApplication::activeWindow(),
             "A new parent would move " + subject + " in other choices or instances.", firstLines(lines),
             {verb + " Anyway", "Cancel"}, 1) == 0;
}

}  // namespace diorama::editor
