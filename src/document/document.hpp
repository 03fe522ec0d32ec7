/// One scene file: its bytes, the nodes that they define, and splices that leave all other bytes alone.
#pragma once

#include <cstdint>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "document/format/fields.hpp"
#include "document/storage/node_table.hpp"

namespace diorama {

/// Object keys, leading down from a node: {"overrides", "lamp3/arm", "position"}.
using FieldPath = std::vector<std::string>;

/// The key, in a choice of a variant set, that lists the choice's former names.
inline constexpr std::string_view kFormerChoicesKey = "__was";

struct VariantChoice {
  std::string name;
  std::vector<std::string> was;
  /// Its range in FileFields::choiceOverrides.
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct VariantSet {
  std::string name;
  std::vector<VariantChoice> choices;
};

/// The top level of a file, apart from `nodes` and `root`.
struct FileFields {
  /// Of the format. A file that gives none has version 1.
  int version = 1;
  Environment env;
  std::optional<CameraBlock> camera;
  /// Component type and Lua file, as written.
  std::vector<std::pair<std::string, std::string>> scripts;
  std::string guid;
  /// As written; null when absent.
  Value params;
  std::vector<VariantSet> variants;
  /// The overrides of all choices, in the order of the text. Their addresses start at the file's top level.
  std::vector<Override> choiceOverrides;

  /// The set and the choice that hold an override.
  std::pair<const VariantSet*, const VariantChoice*> choiceOf(std::size_t override) const;
};

/// Where a node goes.
struct Place {
  DefId parent = kFileDef;
  /// The address, as written, of the parent's override whose `children` take it; "" for its own.
  /// Below kFileDef it is `SET/CHOICE/ADDRESS`, for an override in a choice of a variant set.
  std::string holder;
  /// The sibling that follows it; kNoDef for the end.
  DefId before = kNoDef;
};

/// A node for an override to add.
struct AddedNode {
  /// As Place::holder.
  std::string holder;
  std::string key;
  Value node;
};

/// Enough to take splices back, byte for byte.
struct DocumentUndo;
struct FileState;
class FieldSplices;
template <class T>
class Task;

/// Each node holds its own pieces of the text, so a splice costs what that node's own text does,
/// however large the file is and however many children or siblings the node has.
class Document {
 public:
  /// Fails with every error that it can find. `path` names the file and is the base of its paths.
  static Result<std::unique_ptr<Document>> parse(std::string bytes, std::string path);
  /// The same for the `nodes` of a scene that code made. Nothing is printed or parsed. The document has no
  /// text, so it cannot be spliced or asked for its text or entries, and its locations have no line.
  static Result<std::unique_ptr<Document>> fromValue(Value nodes, std::string path);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document();

  const std::string& path() const;
  void setPath(std::string path);
  const FileFields& file() const;
  /// One more than the highest id. Until the first splice, ids follow the text, depth first.
  DefId idLimit() const { return nodes_.size(); }
  Definition operator[](DefId id) const { return nodes_[id]; }
  /// All that the node says but its transform; never null. The nodes that were parsed together and write
  /// these fields alike share one object. A splice that changes the node's own text gives it a new one.
  const std::shared_ptr<const Fields>& fields(DefId id) const { return nodes_.fields(id); }
  /// A number below `styleCount()` for the `fields` that the node was parsed with, by which to index a table
  /// of them. It is `styleCount()` itself for a node that is stored apart, as one is after a splice.
  std::uint32_t styleIndex(DefId id) const { return nodes_.styleIndex(id); }
  std::uint32_t styleCount() const { return nodes_.styleCount(); }
  /// As written, with defaults for the rest. Fields::set tells which parts are written.
  ExactTransform transform(DefId id) const { return nodes_.transform(id); }
  /// kNoDef when no live node has this key.
  DefId find(std::string_view key) const;
  /// The file's `root`, whose key is kRootKey; kNoDef when it has none.
  DefId root() const { return file().version > 1 ? find(kRootKey) : kNoDef; }
  /// Whether the root has a `prefab` or a `model`, whose parts then have addresses of this file.
  bool hasBase() const;
  /// The live node that lists `key` in `was`, or kNoDef.
  DefId findFormer(std::string_view key) const;
  /// All the live nodes that list this in `was`, ordered by their keys.
  std::vector<DefId> formerHolders(std::string_view entry) const;
  bool hasFormerKeys() const;
  /// The live nodes whose references or overrides have this segment in their address, by ascending id. The
  /// first call builds an index, which splices then keep current.
  std::vector<DefId> nodesNaming(std::string_view segment) const;
  /// The address of the override that a Definition::holder names, whether or not the node is an instance.
  std::string overrideAddress(DefId id, std::int32_t holder) const;
  /// Whether `node` is below `ancestor` in the text.
  bool isBelow(DefId node, DefId ancestor) const;
  /// The live node after `id`, depth first in text order, staying below `root`; kNoDef at the end.
  DefId nextBelow(DefId id, DefId root = kFileDef) const;
  /// The live nodes that have any of these Traits, in text order.
  std::vector<DefId> nodesWith(std::uint8_t traits) const;
  std::size_t liveNodes() const;

  /// The node's own fields as written, with no `children`, neither its own nor its overrides'.
  /// For kFileDef, the top level without `nodes` and `root`.
  Value value(DefId id) const;
  /// The same without the transform. It is made once for all the nodes that share their `fields`, and lives
  /// as long as those do.
  const Value& styleValue(DefId id) const;
  /// The node with all below it, as `fromValue` was given it; null for a document that was parsed.
  const Value* givenValue(DefId id) const;
  /// The node as written with all below it; for kFileDef, the whole file.
  Value wholeValue(DefId id) const;
  /// The node's value as text, with its comments and all below it.
  std::string sourceText(DefId id) const;
  /// The same with the comments above and after the node, as insertText takes it.
  std::string remarkedText(DefId id) const;
  /// Where the key of the longest existing start of `path` stands; the node's own key for an empty one.
  /// A segment that meets an array is an index.
  Location locate(DefId id, const FieldPath& path = {}) const;
  /// What the text alone shows: unknown fields, and fields that have no effect.
  Diagnostics warnings() const;

  /// The file's bytes, in its own encoding.
  std::string bytes() const;
  /// The node's own piece of the text, and how the file is written: for tools that compare texts. Views
  /// of the entry stay valid until the node is next spliced.
  Entry entry(DefId id) const;
  const FileState& state() const;

  // A splice that would make the file invalid fails and changes nothing.

  /// Makes the objects on the way. It does not reach into `children` or `root`: nodes have the calls below.
  Result<> set(DefId id, const FieldPath& path, const Value& value);
  /// Also drops the objects that this leaves empty, but the first `keep` segments of the path stay.
  /// Dropping an override removes the nodes that it adds. A missing field is no error.
  Result<> unset(DefId id, const FieldPath& path, std::size_t keep = 0);
  /// Changes the key of the member at `path`, such as the address of an override.
  Result<> renameField(DefId id, const FieldPath& path, std::string_view name);
  /// Several changes to the node's own text, checked once after the last.
  Result<> editFields(DefId id, const std::function<Result<>(FieldSplices&)>& edit);
  /// With kRootKey and the top level, this and `insertText` give the file a `root`. A child of the root goes
  /// to
  /// the top level, here and in `move`.
  Result<DefId> insert(const Place& place, std::string_view key, const Value& node);
  /// Inserts nodes under many parts of one instance in one splice, and returns the id of each. A node whose
  /// override has `children` already is left out, and its id is kNoDef.
  Result<std::vector<DefId>> insertFirstChildren(DefId instance, std::span<const AddedNode> added);
  /// The same from JSON text, whose comments and layout are kept and indented anew.
  Result<DefId> insertText(const Place& place, std::string_view key, std::string_view node);
  /// Takes the node's comments with it, and the `children` or override that it leaves empty.
  Result<> remove(DefId id);
  Result<> move(DefId id, const Place& place);
  /// Drops a node's `overrides`. The nodes that they add become its last children.
  Result<> dropOverrides(DefId id);
  /// Changes the key alone: no use of it, and not `was`.
  Result<> rename(DefId id, std::string_view key);
  /// Takes on a whole new text. Nodes keep their ids by key (or by `was`), and only those that differ
  /// are listed by takeTouched.
  Result<> assign(std::string bytes);

  /// The splices since the last call, as one step; null when there were none.
  std::shared_ptr<DocumentUndo> takeUndo();
  /// Takes a step back; steps go back newest first. The next takeUndo gives the step that redoes it.
  void undo(const DocumentUndo& step);
  /// Back to the document as it was parsed, with no trace of later ids. No step may have been taken.
  void revert();

  /// The nodes, each once, whose key, fields, place or life changed since the last call, by splice or
  /// undo. Of a subtree that came or went, all are listed; mere neighbours of a change are not.
  std::vector<DefId> takeTouched();
  /// The present and former keys that nodes may have lost since the last call, by splice or undo.
  std::vector<std::string> takeLostKeys();
  /// Rises with each splice and undo.
  std::uint64_t version() const;
  /// Work on another thread that reads the nodes. Before the document changes or ends, it is waited for, or
  /// dropped if it has not begun.
  Task<void>& reader() const;

 private:
  struct Text;
  friend class Splicer;
  Document();
  void indexFormerKeys();
  Value ownValue(DefId id, bool withTransform) const;

  NodeTable nodes_;
  std::unique_ptr<Text> text_;
};

}  // namespace diorama
