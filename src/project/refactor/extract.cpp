#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "assets/project/guids.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/splice/field_batch.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/edits/clipboard.hpp"
#include "edit/edits/merged_overrides.hpp"
#include "edit/edits/unfold.hpp"
#include "edit/save/file_transaction.hpp"
#include "project/refactor/extract_root.hpp"
#include "project/refactor/play_check.hpp"
#include "project/refactor/relocation.hpp"
#include "project/refactor/script_types.hpp"

namespace diorama {
namespace {

class Extraction {
 public:
  Extraction(ProjectDraft& draft, const Editing& scene, DefId node, const std::string& path,
             const World& game)
      : draft_(draft),
        scene_(scene),
        text_(scene.view.document()),
        node_(node),
        key_(text_[node].key),
        prefab_(emptySceneLike(text_, path)),
        toRoot_(text_.file().version > 1),
        source_(toRoot_ ? "" : sourceName(text_[node].fields->source)),
        types_(game.components()),
        play_(draft, scene.view.file(), node, game),
        scripts_(draft, scene.view.file()) {
    if (source_.empty()) return;
    const std::set<std::string> dangling = danglingKeys(
        draft, scene.view.file(), [&](Target last) { return last.def == node_ || isInside(last.def); });
    sourceKey_ = freeKey(kSourceKey, [&](const std::string& key) {
      return isInside(text_.find(key)) || isInside(text_.findFormer(key)) || dangling.contains(key);
    });
    isRoute_ = play_.isRoute();
    sourceComponents_ = play_.sourceComponents({node_}, text_[node].fields->source);
  }

  Result<> run() {
    warnOfEffects();
    const RelocateOptions options{node_, types_, [&](const AddressUse& use, Target target) {
                                    return followsRoute(use, target) ? std::optional(key_ + "/" + sourceKey_)
                                                                     : std::nullopt;
                                  }};
    return fillPrefab()
        .and_then([&] {
          return relocate(
              draft_, scene_.view.file(), [&](Target target) { return newAddress(target); }, options);
        })
        .and_then([&] { return moveOuterOverrides(); })
        .and_then([&] { return makeInstance(); })
        .and_then([&] { return scripts_.declare(scene_.view.file(), scripts_.contested()); })
        .map([&] {
          scripts_.warnOfChanges();
          draft_.write(prefab_->path(), prefab_->bytes());
        });
  }

 private:
  bool isInside(DefId def) const { return def != kNoDef && text_.isBelow(def, node_); }

  void warnOfEffects() {
    warnOfScripts(
        draft_, [&](const std::string& /*script*/, const std::string& text) { return mayLeadInside(text); });
    play_.warnOfNewAddresses([&](Target target) { return newAddress(target).has_value(); });
    play_.warnOfNewParts([&](Target target) { return isInside(target.def) && !isPart(target); });
    if (!source_.empty()) play_.warnOfSourceLeaving(sourceKey_);

    // The new prefab is searched first, so its nodes take addresses from the parts that were there.
    const Template* parts = scene_.view.templateOf(node_);
    for (DefId def = text_.nextBelow(node_, node_); parts != nullptr && def != kNoDef;
         def = text_.nextBelow(def, node_)) {
      const std::string address = key_ + "/" + std::string(text_[def].key);
      const Target owner = scene_.view.forOverrides().resolve(address);
      if (!owner) continue;
      const std::string becomes = key_ + "/" + *addressInPrefab(owner);
      draft_.warn(
          "reused-key",
          fmt::format(
              "{} will be the address of this node, and the part that has it becomes {}; the project "
              "follows, but files on other branches will mean this node; if there are any, rename it first",
              quote(address), quote(becomes)),
          text_.locate(def));
    }
  }

  /// A route keeps its waypoints under the node for its source, which would otherwise be one of them.
  bool followsRoute(const AddressUse& use, Target target) const {
    return isRoute_ && target.def == node_ && !isPart(target) && isRouteReference(use);
  }

  /// Whether, as an address, it would name one of the node's descendants or parts.
  bool mayLeadInside(const std::string& text) const {
    const bool hasParts = !toRoot_ && text_[node_].fields->instance != nullptr;
    if (hasParts && ("/" + text).find("/" + key_ + "/") != std::string::npos) return true;
    return std::ranges::any_of(
        split(text, '/'), [&](const std::string& key) { return !key.empty() && isInside(text_.find(key)); });
  }

  /// Those of the fields, of the node or of an override of it, that go to the prefab's node for the source.
  std::vector<FieldPath> fieldsForSource(const Value& fields) const {
    std::vector<FieldPath> paths;
    if (source_.empty()) return paths;
    for (const auto& [field, value] : fields.members()) {
      if (field == source_ || field == "material" || field == "overrides") paths.push_back({field});
      if (field != "components") continue;
      for (const auto& component : value.members()) {
        if (sourceComponents_.contains(component.first)) paths.push_back({field, component.first});
      }
    }
    return paths;
  }

  std::optional<std::string> addressInPrefab(Target target) const {
    if (target.def != node_)
      return isInside(target.def) ? std::optional(scene_.view.address(target)) : std::nullopt;
    if (!toRoot_)
      return isPart(target) ? std::optional(addressWithKey(scene_.view, target, sourceKey_)) : std::nullopt;
    if (!isPart(target)) return std::string(kRootKey);
    return addressOfBasePart(partAddress(*scene_.view.templateOf(node_), target.part));
  }

  /// A part of the node keeps its address in the variant, unless a child of the node has that key.
  std::string addressOfBasePart(const std::string& part) const {
    const std::string first = split(part, '/').front();
    return first == kRootKey || isInside(text_.find(first)) ? fmt::format("{}/{}", kRootKey, part) : part;
  }

  std::optional<std::string> newAddress(Target target) const {
    const std::optional<std::string> inner = addressInPrefab(target);
    if (!inner || *inner == kRootKey) return std::nullopt;
    std::string address = key_ + "/" + *inner;
    return toRoot_ && address == scene_.view.address(target) ? std::nullopt
                                                             : std::optional(std::move(address));
  }

  Result<> copyNodes() {
    for (DefId child = text_[node_].firstChild; child != kNoDef; child = text_[child].next) {
      if (text_[child].holder < 0 || text_[node_].fields->instance) continue;
      return fail("no-effect", R"(the "overrides" of this node add nodes to no part; move those out first)",
                  text_.locate(child));
    }
    if (toRoot_) {
      return copyAsRoot(text_, node_, *prefab_)
          .and_then([&] { return passParameters(draft_, scene_.view, node_, *prefab_); })
          .map([&](Value&& args) {
            if (args.size() > 0) ownFields_.set("args", std::move(args));
          });
    }
    Result<DefId> holder = kNoDef;
    if (!source_.empty()) {
      const Value own = text_.value(node_);
      Value fields = Value::Object{};
      for (const FieldPath& path : fieldsForSource(own))
        mergeValue(fields, nestedIn(path, *valueAt(own, path)));
      holder = prefab_->insert({}, sourceKey_, fields);
    }
    Result<DefId> copied = holder;
    for (DefId child = text_[node_].firstChild; copied && child != kNoDef; child = text_[child].next) {
      const bool added = text_[child].holder >= 0;
      copied = copyNode(text_, child, *prefab_,
                        added || isRoute_ ? Place{*holder, holderOf(text_, child)} : Place{});
    }
    return copied.map([](DefId /*last*/) {});
  }

  /// The prefab holds null for a reference that leaves it, and the instance overrides that.
  void overrideReference(DefId original, std::span<const std::string> at) {
    // All the references in one array are overridden together.
    const auto inArray =
        std::ranges::find_if(at, [](const std::string& key) { return parseIndex(key).has_value(); });
    if (overridden_.contains({original, {at.begin(), inArray}})) return;
    const std::span<const std::string> whole = at;
    std::string part;
    for (; at.front() == "overrides"; at = at.subspan(2)) part += "/" + at[1];
    const Target holder = scene_.view.forOverrides().resolve(std::string(text_[original].key) + part);
    // From version 2, other arguments may supply the part.
    if (!holder && !toRoot_) return;
    const Value fields = isPart(holder)
                             ? mergedOverride(scene_.view, holder)
                             : *valueAt(text_.value(original), whole.first(whole.size() - at.size()));
    // An override replaces an array whole.
    const std::size_t depth = at.size() - (at.back() == "$ref" ? 1 : 0);
    FieldPath path;
    const Value* value = &fields;
    for (; value != nullptr && isMergeable(*value) && path.size() < depth; value = valueAt(fields, path))
      path.push_back(at[path.size()]);
    if (value == nullptr) return;
    overridden_.emplace(original, joined({whole.begin(), whole.end() - std::ssize(at)}, path));
    Value over = nestedIn(path, *value);
    visitMentions(over, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
      const Target target = kind == Mention::Ref ? scene_.view.resolve(text) : Target{};
      if (target) text = newAddress(target).value_or(scene_.view.address(target));
    });
    const std::string address = holder              ? addressInPrefab(holder).value_or(sourceKey_)
                                : original == node_ ? addressOfBasePart(part.substr(1))
                                                    : std::string(text_[original].key) + part;
    if (address == kRootKey) return mergeValue(ownFields_, over);
    Value::Object& overrides = overrides_.editMembers();
    const auto [place, isNew] = overridePlaces_.try_emplace(address, overrides.size());
    if (isNew) overrides.emplace_back(place->first, Value::Object{});
    mergeValue(overrides[place->second].second, over);
  }

  Result<> fillPrefab() {
    Result<> result = copyNodes();
    FieldBatch batch(*prefab_);
    for (DefId def = prefab_->nextBelow(kFileDef); result && def != kNoDef; def = prefab_->nextBelow(def)) {
      const std::string_view key = (*prefab_)[def].key;
      const DefId original = key == sourceKey_ || def == prefab_->root() ? node_ : text_.find(key);
      for (const AddressUse& use : addressesIn(def)) {
        if (!result) break;
        if (const std::optional<std::string> inside = referenceInPrefab(use)) {
          result = batch.of(def).set(use.at, *inside);
          continue;
        }
        overrideReference(original, use.at);
        if (use.at.back() == "$ref") {
          result = batch.of(def).set({use.at.begin(), use.at.end() - 1}, nullptr);
        } else {
          batch.of(def).unset(use.at, 0);
        }
      }
      if (def != prefab_->root()) warnOfCameraInPrefab(draft_, text_, original);
    }
    return result.and_then([&] { return batch.finish(); })
        .and_then([&] { return rewriteMentions(*prefab_, rebasing(text_.path(), prefab_->path())); })
        .and_then([&] { return addNeededScripts(scene_.view, *prefab_); });
  }

  /// The references and each `parent` in a node of the prefab, as the scene wrote them.
  std::vector<AddressUse> addressesIn(DefId def) const {
    std::vector<AddressUse> uses;
    if (!mayHoldRefs(*prefab_->fields(def))) return uses;
    Value own = prefab_->value(def);
    const MentionVisitor take = [&](Mention kind, const FieldPath& at, const std::string& text) {
      if (kind == Mention::Ref) uses.push_back({def, at, text, false});
    };
    visitAllMentions(own, take, prefab_->file().version);
    return uses;
  }

  /// Nothing for one that leaves the prefab.
  std::optional<std::string> referenceInPrefab(const AddressUse& use) const {
    const Target target = scene_.view.resolve(use.address);
    if (followsRoute(use, target)) return sourceKey_;
    if (target) return addressInPrefab(target);
    if (!toRoot_) return unresolvedInPrefab(use.address);
    // It may name a node by other arguments, so it goes on starting where it does.
    const std::string first = split(use.address, '/').front();
    if (first == key_ && text_[node_].fields->instance)
      return addressOfBasePart(use.address.substr(first.size() + 1));
    return isInside(text_.find(first)) ? std::optional(use.address) : std::nullopt;
  }

  std::string unresolvedInPrefab(const std::string& address) const {
    const std::vector<std::string> segments = split(address, '/');
    const bool mayFindSource = std::ranges::count(segments, sourceKey_) > 0;
    const bool stillInside = text_.find(segments.front()) != kNoDef && !mayFindSource;
    return stillInside ? address : stillUnresolved(address, text_, *prefab_);
  }

  /// An override of the node in another file, and the address there of the prefab's node for the source.
  struct OuterOverride {
    SourceFile* file;
    DefId def;
    FieldPath at;
    std::string address;
    std::string sourceAddress;
  };

  /// Hands the fields that go with the source, and a route's added waypoints, to the source's own node.
  Result<> moveOverride(const OuterOverride& outer) {
    FieldBatch& batch = draft_.changes().waiting(*outer.file).batch;
    FieldSplices& fields = batch.of(outer.def);
    const Value over = *fields.value(outer.at);
    const bool inChoice = outer.def == kFileDef;
    const FieldPath place =
        joined(inChoice ? FieldPath(outer.at.begin(), outer.at.begin() + 3) : FieldPath{"overrides"},
               {&outer.sourceAddress, 1});
    Result<> result;
    for (const FieldPath& path : fieldsForSource(over)) {
      if (!result || path[0] == "overrides") continue;
      const auto merge = [&](FieldSplices& splices) {
        return mergeInto(splices, place, nestedIn(path, *valueAt(over, path)),
                         outer.file->document->file().version);
      };
      result = inChoice ? merge(fields) : batch.editOverride(outer.def, place, merge);
      fields.unset(joined(outer.at, path), 0);
    }
    if (!isRoute_ || !fields.has(joined(outer.at, FieldPath{"children"}))) return result;
    Document& document = draft_.changes().change(*outer.file);
    const std::string choice = inChoice ? outer.at[1] + "/" + outer.at[2] + "/" : "";
    std::vector<DefId> waypoints;
    for (DefId child = document[outer.def].firstChild; child != kNoDef; child = document[child].next) {
      if (holderOf(document, child) == choice + outer.address) waypoints.push_back(child);
    }
    for (const DefId child : waypoints) {
      if (result) result = document.move(child, {outer.def, choice + outer.sourceAddress});
    }
    return result;
  }

  Result<> moveOuterOverrides() {
    if (source_.empty()) return {};
    std::vector<OuterOverride> found;
    forEachUseInto(draft_, scene_.view.file(),
                   [&](const FileView& user, const AddressUse& use, const SeenFrom& seen) {
                     if (!use.isOverride || seen.target.def != node_ || isPart(seen.target)) return;
                     const std::string source = key_ + "/" + sourceKey_;
                     if (use.def == kFileDef) {
                       found.push_back({&user.file(), use.def, use.at, use.address, seen.spell(source)});
                       return;
                     }
                     SeenFrom inPrefab = seen;
                     inPrefab.through.erase(inPrefab.through.begin());
                     found.push_back({&user.file(), use.def, use.at,
                                      use.address.substr(use.address.find('/') + 1), inPrefab.spell(source)});
                   });
    for (const OuterOverride& outer : found) {
      if (Result<> moved = moveOverride(outer); !moved) return moved;
    }
    draft_.changes().flush();
    return {};
  }

  Result<> makeInstance() {
    Document& document = scene_.document();
    Result<> result;
    const Value own = text_.value(node_);
    std::vector<FieldPath> leaving = fieldsForSource(own);
    for (const auto& field : own.members()) {
      if (toRoot_ && goesToRoot(field.first) && field.first != "prefab") leaving.push_back({field.first});
    }
    // The source goes last, since the other fields are valid only with it.
    std::ranges::stable_partition(leaving, [&](const FieldPath& path) { return !isSourceField(path[0]); });
    // Unsetting the overrides would take the nodes that they add, with no care for former keys.
    for (DefId child = document[node_].firstChild; result && child != kNoDef;) {
      const DefId current = std::exchange(child, document[child].next);
      if (document[current].holder >= 0) result = removeKeepingKeysApart(document, current);
    }
    for (const FieldPath& path : leaving) {
      if (result) result = document.unset(node_, path);
    }
    if (result) result = document.set(node_, {"prefab"}, pathFrom(text_.path(), prefab_->path()));
    if (result && ownFields_.size() > 0) result = mergeInto(document, node_, {}, ownFields_);
    // Only now, since a node that is left empty for a moment loses its layout.
    while (result && document[node_].firstChild != kNoDef)
      result = removeKeepingKeysApart(document, document[node_].firstChild);
    if (result && overrides_.size() > 0) result = document.set(node_, {"overrides"}, overrides_);
    return result;
  }

  ProjectDraft& draft_;
  const Editing& scene_;
  const Document& text_;
  DefId node_;
  std::string key_;
  std::unique_ptr<Document> prefab_;
  /// Whether the node becomes the prefab's root, as it does from version 2 of the format.
  bool toRoot_;
  /// If not: the node's source field, and the key of the prefab's node for it; "" for a group.
  std::string source_;
  std::string sourceKey_;
  const ComponentRegistry& types_;
  PlayCheck play_;
  ScriptTypes scripts_;
  /// These two members apply only to a node that has a source.
  bool isRoute_ = false;
  std::set<std::string> sourceComponents_;
  /// What the new instance lays over its root: its arguments, and the references that leave the prefab.
  Value ownFields_ = Value::Object{};
  /// The new instance's overrides, and the index of each address among them.
  Value overrides_ = Value::Object{};
  std::map<std::string, std::size_t> overridePlaces_;
  /// The values that they hold already: the node that had each, and the path to it.
  std::set<std::pair<DefId, FieldPath>> overridden_;
};

}  // namespace

Result<Refactored> extractPrefab(Scene scene, const std::string& address, const std::string& prefab,
                                 const RefactorOptions& options) {
  const auto opened = ProjectDraft::open(scene, address);
  if (!opened) return fail(opened.error());
  ProjectDraft& draft = **opened;
  const Result<Editing> editing = draft.editing(scene.path());
  const Result<DefId> node =
      editing.and_then([&](const Editing& file) { return file.requireOwn(address, "extracted"); });
  if (!node) return fail(node.error());
  const std::string path = normalPath(prefab);
  if (isOnDisk(path) || draft.files().read(path)) {
    return fail("file-exists", "there is a file here already; remove it, or choose another name", {path});
  }
  if (isModelName(path) || hasExtension(path, ".pack")) {
    return fail("bad-value", "a prefab is a scene; name it NAME.scene.json", {path});
  }
  if (const SourceFile* awaited = draft.library().find(path); awaited != nullptr && !awaited->users.empty()) {
    return fail("file-exists",
                "a scene of the project names this file already, and would change; choose another name",
                {path});
  }
  if (editing->view.document().file().version > 1) {
    if (Result<> same = checkRootExtractable(draft, editing->view, *node); !same) return fail(same.error());
  } else if (editing->view.inheritedFields({*node}) != nullptr) {
    return fail(
        "needs-upgrade",
        fmt::format("{} is its prefab's root, and would no longer be without a variant, which needs format "
                    "version 2; run `diorama upgrade {}` first",
                    quote(address), scene.path()),
        editing->view.locate({*node}));
  }
  return Extraction(draft, *editing, *node, path, scene.world()).run().and_then([&] {
    return draft.finish("Extract " + address + " to " + std::string(fileNameOf(path)), options);
  });
}

}  // namespace diorama
