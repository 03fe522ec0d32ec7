#include <algorithm>
#include <limits>

#include "world/frame/far_places.hpp"
#include "world/frame/place.hpp"
#include "world/spatial/cull.hpp"
#include "world/spatial/index.hpp"
#include "world/spatial/marker_kind.hpp"
#include "world/spatial/ray.hpp"
#include "world/spatial/traverse.hpp"
#include "world/spatial/trees.hpp"
#include "world/store/hierarchy.hpp"

namespace diorama {
namespace {

bool isAtOrBelowTag(const WorldState& world, NodeRef node, const std::string& tag) {
  for (; node && world.isNode(node.slot); node = parentOf(world, node)) {
    const RareFields* rare = world.stateOf(node).fields->rare.get();
    if (rare != nullptr && std::ranges::find(rare->tags, tag) != rare->tags.end()) return true;
  }
  return false;
}

bool passesFilters(const WorldState& world, NodeRef node, const PickOptions& options) {
  return (options.tag.empty() || isAtOrBelowTag(world, node, options.tag)) &&
         (!options.filter || options.filter(world.id(node)));
}

/// One ray on its way down the trees. Its direction has unit length. The trees over the slots are in world
/// space, where a BoxProbe allows for rounding; all else is measured from an origin near the ray's start.
class RayPick {
 public:
  RayPick(WorldState& world, DVec3 start, Vec3 direction, const PickOptions& options)
      : world_(world),
        index_(SpatialIndex::of(world)),
        options_(options),
        origin_(world.slots.hasFarPlaces ? originNear(start) : DVec3(0)),
        ray_{start - origin_, direction},
        probe_(ray_),
        worldProbe_(origin_ == DVec3(0) ? probe_ : BoxProbe({start, direction})),
        limit_(std::min(options.maxDistance, std::numeric_limits<float>::max())) {}

  std::optional<Hit> run() {
    trace(index_.clusters().tree(), worldProbe_, limit_, [&](SlotIndex cluster) { testCluster(cluster); });
    if (options_.markers) testMarkers();
    if (!nearest_) return std::nullopt;
    glm::dvec3 normal = glm::cross(glm::dvec3(edges_[0]), glm::dvec3(edges_[1]));
    normal = glm::dot(normal, normal) > 0 ? glm::normalize(normal) : glm::dvec3(ray_.direction);
    if (glm::dot(Vec3(normal), ray_.direction) > 0) normal = -normal;
    const DVec3 point = DVec3(ray_.origin + ray_.direction * limit_) - (options_.origin - origin_);
    // Adding zero turns -0 into 0.
    return Hit{world_.id(nearest_), limit_, point, Vec3(normal) + 0.F};
  }

 private:
  /// A tree's space, and the ray in it unless that space is flat in the world, or holds far parts.
  struct Space {
    const Affine& matrix;
    std::optional<Ray> ray;
  };

  Space spaceOf(const Affine& matrix) const { return {matrix, seenFrom(ray_, matrix)}; }

  template <class Visit>
  void descend(const Bvh& tree, const Space& space, const Visit& visit) {
    if (space.ray) {
      trace(tree, BoxProbe(*space.ray), limit_, visit);
    } else {
      tree.walk([&](const Bounds& box) { return probe_.reaches(space.matrix * withSlack(box), limit_); },
                visit);
    }
  }

  void testCluster(SlotIndex cluster) {
    if (index_.clusters().isSingle(cluster)) return testSlot(cluster);
    index_.clusters().forEachSlot(cluster, [&](SlotIndex slot) {
      const PackedBox box = placedBox(world_.slots.worlds[slot], world_.slots.content(slot).extent);
      if (worldProbe_.reaches(box.bounds(), limit_)) testSlot(slot);
    });
  }

  void testSlot(SlotIndex index) {
    const std::uint16_t flags = world_.slots.heads[index].flags;
    const bool isSeen = (flags & Flags::kUnseen) == 0;
    if (!isSeen && !world_.view(index).mayShow()) return;
    const SlotContent& slot = world_.slots.content(index);
    const Affine matrix = slotMatrixFrom(world_.slots, origin_, index);
    if (slot.look && isSeen) testLook({index}, *slot.look, matrix);
    if (!slot.instance) return;
    const Instance& instance = *slot.instance;
    const Space space = slot.hasFarParts ? Space{matrix, {}} : spaceOf(matrix);
    const auto testPart = [&](PartIndex place, const Part& part) {
      if ((Flags::combine(flags, part.state.flags) & Flags::kUnseen) != 0) return;
      testLook({index, place}, *part.state.look,
               slot.hasFarParts ? world_.matrixFrom(origin_, {index, place}) : matrix * part.matrix);
    };
    if (const Bvh* own = index_.ownParts(index)) {
      descend(*own, space, [&](PartIndex place) { testPart(place, instance[place]); });
    } else if (!instance.own().empty()) {
      const BoxProbe probe(space.ray.value_or(ray_));
      for (const auto& [part, place] : instance.own()) {
        if (part.state.look && (!space.ray || probe.reaches(lookBounds(part), limit_))) testPart(place, part);
      }
    }
    descend(PartTree::of(instance.source()).looks, space, [&](PartIndex place) {
      if (instance.ownNumber(place) == 0) testPart(place, instance.source().parts[place]);
    });
  }

  void testLook(NodeRef node, const Look& look, const Affine& nodeMatrix) {
    const Affine matrix = sized(nodeMatrix, look);
    if (look.skin() != nullptr && !probe_.reaches(nodeMatrix * look.bounds(), limit_)) return;
    const Mesh& mesh = *look.posedMesh();
    if (mesh.instances.empty()) {
      testMesh(node, mesh, matrix);
    } else {
      descend(index_.repeats(look.posedMesh()), spaceOf(matrix),
              [&](std::uint32_t repeat) { testMesh(node, mesh, matrix * mesh.instances[repeat]); });
    }
  }

  void testMesh(NodeRef node, const Mesh& mesh, const Affine& matrix) {
    const Space space = spaceOf(matrix);
    const TriangleProbe probe(space.ray.value_or(ray_));
    for (const Primitive& primitive : mesh.primitives) {
      const Geometry& geometry = *primitive.geometry;
      // Looking at the box first spares building the trees of a large mesh's other primitives.
      if (mesh.primitives.size() > 1 && !probe_.reaches(matrix * geometry.bounds, limit_)) continue;
      descend(TriangleTree::of(geometry), space, [&](std::uint32_t index) {
        const auto [a, b, c] = triangleOf(geometry, index);
        const float distance = space.ray
                                   ? probe.distanceTo({a, b, c})
                                   : probe.distanceTo({matrix.point(a), matrix.point(b), matrix.point(c)});
        if (accept(node, distance)) edges_ = {matrix.direction(b - a), matrix.direction(c - a)};
      });
    }
  }

  /// A marker is as solid as the box around its lines, but not for a ray that starts at or in it: the view
  /// through a camera does not find that camera.
  void testMarkers() {
    const auto reaches = [&](const Bounds& box) { return probe_.reaches(box, limit_); };
    const auto test = [&](const Marker& marker) {
      const std::optional<Ray> ray = seenFrom(ray_, marker.matrix);
      if (!ray) return;
      Bounds box;
      for (const Vec3& end : markerLines(marker.kind)) box.add(end);
      const Vec3 toMin = (box.min - ray->origin) / ray->direction;
      const Vec3 toMax = (box.max - ray->origin) / ray->direction;
      const Vec3 enter = glm::min(toMin, toMax);
      const Vec3 leave = glm::max(toMin, toMax);
      const float distance = std::fmax(enter.x, std::fmax(enter.y, enter.z));
      if (distance < 0.01F || distance > std::fmin(leave.x, std::fmin(leave.y, leave.z))) return;
      if (accept(world_.find(marker.node), distance)) edges_ = {};
    };
    trace(index_.markers(), worldProbe_, limit_,
          [&](SlotIndex slot) { forEachMarker(world_, slot, origin_, reaches, test); });
  }

  /// Of two nodes equally near, the lower one wins, so the answer does not depend on the trees' history.
  bool accept(NodeRef node, float distance) {
    if (!(distance <= limit_)) return false;
    const auto rank = [](NodeRef ref) { return std::pair(ref.slot, ref.part); };
    if (distance == limit_ && nearest_ && rank(node) >= rank(nearest_)) return false;
    if (rank(node) == rank(refused_)) return false;
    if (rank(node) != rank(nearest_) && !passesFilters(world_, node, options_)) {
      refused_ = node;
      return false;
    }
    nearest_ = node;
    limit_ = distance;
    return true;
  }

  const WorldState& world_;
  SpatialIndex& index_;
  const PickOptions& options_;
  DVec3 origin_;
  Ray ray_;
  BoxProbe probe_;
  BoxProbe worldProbe_;
  float limit_;
  NodeRef nearest_;
  NodeRef refused_;
  /// Two edges of the nearest triangle, in the world; zero for a marker.
  std::array<Vec3, 2> edges_{};
};

void notePickReads(const WorldState& world) {
  world.noteRead({},
                 Change::kAdded | Change::kRemoved | Change::kMoved | Change::kRestyled | Change::kHierarchy);
}

/// Visits each visible mesh that a frustum may show, with the centre of its box. Both are measured from
/// `origin`.
template <class Visit>
void forEachMeshCenter(WorldState& world, const Frustum& frustum, DVec3 origin, const Visit& visit) {
  Culling culling;
  culling.cull(world, frustum.inWorld(origin));
  for (SlotIndex slot = 1; slot < culling.coverages().size(); ++slot) {
    if (culling.coverage(slot) == Coverage::Outside) continue;
    const Instance* instance = world.slots.instance(slot);
    for (PartIndex part = kInstanceItself; part < (instance != nullptr ? instance->source().size() : 0);
         ++part) {
      const NodeRef node{slot, part};
      const Look* look = world.stateOf(node).look.get();
      if (look == nullptr || (world.flagsOf(node) & Flags::kUnseen) != 0) continue;
      if (!look->bounds().empty()) visit(node, world.matrixFrom(origin, node).point(look->bounds().center()));
    }
  }
}

}  // namespace

std::optional<Hit> World::pick(const Ray& ray, const PickOptions& options) const {
  notePickReads(*state_);
  const glm::dvec3 direction(ray.direction);
  const double length = glm::length(direction);
  const DVec3 start = DVec3(ray.origin) + options.origin;
  if (!(length > 0) || !std::isfinite(length) || !isFinite(start)) return std::nullopt;
  return RayPick(*state_, start, direction / length, options).run();
}

std::vector<NodeId> World::pickBox(const View& view, Vec2 corner, Vec2 opposite, Vec2 size,
                                   const PickOptions& options) const {
  WorldState& world = *state_;
  notePickReads(world);
  const DVec3 origin = originNear(view.exactPosition());
  const View nearby = view.from(origin);
  const Frustum frustum = Frustum::of(nearby, corner, opposite, size);
  std::vector<NodeId> found;
  const auto offer = [&](NodeRef node, Vec3 center) {
    if (frustum.covers({center, center}) == Coverage::Outside) return;
    if (glm::distance(center, nearby.position) > options.maxDistance) return;
    if (passesFilters(world, node, options)) found.push_back(world.id(node));
  };
  forEachMeshCenter(world, frustum, origin, offer);
  if (options.markers) {
    for (const Marker& marker : markersIn(world, frustum, origin)) {
      offer(world.find(marker.node), marker.matrix.position());
    }
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

}  // namespace diorama
