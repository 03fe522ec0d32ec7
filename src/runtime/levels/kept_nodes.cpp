#include "runtime/levels/kept_nodes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compose/overrides/composed_values.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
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

}  // namespace

/// `nextHas` is null below a node that is to be spawned.
Result<KeptNodes::Node> KeptNodes::describe(Scene scene, NodeId id, const HasAddress* nextHas, bool isRoot) {
  const World& world = scene.world();
  Node node{id, world.address(id), world.get(id, "components")};
  if (nextHas != nullptr && !(*nextHas)(node.address) && (isRoot || id.part == 0)) {
    const Result<Value> copy =
        scene.copy({&id, 1}).and_then([](const std::string& text) { return Value::parse(text); });
    if (!copy) return fail(copy.error());
    node.definition = (*copy)["nodes"].members().front().second;
    node.definition.erase("was");
    node.address = world.name(id);
    nextHas = nullptr;
  }
  for (const NodeId child : ungeneratedChildren(world, id)) {
    Result<Node> described = describe(scene, child, nextHas, false);
    if (!described) return described;
    node.children.push_back(std::move(*described));
  }
  return node;
}

Result<KeptNodes> KeptNodes::take(Scene scene, std::span<const NodeId> roots, const HasAddress& nextHas) {
  KeptNodes kept;
  for (const NodeId root : outermost(scene.world(), roots)) {
    Result<Node> node = describe(scene, root, &nextHas, true);
    if (!node) return fail(std::move(node.error()));
    kept.roots_.push_back(std::move(*node));
    kept.places_.push_back(scene.world().worldTransform(root));
  }
  return kept;
}

void KeptNodes::matchCopy(const World& world, const Node& node, NodeId copy) {
  successors_[node.id] = copy;
  const std::vector<NodeId> children = ungeneratedChildren(world, copy);
  for (std::size_t i = 0; i < std::min(children.size(), node.children.size()); ++i)
    matchCopy(world, node.children[i], children[i]);
}

void KeptNodes::placeNode(Scene scene, const Node& node, NodeId parent, Diagnostics& problems) {
  World& world = scene.world();
  if (node.definition.isNull()) {
    const NodeId found = scene.find(node.address);
    if (found) successors_[node.id] = found;
    for (const Node& child : node.children) placeNode(scene, child, found ? found : parent, problems);
    return;
  }
  Value definition = node.definition;
  const std::string& holder = world.state().fileOf(scene.id())->document->path();
  visitMentions(definition, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    if (kind != Mention::Ref) text = pathFrom(holder, text);
  });
  if (const Result<NodeId> copy = scene.spawn(definition, parent, node.address)) {
    matchCopy(world, node, *copy);
  } else {
    problems.push_back(notCarried(world, quote(node.address), copy.error()));
  }
}

Diagnostics KeptNodes::place(Scene scene) {
  Diagnostics problems;
  for (std::size_t i = 0; i < roots_.size(); ++i) {
    placeNode(scene, roots_[i], {}, problems);
    const NodeId copy = roots_[i].definition.isNull() ? NodeId{} : successorOf(roots_[i].id);
    if (copy && scene.world().worldTransform(copy) != places_[i])
      scene.world().setWorldTransform(copy, places_[i]);
  }
  return problems;
}

void KeptNodes::fillNode(World& world, const Node& node, Diagnostics& problems) const {
  for (const Node& child : node.children) fillNode(world, child, problems);
  const NodeId successor = successorOf(node.id);
  if (!successor) return;
  for (const auto& [type, fields] : node.components.members()) {
    const std::string component = "components." + type;
    if (world.get(successor, component).isNull()) (void)world.set(successor, component, Value::Object{});
    for (const auto& [name, old] : fields.members()) {
      // A reference to a node that stayed behind keeps what the new level gives it.
      bool leadsOut = false;
      const Value value = replaceForms(old, [&](const Value& form) {
        if (!form.isNode()) return form;
        leadsOut |= !successorOf(form.asNode());
        return Value(successorOf(form.asNode()));
      });
      const std::string field = fmt::format("{}.{}", component, name);
      if (leadsOut || world.get(successor, field) == value) continue;
      if (const Result<> written = world.set(successor, field, value); !written)
        problems.push_back(
            notCarried(world, fmt::format("{}.{} of {}", type, name, quote(node.address)), written.error()));
    }
  }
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
