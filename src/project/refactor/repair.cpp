/// `check --fix` and `check --prune`.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "project/refactor/file_mentions.hpp"
#include "project/refactor/relocation.hpp"

namespace diorama {
namespace {

std::string_view nameOfTarget(const FileView& view, Target target) {
  return isPart(target) ? partName(*view.templateOf(target.def), target.part)
                        : view.document()[target.def].key;
}

/// Calls `visit(home, segment)` for each segment that finds its node by a former key.
template <class Visit>
void forEachFormerKey(const FileView& view, const std::string& address, Visit visit) {
  std::string start;
  for (const std::string& segment : split(address, '/')) {
    const Target target = view.resolve(start += segment);
    if (target && nameOfTarget(view, target) != segment) visit(view.home(target), segment);
    start += '/';
  }
}

/// What a segment after `scope` could mean: the parts of that instance, or with none the file's nodes.
std::vector<Target> candidatesAfter(const FileView& view, Target scope) {
  std::vector<Target> targets;
  const Template* source = scope ? view.templateOf(scope.def) : nullptr;
  if (source == nullptr) {
    if (scope && view.document()[scope.def].fields->instance) return targets;
    for (DefId def = view.document().nextBelow(kFileDef); def != kNoDef; def = view.document().nextBelow(def))
      targets.push_back({def});
    return targets;
  }
  const bool isInstance = !isPart(scope) || view.innerFields(scope).instance;
  const PartIndex owner = isInstance ? scope.part : source->info[scope.part].owner;
  const PartIndex end = owner == kInstanceItself ? source->size() : source->info[owner].end;
  for (PartIndex part = owner + 1; part < end; ++part) targets.push_back({scope.def, part});
  return targets;
}

/// The only candidate with this name, or with `slips` the only one whose name is near it.
Target onlyMatch(const FileView& view, std::span<const Target> candidates, const std::string& segment,
                 bool slips) {
  std::vector<std::string_view> names;
  for (const Target target : candidates) names.push_back(nameOfTarget(view, target));
  std::string_view name = segment;
  if (slips && std::ranges::count(names, name) == 0) {
    name = nearestName(segment, names);
    std::vector<std::string_view> others = names;
    std::erase(others, name);
    if (!nearestName(segment, others).empty()) return {};
  }
  if (std::ranges::count(names, name) != 1) return {};
  return candidates[std::ranges::find(names, name) - names.begin()];
}

/// Null unless exactly one node is likely.
Target likelyTarget(const FileView& view, const std::string& address) {
  const std::vector<std::string> segments = split(address, '/');
  Target reached;
  for (const std::string& segment : segments) {
    if (const Target next = view.resolve(reached ? view.address(reached) + "/" + segment : segment)) {
      reached = next;
      continue;
    }
    const std::vector<Target> candidates = candidatesAfter(view, reached);
    reached = onlyMatch(view, candidates, segment, true);
    // The segment may only have helped the reader.
    if (!reached) return onlyMatch(view, candidates, segments.back(), false);
  }
  return reached;
}

std::string repaired(const FileView& view, const std::string& address) {
  if (const Target target = view.resolve(address)) {
    bool former = false;
    forEachFormerKey(view, address, [&](Home /*home*/, const std::string& /*key*/) { former = true; });
    return former ? view.address(target) : address;
  }
  const Target likely = likelyTarget(view, address);
  return likely ? view.address(likely) : address;
}

/// Runs `change` on each of the scenes that can be written; they may be of several projects.
Result<Refactored> changeScenes(
    Workspace& workspace, std::span<const std::string> scenes, const std::string& label,
    const RefactorOptions& options,
    const std::function<Result<>(ProjectDraft&, std::span<SourceFile* const>)>& change) {
  std::map<std::string, std::vector<std::string>> projects;
  for (const std::string& path : scenes)
    projects[workspace.state().library().assets().projectRoot(path)].push_back(path);
  // Without a mark each folder is a root, and the outermost sees all that the others do.
  for (auto inner = projects.begin(); inner != projects.end();) {
    const auto outer = std::ranges::find_if(projects, [&](const auto& project) {
      return project.first != inner->first && pathAfterMove(inner->first, project.first, "");
    });
    if (outer != projects.end()) std::ranges::copy(inner->second, std::back_inserter(outer->second));
    inner = outer != projects.end() ? projects.erase(inner) : std::next(inner);
  }
  Refactored all;
  for (const auto& [root, paths] : projects) {
    const auto draft = ProjectDraft::open(workspace, root, paths);
    if (!draft) return fail(draft.error());
    std::vector<SourceFile*> files;
    for (const std::string& path : paths) {
      const Result<Editing> editing = (*draft)->editing(path);
      if (editing && std::ranges::count(files, &editing->view.file()) == 0)
        files.push_back(&editing->view.file());
    }
    Result<Refactored> done =
        change(**draft, files).and_then([&] { return (*draft)->finish(label, options); });
    if (!done) return done;
    std::ranges::move(done->files, std::back_inserter(all.files));
    std::ranges::move(done->warnings, std::back_inserter(all.warnings));
  }
  return all;
}

Result<> repairFiles(ProjectDraft& draft, std::span<SourceFile* const> files) {
  std::vector<AddressChange> changes;
  for (SourceFile* file : files) {
    const FileView view = draft.view(*file);
    findAddressChanges(
        view, anyAddress, [&](const std::string& address) { return repaired(view, address); }, changes);
  }
  for (const AddressChange& change : changes) {
    const AddressUse& use = change.use;
    draft.warn("repaired",
               fmt::format("{} is now {}", quote(use.isOverride ? use.at.back() : use.address),
                           quote(change.written)),
               change.file->document->locate(use.def, use.at));
  }
  return applyAddressChanges(draft.changes(), changes);
}

Result<> pruneFiles(ProjectDraft& draft, std::span<SourceFile* const> files) {
  std::set<std::tuple<const SourceFile*, DefId, std::string>> needed;
  for (SourceFile* scene : draft.scenes()) {
    const FileView view = draft.view(*scene);
    for (const AddressUse& use : addressUses(view.document(), anyAddress)) {
      forEachFormerKey(view, use.address,
                       [&](Home home, const std::string& key) { needed.emplace(home.file, home.def, key); });
    }
  }
  std::set<std::string> inScripts;
  for (const ScriptString& literal : scriptStrings(draft)) {
    for (std::string& segment : split(literal.text, '/')) inScripts.insert(std::move(segment));
  }
  for (SourceFile* file : files) {
    Document& document = draft.changes().change(*file);
    for (DefId def = document.nextBelow(kFileDef); def != kNoDef; def = document.nextBelow(def)) {
      if ((document[def].fields->set & Fields::kWas) == 0) continue;
      Value kept = Value::Array{};
      for (const std::string& key : document[def].fields->rare->was) {
        if (needed.contains({file, def, key}) || inScripts.contains(key)) kept.push(key);
      }
      Result<> pruned = kept.size() > 0 ? document.set(def, {"was"}, kept) : document.unset(def, {"was"});
      if (!pruned) return pruned;
    }
  }
  return {};
}

}  // namespace

Result<Refactored> repairAddresses(Workspace& workspace, std::span<const std::string> scenes,
                                   const RefactorOptions& options) {
  return changeScenes(workspace, scenes, "Repair addresses", options, repairFiles);
}

Result<Refactored> pruneFormerKeys(Workspace& workspace, std::span<const std::string> scenes,
                                   const RefactorOptions& options) {
  return changeScenes(workspace, scenes, "Drop former keys", options, pruneFiles);
}

}  // namespace diorama
