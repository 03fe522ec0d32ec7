#include "godot/resources/model_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <diorama/world.hpp>

#include "godot/read/bytes.hpp"

namespace diorama::godot {
namespace {

/// The project's files, and one that the import has made.
class ModelFiles final : public FileSource {
 public:
  ModelFiles(const Project& project, std::string path, std::string_view bytes)
      : project_(project), path_(std::move(path)), bytes_(bytes) {}

  Result<std::string> read(const std::string& path) const override {
    const std::string inside = std::filesystem::path(path).lexically_normal();
    return inside == path_ ? std::string(bytes_) : project_.read(inside);
  }
  std::string identity(const std::string& path) const override {
    return std::filesystem::path(path).lexically_normal();
  }

 private:
  const Project& project_;
  std::string path_;
  std::string_view bytes_;
};

std::string_view jsonOfModel(std::string_view bytes) {
  constexpr std::size_t kHeaderSize = 20;
  if (!bytes.starts_with("glTF") || bytes.size() < kHeaderSize) return bytes;
  return bytes.substr(kHeaderSize, numberAt<std::uint32_t>(bytes, 12));
}

/// The keys of a scene's `material` in which a model's material differs from the default one.
Value keysOfModelMaterial(const Material& material) {
  const Material plain;
  Value keys = Value::Object{};
  const auto note = [&](const char* key, bool differs) {
    if (differs) keys.set(key, true);
  };
  note("color", Vec3(material.color) != Vec3(plain.color));
  note("opacity", material.color.a != 1);
  note("roughness", material.roughness != plain.roughness);
  note("metalness", material.metalness != plain.metalness);
  note("emissive", material.emissive != plain.emissive);
  note("transmission", material.transmission != 0);
  note("clearcoat", material.clearcoat != 0);
  note("unlit", material.unlit);
  note("doubleSided", material.doubleSided);
  note("map", material.colorMap.image != nullptr);
  note("normalMap", material.normalMap.image != nullptr);
  note("metalRoughnessMap", material.metalRoughnessMap.image != nullptr);
  note("emissiveMap", material.emissiveMap.image != nullptr);
  note("occlusionMap", material.occlusionMap.image != nullptr);
  return keys;
}

/// Godot names nodes by their places in the file, which only its JSON has. The rest is asked of the world.
class ModelReader {
 public:
  ModelReader(const World& world, const Value& json, ModelFile& model)
      : world_(world), json_(json), model_(model) {}

  void read(NodeId top) {
    model_.nodes.resize(json_["nodes"].items().size());
    for (std::size_t index = 0; index < model_.nodes.size(); ++index) {
      const Value& source = json_["nodes"][index];
      ModelFile::Node& node = model_.nodes[index];
      node.name = validText(source["name"].asString());
      if (const auto skin = source["skin"].asInteger<std::size_t>(); skin && source.find("mesh") != nullptr) {
        const std::vector<int> joints = indicesIn(json_["skins"][*skin]["joints"]);
        if (!joints.empty()) node.skinJoint = joints.front();
      }
      node.kind = source.find("mesh") != nullptr                                ? "Mesh"
                  : source.find("camera") != nullptr                            ? "Camera"
                  : source["extensions"].find("KHR_lights_punctual") != nullptr ? "Light"
                                                                                : "Node";
    }
    for (const Value& skin : json_["skins"].items()) {
      for (const int joint : indicesIn(skin["joints"])) model_.nodes[joint].isJoint = true;
    }
    for (const Value& clip : json_["animations"].items())
      model_.clips.push_back(validText(clip["name"].asString()));
    for (const Value& material : json_["materials"].items()) ++materialNames_[material["name"].asString()];
    model_.hasSingleRoot =
        std::ranges::count(json_["extensionsUsed"].items(), Value("GODOT_single_root")) > 0;

    const Value& scene = json_["scenes"][json_["scene"].asInteger<std::size_t>().value_or(0)];
    model_.sceneName = validText(scene["name"].asString());
    prefix_ = world_.address(top).size() + 1;
    pairUp(indicesIn(scene["nodes"]), top, -1);
    while (!waiting_.empty()) {
      const auto [index, part] = waiting_.back();
      waiting_.pop_back();
      describe(model_.nodes[index], part);
      pairUp(indicesIn(json_["nodes"][index]["children"]), part, index);
    }
  }

 private:
  std::vector<int> indicesIn(const Value& list) const {
    std::vector<int> indices;
    for (const Value& item : list.items()) {
      const int index = item.asInteger<int>().value_or(-1);
      if (index >= 0 && static_cast<std::size_t>(index) < model_.nodes.size()) indices.push_back(index);
    }
    return indices;
  }

  void pairUp(const std::vector<int>& indices, NodeId holder, int parent) {
    const std::vector<NodeId> parts = world_.children(holder);
    if (parts.size() != indices.size()) return;
    for (std::size_t place = 0; place < parts.size(); ++place) {
      ModelFile::Node& node = model_.nodes[indices[place]];
      if (!node.address.empty()) continue;
      node.address = world_.address(parts[place]).substr(prefix_);
      node.parent = parent;
      if (parent >= 0) model_.nodes[parent].children.push_back(indices[place]);
      waiting_.emplace_back(indices[place], parts[place]);
    }
  }

  void describe(ModelFile::Node& node, NodeId part) {
    node.transform = toMat4(toAffine(world_.transform(part)));
    const std::optional<NodeMesh> mesh = world_.mesh(part);
    if (!mesh) return;
    for (const Primitive& primitive : mesh->mesh->primitives) {
      const Material& material = primitive.material;
      const bool hasOwnName = !material.name.empty() && materialNames_[material.name] == 1 &&
                              material.name.find_first_of("$[") == std::string::npos;
      const int index = material.inFile.index;
      const Surface surface{index < 0    ? ""
                            : hasOwnName ? material.name
                                         : fmt::format("[{}]", index),
                            nullptr, keysOfModelMaterial(material)};
      node.surfaces.push_back(surface);
      if (index >= 0 && listed_.insert(index).second) model_.materials.emplace(material.name, surface);
    }
  }

  const World& world_;
  const Value& json_;
  ModelFile& model_;
  std::size_t prefix_ = 0;
  std::map<std::string, int> materialNames_;
  std::set<int> listed_;
  std::vector<std::pair<int, NodeId>> waiting_;
};

bool isGltfFile(const std::string& path) {
  return extensionOf(path) == ".glb" || extensionOf(path) == ".gltf";
}

Result<std::string> bytesAsGltf(Context& context, const std::string& path) {
  Result<std::string> bytes = context.project.read(path);
  if (!bytes || isGltfFile(path)) return bytes;
  if (extensionOf(path) == ".blend")
    return fail("unsupported", "only Blender reads this file; export it as glTF, and use that in Godot",
                {context.project.shown(path)});
  if (!context.options.convertModel || !context.project.isOnDisk())
    return fail("unsupported", "this model is not glTF, and the program has no converter for it",
                {context.project.shown(path)});
  return context.options.convertModel(context.project.shown(path))
      .and_then([&](Conversion made) -> Result<std::string> {
        for (const Diagnostic& warning : made.warnings)
          context.warn(warning.code, warning.where, warning.message);
        for (auto& [name, content] : made.files) {
          if (name.ends_with(".glb")) return std::move(content);
        }
        return fail("bad-asset", "the converter made no model of this file", {context.project.shown(path)});
      });
}

}  // namespace

bool isModelFile(const std::string& path) {
  static const std::set<std::string> kOthers{".fbx", ".obj", ".dae", ".blend"};
  return isGltfFile(path) || kOthers.contains(extensionOf(path));
}

const ModelFile* bringModel(Context& context, const std::string& path, const Location& user) {
  const auto [known, isNew] = context.models.try_emplace(path);
  if (!isNew) return known->second.get();
  const Result<std::string> bytes = bytesAsGltf(context, path);
  if (!bytes) {
    context.warn(bytes.error(), user);
    return nullptr;
  }

  ModelFile model{.path = isGltfFile(path) ? path : context.outputPath(path, ".glb")};
  World world({.files = std::make_shared<ModelFiles>(context.project, model.path, *bytes)});
  const Value scene =
      Value::Object{{"nodes", Value::Object{{"model", Value::Object{{"model", model.path}}}}}};
  const Result<SceneId> opened = world.load("model.scene.json", scene.text());
  const Diagnostics flaws = opened ? world.diagnostics() : opened.error().diagnostics;
  for (const Diagnostic& flaw : flaws) {
    if (flaw.severity == Severity::Error || flaw.code == "unsupported")
      context.warn(flaw.code, {context.project.shown(path)}, flaw.message);
  }
  if (!opened || (hasErrors(flaws) && !world.hasChildren(world.find("model")))) return nullptr;

  const Value json = Value::parse(validText(jsonOfModel(*bytes))).value_or(Value());
  ModelReader(world, json, model).read(world.find("model"));
  if (!isGltfFile(path)) context.result.files[model.path] = *bytes;
  for (const std::string& file : world.files()) {
    const std::string inside = std::filesystem::path(file).lexically_normal();
    if (inside != "model.scene.json" && context.project.read(inside)) context.copy(inside, user);
  }
  context.count("models");
  known->second = std::make_shared<ModelFile>(std::move(model));
  return known->second.get();
}

}  // namespace diorama::godot
