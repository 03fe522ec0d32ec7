/// The addresses that a node would take over, or put in doubt, by taking a key that is free in its file.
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
  /// Set where `holder` is not.
  Location where;
  /// The key of the instance that a node must be below to matter; "" when it may be anywhere.
  std::string below;
  /// As AddressTrace::Lookup::partFound.
  bool partFound = false;
};

/// The file itself, and the open scene files that use it at any depth, by path.
std::vector<SourceFile*> openUsersOf(SourceFile& file);

/// Calls `visit(key, claim)` for each key that an address of `user` looks for in `document`.
void forEachKeyClaim(const FileView& user, const AddressUse& use, const Document& document,
                     const std::function<void(std::string_view, KeyClaim)>& visit);

/// Whether any address of the project, in an open file or a closed one, would matter to a new node with this
/// key at some depth below `parent`.
bool isKeyClaimed(const Editing& editing, const std::string& key, DefId parent);

/// The key under which a spawned node is saved: its own, unless another writer has given that key to a node
/// since, or Diorama numbered it and a scene that uses this file still names it.
std::string keyForSaving(const Editing& editing, const std::string& key, DefId parent);

/// Warns of the addresses that a new node will take over: those that name nothing now, and those in files
/// that this edit cannot rewrite.
void warnOfKeyClaims(const Editing& editing, const std::string& key, DefId parent);

/// Call it before a new node takes a key that the user chose. The addresses in open files that the node would
/// take from another node become canonical, and the rest bring a warning.
Result<> makeWayForKey(const Editing& editing, const std::string& key, DefId parent);
/// The same before a node moves to `parent`, since an address can name it after any instance that it is
/// below.
Result<> makeWayForMove(const Editing& editing, DefId root, DefId parent);

}  // namespace diorama
