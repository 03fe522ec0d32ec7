#include "panels/asset_model.hpp"

#include <QBrush>
#include <QFileInfo>
#include <QImage>
#include <QMimeData>
#include <QPainter>
#include <QPen>
#include <QPixmap>
#include <QRect>
#include <QUrl>
#include <QVariant>
#include <array>
#include <utility>

#include "base/convert.hpp"
#include "base/icons.hpp"
#include "stage/asset_files.hpp"

namespace diorama::editor {
namespace {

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

}  // namespace

AssetModel::AssetModel(QObject* parent)
    : QAbstractListModel(parent), thumbnails_([this](const QString& path, const QImage& picture) {
        --awaited_;
        Tile& tile = tiles_[path];
        tile.icon = assetTile(path, picture);
        if (!picture.isNull()) {
          tile.files = Thumbnails::filesOf(picture);
          tile.stamp = picture.text("stamp");
          // A file may have changed while it was being drawn.
          tile.checked = false;
        }
        const QModelIndex row = index(static_cast<int>(files_.indexOf(path)));
        if (row.isValid()) Q_EMIT dataChanged(row, row, {Qt::DecorationRole});
      }) {}

void AssetModel::setFiles(const QString& project, const QStringList& files) {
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

int AssetModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(files_.size());
}

QVariant AssetModel::data(const QModelIndex& index, int role) const {
  const QString& path = files_[index.row()];
  switch (role) {
    case Qt::DisplayRole:
      return QFileInfo(path).fileName().chopped(assetEnding(QFileInfo(path).fileName()).size());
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

Qt::ItemFlags AssetModel::flags(const QModelIndex& index) const {
  return QAbstractListModel::flags(index) | Qt::ItemIsDragEnabled;
}

QMimeData* AssetModel::mimeData(const QModelIndexList& indexes) const {
  auto* data = new QMimeData;
  data->setUrls({QUrl::fromLocalFile(files_[indexes.first().row()])});
  return data;
}

QIcon AssetModel::tileOf(const QString& path) const {
  Tile& tile = tiles_[path];
  if (tile.icon.isNull()) tile.icon = assetTile(path, {});
  if (!std::exchange(tile.checked, true) && assetKind(path.toStdString()) != AssetKind::Script) {
    const QString stamp = Thumbnails::stampOf(tile.files.isEmpty() ? QStringList{path} : tile.files);
    if (std::exchange(tile.stamp, stamp) != stamp) {
      ++awaited_;
      thumbnails_.request(path);
    }
  }
  return tile.icon;
}

}  // namespace diorama::editor
