#include "runtime/levels/kept_nodes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <diorama/stream.hpp>
#include <functional>

#include "compose/overrides/composed_values.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/links.hpp"
#include "edit/definitions.hpp"
#include "edit/edits/clipboard.hpp"
#include "world/state.hpp"

namespace diorama {
namespace {

std::vector<NodeId> ungeneratedChildren(const World& world, NodeId node) {
  std::vector<NodeId> children = world.children(node);
  std::erase_if(children, [&](NodeId child) { return world.origin(child) == Origin::Generated; });
  return children;
}

Diagnostic notCarried(const World& world, const std::string& what, const Error& cause) {
  return {Severity::Warning,
          "not-kept",
          {world.path()},
          fmt::format("{} could not be carried into this level: {}", what, cause.first().message)};
}

template <class Test>
bool holdsForm(const Value& value, Test test) {
  bool found = false;
  walkForms(value, nullptr, [&](const Value& form) { found = found || test(form); });
  return found;
}

/// Takes out of a node's or an override's fields what means something only in the old level. The values that
/// are carried make up for it.
void detachFromLevel(Value& fields, const World& world, NodeId node) {
  for (const char* key : {"children", "components", "args", "parent", "was"}) fields.erase(key);
  for (auto& [key, value] : fields.editMembers()) {
    if (key != "overrides" && node && holdsForm(value, isComputingForm))
      value = world.addressed(world.definition(node)[key]);
  }
}

/// The switches and the colours of single materials that a node sets, and would else inherit.
std::vector<std::string> inheritableFieldsIn(const Value& definition) {
  std::vector<std::string> fields;
  for (const char* field : {"castShadows", "receiveShadows", "autoBatch"}) {
    if (definition.find(field) != nullptr) fields.emplace_back(field);
  }
  for (const auto& [name, keys] : definition["materials"].members()) {
    for (const Value::Member& key : keys.members()) {
      const FieldSpec* const row = materialFieldTable().find(key.first);
      if (row != nullptr && !row->file) fields.push_back(fmt::format("materials.{}.{}", name, key.first));
    }
  }
  return fields;
}

/// What play has changed in a cell is on its parts only while it is loaded. A cell that fails reports itself.
void loadIfCell(World& world, NodeId node) {
  Streaming streaming = world.streaming();
  if (const std::optional<Cell> cell = streaming.cell(node); cell && cell->state != CellState::Loaded)
    (void)streaming.load(node);
}

void loadCellsAtAndBelow(World& world, NodeId node) {
  loadIfCell(world, node);
  for (const NodeId child : ungeneratedChildren(world, node)) loadCellsAtAndBelow(world, child);
}

}  // namespace

Result<KeptNodes::Node> KeptNodes::describe(Scene scene, NodeId id, NodeId root) {
  World& world = scene.world();
  const Value written = world.definition(id);
  Node node{id, world.name(id), world.address(id), world.transform(id), world.exactPosition(id)};
  for (const Value arguments = world.arguments(id); const auto& [name, value] : arguments.members())
    node.values.emplace_back("args." + name, value);
  for (const char* field : {"visible", "active", "tags"})
    node.values.emplace_back(field, world.get(id, field));
  for (const std::string& field : inheritableFieldsIn(written))
    node.values.emplace_back(field, world.get(id, field));
  for (const Value components = world.get(id, "components");
       const auto& [type, fields] : components.members()) {
    node.values.emplace_back("components." + type, Value::Object{});
    for (const auto& [name, value] : fields.members())
      node.values.emplace_back(fmt::format("components.{}.{}", type, name), value);
  }
  if (written.find("material") != nullptr) node.material = world.material(id);
  node.light = world.light(id);
  node.camera = world.camera(id);

  if (id == root || id.part == 0 || !world.contains(root, id.instance())) {
    const Result<Value> copy =
        scene.copy({&id, 1}).and_then([](const std::string& text) { return Value::parse(text); });
    if (!copy) return fail(copy.error());
    node.definition = (*copy)["nodes"].members().front().second;
    detachFromLevel(node.definition, world, id);
    if (Value* overrides = node.definition.find("overrides")) {
      for (auto& [part, fields] : overrides->editMembers())
        detachFromLevel(fields, world, world.findFrom(id, part));
    }
  } else {
    node.addressInInstance = node.address.substr(world.address(id.instance()).size());
  }
  for (const NodeId child : ungeneratedChildren(world, id)) {
    Result<Node> described = describe(scene, child, root);
    if (!described) return described;
    node.children.push_back(std::move(*described));
  }
  return node;
}

Result<KeptNodes> KeptNodes::take(Scene scene, std::span<const NodeId> roots) {
  KeptNodes kept;
  // One node's fields may refer into a cell that comes later.
  for (const NodeId root : roots) loadCellsAtAndBelow(scene.world(), root);
  for (const NodeId root : outermost(scene.world(), roots)) {
    Result<Node> node = describe(scene, root, root);
    if (!node) return fail(std::move(node.error()));
    kept.roots_.push_back(std::move(*node));
    kept.places_.emplace_back(scene.world().worldTransform(root), scene.world().exactWorldPosition(root));
  }
  return kept;
}

NodeId KeptNodes::namesakeUnder(const World& world, const Node& node, NodeId parent) const {
  for (const NodeId child : parent ? ungeneratedChildren(world, parent) : std::vector<NodeId>()) {
    if (!taken_.contains(child) && world.name(child) == node.name) return child;
  }
  return {};
}

NodeId KeptNodes::findOrSpawn(Scene scene, const Node& node, NodeId parent, Diagnostics& problems) {
  World& world = scene.world();
  if (const NodeId namesake = namesakeUnder(world, node, parent)) return namesake;
  // It had been moved here from another parent.
  NodeId moved;
  if (const NodeId instance = node.definition.isNull() ? successorOf(node.id.instance()) : NodeId{}) {
    moved = scene.find(world.address(instance) + node.addressInInstance);
  } else if (rootWasListed_) {
    moved = scene.find(node.address);
  }
  if (moved && !taken_.contains(moved) && world.reparent(moved, parent)) return moved;

  Value definition = node.definition.isNull() ? Value::Object{} : node.definition;
  const std::string& holder = world.state().fileOf(scene.id())->document->path();
  visitMentions(definition, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    if (kind != Mention::Ref) text = pathFrom(holder, text);
  });
  Result<NodeId> made = scene.spawn(definition, parent, node.name);
  if (!made && made.error().first().code == "duplicate-key") {
    definition.set("name", node.name);
    made = scene.spawn(definition, parent);
    if (made) {
      problems.push_back({Severity::Warning,
                          "renamed",
                          {world.path()},
                          fmt::format("the kept node {} is {} in this level, which uses that key for another "
                                      "node; rename one of the two",
                                      quote(node.address), quote(world.name(*made)))});
    }
  }
  if (!made) problems.push_back(notCarried(world, quote(node.address), made.error()));
  return made.value_or(NodeId{});
}

void KeptNodes::placeNode(Scene scene, const Node& node, NodeId successor, Diagnostics& problems) {
  if (!successor) return;
  World& world = scene.world();
  successors_[node.id] = successor;
  taken_.insert(successor);
  // These may decide which parts it has. `fill` reports those that fail.
  for (const auto& [field, value] : node.values) {
    if (field.starts_with("args.") && !holdsForm(value, std::mem_fn(&Value::isNode)) &&
        world.get(successor, field) != value)
      (void)world.set(successor, field, value);
  }
  if (!node.children.empty()) loadIfCell(world, successor);
  for (const Node& child : node.children) {
    if (child.definition.isNull() && !namesakeUnder(world, child, successor)) {
      movedParts_.emplace_back(&child, successor);
    } else {
      placeChild(scene, child, successor, problems);
    }
  }
}

void KeptNodes::placeChild(Scene scene, const Node& child, NodeId parent, Diagnostics& problems) {
  World& world = scene.world();
  const NodeId next = findOrSpawn(scene, child, parent, problems);
  if (world.transform(next) != child.transform) world.setTransform(next, child.transform);
  if (world.exactPosition(next) != child.position) world.setExactPosition(next, child.position);
  placeNode(scene, child, next, problems);
}

void KeptNodes::placeMovedParts(Scene scene, Diagnostics& problems) {
  while (!movedParts_.empty()) {
    // The instance of one may stand below another.
    auto next = std::ranges::find_if(movedParts_, [&](const auto& waiting) {
      return static_cast<bool>(successorOf(waiting.first->id.instance()));
    });
    if (next == movedParts_.end()) next = movedParts_.begin();
    const auto [part, parent] = *next;
    movedParts_.erase(next);
    placeChild(scene, *part, parent, problems);
  }
}

Diagnostics KeptNodes::place(Scene scene) {
  World& world = scene.world();
  Diagnostics problems;
  for (std::size_t i = 0; i < roots_.size(); ++i) {
    const Node& root = roots_[i];
    const NodeId listed = scene.find(root.address);
    const bool isListed = listed && !taken_.contains(listed);
    rootWasListed_ = false;
    const NodeId successor = isListed ? listed : findOrSpawn(scene, root, {}, problems);
    rootWasListed_ = isListed;
    if (isListed && world.transform(listed).scale != root.transform.scale)
      world.setScale(listed, root.transform.scale);
    const auto& [place, position] = places_[i];
    if (!isListed && world.worldTransform(successor) != place) world.setWorldTransform(successor, place);
    if (!isListed && isFar(position) && world.exactWorldPosition(successor) != position)
      world.setExactWorldPosition(successor, position);
    placeNode(scene, root, successor, problems);
    placeMovedParts(scene, problems);
  }
  for (const NodeId successor : taken_) {
    for (const NodeId child : ungeneratedChildren(world, successor)) {
      if (!taken_.contains(child)) world.remove(child);
    }
  }
  return problems;
}

void KeptNodes::fillNode(World& world, const Node& node, Diagnostics& problems) const {
  for (const Node& child : node.children) fillNode(world, child, problems);
  const NodeId successor = successorOf(node.id);
  if (!successor) return;
  const auto note = [&](const std::string& field, const Result<>& written) {
    if (!written)
      problems.push_back(
          notCarried(world, fmt::format("{} of {}", field, quote(node.address)), written.error()));
  };
  for (const auto& [field, old] : node.values) {
    // A reference to a node that stayed behind keeps what the new level gives it.
    bool leadsOut = false;
    const Value value = replaceForms(old, [&](const Value& form) {
      if (!form.isNode()) return form;
      leadsOut |= !successorOf(form.asNode());
      return Value(successorOf(form.asNode()));
    });
    const Value present = world.get(successor, field);
    const bool isWholeComponent = field.starts_with("components.") && std::ranges::count(field, '.') == 1;
    if (isWholeComponent ? present.isNull() : !leadsOut && present != value)
      note(field, world.set(successor, field, value));
  }
  for (const Value components = world.get(successor, "components");
       const auto& [type, fields] : components.members()) {
    const std::string field = "components." + type;
    if (std::ranges::count(node.values, field, &Value::Member::first) == 0)
      note(field, world.set(successor, field, {}));
  }
  if (node.material && world.material(successor))
    note("material", world.setMaterial(successor, *node.material));
  if (node.light && world.light(successor)) note("light", world.setLight(successor, *node.light));
  if (node.camera && world.camera(successor)) note("camera", world.setCamera(successor, *node.camera));
}

Diagnostics KeptNodes::fill(World& world) const {
  Diagnostics problems;
  for (const Node& root : roots_) fillNode(world, root, problems);
  return problems;
}

NodeId KeptNodes::successorOf(NodeId old) const {
  const auto found = successors_.find(old);
  return found != successors_.end() ? found->second : NodeId{};
}

}  // namespace diorama
