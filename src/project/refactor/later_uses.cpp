#include "project/refactor/later_uses.hpp"

#include <algorithm>
#include <diorama/world.hpp>
#include <filesystem>

#include "compose/check/check.hpp"
#include "core/paths.hpp"
#include "edit/undo/replay.hpp"
#include "project/refactor/project_draft.hpp"

namespace diorama {
namespace {

/// The files as they would be after some operations.
class FilesAfter final : public FileSource {
 public:
  FilesAfter(const FileSource& now, std::span<const FileOperation> operations)
      : now_(now), operations_(operations) {}

  Result<std::string> read(const std::string& path) const override {
    std::string at = absolutePath(path);
    const FileOperation* write = nullptr;
    for (auto operation = operations_.rbegin(); operation != operations_.rend(); ++operation) {
      if (operation->movedTo.empty()) {
        if (absolutePath(operation->path) == at) write = &*operation;
      } else if (const auto source = pathAfterMove(at, operation->movedTo, absolutePath(operation->path))) {
        at = *source;
      } else if (pathAfterMove(at, operation->path, "")) {
        return missingFile(path, {});
      }
    }
    Result<std::string> current = now_.read(at);
    if (write == nullptr) return current;
    if (!write->after) return missingFile(path, {});
    if (!current || !write->before) return *write->after;
    return replayOnLaterText(at, *write->before, *write->after, *current, true).value_or(*write->after);
  }
  std::string identity(const std::string& path) const override { return now_.identity(path); }
  std::vector<std::string> list(const std::string& folder) const override { return now_.list(folder); }

 private:
  const FileSource& now_;
  std::span<const FileOperation> operations_;
};

/// The paths and addresses of a scene that lead nowhere.
Diagnostics brokenLinksIn(Library& library, const std::string& path) {
  Diagnostics found;
  if (const Result<SourceFile*> file = library.open(path)) checkFile(library, **file, {}, {}, found);
  std::erase_if(found, [](const Diagnostic& problem) {
    return problem.code != "missing-file" && !problem.code.starts_with("unresolved-");
  });
  return found;
}

bool mayHaveChangedSince(Workspace& workspace, const std::string& path,
                         std::chrono::system_clock::time_point since) {
  std::error_code error;
  const auto written = std::chrono::file_clock::to_sys(std::filesystem::last_write_time(path, error));
  // Some file systems count time in pairs of seconds.
  return error || written >= since - std::chrono::seconds(2) || workspace.state().isUnsavedAnywhere(path);
}

}  // namespace

Result<> checkLaterUses(Workspace& workspace, const std::string& root,
                        std::span<const FileOperation> operations,
                        std::chrono::system_clock::time_point since) {
  const Result<std::unique_ptr<ProjectDraft>> draft = ProjectDraft::open(
      workspace, root, {},
      [&](const Document& cell) { return mayHaveChangedSince(workspace, cell.path(), since); });
  if (!draft) return fail(draft.error());
  const FileSource& files = (*draft)->files();
  Library after(std::make_shared<FilesAfter>(files, operations), root, WorldOptions().memoryBudget);
  std::map<std::string, const FileOperation*> writes;
  std::vector<const FileOperation*> moves;
  for (const FileOperation& operation : operations) {
    writes[absolutePath(operation.path)] = &operation;
    if (!operation.movedTo.empty()) moves.push_back(&operation);
  }
  for (const SourceFile* scene : (*draft)->scenes()) {
    if (!mayHaveChangedSince(workspace, scene->path, since)) continue;
    std::string path = scene->path;
    for (const FileOperation* move : moves)
      path = pathAfterMove(path, move->path, move->movedTo).value_or(path);
    // A scene that is as the refactoring left it holds no later work.
    const auto write = writes.find(absolutePath(path));
    if (write != writes.end() && write->second->before == files.read(scene->path).value_or("")) continue;
    const Diagnostics before = brokenLinksIn((*draft)->library(), scene->path);
    const Diagnostics broken = brokenLinksIn(after, path);
    if (broken.size() <= before.size()) continue;
    const auto isNew = [&](const Diagnostic& problem) {
      return std::ranges::count(before, problem.message, &Diagnostic::message) == 0;
    };
    const auto first = std::ranges::find_if(broken, isNew);
    return fail(
        "later-work",
        "later work here relies on this refactoring, so nothing was changed; take that work back first, "
        "or reverse the refactoring with another",
        (first != broken.end() ? *first : broken.back()).where);
  }
  return {};
}

}  // namespace diorama
