/// How one node's fields are laid over another's, and what the result draws.
#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "compose/part.hpp"

namespace diorama {

class Library;

/// The fields with their components and `make` scoped (see values.hpp); the same ones if they have none.
std::shared_ptr<const Fields> scopeFields(const std::shared_ptr<const Fields>& fields, std::string_view file,
                                          int up);

/// The state of a node that nothing overrides, without its look and flags.
NodeState initialState(std::shared_ptr<const Fields> fields);

void overlayTransform(Transform& base, const Transform& patch, std::uint16_t bits);
void overlaySwitches(NodeState& state, std::uint16_t on, std::uint16_t bits);
/// Lays all but the transform over a node. Values for a source that the node lacks are ignored.
void overlayState(NodeState& state, const Fields& patch);
/// Whether the patch can change a look.
inline bool changesLook(const Fields& patch) {
  return (patch.set & Fields::kMaterial) != 0 || patch.source == Source::Mesh;
}

/// The keys of a material, gathered from one or more nodes.
struct Paint {
  /// Only its `material` is used.
  Fields values;
  /// The keys that name textures.
  std::vector<FileField> maps;

  /// Lays a node's `material`, over its `base`, over this.
  void lay(Library& library, const Fields& fields);
  /// The same without the base.
  void layOwn(const Fields& fields);
};

std::shared_ptr<const Look> makeLook(Library& library, std::shared_ptr<const Mesh> mesh, Vec3 size,
                                     const Paint& paint);
/// Null unless the source is a mesh.
std::shared_ptr<const Look> primitiveLook(Library& library, const Fields& fields);

}  // namespace diorama
