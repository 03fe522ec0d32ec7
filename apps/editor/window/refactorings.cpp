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
#include "stage/asset_files.hpp"
#include "stage/choice_editing.hpp"
#include "stage/computed_fields.hpp"
#include "stage/open_conflicts.hpp"
#include "stage/side_effects.hpp"

namespace diorama::editor {
namespace {

using Refactoring = std::function<Result<Refactored>(const RefactorOptions&)>;

constexpr std::size_t kMostListedFiles = 12;

/// One refactoring, as the user asked for it.
struct Request {
  std::string label;
  Refactoring run;
  /// The same as an edit, for when only the scene's own file changes. It is cheaper than replacing the text.
  std::optional<Edit> inPlace{};
  bool skipUnreadable = false;
  /// Whether it writes values over those that files have, which may be formulas.
  bool overwrites = false;
};

Result<Refactored> attempt(QWidget* window, const Request& request, bool dryRun) {
  Result<Refactored> done;
  runLongWork(window, qt(request.label) + "…",
              [&] { done = request.run({.dryRun = dryRun, .skipUnreadable = request.skipUnreadable}); });
  return done;
}

/// Adds a line for each formula of `before` in whose place `after` has something else.
void listReplacedFormulas(const std::string& field, const Value& before, const Value& after,
                          QStringList& lines) {
  const std::string formula = after.isNull() || before == after ? "" : formulaOf(before);
  if (formula.empty()) return;
  if (before.isArray() && after.isArray()) {
    for (std::size_t i = 0; i < before.size(); ++i)
      listReplacedFormulas(innerField(field, std::to_string(i)), before[i], after[i], lines);
  } else if (before.isObject() && after.isObject() && !before.members().front().first.starts_with('$')) {
    for (const auto& [key, member] : before.members())
      listReplacedFormulas(field.empty() ? key : innerField(field, key), member, after[key], lines);
  } else {
    lines << QString("%1: %2 becomes %3").arg(qt(field), qt(formula), qt(after.text()).left(60));
  }
}

QStringList replacedFormulas(const Refactored& plan) {
  QStringList lines;
  for (const FileChange& file : plan.files) {
    if (!file.before || !file.after) continue;
    // A large scene is not worth parsing twice unless it has a formula.
    if (file.before->find("$param") == std::string::npos && file.before->find("$expr") == std::string::npos)
      continue;
    listReplacedFormulas("", Value::parse(*file.before).value_or(Value()),
                         Value::parse(*file.after).value_or(Value()), lines);
  }
  return lines;
}

bool agreesToWrite(QWidget* window, const Stage& stage, const Request& request, const Refactored& plan) {
  QString detail = "These files are written now, with any unsaved edits. Undo writes them back.\n";
  for (const FileChange& file : plan.files | std::views::take(kMostListedFiles)) {
    detail += "\n" + qt(stage.relative(file.path));
    if (!file.movedTo.empty()) detail += " → " + qt(stage.relative(file.movedTo));
  }
  if (plan.files.size() > kMostListedFiles)
    detail += QString("\n… and %1 more").arg(plan.files.size() - kMostListedFiles);
  if (const QStringList lost = request.overwrites ? replacedFormulas(plan) : QStringList(); !lost.isEmpty())
    detail += "\n\nThese formulas are replaced, for every instance:\n" + firstLines(lost);
  if (!plan.warnings.empty()) detail += "\n\n" + describe(plan.warnings);
  return ask(window, qt(request.label) + "?", detail, {"Write Files", "Cancel"}) == 0;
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
    Result<> edited =
        request.inPlace
            ? stage.scene().edit(*request.inPlace, {.label = request.label}).map([](const Edited&) {})
            : stage.workspace().setText(file.path, std::move(*file.after), request.label);
    if (!edited) return edited;
  } else {
    const auto isScenes = [&](const FileChange& file) { return samePath(file.path, stage.path()); };
    if (stage.conflicts() != nullptr && stage.conflicts()->unsettled() > 0 &&
        std::ranges::any_of(done->files, isScenes))
      return fail(
          "conflict",
          "this would write the scene, and drop the other side of its open conflicts; settle them first",
          {stage.path()});
    if (!agreesToWrite(window, stage, request, *done)) return {};
    // It is planned again, from the files as they are after the dialog.
    stage.refresh();
    done = attempt(window, request, false);
    if (!done) return fail(done.error());
  }
  stage.sync();
  showWarnings(stage, done->warnings);
  return {};
}

/// Lists why a refactoring was refused, and offers the ways to go on. True when it is to be tried again.
bool explainRefusal(QWidget* window, Stage& stage, Request& request, const Error& error) {
  Diagnostics problems = error.diagnostics;
  // This last error only says that the files before it could be passed over, in the command line's words.
  const bool skippable = problems.size() > 1 && problems.back().code == "not-searched";
  if (skippable) problems.pop_back();
  stage.sync();
  stage.listRefactoring(problems);

  QString detail = describe(problems);
  QStringList answers{"Show Problems", "Close"};
  if (skippable) {
    detail +=
        "\n\nWhat cannot be read may hold paths or addresses that have to follow. Mend it and try again, or "
        "skip it and leave it as it is.";
    answers = QStringList{"Try Again", "Skip Unreadable"} + answers;
  } else if (error.first().code == "changed-on-disk") {
    answers.prepend("Try Again");
  }
  const QString answer = answers[ask(window, qt(request.label) + ": nothing was changed.", detail, answers)];
  if (answer == "Show Problems") stage.problemsWanted();
  if (answer == "Skip Unreadable") request.skipUnreadable = true;
  return answer == "Try Again" || answer == "Skip Unreadable";
}

void refactor(QWidget* window, Stage& stage, Request request) {
  Result<> done = planAndRun(window, stage, request);
  while (!done && explainRefusal(window, stage, request, done.error())) {
    stage.refresh();
    done = planAndRun(window, stage, request);
  }
}

void extractTo(QWidget* window, Stage& stage, NodeId node, const char* title, const std::string& noun) {
  const std::string address = stage.world().address(node);
  const std::string path = askScenePath(window, title, stage.resolve(address + ".scene.json"));
  if (path.empty()) return;
  const auto run = [&](const RefactorOptions& options) {
    return diorama::extractPrefab(stage.scene(), address, path, options);
  };
  refactor(window, stage, {"Extract " + address + " as a " + noun, run});
  stage.select({stage.world().find(address)});
}

}  // namespace

void renameNode(QWidget* window, Stage& stage, NodeId node, const std::string& name) {
  const World& world = stage.world();
  const std::string address = world.address(node);
  const std::string label = "Rename " + address + " to " + name;
  const bool own = world.origin(node) != Origin::Part;
  const Edit edit = Edit::rename(address, name);
  if (own && !QFileInfo::exists(qt(stage.path()))) {
    stage.edit(label, {edit});
  } else {
    const auto run = [&](const RefactorOptions& options) {
      return diorama::renameNode(stage.scene(), address, name, options);
    };
    refactor(window, stage, {label, run, own ? std::optional(edit) : std::nullopt});
  }
  const NodeId renamed = world.find(address.substr(0, address.rfind('/') + 1) + name);
  if (stage.selection().empty() && renamed) stage.select({renamed});
}

void applyOverrides(QWidget* window, Stage& stage, NodeId node, const std::string& field) {
  const std::string address = stage.world().address(node);
  const auto run = [&](const RefactorOptions& options) {
    return applyOverride(stage.scene(), address, field, options);
  };
  refactor(
      window, stage,
      {.label = "Apply " + (field.empty() ? "the overrides" : field) + " of " + address + " to its prefab",
       .run = run,
       .overwrites = true});
}

void extractPrefab(QWidget* window, Stage& stage, NodeId node) {
  extractTo(window, stage, node, "Extract as Prefab", "prefab");
}

void unpackPrefab(QWidget* window, Stage& stage, NodeId node) {
  const std::string address = stage.world().address(node);
  if (const ChoiceEditing* editing = ChoiceEditing::on(stage);
      editing != nullptr && !editing->adds(node) &&
      ask(window, "Unpack " + qt(address) + " for every choice?",
          "An instance cannot be unpacked in " + qt(editing->choice) + " alone.", {"Unpack", "Cancel"},
          1) != 0) {
    return;
  }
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
  moveAssetTo(window, stage, path, project.filePath(to).toStdString());
}

void renameAsset(QWidget* window, Stage& stage, const std::string& path) {
  const QFileInfo file(qt(path));
  const QString ending = file.isDir() ? QString() : assetEnding(file.fileName());
  const QString old = file.fileName().chopped(ending.size());
  QString name = askText(window, "Rename", "The new name of " + file.fileName() + ":", old);
  if (name.endsWith(ending)) name.chop(ending.size());
  if (name.isEmpty() || name == old) return;
  const QString to = file.dir().filePath(name + ending);
  // A move to a folder that exists would go inside it.
  if (QFileInfo::exists(to)) return stage.notice(name + ending + " exists already. Choose another name.");
  moveAssetTo(window, stage, path, to.toStdString());
}

void moveAssetTo(QWidget* window, Stage& stage, const std::string& from, const std::string& to) {
  const QDir project(qt(stage.project()));
  const auto run = [&](const RefactorOptions& options) {
    return moveFile(stage.workspace(), from, to, options);
  };
  const QString label =
      "Move " + project.relativeFilePath(qt(from)) + " to " + project.relativeFilePath(qt(to));
  refactor(window, stage, {label.toStdString(), run});
}

void applyOverridesTo(QWidget* window, Stage& stage, const std::string& address, const std::string& field,
                      const std::string& prefab) {
  const auto run = [&](const RefactorOptions& options) {
    return applyOverrideTo(stage.scene(), address, prefab, field, options);
  };
  refactor(window, stage,
           {.label = "Apply " + (field.empty() ? "the overrides" : field) + " of " + address + " to " +
                     fileName(prefab).toStdString(),
            .run = run,
            .overwrites = true});
}

void exposeAsParameter(QWidget* window, Stage& stage, NodeId node, const std::string& field) {
  const std::string address = stage.world().address(node);
  const std::string name =
      askText(window, "Expose as Parameter",
              "The name by which each instance of this scene sets it:", qt(field).section('.', -1))
          .toStdString();
  if (name.empty()) return;
  const auto run = [&](const RefactorOptions& options) {
    return exposeField(stage.scene(), address, field, name, options);
  };
  refactor(window, stage, {"Expose " + field + " of " + address + " as " + name, run});
}

void renameDeclared(QWidget* window, Stage& stage, const std::string& name, const std::string& choice) {
  const std::string& old = choice.empty() ? name : choice;
  const std::string to = askText(window, "Rename", "The new name:", qt(old)).toStdString();
  if (to.empty() || to == old) return;
  const auto run = [&](const RefactorOptions& options) {
    return choice.empty() ? renameParameter(stage.scene(), name, to, options)
                          : renameChoice(stage.scene(), name, choice, to, options);
  };
  refactor(window, stage, {"Rename " + old + " to " + to, run});
}

void makeVariantOf(QWidget* window, Stage& stage, NodeId instance) {
  if (stage.scene().settings()["diorama"].asNumber(1) < 2) {
    return stage.notice(
        "This scene has format version 1, which has no variants. Raise it with `diorama upgrade`.");
  }
  extractTo(window, stage, instance, "Create Variant", "variant");
}

}  // namespace diorama::editor
