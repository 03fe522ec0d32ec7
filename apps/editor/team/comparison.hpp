/// A stage, compared with the last commit of its repository.
#pragma once

#include <cstdint>
#include <diorama/review.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stage/stage.hpp"

class QWidget;

namespace diorama::editor {

class Comparison {
 public:
  /// The differences in one file: the scene's own, or a prefab's.
  struct FileChanges {
    std::string path;
    std::vector<Difference> differences;
  };

  /// Compares again if the stage or the last commit has changed. Says whether it did.
  Result<bool> update(QWidget* window, const Launch& launch, const Stage& stage);
  bool isBehind(const Stage& stage) const { return version_ != stage.workspace().version(); }
  /// Whether cells have come or gone since.
  bool hasOtherCells(const Stage& stage) const {
    return cellsVersion_ != stage.world().streaming().version();
  }
  /// How many cells were not loaded, so that their files were not compared.
  std::size_t cellsLeftOut() const { return cellsLeftOut_; }
  /// Comparing took too long to be repeated after every edit.
  bool isSlow() const { return slow_; }

  const Commit& commit() const { return commit_; }
  const NodeChanges& nodes() const { return nodes_; }
  /// Whether `nodes` lacks outlines, because there were too many to draw in every frame.
  bool lacksOutlines() const { return lacksOutlines_; }
  /// The scene's own file comes first. Files with no differences are left out.
  const std::vector<FileChanges>& files() const { return files_; }

 private:
  Result<> openCommitted(QWidget* window, Launch launch, const Stage& stage);
  void loadSameCells(World& now);
  void compare(const Stage& stage);

  Commit commit_;
  /// The scene as it was in that commit.
  std::unique_ptr<Game> before_;
  std::optional<std::uint64_t> version_;
  std::uint64_t cellsVersion_ = 0;
  std::size_t cellsLeftOut_ = 0;
  NodeChanges nodes_;
  std::vector<FileChanges> files_;
  bool slow_ = false;
  bool lacksOutlines_ = false;
};

}  // namespace diorama::editor
