/// Finds the files that a model names, which exporters write as they were on the artist's machine.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace diorama::model_import {

class Companions {
 public:
  explicit Companions(const std::filesystem::path& model);

  /// Later searches start in this folder too, and first.
  void addFolder(const std::filesystem::path& folder);

  /// Tries the whole path and then ever shorter ends of it, from the model's folder and the usual folders
  /// for textures, in any letter case. An absolute path is tried as it stands last.
  std::optional<std::filesystem::path> find(std::string written) const;

 private:
  std::vector<std::filesystem::path> folders_;
  std::vector<std::filesystem::path> textureFolders_;
};

}  // namespace diorama::model_import
