/// @file
/// The one vocabulary of changes to a scene, shared by programs, the command line, the bridge and the editor.
#pragma once

#include <cstdint>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace diorama {

/// One change to a file. Make it with the functions below, and give it to Scene::edit.
/// ```
/// auto raised = scene.edit(Edit::set("lamp1/arm", "position", Vec3(0, 3, 0)));
/// auto painted = scene.edit(Edit::set("bulb", "material.color", "#fc0").in("lamp.scene.json"));
/// ```
/// Addresses and paths start from the file that is edited. A value may hold live nodes, which are written
/// as references. A parent of "" is the top level; an index counts the siblings that the same file defines
/// there, so parts are not counted, and none means the end. The parent "/variants/SET/CHOICE", or that with
/// "/ADDRESS" after it, puts the node in that choice alone.
struct Edit {
  /// The kind of edit. Each has a function below that makes it.
  enum class Op : std::uint8_t {
    Set,
    Unset,
    Add,
    Remove,
    Duplicate,
    Move,
    Rename,
    Replace,
    Paste,
    Undo,
    Redo
  };

  Op op = Op::Set;
  /// The node or part that changes.
  std::string address{};
  /// The dotted name of the field, for Set and Unset.
  std::string field{};
  /// The new node's key; for Rename, the old key.
  std::string key{};
  /// For Rename, the new key.
  std::string to{};
  /// The field's value, or the node's definition.
  Value value{};
  /// Scene text for Paste. For Add, the definition as text, in place of `value`; its comments are kept.
  std::string text{};
  /// The address of the new parent, for Add, Move and Paste.
  std::string parent{};
  /// The position among the siblings, for Add, Move and Paste; nothing means the end.
  std::optional<std::size_t> index{};
  /// For Move: the node keeps its world transform, not its local one.
  bool keepWorld = false;
  /// A prefab that the scene uses, by its path from the scene's folder; "" for the scene itself.
  std::string file{};

  /// Sets a field.
  /// `field` is dotted, and a number in it picks an item of an array. Inside an instance this writes an
  /// override. The address "/" is the file itself, for `env`, `camera`, `scripts`, `params` and
  /// `variants`. "__root" is its root, which is made if there is none. A value that a chosen variant sets is
  /// changed in that variant.
  static Edit set(std::string address, std::string field, Value value);
  /// Drops a field or reverts its override. The field "removed" brings a removed part back.
  static Edit unset(std::string address, std::string field);
  /// Adds a node. With an empty key, one is made from the node's source: "box", "box2".
  static Edit add(std::string key, Value node, std::string parent = {},
                  std::optional<std::size_t> index = {});
  /// Removes a node or a part, and all below it.
  static Edit remove(std::string address);
  /// Copies a subtree, and places the copy after the original. References inside it point to the copied
  /// nodes. With an empty key the copy gets the next free one: "lamp2" after "lamp1".
  static Edit duplicate(std::string address, std::string key = {});
  /// Gives a node of the file another parent, or another place among its siblings. From format version
  /// 2 a part can have another parent too, by an override; it takes no index. With `keepWorld` it fails if it
  /// would have to change what a formula computes or a choice sets.
  static Edit move(std::string address, std::string parent, std::optional<std::size_t> index = {},
                   bool keepWorld = false);
  /// Gives a node another key. Every use in the open files follows; renameNode reaches closed ones too.
  static Edit rename(std::string key, std::string to);
  /// Replaces a node's definition. Its key, its children and the references to it stay.
  static Edit replace(std::string address, Value node);
  /// Adds the top-level nodes of a scene's text, such as Scene::copy returns. Keys that are in use are
  /// replaced by free ones.
  static Edit paste(std::string text, std::string parent = {}, std::optional<std::size_t> index = {});
  /// An edit that calls Workspace::undo, for use in a list of edits.
  static Edit undo();
  /// An edit that calls Workspace::redo, for use in a list of edits.
  static Edit redo();

  /// A copy of this edit that applies to a prefab rather than the scene.
  Edit in(std::string prefab) const;

  /// Parses an op such as `{"op": "remove", "address": "lamp1"}`. Fails with `bad-edit`.
  static Result<Edit> fromJson(const Value& json);
  /// The op that `fromJson` reads.
  Value toJson() const;
  /// A few words for a history: "Set position of lamp1/arm".
  std::string label() const;
};

}  // namespace diorama
