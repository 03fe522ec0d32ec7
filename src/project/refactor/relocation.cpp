#include "project/refactor/relocation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/edits/merged_overrides.hpp"
#include "project/refactor/file_mentions.hpp"

namespace diorama {
namespace {

/// The last node that an address reaches, as `file` sees it, and the rest of the address with its first "/".
struct DeadEnd {
  SeenFrom last;
  std::string rest;

  std::string missingKey() const { return split(rest.substr(1), '/').front(); }
};

std::optional<DeadEnd> deadEndOf(const FileView& view, const std::string& address, const SourceFile& file) {
  for (std::size_t end = address.rfind('/'); end != 0 && end != std::string::npos;
       end = address.rfind('/', end - 1)) {
    const Target last = view.resolve(address.substr(0, end));
    if (!last) continue;
    const std::optional<SeenFrom> seen = seenFrom(view, last, file);
    return seen ? std::optional(DeadEnd{*seen, seen->rest + address.substr(end)}) : std::nullopt;
  }
  return std::nullopt;
}

/// For an address that names nothing, relocates the longest prefix that does, so that the user can still fix
/// it.
std::string relocatedDangling(const FileView& view, const std::string& address, const SourceFile& file,
                              const Relocation& relocation, DefId pivot) {
  const std::optional<DeadEnd> end = deadEndOf(view, address, file);
  if (!end) return address;
  const Target last = end->last.target;
  const std::optional<std::string> moved = relocation(last);
  if (!moved && !end->last.rest.empty()) return address;
  std::string start = moved ? end->last.spell(*moved) : address.substr(0, address.size() - end->rest.size());
  // The missing key was sought in the pivot's prefab. Sought in the file, it might find a stranger.
  const Fields* instance = last.def == pivot ? (*file.document)[pivot].fields.get() : nullptr;
  if (instance != nullptr && instance->instance && !instance->instance->path.empty() &&
      isKeyKnown(*file.document, end->missingKey()))
    start.append("/").append(fileNameOf(instance->instance->path));
  return start + end->rest;
}

std::string relocated(const FileView& view, const std::string& address, const SourceFile& file,
                      const Relocation& relocation, DefId pivot) {
  AddressTrace trace;
  const Target target = view.trace(address, trace);
  if (!target) return relocatedDangling(view, address, file, relocation, pivot);
  const std::optional<SeenFrom> seen = seenFrom(view, target, file);
  if (const std::optional<std::string> moved = seen ? relocation(seen->target) : std::nullopt)
    return seen->spell(*moved + seen->rest);
  // The target stays, but a segment that only helps the reader goes, or changes its meaning.
  const bool losesHelper = std::ranges::any_of(trace.steps, [&](const AddressTrace::Step& step) {
    if (step.document != file.document.get()) return false;
    return step.def == pivot ? &step != &trace.steps.back() : relocation({step.def}).has_value();
  });
  return losesHelper ? view.address(target) : address;
}

/// In a file that uses itself, an address may pass the relocated nodes more than once.
bool isRelocatedDeeper(const FileView& view, const std::string& address, SourceFile& file,
                       const Relocation& relocation) {
  bool passed = false;
  for (const Passage& passage : passagesTo(view, view.resolve(address))) {
    if (passage.file != &file || !std::exchange(passed, true)) continue;
    const FileView inner =
        FileView(view.library(), file).withTemplates([&](DefId /*def*/) { return passage.source; });
    if (relocation(seenFrom(inner, {passage.def, passage.part}, file)->target)) return true;
  }
  return false;
}

Result<std::vector<AddressChange>> relocatedAddresses(ProjectDraft& draft, SourceFile& file,
                                                      const Relocation& relocation,
                                                      const RelocateOptions& options) {
  std::vector<AddressChange> changes;
  const std::vector<SourceFile*> users = draft.usersOf(file);
  FileReadings readings(draft.library(), users);
  const bool mayUseItself = overridesMayReach(file, file);
  for (SourceFile* user : users) {
    for (const AddressUse& use : addressUses(*user->document, anyAddress, overridesMayReach(*user, file))) {
      const bool isOfRoot = use.isInstanceOverride() && use.def == user->document->root();
      bool passesTwice = false;
      const auto respell = [&](const FileView& view, const std::string& address) {
        passesTwice = passesTwice || (mayUseItself && isRelocatedDeeper(view, address, file, relocation));
        if (user == &file && use.isInstanceOverride()) return address;
        const bool mayRedirect = options.redirect && !use.isOverride;
        const auto seen = mayRedirect ? seenFrom(view, view.resolve(address), file) : std::nullopt;
        const auto redirected =
            seen && seen->rest.empty() ? options.redirect(use, seen->target) : std::nullopt;
        const std::string spelt =
            redirected ? seen->spell(*redirected) : relocated(view, address, file, relocation, options.pivot);
        return isOfRoot && split(spelt, '/')[0] != kRootKey ? fmt::format("{}/{}", kRootKey, spelt) : spelt;
      };
      if (addAddressChange(readings, *user, use, respell, changes) && !passesTwice) continue;
      return fail(
          "bad-edit",
          fmt::format("{} cannot follow, since it {}; take it out first", quote(use.address),
                      passesTwice ? "passes through " + std::string(fileNameOf(file.path)) + " more than once"
                                  : "leads to other nodes with other arguments or choices"),
          user->document->locate(use.def, use.at));
    }
  }
  return changes;
}

}  // namespace

std::vector<Passage> passagesTo(const FileView& view, Target target, WithRoots roots) {
  std::vector<Passage> passages;
  if (!target) return passages;
  Passage at{&view.file(), target.def, view.templateOf(target.def), target.part};
  while (true) {
    passages.push_back(at);
    const bool isNode = at.part == kInstanceItself;
    if (at.source == nullptr || at.source->model || (isNode && roots == WithRoots::No)) return passages;
    const Template& source = *at.source;
    const DefId def = isNode ? rootNodeOf(*source.file->document) : source.info[at.part].def;
    at = {source.file, def, def < source.entries.size() ? source.entries[def].source.get() : nullptr,
          isNode ? kInstanceItself : source.info[at.part].inner};
  }
}

std::string SeenFrom::spell(std::string address) const {
  for (const Passage& passage : through | std::views::reverse)
    address = addressThrough(*passage.file->document, passage.def, std::move(address));
  return address;
}

std::optional<SeenFrom> seenFrom(const FileView& view, Target target, const SourceFile& file,
                                 WithRoots roots) {
  SeenFrom seen;
  for (const Passage& passage : passagesTo(view, target, roots)) {
    if (passage.file != &file) {
      seen.prefix.append((*passage.file->document)[passage.def].key).append("/");
      seen.through.push_back(passage);
      continue;
    }
    seen.target = {passage.def, passage.part};
    if (!isPart(seen.target)) return seen;
    const Template* standard = FileView(view.library(), *passage.file).templateOf(passage.def);
    if (standard == passage.source) return seen;
    const std::string address = partAddress(*passage.source, passage.part);
    for (PartIndex at = passage.part; at != kInstanceItself && standard != nullptr;
         at = passage.source->info[at].owner) {
      const std::string start = partAddress(*passage.source, at);
      seen.target.part = resolvePart(*standard, start);
      seen.rest = address.substr(start.size());
      if (seen.target.part != kNoPart) return seen;
    }
    seen.target.part = kInstanceItself;
    seen.rest = "/" + address;
    return seen;
  }
  return std::nullopt;
}

void forEachUseInto(ProjectDraft& draft, SourceFile& file,
                    const std::function<void(const FileView&, const AddressUse&, const SeenFrom&)>& visit) {
  const std::vector<SourceFile*> users = draft.usersOf(file);
  FileReadings readings(draft.library(), users);
  for (SourceFile* user : users) {
    for (const AddressUse& use : addressUses(*user->document, anyAddress, user != &file)) {
      for (const FileReading* reading : readings.at(*user, use.def, use.at, use.address)) {
        const auto seen = seenFrom(reading->view, viewFor(reading->view, use).resolve(use.address), file);
        if (!seen || !seen->rest.empty()) continue;
        visit(reading->view, use, *seen);
        break;
      }
    }
  }
}

std::vector<OuterRestructuring> outerRestructuringsOf(ProjectDraft& draft, SourceFile& file, DefId node) {
  std::vector<OuterRestructuring> found;
  const auto isNewer = [](const SourceFile* user) { return user->document->file().version > 1; };
  if (std::ranges::none_of(draft.usersOf(file), isNewer)) return found;
  forEachUseInto(draft, file, [&](const FileView& user, const AddressUse& use, const SeenFrom& seen) {
    if (!use.isOverride || seen.target.def != node || isPart(seen.target) || !isNewer(&user.file())) return;
    OuterRestructuring outer{*valueAt(user.document().value(use.def), use.at), {}};
    if (!outer.swaps() && outer.fields["args"].size() == 0) return;
    outer.where = user.document().locate(use.def, use.at);
    found.push_back(std::move(outer));
  });
  return found;
}

std::vector<const Document*> scenesIn(const Template* source) {
  std::vector<const Document*> scenes;
  for (; source != nullptr && !source->model;
       source = source->entries[rootNodeOf(*scenes.back())].source.get())
    scenes.push_back(source->file->document.get());
  return scenes;
}

std::set<std::string> keysReferredToIn(const Template& source) {
  std::set<std::string> keys;
  for (const Document* scene : scenesIn(&source)) {
    for (const AddressUse& use : addressUses(*scene, anyAddress, false)) {
      // A choice and a `parent` are addressed within their own file, whatever its variants have.
      if (!use.isOverride && use.at.back() == "$ref")
        keys.insert(use.address.substr(0, use.address.find('/')));
    }
  }
  return keys;
}

DefId nodeTakingKey(const Document& variant, const Template& base, const std::string& key) {
  const DefId def = variant.find(key);
  return def != kNoDef || resolvePart(base, key) != kNoPart ? def : variant.findFormer(key);
}

Result<> relocate(ProjectDraft& draft, SourceFile& file, const Relocation& relocation,
                  const RelocateOptions& options) {
  Result<std::vector<AddressChange>> changes = relocatedAddresses(draft, file, relocation, options);
  if (!changes) return fail(changes.error());
  std::set<std::pair<SourceFile*, DefId>> holders;
  bool grew = false;
  for (const AddressChange& change : *changes) {
    if (!change.use.isInstanceOverride() || !holders.emplace(change.file, change.use.def).second) continue;
    const Editing user = draft.editing(*change.file);
    for (const auto& [index, wanted] : partsWithUnmergeableOverrides(user.view, change.use.def)) {
      const Target part{change.use.def, index};
      Result<> hidden = overrideLostFields(user, part, user.view.innerFields(part), *wanted, options.types);
      if (!hidden) return hidden;
      grew = true;
    }
  }
  draft.changes().flush();
  if (grew) changes = relocatedAddresses(draft, file, relocation, options);
  return changes.and_then(
      [&](const std::vector<AddressChange>& all) { return applyAddressChanges(draft.changes(), all); });
}

std::set<std::string> danglingKeys(ProjectDraft& draft, SourceFile& file,
                                   const std::function<bool(Target)>& after) {
  std::set<std::string> keys;
  CellWindow window(draft.library());
  for (SourceFile* user : draft.usersOf(file)) {
    for (const AddressUse& use : addressUses(*user->document, anyAddress, user != &file)) {
      const FileView view = viewFor(draft.view(*user), use);
      window.show(view, use.address);
      const auto end = view.resolve(use.address) ? std::nullopt : deadEndOf(view, use.address, file);
      if (end && after(end->last.target)) keys.insert(end->missingKey());
    }
  }
  return keys;
}

void warnOfRestoredParts(ProjectDraft& draft, SourceFile& file, const std::function<bool(Target)>& goes) {
  forEachUseInto(draft, file, [&](const FileView& user, const AddressUse& use, const SeenFrom& seen) {
    if (!use.isOverride || !goes(seen.target)) return;
    if (use.isInstanceOverride() && user.removedHere(viewFor(user, use).resolve(use.address)).value_or(true))
      return;
    if ((*valueAt(user.document().value(use.def), use.at))["removed"].asBool(true)) return;
    draft.warn(
        "unresolved-override",
        fmt::format("this brings back {}, which {} removes and which will be gone for good; to keep it in "
                    "this scene, duplicate it here first",
                    quote(use.address), fileNameOf(file.path)),
        user.document().locate(use.def, use.at));
  });
}

std::string addressWithKey(const FileView& view, Target target, const std::string& key) {
  return key + view.address(target).substr(view.document()[target.def].key.size());
}

std::map<DefId, std::string> keysFor(const Document& from, std::span<const DefId> roots,
                                     const KeyTest& taken) {
  std::map<DefId, std::string> keys;
  std::set<std::string> chosen;
  for (const DefId root : roots) {
    for (DefId def = root; def != kNoDef; def = from.nextBelow(def, root)) {
      const auto unavailable = [&](const std::string& key) {
        return chosen.contains(key) || (key != from[def].key && isKeyKnown(from, key)) || taken(key);
      };
      keys[def] = *chosen.insert(freeKey(from[def].key, unavailable)).first;
    }
  }
  return keys;
}

Result<> takeKeys(Document& copy, const Document& original, const std::map<DefId, std::string>& keys,
                  const KeyTest& taken, const std::string& instance) {
  for (const auto& [def, key] : keys) {
    const std::string old(original[def].key);
    const DefId twin = copy.find(old);
    if (twin == kNoDef) continue;
    const Value former = copy.value(twin)["was"];
    Value kept = Value::Array{};
    const auto lose = [&, def = def](const std::string& lost) {
      if (!instance.empty() && findKeyOrFormer(original, lost) == def && lost.find('/') == std::string::npos)
        kept.push(fmt::format("{}/{}", instance, lost));
    };
    for (const Value& entry : former.items()) {
      if (taken(split(entry.asString(), '/').front())) {
        lose(entry.asString());
      } else {
        kept.push(entry);
      }
    }
    if (key != old) lose(old);
    Result<> result = copy.rename(twin, key);
    if (result && kept.items() != former.items())
      result = kept.size() > 0 ? copy.set(twin, {"was"}, kept) : copy.unset(twin, {"was"});
    if (!result) return result;
  }
  return {};
}

bool isRouteReference(const AddressUse& use) {
  static const FieldPath kEnding{"components", "FollowPath", "path", "$ref"};
  return use.at.size() >= kEnding.size() && std::equal(kEnding.rbegin(), kEnding.rend(), use.at.rbegin());
}

std::string stillUnresolved(const std::string& address, const Document& from, const Document& to) {
  const bool captured =
      std::ranges::any_of(split(address, '/'), [&](const std::string& key) { return isKeyKnown(to, key); });
  return captured ? std::string(fileNameOf(from.path())) + "/" + address : address;
}

void warnOfCameraInPrefab(ProjectDraft& draft, const Document& scene, DefId def) {
  if (scene[def].fields->source != Source::Camera) return;
  draft.warn(
      "no-effect",
      fmt::format("the camera {} goes into a prefab, where it cannot give this scene its view; to keep the "
                  "view, leave the camera in the scene",
                  quote(scene[def].key)),
      scene.locate(def));
}

void warnOfScripts(ProjectDraft& draft,
                   const std::function<bool(const std::string& script, const std::string& text)>& names) {
  for (const ScriptString& literal : scriptStrings(draft)) {
    if (!names(literal.where.file, literal.text)) continue;
    draft.warn("not-rewritten",
               "this script holds " + quote(literal.text) + ", which may have to follow; change it by hand",
               literal.where);
  }
}

void warnOfScriptKeys(ProjectDraft& draft, const std::function<bool(const std::string& key)>& moves) {
  warnOfScripts(draft, [&](const std::string& /*script*/, const std::string& text) {
    return std::ranges::any_of(split(text, '/'),
                               [&](const std::string& key) { return !key.empty() && moves(key); });
  });
}

}  // namespace diorama
