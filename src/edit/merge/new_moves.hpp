/// The files that one branch moved, from the record of moves in its project file.
#pragma once

#include <diorama/files.hpp>
#include <string>
#include <vector>

#include "assets/project/move_records.hpp"

namespace diorama::merging {

class NewMoves {
 public:
  NewMoves() = default;
  /// The moves that `side` records and `base` does not. `side` must outlive this.
  NewMoves(std::string root, const FileSource& base, const FileSource& side);

  bool empty() const { return origins_.empty(); }
  /// Where the side has the file that the base has at `path`; `path` itself if it did not move.
  std::string follow(const std::string& path) const;
  /// The paths that files and folders were moved from.
  const std::vector<std::string>& origins() const { return origins_; }

 private:
  std::string root_;
  const FileSource* side_ = nullptr;
  MoveRecords records_{Value()};
  std::vector<std::string> origins_;
};

}  // namespace diorama::merging
