#include "project/export/export_outline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/trigonometric.hpp>
#include <numbers>

#include "assets/gltf/codes.hpp"
#include "assets/gltf/part_names.hpp"
#include "assets/material_table.hpp"
#include "compose/rig.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"
#include "world/state.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

Value lightJson(const Light& light) {
  Value json = Value::Object{{"type", kGltfLightKinds[static_cast<std::size_t>(light.kind)]},
                             {"color", glm::clamp(srgbToLinear(light.color), 0.F, 1.F)},
                             {"intensity", light.intensity}};
  if (light.kind != LightKind::Sun && std::isfinite(light.range) && light.range > 0)
    json.set("range", light.range);
  if (light.kind == LightKind::Spot) {
    // glTF wants 0 ≤ inner < outer ≤ π/2, and the float nearest to π/2 lies above it.
    const float outer =
        std::clamp(glm::radians(light.angle), 1e-4F, std::nextafter(std::numbers::pi_v<float> / 2, 0.F));
    constexpr float kSpotCoreShare = 0.8F;
    const float inner = glm::radians(light.innerAngle.value_or(light.angle * kSpotCoreShare));
    json.set("spot", Value::Object{{"innerConeAngle", std::min(inner, std::nextafter(outer, 0.F))},
                                   {"outerConeAngle", outer}});
  }
  return json;
}

Value cameraJson(const Camera& camera) {
  Value lens = Value::Object{{"znear", camera.near}};
  if (camera.ortho > 0) {
    constexpr float kFarEnough = 1e5F;
    lens.set("zfar", std::isfinite(camera.far) ? camera.far : camera.near + kFarEnough);
    lens.set("xmag", camera.ortho / 2);
    lens.set("ymag", camera.ortho / 2);
  } else {
    if (std::isfinite(camera.far)) lens.set("zfar", camera.far);
    lens.set("yfov", glm::radians(camera.fov));
  }
  const char* const type = camera.ortho > 0 ? "orthographic" : "perspective";
  return Value::Object{{"type", type}, {type, std::move(lens)}};
}

class ExportOutlineBuilder {
 public:
  ExportOutlineBuilder(const World& world, GlbBuilder& glb, ExportLosses& losses)
      : world_(world), state_(world.state()), glb_(glb), losses_(losses) {}

  /// Nodes come depth first.
  void add(NodeId id) {
    const NodeId parent = world_.parent(id);
    while (!ancestors_.empty() && outline.nodes[ancestors_.back()].id != parent) ancestors_.pop_back();
    ExportNode node{id, ancestors_.empty() ? kNoExportNode : ancestors_.back(), world_.name(id),
                    withPosition(world_.transform(id), world_.exactPosition(id))};
    node.moves = node.parent != kNoExportNode && outline.nodes[node.parent].moves;
    const NodeRef ref = state_.find(id);
    const PartInfo* const part =
        ref.isPart() ? &state_.instanceOf(ref.slot)->source().info[ref.part] : nullptr;
    if (part != nullptr && part->modelNode != nullptr) {
      addModelPart(node, ref, *part);
    } else if (part == nullptr && world_.origin(id) == Origin::Generated) {
      node.name = partNameOf(node.name);
    } else if (node.name == kRootKey) {
      // An opened file's root has no key of its own, and takes the name of the file.
      const std::string path = world_.path(world_.scene(id));
      node.name = fileNameOf(path).substr(0, fileNameOf(path).find('.'));
    }
    addContent(node, ref, part != nullptr ? part->modelNode : nullptr);
    if (node.look != nullptr && part != nullptr && part->modelNode != nullptr)
      noteLossesOfPaint(node, *part->model);

    if (part != nullptr && part->modelNode != nullptr && !part->modelNode->extras.isNull())
      fitForGltf(node.members.set("extras", part->modelNode->extras), id);
    addExtras(node, ref);
    ancestors_.push_back(outline.nodes.size());
    outline.nodes.push_back(std::move(node));
  }

  ExportOutline outline;

 private:
  void addModelPart(ExportNode& node, NodeRef ref, const PartInfo& part) {
    node.name = partNameOf(part.modelNode->segment);
    if (part.modelNode->matrix) losses_.note("shear in a node's own matrix, so it is dropped", node.id);
    if (!part.modelNode->variantMeshes.empty())
      losses_.note("material variants, so only the chosen one is written", node.id);
    const auto [known, isNewModel] = riggedModels_.try_emplace(part.model);
    if (isNewModel) known->second = isRigged(*part.model);
    if (!known->second) return;
    const auto [rig, isNewRig] = rigOf_.try_emplace({ref.slot, part.owner}, outline.rigs.size());
    if (isNewRig) {
      outline.rigs.push_back({part.model, world_.address(state_.id({ref.slot, part.owner})),
                              std::vector(part.model->nodes.size(), kNoExportNode)});
      const std::shared_ptr<Poses>& poses = state_.instanceOf(ref.slot)->poses;
      if (poses && poses->contains(part.owner)) outline.rigs.back().weights = poses->at(part.owner).weights;
    }
    outline.rigs[rig->second].nodes[part.modelNode - part.model->nodes.data()] = outline.nodes.size();
    node.moves = true;
    node.rigged = part.model;
  }

  void noteLossesOfPaint(const ExportNode& node, const Model& model) {
    const Look& look = *node.look;
    for (std::size_t i = 0; i < look.mesh->primitives.size(); ++i) {
      if (look.paintOf(i).set == 0) continue;
      const Material material = look.material(i);
      for (const auto& [id, rest] : model.animatedFactors) {
        if (id.material == material.inFile.index && look.paintsOver(i, id.factor))
          losses_.note("channels for a material's values that the scene sets, so they are dropped", node.id);
      }
      const auto isSheared = [&](const MaterialMap& map) {
        const auto& [u, v] = (material.*map.member).uvTransform;
        return std::abs(u.x * u.y + v.x * v.y) > 1e-4F * std::abs(u.x * v.y - u.y * v.x);
      };
      if (std::ranges::any_of(kMaterialMaps, isSheared))
        losses_.note("an uneven uvScale over a rotated texture, so its shear is dropped", node.id);
    }
  }

  void addContent(ExportNode& node, NodeRef ref, const ModelNode* modelNode) {
    const NodeView state = state_.stateOf(ref);
    const bool mayShineOrSee = modelNode != nullptr ? modelNode->light || modelNode->camera
                                                    : state.fields->source == Source::Light ||
                                                          state.fields->source == Source::Camera;
    const std::optional<Light> light = mayShineOrSee ? world_.light(node.id) : std::nullopt;
    if (const std::optional<Camera> camera = mayShineOrSee ? world_.camera(node.id) : std::nullopt) {
      node.members.set("camera", glb_.share("cameras", cameraJson(*camera)));
    }
    const std::uint16_t flags = state_.flagsOf(ref);
    std::uint16_t own = Flags::own(state.set, state.on);
    if (modelNode != nullptr && modelNode->visible) {
      // The model itself uses the extension, so its readers can be taken to know it.
      glb_.useExtension("KHR_node_visibility");
      node.member("extensions")
          .set("KHR_node_visibility", Value::Object{{"visible", (own & Flags::kHidden) == 0}});
      own &= ~Flags::kHidden;
      node.moves = true;
    }
    node.unseen =
        (own & Flags::kUnseen) != 0 || (node.parent != kNoExportNode && outline.nodes[node.parent].unseen);
    if (node.unseen) {
      if (state.look || light)
        losses_.note("hidden meshes and lights, so their nodes are left empty", node.id);
      return;
    }
    node.look = state.look.get();
    if (node.look != nullptr && (flags & (Flags::kNoCast | Flags::kNoReceive)) != 0) {
      losses_.note("castShadows and receiveShadows", node.id);
    }
    if (light) {
      if (light->castsShadows() != Light{light->kind}.castsShadows())
        losses_.note("a light's `shadows`", node.id);
      glb_.useExtension("KHR_lights_punctual");
      node.member("extensions")
          .set("KHR_lights_punctual", Value::Object{{"light", glb_.share("lights", lightJson(*light))}});
    }
  }

  /// Many readers of glTF refuse a whole file for one number that neither a double nor 64 bits can hold.
  void fitForGltf(Value& value, NodeId node) {
    const auto checkText = [&](std::string_view text) {
      if (!isUtf8(text)) losses_.note("text that is not UTF-8, so its stray bytes become U+FFFD", node);
    };
    if (value.isArray()) {
      for (Value& item : value.editItems()) fitForGltf(item, node);
    } else if (value.isObject()) {
      for (auto& [key, member] : value.editMembers()) {
        checkText(key);
        fitForGltf(member, node);
      }
    } else if (!value.isNumber()) {
      checkText(value.asString());
    } else if (!std::isfinite(value.asNumber())) {
      losses_.note("a number that is infinite or NaN, so it becomes null", node);
      value = Value();
    } else if (std::abs(value.asNumber()) >= 0x1p63 && !value.asInteger<std::int64_t>() &&
               !value.asInteger<std::uint64_t>() && value.text().find_first_of(".eE") == std::string::npos) {
      losses_.note("an integer of more than 64 bits, so it is rounded", node);
      value = value.asNumber();
    }
  }

  void addExtras(ExportNode& node, NodeRef ref) {
    const NodeView state = state_.stateOf(ref);
    if (!state.fields->rare && state.set == 0) return;
    const Value definition = world_.definition(node.id);
    const auto setExtra = [&](const char* key, Value value) -> Value& {
      Value& own = node.member("extras");
      if (!own.isNull() && (!own.isObject() || (own.find(key) != nullptr && own[key] != value)))
        losses_.note("a part's own extras where the scene's go, so they are replaced", node.id);
      return own.set(key, std::move(value));
    };
    for (const char* key : {"components", "tags", "make"}) {
      if (definition[key].size() > 0) fitForGltf(setExtra(key, world_.addressed(definition[key])), node.id);
    }
    if (!definition["components"]["Animator"]["from"].isNull())
      losses_.note("clips that an Animator takes from another file", node.id);
    for (const char* key : {"visible", "active", "castShadows", "receiveShadows"}) {
      if (!definition[key].asBool(true)) setExtra(key, false);
    }
    if (definition["components"].size() > 0 || definition["make"].size() > 0) {
      losses_.note("the behaviour of components and factories, so only their fields are kept, in extras",
                   node.id);
    }
  }

  const World& world_;
  const WorldState& state_;
  GlbBuilder& glb_;
  ExportLosses& losses_;
  std::vector<std::size_t> ancestors_;
  std::map<const Model*, bool> riggedModels_;
  std::map<std::pair<SlotIndex, PartIndex>, std::size_t> rigOf_;
};

std::optional<int> rankOfView(const World& world, const ExportOutline& outline) {
  std::optional<View> view;
  int rank = 0;
  for (const ExportNode& node : outline.nodes) {
    if (node.members.find("camera") == nullptr) continue;
    if (!view) view = world.view(1.F);
    if (world.view(node.id) == view) return rank;
    ++rank;
  }
  return std::nullopt;
}

const std::optional<CameraBlock>& cameraBlockOf(const World& world, SceneId scene) {
  return cameraBlockOf(world.state(), scene);
}

}  // namespace

void ExportLosses::note(std::string_view what, NodeId node) {
  auto found = losses_.find(what);
  if (found == losses_.end()) found = losses_.emplace(what, Loss{node}).first;
  ++found->second.count;
}

Diagnostics ExportLosses::warnings(SceneId scene) const {
  Diagnostics warnings;
  for (const auto& [what, loss] : losses_) {
    std::string message = "glTF cannot hold " + what;
    if (loss.first) message += fmt::format(": {}", quote(world_->address(loss.first)));
    if (loss.count > 1) message += fmt::format(" and {} more", loss.count - 1);
    warnings.push_back({Severity::Warning, "not-exported",
                        loss.first ? world_->location(loss.first) : Location{world_->path(scene)},
                        std::move(message)});
  }
  return warnings;
}

ExportOutline outlineForExport(const World& world, SceneId scene, GlbBuilder& glb, ExportLosses& losses) {
  ExportOutlineBuilder outliner(world, glb, losses);
  outliner.outline.nodes.reserve(world.stats().nodes + 1);
  for (const NodeId root : world.roots(scene)) world.forEach([&](NodeId node) { outliner.add(node); }, root);
  const auto hasCamera = [](const ExportNode& node) { return node.members.find("camera") != nullptr; };
  if (const auto& block = cameraBlockOf(world, scene);
      block && std::ranges::none_of(outliner.outline.nodes, hasCamera)) {
    ExportNode& view = outliner.outline.nodes.emplace_back();
    view.name = "camera";
    view.local =
        withPosition(Transform{.rotation = lookRotation(block->target - block->position)}, block->position);
    view.members.set("camera", glb.share("cameras", cameraJson({})));
  }
  return std::move(outliner.outline);
}

Value settingsForExport(const World& world, SceneId scene, const ExportOutline& outline,
                        ExportLosses& losses) {
  const Environment& env = world.environment(scene);
  const Environment defaults;
  Value json;
  if (env.background != defaults.background) json.set("background", env.background);
  if (env.ambient != defaults.ambient) json.set("ambient", env.ambient);
  if (env.exposure != defaults.exposure) json.set("exposure", env.exposure);
  if (env.fog)
    json.set("fog", Value::Object{{"color", env.fog->color}, {"near", env.fog->near}, {"far", env.fog->far}});
  if (env.sky) json.set("sky", true);
  if (env.ambientOcclusion != 0) json.set("ambientOcclusion", env.ambientOcclusion);
  if (env.bloom != 0) json.set("bloom", env.bloom);
  if (env.gravity != defaults.gravity) json.set("gravity", env.gravity);
  if (!env.environment.empty()) losses.note("the image of env.environment");
  Value settings;
  if (json.isObject()) {
    losses.note(
        "the background, ambient light, exposure, fog or effects, so they are kept in the scene's extras");
    settings.set("env", std::move(json));
  }
  if (const auto& block = cameraBlockOf(world, scene)) {
    settings.set("camera", Value::Object{{"position", Value::position(block->position)},
                                         {"target", Value::position(block->target)}});
  }
  if (const std::optional<int> rank = rankOfView(world, outline)) settings.set("view", *rank);
  return settings;
}

}  // namespace diorama
