#include <fmt/core.h>

#include <array>
#include <charconv>
#include <diorama/game.hpp>
#include <diorama/renderer.hpp>
#include <filesystem>
#include <limits>
#include <set>

#include "command.hpp"
#include "console.hpp"
#include "open.hpp"
#include "output.hpp"
#include "picture_files.hpp"
#include "viewing.hpp"

namespace diorama::cli {
namespace {

constexpr std::array<std::string_view, 7> kRenderOutputs{"--output", "--ids",  "--depth",     "--normals",
                                                         "--labels", "--mask", "--class-mask"};

/// Both ends count.
struct FrameRange {
  int first = 0;
  int last = 0;
};

Result<FrameRange> framesToRender(const Arguments& arguments) {
  if (!arguments.has("--range")) return FrameRange{};
  const std::string text = arguments.text("--range");
  const char* end = text.data() + text.size();
  FrameRange range{-1, -1};
  const char* colon = std::from_chars(text.data(), end, range.first).ptr;
  if (colon == end || *colon != ':' || std::from_chars(colon + 1, end, range.last).ptr != end ||
      range.first < 0 || range.last < range.first || range.last == std::numeric_limits<int>::max()) {
    return wrongUsage(fmt::format("--range takes a first and a last frame, as in 0:59, not \"{}\"", text));
  }
  return range;
}

Result<> checkRenderOutputs(const Arguments& arguments) {
  std::set<std::string> paths;
  for (const std::string_view option : kRenderOutputs) {
    if (!arguments.has(option)) continue;
    const std::string path = arguments.text(option);
    if (arguments.has("--range") && !numberedPath(path, 0)) {
      return wrongUsage(
          fmt::format("with --range, {} needs a place for the frame's number, as in frame%04d.png", option));
    }
    if (isStandardOutput(path) && arguments.has("--stats")) {
      return wrongUsage(fmt::format("--stats prints to standard output, so {} needs a file's name", option));
    }
    if (std::error_code error; std::filesystem::equivalent(path, arguments.text("SCENE"), error)) {
      return wrongUsage(fmt::format("{} would overwrite the scene; give it another name", option));
    }
    if (!paths.insert(isStandardOutput(path) ? "-" : path).second)
      return wrongUsage(fmt::format("{} names the same file as another output", option));
  }
  return {};
}

RenderOptions renderOptionsOf(const Arguments& arguments) {
  const Vec2 size = pictureSize(arguments);
  return {.width = static_cast<int>(size.x),
          .height = static_cast<int>(size.y),
          .batching = !arguments.has("--no-batch"),
          .culling = !arguments.has("--no-cull"),
          .detail = arguments.has("--no-lod") ? Detail::Full : Detail::Reduced,
          .shadows = !arguments.has("--no-shadows"),
          .repeatable = true,
          .markers = arguments.has("--edit")};
}

void printRenderStats(const World& world, const RenderStats& stats, const Renderer& renderer) {
  printLine(Value(Value::Object{{"meshes", world.stats().meshes},
                                {"visible", stats.visible},
                                {"drawn", stats.drawn},
                                {"batches", stats.batches},
                                {"drawCalls", stats.drawCalls},
                                {"triangles", stats.triangles},
                                {"batched", stats.batched},
                                {"uploadedBytes", stats.uploadedBytes},
                                {"residentBytes", stats.residentBytes},
                                {"glyphs", stats.glyphs},
                                {"device", renderer.device()}})
                .text());
}

Result<> renderOneFrame(const Arguments& arguments, Renderer& renderer, Game& game, int frame) {
  const World& world = game.world();
  const auto pathOf = [&](std::string_view option) {
    return arguments.has("--range") ? *numberedPath(arguments.text(option), frame) : arguments.text(option);
  };
  RenderOptions options = renderOptionsOf(arguments);
  const auto view = chosenView(arguments, world);
  if (!view) return fail(view.error());
  if (options.markers || arguments.has("--colliders")) options.lines = game.colliderOutlines(view->position);
  const auto stats = renderer.render(world, *view, options);
  if (!stats) return fail(stats.error());
  auto done = renderer.picture().and_then(
      [&](const Picture& picture) { return writePicture(pathOf("--output"), picture); });
  if (done && arguments.has("--stats")) printRenderStats(world, *stats, renderer);
  const auto isWanted = [&](std::string_view option) { return arguments.has(option); };
  if (!done || std::none_of(kRenderOutputs.begin() + 1, kRenderOutputs.end(), isWanted)) return done;

  const auto surfaces = renderer.surfaces(world, *view, options);
  if (!surfaces) return fail(surfaces.error());
  if (arguments.has("--ids")) done = writeIds(pathOf("--ids"), *surfaces, world);
  if (done && arguments.has("--depth")) done = writeDepths(pathOf("--depth"), *surfaces);
  if (done && arguments.has("--normals")) done = writeNormals(pathOf("--normals"), *surfaces);
  if (!done || !(isWanted("--labels") || isWanted("--mask") || isWanted("--class-mask"))) return done;

  const Labels labels = labelsOf(world, *view, *surfaces);
  if (isWanted("--labels")) done = writeOutput(pathOf("--labels"), labels.toJson().pretty() + "\n");
  if (done && isWanted("--mask"))
    done = writeMask(pathOf("--mask"), {labels.width, labels.height, labels.mask});
  if (done && isWanted("--class-mask"))
    done = writeMask(pathOf("--class-mask"), {labels.width, labels.height, labels.classMask()});

  return done;
}

Result<> runRender(const Arguments& arguments) {
  const auto range = framesToRender(arguments);
  if (!range) return fail(range.error());
  if (auto usage = checkRenderOutputs(arguments); !usage) return usage;
  const auto opened = openScene(arguments);
  if (!opened) return fail(opened.error());
  auto renderer = Renderer::headless(arguments.text("--device"));
  if (!renderer) return fail(renderer.error());
  report(renderer->warnings());

  for (int frame = 0; frame <= range->last; ++frame) {
    if (frame > 0) {
      opened->game.step();
      if (opened->game.busy()) opened->game.settle();
    }
    if (frame < range->first) {
      progress("Running frames", frame, range->first);
      continue;
    }
    progress("Drawing", frame - range->first,
             range->last > range->first ? range->last - range->first + 1 : 0);
    if (frame > 0) report(problemsOf(opened->game));
    if (auto done = renderOneFrame(arguments, *renderer, opened->game, frame); !done) return done;
  }
  return {};
}

const Registration kRenderCommand({
    .name = "render",
    .group = Group::Look,
    .summary = "Draw a picture, with no display",
    .details =
        "It uses a GPU if there is one, else Mesa's software rasteriser. The view is the scene's first "
        "camera "
        "node, else its `camera` block, else one that frames everything. With --edit, empty nodes, cameras, "
        "lights and colliders show as line markers.\n"
        "Frame N of a range is the scene after N steps of 1/60 s, and is the same however the range is split "
        "among processes.",
    .opens = Opens::ForPlay,
    .arguments = {kSceneArgument},
    .options = {{"-o, --output OUT", "The picture: a PNG, or a JPEG when it ends in .jpg", true},
                kSizeOption,
                kCameraOption,
                kDeviceOption,
                {"--stats", "Print JSON: meshes, drawn, batches, drawCalls, triangles and more"},
                {"--colliders", "Outline the colliders, in play mode too"},
                {"--no-batch", "Give each mesh a draw call of its own"},
                {"--no-cull", "Draw what is out of view too"},
                {"--no-lod", "Draw every mesh in full, however small it appears"},
                {"--no-shadows", "Leave out all shadows"},
                {"--ids FILE", "Each pixel's node id (.png or .npy), and in FILE.json each id's address"},
                {"--depth FILE", "Each pixel's depth in metres, as floats (.pfm or .npy)"},
                {"--normals FILE", "Each pixel's normal in world space (.png, .pfm or .npy)"},
                {"--labels FILE",
                 "JSON with the camera's intrinsics, and each Label's class, boxes and pose"},
                {"--mask FILE", "Each pixel's object, by its id in --labels (.png or .npy)"},
                {"--class-mask FILE", "Each pixel's class, counted from 1 in the classes of --labels"},
                {"--range A:B", "Draw the frames from A to B, both included; put %04d in each file's name"}},
    .examples = {{"render town.scene.json -o town.png --size 1920x1080", "One picture"},
                 {"render town.scene.json -o frame%04d.png --range 0:119", "Two seconds of play"},
                 {"render town.scene.json -o rgb.png --labels labels.json --mask mask.png",
                  "A labelled picture"}},
    .run = runRender,
});

}  // namespace
}  // namespace diorama::cli
