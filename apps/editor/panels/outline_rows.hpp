/// The outliner's rows. A row is only an id and a depth: its text and marks are read when it is painted.
#pragma once

#include <QString>
#include <diorama/scene.hpp>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace diorama::editor {

struct OutlineRow {
  /// For an absent node, its parent.
  NodeId node;
  int depth = 0;
  /// Its place in `absentChildren`, or -1 for a live node.
  int absent = -1;

  bool live() const { return absent < 0; }
};

class OutlineRows {
 public:
  /// It starts with the rows that were open when the scene's file was last shown.
  explicit OutlineRows(Scene scene);
  /// Stores which rows are open, in the user's settings.
  void remember() const;

  int size() const { return static_cast<int>(rows_.size()); }
  const OutlineRow& operator[](int row) const { return rows_[static_cast<std::size_t>(row)]; }
  /// The greatest depth of any row.
  int deepest() const;
  /// -1 when it has no row.
  int find(NodeId node) const;

  /// Reads the hierarchy again, as far as it is expanded.
  void reload();
  bool expandable(int row) const;
  bool expanded(int row) const { return expanded_.contains((*this)[row].node); }
  void setExpanded(int row, bool expanded);
  /// Expands a node's ancestors, and returns its row.
  int reveal(NodeId node);

  /// Lists the nodes whose name holds the text or that have it as a tag, in place of the tree.
  void search(const QString& text);
  bool searching() const { return !text_.isEmpty(); }
  /// Looks on for a few milliseconds. False once it has seen everything, or found enough.
  bool searchFurther();

 private:
  void append(NodeId parent, int depth, std::vector<OutlineRow>& rows) const;
  void open(NodeId node) { expanded_[node] = scene_.world().address(node); }
  /// Opens the rows again whose nodes have come back with a cell.
  void followCells();

  Scene scene_;
  std::vector<OutlineRow> rows_;
  mutable std::optional<int> deepest_;
  /// Each with its address.
  std::unordered_map<NodeId, std::string> expanded_;
  /// The addresses of the open rows whose cells are not loaded.
  std::set<std::string> awaited_;
  /// The scene's root, which is expanded when it first appears.
  NodeId root_;
  QString text_;
  /// The top-level nodes that the search has yet to enter, last first.
  std::vector<NodeId> unsearched_;
};

}  // namespace diorama::editor
