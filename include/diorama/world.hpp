/// @file
/// The live nodes of one or more scenes.
#pragma once

#include <array>
#include <diorama/components.hpp>
#include <diorama/files.hpp>
#include <diorama/ids.hpp>
#include <diorama/math.hpp>
#include <diorama/parameter.hpp>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <diorama/view.hpp>
#include <diorama/world_types.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace diorama {

struct Mesh;
class Streaming;
struct WorldState;

/// Where a World finds its files, and how much memory they may ask for.
struct WorldOptions {
  /// The disk when null.
  std::shared_ptr<const FileSource> files{};
  /// The project's root, among whose files GUIDs are found. When empty it is found from the scene.
  std::string project{};
  /// The most bytes that one step may take where a small file can ask for many: composing a scene's prefabs,
  /// or decoding an image. A step that needs more fails with `limit` before it allocates. It is no cap on the
  /// world's total. Threads have a budget too: see `setThreadBudget`.
  std::size_t memoryBudget = std::size_t{4} << 30U;
  /// With false, `stream` is ignored: every cell loads with its scene, as an ordinary instance.
  bool streams = true;
};

/// How a node came to be.
enum class Origin : std::uint8_t {
  File,      ///< The scene's own file defines it.
  Part,      ///< It belongs to a prefab or a model, or to the base of a scene that is a variant.
  Spawned,   ///< Code made it.
  Generated  ///< A generator or a factory made it, or the instance that it is a part of.
};

/// One entry of the change log. It stands for its node and for the parts below that node; any
/// other node that is affected has an entry of its own. A reference that became null has none: its target's
/// kRemoved stands for it.
struct Change {
  /// The node came.
  static constexpr std::uint16_t kAdded = 1;
  /// The node went.
  static constexpr std::uint16_t kRemoved = 2;
  /// The world matrix, or the local transform.
  static constexpr std::uint16_t kMoved = 4;
  /// Any field but the transform and the components; an inherited one too.
  static constexpr std::uint16_t kRestyled = 8;
  /// A component came, went or changed. With a null node: any component of the type may have changed.
  static constexpr std::uint16_t kComponents = 16;
  /// The node's key, its parent, or the list of its children. A null node is the top level.
  static constexpr std::uint16_t kHierarchy = 32;
  /// With a null node: `env`, `camera` or `scripts`.
  static constexpr std::uint16_t kSettings = 64;
  /// For `component`: it may be of any type.
  static constexpr std::uint16_t kAnyComponent = 0xFFFF;

  NodeId node;
  /// One or more of kAdded to kSettings, as bits.
  std::uint16_t kinds = 0;
  /// For kComponents, the ComponentType::id.
  std::uint16_t component = kAnyComponent;
};

/// A reader's place in the change log. A default one has seen nothing.
struct ChangeCursor {
  /// @private
  std::uint64_t position = 0;
  /// With true, a scene that comes or goes beside a larger world is listed node by node, with a kSettings
  /// entry. With false, any scene that comes or goes sets Changes::everything.
  bool listScenes = false;
};

/// What World::changes gives.
struct Changes {
  /// The reader must look at the whole world again: it is new, it fell far behind, or a scene came or
  /// went; see ChangeCursor::listScenes. The list is then empty.
  bool everything = false;
  /// Oldest first; a node may be listed more than once. Valid until the world next changes, whatever
  /// `const` calls come between.
  std::span<const Change> list;
};

/// One place in the files that sets a field.
struct Assignment {
  Location where;
  Value value;
  /// Whether it stands in `overrides`, or in a choice of a variant set.
  bool isOverride = false;
  /// The choice that it stands in, as "roof=flat"; else "".
  std::string choice{};
  /// The parameters that a `$param` or an `$expr` in the value names, and the instance whose arguments they
  /// take. That is null for the arguments of the scene.
  std::vector<std::string> parameters{};
  NodeId instance{};
  /// The format version of the scene file that holds it; 0 for a default, an `env` or a material file.
  int version = 0;
};

/// What a node draws.
struct NodeMesh {
  /// Shared with other nodes. Its materials are those before the node's `material`; see mesh.hpp.
  std::shared_ptr<const Mesh> mesh;
  /// Multiply the mesh's positions by this to get the node's space. Built-in shapes share unit meshes.
  Vec3 scale{1};
  /// For a built-in shape, its `mesh.kind`, such as "box"; else "".
  std::string_view shape{};
};

/// One mesh of a model file.
struct ModelMesh {
  std::shared_ptr<const Mesh> mesh;
  /// From the mesh's space to the model's.
  Affine matrix;
};

/// The size of a world.
struct WorldStats {
  /// Parts and generated nodes included.
  std::size_t nodes = 0;
  /// The nodes that have a mesh, visible or not.
  std::size_t meshes = 0;

  bool operator==(const WorldStats&) const = default;
};

/// Holds the nodes, and answers questions about them.
/// ```
/// World world;
/// if (auto scene = world.load("town.scene.json"); !scene) std::puts(scene.error().text().c_str());
/// NodeId arm = world.find("block7/lamp3/arm");
/// world.setPosition(arm, {0, 3, 0});
/// Vec3 where = world.worldMatrix(arm).position();
/// ```
/// The setters here are run-time writes: they change the world alone. Edits, which change the file too
/// and can be undone, are in scene.hpp. A null or stale id is harmless: reads give a default, and
/// writes do nothing. Use a world from one thread at a time; after `update`, and until the next
/// change, `worldMatrix` and `pick` may be called from many.
class World {
 public:
  /// A world with no scene.
  explicit World(WorldOptions options = {});
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  /// The types of its components.
  ComponentRegistry& components();
  /// The same, to read.
  const ComponentRegistry& components() const;

  // Scenes

  /// Opens a scene, a keyed asset, a pack or a glTF file beside those already open. It fails only when
  /// that file itself does not load; `diagnostics` has the problems of what did.
  Result<SceneId> load(const std::string& path);
  /// The same for a scene that is not on disk. `path` names it, and is the base of its paths.
  Result<SceneId> load(const std::string& path, std::string text);
  /// Opens a scene with arguments for its parameters, as an object by name. It also fails for a wrong
  /// argument, with `unknown-field` or `bad-value`.
  Result<SceneId> loadWith(const std::string& path, const Value& args);
  /// Removes a scene with all its nodes.
  void unload(SceneId scene);
  /// Those that are open, oldest first.
  std::vector<SceneId> scenes() const;
  /// The scene's file, as it was opened.
  std::string path(SceneId scene = {}) const;
  /// The scene's `env`, with what it inherits from its base and with defaults.
  const Environment& environment(SceneId scene = {}) const;
  /// All that is wrong now with the open scenes and the files that they use.
  Diagnostics diagnostics() const;
  /// The scenes, models, buffers, images and material files in use, each once.
  std::vector<std::string> files() const;
  /// Counts the nodes of all the scenes.
  WorldStats stats() const;
  /// The world's cells and viewers; include stream.hpp to use it.
  Streaming streaming();

  // Finding nodes

  /// Whether the node exists now.
  bool alive(NodeId node) const;
  /// Null when the address names nothing.
  NodeId find(std::string_view address, SceneId scene = {}) const;
  /// The same, with an `unknown-address` error that says which segment failed and what is near it.
  Result<NodeId> require(std::string_view address, SceneId scene = {}) const;
  /// Looks near a node first, so that code on a prefab's part finds the parts of its own instance. It tries
  /// what is inside `from`, then each instance that holds `from`, innermost first, and then the scene.
  NodeId findFrom(NodeId from, std::string_view address) const;
  /// The canonical address, from the node's scene.
  std::string address(NodeId node) const;
  /// The last segment of the address.
  std::string name(NodeId node) const;
  /// The scene that the node is in.
  SceneId scene(NodeId node) const;
  /// Whether a file, a prefab, code or a generator made the node.
  Origin origin(NodeId node) const;
  /// Null at the top level.
  NodeId parent(NodeId node) const;
  /// In definition order: parts, then nodes of the file, spawned nodes and generated ones.
  std::vector<NodeId> children(NodeId node) const;
  /// Quicker than asking for them.
  bool hasChildren(NodeId node) const;
  /// A scene's top-level nodes, in definition order. If its file has a root, that is the only one.
  std::vector<NodeId> roots(SceneId scene = {}) const;
  /// Whether `node` is `ancestor` or below it.
  bool contains(NodeId ancestor, NodeId node) const;
  /// Whether `a` comes before `b`, depth first in definition order.
  bool precedes(NodeId a, NodeId b) const;
  /// Visits `root` and all below it, or with a null one every node, depth first in definition order.
  /// The visitor must not add, remove or reparent nodes.
  void forEach(const std::function<void(NodeId)>& visit, NodeId root = {}) const;
  /// The nodes that have a tag, in definition order.
  std::vector<NodeId> withTag(std::string_view tag) const;
  /// The nodes that have a component, in definition order. Its type need not be registered.
  std::vector<NodeId> withComponent(std::string_view type) const;
  /// The nodes with a source, in definition order. For all but Light, Camera and Make it visits every node.
  std::vector<NodeId> withSource(Source source) const;

  // Transforms

  /// Relative to the node's parent.
  Transform transform(NodeId node) const;
  /// Always current. It takes constant time after `update`, and climbs the ancestors before.
  Affine worldMatrix(NodeId node) const;
  /// Gives every node's world matrix, in runs and in no set order: much faster than asking for each.
  void forEachMatrix(
      const std::function<void(std::span<const NodeId>, std::span<const Affine>)>& visit) const;
  /// Relative to the node's parent. These setters ignore a value that is not finite; `set` refuses one.
  void setPosition(NodeId node, Vec3 position);
  /// Relative to the node's parent.
  void setRotation(NodeId node, Quat rotation);
  /// Along the node's own axes.
  void setScale(NodeId node, Vec3 scale);
  /// Position, rotation and scale at once.
  void setTransform(NodeId node, const Transform& transform);

  /// `worldMatrix` taken apart, as by `decompose`.
  Transform worldTransform(NodeId node) const;
  /// In world space. This and the three calls below change the node's local transform. They return false, and
  /// do nothing, when the node is gone, a value is not finite, or an ancestor has a zero scale.
  bool setWorldPosition(NodeId node, Vec3 position);
  /// In world space. Under an unevenly scaled ancestor, the node's Z axis is exact and its Y the nearest.
  bool setWorldRotation(NodeId node, Quat rotation);
  /// In world space. Shear that an unevenly scaled ancestor adds is not taken out.
  bool setWorldTransform(NodeId node, const Transform& transform);
  /// Turns the node's -Z, along which cameras and lights point, to a point in world space. Also false when
  /// the node stands on that point. The point is measured from `origin`.
  bool lookAt(NodeId node, Vec3 target, Vec3 up = {0, 1, 0}, DVec3 origin = DVec3(0));

  /// `transform` for each node. These four fail with `bad-value`, and do nothing, when the lengths differ.
  Result<> transforms(std::span<const NodeId> nodes, std::span<Transform> out) const;
  /// `worldMatrix` for each node.
  Result<> worldMatrices(std::span<const NodeId> nodes, std::span<Affine> out) const;
  /// `setPosition` for each node.
  Result<> setPositions(std::span<const NodeId> nodes, std::span<const Vec3> positions);
  /// `setTransform` for each node.
  Result<> setTransforms(std::span<const NodeId> nodes, std::span<const Transform> transforms);

  // Positions in doubles, which are true to a millimetre far from the origin too. There, a float setter
  // leaves alone each coordinate that it is given as a float getter gave it.

  /// Relative to the node's parent.
  DVec3 exactPosition(NodeId node) const;
  /// As `setPosition`.
  void setExactPosition(NodeId node, DVec3 position);
  /// In world space. For a far node it climbs the ancestors, as do the calls below.
  DVec3 exactWorldPosition(NodeId node) const;
  /// As `setWorldPosition`.
  bool setExactWorldPosition(NodeId node, DVec3 position);
  /// A point of the node's space in world space. A null node is the top level.
  DVec3 toWorldSpace(NodeId node, DVec3 point) const;
  /// A point of the world in the node's space; nothing when the node or an ancestor has a zero scale.
  std::optional<DVec3> toLocalSpace(NodeId node, DVec3 point) const;
  /// `worldMatrix`, measured from a point of the world; see `originNear`.
  Affine worldMatrixFrom(DVec3 origin, NodeId node) const;
  /// `bounds`, measured from a point of the world.
  Bounds boundsFrom(DVec3 origin, NodeId root = {}) const;

  // Other fields

  /// A part of a model is Mesh, Light or Camera when it has one.
  Source source(NodeId node) const;
  /// Like `source`, but an instance whose prefab has a root gives that root's source, if it has one.
  Source rootSource(NodeId node) const;
  /// Ancestors count, and an inactive node is not visible.
  bool visible(NodeId node) const;
  /// Ancestors count.
  bool active(NodeId node) const;
  /// Whether an editor's gizmo should leave the node alone.
  bool locked(NodeId node) const;
  /// The node's own.
  std::vector<std::string> tags(NodeId node) const;
  /// Nothing for a node that is no light.
  std::optional<Light> light(NodeId node) const;
  /// Nothing for a node that is no camera.
  std::optional<Camera> camera(NodeId node) const;
  /// The values with which the node's first primitive is drawn. Nothing for a node that draws nothing and is
  /// no model.
  std::optional<MaterialValues> material(NodeId node) const;
  /// The node's mesh; nothing if it draws none. A skinned or morphed mesh is in its pose of the last
  /// `update`.
  std::optional<NodeMesh> mesh(NodeId node) const;
  /// The meshes of a glTF file, at rest, without making nodes of them. The path is as in an AssetPath.
  Result<std::vector<ModelMesh>> modelMeshes(const std::string& path) const;
  /// The `extras` of a model's part, where Blender puts an object's custom properties; else null.
  Value extras(NodeId node) const;
  /// Writes `material.color`, in sRGB. This and the three calls below check their values as `set` does, and
  /// fail with `bad-value` for a node that has no such thing.
  Result<> setColor(NodeId node, Vec3 color);
  /// Writes the values that differ from `material(node)`, so the others still follow the files.
  Result<> setMaterial(NodeId node, const MaterialValues& material);
  /// The same for a light. A range that a file sets cannot be made infinite, and `innerAngle` is ignored.
  Result<> setLight(NodeId node, const Light& light);
  /// The same for a camera. A `far` or `ortho` that a file sets cannot be taken away.
  Result<> setCamera(NodeId node, const Camera& camera);
  /// False hides the node and all below it from drawing and picking.
  void setVisible(NodeId node, bool visible);
  /// False also detaches their aspects.
  void setActive(NodeId node, bool active);
  /// Draws a mesh made in code in place of the node's own; null undoes that. Fails with `bad-value` for
  /// a part, and for a mesh that is not sealed or whose arrays do not agree; see mesh.hpp.
  Result<> setMesh(NodeId node, std::shared_ptr<const Mesh> mesh);

  /// What the files and later writes set on the node, overrides applied, spelt as written and with no
  /// defaults. A reference is a node or null. `children` and `overrides` are left out.
  Value definition(NodeId node) const;
  /// The value in force of a dotted field, such as "material.color" or "components.Spin.speed": its
  /// default when nothing sets it, and null when there is no such field.
  Value get(NodeId node, std::string_view field) const;
  /// Writes a dotted field. Null for "components.TYPE" takes the component off.
  Result<> set(NodeId node, std::string_view field, const Value& value);
  /// Each place in the files that sets a dotted field, the winner first.
  std::vector<Assignment> why(NodeId node, std::string_view field) const;
  /// The same for a field of a scene's file itself, such as "env.exposure" or "args.time". Only a
  /// variant has more than one place for it.
  std::vector<Assignment> why(std::string_view field, SceneId scene = {}) const;
  /// The node's fields that an override sets, dotted down to single values.
  std::vector<std::string> overridden(NodeId node) const;
  /// Where the node's key stands in the file that defines it; for a model's part, the model.
  Location location(NodeId node) const;
  /// The value with each node in it turned into `{"$ref": canonical address}`.
  Value addressed(const Value& value) const;

  // Parameters. In the values here a reference is a node or null, and an asset is `{"$asset": PATH}` with a
  // path as World::files spells it. `get` and `set` take "args.NAME" too.

  /// The parameters and variant sets of an instance's prefab, with their defaults as written.
  std::vector<PrefabParameter> parameters(NodeId instance) const;
  /// The parameters of a prefab, by its path from the scene's folder.
  Result<std::vector<PrefabParameter>> prefabParameters(const std::string& path, SceneId scene = {}) const;
  /// The parameters of the scene's own file.
  std::vector<PrefabParameter> sceneParameters(SceneId scene = {}) const;
  /// The value in force of each of an instance's parameters, as an object by name.
  Value arguments(NodeId instance) const;
  /// The value in force of each of the scene's parameters.
  Value sceneArguments(SceneId scene = {}) const;
  /// Sets the arguments that the object names, or none if one is wrong. The parts that stay keep their ids
  /// and their run-time state.
  /// ```
  /// auto changed = world.setArguments(house, Value::Object{{"paint", "#36c"}, {"roof", "flat"}});
  /// ```
  Result<> setArguments(NodeId instance, const Value& args);
  /// Like `setArguments`, for the scene. Only a saved layer keeps these; see Scene::collectLayer.
  Result<> setSceneArguments(const Value& args, SceneId scene = {});

  // Typed components. A pointer lasts until the update after its component is removed.

  /// The node's component of this type, or null.
  template <class T>
  const T* get(NodeId node) const {
    return static_cast<const T*>(component(node, components().find(typeid(T))));
  }
  /// For writing: it records the change.
  template <class T>
  T* modify(NodeId node) {
    return static_cast<T*>(modifyComponent(node, components().find(typeid(T)), false));
  }
  /// The same, after adding the component if the node lacks it. Null when T is not registered. One that
  /// `erase` took off comes back with the values that the files give it.
  template <class T>
  T* add(NodeId node) {
    return static_cast<T*>(modifyComponent(node, components().find(typeid(T)), true));
  }
  /// Takes the component off the node.
  template <class T>
  void erase(NodeId node) {
    eraseComponent(node, components().find(typeid(T)));
  }
  /// How many nodes have one.
  template <class T>
  std::size_t count() const {
    return countComponents(components().find(typeid(T)));
  }
  /// Calls `visit(NodeId, const T&, const More&...)` for each node that has all these components, in an order
  /// that is the same on every run. The visitor may change the world: what it removes is not visited, nor is
  /// what it adds.
  template <class T, class... More, class Visit>
  void forEach(Visit visit) const {
    visitComponents<const T, const More...>(visit, std::index_sequence_for<T, More...>{});
  }
  /// The same for writing. It records a change to each type that is not `const`.
  /// ```
  /// world.modifyEach<Health, const Armor>([](NodeId, Health& health, const Armor& armor) { … });
  /// ```
  template <class... T, class Visit>
  void modifyEach(Visit visit) {
    (noteModified(std::is_const_v<T> ? nullptr : components().find(typeid(T))), ...);
    visitComponents<T...>(visit, std::index_sequence_for<T...>{});
  }

  // Changing the hierarchy. A null parent is the top level of `scene`.

  /// `definition` is a node as a scene file has it, with paths from the scene's folder; its references
  /// may be nodes. With no key it gets `entity-N` or `instance-N`.
  Result<NodeId> spawn(const Value& definition, NodeId parent = {}, std::string_view key = {},
                       SceneId scene = {});
  /// The fast way to make an instance of a prefab or a model. A position, rotation or scale that is left at
  /// its default is that of the prefab's root.
  Result<NodeId> spawnPrefab(const std::string& path, const Transform& transform = {}, NodeId parent = {},
                             SceneId scene = {});
  /// Like `spawnPrefab`, with arguments, which are in force before any component of the instance starts.
  Result<NodeId> spawnPrefabWith(const std::string& path, const Value& args, const Transform& transform = {},
                                 NodeId parent = {}, SceneId scene = {});
  /// Removes the node, which may be a part, and all below it.
  void remove(NodeId node);
  /// Makes it the parent's last child. A node cannot leave its scene. A part keeps its id and its address,
  /// and is still removed with its instance.
  Result<> reparent(NodeId node, NodeId parent, bool keepWorld = false);

  // Frames

  /// Brings matrices and bounds up to date and records what moved. It costs what changed.
  void update();
  /// Brings matrices up to date and records what moved. Unlike `update`, it may be called inside a hook.
  void listMoves() const;
  /// What changed since the cursor, which moves on. Moves are listed once `update` or `listMoves` has run.
  Changes changes(ChangeCursor& cursor) const;

  // Space. These calls see every change made so far.

  /// Around the visible meshes at and below `root`, or with a null one of the whole world.
  Bounds bounds(NodeId root = {}) const;
  /// A box, perhaps a loose one, around all the meshes at and below the node's outermost instance, hidden
  /// ones too. Unlike `bounds`, it looks at no part.
  Bounds extent(NodeId node) const;
  /// The view through `viewCamera`, else the first scene's `camera` block, else a view that frames
  /// everything.
  View view(float aspect) const;
  /// The camera that `setViewCamera` chose, while that is active. Otherwise it is the first scene's first
  /// active camera node, or null.
  NodeId viewCamera() const;
  /// Chooses the camera of `view`, which may be a prefab's part; null undoes that. Fails with `bad-value` for
  /// a node that is no camera.
  Result<> setViewCamera(NodeId camera);
  /// The view through a camera node; nothing for another node.
  std::optional<View> view(NodeId camera) const;
  /// The nearest visible surface along a ray, exact to the triangle. It costs O(log n).
  std::optional<Hit> pick(const Ray& ray, const PickOptions& options = {}) const;
  /// The visible meshes, and markers if asked for, whose centres appear in a rectangle of a picture.
  std::vector<NodeId> pickBox(const View& view, Vec2 corner, Vec2 opposite, Vec2 size,
                              const PickOptions& options = {}) const;

  /// @private
  WorldState& state() const { return *state_; }

 private:
  const void* component(NodeId node, const ComponentType* type) const;
  void* modifyComponent(NodeId node, const ComponentType* type, bool add);
  void eraseComponent(NodeId node, const ComponentType* type);
  std::size_t countComponents(const ComponentType* type) const;
  void noteModified(const ComponentType* type);
  void eachComponent(std::span<const ComponentType* const> types,
                     const std::function<void(NodeId, void* const*)>& visit) const;
  template <class... T, class Visit, std::size_t... Index>
  void visitComponents(Visit& visit, std::index_sequence<Index...> /*indices*/) const {
    eachComponent(std::array{components().find(typeid(T))...},
                  [&](NodeId node, void* const* data) { visit(node, *static_cast<T*>(data[Index])...); });
  }

  std::unique_ptr<WorldState> state_;
};

}  // namespace diorama
