#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <diorama/edit.hpp>

#include "core/text.hpp"

namespace diorama {
namespace {

struct OpGrammar {
  std::string_view name;
  std::vector<std::string_view> required;
  std::vector<std::string_view> optional;
};

/// The grammar of each op, indexed by Edit::Op.
const std::array<OpGrammar, 11>& opGrammars() {
  static const std::array<OpGrammar, 11> kGrammars{{
      {"set", {"address", "field", "value"}, {"file"}},
      {"unset", {"address", "field"}, {"file"}},
      {"add", {}, {"key", "node", "text", "parent", "index", "file"}},
      {"remove", {"address"}, {"file"}},
      {"duplicate", {"address"}, {"key", "file"}},
      {"move", {"address"}, {"parent", "index", "keepWorld", "file"}},
      {"rename", {"key", "to"}, {"file"}},
      {"replace", {"address", "node"}, {"file"}},
      {"paste", {"text"}, {"parent", "index", "file"}},
      {"undo", {}, {"file"}},
      {"redo", {}, {"file"}},
  }};
  return kGrammars;
}

std::string Edit::* textArgument(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, std::string Edit::*>, 7> kArguments{{
      {"address", &Edit::address},
      {"field", &Edit::field},
      {"key", &Edit::key},
      {"to", &Edit::to},
      {"text", &Edit::text},
      {"parent", &Edit::parent},
      {"file", &Edit::file},
  }};
  const auto* found = std::ranges::find(kArguments, name, [](const auto& entry) { return entry.first; });
  return found != kArguments.end() ? found->second : nullptr;
}

Result<> readArgument(Edit& edit, std::string_view name, const Value& value) {
  const auto wrong = [&](std::string_view kind) {
    return fail("bad-edit",
                fmt::format("{} must be {}, not {}", quote(name), kind, value.text().substr(0, 60)));
  };
  if (const auto member = textArgument(name)) {
    if (!value.isString()) return wrong("a string");
    edit.*member = value.asString();
  } else if (name == "index") {
    const double index = value.asNumber(-1);
    if (!(index >= 0) || index != std::floor(index)) return wrong("a whole number from 0");
    edit.index = static_cast<std::size_t>(std::min(index, 1e15));
  } else if (name == "keepWorld") {
    if (!value.isBool()) return wrong("true or false");
    edit.keepWorld = value.asBool();
  } else {
    if (name == "node" && !value.isObject()) return wrong("an object");
    edit.value = value;
  }
  return {};
}

/// The value of one of an edit's arguments; null for an optional one that is not given.
Value writeArgument(const Edit& edit, std::string_view name) {
  if (const auto member = textArgument(name)) return (edit.*member).empty() ? Value() : Value(edit.*member);
  if (name == "index") return edit.index ? Value(*edit.index) : Value();
  if (name == "keepWorld") return edit.keepWorld ? Value(true) : Value();
  return edit.value;
}

Result<Edit::Op> opNamed(const Value& name) {
  std::vector<std::string_view> names;
  for (const OpGrammar& grammar : opGrammars()) names.push_back(grammar.name);
  const auto found = std::ranges::find(names, name.asString());
  if (found != names.end()) return static_cast<Edit::Op>(found - names.begin());
  if (!name.isString())
    return fail("bad-edit", R"(an op is an object such as {"op": "remove", "address": "lamp1"})");
  return fail("bad-edit", "there is no op " + quote(name.asString()) + didYouMean(name.asString(), names));
}

}  // namespace

Edit Edit::set(std::string address, std::string field, Value value) {
  return {.op = Op::Set, .address = std::move(address), .field = std::move(field), .value = std::move(value)};
}

Edit Edit::unset(std::string address, std::string field) {
  return {.op = Op::Unset, .address = std::move(address), .field = std::move(field)};
}

Edit Edit::add(std::string key, Value node, std::string parent, std::optional<std::size_t> index) {
  return {.op = Op::Add,
          .key = std::move(key),
          .value = std::move(node),
          .parent = std::move(parent),
          .index = index};
}

Edit Edit::remove(std::string address) { return {.op = Op::Remove, .address = std::move(address)}; }

Edit Edit::duplicate(std::string address, std::string key) {
  return {.op = Op::Duplicate, .address = std::move(address), .key = std::move(key)};
}

Edit Edit::move(std::string address, std::string parent, std::optional<std::size_t> index, bool keepWorld) {
  return {.op = Op::Move,
          .address = std::move(address),
          .parent = std::move(parent),
          .index = index,
          .keepWorld = keepWorld};
}

Edit Edit::rename(std::string key, std::string to) {
  return {.op = Op::Rename, .key = std::move(key), .to = std::move(to)};
}

Edit Edit::replace(std::string address, Value node) {
  return {.op = Op::Replace, .address = std::move(address), .value = std::move(node)};
}

Edit Edit::paste(std::string text, std::string parent, std::optional<std::size_t> index) {
  return {.op = Op::Paste, .text = std::move(text), .parent = std::move(parent), .index = index};
}

Edit Edit::undo() { return {.op = Op::Undo}; }
Edit Edit::redo() { return {.op = Op::Redo}; }

Edit Edit::in(std::string prefab) const {
  Edit edit = *this;
  edit.file = std::move(prefab);
  return edit;
}

Result<Edit> Edit::fromJson(const Value& json) {
  const Result<Op> op = opNamed(json["op"]);
  if (!op) return fail(op.error());
  const OpGrammar& grammar = opGrammars().at(static_cast<std::size_t>(*op));
  std::vector<std::string_view> known = grammar.required;
  known.insert(known.end(), grammar.optional.begin(), grammar.optional.end());

  Edit edit{.op = *op};
  for (const auto& [name, value] : json.members()) {
    if (name == "op") continue;
    if (std::ranges::count(known, name) == 0) {
      return fail("bad-edit",
                  fmt::format("{} takes no {}{}", grammar.name, quote(name), didYouMean(name, known)));
    }
    if (value.isNull() && std::ranges::count(grammar.optional, name) > 0) continue;
    if (Result<> read = readArgument(edit, name, value); !read) return fail(read.error());
  }
  for (const std::string_view name : grammar.required) {
    if (json.find(name) == nullptr)
      return fail("bad-edit", fmt::format("{} needs {}", grammar.name, quote(name)));
  }
  if (*op == Op::Add && edit.value.isNull() && edit.text.empty())
    return fail("bad-edit", R"(add needs "node")");
  return edit;
}

Value Edit::toJson() const {
  const OpGrammar& grammar = opGrammars().at(static_cast<std::size_t>(op));
  Value json = Value::Object{{"op", grammar.name}};
  for (const std::string_view name : grammar.required) {
    const auto member = textArgument(name);
    json.set(name, member != nullptr ? Value(this->*member) : value);
  }
  for (const std::string_view name : grammar.optional) {
    if (Value argument = writeArgument(*this, name); !argument.isNull()) json.set(name, std::move(argument));
  }
  return json;
}

std::string Edit::label() const {
  std::string words(opGrammars().at(static_cast<std::size_t>(op)).name);
  words[0] = static_cast<char>(words[0] - 'a' + 'A');
  if (!field.empty()) words += " " + field + (address == "/" ? "" : " of");
  const std::string& subject = address.empty() ? key : address;
  if (!subject.empty() && subject != "/") words += " " + subject;
  if (op == Op::Rename) words += " to " + to;
  return file.empty() ? words : words + " in " + file;
}

}  // namespace diorama
