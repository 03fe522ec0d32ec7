/// Parses a scene's text into node definitions in one pass.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/scanner.hpp"
#include "document/document.hpp"
#include "document/read/node_packer.hpp"

namespace diorama {

inline constexpr int kMaxNodeDepth = 256;
inline constexpr std::string_view kRootIsNoCell =
    R"(a root cannot be streamed; put "stream" on an instance of this file)";
inline constexpr std::string_view kRootHasNoChildren =
    R"(the root has no "children"; its children are the file's "nodes")";

/// The result of parsing a text. The first node is the file or node that was asked for; its descendants
/// follow in the order of the text. Keys and entries are views of that text.
struct Reading : ParsedNodes {
  FileFields file;
  /// The errors and warnings found. Duplicate node keys are not detected here.
  std::vector<Problem> problems;

  bool failed() const;
  /// The errors without lines and columns, for a text that the user has never seen.
  Failure failure(std::string_view path = {}) const;
};

Reading readFile(std::string_view text, std::string_view path);
/// Parses the file's own entry, in which `root` is empty and makes no node.
Reading readFileEntry(std::string_view text, std::string_view path);
/// Parses one node's entry: `"key": {…}` with its lead and tail. A top-level node's `depth` is 1. `version`
/// is the format version of the file that holds it.
Reading readEntry(std::string_view text, std::string_view path, int depth, int version);

/// Explains why this is not a valid node key; "" if it is valid.
std::string keyProblem(std::string_view key);

}  // namespace diorama
