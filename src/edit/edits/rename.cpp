/// Gives a node another key, and keeps every address leading where it led.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/addresses/address_rewrite.hpp"
#include "edit/addresses/key_claims.hpp"
#include "edit/edits/editing.hpp"
#include "edit/edits/merged_overrides.hpp"

namespace diorama {
namespace {

class Renaming {
 public:
  Renaming(DefinitionSite definitionSite, std::string to)
      : home_(definitionSite),
        from_((*definitionSite.file->document)[definitionSite.def].key),
        to_(std::move(to)) {}

  bool mayReach(std::string_view address) const {
    return hasSegment(address, from_) || hasSegment(address, to_);
  }

  /// The nodes whose text may hold such an address, by ascending id.
  std::vector<DefId> nodesToVisit(const Document& document) const {
    std::vector<DefId> nodes;
    std::ranges::set_union(document.nodesNaming(from_), document.nodesNaming(to_), std::back_inserter(nodes));
    return nodes;
  }

  /// How an address from the view's file is written after the rename.
  std::string respell(const FileView& view, const std::string& address) const {
    // Where the new key is in play already, only the canonical address is sure to keep its meaning.
    const bool clashes = hasSegment(address, to_) || hiddenByPart(view, address);
    const Target target = clashes ? view.resolve(address) : Target{};
    std::string text = target ? view.address(target) : address;
    const std::vector<std::size_t> offsets = mentionsIn(view, text);
    std::for_each(offsets.rbegin(), offsets.rend(),
                  [&](std::size_t at) { text.replace(at, from_.size(), to_); });
    return text;
  }

 private:
  /// Where the segments stand that name the node by its old key, in ascending order.
  std::vector<std::size_t> mentionsIn(const FileView& view, const std::string& address) const {
    AddressTrace trace;
    traceThroughChoices(view, address, trace);
    std::set<std::size_t> offsets;
    for (const AddressTrace::Step& step : trace.steps) {
      if (step.document != home_.file->document.get() || step.def != home_.def || step.segment != from_)
        continue;
      offsets.insert(step.segment.data() - address.data());
    }
    return {offsets.begin(), offsets.end()};
  }

  /// Whether the old key follows an instance that has a part with the new one, or had one until it was
  /// unpacked.
  bool hiddenByPart(const FileView& view, const std::string& address) const {
    return std::ranges::any_of(mentionsIn(view, address), [&](std::size_t at) {
      if (at == 0) return false;
      const std::string respelled = address.substr(0, at) + to_;
      AddressTrace trace;
      const Target rival = view.trace(respelled, trace);
      return trace.formerAddress || (rival && view.definitionSite(rival).file != home_.file);
    });
  }

  DefinitionSite home_;
  std::string from_;
  std::string to_;
};

/// Two overrides of one part become one when their addresses do, which not all can.
Result<> checkJoinable(Library& library, std::span<const AddressChange> rewrites) {
  std::set<std::tuple<const SourceFile*, DefId, std::string_view>> written;
  CellWindow window(library);
  for (const AddressChange& change : rewrites) {
    const AddressUse& use = change.use;
    if (!use.isInstanceOverride()) continue;
    const FileView view = viewFor({library, *change.file}, use);
    const std::vector<Override>& overrides = view.document()[use.def].fields->instance->overrides;
    const bool joins = !written.emplace(change.file, use.def, change.written).second ||
                       std::ranges::count(overrides, change.written, &Override::address) > 0;
    if (joins) window.show(view, use.address);
    if (!joins || !partsWithUnmergeableOverrides(view, use.def).contains(view.resolve(use.address).part))
      continue;
    return fail(
        "bad-edit",
        "the rename would merge two overrides of this part, of which one removes a component or replaces an "
        "object and a later one sets it again; that would bring back the prefab's fields, so write them as "
        "one by hand first",
        view.document().locate(use.def, use.at));
  }
  return {};
}

/// A file that shares one set of keys with another: its base or its variant, at any distance.
struct Relative {
  SourceFile* file = nullptr;
  bool isBase = false;
};

std::vector<Relative> relativesOf(FileReadings& readings, SourceFile& file) {
  std::vector<Relative> relatives;
  std::set<const SourceFile*> seen{&file};
  for (SourceFile* user : openUsersOf(file)) {
    if (!user->document->hasBase()) continue;
    for (const FileReading& reading : readings.of(*user)) {
      const std::vector<SourceFile*>& bases = reading.configuration->bases;
      const auto below = user == &file ? bases.begin() : std::ranges::find(bases, &file);
      if (below == bases.end()) continue;
      if (seen.insert(user).second) relatives.push_back({user, false});
      for (auto base = below; base != bases.end(); ++base) {
        if (seen.insert(*base).second) relatives.push_back({*base, true});
      }
    }
  }
  return relatives;
}

/// Where a relative answers to the key; nothing if it does not. A variant's former keys come last, so they do
/// not count.
std::optional<Location> placeOfKey(const Relative& relative, const std::string& key) {
  if (const Document* document = relative.file->document.get()) {
    const DefId def = relative.isBase ? findKeyOrFormer(*document, key) : document->find(key);
    return def != kNoDef ? std::optional(document->locate(def)) : std::nullopt;
  }
  const auto hasKey = [&](const ModelNode& node) { return node.parent < 0 && node.segment == key; };
  if (!relative.file->model || std::ranges::none_of(relative.file->model->nodes, hasKey)) return std::nullopt;
  return Location{relative.file->path};
}

/// The variant's node would take the references of the base, which no spelling can prevent.
Result<> checkNotShadowing(const Editing& editing, std::span<const Relative> relatives,
                           const std::string& key) {
  const auto refuse = [&](bool inBase, const Location& where) {
    return fail(
        "duplicate-key",
        fmt::format("this {} of {} has the key {} already{}, and one node would hide the other; choose "
                    "another key",
                    inBase ? "base" : "variant", fileNameOf(editing.view.file().path), quote(key),
                    inBase ? ", now or in `was`" : ""),
        where);
  };
  for (const Relative& relative : relatives) {
    if (const std::optional<Location> where = placeOfKey(relative, key))
      return refuse(relative.isBase, *where);
  }
  // The relatives are only those that are open.
  if (const std::vector<Location> places = nodesShadowing(editing, key); !places.empty())
    return refuse(false, places.front());
  return {};
}

/// When the old key was in both a variant and its base, the base's references change their node.
void warnOfEndedShadowing(const Editing& editing, std::span<const Relative> relatives,
                          const std::string& key) {
  if (editing.warnings == nullptr) return;
  std::set<std::tuple<std::string, int, int>> told;
  for (const Relative& relative : relatives) {
    if (!placeOfKey(relative, key)) continue;
    const FileView variant =
        relative.isBase ? editing.view : FileView(editing.view.library(), *relative.file);
    for (const Location& where : baseReferencesTo(variant, key)) {
      if (!told.emplace(where.file, where.line, where.column).second) continue;
      editing.warnings->push_back(
          {Severity::Warning, "shadowed-key", where,
           fmt::format(
               "in {} this reference led to that file's own {}, and from now on leads to the base's node; "
               "if the variant's was meant, override the reference there",
               fileNameOf(variant.file().path), quote(key))});
    }
  }
}

/// For an address that no spelling keeps right in all the readings of its file.
Result<> leaveToFormerKey(const Editing& editing, const std::string& address, Location where,
                          const std::string& former, const std::string& key) {
  const std::string cause = quote(address) + " leads to different nodes under different choices or swaps";
  if (hasSegment(address, key)) {
    return fail(
        "bad-edit",
        fmt::format("{}, and would lose one of them to the key {}; choose another key", cause, quote(key)),
        std::move(where));
  }
  if (editing.warnings == nullptr) return {};
  editing.warnings->push_back(
      {Severity::Warning, "not-rewritten", std::move(where),
       fmt::format(
           "{}, so it stays, and finds this one by `was`; to have it follow, rename the other {} to {} too",
           cause, quote(former), quote(key))});
  return {};
}

}  // namespace

Result<> renameNode(const Editing& editing, DefId def, const std::string& key,
                    std::span<SourceFile* const> users) {
  Document& document = editing.document();
  const std::string former(document[def].key);
  if (key == former) return {};
  if (Result<> free = editing.checkNotSpawned(key); !free) return free;

  SourceFile& file = editing.view.file();
  FileReadings readings(editing.view.library(), users);
  const std::vector<Relative> relatives = relativesOf(readings, file);
  if (Result<> apart = checkNotShadowing(editing, relatives, key); !apart) return apart;
  warnOfEndedShadowing(editing, relatives, former);
  if (document.findFormer(key) != def) warnOfKeyClaims(editing, key, document[def].parent);

  const Renaming renaming({&file, def}, key);
  const AddressFilter mayReach = [&](std::string_view address) { return renaming.mayReach(address); };
  const Respelling respell = [&](const FileView& view, const std::string& address) {
    return renaming.respell(view, address);
  };
  std::vector<AddressChange> rewrites;
  // Whether an address stays that needs the old key. A base cannot be made to name its variant's new one.
  bool isNeeded = std::ranges::any_of(relatives, [&](const Relative& relative) {
    const Document* base = relative.isBase ? relative.file->document.get() : nullptr;
    return base != nullptr && !base->nodesNaming(former).empty();
  });
  for (SourceFile* user : users) {
    const Document& text = *user->document;
    for (const DefId holder : renaming.nodesToVisit(text)) {
      for (const AddressUse& use : addressUsesOf(text, holder, mayReach, overridesMayReach(*user, file))) {
        if (addAddressChange(readings, *user, use, respell, rewrites)) continue;
        isNeeded = true;
        Result<> left = leaveToFormerKey(editing, use.address, text.locate(use.def, use.at), former, key);
        if (!left) return left;
      }
    }
  }
  if (Result<> joinable = checkJoinable(editing.view.library(), rewrites); !joinable) return joinable;
  if (Result<> renamed = document.rename(def, key); !renamed) return renamed;
  if (Result<> followed = applyAddressChanges(editing.changes, rewrites); !followed) return followed;

  FileRecord& record = editing.record();
  const bool remember = isNeeded || !record.freshKeys.contains(former);
  record.keyWent(former);
  record.keyCame(key);
  return recordRename(document, def, remember ? former : "");
}

}  // namespace diorama
