// host PLUGIN: prints the names of the factories that a plugin registers.
#include <diorama/plugin.hpp>
#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  diorama::Game game;
  if (const auto loaded = diorama::loadPlugin(game, argv[1]); !loaded) {
    std::cerr << loaded.error().text() << '\n';
    return 1;
  }
  for (const std::string& name : game.factories()) std::cout << name << '\n';
  return 0;
}
