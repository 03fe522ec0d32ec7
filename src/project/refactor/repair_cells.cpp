#include "project/refactor/repair_cells.hpp"

#include <fmt/core.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "compose/address/partition_cells.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/storage/document_text.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/addresses/cell_places.hpp"

namespace diorama {
namespace {

/// By a scene's path and a key that it lacks: the nodes of its cells that have had that key.
using PlacesByKey = std::map<std::string, std::map<std::string, std::vector<CellPlace>>>;

struct StrandedUse {
  SourceFile* file = nullptr;
  AddressUse use;
  /// The key that was not found, where it stands in the address, and the scenes that it was looked for in.
  std::string key;
  std::size_t offset = 0;
  std::vector<std::string> scenes;
  /// The instances and layers in other files through which the address reaches those scenes.
  std::vector<std::shared_ptr<const Fields>> between{};
};

std::vector<std::shared_ptr<const Fields>> instancesBetween(const StrandedUse& stranded,
                                                            const AddressTrace& trace) {
  std::vector<std::shared_ptr<const Fields>> between;
  const Document* const own = stranded.file->document.get();
  // A choice lies over the overrides of its own file too.
  const auto add = [&](const Document& file, DefId def) {
    if (&file != own || def != stranded.use.def) between.push_back(file[def].fields);
  };
  if (!trace.steps.empty()) add(*trace.steps.back().document, trace.steps.back().def);
  for (const AddressTrace::Lookup& lookup : trace.lookups) {
    if (lookup.key == stranded.key && lookup.document->hasBase())
      add(*lookup.document, lookup.document->root());
  }
  return between;
}

std::vector<StrandedUse> findStrandedUses(ProjectDraft& draft, std::span<SourceFile* const> files) {
  std::vector<StrandedUse> stranded;
  FileReadings readings(draft.library(), draft.scenes());
  for (SourceFile* file : files) {
    for (const AddressUse& use : addressUses(*file->document, anyAddress)) {
      AddressTrace trace;
      bool isFound = false;
      for (const FileReading* reading : readings.at(*file, use.def, use.at, use.address)) {
        trace.clear();
        isFound = isFound || viewFor(reading->view, use).trace(use.address, trace);
      }
      StrandedUse found{file, use, {}, 0, {}};
      for (const AddressTrace::Lookup& lookup : trace.lookups) {
        if (isFound || lookup.below != kFileDef || isKeyKnown(*lookup.document, lookup.key)) continue;
        const auto offset = static_cast<std::size_t>(lookup.key.data() - use.address.data());
        if (offset > found.offset) found.scenes.clear();
        if (offset < found.offset) continue;
        found.key = lookup.key;
        found.offset = offset;
        found.scenes.push_back(lookup.document->path());
      }
      // An override that stands inside another follows when that one does.
      const bool spellsKey = !use.isOverride || found.offset + use.at.back().size() >= use.address.size();
      if (found.scenes.empty() || !spellsKey) continue;
      found.between = instancesBetween(found, trace);
      stranded.push_back(std::move(found));
    }
  }
  return stranded;
}

/// Reads one cell at a time.
void findPlaces(ProjectDraft& draft, PlacesByKey& places) {
  const auto parse = [&](const std::string& path) -> std::shared_ptr<const Document> {
    auto parsed = draft.files().read(path).and_then(
        [&](std::string bytes) { return Document::parse(std::move(bytes), path); });
    return parsed ? std::move(*parsed) : nullptr;
  };
  const ReadCell read = [&](const Document& holder, DefId cell) {
    return parse(draft.locate(pathBeside(holder.path(), holder.fields(cell)->instance->path)));
  };
  for (auto& entry : places) {
    const std::shared_ptr<const Document> scene = parse(entry.first);
    if (!scene) continue;
    forEachPartitionCell(*scene, read, [&](const CellRoute& route) {
      const Document& cell = *route.file;
      for (auto& [key, found] : entry.second) {
        if (const DefId def = findKeyOrFormer(cell, key); def != kNoDef) found.push_back(route.placeOf(def));
      }
      for (DefId def = 1; cell.hasFormerKeys() && def < cell.idLimit(); ++def) {
        for (const std::string& former : formerKeysOf(cell[def])) {
          const auto sought = entry.second.find(std::string(keyInSceneAbove(former, route.steps.size())));
          if (sought != entry.second.end() && !sought->first.empty())
            sought->second.push_back(route.placeOf(def));
        }
      }
    });
  }
}

}  // namespace

Result<> repairCellAddresses(ProjectDraft& draft, std::span<SourceFile* const> files) {
  std::vector<StrandedUse> stranded = findStrandedUses(draft, files);
  PlacesByKey places;
  for (const StrandedUse& each : stranded) {
    for (const std::string& scene : each.scenes) places[scene][each.key];
  }
  findPlaces(draft, places);
  std::vector<AddressChange> changes;
  for (StrandedUse& each : stranded) {
    std::vector<CellPlace> found;
    for (const std::string& scene : each.scenes) {
      if (found.empty()) found = places[scene][each.key];
    }
    if (found.empty()) continue;
    const AddressUse& use = each.use;
    const Location where = each.file->document->locate(use.def, use.at);
    if (found.size() > 1) {
      draft.warn(
          "not-rewritten",
          fmt::format("{} could mean {} or {}; write the right one, and measure a position from its cell",
                      quote(each.key), quote(found[0].address), quote(found[1].address)),
          where);
      continue;
    }
    if (use.isOverride && each.offset + each.key.size() == use.address.size()) {
      for (const auto& instance : each.between)
        found[0].hasOtherParent = found[0].hasOtherParent || givesParent(*instance, each.key, found[0]);
      const Result<bool> follows =
          followIntoCell(draft.changes().change(*each.file), use.def, use.at, found[0]);
      if (!follows) return fail(follows.error());
      if (!*follows) {
        draft.warn(
            "not-rewritten",
            fmt::format("{} is now {}, but its position is computed; write that address, and subtract {}",
                        quote(each.key), quote(found[0].address), Value::position(*found[0].origin).text()),
            where);
        continue;
      }
    }
    const std::string& before = use.isOverride ? use.at.back() : use.address;
    std::string written = before;
    written.replace(each.offset + before.size() - use.address.size(), each.key.size(), found[0].address);
    draft.warn("repaired", fmt::format("{} is now {}", quote(before), quote(written)), where);
    changes.push_back({each.file, std::move(each.use), std::move(written)});
  }
  if (changes.empty()) return {};
  return applyAddressChanges(draft.changes(), changes).map([&] { draft.commitSplices(); });
}

}  // namespace diorama
