#include "compose/address/address.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compose/address/partition_cells.hpp"
#include "compose/address/template_tree.hpp"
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

void addRootLayers(std::vector<Layer>& layers, const Template& source) {
  if (!source.root) return;
  const DefId root = rootNodeOf(*source.file->document);
  addNodeLayers(layers, *source.file, root, TemplateTree::sourceOf(source, root), source.routes->to(root), 0);
}

}  // namespace

PartIndex TemplateTree::modelPart(const Template& source, AddressSegments segments, std::string* why,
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

PartIndex TemplateTree::partAt(const Template& source, Target target, std::string* why) {
  if (target.def >= source.entries.size()) return kNoPart;
  const Template::Entry& found = source.entries[target.def];
  if (target.part != kInstanceItself) return found.indices[target.part];
  if (found.index < 0 && why != nullptr) {
    *why = found.index == kInstanceItself
               ? "the root is the instance itself; write these fields on the instance"
           : source.routes->leavesOut(*source.file->document, target.def)
               ? "it is added by a choice that is not in force"
               : "it is added by an override whose target is gone";
  }
  return found.index >= 0 ? found.index : kNoPart;
}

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
  const bool hasCells = suggests && !partitionCellsIn(document).empty();
  return message +
         (hasCells ? " (if `partition` has moved it into a cell, `diorama check --fix` finds it)" : "") +
         didYouMean(key, keys);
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
  if (address == kRootKey) return scope;
  if (scope == kInstanceItself) return resolvePart(source, address);
  const PartInfo& info = source.info[scope];
  const Template::Entry& entry = source.entries[info.def];
  if (!entry.source) return kNoPart;
  const PartIndex inner = resolvePartFrom(*entry.source, info.inner, address);
  return inner == kNoPart ? kNoPart : entry.indices[inner];
}

bool isUnloadedCell(const Template& source, PartIndex index) {
  return std::ranges::binary_search(source.cells, index) && templateOfPart(source, index) == nullptr;
}

bool leadsIntoUnloadedCell(const Template& source, std::string_view address) {
  return !source.cells.empty() && anyStartOf(address, [&](std::string_view start) {
    return isUnloadedCell(source, resolvePart(source, start));
  });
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
  const Document& document = *source.file->document;
  if (info.inner == kInstanceItself) return std::string(document[info.def].key);
  return addressThrough(document, info.def, partAddress(*source.entries[info.def].source, info.inner));
}

std::string addressThrough(const Document& document, DefId instance, std::string part) {
  if (document[instance].holder == kRootHolder && document.find(AddressSegments(part).peek()) == kNoDef)
    return part;
  return fmt::format("{}/{}", document[instance].key, part);
}

std::string_view partName(const Template& source, PartIndex index) {
  const PartInfo& info = source.info[index];
  if (info.modelNode != nullptr) return info.modelNode->segment;
  if (info.inner == kInstanceItself) return (*source.file->document)[info.def].key;
  return partName(*source.entries[info.def].source, info.inner);
}

DefinitionSite definitionSiteOf(const Template& source, PartIndex index) {
  const PartInfo& info = source.info[index];
  if (info.def == kNoDef || info.inner == kInstanceItself) return {source.file, info.def};
  return definitionSiteOf(*source.entries[info.def].source, info.inner);
}

const Template* templateOfPart(const Template& source, PartIndex index) {
  if (index == kInstanceItself) return &source;
  const Template* inner = TemplateTree::sourceOf(source, source.info[index].def);
  return inner != nullptr ? templateOfPart(*inner, source.info[index].inner) : nullptr;
}

std::vector<Layer> layersOf(const Template& source, PartIndex index) {
  if (source.model) return {};
  const PartInfo& info = source.info[index];
  const Template* const inner = source.entries[info.def].source.get();
  const std::span<const RoutedOverride> routed = source.routes->to(info.def);
  std::vector<Layer> layers;
  if (info.inner == kInstanceItself) {
    addNodeLayers(layers, *source.file, info.def, inner, routed, 1);
    return layers;
  }
  layers = layersOf(*inner, info.inner);
  if (info.overridden)
    addOverrideLayers(layers, *source.file, info.def, *inner, info.inner, routed, info.level);
  return layers;
}

void addNodeLayers(std::vector<Layer>& layers, SourceFile& file, DefId def, const Template* source,
                   std::span<const RoutedOverride> routed, int up) {
  if (source != nullptr) addRootLayers(layers, *source);
  if (def != kFileDef) layers.push_back({&file, def, -1, up});
  for (const RoutedOverride& override : routed) {
    if (override.address.empty() && override.layer.file != nullptr)
      layers.emplace_back(override.layer).up = up;
  }
}

void addOverrideLayers(std::vector<Layer>& layers, SourceFile& file, DefId def, const Template& source,
                       PartIndex index, std::span<const RoutedOverride> routed, int up) {
  if (!file.document->fields(def)->instance) return;
  for (const std::size_t place : overridesOfPart(file, def, source, index))
    layers.push_back({&file, def, static_cast<int>(place), up});
  for (const RoutedOverride& override : routed) {
    if (!override.address.empty() && override.layer.file != nullptr &&
        resolvePart(source, override.address) == index)
      layers.emplace_back(override.layer).up = up;
  }
}

}  // namespace diorama
