// One side renames a node of a prefab, and may give its key to another. The other side's addresses still use
// the old keys, so all three versions are respelt before they are compared.
#include <algorithm>

#include "document/format/field_path.hpp"
#include "document/splice/field_batch.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/branches.hpp"

namespace diorama::merging {
namespace {

class PartRespeller {
 public:
  PartRespeller(Branches& branches, Side side, Document& document)
      : branches_(branches), side_(side), addresses_(branches.addresses(side)), document_(document) {}

  Result<> run() {
    Result<> result;
    for (const DefId id : document_.nodesWith(Traits::kAny)) {
      if (mayHoldRefs(*document_[id].fields)) {
        FieldBatch batch(document_);
        forEachReference(document_.value(id), [&](const FieldPath& path, const std::string& address) {
          const std::string now = reference(address);
          if (result && now != address) result = batch.of(id).set(path, now);
        });
        if (result) result = batch.finish();
      }
      if (result) respellOverrides(id);
    }
    return result;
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
    // An override inside another spells only the last segments of its address. Those go first, while the
    // paths that lead to them are still right.
    std::map<std::size_t, std::vector<std::pair<FieldPath, std::string>>, std::greater<>> byDepth;
    for (const WrittenOverride& override : writtenOverrides(own)) {
      const std::vector<std::string> segments = part(*fields, override.address);
      const std::size_t count = std::min(split(override.at.back(), '/').size(), segments.size());
      const std::string now = addressFrom(std::span(segments).last(count));
      if (now != override.at.back()) byDepth[override.at.size()].emplace_back(override.at, now);
    }
    // This fails where a spelling is taken. The overrides then stay as they are, which loses nothing.
    std::ignore = document_.editFields(id, [&](FieldSplices& splices) {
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
