/// Which files a refactoring has to look at, and which of them are scenes.
#pragma once

#include <diorama/files.hpp>
#include <map>
#include <string>
#include <vector>

namespace diorama {

/// The outermost folder whose files may name files of the project at `root`: an ancestor with a project file,
/// or a repository that has the project in a submodule. GUIDs are still derived from `root`.
std::string enclosingProject(const FileSource& files, const std::string& root);

class ProjectSearch {
 public:
  /// `files` must outlive it.
  ProjectSearch(const FileSource& files, const std::string& folder);

  /// Each file once. Of a file's several names through links, it has the one under which most of its paths
  /// resolve.
  const std::vector<std::string>& files() const { return listing_; }
  const std::vector<std::string>& scenes() const { return scenes_; }
  const std::vector<std::string>& links() const { return links_; }
  /// The folders, scripts and JSON files that could not be read. Those that might hold a path or address are
  /// errors.
  const Diagnostics& problems() const { return problems_; }
  /// `path`, and then the names in other folders that symbolic links give to the same file. A path inside
  /// the file can mean something else under each.
  std::vector<std::string> namesOf(const std::string& path) const;

 private:
  void keepOneNameEach();
  std::size_t pathsThatWork(const std::string& name) const;

  const FileSource& files_;
  std::vector<std::string> listing_;
  std::vector<std::string> scenes_;
  std::vector<std::string> links_;
  /// The symbolic links, by the identity of the file or folder that they lead to.
  std::multimap<std::string, std::string> linksTo_;
  Diagnostics problems_;
};

}  // namespace diorama
