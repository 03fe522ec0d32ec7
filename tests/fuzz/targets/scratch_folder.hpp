/// For the readers that take their files from the disk.
#pragma once

#include <string>
#include <string_view>

#include "fuzz/targets/inputs.hpp"

namespace diorama::fuzz {

/// An empty folder among the temporary files, which is deleted with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string path(const std::string& name = {}) const { return root_ + name; }
  /// Makes the folders on the way. The name must be the target's own, and never the input's.
  void write(const std::string& name, std::string_view bytes) const;

 private:
  std::string root_;
};

}  // namespace diorama::fuzz
