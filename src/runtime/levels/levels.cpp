#include "runtime/levels/levels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <diorama/stream.hpp>

#include "compose/check/check.hpp"
#include "compose/configuration.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "edit/definitions.hpp"
#include "edit/workspace_state.hpp"
#include "runtime/game_state.hpp"
#include "runtime/levels/kept_nodes.hpp"
#include "world/arguments.hpp"
#include "world/sync.hpp"
#include "world/unloaded.hpp"

namespace diorama {
namespace {

Value& objectAt(Value& holder, std::string_view key) {
  Value* member = holder.find(key);
  return member != nullptr ? *member : holder.set(key, Value::Object{});
}

/// The first error of a saved game, placed in the slot's own file.
Failure brokenSave(const Diagnostics& problems, const std::string& slot, const std::string& path) {
  Diagnostic cause = Error{problems}.first();
  if (cause.where.file.empty() || cause.where.file.starts_with(path)) cause.where.file = path;
  return fail(cause.code,
              fmt::format("the game saved in {} cannot be loaded: {}", quote(slot), cause.message),
              cause.where);
}

/// A variant whose base does not load would open as an empty level.
Result<> checkBases(Library& library, SourceFile& file, const Value& args) {
  const std::shared_ptr<Configuration> opened = configurationWith(library, file, args);
  for (const std::shared_ptr<Configuration>& each : stackOf(library, *opened, opened->arguments)) {
    if (!each->baseCycle.empty())
      return fail("prefab-cycle", "a variant cannot be its own base: " + each->baseCycle, {file.path});
  }
  if (!opened->bases.empty() && opened->bases.back()->failure) return fail(*opened->bases.back()->failure);
  return {};
}

/// A kept node would go with any cell among whose parts it stands.
void pinCellsAround(World& world, NodeId node) {
  if (!mayHaveCells(world.state())) return;
  for (bool isAmongParts = false; node; node = world.parent(node)) {
    if (isAmongParts && world.streaming().cell(node)) (void)world.streaming().pin(node);
    isAmongParts = isAmongParts || node.part != 0;
  }
}

}  // namespace

Scene Levels::scene() const { return game_.workspace.scene(); }

void Levels::noteOpened(SceneId id, const Value& args) {
  std::erase_if(openedArgs_, [&](const auto& entry) { return !game_.workspace.scene(entry.first); });
  openedArgs_[id] = args;
  if (id == scene().id() && game_.mode == Mode::Play) resume();
}

void Levels::resume() {
  World& world = game_.world;
  const SavedGame* saved =
      world.count<SavedGame>() > 0 ? world.get<SavedGame>(scene().find(kRootKey)) : nullptr;
  if (saved == nullptr) return;
  game_.time = saved->time;
  kept_ = saved->kept;
  const NodeId camera = saved->camera;
  // Those among the parts of a cell read as null so far.
  if (const NodeId root = scene().find(kRootKey); world.streaming().refersAway(root, "SavedGame", "kept")) {
    const Value written =
        world.state().stateOf(world.state().find(root)).fields->rare->components["SavedGame"]["kept"];
    kept_.clear();
    for (const Value& each : written.items())
      kept_.push_back(world.streaming().reach(each["$ref"].asString(), scene().id()).value_or(NodeId{}));
  }
  for (const NodeId node : kept_) pinCellsAround(world, node);
  // If the level has changed so that it is no camera now, the level's own view stands.
  (void)world.setViewCamera(camera);
}

void Levels::stop() {
  requests_.clear();
  kept_.clear();
  game_.scripts.carry({});
  (void)game_.world.setViewCamera({});
  const auto home = std::exchange(home_, std::nullopt);
  game_.workspace.state().inOtherLevel.reset();
  if (!home || home->first != scene().id()) return;
  const Result<> back = readLevel(home->second->path, openedArgs_[home->first])
                            .or_else([&](const Error&) -> Result<Level> { return Level{home->second}; })
                            .and_then([&](const Level& level) { return switchTo(level); });
  if (!back) game_.reports.add(back.error().first());
}

Result<> Levels::checkPlaying() const {
  if (game_.mode == Mode::Play && scene()) return {};
  return fail("not-playing", "levels and saved games need an open scene, in play mode");
}

Result<> Levels::request(std::function<Result<>()> run) {
  // A script that asks in a loop must not stall the frame's end for ever.
  constexpr std::size_t kMaxRequests = 64;
  if (requests_.size() == kMaxRequests)
    return fail("limit", fmt::format("a frame may open, save and load at most {} times", kMaxRequests));
  if (game_.running) {
    requests_.push_back({std::move(run), game_.aspects.currentPlace()});
    return {};
  }
  const RunningScope scope(game_, "a level's calls");
  return run();
}

void Levels::runRequests() {
  for (const Request& request : std::exchange(requests_, {})) {
    const Result<> done = checkPlaying().and_then(request.run);
    if (done) continue;
    Diagnostic problem = done.error().first();
    if (problem.where.file.empty()) problem.where = request.where;
    game_.reports.add(problem);
  }
}

Result<> Levels::keep(NodeId node, bool kept) {
  if (Result<> playing = checkPlaying(); !playing) return playing;
  const World& world = game_.world;
  std::erase_if(kept_, [&](NodeId other) { return other == node || !world.alive(other); });
  if (!kept || world.scene(node) != scene().id()) return {};
  if (world.origin(node) == Origin::Generated)
    return fail("bad-value", quote(world.address(node)) + " is generated; keep the node that generates it");
  if (node == scene().find(kRootKey))
    return fail("bad-value", "the scene's root is the level itself; keep a node below it");
  kept_.push_back(node);
  pinCellsAround(game_.world, node);
  return {};
}

Result<Levels::Level> Levels::readLevel(const std::string& path, const Value& args) const {
  Library& library = game_.world.state().library;
  const Result<SourceFile*> file = library.open(path);
  if (!file) return fail(file.error());
  Result<Value> accepted =
      args.size() == 0 ? Value() : acceptedArguments(game_.world, {}, **file, args, false);
  if (!accepted) return fail(std::move(accepted.error()));
  return checkBases(library, **file, *accepted).map([&] { return Level{*file, std::move(*accepted)}; });
}

Result<> Levels::switchTo(const Level& level) {
  WorkspaceState& workspace = game_.workspace.state();
  const SceneId id = scene().id();
  std::vector<SourceFile*> pinned = workspace.unsavedFiles();
  if (game_.mode == Mode::Play) {
    if (!home_ || home_->first != id) home_ = {id, workspace.fileOf(id)};
    pinned.push_back(home_->second);
  }
  return replaceScene(game_.world, id, *level.file, level.args, std::move(pinned)).map([&] {
    workspace.inOtherLevel = home_ ? std::optional(id) : std::nullopt;
    if (game_.physics) game_.physics->restart();
    pruneHistory(workspace);
    workspace.disk.start(workspace);
    workspace.notify();
  });
}

Result<> Levels::open(const std::string& path, const Value& args) {
  return checkPlaying().and_then([&] { return readLevel(path, args); }).and_then([&](const Level&) {
    return request([this, path, args] { return openNow(path, args); });
  });
}

Result<> Levels::openNow(const std::string& path, const Value& args) {
  World& world = game_.world;
  const Result<Level> level = readLevel(path, args);
  if (!level) return fail(level.error());
  std::erase_if(kept_, [&](NodeId node) { return !world.alive(node); });
  Result<KeptNodes> kept = KeptNodes::take(scene(), kept_);
  if (!kept) return fail(kept.error());
  const NodeId camera = chosenCamera(world.state());
  // A kept node may need any of its level's scripts, for itself or for what it spawns.
  std::vector<ScriptUse> scripts = kept_.empty() ? std::vector<ScriptUse>() : game_.scripts.loaded();
  if (Result<> switched = switchTo(*level); !switched) return switched;

  game_.scripts.carry(std::move(scripts));
  for (const Diagnostic& problem : kept->place(scene())) game_.reports.add(problem);
  game_.scripts.loadNew();
  flushComponents(world.state());
  for (const Diagnostic& problem : kept->fill(world)) game_.reports.add(problem);
  for (NodeId& node : kept_) pinCellsAround(world, node = kept->successorOf(node));
  (void)world.setViewCamera(kept->successorOf(camera));
  game_.catchUp(true);
  return {};
}

Result<Levels::Level> Levels::readSlot(const std::string& slot) {
  WorldState& world = game_.world.state();
  const std::string path = slots_.pathOf(slot);
  Result<std::string> text = slots_.read(slot);
  if (!text) return brokenSave(text.error().diagnostics, slot, path);
  // Under its own path, the next save to the slot would look like a change to the open scene.
  const Result<SourceFile*> file =
      world.library.openText(std::move(*text), fmt::format("{} (loaded {})", path, ++slotsRead_));
  if (!file) return brokenSave(file.error().diagnostics, slot, path);
  Diagnostics problems;
  if (!(*file)->document->hasBase())
    problems.push_back(
        {Severity::Error, "bad-value", {}, R"(it names no level; its "root" needs a "prefab")"});
  checkFile(world.library, **file, world.registry, {}, problems);
  if (hasErrors(problems)) return brokenSave(problems, slot, path);
  if (const Result<> whole = checkBases(world.library, **file, {}); !whole)
    return brokenSave(whole.error().diagnostics, slot, path);
  return Level{*file};
}

Result<> Levels::load(const std::string& slot) {
  Result<> valid = checkPlaying().and_then([&] { return checkSlotName(slot); });
  // An earlier request may be about to write the slot.
  if (valid && requests_.empty()) valid = readSlot(slot).map([](const Level&) {});
  return valid.and_then([&] { return request([this, slot] { return loadNow(slot); }); });
}

Result<> Levels::loadNow(const std::string& slot) {
  return readSlot(slot).and_then([&](const Level& level) { return switchTo(level); }).map([&] {
    loaded_ = game_.world.state().fileOf({});
    kept_.clear();
    game_.events->clear();
    game_.scripts.carry({});
    resume();
    game_.catchUp(true);
    game_.events->post({}, "loaded", Value::Object{{"slot", slot}});
  });
}

Result<> Levels::save(const std::string& slot) {
  return checkPlaying().and_then([&] { return checkSlotName(slot); }).and_then([&] {
    return request([this, slot] {
      Result<> saved = saveNow(slot);
      if (!saved)
        game_.events->post({}, "saveFailed",
                           Value::Object{{"slot", slot}, {"message", saved.error().first().message}});
      return saved;
    });
  });
}

/// The fields of the SavedGame component, as a file has them.
Value Levels::savedState() const {
  const World& world = game_.world;
  const auto isSaved = [&](NodeId node) {
    return world.alive(node) && world.scene(node) == scene().id() && world.origin(node) != Origin::Generated;
  };
  Value state = Value::Object{{"time", game_.time}};
  if (const NodeId camera = chosenCamera(world.state()); isSaved(camera)) state.set("camera", camera);
  const NodeId root = scene().find(kRootKey);
  if (const auto* before = world.get<SavedGame>(root); !root || (before != nullptr && before->addedRoot))
    state.set("addedRoot", true);
  Value::Array kept;

  std::ranges::copy_if(kept_, std::back_inserter(kept), isSaved);
  if (!kept.empty()) state.set("kept", std::move(kept));
  return world.addressed(state);
}

Result<> Levels::saveNow(const std::string& slot) {
  const World& world = game_.world;
  slots_.spellPathsLike(scene().path());
  const std::string path = slots_.pathOf(slot);
  // A game that was loaded is copied with its changes, so that no slot depends on another.
  const SourceFile* file = world.state().fileOf({});
  const bool wasLoaded =
      file->document->hasBase() && (world.count<SavedGame>() > 0 || (home_ && file == loaded_));
  Result<Value> layer =
      (wasLoaded ? scene().collect(path) : scene().collectLayer(path)).and_then([&](const std::string& text) {
        return Value::parse(text, path);
      });
  if (!layer) return fail(std::move(layer.error()));
  objectAt(objectAt(*layer, "root"), "components").set("SavedGame", savedState());
  for (const ScriptUse& use : game_.scripts.onlyCarried())
    objectAt(*layer, "scripts").set(use.type, pathFrom(path, use.path));
  return slots_.write(slot, layer->pretty() + "\n").map([&] {
    game_.workspace.state().disk.accept(path);
    game_.events->post({}, "saved", Value::Object{{"slot", slot}});
  });
}

}  // namespace diorama
