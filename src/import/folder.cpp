#include "import/folder.hpp"

#include <cerrno>
#include <diorama/files.hpp>
#include <fstream>

namespace diorama::importing {

namespace fs = std::filesystem;

bool isInside(const fs::path& folder, const fs::path& file) {
  std::error_code error;
  const fs::path root = fs::weakly_canonical(fs::absolute(folder) / ".", error);
  const fs::path relative = fs::weakly_canonical(fs::absolute(file), error).lexically_relative(root);
  // A link that leads nowhere has no canonical form, but a write would follow it.
  const bool dangles = fs::is_symlink(file, error) && !fs::exists(file, error);
  return !dangles && !relative.empty() && *relative.begin() != "..";
}

Failure leadsOut(const std::string& path) {
  return fail("write-failed", "this path leads out of the import's folder", {path});
}

std::string pathFrom(const std::string& holder, const std::string& file) {
  return fs::path("/" + file).lexically_relative(fs::path("/" + holder).parent_path()).generic_string();
}

bool makesFile(const Conversion& conversion, const std::string& path) {
  return conversion.documents.contains(path) || conversion.files.contains(path) ||
         conversion.copies.contains(path);
}

bool isInAProject(const fs::path& start) {
  std::error_code error;
  for (fs::path folder = fs::weakly_canonical(fs::absolute(start), error);; folder = folder.parent_path()) {
    const auto has = [&](std::string_view name) {
      return fs::exists(fs::symlink_status(folder / name, error));
    };
    if (has(kProjectFileName) || has(".git")) return true;
    if (!folder.has_relative_path()) return false;
  }
}

Result<> writeWithFolders(const fs::path& file, std::string_view bytes) {
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  if (error)
    return fail("write-failed", "the folder cannot be made: " + error.message(), {file.parent_path()});
  if (fs::exists(file, error)) return writeFile(file, bytes);

  // Waiting for the disk would take most of a first import's time, and a new file replaces nothing.
  const fs::path unfinished = file.parent_path() / ".diorama-import.part";
  fs::remove(unfinished, error);
  std::ofstream stream(unfinished, std::ios::binary);
  stream << bytes;
  stream.close();
  if (stream) fs::rename(unfinished, file, error);
  if (stream && !error) return {};
  const std::string cause = (stream ? error : std::error_code(errno, std::generic_category())).message();
  fs::remove(unfinished, error);
  return fail("write-failed", "the file cannot be written: " + cause, {file});
}

}  // namespace diorama::importing
