/// @file
/// Draws worlds with OpenGL 4.5: with no display, or into a host program's context.
#pragma once

#include <cstddef>
#include <cstdint>
#include <diorama/ids.hpp>
#include <diorama/picture.hpp>
#include <diorama/result.hpp>
#include <diorama/view.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

class World;

/// How levels of detail are used: simpler meshes for distant objects, and nothing for those smaller than a
/// pixel.
enum class Detail : std::uint8_t {
  Full,      ///< Every mesh is drawn as it is.
  Reduced,   ///< A frame waits for the levels that it needs.
  Streaming  ///< Levels are made in the background, as are the uploads of cells, and used once ready.
};

/// A colour that is laid over a node and all below it, where they are in sight.
struct NodeTint {
  NodeId node;
  /// sRGB.
  Vec3 color{1};
  /// From 0, which changes nothing, to 1, which leaves a flat shape of that colour.
  float strength = 0.5F;

  bool operator==(const NodeTint&) const = default;
};

/// How a frame is drawn. Any option may differ from one frame to the next.
struct RenderOptions {
  /// The picture's width and height, in pixels.
  int width = 1280;
  int height = 720;
  /// A framebuffer object of the host's context, at least as large and not multisampled, that the frame
  /// is copied into: `QOpenGLWidget::defaultFramebufferObject()`, or 0 for a window's own.
  std::optional<unsigned> framebuffer{};

  /// Draws equal meshes together, unless the scene's `env` has turned that off.
  bool batching = true;
  /// Skips what is out of view, unless the scene's `env` has turned that off.
  bool culling = true;
  Detail detail = Detail::Reduced;
  bool shadows = true;
  bool antialiasing = true;
  /// Makes the picture independent of earlier frames, down to which of two coplanar surfaces shows. A
  /// change then costs as much as a move of the camera.
  bool repeatable = false;

  /// Draws lines for empty nodes, cameras and lights.
  bool markers = false;
  /// Draws a grid on the plane Y = 0. A view that sees that plane edge-on gets an upright one behind the
  /// scene.
  bool grid = false;
  /// These nodes, and all below them, get an outline.
  std::vector<NodeId> selection{};
  /// Lines to draw as markers are drawn, such as Game::colliderOutlines.
  std::vector<MarkerLine> lines{};
  /// A mesh takes the tint of its nearest ancestor that has one, itself included. Of two for the same node,
  /// the later counts.
  std::vector<NodeTint> tints{};
  /// These nodes, and all below them, are left out of the picture and its shadows, with their texts and
  /// markers. Their lights still shine.
  std::vector<NodeId> hidden{};
};

/// What one frame took.
struct RenderStats {
  /// The visible nodes that have a mesh. WorldStats::meshes counts the hidden ones too.
  std::size_t visible = 0;
  /// The visible nodes that passed culling.
  std::size_t drawn = 0;
  /// The drawn nodes that are in a batch.
  std::size_t batched = 0;
  /// The batches in the colour pass.
  std::size_t batches = 0;
  /// The draw calls in the colour pass. One draw call can hold many batches.
  std::size_t drawCalls = 0;
  /// The triangles in the colour pass.
  std::size_t triangles = 0;
  /// Everything that this frame sent to the GPU.
  std::size_t uploadedBytes = 0;
  /// The geometry, textures and instance data that the GPU holds.
  std::size_t residentBytes = 0;
  /// With Detail::Streaming: some levels are not ready, so a later frame will be cheaper.
  bool streaming = false;
  /// The glyphs of all the visible `Text` components. They take up to three draw calls.
  std::size_t glyphs = 0;
  /// With Detail::Streaming: some meshes of cells that have just loaded are on their way to the GPU, and are
  /// missing from the picture. Go on drawing frames until this is false.
  bool uploading = false;
};

/// A GPU, or the software rasteriser, as `Renderer::devices` lists it.
struct RenderDevice {
  /// What `Renderer::headless` takes to choose it: "0", "1" and so on for the GPUs, or "software".
  std::string id;
  /// Such as "NVIDIA GeForce RTX 3060/PCIe/SSE2". Empty when there is a `problem`.
  std::string name;
  /// Why it cannot draw. Empty when it can.
  std::string problem;
};

/// What is wrong with the world's `Text` components: a file that is no font, or characters that no font has.
/// It needs no device.
Diagnostics checkTexts(const World& world);

/// Draws a world.
/// ```
/// auto renderer = Renderer::headless();
/// if (!renderer) return fail(renderer.error());
/// if (auto stats = renderer->render(world, world.view(16.F / 9)); !stats) return fail(stats.error());
/// return writeFile("town.png", *encodePng(*renderer->picture()));
/// ```
/// It follows the world's change log, so a frame costs what changed and nothing needs a rebuild
/// call. It can draw one world after another, but keeps only the last on the GPU: give each world that is
/// shown all the time a renderer of its own. Use it from one thread at a time.
///
/// Errors are `no-gl`, `no-device`, `gl-lost` (make another renderer), `gl-memory`, `gl-error`, and `limit`
/// for a size that the device cannot draw.
class Renderer {
 public:
  /// Creates a renderer with its own context, on the first GPU that offers OpenGL 4.5 or else on the software
  /// rasteriser. Each of its calls restores the context that was current before.
  static Result<Renderer> headless();
  /// Creates a headless renderer on one device, with no fallback: a GPU's number, such as "0", or "software".
  /// An empty `device` leaves the choice to Diorama. An unknown one fails with `no-device`, which lists the
  /// devices.
  static Result<Renderer> headless(std::string_view device);
  /// The GPUs in the order of their numbers, then the software rasteriser. It starts the driver of each, and
  /// fails with `no-gl` if there is no device at all.
  static Result<std::vector<RenderDevice>> devices();
  /// Creates a renderer in the OpenGL 4.5 core context that is current now. That context must be current for
  /// every later call, including the destructor. Each call leaves GL in its default state, apart from the
  /// viewport and the framebuffer that was bound.
  static Result<Renderer> inCurrentContext();

  Renderer(Renderer&& other) noexcept;
  Renderer& operator=(Renderer&& other) noexcept;
  ~Renderer();

  /// Draws a frame. It sees every change made so far.
  Result<RenderStats> render(const World& world, const View& view, const RenderOptions& options = {});
  /// Reads back the last frame.
  Result<Picture> picture();
  /// Draws ids, depths and normals, always of the full meshes. Of the options it uses only the size,
  /// `batching`, `culling` and `hidden`. Surfaces with an opacity under one half are ignored.
  Result<Surfaces> surfaces(const World& world, const View& view, const RenderOptions& options = {});

  /// The device's name, such as "llvmpipe (LLVM 15.0.6, 256 bits)".
  std::string device() const;
  /// A warning `gpu-skipped` for each GPU that `headless` passed over because its driver failed.
  Diagnostics warnings() const;

 private:
  struct State;
  explicit Renderer(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace diorama
