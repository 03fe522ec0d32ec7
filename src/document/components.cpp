#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <diorama/components.hpp>
#include <stdexcept>

#include "core/text.hpp"
#include "document/fields.hpp"

namespace diorama {
namespace {

Result<> checkTypeName(const std::string& name) {
  if (name.empty()) return fail("bad-value", "a component type needs a name");
  if (!isBuiltInComponent(name)) return {};
  return fail("bad-value",
              fmt::format("{} is a built-in component; give the type another name", quote(name)));
}

bool hasFormKey(const Value& value, std::string_view key) { return value.find(key) != nullptr; }

/// What the field needs in place of the value; "" when the value will do.
std::string neededInstead(const FieldInfo& field, const Value& value) {
  const FieldOptions& options = field.options;
  if (hasFormKey(value, "$expr")) return "";
  switch (field.type) {
    case FieldType::Bool:
      return value.isBool() ? "" : "true or false";
    case FieldType::Integer:
    case FieldType::Number: {
      const double number = value.asNumber();
      if (!value.isNumber() || !std::isfinite(number)) return "a number";
      if (field.type == FieldType::Integer && number != std::floor(number)) return "a whole number";
      // A float member that code has clamped to a bound holds the nearest float, which may lie just past it.
      const auto isAt = [&](double bound) {
        return field.type == FieldType::Number && value == Value(static_cast<float>(bound));
      };
      if (options.min && number < *options.min && !isAt(*options.min))
        return "at least " + Value(*options.min).text();
      const bool above = options.max && number > *options.max && !isAt(*options.max);
      return above ? "at most " + Value(*options.max).text() : "";
    }
    case FieldType::String:
      if (options.choices.empty()) return value.isString() ? "" : "a string";
      if (value.isString() && detail::choiceIndex(options.choices, value) < options.choices.size()) return "";
      return "one of " + Value(Value::Array(options.choices.begin(), options.choices.end())).text();
    case FieldType::Vec3:
      return value.asVec3() ? "" : "three numbers";
    case FieldType::Color:
      return value.asColor() ? "" : R"(a colour: "#rrggbb" or three numbers)";
    case FieldType::Ref:
      return value.isNull() || value.isNode() || hasFormKey(value, "$ref") ? ""
                                                                           : R"({"$ref": ADDRESS} or null)";
    case FieldType::Asset:
      return value.isNull() || hasFormKey(value, "$asset") ? "" : R"({"$asset": PATH} or null)";
    case FieldType::Any:
      break;
  }
  return "";
}

}  // namespace

std::size_t detail::choiceIndex(const Choices& choices, const Value& value) {
  return static_cast<std::size_t>(std::ranges::find(choices, value.asString()) - choices.begin());
}

Value detail::enumName(const FieldOptions& options, const Value& number) {
  std::size_t index = number.asInteger<std::size_t>().value_or(options.choices.size());
  if (!options.numbers.empty()) {
    const auto found =
        std::ranges::find(options.numbers, number, [](std::int64_t each) { return Value(each); });
    index = static_cast<std::size_t>(found - options.numbers.begin());
  }
  if (index >= options.choices.size()) return number;
  const Value name = options.choices[index];
  // A name that is listed twice reads back as the first of its numbers.
  return choiceIndex(options.choices, name) == index ? name : number;
}

Value detail::enumNumber(const FieldOptions& options, const Value& name) {
  if (name.isNumber()) return name;
  const std::size_t index = choiceIndex(options.choices, name);
  return index < options.numbers.size() ? Value(options.numbers[index]) : Value(index);
}

void detail::assignInPlace(Value& target, const Value& source) {
  const auto sameKey = [](const Value::Member& a, const Value::Member& b) { return a.first == b.first; };
  if (target.isArray() && source.isArray() && target.size() == source.size()) {
    for (std::size_t i = 0; i < source.size(); ++i) assignInPlace(target.editItems()[i], source[i]);
  } else if (target.isObject() && source.isObject() &&
             std::ranges::equal(target.members(), source.members(), sameKey)) {
    for (std::size_t i = 0; i < source.size(); ++i)
      assignInPlace(target.editMembers()[i].second, source.members()[i].second);
  } else if (!target.isString() || target != source) {
    target = source;
  }
}

Result<> FieldInfo::check(const Value& value) const {
  const auto refuse = [&](const std::string& subject, const std::string& need, const Value& found) {
    std::string text = found.isNode() ? "a node" : found.text();
    if (found.isNumber() && text == "null") text = std::isnan(found.asNumber()) ? "NaN" : "an infinite one";
    if (text.size() > 60) text = found.isString() ? "a long string" : "that";
    return fail("bad-value", fmt::format("{} must be {}, not {}", subject, need, text));
  };
  if (!array || hasFormKey(value, "$expr")) {
    const std::string need = neededInstead(*this, value);
    return need.empty() ? Result<>() : refuse(name, need, value);
  }
  if (!value.isArray()) return refuse(name, "an array", value);
  for (std::size_t i = 0; i < value.size(); ++i) {
    const std::string need = neededInstead(*this, value[i]);
    if (!need.empty()) return refuse(fmt::format("{}[{}]", name, i), need, value[i]);
  }
  return {};
}

const FieldInfo* ComponentType::field(std::string_view fieldName) const {
  auto found = std::ranges::find(fields, fieldName, &FieldInfo::name);
  if (found == fields.end()) {
    found = std::ranges::find_if(fields, [&](const FieldInfo& candidate) {
      return std::ranges::find(candidate.options.was, fieldName) != candidate.options.was.end();
    });
  }
  return found == fields.end() ? nullptr : &*found;
}

Result<const ComponentType*> ComponentRegistry::addDynamic(std::string name, std::vector<FieldInfo> fields,
                                                           bool transient) {
  if (const Result<> named = checkTypeName(name); !named) return fail(named.error());
  DynamicComponent defaults;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    defaults.values.push_back(fields[i].defaultValue);
    if (fields[i].get) continue;
    fields[i].get = [i](const void* data) { return static_cast<const DynamicComponent*>(data)->values[i]; };
    fields[i].set = [i](void* data, const Value& value) {
      detail::assignInPlace(static_cast<DynamicComponent*>(data)->values[i], Value(value));
    };
  }
  const std::uint32_t id = install(
      {0, std::move(name), std::move(fields), transient, typeid(DynamicComponent), sizeof(DynamicComponent),
       alignof(DynamicComponent), [defaults](void* memory) { new (memory) DynamicComponent(defaults); },
       [](void* data) { static_cast<DynamicComponent*>(data)->~DynamicComponent(); }});
  return types_[id].get();
}

const ComponentType* ComponentRegistry::find(std::string_view name) const {
  const auto found = std::ranges::find_if(types_, [&](const auto& type) { return type->name == name; });
  return found == types_.end() ? nullptr : found->get();
}

const ComponentType* ComponentRegistry::find(std::type_index storage) const {
  const auto found = std::ranges::find_if(types_, [&](const auto& type) { return type->storage == storage; });
  return found == types_.end() ? nullptr : found->get();
}

std::uint32_t ComponentRegistry::install(ComponentType type) {
  if (const Result<> named = checkTypeName(type.name); !named) {
    throw std::invalid_argument(named.error().first().message);
  }
  const ComponentType* old = find(type.name);
  const auto id = old != nullptr ? old->id : static_cast<std::uint32_t>(types_.size());
  if (old == nullptr) types_.emplace_back();
  type.id = id;
  types_[id] = std::make_shared<ComponentType>(std::move(type));
  ++version_;
  return id;
}

// A world may hold the old description, so these two register a changed copy.

void ComponentRegistry::addField(std::uint32_t id, FieldInfo field) {
  const FieldOptions& options = field.options;
  if (!options.numbers.empty() && options.numbers.size() != options.choices.size()) {
    throw std::invalid_argument(
        fmt::format("{}.{} has {} choices and {} numbers; give one number for each choice", types_[id]->name,
                    field.name, options.choices.size(), options.numbers.size()));
  }
  ComponentType type = *types_[id];
  type.fields.push_back(std::move(field));
  install(std::move(type));
}

void ComponentRegistry::markTransient(std::uint32_t id) {
  ComponentType type = *types_[id];
  type.transient = true;
  install(std::move(type));
}

}  // namespace diorama
