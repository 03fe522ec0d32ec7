#include <algorithm>

#include "godot/resources/meshes.hpp"
#include "godot/scenes/describe.hpp"
#include "godot/values.hpp"

namespace diorama::godot {
namespace {

bool isBuiltIn(const Drawable* drawable) {
  return drawable != nullptr && drawable->source.find("mesh") != nullptr;
}

/// Whether `materials` means the same for both, and each has one part with the same address.
bool haveSameLayout(const Drawable& a, const Drawable& b) {
  return a.source.find("model") != nullptr && b.source.find("model") != nullptr && a.parts == b.parts &&
         a.placement == b.placement &&
         std::ranges::equal(a.surfaces, b.surfaces, {}, &Surface::key, &Surface::key);
}

const Drawable* newDrawable(Context& context, const Node& node) {
  return drawableOf(context, node.properties["mesh"], node.properties);
}

}  // namespace

bool changesMesh(Context& context, const Node& node) {
  if (node.type != "MeshInstance3D" || node.base == nullptr || !node.properties.hasOwn("mesh")) return false;
  const bool isModelsOwn = node.model != nullptr && !node.base->properties.has("mesh");
  return isModelsOwn ||
         context.resolve(node.properties["mesh"]) != context.resolve(node.base->properties["mesh"]);
}

bool canOverrideMesh(Context& context, const Node& node) {
  const Drawable* before = node.base->outcome.drawable;
  const Drawable* after = newDrawable(context, node);
  if (before == nullptr || after == nullptr) return before == after;
  // A part can swap its model, unless it has that from the root of a prefab.
  const Node* definition = node.base;
  while (definition->host != nullptr) definition = definition->base;
  const bool canSwap = node.host != nullptr && (definition->base == nullptr || !definition->replaces.empty());
  return (isBuiltIn(before) && isBuiltIn(after)) || (canSwap && haveSameLayout(*before, *after));
}

void describeMesh(Context& context, const Scene& scene, const Node& node, Description& description) {
  Outcome& outcome = description.outcome;
  const bool isNew = node.base == nullptr || !node.replaces.empty();
  if (isNew || (!outcome.meshIsPiece && changesMesh(context, node))) {
    const Drawable* drawable = newDrawable(context, node);
    const bool needsOwnPlace =
        drawable != nullptr && (drawable->placement != Matrix(1) || node.frame != Matrix(1));
    if (isNew ? !needsOwnPlace : canOverrideMesh(context, node)) {
      outcome.drawable = drawable;
      if (drawable != nullptr) setAll(outcome.fields, drawable->source);
    } else if (outcome.drawable != nullptr && outcome.drawable->parts.empty()) {
      context.leaveOut("new meshes for nodes that cannot lose their own", placeOf(scene, node));
    } else {
      for (const std::string& part :
           outcome.drawable != nullptr ? outcome.drawable->parts : std::vector<std::string>())
        description.partChanges.emplace_back(joinAddress(node.address, part),
                                             Value::Object{{"removed", true}});
      outcome.drawable = nullptr;
      outcome.meshIsPiece = true;
    }
  }
  if (outcome.drawable != nullptr) paint(context, *outcome.drawable, node.properties, outcome.fields);
  if (!outcome.meshIsPiece) return;

  description.pieces.emplace();
  if (const Drawable* drawable = newDrawable(context, node)) {
    Value fields = drawable->source;
    paint(context, *drawable, node.properties, fields);
    addPiece(*description.pieces, "mesh", std::move(fields), glm::inverse(node.frame) * drawable->placement);
  }
}

}  // namespace diorama::godot
