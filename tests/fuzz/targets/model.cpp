// The first line is the ending of a model file, and the rest its bytes. The files `mtl` and `tga` go beside
// it.
#include <algorithm>
#include <array>
#include <diorama/import_model.hpp>

#include "fuzz/targets/promises.hpp"
#include "fuzz/targets/scratch_folder.hpp"

namespace diorama::fuzz {

bool runModel(std::string_view input) {
  const Bundle bundle = Bundle::split(input);
  std::string_view bytes = bundle.first;
  const std::string ending(takeUpTo(bytes, "\n"));
  if (std::ranges::count(std::array{"fbx", "obj", "dae", "stl", "ply"}, ending) == 0) return false;
  const ScratchFolder folder;
  folder.write("a." + ending, bytes);
  for (const std::string companion : {"mtl", "tga"}) {
    if (bundle.named.contains(companion)) folder.write("a." + companion, bundle.named.at(companion));
  }
  const Result<Conversion> made = convertModel(folder.path("a." + ending));
  if (!made) {
    require(!made.error().first().message.starts_with("the converted model does not load") ||
                made.error().first().code == "limit",
            "a model is refused for its own flaws, not for those of its conversion", made.error().text());
    return refused(made.error());
  }
  checkDiagnostics(made->warnings);
  const auto files = std::make_shared<MemoryFiles>();
  files->write(kFolder + "a.glb", made->files.at("a.glb"));
  World world({.files = files});
  required(world.load(kMain, made->documents.at(made->mainScene).text()), "a converted model loads");
  if (isSmall(world)) checkNodes(world);
  return true;
}

}  // namespace diorama::fuzz
