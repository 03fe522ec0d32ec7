/// Reads the `fields` of a component type.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "core/text.hpp"
#include "script/bindings/bindings.hpp"

namespace diorama::lua {
namespace {

/// In the order of FieldType. A script declares no struct, since a field of type `any` holds any table.
constexpr std::array<std::string_view, 12> kTypeNames{"bool", "integer", "number", "string", "vec3", "color",
                                                      "ref",  "asset",   "any",    "vec2",   "vec4", "quat"};
constexpr std::array<std::string_view, 8> kDeclarationKeys{"type",    "default", "min",   "max",
                                                           "choices", "was",     "array", "transient"};

FieldType typeOfDefault(const Value& value) {
  if (value.isBool()) return FieldType::Bool;
  if (value.isNumber()) return FieldType::Number;
  if (value.isString()) return parseHexColor(value.asString()) ? FieldType::Color : FieldType::String;
  return value.asVec3() ? FieldType::Vec3 : FieldType::Any;
}

FieldType typeNamed(const Value& name) {
  const auto found = std::ranges::find(kTypeNames, name.asString() == "boolean" ? "bool" : name.asString());
  if (found != kTypeNames.end()) return static_cast<FieldType>(found - kTypeNames.begin());
  throw ScriptError(fmt::format(
      "{} is no type; use bool, integer, number, string, vec2, vec3, vec4, quat, color, ref, asset or any",
      name.text()));
}

Value plainDefault(const FieldInfo& field) {
  if (field.array) return Value::Array{};
  const FieldOptions& options = field.options;
  switch (field.type) {
    case FieldType::Bool:
      return false;
    case FieldType::Integer:
    case FieldType::Number:
      return std::min(std::max(0.0, options.min.value_or(0)), options.max.value_or(kInfinity));
    case FieldType::String:
      return options.choices.empty() ? "" : options.choices.front();
    case FieldType::Vec3:
      return Vec3(0);
    case FieldType::Vec2:
      return Value::Array(2, 0);
    case FieldType::Vec4:
      return Value::Array(4, 0);
    case FieldType::Quat:
      return Quat(1, 0, 0, 0);
    case FieldType::Color:
      return "#ffffff";
    default:
      return {};
  }
}

std::vector<std::string> declaredNames(const Value& declaration, std::string_view key) {
  const Value& given = declaration[key];
  std::vector<std::string> names;
  for (const Value& name : given.isArray() || given.isNull() ? given.items() : Value::Array{given}) {
    if (!name.isString()) throw ScriptError(fmt::format("{} must be a list of strings", key));
    names.push_back(name.asString());
  }
  return names;
}

std::optional<double> declaredBound(const Value& declaration, std::string_view key) {
  if (declaration[key].isNull()) return std::nullopt;
  if (!declaration[key].isNumber()) throw ScriptError(fmt::format("{} must be a number", key));
  return declaration[key].asNumber();
}

FieldInfo declaredField(const std::string& name, const Value& declaration) {
  if (name == "node") throw ScriptError("self.node is the component's node; give the field another name");
  if (declaration.find("type") == nullptr && declaration.find("default") == nullptr) {
    return {name, typeOfDefault(declaration), false, declaration};
  }
  for (const auto& [key, value] : declaration.members()) {
    if (std::ranges::count(kDeclarationKeys, key) != 0) continue;
    throw ScriptError(fmt::format("{} means nothing here{}", quote(key), didYouMean(key, kDeclarationKeys)));
  }
  const Value& given = declaration["default"];
  const bool array = declaration["array"].asBool();
  const Value& type = declaration["type"];
  FieldInfo field{name,
                  type.isNull() ? typeOfDefault(array ? given[std::size_t{0}] : given) : typeNamed(type),
                  array,
                  given,
                  {declaredBound(declaration, "min"), declaredBound(declaration, "max"),
                   declaredNames(declaration, "choices"), declaredNames(declaration, "was"),
                   declaration["transient"].asBool()}};
  if (given.isNull()) field.defaultValue = plainDefault(field);
  if (const Result<> fits = field.check(field.defaultValue); !fits) {
    throw ScriptError("its default does not fit: " + fits.error().first().message);
  }
  return field;
}

/// Where `name =` first stands after `fields`. A Lua table forgets the order of its keys.
std::size_t placeInText(std::string_view name, std::string_view text) {
  for (std::size_t at = text.find(name, text.find("fields")); at != std::string_view::npos;
       at = text.find(name, at + 1)) {
    const std::size_t next = text.find_first_not_of(" \t", at + name.size());
    const bool startsWord = at == 0 || std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0;
    if (startsWord && next != std::string_view::npos && text[next] == '=') return at;
  }
  return text.size();
}

}  // namespace

std::vector<FieldInfo> declaredFields(const Value& fields, std::string_view text) {
  if (!fields.isObject() && !fields.isNull() && fields != Value(Value::Array{})) {
    throw ScriptError("fields must give each name a default, such as { speed = 90 }");
  }
  if (fields.size() > 1000) throw ScriptError("a type has at most 1000 fields");
  std::multimap<std::size_t, FieldInfo> byPlace;
  for (const auto& [name, declaration] : fields.members()) {
    try {
      byPlace.emplace(placeInText(name, text), declaredField(name, declaration));
    } catch (const ScriptError& error) {
      throw ScriptError(fmt::format("the field {}: {}", quote(name), error.what()));
    }
  }
  std::vector<FieldInfo> ordered;
  ordered.reserve(byPlace.size());
  for (auto& [place, field] : byPlace) ordered.push_back(std::move(field));
  return ordered;
}

}  // namespace diorama::lua
