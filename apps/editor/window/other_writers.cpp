#include "window/other_writers.hpp"

#include <QFileInfo>
#include <QString>
#include <QWidget>
#include <algorithm>
#include <diorama/merge.hpp>
#include <diorama/write_lock.hpp>
#include <functional>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "base/dialogs.hpp"

namespace diorama::editor {
namespace {

constexpr std::size_t kMostListedConflicts = 6;

using Conflicts = std::vector<Conflict>;

/// Nothing when the user cancels. `other` names the other side, as in "on disk".
std::optional<OnConflict> askWhoWins(QWidget* window, const Conflicts& conflicts, const QString& other) {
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
  const int answer = ask(window, "Both versions changed the same things. Which wins there?", detail,
                         {"Use Mine", "Use Theirs", "Cancel"}, 2);
  if (answer == 2) return std::nullopt;
  return answer == 0 ? OnConflict::TakeOurs : OnConflict::TakeTheirs;
}

std::optional<std::string> versionOf(const std::string& path) {
  Result<std::string> bytes = diskFiles()->read(path);
  return bytes ? std::optional(std::move(*bytes)) : std::nullopt;
}

/// Runs `action` with no other Diorama writer in between, and only if the file still holds `seen`. Says
/// whether it did.
Result<bool> ifUnchanged(const std::string& path, const std::optional<std::string>& seen,
                         const std::function<Result<>()>& action) {
  const auto lock = WriteLock::acquire({path});
  if (!lock) return fail(lock.error());
  if (versionOf(path) != seen) return false;
  return action().map([] { return true; });
}

/// One file's recovered text, with what has changed in that file since the text was started.
Result<MergedScene> mergeRecovered(const Workspace& workspace, const UnsavedText& recovered,
                                   OnConflict side) {
  Result<std::string> present = workspace.text(recovered.path);
  if (!present) return fail(present.error());
  // A scene that is not on disk was opened as the starter, which is nobody's work.
  const bool untouched = !recovered.base || *present == *recovered.base || *present == recovered.text ||
                         (*present == starterScene() && !QFileInfo::exists(qt(recovered.path)));
  // After a move the merge has work to do in any case: it spells the paths from the new folder.
  if (!recovered.base || (untouched && recovered.formerPath.empty())) return MergedScene{recovered.text, {}};
  return mergeScenes({*recovered.base, recovered.path, recovered.formerPath},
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

bool resolveConflict(QWidget* window, Stage& stage, const std::string& path) {
  enum Answer { kMerge, kReload, kKeep, kLater };
  Workspace& workspace = stage.workspace();
  QString reason = " changed on disk, and has unsaved edits here.";
  for (;;) {
    const std::optional<std::string> seen = versionOf(path);
    const int answer =
        ask(window, fileName(path) + reason,
            "Merge keeps both changes. Reload takes the version on disk, and Undo then brings yours "
            "back. If you keep yours, saving replaces the other.",
            {"Merge", "Reload", "Keep Mine", "Later"});
    if (answer == kLater) return false;
    Conflicts conflicts;
    const auto merge = [&](OnConflict side) {
      return mergeWithDisk(workspace, path, side).map([&](Conflicts&& found) {
        conflicts = std::move(found);
      });
    };
    Result<bool> resolved = ifUnchanged(path, seen, [&]() -> Result<> {
      if (answer == kMerge) return merge(OnConflict::Mark);
      if (answer == kReload) return workspace.reload(path);
      workspace.keep(path);
      return {};
    });
    if (resolved && !conflicts.empty()) {
      const std::optional<OnConflict> side = askWhoWins(window, conflicts, "on disk");
      if (!side) continue;
      resolved = ifUnchanged(path, seen, [&] { return merge(*side); });
    }
    stage.sync();
    if (!resolved)
      showError(window, fileName(path) + " is left as it was, with your edits.", resolved.error());
    if (!resolved || *resolved) return resolved.has_value();
    reason = " changed on disk again in the meantime.";
  }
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
