#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <diorama/game.hpp>
#include <diorama/starter.hpp>
#include <filesystem>
#include <sstream>

#include "command.hpp"
#include "console.hpp"
#include "open.hpp"
#include "platform.hpp"

namespace diorama::cli {
namespace {

/// The bare name if that leads to this program, so that git follows an update; else its whole path.
std::string programForGit() {
  const std::filesystem::path self = thisProgram();
  if (self.empty()) return "diorama";
  std::error_code error;
  const char* const path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path candidate = std::filesystem::path(folder) / "diorama";
    if (!std::filesystem::exists(candidate, error)) continue;
    return candidate.is_absolute() && std::filesystem::equivalent(candidate, self, error) ? "diorama"
                                                                                          : self.string();
  }
  return self.string();
}

Result<ProjectTemplate> chosenTemplate(const Arguments& arguments) {
  const std::string name = arguments.text("--template");
  if (!arguments.has("--template") || name == "scene") return ProjectTemplate::Scene;
  if (name == "game" || name == "cpp") return name == "game" ? ProjectTemplate::Game : ProjectTemplate::Cpp;
  return wrongUsage(fmt::format("--template takes scene, game or cpp, not \"{}\"", name));
}

Result<std::vector<InitStep>> initWithTypes(const Arguments& arguments, const std::string& folder,
                                            const InitOptions& options) {
  const auto game = newGame(arguments, folder, {.mode = Mode::Edit});
  if (!game) return fail(game.error());
  // A scene that only lists the project's scripts makes the game register their types.
  if (const Value scripts = projectScripts(folder); scripts.size() > 0) {
    const auto scene =
        (*game)->create(folder + "/scripts.scene.json", Value(Value::Object{{"scripts", scripts}}).text());
    for (const Diagnostic& problem : scene ? (*game)->diagnostics() : scene.error().diagnostics) {
      if (problem.severity == Severity::Error)
        note(fmt::format("note: the schema may lack a type: {}", problem.message));
    }
  }
  return initProject(folder, (*game)->components(), options);
}

std::string firstStep(ProjectTemplate starter, const std::string& folder) {
  const std::string scene = (std::filesystem::path(folder) / "main.scene.json").lexically_normal().string();
  if (starter == ProjectTemplate::Game) return fmt::format("To play the game: diorama play {}", scene);
  if (starter == ProjectTemplate::Cpp)
    return "To build it, in its folder: cmake -B build && cmake --build build; then diorama play "
           "main.scene.json --trust";
  return fmt::format("To see the scene: diorama render {0} -o main.png, or diorama edit {0}", scene);
}

Result<> runInit(const Arguments& arguments) {
  const std::string folder = arguments.has("DIR") ? arguments.text("DIR") : ".";
  const Result<ProjectTemplate> starter = chosenTemplate(arguments);
  if (!starter) return fail(starter.error());
  const auto steps = initWithTypes(arguments, folder,
                                   {.program = programForGit(),
                                    .git = !arguments.has("--no-git"),
                                    .updateSchema = arguments.has("--update-schema"),
                                    .starter = *starter});
  if (!steps) return fail(steps.error());
  // The schema was made before the template's scripts were there.
  const auto schema = std::ranges::find(*steps, "diorama.schema.json", &InitStep::subject);
  if (*starter == ProjectTemplate::Game && schema->outcome == "written") {
    if (const auto again = initWithTypes(arguments, folder, {.git = false, .updateSchema = true}); !again)
      return fail(again.error());
  }
  if (arguments.has("--json")) {
    for (const InitStep& step : *steps)
      printLine(Value(Value::Object{{"subject", step.subject}, {"outcome", step.outcome}}).text());
    return {};
  }
  for (const InitStep& step : *steps) printLine(fmt::format("{:<22} {}", step.subject, step.outcome));
  printLine("");
  if (std::ranges::count(*steps, "main.scene.json", &InitStep::subject) > 0)
    printLine(firstStep(*starter, folder));
  printLine(
      "Git does not copy its drivers: after cloning, a colleague runs `diorama init` once in the project.");
  return {};
}

const Registration kInitCommand({
    .name = "init",
    .group = Group::Share,
    .summary = "Start a project, or set a clone of one up",
    .details = "Makes what is missing and overwrites nothing: a scene (unless there is one), the project "
               "file, a JSON Schema with the project's component types, settings for VS Code, type "
               "definitions for the Lua language server, and git's diff and merge drivers. An existing "
               ".gitattributes gains the lines that it lacks. Run it once after cloning, since git does not "
               "copy drivers.",
    .arguments = {{"[DIR]", "The project's folder (default: this one)"}},
    .options = {{"--template NAME",
                 "Start from `game`, a small game in Lua, or `cpp`, a CMake project with one component"},
                {"--update-schema",
                 "Write the schema and the Lua definitions anew, as after component types change"},
                {"--no-git", "Leave git's settings alone, and make no repository"},
                {"--plugin LIB...", "A shared library whose C++ types the schema should know"},
                {"--trust", "Load the plugins that the project file lists"}},
    .examples = {{"init town", "Start a project in a new folder"},
                 {"init hop --template game", "Start from a game that plays"},
                 {"init --update-schema --trust", "Bring the schema up to date"}},
    .run = runInit,
});

}  // namespace
}  // namespace diorama::cli
