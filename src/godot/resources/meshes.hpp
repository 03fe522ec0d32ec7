/// Godot's meshes, as a node's source and materials.
#pragma once

#include <diorama/mesh.hpp>

#include "godot/context.hpp"

namespace diorama::godot {

/// The part of a mesh that has one material.
struct Surface {
  /// Its key in `materials`, or "" if `material` reaches it.
  std::string key;
  /// Null for none, and for one that a model holds itself.
  const Resource* material = nullptr;
  /// The keys of the material that a model gives it.
  Value beneath{};
};

struct Drawable {
  /// An object with `mesh` or `model`. It is empty for a part of a model, which draws itself.
  Value source;
  std::vector<Surface> surfaces;
  /// The addresses of its model's top-level parts.
  std::vector<std::string> parts{};
  /// From the model's space to the node's.
  Matrix placement{1};
};

/// The address of the one part of each model that the import makes.
inline constexpr const char* kMeshPart = "mesh";

/// Null if there is no mesh or it cannot be converted, which is reported. `overrides` holds a node's
/// `material_override` and `surface_material_override/N`, if any.
const Drawable* drawableOf(Context& context, const Variant& mesh, const Properties& overrides = {});

/// Sets `material` or `materials` in a node's fields, over what those have.
void paint(Context& context, const Drawable& drawable, const Properties& overrides, Value& fields);

/// Adds a model with these primitives to the import. Null, with a warning, if they are not valid.
Value addMeshFile(Context& context, const std::string& path,
                  std::vector<std::pair<std::shared_ptr<Geometry>, Material>> primitives);

}  // namespace diorama::godot
