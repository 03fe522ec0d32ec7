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

/// The nodes of a text, and what is known of each by id.
struct ParsedNodes {
  NodeTable nodes;
  /// By hashOfKey.
  std::vector<std::uint32_t> keyHashes;
  /// Bits of Traits.
  std::vector<std::uint8_t> traits;
  /// The keys that were written with escapes. The others are views of the text.
  std::vector<std::unique_ptr<std::string>> decodedKeys;
};

/// A node is packed unless it has warnings, an override adds it, its key has escapes, its key, lead or tail
/// is over 255 bytes, or it has any map of nodes but one `children` that its first child's lead opens.
class NodePacker {
 public:
  /// A node whose text has not ended yet.
  struct Open {
    DefId id = kNoDef;
    DefId lastChild = kNoDef;
    EntryRange range;
    std::int32_t holder = -1;
    std::string_view key;
    /// Where its cuts start in the packer's stack.
    std::size_t firstCut = 0;
    /// Its index among the nodes that cannot be packed; -1 if it is not known to be one.
    std::int32_t misfit = -1;
  };

  explicit NodePacker(std::string_view text) : text_(text), styles_(text) {}

  /// Makes room for the nodes of this much text.
  void reserveFor(std::size_t bytes);
  /// Starts the next node, whose lead starts at `begin`. `parent` is null for the first. `key` is copied if
  /// it is not a view of the text at `keyAt`.
  Open open(Open* parent, std::int32_t holder, std::string_view key, std::size_t begin, std::size_t keyAt);
  /// Notes one of the innermost open node's maps of nodes.
  void addCut(const Cut& cut) { cuts_.push_back(cut); }
  std::size_t cutCount(const Open& node) const { return cuts_.size() - node.firstCut; }
  StyleTable& styles() { return styles_; }
  /// The parts that Fields::set names.
  void setTransform(const Open& node, const Fields& fields);
  /// Ends the innermost open node, whose range must be complete. `style` is an index of `styles()`.
  void close(Open& node, std::uint32_t style, bool warns);

  /// Takes the children of the first node of `other`, which is still open as `theirs`, as the next children
  /// of `parent`.
  void append(Open& parent, NodePacker other, const Open& theirs);
  /// If the reading stopped early, only the keys of the result mean anything.
  ParsedNodes finish() &&;

 private:
  /// What a PackedNode has no room for.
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
  /// A stack, with those of the innermost open node on top.
  std::vector<Cut> cuts_;
};

}  // namespace diorama
