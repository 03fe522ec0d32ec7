/// A skinned mesh in a pose, as its joints' matrices. A GPU draws it from those, and its vertices are
/// computed only if a pick or a caller asks for them.
#pragma once

#include <diorama/mesh.hpp>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace diorama {

/// What all poses of a mesh with the same morph weights share.
struct SkinnedMesh {
  /// Applies the weights, and measures the result. The mesh has no instances.
  static std::shared_ptr<const SkinnedMesh> of(std::shared_ptr<const Mesh> source,
                                               std::span<const float> weights);

  /// The mesh as its file has it.
  std::shared_ptr<const Mesh> source;
  /// With the morph weights applied, in the bind pose.
  std::shared_ptr<const Mesh> mesh;
  std::vector<float> weights;
  /// For each joint, the bounds of the vertices that follow it at all.
  std::vector<Bounds> jointBounds;
  /// The bounds of the primitives that have no joints.
  Bounds rigidBounds;
};

class SkinPose {
 public:
  /// `joints` are as `deformed` takes them.
  SkinPose(std::shared_ptr<const SkinnedMesh> skinned, std::vector<Affine> joints);

  const std::shared_ptr<const SkinnedMesh>& skinned() const { return skinned_; }
  std::span<const Affine> joints() const { return joints_; }
  /// They hold every vertex, and may be somewhat larger.
  const Bounds& bounds() const { return bounds_; }
  /// The mesh with its vertices posed. The first call computes it, and any thread may make that call.
  const std::shared_ptr<const Mesh>& mesh() const;

 private:
  std::shared_ptr<const SkinnedMesh> skinned_;
  std::vector<Affine> joints_;
  Bounds bounds_;
  mutable std::shared_ptr<const Mesh> mesh_;
  mutable std::once_flag computed_;
};

}  // namespace diorama
