#include "project/refactor/relocation.hpp"

#include <fmt/core.h>

#include <algorithm>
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
    return seen ? std::optional(DeadEnd{*seen, address.substr(end)}) : std::nullopt;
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
  std::string start =
      moved ? end->last.prefix + *moved : address.substr(0, address.size() - end->rest.size());
  // The missing key was sought in the pivot's prefab. Sought in the file, it might find a stranger.
  const Fields* instance = last.def == pivot ? (*file.document)[pivot].fields.get() : nullptr;
  if (instance != nullptr && instance->instance && isKeyKnown(*file.document, end->missingKey()))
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
    return seen->prefix + *moved;
  // The target stays, but a segment that only helps the reader goes, or changes its meaning.
  const bool losesHelper = std::ranges::any_of(trace.steps, [&](const AddressTrace::Step& step) {
    if (step.document != file.document.get()) return false;
    return step.def == pivot ? &step != &trace.steps.back() : relocation({step.def}).has_value();
  });
  return losesHelper ? view.address(target) : address;
}

std::vector<AddressChange> relocatedAddresses(ProjectDraft& draft, SourceFile& file,
                                              const Relocation& relocation, const RelocateOptions& options) {
  std::vector<AddressChange> changes;
  for (SourceFile* user : draft.usersOf(file)) {
    for (const AddressUse& use : addressUses(*user->document, anyAddress, user != &file)) {
      const auto respell = [&](const FileView& view, const std::string& address) {
        const bool mayRedirect = options.redirect && !use.isOverride;
        const auto seen = mayRedirect ? seenFrom(view, view.resolve(address), file) : std::nullopt;
        const auto redirected = seen ? options.redirect(use, seen->target) : std::nullopt;
        return redirected ? seen->prefix + *redirected
                          : relocated(view, address, file, relocation, options.pivot);
      };
      addAddressChange(draft.view(*user), use, respell, changes);
    }
  }
  return changes;
}

}  // namespace

std::optional<SeenFrom> seenFrom(FileView view, Target target, const SourceFile& file) {
  std::string prefix;
  while (target && &view.file() != &file) {
    const Template* source = isPart(target) ? view.templateOf(target.def) : nullptr;
    if (source == nullptr || source->model) return std::nullopt;
    prefix.append(view.document()[target.def].key).append("/");
    target = {source->info[target.part].def, source->info[target.part].inner};
    view = FileView(view.library(), *source->file);
  }
  return target ? std::optional(SeenFrom{prefix, target}) : std::nullopt;
}

void forEachUseInto(ProjectDraft& draft, SourceFile& file,
                    const std::function<void(const FileView&, const AddressUse&, const SeenFrom&)>& visit) {
  for (SourceFile* user : draft.usersOf(file)) {
    const FileView view = draft.view(*user);
    for (const AddressUse& use : addressUses(view.document(), anyAddress, user != &file)) {
      if (const auto seen = seenFrom(view, viewFor(view, use).resolve(use.address), file))
        visit(view, use, *seen);
    }
  }
}

Result<> relocate(ProjectDraft& draft, SourceFile& file, const Relocation& relocation,
                  const RelocateOptions& options) {
  std::vector<AddressChange> changes = relocatedAddresses(draft, file, relocation, options);
  std::set<std::pair<SourceFile*, DefId>> holders;
  bool grew = false;
  for (const AddressChange& change : changes) {
    if (!change.use.isOverride || !holders.emplace(change.file, change.use.def).second) continue;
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
  return applyAddressChanges(draft.changes(), changes);
}

std::set<std::string> danglingKeys(ProjectDraft& draft, SourceFile& file,
                                   const std::function<bool(Target)>& after) {
  std::set<std::string> keys;
  for (SourceFile* user : draft.usersOf(file)) {
    for (const AddressUse& use : addressUses(*user->document, anyAddress, user != &file)) {
      const FileView view = viewFor(draft.view(*user), use);
      const auto end = view.resolve(use.address) ? std::nullopt : deadEndOf(view, use.address, file);
      if (end && after(end->last.target)) keys.insert(end->missingKey());
    }
  }
  return keys;
}

void warnOfRestoredParts(ProjectDraft& draft, SourceFile& file, const std::function<bool(Target)>& goes) {
  forEachUseInto(draft, file, [&](const FileView& user, const AddressUse& use, const SeenFrom& seen) {
    if (!use.isOverride || !goes(seen.target)) return;
    if (user.removedHere(viewFor(user, use).resolve(use.address)).value_or(true)) return;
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
