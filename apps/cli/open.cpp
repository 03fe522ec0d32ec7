#include "open.hpp"

#include <fmt/core.h>

#include <diorama/game.hpp>
#include <diorama/plugin.hpp>
#include <diorama/script.hpp>
#include <filesystem>
#include <set>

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
  return arguments.has("--frames") || arguments.command().opens == Opens::ForPlay ? Mode::Play : Mode::Edit;
}

/// Those of --plugin, after the project's own if they are trusted.
Result<std::vector<std::string>> chosenPlugins(const Arguments& arguments, const std::string& project) {
  auto plugins = projectPlugins(project);
  if (!plugins) return plugins;
  if (!arguments.has("--trust")) {
    static std::set<std::string> mentioned;
    if (!plugins->empty() && mentioned.insert(project).second) {
      const std::string file = std::filesystem::path(project) / "diorama.project.json";
      note(fmt::format("{}: note: its plugins load only with --trust", file));
    }
    plugins->clear();
  }
  plugins->insert(plugins->end(), arguments.list("--plugin").begin(), arguments.list("--plugin").end());
  return plugins;
}

}  // namespace

Result<std::unique_ptr<Game>> newGame(const Arguments& arguments, const std::string& project,
                                      const GameOptions& options) {
  const auto plugins = chosenPlugins(arguments, project);
  if (!plugins) return fail(plugins.error());
  auto game = std::make_unique<Game>(options);
  enableLua(*game);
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
  auto made = newGame(arguments, project.empty() ? findProject(path) : project,
                      {.world = worldOptions(project), .mode = mode});
  if (!made) return made;
  std::unique_ptr<Game> game = std::move(*made);
  const std::vector<std::string>& words = arguments.list("--arg");
  const auto parameters = words.empty()
                              ? std::vector<PrefabParameter>{}
                              : game->world().prefabParameters(path).value_or(std::vector<PrefabParameter>{});
  const Result<Value> args = parseArguments(words, parameters);
  if (!args) return wrongUsage(args.error().first().message);
  if (auto scene = game->openWith(path, *args); !scene) return fail(scene.error());

  const int frames = mode == Mode::Play ? arguments.number("--frames").value_or(0) : 0;
  for (int frame = 0; frame < frames; ++frame) {
    progress("Running frames", frame, frames);
    game->step();
  }
  if (game->busy()) game->settle();
  return game;
}

OpenScene keepOpen(std::unique_ptr<Game> game) {
  keptGame() = std::move(game);
  return {*keptGame(), keptGame()->world(), keptGame()->workspace().scene()};
}

Result<OpenScene> openScene(const Arguments& arguments) {
  progress("Opening the scene");
  auto game = openGame(arguments, arguments.text("SCENE"));
  if (!game) return fail(game.error());
  report((*game)->diagnostics());
  progress("Working");
  return keepOpen(std::move(*game));
}

void closeScene() { keptGame().reset(); }

}  // namespace diorama::cli
