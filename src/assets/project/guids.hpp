/// The project's root, and the identities of its files.
#pragma once

#include <cstdint>
#include <diorama/files.hpp>
#include <diorama/result.hpp>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace diorama {

bool hasProjectFile(const FileSource& files, const std::string& folder);
/// Whether the folder has a project file or `.git`.
bool marksProjectRoot(const FileSource& files, const std::string& folder);

/// The nearest folder at or above the scene's that has a project file or `.git`, else the scene's own.
/// It is relative when `scene` is.
std::string findProjectRoot(const FileSource& files, const std::string& scene);

/// The UUIDv5, in the URL namespace, of "diorama:" and the path.
std::string guidFromPath(std::string_view pathFromRoot);

/// The top-level `guid` of a scene or a keyed asset; "" if it has none, or the bytes are neither.
std::string ownGuidIn(std::string_view bytes);

/// A placeholder path for a GUID that no file has. It preserves that GUID through a save.
std::string unknownGuidPath(std::string_view guid, std::string_view extension);
/// The GUID in a placeholder path from `unknownGuidPath`; "" for any other path.
std::string unknownGuidIn(std::string_view path);
Failure unknownGuid(std::string_view guid);

/// A view of the project at one moment: make a new one after its files change. For one thread.
/// ```
/// auto guids = ProjectGuids::open(assets.files(), assets.projectRoot(scenePath));
/// Result<std::string> guid = guids->of(pathBeside(scenePath, written));
/// ```
class ProjectGuids {
 public:
  /// Fails when the root has a project file that is not valid. `files` must outlive the result.
  static Result<ProjectGuids> open(const FileSource& files, std::string root);

  const std::string& root() const { return root_; }
  /// A file's GUID: its own `guid`, or else its entry in the project file, or else one derived from its path.
  /// The last two also apply to a file that cannot be read.
  std::string of(const std::string& path) const;
  /// Like `of`, but fails with `asset-unresolved` if the project file gives that GUID to another file. That
  /// happens when a file was moved and a new one took its place.
  Result<std::string> claim(const std::string& path) const;
  /// The file with this GUID: one of the project, or one outside it that the project's scenes lead to.
  /// Fails with `missing-file`, or with `bad-asset` when two files claim it; neither has a location.
  Result<std::string> find(std::string_view guid);

 private:
  ProjectGuids(const FileSource& files, std::string root) : files_(&files), root_(std::move(root)) {}

  /// The origin of a file's GUID, strongest claim first. A keyed copy has the `guid` of its original.
  enum class Claim : std::uint8_t { Own, Recorded, OwnOfKeyed, FromPath };
  std::pair<std::string, Claim> identify(const std::string& path, bool read) const;
  void index(const std::string& path, bool read);
  void indexInside();
  void indexUsed();

  const FileSource* files_;
  std::string root_;
  /// The GUIDs that the project file records, by path from the root.
  std::map<std::string, std::string> recorded_;
  std::map<std::string, std::string> recordedOwners_;
  /// Maps lower-case GUIDs to paths. The search fills it in stages, only as far as necessary.
  std::map<std::string, std::set<std::pair<Claim, std::string>>> known_;
  std::vector<std::string> jsonFiles_;
  bool insideIndexed_ = false;
  bool usedIndexed_ = false;
};

}  // namespace diorama
