/// A world, a renderer and ways to look at small pictures.
#pragma once

#include <diorama/renderer.hpp>
#include <diorama/world.hpp>
#include <functional>
#include <memory>
#include <ostream>
#include <string>

#include "support/support.hpp"

namespace diorama::test {

struct Rgb {
  int r = 0;
  int g = 0;
  int b = 0;

  int sum() const { return r + g + b; }
  /// The largest difference in one channel.
  int from(Rgb other) const;
  bool operator==(const Rgb&) const = default;
};

std::ostream& operator<<(std::ostream& stream, Rgb color);

Rgb pixelOf(const Picture& picture, int x, int y);
std::size_t countPixels(const Picture& picture, const std::function<bool(Rgb)>& matches);
/// The pixels in which a channel differs by more than `tolerance`.
std::size_t differingPixels(const Picture& a, const Picture& b, int tolerance = 0);

View viewFrom(Vec3 position, Vec3 target, Camera camera = {});
/// Straight down on the origin, with X to the right and Z down the picture.
View viewFromAbove(float height);

/// One of two renderers that all tests share, since compiling shaders takes most of a test's time. It
/// throws if the environment variable DIORAMA_TEST_DRIVER names a software driver and another one draws.
Renderer& sharedRenderer(int number = 0);

class DrawingTest : public testing::Test {
 protected:
  /// `nodes` and `env` are the members of those objects. The scene must have no problems.
  void open(const std::string& nodes, const std::string& env = {});
  NodeId node(const std::string& address) const { return must(world->require(address)); }
  NodeId spawn(const std::string& definition, NodeId parent = {});

  /// With `view` and `options`; it sets `stats` and `picture`.
  const Picture& draw();
  /// The same view with no batching and no culling, and nothing kept from an earlier frame.
  Picture drawPlainly();
  /// The colour in `picture` where a point of the world appears.
  Rgb at(Vec3 point) const;

  std::shared_ptr<MemoryFiles> files = std::make_shared<MemoryFiles>();
  std::unique_ptr<World> world;
  /// The format version of the scenes that `open` makes.
  int version = 1;

  View view = viewFrom({0, 0, 10}, {0, 0, 0});
  RenderOptions options{.width = 96, .height = 64};
  RenderStats stats;
  Picture picture;
};

}  // namespace diorama::test
