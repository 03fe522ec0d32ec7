#include "project/refactor/script_types.hpp"

#include <fmt/core.h>

#include "core/paths.hpp"

namespace diorama {
namespace {

std::set<std::string> typesWithSeveralScripts(ProjectDraft& draft, std::span<SourceFile* const> roots) {
  std::map<std::string, std::string> first;
  std::set<std::string> types;
  for (const SourceFile* file : draft.library().reachable(roots)) {
    if (!file->document) continue;
    for (const auto& [type, written] : file->document->file().scripts) {
      const std::string path = absolutePath(pathBeside(file->document->path(), written));
      if (first.try_emplace(type, path).first->second != path) types.insert(type);
    }
  }
  return types;
}

}  // namespace

ScriptTypes::ScriptTypes(ProjectDraft& draft, SourceFile& scene)
    : draft_(draft),
      scene_(scene),
      inScene_(scriptsInForce(draft.view(scene))),
      contested_(typesWithSeveralScripts(draft, std::array{&scene})) {
  const std::vector<SourceFile*> users = draft.usersOf(scene);
  if (typesWithSeveralScripts(draft, users).empty()) return;
  for (SourceFile* user : users) inUsers_.emplace_back(user, scriptsInForce(draft.view(*user)));
}

Result<> ScriptTypes::declare(SourceFile& file, const std::set<std::string>& types) const {
  const Value declared = file.document->value(kFileDef)["scripts"];
  for (const std::string& type : types) {
    const auto script = inScene_.find(type);
    if (script == inScene_.end() || declared.find(type) != nullptr) continue;
    Result<> set = draft_.changes().change(file).set(kFileDef, {"scripts", type},
                                                     script->second.writtenIn(file.document->path()));
    if (!set) return set;
  }
  return {};
}

Result<> ScriptTypes::declareUnknown(SourceFile& prefab, std::set<std::string> types) const {
  if (types.empty()) return {};
  const ScriptsByType known = scriptsInForce(draft_.view(prefab));
  std::erase_if(types, [&](const std::string& type) { return known.contains(type); });
  return declare(prefab, types);
}

Result<> ScriptTypes::declareLost(SourceFile& file) const {
  if (inScene_.empty()) return {};
  draft_.commitSplices();
  const ScriptsByType left = scriptsInForce(draft_.view(scene_));
  if (left.size() == inScene_.size()) return {};
  std::set<std::string> lost;
  for (const SourceFile* user : draft_.scenes()) lost.merge(componentTypesIn(*user->document));
  std::erase_if(lost, [&](const std::string& type) { return left.contains(type); });
  return declare(file, lost);
}

void ScriptTypes::warnOfChanges() const {
  if (!inUsers_.empty()) draft_.commitSplices();
  for (const auto& [user, before] : inUsers_) {
    for (const auto& [type, script] : scriptsInForce(draft_.view(*user))) {
      const auto old = before.find(type);
      if (old == before.end() || absolutePath(old->second.path()) == absolutePath(script.path())) continue;
      draft_.warn(
          "play-changed",
          fmt::format(
              R"({} will run {} in this scene, in place of {}; to keep that, add it to "scripts" here)", type,
              script.writtenIn(user->path), old->second.writtenIn(user->path)),
          {user->path});
    }
  }
}

}  // namespace diorama
