#include "compose/values.hpp"

#include "core/paths.hpp"
#include "document/fields.hpp"

namespace diorama {

bool isDollarForm(const Value& value) {
  return value.isObject() && value.size() > 0 && isFormTag(value.members().front().first);
}

void mergeValue(Value& base, const Value& patch) {
  if (!isMergeable(base) || !isMergeable(patch)) {
    base = patch;
    return;
  }
  for (const auto& [key, value] : patch.members()) {
    if (Value* old = base.find(key)) {
      mergeValue(*old, value);
    } else {
      base.set(key, value);
    }
  }
}

void mergeComponents(Value& base, const Value& patch) {
  if (!patch.isObject()) return;
  mergeValue(base, patch);
  std::erase_if(base.editMembers(), [](const Value::Member& member) { return member.second.isNull(); });
}

void scopeValue(Value& value, std::string_view file, int up) {
  if (value.isArray()) {
    for (Value& item : value.editItems()) scopeValue(item, file, up);
  } else if (isMergeable(value)) {
    for (auto& member : value.editMembers()) scopeValue(member.second, file, up);
  } else if (const Value* asset = value.find("$asset")) {
    value.set("$file", pathBeside(file, asset->asString()));
  } else if (up != 1 && value.find("$ref") != nullptr) {
    value.set("$up", up);
  }
}

Value replaceForms(const Value& value, const std::function<Value(const Value& form)>& replace) {
  if (value.isNode() || isDollarForm(value)) return replace(value);
  if (value.isArray()) {
    Value::Array items;
    items.reserve(value.size());
    for (const Value& item : value.items()) items.push_back(replaceForms(item, replace));
    return items;
  }
  if (!value.isObject()) return value;
  Value::Object members;
  members.reserve(value.size());
  for (const auto& [key, member] : value.members()) members.emplace_back(key, replaceForms(member, replace));
  return members;
}

void visitForms(const Value& value, std::vector<std::string>& path,
                const std::function<void(const Value& form)>& visit) {
  if (isDollarForm(value)) {
    visit(value);
    return;
  }
  const auto descend = [&](std::string key, const Value& inner) {
    path.push_back(std::move(key));
    visitForms(inner, path, visit);
    path.pop_back();
  };
  for (std::size_t i = 0; i < value.items().size(); ++i) descend(std::to_string(i), value[i]);
  for (const auto& [key, member] : value.members()) descend(key, member);
}

}  // namespace diorama
