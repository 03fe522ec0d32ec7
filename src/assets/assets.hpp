/// Reads each file once, and shares what is equal by value.
#pragma once

#include <diorama/files.hpp>
#include <diorama/mesh.hpp>
#include <diorama/result.hpp>
#include <memory>
#include <span>
#include <string>

#include "assets/model.hpp"
#include "core/memory.hpp"
#include "document/format/fields.hpp"

namespace diorama {

class MovedFiles;

enum class SceneForm : std::uint8_t { Text, Keyed, Pack, Model };

/// A scene, keyed asset, pack or model, converted to scene text.
struct SceneFile {
  std::string bytes;
  /// What the paths in the text are relative to. For a pack it leads inside the archive.
  std::string path;
  SceneForm form = SceneForm::Text;
};

/// The cache of models and images. A file stays cached, even if it failed to load, until `forget` is called
/// or `collect` finds it unused. Any thread may call it.
class Assets {
 public:
  /// `project` is the folder in which GUIDs are looked up; with "" it is found from the scene's path.
  explicit Assets(std::shared_ptr<const FileSource> files, std::string project = {},
                  std::size_t memoryBudget = kNoMemoryBudget);
  Assets(const Assets&) = delete;
  Assets& operator=(const Assets&) = delete;
  ~Assets();

  /// See WorldOptions::memoryBudget.
  std::size_t memoryBudget() const { return memoryBudget_; }
  /// The file source, extended so that paths can lead into the packs opened so far.
  const FileSource& files() const;
  /// Like `files`, for paths written in files: it follows a path that a move has made out of date.
  const FileSource& followedFiles() const;
  /// The current path of the file that a written path means, which is nearly always `path` itself; see
  /// assets/project/moved_files.hpp. The answer is cached until the next call of `forget` or `scene`.
  std::string locate(const std::string& path) const;
  const MovedFiles& moves() const;
  /// The project folder given to the constructor, or else that of the scene at `path`.
  std::string projectRoot(const std::string& path) const;

  /// Reads a scene, a keyed asset, a pack or a glTF file. It is not cached.
  Result<SceneFile> scene(const std::string& path);
  /// Converts the scene text of the file `path` to a keyed asset, with the GUIDs of the project of `scene`.
  /// The asset declares the lowest format version that it needs, unless it is saved `inPlace` of a keyed
  /// file.
  Result<std::string> keyed(std::string text, const std::string& path, const std::string& scene,
                            bool inPlace = false) const;
  /// The file with this GUID in the project of `scene`. It searches the project anew.
  Result<std::string> pathOfGuid(std::string_view guid, const std::string& scene) const;
  Result<std::shared_ptr<const Model>> model(const std::string& path);
  /// Reads these models on all cores, so that `model` finds them cached.
  void preload(std::span<const std::string> models);
  Result<std::shared_ptr<const Image>> image(const std::string& path);
  /// A built-in shape that fills the unit cube around the origin (for a plane, the unit square), as a mesh
  /// with one primitive and the default material; see `makeShape`. Only round shapes use `segments`.
  std::shared_ptr<const Mesh> shape(MeshKind kind, int segments, float slenderness = 1);

  /// Drops a file from the cache, with the models that refer to it, so that the next use reads them again.
  void forget(const std::string& path);
  void collect();

 private:
  struct Cache;
  std::size_t memoryBudget_;
  std::unique_ptr<Cache> cache_;
};

}  // namespace diorama
