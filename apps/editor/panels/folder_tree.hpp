/// The folders of a project, beside its assets.
#pragma once

#include <QPoint>
#include <QString>
#include <QStringList>
#include <QTreeWidget>
#include <map>

namespace diorama::editor {

class FolderTree : public QTreeWidget {
 public:
  FolderTree();

  /// The project's folder comes first, and each other one after its parent. What is chosen or open stays so.
  void setFolders(const QStringList& folders);
  /// "" before the first listing.
  QString chosen() const;
  void choose(const QString& folder);
  /// "" where there is no row.
  QString folderAt(QPoint point) const;
  /// Lights the row of the folder that files are being dragged over; "" lights none.
  void showDropOn(const QString& folder);

 private:
  QStringList folders_;
  std::map<QString, QTreeWidgetItem*> items_;
  QString lit_;
};

}  // namespace diorama::editor
