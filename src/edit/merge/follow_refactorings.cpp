// One side, the refactorer, extracted or unpacked a node. What the other side, the editor, did inside that
// node is made again in the refactorer's text, at its new address. The editor and the base then get the
// node's new source and lose its old content, so the merge that follows finds nothing to dispute.
#include <algorithm>
#include <set>

#include "document/splice/field_batch.hpp"
#include "document/storage/entry.hpp"
#include "edit/definitions.hpp"
#include "edit/edits/clipboard.hpp"
#include "edit/merge/comments.hpp"
#include "edit/merge/field_transfer.hpp"
#include "edit/merge/held_addresses.hpp"
#include "edit/merge/identity.hpp"
#include "edit/merge/refactorings.hpp"
#include "edit/merge/versions.hpp"

namespace diorama::merging {
namespace {

/// One refactoring, and what the editor did that has to follow it.
struct Transfer {
  Refactoring refactoring;
  /// The base's nodes below the refactored one that the refactorer no longer has.
  std::vector<DefId> absorbed{};
  std::vector<std::pair<DefId, FieldChange>> changes{};
  /// The nodes that the editor added inside, each with its parent in the refactorer's text.
  std::vector<std::pair<DefId, NodeOrPart>> additions{};
  bool possible = true;
  /// Whether the editor did anything there. If not, the texts merge as they are.
  bool needed = false;

  Side refactorer() const { return refactoring.side; }
  Side editor() const { return opposite(refactoring.side); }
};

class RefactoringFollower {
 public:
  RefactoringFollower(Branches& branches, const BySide<Document*>& documents)
      : branches_(branches), documents_(documents) {
    for (const Side side : kSides) {
      match_[side] = matchVersions(in(kBase), in(side));
      heirs_[side] = heirsOf(in(kBase), match_[side]);
    }
  }

  Result<> run() {
    findTransfers();
    if (transfers_.empty()) return {};
    for (const Side side : {kHost, kGuest})
      reordered_[side] = reorderedNodes(in(kBase), in(side), match_[side]);
    for (Transfer& transfer : transfers_) transfer.possible = plan(transfer);
    for (const Side side : {kHost, kGuest}) checkReferences(side);
    for (Transfer& transfer : transfers_) {
      transfer.possible =
          transfer.possible && (transfer.needed || !transfer.changes.empty() || !transfer.additions.empty());
    }
    if (std::ranges::none_of(transfers_, &Transfer::possible)) return {};
    respellReferences();
    for (const Transfer& transfer : transfers_) {
      if (transfer.possible) carryOut(transfer);
    }
    return std::move(outcome_);
  }

 private:
  Document& in(Side side) const { return *documents_[side]; }
  void check(Result<> result) {
    if (outcome_) outcome_ = std::move(result);
  }

  void findTransfers() {
    const Document& base = in(kBase);
    for (DefId id = 1; id < base.idLimit(); ++id) {
      if (heirs_[kHost][id] == kNoDef || heirs_[kGuest][id] == kNoDef) continue;
      const auto keepsSource = [&](Side side) {
        return sameSource(*base[id].fields, *in(side)[heirs_[side][id]].fields);
      };
      if (keepsSource(kHost) == keepsSource(kGuest)) continue;
      const Side side = keepsSource(kHost) ? kGuest : kHost;
      auto found = recogniseRefactoring(branches_, documents_, side, id, match_[side], heirs_[side]);
      if (!found) continue;
      Transfer transfer{std::move(*found)};
      for (DefId below = base.nextBelow(id, id); transfer.refactoring.isExtraction && below != kNoDef;
           below = base.nextBelow(below, id)) {
        if (heirs_[side][below] == kNoDef) transfer.absorbed.push_back(below);
      }
      transferOf_[id] = transfers_.size();
      for (const DefId below : transfer.absorbed) transferOf_[below] = transfers_.size();
      transfers_.push_back(std::move(transfer));
    }
  }

  /// The transfer that gives this node or part of the base a new address, or null.
  Transfer* transferAt(const NodeOrPart& origin) {
    const auto found = transferOf_.find(origin.node);
    if (found == transferOf_.end()) return nullptr;
    Transfer& transfer = transfers_[found->second];
    return origin.node != transfer.refactoring.inBase || !origin.part.empty() ? &transfer : nullptr;
  }

  std::string canonical(Side side, DefId id, std::string_view part) {
    if (part.empty()) return "";
    return branches_.addresses(side).canonicalPart(*in(side)[id].fields, part).value_or(std::string(part));
  }

  NodeOrPart resolve(Side side, const std::string& address) {
    const auto [id, rest] = branches_.addresses(side).splitAtPart(in(side), address);
    return {id, id == kNoDef ? "" : canonical(side, id, rest)};
  }

  bool plan(Transfer& transfer) {
    const Refactoring& refactoring = transfer.refactoring;
    const Side editor = transfer.editor();
    const auto keyIsInUse = [&](const auto& unpacked) {
      const std::string_view key = in(refactoring.side)[unpacked.second].key;
      return unpacked.second != refactoring.inSide &&
             (findKeyOrFormer(in(editor), key) != kNoDef || findKeyOrFormer(in(kBase), key) != kNoDef);
    };
    return std::ranges::none_of(refactoring.unpacked, keyIsInUse) && planNode(transfer, refactoring.inBase) &&
           std::ranges::all_of(transfer.absorbed, [&](DefId id) { return planNode(transfer, id); });
  }

  /// Plans the transfer for the refactored node or an absorbed one, given its id in the base.
  bool planNode(Transfer& transfer, DefId id) {
    const Document& base = in(kBase);
    const Side editor = transfer.editor();
    const bool isRoot = id == transfer.refactoring.inBase;
    // A node that the refactorer took out first would go with its old parent.
    for (DefId child = base[id].firstChild; transfer.refactoring.isExtraction && child != kNoDef;
         child = base[child].next) {
      if (heirs_[transfer.refactorer()][child] != kNoDef && (!isRoot || base[child].holder >= 0))
        return false;
    }
    const DefId edited = heirs_[editor][id];
    if (edited == kNoDef) return heirs_[editor][base[id].parent] == kNoDef || planRemoval(transfer, id);
    if (!isRoot &&
        (!stayed(editor, edited) || reordered_[editor][edited] || in(editor)[edited].key != base[id].key ||
         !sameSource(*base[id].fields, *in(editor)[edited].fields)))
      return false;
    const auto comments = [&](Side side, DefId node) {
      return commentLines(isRoot ? in(side).entry(node).body() : in(side).entry(node).text);
    };
    return comments(kBase, id) == comments(editor, edited) && planFields(transfer, id, edited) &&
           planChildren(transfer, id, edited);
  }

  bool stayed(Side side, DefId id) const {
    const DefId old = match_[side][id];
    return old != kNoDef && match_[side][in(side)[id].parent] == in(kBase)[old].parent &&
           holderOf(in(side), id) == holderOf(in(kBase), old);
  }

  bool planRemoval(Transfer& transfer, DefId id) {
    const std::optional<NodeOrPart> place = transfer.refactoring.destination({id});
    if (!place) return false;
    const Fields& instance = *in(transfer.refactorer())[place->node].fields;
    const auto overridesIt = [&](const Override& override) {
      return branches_.addresses(transfer.refactorer()).isAtOrBelow(instance, override.address, place->part);
    };
    transfer.changes.emplace_back(place->node, FieldChange{{"overrides", place->part, "removed"}, true});
    return std::ranges::none_of(instance.instance->overrides, overridesIt);
  }

  bool planFields(Transfer& transfer, DefId id, DefId edited) {
    const Side editor = transfer.editor();
    if (in(kBase).entry(id).body() == in(editor).entry(edited).body()) return true;
    const Refactoring& refactoring = transfer.refactoring;
    transfer.needed = transfer.needed || id != refactoring.inBase ||
                      in(kBase).value(id)["overrides"] != in(editor).value(edited)["overrides"];
    // The editor's prefabs lie under both of its versions, so a change to those is no change here.
    const WrittenFields before(branches_.addresses(editor), in(kBase), id);
    const WrittenFields after(branches_.addresses(editor), in(editor), edited);
    std::set<std::string> parts = before.overriddenParts();
    parts.merge(after.overriddenParts());
    // Unpacking works the arguments into the nodes.
    if (!refactoring.isExtraction && before.dependsOnArguments("") &&
        in(kBase).value(id)["args"] != in(editor).value(edited)["args"])
      return false;
    if (id != refactoring.inBase || refactoring.extracted.contains(id) || refactoring.throughRoot)
      parts.insert("");
    std::map<DefId, WrittenFields> targets;
    for (const std::string& part : parts) {
      // A field that the editor reverted has a value that only composing could tell.
      if (!after.keepsAllOf(before, part) && before.dependsOnArguments(part)) return false;
      Value old = before.at(part);
      Value now = after.at(part);
      if (id == refactoring.inBase && part.empty()) {
        for (Value* fields : {&old, &now}) {
          std::erase_if(fields->editMembers(),
                        [&](const Value::Member& field) { return !refactoring.carries(field.first); });
        }
      }
      if (old == now) continue;
      transfer.needed = true;
      const std::optional<NodeOrPart> place = refactoring.destination({id, part});
      if (!place) return false;
      const WrittenFields& target = targets
                                        .try_emplace(place->node, branches_.addresses(refactoring.side),
                                                     in(refactoring.side), place->node)
                                        .first->second;
      std::optional<std::vector<FieldChange>> changes = target.changesFor(place->part, old, now);
      if (!changes) return false;
      for (FieldChange& change : *changes) {
        const bool isParent = change.path.back() == "parent" && change.value == now["parent"];
        if (change.value && isParent && change.value->isString()) {
          change.value = translate(transfer, change.value->asString());
          if (!change.value) return false;
        }
        if (change.value && !translateReferences(transfer, *change.value)) return false;
        transfer.changes.emplace_back(place->node, std::move(change));
      }
    }
    return true;
  }

  bool planChildren(Transfer& transfer, DefId id, DefId edited) {
    const Side editor = transfer.editor();
    const Document& document = in(editor);
    const bool keepsOwnChildren =
        id == transfer.refactoring.inBase && !transfer.refactoring.childrenUnderSource;
    for (DefId child = document[edited].firstChild; child != kNoDef; child = document[child].next) {
      if (stayed(editor, child) || (keepsOwnChildren && document[child].holder < 0)) continue;
      for (DefId below = child; below != kNoDef; below = document.nextBelow(below, child)) {
        Value fields = document.value(below);
        if (match_[editor][below] != kNoDef ||
            in(transfer.refactorer()).find(document[below].key) != kNoDef ||
            !translateReferences(transfer, fields))
          return false;
      }
      const std::optional<NodeOrPart> parent =
          transfer.refactoring.destination({id, canonical(editor, edited, holderOf(document, child))});
      if (!parent) return false;
      transfer.additions.emplace_back(child, *parent);
    }
    return true;
  }

  static std::string addressIn(const Document& document, const NodeOrPart& place) {
    // The nodes of a base need no prefix.
    if (place.node == document.root() && !place.part.empty() &&
        document.find(split(place.part, '/')[0]) == kNoDef)
      return place.part;
    return std::string(document[place.node].key) + (place.part.empty() ? "" : "/" + place.part);
  }

  /// An address of the editor's as the refactorer writes it; nothing when that side lacks its target.
  std::optional<std::string> translate(const Transfer& transfer, const std::string& address) {
    const Side editor = transfer.editor();
    if (address == kRootKey) return address;
    const NodeOrPart target = resolve(editor, address);
    if (target.node == kNoDef) return std::nullopt;
    const NodeOrPart origin{match_[editor][target.node], target.part};
    if (origin.node == kNoDef) return addressIn(in(editor), target);
    const Transfer* const owner = transferAt(origin);
    if (owner != nullptr && owner != &transfer) return std::nullopt;
    const std::optional<NodeOrPart> place =
        owner != nullptr ? transfer.refactoring.destination(origin)
                         : NodeOrPart{heirs_[transfer.refactorer()][origin.node], origin.part};
    if (!place || place->node == kNoDef) return std::nullopt;
    return addressIn(in(transfer.refactorer()), *place);
  }

  bool translateReferences(const Transfer& transfer, Value& value) {
    bool translated = true;
    value = replaceForms(value, [&](const Value& form) {
      if (form.find("$ref") == nullptr) return form;
      const std::optional<std::string> address = translate(transfer, form["$ref"].asString());
      translated = translated && address;
      return Value(Value::Object{{"$ref", address.value_or("")}});
    });
    return translated;
  }

  /// Calls `visit(node, address, transfer, origin)` for each address of a version that leads into a transfer.
  template <class Visit>
  void forEachReferenceInto(Side side, const Visit& visit) {
    for (const DefId id : holdersOfAddresses(in(side))) {
      for (const HeldAddress& held : addressesIn(in(side), id)) {
        const NodeOrPart target = resolve(side, held.address);
        if (target.node == kNoDef) continue;
        const NodeOrPart origin{match_[side][target.node], target.part};
        Transfer* const transfer = transferAt(origin);
        if (transfer != nullptr && transfer->possible && transfer->refactorer() != side)
          visit(id, held, *transfer, origin);
      }
    }
  }

  void checkReferences(Side side) {
    forEachReferenceInto(
        side, [&](DefId id, const HeldAddress& /*held*/, Transfer& transfer, const NodeOrPart& origin) {
          const DefId old = match_[side][id];
          if (old != kNoDef && in(kBase).entry(old).body() == in(side).entry(id).body()) return;
          transfer.needed = true;
          transfer.possible = transfer.refactoring.destination(origin).has_value();
        });
  }

  /// All are resolved before any is written, since a new address means nothing yet in its own version.
  void respellReferences() {
    BySide<std::map<DefId, std::vector<HeldAddress>>> respelt;
    for (const Side side : kSides) {
      forEachReferenceInto(
          side, [&](DefId id, const HeldAddress& held, Transfer& transfer, const NodeOrPart& origin) {
            const Refactoring& refactoring = transfer.refactoring;
            const std::optional<NodeOrPart> place = refactoring.destination(origin);
            if (!place) return;
            respelt[side][id].push_back(
                {held.at,
                 place->node == refactoring.inSide
                     ? addressIn(in(side), {heirs_[side][refactoring.inBase], place->part})
                     : addressIn(in(refactoring.side), *place),
                 held.isKey});
          });
    }
    for (const Transfer& transfer : transfers_) {
      const Document& document = in(transfer.editor());
      for (const auto& addition : transfer.additions) {
        for (DefId id = addition.first; transfer.possible && id != kNoDef;
             id = document.nextBelow(id, addition.first)) {
          for (const HeldAddress& held : addressesIn(document, id))
            respelt[transfer.editor()][id].push_back(
                {held.at, translate(transfer, held.address).value_or(held.address)});
        }
      }
    }
    for (const Side side : kSides) {
      for (const auto& [id, addresses] : respelt[side]) check(respell(in(side), id, addresses));
    }
  }

  void carryOut(const Transfer& transfer) {
    Document& target = in(transfer.refactorer());
    Document& editor = in(transfer.editor());
    FieldBatch batch(target);
    for (const auto& [id, change] : transfer.changes) {
      change.value ? check(batch.of(id).set(change.path, *change.value)) : batch.of(id).unset(change.path, 0);
    }
    check(batch.finish());
    for (const auto& [id, parent] : transfer.additions) {
      check(copyNode(editor, id, target, {parent.node, parent.part}).map([](DefId /*copy*/) {}));
      check(editor.remove(id));
    }
    for (const Side side : {kBase, transfer.editor()}) dropOldContent(transfer, side);
  }

  void dropOldContent(const Transfer& transfer, Side side) {
    const Refactoring& refactoring = transfer.refactoring;
    Document& document = in(side);
    const DefId root = heirs_[side][refactoring.inBase];
    for (const DefId id : transfer.absorbed) {
      if (heirs_[side][id] != kNoDef && document[heirs_[side][id]].alive)
        check(document.remove(heirs_[side][id]));
    }
    // The refactorer has moved the nodes that hung from parts, and they must outlast the overrides.
    std::vector<DefId> hung;
    for (DefId child = document[root].firstChild; child != kNoDef; child = document[child].next) {
      if (document[child].holder >= 0) hung.push_back(child);
    }
    for (const DefId child : hung) check(document.move(child, {root}));
    check(document.unset(root, {"overrides"}));
    const Value own = document.value(root);
    for (const Value::Member& field : own.members()) {
      if (field.first != sourceName(document[root].fields->source) && refactoring.carries(field.first))
        check(document.unset(root, {field.first}));
    }
    const std::string old(sourceName(document[root].fields->source));
    const std::string now(sourceName(in(refactoring.side)[refactoring.inSide].fields->source));
    if (!old.empty()) check(document.unset(root, {old}));
    if (!now.empty()) check(document.set(root, {now}, in(refactoring.side).value(refactoring.inSide)[now]));
  }

  Branches& branches_;
  BySide<Document*> documents_;
  /// Ids of each version to those of the base, and the reverse.
  BySide<std::vector<DefId>> match_;
  BySide<std::vector<DefId>> heirs_;
  BySide<std::vector<bool>> reordered_;
  std::vector<Transfer> transfers_;
  /// Maps the base's refactored and absorbed nodes to an index of `transfers_`.
  std::map<DefId, std::size_t> transferOf_;
  Result<> outcome_;
};

}  // namespace

Result<> followRefactorings(Branches& branches, const BySide<Document*>& documents) {
  const auto hasInstances = [](const Document* document) {
    return !document->nodesWith(Traits::kInstance).empty();
  };
  // The addresses of renamed parts are spelt for the merged prefab, which none of the versions has.
  if (branches.metRenames() || std::ranges::none_of(documents, hasInstances)) return {};
  return RefactoringFollower(branches, documents).run();
}

}  // namespace diorama::merging
