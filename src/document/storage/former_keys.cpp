#include "document/storage/former_keys.hpp"

#include <algorithm>
#include <map>

#include "document/storage/document_text.hpp"

namespace diorama {
namespace {

constexpr std::string_view kReusedSuffix = "/__reused";

std::string reusedEntry(std::string_view key) { return std::string(key).append(kReusedSuffix); }

/// Changes a node's `was`: `gone` leaves it, and `added` joins it unless it is "".
Result<> changeFormerKeys(Document& document, DefId def, std::string_view gone, const std::string& added) {
  const std::span<const std::string> before = formerKeysOf(document[def]);
  std::vector<std::string> keys(before.begin(), before.end());
  std::erase(keys, gone);
  if (!added.empty() && std::ranges::count(keys, added) == 0) keys.push_back(added);
  if (std::ranges::equal(keys, before)) return {};
  if (keys.empty()) return document.unset(def, {"was"});
  return document.set(def, {"was"}, Value::Array(keys.begin(), keys.end()));
}

/// Stops a former key from finding any node but `keeper`.
Result<> retireFormerKey(Document& document, const std::string& key, DefId keeper) {
  Result<> result;
  for (const DefId holder : document.formerHolders(key)) {
    if (result && holder != keeper) result = changeFormerKeys(document, holder, key, reusedEntry(key));
  }
  return result;
}

}  // namespace

bool childComesFirst(const Document& document, DefId instance, const Document& prefab, std::string_view key) {
  if (document[instance].firstChild == kNoDef || prefab.find(key) != kNoDef) return false;
  const DefId child = document.find(key);
  return child != kNoDef && document.isBelow(child, instance);
}

std::string_view keyOfFormerEntry(std::string_view entry) {
  if (entry.ends_with(kReusedSuffix)) entry.remove_suffix(kReusedSuffix.size());
  return entry;
}

bool isKeyKnown(const Document& document, std::string_view key) {
  return findKeyOrFormer(document, key) != kNoDef ||
         (document.hasFormerKeys() && document.findFormer(reusedEntry(key)) != kNoDef);
}

DefId otherHolderOf(const Document& document, std::string_view key, DefId holder) {
  if (!document.hasFormerKeys()) return kNoDef;
  for (const DefId other : document.formerHolders(key)) {
    if (other != holder) return other;
  }
  const std::vector<DefId> marked = document.formerHolders(reusedEntry(key));
  const auto other = std::ranges::find_if(marked, [&](DefId def) { return def != holder; });
  if (other != marked.end()) return *other;
  return marked.empty() ? kNoDef : holder;
}

Result<> recordRename(Document& document, DefId def, const std::string& former) {
  return (former.empty() ? Result<>{} : retireFormerKey(document, former, def)).and_then([&] {
    return changeFormerKeys(document, def, document[def].key, former);
  });
}

Result<> removeKeepingKeysApart(Document& document, DefId def) {
  if (!document.hasFormerKeys() || def >= document.idLimit() || !document[def].alive) {
    return document.remove(def);
  }
  // Each key that a removed node has had, and the node that it finds before the removal.
  std::map<std::string, DefId> owners;
  const auto note = [&](std::string_view key) {
    if (key.find('/') == std::string_view::npos) owners.emplace(key, findKeyOrFormer(document, key));
  };
  for (DefId id = def; id != kNoDef; id = document.nextBelow(id, def)) {
    note(document[id].key);
    for (const std::string& entry : formerKeysOf(document[id])) note(keyOfFormerEntry(entry));
  }
  Result<> result = document.remove(def);
  for (const auto& [key, owner] : owners) {
    if (!result || owner == kNoDef) continue;
    if (!document[owner].alive) {
      result = retireFormerKey(document, key, kNoDef);
    } else if (otherHolderOf(document, key, owner) == kNoDef) {
      result = changeFormerKeys(document, owner, reusedEntry(key), reusedEntry(key));
    }
  }
  return result;
}

}  // namespace diorama
