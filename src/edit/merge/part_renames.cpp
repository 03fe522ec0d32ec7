// One side renames a node of a prefab, and may give its key to another, or moves it into a cell. The other
// side's addresses still use the old keys, so all three versions are respelt before they are compared.
#include <algorithm>
#include <map>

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
        Respelt now = reference(held.address);
        if (now.address != held.address && (!held.isKey || overrideFollows(id, held.at, now)))
          changed.push_back({held.at, std::move(now.address), held.isKey});
      }
      if (Result<> respelt = respell(document_, id, changed); !respelt) return respelt;
    }
    for (const DefId id : document_.nodesWith(Traits::kInstance)) respellOverrides(id);
    return {};
  }

 private:
  struct Respelt {
    std::string address;
    /// Set if the very node that it names has gone into a cell.
    const NodeInCell* moved = nullptr;
  };

  /// A part's address, with the keys that it will have.
  Respelt part(const Fields& instance, std::string_view address) {
    std::vector<std::string> segments = split(address, '/');
    const auto indexOf = [&](const AddressTrace::Step& step) {
      return static_cast<std::size_t>(std::count(address.data(), step.segment.data(), '/'));
    };
    Respelt now;
    const std::vector<AddressTrace::Step> steps = addresses_.stepsInPrefabs(instance, address);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const AddressTrace::Step& step = steps[i];
      std::string& segment = segments[indexOf(step)];
      if (const NodeInCell* const moved = branches_.movedToCell(side_, *step.document, step.def)) {
        // A key that only leads on to another of its file would now lead out of it.
        const bool isExtra = i + 1 < steps.size() && steps[i + 1].document == step.document;
        segment = isExtra ? "" : moved->place().address;
        if (indexOf(step) + 1 == segments.size()) now.moved = moved;
      } else if (const std::string_view key = branches_.mergedKey(side_, *step.document, step.def);
                 key != (*step.document)[step.def].key) {
        segment = key;
      }
    }
    if (steps.empty()) return {std::string(address)};
    for (const std::string& segment : segments) now.address += segment.empty() ? "" : "/" + segment;
    now.address.erase(0, 1);
    return now;
  }

  Respelt reference(const std::string& address) {
    const auto [id, rest] = addresses_.splitAtPart(document_, address);
    if (id == kNoDef || rest.empty()) return {address};
    Respelt now = part(*document_[id].fields, rest);
    now.address.insert(0, address, 0, address.size() - rest.size());
    return now;
  }

  /// One that cannot keeps its address, and `check` reports it.
  bool overrideFollows(DefId id, const FieldPath& at, const Respelt& now) {
    return now.moved == nullptr || followIntoCell(document_, id, at, now.moved->place()).value_or(false);
  }

  void respellOverrides(DefId id) {
    const std::shared_ptr<const Fields> fields = document_[id].fields;
    const auto changes = [&](const Override& override) {
      return part(*fields, override.address).address != override.address;
    };
    if (fields->source != Source::Prefab || std::ranges::none_of(fields->instance->overrides, changes))
      return;
    const Value own = document_.value(id);
    KeyChanges keys;
    std::map<FieldPath, std::string> addresses;
    for (const WrittenOverride& override : writtenOverrides(own)) {
      const Respelt now = part(*fields, override.address);
      if (!overrideFollows(id, override.at, now)) continue;
      addresses[override.at] = now.address;
      const std::string outer = addresses[{override.at.begin(), override.at.end() - 2}] + "/";
      keys.emplace_back(override.at, now.address.starts_with(outer)
                                         ? now.address.substr(outer.size())
                                         : keyOfOverride(override.at, now.address));
    }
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
