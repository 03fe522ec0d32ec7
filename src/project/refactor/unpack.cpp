#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/edits/clipboard.hpp"
#include "edit/edits/format_versions.hpp"
#include "edit/edits/merged_overrides.hpp"
#include "edit/edits/unfold.hpp"
#include "project/refactor/play_check.hpp"
#include "project/refactor/relocation.hpp"
#include "project/refactor/script_types.hpp"

namespace diorama {
namespace {

class Unpacking {
 public:
  Unpacking(ProjectDraft& draft, const Editing& scene, DefId node, const World& game)
      : draft_(draft),
        scene_(scene),
        text_(scene.view.document()),
        node_(node),
        source_(*scene.view.templateOf(node)),
        prefab_(draft.view(*source_.file)),
        game_(game),
        play_(draft, scene.view.file(), node, game),
        scripts_(draft, scene.view.file()),
        dangling_(keysSoughtInVain()) {
    keys_ = keysFor(prefab_.document(), prefab_.childrenOf({kFileDef}),
                    [&](const std::string& key) { return taken(key); });
    if (const DefId first = prefab_.document()[kFileDef].firstChild;
        first != kNoDef && standsForSource(first)) {
      merged_ = first;
    }
  }

  Result<> run() {
    warnOfEffects();
    for (DefId child = text_[node_].firstChild; child != kNoDef; child = text_[child].next) {
      if (text_[child].holder >= 0) added_.emplace_back(child, *newAddress(scene_.view.parent({child})));
    }
    return relocate(draft_, scene_.view.file(), [&](Target target) { return newAddress(target); },
                    {node_, game_.components()})
        .and_then([&] { return foldedPrefab(); })
        .and_then(
            [&](const std::shared_ptr<SourceFile>& folded) { return replaceInstance(*folded->document); })
        .and_then([&] { return placeAddedNodes(); })
        .and_then([&] { return takeScripts(); });
  }

 private:
  /// What dangling addresses look for in the instance and in its prefab. No node may get such a key.
  std::set<std::string> keysSoughtInVain() const {
    std::set<std::string> keys =
        danglingKeys(draft_, scene_.view.file(), [&](Target last) { return last.def == node_; });
    for (const AddressUse& use : addressUses(prefab_.document(), anyAddress, false)) {
      if (prefab_.resolve(use.address)) continue;
      for (std::string& key : split(use.address, '/')) {
        if (!isKeyKnown(prefab_.document(), key)) keys.insert(std::move(key));
      }
    }
    return keys;
  }

  bool taken(const std::string& key) const {
    return scene_.keyTaken(key, text_[node_].parent) || dangling_.contains(key) ||
           play_.actors().anyScriptSeeks(key);
  }

  Target partFor(DefId def) const { return {node_, source_.entries[def].index}; }

  void warnOfEffects() {
    const auto getsNewKey = [&](DefId def) {
      return keys_.contains(def) && (def == merged_ || keys_.at(def) != prefab_.document()[def].key);
    };
    warnOfScriptKeys(draft_,
                     [&](const std::string& key) { return getsNewKey(prefab_.document().find(key)); });
    const auto isUnpacked = [&](Target target) { return target.def == node_ && isPart(target); };
    const auto isPrefabNode = [&](Target target) { return isUnpacked(target) && !isPart(inPrefab(target)); };
    play_.warnOfNewAddresses(
        isUnpacked, [&](Target target) { return isPrefabNode(target) && getsNewKey(inPrefab(target).def); });
    if (merged_ != kNoDef) play_.warnOfSourceReturning(partFor(merged_));
    warnOfRestoredParts(draft_, scene_.view.file(), [&](Target target) {
      return isPrefabNode(target) && scene_.view.removedHere(target).value_or(false);
    });
  }

  Target inPrefab(Target part) const { return {source_.info[part.part].def, source_.info[part.part].inner}; }

  std::string addressInScene(Target inner) const {
    return addressWithKey(prefab_, inner,
                          inner.def == merged_ ? std::string(text_[node_].key) : keys_.at(inner.def));
  }

  std::optional<std::string> newAddress(Target target) const {
    return target.def == node_ && isPart(target) ? std::optional(addressInScene(inPrefab(target)))
                                                 : std::nullopt;
  }

  /// Whether it is the node that `extract` made for a source, and is still no more than that. The source
  /// then goes back to the instance.
  bool standsForSource(DefId def) const {
    const Document& prefab = prefab_.document();
    const std::string_view key = prefab[def].key;
    const Source kind = prefab[def].fields->source;
    if (key.substr(0, key.find_first_of("0123456789")) != kSourceKey || kind == Source::None) return false;
    const Target part = partFor(def);
    const std::set<std::string> components = play_.sourceComponents(part, kind);
    const auto isOfSource = [&](const Value::Member& field) {
      return field.first == sourceName(kind) || field.first == "material";
    };
    const auto onlySource = [&](const Value& fields) {
      return std::ranges::all_of(fields.members(), [&](const Value::Member& field) {
        if (field.first != "components") return isOfSource(field) || field.first == "overrides";
        return std::ranges::all_of(field.second.members(), [&](const Value::Member& type) {
          return components.contains(type.first);
        });
      });
    };
    bool plain = onlySource(prefab.value(def)) && onlySource(mergedOverride(scene_.view, part)) &&
                 play_.mayDropSourceNode(part) &&
                 std::ranges::none_of(components, [&](const std::string& type) {
                   return text_.value(node_)["components"].find(type) != nullptr;
                 });
    // Its children are a route's waypoints, which no other node may join.
    bool hasChildren = !prefab_.childrenOf({def}).empty() || !scene_.view.childrenOf(part).empty();
    bool isRoute = false;
    bool hasSiblings = prefab[def].next != kNoDef || !scene_.view.childrenOf({node_}).empty();
    const auto noteReference = [&](const AddressUse& use) {
      isRoute = true;
      plain = plain && isRouteReference(use);
    };
    for (const AddressUse& use : addressUses(prefab, anyAddress, false)) {
      if (const Target target = prefab_.resolve(use.address); target.def == def && !isPart(target))
        noteReference(use);
    }
    forEachUseInto(
        draft_, scene_.view.file(), [&](const FileView& user, const AddressUse& use, const SeenFrom& seen) {
          const bool ofPart = seen.target.part == part.part;
          if (seen.target.def != node_ || (isPart(seen.target) && !ofPart)) return;
          if (!use.isOverride && ofPart) noteReference(use);
          if (!use.isOverride) return;
          const Value fields = *valueAt(user.document().value(use.def), use.at);
          // What an override says of the instance's source has no effect, and must not come to have one.
          plain = plain && (ofPart ? onlySource(fields) : std::ranges::none_of(fields.members(), isOfSource));
          bool& adds = ofPart ? hasChildren : hasSiblings;
          adds = adds || !user.childrenOf(viewFor(user, use).resolve(use.address)).empty();
        });
    return plain && (isRoute ? !hasSiblings : !hasChildren);
  }

  /// A copy of the prefab that speaks from the scene, with the instance's overrides in it.
  Result<std::shared_ptr<SourceFile>> foldedPrefab() {
    const Document& prefab = prefab_.document();
    auto copy = Document::parse(prefab.bytes(), prefab.path()).value();
    const Result<> translated =
        rewriteMentions(*copy, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
          const Target target = kind == Mention::Ref ? prefab_.resolve(text) : Target{};
          if (kind != Mention::Ref) text = rebased(text, prefab.path(), text_.path());
          if (kind == Mention::Ref)
            text = target ? addressInScene(target) : stillUnresolved(text, prefab, text_);
        });
    auto folded = translated.and_then([&] { return Document::parse(copy->bytes(), text_.path()); })
                      .and_then([&](std::unique_ptr<Document> parsed) {
                        return draft_.library().scratch(std::move(parsed));
                      });
    if (!folded) return folded;
    Changeset changes(draft_.changes().workspace());
    Result<> result = foldOverrides({changes, draft_.view(**folded), {}});
    if (result)
      result = takeKeys(
          *(*folded)->document, prefab, keys_, [&](const std::string& key) { return taken(key); },
          std::string(text_[node_].key));
    (void)(*folded)->document->takeUndo();
    return result.map([&] { return *folded; });
  }

  Result<> foldOverrides(const Editing& folded) const {
    const Value own = text_.value(node_);
    std::map<DefId, bool> removed;
    // The overridden parts of inner instances, by the instance and with their places in `source_`.
    std::map<DefId, std::map<PartIndex, PartIndex>> innerParts;
    for (const WrittenOverride& over : writtenOverrides(own)) {
      const Target part{node_, resolvePart(source_, over.address)};
      Target target = inPrefab(part);
      target.def = folded.view.document().find(prefab_.document()[target.def].key);
      Value fields = *over.fields;
      if (!isPart(target) && fields.find("removed") != nullptr)
        removed[target.def] = fields["removed"].asBool();
      std::erase_if(fields.editMembers(), [&](const Value::Member& field) {
        return !overrideTakesEffect(scene_.view, part, field.first) ||
               (field.first == "removed" && !isPart(target));
      });
      if (Result<> merged = mergeFields(folded, target, fields); !merged) return merged;
      if (isPart(target)) innerParts[target.def].emplace(target.part, part.part);
    }
    folded.changes.flush();
    const Instance wanted = instanceOf(scene_.view, node_);
    for (const auto& [def, parts] : innerParts) {
      const Instance shown = instanceOf(folded.view, def);
      for (const auto& [inner, outer] : parts) {
        Result<> hidden = overrideLostFields(folded, {def, inner}, *shown[inner].state.fields,
                                             *wanted[outer].state.fields, game_.components());
        if (!hidden) return hidden;
        warnOfComponentOrder(draft_, scene_.view, {node_, outer}, *wanted[outer].state.fields,
                             *shown[inner].state.fields, game_);
      }
    }
    folded.changes.flush();
    for (const auto& [def, gone] : removed) {
      if (!gone || !folded.view.document()[def].alive) continue;
      if (Result<> dropped = folded.document().remove(def); !dropped) return dropped;
    }
    return {};
  }

  Result<> replaceInstance(const Document& folded) {
    Document& document = scene_.document();
    const std::vector<DefId> own = scene_.view.childrenOf({node_}, 1);
    // The added nodes would go with the overrides, so they wait among the node's own children.
    Result<> result = document.dropOverrides(node_);
    if (result && merged_ != kNoDef) result = document.unset(node_, {"prefab"});
    for (DefId def = folded[kFileDef].firstChild; result && def != kNoDef; def = folded[def].next) {
      const bool merges = merged_ != kNoDef && folded[def].key == keys_.at(merged_);
      result = merges ? takeSource(folded, def)
                      : copyNode(folded, def, document, {node_, "", own.empty() ? kNoDef : own[0]})
                            .map([](DefId /*copy*/) {});
    }
    // Only now, since a node that is left empty for a moment loses its layout.
    if (result && merged_ == kNoDef) result = document.unset(node_, {"prefab"});
    for (DefId def = folded.nextBelow(kFileDef); def != kNoDef; def = folded.nextBelow(def)) {
      if (folded[def].fields->source != Source::Camera) continue;
      draft_.warn(
          "view-changed",
          "the camera " + quote(folded[def].key) + " belongs to this scene now, and may give it its view",
          document.locate(node_));
    }
    return result;
  }

  Result<> takeSource(const Document& folded, DefId def) {
    Document& document = scene_.document();
    Result<> result = document.unset(node_, {"material"});
    const Value fields = folded.value(def);
    for (const auto& [field, value] : fields.members()) {
      if (!result || field == "was") continue;
      result = field == "components" ? mergeInto(document, node_, {}, Value::Object{{field, value}})
                                     : document.set(node_, {field}, value);
    }
    // The part's address must not pass for that of a stranger with its key.
    if (const std::string key(prefab_.document()[merged_].key); result && isKeyKnown(document, key)) {
      Value former = document.value(node_)["was"];
      former.push(std::string(document[node_].key) + "/" + key);
      result = document.set(node_, {"was"}, former);
    }
    for (DefId child = folded[def].firstChild; result && child != kNoDef; child = folded[child].next) {
      result = copyNode(folded, child, document, {node_, holderOf(folded, child)}).map([](DefId /*copy*/) {});
    }
    return result;
  }

  Result<> placeAddedNodes() {
    Document& document = scene_.document();
    for (const auto& [child, address] : added_) {
      const Target parent = scene_.view.resolve(address);
      if (!parent) {
        draft_.warn("no-effect", quote(document[child].key) + " stood under a removed part, and went with it",
                    document.locate(node_));
      }
      Result<> placed = parent ? document.move(child, scene_.view.placeUnder(parent))
                               : removeKeepingKeysApart(document, child);
      if (!placed) return placed;
    }
    return {};
  }

  Result<> takeScripts() {
    std::set<std::string> types = scripts_.contested();
    for (const auto& script : prefab_.document().file().scripts) types.insert(script.first);
    return scripts_.declare(scene_.view.file(), types)
        .and_then([&] { return scripts_.declareLost(scene_.view.file()); })
        .map([&] { scripts_.warnOfChanges(); });
  }

  ProjectDraft& draft_;
  const Editing& scene_;
  const Document& text_;
  DefId node_;
  const Template& source_;
  FileView prefab_;
  const World& game_;
  PlayCheck play_;
  ScriptTypes scripts_;
  std::set<std::string> dangling_;
  /// The new key for each of the prefab's nodes.
  std::map<DefId, std::string> keys_;
  DefId merged_ = kNoDef;
  /// The nodes that the scene adds under parts, and the new addresses of those parts.
  std::vector<std::pair<DefId, std::string>> added_;
};

Result<> checkUnpackable(const FileView& view, DefId def) {
  const Document& document = view.document();
  const Fields& node = *document[def].fields;
  const std::string key = quote(document[def].key);
  if (node.source != Source::Prefab)
    return fail("bad-edit", key + " is no instance of a prefab", document.locate(def));
  const Template* source = view.templateOf(def);
  if (source == nullptr)
    return fail("bad-edit", "the prefab of " + key + " does not load; mend that first",
                document.locate(def, {"prefab"}));
  for (const WrittenOverride& over : writtenOverrides(document.value(def))) {
    if (resolvePart(*source, over.address) != kNoPart) continue;
    return fail("unresolved-override",
                "this override names no part, and would be lost; mend it or unset it first",
                document.locate(def, over.at));
  }
  return versionChange(*source->file->document, document, view.library().assets().moves()).checkAll(false);
}

}  // namespace

Result<Refactored> unpackInstance(Scene scene, const std::string& address, const RefactorOptions& options) {
  const auto opened = ProjectDraft::open(scene);
  if (!opened) return fail(opened.error());
  ProjectDraft& draft = **opened;
  const Result<Editing> editing = draft.editing(scene.path());
  const Result<DefId> node =
      editing.and_then([&](const Editing& file) { return file.requireOwn(address, "unpacked"); });
  if (!node) return fail(node.error());
  return checkUnpackable(editing->view, *node)
      .and_then([&] { return Unpacking(draft, *editing, *node, scene.world()).run(); })
      .and_then([&] { return draft.finish("Unpack " + address, options); });
}

}  // namespace diorama
