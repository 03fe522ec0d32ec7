#include "assets/model.hpp"

#include "assets/animation/skinning.hpp"

namespace diorama {

Value variantDeclarationOf(const Model& model) {
  Value::Array choices(model.variants.begin(), model.variants.end());
  choices.insert(choices.begin(), "");
  return Value::Object{{"default", ""},
                       {"choices", std::move(choices)},
                       {"doc", "One of the model's material variants; with none it has its own materials."}};
}

Model modelInVariant(const Model& model, std::size_t variant) {
  Model copy = model;
  for (ModelNode& node : copy.nodes) {
    if (node.variantMeshes.empty()) continue;
    // The plain mesh stays in the list, so that its materials are still the model's.
    node.variantMeshes.push_back(node.mesh);
    node.mesh = node.variantMeshes[variant];
    if (!node.skinned) continue;
    auto skinned = std::make_shared<SkinnedMesh>(*node.skinned);
    skinned->mesh = skinned->source = node.mesh;
    node.skinned = std::move(skinned);
  }
  return copy;
}

}  // namespace diorama
