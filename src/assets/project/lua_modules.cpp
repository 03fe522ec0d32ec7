#include "assets/project/lua_modules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "assets/assets.hpp"
#include "assets/project/guids.hpp"
#include "assets/project/lua_strings.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/encoding.hpp"

namespace diorama {
namespace {

constexpr std::string_view kLuaEnding = ".lua";

bool isModuleName(std::string_view name) {
  const auto isForbidden = [](unsigned char c) {
    return c < ' ' || c == '/' || c == '\\' || c == ':' || c == '!';
  };
  return !name.empty() && name.front() != '.' && name.back() != '.' &&
         name.find("..") == std::string_view::npos && std::ranges::none_of(name, isForbidden);
}

}  // namespace

std::string moduleRootOf(const std::string& script, const std::string& projectRoot) {
  const std::string_view pack = packRootOf(script);
  return pack.empty() ? projectRoot : std::string(pack);
}

Result<std::string> modulePath(const Assets& assets, const std::string& root, std::string_view name) {
  if (!isModuleName(name)) {
    return fail("bad-value",
                fmt::format(R"({} is no module's name; write "lib.util" for lib/util.lua in the )"
                            "project's root",
                            quote(name)));
  }
  std::string file(name);
  std::ranges::replace(file, '.', '/');
  file += kLuaEnding;
  if (!packRootOf(root).empty()) {
    // A pack's top folder need not be its project's root.
    const std::string layout = pathIn(root, kProjectFileName);
    const Value project =
        assets.files()
            .read(layout)
            .and_then([&](std::string&& bytes) { return parseJsonFile(std::move(bytes), layout); })
            .value_or(Value());
    const Value& packed = project[kModulesKey][name];
    return pathIn(root, packed.isString() ? packed.asString() : file);
  }
  std::string path = assets.locate(pathIn(root, file));
  const std::string fromRoot =
      pathFromFolder(assets.files().identity(root.empty() ? "." : root), assets.files().identity(path));
  if (fromRoot.starts_with("../") || !hasExtension(fromRoot, kLuaEnding)) {
    return fail("outside-project",
                fmt::format("{} is a link that leads to no Lua file of the project; copy the module in",
                            quote(file)));
  }
  return path;
}

std::optional<std::string> moduleName(const std::string& root, const std::string& path) {
  std::string name = pathFromFolder(absolutePath(root.empty() ? "." : root), absolutePath(path));
  if (!name.ends_with(kLuaEnding)) return std::nullopt;
  name.resize(name.size() - kLuaEnding.size());
  if (name.find('.') != std::string::npos) return std::nullopt;
  std::ranges::replace(name, '/', '.');
  return isModuleName(name) ? std::optional(name) : std::nullopt;
}

std::vector<Requirement> luaRequirements(std::string_view source) {
  std::vector<Requirement> found;
  if (source.find("require") == std::string_view::npos) return found;
  const std::vector<LuaToken> tokens = luaTokens(source);
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (!tokens[i].is("require") || (i > 0 && (tokens[i - 1].is(".") || tokens[i - 1].is(":")))) continue;
    // The comma is that of `pcall(require, "name")`.
    const std::size_t at = i + (tokens[i + 1].is("(") || tokens[i + 1].is(",") ? 2 : 1);
    if (at == tokens.size() || tokens[at].kind != LuaToken::Kind::String) continue;
    if (at + 1 < tokens.size() && tokens[at + 1].is("..")) continue;
    const std::size_t offset = source.find(tokens[at].text, tokens[at].offset);
    if (offset != std::string_view::npos) found.push_back({tokens[at].text, offset});
  }
  return found;
}

bool mentionsRequire(std::string_view source) {
  return source.find("require") != std::string_view::npos &&
         std::ranges::any_of(luaTokens(source), [](const LuaToken& token) { return token.is("require"); });
}

}  // namespace diorama
