#include "panels/assets_panel.hpp"

#include <QAction>
#include <QClipboard>
#include <QDir>
#include <QDrag>
#include <QDropEvent>
#include <QFileInfo>
#include <QFontMetrics>
#include <QGuiApplication>
#include <QIcon>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QMenu>
#include <QMetaObject>
#include <QMimeData>
#include <QModelIndex>
#include <QObject>
#include <QPainter>
#include <QRect>
#include <QRegularExpression>
#include <QSortFilterProxyModel>
#include <QSplitter>
#include <QStringList>
#include <QStyleOptionViewItem>
#include <QStyledItemDelegate>
#include <QVBoxLayout>
#include <QVariant>
#include <functional>
#include <utility>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "panels/asset_model.hpp"
#include "panels/folder_tree.hpp"
#include "prefabs/outside_files.hpp"

namespace diorama::editor {
namespace {

constexpr int kTilePixels = 64;
constexpr int kRescanMilliseconds = 300;
constexpr qsizetype kMostWatchedFolders = 200;

std::string pathAt(const QModelIndex& index) {
  return index.data(AssetModel::kPathRole).toString().toStdString();
}

/// The viewport shows the asset itself, so the drag carries no picture that would cover it.
class AssetList : public QListView {
 protected:
  void startDrag(Qt::DropActions) override {
    auto* drag = new QDrag(this);
    drag->setMimeData(model()->mimeData({currentIndex()}));
    drag->exec(Qt::CopyAction);
  }
};

/// Lists the assets whose whole name is the search text first, and keeps the order otherwise.
class ExactNamesFirst : public QSortFilterProxyModel {
 public:
  ExactNamesFirst(QObject* parent, std::function<QString()> searched)
      : QSortFilterProxyModel(parent), searched_(std::move(searched)) {}

 protected:
  bool lessThan(const QModelIndex& left, const QModelIndex& right) const override {
    const QString text = searched_();
    const auto rank = [&](const QModelIndex& index) {
      return std::pair(text.isEmpty() || text.compare(index.data().toString(), Qt::CaseInsensitive) != 0,
                       index.row());
    };
    return rank(left) < rank(right);
  }

 private:
  std::function<QString()> searched_;
};

/// Every tile has one size, so that laying them out asks for no thumbnail.
class TileDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override {
    return {kTilePixels + 46, kTilePixels + 2 * option.fontMetrics.height() + 10};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const QRect box = option.rect.adjusted(3, 3, -3, -3);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    if (const bool selected = option.state.testFlag(QStyle::State_Selected);
        selected || option.state.testFlag(QStyle::State_MouseOver)) {
      painter->setPen(Qt::NoPen);
      painter->setBrush(selected ? colors::kSelected : colors::kRaised);
      painter->drawRoundedRect(option.rect.adjusted(1, 0, -1, 0), 4, 4);
    }
    index.data(Qt::DecorationRole)
        .value<QIcon>()
        .paint(painter, QRect(box.left(), box.top(), box.width(), kTilePixels));
    painter->setPen(colors::kText);
    painter->drawText(box.adjusted(0, kTilePixels + 2, 0, 0), Qt::AlignHCenter | Qt::AlignTop,
                      tileCaption(index.data().toString(), option.fontMetrics, box.width()));
    painter->restore();
  }
};

}  // namespace

AssetsPanel::AssetsPanel()
    : model_(new AssetModel(this)),
      filter_(new ExactNamesFirst(this, [this] { return search_->text(); })),
      folders_(new FolderTree),
      search_(new QLineEdit),
      list_(new AssetList),
      empty_(plainLabel("", "detail")),
      scanSoon_(kRescanMilliseconds, [this] { scan(); }) {
  filter_->setSourceModel(model_);
  filter_->setFilterRole(AssetModel::kSearchRole);
  filter_->sort(0);
  search_->setObjectName("assetSearch");
  search_->setAccessibleName("Search assets");
  search_->setPlaceholderText("Search assets");
  search_->setClearButtonEnabled(true);
  search_->addAction(makeIcon(Icon::Search, colors::kDim), QLineEdit::LeadingPosition);
  connect(search_, &QLineEdit::textChanged, this, [this] { filter(); });
  connect(folders_, &QTreeWidget::currentItemChanged, this, [this] { filter(); });
  connect(folders_, &QWidget::customContextMenuRequested, this, [this](QPoint point) {
    const QString under = folders_->folderAt(point);
    showMenu((under.isEmpty() ? project_ : under).toStdString(), folders_->viewport()->mapToGlobal(point));
  });

  list_->setAccessibleName("Assets");
  list_->setObjectName("assets");
  list_->setModel(filter_);
  list_->setViewMode(QListView::IconMode);
  list_->setMovement(QListView::Static);
  list_->setResizeMode(QListView::Adjust);
  list_->setIconSize({kTilePixels, kTilePixels});
  list_->setUniformItemSizes(true);
  list_->setItemDelegate(new TileDelegate(list_));
  list_->setVerticalScrollMode(QListView::ScrollPerPixel);
  list_->setDragDropMode(QListView::DragOnly);
  list_->setContextMenuPolicy(Qt::CustomContextMenu);
  connect(list_, &QWidget::customContextMenuRequested, this, [this](QPoint point) {
    const std::string path = pathAt(list_->indexAt(point));
    showMenu(path.empty() ? folder().toStdString() : path, list_->viewport()->mapToGlobal(point));
  });
  connect(list_, &QListView::doubleClicked, this, [this](const QModelIndex& index) {
    const std::string path = pathAt(index);
    (assetKind(path) == AssetKind::Scene ? openWanted : placeWanted)(path);
  });
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, [this] { scanSoon_.start(); });

  empty_->setAlignment(Qt::AlignCenter);
  empty_->setWordWrap(true);
  (new QVBoxLayout(list_->viewport()))->addWidget(empty_);
  for (QAbstractItemView* view : std::initializer_list<QAbstractItemView*>{folders_, list_}) {
    view->installEventFilter(this);
    view->viewport()->installEventFilter(this);
    view->viewport()->setAcceptDrops(true);
  }
  auto* side = new QWidget;
  auto* column = new QVBoxLayout(side);
  column->setContentsMargins(0, 0, 4, 0);
  column->setSpacing(4);
  column->addWidget(search_);
  column->addWidget(folders_);
  auto* halves = new QSplitter;
  halves->addWidget(side);
  halves->addWidget(list_);
  halves->setChildrenCollapsible(false);
  halves->setStretchFactor(1, 1);
  halves->setSizes({160, 440});
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(6, 4, 6, 0);
  layout->addWidget(halves);
}

AssetsPanel::~AssetsPanel() { stopScan(); }

QString tileCaption(const QString& name, const QFontMetrics& metrics, int width) {
  if (metrics.horizontalAdvance(name) <= width) return name;
  qsizetype fits = 1;
  while (metrics.horizontalAdvance(name.left(fits + 1)) <= width) ++fits;
  static const QRegularExpression kGap("[-_ .]");
  const qsizetype gap = name.left(fits).lastIndexOf(kGap) + 1;
  const qsizetype cut = gap > 0 && metrics.horizontalAdvance(name.mid(gap)) <= width ? gap : fits;
  return name.left(cut) + '\n' + metrics.elidedText(name.mid(cut), Qt::ElideMiddle, width);
}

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
  const QString wanted = std::exchange(revealed_, {});
  const QString selected = wanted.isEmpty() ? qt(pathAt(list_->currentIndex())) : wanted;
  model_->setFiles(listing.folders.first(), listing.files);
  folders_->setFolders(listing.folders);
  if (!wanted.isEmpty()) {
    search_->clear();
    const bool isFolder = listing.folders.contains(wanted);
    if (isFolder || !isInFolder(folder(), wanted))
      folders_->choose(isFolder ? wanted : QFileInfo(wanted).path());
  }
  filter();
  if (!wanted.isEmpty() || !list_->currentIndex().isValid()) {
    list_->setCurrentIndex(
        filter_->mapFromSource(model_->index(static_cast<int>(listing.files.indexOf(selected)))));
  }
  empty_->setText("Scenes, glTF models and Lua scripts in " + listing.folders.first() +
                  " appear here. Drop files to copy them in.");
  empty_->setVisible(listing.files.isEmpty());
  const QStringList before = watcher_.directories();
  if (!before.isEmpty()) watcher_.removePaths(before);
  watcher_.addPaths(listing.folders.mid(0, kMostWatchedFolders));
  // Files may have come to a new folder between its listing and its watch.
  if (!before.isEmpty() && watcher_.directories().size() > before.size()) scanSoon_.start();
}

QString AssetsPanel::folder() const { return folders_->chosen().isEmpty() ? project_ : folders_->chosen(); }

void AssetsPanel::reveal(const QString& path) {
  revealed_ = path;
  scan();
}

void AssetsPanel::filter() {
  const QString inner = QDir(project_).relativeFilePath(folder());
  const QString start = inner == "." || inner.isEmpty() ? "" : QRegularExpression::escape(inner + "/");
  filter_->setFilterRegularExpression(
      QRegularExpression("^" + start + "(?i).*" + QRegularExpression::escape(search_->text())));
  filter_->invalidate();
}

void AssetsPanel::showMenu(const std::string& path, QPoint onScreen) {
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  const bool isFile = !QFileInfo(qt(path)).isDir();
  if (isFile) menu->addAction("Add to Scene", this, [this, path] { placeWanted(path); });
  if (isFile && assetKind(path) == AssetKind::Scene)
    menu->addAction("Open", this, [this, path] { openWanted(path); });
  menuOpening(*menu, path);
  if (!samePath(path, project_.toStdString())) {
    menu->addSeparator();
    menu->addAction("Rename…\tF2", this, [this, path] { renameWanted(path); });
    if (isFile) menu->addAction("Move or Rename…", this, [this, path] { moveWanted(path); });
    menu->addAction("Delete…\tDel", this, [this, path] { deleteWanted(path); });
    menu->addAction("Copy Path", this,
                    [this, path] { QGuiApplication::clipboard()->setText(qt(stage().relative(path))); });
  }
  menu->popup(onScreen);
}

bool AssetsPanel::takeKey(const QObject* view, QKeyEvent& event) {
  if (event.key() != Qt::Key_F2 && event.key() != Qt::Key_Delete) return false;
  const std::string path =
      view == list_ ? pathAt(list_->selectionModel()->selectedIndexes().value(0)) : folder().toStdString();
  // With no file selected, the keys are those of the scene's nodes.
  if (path.empty() || samePath(path, project_.toStdString())) return false;
  event.accept();
  if (event.type() == QEvent::KeyPress) (event.key() == Qt::Key_F2 ? renameWanted : deleteWanted)(path);
  return true;
}

bool AssetsPanel::takeDrag(const QObject* viewport, QDropEvent& event) {
  const QStringList files = localFiles(*event.mimeData());
  const bool onTree = viewport == folders_->viewport();
  const QString target = onTree ? folders_->folderAt(event.position().toPoint()) : folder();
  // An asset that is let go over its own list stays where it is.
  if (files.isEmpty() || (!onTree && isInFolder(project_, files[0]))) {
    event.ignore();
    return true;
  }
  event.setDropAction(Qt::CopyAction);
  event.accept();
  if (onTree) folders_->showDropOn(event.type() == QEvent::Drop ? QString() : target);
  if (event.type() == QEvent::Drop && !target.isEmpty()) filesDropped(files, target);
  return true;
}

bool AssetsPanel::eventFilter(QObject* watched, QEvent* event) {
  const QEvent::Type type = event->type();
  if (type == QEvent::DragLeave) folders_->showDropOn({});
  if (type == QEvent::DragEnter || type == QEvent::DragMove || type == QEvent::Drop)
    return takeDrag(watched, *static_cast<QDropEvent*>(event));
  return (type == QEvent::ShortcutOverride || type == QEvent::KeyPress) &&
         takeKey(watched, *static_cast<QKeyEvent*>(event));
}

}  // namespace diorama::editor
