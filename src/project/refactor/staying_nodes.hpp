/// What keeps a node out of a cell.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "project/refactor/project_draft.hpp"

namespace diorama {

enum class Stay : std::uint8_t {
  No,
  Camera,
  Sun,
  Travels,
  Route,
  OnScreen,
  Generates,
  Formula,
  Choice,
  OtherParent,
  NamedByScript,
  SharedKey,
  SeveralOverrides,
  // The reasons from here on keep a node only from being the top of what moves.
  Large,
  PlacedElsewhere,
  Invisible,
  Unplaced,
};

/// Ends the sentence "it stays, since …".
std::string_view explanationOf(Stay reason);

/// What is known of one node of the scene, without those below it.
struct NodeTies {
  /// Null if the scene's default arguments leave it out.
  NodeId node;
  Stay stay = Stay::No;
  /// Whether a formula or another file gives its position, which so has to keep its parent's space.
  bool isPlacedElsewhere = false;
  bool isOverridden = false;
  /// Whether code may rely on which children it has.
  bool needsItsChildren = false;
  /// Whether it or a part is a light.
  bool isLit = false;
};

/// By DefId. `world` has the scene's files alone, with its default arguments, and `open` is the caller's.
std::vector<NodeTies> findTies(ProjectDraft& draft, const FileView& scene, const World& world, Scene open);

}  // namespace diorama
