// batches SCENE: the loop of a renderer of your own, which prints where a real one would call its graphics
// API.
#include <diorama/batches.hpp>
#include <diorama/world.hpp>
#include <iostream>
#include <set>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "Usage: batches SCENE\n";
    return 2;
  }
  diorama::World world;
  if (const auto loaded = world.load(argv[1]); !loaded) {
    std::cerr << loaded.error().text() << '\n';
    return 1;
  }

  // A real renderer maps these keys to its vertex buffers and its pipelines.
  std::set<diorama::ContentHash> buffers;
  std::set<diorama::ContentHash> pipelines;
  const float aspect = 16.F / 9;
  for (int frame = 1; frame <= 2; ++frame) {
    world.update();
    int uploads = 0;
    std::size_t instances = 0;
    for (const diorama::Batch& batch : diorama::collectBatches(world, world.view(aspect), aspect)) {
      if (buffers.insert(batch.key.geometry).second) ++uploads;
      pipelines.insert(batch.key.shading);
      instances += batch.instances.size();
    }
    std::cout << "frame " << frame << ": instances " << instances << ", uploads " << uploads << ", pipelines "
              << pipelines.size() << '\n';
  }
  return 0;
}
