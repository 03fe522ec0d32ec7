#pragma once

#include <diorama/files.hpp>
#include <mutex>
#include <optional>
#include <string>

#include "assets/project/guids.hpp"

namespace diorama {

/// Turns keyed assets into scene text. The search of the project is kept from one to the next.
class KeyedScenes {
 public:
  /// A GUID that no file has becomes a path that reads as `missing-file`, so the rest of the scene loads.
  Result<std::string> text(std::string bytes, const std::string& path, const FileSource& files,
                           const std::string& root);
  /// For when files may have come, gone or moved.
  void forget();

 private:
  std::mutex mutex_;
  std::optional<ProjectGuids> guids_;
};

}  // namespace diorama
