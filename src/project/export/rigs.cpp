#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <set>

#include "assets/gltf/codes.hpp"
#include "project/export/export_outline.hpp"

namespace diorama {
namespace {

bool canKeepSkin(const ExportRig& rig, const ModelNode& node) {
  const auto present = [&](int joint) { return joint >= 0 && rig.nodes[joint] != kNoExportNode; };
  const auto skinned = [](const Primitive& primitive) { return !primitive.geometry->joints.empty(); };
  const std::vector<int>& joints = rig.model->skins[node.skin].joints;
  return std::ranges::all_of(joints, present) && std::ranges::all_of(node.mesh->primitives, skinned) &&
         std::set(joints.begin(), joints.end()).size() == joints.size();
}

/// glTF wants one ancestor for all the joints of a skin, which they can lose when a part is moved.
bool jointsShareATop(const ExportOutline& outline, const ExportRig& rig, const Skin& skin) {
  std::set<std::size_t> tops;
  std::set<std::size_t> seen;
  for (const int joint : skin.joints) {
    for (std::size_t at = rig.nodes[joint]; at != kNoExportNode && seen.insert(at).second;
         at = outline.nodes[at].parent) {
      if (outline.nodes[at].parent == kNoExportNode) tops.insert(at);
    }
  }
  return tops.size() < 2;
}

std::size_t writeSkin(const ExportOutline& outline, const ExportRig& rig, const Skin& skin, GlbBuilder& glb) {
  Value::Array joints;
  for (const int joint : skin.joints) joints.emplace_back(outline.nodes[rig.nodes[joint]].number);
  std::vector<Mat4> binds(skin.inverseBinds.size());
  std::ranges::transform(skin.inverseBinds, binds.begin(), toMat4);
  return glb.share("skins", Value::Object{{"joints", std::move(joints)},
                                          {"inverseBindMatrices", glb.floats(binds, AccessorUse::Data)}});
}

/// The reader lets times repeat and rotations have any length. glTF does not.
Value clipSamplerJson(const Channel& channel, GlbBuilder& glb) {
  std::vector<float> times = channel.times;
  times[0] = std::max(times[0], 0.F);
  for (std::size_t key = 1; key < times.size(); ++key)
    times[key] = std::max(times[key], std::nextafter(times[key - 1], kInfinity));
  std::vector<float> values = channel.values;
  const bool cubic = channel.interpolation == Interpolation::CubicSpline;
  for (std::size_t key = 0; channel.target == ChannelTarget::Rotation && key < times.size(); ++key) {
    float* const at = &values[4 * (cubic ? 3 * key + 1 : key)];
    const float length = glm::length(glm::make_vec4(at));
    if (std::abs(length - 1) < 1e-5F) continue;
    const Vec4 unit = length > 0 ? glm::make_vec4(at) / length : Vec4(0, 0, 0, 1);
    std::copy_n(glm::value_ptr(unit), 4, at);
  }
  const auto output = [&] {
    if (channel.target != ChannelTarget::Visible)
      return glb.floats(values, AccessorUse::Data, gltfOutputWidth(channel));
    const std::vector<std::uint8_t> flags(values.begin(), values.end());
    return glb.accessor(GlbBuilder::bytesIn(flags), GltfScalar::Uint8, 1, AccessorUse::Data);
  };
  return Value::Object{
      {"input", glb.floats(times, AccessorUse::Times)},
      {"output", output()},
      {"interpolation", kGltfInterpolations[static_cast<std::size_t>(channel.interpolation)]}};
}

class ClipWriter {
 public:
  ClipWriter(const ExportOutline& outline, MeshWriter& meshes, GlbBuilder& glb)
      : outline_(outline), meshes_(meshes), glb_(glb) {
    for (const ExportRig& rig : outline.rigs) {
      for (const Clip& clip : rig.model->clips) ++nameUses_[clip.name];
    }
  }

  /// A clip keeps its name where that is unique in the file, and else gets its instance's address in front.
  void write(const ExportRig& rig, const Clip& clip) {
    Value::Array channels;
    Value::Array samplers;
    std::set<std::string> seen;
    for (const Channel& channel : clip.channels) {
      for (const Value& target : targetsOf(rig, channel)) {
        if (!seen.insert(target.text()).second) continue;
        channels.emplace_back(Value::Object{{"sampler", samplers.size()}, {"target", target}});
        Value& sampler = samplers_[&channel];
        if (sampler.isNull()) sampler = clipSamplerJson(channel, glb_);
        samplers.push_back(sampler);
      }
    }
    if (channels.empty()) return;
    Value json;
    if (!clip.name.empty())
      json.set("name", nameUses_[clip.name] > 1 ? fmt::format("{}/{}", rig.address, clip.name) : clip.name);
    json.set("channels", std::move(channels));
    json.set("samplers", std::move(samplers));
    glb_.add("animations", json.text());
  }

 private:
  Value pointerTo(std::string_view list, std::size_t index, std::string_view path) {
    glb_.useExtension("KHR_animation_pointer");
    const Value pointer = Value::Object{{"pointer", fmt::format("/{}/{}/{}", list, index, path)}};
    return Value::Object{{"path", "pointer"},
                         {"extensions", Value::Object{{"KHR_animation_pointer", pointer}}}};
  }

  Value::Array targetsOf(const ExportRig& rig, const Channel& channel) {
    if (channel.target == ChannelTarget::MaterialFactor) return targetsOf(rig, channel.factor);
    if (rig.nodes[channel.node] == kNoExportNode) return {};
    const ExportNode& node = outline_.nodes[rig.nodes[channel.node]];
    const std::string_view path = kGltfChannelPaths[static_cast<std::size_t>(channel.target)];
    if (channel.target == ChannelTarget::Weights && node.rig == nullptr) return {};
    if (channel.target != ChannelTarget::Visible)
      return {Value::Object{{"node", node.number}, {"path", path}}};
    return rig.model->nodes[channel.node].visible ? Value::Array{pointerTo("nodes", node.number, path)}
                                                  : Value::Array{};
  }

  /// Overrides may have made several materials of one, or have taken away what holds the factor.
  Value::Array targetsOf(const ExportRig& rig, FactorId id) {
    const std::string_view path = materialFactors()[id.factor].gltfPath;
    Value::Array targets;
    for (const std::size_t index : rig.nodes) {
      const Look* const look = index != kNoExportNode ? outline_.nodes[index].look : nullptr;
      for (std::size_t i = 0; look != nullptr && i < look->mesh->primitives.size(); ++i) {
        if (look->mesh->primitives[i].material.inFile.index == id.material &&
            !look->paintsOver(i, id.factor) && !(look->material(i).unlit && path.starts_with("extensions")))
          targets.push_back(pointerTo("materials", meshes_.material(*look, i, rig.model), path));
      }
    }
    return targets;
  }

  const ExportOutline& outline_;
  MeshWriter& meshes_;
  GlbBuilder& glb_;
  std::map<std::string_view, int> nameUses_;
  std::map<const Channel*, Value> samplers_;
};

/// Calls `visit(rig, model's node, outline's node)` for each part of a rig that is drawn.
template <class Visit>
void forEachRigMesh(ExportOutline& outline, Visit visit) {
  for (const ExportRig& rig : outline.rigs) {
    for (std::size_t part = 0; part < rig.nodes.size(); ++part) {
      if (rig.nodes[part] == kNoExportNode || outline.nodes[rig.nodes[part]].look == nullptr) continue;
      visit(rig, rig.model->nodes[part], outline.nodes[rig.nodes[part]]);
    }
  }
}

}  // namespace

void markRigged(ExportOutline& outline, ExportLosses& losses) {
  forEachRigMesh(outline, [&](const ExportRig& rig, const ModelNode& part, ExportNode& node) {
    if (part.skin >= 0 && !canKeepSkin(rig, part)) {
      losses.note("a skin that lacks joints, so its mesh keeps its present pose", node.id);
    } else if (part.skin >= 0 && !jointsShareATop(outline, rig, rig.model->skins[part.skin])) {
      losses.note(
          "a skin whose joints stand under different top-level nodes, so its mesh keeps its present pose",
          node.id);
    } else if (part.skin >= 0 || !part.weights.empty()) {
      node.rig = part.mesh.get();
    }
  });
}

void writeRigs(ExportOutline& outline, MeshWriter& meshes, GlbBuilder& glb) {
  forEachRigMesh(outline, [&](const ExportRig& rig, const ModelNode& part, ExportNode& node) {
    if (node.rig == nullptr) return;
    if (part.skin >= 0) node.members.set("skin", writeSkin(outline, rig, rig.model->skins[part.skin], glb));
    const auto posed = rig.weights.find(static_cast<int>(&part - rig.model->nodes.data()));
    if (!part.weights.empty())
      node.members.set("weights", numberList(posed != rig.weights.end() ? posed->second : part.weights));
  });
  ClipWriter clips(outline, meshes, glb);
  for (const ExportRig& rig : outline.rigs) {
    for (const Clip& clip : rig.model->clips) clips.write(rig, clip);
  }
}

}  // namespace diorama
