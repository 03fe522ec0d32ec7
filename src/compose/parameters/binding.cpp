#include "compose/parameters/binding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "compose/overrides/composed_values.hpp"
#include "compose/overrides/overlay.hpp"
#include "compose/overrides/override_rule.hpp"
#include "compose/parameters/computed_size.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "core/value_identity.hpp"
#include "document/format/links.hpp"

namespace diorama {
namespace {

/// Calls `visit` for the name of a `$param`, or for each word of an `$expr`.
template <class Visit>
void forEachName(const Value& form, const Visit& visit) {
  if (const Value* name = form.find("$param")) return visit(std::string_view(name->asString()));
  const std::string_view source = form["$expr"].asString();
  const auto inWord = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  for (auto at = source.begin(); (at = std::find_if(at, source.end(), inWord)) != source.end();) {
    const auto end = std::find_if_not(at, source.end(), inWord);
    visit(std::string_view(std::exchange(at, end), end));
  }
}

/// `size` counts the forms of one value together.
Result<Value> evaluateForm(Expressions& expressions, const Value& form, const Arguments& arguments,
                           ComputedSize& size) {
  if (const Value* name = form.find("$param")) {
    if (const Value* value = arguments.find(name->asString()))
      return size.add(*value).map([&] { return *value; });
    return fail("unknown-param", fmt::format("this file has no parameter {}{}", quote(name->asString()),
                                             arguments.signature->parameters.empty()
                                                 ? R"(; declare it in "params")"
                                                 : arguments.signature->adviceFor(name->asString())));
  }
  if (!expressions.hasEvaluator())
    return fail("unsupported", "this program runs no Lua, so the `$expr` has no value");
  Value names = Value::Object{};
  std::vector<Value> links;
  forEachName(form, [&](std::string_view word) {
    const Value* value = arguments.find(word);
    if (value == nullptr) return;
    // Lua sees no live nodes here.
    names.set(word, replaceForms(*value, [&](const Value& link) {
                return link.isNode() ? Value() : links.emplace_back(link);
              }));
  });
  const std::string& source = form["$expr"].asString();
  Result<Value> result = expressions.evaluate(source, names);
  if (!result)
    return fail("script",
                fmt::format("the `$expr` {} failed: {}", quote(source), result.error().first().message));
  if (Result<> fits = size.add(*result); !fits) return fail(std::move(fits.error()));
  // It may pass on a reference or an asset, but one that it made up would have no file to start from.
  walkForms(*result, nullptr, [&](Value& link) {
    const auto given = std::ranges::find(links, link);
    link = given != links.end() ? *given : Value();
  });
  return result;
}

/// The form's value, scoped from a node that lies `up` owners below the instance with these arguments.
Value valueBelow(Expressions& expressions, const Value& form, const Arguments& arguments, int up,
                 ComputedSize& size) {
  Result<Value> value = evaluateForm(expressions, form, arguments, size);
  if (!value) {
    expressions.noteFailure(value.error().first());
    return {};
  }
  walkForms(*value, nullptr, [&](Value& link) {
    if (link.find("$ref") != nullptr) link.set("$up", upOf(link) + up);
  });
  return std::move(*value);
}

/// An `$expr` in a component that names no parameter stays as it is, and is computed when it is read.
bool needsBinding(const Value& form, const Signature& signature, bool inArguments) {
  return isComputingForm(form) &&
         (inArguments || isParamForm(form) || !parametersNamedBy(form, signature).empty());
}

bool hasBindings(const NamedMaterial& named) { return !bindingsOf(*named.fields).empty(); }

bool needsBinding(const RareFields& rare, const Signature& signature) {
  bool needs = !rare.bindings.empty() || std::ranges::any_of(rare.materials, hasBindings);
  for (const Value* data : {&rare.components, &rare.make, &rare.args}) {
    walkForms(*data, nullptr,
              [&](const Value& form) { needs = needs || needsBinding(form, signature, data == &rare.args); });
  }
  return needs;
}

void bindData(Expressions& expressions, RareFields& rare, int up, const Arguments& arguments) {
  for (Value* data : {&rare.components, &rare.make, &rare.args}) {
    ComputedSize size;
    walkForms(*data, nullptr, [&](Value& form) {
      if (needsBinding(form, *arguments.signature, data == &rare.args))
        form = boundForm(form, up, valueBelow(expressions, form, arguments, up, size));
    });
  }
}

/// Lays the one field that `patch` gives over the layer or node that holds its Binding.
void layBoundField(Fields& fields, const FieldSpec& field, const Fields& patch) {
  if (field.syntax == Syntax::Instance) {
    auto instance = std::make_shared<InstanceFields>(*fields.instance);
    instance->path = patch.instance ? patch.instance->path : "";
    fields.instance = std::move(instance);
  } else if (field.bit == Fields::kParent) {
    FieldWriter(fields).rare().parent = patch.rare->parent;
  } else {
    overlayTransform(fields.transform, patch.transform, patch.set);
    const unsigned switches = patch.set & Fields::kSwitches;
    fields.on = static_cast<std::uint16_t>((fields.on & ~switches) | (patch.on & switches));
    const Source source = std::exchange(fields.source, patch.source);
    overlayValues(fields, patch);
    fields.source = source;
  }
}

}  // namespace

bool holdsComputed(const Value& value) {
  bool found = false;
  walkForms(value, nullptr, [&](const Value& form) { found = found || isComputingForm(form); });
  return found;
}

std::vector<std::size_t> parametersNamedBy(const Value& value, const Signature& signature) {
  std::vector<std::size_t> indices;
  if (signature.parameters.empty()) return indices;
  walkForms(value, nullptr, [&](const Value& form) {
    forEachName(form, [&](std::string_view name) {
      if (const std::optional<std::size_t> index = signature.indexOf(name)) indices.push_back(*index);
    });
  });
  return indices;
}

Result<Value> computedValue(Expressions& expressions, const Value& value, const Arguments& arguments) {
  Result<Value> result = value;
  std::optional<Error> failure;
  ComputedSize size;
  walkForms(*result, nullptr, [&](Value& form) {
    if (failure || !isComputingForm(form)) return;
    Result<Value> computed = evaluateForm(expressions, form, arguments, size);
    if (computed) form = std::move(*computed);
    if (!computed) failure = std::move(computed.error());
  });
  return failure ? fail(std::move(*failure)) : std::move(result);
}

bool shapesTemplate(const FieldSpec& field) {
  return field.file || field.syntax == Syntax::Object || field.syntax == Syntax::Text;
}

Result<Value> boundValue(Expressions& expressions, const Binding& binding, const Arguments& arguments,
                         std::string_view writer) {
  return computedValue(expressions, binding.value, arguments).map([&](Value&& value) {
    walkForms(value, nullptr, [&](Value& form) {
      if (const Value* joined = form.find("$file")) form = pathFrom(writer, joined->asString());
    });
    return std::move(value);
  });
}

Result<Fields> boundField(Expressions& expressions, const Binding& binding, const Arguments& arguments,
                          std::string_view writer) {
  const FieldSpec& field = *binding.field;
  return boundValue(expressions, binding, arguments, writer)
      .and_then([&](const Value& value) -> Result<Fields> {
        if (value.isNull() && (field.file || field.syntax == Syntax::Object)) return Fields{};
        Result<Fields> fields =
            field.syntax == Syntax::Factory
                ? parseField(topFieldOf(field), Value::Object{{std::string(field.name.key), value}}, writer)
                : parseField(field, value, writer);
        if (fields) return fields;
        return fail("bad-value",
                    fmt::format("{}, which {} gives", fields.error().first().message, binding.value.text()));
      });
}

std::shared_ptr<const Fields> boundFields(Expressions& expressions,
                                          const std::shared_ptr<const Fields>& fields, const Document& writer,
                                          int up, const Arguments& arguments) {
  if (!fields->rare || writer.file().version < 2 || !needsBinding(*fields->rare, *arguments.signature))
    return scopeFields(fields, writer.path(), up);
  auto bound = std::make_shared<Fields>(*fields);
  std::vector<Binding> kept;
  for (const Binding& binding : fields->rare->bindings) {
    const Result<Fields> patch = boundField(expressions, binding, arguments, writer.path());
    if (!patch) expressions.noteFailure(patch.error().first());
    for (const FileField& file : patch ? filesOf(*patch) : std::span<const FileField>())
      expressions.computedPaths.insert(file.path);
    if (binding.field->syntax == Syntax::Factory) FieldWriter(*bound).rare().make.erase("fn");
    if (patch && (patch->set != 0 || patch->source != Source::None || patch->instance))
      layBoundField(*bound, *binding.field, *patch);
    if (!shapesTemplate(*binding.field) && !parametersNamedBy(binding.value, *arguments.signature).empty())
      kept.push_back({binding.field, binding.value, up});
  }
  *bound = Fields(*scopeFields(bound, writer.path(), up));
  RareFields& rare = FieldWriter(*bound).rare();
  rare.bindings = std::move(kept);
  bindData(expressions, rare, up, arguments);
  for (NamedMaterial& named : rare.materials)
    named.fields = boundFields(expressions, named.fields, writer, up, arguments);
  return bound;
}

bool dependsOnArguments(const Fields& fields) {
  if (!fields.rare) return false;
  bool depends = !fields.rare->bindings.empty() || std::ranges::any_of(fields.rare->materials, hasBindings);
  for (const Value* data : {&fields.rare->components, &fields.rare->make})
    walkForms(*data, nullptr, [&](const Value& form) { depends = depends || isBoundForm(form); });
  return depends;
}

bool ArgumentChange::reaches(const Value& value) const {
  if (now == before) return false;
  bool differs = false;
  walkForms(value, nullptr, [&](const Value& form) {
    forEachName(form, [&](std::string_view name) {
      const Value* old = differs ? nullptr : before->find(name);
      const Value* present = old != nullptr ? now->find(name) : nullptr;
      differs = differs || (present != nullptr && !identical(*old, *present));
    });
  });
  return differs;
}

std::optional<Rebound> rebind(Expressions& expressions, const Fields& fields,
                              const ChangeAbove& changeAbove) {
  std::optional<Rebound> result;
  const auto changed = [&]() -> Rebound& { return result ? *result : result.emplace(Rebound{fields}); };
  for (const Binding& binding : bindingsOf(fields)) {
    const ArgumentChange change = changeAbove(binding.up);
    if (!change.reaches(binding.value)) continue;
    const Result<Fields> patch = boundField(expressions, binding, *change.now, "");
    if (!patch) {
      expressions.noteFailure(patch.error().first());
      continue;
    }
    Rebound& rebound = changed();
    layBoundField(rebound.fields, *binding.field, *patch);
    rebound.bits |= patch->set & (Fields::kTransform | Fields::kSwitches);
    rebound.changesLook = rebound.changesLook || changesLook(*patch);
  }
  if (!fields.rare) return result;
  for (std::size_t i = 0; i < fields.rare->materials.size(); ++i) {
    std::optional<Rebound> named = rebind(expressions, *fields.rare->materials[i].fields, changeAbove);
    if (!named) continue;
    FieldWriter(changed().fields).rare().materials[i].fields =
        std::make_shared<Fields>(std::move(named->fields));
    changed().changesLook = true;
  }
  for (Value RareFields::* const data : {&RareFields::components, &RareFields::make}) {
    if (!argumentsChange((*fields.rare).*data, changeAbove)) continue;
    ComputedSize size;
    walkForms(FieldWriter(changed().fields).rare().*data, nullptr, [&](Value& form) {
      if (!isBoundForm(form)) return;
      const ArgumentChange change = changeAbove(upOf(form));
      if (change.reaches(form))
        form.set("$value", valueBelow(expressions, form, *change.now, upOf(form), size));
    });
  }
  return result;
}

bool argumentsChange(const Value& args, const ChangeAbove& changeAbove) {
  bool changes = false;
  walkForms(args, nullptr, [&](const Value& form) {
    changes = changes || (isBoundForm(form) && changeAbove(upOf(form)).reaches(form));
  });
  return changes;
}

Value argumentsNow(Expressions& expressions, const Value& args, const ChangeAbove& changeAbove) {
  Value now = args;
  ComputedSize size;
  walkForms(now, nullptr, [&](Value& form) {
    if (isBoundForm(form))
      form = valueBelow(expressions, form, *changeAbove(upOf(form)).now, upOf(form), size);
  });
  return now;
}

}  // namespace diorama
