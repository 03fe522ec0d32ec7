#include <diorama/import_godot.hpp>
#include <diorama/import_kind.hpp>
#include <filesystem>

#include "command.hpp"
#include "console.hpp"
#include "importing/models.hpp"
#include "importing/usd.hpp"

namespace diorama::cli {
namespace {

bool isGodotSource(const std::filesystem::path& source) {
  std::error_code ignored;
  return std::filesystem::is_directory(source, ignored) ||
         importKindOf(source.string()) == ImportKind::Godot || source.extension() == ".tres" ||
         source.extension() == ".res";
}

Result<> runImport(const Arguments& arguments) {
  const std::string source = arguments.text("SOURCE");
  const std::string folder = arguments.text("--output");
  if (folder.empty() || folder == "-") return wrongUsage("import writes a folder; give --output its name");
  if (std::error_code ignored; !std::filesystem::exists(source, ignored))
    return fail("missing-file", "there is no such file or folder", {source});

  if (std::error_code ignored;
      isGodotSource(source) && std::filesystem::exists(folder + "/project.godot", ignored))
    return fail("file-exists", "this is a Godot project's own folder; import into one beside it or below it",
                {folder});

  if (importKindOf(source) == ImportKind::Usd) {
    std::vector<std::string> words{"import", "--output=" + folder};
    if (arguments.has("--json")) words.emplace_back("--json");
    words.insert(words.end(), {"--", source});
    return runUsdProgram(std::move(words));
  }
  const Result<ImportReport> done =
      (isGodotSource(source) ? convertGodot(source, {progress, convertModelFile}) : convertModelFile(source))
          .and_then([&](const Conversion& conversion) { return writeImport(conversion, folder, progress); });
  if (!done) return fail(done.error());
  report(done->warnings);
  printLine(arguments.has("--json") ? done->toJson().text() : done->text());
  return {};
}

const Registration kImportCommand({
    .name = "import",
    .group = Group::Share,
    .summary = "Bring in a Godot project, a USD stage or a model",
    .details =
        "Scenes become prefabs, variants and overrides. The first line of the output is the path of the main "
        "scene. The rest counts what was brought over, and lists what was not.\n\n"
        "Importing into the same folder again merges the source's changes with your edits, and overwrites "
        "nothing.",
    .arguments =
        {{"SOURCE",
          "A Godot 4 project's folder or one of its scenes, a USD stage, or an FBX, OBJ, Collada, STL or "
          "PLY file"}},
    .options = {{"-o, --output DIR", "The folder to write", true}},
    .examples = {{"import ../racer -o racer", "A whole Godot project"},
                 {"import kitchen.usda -o kitchen", "A USD stage"},
                 {"import chair.fbx -o models", "A model, as models/chair.glb"}},
    .run = runImport,
});

}  // namespace
}  // namespace diorama::cli
