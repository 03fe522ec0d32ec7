#include "project/refactor/relocation.hpp"

#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "project/refactor/file_mentions.hpp"

namespace diorama {
namespace {

std::string relocated(const FileView& view, const std::string& address, const SourceFile& file,
                      const Relocation& relocation, DefId pivot) {
  const Target target = view.resolve(address);
  for (std::size_t end = address.size(); end != 0 && end != std::string::npos;
       end = address.rfind('/', end - 1)) {
    const std::optional<SeenFrom> seen = seenFrom(view, view.resolve(address.substr(0, end)), file);
    const std::optional<std::string> moved = seen ? relocation(seen->target) : std::nullopt;
    const bool whole = end == address.size();
    // Of one that names nothing, the start that does follows, so that it can still be mended.
    if (moved && (whole || !target)) return seen->prefix + *moved + address.substr(end);
    // The target stays, but a segment that only helps the reader goes, or changes its meaning.
    if (target && !whole && (moved || (seen && seen->target.def == pivot))) return view.address(target);
  }
  return address;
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
      if (const auto seen = seenFrom(view, view.resolve(use.address), file)) visit(view, use, *seen);
    }
  }
}

Result<> relocate(ProjectDraft& draft, SourceFile& file, const Relocation& relocation, DefId pivot) {
  std::vector<AddressChange> changes;
  for (SourceFile* user : draft.usersOf(file)) {
    const FileView view = draft.view(*user);
    const auto respell = [&](const std::string& address) {
      return relocated(view, address, file, relocation, pivot);
    };
    findAddressChanges(view, anyAddress, respell, changes, user != &file);
  }
  return applyAddressChanges(draft.changes(), changes);
}

std::string addressWithKey(const FileView& view, Target target, const std::string& key) {
  return key + view.address(target).substr(view.document()[target.def].key.size());
}

std::map<DefId, std::string> keysFor(const Document& from, std::span<const DefId> roots, const Document& to) {
  std::map<DefId, std::string> keys;
  // A reference that names nothing must not come to name one of these.
  std::set<std::string> chosen;
  for (const AddressUse& use : addressUses(to, anyAddress, false))
    chosen.insert(use.address.substr(0, use.address.find('/')));
  for (const DefId root : roots) {
    for (DefId def = root; def != kNoDef; def = from.nextBelow(def, root)) {
      const auto taken = [&](const std::string& key) {
        return to.find(key) != kNoDef || to.findFormer(key) != kNoDef || chosen.contains(key) ||
               (key != from[def].key && from.find(key) != kNoDef);
      };
      keys[def] = *chosen.insert(freeKey(from[def].key, taken)).first;
    }
  }
  return keys;
}

Result<> takeKeys(Document& copy, const Document& original, const std::map<DefId, std::string>& keys,
                  const Document& to) {
  for (const auto& [def, key] : keys) {
    const DefId twin = copy.find(original[def].key);
    if (twin == kNoDef) continue;
    const Value former = copy.value(twin)["was"];
    const bool clashes = std::ranges::any_of(former.items(), [&](const Value& was) {
      return to.find(was.asString()) != kNoDef || to.findFormer(was.asString()) != kNoDef;
    });
    Result<> result =
        copy.rename(twin, key).and_then([&] { return clashes ? copy.unset(twin, {"was"}) : Result<>{}; });
    if (!result) return result;
  }
  return {};
}

std::string stillUnresolved(const std::string& address, const Document& from, const Document& to) {
  const std::string first = address.substr(0, address.find('/'));
  const bool captured = to.find(first) != kNoDef || to.findFormer(first) != kNoDef;
  return captured ? std::string(fileNameOf(from.path())) + "/" + address : address;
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
