/// The open scenes, one a tab, and all that keeps their edits from being lost. There is always one.
#pragma once

#include <QString>
#include <QStringList>
#include <QTabBar>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/long_work.hpp"
#include "stage/disk_watch.hpp"
#include "stage/recovery.hpp"
#include "stage/stage.hpp"

namespace diorama::editor {

class Tabs : public QTabBar {
 public:
  explicit Tabs(Launch launch);
  ~Tabs() override;

  Stage& current() const { return *tabs_.at(currentIndex())->stage; }
  /// The current scene's name, with a mark if it has unsaved edits.
  QString title() const { return titleOf(currentIndex()); }

  const Launch& launch() const { return launch_; }
  bool isOpen(const std::string& path) const { return indexOf(path) >= 0; }
  /// Turns to the scene if it is open already. One with conflict markers opens with our side of them.
  Result<> open(const std::string& path);
  /// The same, but a failure is shown to the user.
  void openOrExplain(const std::string& path);
  /// For a first scene that does not load: a blank one lists the errors, and gives way once the file is
  /// mended.
  Result<> standIn(const std::string& path, const Error& error);
  /// A starter scene that is not on disk yet. With no path, saving it asks for one.
  Result<> create(const std::string& path = {});
  /// These are false when the user cancelled, or when it failed and the user was told.
  bool save(int index);
  bool saveAs(int index);
  bool closeTab(int index);
  /// Asks about each scene with unsaved edits.
  bool mayCloseAll();
  /// Offers what an editor that was killed had not saved.
  void offerRecovery();

  static QStringList recentFiles();

  Signal<Stage&> turned;
  /// A tab is about to be checked for unsaved edits, so whatever is being typed must reach its scene.
  Signal<> closeWanted;
  Signal<const Stage&> closing;
  /// The current stage takes the place of this one, which closes next.
  Signal<const Stage&> savedAs;
  Signal<> titleChanged;

 private:
  struct Tab {
    std::unique_ptr<Stage> stage;
    std::unique_ptr<DiskWatch> watch;
    std::unique_ptr<Recovery> recovery;
    std::vector<Subscription> subscriptions;
    /// Its name is a stand-in.
    bool untitled = false;
    /// The scene that it stands in for, and that file's stamp when it was last tried.
    std::string awaited;
    QString stamp;
  };

  Result<> add(const std::string& path, const std::optional<std::string>& text, bool untitled);
  void retryAwaited();
  void dropEdits(int index);
  void discard(int index);
  int indexOf(const std::string& path) const;
  QStringList unsavedNames(int index) const;
  bool hasUnsavedEdits(int index) const { return !unsavedNames(index).isEmpty(); }
  /// Asks about them all before it saves any.
  bool mayClose(const std::vector<int>& indices);
  QString titleOf(int index) const;
  void showTitles();
  /// As resolveConflict.
  bool settle(Stage& stage, const std::string& path, bool saving);
  /// Asks before a save of this stage drops the other side of a conflict that is not settled.
  bool maySaveOverConflicts(const Stage& stage);
  /// Goes on with a save that met a file which was moved: the tab's own, or a prefab. The edits are merged
  /// into the file at its new place, whose tab takes over from any that the old path has.
  bool saveAfterMove(int index, const std::string& path);
  /// Whether another tab shows the unsaved edits of this tab's file, as a scene does those of its prefabs.
  bool sharesEdits(int index) const;
  /// Opens the work's scene, and a tab for each other file of the work that the scene no longer uses. False
  /// when the user cancels.
  Result<bool> restore(const UnsavedWork& work);
  /// Turns to a tab for the work's scene, and renames the work if that tab needs another name.
  Result<> openFor(UnsavedWork& work);

  Launch launch_;
  std::vector<std::unique_ptr<Tab>> tabs_;
  /// The stage that `turned` last told of.
  const Stage* turnedTo_ = nullptr;
  /// The stamp of each file whose conflict the user left for later. Only a save or a newer change asks again.
  std::map<std::string, QString> postponed_;
  Delay retrySoon_{500, [this] { retryAwaited(); }};
};

}  // namespace diorama::editor
