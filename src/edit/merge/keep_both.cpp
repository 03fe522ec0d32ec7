#include "edit/merge/keep_both.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/identity.hpp"

namespace diorama::merging {
namespace {

/// The guest's nodes whose key the host has for another node, where both sides gave that key out anew.
std::vector<DefId> nodesWithSharedKeys(const Document& base, const Document& host, const Document& guest) {
  std::vector<DefId> hostMatch = matchVersions(base, host);
  std::vector<DefId> guestMatch = matchVersions(base, guest);
  unmatchReplaced(base, host, hostMatch);
  unmatchReplaced(base, guest, guestMatch);
  const std::vector<DefId> twins = findTwins({host, hostMatch}, {guest, guestMatch});
  std::vector<DefId> found;
  for (DefId id = 1; id < guest.idLimit(); ++id) {
    const std::string_view key = guest[id].key;
    const auto hadKey = [&](DefId old) { return old != kNoDef && base[old].key == key; };
    const DefId rival = hadKey(guestMatch[id]) ? kNoDef : host.find(key);
    if (rival == kNoDef || twins[id] != kNoDef || hadKey(hostMatch[rival])) continue;
    if (guestMatch[id] == kNoDef || guestMatch[id] != hostMatch[rival]) found.push_back(id);
  }
  return found;
}

}  // namespace

Result<Diagnostics> giveFreeKeys(const BySide<Document*>& documents, Addresses& addresses,
                                 const std::string& path) {
  Document& guest = *documents[kGuest];
  std::map<DefId, std::string> keys;
  std::set<std::string> chosen;
  const auto taken = [&](const std::string& key) {
    return chosen.contains(key) || std::ranges::any_of(documents, [&](const Document* document) {
             return isKeyKnown(*document, key) || !document->nodesNaming(key).empty();
           });
  };
  for (const DefId id : nodesWithSharedKeys(*documents[kBase], *documents[kHost], guest))
    chosen.insert(keys[id] = freeKey(guest[id].key, taken));

  Result<> result = addresses.followRenames(
      guest, [&](DefId id) { return keys.contains(id) ? std::string_view(keys.at(id)) : ""; });
  Diagnostics warnings;
  for (const auto& [id, key] : keys) {
    const std::string old(guest[id].key);
    Value was = guest.value(id)["was"];
    was.push(old);
    if (result) result = guest.rename(id, key);
    if (result) result = guest.set(id, {"was"}, was);
    warnings.push_back({Severity::Warning,
                        "key-changed",
                        {path},
                        fmt::format("their {0} has the key {1}, since ours has {0} too; in other files, {0} "
                                    "means ours, and `diorama uses` lists those places",
                                    quote(old), quote(key))});
  }
  return result.map([&] { return std::move(warnings); });
}

}  // namespace diorama::merging
