#include "assets/importable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <diorama/import_kind.hpp>

#include "core/paths.hpp"

namespace diorama {
namespace {

struct ImportableKind {
  std::string_view ending;
  std::string_view description;
  ImportKind importer;
};

constexpr std::array<ImportableKind, 13> kImportableKinds{{
    {".fbx", "an FBX model", ImportKind::Model},
    {".obj", "an OBJ model", ImportKind::Model},
    {".dae", "a Collada model", ImportKind::Model},
    {".stl", "an STL model", ImportKind::Model},
    {".ply", "a PLY model", ImportKind::Model},
    {".usd", "a USD stage", ImportKind::Usd},
    {".usda", "a USD stage", ImportKind::Usd},
    {".usdc", "a USD stage", ImportKind::Usd},
    {".usdz", "a USD stage", ImportKind::Usd},
    {".tscn", "a Godot scene", ImportKind::Godot},
    {".escn", "a Godot scene", ImportKind::Godot},
    {".scn", "a Godot scene", ImportKind::Godot},
    {".godot", "a Godot project", ImportKind::Godot},
}};

const ImportableKind* importableKindOf(std::string_view path) {
  const auto* kind = std::ranges::find_if(
      kImportableKinds, [&](const ImportableKind& each) { return hasExtension(path, each.ending); });
  return kind == kImportableKinds.end() ? nullptr : kind;
}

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

ImportKind importKindOf(std::string_view path) {
  const ImportableKind* kind = importableKindOf(path);
  return kind != nullptr ? kind->importer : ImportKind::None;
}

Result<> refuseImportable(const std::string& path, std::string_view bytes) {
  const ImportableKind* kind = importableKindOf(path);
  if (kind == nullptr || isJsonOrGlb(bytes)) return {};
  // A model's import is one .glb, which can stand beside it. Any other is a folder of scenes.
  const bool isModel = kind->importer == ImportKind::Model;
  const std::string_view stem = std::string_view(path).substr(0, path.size() - kind->ending.size());
  const std::string_view folder = isModel ? folderOf(path) : stem;
  return fail(
      "needs-import",
      fmt::format(
          "this is {}, which must be imported first; run `diorama import {} -o {}`, and use {}",
          kind->description, pathForShell(path), pathForShell(folder.empty() ? "." : folder),
          isModel ? fmt::format("\"{}.glb\" as the `model`", fileNameOf(stem)) : "the scene that it names"),
      {path});
}

}  // namespace diorama
