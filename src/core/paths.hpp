/// Paths as text, with `/` between segments. Nothing here touches the disk.
#pragma once

#include <string>
#include <string_view>

namespace diorama {

/// Ends the segment that stands for the inside of a pack, as in `town.pack!/lamp.scene.json`. Such a segment
/// is a root: neither `..` nor an absolute path, written inside it, leads out.
inline constexpr std::string_view kPackMark = ".pack!";

/// The path up to the end of its last segment that ends in kPackMark; "" if it has none.
std::string_view packRootOf(std::string_view path);

bool isAbsolute(std::string_view path);
/// Reads `\` as `/` and folds `.` and `..` away. A relative path stays relative.
std::string normalPath(std::string_view path);
/// The path that `written` means in the file at `holder`.
std::string pathBeside(std::string_view holder, std::string_view written);
/// How the file at `holder` writes `target`: the reverse of pathBeside.
std::string pathFrom(std::string_view holder, std::string_view target);
/// Like `pathBeside` and `pathFrom`, given a folder rather than a file in it.
std::string pathIn(std::string_view folder, std::string_view written);
std::string pathFromFolder(std::string_view folder, std::string_view target);
/// The normalized absolute path. A relative path starts from the working directory.
std::string absolutePath(std::string_view path);
/// The folder part of a path; "" for a bare file name.
std::string_view folderOf(std::string_view path);
std::string_view fileNameOf(std::string_view path);
/// Compares ASCII letters without their case.
bool sameButForCase(std::string_view a, std::string_view b);
/// Whether the name ends in `ending`, such as ".glb", in any letter case.
bool hasExtension(std::string_view path, std::string_view ending);
/// Whether the file's extension is that of a model.
bool isModelName(std::string_view path);

}  // namespace diorama
