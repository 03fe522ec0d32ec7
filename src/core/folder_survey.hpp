/// A search of a folder on disk that follows symbolic links, and says what it could not look into.
#pragma once

#include <diorama/files.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

struct FolderSurvey {
  /// The regular files, by every name that is a file or a link to one. Those in the folder itself come
  /// first, in order, and then those of other folders that its links lead to. Each folder is searched once.
  std::vector<std::string> files;
  /// The symbolic links that were met, whatever they lead to.
  std::vector<std::string> links;
  /// Pipes, devices, and links that lead nowhere.
  std::vector<std::string> others;
  /// An error for each folder that cannot be listed, and a warning for each that has nothing to list: a
  /// submodule that is not checked out, or a link that leads nowhere or back above the search.
  Diagnostics problems;
};

/// Searches a folder. Like FileSource::list, it skips the names for which `isUnlisted` is true.
FolderSurvey surveyFolder(const std::string& folder);

/// Whether a search passes over a file or folder of this name: a hidden one, or `node_modules`.
bool isUnlisted(std::string_view name);
/// Whether the paths of this source are those of the disk.
bool isDiskBacked(const FileSource& files);
/// The folders that the `.gitmodules` of this folder names, joined to it.
std::vector<std::string> submodulesOf(const std::string& folder);

}  // namespace diorama
