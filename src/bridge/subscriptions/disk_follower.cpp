#include "bridge/subscriptions/disk_follower.hpp"

#include <algorithm>

#include "assets/content_pool.hpp"
#include "bridge/limits.hpp"
#include "bridge/subscriptions/topics.hpp"
#include "edit/workspace_state.hpp"

namespace diorama::bridge {
namespace {

Result<SceneFile> sceneOnDisk(Workspace& workspace, const std::string& path) {
  return workspace.state().library().assets().scene(path);
}

/// Whether the disk holds the text that this scene file was last read from or saved as.
bool isAsLastRead(Workspace& workspace, const std::string& path) {
  const SourceFile* file = workspace.state().library().find(path);
  if (file == nullptr || !file->document) return false;
  const Result<SceneFile> read = sceneOnDisk(workspace, path);
  return read && hashOf(read->bytes) == file->digest;
}

}  // namespace

Diagnostics DiskFollower::refresh() {
  Workspace& workspace = game_.workspace();
  Refreshed found = game_.refresh();
  const auto addProblems = [&](const Error& error) {
    found.diagnostics.insert(found.diagnostics.end(), error.diagnostics.begin(), error.diagnostics.end());
  };
  for (const std::string& path : found.conflicts) {
    behind_.insert(path);
    broken_.erase(path);
    const auto parsed = sceneOnDisk(workspace, path).and_then([&](SceneFile&& read) {
      return Document::parse(std::move(read.bytes), path);
    });
    if (!parsed) addProblems(parsed.error());
  }
  // Game::refresh lists a change once. If the edits that held it up have been undone, it is due now.
  const std::vector<std::string> unsaved = workspace.unsaved();
  std::erase_if(behind_, [&](const std::string& path) {
    if (workspace.inTransaction() || std::ranges::count(unsaved, path) > 0) return false;
    if (workspace.reload(path)) found.reloaded.push_back(path);
    return true;
  });

  for (const std::string& path : found.reloaded) broken_.erase(path);
  for (const Diagnostic& problem : found.diagnostics) broken_.erase(problem.where.file);
  for (const Diagnostic& problem : found.diagnostics) broken_[problem.where.file].push_back(problem);
  recheck();
  // Finding the world's errors takes a walk over it, so an edit brings one only while there are some.
  const bool edited = std::exchange(workspaceVersion_, workspace.version()) != workspace.version();
  if (!found.reloaded.empty() || (edited && !gameErrors_.empty())) reportsVersion_.reset();
  return found.diagnostics;
}

void DiskFollower::recheck() {
  if (behind_.empty() && broken_.empty()) return;
  const std::vector<std::string> files = game_.files();
  const std::set<std::string> inUse(files.begin(), files.end());
  const auto isSettled = [&](const std::string& path) {
    return !inUse.contains(path) || isAsLastRead(game_.workspace(), path);
  };
  std::erase_if(behind_, isSettled);
  std::erase_if(broken_, [&](const auto& entry) { return isSettled(entry.first); });
}

void DiskFollower::noteGameErrors() {
  if (std::exchange(reportsVersion_, game_.diagnosticsVersion()) == game_.diagnosticsVersion()) return;
  gameErrors_ = game_.diagnostics();
  std::erase_if(gameErrors_, [](const Diagnostic& problem) { return problem.severity != Severity::Error; });
  gameErrors_.resize(std::min(gameErrors_.size(), kMaxListedProblems));
}

Value DiskFollower::state() {
  noteGameErrors();
  Value::Array problems;
  const auto list = [&](const Diagnostics& diagnostics) {
    for (const Diagnostic& problem : diagnostics) {
      if (problem.severity == Severity::Error && problems.size() < kMaxListedProblems)
        problems.push_back(problemValue(problem));
    }
  };
  for (const auto& [path, diagnostics] : broken_) list(diagnostics);
  list(gameErrors_);
  const std::vector<std::string> unsaved = game_.workspace().unsaved();
  return Value::Object{{"unsaved", Value::Array(unsaved.begin(), unsaved.end())},
                       {"changedOnDisk", Value::Array(behind_.begin(), behind_.end())},
                       {"problems", std::move(problems)}};
}

}  // namespace diorama::bridge
