/// What the menus, the outliner and the viewport do to nodes. Each call is one undo step, and asks first
/// where a lock is in its way.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

inline constexpr const char* kRootAddress = "__root";
/// The scene's root, which is the parent of its top-level nodes; null if its file has none.
NodeId rootOf(const World& world);

/// Rounded, so that the file holds 0.3 and not 0.30000001.
Value tidy(DVec3 vector, int decimals = 3);
/// `next`, in which only the numbers that differ from `start` are rounded. The others stay as `written`.
Value changedVector(const Value& written, DVec3 start, DVec3 next, int decimals = 3);
/// How many decimals a position needs so that rounding it does not show in the world. A parent's scale
/// magnifies the error, and a snapped node has to stay on the grid.
int decimalsFor(DVec3 position, const Affine& parentToWorld, bool snapped);
/// Spelt the way that the node's file spells its rotation already.
Edit rotationEdit(const World& world, NodeId node, Quat rotation);
/// "Move lamp1" or "Move 3 nodes".
std::string labelFor(const World& world, std::string_view verb, const std::vector<NodeId>& nodes);

/// Adds a node and selects it. Its source names it.
NodeId addNode(Stage& stage, Value definition, NodeId parent = {});
/// Gives the scene's file a root with this definition, and selects it.
void addRoot(Stage& stage, Value definition);
/// Selects the top-level nodes, or the root's children, that are neither locked nor hidden.
void selectAll(Stage& stage);
/// With `cut`, the nodes go to the clipboard first. It refuses to take the scene's last camera.
void deleteSelection(Stage& stage, bool cut = false);
/// A copy and the node that it was made from.
struct NodeCopy {
  NodeId original;
  NodeId copy;
};
/// Selects the copies. They are numbered in the order of their originals, and stand together after those.
std::vector<NodeCopy> duplicateSelection(Stage& stage);
/// Tells of each duplicateSelection that succeeded, in any stage.
Signal<Stage&, const std::vector<NodeCopy>&>& selectionDuplicated();
void groupSelection(Stage& stage);
bool copySelection(Stage& stage);
void pasteClipboard(Stage& stage);
/// Makes the nodes children of `parent`, ahead of `before` or else last. They stay where they are in the
/// world.
void moveNodes(Stage& stage, std::vector<NodeId> nodes, NodeId parent, NodeId before = {});
/// Flips `visible` or `locked` on the nodes, to the opposite of what the last one has.
void flipSwitch(Stage& stage, const std::vector<NodeId>& nodes, const std::string& field);
/// A script that returns a component type, put on a node and listed in the scene's `scripts`.
void attachScript(Stage& stage, NodeId node, const std::string& path);

/// The file of the prefab or the base that a node is an instance of, or else a part of; "" when there is
/// none.
std::string prefabOf(const Stage& stage, NodeId node);
/// The node whose definition holds a place in a file: in a prefab, that of its first instance.
NodeId nodeAt(const World& world, const Location& where);

}  // namespace diorama::editor
