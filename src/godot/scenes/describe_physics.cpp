#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>

#include "godot/resources/colliders.hpp"
#include "godot/scenes/describe.hpp"
#include "godot/values.hpp"

namespace diorama::godot {
namespace {

/// As a `layer` or a `mask`.
constexpr int kAllLayers = -1;

const Value& componentDefaults() {
  static const Value kDefaults = *Value::parse(R"({
    "Collider": {"size": [0, 0, 0], "radius": 0, "height": 0, "offset": [0, 0, 0], "trigger": false,
                 "friction": 0.5, "bounce": 0, "layer": 1, "mask": -1},
    "Body": {"mass": 1, "kinematic": false, "velocity": [0, 0, 0], "angularVelocity": [0, 0, 0], "damping": 0,
             "upright": false},
    "Character": {"radius": 0.4, "height": 1.8, "slope": 45, "layer": 1, "mask": -1},
    "Text": {"color": "#ffffff", "opacity": 1, "billboard": false}})");
  return kDefaults;
}

void setComponent(Value& fields, const std::string& type, Value values) {
  objectAt(fields, "components").set(type, withoutComponentDefaults(type, std::move(values)));
}

bool isRigid(const Node& node) { return node.type == "RigidBody3D" || node.type == "VehicleBody3D"; }
bool isCharacter(const Node& node) { return node.type == "CharacterBody3D"; }
bool isFixed(const Node& node) {
  return node.type == "StaticBody3D" || node.type == "AnimatableBody3D" || node.type == "GridMap";
}
bool isArea(const Node& node) { return node.type == "Area3D"; }

std::int64_t bitsOf(const Variant& layers) {
  return static_cast<std::int64_t>(std::clamp(layers.asNumber(1), 0.0, 4294967295.0));
}

/// A box around a character's shapes, in its Godot space.
Bounds reachOf(Context& context, const Node& character) {
  Bounds bounds;
  const auto add = [&](const Node& child) {
    if (child.type != "CollisionShape3D" || child.properties["disabled"].asBool()) return;
    for (const Point& point : extremesOf(context, child.properties["shape"]))
      bounds.add(Vec3(child.transform * glm::dvec4(point, 1)));
  };
  for (const Node* child : character.children) add(*child);
  forEachInheritedChild(character, [&](const Node& child) {
    if (!character.childrenByName.contains(child.name)) add(child);
  });
  return isUsable(glm::length(bounds.size())) ? bounds : Bounds();
}

Value characterOf(Context& context, const Node& node, const Bounds& reach) {
  const double radius = std::clamp(std::max(reach.size().x, reach.size().z) / 2.0, 0.05, 1000.0);
  const double slope = glm::degrees(node.properties["floor_max_angle"].asNumber(glm::radians(45.0)));
  Value character = Value::Object{
      {"radius", numberValue(static_cast<float>(radius))},
      {"height", numberValue(static_cast<float>(std::clamp(reach.max.y - node.frame[3].y, 0.1, 1000.0)))},
      {"slope", numberValue(std::round(std::clamp(slope, 0.0, 89.0) * 100) / 100)}};
  const Value contacts = contactFields(context, node);
  for (const char* key : {"layer", "mask"}) character.set(key, contacts[key]);
  return character;
}

Value bodyOf(const Node& node) {
  const Properties& properties = node.properties;
  const bool isLocked =
      properties["axis_lock_angular_x"].asBool() && properties["axis_lock_angular_z"].asBool();
  const auto speeds = [](const Point& velocity) { return pointValue(glm::clamp(velocity, -1e5, 1e5)); };
  return Value::Object{
      {"mass", numberValue(std::clamp(properties["mass"].asNumber(1), 0.001, 1e12))},
      {"kinematic", properties["freeze"].asBool()},
      {"velocity", speeds(properties["linear_velocity"].asPoint())},
      {"angularVelocity", speeds(glm::degrees(properties["angular_velocity"].asPoint()))},
      {"damping", numberValue(std::clamp(properties["linear_damp"].asNumber(0), 0.0, 1000.0))},
      {"upright", isLocked || properties["lock_rotation"].asBool()}};
}

}  // namespace

Value defaultOfComponentField(const std::string& component, const std::string& field) {
  return componentDefaults()[component][field];
}

Value withoutComponentDefaults(const std::string& component, Value values) {
  std::erase_if(values.editMembers(), [&](const Value::Member& field) {
    return field.second == defaultOfComponentField(component, field.first);
  });
  return values;
}

Value contactFields(Context& context, const Node& body) {
  // In Godot only the mask of what moves or listens counts, and in Diorama both must agree. So what stands
  // still accepts every layer, and an area is on every layer.
  const Properties& properties = body.properties;
  Value fields = Value::Object{{"layer", isArea(body) ? kAllLayers : bitsOf(properties["collision_layer"])},
                               {"mask", isFixed(body) ? kAllLayers : bitsOf(properties["collision_mask"])}};
  if (const Resource* surface = context.resolve(
          properties[body.type == "GridMap" ? "physics_material" : "physics_material_override"])) {
    fields.set("friction", numberValue(std::clamp(surface->properties["friction"].asNumber(1), 0.0, 10.0)));
    fields.set("bounce", numberValue(std::clamp(surface->properties["bounce"].asNumber(0), 0.0, 1.0)));
  }
  return fields;
}

bool changesContacts(const Node& node) {
  return node.base != nullptr && std::ranges::any_of(node.properties.own, [](const Property& property) {
           return property.name.starts_with("collision_") || property.name == "physics_material_override" ||
                  property.name == "freeze";
         });
}

Matrix frameOfBody(Context& context, const Node& node) {
  const Bounds reach = isCharacter(node) ? reachOf(context, node) : Bounds();
  // People often leave a shape a little off the ground. That is no reason to move everything else.
  const bool standsOnItsNode =
      reach.empty() || (reach.min.y > -0.02 * reach.size().y && reach.min.y < 0.1 * reach.size().y);
  return standsOnItsNode ? Matrix(1) : glm::translate(Matrix(1), Point(0, reach.min.y, 0));
}

void describeBody(Context& context, const Node& node, Value& fields) {
  if (isRigid(node)) setComponent(fields, "Body", bodyOf(node));
  if (node.type == "AnimatableBody3D") setComponent(fields, "Body", Value::Object{{"kinematic", true}});
  if (const Bounds reach = isCharacter(node) ? reachOf(context, node) : Bounds(); !reach.empty())
    setComponent(fields, "Character", characterOf(context, node, reach));
  if (node.base == nullptr && (isRigid(node) || isCharacter(node) || node.type == "AnimatableBody3D"))
    context.count("bodies and characters");
}

void describeShape(Context& context, const Scene& scene, const Node& node, Value& fields) {
  if (node.type != "CollisionShape3D" && node.type != "CollisionPolygon3D") return;
  // A scene's root may be a shape, which gets its body from the scene that uses it.
  const Node* body = node.parent;
  const bool collides = body == nullptr || isRigid(*body) || isFixed(*body) || isArea(*body);
  Value collider;
  // A shape that a script will switch on is an inactive node, unless that would hide what is below it.
  const bool isOff = node.properties["disabled"].asBool();
  fields.erase("active");
  if (isOff && node.children.empty()) fields.set("active", false);
  if (collides && (!isOff || node.children.empty()))
    collider = node.type == "CollisionShape3D"
                   ? colliderOf(context, node.properties["shape"])
                   : prismCollider(context, node.properties, placeOf(scene, node));
  if (collider.isNull()) {
    if (Value* components = fields.find("components")) components->erase("Collider");
    return;
  }
  if (body != nullptr) {
    if (collider["shape"] == "mesh" &&
        (isArea(*body) || (isRigid(*body) && !body->properties["freeze"].asBool())))
      collider.set("shape", "hull");
    collider.set("trigger", isArea(*body));
    setAll(collider, contactFields(context, *body));
  }
  setComponent(fields, "Collider", std::move(collider));
  if (node.base == nullptr) context.count("colliders");
}

}  // namespace diorama::godot
