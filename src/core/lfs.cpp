#include "core/lfs.hpp"

#include "core/text.hpp"

namespace diorama {

Result<std::string> refuseLfsPointer(Result<std::string> bytes, const std::string& path) {
  if (!bytes || bytes->size() > kMostLfsPointerBytes || !bytes->starts_with("version https://git-lfs"))
    return bytes;
  return fail(
      "bad-asset",
      quote(path) + " is a Git LFS pointer, not the file itself; install Git LFS and run `git lfs pull`");
}

}  // namespace diorama
