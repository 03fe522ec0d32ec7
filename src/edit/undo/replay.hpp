/// Takes the files of one undo step back or forward, keeping what others have changed in them since.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "edit/workspace_state.hpp"

namespace diorama {

/// Makes the change between `from` and `to` in `current`, a text that has moved on from `from`. A field that
/// was set again since keeps its later value. Any other conflict fails with `later-work`, unless `force`
/// settles that too in favour of the later work.
Result<std::string> replayOnLaterText(const std::string& path, std::string from, std::string to,
                                      std::string current, bool force = false);

/// Worked out in full before anything changes, so that a step is played whole or not at all.
class Replay {
 public:
  /// `steps` must stay where they are until `play`. `force` is as for replayOnLaterText.
  static Result<Replay> plan(WorkspaceState& state, std::span<FileStep> steps, bool force = false);
  /// Changes the documents but not the world, and leaves the reverse of the steps in their place. Returns
  /// the files that changed.
  std::vector<SourceFile*> play();

 private:
  struct OfFile {
    FileRecord* record = nullptr;
    /// In the order of playing.
    std::vector<FileStep*> steps;
    /// The file's next text, when others have changed it and the steps' splices no longer fit.
    std::optional<std::string> merged;
    /// What is known of the disk now, if a step replaces that.
    std::optional<DiskVersion> disk;
  };

  static Result<> planMerge(OfFile& file, bool force);

  std::span<FileStep> steps_;
  std::vector<OfFile> files_;
};

}  // namespace diorama
