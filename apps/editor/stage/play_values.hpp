/// Keeps what scripts did in play out of the file. While a scene plays, the world shows their values on top
/// of the file's, so an edit that builds on a present value must first look underneath.
#pragma once

#include <string>
#include <vector>

#include "stage/stage.hpp"

namespace diorama::editor {

/// Drops what play wrote to one dotted field of a node, so that the world shows the files' value, or the
/// default. The text and the history stay as they are. Outside play it does nothing.
void dropPlayValue(Stage& stage, NodeId node, const std::string& field);

/// Drops what play wrote to a node's position, rotation and scale.
void dropPlayTransform(Stage& stage, NodeId node);

/// A node's transform, with its position in doubles.
struct LocalPlace {
  static LocalPlace of(const World& world, NodeId node) {
    const Transform local = world.transform(node);
    return {world.exactPosition(node), local.rotation, local.scale};
  }

  DVec3 position{0};
  Quat rotation{1, 0, 0, 0};
  Vec3 scale{1};
};

/// Gives a node's position, rotation and scale these values until play stops. Those that it has already are
/// left to the file. Outside play it does nothing.
void showPlayTransform(Stage& stage, NodeId node, const LocalPlace& transform);

/// For as long as it lives, these nodes and their ancestors stand where the files put them. Then they return
/// to the places in the world that play had given them, under whatever parents they have by then.
class RestingPlaces {
 public:
  RestingPlaces(Stage& stage, const std::vector<NodeId>& nodes);
  RestingPlaces(const RestingPlaces&) = delete;
  RestingPlaces& operator=(const RestingPlaces&) = delete;
  ~RestingPlaces();

 private:
  struct Place {
    std::string address;
    Affine inWorld;
    DVec3 position;
  };

  Stage& stage_;
  /// Parents come before their children.
  std::vector<Place> places_;
};

/// As Scene::copy, but without what play did to the nodes. Nodes that play spawned are in no file, so a
/// selection of those alone is copied as it stands.
Result<std::string> copyWithoutPlay(Stage& stage, const std::vector<NodeId>& nodes);

}  // namespace diorama::editor
