/// Collects nodes as the reader meets them, and makes the NodeTable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "document/read/style_table.hpp"
#include "document/storage/node_table.hpp"

namespace diorama {

/// The nodes parsed from a text, with tables indexed by node id.
struct ParsedNodes {
  NodeTable nodes;
  /// The `hashText` of each node's key.
  std::vector<std::uint32_t> keyHashes;
  /// The Traits bits of each node.
  std::vector<std::uint8_t> traits;
  /// The keys that were written with escapes. The others are views of the text.
  std::vector<std::unique_ptr<std::string>> decodedKeys;
};

/// Stores each node as a PackedNode where it can. A node does not fit if it has warnings, an override adds
/// it, its key has escapes, or its key, lead or tail is over 255 bytes. Its only map of nodes must be a
/// `children` map whose text starts with the first child's lead.
class NodePacker {
 public:
  /// A node whose text has not ended yet.
  struct Open {
    DefId id = kNoDef;
    DefId lastChild = kNoDef;
    EntryRange range;
    std::int32_t holder = -1;
    std::string_view key;
    /// The index in the packer's stack of this node's first cut.
    std::size_t firstCut = 0;
    /// The node's index among those that cannot be packed; -1 while it may still be packed.
    std::int32_t misfit = -1;
  };

  explicit NodePacker(std::string_view text) : text_(text), styles_(text) {}

  /// Makes room for the nodes of this much text.
  void reserveFor(std::size_t bytes);
  /// Starts the next node, whose lead starts at `begin`. `parent` is null for the first. `key` is copied if
  /// it is not a view of the text at `keyAt`.
  Open open(Open* parent, std::int32_t holder, std::string_view key, std::size_t begin, std::size_t keyAt);
  /// Records a map of nodes that belongs to the innermost open node.
  void addCut(const Cut& cut) { cuts_.push_back(cut); }
  std::size_t cutCount(const Open& node) const { return cuts_.size() - node.firstCut; }
  StyleTable& styles() { return styles_; }
  /// Stores the components of the node's transform that Fields::set marks as written.
  void setTransform(const Open& node, const Fields& fields);
  /// Ends the innermost open node, whose range must be complete. `style` is an index of `styles()`.
  void close(Open& node, std::uint32_t style, bool warns);

  /// Appends nodes that another thread parsed: the children of `theirs`, the still open first node of
  /// `other`, become the next children of `parent`.
  void append(Open& parent, NodePacker other, const Open& theirs);
  /// Returns the parsed nodes. If reading stopped early, only their keys are valid.
  ParsedNodes finish() &&;

 private:
  /// The extra data of a node that does not fit a PackedNode.
  struct Misfit {
    DefId id = kNoDef;
    std::int32_t holder = -1;
    std::string_view key;
    Entry entry;
  };

  void markMisfit(Open& node);
  void prefaultFor(std::size_t count);

  std::string_view text_;
  PackedNodes packed_;
  ParsedNodes out_;
  StyleTable styles_;
  std::vector<Misfit> misfits_;
  /// A stack of cuts, with those of the innermost open node on top.
  std::vector<Cut> cuts_;
};

}  // namespace diorama
