#include "godot/scenes/describe.hpp"

#include <algorithm>
#include <charconv>
#include <glm/gtc/quaternion.hpp>
#include <numbers>

#include "godot/resources/model_file.hpp"
#include "godot/scenes/left_out.hpp"
#include "godot/values.hpp"

namespace diorama::godot {
namespace {

/// Sets a field, or leaves it out if the value is its default.
void setUnless(Value& fields, std::string_view key, const Value& value, const Value& standard) {
  if (value == standard) {
    fields.erase(key);
  } else {
    fields.set(key, value);
  }
}

/// The world matrix of the Diorama node.
Matrix framedWorldOf(const Node& node) {
  if (isSpatial(node)) return worldOf(node) * node.frame;
  return node.parent != nullptr ? framedWorldOf(*node.parent) : Matrix(1);
}

void describePlace(Context& context, const Scene& scene, const Node& node, Outcome& outcome) {
  const bool isKept = node.base != nullptr && node.replaces.empty() && !node.hasOwnTransform &&
                      !isDetached(node) && node.parentFrame == node.base->parentFrame;
  if (isKept || !isSpatial(node)) return;
  const Matrix above = isDetached(node) ? framedWorldOf(*node.parent) : node.parentFrame;
  const Matrix local = boneOf(node) ? Matrix(1) : node.transform;
  Placement placement =
      placementOfMatrix(above == Matrix(1) ? local * node.frame : glm::inverse(above) * local * node.frame);
  if (!placement.parent.isNull() && node.parent == nullptr) {
    context.leaveOut("shear in a scene's root", scene.path);
    placement = {
        placementOfMatrix(Matrix(toMat4(toAffine(decompose(toAffine(Mat4(local * node.frame))))))).node, {}};
  }
  for (const char* key : {"position", "eulerAngles", "scale"}) outcome.fields.erase(key);
  setAll(outcome.fields, placement.node);
  if (!placement.parent.isNull() && !outcome.shear) outcome.shear = Piece{"shear"};
  if (outcome.shear) outcome.shear->fields = placement.parent.isNull() ? Value::Object{} : placement.parent;
}

void describeFlags(const Node& node, Value& fields) {
  const Properties& properties = node.properties;
  if (properties.has("visible") && isSpatial(node))
    setUnless(fields, "visible", properties["visible"].asBool(true), true);
  if (properties.has("metadata/_edit_lock_"))
    setUnless(fields, "locked", properties["metadata/_edit_lock_"].asBool(), false);
  if (isViewport(node)) fields.set("active", false);

  // Diorama's children inherit castShadows, and Godot's do not.
  const auto casts = [](const Node* above) {
    for (; above != nullptr; above = above->parent) {
      if (const Value* given = above->outcome.fields.find("castShadows")) return given->asBool();
    }
    return true;
  };
  const bool draws = node.type.ends_with("MeshInstance3D") || node.instanceOf != nullptr;
  if (draws && (properties.has("cast_shadow") || !casts(node.parent)))
    setUnless(fields, "castShadows", properties["cast_shadow"].asInteger(1) != 0,
              casts(node.parent) ? Value(true) : Value());

  if (node.record == nullptr || node.record->groups.empty()) return;
  std::set<std::string> tags(node.record->groups.begin(), node.record->groups.end());
  for (const Value& tag : fields["tags"].items()) tags.insert(tag.asString());
  tags.erase("");
  fields.set("tags", Value::Array(tags.begin(), tags.end()));
}

/// A model's own light or camera has values that no property shows, so only those that are given change.
bool isSaid(const Node& node, const char* property) {
  return node.model == nullptr || node.properties.has(property);
}

void describeLight(const Node& node, Value& light) {
  const Properties& properties = node.properties;
  const bool isSun = node.type == "DirectionalLight3D";
  const std::string prefix = node.type == "SpotLight3D" || properties.has("spot_range") ? "spot_" : "omni_";
  if (node.model == nullptr) light.set("kind", isSun ? "sun" : prefix == "spot_" ? "spot" : "point");
  if (isSaid(node, "light_color"))
    light.set("color", colorValue(properties["light_color"].asPoint(Point(1))));

  // An energy of 1 lights a white surface to white. Godot's lamps fall off with the distance, where real ones
  // do with its square, so the two agree at one distance only: a third of the range.
  const double range = std::clamp(properties[prefix + "range"].asNumber(5), 0.001, 1e6);
  const double falloff = std::clamp(properties[prefix + "attenuation"].asNumber(1), 0.0, 4.0);
  constexpr int kLightsOnlyTheSky = 2;
  const bool isDark = properties["light_negative"].asBool() || properties["editor_only"].asBool() ||
                      properties["sky_mode"].asInteger(0) == kLightsOnlyTheSky;
  const double energy = isDark ? 0 : std::max(properties["light_energy"].asNumber(1), 0.0);
  const double intensity = std::numbers::pi * energy * (isSun ? 1 : std::pow(range / 3, 2 - falloff));
  if (isSaid(node, "light_energy")) light.set("intensity", numberValue(std::round(intensity * 100) / 100));
  if (!isSun && isSaid(node, (prefix + "range").c_str())) light.set("range", numberValue(range));
  if (prefix == "spot_" && isSaid(node, "spot_angle"))
    light.set("angle", numberValue(std::clamp(properties["spot_angle"].asNumber(45), 0.01, 90.0)));
  if (isSaid(node, "shadow_enabled")) light.set("shadows", properties["shadow_enabled"].asBool());
}

void describeCamera(const Node& node, Value& camera) {
  const Properties& properties = node.properties;
  if (properties["projection"].asInteger(0) == 1) {
    camera.erase("fov");
    camera.set("ortho", numberValue(std::max(properties["size"].asNumber(1), 0.001)));
  } else if (isSaid(node, "fov")) {
    camera.set("fov", numberValue(std::clamp(properties["fov"].asNumber(75), 1.0, 179.0)));
  }
  const double near = std::clamp(properties["near"].asNumber(0.05), 0.001, 1e6);
  if (isSaid(node, "near")) camera.set("near", numberValue(near));
  if (isSaid(node, "far"))
    camera.set("far", numberValue(std::max(properties["far"].asNumber(4000), 2 * near)));
}

Value textOf(Context& context, const Node& label) {
  const Properties& properties = label.properties;
  const glm::dvec4 color = properties["modulate"].asVector(glm::dvec4(1));
  const double size = properties["font_size"].asNumber(32) * properties["pixel_size"].asNumber(0.005);
  Value text = Value::Object{{"text", validText(properties["text"].text)},
                             {"size", numberValue(std::clamp(size, 0.001, 1000.0))}};
  if (const Resource* font = context.resolve(properties["font"])) {
    const std::string path = font->isLink ? *context.pathOf(*font) : "";
    if (extensionOf(path) != ".ttf" && extensionOf(path) != ".otf") {
      context.leaveOut("fonts that are not TrueType or OpenType files", *font);
    } else if (context.copy(path, font->where())) {
      text.set("font", Value::Object{{"$asset", fileAt(path)}});
    }
  }
  setUnless(text, "color", colorValue(color), "#ffffff");
  setUnless(text, "opacity", numberValue(std::clamp(color.a, 0.0, 1.0)), 1);
  setUnless(text, "billboard", properties["billboard"].asBool(), false);
  return text;
}

/// A skeleton has the address of its joints' parent.
std::string addressOfJoint(const Node& skeleton, int joint) {
  const std::vector<ModelFile::Node>& nodes = skeleton.model->nodes;
  const int holder = nodes[skeleton.bones->front()].parent;
  return joinAddress(skeleton.address,
                     nodes[joint].address.substr(holder < 0 ? 0 : nodes[holder].address.size() + 1));
}

/// A scene that poses a model's skeleton moves the model's joints.
void describePose(const Node& skeleton, Value::Object& changes) {
  const ModelFile& model = *skeleton.model;
  std::map<int, Value> poses;
  for (const auto& [name, value] : skeleton.properties.own) {
    const std::vector<std::string> words = namesIn(name);
    std::size_t bone = skeleton.bones->size();
    if (words.size() == 3 && words[0] == "bones")
      std::from_chars(words[1].data(), words[1].data() + words[1].size(), bone);
    if (bone >= skeleton.bones->size()) continue;
    const int joint = (*skeleton.bones)[bone];
    const Transform rest = decompose(toAffine(Mat4(model.nodes[joint].transform)));
    const glm::dvec4 given = value->asVector({0, 0, 0, 1});
    const glm::dquat turn(given.w, given.x, given.y, given.z);
    const Point position = Point(given) / skeleton.frame[0][0];
    if (words[2] == "position" && glm::distance(position, Point(rest.position)) > 1e-4)
      poses[joint].set("position", pointValue(position));
    if (words[2] == "scale" && glm::distance(Point(given), Point(rest.scale)) > 1e-4)
      poses[joint].set("scale", sizeValue(given));
    if (words[2] == "rotation" && glm::length(turn) > 0.5 &&
        std::abs(glm::dot(glm::normalize(turn), glm::dquat(rest.rotation))) < 1 - 1e-7) {
      const Value angles = placementOfMatrix(glm::mat4_cast(glm::normalize(turn))).node["eulerAngles"];
      poses[joint].set("eulerAngles", angles.isNull() ? pointValue(Point(0)) : angles);
    }
  }
  for (auto& [joint, pose] : poses) changes.emplace_back(addressOfJoint(skeleton, joint), std::move(pose));
}

/// Godot drops an ending such as "-loop" from a clip's name.
void describeAutoplay(const Node& player, Value::Object& changes) {
  if (!player.properties.hasOwn("autoplay")) return;
  const std::string& wanted = player.properties["autoplay"].text;
  const std::vector<std::string>& clips = player.model->clips;
  auto clip = std::ranges::find(clips, wanted);
  for (const char* ending : {"-loop", "_loop", "-cycle", "_cycle"}) {
    if (clip == clips.end()) clip = std::ranges::find(clips, wanted + ending);
  }
  if (wanted.empty() || clip == clips.end()) return;
  changes.emplace_back(
      player.address,
      Value::Object{{"components", Value::Object{{"Animator", Value::Object{{"clip", *clip}}}}}});
}

/// Whether this file says more of the node than where it is and whether it shows.
bool changesContent(const Node& node) {
  return node.base == nullptr || std::ranges::any_of(node.properties.own, [](const Property& property) {
           return property.name != "transform" && property.name != "visible" &&
                  !property.name.starts_with("metadata/");
         });
}

}  // namespace

bool isViewport(const Node& node) { return node.type == "SubViewport" || node.type == "Window"; }

std::optional<std::string> boneOf(const Node& node) {
  if (node.type != "BoneAttachment3D" || node.isAlias || node.parent == nullptr || !node.parent->bones)
    return std::nullopt;
  const std::vector<int>& bones = *node.parent->bones;
  auto joint = std::ranges::find(bones, node.properties["bone_name"].text,
                                 [&](int index) { return node.parent->model->nodes[index].name; });
  if (const int index = node.properties["bone_idx"].asInteger(-1, -1);
      joint == bones.end() && index >= 0 && index < std::ssize(bones))
    joint = bones.begin() + index;
  if (joint == bones.end()) return std::nullopt;
  return addressOfJoint(*node.parent, *joint);
}

Description describeNode(Context& context, const Scene& scene, const Node& node, Outcome start) {
  Description description{std::move(start)};
  listWhatIsLeftOut(context, scene, node);
  if (node.isAlias) {
    if (node.bones) describePose(node, description.partChanges);
    if (node.type == "AnimationPlayer") describeAutoplay(node, description.partChanges);
    return description;
  }

  Value& fields = description.outcome.fields;
  const bool isNew = node.base == nullptr;
  if (node.type == "MeshInstance3D" || node.type == "SoftBody3D") {
    if (changesContent(node)) describeMesh(context, scene, node, description);
  } else if (node.type.ends_with("Light3D") && node.type != "AreaLight3D") {
    describeLight(node, objectAt(fields, "light"));
    if (isNew) context.count("lights");
  } else if (node.type == "Camera3D" || node.type == "XRCamera3D") {
    describeCamera(node, objectAt(fields, "camera"));
    if (isNew) context.count("cameras");
  }
  describePlace(context, scene, node, description.outcome);
  describeFlags(node, fields);
  if (node.type == "Label3D") objectAt(fields, "components").set("Text", textOf(context, node));
  describeBody(context, node, fields);
  describeShape(context, scene, node, fields);
  describeScript(context, scene, node, description.outcome);

  if (node.type == "GridMap" && changesContent(node)) description.pieces = cellsOf(context, scene, node);
  if (node.type == "MultiMeshInstance3D" && changesContent(node))
    description.pieces = copiesOf(context, scene, node);
  if (node.type == "Path3D" && changesContent(node)) description.pieces = waypointsOf(context, node);
  return description;
}

}  // namespace diorama::godot
