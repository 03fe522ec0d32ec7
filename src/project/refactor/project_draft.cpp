#include "project/refactor/project_draft.hpp"

#include <algorithm>
#include <set>

#include "assets/guids.hpp"
#include "core/paths.hpp"
#include "core/scanner.hpp"
#include "document/keyed.hpp"
#include "edit/journal.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

/// A workspace's files, with the unsaved edits of it and of those linked to it.
class UnsavedFiles final : public FileSource {
 public:
  explicit UnsavedFiles(const WorkspaceState& state) : below_(state.library().assets().files()) {
    const auto take = [&](const WorkspaceState& member) {
      for (const SourceFile* file : member.unsavedFiles()) {
        if (file->form != SceneForm::Text && file->form != SceneForm::Keyed) continue;
        texts_.emplace(identity(file->path), file->document->bytes());
      }
    };
    take(state);
    if (!state.group) return;
    for (const WorkspaceState* member : *state.group) take(*member);
  }

  Result<std::string> read(const std::string& path) const override {
    const auto found = texts_.empty() ? texts_.end() : texts_.find(identity(path));
    return found != texts_.end() ? found->second : below_.read(path);
  }
  std::string identity(const std::string& path) const override { return below_.identity(path); }
  std::vector<std::string> list(const std::string& folder) const override { return below_.list(folder); }

 private:
  const FileSource& below_;
  std::map<std::string, std::string> texts_;
};

/// Under another name than the usual one, a scene shows itself by its version or by its map of nodes.
bool looksLikeScene(const FileSource& files, const std::string& path) {
  if (hasExtension(path, ".scene.json")) return true;
  if (!hasExtension(path, ".json") || fileNameOf(path) == kProjectFileName) return false;
  const Result<std::string> bytes = files.read(path);
  if (!bytes) return false;
  bool scene = isKeyedText(*bytes);
  Scanner scanner(*bytes, bytes->starts_with("\xEF\xBB\xBF") ? 3 : 0);
  scanner.attempt([&] {
    if (scene || scanner.peek() != '{') return;
    scanner.members([&](std::string_view key, std::size_t /*at*/) {
      scene = scene || (key == "diorama" && Scanner::startsNumber(scanner.peek()));
      const bool mayHoldNodes = key == "nodes" && scanner.peek() == '{';
      if (!mayHoldNodes) return scanner.skip();
      const Value nodes = scanner.value();
      scene = scene || std::ranges::any_of(nodes.members(), [](const Value::Member& node) {
                return std::ranges::any_of(node.second.members(), isSourceField, &Value::Member::first);
              });
    });
  });
  return scene;
}

bool isWritableScene(const SourceFile& file) {
  return file.document && file.form != SceneForm::Model && packRootOf(file.document->path()).empty();
}

}  // namespace

std::string projectOfFile(Workspace& workspace, const std::string& path) {
  const Assets& assets = workspace.state().library().assets();
  const std::string normal = normalPath(path);
  const std::string root = assets.projectRoot(normal);
  const bool marked = isOnDisk(pathIn(root, kProjectFileName)) || isOnDisk(pathIn(root, ".git")) ||
                      root != findProjectRoot(assets.files(), normal);
  return marked || isAbsolute(normal) || normal.starts_with("../") ? root : assets.projectRoot("scene");
}

std::optional<std::string> pathAfterMove(const std::string& path, const std::string& from,
                                         const std::string& to) {
  const std::string absolute = absolutePath(path);
  const std::string start = absolutePath(from);
  if (absolute != start && !absolute.starts_with(start + "/")) return std::nullopt;
  return to + absolute.substr(start.size());
}

ProjectDraft::ProjectDraft(Workspace& workspace, std::string root)
    : real_(workspace),
      root_(std::move(root)),
      world_({std::make_shared<UnsavedFiles>(workspace.state()), root_}) {}

Result<std::unique_ptr<ProjectDraft>> ProjectDraft::open(Workspace& workspace, const std::string& root,
                                                         std::span<const std::string> named,
                                                         Diagnostics* problems) {
  if (Result<> whole = recoverFiles(root); !whole) return fail(whole.error());
  auto draft = std::make_unique<ProjectDraft>(workspace, root);
  return draft->load(named, problems).map([&] { return std::move(draft); });
}

Result<std::unique_ptr<ProjectDraft>> ProjectDraft::open(Scene scene) {
  if (!scene) return closedScene();
  const std::array named{scene.path()};
  return open(scene.workspace(), scene.workspace().state().library().assets().projectRoot(named[0]), named);
}

Result<> ProjectDraft::load(std::span<const std::string> named, Diagnostics* problems) {
  listing_ = files().list(root_);
  std::vector<std::string> paths(named.begin(), named.end());
  std::ranges::copy_if(listing_, std::back_inserter(paths),
                       [&](const std::string& path) { return looksLikeScene(files(), path); });
  for (const SceneId scene : real_.world().scenes()) paths.push_back(real_.world().path(scene));

  std::vector<SourceFile*> roots;
  for (const std::string& path : paths) {
    (void)library().open(path);
    roots.push_back(library().find(path));
  }
  Error error;
  for (SourceFile* file : library().reachable(roots)) {
    if (isWritableScene(*file)) scenes_.push_back(file);
    if (file->isModel || !file->failure) continue;
    // A prefab that is not there holds nothing that could be missed.
    if (file->failure->first().code == "missing-file" && std::ranges::count(named, file->path) == 0) continue;
    for (Diagnostic problem : file->failure->diagnostics) {
      if (problem.where.file.empty()) problem.where.file = file->path;
      error.diagnostics.push_back(std::move(problem));
    }
  }
  if (const auto guids = ProjectGuids::open(files(), root_); !guids) {
    std::ranges::copy(guids.error().diagnostics, std::back_inserter(error.diagnostics));
  }
  if (problems != nullptr)
    std::ranges::move(std::exchange(error.diagnostics, {}), std::back_inserter(*problems));
  return error.diagnostics.empty() ? Result<>{} : fail(std::move(error));
}

std::vector<SourceFile*> ProjectDraft::usersOf(SourceFile& file) const {
  std::set<const SourceFile*> users{&file};
  for (std::vector<const SourceFile*> pending{&file}; !pending.empty();) {
    const SourceFile* used = pending.back();
    pending.pop_back();
    std::ranges::copy_if(used->users, std::back_inserter(pending),
                         [&](const SourceFile* user) { return users.insert(user).second; });
  }
  std::vector<SourceFile*> ordered;
  std::ranges::copy_if(scenes_, std::back_inserter(ordered),
                       [&](const SourceFile* scene) { return users.contains(scene); });
  return ordered;
}

Result<Editing> ProjectDraft::editing(const std::string& path) {
  SourceFile* file = library().find(path);
  if (file != nullptr && isWritableScene(*file)) return editing(*file);
  return fail("read-only", "only a scene can be refactored; save this as one (`diorama save -o`)", {path});
}

void ProjectDraft::warn(std::string code, std::string message, Location where) {
  notes_.push_back({Severity::Warning, std::move(code), std::move(where), std::move(message)});
}

Result<Refactored> ProjectDraft::finish(std::string label, const RefactorOptions& options) {
  settle();
  const auto moves = [&](const std::string& path) {
    return std::ranges::any_of(moves_, [&](const FileChange& move) {
      return pathAfterMove(path, move.path, move.movedTo).has_value();
    });
  };
  std::vector<PlannedChange> plan;
  for (const SourceFile* scene : scenes_) {
    const SourceFile* open = real_.state().library().find(scene->path);
    const bool carriesEdits =
        open != nullptr && open->record && open->record->unsaved() && moves(scene->path);
    if (!carriesEdits && !(scene->record && scene->record->unsaved())) continue;
    const std::string text = scene->document->bytes();
    const bool keyed = scene->form == SceneForm::Keyed || (open != nullptr && open->form == SceneForm::Keyed);
    const Result<std::string> after = keyed ? library().assets().keyed(text, scene->path, scene->path) : text;
    if (!after) return fail(after.error());
    const std::optional<std::string> before =
        keyed ? bytesOnDisk(scene->path) : files().read(scene->path).value_or("");
    if (before == *after && !carriesEdits) continue;
    plan.push_back(
        {{scene->path, "", before, *after}, moves(scene->path) ? std::nullopt : std::optional(text)});
  }
  for (const auto& [path, bytes] : written_) plan.push_back({{path, "", bytesOnDisk(path), bytes}, {}});
  for (const FileChange& move : moves_) plan.push_back({move, {}});

  if (!options.dryRun && !plan.empty()) {
    if (Result<> done = carryOut(real_, root_, plan, std::move(label)); !done) return fail(done.error());
  }
  Refactored refactored{{}, std::move(notes_)};
  for (PlannedChange& change : plan) refactored.files.push_back(std::move(change.file));
  return refactored;
}

}  // namespace diorama
