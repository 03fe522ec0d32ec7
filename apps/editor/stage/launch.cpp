#include "stage/launch.hpp"

#include <QSettings>
#include <QString>
#include <QStringList>
#include <QWidget>
#include <QtGlobal>
#include <chrono>
#include <diorama/physics.hpp>
#include <diorama/plugin.hpp>
#include <diorama/script.hpp>
#include <diorama/stream.hpp>
#include <diorama/write_lock.hpp>
#include <thread>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "base/long_work.hpp"

namespace diorama::editor {
namespace {

/// Agreement is remembered for each library, and a refusal until the editor ends.
bool userTrusts(QWidget* window, const std::vector<std::string>& plugins, bool mayAsk) {
  static QStringList refused;
  QStringList trusted = QSettings().value("trustedPlugins").toStringList();
  QStringList unknown;
  for (const std::string& plugin : plugins) {
    const QString path = qt(absolutePath(plugin));
    if (refused.contains(path)) return false;
    if (!trusted.contains(path)) unknown << path;
  }
  if (unknown.isEmpty() || !mayAsk) return unknown.isEmpty();
  const QString detail = unknown.join('\n') +
                         "\n\nA plugin is native code that can do all that you can. Without it the scene "
                         "still opens, and keeps the components that the plugin defines.";
  if (ask(window, "Load this project's plugins?", detail, {"Trust and Load", "Don't Load"}, 1) != 0) {
    refused << unknown;
    return false;
  }
  QSettings().setValue("trustedPlugins", trusted << unknown);
  return true;
}

void loadPlugins(QWidget* window, const Launch& launch, OpenedGame& opened) {
  const auto note = [&](const Error& error) {
    opened.problems.insert(opened.problems.end(), error.diagnostics.begin(), error.diagnostics.end());
  };
  std::vector<std::string> plugins = launch.plugins;
  if (const auto listed = projectPlugins(opened.project); !listed) {
    note(listed.error());
  } else if (launch.trust || userTrusts(window, *listed, launch.mayAsk)) {
    plugins.insert(plugins.end(), listed->begin(), listed->end());
  }
  for (const std::string& plugin : plugins) {
    if (const auto loaded = loadPlugin(*opened.game, plugin); !loaded) note(loaded.error());
  }
}

/// Reads a scene's files in steps, between which the user may cancel. Keep the result until the scene is
/// open.
Preload readAhead(World& world, const std::string& path, WorkProgress& progress) {
  // Opening the scene reports a failure.
  if (!rollBackInterruptedWrites(path)) return {};
  Streaming streaming = world.streaming();
  Preload preload = streaming.preload(path);
  while (!preload.done() && !progress.cancelled) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    streaming.update();
    progress.share = preload.progress();
  }
  return preload;
}

}  // namespace

Result<OpenedGame> openGame(QWidget* window, const Launch& launch, const std::string& path,
                            const std::optional<std::string>& text) {
  OpenedGame opened{
      nullptr, absolutePath(launch.project.empty() ? findProject(absolutePath(path)) : launch.project), {}};
  GameOptions options{.world = {.files = launch.files, .project = opened.project},
                      .mode = Mode::Edit,
                      .seed = launch.seed,
                      .saves = launch.saves};
  if (launch.saves.empty() && !launch.repeatable) options.saves = userSavesFolder(path, opened.project);
  if (const int mebibytes = qEnvironmentVariableIntValue("DIORAMA_MEMORY_MIB"); mebibytes > 0)
    options.world.memoryBudget = static_cast<std::size_t>(mebibytes) << 20U;
  opened.game = std::make_unique<Game>(options);
  enableLua(*opened.game);
  enablePhysics(*opened.game);
  loadPlugins(window, launch, opened);
  if (!launch.input.empty() && samePath(path, launch.scene)) {
    const auto replayed = diskFiles()->read(launch.input).and_then([&](std::string&& lines) {
      return opened.game->replayInput(std::move(lines), launch.input);
    });
    if (!replayed) return fail(replayed.error());
  }
  if (!launch.arguments.empty() && !text && samePath(path, launch.scene)) {
    const Result<Value> arguments = parseArguments(
        launch.arguments,
        opened.game->world().prefabParameters(absolutePath(path)).value_or(std::vector<PrefabParameter>{}));
    if (!arguments) return fail(arguments.error());
    opened.arguments = *arguments;
  }
  Result<Scene> scene;
  WorkProgress progress;
  const auto open = [&] {
    const Preload files = text || !path.ends_with(".json")
                              ? Preload()
                              : readAhead(opened.game->world(), absolutePath(path), progress);
    if (progress.cancelled) return;
    scene = text ? opened.game->create(absolutePath(path), *text)
                 : opened.game->openWith(absolutePath(path), opened.arguments);
  };
  runLongWork(window, "Opening " + fileName(path) + "…", open, &progress);
  if (progress.cancelled) {
    // It waits for the files that are being read.
    runLongWork(window, "Cancelling…", [&] { opened.game.reset(); });
    return fail("cancelled", "opening " + fileName(path).toStdString() + " was cancelled");
  }
  if (!scene) return fail(scene.error());
  // A recorded run must meet each cell in the same frame.
  if (launch.repeatable) opened.game->world().streaming().setOptions({.waits = true});
  return opened;
}

std::string starterScene() {
  return R"({
  "diorama": 2,
  "env": { "background": "#46505f", "ambient": "#8a8f99" },
  "nodes": {
    "sun": { "light": { "kind": "sun" }, "position": [-4, 4, 0], "eulerAngles": [-50, 30, 0] },
    "camera": { "camera": {}, "position": [0, 4, 10], "eulerAngles": [-20, 0, 0] }
  }
}
)";
}

}  // namespace diorama::editor
