/// Carries out one change to a Document, all or none.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "document/read/node_reader.hpp"
#include "document/splice/field_splices.hpp"
#include "document/storage/document_text.hpp"

namespace diorama {

class Splicer {
 public:
  explicit Splicer(Document& document);

  /// Commits the change, or on failure rolls it back and locates the error at `path` in node `id`.
  template <class T>
  Result<T> finish(Result<T> result, DefId id, const FieldPath& path = {}) {
    if (result) {
      commit();
    } else {
      abandon(result.error(), id, path);
    }
    return result;
  }

  Result<> set(DefId id, const FieldPath& path, const Value& value);
  Result<> unset(DefId id, const FieldPath& path, std::size_t keep);
  Result<> renameField(DefId id, const FieldPath& path, std::string_view name);
  Result<> editFields(DefId id, const std::function<Result<>(FieldSplices&)>& edit);
  /// Stores changes to a node's own text. Nothing else may have changed the node since they began.
  Result<> takeFields(DefId id, const FieldSplices& fields);
  /// Whether an entry's text is a valid node of this file, with no nodes below it.
  Result<> checkFields(std::string_view text) const;
  /// The indentation of the line at an offset in a node's own text.
  std::string marginAt(DefId id, std::size_t offset) const;

  Result<DefId> insert(const Place& place, std::string_view key, const Value& node);
  Result<std::vector<DefId>> insertFirstChildren(DefId instance, std::span<const AddedNode> added);
  Result<DefId> insertText(const Place& place, std::string_view key, std::string_view node);
  Result<> remove(DefId id);
  Result<> move(DefId id, const Place& place);
  Result<> dropOverrides(DefId id);
  Result<> rename(DefId id, std::string_view key);

  /// Replaces the document's text by that of `other`.
  void assign(const Document& other);
  void undo(const DocumentUndo& step);
  void commit();

 private:
  /// What a change to a node's own text may do.
  enum class SpliceScope : std::uint8_t {
    /// It may only add or drop an empty `children` or `root`.
    Layout,
    Fields,
    /// It may also drop maps that hold nodes.
    Nodes
  };
  /// A position between two nodes in the parent's child list. Either neighbour may have a different holder.
  struct Slot {
    DefId parent = kNoDef;
    std::int32_t holder = -1;
    DefId previous = kNoDef;
    DefId next = kNoDef;
  };

  // splicer.cpp: the undo record, and a node's own text.
  void abandon(Error& error, DefId id, const FieldPath& path);
  void store(DefId id, UnpackedNode node);
  void write(DefId id, UnpackedNode node, bool touches);
  void link(DefId id, DefId NodeHeader::* field, DefId value);
  void retext(DefId id, Draft draft);
  /// Allocates a node id. The node is not alive until it is written.
  DefId allocate(const Definition& model);
  std::string_view keep(std::string_view key);
  Result<> checkField(DefId id, const FieldPath& path) const;
  Result<> checkAlive(DefId id) const;
  FieldSplices fieldsOf(DefId id) const;
  /// Parses the changed text, and stores it if it is valid.
  Result<> rewrite(DefId id, Draft draft, SpliceScope reach);
  Result<> followHolders(DefId id, const std::map<std::int32_t, std::int32_t>& holders, SpliceScope reach);
  const TextStyle& textStyle() const { return text_.file->textStyle; }

  // node_lists.cpp: the lists of nodes.
  const ChildrenGap& childrenGapOf(DefId parent, std::int32_t holder) const;
  Result<std::int32_t> holderFor(const Place& place);
  Slot slotAt(DefId parent, std::int32_t holder, DefId before) const;
  Gap gapAt(const Slot& slot) const;
  void setGap(const Slot& slot, const Gap& gap);
  /// Keeps a `//` comment at the end of the node's tail, or of a map's first line, from swallowing the text
  /// after it.
  void guardComments(DefId id);
  void attach(DefId id, const Slot& slot);
  /// Lays a detached node out for its new place, with the comments that it had, and attaches it there.
  void reattach(DefId id, const Slot& slot, const MemberComments& memberComments);
  void unlink(DefId id);
  MemberComments detach(DefId id);
  void bury(DefId root);
  Result<> dropIfEmpty(DefId parent, std::int32_t holder);

  // node_splices.cpp: adding, removing, moving and renaming.
  Result<> checkNode(DefId id) const;
  Result<> checkNotRoot(DefId id, std::string_view verb) const;
  Result<> checkNewKey(std::string_view key);
  int depthOf(DefId id) const;
  int heightOf(DefId id) const;
  /// `body(neighbour, setting)` gives the text of the node's value.
  template <class Body>
  Result<DefId> insertWith(const Place& place, std::string_view key, const MemberComments& memberComments,
                           const Body& body);
  /// `body(margin)` gives the text of the root's value.
  template <class Body>
  Result<DefId> insertRoot(const Body& body);
  /// The first node gets `key` in place of its own, unless that is empty.
  Result<DefId> adopt(const Reading& reading, DefId root = 0, std::string_view key = {});
  void indentBelow(DefId root, std::string_view from, std::string_view to);

  // assign.cpp
  std::vector<DefId> matchNodes(const Document& other);
  std::vector<bool> findReordered(const Document& other, const std::vector<DefId>& ids) const;

  Document& document_;
  NodeTable& nodes_;
  Document::Text& text_;
  /// The document's sizes and file state when the change began, for rolling back.
  std::size_t recordCount_;
  std::size_t touchedCount_;
  DefId idCount_;
  std::shared_ptr<const FileState> file_;
  /// The node that already has a key which the splice tried to use.
  DefId clash_ = kNoDef;
};

/// A copy of an entry that owns its text.
Entry heldCopy(const Entry& entry);
/// Translates a node's parent, child and sibling links through the table `ids`.
void renumber(NodeHeader& node, const std::vector<DefId>& ids, DefId first = 0);

}  // namespace diorama
