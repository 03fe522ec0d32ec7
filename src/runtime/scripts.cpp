#include "runtime/scripts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "world/generate.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

bool sameReading(const Result<std::string>& a, const Result<std::string>& b) {
  return a.has_value() == b.has_value() && (!a || *a == *b);
}

}  // namespace

void Scripts::setHost(std::unique_ptr<ScriptHost> host) {
  host_ = std::move(host);
  seenStructure_ = 0;
  cursor_ = {};
  ++behaviors_.version;
}

Result<std::string> Scripts::read(const std::string& path) const {
  return world_.state().library.assets().files().read(path);
}

/// Whether a prefab gained its first instance or lost its last, and so may have brought or taken a script.
bool Scripts::prefabsCameOrWent() {
  if (!prefabsDeclare_) return false;
  std::vector<const void*> prefabs;
  for (const SourceFile* file : instancedFiles(world_.state())) {
    if (!file->isModel) prefabs.push_back(file);
  }
  seenPrefabs_.swap(prefabs);
  return prefabs != seenPrefabs_;
}

/// Listing the scripts visits every file in use, which an ordinary edit or spawn must not pay for.
bool Scripts::listMayHaveChanged() {
  WorldState& state = world_.state();
  const ChangeRuns changes = state.log.read(cursor_);
  if (std::exchange(seenStructure_, state.structureVersion) == state.structureVersion) return false;
  bool changed = prefabsCameOrWent() || changes.everything;
  changes.forEach(static_cast<std::uint16_t>(~Change::kMoved), [&](const Change& change) {
    changed |= (change.kinds & Change::kSettings) != 0;
    const Instance* instance = state.find(change.node) ? state.instanceOf(change.node.slot) : nullptr;
    if (instance == nullptr || !seenTemplates_[&instance->source()].expired()) return;
    seenTemplates_[&instance->source()] = instance->sharedSource();
    changed = true;
  });
  if (changed) std::erase_if(seenTemplates_, [](const auto& entry) { return entry.second.expired(); });
  return changed;
}

void Scripts::loadNew() {
  if (!host_ || !listMayHaveChanged()) return;
  std::set<std::string> inUse;
  std::vector<ScriptUse> uses = scriptsInUse(world_.state());
  uses.insert(uses.end(), carried_.begin(), carried_.end());
  for (const ScriptUse& use : uses) {
    prefabsDeclare_ |= std::ranges::none_of(
        world_.scenes(), [&](SceneId scene) { return world_.path(scene) == use.where.file; });
    if (!inUse.insert(use.type).second) continue;
    const auto known = types_.find(use.type);
    if (known != types_.end() && known->second.path == use.path && known->second.use.version == use.version)
      continue;
    File& file = types_[use.type] = {use.path, read(use.path), {}, use};
    loadType(use.type, file);
  }
  prefabsCameOrWent();
  std::erase_if(types_, [&](const auto& entry) {
    // A generator's output may be about to use it again, but a file that failed is worth forgetting.
    if (inUse.contains(entry.first) || (entry.second.goodText && world_.withComponent(entry.first).empty())) {
      return false;
    }
    forgetType(entry.first);
    return true;
  });
}

/// A type cannot be taken out of the registry, so it becomes plain data.
void Scripts::forgetType(const std::string& type) {
  reports_.clear({Reports::Topic::Script, type});
  if (!types_.at(type).goodText) return;
  behaviors_.types[world_.components().find(type)->id] = nullptr;
  ++behaviors_.version;
}

void Scripts::loadType(const std::string& type, File& file) {
  const Reports::Subject subject{Reports::Topic::Script, type};
  if (!file.text) {
    Diagnostic problem = file.text.error().first();
    problem.where = file.use.where;
    return reports_.set(subject, std::move(problem));
  }
  try {
    host_->defineType(file.use, *file.text);
    file.goodText = *file.text;
    reports_.clear(subject);
  } catch (...) {
    const ScriptError failure = currentFailure();
    const std::vector<NodeId> users = world_.withComponent(type);
    const Location where = failure.where.file.empty() ? file.use.where : failure.where;
    reports_.set(subject, users.empty()
                              ? Diagnostic{Severity::Error, "script", where,
                                           fmt::format("{} does not load: {}", type, failure.what())}
                              : scriptProblem(world_, users.front(), type, "does not load", failure, where));
  }
}

void Scripts::loadFactory(File& file) {
  try {
    if (file.text) {
      file.code = std::make_shared<FactoryCode>(host_->defineFactory(file.path, *file.text));
      file.goodText = *file.text;
      return reports_.clear({Reports::Topic::Script, file.path});
    }
    file.problem = file.text.error().first();
    file.problem.where = {};
  } catch (...) {
    const ScriptError failure = currentFailure();
    file.problem = {Severity::Error, "script", failure.where, failure.what()};
  }
  // Without code, each node that uses the file says so.
  if (file.code) reports_.set({Reports::Topic::Script, file.path}, file.problem);
}

std::shared_ptr<const FactoryCode> Scripts::factory(const std::string& fn) {
  if (const auto native = behaviors_.factories.find(fn); native != behaviors_.factories.end()) {
    return native->second;
  }
  if (!host_ || !hasExtension(fn, ".lua")) return nullptr;
  auto known = factories_.find(fn);
  if (known == factories_.end()) {
    known = factories_.emplace(fn, File{fn, read(fn)}).first;
    loadFactory(known->second);
  }
  return known->second.code;
}

Diagnostic Scripts::whyNoFactory(const std::string& fn) const {
  if (const auto known = factories_.find(fn); known != factories_.end()) return known->second.problem;
  if (hasExtension(fn, ".lua")) {
    return {
        Severity::Error, "script", {}, "this program runs no Lua; call enableLua before opening the scene"};
  }
  std::vector<std::string_view> names;
  names.reserve(behaviors_.factories.size());
  for (const auto& [name, code] : behaviors_.factories) names.emplace_back(name);
  const std::string hint = didYouMean(fn, names);
  return {Severity::Error,
          "script",
          {},
          "no factory has this name" +
              (hint.empty() ? "; name a .lua file, or load the plugin that has it" : hint)};
}

std::vector<std::string> Scripts::reloadChanged() {
  std::set<std::string> changed;
  if (!host_) return {};
  for (const auto& [path, text] : host_->modules()) {
    if (!sameReading(read(path), text)) changed.insert(path);
  }
  const bool modulesChanged = !changed.empty();
  if (modulesChanged) host_->forgetModules();
  const auto reread = [&](File& file) {
    Result<std::string> text = read(file.path);
    const bool differs = !sameReading(text, file.text);
    if (!differs && !(modulesChanged && text && host_->usesModules(*text))) return false;
    file.text = std::move(text);
    if (differs) changed.insert(file.path);
    ++behaviors_.version;
    return true;
  };
  for (auto& [type, file] : types_) {
    if (reread(file)) loadType(type, file);
  }
  for (auto& [path, file] : factories_) {
    if (reread(file)) loadFactory(file);
  }
  return {changed.begin(), changed.end()};
}

void Scripts::restart() {
  if (host_) host_->forgetModules();
  for (auto& [type, file] : types_) {
    if (!file.goodText) continue;
    try {
      host_->defineType(file.use, *file.goodText);
    } catch (const ScriptError& failure) {
      reports_.set({Reports::Topic::Script, type},
                   {Severity::Error, "script", failure.where, failure.what()});
    }
  }
  for (auto& [path, file] : factories_) {
    if (file.text && file.goodText == *file.text) loadFactory(file);
  }
}

std::vector<std::string> Scripts::files() const {
  std::set<std::string> paths;
  for (const auto* list : {&types_, &factories_}) {
    for (const auto& [name, file] : *list) paths.insert(file.path);
  }
  if (host_) {
    for (const auto& module : host_->modules()) paths.insert(module.first);
  }
  return {paths.begin(), paths.end()};
}

std::vector<ScriptUse> Scripts::loaded() const {
  std::vector<ScriptUse> uses;
  for (const auto& [type, file] : types_) {
    if (file.goodText) uses.push_back(file.use);
  }
  return uses;
}

void Scripts::carry(std::vector<ScriptUse> uses) {
  if (uses.empty() && carried_.empty()) return;
  carried_ = std::move(uses);
  seenStructure_ = 0;
  cursor_ = {.listScenes = true};
}

std::vector<ScriptUse> Scripts::onlyCarried() const {
  std::vector<ScriptUse> uses = carried_;
  for (const ScriptUse& named : uses.empty() ? uses : scriptsInUse(world_.state()))
    std::erase_if(uses, [&](const ScriptUse& use) { return use.type == named.type; });
  return uses;
}

}  // namespace diorama
