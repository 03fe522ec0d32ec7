#include "window/other_writers.hpp"

#include <QFileInfo>
#include <QString>
#include <QStringList>
#include <QWidget>
#include <algorithm>
#include <cstdint>
#include <diorama/merge.hpp>
#include <diorama/write_lock.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "stage/open_conflicts.hpp"

namespace diorama::editor {
namespace {

constexpr std::size_t kMostListedConflicts = 6;

using Conflicts = std::vector<Conflict>;

/// `other` names the other side, as in "on disk".
QString describeConflicts(const Conflicts& conflicts, const QString& other) {
  QString detail = "Everything else is merged either way.";
  const auto shown = [](const std::optional<Value>& value) {
    return value ? qt(value->text()).left(60) : QString("nothing");
  };
  for (const Conflict& conflict : conflicts | std::views::take(kMostListedConflicts)) {
    detail += "\n\n" + qt(conflict.address) + (conflict.field.empty() ? "" : ", " + qt(conflict.field)) +
              "\n    yours: " + shown(conflict.ours) + "\n    " + other + ": " + shown(conflict.theirs);
  }
  if (conflicts.size() > kMostListedConflicts) {
    detail += QString("\n\n… and %1 more").arg(conflicts.size() - kMostListedConflicts);
  }
  return detail;
}

bool disputesPlace(const Conflict& conflict) {
  return QStringList{"position", "eulerAngles", "rotation", "scale"}.contains(
      qt(conflict.field).section('.', 0, 0));
}

/// Nothing when the user cancels.
std::optional<OnConflict> askWhoWins(QWidget* window, const Conflicts& conflicts, const QString& other) {
  QString detail = describeConflicts(conflicts, other);
  if (std::ranges::any_of(conflicts, disputesPlace))
    detail +=
        "\n\nA place counts from the node's parent. If one version has regrouped the node, check where it "
        "stands afterwards.";
  const int answer = ask(window, "Both versions changed the same things. Which wins there?", detail,
                         {"Use Mine", "Use Theirs", "Cancel"}, 2);
  if (answer == 2) return std::nullopt;
  return answer == 0 ? OnConflict::TakeOurs : OnConflict::TakeTheirs;
}

/// The nodes whose disputed transform `merged` takes from `winner`, but puts under another parent than that
/// has. They would stand where neither side has them.
QStringList displacedByMerge(const SceneVersion& winner, const MergedScene& merged) {
  QStringList addresses;
  const auto differences = diffScenes(winner, {merged.bytes, winner.name});
  if (!differences) return addresses;
  for (const Difference& difference : *differences) {
    if (difference.kind != Difference::Kind::Moved && difference.field != "parent") continue;
    const auto isThere = [&](const Conflict& conflict) {
      return conflict.address == difference.address && disputesPlace(conflict);
    };
    if (std::ranges::any_of(merged.conflicts, isThere)) addresses << qt(difference.address);
  }
  return addresses;
}

QString describeDisplaced(const QStringList& addresses) {
  return "The two versions give " + addresses.mid(0, kMostListedConflicts).join(", ") +
         " different parents, so the values of one would be wrong under the parent of the other.";
}

std::optional<std::string> versionOf(const std::string& path) {
  Result<std::string> bytes = diskFiles()->read(path);
  return bytes ? std::optional(std::move(*bytes)) : std::nullopt;
}

/// Edits to a file with conflict markers started from our side of them.
std::string baseOfEdits(const std::string& saved) {
  return MarkedScene::sideOf(saved, MarkedScene::Side::Ours).value_or(saved);
}

enum class Outcome : std::uint8_t { Resolved, Postponed, ChangedAgain };

/// One version of a file on disk, and the unsaved edits that it meets.
class DiskChange {
 public:
  DiskChange(QWidget* window, Stage& stage, const std::string& path, bool again)
      : window_(window),
        stage_(stage),
        workspace_(stage.workspace()),
        path_(path),
        isOwn_(samePath(path, stage.path())),
        seen_(versionOf(path)),
        news_(fileName(path) + (again ? " changed on disk again" : " changed on disk")) {}

  Result<Outcome> resolve(bool saving) {
    if (isOwn_ && hasMarkers(seen_.value_or(""))) {
      if (const std::optional<MarkedFile> marked = readMarked(window_, path_)) return takeMarkers(*marked);
    }
    if (isOwn_ && stage_.conflicts() && stage_.conflicts()->untouched() && loads()) return reload();
    if (hasMarkers(workspace_.savedText(path_).value_or("")) && loads()) return leaveMarkers();
    if (workspace_.savedText(path_) == "") return askToChoose("There is a file of this name already.");
    Conflicts conflicts;
    Result<Outcome> merged = ifUnchanged([&] {
      return mergeWithDisk(workspace_, path_).map([&](Conflicts&& found) { conflicts = std::move(found); });
    });
    if (!merged && !saving && !loads()) {
      stage_.notice(news_ + " but does not load. Your edits are kept, and will be merged once it does.");
      return Outcome::Postponed;
    }
    if (!merged) return askToChoose(describe(merged.error().diagnostics));
    if (!conflicts.empty()) return askAbout(conflicts);
    if (merged == Outcome::Resolved) stage_.notice(news_ + ", and is merged with your unsaved edits.");
    return merged;
  }

 private:
  bool loads() const { return seen_ && diffScenes({}, {*seen_, path_}); }

  /// Runs `action` with no other Diorama writer in between, and only if the file is still as it was seen.
  Result<Outcome> ifUnchanged(const std::function<Result<>()>& action) const {
    const auto lock = WriteLock::acquire({path_});
    if (!lock) return fail(lock.error());
    if (versionOf(path_) != seen_) return Outcome::ChangedAgain;
    return action().map([] { return Outcome::Resolved; });
  }

  Result<Outcome> reload() {
    return ifUnchanged([&] {
      return workspace_.reload(path_).map([&] {
        if (isOwn_) stage_.setConflicts(nullptr);
      });
    });
  }

  Result<> merge(OnConflict side) {
    return mergeWithDisk(workspace_, path_, side).map([](const Conflicts& /*settled*/) {});
  }

  QStringList displacedBy(OnConflict side) const {
    const SceneVersion ours{workspace_.text(path_).value_or(""), path_};
    const SceneVersion theirs{seen_.value_or(""), path_};
    const auto merged = mergeScenes({workspace_.savedText(path_).value_or(""), path_}, ours, theirs, side);
    return merged ? displacedByMerge(side == OnConflict::TakeOurs ? ours : theirs, *merged) : QStringList();
  }

  Result<Outcome> askAbout(const Conflicts& conflicts) {
    QStringList answers{"Reload", "Later"};
    const QStringList byMine = displacedBy(OnConflict::TakeOurs);
    const QStringList byTheirs = displacedBy(OnConflict::TakeTheirs);
    if (byTheirs.isEmpty()) answers.prepend("Use Theirs");
    if (byMine.isEmpty()) answers.prepend("Use Mine");
    const QStringList displaced = byMine + byTheirs;
    QString detail = describeConflicts(conflicts, "on disk");
    if (!displaced.isEmpty()) {
      detail += "\n\n" + describeDisplaced(displaced) + " A side that would misplace a node is not offered.";
    }
    // A stage shows the conflicts of its own file, and one set of them at a time.
    if (isOwn_ && !stage_.conflicts() && displaced.isEmpty()) answers.prepend("See Both");
    const QString answer =
        answers[ask(window_, news_ + ", and some changes conflict with your unsaved edits.",
                    detail + "\n\nReload takes the whole version on disk, and Undo then brings yours back.",
                    answers, answers.size() > 4 ? 0 : static_cast<int>(answers.size()) - 1)];
    if (answer == "Later") return Outcome::Postponed;
    if (answer == "Reload") return reload();
    if (answer == "See Both") return ifUnchanged([&] { return showBoth(); });
    return ifUnchanged(
        [&] { return merge(answer == "Use Mine" ? OnConflict::TakeOurs : OnConflict::TakeTheirs); });
  }

  Result<> showBoth() {
    Result<MarkedFile> marked =
        mergeScenes({workspace_.savedText(path_).value_or(""), path_}, {stage_.scene().text(), path_},
                    {seen_.value_or(""), path_})
            .and_then([&](const MergedScene& merged) {
              return MarkedScene::parse(merged.bytes, path_).map([&](MarkedScene&& scene) {
                return MarkedFile{merged.bytes, std::move(scene)};
              });
            });
    if (!marked) return fail(marked.error());
    return merge(OnConflict::TakeOurs).map([&] {
      stage_.setConflicts(
          std::make_unique<OpenConflicts>(stage_, std::move(*marked), OpenConflicts::Source::Disk));
    });
  }

  /// For two versions that cannot be merged.
  Result<Outcome> askToChoose(const QString& reason) {
    const int answer =
        ask(window_, news_ + ", and cannot be merged with your unsaved edits.",
            reason +
                "\n\nReload takes the version on disk, and Undo then brings yours back. If you keep "
                "yours, saving replaces the other.",
            {"Reload", "Keep Mine", "Later"}, 2);
    if (answer == 2) return Outcome::Postponed;
    if (answer == 0) return reload();
    return ifUnchanged([&] {
      workspace_.keep(path_);
      return Result<>{};
    });
  }

  /// Shows our side of the markers, with the unsaved edits.
  Result<Outcome> takeMarkers(const MarkedFile& marked) {
    if (marked.bytes != seen_) return Outcome::ChangedAgain;
    return carryEdits(baseOfEdits(workspace_.savedText(path_).value_or("")),
                      marked.scene.text(MarkedScene::Side::Ours), [&](std::string text) {
                        return workspace_.setText(path_, std::move(text), "Take in the merge").map([&] {
                          workspace_.keep(path_);
                          auto conflicts =
                              std::make_unique<OpenConflicts>(stage_, marked, OpenConflicts::Source::Markers);
                          if (stage_.conflicts()) conflicts->keepSettled(*stage_.conflicts());
                          stage_.setConflicts(std::move(conflicts));
                        });
                      });
  }

  /// The merge was aborted, or settled elsewhere. The sides that were chosen here end with it.
  Result<Outcome> leaveMarkers() {
    const Result<std::string> base = isOwn_ && stage_.conflicts()
                                         ? stage_.conflicts()->withoutEdits()
                                         : workspace_.savedText(path_).map(baseOfEdits);
    if (!base) return fail(base.error());
    return carryEdits(*base, seen_.value_or(""), [&](std::string text) {
      const bool edited = text != seen_;
      return (edited ? workspace_.setText(path_, std::move(text), "Leave the merge")
                     : workspace_.reload(path_))
          .map([&] {
            workspace_.keep(path_);
            if (isOwn_) stage_.setConflicts(nullptr);
            stage_.notice(news_ + ", and has no conflict markers now." +
                          (edited ? " Your own edits are kept." : ""));
          });
    });
  }

  /// Gives `put` the text `onto`, with the edits that were made since `base`. It asks where they conflict.
  Result<Outcome> carryEdits(const std::string& base, const std::string& onto,
                             const std::function<Result<>(std::string)>& put) {
    const auto withEdits = [&](OnConflict side) -> Result<MergedScene> {
      Result<std::string> edited =
          isOwn_ && stage_.conflicts() ? stage_.conflicts()->textWithUnsavedSides() : workspace_.text(path_);
      if (!edited) return fail(edited.error());
      if (base == *edited) return MergedScene{onto, {}};
      return mergeScenes({base, path_}, {std::move(*edited), path_}, {onto, path_}, side);
    };
    Result<MergedScene> merged = withEdits(OnConflict::TakeOurs);
    if (merged && !merged->conflicts.empty()) {
      const std::optional<OnConflict> side = askWhoWins(window_, merged->conflicts, "on disk");
      if (!side) return Outcome::Postponed;
      merged = withEdits(*side);
    }
    if (!merged) return fail(merged.error());
    return ifUnchanged([&] { return put(std::move(merged->bytes)); });
  }

  QWidget* window_;
  Stage& stage_;
  Workspace& workspace_;
  const std::string& path_;
  bool isOwn_;
  std::optional<std::string> seen_;
  QString news_;
};

/// One file's recovered text, with what has changed in that file since the text was started.
Result<MergedScene> mergeRecovered(const Workspace& workspace, const UnsavedText& recovered,
                                   OnConflict side) {
  Result<std::string> present = workspace.text(recovered.path);
  if (!present) return fail(present.error());
  // A scene that is not on disk was opened as the starter, which is nobody's work.
  const bool untouched = !recovered.base || *present == baseOfEdits(*recovered.base) ||
                         *present == recovered.text ||
                         (*present == starterScene() && !QFileInfo::exists(qt(recovered.path)));
  // After a move the merge has work to do in any case: it spells the paths from the new folder.
  if (!recovered.base || (untouched && recovered.formerPath.empty())) return MergedScene{recovered.text, {}};
  return mergeScenes({baseOfEdits(*recovered.base), recovered.path, recovered.formerPath},
                     {recovered.text, recovered.path, recovered.formerPath},
                     {std::move(*present), recovered.path}, side);
}

/// With OnConflict::Mark and any conflict, it changes nothing and lists them.
Result<Conflicts> putRecovered(Workspace& workspace, const UnsavedWork& work, OnConflict side,
                               std::vector<UnsavedText>& unused) {
  unused.clear();
  // The scene goes first: it may be what uses the others.
  std::vector<UnsavedText> texts = work.texts;
  std::ranges::stable_partition(texts,
                                [&](const UnsavedText& text) { return samePath(text.path, work.scene); });
  Conflicts unresolved;
  const Result<> put = workspace.transaction("Restore unsaved work", [&]() -> Result<> {
    for (const UnsavedText& recovered : texts) {
      if (!samePath(recovered.path, work.scene) && !workspace.text(recovered.path)) {
        unused.push_back(recovered);
        continue;
      }
      // Markers would not load, so a side is taken for the time being in order to go on to the next file.
      auto merged =
          mergeRecovered(workspace, recovered, side == OnConflict::Mark ? OnConflict::TakeOurs : side);
      if (!merged) return fail(merged.error());
      if (side == OnConflict::Mark)
        unresolved.insert(unresolved.end(), merged->conflicts.begin(), merged->conflicts.end());
      if (auto set = workspace.setText(recovered.path, std::move(merged->bytes)); !set) return set;
    }
    if (!unresolved.empty()) return fail("conflict", "a side has to be chosen");
    return {};
  });
  if (!put && unresolved.empty()) return fail(put.error());
  return unresolved;
}

}  // namespace

bool resolveConflict(QWidget* window, Stage& stage, const std::string& path, bool saving) {
  for (bool again = false;; again = true) {
    const Result<Outcome> outcome = DiskChange(window, stage, path, again).resolve(saving);
    stage.sync();
    if (!outcome) showError(window, fileName(path) + " is left as it was, with your edits.", outcome.error());
    if (outcome != Outcome::ChangedAgain) return outcome == Outcome::Resolved;
  }
}

bool agreesToDropConflicts(QWidget* window, const Stage& saver, const std::string& path, const Stage* owner) {
  const bool unsettled = owner ? owner->conflicts() && owner->conflicts()->unsettled() > 0
                               : hasMarkers(saver.workspace().savedText(path).value_or(""));
  return !unsettled || ask(window, fileName(path) + " has conflicts that are not settled.",
                           "Saving keeps the side that is shown for each, and drops the other.",
                           {"Save Anyway", "Cancel"}, 1) == 0;
}

void endConflictsIfSaved(Stage& stage) {
  if (!stage.conflicts() || stage.workspace().savedText(stage.path()) != stage.scene().text()) return;
  if (stage.conflicts()->source() == OpenConflicts::Source::Markers)
    stage.notice(fileName(stage.path()) + " has no conflict markers now. `git add` tells git so.");
  stage.setConflicts(nullptr);
}

UnsavedWork followMoves(const Stage& stage, UnsavedWork work) {
  for (UnsavedText& text : work.texts) {
    // A new scene is not the file that once had its name.
    if (text.base && text.base->empty()) continue;
    if (std::string place = stage.placeOf(text.path); place != text.path)
      text.formerPath = std::exchange(text.path, std::move(place));
  }
  const bool stays = std::ranges::any_of(
      work.texts, [&](const UnsavedText& text) { return samePath(text.path, work.scene); });
  if (!stays) work.scene = stage.placeOf(work.scene);
  return work;
}

Result<Restored> restoreWork(QWidget* window, Stage& stage, const UnsavedWork& work) {
  Restored restored;
  Result<Conflicts> conflicts = putRecovered(stage.workspace(), work, OnConflict::Mark, restored.unused);
  if (conflicts && !conflicts->empty()) {
    const std::optional<OnConflict> side = askWhoWins(window, *conflicts, "in the file now");
    if (!side) return Restored{.cancelled = true};
    conflicts = putRecovered(stage.workspace(), work, *side, restored.unused);
  }
  if (!conflicts) return fail(conflicts.error());
  return restored;
}

}  // namespace diorama::editor
