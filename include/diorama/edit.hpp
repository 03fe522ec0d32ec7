/// The one vocabulary of changes to a scene, shared by programs, the command line, the bridge and the editor.
#pragma once

#include <cstdint>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace diorama {

/// ```
/// scene.edit(Edit::set("lamp1/arm", "position", Vec3(0, 3, 0)));
/// scene.edit(Edit::set("bulb", "material.color", "#fc0").in("lamp.scene.json"));
/// ```
/// Addresses and paths start from the file that is edited. A value may hold live nodes, which are written
/// as references. A parent of "" is the top level; an index counts the siblings that the same file defines
/// there, so parts are not counted, and none means the end.
struct Edit {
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
  std::string address{};
  std::string field{};
  std::string key{};
  std::string to{};
  /// The field's value, or the node's definition.
  Value value{};
  /// Scene text for Paste. For Add, the definition as text, in place of `value`; its comments are kept.
  std::string text{};
  std::string parent{};
  std::optional<std::size_t> index{};
  bool keepWorld = false;
  /// A prefab that the scene uses, by its path from the scene's folder; "" for the scene itself.
  std::string file{};

  /// `field` is dotted, and a number in it picks an item of an array. Inside an instance this writes an
  /// override. The address "/" is the file itself, for `env`, `camera` and `scripts`.
  static Edit set(std::string address, std::string field, Value value);
  /// Drops a field or reverts its override. The field "removed" brings a removed part back.
  static Edit unset(std::string address, std::string field);
  /// With an empty key, one is made from the node's source: "box", "box2".
  static Edit add(std::string key, Value node, std::string parent = {},
                  std::optional<std::size_t> index = {});
  static Edit remove(std::string address);
  /// The copy follows the original. With an empty key it gets the next free one: "lamp2" after "lamp1".
  static Edit duplicate(std::string address, std::string key = {});
  static Edit move(std::string address, std::string parent, std::optional<std::size_t> index = {},
                   bool keepWorld = false);
  /// Every use in the open files follows.
  static Edit rename(std::string key, std::string to);
  /// Swaps a node's definition. Its key, its children and the references to it stay.
  static Edit replace(std::string address, Value node);
  /// Adds the top-level nodes of a scene's text, such as Scene::copy gives. Keys in use become free ones.
  static Edit paste(std::string text, std::string parent = {}, std::optional<std::size_t> index = {});
  static Edit undo();
  static Edit redo();

  /// The same edit, made to a prefab.
  Edit in(std::string prefab) const;

  /// From an op such as `{"op": "remove", "address": "lamp1"}`; fails with `bad-edit`.
  static Result<Edit> fromJson(const Value& json);
  Value toJson() const;
  /// A few words for a history: "Set position of lamp1/arm".
  std::string label() const;
};

}  // namespace diorama
