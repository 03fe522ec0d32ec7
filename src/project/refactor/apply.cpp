#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/component_values.hpp"
#include "document/splice/field_batch.hpp"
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

/// One value of an override: an array, a `$` form and an empty object count as one.
struct OverrideValue {
  FieldPath path;
  Value value;
};

void listValues(const FieldPath& path, const Value& value, std::vector<OverrideValue>& into) {
  if (!isMergeable(value) || value.size() == 0) {
    into.push_back({path, value});
    return;
  }
  for (const auto& [key, member] : value.members()) listValues(joined(path, {&key, 1}), member, into);
}

/// A part of the scene, and the prefab that is to take over what the scene says of it.
struct OverriddenPart {
  std::string address;
  SourceFile* prefab = nullptr;
  /// The address of the prefab's instance, with a last "/".
  std::string prefix;
  /// Those that move, with their paths and references as the prefab writes them.
  std::vector<OverrideValue> values;
  /// The composed fields from before the values move, if any of those is a component's.
  std::shared_ptr<const Fields> before;
};

/// Applies the scene's overrides of some parts of one instance. Each stage is made for all the parts before
/// the next begins, so the templates are composed again once a stage and not once a part. That makes targets
/// stale, so each stage finds the parts anew.
class Applying {
 public:
  /// `game` is the world that the refactoring was asked of, which knows the component types.
  Applying(ProjectDraft& draft, const Editing& scene, DefId instance, const World& game)
      : draft_(draft), scene_(scene), instance_(instance), game_(game), scripts_(draft, scene.view.file()) {
    if (scene.view.document()[instance].firstChild != kNoDef)
      play_.emplace(draft, scene.view.file(), instance, game);
  }

  /// The errors for what could not be applied, and the count of what was.
  Error refusals;
  std::size_t applied = 0;

  void add(Target part, SourceFile& prefab) {
    parts_.push_back({scene_.view.address(part), &prefab, seenFrom(scene_.view, part, prefab)->prefix});
  }

  Result<> run(const FieldPath& field) {
    Result<> result = field.empty() || field == FieldPath{"children"} ? moveAllChildren() : Result<>{};
    if (!result) return result;
    return chooseValues(field)
        .and_then([&] { return eraseReplacedObjects(); })
        .and_then([&] { return writeToPrefabs(); })
        .and_then([&] { return eraseAbovePrefabs(); })
        .map([&] { warnOfNewComponentOrder(); })
        // Removing a part comes last: nothing can be said of it after that.
        .and_then([&] { return removeFromPrefabs(); });
  }

  void warnOfChangedScripts() const { scripts_.warnOfChanges(); }

 private:
  Target targetOf(const OverriddenPart& part) const {
    return scene_.view.forOverrides().resolve(part.address);
  }
  Target targetIn(const OverriddenPart& part, const SourceFile& file) const {
    return seenFrom(scene_.view, targetOf(part), file)->target;
  }
  /// Whether the value is a `removed` for a node that the prefab itself defines, which has no such field.
  bool removesOwnNode(const OverriddenPart& part, const OverrideValue& each) const {
    return each.path[0] == "removed" && !isPart(targetIn(part, *part.prefab));
  }
  static bool isEmptyObject(const OverrideValue& each) {
    return each.value.isObject() && each.value.size() == 0;
  }

  /// Rewrites mentions from the scene's terms to the prefab's. `leaving` receives a reference that has none.
  MentionVisitor translating(const OverriddenPart& part, std::string& leaving,
                             const std::map<DefId, std::string>& moving) const {
    return [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
      if (kind != Mention::Ref) {
        text = rebased(text, scene_.view.document().path(), part.prefab->document->path());
        return;
      }
      const Target target = scene_.view.resolve(text);
      const std::optional<SeenFrom> seen = seenFrom(scene_.view, target, *part.prefab);
      if (target && moving.contains(target.def)) {
        text = addressWithKey(scene_.view, target, moving.at(target.def));
      } else if (seen && seen->prefix == part.prefix) {
        text = draft_.view(*part.prefab).address(seen->target);
      } else {
        leaving = text;
      }
    };
  }

  void refuse(const OverriddenPart& part, const std::string& what, const std::string& target) {
    refusals.diagnostics.push_back(
        {Severity::Error, "ref-out-of-closure", scene_.view.locate(targetOf(part)),
         fmt::format("{} of {} refers to {}, which is not in {}, so it stays an override", what,
                     quote(part.address), quote(target), fileNameOf(part.prefab->path))});
  }

  /// The prefab's other users need the scripts of the types that it gains.
  Result<> declareScripts(SourceFile& prefab, std::set<std::string> types) {
    if (types.empty()) return {};
    const ScriptsByType known = scriptsInForce(draft_.view(prefab));
    std::erase_if(types, [&](const std::string& type) { return known.contains(type); });
    return scripts_.declare(prefab, types);
  }

  /// `keys` has the nodes that go to the prefab.
  void warnOfMovingNodes(const OverriddenPart& part, const std::map<DefId, std::string>& keys) {
    const Document& text = scene_.view.document();
    warnOfScriptKeys(draft_, [&](const std::string& key) { return keys.contains(text.find(key)); });
    const auto moves = [&](Target target) { return keys.contains(target.def); };
    const auto becomesPart = [&](Target target) { return moves(target) && !isPart(target); };
    play_->warnOfNewAddresses(moves, [&](Target target) {
      return becomesPart(target) && keys.at(target.def) != text[target.def].key;
    });
    play_->warnOfNewParts(becomesPart);
    for (const auto& moving : keys) warnOfCameraInPrefab(draft_, text, moving.first);

    // Nodes that the files in between add come after the prefab's own.
    const Target parent = targetOf(part);
    const Template& source = *scene_.view.templateOf(parent.def);
    for (PartIndex child = parent.part + 1; child < source.info[parent.part].end;
         child = source.info[child].end) {
      const std::optional<SeenFrom> seen = seenFrom(scene_.view, {parent.def, child}, *part.prefab);
      if (seen && seen->prefix == part.prefix) continue;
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

  Result<> moveAllChildren() {
    const Document& text = scene_.view.document();
    std::map<std::string, std::vector<DefId>> added;
    for (DefId child = text[instance_].firstChild; child != kNoDef; child = text[child].next) {
      const Target parent = scene_.view.parent({child});
      if (parent && isPart(parent)) added[scene_.view.address(parent)].push_back(child);
    }
    for (const OverriddenPart& part : parts_) {
      const auto children = added.find(part.address);
      if (Result<> moved = children != added.end() ? moveChildren(part, children->second) : Result<>{};
          !moved)
        return moved;
    }
    return {};
  }

  Result<> moveChildren(const OverriddenPart& part, const std::vector<DefId>& children) {
    const Document& text = scene_.view.document();
    const Editing prefab = draft_.editing(*part.prefab);
    const DefId parent = targetIn(part, *part.prefab).def;
    const KeyTest taken = [&](const std::string& key) { return prefab.keyTaken(key, parent); };
    const std::map<DefId, std::string> keys = keysFor(text, children, taken);
    const std::unique_ptr<Document> copy = emptySceneLike(text, text.path());
    Result<> result;
    const auto nothing = [](DefId /*def*/) {};
    const VersionChange change =
        versionChange(text, prefab.view.document(), draft_.library().assets().moves());
    for (const DefId child : children) {
      if (result) result = change.check(text.wholeValue(child), child);
      if (result) result = copyNode(text, child, *copy, {}).map(nothing);
    }
    std::string leaving;
    if (result) result = rewriteMentions(*copy, translating(part, leaving, keys));
    if (!leaving.empty()) refuse(part, "a child", leaving);
    if (!result || !leaving.empty()) return result;

    warnOfMovingNodes(part, keys);
    result = takeKeys(*copy, text, keys, taken).and_then([&] {
      return relocate(draft_, scene_.view.file(),
                      [&](Target target) -> std::optional<std::string> {
                        if (!keys.contains(target.def)) return std::nullopt;
                        return part.prefix + addressWithKey(scene_.view, target, keys.at(target.def));
                      },
                      {kNoDef, game_.components()});
    });
    const Place place = prefab.view.placeUnder(targetIn(part, *part.prefab));
    for (DefId def = (*copy)[kFileDef].firstChild; result && def != kNoDef; def = (*copy)[def].next) {
      result = prefab.check(copy->wholeValue(def), false, text.file().version).and_then([&] {
        return copyNode(*copy, def, prefab.document(), place).map(nothing);
      });
    }
    for (const DefId child : children) {
      if (result) result = removeKeepingKeysApart(scene_.document(), child);
    }
    if (result) result = declareScripts(*part.prefab, componentTypesIn(*copy));
    applied += children.size();
    draft_.commitSplices();
    return result;
  }

  std::vector<OverrideValue> valuesAt(Target part, FieldPath field) const {
    const Value merged = mergedOverride(scene_.view, part);
    if (field.size() == 1 && merged.find(rivalOf(field[0])) != nullptr) field[0] = rivalOf(field[0]);
    std::vector<OverrideValue> values;
    if (merged.size() > 0) listValues({}, merged, values);
    std::erase_if(values, [&](const OverrideValue& each) {
      const auto shared = static_cast<std::ptrdiff_t>(std::min(field.size(), each.path.size()));
      return !std::equal(field.begin(), field.begin() + shared, each.path.begin());
    });
    std::ranges::stable_partition(values,
                                  [](const OverrideValue& each) { return each.path[0] != "removed"; });
    return values;
  }

  /// Fails if the override would mean something else in the prefab's version of the format.
  Result<> checkVersion(const OverriddenPart& part, const Value& over) const {
    return versionChange(scene_.view.document(), *part.prefab->document, draft_.library().assets().moves())
        .check(over, instance_, {"overrides", part.address.substr(part.address.find('/') + 1)});
  }

  /// Fills in `values` and `before`, and refuses the values that refer to something outside the prefab.
  Result<> chooseValues(const FieldPath& field) {
    std::optional<Instance> composed;
    const std::map<DefId, std::string> none;
    for (OverriddenPart& part : parts_) {
      const Target target = targetOf(part);
      for (OverrideValue& each : valuesAt(target, field)) {
        Value over = nestedIn(each.path, std::move(each.value));
        if (Result<> same = checkVersion(part, over); !same) return same;
        std::string leaving;
        visitMentions(over, translating(part, leaving, none), scene_.view.document().file().version);
        if (!leaving.empty()) {
          refuse(part, dotted(each.path), leaving);
          continue;
        }
        part.values.push_back({each.path, *valueAt(over, each.path)});
        if (each.path[0] != "components") continue;
        if (!composed) composed.emplace(instanceOf(scene_.view, instance_));
        part.before = (*composed)[target.part].state.fields;
      }
      applied += part.values.size();
    }
    return {};
  }

  /// A layer that has null or a number where the scene has an object, such as one that removes a component,
  /// discards what the layers before it put there. It would hide the applied value too, so that path is
  /// erased in it and in all of those.
  void eraseReplacedObject(Target target, const FieldPath& path,
                           std::map<const SourceFile*, FieldBatch>& batches) {
    const Template& source = *scene_.view.templateOf(target.def);
    std::vector<Layer> layers = layersOf(source, target.part);
    addOverrideLayers(layers, scene_.view.file(), target.def, source, target.part, {},
                      source.info[target.part].level + 1);
    std::vector<FieldPath> holders(layers.size());
    std::size_t discarded = 0;
    for (std::size_t i = 0; i < layers.size(); ++i) {
      const Value fields = valueOfLayer(layers[i], &holders[i]);
      const Value* value = valueAt(fields, path);
      if (value != nullptr && !isMergeable(*value) && layers[i].override >= 0) discarded = i + 1;
    }
    // The component or the factory that holds the object stays, even if that leaves it empty.
    const std::size_t owner = path[0] == "make" ? 1 : 2;
    for (std::size_t i = 0; i < discarded; ++i) {
      Document& document = draft_.changes().change(*draft_.library().find(layers[i].file->path));
      batches.try_emplace(layers[i].file, document)
          .first->second.of(layers[i].def)
          .unset(joined(holders[i], path), path.size() > owner ? holders[i].size() + owner : 0);
    }
  }

  Result<> eraseReplacedObjects() {
    std::map<const SourceFile*, FieldBatch> batches;
    for (const OverriddenPart& part : parts_) {
      // The objects on the way to the values. An empty object is on the way to whatever others put in it.
      std::set<FieldPath> objects;
      for (const OverrideValue& each : part.values) {
        if (each.path[0] != "components" && each.path[0] != "make") continue;
        for (std::size_t depth = 2; depth < each.path.size() + (isEmptyObject(each) ? 1 : 0); ++depth)
          objects.emplace(each.path.begin(), each.path.begin() + static_cast<std::ptrdiff_t>(depth));
      }
      for (const FieldPath& path : objects) eraseReplacedObject(targetOf(part), path, batches);
    }
    for (auto& [file, batch] : batches) {
      if (Result<> erased = batch.finish(); !erased) return erased;
    }
    draft_.commitSplices();
    return {};
  }

  Result<> writeToPrefabs() {
    std::map<SourceFile*, std::set<std::string>> types;
    for (const OverriddenPart& part : parts_) {
      for (const auto& [path, value] : part.values) {
        const bool givesComponent =
            path[0] == "components" && path.size() > 1 && !(path.size() == 2 && value.isNull());
        if (givesComponent) types[part.prefab].insert(path[1]);
      }
    }
    Result<> result;
    for (const OverriddenPart& part : parts_) {
      if (result) result = declareScripts(*part.prefab, std::exchange(types[part.prefab], {}));
      const Editing prefab = draft_.editing(*part.prefab);
      const Target target = targetIn(part, *part.prefab);
      for (const OverrideValue& each : part.values) {
        // The field under another of its names would hide the value.
        for (const FieldPath& other : otherPathsTo(game_.components(), each.path)) {
          if (result) result = eraseField(prefab, target, other);
        }
        if (!removesOwnNode(part, each)) {
          if (result) result = mergeFields(prefab, target, nestedIn(each.path, each.value));
        } else if (each.value.asBool()) {
          removed_.push_back(&part);
        }
      }
    }
    if (removed_.empty()) return result;
    std::set<PartIndex> gone;
    for (const OverriddenPart* part : removed_) gone.insert(targetOf(*part).part);
    warnOfRestoredParts(draft_, scene_.view.file(),
                        [&](Target other) { return other.def == instance_ && gone.contains(other.part); });
    return result;
  }

  /// The files that lay overrides over the prefab's node, from the one that uses the prefab up to the scene.
  std::vector<SourceFile*> filesAbovePrefab(const OverriddenPart& part) const {
    std::vector<SourceFile*> files{&scene_.view.file()};
    const Template* source = scene_.view.templateOf(instance_);
    for (PartIndex index = targetOf(part).part; source->file != part.prefab;) {
      files.push_back(source->file);
      const PartInfo& info = source->info[index];
      index = info.inner;
      source = source->entries[info.def].source.get();
    }
    std::ranges::reverse(files);
    return files;
  }

  Result<> eraseValuesIn(SourceFile& file, const OverriddenPart& part) {
    const Editing editing = draft_.editing(file);
    const Target target = targetIn(part, file);
    const bool inScene = &file == &scene_.view.file();
    Result<> result;
    for (const OverrideValue& each : part.values) {
      for (const FieldPath& other : otherPathsTo(game_.components(), each.path)) {
        if (result && !inScene) result = eraseField(editing, target, other);
      }
      // An empty object says nothing of the values below it, so those of the files in between stay.
      if (result && (inScene || !isEmptyObject(each))) result = eraseField(editing, target, each.path);
    }
    return result;
  }

  /// Inner files go first: whether an empty component can go depends on what they then say.
  Result<> eraseAbovePrefabs() {
    for (std::size_t level = 0, more = 1; more > 0; ++level) {
      draft_.commitSplices();
      more = 0;
      for (const OverriddenPart& part : parts_) {
        const std::vector<SourceFile*> files = filesAbovePrefab(part);
        if (level >= files.size()) continue;
        if (Result<> erased = eraseValuesIn(*files[level], part); !erased) return erased;
        ++more;
      }
    }
    return {};
  }

  void warnOfNewComponentOrder() {
    std::optional<Instance> composed;
    for (const OverriddenPart& part : parts_) {
      if (!part.before) continue;
      if (!composed) composed.emplace(instanceOf(scene_.view, instance_));
      const Target target = targetOf(part);
      warnOfComponentOrder(draft_, scene_.view, target, *part.before, *(*composed)[target.part].state.fields,
                           game_);
    }
  }

  Result<> removeFromPrefabs() {
    std::vector<SourceFile*> prefabs;
    std::map<SourceFile*, std::set<DefId>> nodes;
    for (const OverriddenPart* part : removed_) {
      if (nodes[part->prefab].empty()) prefabs.push_back(part->prefab);
      nodes[part->prefab].insert(targetIn(*part, *part->prefab).def);
    }
    for (SourceFile* prefab : prefabs) {
      if (Result<> removed = removeFromPrefab(draft_.editing(*prefab), nodes[prefab]); !removed)
        return removed;
      draft_.commitSplices();
    }
    return {};
  }

  /// Addresses that only pass through one of the nodes, or through one below it, must lose that segment
  /// first.
  Result<> removeFromPrefab(const Editing& prefab, const std::set<DefId>& nodes) {
    const Document& text = prefab.view.document();
    const auto stayInPlace = [&](Target target) -> std::optional<std::string> {
      DefId above = target.def;
      while (above != kNoDef && !nodes.contains(above)) above = text[above].parent;
      return above != kNoDef ? std::optional(prefab.view.address(target)) : std::nullopt;
    };
    Result<> result = relocate(draft_, prefab.view.file(), stayInPlace, {kNoDef, game_.components()});
    for (auto def = nodes.rbegin(); result && def != nodes.rend(); ++def) {
      if (text[*def].alive) result = removeKeepingKeysApart(prefab.document(), *def);
    }
    return result.and_then([&] { return scripts_.declareLost(prefab.view.file()); });
  }

  ProjectDraft& draft_;
  const Editing& scene_;
  DefId instance_;
  const World& game_;
  /// These two are made before the draft changes; `play_` only if the instance has children.
  ScriptTypes scripts_;
  std::optional<PlayCheck> play_;
  std::vector<OverriddenPart> parts_;
  /// The entries of `parts_` whose nodes are removed from their prefab.
  std::vector<const OverriddenPart*> removed_;
};

/// The file that defines the part; for a model's, the file that has the model node. Null when that is the
/// scene.
SourceFile* prefabOfPart(const FileView& view, Target part) {
  if (const DefinitionSite definitionSite = view.definitionSite(part); definitionSite.def != kNoDef)
    return definitionSite.file;
  const Target model{part.def, view.templateOf(part.def)->info[part.part].owner};
  return isPart(model) ? view.definitionSite(model).file : nullptr;
}

/// The part itself, or those of an instance that the scene overrides.
std::vector<Target> partsToApply(const FileView& view, Target target) {
  if (isPart(target)) return {target};
  std::vector<Target> targets;
  const Template* source = view.templateOf(target.def);
  if (source == nullptr) return targets;
  std::set<PartIndex> parts;
  for (const Override& over : view.document().fields(target.def)->instance->overrides)
    parts.insert(resolvePart(*source, over.address));
  parts.erase(kNoPart);
  // The deepest come first, so that a node added to a part may refer to one that was added below it.
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) targets.push_back({target.def, *part});
  return targets;
}

}  // namespace

Result<Refactored> applyOverride(Scene scene, const std::string& address, const std::string& field,
                                 const RefactorOptions& options) {
  const auto opened = ProjectDraft::open(scene);
  if (!opened) return fail(opened.error());
  ProjectDraft& draft = **opened;
  const Result<Editing> editing = draft.editing(scene.path());
  const Result<Target> target =
      editing.and_then([&](const Editing& file) { return file.require(address, true); });
  if (!target) return fail(target.error());
  const Location where = editing->view.locate(*target);

  Applying applying(draft, *editing, target->def, scene.world());
  std::set<const SourceFile*> writable;
  for (const Target part : partsToApply(editing->view, *target)) {
    SourceFile* prefab = prefabOfPart(editing->view, part);
    if (prefab == nullptr) {
      return fail("bad-edit",
                  quote(editing->view.address(part)) +
                      " is a part of a model, and no prefab holds that; extract its node first",
                  where);
    }
    if (writable.insert(prefab).second) {
      if (const Result<Editing> checked = draft.editing(prefab->path); !checked) return fail(checked.error());
    }
    applying.add(part, *prefab);
  }
  if (Result<> done = applying.run(field.empty() ? FieldPath{} : split(field, '.')); !done)
    return fail(done.error());
  Error& refusals = applying.refusals;
  if (applying.applied == 0 && !refusals.diagnostics.empty()) return fail(std::move(refusals));
  if (applying.applied == 0) {
    return fail("bad-edit",
                fmt::format("this scene has no override of {}{} to apply",
                            field.empty() ? "" : field + " of ", quote(address)),
                where);
  }
  for (Diagnostic& stays : refusals.diagnostics)
    draft.warn(std::move(stays.code), std::move(stays.message), std::move(stays.where));
  applying.warnOfChangedScripts();
  return draft.finish("Apply " + address + " to its prefab", options);
}

}  // namespace diorama
