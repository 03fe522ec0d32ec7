/// Works out the shapes that a `Collider` stands for.
#pragma once

#include <diorama/physics.hpp>
#include <diorama/stream.hpp>
#include <diorama/world.hpp>
#include <optional>
#include <vector>

#include "physics/problems.hpp"
#include "physics/shapes/shape.hpp"

namespace diorama::physics {

/// One shape of a collider or a body.
struct Piece {
  std::shared_ptr<const Shape> shape;
  /// Of the shape's centre.
  btTransform pose;
};

bool isSheared(const Affine& matrix);
/// Why a matrix cannot place a body, as "a zero scale" or "a sheared scale"; empty if it can.
std::string_view faultOfMatrix(const Affine& matrix);
/// Whether the node has a Body or a Character.
bool isOwner(const World& world, NodeId node);

class ColliderReader {
 public:
  /// What the collider belongs to. Only the first may be made of triangles.
  enum class Use : std::uint8_t { Unmoved, Dynamic, Trigger };

  ColliderReader(World& world, Problems& problems) : world_(world), streaming_(world), problems_(problems) {}

  /// Appends the collider's pieces, in world space, and to `sources` the other nodes that they depend on. A
  /// collider that is wrong is reported, and gives none.
  void read(NodeId node, const Collider& given, Use use, std::vector<Piece>& pieces,
            std::vector<NodeId>& sources);
  /// A box that surely holds the collider. It is empty if only `read` can tell, or may find a problem. Unless
  /// it is to be `tight`, it holds the node's whole instance, and takes no look at single meshes.
  Bounds roughBounds(NodeId node, const Collider& given, bool tight);
  /// Call it when the world may have changed since the last `roughBounds`.
  void forgetBounds() { extent_.first = {}; }
  Shapes& shapes() { return shapes_; }

 private:
  struct Drawn {
    NodeId node;
    NodeMesh mesh;
    /// From the mesh's space to the world as measured from `origin_`, without NodeMesh::scale.
    Affine matrix;
  };

  bool isUnloaded(NodeId node) const;
  Bounds boundsOfMeshes(NodeId node) const;
  void gather(NodeId node, std::vector<Drawn>& meshes, std::vector<NodeId>& sources) const;
  std::optional<std::vector<Drawn>> meshesOf(NodeId node, const Collider& collider,
                                             std::vector<NodeId>& sources);
  void add(const ShapeSpec& spec, const btTransform& pose, std::vector<Piece>& pieces);
  void addSheared(const std::shared_ptr<const Geometry>& geometry, const Affine& matrix, bool asTriangles,
                  std::vector<Piece>& pieces);
  void addSimple(const Collider& collider, const Affine& matrix, const std::vector<Drawn>& meshes,
                 std::vector<Piece>& pieces);
  void addHull(const Affine& matrix, const std::vector<Drawn>& meshes, std::vector<Piece>& pieces);
  bool addBuiltIn(const Drawn& drawn, const Transform& place, std::vector<Piece>& pieces);
  bool addEach(NodeId node, const std::vector<Drawn>& meshes, bool asTriangles, bool exactShapes,
               std::vector<Piece>& pieces);

  const World& world_;
  Streaming streaming_;
  Problems& problems_;
  Shapes shapes_;
  /// While a collider is read, its pieces are measured from here.
  DVec3 origin_{0};
  /// The last answer of World::extent, and its instance.
  std::pair<NodeId, Bounds> extent_;
};

}  // namespace diorama::physics
