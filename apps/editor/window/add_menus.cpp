// The menus that offer new nodes: Add, and the one under the right button.

#include <QAction>
#include <QMenu>
#include <QMenuBar>
#include <QPoint>
#include <array>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "stage/node_edits.hpp"
#include "window/main_window.hpp"

namespace diorama::editor {
namespace {

struct Template {
  const char* text;
  const char* key;
  Source source;
  const char* node;
};

constexpr std::array<Template, 12> kTemplates{{
    {"Box", "box", Source::Mesh, R"({"mesh": {"kind": "box"}})"},
    {"Sphere", "sphere", Source::Mesh, R"({"mesh": {"kind": "sphere"}})"},
    {"Cylinder", "cylinder", Source::Mesh, R"({"mesh": {"kind": "cylinder"}})"},
    {"Capsule", "capsule", Source::Mesh, R"({"mesh": {"kind": "capsule"}})"},
    {"Cone", "cone", Source::Mesh, R"({"mesh": {"kind": "cone"}})"},
    {"Ramp", "ramp", Source::Mesh, R"({"mesh": {"kind": "ramp"}})"},
    {"Plane", "plane", Source::Mesh, R"({"mesh": {"kind": "plane", "size": [10, 10]}})"},
    {"Sun", "sun", Source::Light, R"({"light": {"kind": "sun"}, "eulerAngles": [-50, 30, 0]})"},
    {"Point Light", "light", Source::Light, R"({"light": {"kind": "point"}})"},
    {"Spot Light", "spot", Source::Light, R"({"light": {"kind": "spot"}, "eulerAngles": [-90, 0, 0]})"},
    {"Camera", "camera", Source::Camera, R"({"camera": {}})"},
    {"Empty Group", "group", Source::None, "{}"},
}};

}  // namespace

void MainWindow::fillAddMenu(QMenu& menu, const std::function<void(const std::string&, const Value&)>& add) {
  Source last = kTemplates[0].source;
  for (const Template& made : kTemplates) {
    if (std::exchange(last, made.source) != made.source) menu.addSeparator();
    QAction* action = menu.addAction(makeIcon(sourceIcon(made.source), sourceColor(made.source)), made.text,
                                     this, [add, &made] { add(made.key, *Value::parse(made.node)); });
    action->setObjectName(QString("Add ") + made.text);
  }
  const std::vector<std::string> factories =
      tabs_->count() > 0 ? stage().game().factories() : std::vector<std::string>();
  for (const std::string& factory : factories) {
    menu.addAction(makeIcon(Icon::Script, sourceColor(Source::Make)), plainCaption(qt(factory)), this,
                   [add, factory] { add(factory, Value::Object{{"make", Value::Object{{"fn", factory}}}}); });
  }
}

void MainWindow::addAddMenu() {
  QMenu* menu = menuBar()->addMenu("&Add");
  menu->setObjectName("addMenu");
  const auto fill = [this, menu] {
    menu->clear();
    fillAddMenu(*menu, [this](const std::string& key, const Value& node) { viewport().place(key, node); });
  };
  connect(menu, &QMenu::aboutToShow, this, fill);
  fill();
}

void MainWindow::addRootMenu(QMenu& parent) {
  QMenu* menu = parent.addMenu("Add Roo&t");
  const auto fill = [this, menu] {
    menu->clear();
    fillAddMenu(*menu, [this](const std::string& /*key*/, const Value& node) { addRoot(stage(), node); });
    for (QAction* entry : menu->actions()) entry->setObjectName("Root " + entry->text());
  };
  connect(&parent, &QMenu::aboutToShow, this, [this, menu] { menu->setEnabled(!rootOf(stage().world())); });
  connect(menu, &QMenu::aboutToShow, this, fill);
  fill();
}

void MainWindow::showNodeMenu(QPoint onScreen, std::optional<Vec2> pixel) {
  auto* menu = new QMenu(this);
  menu->setObjectName("nodeMenu");
  menu->setAttribute(Qt::WA_DeleteOnClose);
  const NodeId parent = stage().primary();
  fillAddMenu(*menu->addMenu(pixel    ? "Add Here"
                             : parent ? "Add Child"
                                      : "Add"),
              [this, pixel, parent](const std::string& key, const Value& node) {
                pixel ? viewport().place(key, node, pixel) : (void)addNode(stage(), node, parent);
              });
  for (const char* name : {"", "Cut", "Copy", "Paste", "Duplicate", "Delete", "", "Rename", "Group",
                           "Frame Selection", "Hide in the Editor", "Isolate", "", "Open Prefab",
                           "Apply to Prefab", "Extract as Prefab", "Unpack Prefab"}) {
    if (*name == '\0') {
      menu->addSeparator();
    } else if (action(name)->isEnabled()) {
      menu->addAction(action(name));
    }
  }
  nodeMenuOpening(*menu);
  menu->popup(onScreen);
}

}  // namespace diorama::editor
