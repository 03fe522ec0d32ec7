/// The private state of a Document.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/jobs.hpp"
#include "core/utf8.hpp"
#include "document/document.hpp"
#include "document/encoding.hpp"
#include "document/splice/member_spans.hpp"
#include "document/splice/text_style.hpp"
#include "document/storage/entry.hpp"
#include "document/storage/key_table.hpp"
#include "document/storage/segment_index.hpp"

namespace diorama {

inline std::span<const std::string> formerKeysOf(const Definition& definition) {
  if (!definition.alive || !definition.fields->rare) return {};
  return definition.fields->rare->was;
}

/// What belongs to the file as a whole.
struct FileState {
  FileFields fields;
  Encoding encoding = Encoding::Utf8;
  TextStyle textStyle;
};

struct DocumentUndo {
  /// A node as it was before one change to it.
  struct Record {
    DefId id = kNoDef;
    UnpackedNode node;
    /// Whether Document::takeTouched lists the change.
    bool touches = false;
  };
  /// The nodes as they were before each change, oldest first.
  std::vector<Record> records;
  /// The former file state; null if it did not change.
  std::shared_ptr<const FileState> file;
};

/// Lines and columns, counted when the first is asked for and kept until the text changes.
struct PositionCache {
  /// The position at which each node's text starts.
  std::vector<TextPosition> starts;
  /// The positions at which a node's own text resumes after each ChildrenGap.
  std::unordered_map<DefId, std::vector<TextPosition>> resumes;

  /// Cached for the node that was asked about last: its text, positions within that text, and its objects'
  /// members.
  DefId node = kNoDef;
  Entry entry;
  std::map<std::size_t, TextPosition> marks;
  std::unordered_map<std::size_t, MemberSpans> memberSpans;
};

struct Document::Text {
  std::string path;
  /// The text as first parsed. Entries and keys that never changed are views of it.
  std::string source;
  /// Storage for keys that are not views of `source`. Like the views, they last as long as the document.
  std::vector<std::unique_ptr<std::string>> decodedKeys;
  std::set<std::string, std::less<>> laterKeys;

  /// In place of `source`, for Document::fromValue: what was given, each node in it by DefId, and its
  /// warnings.
  Value givenNodes;
  std::vector<const Value*> givenValues;
  Diagnostics givenWarnings;

  std::shared_ptr<const FileState> file;
  /// The Traits bits by DefId; zero for a node that is not alive.
  std::vector<std::uint8_t> traits;
  KeyTable keys;
  std::multimap<std::string, DefId, std::less<>> formerKeys;
  /// Null until Document::nodesNaming is first called.
  std::unique_ptr<SegmentIndex> segments;
  /// How many live nodes have warnings.
  std::size_t warners = 0;

  DocumentUndo undoRecord;
  std::vector<DefId> touched;
  std::vector<std::string> lostKeys;
  std::uint64_t version = 0;

  /// Guards the two caches that `const` calls fill.
  std::mutex cacheMutex;
  std::unique_ptr<PositionCache> positions;
  /// The copies of text that Document::entry has given out for packed nodes with children.
  std::unordered_map<DefId, Entry> parentEntries;

  /// See Document::reader.
  Task<void> reader;

  /// Calls `emit(piece, node, childrenGaps passed)` for each piece of the entry of `id` and of those below
  /// it. With `insideBraces` it leaves out the key and the braces, which for the root stand in the file's
  /// entry.
  template <class Emit>
  static void walk(const NodeTable& nodes, DefId id, const Emit& emit, bool insideBraces = false) {
    DefId child = nodes[id].firstChild;
    const auto walkChildren = [&](std::int32_t holder) {
      for (; child != kNoDef && nodes[child].holder == holder; child = nodes[child].next)
        walk(nodes, child, emit, holder == kRootHolder);
    };
    const UnpackedNode* const unpacked = nodes.unpacked(id);
    if (unpacked == nullptr) {
      const auto [before, after] = nodes.textAroundChildren(id);
      emit(before, id, 0);
      if (child == kNoDef) return;
      walkChildren(-1);
      return emit(after, id, 1);
    }
    const Entry& entry = unpacked->entry;
    std::size_t from = insideBraces ? entry.valueAt() + 1 : 0;
    std::size_t passed = 0;
    for (const ChildrenGap& childrenGap : entry.childrenGaps()) {
      emit(entry.text.substr(from, childrenGap.filler - from), id, passed++);
      walkChildren(childrenGap.holder);
      from = childrenGap.filler + 1;
    }
    emit(entry.text.substr(from, insideBraces ? entry.valueEnd - 1 - from : std::string_view::npos), id,
         passed);
  }

  /// Returns the position cache, switched to this node. The caller must hold the mutex.
  PositionCache& positionsIn(const NodeTable& nodes, DefId id);
  /// The location of an offset in the entry of the cache's current node.
  Location locationAt(std::size_t offset) const;
};

}  // namespace diorama
