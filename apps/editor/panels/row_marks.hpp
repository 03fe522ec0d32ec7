/// What the outliner marks on a row, and that is too dear to work out at each paint.
#pragma once

#include <QString>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "prefabs/written_nodes.hpp"

namespace diorama::editor {

struct RowFacts {
  /// The node's overrides all come from prefabs or from the base, and none from the open file.
  bool inheritsOverrides = false;
  /// The open file overrides, removes or adds something below the node.
  bool changedBelow = false;
  /// What is wrong with a file that the node names; "" when nothing is.
  QString fault{};
};

class RowMarks {
 public:
  explicit RowMarks(const Stage& stage) : stage_(stage) {}

  /// Between `edited` and `paused` the answers are those from before, since new ones take a pass over the
  /// file.
  const RowFacts& factsOf(NodeId node);
  void edited() { settled_ = false; }
  void paused();

  /// The mark of Stage::display that the nodes below this one add up to.
  std::optional<Mark> markBelow(NodeId node);
  /// The display's marks or the hierarchy changed.
  void marksMoved() { marksBelow_.reset(); }

 private:
  /// The nodes that have one of a holder's overrides below them.
  const std::unordered_set<NodeId>& aboveOverrides(NodeId holder);
  QString faultOf(NodeId node);

  const Stage& stage_;
  bool settled_ = true;
  std::unordered_map<NodeId, RowFacts> facts_;
  std::unordered_map<NodeId, std::unordered_set<NodeId>> aboveOverrides_;
  std::optional<WrittenNodes> written_;
  std::optional<Diagnostics> problems_;
  std::optional<std::unordered_map<NodeId, Mark>> marksBelow_;
};

}  // namespace diorama::editor
