#include <diorama/starter.hpp>

namespace diorama {
namespace {

/// All but the component types, and what `node` and `override` share with `fields`.
constexpr std::string_view kSchemaText = R"json({
  "$schema": "http://json-schema.org/draft-07/schema#",
  "title": "Diorama scene",
  "type": "object",
  "additionalProperties": false,
  "properties": {
    "$schema": {"type": "string"},
    "diorama": {"const": 1, "description": "The format's version."},
    "guid": {"type": "string", "description": "The scene's identity."},
    "nodes": {"$ref": "#/definitions/nodes"},
    "scripts": {"type": "object", "additionalProperties": {"type": "string"}, "description": "Component types and their Lua files."},
    "camera": {"type": "object", "additionalProperties": false, "description": "The view when there is no camera node.",
      "properties": {"position": {"$ref": "#/definitions/vector"}, "target": {"$ref": "#/definitions/vector"}}},
    "env": {"type": "object", "additionalProperties": false, "properties": {
      "background": {"$ref": "#/definitions/color"},
      "ambient": {"$ref": "#/definitions/color"},
      "exposure": {"type": "number", "minimum": 0, "default": 1},
      "environment": {"type": "string", "description": "An .hdr image."},
      "fog": {"type": "object", "additionalProperties": false, "properties": {
        "color": {"$ref": "#/definitions/color"}, "near": {"type": "number", "minimum": 0}, "far": {"type": "number", "minimum": 0}}},
      "autoBatch": {"type": "boolean", "default": true},
      "frustumCulling": {"type": "boolean", "default": true}}}
  },
  "definitions": {
    "nodes": {"type": "object", "propertyNames": {"pattern": "^(?!__)[^/]+$"}, "additionalProperties": {"$ref": "#/definitions/node"}},
    "node": {"type": "object", "additionalProperties": false, "properties": {
      "prefab": {"type": "string", "description": "A scene, whose top-level nodes become this node's parts."},
      "model": {"type": "string", "description": "A .gltf or .glb file."},
      "was": {"type": "array", "items": {"type": "string"}, "description": "The node's former keys."},
      "components": {"type": "object", "additionalProperties": {"type": "object"}, "properties": {}}}},
    "override": {"type": "object", "additionalProperties": false, "properties": {
      "removed": {"type": "boolean", "description": "Leaves out the part and all below it."},
      "components": {"type": "object", "additionalProperties": {"type": ["object", "null"]}, "properties": {}}}},
    "fields": {
      "position": {"$ref": "#/definitions/vector"},
      "eulerAngles": {"$ref": "#/definitions/vector"},
      "rotation": {"type": "array", "items": {"type": "number"}, "minItems": 4, "maxItems": 4, "description": "A quaternion [x, y, z, w]."},
      "scale": {"anyOf": [{"type": "number"}, {"$ref": "#/definitions/vector"}]},
      "visible": {"type": "boolean", "description": "False hides the subtree."},
      "active": {"type": "boolean", "description": "False hides the subtree and stops its aspects."},
      "castShadows": {"type": "boolean"},
      "receiveShadows": {"type": "boolean"},
      "autoBatch": {"type": "boolean"},
      "locked": {"type": "boolean", "description": "The editor's gizmo leaves it alone."},
      "tags": {"type": "array", "items": {"type": "string"}},
      "mesh": {"$ref": "#/definitions/mesh"},
      "material": {"$ref": "#/definitions/material"},
      "light": {"$ref": "#/definitions/light"},
      "camera": {"$ref": "#/definitions/camera"},
      "make": {"type": "object", "additionalProperties": false, "properties": {
        "fn": {"type": "string", "description": "A Lua file or the name of a C++ factory."}, "args": {}}},
      "overrides": {"type": "object", "additionalProperties": {"$ref": "#/definitions/override"}, "description": "Changes to parts, by address."},
      "children": {"$ref": "#/definitions/nodes"}},
    "mesh": {"type": "object", "additionalProperties": false, "properties": {
      "kind": {"enum": ["box", "sphere", "cylinder", "plane"]},
      "size": {"type": ["number", "array"], "minimum": 0, "items": {"type": "number", "minimum": 0}, "minItems": 2, "maxItems": 3},
      "radius": {"type": "number", "minimum": 0, "default": 0.5},
      "height": {"type": "number", "minimum": 0, "default": 1},
      "segments": {"type": "integer", "minimum": 3, "maximum": 1024, "default": 32}}},
    "material": {"type": "object", "additionalProperties": false, "properties": {
      "color": {"$ref": "#/definitions/color"},
      "emissive": {"$ref": "#/definitions/color"},
      "roughness": {"type": "number", "minimum": 0, "maximum": 1, "default": 0.8},
      "metalness": {"type": "number", "minimum": 0, "maximum": 1, "default": 0},
      "opacity": {"type": "number", "minimum": 0, "maximum": 1, "default": 1},
      "unlit": {"type": "boolean"},
      "doubleSided": {"type": "boolean"},
      "map": {"type": "string", "description": "An image."},
      "base": {"type": "string", "description": "A JSON file of these keys, laid under this material."}}},
    "light": {"type": "object", "additionalProperties": false, "properties": {
      "kind": {"enum": ["sun", "point", "spot"]},
      "color": {"$ref": "#/definitions/color"},
      "intensity": {"type": "number", "minimum": 0, "description": "Lux for a sun, else candela."},
      "range": {"type": "number", "exclusiveMinimum": 0},
      "angle": {"type": "number", "exclusiveMinimum": 0, "maximum": 90, "default": 45, "description": "Degrees from a spot's axis to its edge."}}},
    "camera": {"type": "object", "additionalProperties": false, "properties": {
      "fov": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 180, "default": 50, "description": "Vertical, in degrees."},
      "near": {"type": "number", "minimum": 0, "default": 0.1},
      "far": {"type": "number", "exclusiveMinimum": 0},
      "ortho": {"type": "number", "exclusiveMinimum": 0, "description": "The height of an orthographic view."}}},
    "vector": {"type": "array", "items": {"type": "number"}, "minItems": 3, "maxItems": 3},
    "color": {"type": ["string", "array"], "pattern": "^#([0-9a-fA-F]{3}){1,2}$", "description": "sRGB.",
      "items": {"type": "number", "minimum": 0, "maximum": 1}, "minItems": 3, "maxItems": 3},
    "reference": {"type": ["object", "null"], "required": ["$ref"], "maxProperties": 1, "additionalProperties": {"type": "string"}},
    "asset": {"type": ["object", "null"], "required": ["$asset"], "maxProperties": 1, "additionalProperties": {"type": "string"}},
    "expression": {"type": "object", "required": ["$expr"], "maxProperties": 1, "additionalProperties": {"type": "string"}}
  }
})json";

Value schemaLink(const std::string& name) { return Value::Object{{"$ref", "#/definitions/" + name}}; }
Value schemaOfType(const char* type) { return Value::Object{{"type", type}}; }

Value schemaOfItem(const FieldInfo& field) {
  switch (field.type) {
    case FieldType::Bool:
      return schemaOfType("boolean");
    case FieldType::Integer:
    case FieldType::Number: {
      Value schema = schemaOfType(field.type == FieldType::Integer ? "integer" : "number");
      if (field.options.min) schema.set("minimum", *field.options.min);
      if (field.options.max) schema.set("maximum", *field.options.max);
      return schema;
    }
    case FieldType::String:
      if (field.options.choices.empty()) return schemaOfType("string");
      return Value::Object{
          {"enum", Value::Array(field.options.choices.begin(), field.options.choices.end())}};
    case FieldType::Vec3:
      return schemaLink("vector");
    case FieldType::Color:
      return schemaLink("color");
    case FieldType::Ref:
      return schemaLink("reference");
    case FieldType::Asset:
      return schemaLink("asset");
    case FieldType::Any:
      break;
  }
  return Value::Object{};
}

Value orExpression(Value schema) {
  return Value::Object{{"anyOf", Value::Array{std::move(schema), schemaLink("expression")}}};
}

Value schemaOfField(const FieldInfo& field) {
  Value schema = orExpression(schemaOfItem(field));
  if (field.array) schema = orExpression(Value::Object{{"type", "array"}, {"items", std::move(schema)}});
  if (!field.defaultValue.isNull()) schema.set("default", field.defaultValue);
  return schema;
}

Value schemaOfComponent(const ComponentType& type) {
  Value properties = Value::Object{};
  for (const FieldInfo& field : type.fields) {
    properties.set(field.name, schemaOfField(field));
    for (const std::string& former : field.options.was) {
      properties.set(former, schemaOfField(field)).set("description", "A former name of " + field.name + ".");
    }
  }
  return Value::Object{
      {"type", "object"}, {"additionalProperties", false}, {"properties", std::move(properties)}};
}

/// A node has one of these at most.
void forbidTogether(Value& schema, std::initializer_list<std::string_view> names) {
  Value& rules =
      schema.find("dependencies") != nullptr ? *schema.find("dependencies") : schema.set("dependencies", {});
  for (const std::string_view name : names) {
    Value others;
    for (const std::string_view other : names) {
      if (other != name) others.set(other, false);
    }
    rules.set(name, Value::Object{{"properties", std::move(others)}});
  }
}

}  // namespace

Value sceneSchema(const ComponentRegistry& types) {
  Value schema = Value::parse(kSchemaText).value();
  Value& definitions = *schema.find("definitions");
  for (const bool override : {false, true}) {
    Value& holder = *definitions.find(override ? "override" : "node");
    forbidTogether(holder, {"mesh", "model", "prefab", "light", "camera", "make"});
    forbidTogether(holder, {"eulerAngles", "rotation"});
    Value& properties = *holder.find("properties");
    for (const auto& [name, field] : definitions["fields"].members()) properties.set(name, field);
    for (const auto& type : types.types()) {
      Value& component =
          properties.find("components")->find("properties")->set(type->name, schemaOfComponent(*type));
      if (override) component.set("type", Value::Array{"object", "null"});
    }
  }
  definitions.erase("fields");
  return schema;
}

}  // namespace diorama
