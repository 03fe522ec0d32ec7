#include "compose/address.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compose/library.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"

namespace diorama {
namespace {

/// Suggestions look at no more names than this, so that many bad addresses in a large file stay cheap.
constexpr std::size_t kMaxSuggestions = 2000;

/// An address that is being read from the left.
class Segments {
 public:
  explicit Segments(std::string_view address) : rest_(address) {}

  bool done() const { return done_; }
  std::string_view rest() const { return rest_; }
  std::string_view peek() const { return rest_.substr(0, rest_.find('/')); }
  std::string_view take() {
    const std::string_view segment = peek();
    done_ = segment.size() == rest_.size();
    rest_.remove_prefix(done_ ? rest_.size() : segment.size() + 1);
    return segment;
  }

 private:
  std::string_view rest_;
  bool done_ = false;
};

DefId findKeyOrFormer(const Document& document, std::string_view key) {
  const DefId def = document.find(key);
  return def != kNoDef ? def : document.findFormer(key);
}

std::string noSuchKey(const Document& document, std::string_view key) {
  std::vector<std::string_view> keys;
  for (DefId def = document.nextBelow(kFileDef); def != kNoDef && keys.size() < kMaxSuggestions;
       def = document.nextBelow(def)) {
    keys.push_back(document[def].key);
  }
  return fmt::format("{} has no node {}{}", fileNameOf(document.path()), quote(key), didYouMean(key, keys));
}

std::string noSuchModelPart(const Template& source, PartIndex parent, std::string_view segment) {
  std::string message =
      fmt::format("{} has no part {} {}", fileNameOf(source.file->path), quote(segment),
                  parent < 0 ? "at its root" : "under " + quote(partAddress(source, parent)));
  std::vector<std::string_view> siblings;
  for (PartIndex i = 0; i < source.size() && siblings.size() < kMaxSuggestions; ++i) {
    const std::string_view name = source.info[i].modelNode->segment;
    if (name == segment || (name.starts_with(segment) && name.substr(segment.size()) == "[0]")) {
      return fmt::format("{}; did you mean {}?", message, quote(partAddress(source, i)));
    }
    if (source.info[i].parent == parent) siblings.push_back(name);
  }
  return message + didYouMean(segment, siblings);
}

PartIndex resolveModelPart(const Template& source, Segments segments, std::string* why) {
  PartIndex index = kInstanceItself;
  while (!segments.done()) {
    const std::string_view segment = segments.take();
    const auto found = source.modelParts.find(fmt::format("{}/{}", index, segment));
    if (found == source.modelParts.end()) {
      if (why != nullptr) *why = noSuchModelPart(source, index, segment);
      return kNoPart;
    }
    index = found->second;
  }
  return index;
}

class Resolver {
 public:
  /// With `throughParts`, the parts that lead to a node added by an override may be written before it.
  Resolver(std::string* why, bool throughParts) : why_(why), throughParts_(throughParts) {}

  Target inFile(const Document& document, const TemplateOf& templateOf, Segments segments) const {
    DefId def = kNoDef;
    while (!segments.done()) {
      if (def == kNoDef || !document[def].fields->instance) {
        const std::string_view key = segments.take();
        def = findKeyOrFormer(document, key);
        if (def == kNoDef && why_ != nullptr) *why_ = noSuchKey(document, key);
      } else {
        const Template* source = templateOf(def);
        const PartIndex part = partOf(document, def, source, segments);
        if (part != kNoPart) return {def, part};
        def = descendant(document, def, source, segments);
      }
      if (def == kNoDef) return {};
    }
    return {def};
  }

  PartIndex inTemplate(const Template& source, Segments segments) const {
    if (source.model) return resolveModelPart(source, segments, why_);
    const auto entry = [&](DefId def) {
      return def < source.entries.size() ? &source.entries[def] : nullptr;
    };
    const TemplateOf templateOf = [&](DefId def) { return entry(def) ? entry(def)->source.get() : nullptr; };
    const Target target = inFile(*source.file->document, templateOf, segments);
    if (!target || entry(target.def) == nullptr) return kNoPart;
    const Template::Entry& found = *entry(target.def);
    if (found.index == kNoPart && why_ != nullptr) *why_ = "it is added by an override whose target is gone";
    return target.part == kInstanceItself ? found.index : found.indices[target.part];
  }

 private:
  PartIndex partOf(const Document& document, DefId def, const Template* source, Segments segments) const {
    if (source == nullptr) {
      if (why_ != nullptr)
        *why_ = fmt::format("{} did not load, so it has no parts", quote(document[def].key));
      return kNoPart;
    }
    // A present key among the node's descendants beats a former one in its prefab.
    if (!source->model && document[def].firstChild != kNoDef &&
        source->file->document->find(segments.peek()) == kNoDef) {
      const DefId own = document.find(segments.peek());
      if (own != kNoDef && document.isBelow(own, def)) return kNoPart;
    }
    return inTemplate(*source, segments);
  }

  DefId descendant(const Document& document, DefId def, const Template* source, Segments& segments) const {
    const std::string_view whole = segments.rest();
    do {
      const std::size_t skipped = whole.size() - segments.rest().size();
      const DefId found = findKeyOrFormer(document, segments.take());
      if (found == kNoDef || !document.isBelow(found, def)) continue;
      const bool leadsThere =
          skipped == 0 ||
          Resolver(nullptr, false).inTemplate(*source, Segments(whole.substr(0, skipped - 1))) != kNoPart;
      return leadsThere ? found : kNoDef;
    } while (throughParts_ && source != nullptr && !segments.done());
    return kNoDef;
  }

  std::string* why_;
  bool throughParts_;
};

}  // namespace

Target resolveInFile(const Document& document, const TemplateOf& templateOf, std::string_view address,
                     std::string* why) {
  return Resolver(why, true).inFile(document, templateOf, Segments(address));
}

PartIndex resolvePart(const Template& source, std::string_view address, std::string* why) {
  return Resolver(why, true).inTemplate(source, Segments(address));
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
  const Fields& node = *(*file.document)[def].fields;
  if (!node.instance) return;
  const std::vector<Override>& overrides = node.instance->overrides;
  for (std::size_t i = 0; i < overrides.size(); ++i) {
    if (resolvePart(source, overrides[i].address) == index)
      layers.push_back({&file, def, static_cast<int>(i)});
  }
}

}  // namespace diorama
