#include "edit/merge/moved_to_cells.hpp"

#include <algorithm>

#include "compose/address/partition_cells.hpp"
#include "core/paths.hpp"
#include "document/storage/document_text.hpp"
#include "edit/merge/branches.hpp"
#include "edit/merge/identity.hpp"

namespace diorama::merging {
namespace {

/// As matchVersions, and with the nodes that got another key as they joined a cell.
std::vector<DefId> matchCell(const Document& base, const CellRoute& route) {
  const Document& cell = *route.file;
  std::vector<DefId> match = matchVersions(base, cell);
  for (DefId id = 1; cell.hasFormerKeys() && id < cell.idLimit(); ++id) {
    for (const std::string& entry : formerKeysOf(cell[id])) {
      const std::string_view key = keyInSceneAbove(entry, route.steps.size());
      if (!key.empty() && match[id] == kNoDef) match[id] = base.find(key);
    }
  }
  return match;
}

/// Takes out of `match` the nodes that the base had in this cell already, or in one around it.
void unmatchEarlierNodes(Addresses& base, const CellRoute& route, std::vector<DefId>& match) {
  for (std::size_t i = 1; i <= route.steps.size(); ++i) {
    const Document* const before =
        base.prefabAt((i < route.steps.size() ? route.steps[i].holder : route.file)->path());
    if (before == nullptr) continue;
    const std::vector<DefId> earlier = matchVersions(*before, *route.file);
    for (DefId id = 1; id < earlier.size(); ++id) {
      if (earlier[id] != kNoDef) match[id] = kNoDef;
    }
  }
}

/// Whether the cell's node is more like the base's `old` than the scene's node with that key is, which was
/// then added after the `partition`.
bool isMoreAlike(const Document& base, DefId old, const NodeInCell& node, const Document& later,
                 DefId namesake) {
  if (base.entry(old).text == later.entry(namesake).text) return false;
  const auto likeness = [&](const Document& file, DefId id, DVec3 origin) {
    const Value before = base.value(old);
    const Value after = file.value(id);
    std::ptrdiff_t kept = std::ranges::count_if(before.members(), [&](const Value::Member& field) {
      if (field.first == "position") return measuredFrom(origin, field.second) == after["position"];
      if (field.first != "prefab" && field.first != "model") return field.second == after[field.first];
      return fileNameOf(field.second.asString()) == fileNameOf(after[field.first].asString());
    });
    for (DefId child = base[old].firstChild; child != kNoDef; child = base[child].next) {
      const DefId there = file.find(base[child].key);
      if (there != kNoDef && file[there].parent == id) ++kept;
    }
    return kept;
  };
  return likeness(node.file(), node.def, node.place().origin.value_or(DVec3(0))) >
         likeness(later, namesake, DVec3(0));
}

}  // namespace

MovedToCells findMovedToCells(Branches& branches, Side side, const std::string& path, const Document& base,
                              const Document& later, const std::vector<DefId>& heirs) {
  MovedToCells moved;
  if (base.bytes() == later.bytes()) return moved;
  std::vector<bool> isOld(later.idLimit());
  for (const DefId heir : heirs) {
    if (heir != kNoDef) isOld[heir] = true;
  }
  // Whether the base has the scene's cell that is being read, or that holds the one being read.
  bool inOldCell = false;
  const ReadCell read = [&](const Document& holder, DefId cell) -> std::shared_ptr<const Document> {
    if (&holder == &later) inOldCell = isOld[cell];
    const std::string file =
        pathBeside(&holder == &later ? path : holder.path(), holder.fields(cell)->instance->path);
    // With one set of files, nothing tells the nodes that have joined a cell from those that it had.
    const bool isUnchanged = inOldCell && (!branches.separate() || branches.isSameInBase(side, file));
    return {std::shared_ptr<void>(), isUnchanged ? nullptr : branches.addresses(side).prefabAt(file)};
  };
  forEachPartitionCell(later, read, [&](const CellRoute& way) {
    const Document& cell = *way.file;
    std::vector<DefId> match = matchCell(base, way);
    if (inOldCell) unmatchEarlierNodes(branches.addresses(kBase), way, match);
    // A second instance of a file that the base has brings no node of the scene.
    const bool mayHaveGained = inOldCell || branches.addresses(kBase).prefabAt(cell.path()) == nullptr;
    const auto route = std::make_shared<const CellRoute>(way);
    for (DefId id = 1; id < cell.idLimit(); ++id) {
      const DefId old = match[id];
      if (old == kNoDef || id == cell.root()) continue;
      // A node that records the key has a better claim than one that only has it, here or in the scene.
      if (cell[id].key != base[old].key && (heirs[old] == kNoDef || later[heirs[old]].key == base[old].key)) {
        moved[old] = {route, id};
      } else if (heirs[old] == kNoDef || (mayHaveGained && later[heirs[old]].key == base[old].key &&
                                          isMoreAlike(base, old, {route, id}, later, heirs[old]))) {
        moved.try_emplace(old, NodeInCell{route, id});
      }
    }
  });
  return moved;
}

}  // namespace diorama::merging
