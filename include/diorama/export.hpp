/// @file
/// A live scene as a glTF 2.0 file, for other programs.
#pragma once

#include <diorama/result.hpp>
#include <diorama/world.hpp>
#include <string>

namespace diorama {

/// For exportGlb.
struct ExportOptions {
  /// The first when null.
  SceneId scene{};
  /// Gathers the still, opaque nodes that draw one mesh into one node with EXT_mesh_gpu_instancing. They
  /// lose their names; a node with components or tags stays itself.
  bool instancing = false;
};

/// What exportGlb made.
struct Export {
  /// A .glb file, with all its buffers and images inside.
  std::string bytes;
  /// One `not-exported` for each kind of thing that the scene has and glTF cannot hold.
  Diagnostics warnings;
};

/// The scene as it stands now, generated nodes included. The same world gives the same bytes.
Result<Export> exportGlb(const World& world, const ExportOptions& options = {});

}  // namespace diorama
