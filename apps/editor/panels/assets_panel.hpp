/// The project's scenes, models and scripts, to drag into the viewport.
#pragma once

#include <QFileSystemWatcher>
#include <QPoint>
#include <QSize>
#include <QString>
#include <QStringList>
#include <QWidget>
#include <atomic>
#include <future>
#include <string>

#include "stage/asset_files.hpp"
#include "stage/panel.hpp"

class QDropEvent;
class QFontMetrics;
class QKeyEvent;
class QLabel;
class QLineEdit;
class QListView;
class QMenu;
class QSortFilterProxyModel;

namespace diorama::editor {

class AssetModel;
class FolderTree;

/// A name on at most two lines of this width. It breaks between words if all of it then shows.
QString tileCaption(const QString& name, const QFontMetrics& metrics, int width);

class AssetsPanel : public QWidget, public Panel {
 public:
  AssetsPanel();
  ~AssetsPanel() override;

  QSize sizeHint() const override { return {600, 160}; }
  /// Whether the list, or a thumbnail that is in view, is still to come.
  bool busy() const;
  /// The folder whose files, at any depth, are listed.
  QString folder() const;
  /// Lists the project again, and then selects this file or folder.
  void reveal(const QString& path);

  /// Each carries a file's path.
  Signal<const std::string&> placeWanted;
  Signal<const std::string&> openWanted;
  Signal<const std::string&> moveWanted;
  /// These may also carry a folder's.
  Signal<const std::string&> renameWanted;
  Signal<const std::string&> deleteWanted;
  /// The menu of a file or a folder is about to show.
  Signal<QMenu&, const std::string&> menuOpening;
  /// The paths, and the folder that they were dropped on.
  Signal<const QStringList&, const QString&> filesDropped;

 protected:
  void attach() override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void scan();
  void stopScan();
  void showListing(const AssetListing& listing);
  void filter();
  void showMenu(const std::string& path, QPoint onScreen);
  bool takeKey(const QObject* view, QKeyEvent& event);
  bool takeDrag(const QObject* viewport, QDropEvent& event);

  AssetModel* model_;
  QSortFilterProxyModel* filter_;
  FolderTree* folders_;
  QLineEdit* search_;
  QListView* list_;
  QLabel* empty_;
  QString project_;
  QString revealed_;
  bool listed_ = false;
  QFileSystemWatcher watcher_;
  Delay scanSoon_;
  std::atomic<bool> stopScan_ = false;
  std::future<void> scanning_;
};

}  // namespace diorama::editor
