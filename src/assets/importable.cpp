#include "assets/importable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/paths.hpp"

namespace diorama {
namespace {

struct ImportableKind {
  std::string_view ending;
  std::string_view description;
  /// Whether its import is one .glb, which can stand beside it, rather than a folder of scenes.
  bool isModel = false;
};

constexpr std::array<ImportableKind, 13> kImportableKinds{{
    {".fbx", "an FBX model", true},
    {".obj", "an OBJ model", true},
    {".dae", "a Collada model", true},
    {".stl", "an STL model", true},
    {".ply", "a PLY model", true},
    {".usd", "a USD stage"},
    {".usda", "a USD stage"},
    {".usdc", "a USD stage"},
    {".usdz", "a USD stage"},
    {".tscn", "a Godot scene"},
    {".escn", "a Godot scene"},
    {".scn", "a Godot scene"},
    {".godot", "a Godot project"},
}};

bool isJsonOrGlb(std::string_view bytes) {
  const std::size_t first = bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return bytes.starts_with("glTF") ||
         (first != std::string_view::npos && (bytes[first] == '{' || bytes[first] == '/'));
}

/// A path as one word of a shell's command line.
std::string pathForShell(std::string_view path) {
  std::string word = path.starts_with('-') ? "./" : "";
  for (const char letter : path) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  const bool isPlain = std::ranges::all_of(path, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("/._-+").find(static_cast<char>(letter)) != std::string_view::npos;
  });
  return isPlain ? word : "'" + word + "'";
}

}  // namespace

Result<> refuseImportable(const std::string& path, std::string_view bytes) {
  const auto* kind = std::ranges::find_if(
      kImportableKinds, [&](const ImportableKind& each) { return hasExtension(path, each.ending); });
  if (kind == kImportableKinds.end() || isJsonOrGlb(bytes)) return {};
  const std::string_view stem = std::string_view(path).substr(0, path.size() - kind->ending.size());
  const std::string_view folder = kind->isModel ? folderOf(path) : stem;
  return fail(
      "needs-import",
      fmt::format("this is {}, which must be imported first; run `diorama import {} -o {}`, and use {}",
                  kind->description, pathForShell(path), pathForShell(folder.empty() ? "." : folder),
                  kind->isModel ? fmt::format("\"{}.glb\" as the `model`", fileNameOf(stem))
                                : "the scene that it names"),
      {path});
}

}  // namespace diorama
