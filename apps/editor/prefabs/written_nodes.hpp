/// Nodes as the text of the scene's own file has them, with the `overrides` that World::definition leaves
/// out.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

/// Making one takes a pass over the text, and it holds until the next edit. A node then costs its own text.
class WrittenNodes {
 public:
  explicit WrittenNodes(const Stage& stage);

  /// Null for a node that this file does not define.
  Value of(NodeId node) const;
  /// The key that stands at a place in the node's text; "" for a place elsewhere.
  std::string keyAt(NodeId node, const Location& where) const;

 private:
  /// The text from a place on; empty for a place in another file.
  std::string_view from(const Location& where) const;
  /// The node's text, with its braces.
  std::string_view textOf(NodeId node) const;

  const World& world_;
  std::string path_;
  std::string text_;
  std::vector<std::size_t> lineStarts_;
};

}  // namespace diorama::editor
