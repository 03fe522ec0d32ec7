#include "document/format/declarations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <diorama/parameter.hpp>
#include <optional>
#include <vector>

#include "core/text.hpp"

namespace diorama {
namespace {

/// In the order of FieldType. No struct can be declared, since a field of type `any` holds any object.
constexpr std::array<std::string_view, 12> kTypeNames{"bool", "integer", "number", "string", "vec3", "color",
                                                      "ref",  "asset",   "any",    "vec2",   "vec4", "quat"};

FieldType typeOfDefault(const Value& value) {
  if (value.isBool()) return FieldType::Bool;
  if (value.isNumber()) return FieldType::Number;
  if (value.isString()) return parseHexColor(value.asString()) ? FieldType::Color : FieldType::String;
  return value.asVec3() ? FieldType::Vec3 : FieldType::Any;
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

/// Reads the keys of one declaration, and keeps the first mistake.
class DeclarationReader {
 public:
  explicit DeclarationReader(const Value& declaration) : declaration_(declaration) {}

  std::string mistake;

  void note(std::string message) {
    if (mistake.empty()) mistake = std::move(message);
  }

  FieldType type(const Value& sample) {
    const Value& name = declaration_["type"];
    if (name.isNull()) return typeOfDefault(sample);
    const auto found = std::ranges::find(kTypeNames, name.asString() == "boolean" ? "bool" : name.asString());
    if (found != kTypeNames.end()) return static_cast<FieldType>(found - kTypeNames.begin());
    note(fmt::format(
        "{} is no type; use bool, integer, number, string, vec2, vec3, vec4, quat, color, ref, asset or any",
        name.text()));
    return FieldType::Any;
  }

  std::vector<std::string> names(std::string_view key) {
    const Value& given = declaration_[key];
    std::vector<std::string> list;
    for (const Value& name : given.isArray() || given.isNull() ? given.items() : Value::Array{given}) {
      if (!name.isString()) note(fmt::format("{} must be a list of strings", key));
      list.push_back(name.asString());
    }
    return list;
  }

  std::optional<double> bound(std::string_view key) {
    if (declaration_[key].isNull()) return std::nullopt;
    if (!declaration_[key].isNumber()) note(fmt::format("{} must be a number", key));
    return declaration_[key].asNumber();
  }

 private:
  const Value& declaration_;
};

}  // namespace

bool isDeclaration(const Value& written) {
  return written.find("type") != nullptr || written.find("default") != nullptr;
}

std::string_view declaredTypeName(FieldType type) {
  return type == FieldType::Struct ? "any" : kTypeNames[static_cast<std::size_t>(type)];
}

Result<FieldInfo> declaredField(const std::string& name, const Value& written, std::string_view alsoAllowed) {
  if (!isDeclaration(written)) return FieldInfo{name, typeOfDefault(written), false, written};
  const std::array<std::string_view, 8> keys{"type",    "default", "min",   "max",
                                             "choices", "was",     "array", alsoAllowed};
  DeclarationReader reader(written);
  for (const auto& [key, value] : written.members()) {
    if (std::ranges::count(keys, key) == 0)
      reader.note(fmt::format("{} means nothing here{}", quote(key), didYouMean(key, keys)));
  }
  const Value& given = written["default"];
  const bool array = written["array"].asBool();
  FieldInfo field{name,
                  reader.type(array ? given[std::size_t{0}] : given),
                  array,
                  given,
                  {reader.bound("min"), reader.bound("max"), reader.names("choices"), reader.names("was")}};
  if (!reader.mistake.empty()) return fail("bad-value", reader.mistake);
  if (given.isNull()) field.defaultValue = plainDefault(field);
  if (const Result<> fits = field.check(field.defaultValue); !fits)
    return fail("bad-value", "its default does not fit: " + fits.error().first().message);
  return field;
}

Result<Value> parseArguments(std::span<const std::string> words,
                             std::span<const PrefabParameter> parameters) {
  Value args = Value::Object{};
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == 0 || equals == std::string::npos)
      return fail("bad-value",
                  fmt::format("an argument is NAME=VALUE, such as paint=#c33, and not {}", quote(word)));
    const std::string name = word.substr(0, equals);
    const std::string text = word.substr(equals + 1);
    const auto declared = std::ranges::find_if(
        parameters, [&](const PrefabParameter& each) { return each.field.name == name; });
    const FieldType type =
        declared != parameters.end() && !declared->field.array ? declared->field.type : FieldType::Any;
    Value value = Value::parse(text).value_or(text);
    if (type == FieldType::String && !value.isString()) value = text;
    if (value.isString() && (type == FieldType::Asset || type == FieldType::Ref))
      value = Value::Object{{type == FieldType::Asset ? "$asset" : "$ref", value}};
    args.set(name, std::move(value));
  }
  return args;
}

}  // namespace diorama
