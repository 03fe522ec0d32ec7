/// Handles to nodes and scenes. They are plain values, and are never written to a file.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>

namespace diorama {

/// A node of a World. A default one is null. The id of a removed node never reaches another node, and
/// the id of a part stays valid while its prefab is edited or reloaded.
struct NodeId {
  /// The scene's own node that this is, or is a part of.
  std::uint32_t slot = 0;
  std::uint32_t generation = 0;
  /// 0 for the scene's own node, else a part of its prefab or model.
  std::uint32_t part = 0;

  explicit operator bool() const { return generation != 0; }
  /// The outermost instance that holds this part; the node itself when it is no part.
  NodeId instance() const { return {slot, generation, 0}; }

  auto operator<=>(const NodeId&) const = default;
};

/// A scene of a World. Where a call takes one, the default means the first scene that is open.
struct SceneId {
  std::uint32_t value = 0;

  explicit operator bool() const { return value != 0; }
  auto operator<=>(const SceneId&) const = default;
};

}  // namespace diorama

template <>
struct std::hash<diorama::NodeId> {
  std::size_t operator()(const diorama::NodeId& id) const noexcept {
    return ((std::size_t{id.generation} << 32U | id.part) * 0x9E3779B97F4A7C15ULL) + id.slot;
  }
};
