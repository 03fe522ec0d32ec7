#include "project/refactor/apply_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "compose/composed_node.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/component_values.hpp"
#include "document/splice/field_batch.hpp"
#include "document/storage/former_keys.hpp"
#include "edit/edits/format_versions.hpp"
#include "edit/edits/merged_overrides.hpp"
#include "edit/edits/override_folding.hpp"
#include "edit/edits/parameter_defaults.hpp"
#include "edit/edits/target_text.hpp"
#include "edit/edits/unfold.hpp"
#include "project/refactor/play_check.hpp"

namespace diorama {
namespace {

/// One value of an override: an array, a `$` form and an empty object count as one.
struct OverrideValue {
  FieldPath path;
  Value value;
  /// The override, in a chosen variant of the prefab, that gives this field now; empty if none does.
  FieldPath choice{};

  bool isEmptyObject() const { return value.isObject() && value.size() == 0; }
  /// Whether it may change the templates.
  bool restructures() const { return path[0] == "prefab" || path[0] == "model" || path[0] == "args"; }
};

/// With `wholeArguments` each argument is one value.
void listValues(const FieldPath& path, const Value& value, bool wholeArguments,
                std::vector<OverrideValue>& into) {
  if (!isMergeable(value) || value.size() == 0 || (wholeArguments && path.size() == 2 && path[0] == "args")) {
    into.push_back({path, value});
    return;
  }
  for (const auto& [key, member] : value.members())
    listValues(joined(path, {&key, 1}), member, wholeArguments, into);
}

/// What moves of one part.
struct MovingValues {
  const AppliedPart& part;
  /// With their paths and references as the prefab writes them.
  std::vector<OverrideValue> values;
  /// The composed fields from before the values move, if any of those is a component's or a factory's.
  std::shared_ptr<const Fields> before;
};

/// Applies what the scene says of some parts of one instance. Each stage is made for all the parts before the
/// next begins, so the templates are composed again once a stage and not once a part. That makes targets
/// stale, so each stage finds the parts anew.
class Applying {
 public:
  /// `game` is the world that the refactoring was asked of, which knows the component types.
  Applying(ProjectDraft& draft, const Editing& scene, DefId instance, const ScriptTypes& scripts,
           const World& game, ApplyOutcome& outcome)
      : draft_(draft),
        scene_(scene),
        instance_(instance),
        game_(game),
        scripts_(scripts),
        outcome_(outcome) {}

  Result<> run(std::span<const AppliedPart> parts, const FieldPath& field) {
    return chooseValues(parts, field)
        .and_then([&] { return eraseReplacedObjects(); })
        .and_then([&] { return writeToPrefabs(); })
        .and_then([&] { return restructurePrefabs(); })
        .and_then([&] { return eraseAbovePrefabs(); })
        .and_then([&] { return keepComponents(); })
        .and_then([&] { return moveInPrefabs(); })
        // Removing a part comes last: nothing can be said of it after that.
        .and_then([&] { return removeFromPrefabs(); });
  }

 private:
  /// A node that a prefab itself defines has no `removed` and no `parent`, so those are carried out.
  struct PlacedNode {
    SourceFile* prefab;
    DefId def;
    std::string parent;
  };

  /// Merges `over` into the override at `at` in a choice or, if it is null, unsets the field at `at`.
  struct ChoiceChange {
    SourceFile* file;
    FieldPath at;
    Value over;
    std::size_t keep = 0;
  };

  /// The instance's own fields that can be laid over its prefab's root.
  Value ownFields() const {
    const Template& source = *scene_.view.templateOf(instance_);
    Fields root = source.root ? *source.root : Fields{};
    root.instance = scene_.view.document().fields(instance_)->instance;
    Value fields = scene_.view.document().value(instance_);
    dropFieldsWithoutEffect(fields, root, false, kFormatVersion);
    return fields;
  }

  std::vector<OverrideValue> valuesOf(const AppliedPart& part, FieldPath field) const {
    Value merged = isPart(part.target()) ? mergedOverride(scene_.view, part.target()) : ownFields();
    std::erase_if(merged.editMembers(), [&](const Value::Member& member) {
      const std::string& key = member.first;
      const bool places = isTransformField(key) || key == "removed" || key == "parent" || key == "stream";
      const bool saysNothing = member.second == Value(Value::Object{}) && key == "args";
      return part.isRoot() && (places || saysNothing || key == "prefab" || key == "model");
    });
    if (field.size() == 1 && merged.find(rivalOf(field[0])) != nullptr) field[0] = rivalOf(field[0]);
    std::vector<OverrideValue> values;
    if (merged.size() > 0) listValues({}, merged, part.isRoot(), values);
    std::erase_if(values, [&](const OverrideValue& each) {
      const auto shared = static_cast<std::ptrdiff_t>(std::min(field.size(), each.path.size()));
      return !std::equal(field.begin(), field.begin() + shared, each.path.begin());
    });
    std::ranges::stable_partition(values,
                                  [](const OverrideValue& each) { return each.path[0] != "removed"; });
    return values;
  }

  /// Fails if the override would mean something else in the prefab's version of the format.
  Result<> checkVersion(const AppliedPart& part, const Value& over) const {
    const Document& text = scene_.view.document();
    const Document& prefab = *part.prefab().document;
    if (text.file().version == prefab.file().version) return {};
    const Target target = part.target();
    const FieldPath holder =
        isPart(target) ? FieldPath{"overrides", scene_.view.overrideFor(target)} : FieldPath{};
    Result<> same =
        versionChange(text, prefab, draft_.library().assets().moves()).check(over, instance_, holder);
    if (!same || text.file().version < prefab.file().version) return same;
    const Target there = part.targetIn(part.prefab());
    Value node = isPart(there) ? nestedIn(FieldPath{"overrides", "part"}, over) : over;
    if (!isPart(there) && prefab.fields(there.def)->source == Source::Prefab && over.find("model") == nullptr)
      node.set("prefab", "");
    return checkVersionAllows(prefab, node);
  }

  /// Why the prefab's root cannot take a value; nothing if it can.
  std::optional<Diagnostic> refusalOfRoot(const AppliedPart& part, const OverrideValue& each) const {
    const std::string what = dotted(each.path);
    const SourceFile& prefab = part.prefab();
    if (prefab.document->file().version < 2) {
      return part.stays("needs-upgrade", what,
                        fmt::format("needs a root, which {} can have only after `diorama upgrade {}`",
                                    fileNameOf(prefab.path), prefab.path));
    }
    if (each.path[0] != "args") return std::nullopt;
    const std::optional<std::size_t> index = part.signature().indexOf(each.path[1]);
    if (!index)
      return part.stays("unknown-field", what, fmt::format("is no parameter of {}", fileNameOf(prefab.path)));
    const Result<Value> accepted = part.signature().accept(*index, each.value);
    if (accepted) return std::nullopt;
    return part.stays("bad-value", what,
                      fmt::format("cannot be a default ({})", accepted.error().first().message));
  }

  /// The parts that the scene, one of its choices or a prefab has given another parent, with that parent.
  std::map<PartIndex, Target> findMovedParts() const {
    const FileView& view = scene_.view;
    const Template& source = *view.templateOf(instance_);
    std::map<PartIndex, Target> parents;
    for (PartIndex part = 0; part < std::ssize(source.info); ++part) {
      if (source.info[part].parent != source.info[part].home)
        parents[part] = {instance_, source.info[part].parent};
    }
    // Version 1 has no `parent`.
    if (view.document().file().version < 2) return parents;
    for (const DefId holder : {instance_, kFileDef}) {
      const Value fields = view.document().value(holder);
      for (const AddressUse& use : addressUsesOf(view.document(), holder, anyAddress, true)) {
        const Value* const parent = use.isOverride ? valueAt(fields, use.at)->find("parent") : nullptr;
        const Target moved = parent != nullptr ? viewFor(view, use).resolve(use.address) : Target{};
        if (moved.def == instance_ && isPart(moved)) parents[moved.part] = view.resolve(parent->asString());
      }
    }
    return parents;
  }

  /// Deleting a node of the prefab takes along all that is written below it, even a part that has moved out.
  std::optional<Diagnostic> refusalOfRemoval(const AppliedPart& part) {
    const Target node = part.targetIn(part.prefab());
    if (isPart(node)) return std::nullopt;
    if (!movedParts_) movedParts_ = findMovedParts();
    const Template& source = *scene_.view.templateOf(instance_);
    const PartIndex removed = part.target().part;
    const auto staysBelow = [&](PartIndex start) {
      Target at{instance_, start};
      // The parents may lead in a circle.
      for (std::set<PartIndex> met; at.def == instance_ && isPart(at) && met.insert(at.part).second;) {
        if (at.part == removed) return true;
        at = movedParts_->contains(at.part) ? movedParts_->at(at.part)
                                            : Target{instance_, source.info[at.part].parent};
      }
      return false;
    };
    for (const auto& entry : *movedParts_) {
      const Target moved{instance_, entry.first};
      const std::optional<SeenFrom> seen = seenFrom(scene_.view, moved, part.prefab(), WithRoots::Yes);
      if (!seen ||
          (seen->target.def != node.def && !part.prefab().document->isBelow(seen->target.def, node.def)) ||
          seen->prefix != part.way().prefix || staysBelow(moved.part) ||
          scene_.view.removedHere(moved).value_or(false))
        continue;
      return part.stays(
          "bad-edit", "removed",
          fmt::format("would also delete {}, which is below it in {} and has another parent here",
                      quote(scene_.view.address(moved)), fileNameOf(part.prefab().path)));
    }
    return std::nullopt;
  }

  /// All the layers of the target but the scene's choices, which stay over it.
  std::vector<Layer> layersUnderChoices(Target target) const {
    const Template& source = *scene_.view.templateOf(target.def);
    std::vector<Layer> layers;
    if (!isPart(target)) {
      addNodeLayers(layers, scene_.view.file(), target.def, &source, {}, 1);
      return layers;
    }
    layers = layersOf(source, target.part);
    addOverrideLayers(layers, scene_.view.file(), target.def, source, target.part, {},
                      source.info[target.part].level + 1);
    return layers;
  }

  /// The overrides, in the variants of a file that are chosen for this part, that give the field.
  std::vector<FieldPath> choicesGiving(const AppliedPart& part, const SourceFile& file,
                                       const FieldPath& path) const {
    std::vector<FieldPath> holders;
    if (file.document->file().choiceOverrides.empty() || (part.isRoot() && path[0] == "args")) return holders;
    for (const Layer& layer : layersUnderChoices(part.target())) {
      if (layer.file != &file || layer.def != kFileDef) continue;
      FieldPath holder;
      const Value fields = valueOfLayer(layer, &holder);
      bool gives = fields.find(rivalOf(path[0])) != nullptr;
      for (std::size_t depth = 1; depth <= path.size(); ++depth) {
        const Value* value = valueAt(fields, std::span(path).first(depth));
        gives = gives || (value != nullptr && (depth == path.size() || !isMergeable(*value)));
      }
      if (gives) holders.push_back(std::move(holder));
    }
    return holders;
  }

  std::shared_ptr<const Fields> composedFields(Target target, std::optional<Instance>& parts) const {
    NodeSite site = siteOf(draft_.library().standard(scene_.view.file()), instance_, Cells::OnDemand);
    ComposedNode node;
    if (!isPart(target) || !parts) node = composeNode(draft_.library(), site);
    site.routed = {};
    if (!isPart(target)) return composeNodeOver(draft_.library(), site, node.source->root.get()).fields;
    if (!parts) parts.emplace(node.source).applyOverrides(draft_.library(), site, node);
    return (*parts)[target.part].state.fields;
  }

  /// Fills in `moving_`, and refuses the values that the prefab cannot hold.
  Result<> chooseValues(std::span<const AppliedPart> parts, const FieldPath& field) {
    std::optional<Instance> composed;
    for (const AppliedPart& part : parts) {
      MovingValues& moving = moving_.emplace_back(MovingValues{part, {}, nullptr});
      for (const OverrideValue& each : valuesOf(part, field)) {
        Value over = nestedIn(each.path, each.value);
        Value translated = over;
        std::optional<Diagnostic> refusal = part.translate(translated, dotted(each.path));
        if (!refusal && part.isRoot()) refusal = refusalOfRoot(part, each);
        if (!refusal && each.path[0] == "removed" && each.value.asBool()) refusal = refusalOfRemoval(part);
        if (refusal) {
          outcome_.refusals.diagnostics.push_back(std::move(*refusal));
          continue;
        }
        if (Result<> same = checkVersion(part, over); !same) return same;
        const std::vector<FieldPath> choices = choicesGiving(part, part.prefab(), each.path);
        moving.values.push_back(
            {each.path, *valueAt(translated, each.path), choices.empty() ? FieldPath{} : choices.back()});
        if (!moving.before && (each.path[0] == "components" || each.path[0] == "make"))
          moving.before = composedFields(part.target(), composed);
      }
      outcome_.applied += moving.values.size();
    }
    return {};
  }

  /// A layer that has null or a number where the scene has an object, such as one that removes a component,
  /// discards what the layers before it put there. It would hide the applied value too, so that path is
  /// erased in it and in all of those, back to the prefab's.
  void eraseReplacedObject(const AppliedPart& part, const FieldPath& path,
                           std::map<const SourceFile*, FieldBatch>& batches) {
    const std::vector<Layer> layers = layersUnderChoices(part.target());
    std::vector<FieldPath> holders(layers.size());
    std::size_t first = 0;
    std::size_t discarded = 0;
    for (std::size_t i = 0; i < layers.size(); ++i) {
      const Value fields = valueOfLayer(layers[i], &holders[i]);
      const Value* value = valueAt(fields, path);
      if (value == nullptr || isMergeable(*value) || (i == 0 && layers[i].override < 0)) continue;
      discarded = i + 1;
      // The prefab's other choices keep what they have.
      if (layers[i].file == &part.prefab() && layers[i].def == kFileDef) first = i;
    }
    if (discarded == 0) return;
    std::set<const SourceFile*> changing{&part.prefab()};
    for (const Passage& above : part.passagesAbove()) changing.insert(above.file);
    // The component or the factory that holds the object stays, even if that leaves it empty.
    const std::size_t owner = path[0] == "make" ? 1 : 2;
    for (std::size_t i = first; i < discarded; ++i) {
      if (!changing.contains(layers[i].file)) continue;
      const std::size_t least = layers[i].def == kFileDef ? holders[i].size() : 0;
      batches.try_emplace(layers[i].file, draft_.changes().change(*layers[i].file))
          .first->second.of(layers[i].def)
          .unset(joined(holders[i], path), path.size() > owner ? holders[i].size() + owner : least);
    }
  }

  Result<> finish(std::map<const SourceFile*, FieldBatch>& batches) {
    for (auto& [file, batch] : batches) {
      if (Result<> spliced = batch.finish(); !spliced) return spliced;
    }
    draft_.commitSplices();
    return {};
  }

  Result<> eraseReplacedObjects() {
    std::map<const SourceFile*, FieldBatch> batches;
    for (const MovingValues& moving : moving_) {
      // The objects on the way to the values. An empty object is on the way to whatever others put in it.
      std::set<FieldPath> objects;
      for (const OverrideValue& each : moving.values) {
        if (each.path[0] != "components" && each.path[0] != "make") continue;
        for (std::size_t depth = 2; depth < each.path.size() + (each.isEmptyObject() ? 1 : 0); ++depth)
          objects.emplace(each.path.begin(), each.path.begin() + static_cast<std::ptrdiff_t>(depth));
      }
      for (const FieldPath& path : objects) eraseReplacedObject(moving.part, path, batches);
    }
    return finish(batches);
  }

  /// The part's place in its prefab, which gains a root if that is the place.
  Result<Target> placeInPrefab(const AppliedPart& part) {
    const Editing prefab = draft_.editing(part.prefab());
    if (!part.isRoot() || prefab.view.document().root() != kNoDef) return part.targetIn(part.prefab());
    return prefab.makeRoot().map([&](Target root) {
      draft_.commitSplices();
      return root;
    });
  }

  Result<> write(const AppliedPart& part, const OverrideValue& each) {
    const Editing prefab = draft_.editing(part.prefab());
    const Value over = nestedIn(each.path, each.value);
    if (!each.choice.empty()) {
      inChoices_.push_back({&part.prefab(), each.choice, over});
      return {};
    }
    const Result<Target> target = placeInPrefab(part);
    if (!target) return fail(target.error());
    const bool places =
        each.path[0] == "removed" || (each.path[0] == "parent" && scene_.view.document().file().version > 1);
    if (places && !isPart(*target)) {
      const bool removes = each.path[0] == "removed";
      if (!removes || each.value.asBool())
        (removes ? removed_ : moved_).push_back({&part.prefab(), target->def, each.value.asString()});
      if (removes && each.value.asBool()) gone_.insert(part.target().part);
      return {};
    }
    // The field under another of its names would hide the value.
    for (const FieldPath& other : otherPathsTo(game_.components(), each.path)) {
      if (Result<> erased = eraseField(prefab, *target, other); !erased) return erased;
    }
    return mergeFields(prefab, *target, over);
  }

  /// Makes the changes that wait in `inChoices_`, in one splice of each file.
  Result<> changeChoices() {
    std::map<const SourceFile*, FieldBatch> batches;
    for (const ChoiceChange& change : std::exchange(inChoices_, {})) {
      FieldSplices& text =
          batches.try_emplace(change.file, draft_.changes().change(*change.file)).first->second.of(kFileDef);
      if (change.over.isNull()) {
        text.unset(change.at, change.keep);
      } else if (Result<> merged = mergeInto(text, change.at, change.over, kFormatVersion); !merged) {
        return merged;
      }
    }
    for (auto& [file, batch] : batches) {
      if (Result<> spliced = batch.finish(); !spliced) return spliced;
    }
    return {};
  }

  Result<> writeToPrefabs() {
    std::map<SourceFile*, std::set<std::string>> types;
    for (const MovingValues& moving : moving_) {
      for (const OverrideValue& each : moving.values) {
        const FieldPath& path = each.path;
        const bool givesComponent =
            path[0] == "components" && path.size() > 1 && !(path.size() == 2 && each.value.isNull());
        if (givesComponent) types[&moving.part.prefab()].insert(path[1]);
      }
    }
    Result<> result;
    for (const MovingValues& moving : moving_) {
      SourceFile& prefab = moving.part.prefab();
      if (result) result = scripts_.declareUnknown(prefab, std::exchange(types[&prefab], {}));
      for (const OverrideValue& each : moving.values) {
        if (result && !each.restructures()) result = write(moving.part, each);
      }
    }
    if (result) result = changeChoices();
    if (gone_.empty()) return result;
    warnOfRestoredParts(draft_, scene_.view.file(),
                        [&](Target other) { return other.def == instance_ && gone_.contains(other.part); });
    return result;
  }

  /// Writes the swaps and the arguments, all in one splice, since each may renumber the prefab's parts.
  Result<> restructurePrefabs() {
    draft_.commitSplices();
    std::map<const SourceFile*, FieldBatch> batches;
    for (const auto& [part, values, before] : moving_) {
      const Editing prefab = draft_.editing(part.prefab());
      for (const OverrideValue& each : values) {
        if (!each.restructures() || part.isRoot()) continue;
        const Value over = nestedIn(each.path, each.value);
        const Target target = each.choice.empty() ? part.targetIn(part.prefab()) : Target{kFileDef};
        const FieldPath holder =
            each.choice.empty() ? TargetText(draft_.changes(), prefab.view, target).holderFor(each.path[0])
                                : each.choice;
        FieldBatch& batch = batches.try_emplace(&part.prefab(), prefab.document()).first->second;
        Result<> written = each.path[0] == "args" ? Result<>{} : prefab.check(over, false, 1);
        if (written)
          written = mergeInto(batch.of(target.def), holder, over, prefab.view.document().file().version);
        if (!written) return written;
      }
    }
    return finish(batches).and_then([&] { return writeDefaults(); });
  }

  Result<> writeDefaults() {
    for (const auto& [part, values, before] : moving_) {
      if (!part.isRoot()) continue;
      const Signature signature = part.signature();
      const std::vector<Passage> above = part.passagesAbove();
      Result<> result;
      for (const OverrideValue& each : values) {
        if (!result || !each.restructures()) continue;
        const std::size_t index = *signature.indexOf(each.path[1]);
        result = writeDefault(draft_.editing(part.prefab()), signature, index, each.value);
        for (const Passage& variant : above) {
          if (result && variant.def == variant.file->document->root())
            result = eraseDefault(draft_.editing(*variant.file), signature, index);
        }
      }
      if (!result) return result;
      draft_.commitSplices();
    }
    return {};
  }

  Result<> eraseValuesIn(SourceFile& file, const MovingValues& moving) {
    const Editing editing = draft_.editing(file);
    const Target target = moving.part.targetIn(file);
    const bool inScene = &file == &scene_.view.file();
    Result<> result;
    for (const OverrideValue& each : target ? moving.values : std::vector<OverrideValue>{}) {
      for (const FieldPath& other : otherPathsTo(game_.components(), each.path)) {
        if (result && !inScene) result = eraseField(editing, target, other);
      }
      // An empty object says nothing of the values below it, so those of the files in between stay.
      if (!result || (!inScene && each.isEmptyObject())) continue;
      result = eraseField(editing, target, each.path);
      // Beside `prefab`, an empty object does not give the node a source.
      const FieldPath field{each.path[0]};
      if (result && !isPart(target) &&
          editing.view.document().value(target.def)[field[0]] == Value(Value::Object{}))
        result = editing.document().unset(target.def, field);
      for (const FieldPath& choice :
           inScene ? std::vector<FieldPath>{} : choicesGiving(moving.part, file, each.path)) {
        for (const std::string& name : {each.path[0], std::string(rivalOf(each.path[0]))}) {
          const FieldPath path = joined(joined(choice, {&name, 1}), std::span(each.path).subspan(1));
          inChoices_.push_back({&file, path, {}, choice.size()});
        }
      }
    }
    return result;
  }

  /// Inner files go first: whether an empty component can go depends on what they then say.
  Result<> eraseAbovePrefabs() {
    for (std::size_t level = 0, more = 1; more > 0; ++level) {
      draft_.commitSplices();
      more = 0;
      for (const MovingValues& moving : moving_) {
        if (moving.values.empty() || !moving.part.target()) continue;
        const std::vector<Passage> above = moving.part.passagesAbove();
        if (level >= above.size()) continue;
        if (Result<> erased = eraseValuesIn(*above[level].file, moving); !erased) return erased;
        ++more;
      }
      if (Result<> erased = changeChoices(); !erased) return erased;
    }
    return {};
  }

  /// What a deeper prefab gives a component may show again, now that the layer which removed it is gone.
  Result<> keepComponents() {
    std::optional<Instance> composed;
    std::vector<std::pair<const AppliedPart*, OverrideValue>> hiding;
    for (const auto& [part, values, before] : moving_) {
      if (!before || !part.target()) continue;
      const std::shared_ptr<const Fields> after = composedFields(part.target(), composed);
      warnOfComponentOrder(draft_, scene_.view, part.target(), *before, *after, game_);
      Value lost = Value::Object{};
      hideLostFields(lost, *after, *before, game_.components());
      const auto inChoice = std::ranges::find_if(values, [&](const OverrideValue& each) {
        return !each.choice.empty() && lost.find(each.path[0]) != nullptr;
      });
      for (const auto& [field, value] : lost.members())
        hiding.emplace_back(
            &part, OverrideValue{{field}, value, inChoice != values.end() ? inChoice->choice : FieldPath{}});
    }
    for (const auto& [part, value] : hiding) {
      if (Result<> written = write(*part, value); !written) return written;
    }
    return changeChoices().map([&] { draft_.commitSplices(); });
  }

  Result<> moveInPrefabs() {
    Diagnostics warnings;
    // A node may go under one that is below it at first.
    for (const bool toTheTop : {true, false}) {
      for (const PlacedNode& node : moved_) {
        Editing prefab = draft_.editing(*node.prefab);
        prefab.warnings = &warnings;
        const Edit edit =
            Edit::move(std::string(prefab.view.document()[node.def].key), toTheTop ? "" : node.parent);
        if (const Result<Targets> done = moveNode(prefab, edit); !done) return fail(done.error());
      }
    }
    for (const Diagnostic& warning : warnings) draft_.warn(warning.code, warning.message, warning.where);
    draft_.commitSplices();
    return {};
  }

  Result<> removeFromPrefabs() {
    std::vector<SourceFile*> prefabs;
    std::map<SourceFile*, std::set<DefId>> nodes;
    for (const PlacedNode& node : removed_) {
      if (nodes[node.prefab].empty()) prefabs.push_back(node.prefab);
      nodes[node.prefab].insert(node.def);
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
  const ScriptTypes& scripts_;
  ApplyOutcome& outcome_;
  std::vector<MovingValues> moving_;
  std::vector<ChoiceChange> inChoices_;
  std::vector<PlacedNode> moved_;
  std::vector<PlacedNode> removed_;
  /// As they were before any value moved; found when the first removal asks.
  std::optional<std::map<PartIndex, Target>> movedParts_;
  /// The instance's parts for `removed_`.
  std::set<PartIndex> gone_;
};

}  // namespace

Result<> applyValues(ProjectDraft& draft, const Editing& scene, std::span<const AppliedPart> parts,
                     const FieldPath& field, const ScriptTypes& scripts, const World& game,
                     ApplyOutcome& outcome) {
  if (parts.empty()) return {};
  return Applying(draft, scene, parts[0].target().def, scripts, game, outcome).run(parts, field);
}

}  // namespace diorama
