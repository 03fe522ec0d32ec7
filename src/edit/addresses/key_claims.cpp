#include "edit/addresses/key_claims.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "edit/addresses/closed_users.hpp"

namespace diorama {
namespace {

/// Returns whether the search is over. So do the functions that take one.
using ClaimVisitor = std::function<bool(KeyClaim)>;

bool searchOpenClaims(const FileView& view, std::span<SourceFile* const> users, const std::string& key,
                      const ClaimVisitor& visit) {
  FileReadings readings(view.library());
  for (SourceFile* file : users) {
    for (const DefId def : file->document->nodesNaming(key)) {
      for (const AddressUse& use :
           addressUsesNaming(*file, def, key, overridesMayReach(*file, view.file()))) {
        bool over = false;
        forEachKeyClaim(readings, *file, use, view.document(), [&](std::string_view sought, KeyClaim claim) {
          over = over || (sought == key && visit(std::move(claim)));
        });
        if (over) return true;
      }
    }
  }
  return false;
}

/// In the files of linked workspaces, such as an editor's other tabs, with their unsaved edits.
bool searchLinkedClaims(const Editing& editing, const std::string& key, const ClaimVisitor& visit) {
  const WorkspaceState& state = editing.changes.workspace();
  if (!state.group) return false;
  return std::ranges::any_of(*state.group, [&](const WorkspaceState* member) {
    SourceFile* twin = member != &state ? member->library().find(editing.view.file().path) : nullptr;
    if (twin == nullptr || !twin->document) return false;
    std::vector<SourceFile*> users = openUsersOf(*twin);
    std::erase_if(users, [&](const SourceFile* user) { return state.library().find(user->path) != nullptr; });
    return searchOpenClaims({member->library(), *twin}, users, key, [&](KeyClaim claim) {
      claim.where = std::exchange(claim.holder, nullptr)->document->locate(claim.use.def, claim.use.at);
      return visit(std::move(claim));
    });
  });
}

/// For a node that comes to stand below `parent` with this key. If a node has the key, it is the one that
/// moves.
bool searchClaims(const Editing& editing, const std::string& key, DefId parent, const ClaimVisitor& visit) {
  const Document& document = editing.view.document();
  const DefId moving = document.find(key);
  const ClaimVisitor visitIfMet = [&](KeyClaim claim) {
    const DefId scope = claim.below.empty() ? kFileDef : document.find(claim.below);
    if (scope == kNoDef || (moving != kNoDef && document.isBelow(moving, scope))) return false;
    return (scope == parent || document.isBelow(parent, scope)) && visit(std::move(claim));
  };
  const std::vector<SourceFile*> users = openUsersOf(editing.view.file());
  const auto visitInBase = [&](const Location& where) { return visit({.where = where}); };
  return searchOpenClaims(editing.view, users, key, visitIfMet) ||
         (moving == kNoDef && std::ranges::any_of(baseReferencesTo(editing.view, key), visitInBase)) ||
         searchLinkedClaims(editing, key, visitIfMet) ||
         std::ranges::any_of(ClosedUsers::of(editing, users).claimsOn(key), visitIfMet);
}

std::vector<KeyClaim> claimsOnKey(const Editing& editing, const std::string& key, DefId parent) {
  std::vector<KeyClaim> claims;
  searchClaims(editing, key, parent, [&](KeyClaim claim) {
    claims.push_back(std::move(claim));
    return false;
  });
  return claims;
}

/// Whether the edit can keep the address leading where it leads.
bool canKeepClaim(const Editing& editing, const KeyClaim& claim) {
  if (claim.holder == nullptr) return false;
  const bool mayChange =
      claim.holder == &editing.view.file() || checkAllowed(editing.changes.workspace(), claim.holder->path);
  return mayChange && claim.resolves;
}

/// Whether the address is on a node that was added since the last save, and waits for a key that no node has
/// had: one of several edits that build a scene, in whatever order.
bool isForwardReference(const Editing& editing, const KeyClaim& claim, const std::string& key) {
  const FileRecord& record = editing.record();
  return claim.holder != nullptr && claim.holder->record &&
         claim.holder->record->freshKeys.contains((*claim.holder->document)[claim.use.def].key) &&
         !record.freshKeys.contains(key) && !record.retiredKeys.contains(key);
}

void warnOfLostClaims(const Editing& editing, const std::string& key, std::span<const KeyClaim> claims) {
  if (editing.warnings == nullptr) return;
  std::set<std::tuple<std::string, int, int>> told;
  for (const KeyClaim& claim : claims) {
    if (claim.partFound || canKeepClaim(editing, claim) || isForwardReference(editing, claim, key)) continue;
    const Location where =
        claim.holder != nullptr ? claim.holder->document->locate(claim.use.def, claim.use.at) : claim.where;
    if (!told.emplace(where.file, where.line, where.column).second) continue;
    editing.warnings->push_back(
        {Severity::Warning, "reused-key", where,
         fmt::format("this {} did not lead to the node that is now {} in {}, but does from now on; if it was "
                     "written for another node, correct it or delete it",
                     claim.use.isOverride ? "override" : "reference", quote(key),
                     fileNameOf(editing.view.file().path))});
  }
}

void warnOfShadowingNodes(const Editing& editing, const std::string& key) {
  if (editing.warnings == nullptr || editing.view.document().find(key) != kNoDef) return;
  for (const Location& where : nodesShadowing(editing, key)) {
    editing.warnings->push_back({Severity::Warning, "shadowed-key", where,
                                 fmt::format("in this variant this node hides the new {} of {}, and takes "
                                             "the references to it; rename one of the two",
                                             quote(key), fileNameOf(editing.view.file().path))});
  }
}

/// A canonical address, spelt so that it still reaches the base's node once the variant has that key too.
std::string pastVariant(const FileView& view, std::string address, const Document& variant,
                        const std::string& key) {
  if (!variant.hasBase() || variant.find(key) != kNoDef) return address;
  AddressTrace trace;
  view.trace(address, trace);
  const auto asked = std::ranges::find_if(trace.lookups, [&](const AddressTrace::Lookup& lookup) {
    return lookup.document == &variant && lookup.key == key && lookup.below == kFileDef;
  });
  if (asked == trace.lookups.end()) return address;
  // Each variant on the way has passed the key on to its base.
  std::string roots;
  for (auto lookup = trace.lookups.begin(); lookup <= asked; ++lookup) {
    if (lookup->key.data() == asked->key.data() && lookup->below == kFileDef)
      roots.append(kRootKey).append("/");
  }
  return address.insert(asked->key.data() - address.data(), roots);
}

}  // namespace

std::vector<Location> baseReferencesTo(const FileView& variant, const std::string& key) {
  std::vector<Location> places;
  if (!variant.document().hasBase()) return places;
  for (const SourceFile* base : variant.library().standard(variant.file()).bases) {
    if (!base->document) continue;
    for (const DefId def : base->document->nodesNaming(key)) {
      for (const AddressUse& use : addressUsesNaming(*base, def, key, false)) {
        if (use.at.back() == "$ref" && use.address.substr(0, use.address.find('/')) == key)
          places.push_back(base->document->locate(def, use.at));
      }
    }
  }
  return places;
}

std::vector<SourceFile*> openUsersOf(SourceFile& file) {
  std::vector<SourceFile*> users{&file};
  std::set<const SourceFile*> seen{&file};
  for (std::size_t i = 0; i < users.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
    for (SourceFile* user : users[i]->users) {
      if (user->document && seen.insert(user).second) users.push_back(user);
    }
  }
  std::ranges::sort(users, {}, &SourceFile::path);
  return users;
}

void forEachKeyClaim(FileReadings& readings, SourceFile& user, const AddressUse& use,
                     const Document& document, const std::function<void(std::string_view, KeyClaim)>& visit) {
  AddressTrace trace;
  for (const FileReading* reading : readings.at(user, use.def, use.at, use.address)) {
    trace.clear();
    const bool resolves =
        static_cast<bool>(traceThroughChoices(viewFor(reading->view, use), use.address, trace));
    for (const AddressTrace::Lookup& lookup : trace.lookups) {
      if (lookup.document != &document) continue;
      // Every node of a variant is below its root.
      const bool isAtRoot = lookup.below == document.root();
      if (isAtRoot && lookup.partFound) continue;
      const std::string below(lookup.below == kFileDef || isAtRoot ? "" : document[lookup.below].key);
      visit(lookup.key, {&user, use, {}, below, lookup.partFound, resolves});
    }
  }
}

bool isVariantOf(Library& library, SourceFile& file, const SourceFile& base) {
  return file.document->hasBase() && std::ranges::count(library.standard(file).bases, &base) > 0;
}

std::vector<Location> nodesShadowing(const Editing& editing, const std::string& key,
                                     const SourceFile* except) {
  Library& library = editing.view.library();
  SourceFile& file = editing.view.file();
  const std::vector<SourceFile*> users = openUsersOf(file);
  std::vector<Location> places = ClosedUsers::of(editing, users).variantNodesWith(key);
  for (SourceFile* user : users) {
    const DefId def = user != &file && user != except ? user->document->find(key) : kNoDef;
    if (def == kNoDef || def == user->document->root() || !isVariantOf(library, *user, file)) continue;
    if (except == nullptr || !isVariantOf(library, *user, *except))
      places.push_back(user->document->locate(def));
  }
  return places;
}

bool isKeyClaimed(const Editing& editing, const std::string& key, DefId parent) {
  return searchClaims(editing, key, parent, [](const KeyClaim& /*claim*/) { return true; });
}

std::string keyForSaving(const Editing& editing, const std::string& key, DefId parent) {
  const auto isTaken = [&](const std::string& wanted) { return editing.keyTaken(wanted, parent); };
  if (editing.view.document().find(key) != kNoDef) return freeKey(key, isTaken);
  if (!key.starts_with("entity-") && !key.starts_with("instance-")) return key;
  // The scene's own file may refer to the spawned node itself, and its other addresses were avoided by the
  // spawn.
  const auto isOutside = [&](const KeyClaim& claim) { return claim.holder != &editing.view.file(); };
  if (!searchClaims(editing, key, parent, isOutside)) return key;
  return freeKey(key, isTaken);
}

void warnOfKeyClaims(const Editing& editing, const std::string& key, DefId parent) {
  warnOfLostClaims(editing, key, claimsOnKey(editing, key, parent));
}

Result<> makeWayForKey(const Editing& editing, const std::string& key, DefId parent) {
  const std::vector<KeyClaim> claims = claimsOnKey(editing, key, parent);
  warnOfLostClaims(editing, key, claims);
  warnOfShadowingNodes(editing, key);
  const Respelling canonical = [&](const FileView& view, const std::string& address) {
    const Target target = hasSegment(address, key) ? view.resolve(address) : Target{};
    return target ? pastVariant(view, view.address(target), editing.view.document(), key) : address;
  };
  std::set<std::tuple<const SourceFile*, DefId, FieldPath>> seen;
  FileReadings readings(editing.view.library());
  std::vector<AddressChange> changes;
  for (const KeyClaim& claim : claims) {
    if (!canKeepClaim(editing, claim) || !seen.emplace(claim.holder, claim.use.def, claim.use.at).second) {
      continue;
    }
    if (addAddressChange(readings, *claim.holder, claim.use, canonical, changes)) continue;
    KeyClaim lost = claim;
    lost.resolves = false;
    warnOfLostClaims(editing, key, {&lost, 1});
  }
  return applyAddressChanges(editing.changes, changes);
}

Result<> makeWayForMove(const Editing& editing, DefId root, DefId parent) {
  const Document& document = editing.view.document();
  bool entersInstance = false;
  for (DefId above = parent; above != kFileDef; above = document[above].parent) {
    entersInstance = entersInstance || (document[above].fields->instance && !document.isBelow(root, above));
  }
  Result<> result;
  for (DefId def = root; entersInstance && result && def != kNoDef; def = document.nextBelow(def, root)) {
    result = makeWayForKey(editing, std::string(document[def].key), parent);
  }
  return result;
}

}  // namespace diorama
