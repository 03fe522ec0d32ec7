/// What a generator or a factory depends on, by value. The record of changes only says where to look.
#pragma once

#include <diorama/world.hpp>
#include <memory>
#include <vector>

namespace diorama {

/// The name under which a factory's output stands.
inline constexpr std::string_view kMakeType = "make";

struct RecipeInputs {
  /// The hooks or the factory.
  std::shared_ptr<const void> code;
  /// A generator's fields, or a factory's call.
  Value fields;
  /// The nodes that those refer to, and all below them.
  std::vector<NodeId> nodes;
  /// One for each of `nodes`, and for a generator one more, its host's.
  std::vector<Affine> matrices;
  /// A digest of all else that there is to know of `nodes`.
  std::size_t content = 0;
  /// Whether other generators make its output already; see Hooks::outputKey. It then watches no nodes.
  bool redundant = false;

  bool operator==(const RecipeInputs&) const = default;
};

/// For RecipeInputs::nodes. It leaves out the host's own output of this type.
std::vector<NodeId> watchedNodes(const World& world, NodeId host, std::string_view type, const Value& fields);
/// For RecipeInputs::matrices. A factory sees its host, and what is below that, as if the host never moved.
std::vector<Affine> watchedMatrices(const World& world, NodeId host, std::string_view type,
                                    std::span<const NodeId> nodes);
std::size_t watchedContent(const World& world, std::span<const NodeId> nodes);

}  // namespace diorama
