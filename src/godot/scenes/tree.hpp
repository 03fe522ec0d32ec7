/// A Godot scene's nodes, each with the Diorama node that stands for it.
///
/// A tree holds only the nodes that its file defines, and those inside its instances that it changes or leads
/// to. The others are found through `base`, so a scene costs its own size.
#pragma once

#include <unordered_set>

#include "godot/context.hpp"

namespace diorama::godot {

/// A Diorama node that Godot has no node for, such as a cell of a GridMap.
struct Piece {
  /// Unique among the pieces of its node.
  std::string name;
  /// The name of the earlier piece that is its parent, or "".
  std::string under;
  Value fields;
  std::string address{};
};

/// What the Diorama node has, with the overrides of this file and all inner ones applied.
struct Outcome {
  Value fields = Value::Object{};
  /// The mesh that the node itself draws.
  const Drawable* drawable = nullptr;
  /// Whether a piece draws the mesh, because the node could not take it.
  bool meshIsPiece = false;
  /// The name of its script's component, or "".
  std::string script{};
  /// The parent that a sheared transform needs.
  std::optional<Piece> shear{};
};

struct Node {
  std::string name;
  /// Empty if it is an instance of a scene that could not be read.
  std::string type{};
  /// Null if the file says nothing of it.
  const NodeRecord* record = nullptr;
  Node* parent = nullptr;
  std::vector<Node*> children{};
  std::unordered_map<std::string, Node*> childrenByName{};

  /// For an instance, the scene that it is of.
  const Scene* instanceOf = nullptr;
  /// That scene's root; or for a part of an instance, the same node in the innermost file that has it.
  const Node* base = nullptr;
  /// What an address in the file of `base` needs before it here.
  std::string prefix{};
  /// For a part, the instance of this file that holds it. Null for a node that this file defines.
  Node* host = nullptr;
  /// It is "" for the root.
  std::string address{};
  /// The address of the part that this node stands in for, since that could not take its new mesh.
  std::string replaces{};

  Properties properties{};
  Matrix transform{1};
  bool hasOwnTransform = false;
  /// The Diorama node's space is the Godot node's times this. They differ in a model that is imported with a
  /// scale, and in a character, whose feet must be at its node.
  Matrix frame{1};
  /// The same for the Diorama node's parent.
  Matrix parentFrame{1};
  /// Whether a node below it ignores the transforms above it.
  bool holdsDetached = false;

  /// For a node that Godot makes of a model.
  const ModelFile* model = nullptr;
  /// Godot adds this node to a model, so it has the address of another and no fields of its own.
  bool isAlias = false;
  /// For a model's skeleton: the place in the model of each bone.
  std::shared_ptr<const std::vector<int>> bones{};

  Outcome outcome{};
  /// Nothing if they are those of `base`.
  std::optional<std::vector<Piece>> pieces{};
};

/// Hands out the keys of one file.
class Keys {
 public:
  /// A variant must not use a key of its base.
  const Keys* base = nullptr;

  bool isTaken(const std::string& key) const {
    return taken_.contains(key) || (base != nullptr && base->isTaken(key));
  }
  /// The name if that is free; else with `qualifier` before it; else with a number too.
  std::string take(const std::string& name, const std::string& qualifier = "");

 private:
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, int> lastNumbers_;
};

struct Scene {
  /// In the project.
  std::string path;
  /// The source of an instance: an object with `prefab` or `model`.
  Value source{};
  /// The first is the root.
  std::deque<Node> nodes{};
  Keys keys{};
  /// The paths of the nodes that `%Name` finds.
  std::map<std::string, std::vector<std::string>> uniqueNames{};
  /// Its own environment, or that of the first instance that has one.
  Value environment{};
  /// The path to the camera that Godot would start with, and whether that one says so itself.
  std::optional<std::vector<std::string>> camera{};
  bool cameraIsCurrent = false;
  const Node* cameraNode = nullptr;
  /// How many scenes deep its instances go.
  int depth = 0;
};

std::string joinAddress(const std::string& prefix, const std::string& address);
std::vector<std::string> namesIn(std::string_view path);
std::vector<std::string> pathTo(const Node& node);
/// For a report: the file, and the node's path in it.
std::string placeOf(const Scene& scene, const Node& node);

Node& addChild(Scene& scene, Node& parent, Node child);
/// Makes the node start as a copy of `base`.
void deriveFrom(Node& node, const Node& base, std::string prefix);
/// A child, which is added to the tree if an instance brings it. Null if there is none.
Node* reachChild(Context& context, Scene& scene, Node& parent, const std::string& name);
/// Visits the children that the node's instances bring, each as the outermost file has it.
void forEachInheritedChild(const Node& node, const std::function<void(const Node&)>& visit);

/// The address of the node that a NodePath names from `from`; nothing if that is not in the scene.
std::optional<std::string> addressAt(const Scene& scene, const Node& from, std::string_view path);

/// Whether it has a place in 3D space.
bool isSpatial(const Node& node);
/// Whether its transform starts at the world, and not at its parent.
bool isDetached(const Node& node);
/// In Godot's terms, with this file as the whole world.
Matrix worldOf(const Node& node);

}  // namespace diorama::godot
