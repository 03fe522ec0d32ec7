#include "panels/assets_panel.hpp"

#include <QAbstractListModel>
#include <QAction>
#include <QBrush>
#include <QClipboard>
#include <QDateTime>
#include <QDir>
#include <QDrag>
#include <QFileInfo>
#include <QFontMetrics>
#include <QGuiApplication>
#include <QIcon>
#include <QImage>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QMenu>
#include <QMetaObject>
#include <QMimeData>
#include <QModelIndex>
#include <QModelIndexList>
#include <QObject>
#include <QPainter>
#include <QPen>
#include <QPixmap>
#include <QRect>
#include <QSortFilterProxyModel>
#include <QStringList>
#include <QStyleOptionViewItem>
#include <QStyledItemDelegate>
#include <QUrl>
#include <QVBoxLayout>
#include <QVariant>
#include <array>
#include <map>
#include <utility>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "panels/thumbnails.hpp"

namespace diorama::editor {
namespace {

constexpr int kPathRole = Qt::UserRole;
constexpr int kSearchRole = Qt::UserRole + 1;
constexpr int kTilePixels = 64;
constexpr int kRescanMilliseconds = 300;
constexpr qsizetype kMostWatchedFolders = 200;

/// The picture, or the kind's icon until there is one, on a rounded tile.
QIcon assetTile(const QString& path, const QImage& picture) {
  constexpr std::array kSources{Source::Prefab, Source::Model, Source::Make};
  const Source source = kSources.at(static_cast<std::size_t>(*assetKind(path.toStdString())));
  QPixmap tile(Thumbnails::kPixels, Thumbnails::kPixels);
  tile.fill(Qt::transparent);
  QPainter painter(&tile);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(colors::kRaised, 3));
  painter.setBrush(picture.isNull() ? QBrush(colors::kWindow) : QBrush(picture));
  painter.drawRoundedRect(tile.rect().adjusted(2, 2, -2, -2), 14, 14);
  const QRect box = picture.isNull() ? tile.rect().adjusted(44, 44, -44, -44) : QRect(10, 10, 30, 30);
  paintIcon(painter, sourceIcon(source), box, sourceColor(source).lighter(picture.isNull() ? 100 : 135));
  painter.end();
  return tile;
}

std::string pathAt(const QModelIndex& index) { return index.data(kPathRole).toString().toStdString(); }

}  // namespace

/// A thumbnail is asked for when its row is first painted.
class AssetModel : public QAbstractListModel {
 public:
  explicit AssetModel(QObject* parent)
      : QAbstractListModel(parent), thumbnails_([this](const QString& path, const QImage& picture) {
          --awaited_;
          tiles_[path].icon = assetTile(path, picture);
          const QModelIndex row = index(static_cast<int>(files_.indexOf(path)));
          if (row.isValid()) Q_EMIT dataChanged(row, row, {Qt::DecorationRole});
        }) {}

  void setFiles(const QString& project, const QStringList& files) {
    project_.setPath(project);
    for (auto& [path, tile] : tiles_) tile.checked = false;
    if (files == files_ && !files.isEmpty()) {
      Q_EMIT dataChanged(index(0), index(rowCount({}) - 1), {Qt::DecorationRole});
      return;
    }
    beginResetModel();
    files_ = files;
    endResetModel();
  }

  bool awaitsThumbnails() const { return awaited_ > 0; }

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(files_.size());
  }

  QVariant data(const QModelIndex& index, int role) const override {
    const QString& path = files_[index.row()];
    switch (role) {
      case Qt::DisplayRole:
        return QFileInfo(path).baseName();
      case Qt::ToolTipRole:
        return plainTip(project_.relativeFilePath(path));
      case Qt::DecorationRole:
        return tileOf(path);
      case kPathRole:
        return path;
      case kSearchRole:
        return project_.relativeFilePath(path);
      default:
        return {};
    }
  }

  Qt::ItemFlags flags(const QModelIndex& index) const override {
    return QAbstractListModel::flags(index) | Qt::ItemIsDragEnabled;
  }
  QStringList mimeTypes() const override { return {"text/uri-list"}; }
  QMimeData* mimeData(const QModelIndexList& indexes) const override {
    auto* data = new QMimeData;
    data->setUrls({QUrl::fromLocalFile(files_[indexes.first().row()])});
    return data;
  }

 private:
  struct Tile {
    QIcon icon;
    QDateTime modified;
    /// Against the file's time, since the folder last changed.
    bool checked = false;
  };

  QIcon tileOf(const QString& path) const {
    Tile& tile = tiles_[path];
    if (tile.icon.isNull()) tile.icon = assetTile(path, {});
    if (!std::exchange(tile.checked, true) && assetKind(path.toStdString()) != AssetKind::Script) {
      const QDateTime modified = QFileInfo(path).lastModified();
      if (std::exchange(tile.modified, modified) != modified) {
        ++awaited_;
        thumbnails_.request(path);
      }
    }
    return tile.icon;
  }

  QDir project_;
  QStringList files_;
  mutable std::map<QString, Tile> tiles_;
  mutable int awaited_ = 0;
  mutable Thumbnails thumbnails_;
};

namespace {

/// The viewport shows the asset itself, so the drag carries no picture that would cover it.
class AssetList : public QListView {
 protected:
  void startDrag(Qt::DropActions) override {
    auto* drag = new QDrag(this);
    drag->setMimeData(model()->mimeData({currentIndex()}));
    drag->exec(Qt::CopyAction);
  }
};

/// Every tile has one size, so that laying them out asks for no thumbnail.
class TileDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override {
    return {kTilePixels + 46, kTilePixels + option.fontMetrics.height() + 12};
  }
};

}  // namespace

AssetsPanel::AssetsPanel()
    : model_(new AssetModel(this)),
      list_(new AssetList),
      empty_(plainLabel("", "detail")),
      scanSoon_(kRescanMilliseconds, [this] { scan(); }) {
  auto* filter = new QSortFilterProxyModel(this);
  filter->setSourceModel(model_);
  filter->setFilterRole(kSearchRole);
  filter->setFilterCaseSensitivity(Qt::CaseInsensitive);
  auto* search = new QLineEdit;
  search->setObjectName("assetSearch");
  search->setPlaceholderText("Search assets");
  search->setClearButtonEnabled(true);
  search->addAction(makeIcon(Icon::Search, colors::kDim), QLineEdit::LeadingPosition);
  connect(search, &QLineEdit::textChanged, filter, &QSortFilterProxyModel::setFilterFixedString);

  list_->setObjectName("assets");
  list_->setModel(filter);
  list_->setViewMode(QListView::IconMode);
  list_->setMovement(QListView::Static);
  list_->setResizeMode(QListView::Adjust);
  list_->setIconSize({kTilePixels, kTilePixels});
  list_->setUniformItemSizes(true);
  list_->setItemDelegate(new TileDelegate(list_));
  list_->setTextElideMode(Qt::ElideMiddle);
  list_->setVerticalScrollMode(QListView::ScrollPerPixel);
  list_->setDragDropMode(QListView::DragOnly);
  list_->setContextMenuPolicy(Qt::CustomContextMenu);
  connect(list_, &QWidget::customContextMenuRequested, this, [this](QPoint point) { showMenu(point); });
  connect(list_, &QListView::doubleClicked, this, [this](const QModelIndex& index) {
    const std::string path = pathAt(index);
    (assetKind(path) == AssetKind::Scene ? openWanted : placeWanted)(path);
  });
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, [this] { scanSoon_.start(); });

  empty_->setAlignment(Qt::AlignCenter);
  empty_->setWordWrap(true);
  (new QVBoxLayout(list_->viewport()))->addWidget(empty_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(6, 4, 6, 0);
  layout->setSpacing(4);
  layout->addWidget(search);
  layout->addWidget(list_);
}

AssetsPanel::~AssetsPanel() { stopScan(); }

bool AssetsPanel::busy() const {
  // Thumbnails are asked for by painting.
  list_->doItemsLayout();
  list_->viewport()->repaint();
  return !listed_ || model_->awaitsThumbnails();
}

void AssetsPanel::attach() {
  if (std::exchange(project_, qt(stage().project())) != qt(stage().project())) scan();
}

void AssetsPanel::stopScan() {
  stopScan_ = true;
  if (scanning_.valid()) scanning_.wait();
  stopScan_ = false;
}

void AssetsPanel::scan() {
  stopScan();
  scanning_ = std::async(std::launch::async, [this, project = project_] {
    const AssetListing listing = listAssets(project, stopScan_);
    if (!stopScan_) QMetaObject::invokeMethod(this, [this, listing] { showListing(listing); });
  });
}

void AssetsPanel::showListing(const AssetListing& listing) {
  listed_ = true;
  model_->setFiles(listing.folders.first(), listing.files);
  empty_->setText("Scenes, glTF models and Lua scripts in " + listing.folders.first() + " appear here.");
  empty_->setVisible(listing.files.isEmpty());
  const QStringList before = watcher_.directories();
  if (!before.isEmpty()) watcher_.removePaths(before);
  watcher_.addPaths(listing.folders.mid(0, kMostWatchedFolders));
  // Files may have come to a new folder between its listing and its watch.
  if (!before.isEmpty() && watcher_.directories().size() > before.size()) scanSoon_.start();
}

void AssetsPanel::showMenu(QPoint point) {
  const std::string path = pathAt(list_->indexAt(point));
  if (path.empty()) return;
  QMenu menu(this);
  menu.addAction("Add to Scene", this, [&] { placeWanted(path); });
  if (assetKind(path) == AssetKind::Scene) menu.addAction("Open", this, [&] { openWanted(path); });
  menu.addAction("Move or Rename…", this, [&] { moveWanted(path); });
  menu.addAction("Copy Path", this,
                 [&] { QGuiApplication::clipboard()->setText(qt(stage().relative(path))); });
  menu.exec(list_->viewport()->mapToGlobal(point));
}

}  // namespace diorama::editor
