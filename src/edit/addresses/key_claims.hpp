/// Finds the addresses that a node would capture, or make ambiguous, by taking a key that is free in its
/// file.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "edit/addresses/address_rewrite.hpp"
#include "edit/edits/editing.hpp"

namespace diorama {

/// An address that looks for a key in a file.
struct KeyClaim {
  /// The file that holds the address; null unless it is open in the edit's own workspace.
  SourceFile* holder = nullptr;
  AddressUse use;
  /// The address's location, set only when `holder` is null.
  Location where;
  /// The key of the instance that a new node must be below to affect the address; "" if it may be anywhere.
  std::string below;
  /// Whether the address already finds a part of `below`, which a new node cannot capture.
  bool partFound = false;
  /// Whether the address leads to a node now.
  bool resolves = false;
};

/// The file itself and the open scene files that use it at any depth, sorted by path.
std::vector<SourceFile*> openUsersOf(SourceFile& file);

/// Calls `visit(key, claim)` for each key that an address of `user` looks for in `document`, in any reading.
void forEachKeyClaim(FileReadings& readings, SourceFile& user, const AddressUse& use,
                     const Document& document, const std::function<void(std::string_view, KeyClaim)>& visit);

/// The references in the bases of a variant that name this key. They are looked up in the variant first.
std::vector<Location> baseReferencesTo(const FileView& variant, const std::string& key);

/// Whether `base` is among the bases of `file`, at any distance.
bool isVariantOf(Library& library, SourceFile& file, const SourceFile& base);
/// The nodes of the file's variants, open or closed, that would shadow a node of the file with this key.
/// Those of `except`, and of its variants, do not count.
std::vector<Location> nodesShadowing(const Editing& editing, const std::string& key,
                                     const SourceFile* except = nullptr);

/// Whether a new node with this key, at any depth below `parent`, would affect an address of the project, in
/// an open file or a closed one.
bool isKeyClaimed(const Editing& editing, const std::string& key, DefId parent);

/// The key under which a spawned node is saved. That is its own key, unless another writer has since given
/// the key to a node, or Diorama generated it and a scene that uses this file still names it.
std::string keyForSaving(const Editing& editing, const std::string& key, DefId parent);

/// Warns of the addresses that a new node will capture: those that name nothing now, and those in files that
/// this edit cannot rewrite.
void warnOfKeyClaims(const Editing& editing, const std::string& key, DefId parent);

/// Call it before a new node takes a key that the user chose. Addresses in open files that the node would
/// capture from another node are rewritten in canonical form; the others get a warning.
Result<> makeWayForKey(const Editing& editing, const std::string& key, DefId parent);
/// Like `makeWayForKey`, before a subtree moves to `parent`: an address can name a node after any instance
/// that the node is below, so a move can capture addresses too.
Result<> makeWayForMove(const Editing& editing, DefId root, DefId parent);

}  // namespace diorama
