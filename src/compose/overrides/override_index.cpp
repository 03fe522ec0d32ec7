#include "compose/overrides/override_index.hpp"

#include <algorithm>
#include <atomic>
#include <optional>
#include <unordered_map>
#include <utility>

#include "compose/address/address.hpp"
#include "compose/prefab_library.hpp"
#include "document/format/field_path.hpp"

namespace diorama {

/// Cached lookups for the instances of one file.
struct OverrideIndex {
  struct OfInstance {
    /// The fields from which this cache was built. A splice gives the node new ones, which invalidates it.
    std::shared_ptr<const InstanceFields> fields;
    /// Each override's part and place, sorted, in the template with this Template::serial.
    std::vector<std::pair<PartIndex, std::size_t>> byPart;
    std::uint64_t serial = 0;
    /// Empty until a text is asked for.
    std::vector<OverrideText> texts;
  };
  std::unordered_map<DefId, OfInstance> instances;
  /// The overrides in the file's choices, as of this Document::version.
  std::vector<OverrideText> choices;
  std::optional<std::uint64_t> choicesAt;
};

namespace {

/// An instance with fewer overrides than this is searched anew each time, and costs no memory.
constexpr std::size_t kOverridesWorthIndexing = 8;

/// `scratch` serves for an instance that is not worth remembering.
OverrideIndex::OfInstance& indexOfInstance(const SourceFile& file, DefId def,
                                           OverrideIndex::OfInstance& scratch) {
  const std::shared_ptr<const InstanceFields>& fields = file.document->fields(def)->instance;
  const bool remembers = fields->overrides.size() >= kOverridesWorthIndexing;
  if (remembers && !file.overrideIndex) file.overrideIndex = std::make_shared<OverrideIndex>();
  OverrideIndex::OfInstance& index = remembers ? file.overrideIndex->instances[def] : scratch;
  if (index.fields != fields) index = {.fields = fields};
  return index;
}

}  // namespace

std::uint64_t newTemplateSerial() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

std::vector<std::size_t> overridesOfPart(const SourceFile& file, DefId def, const Template& source,
                                         PartIndex part) {
  OverrideIndex::OfInstance scratch;
  OverrideIndex::OfInstance& index = indexOfInstance(file, def, scratch);
  if (std::exchange(index.serial, source.serial) != source.serial) {
    index.byPart.clear();
    for (const Override& override : index.fields->overrides)
      index.byPart.emplace_back(resolvePart(source, override.address), index.byPart.size());
    std::ranges::sort(index.byPart);
  }
  std::vector<std::size_t> places;
  auto at = std::ranges::lower_bound(index.byPart, std::pair(part, std::size_t{0}));
  for (; at != index.byPart.end() && at->first == part; ++at) places.push_back(at->second);
  return places;
}

OverrideText overrideText(const SourceFile& file, DefId def, std::size_t index) {
  if (def == kFileDef) {
    if (!file.overrideIndex) file.overrideIndex = std::make_shared<OverrideIndex>();
    OverrideIndex& cache = *file.overrideIndex;
    if (std::exchange(cache.choicesAt, file.document->version()) != file.document->version()) {
      const Value settings = file.document->value(kFileDef);
      cache.choices.clear();
      for (WrittenOverride& written : writtenChoiceOverrides(settings))
        cache.choices.push_back({std::move(written.at), *written.fields});
    }
    return cache.choices[index];
  }
  OverrideIndex::OfInstance scratch;
  std::vector<OverrideText>& texts = indexOfInstance(file, def, scratch).texts;
  if (texts.empty()) {
    for (WrittenOverride& written : writtenOverrides(file.document->styleValue(def)))
      texts.push_back({std::move(written.at), *written.fields});
  }
  return texts[index];
}

}  // namespace diorama
