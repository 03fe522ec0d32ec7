#include "compose/overrides/composed_values.hpp"

#include "core/paths.hpp"

namespace diorama {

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
  walkForms(value, nullptr, [&](Value& form) {
    if (const Value* asset = form.find("$asset")) {
      form.set("$file", pathBeside(file, asset->asString()));
    } else if (up != 1 && form.find("$ref") != nullptr) {
      form.set("$up", up);
    }
  });
}

Value replaceForms(Value value, const std::function<Value(const Value& form)>& replace) {
  walkForms(value, nullptr, [&](Value& form) { form = replace(form); });
  return value;
}

void visitForms(const Value& value, std::vector<std::string>& path,
                const std::function<void(const Value& form)>& visit) {
  walkForms(value, &path, [&](const Value& form) {
    if (!form.isNode()) visit(form);
  });
}

}  // namespace diorama
