#include "godot/scenes/left_out.hpp"

#include <algorithm>

#include "godot/scenes/describe.hpp"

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

/// The properties that are brought over, or that only tune Godot's editor, renderer or solver. One that ends
/// in
/// `_` or `/` stands for all that start so. Any other is listed, so a newer Godot's are too.
const std::vector<std::string_view> kSettledProperties{
    // Any node.
    "script", "transform", "position", "rotation", "rotation_degrees", "scale", "visible", "top_level",
    "unique_name_in_owner", "metadata/_", "editor_description", "process_", "physics_interpolation_mode",
    "rotation_edit_mode", "rotation_order", "auto_translate_mode", "gizmo_extents",
    // What is drawn.
    "mesh", "multimesh", "skeleton", "material_override", "surface_material_override/", "cast_shadow", "gi_",
    "lod_bias", "extra_cull_margin", "custom_aabb", "ignore_occlusion_culling", "sorting_", "mesh_library",
    "data", "cell_", "curve", "bones/", "bone_name", "bone_idx", "text", "font", "font_size", "pixel_size",
    "modulate", "billboard",
    // Lights and cameras.
    "light_color", "light_energy", "light_bake_mode", "omni_", "spot_range", "spot_angle", "spot_attenuation",
    "shadow_", "directional_shadow_", "sky_mode", "editor_only", "current", "projection", "fov", "size",
    "near", "far", "environment",
    // Physics.
    "collision_layer", "collision_mask", "physics_material", "physics_material_override", "shape", "disabled",
    "polygon", "depth", "debug_", "mass", "freeze", "linear_velocity", "angular_velocity", "linear_damp",
    "lock_rotation", "floor_max_angle", "contact_monitor", "max_contacts_reported", "continuous_cd", "input_",
    "safe_margin"};

bool isSettled(const Node& node, const std::string& name) {
  if (node.isAlias) return name.starts_with("bones/") || name == "autoplay";
  if (name.starts_with("axis_lock_angular_"))
    return node.properties["axis_lock_angular_x"].asBool() && node.properties["axis_lock_angular_z"].asBool();
  return std::ranges::any_of(kSettledProperties, [&](std::string_view known) {
    return known.ends_with('_') || known.ends_with('/') ? name.starts_with(known) : name == known;
  });
}

}  // namespace

void listWhatIsLeftOut(Context& context, const Scene& scene, const Node& node) {
  if (node.record == nullptr) return;
  const auto list = [&](const std::string& kind, const std::string& detail = "") {
    context.leaveOut(kind, placeOf(scene, node) + detail);
  };
  if (node.record->isPlaceholder) list("instance placeholders");
  if (!kConvertedTypes.contains(node.type) && node.model == nullptr) {
    if (node.base == nullptr) list(kindOfType(node));
    return;
  }
  const std::vector<const Property*> exported = exportedValues(context, node);
  for (const Property& property : node.properties.own) {
    if (property.name == "cast_shadow" && property.value->asInteger(1) == 3)
      list("meshes that only cast shadows");
    if (isSettled(node, property.name) || std::ranges::binary_search(exported, &property)) continue;
    if (node.type == "AnimationPlayer") {
      list("animations");
    } else {
      list(property.name.starts_with("metadata/") ? "metadata" : "other properties", "." + property.name);
    }
  }
}

}  // namespace diorama::godot
