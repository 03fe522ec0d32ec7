// One side renames a node of a prefab, and may give its key to another, or moves it into a cell. The other
// side's addresses still use the old keys, so all three versions are respelt before they are compared.
#include <algorithm>
#include <functional>
#include <map>
#include <optional>

#include "document/format/field_path.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/branches.hpp"
#include "edit/merge/held_addresses.hpp"

namespace diorama::merging {
namespace {

struct Respelt {
  std::string address;
  /// Set if the very node that it names has gone into a cell.
  std::optional<CellPlace> moved{};
};

std::size_t segmentIndex(std::string_view address, const AddressTrace::Step& step) {
  return static_cast<std::size_t>(std::count(address.data(), step.segment.data(), '/'));
}

/// Leaves out the empty ones.
std::string addressOfSegments(const std::vector<std::string>& segments) {
  std::string address;
  for (const std::string& segment : segments) address += segment.empty() ? "" : "/" + segment;
  return address.erase(0, 1);
}

/// Whether an instance or a layer on the way to the moved node of the last step gives it a parent.
bool getsParentOnTheWay(Addresses& addresses, const Fields& instance,
                        const std::vector<AddressTrace::Step>& steps, const CellPlace& place) {
  const AddressTrace::Step& last = steps.back();
  const Document* entered = addresses.prefabOf(instance);
  for (const AddressTrace::Step& step : steps) {
    if (step.document == last.document) break;
    const Fields& fields = *step.document->fields(step.def);
    if (givesParent(fields, last.segment, place)) return true;
    if (const Document* inner = addresses.prefabOf(fields, step.document->path())) entered = inner;
  }
  return std::ranges::any_of(addresses.withBases(*entered), [&](const Document* file) {
    return file->hasBase() && givesParent(*file->fields(file->root()), last.segment, place);
  });
}

/// A part's address, with the keys that it will have.
Respelt withMergedKeys(Branches& branches, Side side, const Fields& instance, std::string_view address) {
  const std::vector<AddressTrace::Step> steps = branches.addresses(side).stepsInPrefabs(instance, address);
  if (steps.empty()) return {std::string(address)};
  std::vector<std::string> segments = split(address, '/');
  Respelt now;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const AddressTrace::Step& step = steps[i];
    std::string& segment = segments[segmentIndex(address, step)];
    if (const NodeInCell* const moved = branches.movedToCell(side, *step.document, step.def)) {
      CellPlace place = moved->place();
      // A key that only leads on to another of its file would now lead out of it.
      const bool isExtra = i + 1 < steps.size() && steps[i + 1].document == step.document;
      segment = isExtra ? "" : place.address;
      if (&segment != &segments.back()) continue;
      place.hasOtherParent = place.hasOtherParent ||
                             branches.staysOutOfCell(side, *step.document, step.def) ||
                             getsParentOnTheWay(branches.addresses(side), instance, steps, place);
      now.moved = std::move(place);
    } else if (const std::string_view key = branches.mergedKey(side, *step.document, step.def);
               key != (*step.document)[step.def].key) {
      segment = key;
    }
  }
  now.address = addressOfSegments(segments);
  return now;
}

/// The doubled node that an address names or enters, and the segments that lead from its scene to it.
struct DoubledInAddress {
  const Branches::Doubled* node = nullptr;
  std::size_t first = 0;
  std::size_t last = 0;
};

DoubledInAddress findDoubled(Branches& branches, Side side, const Fields& instance,
                             std::string_view address) {
  const std::vector<AddressTrace::Step> steps = branches.addresses(side).stepsInPrefabs(instance, address);
  DoubledInAddress found;
  for (const AddressTrace::Step& cell : steps) {
    for (const Branches::Doubled& doubled : branches.doubledIn(*cell.document)) {
      const NodeInCell& own = doubled.places[side];
      if (own.route->steps[0].cell != cell.def) continue;
      const auto inFile = [&](const AddressTrace::Step& step) { return step.document == &own.file(); };
      const auto node = std::find_if(steps.rbegin(), steps.rend(), inFile);
      if (node != steps.rend() && node->def == own.def)
        found = {&doubled, segmentIndex(address, cell), segmentIndex(address, *node)};
    }
  }
  return found;
}

/// Gives the new address of a part of an instance.
using RespellPart = std::function<Respelt(const Fields& instance, std::string_view address)>;

class PartRespeller {
 public:
  PartRespeller(Addresses& addresses, Document& document, RespellPart part)
      : addresses_(addresses), document_(document), part_(std::move(part)) {}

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
  Respelt reference(const std::string& address) {
    const auto [id, rest] = addresses_.splitAtPart(document_, address);
    if (id == kNoDef || rest.empty()) return {address};
    Respelt now = part_(*document_[id].fields, rest);
    now.address.insert(0, address, 0, address.size() - rest.size());
    return now;
  }

  /// One that cannot keeps its address, and `check` reports it.
  bool overrideFollows(DefId id, const FieldPath& at, const Respelt& now) {
    return !now.moved || followIntoCell(document_, id, at, *now.moved).value_or(false);
  }

  void respellOverrides(DefId id) {
    const std::shared_ptr<const Fields> fields = document_[id].fields;
    const auto changes = [&](const Override& override) {
      return part_(*fields, override.address).address != override.address;
    };
    if (fields->source != Source::Prefab || std::ranges::none_of(fields->instance->overrides, changes))
      return;
    const Value own = document_.value(id);
    KeyChanges keys;
    std::map<FieldPath, std::string> addresses;
    for (const WrittenOverride& override : writtenOverrides(own)) {
      const Respelt now = part_(*fields, override.address);
      if (!overrideFollows(id, override.at, now)) continue;
      addresses[override.at] = now.address;
      const std::string outer = addresses[{override.at.begin(), override.at.end() - 2}] + "/";
      keys.emplace_back(override.at, now.address.starts_with(outer)
                                         ? now.address.substr(outer.size())
                                         : keyOfOverride(override.at, now.address));
    }
    changeKeys(document_, id, std::move(keys));
  }

  Addresses& addresses_;
  Document& document_;
  RespellPart part_;
};

}  // namespace

Result<> followPartRenames(Branches& branches, Side side, Document& document) {
  const RespellPart part = [&](const Fields& instance, std::string_view address) {
    return withMergedKeys(branches, side, instance, address);
  };
  return branches.separate() ? PartRespeller(branches.addresses(side), document, part).run() : Result<>();
}

std::string partAfterMerge(Branches& branches, Side side, const Fields& instance, std::string_view part) {
  return branches.separate() && !part.empty() ? withMergedKeys(branches, side, instance, part).address
                                              : std::string(part);
}

bool namesDoubledParts(Branches& branches, Side side, const Document& document) {
  if (!branches.separate()) return false;
  for (const DefId id : document.nodesWith(Traits::kInstance)) {
    for (const Override& override : document.fields(id)->instance->overrides) {
      if (findDoubled(branches, side, *document.fields(id), override.address).node != nullptr) return true;
    }
  }
  for (const DefId id : holdersOfAddresses(document)) {
    for (const HeldAddress& held : addressesIn(document, id)) {
      const auto [node, part] = branches.addresses(side).splitAtPart(document, held.address);
      if (node != kNoDef && !part.empty() &&
          findDoubled(branches, side, *document.fields(node), part).node != nullptr)
        return true;
    }
  }
  return false;
}

Result<> followDoubledParts(Branches& branches, Side side, Document& document, Side winner,
                            std::vector<Conflict>& conflicts) {
  if (!branches.separate()) return {};
  // `followPartRenames` has given the base our addresses.
  const Side spelling = side == kBase ? kHost : side;
  const RespellPart part = [&](const Fields& instance, std::string_view address) -> Respelt {
    const DoubledInAddress found = findDoubled(branches, spelling, instance, address);
    if (found.node == nullptr) return {std::string(address)};
    const auto placeIn = [&](Side version) { return found.node->places[version].place(); };
    if (std::ranges::count(conflicts, found.node->key, &Conflict::address) == 0) {
      conflicts.push_back(
          {Conflict::Kind::Place, found.node->key, "",
           "moved into two different cells of a scene that this one uses; settle both for the same side",
           std::nullopt, placeIn(kHost).address, placeIn(kGuest).address});
    }
    if (spelling == winner) return {std::string(address)};
    std::vector<std::string> segments = split(address, '/');
    for (std::size_t i = found.first; i < found.last; ++i) segments[i].clear();
    CellPlace place = placeIn(winner);
    segments[found.last] = place.address;
    const CellPlace former = placeIn(spelling);
    if (found.last + 1 < segments.size() || !place.origin || !former.origin || former.hasOtherParent)
      return {addressOfSegments(segments)};
    *place.origin -= *former.origin;
    return {addressOfSegments(segments), std::move(place)};
  };
  return PartRespeller(branches.addresses(spelling), document, part).run();
}

}  // namespace diorama::merging
