// Godot does not keep a model's nodes as they are. It renames them, folds joints into a Skeleton3D, and acts
// on endings such as "-col". A scene's changes name the result, so this builds the same tree.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <glm/gtc/matrix_transform.hpp>

#include "godot/resources/materials.hpp"
#include "godot/resources/model_file.hpp"
#include "godot/scenes/describe.hpp"
#include "godot/scenes/scenes.hpp"
#include "godot/values.hpp"

namespace diorama::godot {
namespace {

/// The key of the node that holds a model and its scale.
constexpr const char* kScaledModel = "model";
/// A scene can name no node below this depth.
constexpr int kDeepestPart = 200;

std::string nodeNameFrom(std::string name) {
  std::ranges::replace_if(
      name, [](char letter) { return std::string_view(".:@/\"%").find(letter) != std::string_view::npos; },
      '_');
  return name;
}

/// Takes a hint such as "-col" or "_col" off the end of a name. Digits may follow it, as Blender adds them.
bool takeHint(std::string& name, const std::string& hint) {
  const std::size_t end = name.find_last_not_of("0123456789_ ") + 1;
  if (end <= hint.size()) return false;
  const std::size_t start = end - hint.size() - 1;
  const auto same = [](unsigned char a, char b) { return std::tolower(a) == b; };
  if (std::string_view("-_$").find(name[start]) == std::string_view::npos ||
      !std::ranges::equal(name.substr(start + 1, hint.size()), hint, same))
    return false;
  name.erase(start, hint.size() + 1);
  return true;
}

class ModelSceneBuilder {
 public:
  ModelSceneBuilder(Context& context, const ModelFile& model, Scene& scene)
      : context_(context), model_(model), scene_(scene) {}

  void build() {
    Node& root = scene_.nodes.emplace_back(Node{.type = setting("nodes/root_type").text, .model = &model_});
    if (root.type.empty() || root.type == "Spatial") root.type = "Node3D";
    const double scale = setting("nodes/root_scale").asNumber(1);
    if (scale != 1 && scale > 0 && setting("nodes/apply_root_scale").asBool(true)) {
      // Godot scales the meshes and the positions, and leaves each node's own scale as it was.
      scale_ = scale;
      top_ = scene_.keys.take(kScaledModel);
    } else {
      root.transform = glm::scale(Matrix(1), Point(scale));
      root.outcome.fields = placementOfMatrix(root.transform).node;
    }
    nameNodes();
    findJoints();
    useExternalMaterials();

    std::vector<int> tops;
    for (int index = 0; index < std::ssize(model_.nodes); ++index) {
      const ModelFile::Node& source = model_.nodes[index];
      if (source.parent >= 0 || source.address.empty()) continue;
      tops.push_back(index);
      if (top_.empty()) scene_.keys.take(source.address);
    }
    if (model_.hasSingleRoot && tops.size() == 1 && !isJoint_[tops[0]]) tops = model_.nodes[tops[0]].children;
    addParts(root, tops, 0);
    for (const auto& [index, parent] : skinned_) {
      const auto skeleton = skeletons_.find(model_.nodes[index].skinJoint);
      addPart(skeleton == skeletons_.end() ? *parent : *skeleton->second, index, 0);
    }
    if (!model_.clips.empty()) addAlias(root, "AnimationPlayer", "AnimationPlayer", top_);
    addPrefabIfNeeded(root);
  }

 private:
  const Variant& setting(const std::string& name) { return context_.importSetting(scene_.path, name); }
  Matrix frame() const { return glm::scale(Matrix(1), Point(scale_)); }

  /// Names are unique in the whole file: a second "Leg" is "Leg2".
  void nameNodes() {
    std::map<std::string, int> uses{{"Skeleton3D", 1}};
    // Settings that do not give the version are from Godot 4.0 or 4.1.
    const bool hasSettings = context_.project.paths().contains(scene_.path + ".import");
    const bool isOldest =
        setting("gltf/naming_version").asInteger(hasSettings && !scene_.path.ends_with(".fbx") ? 0 : 2) == 0;
    if (isOldest) {
      const bool isNamed = !model_.sceneName.empty() && !model_.sceneName.starts_with("Scene");
      uses[nodeNameFrom(isNamed ? model_.sceneName : std::filesystem::path(scene_.path).stem().string())] = 1;
    }
    for (const ModelFile::Node& source : model_.nodes) {
      std::string name = nodeNameFrom(source.name.empty() ? source.kind : source.name);
      // The oldest rule numbers a node that has no name twice.
      for (int round = source.name.empty() && isOldest ? 2 : 1; round > 0 && !source.isJoint; --round) {
        const std::string stem = name;
        while (!uses.try_emplace(name, 1).second) name = fmt::format("{}{}", stem, ++uses[stem]);
      }
      names_.push_back(std::move(name));
    }
  }

  /// A node between two joints becomes one too.
  void findJoints() {
    for (const ModelFile::Node& source : model_.nodes) isJoint_.push_back(source.isJoint);
    for (const ModelFile::Node& source : model_.nodes) {
      std::vector<int> between;
      int above = source.isJoint ? source.parent : -1;
      for (; above >= 0 && !isJoint_[above] && between.size() < kDeepestPart;
           above = model_.nodes[above].parent)
        between.push_back(above);
      if (above < 0 || !isJoint_[above]) continue;
      for (const int index : between) isJoint_[index] = true;
    }
  }

  void useExternalMaterials() {
    const Variant& materials = setting("_subresources")["materials"];
    for (const auto& [name, surface] : model_.materials) {
      const Variant& options = materials[name];
      if (!options["use_external/enabled"].asBool()) continue;
      Result<std::string> path = context_.project.locate(options["use_external/path"].text);
      if (!path && !options["use_external/fallback_path"].text.empty())
        path = context_.project.locate(options["use_external/fallback_path"].text);
      const Result<const File*> file =
          path.and_then([&](const std::string& found) { return context_.project.load(found); });
      if (!file) context_.warn(file.error(), {context_.project.shown(scene_.path + ".import")});
      if (!file || (*file)->main == nullptr) continue;
      Value keys = materialOver(context_, (*file)->main, {}, surface.beneath);
      Value& beneath = externalKeys_[surface.key] = materialOf(context_, (*file)->main).keys;
      setAll(beneath, surface.beneath);
      materials_.set(surface.key, std::move(keys));
    }
  }

  Node& addAlias(Node& parent, const std::string& name, const char* type, const std::string& address) {
    return addChild(scene_, parent,
                    {.name = name,
                     .type = type,
                     .address = address,
                     .frame = frame(),
                     .model = &model_,
                     .isAlias = true});
  }

  void addParts(Node& parent, std::vector<int> indices, int depth) {
    if (depth > kDeepestPart) return;
    std::ranges::sort(indices);
    Node* skeleton = nullptr;
    auto bones = std::make_shared<std::vector<int>>();
    for (const int index : indices) {
      if (isJoint_[index] && skeleton == nullptr) {
        const int holder = model_.nodes[index].parent;
        skeleton = &addAlias(parent, "Skeleton3D", "Skeleton3D",
                             joinAddress(top_, holder < 0 ? "" : model_.nodes[holder].address));
        skeleton->bones = bones;
      }
      if (isJoint_[index]) {
        addBone(*skeleton, *bones, index, depth);
      } else if (model_.nodes[index].skinJoint >= 0 && model_.nodes[index].children.empty()) {
        skinned_.emplace_back(index, &parent);
      } else {
        addPart(parent, index, depth);
      }
    }
  }

  /// Bones are numbered depth first. What hangs from one is below a BoneAttachment3D with the bone's name.
  void addBone(Node& skeleton, std::vector<int>& bones, int index, int depth) {
    if (depth > kDeepestPart) return;
    bones.push_back(index);
    skeletons_[index] = &skeleton;
    const ModelFile::Node& source = model_.nodes[index];
    std::vector<int> children = source.children;
    std::ranges::sort(children);
    std::vector<int> attached;
    for (const int child : children) {
      if (isJoint_[child]) {
        addBone(skeleton, bones, child, depth + 1);
      } else {
        attached.push_back(child);
      }
    }
    if (!attached.empty())
      addParts(addAlias(skeleton, names_[index], "BoneAttachment3D", joinAddress(top_, source.address)),
               attached, depth + 1);
  }

  void addPart(Node& parent, int index, int depth) {
    const ModelFile::Node& source = model_.nodes[index];
    const Variant& options =
        setting("_subresources")["nodes"]["PATH:" +
                                          fmt::format("{}", fmt::join(pathWith(parent, names_[index]), "/"))];
    std::string name = names_[index];
    const bool readsHints = setting("nodes/use_name_suffixes").asBool(true);
    if ((readsHints && takeHint(name, "noimp")) || options["import/skip_import"].asBool()) {
      overrides_.emplace_back(source.address, Value::Object{{"removed", true}});
      return;
    }
    Value changes = Value::Object{};
    if (readsHints && setting("nodes/use_node_type_suffixes").asBool(true)) changes = actOnHint(name, source);
    if (options["generate/physics"].asBool() && source.kind == "Mesh") changes = generatedBody(options);
    if (options["mesh_instance/cast_shadow"].asInteger(1) == 0) changes.set("castShadows", false);

    static const std::map<std::string, std::string> kTypes{
        {"Mesh", "MeshInstance3D"}, {"Camera", "Camera3D"}, {"Light", "Light3D"}, {"Node", "Node3D"}};
    Node& part = addChild(scene_, parent,
                          {.name = name,
                           .type = kTypes.at(source.kind),
                           .address = joinAddress(top_, source.address),
                           .transform = frame() * source.transform * glm::inverse(frame()),
                           .frame = frame(),
                           .parentFrame = frame(),
                           .model = &model_});
    part.outcome.fields = placementOfMatrix(source.transform).node;
    setAll(part.outcome.fields, changes);
    if (source.kind == "Mesh") part.outcome.drawable = drawableOfPart(source);
    if (changes.find("components") != nullptr) {
      Node& body = addAlias(part, "StaticBody3D", "StaticBody3D", part.address);
      for (Node* holder : {&body, &part})
        addAlias(*holder, "CollisionShape3D", "CollisionShape3D", part.address);
      if (changes["components"].find("Body") != nullptr) addAlias(part, name, "MeshInstance3D", part.address);
      context_.count("colliders");
    }
    if (changes.size() > 0) overrides_.emplace_back(source.address, std::move(changes));
    addParts(part, source.children, depth + 1);
  }

  static std::vector<std::string> pathWith(const Node& parent, const std::string& name) {
    std::vector<std::string> names = pathTo(parent);
    names.push_back(name);
    return names;
  }

  const Drawable* drawableOfPart(const ModelFile::Node& source) {
    auto drawable = std::make_shared<Drawable>(Drawable{Value::Object{}, source.surfaces});
    for (Surface& surface : drawable->surfaces) {
      if (const auto external = externalKeys_.find(surface.key); external != externalKeys_.end())
        surface.beneath = external->second;
    }
    return context_.partDrawables.emplace_back(std::move(drawable)).get();
  }

  static Value withCollider(const char* shape) {
    return Value::Object{{"components", Value::Object{{"Collider", Value::Object{{"shape", shape}}}}}};
  }

  Value actOnHint(std::string& name, const ModelFile::Node& source) {
    const Value hidden = Value::Object{{"visible", false}};
    for (const std::string hint :
         {"colonly", "convcolonly", "col", "convcol", "rigid", "navmesh", "occonly", "occ"}) {
      std::string shorter = name;
      if (!takeHint(shorter, hint) || (source.kind != "Mesh" && !hint.ends_with("colonly"))) continue;
      if (hint != "rigid") name = shorter;
      if (source.kind != "Mesh" || hint == "navmesh" || hint.starts_with("occ")) {
        context_.leaveOut(source.kind != "Mesh" ? "collision shapes of other kinds"
                          : hint == "navmesh"   ? "navigation"
                                                : "occluders",
                          scene_.path + ":" + name);
        return hint == "occ" || source.kind != "Mesh" ? Value::Object{} : hidden;
      }
      Value changes = withCollider(hint.starts_with("col") ? "mesh" : "hull");
      if (hint == "rigid") objectAt(changes, "components").set("Body", Value::Object{});
      if (hint.ends_with("only")) setAll(changes, hidden);
      return changes;
    }
    return Value::Object{};
  }

  static Value generatedBody(const Variant& options) {
    enum BodyType : std::uint8_t { Static, Dynamic, Area };
    static constexpr std::array kShapes{"hull",   "hull",     "mesh",    "box",
                                        "sphere", "cylinder", "capsule", "auto"};
    const int body = options["physics/body_type"].asInteger(Static);
    const int shape = options["physics/shape_type"].asInteger(7, 0, 7);
    Value changes = withCollider(kShapes[shape == 2 && body != Static ? 0 : shape]);
    Value& components = objectAt(changes, "components");
    if (body == Area) objectAt(components, "Collider").set("trigger", true);
    if (body == Dynamic) components.set("Body", Value::Object{});
    return changes;
  }

  void addPrefabIfNeeded(Node& root) {
    scene_.source = Value::Object{{"model", fileAt(model_.path)}};
    describeBody(context_, root, root.outcome.fields);
    if (top_.empty() && root.outcome.fields.size() + materials_.size() + overrides_.size() == 0) return;

    Value holder = scene_.source;
    if (!top_.empty()) holder.set("scale", scale_);
    if (top_.empty()) setAll(holder, root.outcome.fields);
    if (materials_.size() > 0) holder.set("materials", materials_);
    if (!overrides_.empty()) holder.set("overrides", overrides_);
    Value document = Value::Object{{"diorama", 2}, {"root", top_.empty() ? holder : root.outcome.fields}};
    if (!top_.empty()) document.set("nodes", Value::Object{{top_, holder}});
    const std::string path = context_.claim(scene_.path, ".scene.json", scene_.path);
    context_.addDocument(path, std::move(document));
    scene_.source = Value::Object{{"prefab", fileAt(path)}};
    scene_.depth = 1;
  }

  Context& context_;
  const ModelFile& model_;
  Scene& scene_;
  /// The scale that Godot bakes into the model, and the address of the model's node.
  double scale_ = 1;
  std::string top_;
  std::vector<std::string> names_;
  std::vector<bool> isJoint_;
  /// For each joint.
  std::map<int, Node*> skeletons_;
  /// Godot moves these under their skeletons. Each has its parent in the file.
  std::vector<std::pair<int, Node*>> skinned_;
  Value materials_;
  /// By a surface's key, all the keys that its material has once an external one lies over it.
  std::map<std::string, Value> externalKeys_;
  Value::Object overrides_;
};

}  // namespace

void buildModelScene(Context& context, const ModelFile& model, Scene& scene) {
  ModelSceneBuilder(context, model, scene).build();
}

}  // namespace diorama::godot
