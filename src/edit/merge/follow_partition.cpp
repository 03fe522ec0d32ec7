// One side, the mover, partitioned the scene. The base and the other side, the editor, get its cells and lose
// the nodes that went into them. What the editor did to those nodes becomes overrides on its copy of the
// cell, so the merge that follows weighs them as it does any others. Only what no override can say goes to
// the cell's file, since git lets a driver write one file alone.
#include "edit/merge/follow_partition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "compose/address/partition_cells.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/splice/field_batch.hpp"
#include "document/storage/entry.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/cell_values.hpp"
#include "edit/merge/comments.hpp"
#include "edit/merge/field_transfer.hpp"
#include "edit/merge/held_addresses.hpp"
#include "edit/merge/identity.hpp"
#include "edit/merge/versions.hpp"

namespace diorama::merging {
namespace {

std::string_view nameOfSide(Side side) { return side == kHost ? "ours" : "theirs"; }

/// An override takes nothing away, and gives a node neither another kind of source nor a `stream`.
bool overrideCanMake(const ValueChange& change, bool isNewSource) {
  const std::string& field = change.path[0];
  const bool replacesObject = change.path.size() == 1 && change.before && change.before->isObject();
  if (!change.after || (isSourceField(field) && replacesObject)) return false;
  return !change.part.empty() || !(isNodeOnlyField(field) || (isSourceField(field) && isNewSource));
}

/// Whether the new value has a formula or a reference, which would mean something else in a cell's file.
bool needsItsScene(const ValueChange& change) {
  bool found = false;
  replaceForms(change.after.value_or(Value()), [&](const Value& form) {
    found = found || form.find("$asset") == nullptr;
    return form;
  });
  return found;
}

/// A cell of the mover's scene that has taken nodes of the base.
struct SceneCell {
  /// Its node in each version; kNoDef until one is made.
  BySide<DefId> ids{kNoDef, kNoDef, kNoDef};
  /// Those nodes, by their ids in the base.
  std::vector<DefId> nodes;
  /// Set when the editor does without it, having removed it or its parent.
  bool dropped = false;
  /// Set when the mover's changes in a dropped cell are left to conflict with that removal.
  bool disputed = false;
  /// What the editor's copy gains, by the part's address.
  std::map<std::string, Value> overrides;
};

class PartitionFollower {
 public:
  PartitionFollower(Branches& branches, const BySide<Document*>& documents, Side mover, Side winner,
                    FollowedPartition& followed)
      : branches_(branches),
        documents_(documents),
        mover_(mover),
        editor_(opposite(mover)),
        winner_(winner),
        followed_(followed) {
    for (const Side side : kSides) {
      match_[side] = matchVersions(in(kBase), in(side));
      heirs_[side] = heirsOf(in(kBase), match_[side]);
    }
  }

  Result<> run() {
    moved_ = findMoved(mover_);
    if (moved_.empty()) return {};
    setApartReusedKeys();
    reordered_ = reorderedNodes(in(kBase), in(editor_), match_[editor_]);
    findCells();
    setAsideWhatBothMoved();
    if (!outcome_) return outcome_;
    respellAddresses(kBase);
    for (auto& entry : cells_) weighLossOfCell(entry.second);
    respellAddresses(editor_);
    for (const DefId id : moved_ | std::views::keys) planRemoval(id);
    for (const DefId id : moved_ | std::views::keys) planNode(id);
    for (const DefId id : moved_ | std::views::keys) planOrderBelow(id);
    for (const Side side : {kBase, editor_}) giveCells(side);
    writeOverrides();
    for (const Side side : {kBase, editor_}) dropMovedNodes(side);
    return outcome_;
  }

 private:
  Document& in(Side side) const { return *documents_[side]; }
  void check(Result<> result) {
    if (outcome_) outcome_ = std::move(result);
  }
  MovedToCells findMoved(Side side) const {
    return findMovedToCells(branches_, side, branches_.path(), in(kBase), in(side), heirs_[side]);
  }
  SceneCell& cellOf(DefId id) { return cells_.at(moved_.at(id).route->steps[0].cell); }
  /// The address that an override on the node's cell has.
  static std::string partOf(const NodeInCell& node) {
    const std::string address = node.route->prefix + std::string(node.file()[node.def].key);
    return address.substr(address.find('/') + 1);
  }
  /// The base's id for a node of this version that goes into a cell, and kNoDef for any other.
  DefId originOf(Side side, DefId id) {
    const DefId old = id < match_[side].size() ? match_[side][id] : kNoDef;
    return moved_.contains(old) && (side == kBase || !cellOf(old).dropped) ? old : kNoDef;
  }
  bool isRemoved(DefId id) {
    return moved_.contains(id) && heirs_[editor_][id] == kNoDef && !cellOf(id).dropped;
  }

  /// Returns whether the editor wins.
  bool conflict(Conflict::Kind kind, std::string address, std::string field, std::string cause,
                BySide<std::optional<Value>> baseMoverEditor) {
    if (mover_ != kHost) std::swap(baseMoverEditor[1], baseMoverEditor[2]);
    followed_.conflicts.push_back({kind, std::move(address), std::move(field), std::move(cause),
                                   baseMoverEditor[0], baseMoverEditor[1], baseMoverEditor[2]});
    return winner_ == editor_;
  }
  void refuse(const std::string& cause) {
    check(fail("conflict",
               cause + "; abort the merge, undo the partition of one side, and run it after merging",
               {branches_.path()}));
  }
  /// Why the file of a cell has to change.
  std::string causeOf(DefId id, std::string_view deed) const {
    return fmt::format("{} {} {}, which {} moved into {}", nameOfSide(editor_), deed,
                       quote(in(kBase)[id].key), nameOfSide(mover_),
                       pathFrom(branches_.path(), moved_.at(id).file().path()));
  }

  /// Git runs no driver on a file that only one side changed, so the addresses there cannot follow.
  void warnOfOtherFiles(const std::string& cause, std::string_view written, const std::string& meant) {
    followed_.warnings.push_back(
        {Severity::Warning,
         "moved-to-cell",
         {},
         fmt::format("{}; in scenes that only one side changed, write {} where {} meant that node", cause,
                     quote(meant), quote(written))});
  }

  /// A node that the mover has since given the key of a moved one is a new node.
  void setApartReusedKeys() {
    for (const auto& [id, node] : moved_) {
      const DefId namesake = std::exchange(heirs_[mover_][id], kNoDef);
      if (namesake == kNoDef) continue;
      match_[mover_][namesake] = kNoDef;
      if (heirs_[editor_][id] == kNoDef) continue;
      const std::string_view key = in(kBase)[id].key;
      warnOfOtherFiles(fmt::format("{} moved {} into a cell and gave its key to a new node",
                                   nameOfSide(mover_), quote(key)),
                       key, node.place().address);
    }
  }

  void findCells() {
    const Document& scene = in(mover_);
    for (const auto& [id, node] : moved_) {
      const DefId def = node.route->steps[0].cell;
      const auto [entry, isNew] = cells_.try_emplace(def);
      SceneCell& cell = entry->second;
      cell.nodes.push_back(id);
      origins_.emplace(&node.file(), node.def);
      if (!isNew) continue;
      const DefId old = match_[mover_][def];
      cell.ids[kBase] = old;
      cell.ids[mover_] = def;
      const DefId edited = cell.ids[editor_] =
          old != kNoDef ? heirs_[editor_][old] : in(editor_).find(scene[def].key);
      if (old == kNoDef && edited != kNoDef &&
          (!sameSource(*in(editor_).fields(edited), *scene.fields(def)) ||
           in(editor_).transform(edited) != scene.transform(def)))
        refuse(fmt::format("both sides made {}, with different places or files", quote(scene[def].key)));
    }
  }

  /// Git merges the files of two like partitions by itself. A node with two addresses there must lose one.
  void setAsideWhatBothMoved() {
    const MovedToCells others = findMoved(editor_);
    std::set<DefId> doubled;
    for (const auto& [id, other] : others) {
      const auto node = moved_.extract(id);
      if (!node) continue;
      std::erase(cells_.at(node.mapped().route->steps[0].cell).nodes, id);
      origins_.erase({&node.mapped().file(), node.mapped().def});
      // Both sides' turns come here, and the first has settled it.
      if (mover_ != kHost || node.mapped().place().address == other.place().address) continue;
      doubled.insert(id);
      if (doubled.contains(in(kBase)[id].parent)) continue;
      const bool editorWins =
          conflict(Conflict::Kind::Place, std::string(in(kBase)[id].key), "",
                   node.mapped().route->prefix != other.route->prefix ? "moved into two different cells"
                                                                      : "moved into one cell under two keys",
                   {parentValue(in(kBase), id), node.mapped().place().address, other.place().address});
      const NodeInCell& loser = editorWins ? node.mapped() : other;
      warnOfOtherFiles(fmt::format("{} went into two cells, so one copy is removed with all below it",
                                   quote(in(kBase)[id].key)),
                       loser.place().address, (editorWins ? other : node.mapped()).place().address);
      check(in(editorWins ? mover_ : editor_)
                .set(loser.route->steps[0].cell, {"overrides", partOf(loser), "removed"}, true));
    }
  }

  /// kNoDef if the version has removed it, and the top level if it is new.
  DefId parentOfCell(Side side, const SceneCell& cell) const {
    const DefId old = match_[mover_][in(mover_)[cell.ids[mover_]].parent];
    return old != kNoDef ? heirs_[side][old] : kFileDef;
  }

  void weighLossOfCell(SceneCell& cell) {
    const bool isOld = cell.ids[kBase] != kNoDef;
    if (cell.nodes.empty() || cell.ids[editor_] != kNoDef ||
        (!isOld && parentOfCell(editor_, cell) != kNoDef))
      return;
    const bool keepsNodes =
        std::ranges::any_of(cell.nodes, [&](DefId id) { return heirs_[editor_][id] != kNoDef; });
    const auto isChanged = [&](DefId id) { return moverChanged(id) || hasNewChild(moved_.at(id), kFileDef); };
    if (!isOld) {
      cell.dropped = !keepsNodes;
      cell.disputed = cell.dropped && std::ranges::any_of(cell.nodes, isChanged);
      return;
    }
    const DefId old = cell.ids[kBase];
    cell.dropped =
        (!keepsNodes && std::ranges::none_of(cell.nodes, [&](DefId id) { return moverChanged(id); })) ||
        conflict(Conflict::Kind::Removed, std::string(in(kBase)[old].key), "",
                 fmt::format("{} removed this cell, and {} moved {} into it", nameOfSide(editor_),
                             nameOfSide(mover_), quote(in(kBase)[cell.nodes[0]].key)),
                 {in(kBase).value(old), in(mover_).value(cell.ids[mover_]), std::nullopt});
  }

  /// The address that a node of the base or of the editor will have in its version.
  std::string addressOfNode(Side side, DefId id) {
    const DefId old = originOf(side, id);
    if (old == kNoDef) return id == kFileDef ? std::string(kRootKey) : std::string(in(side)[id].key);
    const SceneCell& cell = cellOf(old);
    const Side named = cell.ids[side] != kNoDef ? side : mover_;
    return addressBelow(std::string(in(named)[cell.ids[named]].key), partOf(moved_.at(old)));
  }

  void respellAddresses(Side side) {
    Document& document = in(side);
    for (const DefId id : holdersOfAddresses(document)) {
      std::vector<HeldAddress> changed;
      for (const HeldAddress& held : addressesIn(document, id)) {
        bool passesMoved = false;
        branches_.addresses(side).forEachOwnNode(
            document, held.address, [&](std::string_view /*key*/, DefId node) {
              passesMoved = passesMoved || originOf(side, node) != kNoDef;
            });
        if (!passesMoved) continue;
        const auto [node, part] = branches_.addresses(side).splitAtPart(document, held.address);
        if (const DefId old = originOf(side, node); held.isKey && part.empty() && old != kNoDef) {
          const Result<bool> follows = followIntoCell(document, id, held.at, moved_.at(old).place());
          if (!follows.value_or(false)) refuse(causeOf(old, "has a choice that computes the position of"));
        }
        changed.push_back({held.at, addressBelow(addressOfNode(side, node), part), held.isKey});
      }
      if (!changed.empty()) check(respell(document, id, changed));
    }
  }

  std::string addressOfParent(Side side, DefId id) {
    return addressBelow(addressOfNode(side, in(side)[id].parent), holderOf(in(side), id));
  }

  /// The values of the base's or the editor's node as they would be in the cell. With `underParent` it names
  /// its parent, and its position is measured from that.
  PartValues valuesInCell(Side side, DefId id, bool underParent) {
    const DefId node = heirs_[side][id];
    PartValues values = valuesByPart(branches_.addresses(side), *in(side).fields(node), in(side).value(node));
    Value& own = values[""];
    if (const std::optional<DVec3> origin = moved_.at(id).place().origin) {
      if (own.find("position") == nullptr) {
        const Value inherited = WrittenFields(branches_.addresses(side), in(side), node).at("")["position"];
        own.set("position", inherited.isNull() ? Value(Vec3(0)) : inherited);
      }
      const std::optional<Value> measured = measuredFrom(*origin, own["position"]);
      // A formula cannot be measured from the cell, so that node stays under its parent.
      underParent = underParent || !measured;
      if (!underParent) own.set("position", *measured);
    }
    if (underParent) own.set("parent", addressOfParent(side, node));
    return values;
  }

  /// The cell's file still has the keys that the editor has renamed in the node's prefab.
  std::string mergedPart(DefId id, const std::string& part) {
    const Fields& fields = *in(kBase).fields(id);
    return fields.source == Source::Prefab ? partAfterMerge(branches_, mover_, fields, part) : part;
  }

  PartValues moverValues(DefId id) {
    PartValues values;
    for (const auto& [part, fields] : values_.of(moved_.at(id))) {
      if (const auto [entry, isNew] = values.try_emplace(mergedPart(id, part), fields); !isNew)
        mergeOverride(entry->second, fields);
    }
    return values;
  }

  bool hasNewChild(const NodeInCell& node, DefId parent) const {
    for (DefId child = node.file()[parent].firstChild; child != kNoDef; child = node.file()[child].next) {
      if (!origins_.contains({&node.file(), child})) return true;
    }
    return false;
  }

  bool moverChanged(DefId id) {
    const NodeInCell& node = moved_.at(id);
    const PartValues now = moverValues(id);
    if (now.at("")["removed"] == Value(true)) return false;
    const auto& formers = formerKeysOf(node.file()[node.def]);
    return std::ranges::count(formers, in(kBase)[id].key) > 0 || hasNewChild(node, node.def) ||
           !changesBetween(valuesInCell(kBase, id, now.at("").find("parent") != nullptr), now).empty();
  }

  void setOverride(DefId id, const std::string& part, const FieldPath& path, const Value& value) {
    Value& fields = cellOf(id)
                        .overrides.try_emplace(addressBelow(partOf(moved_.at(id)), part), Value::Object{})
                        .first->second;
    mergeValue(fields, nestedIn(path, value));
  }

  void planRemoval(DefId id) {
    const Document& base = in(kBase);
    if (!isRemoved(id) || (isRemoved(base[id].parent) && !changedParent(id))) return;
    DefId changed = id;
    while (changed != kNoDef && !(isRemoved(changed) && moverChanged(changed)))
      changed = base.nextBelow(changed, id);
    const DefId parent = heirs_[editor_][base[id].parent];
    const Document* const prefab =
        parent != kNoDef && !sameSource(*base.fields(base[id].parent), *in(editor_).fields(parent))
            ? branches_.addresses(editor_).prefabOf(*in(editor_).fields(parent))
            : nullptr;
    const DefId extracted = prefab != nullptr ? findKeyOrFormer(*prefab, base[id].key) : kNoDef;
    if (changed == kNoDef ||
        conflict(Conflict::Kind::Removed, moved_.at(id).place().address, "",
                 fmt::format("{} {}, and {} moved it into a cell and changed {}", nameOfSide(editor_),
                             extracted != kNoDef ? "extracted it into a prefab" : "removed it",
                             nameOfSide(mover_), changed == id ? "it" : quote(base[changed].key)),
                 {base.value(changed), values_.of(moved_.at(changed)).at(""), std::nullopt})) {
      setOverride(id, "", {"removed"}, true);
    } else if (extracted != kNoDef) {
      check(in(editor_).set(parent, {"overrides", std::string((*prefab)[extracted].key), "removed"}, true));
    }
  }

  /// Whether the cell has the node under another than the one that the base has it under.
  bool changedParent(DefId id) const {
    const NodeInCell& node = moved_.at(id);
    const DefId old = in(kBase)[id].parent;
    const DefId parent = node.file()[node.def].parent;
    if (const auto above = moved_.find(old); above != moved_.end()) {
      return parent == kFileDef ? above->second.route == node.route
                                : above->second.route != node.route || above->second.def != parent;
    }
    return parent != kFileDef || match_[mover_][in(mover_)[node.route->steps[0].cell].parent] != old;
  }

  void planNode(DefId id) {
    const DefId edited = heirs_[editor_][id];
    if (edited == kNoDef || cellOf(id).dropped) return;
    const Document& base = in(kBase);
    const Document& editor = in(editor_);
    const bool isReparented = match_[editor_][editor[edited].parent] != base[id].parent ||
                              holderOf(editor, edited) != holderOf(base, id);
    if (!isReparented && base.entry(id).text == editor.entry(edited).text) return;
    if (editor[edited].parent == kFileDef && editor[edited].holder >= 0)
      return refuse(causeOf(id, "has a choice add"));
    if (editor[edited].key != base[id].key) planRename(id, editor[edited].key);
    planFields(id, isReparented);
    if (commentLines(base.entry(id).text) == commentLines(editor.entry(edited).text)) return;
    // With the same values in both, the comments are all that is left to merge.
    check(rewriteFields(in(kBase), id, [&](Value& fields) {
      fields = editor.value(edited);
      return Result<>{};
    }));
    check(followed_.cells.carryComments(moved_.at(id), base.entry(id), editor.entry(edited),
                                        causeOf(id, "commented on")));
  }

  void planRename(DefId id, std::string_view key) {
    const NodeInCell& node = moved_.at(id);
    const Definition inCell = node.file()[node.def];
    const std::string_view old = in(kBase)[id].key;
    if (inCell.key == key || (std::ranges::count(formerKeysOf(inCell), old) > 0 &&
                              !conflict(Conflict::Kind::Key, node.place().address, "", "renamed two ways",
                                        {old, inCell.key, key})))
      return;
    check(followed_.cells.rename(node, key, causeOf(id, "renamed"), followed_.warnings));
  }

  void planFields(DefId id, bool isReparented) {
    const PartValues current = moverValues(id);
    const bool hasParentOverride = current.at("").find("parent") != nullptr;
    const PartValues before = valuesInCell(kBase, id, hasParentOverride);
    const PartValues after = valuesInCell(editor_, id, hasParentOverride || isReparented);
    const bool isNewSource = !sameSource(*in(kBase).fields(id), *in(editor_).fields(heirs_[editor_][id]));
    std::vector<ValueChange> forCell;
    for (ValueChange& change : changesBetween(before, after)) {
      const bool givesWayToRival =
          !change.after && valueOfPart(after, change.part, {std::string(rivalOf(change.path[0]))});
      if (givesWayToRival || !shouldMake(id, change, before, current)) continue;
      if (overrideCanMake(change, isNewSource)) {
        setOverride(id, change.part, change.path, *change.after);
      } else {
        forCell.push_back(std::move(change));
      }
    }
    if (forCell.empty()) return;
    const PartValues written = values_.of(moved_.at(id));
    for (ValueChange& change : forCell) {
      const auto same = std::ranges::find_if(
          written, [&](const auto& entry) { return mergedPart(id, entry.first) == change.part; });
      if (same != written.end()) change.part = same->first;
    }
    const std::string deed =
        fmt::format("{} {} of", forCell[0].after ? "set" : "dropped", dotted(forCell[0].path));
    changeInCell(moved_.at(id), forCell, causeOf(id, isNewSource ? "changed the source of" : deed));
  }

  /// False if the mover has made the same change, or another one and wins.
  bool shouldMake(DefId id, const ValueChange& change, const PartValues& before, const PartValues& current) {
    const FieldPath rival{std::string(rivalOf(change.path[0]))};
    const std::optional<Value> now = valueOfPart(current, change.part, change.path);
    const std::optional<Value> nowRival = valueOfPart(current, change.part, rival);
    if (now == change.after || (now && isMergeable(*now) && change.after == Value(Value::Object{})))
      return false;
    const std::string address = addressBelow(moved_.at(id).place().address, change.part);
    const BySide<std::optional<Value>> values{change.before, now ? now : nowRival, change.after};
    const std::string where = fmt::format(", by {} in its cell", nameOfSide(mover_));
    if (change.part.empty() && change.path[0] == "parent") {
      return (now == change.before && (now || !changedParent(id))) ||
             conflict(Conflict::Kind::Place, address, "", "moved two ways" + where, values);
    }
    return (now == change.before && nowRival == valueOfPart(before, change.part, rival)) ||
           conflict(Conflict::Kind::Field, address, dotted(change.path),
                    (values[1] && change.after ? "set two ways" : "dropped and changed") + where, values);
  }

  void changeInCell(const NodeInCell& node, const std::vector<ValueChange>& changes,
                    const std::string& cause) {
    if (std::ranges::any_of(changes, needsItsScene))
      refuse(cause + ", and the value has a formula or a reference");
    check(followed_.cells.changeFields(node, values_.ownOverrides(node), changes, branches_.path(), cause));
    // The mover's overrides would hide those changes.
    const auto unhide = [&](const CellRoute::Step& cell, const std::string& part, const PartOverride& over) {
      for (const ValueChange& change : changes) {
        if (change.part != part || valueAt(over.fields, change.path) == nullptr) continue;
        const FieldPath path = joined(over.at, change.path);
        if (cell.holder == &in(mover_)) {
          hidden_.emplace_back(cell.cell, path);
        } else {
          check(followed_.cells.open(*cell.holder, cause).and_then([&](Document* copy) {
            return copy->unset(cell.cell, path);
          }));
        }
      }
    };
    values_.forEachOverrideOf(node, unhide);
  }

  /// Among the nodes at the top of a cell, `partition` has kept no order to change.
  void planOrderBelow(DefId id) {
    const DefId edited = heirs_[editor_][id];
    if (edited == kNoDef || cellOf(id).dropped) return;
    const NodeInCell& parent = moved_.at(id);
    std::vector<DefId> children;
    for (DefId child = in(editor_)[edited].firstChild; child != kNoDef; child = in(editor_)[child].next) {
      const DefId old = originOf(editor_, child);
      if (old != kNoDef && moved_.at(old).route == parent.route && in(editor_)[child].holder < 0 &&
          parent.file()[moved_.at(old).def].parent == parent.def &&
          parent.file()[moved_.at(old).def].holder < 0)
        children.push_back(child);
    }
    DefId next = kNoDef;
    for (const DefId child : children | std::views::reverse) {
      const DefId old = match_[editor_][child];
      const DefId def = moved_.at(old).def;
      if (reordered_[child]) {
        check(followed_.cells.open(parent.file(), causeOf(old, "reordered")).and_then([&](Document* copy) {
          return copy->move(def, {parent.def, "", next});
        }));
      }
      next = def;
    }
  }

  /// The mover's overrides of the moved nodes. Its removals are left out, to be weighed against the editor's
  /// uses.
  Value overridesToShare(const SceneCell& cell) {
    const DefId def = cell.ids[mover_];
    Value shared = Value::Object{};
    const Value own = in(mover_).value(def);
    for (Value::Member over : own["overrides"].members()) {
      const auto isMoved = [&](const AddressTrace::Step& step) {
        return origins_.contains({step.document, step.def});
      };
      if (over.second["removed"] == Value(true)) over.second.erase("removed");
      if (over.second.size() > 0 &&
          std::ranges::any_of(branches_.addresses(mover_).stepsInPrefabs(*in(mover_).fields(def), over.first),
                              isMoved))
        shared.editMembers().push_back(std::move(over));
    }
    return shared;
  }

  void giveCells(Side side) {
    for (SceneCell& cell : cells_ | std::views::values) {
      if ((cell.nodes.empty() && cell.ids[editor_] == kNoDef) || cell.disputed ||
          (side == editor_ && cell.dropped))
        continue;
      if (cell.ids[side] == kNoDef) {
        Value fields = in(mover_).value(cell.ids[mover_]);
        fields.erase("overrides");
        // If both sides made it, neither has changed the other's distance.
        if (Value* stream = fields.find("stream");
            stream != nullptr && side == kBase && cell.ids[editor_] != kNoDef)
          stream->erase("distance");
        const DefId parent = parentOfCell(side, cell);
        check(in(side)
                  .insert({parent != kNoDef ? parent : kFileDef}, in(mover_)[cell.ids[mover_]].key, fields)
                  .map([&](DefId made) { cell.ids[side] = made; }));
      }
      if (const Value shared = overridesToShare(cell); outcome_ && shared.size() > 0)
        check(mergeInto(in(side), cell.ids[side], {}, Value::Object{{"overrides", shared}}));
    }
  }

  void writeOverrides() {
    if (!outcome_) return;
    FieldBatch batch(in(editor_));
    for (const auto& [def, path] : hidden_) batch.of(cells_.at(def).ids[editor_]).unset(path, 0);
    std::string names;
    for (const auto& [def, cell] : cells_) {
      if (cell.overrides.empty()) continue;
      const PartOverrides& written = values_.overridesOn({&in(mover_), def, {}});
      for (const auto& [part, fields] : cell.overrides) {
        const FieldPath at = written.contains(part) ? std::prev(written.upper_bound(part))->second.at
                                                    : FieldPath{"overrides", part};
        check(mergeInto(batch.of(cell.ids[editor_]), at, fields, in(editor_).file().version));
      }
      names.append(names.empty() ? "" : ", ").append(in(mover_)[def].key);
    }
    check(batch.finish());
    if (names.empty()) return;
    followed_.warnings.push_back(
        {Severity::Warning,
         "moved-to-cell",
         {},
         fmt::format(
             "{} changed nodes that {} moved into cells, so those changes are overrides on {}; `diorama "
             "apply` "
             "moves them into a cell's file, and `diorama check --fix .` updates bounds and other scenes",
             nameOfSide(editor_), nameOfSide(mover_), names)});
  }

  /// The nodes below them that stay in the scene hang from the cells instead.
  void dropMovedNodes(Side side) {
    Document& document = in(side);
    std::vector<std::pair<DefId, Place>> staying;
    std::vector<DefId> going;
    for (const auto& [id, node] : moved_) {
      const DefId def = heirs_[side][id];
      if (def == kNoDef || originOf(side, def) == kNoDef) continue;
      going.push_back(def);
      const DefId cell = cellOf(id).ids[side];
      for (DefId child = document[def].firstChild; child != kNoDef; child = document[child].next) {
        if (originOf(side, child) != kNoDef) continue;
        staying.emplace_back(child, cell != kNoDef
                                        ? Place{cell, addressBelow(partOf(node), holderOf(document, child))}
                                        : Place{});
      }
    }
    for (const auto& [child, place] : staying) {
      if (outcome_ && !document.move(child, place))
        refuse("the two sides' moves together put a cell inside itself");
    }
    for (const DefId def : going) {
      if (outcome_ && document[def].alive) check(document.remove(def));
    }
  }

  Branches& branches_;
  BySide<Document*> documents_;
  Side mover_;
  Side editor_;
  Side winner_;
  FollowedPartition& followed_;
  /// Ids of each version to those of the base, and the reverse.
  BySide<std::vector<DefId>> match_;
  BySide<std::vector<DefId>> heirs_;
  /// By the editor's ids.
  std::vector<bool> reordered_;
  MovedToCells moved_;
  /// The nodes of the cells' files that come from the base.
  std::set<std::pair<const Document*, DefId>> origins_;
  /// By the mover's ids.
  std::map<DefId, SceneCell> cells_;
  CellValues values_{branches_.addresses(mover_), in(mover_)};
  /// The fields of the mover's cells that the editor's copies must lose.
  std::vector<std::pair<DefId, FieldPath>> hidden_;
  Result<> outcome_;
};

}  // namespace

bool movedNodesToCells(Branches& branches, const BySide<Document*>& documents, Side side) {
  const Document& base = *documents[kBase];
  const Document& later = *documents[side];
  if (partitionCellsIn(later).empty()) return false;
  const std::vector<DefId> heirs = heirsOf(base, matchVersions(base, later));
  return !findMovedToCells(branches, side, branches.path(), base, later, heirs).empty();
}

Result<> followPartition(Branches& branches, const BySide<Document*>& documents, Side mover, Side winner,
                         FollowedPartition& followed) {
  return PartitionFollower(branches, documents, mover, winner, followed).run();
}

}  // namespace diorama::merging
