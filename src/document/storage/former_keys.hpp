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

/// Whether the key that follows an instance in an address names a node below that instance, without a look
/// into its prefab. A present key there beats a former key in the prefab, but not a present one.
bool childComesFirst(const Document& document, DefId instance, const Document& prefab, std::string_view key);

/// The key that an entry of `was` is about: the entry without any `/__reused`.
std::string_view keyOfFormerEntry(std::string_view entry);

/// Whether a node has the key, or lists it in `was`.
bool isKeyKnown(const Document& document, std::string_view key);

/// A node other than `holder` that has had the key. It is `holder` itself when that other node is gone, and
/// kNoDef when the file records none.
DefId otherHolderOf(const Document& document, std::string_view key, DefId holder);

/// Updates `was` after a node has taken a new key. `former` is the key that it had, or "" if that is not
/// worth recording. From then on `former` finds this node, and no earlier holder.
Result<> recordRename(Document& document, DefId def, const std::string& former);

/// As Document::remove, but no address of a removed node comes to find another node by a former key, and
/// the record that a key has named two nodes does not go with one of them.
Result<> removeKeepingKeysApart(Document& document, DefId def);

}  // namespace diorama
