/// Writes one of the inspector's fields to the selected nodes.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "inspector/sections.hpp"

namespace diorama::editor {

/// A node's place among those that one change reaches, in the order in which they were selected.
struct Rank {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// What the user did to a field, as the way from a node's own value to its new one: "Y is 3", "add 0.5",
/// "append an item". Whatever the user did not touch thus stays as each node's file has it, even where the
/// inspector shows another node's value, or one that play made.
using FieldChange = std::function<Result<Value>(const Value& own, Rank rank)>;

class FieldWriter {
 public:
  /// Notes the value that each node has now. With no node it is a field of the scene.
  FieldWriter(Stage& stage, const std::vector<NodeId>& nodes, const Field& field);

  /// Applies the change to the noted values. So in a drag, each call takes the place of the one before.
  Result<> write(const FieldChange& change);
  /// After the edits were taken back, shows again what play had made of the field.
  void restorePlayValues() const;

 private:
  struct Target {
    NodeId node;
    /// As the files have it.
    Field field;
    /// What the world shows, which differs where play has written the field.
    Value shown;
    bool written = false;
  };

  void showPlayValue(const Target& target, const Value& value) const;

  Stage& stage_;
  std::vector<Target> targets_;
};

/// Drops it from the file, so that the prefab or the default decides again.
Result<> resetField(Stage& stage, const std::vector<NodeId>& nodes, const Field& field);

}  // namespace diorama::editor
