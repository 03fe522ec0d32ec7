/// @file
/// Handles to nodes and scenes. They are plain values, and are never written to a file.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>

namespace diorama {

/// A node of a World. A default one is null. The id of a removed node never reaches another node, and
/// the id of a part stays valid while its prefab is edited or reloaded.
struct NodeId {
  /// @private The scene's own node that this is, or is a part of.
  std::uint32_t slot = 0;
  /// @private
  std::uint32_t generation = 0;
  /// @private 0 for the scene's own node, else a part of its prefab or model.
  std::uint32_t part = 0;

  /// Whether it is not null. World::alive says whether the node still exists.
  explicit operator bool() const { return generation != 0; }
  /// The outermost instance that holds this part; the node itself if it is not a part.
  NodeId instance() const { return {slot, generation, 0}; }

  /// An order for containers. For definition order, see World::precedes.
  auto operator<=>(const NodeId&) const = default;
};

/// A scene of a World. Where a call takes one, the default means the first scene that is open.
struct SceneId {
  /// @private
  std::uint32_t value = 0;

  /// Whether it is not the default.
  explicit operator bool() const { return value != 0; }
  auto operator<=>(const SceneId&) const = default;
};

}  // namespace diorama

/// Lets a NodeId be the key of an unordered container.
template <>
struct std::hash<diorama::NodeId> {
  std::size_t operator()(const diorama::NodeId& id) const noexcept {
    return ((std::size_t{id.generation} << 32U | id.part) * 0x9E3779B97F4A7C15ULL) + id.slot;
  }
};
