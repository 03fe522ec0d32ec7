#include "view/view_memory.hpp"

#include <QFileInfo>
#include <QSettings>
#include <QString>
#include <QStringList>
#include <cstddef>

#include "base/convert.hpp"

namespace diorama::editor {
namespace {

/// A list, newest first, of "VIEW PATH", a line break, and the orbit's numbers.
constexpr const char* kOrbitsKey = "view/cameras";
constexpr qsizetype kMostOrbits = 400;

/// Empty for a scene that is not on disk, whose name the next new scene will have too.
QString orbitHeading(const std::string& scene, int view) {
  const QString path = QFileInfo(qt(scene)).canonicalFilePath();
  return path.isEmpty() ? QString() : QString::number(view) + ' ' + path + '\n';
}

}  // namespace

void rememberOrbit(const std::string& scene, int view, const Orbit& orbit) {
  const QString heading = orbitHeading(scene, view);
  if (heading.isEmpty()) return;
  QStringList numbers;
  for (const double number : orbit.numbers()) numbers << QString::number(number, 'g', 15);
  QSettings stored;
  QStringList entries = stored.value(kOrbitsKey).toStringList();
  entries.removeIf([&](const QString& entry) { return entry.startsWith(heading); });
  entries.prepend(heading + numbers.join(' '));
  stored.setValue(kOrbitsKey, QStringList(entries.mid(0, kMostOrbits)));
}

std::optional<Orbit> recallOrbit(const std::string& scene, int view) {
  const QString heading = orbitHeading(scene, view);
  if (heading.isEmpty()) return std::nullopt;
  for (const QString& entry : QSettings().value(kOrbitsKey).toStringList()) {
    if (!entry.startsWith(heading)) continue;
    const QStringList words = entry.mid(heading.size()).split(' ');
    Orbit::Numbers numbers{};
    bool valid = static_cast<std::size_t>(words.size()) == numbers.size();
    for (qsizetype i = 0; valid && i < words.size(); ++i) numbers.at(i) = words[i].toDouble(&valid);
    return valid ? Orbit::fromNumbers(numbers) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace diorama::editor
