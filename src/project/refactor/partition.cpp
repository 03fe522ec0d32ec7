/// `partition`: moves the nodes that the plan has chosen into the files of cells.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "compose/address/partition_cells.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/splice/field_splices.hpp"
#include "document/storage/document_text.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/addresses/cell_places.hpp"
#include "edit/edits/clipboard.hpp"
#include "edit/save/file_transaction.hpp"
#include "project/cells/bounds.hpp"
#include "project/refactor/partition_plan.hpp"
#include "project/refactor/relocation.hpp"
#include "project/refactor/script_types.hpp"

namespace diorama {
namespace {

constexpr double kDistanceInCells = 3;

/// NAME.cells, beside NAME.scene.json.
std::string folderOfCells(const std::string& scene) {
  const std::string_view ending = hasExtension(scene, ".scene.json") ? ".scene.json" : ".json";
  return scene.substr(0, scene.size() - (hasExtension(scene, ending) ? ending.size() : 0))
      .append(kCellFolderEnding);
}

/// In lower case, since some file systems take names that differ in case for one.
std::string safeFileName(std::string_view key) {
  constexpr std::size_t kLongest = 60;
  std::string name(key.substr(0, kLongest));
  for (char& letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    letter = code < 128 && std::isalnum(code) != 0 ? static_cast<char>(std::tolower(code)) : '_';
  }
  return name;
}

/// A cell, and the nodes that go into it.
struct FilledCell {
  Tile tile;
  PlannedCell plan;
  std::string key;
  std::string path;
  /// What the scene lays over it, for the references that leave it, and the place of each address there.
  Value overrides = Value::Object{};
  std::unordered_map<std::string, std::size_t> overridePlaces{};
};

class Partitioning {
 public:
  Partitioning(ProjectDraft& draft, const Editing& scene, std::string folder, double distance,
               const World& game)
      : draft_(draft),
        scene_(scene),
        text_(scene.view.document()),
        folder_(std::move(folder)),
        distance_(distance),
        types_(game.components()),
        scripts_(scriptsInForce(scene.view)),
        scriptTypes_(draft, scene.view.file()),
        cellOf_(text_.idLimit(), kInNoCell) {}

  Result<> run(std::map<Tile, PlannedCell> plan) {
    std::vector<std::string> joined;
    for (const auto& entry : plan) {
      if (entry.second.existing != kNoDef) joined.push_back(pathOfCell(entry.second.existing));
    }
    draft_.take(joined);
    for (auto& [tile, planned] : plan) nameCell(tile, std::move(planned));
    noteInheritedPositions();
    Result<> result = relocate(draft_, scene_.view.file(), [&](Target target) { return newAddress(target); },
                               {kNoDef, types_});
    if (result) result = deepenFormerKeys();
    for (const auto& [def, key] : newKeys_) {
      const std::string entry = std::string(kKeyInScenePrefix).append(text_[def].key);
      if (result) result = scene_.document().rename(def, key);
      if (result) result = recordRename(scene_.document(), def, entry);
    }
    for (FilledCell& cell : cells_) {
      if (result) result = fill(cell).and_then([&] { return replaceNodes(cell); });
    }
    return result.and_then([&] { return declareScripts(); }).and_then([&] { return measureCells(); });
  }

 private:
  static constexpr std::size_t kInNoCell = ~std::size_t{0};

  std::string pathOfCell(DefId def) const {
    return pathBeside(text_.path(), text_.fields(def)->instance->path);
  }

  /// Null unless it is a scene that can be written, and has no root to lay over its nodes.
  SourceFile* fileToJoin(const std::string& path) {
    const Result<Editing> file = draft_.editing(path);
    const Document* document = file ? &file->view.document() : nullptr;
    const bool fits = document != nullptr && document->root() == kNoDef &&
                      document->file().version == text_.file().version &&
                      file->view.file().plainUsers.empty() && document->file().params.size() == 0 &&
                      document->file().variants.empty();
    return fits ? &file->view.file() : nullptr;
  }

  void nameCell(const Tile& tile, PlannedCell plan) {
    FilledCell& cell = cells_.emplace_back(FilledCell{tile, std::move(plan), {}, {}});
    const SourceFile* joined = nullptr;
    if (const DefId existing = cell.plan.existing; existing != kNoDef) {
      cell.key = text_[existing].key;
      cell.path = pathOfCell(existing);
      joined = fileToJoin(cell.path);
    }
    if (joined == nullptr) nameNewCell(cell);
    for (const DefId top : cell.plan.nodes) {
      for (DefId def = top; def != kNoDef; def = text_.nextBelow(def, top)) {
        cellOf_[def] = cells_.size() - 1;
        if (joined != nullptr && isKeyKnown(*joined->document, text_[def].key))
          giveNewKey(def, *joined->document);
      }
    }
  }

  void nameNewCell(FilledCell& cell) {
    const Tile& tile = cell.tile;
    const std::string group(tile.parent != kFileDef ? text_[tile.parent].key : "");
    const std::string place = fmt::format("{}_{}", tile.x, tile.z);
    // A higher number alone would name another tile.
    const auto firstFree = [](const std::string& name, const KeyTest& taken) {
      return taken(name) ? freeKey(name + "_2", taken) : name;
    };
    cell.plan.existing = kNoDef;
    cell.key = firstFree((group.empty() ? "cell" : group) + "_" + place, [&](const std::string& key) {
      return chosenKeys_.contains(key) || scene_.keyTaken(key, tile.parent);
    });
    chosenKeys_.insert(cell.key);
    const auto pathFor = [&](const std::string& name) { return pathIn(folder_, name + ".scene.json"); };
    cell.path = pathFor(
        firstFree(group.empty() ? place : safeFileName(group) + "_" + place, [&](const std::string& name) {
          const std::string path = pathFor(name);
          return chosenPaths_.contains(path) || draft_.files().read(path) || isOnDisk(path) ||
                 draft_.library().find(path) != nullptr;
        }));
    chosenPaths_.insert(cell.path);
  }

  void giveNewKey(DefId def, const Document& cell) {
    const std::string key = freeKey(text_[def].key, [&](const std::string& wanted) {
      return isKeyKnown(cell, wanted) || isKeyKnown(text_, wanted) || chosenKeys_.contains(wanted);
    });
    chosenKeys_.insert(newKeys_[def] = key);
    draft_.warn("renamed",
                fmt::format("{} has a node {} already, so this one is {} there", fileNameOf(cell.path()),
                            quote(text_[def].key), quote(key)),
                text_.locate(def));
  }

  /// A key that a node had in a scene above this file is one more file away once the node has moved on.
  Result<> deepenFormerKeys() {
    Result<> result;
    for (DefId def = 1; result && text_.hasFormerKeys() && def < cellOf_.size(); ++def) {
      if (cellOf_[def] == kInNoCell) continue;
      const std::span<const std::string> written = formerKeysOf(text_[def]);
      const std::vector<std::string> entries(written.begin(), written.end());
      for (std::size_t i = 0; result && i < entries.size(); ++i) {
        if (entries[i].starts_with(kKeyInScenePrefix))
          result = scene_.document().set(def, {"was", std::to_string(i)},
                                         std::string(kKeyInScenePrefix) + entries[i]);
      }
    }
    return result;
  }

  void noteInheritedPositions() {
    for (const FilledCell& cell : cells_) {
      for (const DefId def : cell.plan.nodes) {
        const Fields& fields = *text_.fields(def);
        if (fields.instance && (fields.set & Fields::kPosition) == 0)
          inherited_[def] = Value::position(scene_.view.transform({def}).exactPosition());
      }
    }
  }

  std::optional<std::string> newAddress(Target target) const {
    if (cellOf_[target.def] == kInNoCell) return std::nullopt;
    const auto renamed = newKeys_.find(target.def);
    return cells_[cellOf_[target.def]].key + "/" +
           (renamed != newKeys_.end() ? addressWithKey(scene_.view, target, renamed->second)
                                      : scene_.view.address(target));
  }

  Result<> fill(FilledCell& cell) {
    const bool isNew = cell.plan.existing == kNoDef;
    const std::unique_ptr<Document> made = isNew ? emptySceneLike(text_, cell.path) : nullptr;
    Document& document = isNew ? *made : draft_.editing(cell.path)->document();
    std::vector<DefId> copies;
    for (const DefId def : cell.plan.nodes) {
      const Result<DefId> copy = copyNode(text_, def, document, {});
      if (!copy) return fail(copy.error());
      copies.push_back(*copy);
      if (Result<> moved = shift(document, *copy, def, cell.plan.position); !moved) return moved;
    }
    for (const DefId top : copies) {
      for (DefId def = top; def != kNoDef; def = document.nextBelow(def, top)) {
        if (Result<> followed = followLinks(cell, document, def); !followed) return followed;
      }
    }
    for (const std::string& type : componentTypesIn(document)) {
      const auto script = scripts_.find(type);
      const auto& declared = document.file().scripts;
      if (script == scripts_.end() || std::ranges::count(declared | std::views::keys, type) > 0) continue;
      if (Result<> set = document.set(kFileDef, {"scripts", type}, script->second.writtenIn(cell.path)); !set)
        return set;
    }
    if (isNew) draft_.write(cell.path, made->bytes());
    return {};
  }

  /// Measures the copy's position from the cell's. A coordinate that stays keeps its spelling.
  Result<> shift(Document& document, DefId copy, DefId original, DVec3 origin) const {
    return document.editFields(copy, [&](FieldSplices& fields) {
      const std::optional<Value> written = fields.value({"position"});
      const auto inherited = inherited_.find(original);
      const Value before =
          written.value_or(inherited != inherited_.end() ? inherited->second : Value(Vec3(0)));
      const Value position = measuredFrom(origin, before).value_or(before);
      Result<> result;
      for (int axis = 0; result && axis < 3; ++axis) {
        if (written && origin[axis] != 0)
          result = fields.set({"position", std::to_string(axis)}, position.items()[axis]);
      }
      return written ? result : fields.set({"position"}, position);
    });
  }

  /// The node's references have been rewritten for the scene, and its paths start there.
  Result<> followLinks(FilledCell& cell, Document& document, DefId def) const {
    const std::vector<AddressUse> references = referencesOf(document, def);
    const Value before = references.empty() ? Value() : document.value(def);
    const std::string prefix = cell.key + "/";
    const auto follow = [&](FieldSplices& fields) {
      Result<> result;
      for (const AddressUse& use : references) {
        const std::string inside = use.address.starts_with(prefix) ? use.address.substr(prefix.size()) : "";
        if (!result) break;
        if (!inside.empty() && isKeyKnown(document, inside.substr(0, inside.find('/')))) {
          result = fields.set(use.at, inside);
          continue;
        }
        overrideReference(cell, std::string(document[def].key), before, use.at);
        result = fields.set({use.at.begin(), use.at.end() - 1}, nullptr);
      }
      return result;
    };
    return (references.empty() ? Result<>{} : document.editFields(def, follow)).and_then([&] {
      return rewriteMentions(document, def, rebasing(text_.path(), cell.path));
    });
  }

  /// The cell's file holds null for a reference that leaves it, and the scene overrides that.
  static void overrideReference(FilledCell& cell, std::string address, const Value& node,
                                std::span<const std::string> at) {
    const Value* value = &node;
    for (; at.front() == "overrides"; at = at.subspan(2)) {
      address += "/" + at[1];
      value = &(*value)["overrides"][at[1]];
    }
    // An override replaces an array whole.
    FieldPath path;
    for (; isMergeable(*value); value = &(*value)[path.back()]) path.push_back(at[path.size()]);
    Value::Object& overrides = cell.overrides.editMembers();
    const auto [place, isNew] = cell.overridePlaces.try_emplace(address, overrides.size());
    if (isNew) overrides.emplace_back(address, Value::Object{});
    mergeValue(overrides[place->second].second, nestedIn(path, *value));
  }

  Result<> replaceNodes(const FilledCell& cell) {
    Document& document = scene_.document();
    Value fields = Value::Object{};
    if (cell.plan.existing == kNoDef) {
      const DVec3 position = cell.plan.position;
      fields = Value::Object{{"prefab", pathFrom(text_.path(), cell.path)},
                             {"position", Value::Array{position.x, position.y, position.z}},
                             {"stream", Value::Object{{"distance", distance_}}}};
    }
    if (cell.overrides.size() > 0) fields.set("overrides", cell.overrides);
    Result<> result = cell.plan.existing != kNoDef
                          ? mergeInto(document, cell.plan.existing, {}, fields)
                          : document.insert({cell.tile.parent}, cell.key, fields).map([](DefId /*made*/) {});
    for (const DefId def : cell.plan.nodes) {
      if (result) result = removeKeepingKeysApart(document, def);
    }
    return result;
  }

  /// A type that only a prefab declares would be unknown until a cell with that prefab has loaded.
  Result<> declareScripts() {
    const std::vector<SourceFile*>& bases = draft_.library().standard(scene_.view.file()).bases;
    std::set<std::string> types;
    for (const auto& [type, script] : scripts_) {
      if (std::ranges::count(bases, script.file, &SourceFile::path) == 0) types.insert(type);
    }
    return scriptTypes_.declare(scene_.view.file(), types);
  }

  /// The bounds come from the files as they will be, so `check` finds the same.
  Result<> measureCells() {
    const std::unique_ptr<World> world = draft_.worldSoFar();
    Result<> result = world->load(scene_.view.file().path).map([](SceneId /*loaded*/) {});
    Streaming streaming = world->streaming();
    streaming.setOptions({.followsView = false});
    constexpr std::size_t kCellsHeld = 16;
    std::size_t measured = 0;
    for (const FilledCell& cell : cells_) {
      if (!result) break;
      const NodeId node = world->find(cell.key);
      result = streaming.measure(node).and_then([&](const Bounds& box) {
        return outgrows(box, streaming.cell(node).value_or(Cell{}).bounds)
                   ? writeBounds(scene_.document(), text_.find(cell.key), box)
                   : Result<>{};
      });
      if (++measured % kCellsHeld != 0) continue;
      streaming.settle();
      world->update();
    }
    return result;
  }

  ProjectDraft& draft_;
  const Editing& scene_;
  const Document& text_;
  std::string folder_;
  double distance_;
  const ComponentRegistry& types_;
  ScriptsByType scripts_;
  ScriptTypes scriptTypes_;
  std::vector<FilledCell> cells_;
  /// For each node of the scene, an index of `cells_` or kInNoCell.
  std::vector<std::size_t> cellOf_;
  /// For the nodes whose keys are taken in the cell that they join.
  std::map<DefId, std::string> newKeys_;
  /// The positions of the instances that give none, and so have that of their prefab's root.
  std::unordered_map<DefId, Value> inherited_;
  std::set<std::string> chosenKeys_;
  std::set<std::string> chosenPaths_;
};

}  // namespace

Result<Refactored> partitionScene(Scene scene, const PartitionOptions& partition,
                                  const RefactorOptions& options) {
  const double distance = partition.distance.value_or(kDistanceInCells * partition.cellSize);
  constexpr double kSmallestCell = 1e-3;
  constexpr double kLongestLength = 1e9;
  if (!(partition.cellSize >= kSmallestCell && partition.cellSize <= kLongestLength))
    return fail("bad-value", "the size of a cell must be between 0.001 and 1e9 metres");
  if (!(distance >= 0 && distance <= kDistanceInCells * kLongestLength))
    return fail("bad-value", "the distance at which a cell loads must be between 0 and 3e9 metres");
  const auto opened = ProjectDraft::open(scene);
  if (!opened) return fail(opened.error());
  ProjectDraft& draft = **opened;
  const Result<Editing> editing = draft.editing(scene.path());
  if (!editing) return fail(editing.error());
  if (editing->view.document().file().version < 2) {
    return fail("needs-upgrade",
                fmt::format("cells need format version 2; run `diorama upgrade {}` first", scene.path()),
                {scene.path()});
  }
  const std::string folder = folderOfCells(editing->view.document().path());
  return planPartition(draft, editing->view, partition.cellSize, folder, scene)
      .and_then([&](std::map<Tile, PlannedCell>&& plan) {
        return plan.empty()
                   ? Result<>{}
                   : Partitioning(draft, *editing, folder, distance, scene.world()).run(std::move(plan));
      })
      .and_then([&] { return draft.finish("Partition " + std::string(fileNameOf(scene.path())), options); });
}

}  // namespace diorama
