// The places in the files that a node and its values come from.
#include <algorithm>

#include "assets/material_files.hpp"
#include "compose/overrides/composed_values.hpp"
#include "compose/paint.hpp"
#include "compose/parameters/binding.hpp"
#include "world/arguments.hpp"
#include "world/describe.hpp"
#include "world/store/hierarchy.hpp"
#include "world/store/scene_stack.hpp"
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

void noteParameters(WorldState& world, NodeRef instance, Assignment& setting) {
  if (!holdsComputed(setting.value)) return;
  const SharedArguments arguments = argumentsOf(world, instance);
  for (const std::size_t index : parametersNamedBy(setting.value, *arguments->signature)) {
    const std::string& name = arguments->signature->parameters[index].field.name;
    if (std::ranges::count(setting.parameters, name) == 0) setting.parameters.push_back(name);
  }
  if (!standsForScene(world, instance)) setting.instance = world.id(instance);
}

void appendSettings(WorldState& world, NodeRef node, FieldPath path, std::vector<Assignment>& out) {
  // A definition that several spawned nodes share has the position of the first.
  if (path[0] == "position" && !node.isPart() && world.slots.placed(node.slot).origin == Origin::Spawned &&
      (world.stateOf(node).written & Fields::kPosition) != 0) {
    return;
  }
  const std::vector<Layer> layers = layersOf(world, node);
  const std::size_t own = ownLayerIn(layers);
  std::for_each(layers.rbegin(), layers.rend(), [&](const Layer& layer) {
    if (own != layers.size() && &layer < &layers[own] && path[0] != "args" && staysWithRoot(path[0])) return;
    FieldPath whole;
    const Value fields = valueOfLayer(layer, &whole);
    if (const std::string_view rival = rivalOf(path[0]); !rival.empty() && fields.find(rival) != nullptr)
      path[0] = rival;
    const std::span<const std::string> found = std::span(path).first(settingDepth(fields, path));
    if (found.empty()) return;
    whole.insert(whole.end(), found.begin(), found.end());
    const Document& document = *layer.file->document;
    Assignment& setting = out.emplace_back(
        Assignment{document.locate(layer.def, whole), *valueAt(fields, found), layer.override >= 0});
    setting.version = document.file().version;
    if (layer.def == kFileDef) setting.choice = whole[1] + "=" + whole[2];
    if (document.file().version > 1 && !layer.file->isScratch)
      noteParameters(world, scopeAbove(world, node, layer.up), setting);
  });
}

/// Where a file, and each of its bases, gives a parameter its default.
void appendDefaults(WorldState& world, NodeRef instance, std::span<const SourceFile* const> files,
                    const std::string& name, std::vector<Assignment>& out) {
  for (const SourceFile* file : files) {
    const Document& document = *file->document;
    const Value& declared = document.file().params[name];
    const auto set = std::ranges::find(document.file().variants, name, &VariantSet::name);
    if (!declared.isNull() &&
        (!declared.isObject() || isDollarForm(declared) || declared.find("default") != nullptr)) {
      out.push_back({document.locate(kFileDef, {"params", name, "default"}),
                     declared.find("default") != nullptr ? declared["default"] : declared});
      noteParameters(world, instance, out.back());
    } else if (set != document.file().variants.end() && file == files.back()) {
      out.push_back(
          {document.locate(kFileDef, {"variants", name, set->choices[0].name}), set->choices[0].name});
    }
  }
}

/// The files whose parameters an instance or a scene has: a variant before its base.
std::vector<const SourceFile*> filesDeclaringFor(WorldState& world, NodeRef instance) {
  std::vector<const SourceFile*> files;
  if (standsForScene(world, instance)) {
    for (const std::shared_ptr<PlacedFile>& level : world.store->sceneOf(instance.slot).levels)
      files.push_back(level->file);
    return files;
  }
  for (const Template* source = templateOfNode(world, instance); source != nullptr && !source->model;) {
    files.push_back(source->file);
    source = source->entries[rootNodeOf(*source->file->document)].source.get();
  }
  return files;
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

/// The places in `materials` that decide a key of `material` for the first primitive of a model's part.
std::vector<FieldPath> materialsEntriesFor(const WorldState& world, NodeRef node, const FieldPath& path) {
  const ModelNode* const part = node ? world.modelNodeOf(node) : nullptr;
  if (part == nullptr || !part->mesh || path.size() != 2 || path[0] != "material") return {};
  const Material& material = part->mesh->primitives.front().material;
  return {{"materials", nameByPlace(material), path[1]}, {"materials", material.name, path[1]}};
}

}  // namespace

std::vector<Assignment> World::why(NodeId id, std::string_view field) const {
  std::vector<Assignment> settings;
  const FieldPath path = splitField(field);
  const std::vector<FieldPath> entries = materialsEntriesFor(*state_, state_->find(id), path);
  // A model's parts take their material from those above them too.

  for (NodeRef node = state_->find(id); node;
       node.part = state_->slots.instance(node.slot)->source().info[node.part].home) {
    for (const FieldPath& entry : entries) appendSettings(*state_, node, entry, settings);
    appendSettings(*state_, node, path, settings);
    if (path[0] == "material") appendMaterialFiles(*state_, node, path, settings);
    if (path[0] == "args" && path.size() == 2)
      appendDefaults(*state_, node, filesDeclaringFor(*state_, node), path[1], settings);
    if (!isMaterialField(path[0]) || state_->modelNodeOf(node) == nullptr) break;
  }
  return settings;
}

std::vector<Assignment> World::why(std::string_view field, SceneId scene) const {
  const SceneState* open = state_->store->scene(scene);
  if (open == nullptr) return {};
  const FieldPath path = splitField(field);
  std::vector<Assignment> found;
  if (path[0] == "args" && path.size() == 2) {
    if (open->rootNode != 0) appendSettings(*state_, {open->rootNode}, path, found);
    appendDefaults(*state_, {open->root}, filesDeclaringFor(*state_, {open->root}), path[1], found);
    return found;
  }
  for (const std::shared_ptr<PlacedFile>& level : open->levels) {
    const Document& document = *level->file->document;
    const Value settings = document.value(kFileDef);
    const bool counts =
        level->level == 0 || !(path[0] == "diorama" || path[0] == "guid" || path[0] == "$schema");
    if (const Value* value = counts ? valueAt(settings, path) : nullptr)
      found.push_back({document.locate(kFileDef, path), *value});
  }
  return found;
}

std::vector<std::string> World::overridden(NodeId id) const {
  std::vector<std::string> fields;
  const NodeRef node = state_->find(id);
  if (!node) return fields;
  const Instance* instance = state_->slots.instance(node.slot);
  if (node.isPart() ? instance->ownNumber(node.part) == 0 && !instance->source().info[node.part].overridden
                    : state_->slots.placed(node.slot).routes.to(state_->slots[node.slot].def).empty())
    return fields;
  for (const Layer& layer : layersOf(*state_, node)) {
    if (layer.override >= 0 && layer.up > 0) appendLeaves(valueOfLayer(layer), "", fields);
  }
  return fields;
}

Location World::location(NodeId id) const {
  NodeRef node = state_->find(id);
  if (!node) return {};
  const Instance* instance = state_->slots.instance(node.slot);
  if (state_->modelNodeOf(node) != nullptr)
    return {definitionSiteOf(instance->source(), node.part).file->path};
  const std::vector<Layer> layers = layersOf(*state_, node);
  const std::size_t own = ownLayerIn(layers);
  return own < layers.size() ? layers[own].file->document->locate(layers[own].def)
                             : Location{path(scene(id))};
}

}  // namespace diorama
