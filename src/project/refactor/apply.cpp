#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/former_keys.hpp"
#include "edit/clip.hpp"
#include "edit/merged_overrides.hpp"
#include "edit/unfold.hpp"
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

/// What the parts of one `apply` share. It is made before any of them changes the draft.
struct ApplyContext {
  /// The world that the refactoring was asked of, which knows the component types.
  const World& game;
  ScriptTypes scripts;
  /// Only when the scene adds nodes under the instance's parts.
  std::optional<PlayCheck> play;
};

/// Applies the scene's override of one part. Each stage finds the part anew, since it changes the templates.
class Applying {
 public:
  Applying(ProjectDraft& draft, const Editing& scene, ApplyContext& context, std::string address,
           SourceFile& prefab)
      : draft_(draft),
        scene_(scene),
        context_(context),
        address_(std::move(address)),
        prefab_(draft.editing(prefab)),
        prefix_(seenFrom(scene.view, part(), prefab)->prefix) {}

  /// How much had to stay, and how much moved.
  Error refusals;
  std::size_t applied = 0;

  Result<> run(const FieldPath& field) {
    Result<> result = field.empty() || field == FieldPath{"children"} ? moveChildren() : Result<>{};
    std::vector<OverrideValue> values = valuesAt(field);
    // Removing the part comes last: nothing can be said of it after that.
    std::ranges::stable_partition(values,
                                  [](const OverrideValue& each) { return each.path[0] != "removed"; });
    const auto composed = [&] { return instanceOf(scene_.view, part().def)[part().part].state.fields; };
    const bool hasComponents =
        std::ranges::any_of(values, [](const OverrideValue& each) { return each.path[0] == "components"; });
    const std::shared_ptr<const Fields> before = hasComponents ? composed() : nullptr;
    for (const OverrideValue& value : values) {
      if (result) result = moveValue(value);
    }
    if (result && before && part())
      warnOfComponentOrder(draft_, scene_.view, part(), *before, *composed(), context_.game);
    return result;
  }

 private:
  Target part() const { return scene_.view.resolve(address_); }
  Target targetIn(const SourceFile& file) const { return seenFrom(scene_.view, part(), file)->target; }

  std::vector<OverrideValue> valuesAt(FieldPath field) const {
    const Value merged = mergedOverride(scene_.view, part());
    if (field.size() == 1 && merged.find(rivalOf(field[0])) != nullptr) field[0] = rivalOf(field[0]);
    std::vector<OverrideValue> values;
    if (merged.size() > 0) listValues({}, merged, values);
    std::erase_if(values, [&](const OverrideValue& each) {
      const auto shared = static_cast<std::ptrdiff_t>(std::min(field.size(), each.path.size()));
      return !std::equal(field.begin(), field.begin() + shared, each.path.begin());
    });
    return values;
  }

  /// Rewrites mentions from the scene's terms to the prefab's. `leaving` receives a reference that has none.
  MentionVisitor translating(std::string& leaving, const std::map<DefId, std::string>& moving) const {
    return [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
      if (kind != Mention::Ref) {
        text = rebased(text, scene_.view.document().path(), prefab_.view.document().path());
        return;
      }
      const Target target = scene_.view.resolve(text);
      const std::optional<SeenFrom> seen = seenFrom(scene_.view, target, prefab_.view.file());
      if (target && moving.contains(target.def)) {
        text = addressWithKey(scene_.view, target, moving.at(target.def));
      } else if (seen && seen->prefix == prefix_) {
        text = prefab_.view.address(seen->target);
      } else {
        leaving = text;
      }
    };
  }

  void refuse(const std::string& what, const std::string& target) {
    refusals.diagnostics.push_back(
        {Severity::Error, "ref-out-of-closure", scene_.view.locate(part()),
         fmt::format("{} of {} refers to {}, which is not in {}, so it stays an override", what,
                     quote(address_), quote(target), fileNameOf(prefab_.view.file().path))});
  }

  /// The prefab's other users need the scripts of the types that it gains.
  Result<> declareScripts(std::set<std::string> types) {
    const ScriptsByType known = scriptsInForce(prefab_.view);
    std::erase_if(types, [&](const std::string& type) { return known.contains(type); });
    return context_.scripts.declare(prefab_.view.file(), types);
  }

  /// `keys` has the nodes that go to the prefab.
  void warnOfMovingNodes(const std::map<DefId, std::string>& keys) {
    const Document& text = scene_.view.document();
    warnOfScriptKeys(draft_, [&](const std::string& key) { return keys.contains(text.find(key)); });
    const auto moves = [&](Target target) { return keys.contains(target.def); };
    const auto becomesPart = [&](Target target) { return moves(target) && !isPart(target); };
    context_.play->warnOfNewAddresses(moves, [&](Target target) {
      return becomesPart(target) && keys.at(target.def) != text[target.def].key;
    });
    context_.play->warnOfNewParts(becomesPart);
    for (const auto& moving : keys) warnOfCameraInPrefab(draft_, text, moving.first);

    // Nodes that the files in between add come after the prefab's own.
    const Target parent = part();
    const Template& source = *scene_.view.templateOf(parent.def);
    for (PartIndex child = parent.part + 1; child < source.info[parent.part].end;
         child = source.info[child].end) {
      const std::optional<SeenFrom> seen = seenFrom(scene_.view, {parent.def, child}, prefab_.view.file());
      if (seen && seen->prefix == prefix_) continue;
      draft_.warn(
          "play-changed",
          fmt::format("the nodes added here will come before {}, which {} adds, so waypoints and aspects "
                      "change their order; to keep it, apply the override of that file first",
                      quote(scene_.view.address({parent.def, child})),
                      fileNameOf(homeOf(source, child).file->path)),
          scene_.view.locate(parent));
      break;
    }
  }

  Result<> moveChildren() {
    const Document& text = scene_.view.document();
    const std::vector<DefId> children = scene_.view.childrenOf(part());
    if (children.empty()) return {};
    const DefId parent = targetIn(prefab_.view.file()).def;
    const KeyTest taken = [&](const std::string& key) { return prefab_.keyTaken(key, parent); };
    const std::map<DefId, std::string> keys = keysFor(text, children, taken);
    const std::unique_ptr<Document> copy = emptySceneLike(text, text.path());
    Result<> result;
    const auto nothing = [](DefId /*def*/) {};
    for (const DefId child : children) {
      if (result) result = copyNode(text, child, *copy, {}).map(nothing);
    }
    std::string leaving;
    if (result) result = rewriteMentions(*copy, translating(leaving, keys));
    if (!leaving.empty()) refuse("a child", leaving);
    if (!result || !leaving.empty()) return result;

    warnOfMovingNodes(keys);
    result = takeKeys(*copy, text, keys, taken).and_then([&] {
      return relocate(draft_, scene_.view.file(),
                      [&](Target target) -> std::optional<std::string> {
                        if (!keys.contains(target.def)) return std::nullopt;
                        return prefix_ + addressWithKey(scene_.view, target, keys.at(target.def));
                      },
                      {kNoDef, context_.game.components()});
    });
    const Place place = prefab_.view.placeUnder(targetIn(prefab_.view.file()));
    for (DefId def = (*copy)[kFileDef].firstChild; result && def != kNoDef; def = (*copy)[def].next) {
      result = prefab_.check(copy->wholeValue(def)).and_then([&] {
        return copyNode(*copy, def, prefab_.document(), place).map(nothing);
      });
    }
    for (const DefId child : children) {
      if (result) result = removeKeepingKeysApart(scene_.document(), child);
    }
    if (result) result = declareScripts(componentTypesIn(*copy));
    applied += children.size();
    draft_.settle();
    return result;
  }

  /// From the scene, or without it, down to the file that uses the prefab.
  Result<> eraseAbovePrefab(const FieldPath& path, bool inScene) {
    std::vector<SourceFile*> files;
    if (inScene) files.push_back(&scene_.view.file());
    const Template* source = scene_.view.templateOf(part().def);
    for (PartIndex index = part().part; source->file != &prefab_.view.file();) {
      files.push_back(source->file);
      const PartInfo& info = source->info[index];
      index = info.inner;
      source = source->entries[info.def].source.get();
    }
    // Inner files go first: whether an empty component can go depends on what they then say.
    for (auto file = files.rbegin(); file != files.rend(); ++file) {
      draft_.settle();
      if (Result<> erased = eraseField(draft_.editing(**file), targetIn(**file), path); !erased)
        return erased;
    }
    draft_.settle();
    return {};
  }

  /// A layer that has null or a number where the scene has an object, such as one that removes a component,
  /// discards what the layers before it put there. It would hide the applied value too, so that path is
  /// erased in it and in all of those.
  Result<> eraseReplacedObject(const FieldPath& path) {
    const Target target = part();
    const Template& source = *scene_.view.templateOf(target.def);
    std::vector<Layer> layers = layersOf(source, target.part);
    addOverrideLayers(layers, scene_.view.file(), target.def, source, target.part);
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
      Result<> erased = document.unset(layers[i].def, joined(holders[i], path),
                                       path.size() > owner ? holders[i].size() + owner : 0);
      if (!erased) return erased;
    }
    if (discarded > 0) draft_.settle();
    return {};
  }

  /// A field that the prefab, or a file in between, writes under another of its names would hide the value.
  Result<> eraseOtherNames(const FieldPath& path) {
    const ComponentType* type =
        path[0] == "components" && path.size() == 3 ? context_.game.components().find(path[1]) : nullptr;
    const FieldInfo* field = type != nullptr ? type->field(path[2]) : nullptr;
    if (field == nullptr) return {};
    std::vector<std::string> names = field->options.was;
    names.push_back(field->name);
    Result<> result;
    for (const std::string& name : names) {
      if (!result || name == path[2]) continue;
      const FieldPath other{path[0], path[1], name};
      result = eraseField(prefab_, targetIn(prefab_.view.file()), other).and_then([&] {
        return eraseAbovePrefab(other, false);
      });
    }
    return result;
  }

  /// Addresses that only pass through the node, or through one below it, must lose that segment first.
  Result<> removeFromPrefab(DefId def) {
    const auto stayInPlace = [&](Target target) -> std::optional<std::string> {
      const bool goes = target.def == def || prefab_.view.document().isBelow(target.def, def);
      return goes ? std::optional(prefab_.view.address(target)) : std::nullopt;
    };
    return relocate(draft_, prefab_.view.file(), stayInPlace, {kNoDef, context_.game.components()})
        .and_then([&] {
          return removeKeepingKeysApart(prefab_.document(), def).and_then([&] {
            return context_.scripts.declareLost(prefab_.view.file());
          });
        });
  }

  Result<> moveValue(const OverrideValue& each) {
    Value over = nestedIn(each.path, each.value);
    std::string leaving;
    const std::map<DefId, std::string> none;
    visitMentions(over, translating(leaving, none));
    if (!leaving.empty()) {
      refuse(dotted(each.path), leaving);
      return {};
    }
    ++applied;
    // An empty object says nothing of the values below it, so those of the files in between stay.
    const bool empty = each.value.isObject() && each.value.size() == 0;
    Result<> result;
    const bool isData = each.path[0] == "components" || each.path[0] == "make";
    for (std::size_t depth = 2; result && isData && depth < each.path.size() + (empty ? 1 : 0); ++depth)
      result = eraseReplacedObject(
          FieldPath(each.path.begin(), each.path.begin() + static_cast<std::ptrdiff_t>(depth)));
    if (result && each.path[0] == "components" && each.path.size() > 1 &&
        !(each.path.size() == 2 && each.value.isNull()))
      result = declareScripts({each.path[1]});
    if (result) result = eraseOtherNames(each.path);
    const Target target = targetIn(prefab_.view.file());
    const bool ofNode = each.path[0] == "removed" && !isPart(target);
    if (ofNode && each.value.asBool()) {
      const Target gone = part();
      warnOfRestoredParts(draft_, scene_.view.file(),
                          [&](Target other) { return other.def == gone.def && other.part == gone.part; });
    }
    if (result && !ofNode) result = mergeFields(prefab_, target, over);
    if (result) result = empty ? eraseField(scene_, part(), each.path) : eraseAbovePrefab(each.path, true);
    if (result && ofNode && each.value.asBool()) result = removeFromPrefab(target.def);
    draft_.settle();
    return result;
  }

  ProjectDraft& draft_;
  const Editing& scene_;
  ApplyContext& context_;
  std::string address_;
  Editing prefab_;
  /// The address of the prefab's instance, with a last "/".
  std::string prefix_;
};

/// The file that defines the part; for a model's, the file that has the model node. Null when that is the
/// scene.
SourceFile* prefabOfPart(const FileView& view, Target part) {
  if (const Home home = view.home(part); home.def != kNoDef) return home.file;
  const Target model{part.def, view.templateOf(part.def)->info[part.part].owner};
  return isPart(model) ? view.home(model).file : nullptr;
}

/// The part itself, or those of an instance that the scene overrides.
std::vector<std::string> partsToApply(const FileView& view, Target target) {
  if (isPart(target)) return {view.address(target)};
  std::vector<std::string> addresses;
  const Template* source = view.templateOf(target.def);
  if (source == nullptr) return addresses;
  std::set<PartIndex> parts;
  for (const Override& over : view.document()[target.def].fields->instance->overrides)
    parts.insert(resolvePart(*source, over.address));
  parts.erase(kNoPart);
  // The deepest come first, so that removing a part leaves no override below it stranded.
  for (auto part = parts.rbegin(); part != parts.rend(); ++part)
    addresses.push_back(view.address({target.def, *part}));
  return addresses;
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

  ApplyContext context{scene.world(), {draft, editing->view.file()}, {}};
  if (editing->view.document()[target->def].firstChild != kNoDef)
    context.play.emplace(draft, editing->view.file(), target->def, scene.world());
  Error refusals;
  std::size_t applied = 0;
  for (const std::string& part : partsToApply(editing->view, *target)) {
    SourceFile* prefab = prefabOfPart(editing->view, editing->view.resolve(part));
    if (prefab == nullptr) {
      return fail("bad-edit",
                  quote(part) + " is a part of a model, and no prefab holds that; extract its node first",
                  where);
    }
    if (const Result<Editing> writable = draft.editing(prefab->path); !writable)
      return fail(writable.error());
    Applying applying(draft, *editing, context, part, *prefab);
    if (Result<> done = applying.run(field.empty() ? FieldPath{} : split(field, '.')); !done)
      return fail(done.error());
    applied += applying.applied;
    std::ranges::move(applying.refusals.diagnostics, std::back_inserter(refusals.diagnostics));
  }
  if (applied == 0 && !refusals.diagnostics.empty()) return fail(std::move(refusals));
  if (applied == 0) {
    return fail("bad-edit",
                fmt::format("this scene has no override of {}{} to apply",
                            field.empty() ? "" : field + " of ", quote(address)),
                where);
  }
  for (Diagnostic& stays : refusals.diagnostics)
    draft.warn(std::move(stays.code), std::move(stays.message), std::move(stays.where));
  context.scripts.warnOfChanges();
  return draft.finish("Apply " + address + " to its prefab", options);
}

}  // namespace diorama
