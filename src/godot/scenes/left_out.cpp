#include "godot/scenes/left_out.hpp"

#include <algorithm>

namespace diorama::godot {
namespace {

/// The types that are brought over, or that are nothing but a place.
const std::set<std::string> kConvertedTypes{"",
                                            "AnimatableBody3D",
                                            "Area3D",
                                            "BoneAttachment3D",
                                            "Camera3D",
                                            "CharacterBody3D",
                                            "CollisionPolygon3D",
                                            "CollisionShape3D",
                                            "DirectionalLight3D",
                                            "GridMap",
                                            "Label3D",
                                            "Marker3D",
                                            "MeshInstance3D",
                                            "MultiMeshInstance3D",
                                            "Node",
                                            "Node3D",
                                            "OmniLight3D",
                                            "Path3D",
                                            "RigidBody3D",
                                            "SpotLight3D",
                                            "StaticBody3D",
                                            "WorldEnvironment"};

/// A part of a type's name, and the kind under which the report lists it. The first that fits counts.
const std::vector<std::pair<const char*, const char*>> kKindsOfTypes{
    {"Particles", "particles"},        {"CSG", "CSG shapes"},        {"Audio", "sounds"},
    {"Animation", "animations"},       {"Navigation", "navigation"}, {"Occluder", "occluders"},
    {"Sprite3D", "sprites"},           {"Decal", "decals"},          {"Probe", "baked light and probes"},
    {"GI", "baked light and probes"},  {"Joint3D", "joints"},        {"Vehicle", "vehicles"},
    {"Cast3D", "ray and shape casts"}, {"Viewport", "viewports"},    {"Timer", "timers"}};

std::string kindOfType(const Node& node) {
  for (const auto& [part, kind] : kKindsOfTypes) {
    if (node.type.find(part) != std::string::npos) return kind;
  }
  return isSpatial(node) ? node.type + " nodes" : "2D and other nodes without a place in 3D";
}

/// The kind under which the report lists a property; null if it is brought over, or does not matter.
const char* kindOfProperty(const Node& node, const Property& property) {
  const std::string& name = property.name;
  if (name.starts_with("metadata/") && !name.starts_with("metadata/_")) return "metadata";
  if (name.starts_with("visibility_range_") && property.value->asBool()) return "visibility ranges";
  if (name.starts_with("blend_shapes/") && property.value->asBool()) return "weights of blend shapes";
  if (name == "material_overlay" && property.value->resource != nullptr) return "overlay materials";
  if (name == "transparency" && property.value->asBool()) return "transparency of whole nodes";
  if (name == "cast_shadow" && property.value->asInteger(1) == 3) return "meshes that only cast shadows";
  if (name == "gravity_scale" && property.value->asNumber(1) != 1) return "gravity scales";
  if (name == "light_projector" || (name == "light_negative" && property.value->asBool()))
    return "projectors and negative lights";
  if (!node.isAlias || name.starts_with("bones/") || name == "autoplay") return nullptr;
  return node.type == "AnimationPlayer" ? "animations" : "changes to nodes that Godot adds to a model";
}

}  // namespace

void listWhatIsLeftOut(Context& context, const Scene& scene, const Node& node) {
  if (node.record == nullptr) return;
  if (node.record->isPlaceholder) context.leaveOut("instance placeholders", placeOf(scene, node));
  if (node.base == nullptr && !kConvertedTypes.contains(node.type)) {
    context.leaveOut(kindOfType(node), placeOf(scene, node));
    return;
  }
  for (const Property& property : node.properties.own) {
    if (const char* kind = kindOfProperty(node, property)) context.leaveOut(kind, placeOf(scene, node));
  }
}

}  // namespace diorama::godot
