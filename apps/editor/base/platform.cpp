#include "base/platform.hpp"

#include <sys/stat.h>

namespace diorama::editor {

std::uint64_t inodeOf(const QString& path) {
  struct stat status{};
  return stat(path.toStdString().c_str(), &status) == 0 ? status.st_ino : 0;
}

}  // namespace diorama::editor
