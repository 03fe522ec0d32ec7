#include "project/pack/computed_paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "compose/overrides/composed_values.hpp"
#include "compose/parameters/binding.hpp"
#include "compose/parameters/expression_names.hpp"
#include "compose/prefab_library.hpp"
#include "core/text.hpp"

namespace diorama {
namespace {

bool mayNameFiles(const FieldSpec& field) {
  return field.file || std::any_of(field.members.begin(), field.members.end(), mayNameFiles);
}

/// The values between which a declaration lets an argument choose; none if they are too many to list.
Value::Array valuesAllowedBy(const FieldInfo& field) {
  constexpr double kWidestRange = 256;
  const FieldOptions& options = field.options;
  Value::Array values;
  if (field.array) return values;
  if (field.type == FieldType::Bool) return {Value(false), Value(true)};
  values.assign(options.choices.begin(), options.choices.end());
  if (!options.min || !options.max || !(*options.max - *options.min <= kWidestRange)) return values;
  const double first = std::ceil(*options.min);
  for (int step = 0; step <= kWidestRange && first + step <= *options.max; ++step)
    values.emplace_back(first + step);
  return values;
}

Value formOfParameter(const std::string& name) { return Value::Object{{"$param", name}}; }

}  // namespace

void ComputedPaths::read(const Document& document) {
  if (document.file().version > 1) {
    readParameters(document);
    for (const Override& override : document.file().choiceOverrides)
      readFields(document, kFileDef, *override.fields);
    for (const DefId def : document.nodesWith(Traits::kRare)) {
      const Fields& node = *document.fields(def);
      readFields(document, def, node);
      if (!node.instance) continue;
      for (const Override& override : node.instance->overrides) readFields(document, def, *override.fields);
    }
  }
  readMain_ = true;
}

void ComputedPaths::readParameters(const Document& document) {
  const std::shared_ptr<const Signature> signature = signatureOf(std::array{&document});
  for (std::size_t index = 0; index < signature->parameters.size(); ++index) {
    const FieldInfo& field = signature->parameters[index].field;
    const Value& written = document.file().params[field.name];
    Parameter& parameter = parameters_[field.name];
    Value::Array values = valuesAllowedBy(field);
    // Without its base, a variant's change to a declaration reads as a plain default.
    const bool amends = document.hasBase() && !written.isNull() && written["type"].isNull();
    if (amends)
      values.insert(values.end(), written["choices"].items().begin(), written["choices"].items().end());
    if (const auto computed = signature->computedDefaults.find(index);
        computed != signature->computedDefaults.end()) {
      addFormula({document.path(), computed->second, nullptr, field.name});
    } else {
      if (!readMain_) parameter.open = values.empty() && !amends && field.type != FieldType::Asset;
      values.push_back(field.defaultValue);
    }
    for (const Value& value : values) {
      parameter.declared.insert(value.text());
      parameter.values.emplace(value.text(), value);
    }
    for (const std::string& former : field.options.was) {
      addFormula({document.path(), formOfParameter(former), nullptr, field.name});
      addFormula({document.path(), formOfParameter(field.name), nullptr, former});
    }
  }
}

void ComputedPaths::readFields(const Document& document, DefId def, const Fields& fields) {
  if (!fields.rare) return;
  for (const Binding& binding : fields.rare->bindings) {
    if (mayNameFiles(*binding.field))
      addFormula({document.path(), binding.value, binding.field}, &document, def);
  }
  for (const NamedMaterial& named : fields.rare->materials) readFields(document, def, *named.fields);
  for (const auto& [name, value] : fields.rare->args.members()) give(name, value, document.path());
}

void ComputedPaths::give(const std::string& name, Value value, const std::string& holder) {
  scopeValue(value, holder, 0);
  if (holdsComputed(value)) return addFormula({holder, std::move(value), nullptr, name});
  std::string text = value.text();
  parameters_[name].values.emplace(std::move(text), std::move(value));
}

void ComputedPaths::addFormula(Formula formula, const Document* document, DefId def) {
  const std::string target =
      formula.field != nullptr ? fmt::format("/{}", formula.field->name.whole) : formula.parameter;
  if (!known_.emplace(formula.holder, target, formula.value.text()).second) return;
  if (document != nullptr) {
    formula.where = document->locate(def, def == kFileDef ? FieldPath{"variants"} : FieldPath{});
  } else {
    parameters_.try_emplace(formula.parameter);
    feeding_.emplace(formula.parameter, formulas_.size());
  }
  formulas_.push_back(std::move(formula));
}

std::vector<std::string> ComputedPaths::namesIn(const Value& value) const {
  std::set<std::string> names;
  walkForms(value, nullptr, [&](const Value& form) {
    if (isParamForm(form)) names.insert(form["$param"].asString());
    for (const ExpressionVariable& variable : variablesIn(form["$expr"].asString()))
      names.insert(variable.name.text);
  });
  std::erase_if(names, [&](const std::string& name) { return !parameters_.contains(name); });
  return {names.begin(), names.end()};
}

std::set<std::string> ComputedPaths::sourcesOf(const Value& value) const {
  std::set<std::string> sources;
  for (std::vector<std::string> pending = namesIn(value); !pending.empty();) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    if (!sources.insert(name).second) continue;
    for (auto [at, end] = feeding_.equal_range(name); at != end; ++at)
      std::ranges::move(namesIn(formulas_[at->second].value), std::back_inserter(pending));
  }
  return sources;
}

void ComputedPaths::find(const Take& take) {
  Value paths;
  for (const Formula& formula : formulas_) {
    if (formula.field != nullptr) paths.push(formula.value);
  }
  const std::set<std::string> needed = sourcesOf(paths);
  // An argument passes through one prefab in each round, and prefabs nest no deeper.
  bool grew = true;
  for (int round = 0; grew && round < kMaxPrefabDepth; ++round) {
    grew = false;
    for (Formula& formula : formulas_) {
      if (formula.field == nullptr && needed.contains(formula.parameter))
        grew = compute(formula, take) || grew;
    }
  }
  for (Formula& formula : formulas_) {
    if (formula.field != nullptr) compute(formula, take);
  }
}

bool ComputedPaths::compute(Formula& formula, const Take& take) {
  const std::vector<std::string> names = namesIn(formula.value);
  std::size_t total = 0;
  std::size_t combinations = 1;
  for (const std::string& name : names) {
    const std::size_t count = parameters_.at(name).values.size();
    total += count;
    combinations = std::min(combinations * count, kMaxConfigurations + 1);
  }
  if (std::exchange(formula.computedFrom, total) == total) return false;
  if (combinations > kMaxConfigurations) {
    formula.problem = fmt::format(
        "the arguments of {} make more than {} combinations, so the pack may lack files; "
        "use a parameter of type asset",
        formula.value.text(), kMaxConfigurations);
    return false;
  }
  auto signature = std::make_shared<Signature>();
  // The results may go to one of these parameters, so the values are listed first.
  std::vector<std::vector<const std::pair<const std::string, Value>*>> choices;
  for (const std::string& name : names) {
    signature->parameters.push_back({.field = {.name = name}});
    choices.emplace_back();
    for (const auto& entry : parameters_.at(name).values) choices.back().push_back(&entry);
  }
  constexpr int kMostFailures = 32;
  int failures = 0;
  bool grew = false;
  for (std::size_t combination = 0; combination < combinations; ++combination) {
    Arguments arguments{signature, {}};
    bool isDeclared = true;
    for (std::size_t i = 0, rest = combination; i < names.size(); rest /= choices[i++].size()) {
      const auto& [text, value] = *choices[i][rest % choices[i].size()];
      arguments.values.push_back(value);
      isDeclared = isDeclared && parameters_.at(names[i]).declared.contains(text);
    }
    Result<Value> result = formula.field != nullptr ? boundValue(expressions_, {formula.field, formula.value},
                                                                 arguments, formula.holder)
                                                    : computedValue(expressions_, formula.value, arguments);
    if (result) {
      grew = takeResult(formula, std::move(*result), isDeclared, take) || grew;
    } else if (const Diagnostic& cause = result.error().first(); cause.code == "unsupported") {
      formula.problem = fmt::format(
          "{} cannot be computed without Lua, so the pack may lack files; give "
          "PackOptions::world the world of a Game that runs scripts",
          formula.value.text());
    } else if (cause.code == "script") {
      // Each run of one that never ends takes all the time that it is allowed.
      const bool givesUp = ++failures > kMostFailures;
      if (isDeclared || givesUp) formula.problem = cause.message + ", so the pack may lack files; correct it";
      if (givesUp) break;
    }
  }
  return grew;
}

bool ComputedPaths::takeResult(Formula& formula, Value result, bool isDeclared, const Take& take) {
  if (formula.field == nullptr) {
    constexpr std::size_t kLongestText = 4096;
    std::string text = result.text();
    return text.size() <= kLongestText &&
           parameters_.at(formula.parameter).values.emplace(std::move(text), std::move(result)).second;
  }
  visitLinks(result, *formula.field, kFormatVersion, [&](const Link& link, const Value& written) {
    const std::string& path = written.asString();
    if (!link.file || path.empty() || (link.field != nullptr && !link.field->namesFile(path))) return;
    if (!take(formula.holder, path, *link.file) && isDeclared && formula.problem.empty()) {
      formula.problem =
          fmt::format("{} may be {}, but there is no such file to pack; add it, or take that choice out",
                      quote(formula.field->name.whole), quote(path));
    }
  });
  return false;
}

Diagnostics ComputedPaths::warnings() const {
  Diagnostics warnings;
  for (const Formula& formula : formulas_) {
    if (formula.field == nullptr) continue;
    std::string problem = formula.problem;
    for (const std::string& name : sourcesOf(formula.value)) {
      for (auto [at, end] = feeding_.equal_range(name); at != end && problem.empty(); ++at)
        problem = formulas_[at->second].problem;
      if (!problem.empty() || !parameters_.at(name).open || !formula.field->file) continue;
      problem = fmt::format(
          R"({} depends on the parameter {}, so the pack has only the files for its default and )"
          R"(for the arguments in the scenes; list its values in "choices", or give it the type asset)",
          quote(formula.field->name.whole), quote(name));
    }
    if (!problem.empty())
      warnings.push_back({Severity::Warning, "computed-path", formula.where, std::move(problem)});
  }
  return warnings;
}

}  // namespace diorama
