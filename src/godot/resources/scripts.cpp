#include "godot/resources/scripts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "godot/read/text_values.hpp"
#include "godot/values.hpp"

namespace diorama::godot {
namespace {

namespace fs = std::filesystem;

/// How many scripts, each extending the next, are followed.
constexpr int kLongestLineage = 16;

const std::set<std::string> kBuiltInComponents{"Animator", "Body",  "Character", "Collider", "FollowPath",
                                               "Joint",    "Label", "SavedGame", "Spin",     "Text"};

bool isNameLetter(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
}

/// Takes spaces and then a name off the front of the text.
std::string takeName(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const std::string_view name(text.begin(), std::ranges::find_if_not(text, isNameLetter));
  text.remove_prefix(name.size());
  return std::string(name);
}

std::vector<std::string> linesOf(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(validText(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text));
  for (std::string line; std::getline(stream, line);)
    lines.push_back(line.substr(0, line.find_last_not_of(" \t\r") + 1));
  return lines;
}

/// The text after a keyword such as `extends`, on a line at the top level of a GDScript.
std::string afterKeyword(const std::vector<std::string>& lines, const std::string& keyword) {
  for (const std::string& line : lines) {
    const bool isHeader =
        line.starts_with("class_name ") || line.starts_with("extends ") || line.starts_with('@');
    if (const std::size_t at = line.find(keyword + " "); isHeader && at < line.find('#'))
      return line.substr(at + keyword.size() + 1);
  }
  return "";
}

std::string classNameIn(const std::vector<std::string>& lines) {
  const std::string rest = afterKeyword(lines, "class_name");
  std::string_view text = rest;
  return takeName(text);
}

/// The default in a declaration such as `: float = 2.5`, if that is a plain literal. Without one, it is the
/// zero of the type.
Value defaultIn(std::string_view declaration) {
  static const std::map<std::string, std::string> kSpellings{{"bool", "false"},
                                                             {"int", "0"},
                                                             {"float", "0"},
                                                             {"String", "\"\""},
                                                             {"Vector3", "Vector3(0, 0, 0)"},
                                                             {"Vector3.ZERO", "Vector3(0, 0, 0)"},
                                                             {"Vector3.ONE", "Vector3(1, 1, 1)"},
                                                             {"Vector3.UP", "Vector3(0, 1, 0)"},
                                                             {"Color.WHITE", "Color(1, 1, 1)"},
                                                             {"Color.BLACK", "Color(0, 0, 0)"}};
  std::string literal(declaration.substr(std::min(declaration.find_first_of("=#"), declaration.size())));
  literal = literal.starts_with('=') ? literal.substr(1)
                                     : std::string(declaration.substr(0, declaration.find('#')));
  literal.erase(0, literal.find_first_not_of(" \t:"));
  const std::string word = literal.substr(0, literal.find_first_of(" \t#:"));
  if (const auto spelling = kSpellings.find(word); spelling != kSpellings.end()) literal = spelling->second;
  if (!word.empty() && std::isdigit(static_cast<unsigned char>(word[word[0] == '-' ? 1 : 0])) != 0)
    std::erase(literal, '_');
  try {
    const std::string text = literal + "\n";
    TextCursor cursor(text);
    const Variant value = cursor.value();
    return cursor.endsBefore("#:") ? plainValue(value) : Value();
  } catch (const Unreadable&) {
    return {};
  }
}

void readGdExports(Context& context, const std::vector<std::string>& lines, Script& script) {
  bool isExported = false;
  for (const std::string& line : lines) {
    const bool isHeading = line.starts_with("@export_group") || line.starts_with("@export_subgroup") ||
                           line.starts_with("@export_category");
    if (line.starts_with("@export") && !isHeading) isExported = true;
    const std::size_t at = line.starts_with("var ") ? 0
                           : line.starts_with('@')  ? line.find(" var ")
                                                    : std::string::npos;
    if (at == std::string::npos || !std::exchange(isExported, false)) continue;
    std::string_view rest = std::string_view(line).substr(at + 4);
    const std::string name = fieldNameFrom(takeName(rest));
    if (name.empty() || script.fields.contains(name)) continue;
    const Value standard = defaultIn(rest);
    if (standard.isNull() && rest.find('=') < rest.find('#'))
      context.leaveOut("defaults that a script computes", script.source + ":" + name);
    script.note(name, standard);
    script.fields[name].standard = standard;
  }
}

/// The file of the script that has this `class_name`; "" for one of Godot's own classes.
std::string fileOfClass(Context& context, const std::string& name) {
  if (!context.scriptClasses) {
    context.scriptClasses.emplace();
    for (const std::string& path : context.project.paths()) {
      if (extensionOf(path) == ".gd")
        context.scriptClasses->try_emplace(classNameIn(linesOf(context.project.read(path).value_or(""))),
                                           path);
    }
  }
  const auto found = context.scriptClasses->find(name);
  return name.empty() || found == context.scriptClasses->end() ? "" : found->second;
}

/// Reads a GDScript and those that it extends. Returns whether all could be read.
bool readLineage(Context& context, std::vector<std::string> lines, std::string path, Script& script) {
  for (int step = 0; step < kLongestLineage; ++step) {
    readGdExports(context, lines, script);
    const std::string base = afterKeyword(lines, "extends");
    std::string_view rest = base;
    const bool isPath = base.starts_with('"');
    path = isPath ? context.project.locate(base.substr(1, base.find('"', 1) - 1), 0, path).value_or("")
                  : fileOfClass(context, takeName(rest));
    if (path.empty()) return !isPath;
    const Result<std::string> text = context.project.read(path);
    if (!text) return false;
    lines = linesOf(*text);
  }
  return false;
}

std::string componentName(Context& context, const std::string& path, const std::string& className) {
  const auto clean = [](std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char letter) { return !isNameLetter(letter) && letter != '-'; }, '_');
    return text.empty() ? "script" : text;
  };
  std::string name = className.empty() ? clean(fs::path(path).stem()) : className;
  if (kBuiltInComponents.contains(name)) name += "Script";
  if (context.scriptNames.contains(name))
    name = clean(fs::path(path).parent_path().filename().string() + "_" + name);
  while (!context.scriptNames.insert(name).second) name += '_';
  return name;
}

std::string typeOfValue(const Value& value) {
  if (value.isBool()) return "bool";
  if (value.isNumber()) return "number";
  if (value.isString()) return value.asString().size() == 7 && value.asColor() ? "color" : "string";
  if (value.asVec3()) return "vec3";
  return value.find("$ref") != nullptr ? "ref" : value.find("$asset") != nullptr ? "asset" : "any";
}

std::string luaString(const std::string& text) {
  std::string quoted = "\"";
  for (const unsigned char letter : text)
    quoted += letter < ' ' || letter == '"' || letter == '\\' ? fmt::format("\\{:03}", letter)
                                                              : std::string(1, static_cast<char>(letter));
  return quoted + '"';
}

std::string luaValue(const Value& value) {
  if (value.isString()) return luaString(value.asString());
  if (!value.isArray()) return value.isObject() || value.isNull() ? "nil" : value.text();
  std::vector<std::string> items;
  std::ranges::transform(value.items(), std::back_inserter(items), luaValue);
  return fmt::format("{{ {} }}", fmt::join(items, ", "));
}

std::string declarationOf(const std::string& name, const Script::Field& field) {
  static const std::set<std::string> kLuaKeywords{
      "and", "break", "do",  "else", "elseif", "end",    "false",  "for",  "function", "goto",  "if",
      "in",  "local", "nil", "not",  "or",     "repeat", "return", "then", "true",     "until", "while"};
  const bool isPlain =
      std::isalpha(static_cast<unsigned char>(name[0])) != 0 && !kLuaKeywords.contains(name) &&
      std::ranges::all_of(name, [](unsigned char letter) { return letter < 0x80 && isNameLetter(letter); });
  const bool fitsNulls = !field.hasNull || field.types.contains("ref") || field.types.contains("asset");
  const std::string type = field.types.size() == 1 && fitsNulls ? *field.types.begin() : "any";
  const std::string standard = luaValue(field.standard);
  return fmt::format("    {} = {{ type = \"{}\"{} }},\n", isPlain ? name : "[" + luaString(name) + "]", type,
                     standard == "nil" || standard == "{  }" ? "" : ", default = " + standard);
}

}  // namespace

void Script::note(const std::string& field, const Value& value) {
  Field& known = fields[field];
  if (!value.isNull()) known.types.insert(typeOfValue(value));
}

std::string fieldNameFrom(std::string variable) {
  std::ranges::replace_if(variable, [](unsigned char letter) { return !isNameLetter(letter); }, '_');
  // In Lua, `self.node` is the component's node.
  return variable == "node" ? "node_" : variable;
}

Value plainValue(const Variant& value) {
  using Kind = Variant::Kind;
  // A float's digits past the seventh are noise, and a double's are not.
  const auto number = [](double given) -> Value {
    if (!std::isfinite(given) || std::abs(given) > 1e30) return {};
    return given != std::round(given) && static_cast<float>(given) == given ? Value(static_cast<float>(given))
                                                                            : Value(given);
  };
  if (value.kind == Kind::Bool) return value.asBool();
  if (value.kind == Kind::Number) return number(value.number);
  if (value.kind == Kind::String) return value.text;
  Value::Array items;
  if (value.kind == Kind::Numbers) {
    const glm::dvec4 color = value.asVector(glm::dvec4(-1, -1, -1, 1));
    if (value.text == "Color" && color.a == 1 && glm::clamp(color, 0.0, 1.0) == color)
      return colorValue(color);
    std::ranges::transform(value.numbers, std::back_inserter(items), number);
  } else if (value.kind == Kind::Array) {
    std::ranges::transform(value.items, std::back_inserter(items), plainValue);
  } else {
    return {};
  }
  return items;
}

Script* scriptOf(Context& context, const Variant& script) {
  const Resource* resource = script.resource;
  if (resource == nullptr) return nullptr;
  const std::optional<std::string> file = resource->isLink ? context.pathOf(*resource) : std::nullopt;
  const std::string& holder = resource->file->path;
  const std::string source =
      resource->isLink ? file.value_or(context.project.locate(resource->path, 0, holder).value_or(""))
                       : holder + "::" + resource->id;
  if (source.empty()) return nullptr;
  std::shared_ptr<Script>& known = context.scripts[source];
  if (known) return known.get();

  const Result<std::string> text =
      file ? context.project.read(*file) : resource->properties["script/source"].text;
  if (!text) context.warn(text.error(), resource->where());
  const std::vector<std::string> lines = linesOf(text.value_or(""));
  const bool isGdScript =
      text && (file ? extensionOf(*file) == ".gd" : resource->type == "GDScript" && !resource->isLink);
  known = std::make_shared<Script>(Script{
      componentName(context, resource->isLink ? source : holder, isGdScript ? classNameIn(lines) : ""),
      resource->isLink ? context.outputPath(source, ".lua") : context.outputPath(*resource, ".lua"), source});
  known->isKnown = isGdScript && readLineage(context, lines, resource->isLink ? source : holder, *known);
  context.leaveOut("the code of scripts", source);
  context.count("scripts, as component types");
  return known.get();
}

void declareScripts(Context& context) {
  for (const auto& [source, script] : context.scripts) {
    std::string text =
        fmt::format("-- The values that {} exports. Its code is not converted.\nreturn {{\n  fields = {{\n",
                    luaString(source));
    for (const auto& [name, field] : script->fields) text += declarationOf(name, field);
    context.result.files[script->path] = text + "  },\n}\n";
  }
}

}  // namespace diorama::godot
