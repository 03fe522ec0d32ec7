#include "edit/merge/held_addresses.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "document/splice/field_batch.hpp"
#include "edit/definitions.hpp"

namespace diorama::merging {

bool mayHoldAddresses(const Document& document, DefId id) {
  if (id != kFileDef) return mayHoldRefs(*document.fields(id));
  return document.file().params.size() > 0 || !document.file().choiceOverrides.empty();
}

std::vector<HeldAddress> addressesIn(const Document& document, DefId id) {
  std::vector<HeldAddress> held;
  if (!mayHoldAddresses(document, id)) return held;
  Value fields = document.value(id);
  visitLinks(fields, fieldTableOf(id), document.file().version, [&](const Link& link, const Value& address) {
    if (!link.file) held.push_back({link.at, address.asString()});
  });
  if (id != kFileDef) return held;
  for (WrittenOverride& override : writtenChoiceOverrides(fields))
    held.push_back({std::move(override.at), std::move(override.address), true});
  return held;
}

std::vector<DefId> holdersOfAddresses(const Document& document) {
  std::vector<DefId> ids = document.nodesWith(Traits::kRare);
  ids.insert(ids.begin(), kFileDef);
  std::erase_if(ids, [&](DefId id) { return !mayHoldAddresses(document, id); });
  return ids;
}

Result<> respell(Document& document, DefId id, const std::vector<HeldAddress>& addresses) {
  FieldBatch batch(document);
  KeyChanges keys;
  for (const HeldAddress& held : addresses) {
    if (held.isKey) {
      keys.emplace_back(held.at, keyOfOverride(held.at, held.address));
    } else if (Result<> set = batch.of(id).set(held.at, held.address); !set) {
      return set;
    }
  }
  return batch.finish().map([&] { changeKeys(document, id, std::move(keys)); });
}

std::string keyOfOverride(const FieldPath& at, const std::string& address) {
  const bool inChoice = at[0] == "variants";
  if (at.size() == (inChoice ? 4U : 2U)) return address;
  const std::vector<std::string> segments = split(address, '/');
  std::string key;
  for (const std::string& segment :
       std::span(segments).last(std::min(split(at.back(), '/').size(), segments.size())))
    key.append("/").append(segment);
  return key.substr(1);
}

void changeKeys(Document& document, DefId id, KeyChanges changes) {
  // Inner keys go first, while the paths that lead to them are still right.
  std::map<std::size_t, KeyChanges, std::greater<>> byDepth;
  for (auto& change : changes) {
    if (change.first.back() != change.second) byDepth[change.first.size()].push_back(std::move(change));
  }
  if (byDepth.empty()) return;
  std::ignore = document.editFields(id, [&](FieldSplices& splices) {
    Result<> result;
    for (auto& [depth, renames] : byDepth) {
      // Two keys may change places, so each passes through a name that no address has.
      for (auto& [path, now] : renames) {
        const std::string spare = "/" + path.back();
        if (result) result = splices.rename(path, spare);
        path.back() = spare;
      }
      for (const auto& [path, now] : renames) {
        if (result) result = splices.rename(path, now);
      }
    }
    return result;
  });
}

}  // namespace diorama::merging
