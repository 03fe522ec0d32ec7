// What a world's files are, and what is wrong with them.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>

#include "compose/check/check.hpp"
#include "compose/overrides/composed_values.hpp"
#include "core/text.hpp"
#include "document/format/component_values.hpp"
#include "document/format/field_path.hpp"
#include "world/addresses.hpp"
#include "world/bleaching.hpp"
#include "world/fields/writes.hpp"
#include "world/store/hierarchy.hpp"
#include "world/sync.hpp"
#include "world/unloaded.hpp"
#include "world/unsavable.hpp"

namespace diorama {
namespace {

void appendPaintFiles(Library& library, const Fields& fields, std::vector<std::string>& out) {
  for (const FileField& file : filesOf(fields)) out.push_back(file.path);
  if (const FileField* file = materialFileOf(fields)) {
    if (const Result<Fields>& base = library.materialFile(*file)) appendPaintFiles(library, *base, out);
  }
  for (const NamedMaterial& named : materialsOf(fields)) appendPaintFiles(library, *named.fields, out);
  if (!fields.instance) return;
  for (const Override& override : fields.instance->overrides)
    appendPaintFiles(library, *override.fields, out);
}

bool anyOverrideRemoves(std::span<SourceFile* const> files) {
  return std::ranges::any_of(files, [](const SourceFile* file) {
    return file->document &&
           (!file->document->file().choiceOverrides.empty() ||
            std::ranges::any_of(file->document->nodesWith(Traits::kInstance),
                                [&](DefId def) { return removesAnyPart(*(*file->document)[def].fields); }));
  });
}

/// A reference that is good in its own file still leads nowhere in an instance whose target an outer
/// file removes. Those that the files' own checks found have the same place, and are not listed twice.
void appendBrokenReferences(const World& owner, Diagnostics& out) {
  WorldState& world = owner.state();
  std::set<std::pair<const Fields*, std::string>> seen;
  std::map<std::string, std::set<int>> reported;
  for (const Diagnostic& diagnostic : out) {
    if (diagnostic.code == "unresolved-ref") reported[diagnostic.where.file].insert(diagnostic.where.line);
  }
  walkNodes(world, {}, Walk::Notable, [&](NodeRef node) {
    const Fields& fields = *world.stateOf(node).fields;
    if (!fields.rare || world.slots.placed(node.slot).origin != Origin::File) return;
    for (const auto& [key, value] :
         {std::pair{"make", &fields.rare->make}, std::pair{"components", &fields.rare->components}}) {
      FieldPath path{key};
      visitForms(*value, path, [&](const Value& form) {
        if (form.find("$ref") == nullptr || resolveReference(world, node, form) ||
            refersIntoUnloadedCell(world, node, form))
          return;
        std::string field;
        for (const std::string& step : path) field += (field.empty() ? "" : ".") + step;
        // Parts that share their fields come from one place in a file. Slots that share them do not.
        if (node.isPart() && !seen.emplace(&fields, field).second) return;
        const std::vector<Assignment> settings = owner.why(world.id(node), field);
        if (settings.empty()) return;
        // The files' checks report a reference in an array at its own line, which `why` does not give.
        std::set<int>& lines = reported[settings[0].where.file];
        if (settings[0].value.isArray() && !lines.empty()) return;
        if (!lines.insert(settings[0].where.line).second) return;
        out.push_back({Severity::Warning, "unresolved-ref", settings[0].where,
                       fmt::format("for {}, {} is removed by an override; override the reference too",
                                   quote(addressOf(world, node)), quote(form["$ref"].asString()))});
      });
    }
  });
}

/// The numbers in the files that a component's C++ members are too small for.
void appendClampedNumbers(const World& owner, const ComponentType& type, const ComponentEntry& entry,
                          Diagnostics& out) {
  WorldState& world = owner.state();
  const NodeRef node = world.find(entry.node);
  if (!node || !entry.source) return;
  for (const auto& [key, written] : entry.source->components[type.name].members()) {
    const FieldInfo* field = type.field(key);
    constexpr std::array kWithNumbers{FieldType::Integer, FieldType::Number, FieldType::Struct};
    if (field == nullptr || std::ranges::count(kWithNumbers, field->type) == 0) continue;
    if (field->get(entry.data) == written) continue;
    const Value value = loadedValue(*field, evaluateValue(world, node, written), field->defaultValue);
    FieldPath at;
    const Result<> holds = checkMemberHolds(type, *field, value, &at);
    if (holds) continue;
    at[0] = key;
    const std::vector<Assignment> settings =
        owner.why(entry.node, "components." + type.name + "." + dotted(at));
    out.push_back({Severity::Warning, "bad-value",
                   settings.empty() ? owner.location(entry.node) : settings[0].where,
                   fmt::format("{}.{}; give a number that fits", type.name, holds.error().first().message)});
  }
}

/// The run-time changes that the scene's last save could not keep.
void appendUnsaved(const World& owner, const SceneState& scene, Diagnostics& out) {
  const WorldState& world = owner.state();
  if (scene.savedWithoutArguments && scene.args != scene.openedArgs) {
    out.push_back(
        {Severity::Warning,
         "not-saved",
         {scene.placed->file->path},
         "code gave this scene arguments, for which its own file has no place; save a layer to keep them"});
  }
  for (const auto& [host, address] : scene.removedOutput) {
    if (!scene.savedWithoutRemovals || !world.find(host)) continue;
    out.push_back(
        {Severity::Warning, "not-saved", owner.location(host),
         fmt::format(
             "code removed {}, but a save never holds generated nodes, so it will be back on loading; "
             "to keep it away, record that in a component that its generator reads, or spawn such nodes",
             quote(address))});
  }
  const auto first = std::ranges::find_if(scene.unsavedSpawns, [&](NodeId node) {
    return world.find(node) && owner.origin(owner.parent(node)) == Origin::Generated;
  });
  if (first == scene.unsavedSpawns.end()) return;
  out.push_back({Severity::Warning,
                 "not-saved",
                 {scene.placed->file->path},
                 fmt::format("code spawned {} under the generated node {}, and a save holds nothing that is "
                             "below such a node; to keep it, give it another parent",
                             quote(owner.address(*first)), quote(owner.address(owner.parent(*first))))});
}

void appendUndoneMoves(const World& owner, Diagnostics& out) {
  for (const NodeId node : owner.state().store->moves.undone) {
    if (!owner.state().find(node)) continue;
    out.push_back({Severity::Warning, "run-time-changes", owner.location(node),
                   fmt::format("code moved {} under a node that other arguments then put below it, so it is "
                               "back where its files have it; move it again",
                               quote(owner.address(node)))});
  }
}

}  // namespace

Diagnostics World::diagnostics() const {
  WorldState& world = *state_;
  Diagnostics all;
  const std::vector<SourceFile*> files = filesInUse(world);
  std::set<std::string> scripted;
  for (const SourceFile* file : files) {
    if (!file->document || !world.library.expressions().hasEvaluator()) continue;
    for (const auto& script : file->document->file().scripts) scripted.insert(script.first);
  }
  for (SourceFile* file : files) {
    Diagnostics found;
    const auto opened = std::ranges::find(world.store->scenes, file,
                                          [](const SceneState& scene) { return scene.placed->file; });
    checkFile(world.library, *file, world.registry, scripted, found,
              opened != world.store->scenes.end() ? opened->args : Value());
    for (Diagnostic& diagnostic : found) {
      // The references of a spawned definition lead into the scene.
      if (file->isScratch && diagnostic.where.file == file->path && diagnostic.code == "unresolved-ref")
        continue;
      all.push_back(std::move(diagnostic));
    }
  }
  for (const SceneState& scene : world.store->scenes) {
    const auto opened = world.library.open(scene.placed->file->path, scene.args);
    if (!opened) all.push_back(opened.error().first());
    appendUnsaved(*this, scene, all);
  }
  for (const auto& [node, parent] : world.store->moves.loops) {
    const PartIndex part = world.find(node.instance()) ? world.partIndex(node.slot, node.part) : kNoPart;
    if (part != kNoPart) all.push_back(loopingMove(layersOf(world, {node.slot, part}), parent));
  }
  appendUndoneMoves(*this, all);
  appendCellProblems(world, all);
  if (anyOverrideRemoves(files)) appendBrokenReferences(*this, all);
  for (const ComponentPool& pool : world.components.pools) {
    if (pool.type->storage == typeid(DynamicComponent)) continue;
    for (const ComponentEntry& entry : pool.entries) appendClampedNumbers(*this, *pool.type, entry, all);
  }
  warnOfUnsavableFields(*this, all);
  if (std::ranges::any_of(files, [](const SourceFile* file) { return file->isModel; }))
    warnOfBleaching(*this, all);
  std::set<std::string> seen;
  std::erase_if(all, [&](const Diagnostic& diagnostic) { return !seen.insert(diagnostic.text()).second; });
  return all;
}

std::vector<std::string> World::files() const {
  Library& library = state_->library;
  std::vector<std::string> paths;
  // A file that was read stays open under its path after a move, until a refresh finds it gone from there.
  std::set<std::string_view> opened;

  for (const SourceFile* file : filesInUse(*state_)) {
    if (!file->isScratch) paths.push_back(file->path);
    if (file->document) opened.insert(file->path);
    if (file->model) paths.insert(paths.end(), file->model->files.begin(), file->model->files.end());
    if (!file->document) continue;
    const Document& document = *file->document;
    if (!document.file().env.environment.empty()) paths.push_back(document.file().env.environment);
    for (const DefId def : document.nodesWith(Traits::kRare)) {
      appendPaintFiles(library, *document[def].fields, paths);
    }
    for (const Override& override : document.file().choiceOverrides)
      appendPaintFiles(library, *override.fields, paths);
  }
  std::ranges::copy(library.expressions().computedPaths, std::back_inserter(paths));
  std::ranges::copy(library.materialPaths(), std::back_inserter(paths));
  std::ranges::copy(library.lenders().files(), std::back_inserter(paths));
  for (std::string& path : paths) {
    if (!opened.contains(path)) path = library.assets().locate(path);
  }
  std::set<std::string> seen;
  std::erase_if(paths, [&](const std::string& path) { return !seen.insert(path).second; });
  return paths;
}

}  // namespace diorama
