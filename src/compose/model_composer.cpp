// The template of a model.
#include <fmt/core.h>

#include <algorithm>

#include "compose/composer.hpp"
#include "compose/far_parts.hpp"
#include "compose/overrides/overlay.hpp"
#include "compose/template_builder.hpp"

namespace diorama {
namespace {

std::shared_ptr<const Fields> modelNodeFields(const ModelNode& node) {
  auto fields = std::make_shared<Fields>();
  if (node.light || node.camera) {
    auto rare = std::make_shared<RareFields>();
    if (node.light) rare->light = {LightFields::kKind | LightFields::kIntensity, *node.light};
    if (node.camera) rare->camera = {CameraFields::kNear, *node.camera};
    fields->source = node.light ? Source::Light : Source::Camera;
    fields->rare = std::move(rare);
  }
  if (node.mesh) fields->source = Source::Mesh;
  if (!node.visible.value_or(true)) {
    fields->set |= Fields::kVisible;
    fields->on &= ~Fields::kVisible;
  }
  return fields;
}

}  // namespace

std::shared_ptr<const Template> composeModel(const Configuration& configuration) {
  SourceFile& file = *configuration.file;
  auto result = std::make_shared<Template>();
  result->file = &file;
  result->arguments = configuration.arguments;
  result->model = file.model;
  if (const Value* chosen = configuration.arguments->find(kModelVariant)) {
    const std::vector<std::string>& names = file.model->variants;
    if (const auto found = std::ranges::find(names, chosen->asString()); found != names.end())
      result->model = std::make_shared<const Model>(modelInVariant(*file.model, found - names.begin()));
  }
  for (const ModelNode& node : result->model->nodes) {
    const PartId parentId = node.parent < 0 ? 0 : result->info[node.parent].id;
    PartId& id = file.ids.modelParts[fmt::format("{}/{}", parentId, node.segment)];
    if (id == 0) id = file.ids.next++;
    NodeState state = initialState(modelNodeFields(node));
    if (isFar(node.local.position))
      keepFarPosition(state, withPosition(node.local, DVec3(result->model->exactLocals[result->size()][3])));
    if (node.mesh) state.look = std::make_shared<Look>(Look{node.mesh});
    const PartInfo info{.id = id,
                        .parent = node.parent,
                        .home = node.parent,
                        .modelNode = &node,
                        .model = result->model.get()};
    result->modelParts[fmt::format("{}/{}", node.parent, node.segment)] =
        appendPart(*result, info, node.local, std::move(state));
  }
  finishTemplate(*result);
  return result;
}

}  // namespace diorama
