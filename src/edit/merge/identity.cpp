#include "edit/merge/identity.hpp"

#include <algorithm>
#include <map>

#include "document/format/field_path.hpp"
#include "document/storage/entry.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/version_addresses.hpp"

namespace diorama::merging {
namespace {

bool listsFormerKey(const Definition& node, std::string_view key) {
  return std::ranges::count(formerKeysOf(node), key, keyOfFormerEntry) > 0;
}

/// The node of `earlier` whose key this one has newly listed in `was`. The keys before that one in the list
/// are those that the node had lost already, and other nodes may have them by now.
DefId renamedFrom(const Document& earlier, const Definition& node) {
  const std::span<const std::string> formers = formerKeysOf(node);
  if (formers.empty()) return kNoDef;
  const DefId namesake = earlier.find(node.key);
  DefId found = kNoDef;
  for (std::size_t i = 0; i < formers.size(); ++i) {
    const std::string_view former = keyOfFormerEntry(formers[i]);
    const DefId id = earlier.find(former);
    if (id == kNoDef || id == namesake || id == earlier.root() ||
        (namesake != kNoDef && listsFormerKey(earlier[namesake], former)))
      continue;
    const auto lostAlready = [&](const std::string& entry) {
      return listsFormerKey(earlier[id], keyOfFormerEntry(entry));
    };
    if (found == kNoDef || std::ranges::all_of(formers.first(i), lostAlready)) found = id;
  }
  return found;
}

bool keepsField(const Value& node, const Value::Member& field) {
  const Value* const value = node.find(field.first);
  return value != nullptr && *value == field.second;
}

class Matcher {
 public:
  Matcher(const Document& earlier, const Document& later)
      : earlier_(earlier), later_(later), match_(later.idLimit(), kNoDef), taken_(earlier.idLimit()) {}

  std::vector<DefId> match() && {
    claim(kFileDef, kFileDef);
    if (later_.root() != kNoDef) claim(later_.root(), earlier_.root());
    matchRenamed();
    matchReusedKeysGivenBack();
    // Most nodes follow the one that they followed before, which spares a lookup.
    DefId guess = 1;
    for (DefId id = 1; id < later_.idLimit(); ++id) {
      const bool guessed = guess < earlier_.idLimit() && earlier_[guess].key == later_[id].key;
      claim(id, guessed ? guess : earlier_.find(later_[id].key));
      if (match_[id] != kNoDef) guess = match_[id] + 1;
    }
    // A rename that was taken back.
    for (DefId id = 1; id < later_.idLimit(); ++id) {
      if (match_[id] == kNoDef) claim(id, earlier_.findFormer(later_[id].key));
    }
    unmatchRefactored();
    return std::move(match_);
  }

 private:
  /// `extract` frees keys, and `unpack` assigns keys. So a node with the same key that seems to have moved
  /// out of an extracted node, or into an unpacked one, is a different node, unless it has kept a field
  /// besides its source.
  void unmatchRefactored() {
    const std::vector<DefId> heirs = heirsOf(earlier_, match_);
    const auto refactored = [&](DefId old, DefId id, const Fields& instance) {
      return instance.source == Source::Prefab && !sameSource(*earlier_[old].fields, *later_[id].fields);
    };
    for (DefId id = 1; id < later_.idLimit(); ++id) {
      const DefId old = match_[id];
      if (old == kNoDef || match_[later_[id].parent] == earlier_[old].parent ||
          earlier_[old].key != later_[id].key)
        continue;
      bool crossed = false;
      for (DefId above = later_[id].parent; above != kFileDef && !crossed; above = later_[above].parent) {
        const DefId was = match_[above];
        crossed =
            was != kNoDef && refactored(was, above, *earlier_[was].fields) && !earlier_.isBelow(old, was);
      }
      for (DefId was = earlier_[old].parent; was != kFileDef && !crossed; was = earlier_[was].parent) {
        const DefId above = heirs[was];
        crossed =
            above != kNoDef && refactored(was, above, *later_[above].fields) && !later_.isBelow(id, above);
      }
      if (!crossed) continue;
      const Value before = earlier_.value(old);
      const Value after = later_.value(id);
      const auto kept = [&](const Value::Member& field) {
        return !isSourceField(field.first) && keepsField(after, field);
      };
      if (std::ranges::none_of(before.members(), kept)) match_[id] = kNoDef;
    }
  }

  void claim(DefId id, DefId old) {
    if (old == kNoDef || taken_[old] || match_[id] != kNoDef) return;
    match_[id] = old;
    taken_[old] = true;
  }

  /// How many of the earlier node's fields the later one has unchanged. It decides where keys do not.
  std::ptrdiff_t similarity(DefId old, DefId id) const {
    const Value before = earlier_.value(old);
    const Value after = later_.value(id);
    return std::ranges::count_if(before.members(), [&](const Value::Member& field) {
      return field.first != "was" && keepsField(after, field);
    });
  }

  void matchRenamed() {
    std::map<DefId, DefId> claimants;
    for (DefId id = 1; id < later_.idLimit(); ++id) {
      const DefId old = renamedFrom(earlier_, later_[id]);
      if (old == kNoDef) continue;
      if (const DefId heir = later_.find(earlier_[old].key);
          heir != kNoDef && renamedFrom(earlier_, later_[heir]) == kNoDef) {
        // A merge that kept both sides' nodes leaves the key in the `was` of one that never was this one.
        if (similarity(old, heir) > similarity(old, id)) continue;
        // Two nodes that both kept their keys were not renamed, whatever `was` says.
        const DefId namesake = earlier_.find(later_[id].key);
        if (namesake != kNoDef && similarity(namesake, id) >= similarity(old, id)) continue;
      }
      const auto [rival, added] = claimants.try_emplace(old, id);
      // Of two nodes that had the key in turn, only the last lists it unmarked.
      const auto rank = [&](DefId node) {
        const bool last = std::ranges::count(formerKeysOf(later_[node]), earlier_[old].key) > 0;
        return std::pair(!last, similarity(old, node));
      };
      if (!added && rank(id) > rank(rival->second)) rival->second = id;
    }
    for (const auto& [old, id] : claimants) claim(id, old);
  }

  /// Taking back a rename leaves no trace in `was`. Where another node had the key meanwhile, the later node
  /// with that key can be either.
  void matchReusedKeysGivenBack() {
    for (DefId old = 1; old < earlier_.idLimit(); ++old) {
      for (const std::string& entry : formerKeysOf(earlier_[old])) {
        const std::string_view key = keyOfFormerEntry(entry);
        const DefId namesake = earlier_.find(key);
        const DefId id = later_.find(key);
        if (namesake == kNoDef || id == kNoDef || taken_[old] ||
            similarity(old, id) <= similarity(namesake, id))
          continue;
        const DefId heir = later_.find(earlier_[old].key);
        if (heir == kNoDef || match_[heir] != kNoDef || similarity(old, heir) < similarity(old, id))
          claim(id, old);
      }
    }
  }

  const Document& earlier_;
  const Document& later_;
  std::vector<DefId> match_;
  std::vector<bool> taken_;
};

/// Whether the node is as `duplicate` leaves it: right after its original, with that one's fields and a
/// numbered key. A later copy of the same original may stand between them.
bool isFreshCopy(const Document& document, DefId id) {
  const Definition& node = document[id];
  if (node.previous == kNoDef || stemOf(node.key) == node.key ||
      stemOf(node.key) != stemOf(document[node.previous].key))
    return false;
  Value original = document.value(node.previous);
  original.erase("was");
  return original == document.value(id);
}

bool keepsNothing(const Document& earlier, DefId old, const Document& later, DefId id) {
  const Value before = earlier.value(old);
  const Value after = later.value(id);
  const Fields& was = *earlier[old].fields;
  const Fields& is = *later[id].fields;
  const bool mayBeRefactored = later.file().version > 1 && !sameSource(was, is) &&
                               (was.source == Source::Prefab || is.source == Source::Prefab);
  int changed = 0;
  int dropped = 0;
  for (const Value::Member& field : before.members()) {
    if (isSourceField(field.first)) continue;
    if (keepsField(after, field)) return false;
    // `extract`, `unpack` and `check --prune` take these from a node that stays.
    if (isMaterialField(field.first) || field.first == "overrides" || field.first == "was") continue;
    if (mayBeRefactored && goesToRoot(field.first)) continue;
    ++(after.find(field.first) != nullptr ? changed : dropped);
  }
  if (was.source != is.source) return changed + dropped > 0;
  if (!sameSource(was, is) || was.mesh.kind != is.mesh.kind) return dropped > 0 || changed > 1;
  return dropped > 0 && changed + dropped > 1;
}

}  // namespace

std::string_view stemOf(std::string_view key) {
  return key.substr(0, key.find_last_not_of("0123456789") + 1);
}

std::vector<DefId> matchVersions(const Document& earlier, const Document& later) {
  return Matcher(earlier, later).match();
}

std::vector<DefId> heirsOf(const Document& earlier, const std::vector<DefId>& match) {
  std::vector<DefId> heirs(earlier.idLimit(), kNoDef);
  for (DefId id = kFileDef; id < match.size(); ++id) {
    if (match[id] != kNoDef) heirs[match[id]] = id;
  }
  return heirs;
}

void unmatchReplaced(const Document& earlier, const Document& later, std::vector<DefId>& match) {
  const auto keepsAChild = [&](DefId id) {
    for (DefId child = later[id].firstChild; child != kNoDef; child = later[child].next) {
      if (match[child] != kNoDef && earlier[match[child]].parent == match[id]) return true;
    }
    return false;
  };
  for (DefId id = 1; id < later.idLimit(); ++id) {
    const DefId old = match[id];
    if (old == kNoDef || id == later.root() || earlier.entry(old).body() == later.entry(id).body() ||
        listsFormerKey(later[id], earlier[old].key))
      continue;
    // A copy gets the number of a removed node. An edit can make a node look like a copy too, but hardly
    // one that moves it onto an unchanged sibling.
    const DefId previous = later[id].previous;
    const bool copy = previous != kNoDef && match[previous] != kNoDef &&
                      earlier.entry(match[previous]).body() == later.entry(previous).body() &&
                      isFreshCopy(later, id) &&
                      earlier.transform(old).position != later.transform(id).position;
    if (copy || (!keepsAChild(id) && keepsNothing(earlier, old, later, id))) match[id] = kNoDef;
  }
}

std::vector<DefId> findTwins(MatchedSide first, MatchedSide second) {
  const Document& document = second.document;
  std::vector<DefId> twins(document.idLimit(), kNoDef);
  std::vector<bool> copies(document.idLimit());
  for (DefId id = 1; id < document.idLimit(); ++id) {
    if (second.match[id] != kNoDef) continue;
    const Definition& node = document[id];
    const DefId twin = first.document.find(node.key);
    if (twin == kNoDef || first.match[twin] != kNoDef) continue;
    // A file has one root, so two that were added are one, whatever their fields.
    if (id == document.root()) {
      twins[id] = twin;
      continue;
    }
    const DefId parent = first.document[twin].parent;
    const bool sameParent = second.match[node.parent] != kNoDef
                                ? second.match[node.parent] == first.match[parent]
                                : twins[node.parent] == parent;
    if (!sameParent || holderOf(first.document, twin) != holderOf(document, id)) continue;
    if (first.document.sourceText(twin) != document.sourceText(id) &&
        first.document.wholeValue(twin) != document.wholeValue(id))
      continue;
    copies[id] =
        isFreshCopy(document, id) && (second.match[node.previous] != kNoDef || copies[node.previous]);
    if (!copies[id]) twins[id] = twin;
  }
  return twins;
}

}  // namespace diorama::merging
