#include "compose/check/value_check.hpp"

#include "compose/check/path_check.hpp"
#include "compose/overrides/composed_values.hpp"
#include "compose/parameters/binding.hpp"
#include "compose/parameters/free_names.hpp"
#include "core/text.hpp"
#include "document/format/component_values.hpp"

namespace diorama {

ValueCheck::ValueCheck(Library& library, PartFinder& finder, Reporter& reporter,
                       const ComponentRegistry& registry, const std::set<std::string>& scripted)
    : library_(library),
      finder_(finder),
      reporter_(reporter),
      registry_(registry),
      scripted_(scripted),
      document_(*finder.levels()[0].document),
      arguments_(*finder.site(0, kFileDef).arguments) {}

bool ValueCheck::maySuggest() {
  constexpr std::size_t kSuggestionsForAFile = 50;
  return suggestions_++ < kSuggestionsForAFile;
}

std::optional<Ambiguity> ValueCheck::doubtAbout(std::string_view address, const AddressTrace& trace,
                                                bool found) {
  return found || trace.formerAddress ? ambiguityOf(address, trace) : std::nullopt;
}

void ValueCheck::reportFailure(const Diagnostic& failure, std::string_view prefix) {
  if (!failures_.insert(failure.message).second && !prefix.empty()) return;
  reporter_.report(failure.code == "unsupported" ? Severity::Warning : Severity::Error, failure.code,
                   std::string(prefix) + failure.message);
}

void ValueCheck::checkFields(const Fields& fields, const Arguments* instance, std::string_view prefabName) {
  if (!fields.rare) return;
  const RareFields& rare = *fields.rare;
  forFieldsAndMaterials(fields, [&](const Fields& each, std::string_view material) {
    for (const FileField& file : filesOf(each)) {
      const Reporter::Step step(reporter_, pathOfField(*file.field, material));
      checkNamedFile(file);
    }
    for (const Binding& binding : bindingsOf(each)) checkBinding(binding, material);
  });
  if (!rare.parent.empty() && rare.parent != kRootKey) {
    const Reporter::Step step(reporter_, {"parent"});
    checkAddress(rare.parent, "unresolved-override",
                 "the part stays where it was, so correct the address or delete `parent`");
  }
  walkFormsOf(fields, &reporter_.path, [&](const Value& form) { checkForm(form); });
  checkComputedSize(fields);
  if (instance != nullptr) checkArguments(rare.args, *instance->signature, prefabName);
  for (const auto& [type, values] : rare.components.members()) {
    const Reporter::Step step(reporter_, {"components", type});
    if (!values.isNull()) checkComponent(type, values);
  }
}

/// The forms of one value may each fit the limit, and not fit it together.
void ValueCheck::checkComputedSize(const Fields& fields) {
  Expressions& expressions = library_.expressions();
  if (!expressions.hasFailed()) return;
  Diagnostics failures;
  const Expressions::Listener listener(expressions, failures);
  boundFields(expressions, std::make_shared<Fields>(fields), document_, 1, arguments_);
  for (const Diagnostic& failure : failures) {
    if (failure.code == "limit") reportFailure(failure, "with all its forms, ");
  }
}

void ValueCheck::checkData(const Value& data) {
  walkForms(data, &reporter_.path, [&](const Value& form) { checkForm(form); });
}

void ValueCheck::checkBinding(const Binding& binding, std::string_view material) {
  // The form for a factory also stands in `make`, and is checked there.
  if (binding.field->syntax == Syntax::Factory) return;
  const Reporter::Step step(reporter_, pathOfField(*binding.field, material));
  const Result<Fields> patch = boundField(library_.expressions(), binding, arguments_, document_.path());
  if (!patch) return reportFailure(patch.error().first());
  checkNames(binding.value);
  for (const FileField& file : filesOf(*patch)) checkNamedFile(file);
}

void ValueCheck::checkNames(const Value& computed) {
  if (document_.file().version < 2) return;
  for (const std::string& name : freeNamesIn(computed)) {
    // A failure is reported by itself.
    if (arguments_.find(name) != nullptr || !computedValue(library_.expressions(), computed, arguments_))
      continue;
    reporter_.warn("unknown-param",
                   fmt::format("the `$expr` reads {} as nil, since this file has no such parameter{}",
                               quote(name), arguments_.signature->adviceFor(name)));
  }
}

void ValueCheck::checkArguments(const Value& args, const Signature& signature, std::string_view prefabName) {
  for (const auto& [name, written] : args.members()) {
    const std::optional<std::size_t> index = signature.indexOf(name);
    const Result<Value> value = computedValue(library_.expressions(), written, arguments_);
    const Result<Value> accepted = index && value ? signature.accept(*index, *value) : Value();
    if (index && accepted) continue;
    const Reporter::Step step(reporter_, {"args", name});
    if (!index) {
      reporter_.warn("unknown-field", fmt::format("{} has no parameter {}{}", prefabName, quote(name),
                                                  signature.adviceFor(name)));
      continue;
    }
    failures_.insert(accepted.error().first().message);
    reporter_.report(Severity::Error, "bad-value",
                     fmt::format("the argument {}; until it is corrected, it has its default, {}",
                                 accepted.error().first().message,
                                 asWritten(signature.parameters[*index].field.defaultValue).text()));
  }
}

void ValueCheck::checkNamedFile(const FileField& file) {
  if (file.field->file == FileRole::Image) return reporter_.relay(library_.assets().image(file.path));
  if (file.field->file != FileRole::Material) return reporter_.relay(checkAssetFile(library_, file.path));
  const Result<Fields>& material = library_.materialFile(file);
  if (!material) return reporter_.relay(material);
  if (const FieldSpec* const newer = library_.newerMaterialKey(file)) {
    reporter_.warn(
        "unknown-field",
        fmt::format("this material file gives {0}, which needs format version {1}; to use it, upgrade this "
                    "scene by writing \"diorama\": {1}",
                    quote(newer->name.key), newer->version));
  }
  for (const FileField& inner : filesOf(*material)) checkNamedFile(inner);
}

void ValueCheck::checkAddress(const std::string& address, std::string_view code, std::string_view advice) {
  // In a prefab that writes no root, this is still its instance.
  if (address == kRootKey && document_.file().version > 1) return;
  trace_.clear();
  const StackTarget found = resolveInStack(finder_.levels(), address, nullptr, &trace_);
  const std::optional<Ambiguity> doubt = doubtAbout(address, trace_, static_cast<bool>(found));
  if (doubt) reporter_.warn(doubt->code, doubt->message);
  std::string why;
  if (!found && !doubt && !finder_.leadsIntoUnloadedCell(0, address)) {
    resolveInStack(finder_.levels(), address, &why, nullptr, maySuggest());
  } else if (found && code == "unresolved-ref" && finder_.isRemoved(found)) {
    why = fmt::format("{} is removed by an override", quote(address));
  } else {
    return;
  }
  reporter_.warn(std::string(code), advised(why, advice));
}

void ValueCheck::checkForm(const Value& form) {
  Expressions& expressions = library_.expressions();
  if (form.find("$expr") != nullptr) checkNames(form);
  if (const Value* address = form.find("$ref")) {
    checkAddress(address->asString(), "unresolved-ref", "refer to another node, or write null");
  } else if (const Value* asset = form.find("$asset")) {
    reporter_.relay(checkAssetFile(library_, pathBeside(document_.path(), asset->asString())));
  } else if (isParamForm(form) && document_.file().version < 2) {
    return;
  } else if (isParamForm(form) || !parametersNamedBy(form, *arguments_.signature).empty()) {
    if (const Result<Value> value = computedValue(expressions, form, arguments_); !value)
      reportFailure(value.error().first());
  } else if (const Value* source = form.find("$expr")) {
    if (const Result<Value> value = expressions.evaluate(source->asString()); !value) {
      failures_.insert(computedValue(expressions, form, arguments_).error().first().message);
      reporter_.report(Severity::Error, "script",
                       fmt::format("the `$expr` on {} failed: {}", quote(document_[reporter_.def].key),
                                   value.error().first().message));
    }
    if (!expressions.hasEvaluator())
      reporter_.warn("unsupported", "this program runs no Lua, so the `$expr` is null");
  }
}

void ValueCheck::checkComponent(const std::string& name, const Value& values) {
  std::vector<std::string_view> names;
  const ComponentType* type = registry_.find(name);
  const bool isBuiltIn = newerComponentBit(name) != 0 && (type == nullptr || type->version > 1);
  if ((type == nullptr || isBuiltIn) && scripted_.contains(name)) return;
  if (isBuiltIn && (type == nullptr || document_.file().version < type->version)) {
    return reporter_.warn(
        "unknown-component",
        document_.file().version < 2
            ? fmt::format(
                  R"({} is plain data before format version 2; to use the built-in one, upgrade this )"
                  R"(file by writing "diorama": 2)",
                  quote(name))
            : fmt::format("this program has no {}, so it is kept as data; it needs a Game, and for physics "
                          "enablePhysics",
                          quote(name)));
  }
  if (type == nullptr) {
    for (const auto& known : registry_.types()) names.push_back(known->name);
    const std::string hint = didYouMean(name, names);
    reporter_.warn("unknown-component",
                   fmt::format("no component type {} is registered, so it is kept as data{}", quote(name),
                               hint.empty() ? "; name its script in `scripts`, or load its plugin" : hint));
    return;
  }
  for (const auto& [key, written] : values.members()) {
    const Reporter::Step step(reporter_, {key});
    const FieldInfo* field = type->field(key);
    if (field == nullptr) {
      names.clear();
      for (const FieldInfo& known : type->fields) names.push_back(known.name);
      reporter_.warn("unknown-field",
                     fmt::format("{} has no field {}{}", name, quote(key), didYouMean(key, names)));
      continue;
    }
    if (field->version > document_.file().version) {
      reporter_.warn(
          "unknown-field",
          fmt::format(R"({} has no field {} before format version {}; to use it, write "diorama": {})", name,
                      quote(key), field->version, field->version));
      continue;
    }
    if (field->takesList && written.isArray() && document_.file().version < 2) {
      reporter_.report(
          Severity::Error, "bad-value",
          fmt::format(R"(a list in {}.{} needs format version 2, so write "diorama": 2)", name, key));
    }
    for (const FieldProblem& problem : problemsOf(*field, computed(written))) {
      // The inner fields of what a `$expr` gives have no place of their own.
      FieldPath inner = problem.path;
      while (valueAt(written, inner) == nullptr) inner.pop_back();
      const Reporter::Step inside(reporter_, inner);
      reporter_.report(problem.code == "bad-value" ? Severity::Error : Severity::Warning, problem.code,
                       name + "." + problem.message);
    }
  }
}

Value ValueCheck::computed(Value value) {
  Expressions& expressions = library_.expressions();
  return replaceForms(std::move(value), [&](const Value& form) {
    // An `$expr` passes every check, so one stands in for a value that was reported already.
    if (isParamForm(form) ? document_.file().version > 1
                          : !parametersNamedBy(form, *arguments_.signature).empty())
      return computedValue(expressions, form, arguments_).value_or(Value::Object{{"$expr", ""}});
    const Value* source = form.find("$expr");
    return source != nullptr && expressions.hasEvaluator()
               ? expressions.evaluate(source->asString()).value_or(form)
               : form;
  });
}

}  // namespace diorama
