/// Finds what the addresses in one configuration of a file name, without composing the file or its bases.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "compose/address/stack_address.hpp"
#include "compose/composed_node.hpp"

namespace diorama {

class PartFinder {
 public:
  PartFinder(Library& library, Configuration& configuration, SharedArguments arguments);
  PartFinder(const PartFinder&) = delete;
  PartFinder& operator=(const PartFinder&) = delete;

  /// The file and its bases that are scenes.
  std::span<const StackLevel> levels() const { return levels_; }
  /// A node of one level, with the opened arguments.
  NodeSite site(std::size_t level, DefId def) const;
  const Template* templateOf(std::size_t level, DefId def);

  /// The fields of a node or a part, before any override from the file itself.
  std::shared_ptr<const Fields> fieldsOf(const StackTarget& found);
  bool isInModel(const StackTarget& found);
  /// The model that a node is, or is a part of; null if there is none, or it has no parts.
  const Model* modelOf(const StackTarget& found);
  /// The arguments of an instance as its own file gives them; null for any other node.
  SharedArguments argumentsOf(const StackTarget& found);
  /// Whether the file that defines the node, or an inner one, leaves the part out.
  bool isRemoved(const StackTarget& found);
  /// Whether a node is left out because its choice is not in force.
  bool isUnchosen(const StackTarget& found) const;
  /// Whether nothing can be said of an address from that level, since it leads into a cell that has no parts.
  bool leadsIntoUnloadedCell(std::size_t level, std::string_view address);

 private:
  Library& library_;
  SharedArguments arguments_;
  std::vector<std::shared_ptr<Configuration>> configurations_;
  std::vector<StackLevel> levels_;
  std::map<std::pair<std::size_t, DefId>, std::shared_ptr<const Template>> templates_;
  /// By level and instance: whether each part that its overrides reach is removed. Empty if no override says
  /// `removed`.
  std::map<std::pair<std::size_t, DefId>, std::map<PartIndex, bool>> removedParts_;
};

}  // namespace diorama
