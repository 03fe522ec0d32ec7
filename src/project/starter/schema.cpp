#include <fmt/core.h>

#include <algorithm>
#include <diorama/starter.hpp>
#include <string>
#include <utility>

#include "document/format/declarations.hpp"
#include "document/format/field_table.hpp"

namespace diorama {
namespace {

/// The fixed part of the schema, to which the field table and the component types are added.
constexpr std::string_view kSchemaText = R"json({
  "$schema": "http://json-schema.org/draft-07/schema#",
  "title": "Diorama scene",
  "type": "object",
  "additionalProperties": false,
  "properties": {},
  "definitions": {
    "nodes": {"type": "object", "propertyNames": {"pattern": "^(?!__)[^/]+$"}, "additionalProperties": {"$ref": "#/definitions/node"}},
    "vector": {"type": "array", "items": {"type": "number"}, "minItems": 3, "maxItems": 3},
    "color": {"type": ["string", "array"], "pattern": "^#([0-9a-fA-F]{3}){1,2}$", "description": "sRGB.",
      "items": {"type": "number", "minimum": 0, "maximum": 1}, "minItems": 3, "maxItems": 3},
    "reference": {"type": ["object", "null"], "required": ["$ref"], "maxProperties": 1, "additionalProperties": {"type": "string"}},
    "asset": {"type": ["object", "null"], "required": ["$asset"], "maxProperties": 1, "additionalProperties": {"type": "string"}},
    "expression": {"type": "object", "minProperties": 1, "maxProperties": 1, "propertyNames": {"enum": ["$expr", "$param"]},
      "additionalProperties": {"type": "string"}, "description": "The result of a Lua expression, or the value of a parameter."},
    "names": {"type": "array", "items": {"type": "string"}},
    "parameter": {"description": "A default, or a declaration with a type or a default.",
      "if": {"type": "object", "anyOf": [{"required": ["type"]}, {"required": ["default"]}]},
      "then": {"additionalProperties": false, "properties": {
        "type": {"allOf": [{"$ref": "#/definitions/type"}], "description": "Without it, the default decides."},
        "default": {"description": "The value for an instance that gives no argument."},
        "min": {"type": "number"},
        "max": {"type": "number"},
        "choices": {"anyOf": [{"$ref": "#/definitions/names"}, {"type": "string"}], "description": "The strings that it may be."},
        "array": {"type": "boolean", "description": "Whether it is a list of such values."},
        "was": {"anyOf": [{"$ref": "#/definitions/names"}, {"type": "string"}], "description": "Its former names."},
        "doc": {"type": "string", "description": "A sentence for the editor's tooltip."}}}},
    "choice": {"type": "object", "description": "Overrides of this file's nodes and of __root, by address.",
      "properties": {"__was": {"allOf": [{"$ref": "#/definitions/names"}], "description": "The choice's former names."}},
      "additionalProperties": {"$ref": "#/definitions/override"}},
    "root": {"allOf": [{"$ref": "#/definitions/node"}], "properties": {"children": false}}
  }
})json";

Value schemaLink(const std::string& name) { return Value::Object{{"$ref", "#/definitions/" + name}}; }
Value schemaOfType(const char* type) { return Value::Object{{"type", type}}; }

Value closedObject(Value properties) {
  return Value::Object{
      {"type", "object"}, {"additionalProperties", false}, {"properties", std::move(properties)}};
}

Value numberIn(const NumberRange& range, const char* type = "number") {
  Value schema = schemaOfType(type);
  if (range.least == NumberRange::kSmallest) {
    schema.set("exclusiveMinimum", 0);
  } else if (range.least > kAnyNumber.least) {
    schema.set("minimum", range.least);
  }
  if (range.most < kAnyNumber.most) schema.set("maximum", range.most);
  return schema;
}

Value numbersIn(const NumberRange& range, int fewest, int most) {
  return Value::Object{
      {"type", "array"}, {"items", numberIn(range)}, {"minItems", fewest}, {"maxItems", most}};
}

/// `defaults` is an object of the values that the fields have when they are left out, or null for their own.
Value schemaOfFields(std::span<const FieldInfo> fields, const Value* defaults = nullptr);

Value schemaOfItem(const FieldInfo& field, const Value& fallback) {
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
    case FieldType::Struct:
      return schemaOfFields(field.fields, field.array ? nullptr : &fallback);
    case FieldType::Vec2:
      return numbersIn(kAnyNumber, 2, 2);
    case FieldType::Vec4:
      return numbersIn(kAnyNumber, 4, 4);
    case FieldType::Quat: {
      Value schema = numbersIn(kAnyNumber, 4, 4);
      schema.set("not", Value::Object{{"const", Value::Array(4, 0)}});
      schema.set("description", "A quaternion [x, y, z, w].");
      return schema;
    }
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

Value schemaOfField(const FieldInfo& field, const Value& fallback) {
  Value schema = orExpression(schemaOfItem(field, fallback));
  if (field.array) schema = orExpression(Value::Object{{"type", "array"}, {"items", std::move(schema)}});
  if (field.takesList)
    schema =
        Value::Object{{"anyOf", Value::Array{schema, Value::Object{{"type", "array"}, {"items", schema}}}}};
  if (!fallback.isNull()) schema.set("default", fallback);
  return schema;
}

Value schemaOfFields(std::span<const FieldInfo> fields, const Value* defaults) {
  Value properties = Value::Object{};
  for (const FieldInfo& field : fields) {
    const Value schema =
        schemaOfField(field, defaults != nullptr ? (*defaults)[field.name] : field.defaultValue);
    properties.set(field.name, schema);
    for (const std::string& former : field.options.was) {
      properties.set(former, schema).set("description", "A former name of " + field.name + ".");
    }
  }
  return closedObject(std::move(properties));
}

Value mapOf(Value entry) {
  return Value::Object{{"type", "object"}, {"additionalProperties", std::move(entry)}};
}

/// Whether a `$param` or an `$expr` may stand for a value, as it may in a node and not at the top level.
enum class Computed : bool { No, Yes };

Value schemaOfRows(FieldList rows, Computed computed);

/// Lets a `$param` or an `$expr` stand for each item of the arrays that a schema allows.
Value withComputedItems(Value schema) {
  for (const char* name : {"vector", "color"}) {
    if (schema == schemaLink(name)) return schemaLink(std::string(name) + "OfComputed");
  }
  if (Value* const items = schema.find("items")) *items = orExpression(*items);
  if (Value* const alternatives = schema.find("anyOf")) {
    for (Value& alternative : alternatives->editItems()) alternative = withComputedItems(alternative);
  }
  return schema;
}

/// The same for the value as a whole.
Value orComputed(Value schema) { return orExpression(withComputedItems(std::move(schema))); }

Value schemaOfSyntax(const FieldSpec& field, Computed computed) {
  switch (field.syntax) {
    case Syntax::Switch:
    case Syntax::Bool:
      return schemaOfType("boolean");
    case Syntax::Number:
      return numberIn(field.range);
    case Syntax::Strength:
      return Value::Object{{"anyOf", Value::Array{numberIn(field.range), schemaOfType("boolean")}}};
    case Syntax::Pair:
      return Value::Object{{"anyOf", Value::Array{numberIn(field.range), numbersIn(field.range, 2, 2)}}};
    case Syntax::Materials:
      return mapOf(orExpression(schemaLink("material")));
    case Syntax::WholeNumber:
      return numberIn(field.range, "integer");
    case Syntax::Version:
      return numberIn({1, kFormatVersion, ""}, "integer");
    case Syntax::Choice:
      return Value::Object{{"enum", Value::Array(field.choices.begin(), field.choices.end())}};
    case Syntax::Color:
      return schemaLink("color");
    case Syntax::Vector:
    case Syntax::EulerAngles:
      return schemaLink("vector");
    case Syntax::Scale:
    case Syntax::Size: {
      const Value several = numbersIn(field.range, field.syntax == Syntax::Size ? 2 : 3, 3);
      return Value::Object{{"anyOf", Value::Array{numberIn(field.range), several}}};
    }
    case Syntax::Quaternion:
      return numbersIn(field.range, 4, 4);
    case Syntax::Text:
    case Syntax::Path:
    case Syntax::Factory:
    case Syntax::Instance:
      return schemaOfType("string");
    case Syntax::TextList:
      return Value::Object{{"type", "array"}, {"items", schemaOfType("string")}};
    case Syntax::Object:
      return closedObject(schemaOfRows(field.members, computed));
    case Syntax::Components:
      return mapOf(schemaOfType("object"));
    case Syntax::Scripts:
      return mapOf(schemaOfType("string"));
    case Syntax::Overrides:
      return mapOf(schemaLink("override"));
    case Syntax::Nodes:
      return schemaLink("nodes");
    case Syntax::Root:
      return schemaLink("root");
    case Syntax::Variants: {
      Value choices = mapOf(schemaLink("choice"));
      choices.set("minProperties", 1);
      return mapOf(std::move(choices));
    }
    case Syntax::Parameters:
      return mapOf(schemaLink("parameter"));
    case Syntax::Arguments:
      return schemaOfType("object");
    case Syntax::Data:
      break;
  }
  return Value::Object{};
}

Value schemaOfRows(FieldList rows, Computed computed) {
  Value properties = Value::Object{};
  for (const FieldSpec& field : rows) {
    Value& schema = properties.set(field.name.key, schemaOfSyntax(field, computed));
    if (computed == Computed::Yes && field.isBindable() && field.syntax != Syntax::Object)
      schema = orComputed(schema);
    if (Value initial = defaultValue(field); !initial.isNull()) schema.set("default", std::move(initial));
    const std::string since =
        field.version > 1 ? fmt::format(" It needs format version {}.", field.version) : "";
    schema.set("description", std::string(field.doc) + since);
  }
  return properties;
}

/// Beside a `prefab`, a source such as `mesh` gives values to the prefab's root. In an override it gives them
/// to the part, whose file `prefab` or `model` swaps.
bool mayStandTogether(const FieldSpec& a, const FieldSpec& b, Given by) {
  if (a.isStructure() == b.isStructure()) return false;
  return by == Given::ByOverride || a.source == Source::Prefab || b.source == Source::Prefab;
}

/// The schema of a node, or of an override. The objects that both have are added to `definitions`.
Value schemaOfNode(Given by, const ComponentRegistry& types, Value& definitions) {
  Value properties = schemaOfRows(nodeFieldTable(), Computed::Yes);
  Value exclusions;
  for (const FieldSpec& field : nodeFieldTable()) {
    const std::string key(field.name.key);
    const bool holdsNodes = field.syntax == Syntax::Nodes || field.syntax == Syntax::Overrides;
    if (!holdsNodes && field.merging == (by == Given::ByNode ? Merging::OverrideOnly : Merging::NodeOnly)) {
      properties.erase(key);
      continue;
    }
    if (field.syntax == Syntax::Object)
      definitions.set(key,
                      std::exchange(*properties.find(key),
                                    field.isBindable() ? orExpression(schemaLink(key)) : schemaLink(key)));
    Value excluded;
    if (!field.rival.empty()) excluded.set(field.rival, false);
    for (const std::string_view source : sourceFieldNames()) {
      if (field.source != Source::None && source != key && !mayStandTogether(field, *findField(source), by))
        excluded.set(source, false);
    }
    if (!excluded.isNull()) exclusions.set(key, Value::Object{{"properties", std::move(excluded)}});
  }
  // An override, or an instance of a prefab, takes a component off with null.
  const Value componentType = Value::Array{"object", "null"};
  Value& components = *properties.find("components");
  components.find("additionalProperties")->set("type", componentType);
  Value& known = components.set("properties", Value::Object{});
  for (const auto& type : types.types())
    known.set(type->name, schemaOfFields(type->fields)).set("type", componentType);
  Value schema = closedObject(std::move(properties));
  schema.set("dependencies", std::move(exclusions));
  if (by == Given::ByNode) {
    schema.set("if", Value::Object{{"required", Value::Array{Value("prefab")}}});
    schema.set("else",
               Value::Object{{"properties", Value::Object{{"components", mapOf(schemaOfType("object"))}}}});
  }
  return schema;
}

}  // namespace

Value sceneSchema(const ComponentRegistry& types) {
  Value schema = Value::parse(kSchemaText).value();
  schema.set("properties", schemaOfRows(fileFieldTable(), Computed::No));
  Value& definitions = *schema.find("definitions");
  for (const std::string name : {"vector", "color"})
    definitions.set(name + "OfComputed", withComputedItems(definitions[name]));
  Value::Array typeNames{Value("boolean")};
  for (auto type = 0; type <= static_cast<int>(FieldType::Struct); ++type) {
    if (const Value name(declaredTypeName(static_cast<FieldType>(type)));
        std::ranges::count(typeNames, name) == 0)
      typeNames.push_back(name);
  }
  definitions.set("type", Value::Object{{"enum", std::move(typeNames)}});
  definitions.set("node", schemaOfNode(Given::ByNode, types, definitions));
  definitions.set("override", schemaOfNode(Given::ByOverride, types, definitions));
  return schema;
}

}  // namespace diorama
