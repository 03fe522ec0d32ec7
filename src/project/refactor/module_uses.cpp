#include "project/refactor/module_uses.hpp"

#include <fmt/core.h>

#include <map>
#include <ranges>

#include "assets/project/guids.hpp"
#include "assets/project/lua_modules.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"

namespace diorama {
namespace {

/// A script in a project of its own, inside the one that is searched, has its own modules.
std::string moduleRootIn(const ProjectDraft& draft, const std::string& script) {
  const std::string root = draft.library().assets().projectRoot(script);
  return marksProjectRoot(draft.files(), root) ? root : draft.root();
}

}  // namespace

std::vector<ModuleUse> moduleUses(const ProjectDraft& draft) {
  std::vector<ModuleUse> uses;
  for (const std::string& script : draft.listing()) {
    const std::string source = hasExtension(script, ".lua") ? draft.files().read(script).value_or("") : "";
    for (const auto& [name, offset] : luaRequirements(source)) {
      if (Result<std::string> path = modulePath(draft.library().assets(), moduleRootIn(draft, script), name))
        uses.push_back({name, std::move(*path), locationIn(script, source, offset), offset});
    }
  }
  return uses;
}

void rewriteModuleNames(ProjectDraft& draft,
                        const std::function<std::optional<std::string>(const std::string&)>& after) {
  std::map<std::string, std::string> sources;
  const std::vector<ModuleUse> uses = moduleUses(draft);
  for (const ModuleUse& use : uses | std::views::reverse) {
    const std::optional<std::string> moved = after(use.path);
    if (!moved) continue;
    const std::string root = moduleRootIn(draft, use.where.file);
    const std::optional<std::string> name = moduleName(after(root).value_or(root), *moved);
    if (!name || name->find_first_of("\"'[]") != std::string::npos) {
      draft.warn(
          "not-rewritten",
          fmt::format("no name in `require` leads to the new place of {}, so it loads only through the "
                      "record of the move; give it a path inside the project, with no dot but that of .lua",
                      quote(use.name)),
          use.where);
    } else if (*name != use.name) {
      const auto [source, isNew] = sources.try_emplace(use.where.file);
      if (isNew) source->second = draft.files().read(use.where.file).value_or("");
      source->second.replace(use.offset, use.name.size(), *name);
    }
  }
  for (auto& [script, source] : sources) draft.write(script, std::move(source));
}

}  // namespace diorama
