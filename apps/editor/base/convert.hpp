/// Between the library's types and Qt's.
#pragma once

#include <QDateTime>
#include <QDir>
#include <QFileInfo>
#include <QPointF>
#include <QString>
#include <diorama/math.hpp>
#include <string>
#include <string_view>

namespace diorama::editor {

inline QString qt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
inline QPointF toPoint(Vec2 point) { return {point.x, point.y}; }
inline Vec2 toVec(QPointF point) { return {point.x(), point.y()}; }

/// For a tool tip, which would otherwise read tags in a user's text as markup.
inline QString plainTip(const QString& text) {
  return "<p style='white-space:pre'>" + text.toHtmlEscaped() + "</p>";
}
/// For a menu, a button or a tab, which would otherwise read & as a shortcut.
inline QString plainCaption(QString text) { return text.replace('&', "&&"); }

inline QString fileName(std::string_view path) { return QFileInfo(qt(path)).fileName(); }
inline std::string absolutePath(std::string_view path) {
  return QDir::cleanPath(QFileInfo(qt(path)).absoluteFilePath()).toStdString();
}
/// It differs once the file has been written.
inline QString fileStamp(const QFileInfo& file) {
  return QString("%1 %2").arg(file.size()).arg(file.lastModified().toMSecsSinceEpoch());
}
inline bool samePath(std::string_view a, std::string_view b) {
  return absolutePath(a) == absolutePath(b) ||
         (QFileInfo::exists(qt(a)) && QFileInfo(qt(a)) == QFileInfo(qt(b)));
}

}  // namespace diorama::editor
