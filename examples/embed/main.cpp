// lift SCENE ADDRESS: raises a node by a metre, and saves the scene with its comments and layout.
#include <diorama/scene.hpp>
#include <iostream>

namespace {

diorama::Result<> lift(const char* path, const char* address) {
  diorama::World world;
  diorama::Workspace workspace(world);
  const auto scene = workspace.open(path);
  if (!scene) return diorama::fail(scene.error());
  const auto node = world.require(address);
  if (!node) return diorama::fail(node.error());

  world.setPosition(*node, world.transform(*node).position + diorama::Vec3(0, 1, 0));
  std::cout << address << " is " << world.worldMatrix(*node).position().y << " m up.\n";
  return scene->save();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "Usage: lift SCENE ADDRESS\n";
    return 2;
  }
  const auto lifted = lift(argv[1], argv[2]);
  if (!lifted) std::cerr << lifted.error().text() << '\n';
  return lifted ? 0 : 1;
}
