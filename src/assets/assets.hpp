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

/// Anything that opens as a scene, turned into scene text.
struct SceneFile {
  std::string bytes;
  /// What the paths in the text are relative to. For a pack it leads inside the archive.
  std::string path;
  SceneForm form = SceneForm::Text;
};

/// A file stays cached, failures too, until `forget` or until `collect` finds that nothing holds it.
/// Calls may come from any thread.
class Assets {
 public:
  /// `project` is the folder in which GUIDs are looked for; "" finds it from the scene's path.
  explicit Assets(std::shared_ptr<const FileSource> files, std::string project = {},
                  std::size_t memoryBudget = kNoMemoryBudget);
  Assets(const Assets&) = delete;
  Assets& operator=(const Assets&) = delete;
  ~Assets();

  /// See WorldOptions::memoryBudget.
  std::size_t memoryBudget() const { return memoryBudget_; }
  /// The given source, with the packs opened so far laid over it.
  const FileSource& files() const;
  /// The same for a path that a file holds: it follows one that a move has made out of date.
  const FileSource& followedFiles() const;
  /// The file that such a path means, which is nearly always `path` itself; see
  /// assets/project/moved_files.hpp. The answer is kept until the next `forget` or `scene`.
  std::string locate(const std::string& path) const;
  const MovedFiles& moves() const;
  /// The given project folder, else the one that the scene at `path` belongs to.
  std::string projectRoot(const std::string& path) const;

  /// Reads a scene, a keyed asset, a pack or a glTF file. It is not cached.
  Result<SceneFile> scene(const std::string& path);
  /// The keyed asset of the scene text that `path` holds, with the GUIDs of the project of `scene`. It
  /// says the least version of the format that it needs, unless it is saved `inPlace` of a keyed file.
  Result<std::string> keyed(std::string text, const std::string& path, const std::string& scene,
                            bool inPlace = false) const;
  /// The file with this GUID in the project of `scene`. It searches the project anew.
  Result<std::string> pathOfGuid(std::string_view guid, const std::string& scene) const;
  Result<std::shared_ptr<const Model>> model(const std::string& path);
  /// Reads these models on all cores, so that `model` finds them cached.
  void preload(std::span<const std::string> models);
  Result<std::shared_ptr<const Image>> image(const std::string& path);
  /// A primitive that fills the unit cube around the origin (a plane: the unit square), with one
  /// primitive and the default material. Boxes and planes ignore `segments`.
  std::shared_ptr<const Mesh> shape(MeshKind kind, int segments);

  /// The next use reads the file again, and so do the models that refer to it.
  void forget(const std::string& path);
  void collect();

 private:
  struct Cache;
  std::size_t memoryBudget_;
  std::unique_ptr<Cache> cache_;
};

}  // namespace diorama
