/// One pass from a scene's text to its definitions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/scanner.hpp"
#include "document/document.hpp"
#include "document/read/node_packer.hpp"

namespace diorama {

inline constexpr int kMaxNodeDepth = 256;

/// What a text defines. The first node is the file or node that was asked for; those below it follow in the
/// order of the text. Keys and entries are views of that text.
struct Reading : ParsedNodes {
  FileFields file;
  /// Repeated keys of nodes are not looked for.
  std::vector<Problem> problems;

  bool failed() const;
  /// The errors, with no line or column: for a text that the user has not seen.
  Failure failure(std::string_view path = {}) const;
};

Reading readFile(std::string_view text, std::string_view path);
/// `text` is an entry: `"key": {…}` with its lead and tail. A top-level node's `depth` is 1. `version` is
/// that of the format in the file that holds it.
Reading readEntry(std::string_view text, std::string_view path, int depth, int version);

/// What is wrong with this as a node's key; "" when nothing is.
std::string keyProblem(std::string_view key);

}  // namespace diorama
