#include "edit/merge/new_source.hpp"

#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/field_path.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/identity.hpp"

namespace diorama::merging {
namespace {

const Fields& fieldsOfVersion(const Merge& merge, Side side, const MatchedNode& node) {
  return *merge[side][node.ids[side]].fields;
}

/// Whether the keeper's overrides mean the same in the new prefab: it is the old one moved, or one like it.
bool takesOverrides(Addresses& addresses, const Fields& kept, const Fields& replaced) {
  // A path that became a parameter still has its old value by default, and the reverse.
  if (kept.instance->path.empty() || replaced.instance->path.empty()) return true;
  const Document* const prefab = addresses.prefabOf(replaced);
  if (prefab == nullptr) return fileNameOf(kept.instance->path) == fileNameOf(replaced.instance->path);
  const std::string old = pathBeside(addresses.path(), kept.instance->path);
  for (DefId id = (*prefab)[kFileDef].firstChild; id != kNoDef; id = (*prefab)[id].next) {
    const Fields& top = *(*prefab)[id].fields;
    if (top.instance && id != prefab->root() && pathBeside(prefab->path(), top.instance->path) == old)
      return false;
  }
  return std::ranges::all_of(kept.instance->overrides, [&](const Override& override) {
    return addresses.canonicalPart(replaced, override.address).has_value();
  });
}

/// Whether the keeper changed or reverted an override that the replacer no longer writes. That looks like one
/// change made twice when both dropped it, but the replacer may have worked its value into the new source.
bool changesFoldedOverride(const Value& base, const Value& kept, const Value& replaced) {
  for (const WrittenOverride& override : writtenOverrides(base)) {
    for (const Value::Member& field : override.fields->members()) {
      const FieldPath path = joined(override.at, {&field.first, 1});
      const Value* const now = valueAt(kept, path);
      if (valueAt(replaced, path) == nullptr && (now == nullptr || *now != field.second)) return true;
    }
  }
  return false;
}

/// The base's nodes below this one that the side no longer has.
std::vector<DefId> nodesGoneBelow(const Merge& merge, const Plan& plan, const MatchedNode& node, Side side) {
  const Document& base = merge[kBase];
  const DefId root = node.ids[kBase];
  std::vector<DefId> gone;
  for (DefId id = base.nextBelow(root, root); id != kNoDef; id = base.nextBelow(id, root)) {
    if (!plan.of(kBase, id).in(side)) gone.push_back(id);
  }
  return gone;
}

/// Drops the nodes that the loser added under the node's parts, or made of them by unpacking.
void dropNewContent(const Merge& merge, Plan& plan, const MatchedNode& node, Side loser, bool unpacked) {
  const Document& document = merge[loser];
  const Document* const prefab = merge.addresses->prefabOf(fieldsOfVersion(merge, kBase, node));
  std::set<std::string_view> stems;
  for (DefId id = 1; unpacked && prefab != nullptr && id < prefab->idLimit(); ++id)
    stems.insert(stemOf((*prefab)[id].key));
  for (DefId id = document[node.ids[loser]].firstChild; id != kNoDef; id = document[id].next) {
    MatchedNode& child = plan.of(loser, id);
    const bool wasPart = unpacked && (prefab == nullptr || stems.contains(stemOf(document[id].key)));
    if (!child.in(kBase) && !child.in(opposite(loser)) && (document[id].holder >= 0 || wasPart))
      child.exists = false;
  }
}

/// The fields besides its source that the replacer changed, and may have moved into a prefab's root or out of
/// it.
std::vector<std::string> fieldsThroughRoot(const Merge& merge, const MatchedNode& node, Side replacer) {
  std::vector<std::string> names;
  const Fields& old = fieldsOfVersion(merge, kBase, node);
  const Fields& now = fieldsOfVersion(merge, replacer, node);
  if (merge[replacer].file().version < 2 || (old.source != Source::Prefab && now.source != Source::Prefab))
    return names;
  const Value base = merge[kBase].value(node.ids[kBase]);
  const Value replaced = merge[replacer].value(node.ids[replacer]);
  for (const FieldSpec& field : nodeFieldTable()) {
    const std::string_view name = field.name.key;
    if (goesToRoot(name) && field.source == Source::None && !field.isStructure() &&
        base[name] != replaced[name])
      names.emplace_back(name);
  }
  return names;
}

/// Gives one side's node the base's source and overrides, so that the other side's stand.
Result<> revertSource(const Merge& merge, const MatchedNode& node, Side side,
                      const std::vector<std::string>& also) {
  Document& document = merge[side];
  const DefId id = node.ids[side];
  const Value base = merge[kBase].value(node.ids[kBase]);
  const Value own = document.value(id);
  Result<> result;
  const auto revert = [&](const FieldPath& path) {
    const Value* const wanted = valueAt(base, path);
    const Value* const present = valueAt(own, path);
    if (!result || (wanted != nullptr && present != nullptr && *wanted == *present)) return;
    result = wanted != nullptr ? document.set(id, path, *wanted) : document.unset(id, path);
  };
  const auto revertAlso = [&] {
    for (const std::string& field : also) revert({field});
  };
  // A null component, or a source beside another, is valid only while the node has a `prefab`.
  const Fields& target = fieldsOfVersion(merge, kBase, node);
  const Source ownSource = fieldsOfVersion(merge, side, node).source;
  const Source ownValues = fieldsOfVersion(merge, side, node).rootSource;
  if (target.source != Source::Prefab && ownSource == Source::Prefab) revertAlso();
  for (const Source source :
       {ownValues == target.source ? Source::None : ownValues, ownSource, target.source, target.rootSource}) {
    if (source != Source::None) revert({std::string(sourceName(source))});
  }
  revertAlso();
  for (const Value* version : {&own, &base}) {
    for (const WrittenOverride& override : writtenOverrides(*version)) {
      for (const Value::Member& field : override.fields->members()) {
        if (field.first != "overrides") revert(joined(override.at, {&field.first, 1}));
      }
    }
  }
  return result;
}

}  // namespace

bool replacesContent(const Merge& merge, const MatchedNode& node, Side side) {
  const Fields& base = fieldsOfVersion(merge, kBase, node);
  const Fields& replaced = fieldsOfVersion(merge, side, node);
  const Fields& kept = fieldsOfVersion(merge, opposite(side), node);
  if (kept.source != base.source || sameSource(base, replaced)) return false;
  if (base.source != replaced.source) return base.instance || replaced.source == Source::Prefab;
  if (base.source != Source::Prefab || !sameSource(base, kept)) return false;
  const auto valueIn = [&](Side version) { return merge[version].value(node.ids[version]); };
  const auto isVariantOf = [&](const Fields& variant, const Fields& instance) {
    const Document* const prefab = merge.addresses->prefabOf(variant);
    if (prefab == nullptr || !prefab->hasBase()) return false;
    // A computed base may be any file.
    if (prefab->fields(prefab->root())->instance->path.empty()) return true;
    const Document* const prefabsBase = merge.addresses->baseOf(*prefab);
    return prefabsBase != nullptr && prefabsBase == merge.addresses->prefabOf(instance);
  };
  // Extracting an instance makes a variant of its prefab, and unpacking that gives the instance back.
  return isVariantOf(replaced, base) || isVariantOf(base, replaced) ||
         !takesOverrides(*merge.addresses, kept, replaced) ||
         changesFoldedOverride(valueIn(kBase), valueIn(opposite(side)), valueIn(side));
}

std::string interestInContent(const Merge& merge, const Plan& plan, const MatchedNode& node, Side keeper,
                              const BySide<Value>& values) {
  const Side replacer = opposite(keeper);
  const Source source = fieldsOfVersion(merge, kBase, node).source;
  const Fields& replaced = fieldsOfVersion(merge, replacer, node);
  const auto changed = [&](std::string_view field) {
    return values[keeper][field] != values[kBase][field] && values[keeper][field] != values[replacer][field];
  };
  if (changed("overrides") || changesFoldedOverride(values[kBase], values[keeper], values[replacer]))
    return "changed its overrides";
  if (changed("args")) return "changed its arguments";
  // Where both sides dropped a field, the replacer may have moved it.
  for (const std::string& field : fieldsThroughRoot(merge, node, replacer)) {
    if (values[keeper][field] != values[kBase][field]) return "changed its " + field;
  }
  if (replaced.source != Source::Prefab) return "";
  if (source != Source::None && changed(sourceName(source)))
    return "changed its " + std::string(sourceName(source));
  if (source != Source::None && source != Source::Prefab && (changed("material") || changed("materials")))
    return "changed its material";
  const Document* const prefab = merge.addresses->prefabOf(replaced);
  for (const DefId id : nodesGoneBelow(merge, plan, node, replacer)) {
    const MatchedNode& below = plan.of(kBase, id);
    const std::string_view key = merge[kBase][id].key;
    if (prefab != nullptr && findKeyOrFormer(*prefab, key) == kNoDef) continue;
    if (!below.in(keeper)) return "removed " + quote(key);
    if (plan.placed[keeper][below.ids[keeper]]) return "moved " + quote(key);
  }
  return "";
}

Result<> resolveNewSource(Merge& merge, Plan& plan, const MatchedNode& node, Side replacer) {
  const Side loser = opposite(merge.winner);
  const Source old = fieldsOfVersion(merge, kBase, node).source;
  const Source now = fieldsOfVersion(merge, replacer, node).source;
  dropNewContent(merge, plan, node, loser, loser == replacer && old == Source::Prefab);
  if (loser == replacer && now == Source::Prefab) {
    for (const DefId id : nodesGoneBelow(merge, plan, node, replacer))
      plan.of(kBase, id).exists = plan.of(kBase, id).in(merge.winner);
  }
  std::vector<std::string> also = fieldsThroughRoot(merge, node, replacer);
  if (old == Source::Prefab || now == Source::Prefab) also.insert(also.end(), {"material", "materials"});
  if (old == Source::Prefab && merge[loser].file().version > 1) also.emplace_back("args");
  return revertSource(merge, node, loser, also);
}

}  // namespace diorama::merging
