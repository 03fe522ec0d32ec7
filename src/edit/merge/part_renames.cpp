// One side renames a node of a prefab, and may give its key to another. The other side's addresses still use
// the old keys, so all three versions are respelt before they are compared.
#include <algorithm>

#include "document/format/field_path.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/branches.hpp"
#include "edit/merge/held_addresses.hpp"

namespace diorama::merging {
namespace {

class PartRespeller {
 public:
  PartRespeller(Branches& branches, Side side, Document& document)
      : branches_(branches), side_(side), addresses_(branches.addresses(side)), document_(document) {}

  Result<> run() {
    for (const DefId id : holdersOfAddresses(document_)) {
      std::vector<HeldAddress> changed;
      for (const HeldAddress& held : addressesIn(document_, id)) {
        std::string now = reference(held.address);
        if (now != held.address) changed.push_back({held.at, std::move(now), held.isKey});
      }
      if (Result<> respelt = respell(document_, id, changed); !respelt) return respelt;
    }
    for (const DefId id : document_.nodesWith(Traits::kInstance)) respellOverrides(id);
    return {};
  }

 private:
  /// The segments of a part's address, with the keys that they will have.
  std::vector<std::string> part(const Fields& instance, std::string_view address) {
    std::vector<std::string> segments = split(address, '/');
    for (const AddressTrace::Step& step : addresses_.stepsInPrefabs(instance, address)) {
      const std::string_view key = branches_.mergedKey(side_, *step.document, step.def);
      if (key != (*step.document)[step.def].key)
        segments[std::count(address.data(), step.segment.data(), '/')] = key;
    }
    return segments;
  }

  std::string reference(const std::string& address) {
    const auto [id, rest] = addresses_.splitAtPart(document_, address);
    if (id == kNoDef || rest.empty()) return address;
    return address.substr(0, address.size() - rest.size()) + addressFrom(part(*document_[id].fields, rest));
  }

  static std::string addressFrom(std::span<const std::string> segments) {
    std::string address;
    for (const std::string& segment : segments) address += "/" + segment;
    return address.substr(std::min<std::size_t>(1, address.size()));
  }

  void respellOverrides(DefId id) {
    const std::shared_ptr<const Fields> fields = document_[id].fields;
    const auto changes = [&](const Override& override) {
      return addressFrom(part(*fields, override.address)) != override.address;
    };
    if (fields->source != Source::Prefab || std::ranges::none_of(fields->instance->overrides, changes))
      return;
    const Value own = document_.value(id);
    KeyChanges keys;
    for (const WrittenOverride& override : writtenOverrides(own))
      keys.emplace_back(override.at,
                        keyOfOverride(override.at, addressFrom(part(*fields, override.address))));
    changeKeys(document_, id, std::move(keys));
  }

  Branches& branches_;
  Side side_;
  Addresses& addresses_;
  Document& document_;
};

}  // namespace

Result<> followPartRenames(Branches& branches, Side side, Document& document) {
  return branches.separate() ? PartRespeller(branches, side, document).run() : Result<>();
}

}  // namespace diorama::merging
