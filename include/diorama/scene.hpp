/// @file
/// Editing, saving and reloading the scenes of a world.
#pragma once

#include <cstdint>
#include <diorama/edit.hpp>
#include <diorama/subscription.hpp>
#include <diorama/world.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

class Workspace;
struct WorkspaceState;

/// How an edit enters the undo history.
struct EditOptions {
  /// Names the undo step; Edit::label when empty.
  std::string label{};
  /// Edits in a row that give the same text here are one undo step, until Workspace::endMerge or a save.
  std::string merge{};
};

/// The nodes that an edit made, or else the one that it changed.
struct Edited {
  /// The nodes' addresses, from the top level of the file that was edited.
  std::vector<std::string> addresses;
  /// The live nodes. Empty after an edit to a prefab, whose nodes appear in every instance.
  std::vector<NodeId> nodes;
  /// Warnings about addresses that used to name nothing or another node, and now lead to a node of this edit.
  Diagnostics warnings{};

  /// The first of `nodes`, or null.
  NodeId node() const { return nodes.empty() ? NodeId{} : nodes.front(); }
};

/// The options of Scene::save and Workspace::save.
struct SaveOptions {
  /// Whether what code has written, spawned and removed goes into the text too, as one undo step.
  bool runTimeChanges = true;
  /// Replaces a file that changed on disk since it was read; otherwise that is `changed-on-disk`.
  bool overwrite = false;
  /// Whether to wait until the bytes are on the disk. Without it a save is quicker and still survives a
  /// killed process, but a power cut may lose it.
  bool sync = true;
};

/// The options of Scene::collect and Scene::saveTo.
struct CollectOptions {
  /// The subtrees to keep: the whole scene when unset, and an empty one for an empty list.
  std::optional<std::vector<NodeId>> roots{};
  /// Whether the roots keep their world transforms, not their local ones.
  bool keepWorld = false;
  /// Whether to produce a keyed asset instead of scene text.
  bool keyed = false;
  /// Whether what code has written, spawned and removed is collected too.
  bool runTimeChanges = true;
};

/// A part that an override takes out. `Edit::unset(address, "removed")` brings it back.
struct RemovedPart {
  std::string address;
  std::string name;
  /// False when a prefab removes it: then `Edit::set(address, "removed", false)` brings it back.
  bool removedHere = true;
};

/// A node that a choice of a variant set adds.
struct ChoiceNode {
  std::string key;
  /// The address of its parent, as the choice spells it; "__root" for the top level.
  std::string parent;
  std::string set;
  std::string choice;
};

/// An open scene. It is a handle: copy it freely, and use it no longer than its Workspace. Once the scene
/// is closed, reads give nothing and the calls that return a Result fail with `closed`.
/// ```
/// World world;
/// Workspace workspace(world);
/// auto scene = workspace.open("town.scene.json");
/// scene->setPosition(scene->find("block7/lamp3/arm"), {0, 3, 0});  // a run-time write
/// auto removed = scene->edit(Edit::remove("fox"));                  // an edit, with undo
/// auto saved = scene->save();                                       // both reach the file
/// ```
class Scene {
 public:
  /// A scene that is not open.
  Scene() = default;

  /// Whether it is open.
  explicit operator bool() const;
  bool operator==(const Scene&) const = default;
  /// The scene's id, for World's calls.
  SceneId id() const { return id_; }
  /// The workspace that the scene is open in. Do not call it on a default Scene.
  Workspace& workspace() const { return *workspace_; }
  /// The world that the scene is open in. Do not call it on a default Scene.
  World& world() const;
  /// The path of the scene's file, as it was opened.
  std::string path() const;

  // The commonest reads and run-time writes; World has the rest.

  /// Finds a node of this scene by its address; see World::find.
  NodeId find(std::string_view address) const;
  /// The scene's top-level nodes; see World::roots.
  std::vector<NodeId> roots() const;
  /// Sets a node's local position at run time; see World::setPosition.
  void setPosition(NodeId node, Vec3 position) const;
  /// Sets a node's local rotation at run time; see World::setRotation.
  void setRotation(NodeId node, Quat rotation) const;
  /// Sets a node's local scale at run time; see World::setScale.
  void setScale(NodeId node, Vec3 scale) const;
  /// Adds a node at run time; see World::spawn.
  Result<NodeId> spawn(const Value& definition, NodeId parent = {}, std::string_view key = {}) const;
  /// Drops every run-time write, spawn and removal, as leaving play mode does. Edits stay.
  void dropRunTimeChanges() const;

  // Edits. One that fails says why and changes nothing.

  /// Applies an edit to both the text and the world. Its cost depends on what it changes, not on the size of
  /// the scene.
  Result<Edited> edit(const Edit& edit, const EditOptions& options = {}) const;
  /// Applies all the edits or none, each as an undo step of its own. On failure `failed` receives the index
  /// of the cause.
  Result<> patch(std::span<const Edit> edits, std::size_t* failed = nullptr) const;
  /// Applies all the edits or none as one undo step, and returns a result for each; `undo` and `redo` fail
  /// here. Prefer it to a loop over `edit` for the parts of one instance or the nodes of one prefab: a run of
  /// `set` and `unset` rewrites and composes the instance once, and so does a run of edits to the prefab.
  Result<std::vector<Edited>> editAll(std::span<const Edit> edits, const EditOptions& options = {},
                                      std::size_t* failed = nullptr) const;
  /// Copies subtrees as scene text for Edit::paste, with their comments and with absolute paths. The text may
  /// hold references to nodes that were not copied.
  Result<std::string> copy(std::span<const NodeId> nodes) const;

  /// The file's top level without `nodes` and `root`, as written: `env`, `camera`, `scripts` and the rest.
  Value settings() const;
  /// The removed parts whose parent is this node, and the nodes there that a choice removes. Null is the top
  /// level.
  std::vector<RemovedPart> removedParts(NodeId parent) const;
  /// The nodes that the choices of this file add, whether they are chosen or not, without those below them.
  std::vector<ChoiceNode> choiceNodes() const;
  /// The current text of the scene's own file; see Workspace::text.
  std::string text() const;
  /// Replaces the text of the scene's own file; see Workspace::setText.
  Result<> setText(std::string text) const;

  // Saving. A save that fails leaves every file whole.

  /// Writes the scene in place, and the prefabs that it uses if they have unsaved edits.
  Result<> save(const SaveOptions& options = {}) const;
  /// The live scene as the text of a file at `path`, with paths relative to that file. The scene is not
  /// changed.
  Result<std::string> collect(const std::string& path, const CollectOptions& options = {}) const;
  /// Writes the result of `collect` to a file. Fails with `prefab-cycle` if that file would then contain
  /// itself.
  Result<> saveTo(const std::string& path, const CollectOptions& options = {}) const;
  /// What code has written, spawned, moved and removed, and the scene's arguments, as the text of a layer at
  /// `path` whose base is this scene's file. Later changes to that file show through the layer. Generated
  /// nodes are never saved. With the path of the scene itself, if that is a layer, it works like `collect`.
  Result<std::string> collectLayer(const std::string& path) const;
  /// Writes the result of `collectLayer` to a file. Fails with `unsaved-edits` while the scene's file has
  /// any.
  Result<> saveLayer(const std::string& path) const;
  /// Saves to another file, which replaces this scene in the workspace. Continue with the scene that is
  /// returned, and find its nodes again.
  Result<Scene> saveAs(const std::string& path) const;

 private:
  friend class Workspace;
  Scene(Workspace& workspace, SceneId id) : workspace_(&workspace), id_(id) {}

  Workspace* workspace_ = nullptr;
  SceneId id_;
};

/// What Workspace::refresh found. Paths are as World::files spells them.
struct Refreshed {
  std::vector<std::string> reloaded;
  /// The files that changed on disk while they had unsaved edits, and were not reloaded. Each change is
  /// listed once. Resolve it with mergeWithDisk, Workspace::reload or Workspace::keep.
  std::vector<std::string> conflicts;
  /// Why other files that changed did not load. The world keeps their last good state.
  Diagnostics diagnostics;
};

/// The files behind a world: their unsaved edits, one undo history, and their state on disk. A world has at
/// most one workspace, and must outlive it.
class Workspace {
 public:
  /// Manages the scenes that the world has open already, and those that it opens later.
  explicit Workspace(World& world);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  /// The world that shows these files.
  World& world() const;

  /// Opens a scene, as World::load does.
  Result<Scene> open(const std::string& path);
  /// Opens a scene with arguments, as World::loadWith does.
  Result<Scene> openWith(const std::string& path, const Value& args);
  /// Creates a scene that is not on disk until it is saved. Without text, it is empty.
  Result<Scene> create(const std::string& path, std::string text = {});
  /// Closes a scene. That drops the unsaved edits of the files that only it uses, and the history if it
  /// involves them.
  void close(Scene scene);
  /// The handle of an open scene, including one that World::load opened. The default is the first scene.
  Scene scene(SceneId id = {});

  // History

  /// Undoes the last step, and keeps what a linked workspace or the disk has changed since. If the two
  /// conflict, it fails with `later-work` or `changed-on-disk`, and changes nothing. It also fails with
  /// `nothing-to-undo`, or inside a transaction.
  Result<> undo();
  /// Redoes an undone step, by the same rules as `undo`. If there is none, it fails with `nothing-to-redo`.
  Result<> redo();
  /// Whether there is a step to undo now.
  bool canUndo() const;
  /// Whether there is a step to redo now.
  bool canRedo() const;
  /// The label of each step, oldest first. Those from `historyPosition` on are undone.
  std::vector<std::string> history() const;
  /// How many steps are done.
  std::size_t historyPosition() const;
  /// Undoes or redoes until `position` steps are done.
  Result<> goTo(std::size_t position);

  /// The edits from here to `commit` are one undo step, and each shows at once: use it for a drag.
  /// Transactions nest. `merge` is as in EditOptions.
  void begin(std::string label, std::string merge = {});
  /// Ends the innermost transaction and keeps its edits.
  void commit();
  /// Ends the innermost transaction and takes its edits back.
  void cancel();
  /// Whether a `begin` has yet to be ended.
  bool inTransaction() const;
  /// Commits if `body` succeeds; cancels if it fails or throws.
  Result<> transaction(std::string label, const std::function<Result<>()>& body);
  /// Makes the next edit a step of its own, whatever its EditOptions::merge.
  void endMerge();

  /// Increases with every change to a text, the history or the list of unsaved files.
  std::uint64_t version() const;
  /// Calls `callback` after each change that raises `version`, once the world shows it. The callback must not
  /// throw.
  Subscription onChange(std::function<void()> callback);

  // Files: a scene's own, or a prefab's, by any path that leads to it

  /// The files whose edits are not on disk. Run-time changes do not count.
  std::vector<std::string> unsaved() const;
  /// What a save would write, without run-time changes; for a keyed asset, its scene text.
  Result<std::string> text(const std::string& path) const;
  /// The text that the file's unsaved edits started from, which is the base for merging them: what was last
  /// read from the disk or written there. It is "" for a file that was never on disk.
  Result<std::string> savedText(const std::string& path) const;
  /// Replaces a file's text as one undo step, keeping the ids of the nodes that stay.
  Result<> setText(const std::string& path, std::string text, std::string label = {});
  /// Saves every scene.
  Result<> save(const SaveOptions& options = {});

  /// Reloads the scenes, prefabs, models, images and material files that changed on disk. It asks the
  /// disk about each file in use, so call it a few times a second, or when a file watcher fires. A reload
  /// is no undo step, and undo keeps it. Inside a transaction it does nothing.
  Refreshed refresh();
  /// Makes `refresh` list another file, such as a script, when it changes. Loading it is up to the caller.
  void watchFile(const std::string& path);
  /// Reloads one file and discards its unsaved edits. Undo restores them, along with their conflict with the
  /// disk.
  Result<> reload(const std::string& path);
  /// Lets the next save replace what is on disk now.
  void keep(const std::string& path);

  /// From now on the two show each other's edits, saved or not, to the files that both have open. To edit
  /// a prefab in a window of its own, open it in a second world and link the workspaces; each undoes only its
  /// own edits. Link a new one to any one of a group, before or after it opens its scene.
  void link(Workspace& other);

  /// Says whether a file may be used, by its absolute path with links resolved.
  using FileTest = std::function<bool(const std::string& path)>;
  /// Restricts edits to changing or naming the files that `allowed` accepts; any other fails with
  /// `outside-project`. Null lifts the restriction. Returns the former test.
  FileTest confine(FileTest allowed);
  /// A test that accepts what is in a folder, at any depth.
  static FileTest inside(const std::string& folder);

  /// Gives a mesh made in code the GUID of a model that holds it, so that a node which draws it can be
  /// saved, as an instance of that model. Without one the save fails with `asset-unresolved`.
  void registerAsset(const std::shared_ptr<const Mesh>& mesh, std::string guid);

  /// @private
  WorkspaceState& state() const { return *state_; }

 private:
  std::unique_ptr<WorkspaceState> state_;
};

}  // namespace diorama
