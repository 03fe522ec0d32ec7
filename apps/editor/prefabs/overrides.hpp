/// What the scene's own file changes in an instance, or in its base, as plain data.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "prefabs/written_nodes.hpp"

namespace diorama::editor {

struct Override {
  enum class Kind : std::uint8_t {
    Field,    ///< Of the instance or of a part; "removed" is one.
    Added,    ///< The nodes that are added under the instance or a part.
    Setting,  ///< A key of a layer's `env`.
    Stale     ///< All that is written for a part which does not exist.
  };

  Kind kind = Kind::Field;
  /// From the scene; "/" for a setting.
  std::string address;
  /// Dotted. For a stale one, the field of the instance that holds it.
  std::string field;
  /// As written. For added nodes, their keys.
  Value value;

  bool operator==(const Override&) const = default;
};

/// The node of the scene's own file that holds the overrides of this one: itself if it is an instance, its
/// outermost instance, or a layer's root. A null node stands for the scene. Null when there is none.
NodeId overrideHolder(const World& world, NodeId node);

/// In the order of the text. `problems` are the world's diagnostics, which say what is stale.
std::vector<Override> listOverrides(const Stage& stage, const WrittenNodes& written, NodeId holder,
                                    const Diagnostics& problems);

/// The files that the override could be applied to, outermost first.
std::vector<std::string> prefabsFor(const Stage& stage, NodeId holder, const Override& override);

/// These two are one undo step each. Reverting a stale override deletes it.
void revertOverrides(Stage& stage, NodeId holder, const std::vector<Override>& overrides);
/// Gives what a stale override holds to a part of the same instance. It asks before its values replace that
/// part's.
void retargetOverride(Stage& stage, NodeId holder, const Override& stale, NodeId part);

}  // namespace diorama::editor
