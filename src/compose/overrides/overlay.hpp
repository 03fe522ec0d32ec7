/// Applies one node's fields over another's, and builds the look that the result draws.
#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "compose/part.hpp"

namespace diorama {

class Library;

/// The fields with their components, `make` and `args` scoped as composed_values.hpp describes. Returns the
/// same object if nothing in it depends on its file.
std::shared_ptr<const Fields> scopeFields(const std::shared_ptr<const Fields>& fields, std::string_view file,
                                          int up);

/// The state of a node that nothing overrides, without its look and flags.
NodeState initialState(std::shared_ptr<const Fields> fields);

void overlayTransform(Transform& base, const Transform& patch, std::uint16_t bits);
void overlaySwitches(NodeState& state, std::uint16_t on, std::uint16_t bits);
/// Applies all of a patch except its transform to a node. Values for a source that the node lacks are
/// ignored.
void overlayState(NodeState& state, const Fields& patch);
/// Whether the patch can change a look.
inline bool changesLook(const Fields& patch) {
  return (patch.set & Fields::kMaterial) != 0 || patch.source == Source::Mesh;
}

/// The keys of a material, gathered from one or more nodes.
struct Paint {
  /// Holds the gathered keys in its `material`; the other fields are unused.
  Fields values;
  /// The keys that name textures.
  std::vector<FileField> maps;

  /// Applies a node's `material` on top: first its `base` file, then its own keys.
  void lay(Library& library, const Fields& fields);
  /// Applies a node's own `material` keys on top, ignoring `base`.
  void layOwn(const Fields& fields);
};

std::shared_ptr<const Look> makeLook(Library& library, std::shared_ptr<const Mesh> mesh, Vec3 size,
                                     const Paint& paint);
/// The look of a `mesh` node whose material names no file.
Look plainLook(Library& library, const Fields& fields);
/// The look of a node with a `mesh` source; null for any other source.
std::shared_ptr<const Look> primitiveLook(Library& library, const Fields& fields);

}  // namespace diorama
