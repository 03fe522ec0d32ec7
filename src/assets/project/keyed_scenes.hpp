#pragma once

#include <diorama/files.hpp>
#include <mutex>
#include <optional>
#include <string>

#include "assets/project/guids.hpp"

namespace diorama {

/// Converts keyed assets to scene text, reusing one search of the project for all of them.
class KeyedScenes {
 public:
  /// A GUID that no file has becomes a path that reads as `missing-file`, so the rest of the scene loads.
  Result<std::string> text(std::string bytes, const std::string& path, const FileSource& files,
                           const std::string& root);
  /// Discards the search. Call it when files may have been added, removed or moved.
  void forget();

 private:
  std::mutex mutex_;
  std::optional<ProjectGuids> guids_;
};

}  // namespace diorama
