// The places in the files that a node and its values come from.
#include <algorithm>

#include "assets/material_files.hpp"
#include "compose/overrides/composed_values.hpp"
#include "world/describe.hpp"
#include "world/store/hierarchy.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

void appendLeaves(const Value& value, const std::string& prefix, std::vector<std::string>& out) {
  for (const auto& [key, member] : value.members()) {
    const std::string field = prefix + key;
    if (isMergeable(member) && member.size() > 0) {
      appendLeaves(member, field + ".", out);
    } else if (std::ranges::find(out, field) == out.end()) {
      out.push_back(field);
    }
  }
}

/// How many segments of the path this layer follows, if it sets the field or replaces what holds it.
std::size_t settingDepth(const Value& layer, std::span<const std::string> path) {
  for (std::size_t depth = 1; depth <= path.size(); ++depth) {
    const Value* value = valueAt(layer, path.first(depth));
    if (value == nullptr) return 0;
    if (depth == path.size() || !isMergeable(*value)) return depth;
  }
  return 0;
}

void appendSettings(WorldState& world, NodeRef node, FieldPath path, std::vector<Assignment>& out) {
  // A definition that several spawned nodes share has the position of the first.
  if (path[0] == "position" && !node.isPart() && world.slots.placed(node.slot).origin == Origin::Spawned &&
      (world.stateOf(node).written & Fields::kPosition) != 0) {
    return;
  }
  const std::vector<Layer> layers = layersOf(world, node);
  std::for_each(layers.rbegin(), layers.rend(), [&](const Layer& layer) {
    FieldPath whole;
    const Value fields = valueOfLayer(layer, &whole);
    if (const std::string_view rival = rivalOf(path[0]); !rival.empty() && fields.find(rival) != nullptr)
      path[0] = rival;
    const std::span<const std::string> found = std::span(path).first(settingDepth(fields, path));
    if (found.empty()) return;
    whole.insert(whole.end(), found.begin(), found.end());
    out.push_back(
        {layer.file->document->locate(layer.def, whole), *valueAt(fields, found), layer.override >= 0});
  });
}

/// What the node's material file, and the files that it is based on, say of a key of `material`.
void appendMaterialFiles(WorldState& world, NodeRef node, const FieldPath& path,
                         std::vector<Assignment>& out) {
  const FileField* const base = materialFileOf(*world.stateOf(node).fields);
  if (base == nullptr || path.size() != 2) return;
  const FieldSpec* const row = materialFieldTable().find(path[1], base->version);
  if (row == nullptr || row == base->field) return;
  for (const MaterialFile& file : materialFileChain(world.library.assets().moves(), base->path)) {
    if (const Value* value = file.keys.find(path[1])) out.push_back({file.locate(path[1]), *value});
  }
}

}  // namespace

std::vector<Assignment> World::why(NodeId id, std::string_view field) const {
  std::vector<Assignment> settings;
  const FieldPath path = splitField(field);
  // A model's parts take their material from those above them too.
  for (NodeRef node = state_->find(id); node; node = parentOf(*state_, node)) {
    appendSettings(*state_, node, path, settings);
    if (path[0] == "material") appendMaterialFiles(*state_, node, path, settings);
    if (path[0] != "material" || state_->modelNodeOf(node) == nullptr) break;
  }
  return settings;
}

std::vector<Assignment> World::why(std::string_view field, SceneId scene) const {
  const SceneState* open = state_->store->scene(scene);
  if (open == nullptr) return {};
  const Document& document = *open->placed->file->document;
  const FieldPath path = splitField(field);
  const Value settings = document.value(kFileDef);
  const Value* value = valueAt(settings, path);
  if (value == nullptr) return {};
  return {{document.locate(kFileDef, path), *value}};
}

std::vector<std::string> World::overridden(NodeId id) const {
  std::vector<std::string> fields;
  const NodeRef node = state_->find(id);
  if (!node || !node.isPart()) return fields;
  const Instance& instance = *state_->slots.instance(node.slot);
  if (instance.ownNumber(node.part) == 0 && !instance.source().info[node.part].overridden) return fields;
  for (const Layer& layer : layersOf(*state_, node)) {
    if (layer.override >= 0) appendLeaves(valueOfLayer(layer), "", fields);
  }
  return fields;
}

Location World::location(NodeId id) const {
  NodeRef node = state_->find(id);
  if (!node) return {};
  const Instance* instance = state_->slots.instance(node.slot);
  if (state_->modelNodeOf(node) != nullptr) {
    const Template* source = &instance->source();
    for (PartIndex part = node.part; !source->model;) {
      const PartInfo& info = source->info[part];
      source = source->entries[info.def].source.get();
      part = info.inner;
    }
    return {source->file->path};
  }
  const Layer layer = layersOf(*state_, node).front();
  return layer.file->document->locate(layer.def);
}

}  // namespace diorama
