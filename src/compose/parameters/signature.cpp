#include "compose/parameters/signature.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "assets/model.hpp"
#include "compose/overrides/composed_values.hpp"
#include "compose/parameters/binding.hpp"
#include "compose/parameters/free_names.hpp"
#include "core/text.hpp"
#include "document/format/declarations.hpp"

namespace diorama {
namespace {

/// Merges the declarations of a base and its variants, from the base outwards.
class SignatureBuilder {
 public:
  void add(const Document& document, std::vector<DeclarationProblem>* problems) {
    const FileFields& file = document.file();
    const auto setNamed = [&](const std::string& name) {
      const auto found = std::ranges::find(file.variants, name, &VariantSet::name);
      return found != file.variants.end() ? &*found : nullptr;
    };
    for (const VariantSet& set : file.variants) {
      if (swapsBase(file, set)) takeDefaultFrom(set);
    }
    for (const auto& [name, written] : file.params.members()) {
      if (const VariantSet* set = setNamed(name)) addChoices(*set);
      const Result<> declared = declare(name, written, document.path());
      if (!declared && problems != nullptr) problems->push_back({name, declared.error().first().message});
    }
    for (const VariantSet& set : file.variants) addChoices(set);
    const DefId root = document.root();
    if (!document.hasBase() || !document.fields(root)->rare) return;
    for (const auto& [name, written] : document.fields(root)->rare->args.members())
      preset(name, written, document.path());
  }

  void add(const Model& model) { (void)declare(kModelVariant, variantDeclarationOf(model), ""); }

  std::shared_ptr<const Signature> finish() && {
    return std::make_shared<const Signature>(std::move(signature_));
  }

 private:
  std::size_t indexFor(const std::string& name) {
    if (const std::optional<std::size_t> known = signature_.indexOf(name)) return *known;
    signature_.parameters.push_back({.field = {.name = name}});
    declarations_.emplace_back();
    return declarations_.size() - 1;
  }

  void addChoices(const VariantSet& set) {
    const std::size_t index = indexFor(set.name);
    PrefabParameter& parameter = signature_.parameters[index];
    if (!std::exchange(parameter.isVariantSet, true)) {
      parameter.field = {parameter.field.name, FieldType::String, false, set.choices[0].name};
      declarations_[index] = Value::Object{{"type", "string"}};
      signature_.computedDefaults.erase(index);
    }
    std::vector<std::string>& choices = parameter.field.options.choices;
    for (const VariantChoice& choice : set.choices) {
      // A variant may still extend a choice under the name that it had in the base.
      const bool isFormer = signature_.formerChoices.contains({index, choice.name});
      if (!isFormer && std::ranges::count(choices, choice.name) == 0) choices.push_back(choice.name);
    }
    for (const VariantChoice& choice : set.choices) {
      for (const std::string& former : choice.was) {
        if (std::ranges::count(choices, former) == 0) signature_.formerChoices[{index, former}] = choice.name;
      }
    }
  }

  static bool swapsBase(const FileFields& file, const VariantSet& set) {
    return std::ranges::any_of(set.choices, [&](const VariantChoice& choice) {
      return std::ranges::any_of(
          std::span(file.choiceOverrides).subspan(choice.begin, choice.end - choice.begin),
          [](const Override& each) { return each.address == kRootKey && each.fields->instance; });
    });
  }

  /// A set that chooses the base cannot take its default from that base.
  void takeDefaultFrom(const VariantSet& set) {
    addChoices(set);
    const std::size_t index = indexFor(set.name);
    const Value first = set.choices[0].name;
    signature_.parameters[index].field.defaultValue = signature_.accept(index, first).value_or(first);
    signature_.computedDefaults.erase(index);
  }

  /// What a file writes for a parameter, as an object of the keys of a declaration.
  static Value declarationOf(const Value& written, const PrefabParameter& known, bool isInherited) {
    const bool amends = isInherited && known.field.type != FieldType::Any && isMergeable(written);
    return isDeclaration(written) || amends ? written : Value::Object{{"default", written}};
  }

  Result<> declare(const std::string& name, const Value& written, const std::string& path) {
    if (declarations_.size() >= kMaxParameters && !signature_.indexOf(name))
      return fail("limit", fmt::format("a file has at most {} parameters", kMaxParameters));
    // A name that this file declares is its own, even if a parameter beside it once had that name.
    const std::optional<std::size_t> known = signature_.indexOf(name);
    if (known && signature_.parameters[*known].field.name != name && declaredIn_[*known] == path)
      std::erase(signature_.parameters[*known].field.options.was, name);
    const std::size_t index = indexFor(name);
    PrefabParameter& parameter = signature_.parameters[index];
    const Value own = declarationOf(written, parameter, !declarations_[index].isNull());
    Value merged = declarations_[index];
    for (const auto& [key, value] : own.members()) merged.set(key, value);
    declaredIn_[index] = path;

    Value given = own.find("default") != nullptr ? own["default"] : parameter.field.defaultValue;
    const bool computed = holdsComputed(given);
    if (own.find("default") != nullptr) scopeValue(given, path, 0);
    if (parameter.isVariantSet) {
      const std::vector<std::string>& choices = parameter.field.options.choices;
      merged.set("choices", Value::Array(choices.begin(), choices.end()));
      given = signature_.accept(index, given).value_or(given);
    }
    merged.set("default", computed ? Value() : given);
    const Value& sample = merged["array"].asBool() ? given[std::size_t{0}] : given;
    if (merged["type"].isNull() && isDataForm(sample) && !computed)
      merged.set("type", sample.find("$ref") != nullptr ? "ref" : "asset");

    Result<FieldInfo> field = declaredField(parameter.field.name, merged, "doc");
    if (field && !merged["doc"].isNull() && !merged["doc"].isString())
      field = fail("bad-value", "doc must be a string");
    if (field && parameter.isVariantSet && (field->type != FieldType::String || field->array))
      field =
          fail("bad-value", "it is a variant set, whose value is the name of a choice; take its type out");
    if (!field) {
      if (declarations_[index].isNull() && !computed) parameter.field.defaultValue = given;
      return fail(field.error());
    }
    parameter.field = std::move(*field);
    parameter.doc = merged["doc"].asString();
    merged.set("type", declaredTypeName(parameter.field.type));
    declarations_[index] = std::move(merged);
    if (own.find("default") != nullptr) signature_.computedDefaults.erase(index);
    if (computed) signature_.computedDefaults[index] = std::move(given);
    return {};
  }

  /// An argument that a variant's root gives its base is a default to the variant's instances.
  void preset(const std::string& name, Value value, const std::string& path) {
    const std::optional<std::size_t> index = signature_.indexOf(name);
    if (!index) return;
    scopeValue(value, path, 0);
    if (holdsComputed(value)) {
      signature_.computedDefaults[*index] = std::move(value);
    } else if (Result<Value> accepted = signature_.accept(*index, std::move(value))) {
      signature_.parameters[*index].field.defaultValue = std::move(*accepted);
      signature_.computedDefaults.erase(*index);
    }
  }

  Signature signature_;
  /// By index: the keys that the files have declared so far; null before any has.
  std::vector<Value> declarations_;
  std::map<std::size_t, std::string> declaredIn_;
};

/// `waiting` are the defaults that are being computed, each for the one before it. The last names `index`.
void noteCircle(Expressions& expressions, const Signature& signature, std::span<const std::size_t> waiting,
                std::size_t index) {
  const auto start = std::ranges::find(waiting, index);
  // One that names itself means the default that it inherits.
  if (waiting.end() - start < 2) return;
  std::string chain;
  for (auto step = start; step != waiting.end(); ++step) {
    const std::size_t next = step + 1 != waiting.end() ? step[1] : index;
    const auto isNext = [&](const std::string& name) { return signature.indexOf(name) == next; };
    if (std::ranges::none_of(freeNamesIn(signature.computedDefaults.at(*step)), isNext)) return;
    chain += signature.parameters[*step].field.name + " -> ";
  }
  expressions.noteFailure(
      {Severity::Error,
       "bad-value",
       {},
       fmt::format("these defaults depend on each other: {}{}; give one of them a plain value", chain,
                   signature.parameters[index].field.name)});
}

/// Computes the defaults that depend on other parameters, each after those that it names.
void computeDefault(Expressions& expressions, Arguments& arguments, std::vector<bool>& settled,
                    std::vector<std::size_t>& waiting, std::size_t index) {
  const Signature& signature = *arguments.signature;
  const auto written = signature.computedDefaults.find(index);
  if (written == signature.computedDefaults.end()) return;
  if (settled[index]) return noteCircle(expressions, signature, waiting, index);
  settled[index] = true;
  waiting.push_back(index);
  for (const std::size_t named : parametersNamedBy(written->second, signature))
    computeDefault(expressions, arguments, settled, waiting, named);
  waiting.pop_back();
  Result<Value> value =
      computedValue(expressions, written->second, arguments).and_then([&](Value&& computed) {
        return signature.accept(index, std::move(computed));
      });
  if (value) {
    arguments.values[index] = std::move(*value);
  } else {
    expressions.noteFailure(value.error().first());
  }
}

}  // namespace

std::optional<std::size_t> Signature::indexOf(std::string_view name) const {
  auto found = std::ranges::find(
      parameters, name, [](const PrefabParameter& each) -> const std::string& { return each.field.name; });
  if (found == parameters.end()) {
    found = std::ranges::find_if(parameters, [&](const PrefabParameter& each) {
      return std::ranges::count(each.field.options.was, name) > 0;
    });
  }
  return found != parameters.end() ? std::optional<std::size_t>(found - parameters.begin()) : std::nullopt;
}

Result<Value> Signature::accept(std::size_t index, Value value) const {
  if (parameters[index].isVariantSet && value.isString()) {
    if (const auto renamed = formerChoices.find({index, value.asString()}); renamed != formerChoices.end())
      value = renamed->second;
  }
  return parameters[index].field.check(value).map([&] { return std::move(value); });
}

std::string Signature::adviceFor(std::string_view unknown) const {
  std::vector<std::string_view> names;
  names.reserve(parameters.size());
  for (const PrefabParameter& parameter : parameters) names.push_back(parameter.field.name);
  return didYouMeanOrList(unknown, names, R"(; declare it in that file's "params")");
}

std::shared_ptr<const Signature> signatureOf(std::span<const Document* const> files,
                                             std::vector<DeclarationProblem>* problems, const Model* model) {
  const auto declaresAny = [](const Document* file) {
    return file->file().params.size() > 0 || !file->file().variants.empty();
  };
  const bool hasVariants = model != nullptr && !model->variants.empty();
  if (!hasVariants && std::ranges::none_of(files, declaresAny)) return noArguments()->signature;
  SignatureBuilder builder;
  if (hasVariants) builder.add(*model);
  for (const Document* file : files | std::views::reverse)
    builder.add(*file, file == files[0] ? problems : nullptr);
  return std::move(builder).finish();
}

const Value* Arguments::find(std::string_view name) const {
  const std::optional<std::size_t> index = signature->indexOf(name);
  return index ? &values[*index] : nullptr;
}

const SharedArguments& noArguments() {
  static const SharedArguments kNone =
      std::make_shared<const Arguments>(Arguments{std::make_shared<const Signature>()});
  return kNone;
}

SharedArguments resolveArguments(Expressions& expressions, const std::shared_ptr<const Signature>& signature,
                                 const Value& given, Checked checked) {
  if (signature->parameters.empty()) return noArguments();
  auto arguments = std::make_shared<Arguments>(Arguments{signature});
  arguments->values.reserve(signature->parameters.size());
  for (const PrefabParameter& parameter : signature->parameters)
    arguments->values.push_back(parameter.field.defaultValue);
  std::vector<bool> settled(signature->computedDefaults.empty() ? 0 : signature->parameters.size());
  for (const auto& [name, value] : given.members()) {
    const std::optional<std::size_t> index = signature->indexOf(name);
    if (!index) continue;
    Result<Value> accepted = checked == Checked::Yes ? value : signature->accept(*index, value);
    if (!accepted) expressions.noteFailure(accepted.error().first());
    if (!settled.empty()) settled[*index] = accepted.has_value();
    arguments->values[*index] =
        std::move(accepted).value_or(signature->parameters[*index].field.defaultValue);
  }
  std::vector<std::size_t> waiting;
  for (const auto& entry : signature->computedDefaults)
    computeDefault(expressions, *arguments, settled, waiting, entry.first);
  return arguments;
}

}  // namespace diorama
