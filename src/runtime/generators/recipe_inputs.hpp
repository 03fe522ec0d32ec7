/// A snapshot of what a generator or a factory depends on. The change log only says when to compare it again.
#pragma once

#include <diorama/world.hpp>
#include <memory>
#include <vector>

namespace diorama {

/// The type name under which a factory's output is stored.
inline constexpr std::string_view kMakeType = "make";

struct RecipeInputs {
  /// The generator's hooks, or the factory's code.
  std::shared_ptr<const void> code;
  /// A generator's fields, or a factory's call.
  Value fields;
  /// The nodes that `fields` refer to, and all their descendants.
  std::vector<NodeId> nodes;
  /// One matrix for each of `nodes`; a generator has one more, for its host.
  std::vector<Affine> matrices;
  /// A hash of everything about `nodes` other than their matrices.
  std::size_t content = 0;
  /// Whether other generators already make the same output; see Hooks::outputKey. If so, it watches no nodes.
  bool redundant = false;

  bool operator==(const RecipeInputs&) const = default;
};

/// Computes RecipeInputs::nodes, leaving out the host's own output of this type.
std::vector<NodeId> watchedNodes(const World& world, NodeId host, std::string_view type, const Value& fields);
/// Computes RecipeInputs::matrices. A factory sees its host and the host's descendants as if the host never
/// moved.
std::vector<Affine> watchedMatrices(const World& world, NodeId host, std::string_view type,
                                    std::span<const NodeId> nodes);
std::size_t watchedContent(const World& world, std::span<const NodeId> nodes);

}  // namespace diorama
