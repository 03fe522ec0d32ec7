#include "edit/addresses/address_rewrite.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "core/text.hpp"
#include "edit/definitions.hpp"

namespace diorama {

namespace {

/// Place::holder for the nodes that the override at this path adds.
std::string holderAt(DefId def, const FieldPath& at) {
  if (def != kFileDef) return addressOfOverride(at);
  return at[1] + "/" + at[2] + "/" + addressOfOverride({at.begin() + 2, at.end()});
}

/// Whether `later` sets fields inside what `first` removes or replaces, which one override cannot say.
bool setsWhatIsDropped(const Value& first, const Value& later) {
  return std::ranges::any_of(later.members(), [&](const Value::Member& member) {
    const Value* old = first.find(member.first);
    return old != nullptr && isMergeable(member.second) &&
           (!isMergeable(*old) || setsWhatIsDropped(*old, member.second));
  });
}

/// Moves all that the override at `from` says into the one at `into`; the later of the two wins.
Result<> joinOverrides(Document& document, FieldBatch& batch, const AddressUse& from, const FieldPath& into) {
  const DefId def = from.def;
  FieldSplices& fields = batch.of(def);
  if (!fields.has(from.at) || !fields.has(into)) {
    return fail("bad-edit",
                "this override cannot follow; write the overrides of this node side by side, not nested",
                document.locate(def, from.at));
  }
  const bool comesFirst = fields.precedes(from.at, into);
  Value merged = *fields.value(comesFirst ? from.at : into);
  Value later = *fields.value(comesFirst ? into : from.at);
  takeChildren(merged);
  takeChildren(later);
  if (def == kFileDef && setsWhatIsDropped(merged, later)) {
    return fail("bad-edit",
                "this choice has two overrides of this node, of which one removes a component or replaces an "
                "object and the later one sets it again; write them as one by hand first",
                document.locate(def, from.at));
  }
  mergeOverride(merged, later);
  Result<> result = mergeInto(fields, into, merged, document.file().version);
  if (!fields.has(joined(from.at, FieldPath{"children"}))) {
    fields.unset(from.at, 0);
    return result;
  }

  if (result) result = batch.finish();
  const std::string source = holderAt(def, from.at);
  const std::string target = holderAt(def, into);
  std::vector<DefId> added;
  DefId before = kNoDef;
  for (DefId child = document[def].firstChild; child != kNoDef; child = document[child].next) {
    const std::string holder = holderOf(document, child);
    if (holder == source) added.push_back(child);
    if (holder == target && comesFirst && before == kNoDef) before = child;
  }
  for (const DefId child : added) {
    if (result) result = document.move(child, {def, target, before});
  }
  return result.and_then([&] { return document.unset(def, from.at); });
}

/// The changes are all to one document.
Result<> applyToDocument(Document& document, std::span<const AddressChange* const> changes) {
  FieldBatch batch(document);
  std::vector<const AddressChange*> waiting;
  for (const AddressChange* change : changes) {
    if (change->use.isOverride) {
      waiting.push_back(change);
    } else if (Result<> set = batch.of(change->use.def).set(change->use.at, change->written); !set) {
      return set;
    }
  }
  const auto destination = [](const AddressChange& change) {
    FieldPath path = change.use.at;
    path.back() = change.written;
    return path;
  };
  // Inner overrides go first, while the way to them stands.
  std::ranges::reverse(waiting);
  // An address that is taken may come free when another override leaves it.
  const auto renamed = [&](const AddressChange* change) {
    FieldSplices& fields = batch.of(change->use.def);
    return !fields.has(destination(*change)) && fields.rename(change->use.at, change->written);
  };
  while (std::erase_if(waiting, renamed) > 0) {
  }
  for (const AddressChange* change : waiting) {
    if (Result<> merged = joinOverrides(document, batch, change->use, destination(*change)); !merged)
      return merged;
  }
  return batch.finish();
}

std::vector<AddressUse> settingsUses(const Document& document, const AddressFilter& filter) {
  std::vector<AddressUse> uses;
  if (document.file().params.size() == 0 && document.file().choiceOverrides.empty()) return uses;
  Value settings = document.value(kFileDef);
  const MentionVisitor take = [&](Mention kind, const FieldPath& at, const std::string& text) {
    if (kind == Mention::Ref && filter(text)) uses.push_back({kFileDef, at, text, false});
  };
  visitMentions(settings, take, document.file().version, fileFieldTable());
  for (WrittenOverride& over : writtenChoiceOverrides(settings)) {
    if (filter(over.address)) uses.push_back({kFileDef, std::move(over.at), std::move(over.address), true});
  }
  return uses;
}

/// The text that a use must have to be `respell`ed; its present text if it needs no other, or can have none.
std::string respelledText(const FileView& reader, const AddressUse& use, const Respelling& respell) {
  std::string address = respell(reader, use.address);
  const std::size_t outermost = use.def == kFileDef ? 4 : 2;
  if (!use.isOverride || (use.def == kFileDef && use.at.size() == outermost)) return address;
  if (address == use.address) return use.at.back();
  // What leads up to it is the node's key, and the address of any override that it is written in.
  const std::string outer = use.address.substr(0, use.address.size() - use.at.back().size() - 1);
  const std::string start = (use.at.size() > outermost ? respell(reader, outer) : outer) + "/";
  return address.starts_with(start) ? address.substr(start.size()) : use.at.back();
}

const std::string& writtenText(const AddressUse& use) { return use.isOverride ? use.at.back() : use.address; }

}  // namespace

bool hasSegment(std::string_view address, std::string_view segment) {
  for (std::size_t at = address.find(segment); at != std::string_view::npos;
       at = address.find(segment, at + 1)) {
    const std::size_t end = at + segment.size();
    if ((at == 0 || address[at - 1] == '/') && (end == address.size() || address[end] == '/')) return true;
  }
  return false;
}

std::vector<AddressUse> referencesOf(const Document& document, DefId def) {
  std::vector<AddressUse> uses;
  if (!mayHoldRefs(*document[def].fields)) return uses;
  Value own = document.value(def);
  visitMentions(own, [&](Mention kind, const FieldPath& at, const std::string& text) {
    if (kind == Mention::Ref) uses.push_back({def, at, text, false});
  });
  return uses;
}

std::vector<AddressUse> addressUsesOf(const Document& document, DefId def, const AddressFilter& filter,
                                      bool withOverrides) {
  if (def == kFileDef) return settingsUses(document, filter);
  std::vector<AddressUse> uses = referencesOf(document, def);
  std::erase_if(uses, [&](const AddressUse& use) { return !filter(use.address); });
  const Fields& fields = *document[def].fields;
  if (!withOverrides || !fields.instance ||
      std::ranges::none_of(fields.instance->overrides, filter, &Override::address)) {
    return uses;
  }
  for (WrittenOverride& over : writtenOverrides(document.value(def))) {
    if (!filter(over.address)) continue;
    uses.push_back({def, std::move(over.at), std::string(document[def].key) + "/" + over.address, true});
  }
  return uses;
}

/// By DefId, the addresses of a file's large instances.
struct AddressUseIndex {
  struct OfInstance {
    /// What the rest was made from.
    std::shared_ptr<const Fields> fields;
    std::string key;
    std::vector<AddressUse> uses;
    std::unordered_map<std::string, std::set<std::size_t>> bySegment;
  };
  std::unordered_map<DefId, OfInstance> instances;
};

std::vector<AddressUse> addressUsesNaming(const SourceFile& file, DefId def, const std::string& segment,
                                          bool withOverrides) {
  constexpr std::size_t kOverridesWorthAnIndex = 8;
  const Definition node = (*file.document)[def];
  if (!node.fields->instance || node.fields->instance->overrides.size() < kOverridesWorthAnIndex) {
    return addressUsesOf(
        *file.document, def, [&](std::string_view address) { return hasSegment(address, segment); },
        withOverrides);
  }
  if (!file.addressUseIndex) file.addressUseIndex = std::make_shared<AddressUseIndex>();
  AddressUseIndex::OfInstance& index = file.addressUseIndex->instances[def];
  if (index.fields != node.fields || index.key != node.key) {
    index = {node.fields, std::string(node.key), addressUsesOf(*file.document, def, anyAddress, true)};
    for (std::size_t i = 0; i < index.uses.size(); ++i) {
      const std::string_view address = index.uses[i].address;
      for (std::string& each :
           split(index.uses[i].isOverride ? address.substr(node.key.size() + 1) : address, '/'))
        index.bySegment[std::move(each)].insert(i);
    }
  }
  std::vector<AddressUse> uses;
  for (const std::size_t i : index.bySegment[segment]) {
    if (withOverrides || !index.uses[i].isOverride) uses.push_back(index.uses[i]);
  }
  return uses;
}

std::vector<AddressUse> addressUses(const Document& document, const AddressFilter& filter,
                                    bool withOverrides) {
  std::vector<AddressUse> uses = settingsUses(document, filter);
  for (const DefId def : document.nodesWith(withOverrides ? Traits::kAny : Traits::kRare)) {
    std::ranges::move(addressUsesOf(document, def, filter, withOverrides), std::back_inserter(uses));
  }
  return uses;
}

bool addAddressChange(FileReadings& readings, SourceFile& file, AddressUse use, const Respelling& respell,
                      std::vector<AddressChange>& changes) {
  struct Wish {
    FileView reader;
    std::string text;
    Target target;
  };
  const std::string written = writtenText(use);
  std::vector<Wish> wishes;
  for (const FileReading* reading : readings.at(file, use.def, use.at, use.address)) {
    const FileView reader = viewFor(reading->view, use);
    wishes.push_back({reader, respelledText(reader, use, respell), {}});
  }
  const auto isContent = [&](const Wish& wish) { return wish.text == written; };
  if (std::ranges::all_of(wishes, isContent)) return true;
  for (Wish& wish : wishes) wish.target = wish.reader.resolve(use.address);
  std::ranges::stable_partition(wishes, [](const Wish& wish) { return static_cast<bool>(wish.target); });

  const std::string start = use.address.substr(0, use.address.size() - written.size());
  std::set<std::string_view> tried{written};
  for (const Wish& proposed : wishes) {
    // A reading that needs no change takes any spelling that means the same to it.
    const auto agrees = [&](const Wish& wish) {
      if (wish.text == proposed.text) return true;
      const Target other = wish.reader.resolve(start + proposed.text);
      return (isContent(wish) || !wish.target) && other.def == wish.target.def &&
             other.part == wish.target.part;
    };
    if (!tried.insert(proposed.text).second || !std::ranges::all_of(wishes, agrees)) continue;
    changes.push_back({&file, std::move(use), proposed.text});
    return true;
  }
  return std::ranges::all_of(wishes, [&](const Wish& wish) { return isContent(wish) || !wish.target; });
}

Result<> applyAddressChanges(Changeset& changeset, std::span<const AddressChange> changes) {
  std::vector<SourceFile*> files;
  std::unordered_map<SourceFile*, std::vector<const AddressChange*>> byFile;
  for (const AddressChange& change : changes) {
    if (byFile[change.file].empty()) files.push_back(change.file);
    byFile[change.file].push_back(&change);
  }
  for (SourceFile* file : files) {
    if (Result<> applied = applyToDocument(changeset.change(*file), byFile[file]); !applied) return applied;
  }
  return {};
}

}  // namespace diorama
