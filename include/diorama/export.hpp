/// @file
/// A live scene as a glTF 2.0 file, for other programs.
#pragma once

#include <diorama/result.hpp>
#include <diorama/world.hpp>
#include <string>

namespace diorama {

/// The options of `exportGlb`.
struct ExportOptions {
  /// The scene to export; by default, the first that is open.
  SceneId scene{};
  /// Gathers the static, opaque nodes that draw the same mesh into one node with EXT_mesh_gpu_instancing.
  /// They lose their names. A node with components or tags is not gathered.
  bool instancing = false;
};

/// What exportGlb made.
struct Export {
  /// A .glb file, with all its buffers and images inside.
  std::string bytes;
  /// One `not-exported` for each kind of thing that the scene has and glTF cannot hold.
  Diagnostics warnings;
};

/// Exports the scene in its current state, including generated nodes. The same world gives the same bytes.
Result<Export> exportGlb(const World& world, const ExportOptions& options = {});

}  // namespace diorama
