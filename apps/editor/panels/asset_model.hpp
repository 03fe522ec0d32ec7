/// The assets of a project, with their thumbnails, for a view to list.
#pragma once

#include <QAbstractListModel>
#include <QDir>
#include <QIcon>
#include <QString>
#include <QStringList>
#include <map>

#include "panels/thumbnails.hpp"

namespace diorama::editor {

/// A thumbnail is asked for when its row is first painted.
class AssetModel : public QAbstractListModel {
 public:
  /// The whole path, and the path from the project's folder.
  static constexpr int kPathRole = Qt::UserRole;
  static constexpr int kSearchRole = Qt::UserRole + 1;

  explicit AssetModel(QObject* parent);

  void setFiles(const QString& project, const QStringList& files);
  bool awaitsThumbnails() const { return awaited_ > 0; }

  int rowCount(const QModelIndex& parent) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  QStringList mimeTypes() const override { return {"text/uri-list"}; }
  QMimeData* mimeData(const QModelIndexList& indexes) const override;

 private:
  struct Tile {
    QIcon icon;
    /// The files that its picture shows, and their stamp when it was made or asked for.
    QStringList files;
    QString stamp;
    /// Against those files, since the folder last changed.
    bool checked = false;
  };

  QIcon tileOf(const QString& path) const;

  QDir project_;
  QStringList files_;
  mutable std::map<QString, Tile> tiles_;
  mutable int awaited_ = 0;
  mutable Thumbnails thumbnails_;
};

}  // namespace diorama::editor
