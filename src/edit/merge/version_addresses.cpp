#include "edit/merge/version_addresses.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "compose/address/address_resolver.hpp"
#include "compose/prefab_library.hpp"
#include "core/paths.hpp"
#include "document/format/links.hpp"
#include "document/splice/field_batch.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/held_addresses.hpp"
#include "edit/merge/versions.hpp"

namespace diorama::merging {
namespace {

/// The prefabs that are at hand, for the resolver. Models are not read, and parts have no numbers.
struct PrefabTree {
  using Source = Document;
  static constexpr bool kGuessesParts = true;

  Addresses* addresses;

  static const Template* templateOf(const Document* /*prefab*/) { return nullptr; }
  static const Document* documentOf(const Document& prefab) { return &prefab; }
  const Document* sourceOf(const Document& prefab, DefId def) const {
    return def == prefab.root() ? addresses->baseOf(prefab)
                                : addresses->prefabOf(*prefab[def].fields, prefab.path());
  }
  static PartIndex modelPart(const Document& /*prefab*/, AddressSegments /*segments*/, std::string* /*why*/,
                             bool /*suggests*/) {
    return 0;
  }
  static PartIndex partAt(const Document& /*prefab*/, Target /*target*/, std::string* /*why*/) { return 0; }
};

/// What follows one of the address's own segments, without the slash.
std::string_view restAfter(std::string_view address, std::string_view segment) {
  return address.substr(
      std::min<std::size_t>(segment.data() + segment.size() + 1 - address.data(), address.size()));
}

std::string_view firstSegment(std::string_view address) { return address.substr(0, address.find('/')); }

bool sameOverrideAddresses(const Fields& a, const Fields& b) {
  return std::ranges::equal(a.instance->overrides, b.instance->overrides, {}, &Override::address,
                            &Override::address);
}

const Fields& fieldsOf(const NodeIn& node) { return *(*node.document)[node.id].fields; }

}  // namespace

bool sameSource(const Fields& a, const Fields& b) {
  if (a.source != b.source) return false;
  return !a.instance || a.instance->path == b.instance->path ||
         normalPath(a.instance->path) == normalPath(b.instance->path);
}

Addresses::Addresses(std::string path, ReadPrefab read) : path_(std::move(path)), read_(std::move(read)) {}

Addresses::Addresses(const CompareOptions& options)
    : Addresses(options.path, [files = options.files ? options.files : diskFiles()](const std::string& path) {
        auto document = files->read(path).and_then(
            [&](std::string bytes) { return Document::parse(std::move(bytes), path); });
        return document ? std::move(*document) : nullptr;
      }) {}

const Document* Addresses::prefabAt(const std::string& path) {
  const auto [known, added] = prefabs_.try_emplace(path);
  if (added) known->second = read_(path);
  return known->second.get();
}

const Document* Addresses::prefabOf(const Fields& fields, std::string_view holder) {
  if (fields.source != Source::Prefab || fields.instance->path.empty()) return nullptr;
  return prefabAt(pathBeside(holder.empty() ? path_ : holder, fields.instance->path));
}

const Document* Addresses::baseOf(const Document& prefab) {
  const auto named = [&](const Document& file) {
    return file.hasBase() ? prefabOf(*file.fields(file.root()), file.path()) : nullptr;
  };
  const auto [known, added] = bases_.try_emplace(&prefab);
  if (!added) return known->second;
  const Document* last = named(prefab);
  for (int depth = 0; last != nullptr && depth < kMaxPrefabDepth; ++depth) last = named(*last);
  if (last == nullptr) known->second = named(prefab);
  return known->second;
}

std::vector<const Document*> Addresses::withBases(const Document& prefab) {
  std::vector<const Document*> files;
  for (const Document* file = &prefab; file != nullptr; file = baseOf(*file)) files.push_back(file);
  return files;
}

std::pair<const Document*, DefId> Addresses::findInPrefab(const Document& prefab, std::string_view key) {
  for (const Document* file = &prefab; file != nullptr; file = baseOf(*file)) {
    if (const DefId id = file->find(key); id != kNoDef) return {file, id};
  }
  return {nullptr, kNoDef};
}

std::vector<AddressTrace::Step> Addresses::stepsInPrefabs(const Fields& instance, std::string_view address) {
  AddressTrace trace;
  if (const Document* prefab = prefabOf(instance))
    AddressResolver(PrefabTree{this}, nullptr, &trace).inSource(*prefab, AddressSegments(address));
  return std::move(trace.steps);
}

void Addresses::forEachOwnNode(const Document& document, std::string_view address,
                               const std::function<void(std::string_view, DefId)>& visit) {
  AddressTrace trace;
  AddressResolver(PrefabTree{this}, nullptr, &trace)
      .inFile(document, [&](DefId def) { return prefabOf(*document[def].fields); }, AddressSegments(address));
  for (const AddressTrace::Step& step : trace.steps) {
    if (step.document == &document) visit(step.segment, step.def);
  }
}

std::pair<DefId, std::string_view> Addresses::splitAtPart(const Document& document,
                                                          std::string_view address) {
  DefId last = kNoDef;
  std::string_view rest = address;
  forEachOwnNode(document, address, [&](std::string_view segment, DefId id) {
    last = id;
    rest = restAfter(address, segment);
  });
  return {last == kNoDef && document.hasBase() ? document.root() : last,
          rest == kRootKey && last != kNoDef ? "" : rest};
}

std::string Addresses::renamed(const Document& document, std::string_view address, const NewKey& newKey) {
  std::string text;
  const char* copied = address.data();
  forEachOwnNode(document, address, [&](std::string_view segment, DefId id) {
    if (newKey(id).empty()) return;
    text.append(copied, segment.data()).append(newKey(id));
    copied = segment.data() + segment.size();
  });
  return text.append(copied, address.data() + address.size());
}

Value Addresses::renamedValue(const Document& document, DefId id, const NewKey& newKey) {
  Value fields = document.value(id);
  if (!mayHoldAddresses(document, id)) return fields;
  visitLinks(fields, fieldTableOf(id), document.file().version, [&](const Link& link, Value& address) {
    if (!link.file) address = renamed(document, address.asString(), newKey);
  });
  return fields;
}

Result<> Addresses::followRenames(Document& document, const NewKey& newKey) {
  for (const DefId id : holdersOfAddresses(document)) {
    if (Result<> followed = followRenames(document, id, newKey); !followed) return followed;
  }
  return {};
}

Result<> Addresses::followRenames(Document& document, DefId id, const NewKey& newKey) {
  std::vector<HeldAddress> changed;
  for (const HeldAddress& held : addressesIn(document, id)) {
    std::string now = renamed(document, held.address, newKey);
    if (now != held.address) changed.push_back({held.at, std::move(now), held.isKey});
  }
  return respell(document, id, changed);
}

std::vector<std::pair<const Document*, AddressTrace::Step>> Addresses::crossings(const Document& prefab,
                                                                                 const AddressTrace& trace) {
  std::vector<std::pair<const Document*, AddressTrace::Step>> crossed;
  for (const AddressTrace::Step& step : trace.steps) {
    if (step.def == step.document->root()) continue;
    const auto holdsStep = [&](const Document* file) {
      return file != nullptr && std::ranges::count(withBases(*file), step.document) > 0;
    };
    if (crossed.empty()) {
      crossed.emplace_back(&prefab, step);
      continue;
    }
    const AddressTrace::Step last = crossed.back().second;
    const Document* const inner = prefabOf(*last.document->fields(last.def), last.document->path());
    // A prefab may use itself, so the same file can be crossed again.
    if (holdsStep(inner) && !(last.document == step.document && step.document->isBelow(step.def, last.def))) {
      crossed.emplace_back(inner, step);
      continue;
    }
    // A step takes the place of an earlier one in its prefab, and of those that lay between.
    while (crossed.size() > 1 && !holdsStep(crossed.back().first)) crossed.pop_back();
    crossed.back().second = step;
  }
  return crossed;
}

std::optional<std::string> Addresses::canonicalPart(const Fields& instance, std::string_view address,
                                                    std::string_view holder) {
  if (instance.source == Source::Model) return std::string(address);
  const Document* const prefab = prefabOf(instance, holder);
  AddressTrace trace;
  if (prefab == nullptr ||
      AddressResolver(PrefabTree{this}, nullptr, &trace).inSource(*prefab, AddressSegments(address)) ==
          kNoPart)
    return std::nullopt;
  const auto crossed = crossings(*prefab, trace);
  // It names a part of a base that is a model, or that cannot be read.
  if (crossed.empty()) return std::string(address);
  std::string canonical;
  for (const auto& [entered, step] : crossed) {
    const std::string_view key = (*step.document)[step.def].key;
    // A key that a variant has too is found through the root.
    for (const Document* file = entered; file != nullptr && findInPrefab(*file, key).first != step.document;
         file = baseOf(*file))
      canonical.append(kRootKey).append("/");
    canonical.append(key).append("/");
  }
  const AddressTrace::Step& last = crossed.back().second;
  const std::string_view rest = restAfter(address, last.segment);
  if (rest.empty() || rest == kRootKey) return canonical.substr(0, canonical.size() - 1);
  const Fields& node = *last.document->fields(last.def);
  const Document* const inner = prefabOf(node, last.document->path());
  if (node.source != Source::Model && (inner == nullptr || !inner->hasBase())) return std::nullopt;
  return canonical.append(rest);
}

std::string Addresses::parentPart(const Fields& instance, std::string_view part) {
  std::string_view rest = part;
  for (const Document* file = prefabOf(instance); file != nullptr;) {
    const std::string_view segment = firstSegment(rest);
    DefId id = kNoDef;
    std::tie(file, id) = findInPrefab(*file, segment);
    if (id == kNoDef) break;
    if (segment.size() == rest.size()) {
      if ((*file)[id].parent == kFileDef) break;
      const std::string crossed(part.substr(0, part.size() - rest.size()));
      return canonicalPart(instance, crossed + parentAddress(*file, id))
          .value_or(crossed + std::string((*file)[(*file)[id].parent].key));
    }
    rest.remove_prefix(segment.size() + 1);
    file = PrefabTree{this}.sourceOf(*file, id);
  }
  // A part of a model, or one at the top of its prefab.
  const std::size_t slash = part.rfind('/');
  return std::string(part.substr(0, slash == std::string_view::npos ? 0 : slash));
}

bool Addresses::isAtOrBelow(const Fields& instance, std::string_view part, std::string_view top) {
  const std::optional<std::string> from = canonicalPart(instance, part);
  const std::optional<std::string> to = canonicalPart(instance, top);
  if (!from || !to) return part.starts_with(top) && (part.size() == top.size() || part[top.size()] == '/');
  // An override that names its own child leads in a circle.
  std::set<std::string> seen;
  for (std::string at = *from; !at.empty() && seen.insert(at).second; at = parentPart(instance, at)) {
    if (at == *to) return true;
  }
  return false;
}

std::map<std::string, std::string> Addresses::spellingsByPart(const NodeIn& node) {
  std::map<std::string, std::string> parts;
  for (const Override& override : fieldsOf(node).instance->overrides) {
    // Of two overrides of one part, the later wins, so that is the one to compare.
    parts[canonicalPart(fieldsOf(node), override.address).value_or(override.address)] = override.address;
  }
  return parts;
}

/// The prefab at hand may be older than a rename of its part. An override that went, and an equal one that
/// came for a part that the prefab lacks, are then one override.
void Addresses::pairRetargeted(const NodeIn& old, const std::map<std::string, std::string>& oldParts,
                               const NodeIn& node, std::map<std::string, std::string>& parts) {
  std::vector<std::string> gone;
  std::vector<std::string> unknown;
  for (const auto& [part, spelling] : oldParts) {
    if (!parts.contains(part) && canonicalPart(fieldsOf(old), spelling)) gone.push_back(part);
  }
  for (const auto& [part, spelling] : parts) {
    if (!oldParts.contains(part) && !canonicalPart(fieldsOf(node), spelling)) unknown.push_back(part);
  }
  if (gone.size() != 1 || unknown.size() != 1) return;
  if (old.document->value(old.id)["overrides"][oldParts.at(gone[0])] !=
      node.document->value(node.id)["overrides"][unknown[0]])
    return;
  parts.erase(unknown[0]);
  parts[gone[0]] = unknown[0];
}

void Addresses::alignOverrides(std::span<const NodeIn> versions, bool guessRenames) {
  if (!std::ranges::all_of(versions,
                           [](const NodeIn& node) { return fieldsOf(node).source == Source::Prefab; }))
    return;
  const auto same = [&](const NodeIn& node) {
    return sameOverrideAddresses(fieldsOf(node), fieldsOf(versions[0]));
  };
  if (std::ranges::all_of(versions, same)) return;
  std::vector<std::map<std::string, std::string>> parts;
  for (const NodeIn& node : versions) parts.push_back(spellingsByPart(node));
  // A spelling that a later version chose wins over the oldest, and the first such over the second.
  std::map<std::string, std::string> chosen;
  for (std::size_t i = 1; i < versions.size(); ++i) {
    if (guessRenames) pairRetargeted(versions[0], parts[0], versions[i], parts[i]);
    for (const auto& [part, spelling] : parts[i]) {
      if (const auto old = parts[0].find(part); old == parts[0].end() || old->second != spelling)
        chosen.emplace(part, spelling);
    }
  }
  for (std::size_t i = 0; i < versions.size(); ++i) {
    FieldBatch batch(*versions[i].document);
    for (const auto& [part, spelling] : parts[i]) {
      const auto choice = chosen.find(part);
      if (choice == chosen.end() || choice->second == spelling) continue;
      // Where the spelling is taken, or the override is nested, the two stay apart, which loses nothing.
      FieldSplices& fields = batch.of(versions[i].id);
      if (!fields.has({"overrides", choice->second}))
        std::ignore = fields.rename({"overrides", spelling}, choice->second);
    }
    std::ignore = batch.finish();
  }
}

}  // namespace diorama::merging
