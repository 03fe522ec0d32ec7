/// Reads the `fields` of a component type.
#include <fmt/core.h>

#include <cctype>
#include <map>

#include "core/text.hpp"
#include "document/format/declarations.hpp"
#include "script/bindings/bindings.hpp"

namespace diorama::lua {
namespace {

FieldInfo declaredScriptField(const std::string& name, const Value& written) {
  if (name == "node") throw ScriptError("self.node is the component's node; give the field another name");
  Result<FieldInfo> field = declaredField(name, written, "transient");
  if (!field) throw ScriptError(field.error().first().message);
  field->options.transient = isDeclaration(written) && written["transient"].asBool();
  return std::move(*field);
}

/// Where `name =` first stands after `fields`. A Lua table forgets the order of its keys.
std::size_t placeInText(std::string_view name, std::string_view text) {
  for (std::size_t at = text.find(name, text.find("fields")); at != std::string_view::npos;
       at = text.find(name, at + 1)) {
    const std::size_t next = text.find_first_not_of(" \t", at + name.size());
    const bool startsWord = at == 0 || std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0;
    if (startsWord && next != std::string_view::npos && text[next] == '=') return at;
  }
  return text.size();
}

}  // namespace

std::vector<FieldInfo> declaredFields(const Value& fields, std::string_view text) {
  if (!fields.isObject() && !fields.isNull() && fields != Value(Value::Array{})) {
    throw ScriptError("fields must give each name a default, such as { speed = 90 }");
  }
  if (fields.size() > 1000) throw ScriptError("a type has at most 1000 fields");
  std::multimap<std::size_t, FieldInfo> byPlace;
  for (const auto& [name, declaration] : fields.members()) {
    try {
      byPlace.emplace(placeInText(name, text), declaredScriptField(name, declaration));
    } catch (const ScriptError& error) {
      throw ScriptError(fmt::format("the field {}: {}", quote(name), error.what()));
    }
  }
  std::vector<FieldInfo> ordered;
  ordered.reserve(byPlace.size());
  for (auto& [place, field] : byPlace) ordered.push_back(std::move(field));
  return ordered;
}

}  // namespace diorama::lua
