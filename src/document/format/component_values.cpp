#include "document/format/component_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "core/text.hpp"
#include "core/value_identity.hpp"
#include "document/format/field_path.hpp"
#include "document/format/fields.hpp"

namespace diorama {
namespace {

bool hasFormKey(const Value& value, std::string_view key) { return value.find(key) != nullptr; }

bool isListOfNumbers(const Value& value, std::size_t count) {
  return value.items().size() == count && std::ranges::all_of(value.items(), &Value::isNumber);
}

/// An empty list counts, since Lua cannot tell one from an empty object.
bool standsForStruct(const Value& value) {
  return takesInnerFields(value) || (value.isArray() && value.size() == 0);
}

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
      if (value.isString() && std::ranges::count(options.choices, value.asString()) > 0) return "";
      return "one of " + Value(Value::Array(options.choices.begin(), options.choices.end())).text();
    case FieldType::Vec2:
      return isListOfNumbers(value, 2) ? "" : "two numbers";
    case FieldType::Vec4:
      return isListOfNumbers(value, 4) ? "" : "four numbers";
    case FieldType::Quat:
      return value.asQuat().value_or(Quat(0, 0, 0, 0)) != Quat(0, 0, 0, 0)
                 ? ""
                 : "a quaternion: four numbers [x, y, z, w], not all zero";
    case FieldType::Struct:
      return standsForStruct(value) ? "" : "an object";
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

/// Walks a value beside its field's description, and notes what does not fit.
class ValueChecker {
 public:
  void check(const FieldInfo& field, const Value& value, const std::string& subject) {
    const bool isList = field.array || (field.takesList && value.isArray());
    if (!isList || hasFormKey(value, "$expr")) return checkItem(field, value, subject);
    if (!value.isArray()) return refuse(subject, "an array", value);
    for (std::size_t i = 0; i < value.size(); ++i) {
      if (field.type == FieldType::Struct) {
        path_.push_back(std::to_string(i));
        checkItem(field, value[i], fmt::format("{}[{}]", subject, i));
        path_.pop_back();
      } else if (const std::string need = neededInstead(field, value[i]); !need.empty()) {
        return refuse(fmt::format("{}[{}]", subject, i), need, value[i]);
      }
    }
  }

  std::vector<FieldProblem> problems;

 private:
  void checkItem(const FieldInfo& field, const Value& value, const std::string& subject) {
    if (const std::string need = neededInstead(field, value); !need.empty())
      return refuse(subject, need, value);
    if (field.type != FieldType::Struct || !takesInnerFields(value)) return;
    for (const auto& [key, member] : value.members()) {
      path_.push_back(key);
      if (const FieldInfo* inner = findField(field.fields, key)) {
        check(*inner, member, subject + "." + inner->name);
      } else {
        std::vector<std::string_view> names;
        names.reserve(field.fields.size());
        for (const FieldInfo& known : field.fields) names.emplace_back(known.name);
        problems.push_back(
            {"unknown-field", path_,
             fmt::format("{} has no field {}{}", subject, quote(key), didYouMean(key, names))});
      }
      path_.pop_back();
    }
  }

  void refuse(const std::string& subject, const std::string& need, const Value& found) {
    std::string text = found.isNode() ? "a node" : found.text();
    if (found.isNumber() && text == "null") text = std::isnan(found.asNumber()) ? "NaN" : "an infinite one";
    if (text.size() > 60) text = found.isString() ? "a long string" : "that";
    problems.push_back({"bad-value", path_, fmt::format("{} must be {}, not {}", subject, need, text)});
  }

  FieldPath path_;
};

/// One segment of a path below a component.
struct FieldStep {
  /// The fields among which it names one; empty for the index of an item.
  std::span<const FieldInfo> among;
  const FieldInfo* field = nullptr;
};

/// A step for each segment after the type's name; none unless the path ends at a field.
std::vector<FieldStep> stepsAlong(const ComponentRegistry& types, std::span<const std::string> path) {
  const ComponentType* type = path.size() > 2 && path[0] == "components" ? types.find(path[1]) : nullptr;
  if (type == nullptr) return {};
  std::vector<FieldStep> steps;
  std::span<const FieldInfo> fields = type->fields;
  for (std::size_t i = 2; i < path.size(); ++i) {
    const FieldInfo* field = findField(fields, path[i]);
    if (field == nullptr) return {};
    steps.push_back({fields, field});
    if (field->array && i + 1 < path.size()) {
      ++i;
      if (!parseIndex(path[i]) || i + 1 == path.size()) return {};
      steps.push_back({{}, field});
    }
    fields = field->fields;
  }
  return steps;
}

enum class Misfits : std::uint8_t { Keep, Drop };

Value wholeValue(const FieldInfo& field, const Value& value, const Value& base, Misfits misfits);

Value wholeStruct(const FieldInfo& field, const Value& value, Value whole, Misfits misfits) {
  if (!standsForStruct(value)) return misfits == Misfits::Keep ? value : whole;
  for (const auto& [key, member] : value.members()) {
    if (const FieldInfo* inner = findField(field.fields, key)) {
      whole.set(inner->name, wholeValue(*inner, member, whole[inner->name], misfits));
    } else if (misfits == Misfits::Keep) {
      whole.set(key, member);
    }
  }
  return whole;
}

Value wholeValue(const FieldInfo& field, const Value& value, const Value& base, Misfits misfits) {
  if (field.type != FieldType::Struct) return misfits == Misfits::Keep || field.check(value) ? value : base;
  if (!field.array) return wholeStruct(field, value, base, misfits);
  if (!value.isArray()) return misfits == Misfits::Keep ? value : base;
  const Value start = defaultItem(field);
  Value::Array items;
  items.reserve(value.size());
  for (const Value& item : value.items()) items.push_back(wholeStruct(field, item, start, misfits));
  return items;
}

/// What the files say of an inner field, by the last of its names that they use; null for nothing.
const Value* writtenInnerField(const FieldInfo& field, const FieldInfo& inner, const Value* written) {
  const Value* found = nullptr;
  if (written == nullptr) return found;
  for (const auto& [key, member] : written->members()) {
    if (findField(field.fields, key) == &inner) found = &member;
  }
  return found;
}

Value changedInnerFields(const FieldInfo& field, const Value& base, const Value& now, const Value* written) {
  Value changed = Value::Object{};
  for (const FieldInfo& inner : field.fields) {
    std::optional<Value> change =
        changeOf(inner, base[inner.name], now[inner.name], writtenInnerField(field, inner, written));
    if (change) changed.set(inner.name, std::move(*change));
  }
  return changed;
}

}  // namespace

bool mayHoldNodes(const FieldInfo& field) {
  return field.type == FieldType::Ref || field.type == FieldType::Any ||
         std::ranges::any_of(field.fields, mayHoldNodes);
}

bool takesInnerFields(const Value& written) {
  return written.isObject() && (written.size() == 0 || !isFormTag(written.members().front().first));
}

const FieldInfo* findField(std::span<const FieldInfo> fields, std::string_view name) {
  auto found = std::ranges::find(fields, name, &FieldInfo::name);
  if (found == fields.end()) {
    found = std::ranges::find_if(fields, [&](const FieldInfo& candidate) {
      return std::ranges::find(candidate.options.was, name) != candidate.options.was.end();
    });
  }
  return found == fields.end() ? nullptr : &*found;
}

std::vector<std::string> namesOfField(std::span<const FieldInfo> fields, const FieldInfo& field) {
  std::vector<std::string> names{field.name};
  for (const std::string& former : field.options.was) {
    if (former != field.name && findField(fields, former) == &field) names.push_back(former);
  }
  return names;
}

const FieldInfo* componentFieldAt(const ComponentRegistry& types, std::span<const std::string> path) {
  const std::vector<FieldStep> steps = stepsAlong(types, path);
  return steps.empty() ? nullptr : steps.back().field;
}

bool usesPresentNames(const ComponentRegistry& types, std::span<const std::string> path) {
  const std::vector<FieldStep> steps = stepsAlong(types, path);
  const auto isPresent = [](const FieldStep& step, const std::string& segment) {
    return step.among.empty() || step.field->name == segment;
  };
  return !steps.empty() && std::ranges::equal(steps, path.subspan(2), isPresent);
}

std::vector<FieldPath> otherPathsTo(const ComponentRegistry& types, std::span<const std::string> path) {
  const FieldPath given(path.begin(), path.end());
  std::vector<FieldPath> paths{given};
  const std::vector<FieldStep> steps = stepsAlong(types, path);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].among.empty()) continue;
    const std::size_t count = paths.size();
    for (const std::string& name : namesOfField(steps[i].among, *steps[i].field)) {
      if (name == path[i + 2]) continue;
      for (std::size_t other = 0; other < count; ++other)
        paths.emplace_back(FieldPath(paths[other]))[i + 2] = name;
    }
  }
  paths.erase(paths.begin());
  return paths;
}

Value defaultAt(const ComponentRegistry& types, std::span<const std::string> path) {
  const std::vector<FieldStep> steps = stepsAlong(types, path);
  if (steps.empty()) return {};
  Value value = steps[0].field->defaultValue;
  for (const FieldStep& step : std::span(steps).subspan(1))
    value = step.among.empty() ? defaultItem(*step.field) : Value(value[step.field->name]);
  return value;
}

std::vector<FieldProblem> problemsOf(const FieldInfo& field, const Value& value) {
  ValueChecker checker;
  checker.check(field, value, field.name);
  return std::move(checker.problems);
}

Value defaultItem(const FieldInfo& field) {
  Value item = Value::Object{};
  for (const FieldInfo& inner : field.fields) item.set(inner.name, inner.defaultValue);
  return item;
}

Value completed(const FieldInfo& field, const Value& value, const Value& base) {
  return wholeValue(field, value, base, Misfits::Keep);
}

Value loadedValue(const FieldInfo& field, const Value& value, const Value& base) {
  return wholeValue(field, value, base, Misfits::Drop);
}

std::optional<Value> changeOf(const FieldInfo& field, const Value& base, const Value& now,
                              const Value* written) {
  if (identical(base, now)) return std::nullopt;
  if (!isSingleStruct(field) || (written != nullptr && !takesInnerFields(*written)))
    return withoutItemDefaults(field, now);
  Value changed = changedInnerFields(field, base, now, written);
  return changed.size() > 0 ? std::optional(std::move(changed)) : std::nullopt;
}

Value withoutItemDefaults(const FieldInfo& field, const Value& value) {
  if (field.type != FieldType::Struct) return value;
  Value lean = value;
  if (field.array && value.isArray()) {
    const Value start = defaultItem(field);
    for (Value& item : lean.editItems()) {
      if (takesInnerFields(item))
        item = changedInnerFields(field, start, wholeStruct(field, item, start, Misfits::Keep), nullptr);
    }
  } else if (!field.array) {
    for (const FieldInfo& inner : field.fields) {
      if (Value* member = lean.find(inner.name)) *member = withoutItemDefaults(inner, *member);
    }
  }
  return lean;
}

Value withInnerField(const FieldInfo& field, Value whole, std::span<const std::string> path,
                     const Value& source) {
  if (path.empty() || !isSingleStruct(field)) return source;
  if (const FieldInfo* inner = findField(field.fields, path[0]))
    whole.set(inner->name, withInnerField(*inner, whole[inner->name], path.subspan(1), source[inner->name]));
  return whole;
}

void layChanges(std::span<const FieldInfo> fields, Value& written, const Value& changes) {
  for (const auto& [name, change] : changes.members()) {
    const FieldInfo* field = findField(fields, name);
    Value* old = written.find(name);
    if (field != nullptr && isSingleStruct(*field) && old != nullptr && takesInnerFields(*old)) {
      layChanges(field->fields, *old, change);
    } else {
      written.set(name, change);
    }
  }
}

void forEachLeaf(const FieldInfo& field, const Value& value, FieldPath& path,
                 const std::function<void(const FieldInfo& leaf, const Value& value)>& visit) {
  const auto visitStruct = [&](const Value& whole) {
    for (const FieldInfo& inner : field.fields) {
      path.push_back(inner.name);
      forEachLeaf(inner, whole[inner.name], path, visit);
      path.pop_back();
    }
  };
  if (field.type != FieldType::Struct) return visit(field, value);
  if (!field.array) return visitStruct(value);
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    path.push_back(std::to_string(i));
    visitStruct(value[i]);
    path.pop_back();
  }
}

}  // namespace diorama
