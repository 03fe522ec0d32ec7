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
/// there, so parts are not counted, and none means the end.
struct Edit {
  /// One for each of the functions below.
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
  /// For Set and Unset.
  std::string field{};
  /// The new node's key; for Rename, the old one.
  std::string key{};
  /// For Rename, the new key.
  std::string to{};
  /// The field's value, or the node's definition.
  Value value{};
  /// Scene text for Paste. For Add, the definition as text, in place of `value`; its comments are kept.
  std::string text{};
  /// For Add, Move and Paste.
  std::string parent{};
  /// For Add, Move and Paste.
  std::optional<std::size_t> index{};
  /// For Move: the node keeps its world transform, not its local one.
  bool keepWorld = false;
  /// A prefab that the scene uses, by its path from the scene's folder; "" for the scene itself.
  std::string file{};

  /// Sets a field.
  /// `field` is dotted, and a number in it picks an item of an array. Inside an instance this writes an
  /// override. The address "/" is the file itself, for `env`, `camera` and `scripts`.
  static Edit set(std::string address, std::string field, Value value);
  /// Drops a field or reverts its override. The field "removed" brings a removed part back.
  static Edit unset(std::string address, std::string field);
  /// Adds a node. With an empty key, one is made from the node's source: "box", "box2".
  static Edit add(std::string key, Value node, std::string parent = {},
                  std::optional<std::size_t> index = {});
  /// Removes a node or a part, and all below it.
  static Edit remove(std::string address);
  /// Copies a subtree; references inside it follow the copy.
  /// The copy follows the original. With an empty key it gets the next free one: "lamp2" after "lamp1".
  static Edit duplicate(std::string address, std::string key = {});
  /// Gives a node of the file another parent, or another place among its siblings.
  static Edit move(std::string address, std::string parent, std::optional<std::size_t> index = {},
                   bool keepWorld = false);
  /// Gives a node another key. Every use in the open files follows; renameNode reaches closed ones too.
  static Edit rename(std::string key, std::string to);
  /// Swaps a node's definition. Its key, its children and the references to it stay.
  static Edit replace(std::string address, Value node);
  /// Adds the top-level nodes of a scene's text, such as Scene::copy gives. Keys in use become free ones.
  static Edit paste(std::string text, std::string parent = {}, std::optional<std::size_t> index = {});
  /// As Workspace::undo, for a list of edits.
  static Edit undo();
  /// As Workspace::redo, for a list of edits.
  static Edit redo();

  /// The same edit, made to a prefab.
  Edit in(std::string prefab) const;

  /// From an op such as `{"op": "remove", "address": "lamp1"}`; fails with `bad-edit`.
  static Result<Edit> fromJson(const Value& json);
  /// The op that `fromJson` reads.
  Value toJson() const;
  /// A few words for a history: "Set position of lamp1/arm".
  std::string label() const;
};

}  // namespace diorama
