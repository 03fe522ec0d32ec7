#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/edits/clipboard.hpp"
#include "edit/edits/format_versions.hpp"
#include "edit/edits/merged_overrides.hpp"
#include "edit/edits/override_folding.hpp"
#include "edit/edits/unfold.hpp"
#include "project/refactor/play_check.hpp"
#include "project/refactor/relocation.hpp"
#include "project/refactor/script_types.hpp"
#include "project/refactor/unpacked_prefab.hpp"

namespace diorama {
namespace {

class Unpacking {
 public:
  Unpacking(ProjectDraft& draft, const Editing& scene, DefId node, const World& game)
      : draft_(draft),
        scene_(scene),
        text_(scene.view.document()),
        node_(node),
        template_(scene.view.library().templateOf(scene.view.file(), node)),
        source_(*template_),
        prefab_(draft.view(*source_.file)),
        game_(game),
        play_(draft, scene.view.file(), node, game),
        scripts_(draft, scene.view.file()),
        dangling_(keysSoughtInVain()) {
    const Document& prefab = prefab_.document();
    std::vector<DefId> tops = prefab_.childrenOf({kFileDef});
    for (DefId def = prefab.root() != kNoDef ? prefab[prefab.root()].firstChild : kNoDef; def != kNoDef;
         def = prefab[def].next)
      tops.push_back(def);
    std::ranges::copy(source_.routes->additions, std::back_inserter(tops));
    keys_ = keysFor(prefab, tops, [&](const std::string& key) { return taken(key); });
    // From version 2 a prefab has its source in its root, and a node with that key is a node like any other.
    const bool mayHaveSourceNode = std::min(text_.file().version, prefab.file().version) < 2 &&
                                   !source_.root && source_.arguments->values.empty();
    if (const DefId first = prefab[kFileDef].firstChild;
        mayHaveSourceNode && first != kNoDef && standsForSource(first))
      merged_ = first;
  }

  Result<> run() {
    if (Result<> planned = planMoves(); !planned) return planned;
    warnOfEffects();
    for (DefId child = text_[node_].firstChild; child != kNoDef; child = text_[child].next) {
      if (text_[child].holder >= 0) added_.emplace_back(child, *newAddress(scene_.view.parent({child})));
    }
    return relocate(draft_, scene_.view.file(), [&](Target target) { return newAddress(target); },
                    {node_, game_.components()})
        .and_then([&] { return foldedPrefab(); })
        .and_then([&](const std::unique_ptr<Document>& folded) { return replaceInstance(*folded); })
        .and_then([&] { return placeAddedNodes(); })
        .and_then([&] { return placeMovedNodes(); })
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
    if (givesStream(*text_[node_].fields)) {
      draft_.warn("play-changed",
                  quote(text_[node_].key) + " is no streamed cell any more, so its nodes are always loaded",
                  text_.locate(node_));
    }
    const auto getsNewKey = [&](DefId def) {
      return keys_.contains(def) && (def == merged_ || keys_.at(def) != prefab_.document()[def].key);
    };
    warnOfScriptKeys(draft_,
                     [&](const std::string& key) { return getsNewKey(prefab_.document().find(key)); });
    const auto isUnpacked = [&](Target target) { return target.def == node_ && isPart(target); };
    const auto isPrefabNode = [&](Target target) { return isUnpacked(target) && !isPart(inPrefab(target)); };
    play_.warnOfNewAddresses(
        [&](Target target) {
          return isUnpacked(target) && inPrefab(target).def != prefab_.document().root();
        },
        [&](Target target) { return isPrefabNode(target) && getsNewKey(inPrefab(target).def); });
    if (merged_ != kNoDef) play_.warnOfSourceReturning(partFor(merged_));
    const Instance parts = partsAsWritten(scene_.view, node_);
    warnOfRestoredParts(draft_, scene_.view.file(), [&](Target target) {
      return isPrefabNode(target) && (parts[target.part].state.on & Fields::kRemoved) != 0;
    });
  }

  Target inPrefab(Target part) const { return {source_.info[part.part].def, source_.info[part.part].inner}; }

  std::string keyInScene(DefId def) const {
    return def == merged_ || def == prefab_.document().root() ? std::string(text_[node_].key) : keys_.at(def);
  }

  std::string addressInScene(PartIndex index) const {
    if (index == kInstanceItself) return std::string(text_[node_].key);
    const PartInfo& info = source_.info[index];
    if (info.inner == kInstanceItself) return keyInScene(info.def);
    return keyInScene(info.def) + "/" + partAddress(*source_.entries[info.def].source, info.inner);
  }

  std::optional<std::string> newAddress(Target target) const {
    return target.def == node_ && isPart(target) ? std::optional(addressInScene(target.part)) : std::nullopt;
  }

  /// An address of the prefab, as the scene is to write it.
  std::string referenceInScene(const std::string& address) const {
    const Document& prefab = prefab_.document();
    const PartIndex part = address == kRootKey && prefab.file().version < 2
                               ? kNoPart
                               : resolvePartFrom(source_, kInstanceItself, address);
    if (part != kNoPart) return addressInScene(part);
    // A node under an override that names nothing is copied too.
    if (const Target idle = prefab_.resolve(address); idle && !isPart(idle) && keys_.contains(idle.def))
      return keys_.at(idle.def);
    // Other arguments or a swap may yet supply a part of an inner instance.
    const std::size_t slash = address.find('/');
    const DefId first = prefab.find(address.substr(0, slash));
    const bool inBase = first == kNoDef && prefab.hasBase();
    const std::string rest = inBase ? address : address.substr(std::min(slash, address.size() - 1) + 1);
    const bool entersInstance =
        inBase || (keys_.contains(first) && prefab.fields(first)->instance && !rest.empty());
    if (prefab.file().version > 1 && entersInstance && !isKeyKnown(text_, split(rest, '/').front()))
      return keyInScene(inBase ? prefab.root() : first) + "/" + rest;
    return stillUnresolved(address, prefab, text_);
  }

  /// Notes where the prefab's choices and the instance's overrides move the prefab's own nodes. A part that
  /// stays one keeps its `parent`, which cannot outlast the node that it names or the instance that it
  /// belongs to.
  Result<> planMoves() {
    const FileMoves inScene = movesOf(scene_.view, false);
    for (const Override& over : text_.fields(node_)->instance->overrides) {
      const Target part{node_, resolvePart(source_, over.address)};
      if ((over.fields->set & Fields::kParent) == 0 || isPart(inPrefab(part)) ||
          inScene.contains(keyOf(part)))
        continue;
      return fail(
          "unresolved-override",
          R"(this "parent" names nothing or forms a loop, and would be lost; mend it or unset it first)",
          scene_.view.locate(part));
    }
    if (inScene.empty() && !source_.hasMoves) return {};
    const Instance parts = partsAsWritten(scene_.view, node_);
    FileMoves moves = inScene;
    for (PartIndex index = 0; index < source_.size(); ++index) {
      const PartInfo& info = source_.info[index];
      if (info.parent != info.home) moves.try_emplace({node_, index}, Target{node_, info.parent});
    }
    const auto isOwnNode = [&](Target target) {
      return target.def == node_ && isPart(target) && !isPart(inPrefab(target));
    };
    // Whether the text that defines it goes.
    const auto goes = [&](Target at) {
      for (std::size_t steps = 0;
           at && at.def != kFileDef && steps <= moves.size() + text_.idLimit() + source_.parts.size();
           ++steps) {
        if (at.def == node_ && isPart(at) && !isOwnNode(at))
          at.part = source_.entries[inPrefab(at).def].index;
        if (isOwnNode(at) && (parts[at.part].state.on & Fields::kRemoved) != 0) return true;
        const auto moved = isOwnNode(at) ? moves.find(keyOf(at)) : moves.end();
        at = moved != moves.end() ? moved->second : scene_.view.parent(at);
      }
      return false;
    };
    for (const auto& [key, parent] : moves) {
      const Target moved{key.first, key.second};
      if (isOwnNode(moved)) {
        moved_.emplace(inPrefab(moved).def, parent.def == kFileDef
                                                ? ""
                                                : newAddress(parent).value_or(scene_.view.address(parent)));
      } else if (goes(moved) != goes(parent)) {
        return fail(
            "bad-edit",
            fmt::format("{} is moved {} a part that is removed, which no scene can say once {} is unpacked; "
                        "unset that \"parent\" or \"removed\" first",
                        quote(scene_.view.address(moved)), goes(moved) ? "out of" : "under",
                        quote(text_[node_].key)),
            scene_.view.locate(moved));
      }
    }
    return {};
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

  /// A copy of the prefab that speaks from the scene, with all that the instance says in it.
  Result<std::unique_ptr<Document>> foldedPrefab() {
    const Document& prefab = prefab_.document();
    const MentionVisitor toScene = [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
      text = kind == Mention::Ref ? referenceInScene(text) : rebased(text, prefab.path(), text_.path());
    };
    UnpackedInstance instance{scene_.view, node_, toScene, {}};
    for (const auto& move : moved_) instance.moved.insert(move.first);
    Result<std::unique_ptr<Document>> folded = unpackedPrefab(draft_, instance, game_);
    if (!folded) return folded;
    VersionChange change = versionChange(**folded, text_, draft_.library().assets().moves());
    change.rebased = true;
    const Result<> result = change.checkAll(false).and_then([&] {
      return takeKeys(
          **folded, prefab, keys_, [&](const std::string& key) { return taken(key); },
          std::string(text_[node_].key));
    });
    return result ? std::move(folded) : fail(result.error());
  }

  Result<> replaceInstance(const Document& folded) {
    Document& document = scene_.document();
    const std::vector<DefId> own = scene_.view.childrenOf({node_}, 1);
    // The added nodes would go with the overrides, so they wait among the node's own children.
    Result<> result = document.dropOverrides(node_);
    if (result && merged_ != kNoDef) result = takeRoot(folded);
    for (DefId def = folded[kFileDef].firstChild; result && def != kNoDef; def = folded[def].next) {
      if (def == folded.root()) continue;
      const bool merges = merged_ != kNoDef && folded[def].key == keys_.at(merged_);
      result = merges ? takeSource(folded, def)
                      : copyNode(folded, def, document, {node_, "", own.empty() ? kNoDef : own[0]})
                            .map([](DefId /*copy*/) {});
    }
    // Only now, since a node that is left empty for a moment loses its layout.
    if (result && merged_ == kNoDef) result = takeRoot(folded);
    for (DefId def = folded.nextBelow(kFileDef); def != kNoDef; def = folded.nextBelow(def)) {
      if (folded[def].fields->source != Source::Camera || def == folded.root()) continue;
      draft_.warn(
          "view-changed",
          "the camera " + quote(folded[def].key) + " belongs to this scene now, and may give it its view",
          document.locate(node_));
    }
    return result;
  }

  /// Makes the instance what its prefab's root is, or a group if that has none.
  Result<> takeRoot(const Document& folded) {
    Document& document = scene_.document();
    const DefId root = folded.root();
    Result<> result = rewriteFields(document, node_, [&](Value& fields) {
      if (root != kNoDef) {
        const Value former = fields["was"];
        fields = folded.value(root);
        fields.erase("was");
        if (!former.isNull()) fields.set("was", former);
      } else if (document.file().version > 1) {
        std::erase_if(fields.editMembers(), [](const Value::Member& field) {
          return isSourceField(field.first) || field.first == "args" || field.first == "stream";
        });
        dropNeedlessNulls(fields, nullptr);
      } else {
        fields.erase("prefab");
      }
      return Result<>{};
    });
    for (DefId child = root != kNoDef ? folded[root].firstChild : kNoDef; result && child != kNoDef;
         child = folded[child].next)
      result = copyNode(folded, child, document, {node_, holderOf(folded, child)}).map([](DefId /*copy*/) {});
    // The file's choices reach other nodes now.
    if (!document.file().choiceOverrides.empty()) draft_.commitSplices();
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

  Result<> placeMovedNodes() {
    Result<> result;
    for (const auto& [original, address] : moved_) {
      const DefId def = text_.find(keys_.at(original));
      if (!result || def == kNoDef) continue;
      // It goes with a new parent that is removed.
      const Target parent = address.empty() ? Target{kFileDef} : scene_.view.resolve(address);
      result = parent ? scene_.document().move(def, scene_.view.placeUnder(parent))
                      : removeKeepingKeysApart(scene_.document(), def);
    }
    return result;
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
  std::shared_ptr<const Template> template_;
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
  /// The prefab's nodes that a `parent` moves, and the new addresses of those parents; "" for the top level.
  std::map<DefId, std::string> moved_;
};

Result<> checkUnpackable(const FileView& view, DefId def) {
  const Document& document = view.document();
  const Fields& node = *document[def].fields;
  const std::string key = quote(document[def].key);
  if (node.source != Source::Prefab)
    return fail("bad-edit", key + " is no instance of a prefab", document.locate(def));
  if (def == document.root()) {
    return fail("bad-edit",
                "the root cannot be unpacked, since its base's settings would be lost; unpack an instance of "
                "this file in another scene",
                document.locate(def));
  }
  if (node.instance->path.empty()) {
    return fail("bad-edit", "the prefab of " + key + " is computed; set it to one file first",
                document.locate(def, {"prefab"}));
  }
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
  if (source->file == &view.file())
    return fail("bad-edit", key + " is an instance of this very file; copy its parts instead",
                document.locate(def));
  const Document& prefab = *source->file->document;
  const Template* base = source->entries[rootNodeOf(prefab)].source.get();
  if (prefab.hasBase() && base == nullptr)
    return fail("bad-edit", "the base of this file does not load; mend that first",
                prefab.locate(prefab.root()));
  for (const std::string& taken : base != nullptr ? keysReferredToIn(*base) : std::set<std::string>{}) {
    const DefId taker = nodeTakingKey(prefab, *base, taken);
    if (taker == kNoDef || taken == kRootKey) continue;
    return fail("shadowed-key",
                fmt::format("{} refers to {}, which means this node only in a variant; {} first",
                            fileNameOf(base->file->path), quote(taken),
                            prefab[taker].key == taken ? "rename this node" : "correct that reference"),
                prefab.locate(taker));
  }
  // The text of a newer prefab is checked once it has its values.
  if (prefab.file().version > document.file().version) return {};
  return versionChange(prefab, document, view.library().assets().moves()).checkAll(false);
}

}  // namespace

Result<Refactored> unpackInstance(Scene scene, const std::string& address, const RefactorOptions& options) {
  const auto opened = ProjectDraft::open(scene, address);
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
