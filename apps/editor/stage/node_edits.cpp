#include "stage/node_edits.hpp"

#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMimeData>
#include <QString>
#include <QStringList>
#include <algorithm>
#include <cmath>
#include <diorama/refactor.hpp>
#include <functional>
#include <optional>
#include <utility>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "stage/angles.hpp"
#include "stage/choice_editing.hpp"
#include "stage/computed_fields.hpp"
#include "stage/locks.hpp"
#include "stage/play_values.hpp"
#include "stage/side_effects.hpp"

namespace diorama::editor {
namespace {

/// Beside the text of nodes that were cut, the clipboard holds their file and the address of each one's
/// parent.
constexpr const char* kCutOriginFormat = "application/x-diorama-cut-origin";

double roundTo(double number, int decimals) {
  const double scale = std::pow(10.0, decimals);
  return std::round(number * scale) / scale + 0.0;  // The sum turns -0 into 0.
}

std::vector<NodeId> inDefinitionOrder(const World& world, std::vector<NodeId> nodes) {
  std::ranges::sort(nodes, [&](NodeId a, NodeId b) { return world.precedes(a, b); });
  return nodes;
}

std::string addressOrTop(const World& world, NodeId node) { return node ? world.address(node) : ""; }

bool holdsLastCamera(const World& world, const std::vector<NodeId>& doomed) {
  std::vector<NodeId> cameras = world.withSource(Source::Camera);
  std::erase_if(cameras, [&](NodeId camera) {
    return camera.part != 0 || world.origin(camera) == Origin::Spawned ||
           world.origin(camera) == Origin::Generated;
  });
  // The nodes below a root stay when it goes.
  const NodeId root = rootOf(world);
  return !cameras.empty() && std::ranges::all_of(cameras, [&](NodeId camera) {
    return std::ranges::any_of(doomed, [&](NodeId node) {
      return node == camera || (node != root && world.contains(node, camera));
    });
  });
}

/// Where `before` stands among the siblings that the file defines, once `moved` is out of the way.
std::optional<std::size_t> indexAhead(const World& world, NodeId parent, NodeId before, NodeId moved) {
  if (!before) return std::nullopt;
  std::size_t index = 0;
  for (const NodeId sibling : parent ? world.children(parent) : world.roots()) {
    if (sibling == before) return index;
    if (sibling != moved && world.origin(sibling) == Origin::File) ++index;
  }
  return std::nullopt;
}

bool haveSameAxes(const Affine& a, const Affine& b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (glm::distance(a.axis(axis), b.axis(axis)) > 2e-3F * glm::length(a.axis(axis))) return false;
  }
  return true;
}

Result<> moveEach(Stage& stage, const std::vector<NodeId>& nodes, NodeId parent, NodeId before) {
  const World& world = stage.world();
  for (const NodeId node : nodes) {
    const bool changesParent = world.parent(node) != parent;
    if (Result<> suits = changesParent ? checkMoveSuitsEveryChoice(stage, node, parent) : Result<>{}; !suits)
      return suits;
    // A part has no place of its own among its new siblings.
    const NodeId ahead = changesParent && world.origin(node) == Origin::Part ? NodeId{} : before;
    const std::string address = world.address(node);
    const Affine shape = world.worldMatrix(node);
    const auto moved = stage.apply(Edit::move(address, addressOrTop(world, parent),
                                              indexAhead(world, parent, ahead, node), changesParent));
    if (!moved) return fail(moved.error());
    if (changesParent && !haveSameAxes(shape, world.worldMatrix(world.find(address)))) {
      stage.notice(qt(address) +
                   " has changed its shape: a turned node is sheared by an unevenly scaled parent. Undo "
                   "takes the move back.");
    }
  }
  return {};
}

/// Adds to the clipboard, which holds these nodes, where they come from.
void noteCutOrigin(const Stage& stage, const std::vector<NodeId>& nodes) {
  const World& world = stage.world();
  Value parents = Value::Array{};
  for (const NodeId node : inDefinitionOrder(world, nodes))
    parents.push(addressOrTop(world, world.parent(node)));
  const Value origin = Value::Object{{"file", stage.path()}, {"parents", parents}};
  auto* data = new QMimeData;
  data->setText(QGuiApplication::clipboard()->text());
  data->setData(kCutOriginFormat, QByteArray::fromStdString(origin.text()));
  QGuiApplication::clipboard()->setMimeData(data);
}

/// Null unless the clipboard's nodes were cut.
Value cutOrigin() {
  const QMimeData* data = QGuiApplication::clipboard()->mimeData();
  return data != nullptr ? Value::parse(data->data(kCutOriginFormat).toStdString()).value_or(Value())
                         : Value();
}

/// Brings pasted nodes, given by their addresses, to the places in the world that they were cut from.
Result<> restoreCutPlaces(Stage& stage, const std::vector<std::string>& pasted, const Value& origin) {
  const World& world = stage.world();
  const bool sameFile = samePath(origin["file"].asString(), stage.path());
  for (std::size_t i = 0; i < pasted.size(); ++i) {
    const std::string& address = origin["parents"][i].asString();
    const bool wasAtTop = address.empty() || address == kRootAddress;
    if (!wasAtTop && !(sameFile && world.find(address)))
      return fail("bad-edit", "the old parent is not in this scene");
    const NodeId former = wasAtTop ? rootOf(world) : world.find(address);
    const NodeId parent = world.parent(world.find(pasted[i]));
    if (world.worldMatrix(former) == world.worldMatrix(parent)) continue;
    const auto back = stage.apply(Edit::move(pasted[i], addressOrTop(world, former)));
    if (!back) return fail(back.error());
    if (Result<> moved = moveEach(stage, {world.find(pasted[i])}, parent, {}); !moved) return moved;
  }
  return {};
}

/// A node can get another id when it changes parents; its address stays.
void keepingSelection(Stage& stage, const std::function<void()>& work) {
  std::vector<std::string> addresses;
  for (const NodeId node : stage.selection()) addresses.push_back(stage.world().address(node));
  work();
  std::vector<NodeId> nodes;
  nodes.reserve(addresses.size());
  for (const std::string& address : addresses) nodes.push_back(stage.world().find(address));
  stage.select(nodes);
}

/// The instance that a part belongs to, wherever it has been moved; null for a node of the scene's base.
NodeId instanceAround(const World& world, NodeId part) {
  if (part.part == 0) return {};
  const std::string address = world.address(part);
  const std::size_t slash = address.rfind('/');
  const NodeId found = slash != std::string::npos ? world.find(address.substr(0, slash)) : NodeId{};
  return found && found.instance() == part.instance() ? found : part.instance();
}

/// The nodes that may hold a place in a file: of those that the file defines at its top level, the last that
/// starts before the place. If it defines none of them, it is a prefab, and any may.
std::vector<NodeId> nodesAround(const World& world, const Location& where) {
  const auto startOf = [&](NodeId node) {
    const Location start = world.location(node);
    return std::pair(start.line, start.column);
  };
  const NodeId root = rootOf(world);
  std::vector<NodeId> nodes = root ? world.children(root) : world.roots();
  std::erase_if(nodes, [&](NodeId node) {
    return node.part != 0 || world.origin(node) == Origin::Spawned || world.origin(node) == Origin::Generated;
  });
  if (root) {
    std::vector<NodeId> defined = nodes;
    defined.push_back(root);
    std::erase_if(defined, [&](NodeId node) { return world.location(node).file != where.file; });
    if (defined.empty()) return nodes;
    std::ranges::sort(defined, {}, startOf);
    nodes = std::move(defined);
  } else if (!samePath(where.file, world.path())) {
    return nodes;
  }
  const auto after = std::ranges::partition_point(
      nodes, [&](NodeId node) { return startOf(node) <= std::pair(where.line, where.column); });
  return after == nodes.begin() ? std::vector<NodeId>{} : std::vector{*(after - 1)};
}

}  // namespace

NodeId rootOf(const World& world) { return world.find(kRootAddress); }

Value tidy(DVec3 vector, int decimals) {
  return Value::Array{roundTo(vector.x, decimals), roundTo(vector.y, decimals), roundTo(vector.z, decimals)};
}

Value changedVector(const Value& written, DVec3 start, DVec3 next, int decimals) {
  Value vector = tidy(next, decimals);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(next[axis] - start[axis]) > 1e-5F) continue;
    const Value& old = written[static_cast<std::size_t>(axis)];
    vector.editItems()[axis] = old.asFloat(kInfinity) == static_cast<float>(start[axis])
                                   ? old
                                   : Value::position(start)[static_cast<std::size_t>(axis)];
  }
  return vector;
}

int decimalsFor(DVec3 position, const Affine& parentToWorld, bool snapped) {
  constexpr int kMostDecimals = 7;
  const float tolerance = snapped ? 1e-4F : 1e-3F;
  int decimals = 3;
  const auto error = [&] { return *tidy(position, decimals).asDVec3() - position; };
  while (decimals < kMostDecimals && glm::length(parentToWorld.direction(error())) > tolerance) ++decimals;
  return decimals;
}

Edit rotationEdit(const World& world, NodeId node, Quat rotation) {
  if (!world.definition(node).find("rotation")) {
    return Edit::set(world.address(node), "eulerAngles", tidyAngles(rotation));
  }
  Value quaternion = tidy({rotation.x, rotation.y, rotation.z}, 6);
  quaternion.push(roundTo(rotation.w, 6));
  return Edit::set(world.address(node), "rotation", quaternion);
}

std::string labelFor(const World& world, std::string_view verb, const std::vector<NodeId>& nodes) {
  return std::string(verb) + " " +
         (nodes.size() == 1 ? world.address(nodes[0]) : std::to_string(nodes.size()) + " nodes");
}

NodeId addNode(Stage& stage, Value definition, NodeId parent) {
  const World& world = stage.world();
  if (!agreesDespiteLock(world, lockOver(world, parent), "Add")) return {};
  const auto added = stage.apply(Edit::add("", std::move(definition), addressOrTop(world, parent)));
  if (!stage.report(added.map([](const Edited&) {}))) return {};
  stage.select(added->nodes);
  return added->node();
}

void addRoot(Stage& stage, Value definition) {
  // It would turn all the scene's nodes.
  definition.erase("eulerAngles");
  if (stage.edit("Add a root", {Edit::add(kRootAddress, std::move(definition))}))
    stage.select({rootOf(stage.world())});
}

void selectAll(Stage& stage) {
  const World& world = stage.world();
  const NodeId root = rootOf(world);
  std::vector<NodeId> nodes = root ? world.children(root) : world.roots();
  std::erase_if(nodes, [&](NodeId node) { return world.origin(node) == Origin::Generated; });
  const std::size_t passedOver =
      std::erase_if(nodes, [&](NodeId node) { return world.locked(node) || !world.visible(node); });
  stage.select(nodes);
  if (passedOver > 0) {
    stage.notice(passedOver == 1 ? QString("One locked or hidden node was left out.")
                                 : QString("%1 locked or hidden nodes were left out.").arg(passedOver));
  }
}

void deleteSelection(Stage& stage, bool cut) {
  const World& world = stage.world();
  const std::vector<NodeId> nodes = stage.topmost();
  if (nodes.empty()) return;
  if (holdsLastCamera(world, nodes)) {
    return stage.notice("The last camera cannot be deleted: the scene plays through it. Add another first.");
  }
  const char* verb = cut ? "Cut" : "Delete";
  if (!agreesDespiteLock(world, lockAround(world, nodes), verb)) return;
  if (const QStringList entries = choiceEntriesWithin(stage, nodes);
      !entries.isEmpty() &&
      ask(QApplication::activeWindow(), "Choices change what would be deleted.",
          firstLines(entries) + "\n\nThose changes would stay in the file, with no node to apply to.",
          {QString(verb) + " Anyway", "Cancel"}, 1) != 0) {
    return;
  }
  if (cut && !copySelection(stage)) return;
  if (cut) noteCutOrigin(stage, nodes);
  std::vector<Edit> edits;
  edits.reserve(nodes.size());
  for (const NodeId node : nodes) edits.push_back(Edit::remove(world.address(node)));
  stage.edit(labelFor(world, verb, nodes), edits);
}

void groupSelection(Stage& stage) {
  const World& world = stage.world();
  const std::vector<NodeId> nodes = inDefinitionOrder(world, stage.topmost());
  if (nodes.empty() || !agreesDespiteLock(world, lockOverAny(world, nodes), "Group")) return;
  const NodeId parent = world.parent(nodes[0]);
  if (!agreesToNewParent(stage, nodes, parent, "Group")) return;
  const QStringList overridden = placesOverriddenElsewhere(stage, nodes);
  NodeId group;
  const ChoiceEditing* editing = ChoiceEditing::on(stage);
  const bool inChoice =
      editing != nullptr && std::ranges::all_of(nodes, [&](NodeId node) { return editing->adds(node); });
  const std::string label = labelFor(world, "Group", nodes);
  const auto groupAt = [&](const Value& place) -> Result<> {
    const auto added = stage.apply(
        Edit::add("", place, addressOrTop(world, parent), indexAhead(world, parent, nodes[0], {})),
        inChoice ? Reach::EditedChoice : Reach::EveryChoice);
    if (!added) return fail(added.error());
    group = added->node();
    return moveEach(stage, nodes, group, {});
  };
  const bool done = stage.change(label, [&] {
    const RestingPlaces resting(stage, nodes);
    const Value atFirst = Value::Object{{"position", tidy(world.exactPosition(nodes[0]))}};
    // Under a group at its parent's origin, formulas, choices and overrides stay right as they are written.
    if (!overridden.isEmpty()) return groupAt(Value::Object{});
    return stage.workspace().transaction(label, [&] { return groupAt(atFirst); }).or_else([&](const Error&) {
      return groupAt(Value::Object{});
    });
  });
  if (done) stage.select({group});
  if (done && !overridden.isEmpty())
    stage.notice(overridden[0] + " So the group stands at its parent's origin.");
}

bool copySelection(Stage& stage) {
  if (stage.selection().empty()) return false;
  const auto text = copyWithoutPlay(stage, inDefinitionOrder(stage.world(), stage.topmost()));
  if (text) QGuiApplication::clipboard()->setText(qt(*text));
  return stage.report(text.map([](const std::string&) {}));
}

void pasteClipboard(Stage& stage) {
  const std::string text = QGuiApplication::clipboard()->text().toStdString();
  if (!Value::parse(text).value_or(Value())["nodes"].isObject()) {
    return stage.notice("The clipboard holds no scene text. Copy some nodes first.");
  }
  const World& world = stage.world();
  const NodeId parent = world.parent(stage.primary());
  if (!agreesDespiteLock(world, lockOver(world, parent), "Paste")) return;
  const Value origin = cutOrigin();
  std::vector<std::string> addresses;
  const bool done = stage.change("Paste", [&]() -> Result<> {
    const auto pasted = stage.apply(Edit::paste(text, addressOrTop(world, parent)));
    if (!pasted) return fail(pasted.error());
    for (const NodeId node : pasted->nodes) addresses.push_back(world.address(node));
    if (origin.isNull()) return {};
    const Result<> kept =
        stage.workspace().transaction("Paste", [&] { return restoreCutPlaces(stage, addresses, origin); });
    if (!kept) {
      stage.notice("The pasted nodes keep their local positions, and so may stand elsewhere: " +
                   qt(kept.error().first().message));
    }
    return {};
  });
  if (!done) return;
  std::vector<NodeId> nodes;
  nodes.reserve(addresses.size());
  for (const std::string& address : addresses) nodes.push_back(world.find(address));
  stage.select(nodes);
}

void moveNodes(Stage& stage, std::vector<NodeId> nodes, NodeId parent, NodeId before) {
  nodes = inDefinitionOrder(stage.world(), std::move(nodes));
  if (!parent) parent = rootOf(stage.world());
  std::vector<NodeId> involved = nodes;
  if (parent) involved.insert(involved.begin(), parent);
  if (!agreesDespiteLock(stage.world(), lockOverAny(stage.world(), involved), "Move")) return;
  if (!agreesToNewParent(stage, nodes, parent, "Move")) return;
  keepingSelection(stage, [&] {
    stage.change(labelFor(stage.world(), "Rearrange", nodes), [&] {
      const RestingPlaces resting(stage, involved);
      return moveEach(stage, nodes, parent, before);
    });
  });
}

void flipSwitch(Stage& stage, const std::vector<NodeId>& nodes, const std::string& field) {
  if (nodes.empty()) return;
  const World& world = stage.world();
  const bool on = !world.get(nodes.back(), field).asBool();
  const char* verb = field == "visible" ? (on ? "Show" : "Hide") : (on ? "Lock" : "Unlock");
  stage.change(labelFor(world, verb, nodes), [&]() -> Result<> {
    for (const NodeId node : nodes) {
      const std::string address = world.address(node);
      if (const auto kept = keepingFormulas(stage, node, Edit::set(address, field, on)); !kept)
        return fail(kept.error());
      // Flipping twice should leave the file as it was, so dropping the field is tried first.
      if (world.get(node, field).asBool() != on) {
        (void)intoEditedChoice(stage, Edit::unset(address, field)).and_then([&](const Edit& unset) {
          return stage.scene().edit(unset);
        });
      }
      if (world.get(node, field).asBool() == on) continue;
      if (const auto set = stage.apply(Edit::set(address, field, on)); !set) return fail(set.error());
    }
    return {};
  });
}

void attachScript(Stage& stage, NodeId node, const std::string& path) {
  const Value scripts = stage.scene().settings()["scripts"];
  std::string type;
  for (const auto& [name, file] : scripts.members()) {
    if (samePath(stage.resolve(file.asString()), path)) type = name;
  }
  std::vector<Edit> edits;
  if (type.empty()) {
    for (const QString& word : QFileInfo(qt(path)).baseName().replace('-', '_').split('_')) {
      type += (word.left(1).toUpper() + word.mid(1)).toStdString();
    }
    while (scripts.find(type)) type += "2";
    edits.push_back(Edit::set("/", "scripts." + type, stage.relative(path)));
  }
  if (!stage.world().definition(node)["components"].find(type)) {
    edits.push_back(Edit::set(stage.world().address(node), "components." + type, Value::Object{}));
  }
  if (stage.edit("Add " + type + " to " + stage.world().address(node), edits)) stage.select({node});
}

std::string prefabOf(const Stage& stage, NodeId node) {
  const World& world = stage.world();
  while (node && world.source(node) != Source::Prefab) {
    if (world.origin(node) != Origin::Part) return "";
    if (node.part == 0) return locateFile(stage.workspace(), world.location(node).file);
    node = instanceAround(world, node);
  }
  if (!node) return "";
  // An override that swaps the file writes its path from its own folder.
  const std::vector<Assignment> places =
      world.origin(node) == Origin::Part ? world.why(node, "prefab") : std::vector<Assignment>{};
  const QDir folder = QFileInfo(qt(places.empty() ? stage.path() : places[0].where.file)).dir();
  const QString written = qt(world.definition(node)["prefab"].asString()).replace('\\', '/');
  if (written.isEmpty()) return "";
  return locateFile(stage.workspace(), absolutePath(folder.filePath(written).toStdString()));
}

NodeId nodeAt(const World& world, const Location& where) {
  const auto holdsPlace = [&](const std::string& path) { return samePath(path, where.file); };
  if (where.line == 0 || std::ranges::none_of(world.files(), holdsPlace)) return {};
  const auto startsBy = [&](const Location& start) {
    return std::pair(start.line, start.column) <= std::pair(where.line, where.column);
  };
  const std::vector<NodeId> roots = nodesAround(world, where);
  NodeId best;
  std::pair<int, int> bestStart;
  for (auto root = roots.begin(); root != roots.end() && !best; ++root) {
    world.forEach(
        [&](NodeId node) {
          const Location start = world.location(node);
          if (start.file != where.file || !startsBy(start)) return;
          if (std::pair(start.line, start.column) <= bestStart) return;
          best = node;
          bestStart = {start.line, start.column};
        },
        *root);
  }
  return best;
}

}  // namespace diorama::editor
