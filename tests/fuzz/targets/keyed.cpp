// The first file is a keyed asset, or a scene from which one is made.
#include <diorama/scene.hpp>

#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {
namespace {

struct KeyedProject {
  KeyedProject(const Bundle& bundle, const std::string& main)
      : files(bundle.project()), world({.files = files, .project = kFolder}) {
    files->write(kMain, main);
    registerTypes(world);
  }

  Result<std::string> keyed() { return workspace.scene().collect(kMain, {.keyed = true}); }

  std::shared_ptr<MemoryFiles> files;
  World world;
  Workspace workspace{world};
};

}  // namespace

bool runKeyed(std::string_view input) {
  const Bundle bundle = Bundle::split(input);
  KeyedProject first(bundle, bundle.first);
  if (const Result<Scene> scene = first.workspace.open(kMain); !scene) return refused(scene.error());
  if (!isSmall(first.world)) return true;
  checkNodes(first.world);
  const Result<std::string> keyed = first.keyed();
  if (!keyed) return refused(keyed.error());

  KeyedProject second(bundle, *keyed);
  required(second.workspace.open(kMain), "a keyed asset that was written loads");
  requireSame(outlineOf(second.world), outlineOf(first.world), "the keyed asset gives the same world");
  const std::string again = required(second.keyed(), "a keyed asset can be written again");
  if (Value::parse(again).value() != Value::parse(*keyed).value())
    requireSame(again, *keyed, "nothing is lost on the way there and back");
  return true;
}

Inputs keyedSeeds() {
  Inputs seeds;
  for (const std::string& scene : sceneSeeds()) {
    KeyedProject project({}, scene);
    if (!project.workspace.open(kMain)) continue;
    if (const Result<std::string> keyed = project.keyed()) seeds.push_back(Value::parse(*keyed)->text());
  }
  seeds.push_back(sampleProject().at("main.scene.json"));
  return seeds;
}

}  // namespace diorama::fuzz
