#include <fmt/format.h>

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

#include "godot/resources/meshes.hpp"
#include "godot/resources/model_file.hpp"
#include "godot/scenes/describe.hpp"
#include "godot/scenes/scenes.hpp"

namespace diorama::godot {
namespace {

// Both leave room below the format's own limits, for the nodes and files that an import adds.
constexpr std::size_t kDeepestNode = 120;
constexpr int kDeepestScene = 60;

bool definesANode(const NodeRecord& record) {
  return !record.type.empty() || record.instance != nullptr || record.isPlaceholder;
}

/// Godot saves `transform`. A file that a person or a tool wrote may have its parts instead.
void readTransform(Node& node) {
  for (const auto& [name, value] : node.properties.own) {
    const Matrix before = node.transform;
    const bool isVector = value->text == "Vector3";
    if (name == "transform" && value->numbers.size() == 12) {
      node.transform = value->asMatrix();
    } else if (isVector && name == "position") {
      node.transform[3] = {value->asPoint(), 1};
    } else if (isVector && (name == "scale" || name == "rotation" || name == "rotation_degrees")) {
      const Transform parts = decompose(toAffine(Mat4(before)));
      const Point degrees = name == "rotation" ? glm::degrees(value->asPoint()) : value->asPoint();
      node.transform =
          glm::scale(Matrix(glm::mat4_cast(name == "scale" ? parts.rotation : fromEuler(degrees))),
                     name == "scale" ? value->asPoint() : Point(parts.scale));
      node.transform[3] = before[3];
    } else {
      continue;
    }
    node.hasOwnTransform = true;
  }
}

class TreeBuilder {
 public:
  TreeBuilder(Context& context, const File& file, Scene& scene)
      : context_(context), file_(file), scene_(scene) {}

  void build() {
    Node& root = scene_.nodes.emplace_back(Node{.name = file_.nodes[0].name});
    define(root, file_.nodes[0]);
    if (root.instanceOf != nullptr) scene_.keys.base = &root.instanceOf->keys;

    // Each name goes to the first node that has it, before any key is made up.
    std::vector<std::string> keys(file_.nodes.size());
    for (std::size_t index = 1; index < keys.size(); ++index) {
      const NodeRecord& record = file_.nodes[index];
      if (definesANode(record) && !scene_.keys.isTaken(record.name))
        keys[index] = scene_.keys.take(record.name);
    }
    for (std::size_t index = 1; index < keys.size(); ++index) add(file_.nodes[index], keys[index]);

    Node* camera = scene_.camera ? &root : nullptr;
    for (std::size_t step = 0; camera != nullptr && step < scene_.camera->size(); ++step)
      camera = reachChild(context_, scene_, *camera, (*scene_.camera)[step]);
    scene_.cameraNode = camera;
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows as parts are reached.
    for (std::size_t index = 0; index < scene_.nodes.size(); ++index) reachWhatDependsOn(scene_.nodes[index]);
    for (Node& node : scene_.nodes) {
      if (node.base == nullptr) node.frame = frameOfBody(context_, node);
      if (node.host == nullptr && node.parent != nullptr) node.parentFrame = node.parent->frame;
    }
  }

 private:
  Location where(const NodeRecord& record) const { return {file_.shownPath, record.line}; }

  const Scene* instanceFor(const NodeRecord& record) {
    if (record.instance == nullptr) return nullptr;
    if (!record.instance->isLink) {
      context_.leaveOut("scenes that are built into another", *record.instance);
      return nullptr;
    }
    const std::optional<std::string> path = context_.pathOf(*record.instance);
    const Scene* inner = path ? sceneAt(context_, *path, where(record)) : nullptr;
    if (inner == nullptr || inner->depth < kDeepestScene) return inner;
    context_.warn(
        "limit", where(record),
        fmt::format("scenes are nested more than {} deep here; the node stays empty", kDeepestScene));
    return nullptr;
  }

  void define(Node& node, const NodeRecord& record) {
    node.type = record.type;
    node.instanceOf = instanceFor(record);
    if (const Scene* inner = node.instanceOf) {
      deriveFrom(node, inner->nodes.front(), node.address);
      scene_.depth = std::max(scene_.depth, inner->depth + 1);
      if (node.parent == nullptr) scene_.uniqueNames = inner->uniqueNames;
      if (scene_.environment.isNull()) scene_.environment = inner->environment;
      if (inner->camera) offerCamera(node, *inner->camera, inner->cameraIsCurrent);
    }
    apply(node, record);
  }

  /// The last camera that says it is current wins, and otherwise the first.
  void offerCamera(const Node& node, const std::vector<std::string>& below, bool isCurrent) {
    for (const Node* above = &node; above != nullptr; above = above->parent) {
      if (isViewport(*above)) return;
    }
    if (scene_.camera && !isCurrent) return;
    scene_.camera = pathTo(node);
    scene_.camera->insert(scene_.camera->end(), below.begin(), below.end());
    scene_.cameraIsCurrent = isCurrent;
  }

  void apply(Node& node, const NodeRecord& record) {
    node.record = &record;
    node.properties.own.insert(node.properties.own.end(), record.properties.own.begin(),
                               record.properties.own.end());
    readTransform(node);
    if (record.properties["unique_name_in_owner"].asBool()) scene_.uniqueNames[node.name] = pathTo(node);
    if (node.type == "Camera3D") offerCamera(node, {}, node.properties["current"].asBool());
    if (node.type == "WorldEnvironment" || node.type == "Camera3D") {
      const Resource* environment = context_.resolve(record.properties["environment"]);
      if (environment != nullptr && (node.type == "WorldEnvironment" || scene_.environment.isNull()))
        scene_.environment = environmentOf(context_, *environment);
    }
    if (isDetached(node) || node.holdsDetached) {
      for (Node* above = node.parent; above != nullptr; above = above->parent) above->holdsDetached = true;
    }
  }

  void add(const NodeRecord& record, const std::string& key) {
    const std::vector<std::string> names = namesIn(record.parent);
    if (names.size() >= kDeepestNode) {
      context_.warn("limit", where(record),
                    fmt::format("this node is more than {} deep, and is left out", kDeepestNode));
      return;
    }
    Node* parent = &scene_.nodes.front();
    bool hasParent = true;
    for (const std::string& name : names) {
      Node* next = hasParent ? reachChild(context_, scene_, *parent, name) : nullptr;
      hasParent = next != nullptr;
      if (hasParent) parent = next;
    }
    Node* part =
        hasParent && !definesANode(record) ? reachChild(context_, scene_, *parent, record.name) : nullptr;
    if (part != nullptr) {
      apply(*part, record);
      replaceIfItsMeshCannotChange(*part);
      return;
    }

    const std::string path = Value(joinAddress(fmt::format("{}", fmt::join(names, "/")), record.name)).text();
    if (!definesANode(record)) {
      context_.warn("unresolved-override", where(record),
                    fmt::format("there is no node {}, so its changes are left out", path));
      return;
    }
    if (!hasParent) {
      context_.warn(
          "unresolved-override", where(record),
          fmt::format("the parent of {} is missing, so it goes under {}", path, Value(parent->name).text()));
    }
    Node& node = addChild(
        scene_, *parent,
        {.name = record.name, .address = key.empty() ? scene_.keys.take(record.name, parent->name) : key});
    define(node, record);
  }

  /// An override cannot change the kind of a part's source, so a new node takes the place of such a part.
  void replaceIfItsMeshCannotChange(Node& part) {
    if (part.host == nullptr || part.isAlias || !changesMesh(context_, part) ||
        canOverrideMesh(context_, part))
      return;
    if (part.base->outcome.meshIsPiece) return;
    part.replaces = std::exchange(part.address, scene_.keys.take(part.parent->name + "_" + part.name));
    part.host = nullptr;
    adoptChildren(part, part);
  }

  /// Reaches the children of a part that is replaced, since they must move to the new node.
  void adoptChildren(Node& holder, const Node& replacement) {
    forEachInheritedChild(holder, [&](const Node& inherited) {
      Node* child = reachChild(context_, scene_, holder, inherited.name);
      if (child == nullptr || !child->isAlias || child->address != replacement.replaces) return;
      child->address = replacement.address;
      adoptChildren(*child, replacement);
    });
  }

  /// Some parts must change with a node above them: a body's shapes, and those that ignore its transform.
  void reachWhatDependsOn(Node& node) {
    const bool hasNewContacts = changesContacts(node);
    if (!node.holdsDetached && !hasNewContacts) return;
    forEachInheritedChild(node, [&](const Node& child) {
      if (child.holdsDetached || isDetached(child) || (hasNewContacts && child.type.starts_with("Collision")))
        reachChild(context_, scene_, node, child.name);
    });
  }

  Context& context_;
  const File& file_;
  Scene& scene_;
};

}  // namespace

void buildTree(Context& context, const File& file, Scene& scene) {
  TreeBuilder(context, file, scene).build();
}

const Scene* sceneAt(Context& context, const std::string& path, const Location& user) {
  std::vector<std::string>& open = context.openScenes;
  if (const auto first = std::ranges::find(open, path); first != open.end()) {
    context.warn("prefab-cycle", user,
                 fmt::format("a scene contains itself: {} → {}; this node stays empty",
                             fmt::join(first, open.end(), " → "), path));
    return nullptr;
  }
  if (open.size() > kDeepestScene) {
    context.warn(
        "limit", user,
        fmt::format("scenes are nested more than {} deep here; the node stays empty", kDeepestScene));
    return nullptr;
  }
  const auto [known, isNew] = context.scenes.try_emplace(path);
  if (!isNew) return known->second.get();

  auto scene = std::make_shared<Scene>(Scene{path});
  if (isModelFile(path)) {
    const ModelFile* model = bringModel(context, path, user);
    if (model == nullptr) return nullptr;
    buildModelScene(context, *model, *scene);
  } else {
    const Result<const File*>& file = context.project.load(path);
    if (!file) context.warn(file.error(), user);
    if (file && (*file)->nodes.empty())
      context.warn("bad-asset", user, Value(path).text() + " is not a scene");
    if (!file || (*file)->nodes.empty()) return nullptr;
    open.push_back(path);
    buildTree(context, **file, *scene);
    writeScene(context, **file, *scene);
    open.pop_back();
  }
  known->second = scene;
  return scene.get();
}

}  // namespace diorama::godot
