#include "assets/project/keyed_scenes.hpp"

#include <diorama/value.hpp>

#include "core/paths.hpp"
#include "document/encoding.hpp"
#include "document/keyed/keyed.hpp"

namespace diorama {
namespace {

Result<NamedFile> fileOfGuid(ProjectGuids& guids, const Value& guid, FileRole role,
                             const std::string& holder) {
  if (guid.asString().empty())
    return fail("bad-value", guid.text() + " is no GUID; give it as a string", {holder});
  Result<std::string> found = guids.find(guid.asString());
  if (found) {
    const bool isModel = role == FileRole::Prefab && isModelName(*found);
    return NamedFile{pathFrom(holder, *found), isModel ? FileRole::Model : role};
  }
  const Diagnostic& cause = found.error().first();
  if (cause.code != "missing-file") return fail(cause.code, cause.message, {holder});
  return NamedFile{unknownGuidPath(guid.asString(), role == FileRole::Script ? ".lua" : ""), role};
}

}  // namespace

Result<std::string> KeyedScenes::text(std::string bytes, const std::string& path, const FileSource& files,
                                      const std::string& root) {
  const Result<Value> keyed = parseJsonFile(std::move(bytes), path);
  if (!keyed) return fail(keyed.error());

  const std::lock_guard lock(mutex_);
  bool fresh = false;
  const auto nameFile = [&](const Value& guid, FileRole role) -> Result<NamedFile> {
    // An earlier search may predate the file, so a miss is believed only of a new one.
    if (!fresh && (!guids_ || guids_->root() != root || !guids_->find(guid.asString()))) {
      Result<ProjectGuids> opened = ProjectGuids::open(files, root);
      if (!opened) return fail(opened.error());
      guids_ = std::move(*opened);
      fresh = true;
    }
    return fileOfGuid(*guids_, guid, role, path);
  };
  return fromKeyed(*keyed, nameFile, path).map([](const Value& scene) { return scene.pretty() + "\n"; });
}

void KeyedScenes::forget() {
  const std::lock_guard lock(mutex_);
  guids_.reset();
}

}  // namespace diorama
