#include "physics/step/seams.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "physics/actors/actor.hpp"

namespace diorama::physics {
namespace {

/// Surfaces count as flush within this many metres.
constexpr btScalar kFlush = 0.005;

/// The contacts of a dynamic body with a tile, which is anything that is not dynamic.
struct OnTile {
  const Actor* body = nullptr;
  const Actor* tile = nullptr;
  btPersistentManifold* manifold = nullptr;

  bool tileIsSecond() const { return manifold->getBody1() == tile->rigid.get(); }
  btVector3 normalOf(const btManifoldPoint& point) const {
    return tileIsSecond() ? point.m_normalWorldOnB : -point.m_normalWorldOnB;
  }
  btVector3 onTile(const btManifoldPoint& point) const {
    return tileIsSecond() ? point.m_positionWorldOnB : point.m_positionWorldOnA;
  }
  btVector3 onBody(const btManifoldPoint& point) const {
    return tileIsSecond() ? point.m_positionWorldOnA : point.m_positionWorldOnB;
  }
};

/// How far an actor reaches along a direction; infinite for one that has triangles.
btScalar reachOf(const Actor& actor, const btVector3& direction) {
  btScalar reach = -BT_LARGE_FLOAT;
  for (const Piece& piece : actor.pieces) {
    if (!piece.shape->bullet->isConvex()) return BT_LARGE_FLOAT;
    const btTransform pose = actor.rigid->getWorldTransform() * actor.toFrame * piece.pose;
    const auto& shape = static_cast<const btConvexShape&>(*piece.shape->bullet);
    reach = std::max(reach, pose(shape.localGetSupportingVertex(direction * pose.getBasis())).dot(direction));
  }
  return reach;
}

void alignWith(const OnTile& surface, const OnTile& next) {
  const btManifoldPoint& first = surface.manifold->getContactPoint(0);
  const btVector3 up = surface.normalOf(first);
  const btScalar height = surface.onTile(first).dot(up);
  for (int number = 0; number < next.manifold->getNumContacts(); ++number) {
    btManifoldPoint& point = next.manifold->getContactPoint(number);
    if (next.normalOf(point).dot(up) > 0.999999 || std::abs(next.onTile(point).dot(up) - height) > 4 * kFlush)
      continue;
    // The surface is a face, and not an edge, if the body's other tile goes no higher.
    if (std::abs(reachOf(*next.tile, up) - height) > kFlush) return;
    point.m_normalWorldOnB = next.tileIsSecond() ? up : -up;
    point.setDistance(std::max(next.onBody(point).dot(up) - height, 0.0));
  }
}

}  // namespace

void smoothSeams(btDispatcher& dispatcher) {
  std::vector<OnTile> all;
  for (int i = 0; i < dispatcher.getNumManifolds(); ++i) {
    btPersistentManifold* manifold = dispatcher.getManifoldByIndexInternal(i);
    const bool firstMoves = !manifold->getBody0()->isStaticOrKinematicObject();
    if (manifold->getNumContacts() == 0 || (firstMoves && !manifold->getBody1()->isStaticOrKinematicObject()))
      continue;
    const btCollisionObject* body = firstMoves ? manifold->getBody0() : manifold->getBody1();
    if (body->isActive())
      all.push_back(
          {&Actor::of(body), &Actor::of(firstMoves ? manifold->getBody1() : manifold->getBody0()), manifold});
  }
  std::ranges::stable_sort(all, {}, [](const OnTile& each) { return each.body->serial; });
  for (auto first = all.begin(); first != all.end();) {
    const auto end =
        std::find_if(first, all.end(), [&](const OnTile& each) { return each.body != first->body; });
    for (const OnTile& surface : std::span(first, end)) {
      for (const OnTile& next : std::span(first, end)) {
        if (surface.tile != next.tile) alignWith(surface, next);
      }
    }
    first = end;
  }
}

}  // namespace diorama::physics
