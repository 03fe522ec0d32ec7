#include "panels/folder_tree.hpp"

#include <QBrush>
#include <QFileInfo>
#include <QSignalBlocker>
#include <set>

#include "base/convert.hpp"
#include "base/icons.hpp"

namespace diorama::editor {
namespace {

QString folderOfItem(const QTreeWidgetItem* item) {
  return item != nullptr ? item->data(0, Qt::UserRole).toString() : QString();
}

}  // namespace

FolderTree::FolderTree() {
  setObjectName("assetFolders");
  setAccessibleName("Folders");
  setHeaderHidden(true);
  setRootIsDecorated(false);
  setIndentation(12);
  setIconSize({14, 14});
  setUniformRowHeights(true);
  setContextMenuPolicy(Qt::CustomContextMenu);
}

void FolderTree::setFolders(const QStringList& folders) {
  if (folders == folders_) return;
  folders_ = folders;
  const QString before = chosen();
  std::set<QString> open{folders.first()};
  for (const auto& [path, item] : items_) {
    if (item->isExpanded()) open.insert(path);
  }
  const QSignalBlocker quiet(this);
  clear();
  items_.clear();
  const QIcon icon = makeIcon(Icon::Folder, colors::kDim);
  for (const QString& path : folders) {
    const auto parent = items_.find(QFileInfo(path).path());
    auto* item = parent == items_.end() ? new QTreeWidgetItem(this) : new QTreeWidgetItem(parent->second);
    item->setText(0, QFileInfo(path).fileName());
    item->setToolTip(0, plainTip(path));
    item->setIcon(0, icon);
    item->setData(0, Qt::UserRole, path);
    item->setExpanded(open.contains(path));
    items_[path] = item;
  }
  choose(items_.contains(before) ? before : folders.first());
}

QString FolderTree::chosen() const { return folderOfItem(currentItem()); }

void FolderTree::choose(const QString& folder) {
  const auto found = items_.find(folder);
  if (found == items_.end()) return;
  setCurrentItem(found->second);
  scrollToItem(found->second);
}

QString FolderTree::folderAt(QPoint point) const { return folderOfItem(itemAt(point)); }

void FolderTree::showDropOn(const QString& folder) {
  if (const auto old = items_.find(lit_); old != items_.end()) old->second->setForeground(0, QBrush());
  lit_ = folder;
  if (const auto next = items_.find(lit_); next != items_.end())
    next->second->setForeground(0, colors::kAccent);
}

}  // namespace diorama::editor
