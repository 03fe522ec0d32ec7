#include "project/refactor/project_draft.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <ranges>
#include <set>

#include "assets/project/guids.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "edit/addresses/key_claims.hpp"
#include "edit/save/file_transaction.hpp"
#include "project/refactor/dropped_comments.hpp"
#include "project/refactor/relocation.hpp"
#include "project/refactor/repair_paths.hpp"
#include "world/sync.hpp"

namespace diorama {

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

  void add(const std::string& path, std::string bytes) { texts_[identity(path)] = std::move(bytes); }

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

namespace {

/// "" lets each keyed asset find its own root, as it does when it is opened: the draft may span several.
std::string rootForGuids(const Assets& assets, const std::string& root, const std::string& scope) {
  const bool given = assets.projectRoot(pathIn(root, "../scene")) == root;
  return !marksProjectRoot(assets.files(), root) || (given && scope == root) ? root : "";
}

/// A prefab that is not there holds nothing that could be missed; one that may not be read does.
bool isAbsent(const SourceFile& file) {
  std::error_code error;
  const bool regular = std::filesystem::is_regular_file(file.path, error);
  return file.failure->first().code == "missing-file" && !regular && error != std::errc::permission_denied;
}

void lendEvaluator(Library& from, Library& to) {
  if (!from.expressions().hasEvaluator()) return;
  to.expressions().setEvaluator(
      [&expressions = from.expressions()](const std::string& source, const Value& names) {
        return expressions.evaluate(source, names);
      });
}

bool isWritableScene(const SourceFile& file) {
  return file.document && file.form != SceneForm::Model && packRootOf(file.document->path()).empty();
}

}  // namespace

std::string projectOfFile(Workspace& workspace, const std::string& path) {
  const Assets& assets = workspace.state().library().assets();
  const std::string normal = normalPath(path);
  const std::string root = assets.projectRoot(normal);
  const bool marked =
      marksProjectRoot(assets.files(), root) || root != findProjectRoot(assets.files(), normal);
  return marked || isAbsolute(normal) || normal.starts_with("../") ? root : assets.projectRoot("scene");
}

Result<Refactored> changeScenes(
    Workspace& workspace, std::span<const std::string> scenes, const std::string& label,
    const RefactorOptions& options, const CellFilter& wanted,
    const std::function<Result<>(ProjectDraft&, std::span<SourceFile* const>)>& change) {
  std::map<std::string, std::vector<std::string>> projects;
  for (const std::string& path : scenes)
    projects[workspace.state().library().assets().projectRoot(path)].push_back(path);
  // Without a mark each folder is a root, and the outermost sees all that the others do.
  for (auto inner = projects.begin(); inner != projects.end();) {
    const auto outer = std::ranges::find_if(projects, [&](const auto& project) {
      return project.first != inner->first && pathAfterMove(inner->first, project.first, "");
    });
    if (outer != projects.end()) std::ranges::copy(inner->second, std::back_inserter(outer->second));
    inner = outer != projects.end() ? projects.erase(inner) : std::next(inner);
  }
  Refactored all;
  for (const auto& [root, paths] : projects) {
    const auto draft = ProjectDraft::open(workspace, root, paths, wanted);
    if (!draft) return fail(draft.error());
    std::vector<SourceFile*> files;
    std::set<const SourceFile*> listed;
    for (const std::string& path : paths) {
      const Result<Editing> editing = (*draft)->editing(path);
      if (editing && listed.insert(&editing->view.file()).second) files.push_back(&editing->view.file());
    }
    Result<Refactored> done =
        change(**draft, files).and_then([&] { return (*draft)->finish(label, options); });
    if (!done) return done;
    std::ranges::move(done->files, std::back_inserter(all.files));
    std::ranges::move(done->warnings, std::back_inserter(all.warnings));
  }
  return all;
}

std::optional<std::string> pathAfterMove(const std::string& path, const std::string& from,
                                         const std::string& to) {
  const std::string absolute = absolutePath(path);
  const std::string start = absolutePath(from);
  if (absolute != start && !absolute.starts_with(start + "/")) return std::nullopt;
  return to + absolute.substr(start.size());
}

ProjectDraft::ProjectDraft(Workspace& workspace, std::string root, std::string scope, WriteLock lock)
    : lock_(std::move(lock)),
      real_(workspace),
      root_(std::move(root)),
      scope_(std::move(scope)),
      unsaved_(std::make_shared<UnsavedFiles>(workspace.state())),
      world_({unsaved_, rootForGuids(workspace.state().library().assets(), root_, scope_)}),
      search_(files(), scope_) {}

Result<std::unique_ptr<ProjectDraft>> ProjectDraft::open(Workspace& workspace, const std::string& root,
                                                         std::span<const std::string> named,
                                                         const CellFilter& wanted) {
  std::string scope = enclosingProject(workspace.state().library().assets().files(), root);
  Result<WriteLock> lock =
      WriteLock::acquire({pathIn(scope, kProjectFileName), pathIn(root, kProjectFileName)});
  if (!lock) return fail(lock.error());
  if (Result<> whole = recoverFiles(root); !whole) return fail(whole.error());
  auto draft = std::make_unique<ProjectDraft>(workspace, root, std::move(scope), std::move(*lock));
  return draft->load(named, wanted).map([&] { return std::move(draft); });
}

Result<std::unique_ptr<ProjectDraft>> ProjectDraft::open(Scene scene, const std::string& address,
                                                         const CellFilter& wanted) {
  if (!scene) return closedScene();
  const std::array named{scene.path()};
  auto draft = open(scene.workspace(), scene.workspace().state().library().assets().projectRoot(named[0]),
                    named, wanted);
  if (draft && !address.empty()) (*draft)->showCellsAlong(*(*draft)->library().find(named[0]), address);
  return draft;
}

void ProjectDraft::showCellsAlong(SourceFile& scene, const std::string& address) {
  if (!scene.document) return;
  const FileView top = view(scene);
  CellWindow window(library());
  std::vector<std::string> addresses{address};
  window.showForGood(top, addresses);
  const Target target = top.resolve(address);
  const Template* source = target ? top.templateOf(target.def) : nullptr;
  if (source == nullptr || (source->cells.empty() && !library().isCell(*scene.document->fields(target.def))))
    return;
  // The refactoring of an instance holds its parts, whose numbers would change with each cell that came
  // later.
  if (!isPart(target) && !source->cells.empty()) {
    for (AddressUse& use : addressUses(*scene.document, anyAddress)) {
      if (target.def == scene.document->root() || hasSegment(use.address, (*scene.document)[target.def].key))
        addresses.push_back(std::move(use.address));
    }
    window.showForGood(top, addresses);
  }
  // Each file on the way may be read or changed, in its own view.
  std::map<std::string, std::vector<std::string>> inFiles;
  for (const std::string& each : addresses) {
    for (const Passage& passage : passagesTo(top, top.resolve(each), WithRoots::Yes)) {
      std::vector<std::string>& inFile = inFiles[passage.file->path];
      if (passage.part != kInstanceItself)
        inFile.push_back(
            addressThrough(*passage.file->document, passage.def, partAddress(*passage.source, passage.part)));
    }
  }
  const auto paths = std::views::keys(inFiles);
  take(std::vector(paths.begin(), paths.end()));
  for (const auto& [path, inFile] : inFiles) window.showForGood(view(*library().find(path)), inFile);
}

void ProjectDraft::take(std::span<const std::string> paths) {
  if (paths.empty()) return;
  for (const std::string& path : paths) {
    (void)library().open(path);
    roots_.push_back(library().find(path));
  }
  // Linking a scene to its cells reads those that the search did not find.
  while (true) {
    const std::size_t known = taken_.size();
    for (SourceFile* file : library().reachable(roots_)) {
      if (!taken_.insert(file).second || file->isModel) continue;
      file->isNamedByCode = true;
      cells_.forget(file->path);
      if (isWritableScene(*file)) scenes_.push_back(file);
      if (file->failure && !isAbsent(*file)) noteUnread(placedIn(file->path, *file->failure));
    }
    if (known == taken_.size()) break;
    for (SourceFile* scene : scenes_) cells_.link(*scene);
  }
  // A file becomes known as the user of what a choice computes only when that choice is tried.
  const FileReadings tried(library(), scenes_);
}

void ProjectDraft::forAllScenes(const std::function<void(std::span<SourceFile* const>)>& visit) {
  visit(scenes_);
  constexpr std::size_t kCellsAtOnce = 64;
  const std::vector<std::string> paths = cells_.paths();
  for (std::size_t first = 0; first < paths.size(); first += kCellsAtOnce) {
    std::vector<SourceFile*> cells;
    for (const std::string& path :
         std::span(paths).subspan(first, std::min(kCellsAtOnce, paths.size() - first))) {
      (void)library().open(path);
      if (SourceFile* cell = library().find(path); cell->document) cells.push_back(cell);
    }
    visit(cells);
    library().keepOnly(roots_);
  }
}

std::unique_ptr<World> ProjectDraft::worldSoFar() {
  commitSplices();
  const auto files = std::make_shared<UnsavedFiles>(*unsaved_);
  for (const SourceFile* scene : scenes_) {
    if (scene->record && scene->record->unsaved()) files->add(scene->path, scene->document->bytes());
  }
  for (const auto& entry : written_) files->add(entry.second.first, entry.second.second);
  const Assets& assets = real_.state().library().assets();
  auto world = std::make_unique<World>(
      WorldOptions{files, rootForGuids(assets, root_, scope_), assets.memoryBudget()});
  lendEvaluator(library(), world->state().library);
  return world;
}

Result<> ProjectDraft::load(std::span<const std::string> named, const CellFilter& wanted) {
  noteUnread(search_.problems());
  // An `$expr` may choose a file, and so decide where an address leads.
  lendEvaluator(real_.state().library(), library());

  std::vector<std::string> paths(named.begin(), named.end());
  std::ranges::move(cells_.setAside(search_.scenes(), wanted), std::back_inserter(paths));
  for (const SceneId scene : real_.world().scenes()) paths.push_back(real_.world().path(scene));
  // A scene that is first reached through a link must not take its paths from the link's folder.
  if (!search_.links().empty()) {
    for (const std::string& path : search_.scenes()) library().reserve(path);
  }
  take(paths);
  for (const std::string& path : named) {
    const SourceFile& file = *library().find(path);
    if (file.failure && file.path == path && isAbsent(file))
      return fail(Error{placedIn(path, *file.failure)});
  }
  if (const auto guids = ProjectGuids::open(files(), root_); !guids)
    noteUnread(placedIn(pathIn(root_, kProjectFileName), guids.error()));
  return {};
}

void ProjectDraft::noteUnread(const Diagnostics& problems) {
  unread_.insert(unread_.end(), problems.begin(), problems.end());
}

/// Fails if something could not be read, unless the options say to go on; then it warns of each file.
Result<> ProjectDraft::acceptUnread(const RefactorOptions& options) {
  if (hasErrors(unread_) && !options.skipUnreadable) {
    Error error{unread_};
    error.diagnostics.push_back(
        {Severity::Error,
         "not-searched",
         {},
         "nothing was changed, because what cannot be read may hold paths or addresses "
         "that have to follow; mend that, or pass over it with --skip-unreadable"});
    return fail(std::move(error));
  }
  std::set<std::string> told;
  for (const Diagnostic& problem : unread_) {
    if (problem.code == "not-searched") {
      notes_.push_back(problem);
    } else if (problem.severity == Severity::Error && told.insert(problem.where.file).second) {
      warn("not-searched", "this was passed over, so what it names may be out of date: " + problem.message,
           problem.where);
    }
  }
  return {};
}

/// A path that is read from its file's former folder would lose its meaning in the file that `extract`,
/// `unpack` or `apply` takes it to, so the scenes that are written anyway have theirs brought up to date.
Result<> ProjectDraft::repairPathsOfChanged() {
  for (SourceFile* scene : scenes_) {
    if (!scene->record || !scene->record->unsaved()) continue;
    if (Result<> repaired = repairOwnPaths(*this, *scene); !repaired) return repaired;
  }
  commitSplices();
  for (auto& entry : written_) {
    auto& [path, bytes] = entry.second;
    if (isOnDisk(path)) continue;
    const auto prefab = Document::parse(bytes, path);
    if (prefab && repairPaths(*this, **prefab)) bytes = (*prefab)->bytes();
  }
  return {};
}

std::optional<std::string> ProjectDraft::bytesToBe(const std::string& path) const {
  const auto found = written_.find(absolutePath(path));
  return found != written_.end() ? found->second.second : bytesOnDisk(path);
}

void ProjectDraft::write(const std::string& path, std::string bytes) {
  written_[absolutePath(path)] = {path, std::move(bytes)};
}

std::vector<SourceFile*> ProjectDraft::usersOf(SourceFile& file) const {
  const std::vector<SourceFile*> open = openUsersOf(file);
  const std::set<const SourceFile*> users(open.begin(), open.end());
  std::vector<SourceFile*> ordered;
  std::ranges::copy_if(scenes_, std::back_inserter(ordered),
                       [&](const SourceFile* scene) { return users.contains(scene); });
  return ordered;
}

Result<Editing> ProjectDraft::editing(const std::string& path) {
  if (const SourceFile* known = library().find(path); !taken_.contains(known) && !isModelName(path))
    take({&path, 1});
  SourceFile* file = library().find(path);
  if (file != nullptr && isWritableScene(*file)) return editing(*file);
  if (file != nullptr && file->failure) return fail(Error{placedIn(path, *file->failure)});
  return fail("read-only", "only a scene can be refactored; save this as one (`diorama save -o`)", {path});
}

void ProjectDraft::warn(std::string code, std::string message, Location where) {
  notes_.push_back({Severity::Warning, std::move(code), std::move(where), std::move(message)});
}

Result<Refactored> ProjectDraft::finish(std::string label, const RefactorOptions& options) {
  if (Result<> whole = acceptUnread(options); !whole) return fail(whole.error());
  commitSplices();
  if (Result<> repaired = moves_.empty() ? repairPathsOfChanged() : Result<>{}; !repaired)
    return fail(repaired.error());
  const auto moves = [&](const std::string& path) {
    return std::ranges::any_of(moves_, [&](const FileChange& move) {
      return pathAfterMove(path, move.path, move.movedTo).has_value();
    });
  };
  // A keyed asset can name only a file that is there, so the new files count as written.
  for (const auto& entry : written_) {
    const auto& [path, bytes] = entry.second;
    if (moves_.empty() && !isOnDisk(path)) unsaved_->add(path, bytes);
  }
  std::vector<PlannedChange> plan;
  for (const SourceFile* scene : scenes_) {
    const SourceFile* open = real_.state().library().find(scene->path);
    const bool carriesEdits =
        open != nullptr && open->record && open->record->unsaved() && moves(scene->path);
    if (!carriesEdits && !(scene->record && scene->record->unsaved())) continue;
    const std::string text = scene->document->bytes();
    const bool keyed = scene->form == SceneForm::Keyed || (open != nullptr && open->form == SceneForm::Keyed);
    const Result<std::string> after =
        keyed ? library().assets().keyed(text, scene->path, scene->path, true) : text;
    if (!after) return fail(after.error());
    const std::optional<std::string> before =
        keyed ? bytesOnDisk(scene->path) : files().read(scene->path).value_or("");
    if (before == *after && !carriesEdits) continue;
    plan.push_back(
        {{scene->path, "", before, *after}, moves(scene->path) ? std::nullopt : std::optional(text)});
  }
  for (const auto& entry : written_) {
    const auto& [path, bytes] = entry.second;
    plan.push_back({{path, "", bytesOnDisk(path), bytes}, {}});
  }
  for (const PlannedChange& change : plan) {
    if (std::error_code error; std::filesystem::hard_link_count(change.file.path, error) < 2 || error)
      continue;
    warn("hard-link",
         "this file has other names by hard links, and they no longer share its text; use symbolic links",
         {change.file.path});
  }
  if (moves_.empty()) std::ranges::move(droppedComments(plan), std::back_inserter(notes_));
  for (const FileChange& move : moves_) plan.push_back({move, {}});

  if (!options.dryRun && !plan.empty()) {
    const Result<Diagnostics> done = carryOut(real_, scope_, plan, std::move(label));
    if (!done) return fail(done.error());
    notes_.insert(notes_.end(), done->begin(), done->end());
  }
  Refactored refactored{{}, std::move(notes_)};
  for (PlannedChange& change : plan) refactored.files.push_back(std::move(change.file));
  return refactored;
}

}  // namespace diorama
