/// Undoes or redoes one step in its files, keeping what other writers have changed in them since.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "edit/workspace_state.hpp"

namespace diorama {

/// Applies the change from `from` to `to` onto `current`, a later version of `from`. A field that was set
/// again since keeps its later value. Any other conflict fails with `later-work`, unless `force` is set; then
/// the later work wins.
Result<std::string> replayOnLaterText(const std::string& path, std::string from, std::string to,
                                      std::string current, bool force = false);

/// An undo or redo that is planned in full before anything changes, so that it is played whole or not at all.
class Replay {
 public:
  /// `steps` must stay where they are until `play`. `force` is as for replayOnLaterText.
  static Result<Replay> plan(WorkspaceState& state, std::span<FileStep> steps, bool force = false);
  /// Changes the documents but not the world, and replaces each step by its reverse. Returns the changed
  /// files.
  std::vector<SourceFile*> play();

 private:
  struct OfFile {
    FileRecord* record = nullptr;
    /// The file's steps, in the order in which they are played.
    std::vector<FileStep*> steps;
    /// The file's next text, if other writers have changed it so that the steps' splices no longer fit.
    std::optional<std::string> merged;
    /// The version on disk as known now, kept if a step is about to replace it.
    std::optional<DiskVersion> disk;
  };

  static Result<> planMerge(OfFile& file, bool force);

  std::span<FileStep> steps_;
  std::vector<OfFile> files_;
};

}  // namespace diorama
