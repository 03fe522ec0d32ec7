/// One pass from a scene's text to its definitions.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "document/document.hpp"
#include "document/entry.hpp"
#include "document/settings_reader.hpp"

namespace diorama {

inline constexpr int kMaxNodeDepth = 256;

/// What a text defines. The first definition is the file or node that was asked for; those below it
/// follow in the order of the text. Keys and entries are views of that text.
struct Reading {
  std::vector<Definition> definitions;
  std::vector<Entry> entries;
  /// Where each key stands in the text.
  std::vector<std::uint32_t> keyOffsets;
  /// Bits of Traits.
  std::vector<std::uint8_t> traits;
  /// The keys that were written with escapes.
  std::vector<std::unique_ptr<std::string>> decodedKeys;
  FileFields file;
  /// Repeated keys of nodes are not looked for.
  std::vector<Problem> problems;

  /// Maps the memory of the next nodes in one go.
  void prepareFor(std::size_t count);
  bool failed() const;
  /// The errors, with no line or column: for a text that the user has not seen.
  Failure failure(std::string_view path = {}) const;
};

Reading readFile(std::string_view text, std::string_view path);
/// `text` is an entry: `"key": {…}` with its lead and tail. A top-level node's `depth` is 1.
Reading readEntry(std::string_view text, std::string_view path, int depth);

/// What is wrong with this as a node's key; "" when nothing is.
std::string keyProblem(std::string_view key);

}  // namespace diorama
