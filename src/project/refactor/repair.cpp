/// `check --fix` and `check --prune`.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "assets/project/moved_files.hpp"
#include "compose/address/ambiguity.hpp"
#include "core/text.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/edits/merged_overrides.hpp"
#include "project/refactor/file_mentions.hpp"
#include "project/refactor/relocation.hpp"
#include "project/refactor/repair_cells.hpp"
#include "project/refactor/repair_parameters.hpp"
#include "project/refactor/repair_paths.hpp"

namespace diorama {
namespace {

bool usesFormerKey(const AddressTrace::Step& step) { return (*step.document)[step.def].key != step.segment; }

/// Whether the address leads to a node, and the files show another that it could mean.
bool isAmbiguous(const FileView& view, const std::string& address) {
  AddressTrace trace;
  return view.trace(address, trace) && ambiguityOf(address, trace);
}

/// The canonical address, where `was` says for certain which node is meant. Anything else would be a guess: a
/// node with a like name, or with the same name elsewhere in a model, may be the sibling of one that is gone.
std::string repaired(const FileView& view, const std::string& address) {
  AddressTrace trace;
  const Target target = view.trace(address, trace);
  if (const auto& former = trace.formerAddress) {
    std::string followed = address;
    followed.replace(former->segments.data() - address.data(), former->segments.size(),
                     (*former->document)[former->def].key);
    // Each round shortens the address, since a former address has several segments.
    followed = repaired(view, followed);
    const Target found = view.resolve(followed);
    return found && !isAmbiguous(view, followed) ? view.address(found) : followed;
  }
  if (!target || std::ranges::none_of(trace.steps, usesFormerKey) || ambiguityOf(address, trace))
    return address;
  // While the present key is in doubt, the former one is the only way to be clear.
  std::string canonical = view.address(target);
  return isAmbiguous(view, canonical) ? address : canonical;
}

/// Two overrides of one part become one when their addresses do, which not all can.
void leaveUnmergeableOverrides(ProjectDraft& draft, std::vector<AddressChange>& changes) {
  // A node's template changes with the cells that are loaded in it.
  std::map<std::tuple<SourceFile*, DefId, std::uint64_t>, std::map<PartIndex, std::shared_ptr<const Fields>>>
      byNode;
  CellWindow window(draft.library());
  std::erase_if(changes, [&](const AddressChange& change) {
    const AddressUse& use = change.use;
    if (!use.isInstanceOverride()) return false;
    const FileView view = viewFor(draft.view(*change.file), use);
    window.show(view, use.address);
    const Template* source = view.templateOf(use.def);
    const auto [parts, isNew] =
        byNode.try_emplace({change.file, use.def, source != nullptr ? source->serial : 0});
    if (isNew) parts->second = partsWithUnmergeableOverrides(view, use.def);
    if (!parts->second.contains(view.resolve(use.address).part)) return false;
    draft.warn("not-rewritten",
               "one override of this part removes a component or replaces an object, and a later one sets it "
               "again; merged, they would bring back the prefab's fields, so write them as one by hand",
               view.document().locate(use.def, use.at));
    return true;
  });
}

Result<> repairFiles(ProjectDraft& draft, std::span<SourceFile* const> files) {
  if (Result<> followed = repairCellAddresses(draft, files); !followed) return followed;
  std::vector<AddressChange> changes;
  FileReadings readings(draft.library(), draft.scenes());
  for (SourceFile* file : files) {
    for (AddressUse& use : addressUses(*file->document, anyAddress))
      addAddressChange(readings, *file, std::move(use), repaired, changes);
  }
  leaveUnmergeableOverrides(draft, changes);
  for (const AddressChange& change : changes) {
    const AddressUse& use = change.use;
    draft.warn("repaired",
               fmt::format("{} is now {}", quote(use.isOverride ? use.at.back() : use.address),
                           quote(change.written)),
               change.file->document->locate(use.def, use.at));
  }
  return applyAddressChanges(draft.changes(), changes)
      .and_then([&] { return repairParameterNames(draft, files); })
      .and_then([&] { return repairPaths(draft, files); });
}

/// What pruning must know of the project's addresses.
struct AddressSurvey {
  /// The entries of `was` through which an address finds its node.
  std::set<std::tuple<const Document*, DefId, std::string>> needed;
  std::vector<std::pair<SourceFile*, AddressUse>> ambiguous;
};

std::set<std::string> referencesIn(const Document& document) {
  std::set<std::string> addresses;
  for (AddressUse& use : addressUses(document, anyAddress, false)) {
    if (!use.isOverride) addresses.insert(std::move(use.address));
  }
  return addresses;
}

AddressSurvey surveyAddresses(ProjectDraft& draft) {
  AddressSurvey survey;
  AddressTrace trace;
  // Returns whether the address leads to a node, and could mean another.
  const auto follow = [&](const FileView& view, const std::string& address) {
    trace.clear();
    const Target target = traceThroughChoices(view, address, trace);
    for (const AddressTrace::Step& step : trace.steps) {
      if (usesFormerKey(step)) survey.needed.emplace(step.document, step.def, step.segment);
    }
    if (const auto& former = trace.formerAddress)
      survey.needed.emplace(former->document, former->def, former->entry);
    return target && ambiguityOf(address, trace);
  };
  FileReadings readings(draft.library(), draft.scenes());
  std::map<const SourceFile*, std::set<std::string>> referencesByBase;
  for (SourceFile* scene : draft.scenes()) {
    for (const AddressUse& use : addressUses(*scene->document, anyAddress)) {
      bool isInDoubt = false;
      for (const FileReading* reading : readings.at(*scene, use.def, use.at, use.address))
        isInDoubt = follow(viewFor(reading->view, use), use.address) || isInDoubt;
      if (isInDoubt) survey.ambiguous.emplace_back(scene, use);
    }
    for (const ComputedName& name : readings.computedNames(*scene)) {
      if (name.field->file) continue;
      for (const FileReading* reading : readings.at(*scene, name.def, name.at, name.text))
        follow(reading->view, name.text);
    }
    // The references of a base are looked up from its variant.
    for (const FileReading& reading : readings.of(*scene)) {
      for (const SourceFile* base : reading.configuration->bases) {
        const auto [references, isNew] = referencesByBase.try_emplace(base);
        if (isNew && base->document) references->second = referencesIn(*base->document);
        for (const std::string& address : references->second) {
          readings.at(*scene, kFileDef, {}, address);
          follow(reading.view, address);
        }
      }
    }
  }
  return survey;
}

/// Pruning silences the warnings that rest on the entries which it drops, so it says what each address kept.
void listPruned(ProjectDraft& draft, const AddressSurvey& before) {
  if (before.ambiguous.empty()) return;
  draft.commitSplices();
  CellWindow window(draft.library());
  for (const auto& [scene, use] : before.ambiguous) {
    const FileView view = viewFor(draft.view(*scene), use);
    window.show(view, use.address);
    const Target target = view.resolve(use.address);
    if (!target || isAmbiguous(view, use.address)) continue;
    draft.warn("settled",
               fmt::format("{} could mean two nodes, and stays with the present {}",
                           quote(use.isOverride ? use.at.back() : use.address), quote(view.address(target))),
               view.document().locate(use.def, use.at));
  }
}

Result<> pruneFiles(ProjectDraft& draft, std::span<SourceFile* const> files) {
  const AddressSurvey survey = surveyAddresses(draft);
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
        const bool scriptNeedsIt =
            inScripts.contains(key) && document.find(key) == kNoDef && document.findFormer(key) == def;
        if (scriptNeedsIt || survey.needed.contains({&document, def, key})) kept.push(key);
      }
      if (kept.size() > 0 && kept.size() == document[def].fields->rare->was.size()) continue;
      Result<> pruned = kept.size() > 0 ? document.set(def, {"was"}, kept) : document.unset(def, {"was"});
      if (!pruned) return pruned;
    }
  }
  listPruned(draft, survey);
  return pruneParameterNames(draft, files);
}

}  // namespace

Result<Refactored> repairAddresses(Workspace& workspace, std::span<const std::string> scenes,
                                   const RefactorOptions& options) {
  return changeScenes(workspace, scenes, "Repair addresses", options, noCell, repairFiles);
}

Result<Refactored> pruneFormerKeys(Workspace& workspace, std::span<const std::string> scenes,
                                   const RefactorOptions& options) {
  return changeScenes(workspace, scenes, "Drop former keys", options, saysMoreThanPlaces, pruneFiles);
}

Result<Refactored> pruneFormerPaths(Workspace& workspace, std::span<const std::string> scenes,
                                    const RefactorOptions& options) {
  const MovedFiles& moves = workspace.state().library().assets().moves();
  moves.forgetAnswers();
  if (std::ranges::none_of(scenes, [&](const std::string& path) { return moves.concerns(path); }))
    return Refactored{};
  return changeScenes(
      workspace, scenes, "Drop former paths", options, everyCell,
      [](ProjectDraft& draft, std::span<SourceFile* const> /*files*/) { return pruneMoveRecords(draft); });
}

}  // namespace diorama
