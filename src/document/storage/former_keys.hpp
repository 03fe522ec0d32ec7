/// What a key means in a file whose nodes list former keys, and how edits keep those lists true.
///
/// An entry of `was` is one of three things:
/// - a former key, which finds the node unless a node has it as its present key;
/// - `KEY/__reused`, which finds nothing, and records that KEY has named more than one node;
/// - any other text with a slash: the address that the node had as a part, before it was unpacked.
#pragma once

#include <string>
#include <string_view>

#include "document/document.hpp"

namespace diorama {

/// The node that a segment of an address names: the one with that key, or else one that had it.
inline DefId findKeyOrFormer(const Document& document, std::string_view key) {
  const DefId def = document.find(key);
  return def != kNoDef ? def : document.findFormer(key);
}

/// Whether the key after an instance in an address names a node added below the instance, rather than a part
/// of its prefab. An added node's current key beats a former key in the prefab, but not a current one.
bool childComesFirst(const Document& document, DefId instance, const Document& prefab, std::string_view key);

/// The key that an entry of `was` is about: the entry without any `/__reused`.
std::string_view keyOfFormerEntry(std::string_view entry);

/// Whether a node has the key, or lists it in `was`.
bool isKeyKnown(const Document& document, std::string_view key);

/// A node other than `holder` that has had the key. Returns `holder` itself if that other node was removed,
/// and kNoDef if the file records none.
DefId otherHolderOf(const Document& document, std::string_view key, DefId holder);

/// Updates `was` after a rename, so that `former` finds this node and no earlier holder of that key. `former`
/// is the old key, or "" if it need not be recorded.
Result<> recordRename(Document& document, DefId def, const std::string& former);

/// Removes a node like Document::remove, and updates `was` lists so that the removed nodes' addresses do not
/// start to find other nodes by former keys, and so that `/__reused` records are not lost with them.
Result<> removeKeepingKeysApart(Document& document, DefId def);

}  // namespace diorama
