#include "compose/address.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compose/address_trace.hpp"
#include "compose/library.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/former_keys.hpp"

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
    taken_ = peek();
    done_ = taken_.size() == rest_.size();
    rest_.remove_prefix(done_ ? rest_.size() : taken_.size() + 1);
    return taken_;
  }
  /// What `take` returned last.
  std::string_view taken() const { return taken_; }

 private:
  std::string_view rest_;
  std::string_view taken_;
  bool done_ = false;
};

std::string noSuchKey(const Document& document, std::string_view key) {
  const std::string message = fmt::format("{} has no node {}", fileNameOf(document.path()), quote(key));
  if (const DefId earlier = otherHolderOf(document, key, kNoDef); earlier != kNoDef) {
    return fmt::format("{}; did you mean {}, which once had that key?", message,
                       quote(document[earlier].key));
  }
  std::vector<std::string_view> keys;
  for (DefId def = document.nextBelow(kFileDef); def != kNoDef && keys.size() < kMaxSuggestions;
       def = document.nextBelow(def)) {
    keys.push_back(document[def].key);
  }
  return message + didYouMean(key, keys);
}

std::string noSuchModelPart(const Template& source, PartIndex parent, std::string_view segment) {
  std::string message =
      fmt::format("{} has no part {} {}", fileNameOf(source.file->path), quote(segment),
                  parent < 0 ? "at its root" : "under " + quote(partAddress(source, parent)));
  std::vector<std::string_view> siblings;
  for (PartIndex i = 0; i < source.size() && siblings.size() < kMaxSuggestions; ++i) {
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
  Resolver(std::string* why, bool throughParts, AddressTrace* trace = nullptr)
      : why_(why), throughParts_(throughParts), trace_(trace) {}

  /// `def` is the node that earlier segments have led to, if there were any.
  Target inFile(const Document& document, const TemplateOf& templateOf, Segments segments,
                DefId def = kNoDef) const {
    const std::string_view whole = segments.rest();
    while (!segments.done()) {
      if (def == kNoDef || !document[def].fields->instance) {
        const std::string_view key = segments.take();
        def = findKeyOrFormer(document, key);
        if (def == kNoDef && why_ != nullptr) *why_ = noSuchKey(document, key);
        if (trace_ != nullptr) traceKey(document, whole, key, def);
      } else {
        const Target next = trace_ != nullptr ? traceInstance(document, templateOf, def, whole, segments)
                                              : afterInstance(document, def, templateOf(def), segments);
        if (next.part != kInstanceItself) return next;
        def = next.def;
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
  /// A part, which ends the address, or else a node below the instance, whose segments are taken.
  Target afterInstance(const Document& document, DefId def, const Template* source,
                       Segments& segments) const {
    if (source == nullptr) {
      if (why_ != nullptr)
        *why_ = fmt::format("{} did not load, so it has no parts", quote(document[def].key));
    } else if (source->model || !childComesFirst(document, def, *source->file->document, segments.peek())) {
      if (const PartIndex part = inTemplate(*source, segments); part != kNoPart) return {def, part};
    }
    return {descendant(document, def, source, segments)};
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

  /// `whole` is the address from where it entered this file, and `key` one of its segments.
  void traceKey(const Document& document, std::string_view whole, std::string_view key, DefId found) const {
    trace_->lookups.push_back({&document, key});
    if (found != kNoDef) trace_->steps.push_back({&document, key, found});
    traceFormerAddress(document, whole, key, found);
  }

  void traceFormerAddress(const Document& document, std::string_view whole, std::string_view key,
                          DefId found) const {
    if (trace_->formerAddress || !document.hasFormerKeys()) return;
    const std::string_view upToKey = whole.substr(0, key.data() + key.size() - whole.data());
    for (Segments earlier(whole); earlier.rest().data() != key.data();) {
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
        trace_->formerAddress = {&document, upToKey, def, std::move(entry)};
        return;
      }
    }
  }

  /// As afterInstance. It also tries the way that was not taken, to find a fork.
  Target traceInstance(const Document& document, const TemplateOf& templateOf, DefId def,
                       std::string_view whole, Segments& segments) const {
    const Template* source = templateOf(def);
    const Segments start = segments;
    const std::size_t steps = trace_->steps.size();
    const std::size_t forks = trace_->forks.size();
    const Target next = afterInstance(document, def, source, segments);
    const bool partFound = next.part != kInstanceItself;
    for (Segments rest = start; !rest.done();) {
      trace_->lookups.push_back({&document, rest.take(), def, partFound});
    }
    if (!next) {
      traceFormerAddress(document, whole, start.peek(), kNoDef);
      return next;
    }

    const Resolver untraced(nullptr, throughParts_);
    if (partFound) {
      if (document[def].firstChild == kNoDef) return next;
      Segments rest = start;
      const DefId child = descendant(document, def, source, rest);
      if (child != kNoDef && untraced.inFile(document, templateOf, rest, child)) {
        trace_->forks.push_back({&document, def, source, next.part, child, rest.taken(), true});
      }
      return next;
    }

    // Of the way through the prefab only the lookups count, since a key that it gains could open that way.
    const bool skippedPrefab = source != nullptr && !source->model &&
                               childComesFirst(document, def, *source->file->document, start.peek());
    const PartIndex part = skippedPrefab ? inTemplate(*source, start) : kNoPart;
    trace_->steps.resize(steps);
    trace_->forks.resize(forks);
    const std::string_view key = segments.taken();
    if (const std::size_t skipped = key.data() - start.rest().data(); skipped > 0) {
      Resolver(nullptr, false, trace_).inTemplate(*source, Segments(start.rest().substr(0, skipped - 1)));
      trace_->forks.resize(forks);
    }
    trace_->steps.push_back({&document, key, next.def});
    if (part != kNoPart) trace_->forks.push_back({&document, def, source, part, next.def, key, false});
    return next;
  }

  std::string* why_;
  bool throughParts_;
  AddressTrace* trace_;
};

}  // namespace

Target resolveInFile(const Document& document, const TemplateOf& templateOf, std::string_view address,
                     std::string* why) {
  return Resolver(why, true).inFile(document, templateOf, Segments(address));
}

PartIndex resolvePart(const Template& source, std::string_view address, std::string* why) {
  return Resolver(why, true).inTemplate(source, Segments(address));
}

Target traceInFile(const Document& document, const TemplateOf& templateOf, std::string_view address,
                   AddressTrace& trace) {
  return Resolver(nullptr, true, &trace).inFile(document, templateOf, Segments(address));
}

PartIndex tracePart(const Template& source, std::string_view address, AddressTrace& trace) {
  return Resolver(nullptr, true, &trace).inTemplate(source, Segments(address));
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
