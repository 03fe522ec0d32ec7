/// How a file is laid out, so that new text can look like the old.
#pragma once

#include <string_view>

#include "core/value_writer.hpp"

namespace diorama {

struct TextStyle {
  JsonStyle style;
  /// False for a file that has all its members on one line.
  bool lines = true;
};

/// Infers the style from the start and the end of a valid text. The result holds no views of that text.
TextStyle textStyleOf(std::string_view text);

}  // namespace diorama
