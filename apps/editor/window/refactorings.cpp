#include "window/refactorings.hpp"

#include <QDir>
#include <QFileInfo>
#include <QString>
#include <QStringList>
#include <QWidget>
#include <algorithm>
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

/// One refactoring, as the user asked for it.
struct Request {
  std::string label;
  Refactoring run;
  /// The edit that does the same to the open files alone. Only a rename has one: the old key stays in `was`,
  /// so the closed files keep working.
  std::optional<Edit> inOpenFiles{};
};

Result<Refactored> attempt(QWidget* window, const Request& request, bool dryRun) {
  Result<Refactored> done;
  runLongWork(window, qt(request.label) + "…", [&] { done = request.run({.dryRun = dryRun}); });
  return done;
}

bool agreesToWrite(QWidget* window, const Stage& stage, const QString& label, const Refactored& plan) {
  QString detail = "These files are written now, with any unsaved edits. Undo writes them back.\n";
  for (const FileChange& file : plan.files | std::views::take(kMostListedFiles)) {
    detail += "\n" + qt(stage.relative(file.path));
    if (!file.movedTo.empty()) detail += " → " + qt(stage.relative(file.movedTo));
  }
  if (plan.files.size() > kMostListedFiles)
    detail += QString("\n… and %1 more").arg(plan.files.size() - kMostListedFiles);
  if (!plan.warnings.empty()) detail += "\n\n" + describe(plan.warnings);
  return ask(window, label + "?", detail, {"Write Files", "Cancel"}) == 0;
}

void showWarnings(Stage& stage, const Diagnostics& warnings) {
  stage.listRefactoring(warnings);
  if (warnings.empty()) return;
  const std::size_t more = warnings.size() - 1;
  stage.notice(qt(warnings[0].message) +
               (more > 0 ? QString(" (and %1 more under Problems)").arg(more) : ""));
  stage.problemsWanted();
}

/// Plans the refactoring, and carries it out unless the user declines. One that stays inside the scene's own
/// file is an ordinary edit, which waits for the next save.
Result<> planAndRun(QWidget* window, Stage& stage, const Request& request) {
  Result<Refactored> done = attempt(window, request, true);
  if (!done) return fail(done.error());
  const auto staysInScene = [&](const FileChange& file) {
    return file.movedTo.empty() && file.after && samePath(file.path, stage.path());
  };
  if (done->files.empty()) {
    stage.notice(qt(request.label) + ": there is nothing to change.");
  } else if (done->files.size() == 1 && staysInScene(done->files[0])) {
    FileChange& file = done->files[0];
    // The edit is cheaper than replacing the whole text.
    Result<> edited =
        request.inOpenFiles && request.inOpenFiles->file.empty()
            ? stage.scene().edit(*request.inOpenFiles, {.label = request.label}).map([](const Edited&) {})
            : stage.workspace().setText(file.path, std::move(*file.after), request.label);
    if (!edited) return edited;
  } else {
    if (!agreesToWrite(window, stage, qt(request.label), *done)) return {};
    // It is planned again, from the files as they are after the dialog.
    done = attempt(window, request, false);
    if (!done) return fail(done.error());
  }
  stage.sync();
  showWarnings(stage, done->warnings);
  return {};
}

/// Lists why a refactoring was refused, and offers the ways to go on. True when it is to be tried again.
bool explainRefusal(QWidget* window, Stage& stage, const Request& request, const Error& error) {
  stage.sync();
  stage.listRefactoring(error.diagnostics);
  // A fault in another file can be mended while the dialog waits. Any other needs another request.
  const bool mendable = std::ranges::any_of(error.diagnostics, [&](const Diagnostic& problem) {
    const bool elsewhere = !problem.where.file.empty() && !samePath(problem.where.file, stage.path());
    return problem.code == "changed-on-disk" || (elsewhere && problem.code != "duplicate-key");
  });
  QString detail = describe(error.diagnostics);
  QStringList answers;
  if (mendable) {
    detail += "\n\nThis reaches every file of the project. Mend what is listed and try again.";
    answers << "Try Again";
  }
  if (mendable && request.inOpenFiles) {
    detail += " Or rename it in the open files only: the others still find it by its old name.";
    answers << "Rename in Open Files";
  }
  answers << "Show Problems" << "Close";
  const QString answer = answers[ask(window, qt(request.label) + ": nothing was changed.", detail, answers)];
  if (answer == "Rename in Open Files") stage.edit(request.label, {*request.inOpenFiles});
  if (answer == "Show Problems") stage.problemsWanted();
  return answer == "Try Again";
}

void refactor(QWidget* window, Stage& stage, const Request& request) {
  Result<> done = planAndRun(window, stage, request);
  while (!done && explainRefusal(window, stage, request, done.error())) {
    stage.refresh();
    done = planAndRun(window, stage, request);
  }
}

}  // namespace

void renameNode(QWidget* window, Stage& stage, NodeId node, const std::string& name) {
  const World& world = stage.world();
  const std::string address = world.address(node);
  const std::string label = "Rename " + address + " to " + name;
  const bool own = world.origin(node) != Origin::Part;
  std::optional<Edit> edit;
  if (own) {
    edit = Edit::rename(address, name);
  } else if (const Location defined = world.location(node); defined.line > 0) {
    edit = Edit::rename(world.name(node), name).in(stage.relative(defined.file));
  }
  if (own && !QFileInfo::exists(qt(stage.path()))) {
    stage.edit(label, {*edit});
  } else {
    const auto run = [&](const RefactorOptions& options) {
      return diorama::renameNode(stage.scene(), address, name, options);
    };
    refactor(window, stage, {label, run, edit});
  }
  const NodeId renamed = world.find(address.substr(0, address.rfind('/') + 1) + name);
  if (stage.selection().empty() && renamed) stage.select({renamed});
}

void applyOverrides(QWidget* window, Stage& stage, NodeId node, const std::string& field) {
  const std::string address = stage.world().address(node);
  const auto run = [&](const RefactorOptions& options) {
    return applyOverride(stage.scene(), address, field, options);
  };
  refactor(window, stage,
           {"Apply " + (field.empty() ? "the overrides" : field) + " of " + address + " to its prefab", run});
}

void extractPrefab(QWidget* window, Stage& stage, NodeId node) {
  const std::string address = stage.world().address(node);
  const std::string path = askScenePath(window, "Extract as Prefab", stage.resolve(address + ".scene.json"));
  if (path.empty()) return;
  const auto run = [&](const RefactorOptions& options) {
    return diorama::extractPrefab(stage.scene(), address, path, options);
  };
  refactor(window, stage, {"Extract " + address + " as a prefab", run});
  stage.select({stage.world().find(address)});
}

void unpackPrefab(QWidget* window, Stage& stage, NodeId node) {
  const std::string address = stage.world().address(node);
  const auto run = [&](const RefactorOptions& options) {
    return unpackInstance(stage.scene(), address, options);
  };
  refactor(window, stage, {"Unpack " + address, run});
  stage.select({stage.world().find(address)});
}

void moveAsset(QWidget* window, Stage& stage, const std::string& path) {
  const QDir project(qt(stage.project()));
  const QString from = project.relativeFilePath(qt(path));
  const QString to = askText(window, "Move or Rename", "The new path, from the project's folder:", from);
  if (to.isEmpty() || to == from) return;
  const auto run = [&](const RefactorOptions& options) {
    return moveFile(stage.workspace(), path, project.filePath(to).toStdString(), options);
  };
  refactor(window, stage, {("Move " + from + " to " + to).toStdString(), run});
}

}  // namespace diorama::editor
