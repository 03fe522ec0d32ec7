/// One open scene as the editor holds it: its game, its selection, and who hears of changes to them.
#pragma once

#include <QElapsedTimer>
#include <QString>
#include <cstdint>
#include <diorama/game.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/long_work.hpp"
#include "base/signal.hpp"
#include "stage/display.hpp"
#include "stage/launch.hpp"
#include "stage/stage_cells.hpp"
#include "stage/vicinity.hpp"

namespace diorama::editor {

class OpenConflicts;
class Surroundings;

/// All that changed since the listeners last heard.
struct StageChanges {
  /// Nodes came, went, were renamed or changed places.
  bool hierarchy = false;
  /// A text or the history changed.
  bool edited = false;
  /// It comes from a frame of play.
  bool frame = false;
};

/// Where an edit goes while a choice of a variant set is being edited.
enum class Reach : std::uint8_t { EditedChoice, EveryChoice };

class Stage {
 public:
  explicit Stage(OpenedGame opened);
  ~Stage();

  Game& game() const { return *game_; }
  World& world() const { return game_->world(); }
  Workspace& workspace() const { return game_->workspace(); }
  Scene scene() const { return workspace().scene(); }
  /// The file that is being edited, also while play has gone on to another level.
  std::string path() const { return game_->leftFirstLevel() ? editedPath_ : scene().path(); }
  const std::string& project() const { return project_; }
  /// The scene's arguments from the command line, by name.
  const Value& launchArguments() const { return launchArguments_; }
  /// A path as the scene's file would spell it, and back.
  std::string relative(const std::string& path) const;
  std::string resolve(const std::string& path) const;
  /// Where a file is now. That is `path` itself, unless its project records that it was moved from there.
  std::string placeOf(const std::string& path) const;

  // The selection, oldest first. It holds no dead or generated node.

  const std::vector<NodeId>& selection() const { return selection_; }
  bool isSelected(NodeId node) const { return selected_.contains(node); }
  /// The node selected last, or null.
  NodeId primary() const { return selection_.empty() ? NodeId{} : selection_.back(); }
  /// The selection without the nodes that have a selected ancestor.
  std::vector<NodeId> topmost() const;
  /// A generated node stands for its host, and one of the surroundings for none.
  void select(const std::vector<NodeId>& nodes);
  void toggle(NodeId node);
  NodeId hostOf(NodeId node) const;

  /// Gives the next node that the user clicks to `receiver`, in place of selecting it. Null cancels.
  void awaitPick(std::function<void(NodeId)> receiver);
  bool picking() const { return static_cast<bool>(receiver_); }
  /// False when nobody waits for one.
  bool deliverPick(NodeId node);

  // Edits. One that fails changes nothing, and is told to the user.

  /// As Scene::edit, for the body of a `change`. It tells the user of the edit's warnings.
  Result<Edited> apply(const Edit& edit, Reach reach = Reach::EditedChoice);
  /// Whatever `body` edits is one undo step.
  bool change(const std::string& label, const std::function<Result<>()>& body);
  /// The same for a list. Returns the nodes that the edits made or changed; nothing on failure.
  std::optional<std::vector<NodeId>> edit(const std::string& label, const std::vector<Edit>& edits,
                                          Reach reach = Reach::EditedChoice);
  /// The changes between these two are one undo step, or none.
  void beginGesture(const std::string& label);
  void endGesture(bool keep);
  bool inGesture() const { return workspace().inTransaction(); }
  /// Shows the outcome of a call that was made on the library directly.
  bool report(const Result<>& outcome);
  /// Runs generators and tells the listeners, if anything changed.
  void sync();

  // Play

  bool playing() const { return game_->mode() == Mode::Play; }
  void setPlaying(bool playing);
  /// Stops play if that has gone on to another level, so that the scene is the file that is being edited.
  void returnToEdited();
  void setPaused(bool paused);
  /// Pauses, and plays one frame.
  void stepOnce();
  /// Notes that the editor has laid play's value of a field back over an edit, where it would hide an undo.
  void notePlayValue(NodeId node, const std::string& field) { playValues_.emplace(node, field); }
  /// The fields that were noted since play began or this was last called.
  std::set<std::pair<NodeId, std::string>> takePlayValues() { return std::exchange(playValues_, {}); }

  /// Reloads what changed on disk.
  void refresh();
  /// Lists why another file did not open, until that file changes.
  void listFailure(const Error& error);
  /// Lists the errors or the warnings of a refactoring, in place of the last one's. Each stands until its
  /// file changes on disk; an error in the scene's own file also goes with the next edit.
  void listRefactoring(const Diagnostics& problems);
  /// Errors first. They include why a plugin or a changed file did not load.
  Diagnostics problems() const;
  /// The files whose changes on disk matter: those in use, and those that a refactoring found fault with.
  std::vector<std::string> watchedFiles() const;

  /// The scene that is shown around this one while it is edited as a prefab in its place.
  Surroundings& surroundings() const { return *surroundings_; }
  /// The conflicts of the scene's file that the user is going through; null when there are none.
  OpenConflicts* conflicts() const { return conflicts_.get(); }
  void setConflicts(std::unique_ptr<OpenConflicts> conflicts);

  StageCells& cells() const { return *cells_; }

  /// Where the tools work.
  Vicinity vicinity() const { return {world(), workOrigin_}; }
  /// Moves that to a point of the world. It stays during a gesture, which holds points that are measured from
  /// it.
  void workNear(DVec3 point);

  Display display;

  Signal<const StageChanges&> changed;
  Signal<> selectionChanged;
  /// Play, pause or picking began or ended.
  Signal<> modeChanged;
  /// The problems or the list of files may differ. It follows a run of changes, once they pause.
  Signal<> becameIdle;
  /// Something to tell the user.
  Signal<const QString&> notice;
  /// The user has asked to see the list of problems.
  Signal<> problemsWanted;
  /// Conflicts came, went or were settled.
  Signal<> conflictsChanged;
  /// A file changed on disk while it has unsaved edits, or the scene's own file gained conflict markers.
  Signal<const std::string&> conflict;

 private:
  void announce(StageChanges changes);
  void tick();
  /// Keeps the cells loaded that hold selected or hidden nodes.
  void keepCellsInUse();

  std::unique_ptr<Game> game_;
  DVec3 workOrigin_{0};
  std::string project_;
  std::string editedPath_;
  std::unique_ptr<Surroundings> surroundings_;
  std::unique_ptr<OpenConflicts> conflicts_;
  std::unique_ptr<StageCells> cells_;

  Value launchArguments_;
  Diagnostics pluginProblems_;
  /// Each with the stamp that its file had.
  std::vector<std::pair<Diagnostic, QString>> reloadProblems_;
  std::vector<std::pair<Diagnostic, QString>> refactoringProblems_;
  std::vector<NodeId> selection_;
  std::unordered_set<NodeId> selected_;
  std::function<void(NodeId)> receiver_;
  std::set<std::pair<NodeId, std::string>> playValues_;
  ChangeCursor cursor_;
  std::uint64_t version_ = 0;
  std::uint64_t diagnosticsVersion_ = 0;
  std::uint64_t cellsVersion_ = 0;
  QElapsedTimer clock_;
  Delay syncSoon_;
  Delay nextTick_;
  Delay idleSoon_;
  Subscription edits_;
  Subscription displayChanges_;
};

}  // namespace diorama::editor
