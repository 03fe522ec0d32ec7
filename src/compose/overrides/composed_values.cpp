#include "compose/overrides/composed_values.hpp"

#include "core/paths.hpp"

namespace diorama {

namespace {

template <class IsForm>
void mergeExceptForms(Value& base, const Value& patch, const IsForm& isForm) {
  if (!base.isObject() || !patch.isObject() || isForm(base) || isForm(patch)) {
    base = patch;
    return;
  }
  for (const auto& [key, value] : patch.members()) {
    if (Value* old = base.find(key)) {
      mergeExceptForms(*old, value, isForm);
    } else {
      base.set(key, value);
    }
  }
}

}  // namespace

void mergeValue(Value& base, const Value& patch) { mergeExceptForms(base, patch, isDollarForm); }
void mergeScoped(Value& base, const Value& patch) { mergeExceptForms(base, patch, isDataForm); }

void mergeComponents(Value& base, const Value& patch) {
  if (!patch.isObject()) return;
  mergeScoped(base, patch);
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

Value boundForm(const Value& written, int up, Value result) {
  Value form =
      Value::Object{{"$expr", written["$expr"].asString()}, {"$up", up}, {"$value", std::move(result)}};
  if (const Value* name = written.find("$param")) form.set("$param", *name);
  return form;
}

Value withoutBoundForms(Value value) {
  return replaceForms(std::move(value), [](const Value& form) { return form; });
}

Value asWritten(Value value) {
  return replaceForms(std::move(value), [](const Value& form) {
    return form.isNode() ? form : Value::Object{form.members().front()};
  });
}

Value replaceForms(Value value, const std::function<Value(const Value& form)>& replace) {
  walkForms(value, nullptr, [&](Value& form) {
    form = isBoundForm(form) ? replaceForms(form["$value"], replace) : replace(form);
  });
  return value;
}

void visitForms(const Value& value, std::vector<std::string>& path,
                const std::function<void(const Value& form)>& visit) {
  walkForms(value, &path, [&](const Value& form) {
    if (isBoundForm(form)) return visitForms(form["$value"], path, visit);
    if (!form.isNode()) visit(form);
  });
}

}  // namespace diorama
