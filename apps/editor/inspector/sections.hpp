/// What the inspector shows for a selection, as plain data.
#pragma once

#include <string>
#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

struct Field : Widget {
  /// Dotted from the node; empty for a card's own labels, buttons and state.
  std::string path{};
  /// The type whose card this belongs to, if it does.
  std::string component{};
  /// For a string that is a path: the files that it may name, as "*.png *.jpg".
  std::string files{};
  /// What a drag of one pixel adds; 0 picks by the range.
  double step = 0;
  /// A bit for each number of a vector that differs among the selected nodes; all of them for another value.
  unsigned mixed = 0;
  bool overridden = false;
  /// How many of the structs that hold it have their headings above it.
  int depth = 0;
  /// A sentence for the tooltip, and a few words that stand below the editor.
  std::string doc{};
  std::string note{};

  bool isArgument() const { return path.starts_with("args."); }

  /// A single struct has no editor: it is the heading of its inner fields.
  bool isHeading() const { return type == FieldType::Struct && !array; }
  /// Fields of one shape differ only in what their editors show.
  bool sameShape(const Field& other) const;
};

struct Section {
  std::string title;
  std::vector<Field> fields{};
  /// Set for a component's card.
  std::string component{};

  bool sameShape(const Section& other) const;
};

/// What the nodes have in common, with the last one's values; of lists that differ, the items that all have.
/// With no node, the scene's arguments and its `env`.
std::vector<Section> sectionsOf(Stage& stage, const std::vector<NodeId>& nodes);

/// The field as this one node has it.
Field fieldOn(Stage& stage, NodeId node, const Field& field);

}  // namespace diorama::editor
