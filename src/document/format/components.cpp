#include <fmt/core.h>

#include <algorithm>
#include <diorama/components.hpp>
#include <stdexcept>

#include "core/text.hpp"
#include "document/format/component_values.hpp"
#include "document/format/fields.hpp"

namespace diorama {
namespace {

Result<> checkTypeName(const std::string& name) {
  if (name.empty()) return fail("bad-value", "a component type needs a name");
  if (!isBuiltInComponent(name)) return {};
  return fail("bad-value",
              fmt::format("{} is a built-in component; give the type another name", quote(name)));
}

/// `owner` names the type, or the struct field, that has this field.
Result<> checkEnumNumbers(const std::string& owner, const FieldInfo& field) {
  const FieldOptions& options = field.options;
  if (options.numbers.empty() || options.numbers.size() == options.choices.size()) return {};
  return fail("bad-value", fmt::format("{}.{} has {} choices and {} numbers; give one number for each choice",
                                       owner, field.name, options.choices.size(), options.numbers.size()));
}

Result<> checkInnerFields(const std::string& owner, const FieldInfo& field) {
  const std::string subject = owner + "." + field.name;
  for (const FieldInfo& inner : field.fields) {
    const auto refuse = [&](std::string_view fault) {
      return fail("bad-value", fmt::format("the field {} of {} {}", quote(inner.name), subject, fault));
    };
    if (inner.name.empty() || inner.name.starts_with('$') || inner.name.find('.') != std::string::npos)
      return refuse("needs a name that holds no dot and does not start with `$`");
    if (findField(field.fields, inner.name) != &inner) return refuse("is registered twice; rename one");
    if (inner.options.transient)
      return refuse("cannot be transient; leave it out, or make the whole field transient");
    Result<> result =
        checkEnumNumbers(subject, inner).and_then([&] { return checkInnerFields(subject, inner); });
    if (!result) return result;
  }
  return {};
}

/// Fills in the inner fields that the default of a struct, or of a list of them, leaves out.
void completeDefaults(FieldInfo& field) {
  if (field.type != FieldType::Struct) return;
  for (FieldInfo& inner : field.fields) completeDefaults(inner);
  const Value plain = field.array ? Value(Value::Array{}) : defaultItem(field);
  field.defaultValue = field.defaultValue.isNull() ? plain : completed(field, field.defaultValue, plain);
}

std::size_t choiceIndex(const std::vector<std::string>& choices, const Value& value) {
  return static_cast<std::size_t>(std::ranges::find(choices, value.asString()) - choices.begin());
}

}  // namespace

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

Value detail::structToValue(const std::vector<FieldInfo>& fields, const void* object) {
  Value::Object members;
  members.reserve(fields.size());
  for (const FieldInfo& field : fields) members.emplace_back(field.name, field.get(object));
  return members;
}

void detail::structFromValue(const std::vector<FieldInfo>& fields, void* object, const Value& value) {
  for (const FieldInfo& field : fields) {
    if (const Value* member = value.find(field.name)) field.set(object, *member);
  }
}

Result<> FieldInfo::check(const Value& value) const {
  for (FieldProblem& problem : problemsOf(*this, value)) {
    if (problem.code == "bad-value") return fail("bad-value", std::move(problem.message));
  }
  return {};
}

const FieldInfo* ComponentType::field(std::string_view fieldName) const {
  return findField(fields, fieldName);
}

Result<const ComponentType*> ComponentRegistry::addDynamic(std::string name, std::vector<FieldInfo> fields,
                                                           bool transient) {
  if (const Result<> named = checkTypeName(name); !named) return fail(named.error());
  DynamicComponent defaults;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (const Result<> sound = checkInnerFields(name, fields[i]); !sound) return fail(sound.error());
    completeDefaults(fields[i]);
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
  // Comparing two types that differ compares their names. That is needed only for one from a plugin.
  for (const auto& type : types_) {
    if (type->storage.name() == storage.name()) return type.get();
  }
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
  const std::string& owner = types_[id]->name;
  const Result<> sound =
      checkEnumNumbers(owner, field).and_then([&] { return checkInnerFields(owner, field); });
  if (!sound) throw std::invalid_argument(sound.error().first().message);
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
