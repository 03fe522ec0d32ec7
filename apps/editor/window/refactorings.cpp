#include "window/refactorings.hpp"

#include <QDir>
#include <QFileInfo>
#include <QString>
#include <QWidget>
#include <diorama/refactor.hpp>
#include <functional>
#include <optional>
#include <ranges>

#include "base/convert.hpp"
#include "base/dialogs.hpp"

namespace diorama::editor {
namespace {

using Refactoring = std::function<Result<Refactored>(const RefactorOptions&)>;

constexpr std::size_t kMostListedFiles = 12;

std::optional<Refactored> attempt(QWidget* window, const QString& label, const Refactoring& refactoring,
                                  bool dryRun) {
  Result<Refactored> done;
  runLongWork(window, label + "…", [&] { done = refactoring({.dryRun = dryRun}); });
  if (!done) showError(window, label + ": nothing was changed.", done.error());
  return done ? std::optional(std::move(*done)) : std::nullopt;
}

bool agreesToWrite(QWidget* window, const Stage& stage, const QString& label, const Refactored& plan) {
  QString detail = "These files are written now, with any unsaved edits. Undo writes them back.\n";
  for (const FileChange& file : plan.files | std::views::take(kMostListedFiles)) {
    detail += "\n" + qt(stage.relative(file.path));
    if (!file.movedTo.empty()) detail += " → " + qt(stage.relative(file.movedTo));
  }
  if (plan.files.size() > kMostListedFiles)
    detail += QString("\n… and %1 more").arg(plan.files.size() - kMostListedFiles);
  for (const Diagnostic& note : plan.warnings | std::views::take(kMostListedFiles))
    detail += "\n\n" + qt(note.text());
  return ask(window, label + "?", detail, {"Write Files", "Cancel"}) == 0;
}

/// One that stays inside the scene's own file is an ordinary edit, which waits for the next save. `inPlace`
/// is that edit, where there is a cheaper one than replacing the text.
void refactor(QWidget* window, Stage& stage, const std::string& label, const Refactoring& refactoring,
              const std::optional<Edit>& inPlace = {}) {
  auto plan = attempt(window, qt(label), refactoring, true);
  if (!plan) return;
  if (plan->files.empty()) return stage.notice(qt(label) + ": there is nothing to change.");
  FileChange& first = plan->files[0];
  if (plan->files.size() == 1 && first.movedTo.empty() && first.after && samePath(first.path, stage.path())) {
    if (inPlace) {
      stage.edit(label, {*inPlace});
    } else {
      stage.report(stage.workspace().setText(first.path, std::move(*first.after), label));
    }
    if (!plan->warnings.empty()) stage.notice(qt(plan->warnings[0].text()));
  } else if (agreesToWrite(window, stage, qt(label), *plan)) {
    attempt(window, qt(label), refactoring, false);
    stage.sync();
  }
}

}  // namespace

void renameNode(QWidget* window, Stage& stage, NodeId node, const std::string& name) {
  const std::string address = stage.world().address(node);
  const std::string label = "Rename " + address + " to " + name;
  const Edit edit = Edit::rename(address, name);
  const bool own = stage.world().origin(node) != Origin::Part;
  if (own && !QFileInfo::exists(qt(stage.path()))) {
    stage.edit(label, {edit});
  } else {
    refactor(
        window, stage, label,
        [&](const RefactorOptions& options) {
          return diorama::renameNode(stage.scene(), address, name, options);
        },
        own ? std::optional(edit) : std::nullopt);
  }
  const NodeId renamed = stage.world().find(address.substr(0, address.rfind('/') + 1) + name);
  if (stage.selection().empty() && renamed) stage.select({renamed});
}

void applyOverrides(QWidget* window, Stage& stage, NodeId node, const std::string& field) {
  const std::string address = stage.world().address(node);
  refactor(
      window, stage,
      "Apply " + (field.empty() ? "the overrides" : field) + " of " + address + " to its prefab",
      [&](const RefactorOptions& options) { return applyOverride(stage.scene(), address, field, options); });
}

void extractPrefab(QWidget* window, Stage& stage, NodeId node) {
  const std::string address = stage.world().address(node);
  const std::string path = askScenePath(window, "Extract as Prefab", stage.resolve(address + ".scene.json"));
  if (path.empty()) return;
  refactor(window, stage, "Extract " + address + " as a prefab", [&](const RefactorOptions& options) {
    return diorama::extractPrefab(stage.scene(), address, path, options);
  });
  stage.select({stage.world().find(address)});
}

void unpackPrefab(QWidget* window, Stage& stage, NodeId node) {
  const std::string address = stage.world().address(node);
  refactor(window, stage, "Unpack " + address,
           [&](const RefactorOptions& options) { return unpackInstance(stage.scene(), address, options); });
  stage.select({stage.world().find(address)});
}

void moveAsset(QWidget* window, Stage& stage, const std::string& path) {
  const QDir project(qt(stage.project()));
  const QString from = project.relativeFilePath(qt(path));
  const QString to = askText(window, "Move or Rename", "The new path, from the project's folder:", from);
  if (to.isEmpty() || to == from) return;
  refactor(window, stage, ("Move " + from + " to " + to).toStdString(), [&](const RefactorOptions& options) {
    return moveFile(stage.workspace(), path, project.filePath(to).toStdString(), options);
  });
}

}  // namespace diorama::editor
