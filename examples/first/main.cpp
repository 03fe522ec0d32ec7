#include <diorama/game.hpp>
#include <iostream>

int main() {
  diorama::Game game;
  auto scene = game.open("street.scene.json");
  if (!scene) {
    std::cerr << scene.error().text() << '\n';
    return 1;
  }
  const diorama::NodeId bulb = scene->find("lamp1/bulb");
  scene->setPosition(bulb, {0, 3.5, 0});
  std::cout << "The bulb is " << game.world().worldMatrix(bulb).position().y << " m up.\n";
  return scene->save() ? 0 : 1;  // Adds one override to lamp1, and keeps the rest of the text.
}
