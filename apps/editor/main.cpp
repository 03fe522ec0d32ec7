// diorama-editor: the windows behind `diorama edit` and `diorama play`.
#include <QApplication>
#include <QBuffer>
#include <QCommandLineParser>
#include <QDeadlineTimer>
#include <QEventLoop>
#include <QFileInfo>
#include <QMessageLogContext>
#include <QString>
#include <QStringList>
#include <QTimer>
#include <QWidget>
#include <QWindow>
#include <algorithm>
#include <chrono>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <diorama/threads.hpp>
#include <diorama/version.hpp>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "window/main_window.hpp"
#include "window/player.hpp"
#include "window/recorder.hpp"

namespace diorama::editor {
namespace {

bool printsJson = false;
bool sawError = false;

void printDiagnostic(const Diagnostic& diagnostic) {
  const bool isError = diagnostic.severity == Severity::Error;
  sawError = sawError || isError;
  const Value json = Value::Object{{"severity", isError ? "error" : "warning"},
                                   {"code", diagnostic.code},
                                   {"file", diagnostic.where.file},
                                   {"line", diagnostic.where.line},
                                   {"column", diagnostic.where.column},
                                   {"message", diagnostic.message}};
  std::fprintf(stderr, "%s\n", (printsJson ? json.text() : diagnostic.text()).c_str());
}

int failWith(const Error& error) {
  for (const Diagnostic& diagnostic : error.diagnostics) printDiagnostic(diagnostic);
  return 1;
}

/// Qt aborts when it cannot reach the display.
void explainMissingDisplay(QtMsgType type, const QMessageLogContext&, const QString&) {
  if (type != QtFatalMsg) return;
  printDiagnostic({Severity::Error,
                   "no-display",
                   {},
                   "no display can be opened; run it on a desktop or under "
                   "xvfb-run, or use `diorama render`, which needs none"});
  std::_Exit(1);
}

void describeOptions(QCommandLineParser& parser) {
  parser.setApplicationDescription(
      "The Diorama editor and player. `diorama edit` and `diorama play` start it.");
  parser.addHelpOption();
  parser.addPositionalArgument("SCENE", "The scene to open", "[SCENE]");
  parser.addOptions(
      {{"play", "Play the scene in a plain window"},
       {"screenshot", "Save the window once the scene is drawn, and quit; - prints it", "OUT.png"},
       {"size", "The window's size", "WxH"},
       {"select", "Select a node; may be repeated", "ADDRESS"},
       {"frames", "First play this many frames", "N"},
       {"input", "Play keys from a recording", "FILE"},
       {"record", "With --play, write a recording", "FILE"},
       {"seed", "Choose the random numbers", "N"},
       {"saves", "The folder for saved games", "DIR"},
       {"edit", "Stay in edit mode"},
       {"arg", "Give the scene an argument; may be repeated", "NAME=VALUE"},
       {"project", "The project's root", "DIR"},
       {"plugin", "Load a plugin; may be repeated", "LIB.so"},
       {"trust", "Load the project's plugins without asking"},
       {"json", "Print diagnostics as JSON lines"},
       {"version", "Print the version"}});
}

Launch launchFrom(const QCommandLineParser& parser) {
  Launch launch{.project = parser.value("project").toStdString(), .trust = parser.isSet("trust")};
  for (const QString& plugin : parser.values("plugin"))
    launch.plugins.push_back(absolutePath(plugin.toStdString()));
  launch.mayAsk = !parser.isSet("screenshot");
  launch.scene = parser.positionalArguments().value(0).toStdString();
  for (const QString& word : parser.values("arg")) launch.arguments.push_back(word.toStdString());
  launch.input = parser.value("input").toStdString();
  launch.seed = parser.value("seed").toULongLong();
  launch.saves = parser.value("saves").toStdString();
  launch.repeatable = parser.isSet("input") || parser.isSet("record") || parser.isSet("screenshot");
  return launch;
}

void playFrames(const QCommandLineParser& parser, Stage& stage) {
  if (parser.isSet("edit") || !(parser.isSet("frames") || parser.isSet("play"))) return;
  stage.setPlaying(true);
  for (int frame = parser.value("frames").toInt(); frame > 0; --frame) stage.game().step();
  stage.setPaused(!parser.isSet("play") || parser.isSet("screenshot"));
}

/// Lets the window draw until nothing that it shows is still on its way.
Result<> saveScreenshot(QWidget& window, SceneView& view, const std::function<bool()>& busy,
                        const QString& path) {
  const QDeadlineTimer patience(std::chrono::seconds(60));
  QTimer wake;
  wake.start(20);
  do {
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    if (const auto failure = view.failure(); failure && window.windowHandle()->isExposed())
      return fail(*failure);
  } while ((view.framesDrawn() == 0 || busy()) && !patience.hasExpired());
  QBuffer png;
  window.grab().save(&png, "PNG");
  const std::string_view bytes(png.data().constData(), static_cast<std::size_t>(png.size()));
  if (path != "-") return writeFile(path.toStdString(), bytes);
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() && std::fflush(stdout) == 0)
    return {};
  return fail("write-failed", "the screenshot cannot be written to standard output; name a file instead");
}

int showWindow(const QCommandLineParser& parser, QWidget& window, SceneView& view,
               const std::function<bool()>& busy) {
  if (const QStringList size = parser.value("size").split('x'); size.size() == 2) {
    window.resize(size[0].toInt(), size[1].toInt());
  }
  window.show();
  if (!parser.isSet("screenshot")) return QApplication::exec();
  const auto saved = saveScreenshot(window, view, busy, parser.value("screenshot"));
  return saved ? static_cast<int>(sawError) : failWith(saved.error());
}

int runPlayer(const QCommandLineParser& parser, const std::string& path) {
  auto opened = openGame(nullptr, launchFrom(parser), path);
  if (!opened) return isCancelled(opened.error()) ? 0 : failWith(opened.error());
  Stage stage(std::move(*opened));
  stage.game().settle();
  std::optional<Recorder> recorder;
  if (parser.isSet("record")) {
    if (const Result<> started = recorder.emplace(stage.game(), parser.value("record")).start(); !started)
      return failWith(started.error());
  }
  playFrames(parser, stage);
  Player player(stage, printDiagnostic);
  const int status = showWindow(parser, player, player, [] { return false; });
  if (const Result<> finished = recorder ? recorder->finish() : Result<>(); !finished)
    return failWith(finished.error());
  return std::max(status, static_cast<int>(sawError));
}

int runEditor(const QCommandLineParser& parser, const std::string& path) {
  if (path.empty() && parser.isSet("arg")) {
    printDiagnostic(
        {Severity::Error, "bad-value", {}, "--arg sets an argument of a scene; name the scene too"});
    return 1;
  }
  MainWindow window(launchFrom(parser));
  const bool attended = !parser.isSet("screenshot");
  const QFileInfo file(qt(path));
  const bool isNew = path.empty() || (attended && !parser.isSet("arg") && !file.exists() &&
                                      file.dir().exists() && path.ends_with(".json"));
  if (const auto opened = isNew ? window.tabs().create(path) : window.tabs().open(path); !opened) {
    if (isCancelled(opened.error())) return 0;
    failWith(opened.error());
    if (!attended || !window.tabs().standIn(path, opened.error())) return 1;
    QTimer::singleShot(0, &window, [&] {
      window.showProblems();
      window.stage().notice(fileName(path) + " does not load. It opens as soon as it is mended.");
      window.tabs().offerRecovery();
    });
    return showWindow(parser, window, window.viewport(), {});
  }
  Stage& stage = window.stage();
  playFrames(parser, stage);
  for (const QString& address : parser.values("select")) {
    const auto node = stage.world().streaming().reach(address.toStdString());
    if (!node) return failWith(node.error());
    stage.toggle(*node);
  }
  if (attended) {
    QTimer::singleShot(0, &window, [&] { window.tabs().offerRecovery(); });
  } else {
    stage.game().settle();
    stage.sync();
    for (const Diagnostic& problem : stage.problems()) printDiagnostic(problem);
  }
  return showWindow(parser, window, window.viewport(),
                    [&] { return window.assets().busy() || stage.cells().busy(); });
}

}  // namespace
}  // namespace diorama::editor

int main(int argc, char** argv) {
  using namespace diorama::editor;
  QCommandLineParser parser;
  describeOptions(parser);
  const bool understood = parser.parse(QStringList(argv, argv + argc));
  printsJson = understood && parser.isSet("json");
  if (!understood || parser.isSet("help") || parser.isSet("version")) {
    // These are answered without a display. `process` ends the program after the help or a wrong word.
    const QCoreApplication console(argc, argv);
    parser.process(console);
    std::puts("diorama-editor " DIORAMA_VERSION);
    return 0;
  }
  diorama::setThreadBudget(std::max(0, qEnvironmentVariableIntValue("DIORAMA_THREADS")));
  prepareOpenGl();
  qInstallMessageHandler(explainMissingDisplay);
  // Qt would take words such as -style for its own.
  int ownWords = 1;
  const QApplication application(ownWords, argv);
  qInstallMessageHandler(nullptr);
  // Numbers in files and scripts never follow the user's locale.
  std::setlocale(LC_NUMERIC, "C");
  QApplication::setOrganizationName("diorama");
  QApplication::setApplicationName("editor");
  QApplication::setApplicationVersion(DIORAMA_VERSION);
  QApplication::setDesktopFileName("diorama");
  applyTheme();
  const std::string path = parser.positionalArguments().value(0).toStdString();
  return parser.isSet("play") ? runPlayer(parser, path) : runEditor(parser, path);
}

#ifdef DIORAMA_SANITIZE
// Mesa leaks a few bytes, and LeakSanitizer can tell that they are Mesa's only while it is still loaded.
extern "C" int dlclose(void* /*library*/) noexcept { return 0; }
#endif
