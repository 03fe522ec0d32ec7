#include "fuzz/targets/scratch_folder.hpp"

#include <filesystem>
#include <fstream>
#include <random>

namespace diorama::fuzz {

ScratchFolder::ScratchFolder() {
  std::random_device random;
  while (root_.empty() || !std::filesystem::create_directory(root_))
    root_ = std::filesystem::temp_directory_path() / ("diorama-fuzz-" + std::to_string(random()) + "/");
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

void ScratchFolder::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
  std::ofstream(path(name), std::ios::binary) << bytes;
}

}  // namespace diorama::fuzz
