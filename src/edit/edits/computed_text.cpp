#include "edit/edits/computed_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "assets/project/lua_strings.hpp"
#include "compose/parameters/expression_names.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/declarations.hpp"
#include "document/splice/layout.hpp"

namespace diorama {
namespace {

void listComputed(const Value& object, FieldList rows, FieldPath& at, std::vector<ComputedPlace>& into) {
  for (const auto& [key, value] : object.members()) {
    const FieldSpec* const field = rows.find(key);
    if (field == nullptr) continue;
    at.push_back(key);
    if (isComputed(*field, value)) {
      into.push_back({at, field, value});
    } else if (field->syntax == Syntax::Object) {
      listComputed(value, field->members, at, into);
    } else if (field->syntax == Syntax::Materials) {
      const FieldSpec& material = *findField("material");
      for (const auto& [name, keys] : value.members()) {
        at.push_back(name);
        if (isComputed(material, keys)) into.push_back({at, &material, keys});
        listComputed(keys, material.members, at, into);
        at.pop_back();
      }
    } else if (field->syntax == Syntax::Overrides) {
      for (const auto& [address, fields] : value.members()) {
        at.push_back(address);
        listComputed(fields, rows, at, into);
        at.pop_back();
      }
    } else if (field->syntax != Syntax::Nodes) {
      walkForms(value, &at, [&](const Value& form) {
        if (holdsComputed(form)) into.push_back({at, nullptr, form});
      });
    }
    at.pop_back();
  }
}

bool isWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

bool isLuaName(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::ranges::all_of(text, isWordCharacter);
}

std::string luaString(std::string_view text) {
  std::string literal = "'";
  for (const char c : text) {
    const bool isPlain = static_cast<unsigned char>(c) >= ' ' && c != '\'' && c != '\\';
    literal += isPlain ? std::string(1, c) : fmt::format("\\{:03}", static_cast<int>(c));
  }
  return literal + "'";
}

/// The source of an `$expr`, spelt so that more Lua can follow it.
std::string embeddableLua(std::string source) {
  if (const std::vector<LuaToken> tokens = luaTokens(source); !tokens.empty() && tokens.back().is(";"))
    source.erase(tokens.back().offset, 1);
  if (source.find("--") != std::string::npos) source += '\n';
  return source;
}

/// Lua for a value, which may be computed; nothing for a reference or an asset.
std::optional<std::string> luaFor(const Value& value) {
  if (isParamForm(value)) {
    const std::string& name = value["$param"].asString();
    return isLuaName(name) ? std::optional(name) : std::nullopt;
  }
  if (isDataForm(value))
    return holdsComputed(value) ? std::optional(embeddableLua(value["$expr"].asString())) : std::nullopt;
  if (value.isNull()) return "nil";
  if (value.isString()) return luaString(value.asString());
  if (const auto whole = value.asInteger<std::int64_t>()) return std::to_string(*whole);
  if (!value.isArray() && !value.isObject()) return value.text();
  std::string table;
  for (std::size_t i = 0; i < value.size(); ++i) {
    const std::optional<std::string> item = luaFor(value.isArray() ? value[i] : value.members()[i].second);
    if (!item) return std::nullopt;
    if (i > 0) table += ", ";
    if (value.isObject()) table += fmt::format("[{}] = ", luaString(value.members()[i].first));
    table += *item;
  }
  return "{" + table + "}";
}

using LuaByName = std::map<std::string, std::string, std::less<>>;

std::string withVariablesAs(std::string_view source, const LuaByName& names) {
  // A function may bind the names again, and a comment or a long string may hold anything.
  const auto holds = [&](std::string_view text) { return source.find(text) != std::string_view::npos; };
  if (holds("function") || holds("--") || holds("[[") || holds("[=")) {
    std::string parameters;
    std::string arguments;
    for (const auto& [name, lua] : names) {
      parameters += (parameters.empty() ? "" : ", ") + name;
      arguments += (arguments.empty() ? "" : ", ") + lua;
    }
    return fmt::format("(function({}) return {}\nend)({})", parameters, source, arguments);
  }
  std::string result;
  std::size_t copied = 0;
  for (const ExpressionVariable& variable : variablesIn(source)) {
    const auto name = names.find(variable.name.text);
    if (name == names.end()) continue;
    const bool isAtom = std::ranges::all_of(name->second, isWordCharacter) && !holds("..");
    result += source.substr(copied, variable.name.offset - copied);
    result += isAtom || isLuaName(name->second) ? name->second : "(" + name->second + ")";
    copied = variable.name.offset + variable.name.text.size();
  }
  result += source.substr(copied);
  return result;
}

Result<Value> expressionWith(const Value& form, const Signature& signature, std::span<const Value> written) {
  const std::string& source = form["$expr"].asString();
  LuaByName names;
  for (const std::size_t index : parametersNamedBy(form, signature)) {
    const FieldInfo& parameter = signature.parameters[index].field;
    const std::optional<std::string> lua = luaFor(written[index]);
    if (!lua) {
      return fail("bad-edit", fmt::format("no `$expr` can spell {}, the value of {} in {}",
                                          written[index].text(), quote(parameter.name), quote(source)));
    }
    for (const std::string& name : joined({parameter.name}, parameter.options.was)) {
      if (name != *lua && signature.indexOf(name) == index && source.find(name) != std::string::npos)
        names[name] = *lua;
    }
  }
  return names.empty() ? form : Value::Object{{"$expr", withVariablesAs(source, names)}};
}

/// A default as the file `outer` would write it.
Value defaultIn(const Document& outer, Value value, const MentionVisitor& fromPrefab) {
  walkForms(value, nullptr, [&](Value& form) {
    if (const Value* file = form.find("$file")) {
      form = Value::Object{{"$asset", pathFrom(outer.path(), file->asString())}};
    } else if (const Value* ref = form.find("$ref")) {
      std::string address = ref->asString();
      if (fromPrefab) fromPrefab(Mention::Ref, {}, address);
      form = Value::Object{{"$ref", address}};
    }
  });
  return value;
}

/// A built-in field takes the path of an asset.
Value withPathsOfAssets(Value value) {
  return replaceForms(std::move(value),
                      [](const Value& form) { return form.find("$asset") ? form["$asset"] : form; });
}

bool lacksLua(const Result<Value>& result) { return !result && result.error().first().code == "unsupported"; }

}  // namespace

std::vector<ComputedPlace> computedPlacesIn(const Value& node) {
  std::vector<ComputedPlace> places;
  FieldPath at;
  listComputed(node, nodeFieldTable(), at, places);
  return places;
}

Result<> rewriteComputed(Value& node, const ComputedRewrite& rewrite) {
  for (const ComputedPlace& place : computedPlacesIn(node)) {
    Result<Value> value = rewrite(place);
    if (!value) return fail(std::move(value.error()));
    // These are parts of `node`, which is not const.
    if (place.field == nullptr || !value->isNull()) {
      const_cast<Value&>(*valueAt(node, place.at)) = std::move(*value);
    } else if (place.field->syntax == Syntax::Object) {
      const_cast<Value&>(*valueAt(node, place.at)) = Value::Object{};
    } else {
      const_cast<Value&>(*valueAt(node, std::span(place.at).first(place.at.size() - 1)))
          .erase(place.at.back());
    }
  }
  return {};
}

std::set<std::size_t> parametersUsedIn(const Document& document, const Signature& signature) {
  std::set<std::size_t> used;
  if (signature.parameters.empty() || document.file().version < 2) return used;
  std::vector<DefId> nodes = document.nodesWith(Traits::kRare);
  nodes.push_back(kFileDef);
  for (const DefId def : nodes) {
    for (const std::size_t index : parametersNamedBy(document.value(def), signature)) used.insert(index);
  }
  return used;
}

Result<Value> withParametersAs(Value value, const Signature& signature, std::span<const Value> written) {
  std::optional<Error> failure;
  walkForms(value, nullptr, [&](Value& form) {
    if (isParamForm(form)) {
      if (const auto index = signature.indexOf(form["$param"].asString())) form = written[*index];
    } else if (holdsComputed(form)) {
      Result<Value> expression = expressionWith(form, signature, written);
      if (expression) form = std::move(*expression);
      if (!expression) failure = std::move(expression.error());
    }
  });
  if (failure) return fail(std::move(*failure));
  return value;
}

Value declarationWithDefault(const PrefabParameter& parameter, Value value) {
  const FieldInfo& field = parameter.field;
  const FieldOptions& options = field.options;
  Value declaration = Value::Object{{"type", declaredTypeName(field.type)}, {"default", value}};
  if (field.array) declaration.set("array", true);
  if (options.min) declaration.set("min", *options.min);
  if (options.max) declaration.set("max", *options.max);
  if (!options.choices.empty())
    declaration.set("choices", Value::Array(options.choices.begin(), options.choices.end()));
  if (!options.was.empty()) declaration.set("was", Value::Array(options.was.begin(), options.was.end()));
  if (!parameter.doc.empty()) declaration.set("doc", parameter.doc);
  if (value.isNull()) declaration.erase("default");
  if (value.isNull() || value.isObject() || declaration.size() > 2) return declaration;
  const Result<FieldInfo> plain = declaredField(field.name, value, "doc");
  return plain && plain->type == field.type ? std::move(value) : std::move(declaration);
}

ArgumentText::ArgumentText(const FileView& view)
    : expressions_(&view.library().expressions()),
      outerVersion_(view.document().file().version),
      values_(*view.library().standard(view.file()).arguments) {
  for (Value& each : values_.values) each = defaultIn(view.document(), std::move(each), {});
  for (const PrefabParameter& parameter : signature().parameters)
    written_.push_back(paramForm(parameter.field.name));
}

ArgumentText::ArgumentText(const FileView& outer, const Signature& signature, const Value& args,
                           const MentionVisitor& fromPrefab)
    : expressions_(&outer.library().expressions()), outerVersion_(outer.document().file().version) {
  const auto own = std::make_shared<Signature>(signature);
  for (PrefabParameter& parameter : own->parameters)
    parameter.field.defaultValue = defaultIn(outer.document(), parameter.field.defaultValue, fromPrefab);
  for (auto& [index, computed] : own->computedDefaults)
    computed = defaultIn(outer.document(), computed, fromPrefab);

  const Arguments around = ArgumentText(outer).values_;
  Value given = Value::Object{};
  std::map<std::size_t, Value> following;
  std::vector<bool> settled(own->parameters.size());
  for (const auto& [name, text] : args.members()) {
    const std::optional<std::size_t> index = own->indexOf(name);
    if (!index) continue;
    const Result<Value> result = computedValue(*expressions_, text, around);
    given.set(name, result.value_or(Value()));
    settled[*index] = lacksLua(result) || own->accept(*index, given[name]);
    following.erase(*index);
    if (settled[*index] && holdsComputed(text)) following[*index] = text;
  }
  Diagnostics reportedByComposition;
  const Expressions::Listener quiet(*expressions_, reportedByComposition);
  values_ = *resolveArguments(*expressions_, own, given);
  written_ = values_.values;
  for (auto& [index, text] : following) written_[index] = std::move(text);
  for (const auto& computed : own->computedDefaults) carryDefault(computed.first, settled);
}

void ArgumentText::carryDefault(std::size_t index, std::vector<bool>& settled) {
  const auto computed = signature().computedDefaults.find(index);
  if (settled[index] || computed == signature().computedDefaults.end()) return;
  settled[index] = true;
  bool follows = !expressions_->hasEvaluator();
  for (const std::size_t named : parametersNamedBy(computed->second, signature())) {
    carryDefault(named, settled);
    follows = follows || holdsComputed(written_[named]) || unwritable_.contains(named);
  }
  if (!follows) return;
  if (Result<Value> text = carried(computed->second)) {
    written_[index] = std::move(*text);
  } else {
    unwritable_.insert(index);
  }
}

Result<Value> ArgumentText::written(std::size_t index) const {
  if (!unwritable_.contains(index)) return written_[index];
  return fail("bad-edit", fmt::format("the default of {} is computed from a reference or an asset",
                                      quote(signature().parameters[index].field.name)));
}

Result<Value> ArgumentText::carried(const Value& computed) const {
  for (const std::size_t index : parametersNamedBy(computed, signature())) {
    if (unwritable_.contains(index)) return written(index);
  }
  return withParametersAs(computed, signature(), written_);
}

Result<Value> ArgumentText::valueOf(const ComputedPlace& place, const MentionVisitor& fromWriter) const {
  return computedValue(*expressions_, place.value, values_).map([&](Value&& result) {
    if (place.field == nullptr) return std::move(result);
    const FieldPath path = splitField(place.field->name.whole);
    Value node = nestedIn(path, std::move(result));
    visitAllMentions(node, fromWriter);
    return withPathsOfAssets(*valueAt(node, path));
  });
}

Result<Value> ArgumentText::respelt(const ComputedPlace& place, const MentionVisitor& fromWriter) const {
  const std::vector<std::size_t> named = parametersNamedBy(place.value, signature());
  // An `$expr` that names no parameter means the same in any file that can hold it.
  if (named.empty() && place.field == nullptr && !isParamForm(place.value)) return place.value;
  bool respellsText = false;
  Result<Value> result = valueOf(place, [&](Mention kind, const FieldPath& at, std::string& text) {
    const std::string before = text;
    fromWriter(kind, at, text);
    respellsText = respellsText || text != before;
  });
  const bool follows = std::ranges::any_of(named, [&](std::size_t index) {
    return holdsComputed(written_[index]) || unwritable_.contains(index);
  });
  if (follows && respellsText) {
    return fail("bad-edit",
                fmt::format("{} gives a path or an address as a string, which would mean something else in "
                            "the other file",
                            place.value.text()));
  }
  const bool staysComputed = follows || (named.empty() && outerVersion_ > 1 && !respellsText);
  if (!lacksLua(result) && (!result || !staysComputed)) return result;
  return carried(place.value).map([&](Value&& text) {
    return place.field != nullptr && !holdsComputed(text) ? withPathsOfAssets(std::move(text))
                                                          : std::move(text);
  });
}

}  // namespace diorama
