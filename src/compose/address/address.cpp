#include "compose/address/address.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compose/address/address_resolver.hpp"
#include "compose/overrides/override_index.hpp"
#include "compose/prefab_library.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/storage/former_keys.hpp"

namespace diorama {
namespace {

/// Suggestions look at no more names than this, so that many bad addresses in a large file stay cheap.
constexpr std::size_t kMaxSuggestions = 2000;

std::string noSuchModelPart(const Template& source, PartIndex parent, std::string_view segment,
                            bool suggests) {
  const std::size_t mostNames = suggests ? kMaxSuggestions : 0;
  std::string message =
      fmt::format("{} has no part {} {}", fileNameOf(source.file->path), quote(segment),
                  parent < 0 ? "at its root" : "under " + quote(partAddress(source, parent)));
  std::vector<std::string_view> siblings;
  for (PartIndex i = 0; i < source.size() && siblings.size() < mostNames; ++i) {
    const std::string_view name = source.info[i].modelNode->segment;
    // A name gains an index when a sibling comes to share it, and loses the index when it is alone again.
    const bool gainedIndex = name.starts_with(segment) && name.substr(segment.size()) == "[0]";
    if (name == segment || gainedIndex || name == segment.substr(0, segment.find('['))) {
      return fmt::format("{}; did you mean {}?", message, quote(partAddress(source, i)));
    }
    if (source.info[i].parent == parent) siblings.push_back(name);
  }
  return message + didYouMean(segment, siblings);
}

/// The files as composition has loaded them.
struct TemplateTree {
  using Source = Template;
  static constexpr bool kGuessesParts = false;

  static const Template* templateOf(const Template* source) { return source; }
  static const Document* documentOf(const Template& source) {
    return source.model ? nullptr : source.file->document.get();
  }
  static const Template* sourceOf(const Template& source, DefId def) {
    return def < source.entries.size() ? source.entries[def].source.get() : nullptr;
  }

  static PartIndex modelPart(const Template& source, AddressSegments segments, std::string* why,
                             bool suggests) {
    PartIndex index = kInstanceItself;
    while (!segments.done()) {
      const std::string_view segment = segments.take();
      const auto found = source.modelParts.find(fmt::format("{}/{}", index, segment));
      if (found == source.modelParts.end()) {
        if (why != nullptr) *why = noSuchModelPart(source, index, segment, suggests);
        return kNoPart;
      }
      index = found->second;
    }
    return index;
  }

  static PartIndex partAt(const Template& source, Target target, std::string* why) {
    if (target.def >= source.entries.size()) return kNoPart;
    const Template::Entry& found = source.entries[target.def];
    if (found.index == kNoPart && why != nullptr) *why = "it is added by an override whose target is gone";
    return target.part == kInstanceItself ? found.index : found.indices[target.part];
  }
};

}  // namespace

std::string noSuchKey(const Document& document, std::string_view key, bool suggests) {
  const std::string message = fmt::format("{} has no node {}", fileNameOf(document.path()), quote(key));
  if (const DefId earlier = otherHolderOf(document, key, kNoDef); earlier != kNoDef) {
    return fmt::format("{}; did you mean {}, which once had that key?", message,
                       quote(document[earlier].key));
  }
  std::vector<std::string_view> keys;
  for (DefId def = document.nextBelow(kFileDef); suggests && def != kNoDef && keys.size() < kMaxSuggestions;
       def = document.nextBelow(def)) {
    keys.push_back(document[def].key);
  }
  return message + didYouMean(key, keys);
}

void traceFormerAddress(AddressTrace& trace, const Document& document, std::string_view whole,
                        std::string_view key, DefId found) {
  if (trace.formerAddress || !document.hasFormerKeys()) return;
  const std::string_view upToKey = whole.substr(0, key.data() + key.size() - whole.data());
  for (AddressSegments earlier(whole); earlier.rest().data() != key.data();) {
    const std::string_view written = earlier.take();
    const DefId holder = findKeyOrFormer(document, written);
    if (holder == kNoDef) continue;
    // The unpacked node may have been renamed since the address was written, or since the entry was.
    std::vector<std::string_view> names{written, document[holder].key};
    if (const auto& rare = document[holder].fields->rare) {
      names.insert(names.end(), rare->was.begin(), rare->was.end());
    }
    for (const std::string_view name : names) {
      std::string entry = fmt::format("{}/{}", name, key);
      const DefId def = keyOfFormerEntry(entry) == entry ? document.findFormer(entry) : kNoDef;
      if (def == kNoDef || def == found) continue;
      trace.formerAddress = {&document, upToKey, def, std::move(entry)};
      return;
    }
  }
}

Target resolveInFile(const Document& document, const TemplateOf& templateOf, std::string_view address,
                     std::string* why, bool suggests) {
  return AddressResolver(TemplateTree{}, why, nullptr, suggests)
      .inFile(document, templateOf, AddressSegments(address));
}

PartIndex resolvePart(const Template& source, std::string_view address, std::string* why, bool suggests) {
  return AddressResolver(TemplateTree{}, why, nullptr, suggests).inSource(source, AddressSegments(address));
}

Target traceInFile(const Document& document, const TemplateOf& templateOf, std::string_view address,
                   AddressTrace& trace) {
  return AddressResolver(TemplateTree{}, nullptr, &trace)
      .inFile(document, templateOf, AddressSegments(address));
}

PartIndex tracePart(const Template& source, std::string_view address, AddressTrace& trace) {
  return AddressResolver(TemplateTree{}, nullptr, &trace).inSource(source, AddressSegments(address));
}

PartIndex resolvePartFrom(const Template& source, PartIndex scope, std::string_view address) {
  if (scope == kInstanceItself) return resolvePart(source, address);
  const PartInfo& info = source.info[scope];
  const Template::Entry& entry = source.entries[info.def];
  const PartIndex inner = resolvePartFrom(*entry.source, info.inner, address);
  return inner == kNoPart ? kNoPart : entry.indices[inner];
}

std::string partAddress(const Template& source, PartIndex index) {
  if (source.model) {
    std::vector<PartIndex> chain;
    for (PartIndex at = index; at >= 0; at = source.info[at].parent) chain.push_back(at);
    std::string path = source.info[chain.back()].modelNode->segment;
    std::for_each(chain.rbegin() + 1, chain.rend(),
                  [&](PartIndex at) { path.append("/").append(source.info[at].modelNode->segment); });
    return path;
  }
  const PartInfo& info = source.info[index];
  std::string address((*source.file->document)[info.def].key);
  if (info.inner != kInstanceItself) {
    address.append("/").append(partAddress(*source.entries[info.def].source, info.inner));
  }
  return address;
}

std::string_view partName(const Template& source, PartIndex index) {
  const PartInfo& info = source.info[index];
  if (info.modelNode != nullptr) return info.modelNode->segment;
  if (info.inner == kInstanceItself) return (*source.file->document)[info.def].key;
  return partName(*source.entries[info.def].source, info.inner);
}

std::vector<Layer> layersOf(const Template& source, PartIndex index) {
  if (source.model) return {};
  const PartInfo& info = source.info[index];
  if (info.inner == kInstanceItself) return {Layer{source.file, info.def}};
  const Template& inner = *source.entries[info.def].source;
  std::vector<Layer> layers = layersOf(inner, info.inner);
  if (info.overridden) addOverrideLayers(layers, *source.file, info.def, inner, info.inner);
  return layers;
}

void addOverrideLayers(std::vector<Layer>& layers, const SourceFile& file, DefId def, const Template& source,
                       PartIndex index) {
  if (!file.document->fields(def)->instance) return;
  for (const std::size_t place : overridesOfPart(file, def, source, index))
    layers.push_back({&file, def, static_cast<int>(place)});
}

}  // namespace diorama
