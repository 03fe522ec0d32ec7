/// Lines and words, as the text formats have them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace diorama::model_import {

/// Lowers the ASCII letters.
std::string lowerCase(std::string_view text);

/// Takes the next line that is not blank off the front of `text`, and trims it; "" at the end.
std::string_view takeLine(std::string_view& text);
std::vector<std::string_view> wordsOf(std::string_view line);

/// The text as assimp's readers need it: with no byte order mark, indentation or blank line, and with LF at
/// the end of every line.
std::string plainLines(std::string_view text);

}  // namespace diorama::model_import
