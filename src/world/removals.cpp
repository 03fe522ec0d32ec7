#include "world/removals.hpp"

#include <algorithm>

#include "compose/overrides/composed_values.hpp"
#include "document/format/field_path.hpp"
#include "document/storage/former_keys.hpp"
#include "world/addresses.hpp"
#include "world/arguments.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/scene_stack.hpp"

namespace diorama {
namespace {

bool isInPartThatCodeRemoved(const WorldState& world, NodeRef node) {
  for (; node.part >= 0; node = parentOf(world, node)) {
    if ((world.slots.part(node).state.written & Fields::kRemoved) != 0) return true;
  }
  return false;
}

/// For a `$ref` of `holder` that leads nowhere.
bool namesNodeThatCodeRemoved(const WorldState& world, NodeRef holder, const Value& form) {
  const std::string_view address = form["$ref"].asString();
  const NodeRef scope = scopeAbove(world, holder, upOf(form));
  if (const Instance* instance = standsForScene(world, scope) ? nullptr : world.slots.instance(scope.slot))
    return isInPartThatCodeRemoved(world,
                                   {scope.slot, resolvePartFrom(instance->source(), scope.part, address)});
  const SceneState& scene = world.store->sceneOf(holder.slot);
  if (const NodeRef target = findInStack(world, scene, 0, address))
    return isInPartThatCodeRemoved(world, target);
  return std::ranges::any_of(scene.levels, [&](const std::shared_ptr<PlacedFile>& level) {
    return level->dropped.contains(
        findKeyOrFormer(*level->file->document, address.substr(0, address.find('/'))));
  });
}

bool isTransientField(const ComponentRegistry& registry, const FieldPath& path) {
  const ComponentType* type = path[0] == "components" ? registry.find(path[1]) : nullptr;
  const FieldInfo* field = type != nullptr ? type->field(path[2]) : nullptr;
  return type != nullptr && (type->transient || (field != nullptr && field->options.transient));
}

Value clearedFields(WorldState& world, NodeRef node, const RareFields& rare) {
  Value cleared;
  for (const auto& [key, data] : {std::pair{"make", &rare.make}, std::pair{"components", &rare.components}}) {
    FieldPath path{key};
    const Value& members = *data;
    visitForms(members, path, [&](const Value& form) {
      if (path.size() < 3 || form.find("$ref") == nullptr || resolveReference(world, node, form)) return;
      if (!namesNodeThatCodeRemoved(world, node, form) || isTransientField(world.registry, path)) return;
      const Value now = evaluateValue(world, node, members[path[1]][path[2]]);
      mergeValue(cleared, nestedIn(std::span<const std::string>(path).first(3), now));
    });
  }
  return cleared;
}

}  // namespace

std::vector<AbsentRemoval> absentRemovals(const WorldState& world, SceneId scene) {
  std::vector<AbsentRemoval> removals;
  for (const auto& [instance, addresses] : world.store->scene(scene)->absentRemovals) {
    if (!world.find(instance) || world.slots.placed(instance.slot).origin == Origin::Generated) continue;
    for (const std::string& address : addresses) removals.push_back({instance.slot, address});
  }
  return removals;
}

void forgetAbsentRemovals(WorldState& world, SceneId scene) {
  world.store->scene(scene)->absentRemovals.clear();
}

std::vector<NodeWrites> fieldsWithoutRemovedNodes(WorldState& world, SceneId scene) {
  std::vector<NodeWrites> writes;
  if (world.components.removals == 0) return writes;
  walkNodes(world, sceneScope(world, scene), Walk::Notable, [&](NodeRef node) {
    const RareFields* rare = world.stateOf(node).fields->rare.get();
    if (rare == nullptr || world.slots.placed(node.slot).origin == Origin::Generated) return;
    if (Value fields = clearedFields(world, node, *rare); fields.size() > 0)
      writes.push_back({world.id(node), std::move(fields)});
  });
  return writes;
}

}  // namespace diorama
