#include "world/stream/held_references.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "compose/overrides/composed_values.hpp"
#include "core/text.hpp"
#include "core/value_identity.hpp"
#include "document/format/component_values.hpp"
#include "document/format/links.hpp"
#include "world/addresses.hpp"
#include "world/store/cell_slots.hpp"
#include "world/stream/bookmarks.hpp"

namespace diorama {
namespace {

/// The live field that a reference was held for.
struct HeldPlace {
  ComponentEntry* entry = nullptr;
  const ComponentType* type = nullptr;
  const FieldInfo* field = nullptr;

  explicit operator bool() const { return entry != nullptr && field != nullptr; }
};

HeldPlace placeOf(WorldState& world, const HeldReference& held) {
  const NodeRef node = follow(world, held.holder);
  const ComponentType* type = node ? world.registry.find(held.type) : nullptr;
  if (type == nullptr) return {};
  ComponentEntry* const entry = findComponent(world, world.id(node), type->id);
  if (entry == nullptr) return {};
  type = world.components.pools[type->id].type.get();
  return {entry, type, type->field(held.field)};
}

/// The component went with a cell: its node did, or is that cell and had it from its prefab's root.
bool isHolderAway(WorldState& world, const HeldReference& held) {
  const NodeRef node = follow(world, held.holder);
  return node ? isUnloadedCell(world, node) && !placeOf(world, held)
              : static_cast<bool>(cellHolding(world, held.holder));
}

Value presentValue(const WorldState& world, const HeldReference& held) {
  return withTargets(held, [&](const Bookmark& target) {
    const NodeRef node = follow(world, target);
    return node && world.find(world.id(node)) ? Value(world.id(node)) : Value();
  });
}

/// What stands for a new target in HeldReference::value.
NodeId markFor(HeldReference& held, Bookmark target) {
  held.targets.push_back(std::move(target));
  return {static_cast<std::uint32_t>(held.targets.size() - 1), 1, 0};
}

/// Lays a field's present value over the held one. Where code has left a gap, a target that is away stays.
class WriteMerger {
 public:
  WriteMerger(const WorldState& world, HeldReference& held) : world_(world), held_(held) {}

  Value merged(const Value& before, const Value& now) {
    if (now.isNode())
      return world_.find(now.asNode()) ? Value(markFor(held_, bookmarkOf(world_, world_.find(now.asNode()))))
                                       : Value();
    if (now.isNull() && isAway(before)) return kept(before);
    if (now.isArray())
      return mergedList(before.isArray() ? before.items() : std::span<const Value>(), now.items());
    if (!isMergeable(now)) return now;
    Value object = Value::Object{};
    for (const auto& [key, value] : now.members()) object.set(key, merged(before[key], value));
    // A table that has none of its former keys is another table.
    const auto isSeen = [&](const Value::Member& member) { return !asSeen(member.second, true).empty(); };
    const auto stays = [&](const Value::Member& member) { return now.find(member.first) != nullptr; };
    if (std::ranges::any_of(before.members(), isSeen) && std::ranges::none_of(before.members(), stays))
      return object;
    for (const auto& [key, value] : before.members()) {
      if (now.find(key) == nullptr && isAway(value)) object.set(key, kept(value));
    }
    return object;
  }
  bool keptAny() const { return keptAny_; }
  /// Whether code has taken items out of a list, and left others that look the same while their targets are
  /// away.
  bool guessed() const { return guessed_; }

 private:
  bool isAway(const Value& value) const {
    return value.isNode() && cellHolding(world_, held_.targets[value.asNode().slot]);
  }
  Value kept(const Value& mark) {
    keptAny_ = true;
    return mark;
  }

  /// The item as code saw it: with null for a target that is away, and with no key for a null.
  std::string asSeen(const Value& item, bool isHeld) const {
    if (item.isNode()) {
      const NodeRef node =
          isHeld ? follow(world_, held_.targets[item.asNode().slot]) : world_.find(item.asNode());
      return node ? fmt::format("#{}.{}", node.slot, node.part) : "";
    }
    if (!item.isArray() && !isMergeable(item)) return item.isNull() ? "" : item.text();
    std::map<std::string, std::string> inner;
    for (std::size_t i = 0; i < item.items().size(); ++i) inner[std::to_string(i)] = asSeen(item[i], isHeld);
    for (const auto& [key, value] : item.members()) inner[quote(key)] = asSeen(value, isHeld);
    std::string text = "{";
    for (const auto& [key, value] : inner) text += value.empty() ? "" : fmt::format("{}:{},", key, value);
    return text + "}";
  }
  bool holdsAway(const Value& value) const {
    bool found = false;
    walkForms(value, nullptr, [&](const Value& form) { found = found || isAway(form); });
    return found;
  }

  /// For each item of `now`, the one of `before` that it was, or null. Items are known by what they hold,
  /// since code may have shifted them. One that was changed is known by its place after the last that was
  /// not.
  std::vector<const Value*> formerItems(std::span<const Value> before, std::span<const Value> now) {
    std::map<std::string, std::vector<std::size_t>> alike;
    for (std::size_t i = 0; i < before.size(); ++i) alike[asSeen(before[i], true)].push_back(i);
    std::vector<const Value*> former(now.size());
    std::vector<bool> isTaken(before.size());
    std::map<std::string, std::size_t> met;
    for (std::size_t i = 0; i < now.size(); ++i) {
      const auto same = alike.find(asSeen(now[i], false));
      if (same == alike.end() || met[same->first] == same->second.size()) continue;
      const std::size_t was = same->second[met[same->first]++];
      former[i] = &before[was];
      isTaken[was] = true;
    }
    for (std::size_t i = 0, next = 0; i < now.size(); ++i) {
      if (former[i] != nullptr) {
        next = former[i] - before.data() + 1;
      } else if (next < before.size() && !isTaken[next]) {
        isTaken[next] = true;
        former[i] = &before[next++];
      }
    }
    const auto hasAway = [&](std::size_t index) { return holdsAway(before[index]); };
    for (const auto& [seen, indices] : alike) {
      const bool someWent = met[seen] > 0 && met[seen] < indices.size();
      guessed_ =
          guessed_ || (someWent && now.size() != before.size() && std::ranges::any_of(indices, hasAway));
    }
    // Among items that look alike, one that was changed in place is no reason for the others to shift.
    std::size_t changed = 0;
    for (std::size_t i = 0; i < now.size() && now.size() == before.size(); ++i)
      changed += asSeen(before[i], true) != asSeen(now[i], false) ? 1 : 0;
    for (std::size_t i = 0; changed == 1 && i < now.size(); ++i) former[i] = &before[i];
    return former;
  }

  /// A script does not see the nulls at the end of a list, so they go before what it has appended.
  Value mergedList(std::span<const Value> before, std::span<const Value> now) {
    std::size_t seen = before.size();
    while (seen > 0 && isAway(before[seen - 1])) --seen;
    if (!now.empty() &&
        std::ranges::count(now, Value()) > std::ranges::count_if(before.first(seen), [&](const Value& item) {
          return asSeen(item, true).empty();
        }))
      seen = before.size();
    const std::vector<const Value*> former = formerItems(before.first(seen), now);
    Value::Array list;
    std::size_t appendedFrom = 0;
    for (std::size_t i = 0; i < now.size(); ++i) {
      list.push_back(merged(former[i] != nullptr ? *former[i] : Value(), now[i]));
      if (former[i] != nullptr) appendedFrom = i + 1;
    }
    for (const Value& unseen : before.subspan(seen))
      list.insert(list.begin() + static_cast<std::ptrdiff_t>(appendedFrom++), kept(unseen));
    return list;
  }

  const WorldState& world_;
  HeldReference& held_;
  bool keptAny_ = false;
  bool guessed_ = false;
};

void warnOfGuess(WorldState& world, const HeldReference& held, const HeldPlace& place) {
  const Diagnostic warning{
      Severity::Warning,
      "run-time-changes",
      {world.slots.placed(place.entry->node.slot).file->path},
      fmt::format(
          "code took items out of {}.{} of {}, which differ only in references into unloaded cells, so the "
          "first are taken to have stayed; load those cells first, or give each item an id",
          held.type, held.field, quote(addressOf(world, world.find(place.entry->node))))};
  Diagnostics& lost = world.store->cells.lost;
  if (std::ranges::count(lost, warning.message, &Diagnostic::message) == 0) lost.push_back(warning);
}

/// Makes a held field what code has made of it. Returns whether it still waits for a target.
bool takeOnWrite(WorldState& world, HeldReference& held, const HeldPlace& place) {
  WriteMerger merger(world, held);
  held.value = merger.merged(held.value, place.field->get(place.entry->data));
  if (merger.guessed()) warnOfGuess(world, held, place);
  // The next write is compared with this, in which a list has a null for each item that is away.
  if (merger.keptAny()) place.field->set(place.entry->data, presentValue(world, held));
  return merger.keptAny();
}

}  // namespace

Value withTargets(const HeldReference& held, const std::function<Value(const Bookmark&)>& replace) {
  return replaceForms(held.value, [&](const Value& form) {
    return form.isNode() ? replace(held.targets[form.asNode().slot]) : form;
  });
}

bool isOverwritten(WorldState& world, const HeldReference& held) {
  if (isHolderAway(world, held)) return false;
  const HeldPlace place = placeOf(world, held);
  return !place || !identical(place.field->get(place.entry->data), presentValue(world, held));
}

void followWritesToReferences(WorldState& world) {
  std::vector<HeldReference>& all = world.store->cells.held;
  std::set<std::pair<const ComponentEntry*, const FieldInfo*>> known;
  std::erase_if(all, [&](HeldReference& held) {
    const HeldPlace place = placeOf(world, held);
    const bool stays = !isOverwritten(world, held) || (place && takeOnWrite(world, held, place));
    if (stays && place) known.emplace(place.entry, place.field);
    return !stays;
  });
  // The files' references come back by themselves, but not in a list or a table that code has changed.
  for (ComponentPool& pool : world.components.pools) {
    if (!pool.holdsNodes) continue;
    for (ComponentEntry& entry : pool.entries) {
      if ((!entry.modified && !pool.allModified) || std::ranges::count(entry.targets, NodeId{}) == 0)
        continue;
      const NodeRef node = world.find(entry.node);
      const Value changed = changedFields(world, pool, entry, true);
      for (const auto& member : changed.members()) {
        const FieldInfo* const field = pool.type->field(member.first);
        if (!node || known.contains({&entry, field})) continue;
        HeldReference held{bookmarkOf(world, node), pool.type->name, field->name, {}, {}};
        held.value = replaceForms(entry.source->components[held.type][held.field], [&](const Value& form) {
          if (form.find("$ref") == nullptr) return form;
          return Value(markFor(held, bookmarkOfReference(world, node, form)));
        });
        if (takeOnWrite(world, held, {&entry, pool.type.get(), field})) all.push_back(std::move(held));
      }
    }
  }
}

void holdReferences(WorldState& world, NodeId cell, const std::function<bool(NodeId)>& goes) {
  std::vector<HeldReference>& all = world.store->cells.held;
  std::set<std::pair<const ComponentEntry*, const FieldInfo*>> known;
  for (const HeldReference& held : all) {
    if (const HeldPlace place = placeOf(world, held)) known.emplace(place.entry, place.field);
  }
  for (ComponentPool& pool : world.components.pools) {
    if (!pool.holdsNodes) continue;
    for (ComponentEntry& entry : pool.entries) {
      // A spawned definition may hold nodes where a file has addresses.
      const bool isOfFile = world.slots.placed(entry.node.slot).origin == Origin::File;
      if (isOfFile && !entry.modified && !pool.allModified) continue;
      scrubComponent(world, pool, entry);
      std::vector<NodeId> fileTargets;
      std::ranges::copy_if(entry.targets, std::back_inserter(fileTargets), goes);
      std::optional<Value> changed;
      for (const FieldInfo& field : pool.type->fields) {
        if (!mayHoldNodes(field) || known.contains({&entry, &field})) continue;
        const Value value = field.get(entry.data);
        std::vector<NodeId> nodes;
        walkForms(value, nullptr, [&](const Value& form) {
          if (form.isNode()) nodes.push_back(form.asNode());
        });
        // When a target of the files comes back, it would replace what code has put in its place.
        if (fileTargets.empty() && (nodes.empty() || (entry.node != cell && !goes(entry.node))) &&
            std::ranges::none_of(nodes, goes))
          continue;
        if (!changed) changed = changedFields(world, pool, entry, true);
        if (changed->find(field.name) == nullptr && (isOfFile || nodes.empty())) continue;

        HeldReference& held = all.emplace_back(
            HeldReference{bookmarkOf(world, world.find(entry.node)), pool.type->name, field.name, {}, {}});
        const auto mark = [&](NodeId node) { return markFor(held, bookmarkOf(world, world.find(node))); };
        held.value = replaceForms(value, [&](const Value& form) {
          return !form.isNode() ? form : world.find(form.asNode()) ? Value(mark(form.asNode())) : Value();
        });
        std::ranges::for_each(fileTargets, mark);
      }
    }
  }
}

void restoreReferences(WorldState& world) {
  std::erase_if(world.store->cells.held, [&](const HeldReference& held) {
    if (isHolderAway(world, held)) return false;
    const HeldPlace place = placeOf(world, held);
    if (!place) return true;
    if (const Value value = presentValue(world, held);
        !identical(value, place.field->get(place.entry->data))) {
      place.field->set(place.entry->data, value);
      place.entry->modified = true;
      world.record(place.entry->node, Change::kComponents, place.type->id);
    }
    return std::ranges::none_of(
        held.targets, [&](const Bookmark& target) { return static_cast<bool>(cellHolding(world, target)); });
  });
}

}  // namespace diorama
