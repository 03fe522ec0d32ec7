/// The import's folder on disk.
#pragma once

#include <diorama/import.hpp>
#include <diorama/result.hpp>
#include <filesystem>
#include <string>
#include <string_view>

namespace diorama::importing {

/// Whether a write to the file would stay in the folder, whatever links are on the way.
bool isInside(const std::filesystem::path& folder, const std::filesystem::path& file);
/// The failure for a path that is not inside.
Failure leadsOut(const std::string& path);

/// The path of a file of the import, as the document at `holder` writes it. Both start at the import's
/// folder.
std::string pathFrom(const std::string& holder, const std::string& file);
/// Whether the conversion has a file of any kind at this path.
bool makesFile(const Conversion& conversion, const std::string& path);

/// Whether this folder, or one above it, is a project's root.
bool isInAProject(const std::filesystem::path& start);

/// Makes the folders on the way. A process that is killed leaves the file whole, or absent.
Result<> writeWithFolders(const std::filesystem::path& file, std::string_view bytes);

}  // namespace diorama::importing
