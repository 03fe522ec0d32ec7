#include <diorama/starter.hpp>
#include <diorama/world.hpp>
#include <diorama/write_lock.hpp>
#include <filesystem>

#include "core/paths.hpp"
#include "core/platform/disk.hpp"
#include "edit/save/file_transaction.hpp"
#include "edit/save/saving.hpp"
#include "world/state.hpp"

namespace diorama {

Result<> createVariant(const std::string& base, const std::string& path) {
  if (isModelName(path) || hasExtension(path, ".pack") || path == "-")
    return fail("bad-value", "this names no scene; give NAME.scene.json", {path});
  const World world;
  if (const Result<SourceFile*> opened = world.state().library.open(base); !opened)
    return fail(opened.error());
  const Result<WriteLock> lock = lockForWriting({path});
  if (!lock) return fail(lock.error());
  if (std::error_code error; std::filesystem::exists(path, error))
    return fail("file-exists", "this file exists already; give the variant another name", {path});
  return writeFileAtomically(path, emptyVariant(pathFrom(absolutePath(path), absolutePath(base))));
}

}  // namespace diorama
