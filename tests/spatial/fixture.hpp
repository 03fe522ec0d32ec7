/// A world whose files are in memory.
#pragma once

#include <fmt/core.h>

#include <diorama/world.hpp>
#include <memory>
#include <string>

#include "support/support.hpp"

namespace diorama::test {

class SpaceTest : public testing::Test {
 protected:
  /// `nodes` is the text between the braces of a file's `nodes`.
  static std::string sceneOf(const std::string& nodes) { return R"({"nodes": {)" + nodes + "}}"; }
  void prefab(const std::string& path, const std::string& nodes) { files->write(path, sceneOf(nodes)); }
  void open(const std::string& nodes) { must(world.load("main.scene.json", sceneOf(nodes))); }
  NodeId at(const std::string& address) const { return must(world.require(address)); }

  /// The address of what a ray finds, or "".
  std::string picked(const Ray& ray, const PickOptions& options = {}) const {
    const std::optional<Hit> hit = world.pick(ray, options);
    return hit ? world.address(hit->node) : "";
  }
  static Ray down(float x, float z = 0) { return {{x, 10, z}, {0, -1, 0}}; }

  /// A glTF buffer that holds these numbers, as a file beside the model.
  template <class T>
  static std::string bytesOf(std::initializer_list<T> numbers) {
    return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(T)};
  }

  std::shared_ptr<MemoryFiles> files = std::make_shared<MemoryFiles>();
  World world{{.files = files}};
};

}  // namespace diorama::test
