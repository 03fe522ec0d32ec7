#include "open.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <diorama/files.hpp>
#include <diorama/game.hpp>
#include <diorama/physics.hpp>
#include <diorama/plugin.hpp>
#include <diorama/refactor.hpp>
#include <diorama/renderer.hpp>
#include <diorama/script.hpp>
#include <diorama/stream.hpp>
#include <filesystem>
#include <set>
#include <utility>

#include "budgets.hpp"
#include "console.hpp"

namespace diorama::cli {
namespace {

std::unique_ptr<Game>& keptGame() {
  static std::unique_ptr<Game> game;
  return game;
}

Mode chosenMode(const Arguments& arguments) {
  if (arguments.has("--edit")) return Mode::Edit;
  return arguments.has("--frames") || arguments.has("--input") || arguments.command().opens == Opens::ForPlay
             ? Mode::Play
             : Mode::Edit;
}

bool loadsNoCells(const Arguments& arguments) {
  return arguments.command().loads == Loads::OneByOne && !arguments.has("--around") &&
         chosenMode(arguments) == Mode::Edit;
}

WorldOptions chosenWorldOptions(const Arguments& arguments) {
  WorldOptions options = worldOptions(arguments.text("--project"));
  options.streams = arguments.has("--around") || loadsNoCells(arguments) ||
                    arguments.command().loads == Loads::AroundTheView;
  return options;
}

void chooseViewer(const Arguments& arguments, World& world) {
  if (!arguments.has("--around") && !loadsNoCells(arguments)) return;
  world.streaming().setOptions({.followsView = false, .waits = true});
  if (const std::vector<double> point = arguments.numbers("--around"); !point.empty())
    world.streaming().setViewer("around", DVec3(point[0], point[1], point[2]));
}

/// Adds the way out to the error of a scene that would open without its cells.
Failure failedToOpen(const Arguments& arguments, const std::string& path, Error error) {
  WorldOptions options = chosenWorldOptions(arguments);
  if (error.first().code != "limit" || std::exchange(options.streams, true)) return fail(std::move(error));
  Game streamed({.world = options, .mode = Mode::Edit});
  enableLua(streamed);
  if (streamed.world().load(path) && !streamed.world().streaming().cells().empty()) {
    std::string& message = error.diagnostics.front().message;
    message = fmt::format(
        "this world is too large to load whole ({}); give --around X,Y,Z to load only the cells "
        "near that point",
        message.substr(0, message.rfind("; ")));
  }
  return fail(std::move(error));
}

/// Those of --plugin, after the project's own if they are trusted.
Result<std::vector<std::string>> chosenPlugins(const Arguments& arguments, const std::string& project) {
  auto plugins = projectPlugins(project);
  if (!plugins) return plugins;
  if (!arguments.has("--trust")) {
    static std::set<std::string> mentioned;
    if (!plugins->empty() && mentioned.insert(project).second) {
      const std::string file = std::filesystem::path(project) / kProjectFileName;
      note(fmt::format("{}: note: its plugins load only with --trust", file));
    }
    plugins->clear();
  }
  plugins->insert(plugins->end(), arguments.list("--plugin").begin(), arguments.list("--plugin").end());
  return plugins;
}

/// A command that ends by itself, or plays a recording, must give the same result each time, so its saves
/// stay in memory.
std::string chosenSaves(const Arguments& arguments, const std::string& project, const std::string& scene) {
  if (arguments.has("--saves") || !arguments.command().endless || arguments.has("--input"))
    return arguments.text("--saves");
  return userSavesFolder(scene, project);
}

/// Returns how many frames to run before the command's own work.
Result<int> takeInput(const Arguments& arguments, Game& game) {
  const std::optional<int> frames = arguments.number("--frames");
  if (!arguments.has("--input")) return frames.value_or(0);
  const std::string path = arguments.text("--input");
  const bool runsFramesItself = arguments.command().endless || arguments.has("--range");
  return diskFiles()
      ->read(path)
      .and_then([&](std::string&& text) { return game.replayInput(std::move(text), path); })
      .map([&](std::uint64_t span) {
        return frames.value_or(runsFramesItself ? 0
                                                : static_cast<int>(std::min<std::uint64_t>(span, INT_MAX)));
      });
}

}  // namespace

Result<std::unique_ptr<Game>> newGame(const Arguments& arguments, const std::string& project,
                                      const GameOptions& options) {
  const auto plugins = chosenPlugins(arguments, project);
  if (!plugins) return fail(plugins.error());
  auto game = std::make_unique<Game>(options);
  enableLua(*game);
  enablePhysics(*game);
  for (const std::string& plugin : *plugins) {
    if (auto loaded = loadPlugin(*game, plugin); !loaded) return fail(loaded.error());
  }
  return game;
}

Result<std::unique_ptr<Game>> openGame(const Arguments& arguments, const std::string& path) {
  const std::string project = arguments.text("--project");
  if (std::error_code error; !project.empty() && !std::filesystem::is_directory(project, error)) {
    return fail("missing-file", "there is no such folder; --project takes the project's root", {project});
  }
  const Mode mode = chosenMode(arguments);
  if (arguments.has("--edit") && arguments.has("--input"))
    return wrongUsage("--input plays the scene, so it does not go with --edit");
  const std::string root = project.empty() ? findProject(path) : project;
  auto made = newGame(arguments, root,
                      {.world = chosenWorldOptions(arguments),
                       .mode = mode,
                       .seed = static_cast<std::uint64_t>(arguments.number("--seed").value_or(0)),
                       .saves = chosenSaves(arguments, root, path)});
  if (!made) return made;
  std::unique_ptr<Game> game = std::move(*made);
  chooseViewer(arguments, game->world());
  const Result<int> wanted = takeInput(arguments, *game);
  if (!wanted) return fail(wanted.error());
  const std::vector<std::string>& words = arguments.list("--arg");
  const auto parameters = words.empty()
                              ? std::vector<PrefabParameter>{}
                              : game->world().prefabParameters(path).value_or(std::vector<PrefabParameter>{});
  const Result<Value> args = parseArguments(words, parameters);
  if (!args) return wrongUsage(args.error().first().message);
  if (auto scene = game->openWith(path, *args); !scene) return failedToOpen(arguments, path, scene.error());
  if (arguments.has("--around")) game->settle();

  const int frames = mode == Mode::Play ? *wanted : 0;
  for (int frame = 0; frame < frames; ++frame) {
    progress("Running frames", frame, frames);
    game->step();
  }
  if (game->busy()) game->settle();
  return game;
}

Diagnostics problemsOf(const Game& game) {
  Diagnostics problems = game.diagnostics();
  std::ranges::move(checkTexts(game.world()), std::back_inserter(problems));
  return problems;
}

Diagnostics diagnoseWithCells(const Arguments& arguments, Game& game,
                              const std::function<Diagnostics()>& diagnose) {
  if (!loadsNoCells(arguments) || game.world().streaming().cells().empty()) return diagnose();
  progress("Reading the cells");
  return checkCells(game.world(), [&] {
    game.settle();
    return diagnose();
  });
}

OpenScene keepOpen(std::unique_ptr<Game> game) {
  keptGame() = std::move(game);
  return {*keptGame(), keptGame()->world(), keptGame()->workspace().scene()};
}

Result<OpenScene> openScene(const Arguments& arguments) {
  progress("Opening the scene");
  auto game = openGame(arguments, arguments.text("SCENE"));
  if (!game) return fail(game.error());
  report(problemsOf(**game));
  progress("Working");
  return keepOpen(std::move(*game));
}

void closeScene() { keptGame().reset(); }

}  // namespace diorama::cli
