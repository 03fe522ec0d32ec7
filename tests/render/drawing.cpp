#include "drawing.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

namespace diorama::test {
namespace {

/// They go before the driver's own statics do.
class SharedRenderers : public testing::Environment {
 public:
  void TearDown() override { renderers = {}; }
  std::array<std::optional<Renderer>, 2> renderers;
};

auto* const kSharedRenderers =
    static_cast<SharedRenderers*>(testing::AddGlobalTestEnvironment(new SharedRenderers));

}  // namespace

int Rgb::from(Rgb other) const {
  return std::max({std::abs(r - other.r), std::abs(g - other.g), std::abs(b - other.b)});
}

std::ostream& operator<<(std::ostream& stream, Rgb color) {
  return stream << "rgb(" << color.r << ", " << color.g << ", " << color.b << ")";
}

Rgb pixelOf(const Picture& picture, int x, int y) {
  if (x < 0 || y < 0 || x >= picture.width || y >= picture.height)
    throw std::out_of_range("outside the picture");
  const std::uint8_t* pixel = &picture.rgba[std::size_t{4} * (y * picture.width + x)];
  return {pixel[0], pixel[1], pixel[2]};
}

std::size_t countPixels(const Picture& picture, const std::function<bool(Rgb)>& matches) {
  std::size_t count = 0;
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) count += matches(pixelOf(picture, x, y)) ? 1 : 0;
  }
  return count;
}

std::size_t differingPixels(const Picture& a, const Picture& b, int tolerance) {
  std::size_t count = 0;
  for (int y = 0; y < a.height; ++y) {
    for (int x = 0; x < a.width; ++x) count += pixelOf(a, x, y).from(pixelOf(b, x, y)) > tolerance ? 1 : 0;
  }
  return count;
}

View viewFrom(Vec3 position, Vec3 target, Camera camera) {
  return {position, lookRotation(target - position), camera};
}

View viewFromAbove(float height) {
  return {{0, 50, 0}, lookRotation({0, -1, 0}, {0, 0, -1}), {.ortho = height}};
}

Renderer& sharedRenderer(int number) {
  std::optional<Renderer>& renderer = kSharedRenderers->renderers.at(number);
  // Mesa falls back to another driver in silence when the one that was asked for does not load.
  const char* driver = std::getenv("DIORAMA_TEST_DRIVER");
  if (!renderer) renderer = must(Renderer::headless(driver != nullptr ? "software" : ""));
  if (driver != nullptr && !renderer->device().starts_with(driver))
    throw std::runtime_error(renderer->device() + " draws, and not " + driver);
  return *renderer;
}

void DrawingTest::open(const std::string& nodes, const std::string& env) {
  world = std::make_unique<World>(WorldOptions{.files = files});
  must(world->load("main.scene.json", "{\"diorama\": " + std::to_string(version) + ", \"env\": {" + env +
                                          "}, \"nodes\": {" + nodes + "}}"));
  if (const Diagnostics problems = world->diagnostics(); !problems.empty())
    throw std::runtime_error(problems[0].text());
}

NodeId DrawingTest::spawn(const std::string& definition, NodeId parent) {
  return must(world->spawn(must(Value::parse(definition)), parent));
}

const Picture& DrawingTest::draw() {
  stats = must(sharedRenderer().render(*world, view, options));
  return picture = must(sharedRenderer().picture());
}

Picture DrawingTest::drawPlainly() {
  Renderer& renderer = sharedRenderer(1);
  RenderOptions plain = options;
  plain.batching = plain.culling = false;
  must(renderer.render(World(), view, plain));
  must(renderer.render(*world, view, plain));
  return must(renderer.picture());
}

Rgb DrawingTest::at(Vec3 point) const {
  const Vec2 place = view.project(point, Vec2(picture.width, picture.height)).value();
  return pixelOf(picture, static_cast<int>(place.x), static_cast<int>(place.y));
}

}  // namespace diorama::test
