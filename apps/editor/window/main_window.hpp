/// The editor's window: the tabs, the viewports, the docked panels, and the menus that act on them.
#pragma once

#include <QAction>
#include <QIcon>
#include <QMainWindow>
#include <QPoint>
#include <QString>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "inspector/inspector.hpp"
#include "panels/assets_panel.hpp"
#include "panels/outliner.hpp"
#include "view/viewports.hpp"
#include "window/tabs.hpp"

class QDockWidget;
class QMenu;
class QToolButton;
class QWidget;

namespace diorama::editor {

class MainWindow : public QMainWindow {
 public:
  /// Open or create a scene through `tabs()` before showing it.
  explicit MainWindow(const Launch& launch);
  ~MainWindow() override;

  Tabs& tabs() const { return *tabs_; }
  Stage& stage() const { return tabs_->current(); }
  /// The view that had the focus last.
  Viewport& viewport() const { return viewports_->current(); }
  Viewports& viewports() const { return *viewports_; }
  Outliner& outliner() const { return *outliner_; }
  Inspector& inspector() const { return *inspector_; }
  AssetsPanel& assets() const { return *assets_; }
  void showProblems();

  // For the sets of tools in tool_sets.hpp.

  /// What an action needs in order to be enabled, or shows as checked.
  using Condition = std::function<bool()>;
  struct Command {
    const char* text;
    const char* keys;
    std::function<void()> run;
    Condition enabled{};
    Condition checked{};
    QIcon icon{};
  };
  QAction* addCommand(QMenu* menu, Command command);
  QAction* action(const char* text) const;
  /// A menu of the bar by its title, such as "&Node".
  QMenu* menu(const QString& title) const;
  /// Works out again which commands are enabled or checked.
  void updateActions();
  /// The widget must be a Panel.
  QDockWidget* addDock(const QString& title, QWidget* widget, Qt::DockWidgetArea area);
  /// Gives the tool to every viewport.
  void addViewTool(const std::shared_ptr<ViewTool>& tool) { viewports_->addTool(tool); }
  /// Listens for as long as the window lives.
  template <class... Arguments, class Listener>
  void listen(Signal<Arguments...>& signal, Listener listener) {
    subscriptions_.push_back(signal.listen(std::move(listener)));
  }

  /// The menu of a right click on a node is about to show.
  Signal<QMenu&> nodeMenuOpening;

 protected:
  void closeEvent(QCloseEvent* event) override;

 private:
  void addDocks();
  void addStatusBar();
  void resetLayout();
  void restoreSettings();
  void storeSettings() const;
  void turnTo(Stage& stage);
  /// Sends what is being typed in any panel to the scene.
  void commitTyping();
  void showProblemCount(const Diagnostics& problems);

  // In menus.cpp, add_menus.cpp, view_menu.cpp and tool_bar.cpp.

  QAction* addViewSwitch(QMenu* menu, const char* text, const char* keys, bool ViewSettings::* member,
                         const QIcon& icon = {});
  void addMenus();
  void addFileMenu();
  void addEditMenu();
  /// Delete, or Cut.
  void removeSelection(bool cut);
  void addAddMenu();
  /// The submenu that gives the scene's file a root.
  void addRootMenu(QMenu& parent);
  void addNodeMenu();
  void addViewMenu();
  void addCameraCommands(QMenu* menu);
  void addHidingCommands(QMenu* menu);
  void addPlayMenu();
  void addToolBar();
  /// New nodes go to `pixel` of the viewport, or else under the selected node.
  void showNodeMenu(QPoint onScreen, std::optional<Vec2> pixel);
  void fillAddMenu(QMenu& menu, const std::function<void(const std::string& key, const Value& node)>& add);

  Tabs* tabs_;
  Viewports* viewports_;
  /// The first view. The settings that it is given reach them all.
  Viewport* viewport_;
  Outliner* outliner_;
  Inspector* inspector_;
  AssetsPanel* assets_;
  std::vector<Panel*> panels_;
  std::vector<QDockWidget*> docks_;
  QToolButton* problemCount_ = nullptr;
  std::vector<std::pair<QAction*, Command>> commands_;
  std::vector<Subscription> subscriptions_;
  std::vector<Subscription> stageSubscriptions_;
};

}  // namespace diorama::editor
