#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <diorama/renderer.hpp>
#include <diorama/world.hpp>
#include <utility>

#include "bench.hpp"

namespace diorama::bench {
namespace {

/// A world seen whole.
struct Drawn {
  Drawn(const std::string& path, Renderer& renderer, RenderOptions options = {})
      : renderer(renderer), options(std::move(options)) {
    must(world.load(path));
    view = world.view(static_cast<float>(this->options.width) / static_cast<float>(this->options.height));
  }

  RenderStats frame() { return must(renderer.render(world, view, options)); }
  /// Any move of the view makes every pass cull again.
  RenderStats frameFromElsewhere() {
    view.position.y += 0.01F;
    return frame();
  }
  Picture picture() {
    frame();
    return must(renderer.picture());
  }

  Renderer& renderer;
  RenderOptions options;
  World world;
  View view;
};

double shareOf(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

void measureUploads(const Report& report, Drawn& drawn) {
  RenderStats first;
  report.time("first_frame", 1, [&] { first = drawn.frame(); });
  require(first.drawn == drawn.world.stats().meshes, "the whole scene is in view");
  report.value("batches", static_cast<double>(first.batches), "count", {.atMost = 8});
  report.value("draw_calls", static_cast<double>(first.drawCalls), "count");
  RenderStats last;
  report.time("draw_0pct", 20, [&] { last = drawn.frame(); });
  report.value("upload_0pct", static_cast<double>(last.uploadedBytes), "bytes", {.atMost = 0});

  const std::vector<NodeId> roots = drawn.world.roots();
  const auto moveEvery = [&](std::size_t step) {
    for (std::size_t root = step / 2; root < roots.size(); root += step) {
      drawn.world.setPosition(roots[root], drawn.world.transform(roots[root]).position + Vec3(0, 0.01F, 0));
    }
    last = drawn.frame();
  };
  report.time("draw_1pct", 10, [&] { moveEvery(100); });
  report.value("upload_1pct", shareOf(last.uploadedBytes, roots.size() * sizeof(Affine)), "of the matrices",
               {.atMost = 0.015});
  report.time("draw_100pct", 5, [&] { moveEvery(1); });
}

void measureSubmission(const Report& report, Drawn& drawn) {
  const double still = leastTime(5, [&] { drawn.frame(); });
  const double moving = report.time("cull_and_submit", 7, [&] { drawn.frameFromElsewhere(); });
  // A cut to a far-away view lists every instance anew.
  float zoom = 1.25F;
  const auto cut = [&] {
    drawn.view.position *= std::exchange(zoom, 1 / zoom);
    drawn.frame();
  };
  const double afterCut = report.time("cull_and_submit_after_cut", 8, cut);
  drawn.options.batching = false;
  const double singly = report.time("cull_and_submit_no_batch", 3, [&] { drawn.frameFromElsewhere(); });
  report.value("cull_and_submit_share", moving / singly, "ratio", {.atMost = 0.1});
  const double singlyAfterCut = report.time("cull_and_submit_after_cut_no_batch", 4, cut);
  report.value("cull_and_submit_after_cut_share", afterCut / singlyAfterCut, "ratio", {.atMost = 0.1});
  report.value("still_submit_share", still / leastTime(3, [&] { drawn.frame(); }), "ratio", {.atMost = 0.1});
  drawn.options.batching = true;
}

void measureDrawing(const Context& context) {
  turnOffRasteriser();
  Renderer renderer = must(Renderer::headless("software"));
  Drawn city(context.city(), renderer);
  const Report report{"city10000"};
  measureUploads(report, city);
  measureSubmission(report, city);
  const std::size_t reduced = city.frame().triangles;
  city.options.detail = Detail::Full;
  report.value("triangle_share", shareOf(reduced, city.frame().triangles), "ratio", {.atMost = 0.1});

  Renderer another = must(Renderer::headless("software"));
  Drawn flat(context.flat(), another);
  measureUploads({"flat"}, flat);
}

/// The share of the pixels in which a channel differs by more than 8 of 255.
double visiblyChanged(const Picture& a, const Picture& b) {
  std::size_t changed = 0;
  for (std::size_t pixel = 0; pixel < a.rgba.size(); pixel += 4) {
    const auto differs = [&](std::size_t channel) {
      return std::abs(a.rgba[pixel + channel] - b.rgba[pixel + channel]) > 8;
    };
    changed += differs(0) || differs(1) || differs(2) ? 1 : 0;
  }
  return shareOf(changed, a.rgba.size() / 4);
}

std::string lampField(int side) {
  std::string nodes =
      fmt::format(R"("ground": {{"mesh": {{"kind": "plane", "size": [{0}, {0}]}}}})", side * 8);
  for (int lamp = 0; lamp < side * side; ++lamp) {
    nodes +=
        fmt::format(R"(, "lamp{}": {{"light": {{"kind": "point", "range": 8}}, "position": [{}, 3, {}]}})",
                    lamp, (lamp % side - side / 2) * 8, (lamp / side - side / 2) * 8);
  }
  return "{\"nodes\": {" + nodes + "}}";
}

void measurePictures(const Context& context) {
  Renderer renderer = must(Renderer::headless());
  const auto timeFrames = [&](const Report& report, Drawn& drawn) {
    drawn.picture();
    report.time("frame_720p", 3, [&] {
      drawn.view.position.y += 0.01F;
      drawn.picture();
    });
  };
  // In software the large city takes a minute in full. Here a pixel covers as much as it would there at 720p.
  Drawn city(context.city(1000), renderer, {.width = 404, .height = 228});
  const Picture reduced = city.picture();
  city.options.detail = Detail::Full;
  const Report report{"city1000"};
  report.value("pixels_changed_by_detail", visiblyChanged(reduced, city.picture()), "ratio",
               {.atMost = 0.01});
  city.options = {};
  timeFrames(report, city);

  Drawn lamps(context.write("lamps.scene.json", lampField(32)), renderer);
  timeFrames({"lamps1024"}, lamps);
}

const Group kDrawingGroup("drawing", "batches, uploads, culling and submitting, with no rasterising",
                          measureDrawing);
const Group kPicturesGroup("pictures", "whole frames, and what levels of detail change in them",
                           measurePictures);

}  // namespace
}  // namespace diorama::bench
