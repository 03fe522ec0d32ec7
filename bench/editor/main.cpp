// The editor's own share of the work, in its real window. Each action is timed from its event until the
// window has been drawn again, in the city and in one of a hundredth its size.
#include <sys/resource.h>

#include <QAbstractItemView>
#include <QApplication>
#include <QDoubleSpinBox>
#include <QElapsedTimer>
#include <QLineEdit>
#include <QTest>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <map>
#include <numbers>

#include "base/convert.hpp"
#include "base/theme.hpp"
#include "bench.hpp"
#include "window/main_window.hpp"

namespace diorama::bench {
namespace {

using namespace editor;

constexpr int kActionRuns = 15;

/// The first blocks of the city, whose file has one a line, beside copies of its prefabs.
std::string smallCity(const Context& context, int blocks) {
  for (const std::string name : {"block.scene.json", "lamp.scene.json"}) {
    context.write(name, must(diskFiles()->read(context.scenes + "/" + name)));
  }
  std::ifstream city(context.city());
  std::string text;
  std::string line;
  for (int i = 0; i < blocks + 3 && std::getline(city, line); ++i) text += line + "\n";
  return context.write("city.scene.json", text + "}}\n");
}

void drawAgain(MainWindow& window, const std::function<void()>& action) {
  const std::uint64_t frames = window.viewport().framesDrawn();
  action();
  const QDeadlineTimer patience(20'000);
  while (window.viewport().framesDrawn() == frames && !patience.hasExpired()) QApplication::processEvents();
  require(!patience.hasExpired(), "the viewport is drawn");
}

std::unique_ptr<MainWindow> emptyWindow() {
  auto window = std::make_unique<MainWindow>(Launch{});
  must(window->tabs().create());
  window->resize(1280, 800);
  drawAgain(*window, [&] { window->show(); });

  return window;
}

void click(MainWindow& window, int row, Outliner::Zone zone) {
  QTest::mouseClick(window.outliner().viewport(), Qt::LeftButton, {},
                    window.outliner().zoneRect(row, zone).center());
}

/// Chooses the scatter brush and the lamp, over the first block.
void takeScatterBrush(MainWindow& window, double radius, double density) {
  window.stage().select({window.stage().scene().find("block0")});
  window.viewport().frameSelection();
  window.stage().select({});
  window.assets().findChild<QLineEdit*>("assetSearch")->setText("lamp.scene");
  auto* list = window.assets().findChild<QAbstractItemView*>("assets");
  require(QTest::qWaitFor([&] { return list->model()->rowCount() == 1 && !window.assets().busy(); }, 20'000),
          "the lamp is listed");
  list->clearSelection();
  list->setCurrentIndex(list->model()->index(0, 0));
  window.action("Scatter Brush")->trigger();
  window.findChild<QDoubleSpinBox*>("brush Radius")->setValue(radius);
  window.findChild<QDoubleSpinBox*>("brush Density")->setValue(density);
  window.findChild<QDoubleSpinBox*>("brush Spacing")->setValue(0.1 / std::sqrt(density));
}

/// The least time of a step of a stroke, which adds about ten instances. The stroke is taken back.
double timeBrushStep(MainWindow& window) {
  takeScatterBrush(window, 2, 6);
  Viewport& viewport = window.viewport();
  QPoint pointer = viewport.rect().center() + QPoint(-45, 60);
  drawAgain(window, [&] { QTest::mousePress(&viewport, Qt::LeftButton, {}, pointer); });
  const double time = leastTime(
      kActionRuns, [&] { drawAgain(window, [&] { QTest::mouseMove(&viewport, pointer += QPoint(6, 0)); }); });
  QTest::keyClick(&viewport, Qt::Key_Escape);
  QTest::mouseRelease(&viewport, Qt::LeftButton, {}, pointer);
  return time;
}

/// The time of a stroke of about `count` instances, in milliseconds for each. The stroke is undone.
double timeStrokePerInstance(MainWindow& window, int count) {
  constexpr double kRadius = 3;
  constexpr float kLength = 12;
  constexpr int kSteps = 20;
  takeScatterBrush(window, kRadius, count / (kRadius * (2 * kLength + kRadius * std::numbers::pi)));
  Viewport& viewport = window.viewport();
  const World& world = window.stage().world();
  // On the open ground beside the block's row of lamps.
  const Vec3 middle = world.bounds(world.find("block0")).center() * Vec3(1, 0, 1) + Vec3(0, 0, 6);
  const auto pixelAt = [&](int step) {
    const Vec3 point = middle + Vec3(kLength * (static_cast<float>(step) / kSteps - 0.5F), 0, 0);
    return toPoint(viewport.view().project(point, viewport.viewSize()).value()).toPoint();
  };
  const std::size_t before = world.roots().size();
  const double time = leastTime(1, [&] {
    drawAgain(window, [&] { QTest::mousePress(&viewport, Qt::LeftButton, {}, pixelAt(0)); });
    for (int step = 1; step <= kSteps; ++step)
      drawAgain(window, [&] { QTest::mouseMove(&viewport, pixelAt(step)); });
    QTest::mouseRelease(&viewport, Qt::LeftButton, {}, pixelAt(kSteps));
  });
  const auto added = static_cast<double>(world.roots().size() - before);
  require(added > 0.8 * count, "the stroke has its instances");
  window.action("Undo")->trigger();
  require(window.stage().workspace().unsaved().empty(), "one undo takes the stroke back");
  return time / added;
}

std::map<std::string, double> timeActions(MainWindow& window) {
  window.activateWindow();
  require(QTest::qWaitForWindowActive(&window), "the window is active");
  Viewport& viewport = window.viewport();
  std::map<std::string, double> times;
  // From close by, both cities show the same, so the difference is not the picture's.
  drawAgain(window, [&] { click(window, 0, Outliner::Zone::Name); });
  drawAgain(window, [&] {
    viewport.lookFrom({0, 1, 0});
    viewport.frameSelection();
  });
  int turn = 0;
  times["select"] = leastTime(
      kActionRuns, [&] { drawAgain(window, [&] { click(window, ++turn % 2, Outliner::Zone::Name); }); });
  times["expand"] = leastTime(kActionRuns, [&] {
    click(window, 1, Outliner::Zone::Arrow);
    QApplication::processEvents();
  });

  window.stage().select({window.stage().scene().find("block0/lamp3/arm")});
  QPoint pointer;
  const auto press = [&] {
    pointer = toPoint(viewport.gizmo().value().grip({Handle::Kind::Axis, 0}).value()).toPoint();
    QTest::mousePress(&viewport, Qt::LeftButton, {}, pointer);
  };
  const auto step = [&] { drawAgain(window, [&] { QTest::mouseMove(&viewport, pointer += QPoint(6, 0)); }); };
  press();
  times["drag_step"] = leastTime(kActionRuns, step);
  QTest::mouseRelease(&viewport, Qt::LeftButton, {}, pointer);
  for (int i = 1; i < kActionRuns; ++i) {
    press();
    step();
    QTest::mouseRelease(&viewport, Qt::LeftButton, {}, pointer);
  }
  require(window.stage().workspace().historyPosition() == kActionRuns, "each drag is one step");
  times["undo"] = leastTime(kActionRuns, [&] {
    drawAgain(window, [&] { QTest::keyClick(&viewport, Qt::Key_Z, Qt::ControlModifier); });
  });
  require(window.stage().workspace().unsaved().empty(), "undo restores the text");
  times["brush_step"] = timeBrushStep(window);
  window.action("Move")->trigger();
  return times;
}

double processMilliseconds() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

void waitIdly(int milliseconds) {
  QEventLoop loop;
  QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
  loop.exec();
}

void measureEditor(const Context& context) {
  const Report report{"city10000"};
  double load = kInfinity;
  double open = kInfinity;
  for (int run = 0; run < 3; ++run) {
    World world;
    load = std::min(load, leastTime(1, [&] { must(world.load(context.city())); }));
    const auto window = emptyWindow();
    open = std::min(
        open, leastTime(1, [&] { drawAgain(*window, [&] { must(window->tabs().open(context.city())); }); }));
  }
  report.value("editor_open_wall", open, "ms");
  report.value("editor_open_over_load", open / load, "ratio", {.atMost = 3});

  const auto window = emptyWindow();
  must(window->tabs().open(smallCity(context, 100)));
  waitIdly(500);
  const auto small = timeActions(*window);
  // A copy, since the Assets panel does not list the build tree that holds the city's prefabs.
  must(window->tabs().open(context.write("whole.scene.json", must(diskFiles()->read(context.city())))));
  waitIdly(500);
  for (const auto& [name, time] : timeActions(*window)) {
    report.value("editor_" + name + "_wall", time, "ms");
    report.value("editor_" + name + "_over_hundredth", time / small.at(name), "ratio", {.atMost = 2});
  }

  const double shortStroke = timeStrokePerInstance(*window, 1000);
  const double longStroke = timeStrokePerInstance(*window, 10'000);
  report.value("editor_stroke_10000_wall", longStroke * 10'000, "ms");
  report.value("editor_stroke_instance_10000_over_1000", longStroke / shortStroke, "ratio", {.atMost = 1.5});

  require(QTest::qWaitFor([&] { return !window->assets().busy(); }, 20'000), "the thumbnails are done");
  waitIdly(1500);
  const std::uint64_t frames = window->viewport().framesDrawn();
  const double before = processMilliseconds();
  waitIdly(2000);
  report.value("editor_idle_cpu_2s", processMilliseconds() - before, "ms", {.atMost = 2});
  report.value("editor_idle_frames", static_cast<double>(window->viewport().framesDrawn() - frames), "frames",
               {.atMost = 0});
}

}  // namespace
}  // namespace diorama::bench

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("Usage: diorama_editor_bench SCENES SCRATCH; `./dev bench editor` runs it\n", stderr);
    return 2;
  }
  diorama::editor::prepareOpenGl();
  const QApplication application(argc, argv);
  std::setlocale(LC_NUMERIC, "C");
  diorama::editor::applyTheme();
  diorama::bench::measureEditor({argv[1], argv[2]});
}
