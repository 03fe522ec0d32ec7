/// The changes of a merge that no override can express, made in copies of the cells' own files.
#pragma once

#include <diorama/merge.hpp>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "edit/merge/moved_to_cells.hpp"
#include "edit/merge/part_values.hpp"

namespace diorama::merging {

class CellEdits {
 public:
  /// The copy of a cell's file, whose nodes have the same ids. `cause` says why it has to change.
  Result<Document*> open(const Document& cell, const std::string& cause);
  /// Gives the node a key, or a free one like it. The old one goes into its `was`.
  Result<> rename(const NodeInCell& node, std::string_view key, const std::string& cause,
                  Diagnostics& warnings);
  /// `own` are the overrides in the node's definition, and the paths in the changes start at the file
  /// `scene`.
  Result<> changeFields(const NodeInCell& node, const PartOverrides& own,
                        const std::vector<ValueChange>& changes, const std::string& scene,
                        const std::string& cause);
  /// Repeats what was done to the comments of a node between two versions. One that has no place in the
  /// cell's text goes above the node.
  Result<> carryComments(const NodeInCell& node, const Entry& before, const Entry& after,
                         const std::string& cause);

  /// Those whose bytes now differ.
  std::vector<ChangedCell> changed() const;

 private:
  struct Copy {
    const Document* original = nullptr;
    std::unique_ptr<Document> document;
    std::string cause;
  };
  /// By path.
  std::map<std::string, Copy> copies_;
};

}  // namespace diorama::merging
