/// @file
/// A component's card in an inspector, as a list of widgets that any toolkit can show.
///
/// ```
/// auto widgets = game.card(node, "Fence");                       // show these
/// widgets = game.card(node, "Fence", {"field:posts", 12});       // the user typed 12: an edit, with undo
/// ```
#pragma once

#include <diorama/components.hpp>
#include <diorama/value.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

/// One row of a card.
struct Widget {
  /// A Field is bound to the file. Number, Toggle, Text and Choice are bound to the card's own state.
  enum class Kind : std::uint8_t { Label, Field, Button, Number, Toggle, Text, Choice };

  Kind kind = Kind::Label;
  /// Unique in the card, and the same from one call to the next: "field:NAME", "button:LABEL",
  /// "state:KEY" or "label:N", with "#2", "#3"… after repeats.
  std::string id{};
  /// For a Field, its name, which for an inner field of a struct is dotted, as "spare.radius".
  std::string label{};
  /// The widget's current value. A reference is a node or null.
  Value value{};
  /// What the widget holds.
  FieldType type = FieldType::Any;
  /// Whether it holds a list of that type.
  bool array = false;
  /// The range and the choices that the value may have.
  FieldOptions options{};
  bool readOnly = false;
  /// The source of a field that is a `$expr`.
  std::string expression{};
  /// Whether the node sets this field; if not, `value` is the default.
  bool isSet = false;
  /// The inner fields of a Struct. A single struct is followed in its card by a Field for each of them, and
  /// can be shown as their heading. A list of structs is one widget.
  std::vector<FieldInfo> fields{};
};

/// What the user did to a widget. An empty `widget` means that nothing happened.
struct CardEvent {
  std::string widget{};
  /// The new value; a button needs none.
  Value value{};
  /// Drops a Field from the file, so that its default or its prefab decides again.
  bool unset = false;
};

/// What an `inspector` hook draws with, in immediate mode: each call adds a widget.
class CardUi {
 public:
  virtual ~CardUi() = default;

  /// A line of text.
  virtual void label(std::string_view text) = 0;
  /// A field of the component, or an inner field by its dotted name, bound to the file. Throws ScriptError
  /// when the type has no such field.
  virtual void field(std::string_view name) = 0;
  /// Adds a button. Returns true in the one call that follows a press.
  virtual bool button(std::string_view label) = 0;
  /// A number, bound to a key of `state`. Returns its value.
  virtual double number(std::string_view key, double initial = 0, const FieldOptions& range = {}) = 0;
  /// A switch, bound to a key of `state`. Returns its value.
  virtual bool toggle(std::string_view key, bool initial = false) = 0;
  /// A line to type in, bound to a key of `state`. Returns its value.
  virtual std::string text(std::string_view key, std::string_view initial = {}) = 0;
  /// One of the choices, at first the first, bound to a key of `state`. Returns its value.
  virtual std::string choice(std::string_view key, const std::vector<std::string>& choices) = 0;
  /// An object that the game keeps by the node's address and the type, and never saves.
  virtual Value& state() = 0;
};

}  // namespace diorama
