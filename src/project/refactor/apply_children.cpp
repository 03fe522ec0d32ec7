#include "project/refactor/apply_children.hpp"

#include <fmt/core.h>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/edits/format_versions.hpp"

namespace diorama {

ChildApplying::ChildApplying(ProjectDraft& draft, const Editing& scene, DefId instance,
                             const ScriptTypes& scripts, const World& game)
    : draft_(draft), scene_(scene), instance_(instance), scripts_(scripts), game_(game) {
  const Document& text = scene.view.document();
  const bool isLayer = instance == text.root();
  if (isLayer || text[instance].firstChild != kNoDef)
    play_.emplace(draft, scene.view.file(), isLayer ? kFileDef : instance, game);
}

Result<> ChildApplying::run(std::span<const AppliedPart> parts, ApplyOutcome& outcome) {
  const FileView& view = scene_.view;
  const Document& text = view.document();
  std::map<std::string, std::vector<DefId>> added;
  for (DefId child = text[instance_].firstChild; child != kNoDef; child = text[child].next) {
    if (const Target parent = view.parent({child})) added[view.address(parent)].push_back(child);
  }
  if (instance_ == text.root()) {
    for (const DefId child : view.childrenOf({kFileDef})) added[std::string(kRootKey)].push_back(child);
  }
  for (const AppliedPart& part : parts) {
    const auto children = added.empty() ? added.end() : added.find(part.name());
    if (children == added.end()) continue;
    if (Result<> moved = move(part, children->second, outcome); !moved) return moved;
  }
  return {};
}

void ChildApplying::warnOfMovingNodes(const AppliedPart& part, const std::map<DefId, std::string>& keys) {
  const Document& text = scene_.view.document();
  const auto getsNewKey = [&](DefId def) { return keys.contains(def) && keys.at(def) != text[def].key; };
  // A base's nodes have the addresses that its layer's have, and its cameras count.
  const bool toBase = part.way().spell("node") == "node";
  const auto moves = [&](Target target) {
    return toBase ? getsNewKey(target.def) : keys.contains(target.def);
  };
  warnOfScriptKeys(draft_, [&](const std::string& key) { return moves({text.find(key)}); });
  play_->warnOfNewAddresses(moves, [&](Target target) { return !isPart(target) && getsNewKey(target.def); });
  play_->warnOfNewParts([&](Target target) { return keys.contains(target.def) && !isPart(target); });
  for (const auto& moving : keys) {
    if (!toBase) warnOfCameraInPrefab(draft_, text, moving.first);
  }

  // Nodes that the files in between add come after the prefab's own.
  const Target parent = part.target();
  const Template& source = *scene_.view.templateOf(parent.def);
  const PartIndex end = isPart(parent) ? source.info[parent.part].end : source.size();
  const std::string prefix = part.way().prefix;
  for (PartIndex child = parent.part + 1; child < end; child = source.info[child].end) {
    const std::optional<SeenFrom> seen = seenFrom(scene_.view, {parent.def, child}, part.prefab());
    if (seen && seen->prefix == prefix) continue;
    draft_.warn(
        "play-changed",
        fmt::format("the nodes added here will come before {}, which {} adds, so waypoints and aspects "
                    "change their order; to keep it, apply the override of that file first",
                    quote(scene_.view.address({parent.def, child})),
                    fileNameOf(definitionSiteOf(source, child).file->path)),
        scene_.view.locate(parent));
    break;
  }
}

Result<> ChildApplying::move(const AppliedPart& part, const std::vector<DefId>& children,
                             ApplyOutcome& outcome) {
  const Document& text = scene_.view.document();
  const Editing prefab = draft_.editing(part.prefab());
  const auto parent = [&] { return part.isRoot() ? Target{kFileDef} : part.targetIn(part.prefab()); };
  const DefId above = parent().def;
  const KeyTest taken = [&](const std::string& key) {
    return prefab.keyTaken(key, above, &scene_.view.file());
  };
  const std::map<DefId, std::string> keys = keysFor(text, children, taken);
  const std::unique_ptr<Document> copy = emptySceneLike(text, text.path());
  Result<> result;
  const auto nothing = [](DefId /*def*/) {};
  const VersionChange change = versionChange(text, prefab.view.document(), draft_.library().assets().moves());
  for (const DefId child : children) {
    if (result) result = change.check(text.wholeValue(child), child);
    if (result) result = copyNode(text, child, *copy, {}).map(nothing);
  }
  std::optional<Diagnostic> refusal;
  for (const DefId def : copy->nodesWith(Traits::kAny)) {
    if (!result || refusal) break;
    result = rewriteFields(*copy, def, [&](Value& fields) {
      refusal = part.translate(fields, "a child", keys);
      return Result<>{};
    });
  }
  if (refusal) outcome.refusals.diagnostics.push_back(*refusal);
  if (!result || refusal) return result;

  warnOfMovingNodes(part, keys);
  const SeenFrom way = part.way();
  const Relocation relocation = [&](Target target) -> std::optional<std::string> {
    if (!keys.contains(target.def)) return std::nullopt;
    const std::string address = way.spell(addressWithKey(scene_.view, target, keys.at(target.def)));
    // A layer's node that leaves shadows nothing any more.
    const std::vector<std::string> segments = split(address, '/');
    const bool unshadowed = segments[0] == kRootKey && keys.contains(text.find(segments[1]));
    return unshadowed ? address.substr(kRootKey.size() + 1) : address;
  };
  result = takeKeys(*copy, text, keys, taken).and_then([&] {
    return relocate(draft_, scene_.view.file(), relocation, {kNoDef, game_.components()});
  });
  const Place place = prefab.view.placeUnder(parent());
  for (DefId def = (*copy)[kFileDef].firstChild; result && def != kNoDef; def = (*copy)[def].next) {
    result = prefab.check(copy->wholeValue(def), false, text.file().version).and_then([&] {
      return copyNode(*copy, def, prefab.document(), place).map(nothing);
    });
  }
  for (const DefId child : children) {
    if (result) result = removeKeepingKeysApart(scene_.document(), child);
  }
  if (result) result = scripts_.declareUnknown(part.prefab(), componentTypesIn(*copy));
  outcome.applied += children.size();
  draft_.commitSplices();
  return result;
}

}  // namespace diorama
