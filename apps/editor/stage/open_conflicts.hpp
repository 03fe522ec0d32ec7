/// The conflicts of a stage's file, while the user goes through them.
#pragma once

#include <QString>
#include <cstddef>
#include <cstdint>
#include <diorama/review.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stage/stage.hpp"

class QWidget;

namespace diorama::editor {

bool hasMarkers(const std::string& bytes);

struct MarkedFile {
  std::string bytes;
  MarkedScene scene;
};

/// Nothing unless the file has conflict markers, and is a scene with either side of them.
std::optional<MarkedFile> readMarked(QWidget* window, const std::string& path);
/// As openGame, with our side of the markers as an unsaved edit of the file.
Result<OpenedGame> openMarked(QWidget* window, const Launch& launch, const std::string& path,
                              const MarkedFile& marked);

/// The side that a conflict shows is read from the scene's text, so it follows undo and edits by hand.
class OpenConflicts {
 public:
  using Side = MarkedScene::Side;
  /// Markers in the file, or unsaved edits against a change on disk.
  enum class Source : std::uint8_t { Markers, Disk };

  OpenConflicts(Stage& stage, MarkedFile marked, Source source);

  /// The two sides and what is settled, for a recovery file.
  Value record() const;
  /// Brings a record back into a stage that has its text again. If the stage has conflicts from markers by
  /// now, those stay, and the ones that were settled are so again.
  static void recover(Stage& stage, const Value& record);

  Source source() const { return source_; }
  std::size_t size() const { return marked_.conflicts().size(); }
  const std::vector<Difference>& differences(std::size_t conflict) const {
    return marked_.conflicts()[conflict];
  }
  /// What the conflict is about, such as "lamp1 scale".
  QString subject(std::size_t conflict) const;
  /// Those of its nodes that exist now.
  std::vector<NodeId> nodes(std::size_t conflict) const;

  /// Nothing where the user has written something else.
  std::optional<Side> shown(std::size_t conflict) const;
  /// One undo step, unless that side is shown already.
  void show(std::size_t conflict, Side side);
  /// Accepts what is shown. It stays settled for as long as that is shown.
  void settle(std::size_t conflict);
  /// Shows one side of all that are not settled, as one undo step, and settles them. One that shows
  /// neither side is settled as it was edited. If any is refused, nothing changes.
  void settleRest(Side side);
  /// Keeps what was settled in an earlier reading of the file, wherever the two sides are still the same.
  void keepSettled(const OpenConflicts& earlier);
  bool isSettled(std::size_t conflict) const;
  std::size_t unsettled() const;
  /// The file's markers hold all that the stage does, so closing it loses nothing.
  bool untouched() const;
  /// Our side of an open conflict is in no file, so closing the stage loses it, whichever side is shown.
  bool holdsUnsavedSide() const { return source_ == Source::Disk && unsettled() > 0; }
  /// The scene's text, with our side of each such conflict in place of theirs.
  std::string textWithUnsavedSides() const;
  /// The scene with the sides that are shown, and none of the user's own edits.
  Result<std::string> withoutEdits() const;
  /// An error for each conflict that is not settled.
  Diagnostics problems() const;

 private:
  Result<> take(std::size_t conflict, Side side);
  /// For a conflict that shows neither side: fails unless that is because the user gave it another value.
  Result<> checkTyped(std::size_t conflict, Side side) const;

  Stage& stage_;
  std::string markedBytes_;
  MarkedScene marked_;
  Source source_;
  std::map<std::size_t, std::optional<Side>> accepted_;
  /// As of that version of the workspace.
  mutable std::vector<std::optional<Side>> shown_;
  mutable std::optional<std::uint64_t> version_;
};

}  // namespace diorama::editor
