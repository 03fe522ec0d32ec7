/// The syntax that Godot's text files share: `[sections]`, and lines of `name = value`.
#pragma once

#include <functional>
#include <optional>

#include "godot/read/variant.hpp"

namespace diorama::godot {

/// Its calls throw Unreadable.
class TextCursor {
 public:
  /// Gives the resource for `ExtResource(ID)`, `SubResource(ID)` or `Resource(PATH)`.
  using FindResource = std::function<const Resource*(std::string_view form, const std::string& id)>;

  struct Section {
    std::string name;
    /// A dictionary.
    Variant attributes;
    int line = 0;
  };

  explicit TextCursor(std::string_view text, FindResource findResource = {});

  bool atEnd();
  /// Whether the text ends here, or goes on with one of these characters.
  bool endsBefore(std::string_view characters) {
    return atEnd() || characters.find(peek()) != std::string_view::npos;
  }
  /// Nothing if a property comes next.
  std::optional<Section> section();
  /// Reads up to and including the `=`.
  std::string propertyName();
  Variant value(int depth = 0);

  int line();
  [[noreturn]] void refuse(const std::string& cause);

 private:
  /// The next character that is no space or comment; 0 at the end.
  char peek();
  bool accept(char wanted);
  void expect(char wanted);
  [[noreturn]] void unexpected(std::string_view wanted);
  std::string_view word();
  std::string string();
  void appendEscape(std::string& text);
  std::vector<Variant> listUntil(char closing, int depth);
  Variant constructed(std::string_view type, int depth);
  Variant bytesOf(std::vector<Variant> arguments);

  std::string_view text_;
  std::size_t at_ = 0;
  FindResource findResource_;
  /// `line_` is the line of this offset.
  std::size_t counted_ = 0;
  int line_ = 1;
};

}  // namespace diorama::godot
