#include "stage/launch.hpp"

#include <QSettings>
#include <QString>
#include <QStringList>
#include <QWidget>
#include <QtGlobal>
#include <diorama/physics.hpp>
#include <diorama/plugin.hpp>
#include <diorama/script.hpp>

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

}  // namespace

Result<OpenedGame> openGame(QWidget* window, const Launch& launch, const std::string& path,
                            const std::optional<std::string>& text) {
  OpenedGame opened{
      nullptr, absolutePath(launch.project.empty() ? findProject(absolutePath(path)) : launch.project), {}};
  GameOptions options{.world = {.files = launch.files, .project = opened.project},
                      .mode = Mode::Edit,
                      .seed = launch.seed,
                      .saves = launch.saves};
  if (launch.saves.empty() && !launch.repeatable)
    options.saves = userSavesFolder(path.ends_with(".pack") ? path : opened.project);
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
  runLongWork(window, "Opening " + fileName(path) + "…", [&] {
    scene = text ? opened.game->create(absolutePath(path), *text)
                 : opened.game->openWith(absolutePath(path), opened.arguments);
  });
  if (!scene) return fail(scene.error());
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
