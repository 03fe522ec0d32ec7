/// The project's scenes, models and scripts, to drag into the viewport.
#pragma once

#include <QFileSystemWatcher>
#include <QPoint>
#include <QSize>
#include <QString>
#include <QWidget>
#include <atomic>
#include <future>
#include <string>

#include "stage/asset_files.hpp"
#include "stage/panel.hpp"

class QLabel;
class QListView;

namespace diorama::editor {

class AssetModel;

class AssetsPanel : public QWidget, public Panel {
 public:
  AssetsPanel();
  ~AssetsPanel() override;

  QSize sizeHint() const override { return {600, 160}; }
  /// Whether the list, or a thumbnail that is in view, is still to come.
  bool busy() const;

  /// Each carries a file's path.
  Signal<const std::string&> placeWanted;
  Signal<const std::string&> openWanted;
  Signal<const std::string&> moveWanted;

 protected:
  void attach() override;

 private:
  void scan();
  void stopScan();
  void showListing(const AssetListing& listing);
  void showMenu(QPoint point);

  AssetModel* model_;
  QListView* list_;
  QLabel* empty_;
  QString project_;
  bool listed_ = false;
  QFileSystemWatcher watcher_;
  Delay scanSoon_;
  std::atomic<bool> stopScan_ = false;
  std::future<void> scanning_;
};

}  // namespace diorama::editor
