/// Makes a node's look from its `mesh`, `material` and `materials`.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "compose/look.hpp"

namespace diorama {

class Library;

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

/// Gives an unpainted look the `material` and `materials` of these nodes, each over those before it.
std::shared_ptr<const Look> paintedLook(Library& library, Look look, std::span<const Fields* const> nodes);
/// The look of a `mesh` node whose material names no file.
Look plainLook(Library& library, const Fields& fields);
/// The look of a node with a `mesh` source; null for any other source.
std::shared_ptr<const Look> primitiveLook(Library& library, const Fields& fields);

/// The key of `materials` that names a model's material by its place: `[N]`.
std::string nameByPlace(const Material& material);
/// The keys of `materials` that a model has, in any variant. A name leads to the `[N]` of its materials.
using MaterialNames = std::map<std::string, std::set<std::string>>;
MaterialNames materialNamesOf(const Model& model);
}  // namespace diorama
