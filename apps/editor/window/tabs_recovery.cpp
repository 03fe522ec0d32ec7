// Offers the work that a killed editor left, and opens tabs for it.
#include <QDateTime>
#include <QFileInfo>
#include <QLocale>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "stage/open_conflicts.hpp"
#include "window/other_writers.hpp"
#include "window/tabs.hpp"

namespace diorama::editor {

Result<> Tabs::openFor(UnsavedWork& work) {
  const int index = indexOf(work.scene);
  if (QFileInfo::exists(qt(work.scene)) || (index >= 0 && !hasUnsavedEdits(index))) return open(work.scene);
  if (index < 0) return create(work.scene);
  // Two editors gave their new scenes the same name, so this one gets a tab and a name of its own.
  return create().map([&] {
    for (UnsavedText& text : work.texts) {
      if (samePath(text.path, work.scene)) text.path = current().path();
    }
    work.scene = current().path();
  });
}

Result<bool> Tabs::restore(const UnsavedWork& work) {
  std::vector<UnsavedWork> pending{work};
  while (!pending.empty()) {
    UnsavedWork next = std::move(pending.back());
    pending.pop_back();
    const Result<Restored> restored =
        openFor(next).and_then([&] { return restoreWork(this, current(), next); });
    if (!restored) return fail(restored.error());
    if (restored->cancelled) return false;
    current().sync();
    OpenConflicts::recover(current(), next.conflicts);
    tabs_.at(currentIndex())->recovery->flush();
    for (const UnsavedText& text : restored->unused)
      pending.push_back({work.record, text.path, work.time, {text}});
  }
  return true;
}

void Tabs::offerRecovery() {
  for (const UnsavedWork& work : Recovery::abandoned()) {
    QString detail = "The editor ended before it was saved, on " +
                     QLocale().toString(work.time, QLocale::ShortFormat) +
                     ". Restoring it is a step that you can undo.\n\n" + qt(work.scene);
    if (QFileInfo(qt(work.scene)).lastModified() > work.time) {
      detail += work.texts.front().base ? "\nThat file has changed since; both changes are kept."
                                        : "\nThat file has changed since, and this would replace it.";
    }
    const int answer = ask(this, "Restore unsaved work on " + fileName(work.scene) + "?", detail,
                           {"Restore", "Discard", "Later"});
    if (answer == 0) {
      const auto restored = restore(followMoves(current(), work));
      current().sync();
      if (!restored) {
        showError(this, "The work could not be restored. The next start offers it again, from " + work.record,
                  restored.error());
        continue;
      }
      if (!*restored) continue;
    }
    if (answer != 2) Recovery::discard(work);
  }
}

}  // namespace diorama::editor
