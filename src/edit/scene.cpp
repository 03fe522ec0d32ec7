#include <algorithm>
#include <diorama/scene.hpp>
#include <diorama/stream.hpp>

#include "core/paths.hpp"
#include "document/format/field_table.hpp"
#include "edit/addresses/key_claims.hpp"
#include "edit/edits/clipboard.hpp"
#include "edit/edits/destination.hpp"
#include "edit/edits/editing.hpp"
#include "world/addresses.hpp"
#include "world/arguments.hpp"
#include "world/sync.hpp"
#include "world/unloaded.hpp"

namespace diorama {
namespace {

/// The scene files that are in use or unsaved, and that may change.
std::vector<SourceFile*> filesToRewrite(const Editing& editing) {
  const WorkspaceState& state = editing.changes.workspace();
  std::vector<SourceFile*> open = filesInUse(state.world.state());
  for (SourceFile* file : state.unsavedFiles()) open.push_back(file);
  open.push_back(&editing.view.file());
  std::vector<SourceFile*> files = state.library().reachable(open);
  // A file that may not change keeps the old key, which `was` still answers.
  std::erase_if(files, [&](const SourceFile* file) {
    return !file->document || file->isScratch ||
           (file != &editing.view.file() && !checkAllowed(state, file->path));
  });
  return files;
}

Result<Targets> renameEverywhere(const Editing& editing, const Edit& edit) {
  const Result<DefId> def = editing.requireOwn(edit.key, "renamed");
  if (!def) return fail(def.error());
  SourceFile& file = editing.view.file();
  const auto namesEitherKey = [&](const SourceFile* user) {
    return user != &file && (!user->document->nodesNaming(editing.view.document()[*def].key).empty() ||
                             !user->document->nodesNaming(edit.to).empty());
  };
  // Listing the files in use costs as much as they have nodes, so it is done only if one of them may matter.
  const std::vector<SourceFile*> users =
      std::ranges::any_of(openUsersOf(file), namesEitherKey) ? filesToRewrite(editing) : std::vector{&file};
  return renameNode(editing, *def, edit.to, users).map([&] { return Targets{{*def}}; });
}

Result<Targets> splice(const Editing& editing, const Edit& edit) {
  switch (edit.op) {
    case Edit::Op::Set:
      return setField(editing, edit);
    case Edit::Op::Unset:
      return unsetField(editing, edit);
    case Edit::Op::Add:
      return addNode(editing, edit);
    case Edit::Op::Remove:
      return removeNode(editing, edit);
    case Edit::Op::Duplicate:
      return duplicateNode(editing, edit);
    case Edit::Op::Move:
      return moveNode(editing, edit);
    case Edit::Op::Rename:
      return renameEverywhere(editing, edit);
    case Edit::Op::Replace:
      return replaceNode(editing, edit);
    case Edit::Op::Paste:
      return pasteNodes(editing, edit);
    default:
      return fail("bad-edit", "there is no such op");
  }
}

Result<SourceFile*> prefabToEdit(WorkspaceState& state, const SourceFile& scene, const std::string& written) {
  const std::string path = pathBeside(scene.document->path(), written);
  if (Result<> allowed = checkAllowed(state, path); !allowed) return fail(allowed.error());
  Result<SourceFile*> file = state.library().open(path);
  if (file && (*file)->form == SceneForm::Model) {
    return fail("bad-edit", "a model cannot be edited; override its parts in the scene that uses it", {path});
  }
  fetchSharedFiles(state);
  return file;
}

/// Whether an edit leaves every node and every address as it was, so that later edits can do
/// without a world that is up to date.
bool changesOnlyValues(const FileView& view, const Edit& edit) {
  if (edit.op == Edit::Op::Remove) return isPart(view.resolve(edit.address));
  if (edit.op != Edit::Op::Set && edit.op != Edit::Op::Unset) return false;
  const std::string_view key = std::string_view(edit.field).substr(0, edit.field.find('.'));
  if (edit.address == "/") return key != "params" && key != "variants" && key != "root";
  if (edit.address == kRootKey && view.document().root() == kNoDef) return false;
  return !staysWithRoot(key) && key != "parent";
}

/// Loads the cells that an edit leads into, so that it meets the same nodes as it would with all loaded.
void loadCellsFor(const Scene& scene, const Edit& edit) {
  if (!edit.file.empty()) return;
  for (const std::string* address : {&edit.address, &edit.parent}) {
    if (leadsIntoUnloadedCell(scene.world().state(), scene.id(), *address))
      (void)scene.world().streaming().reach(*address, scene.id());
  }
}

/// Makes a list of edits. It brings the world up to date only where the next edit may look at it, so a run of
/// edits to one instance or one prefab composes that once.
class EditRun {
 public:
  /// `step` has the label and the merge key of each undo step that it adds.
  EditRun(const Scene& scene, WorkspaceState& state, Step step = {})
      : scene_(scene), state_(state), step_(std::move(step)), changes_(state) {}

  Result<> make(const Edit& edit) {
    if (edit.op == Edit::Op::Undo || edit.op == Edit::Op::Redo)
      return travel(state_, edit.op == Edit::Op::Redo).map([&] { results_.emplace_back(); });
    if (file_ == nullptr || edit.file != fileName_) {
      commit();
      SourceFile* own = state_.fileOf(scene_.id());
      if (own == nullptr) return closedScene();
      if (state_.inOtherLevel == scene_.id())
        return fail("bad-edit",
                    "the game has opened another level or a saved game; stop it to go on editing");
      const Result<SourceFile*> file = edit.file.empty() ? own : prefabToEdit(state_, *own, edit.file);
      if (!file) return fail(file.error());
      file_ = *file;
      fileName_ = edit.file;
      isPrefab_ = file_ != own;
    }
    const FileView view(state_.library(), *file_);
    const bool onlyValues = changesOnlyValues(view, edit);
    if (!onlyValues) isPrefab_ ? changes_.flush() : commit();
    Edited& edited = results_.emplace_back();
    const Result<Targets> targets =
        splice({changes_, view, isPrefab_ ? SceneId{} : scene_.id(), &edited.warnings}, edit);
    if (!targets) return fail(targets.error());
    for (const Target target : *targets) edited.addresses.push_back(view.address(target));
    if (onlyValues) return {};
    // An edit to a prefab looks at no world, only at the templates of the files that use it.
    changes_.flush();
    if (isPrefab_ && !state_.library().hasCycles()) {
      state_.library().invalidate({&file_, 1}, {});
    } else {
      commit();
    }
    return {};
  }

  std::vector<Edited> finish() {
    commit();
    return std::move(results_);
  }

 private:
  void commit() {
    changes_.commit(step_);
    for (; shown_ < results_.size(); ++shown_) {
      for (const std::string& address : results_[shown_].addresses) {
        if (const NodeId node = isPrefab_ ? NodeId{} : scene_.find(address))
          results_[shown_].nodes.push_back(node);
      }
    }
  }

  const Scene& scene_;
  WorkspaceState& state_;
  Step step_;
  Changeset changes_;
  /// The file of the last edit, and how that edit named it.
  SourceFile* file_ = nullptr;
  std::string fileName_;
  bool isPrefab_ = false;
  std::vector<Edited> results_;
  /// How many of `results_` the world shows.
  std::size_t shown_ = 0;
};

}  // namespace

Result<> rehearseEdits(const Scene& scene, WorkspaceState& state, std::span<const Edit> edits,
                       std::size_t* failed) {
  for (const Edit& edit : edits) loadCellsFor(scene, edit);
  // It is never committed, so it takes every splice back when it goes.
  Changeset changes(state);
  for (std::size_t i = 0; i < edits.size() && edits[i].op != Edit::Op::Undo && edits[i].op != Edit::Op::Redo;
       ++i) {
    SourceFile* const own = state.fileOf(scene.id());
    const Result<SourceFile*> file = edits[i].file.empty() ? own : prefabToEdit(state, *own, edits[i].file);
    const Result<> made = file.and_then([&](SourceFile* edited) {
      const FileView view(state.library(), *edited);
      const bool onlyValues = changesOnlyValues(view, edits[i]);
      if (!onlyValues) changes.flush();
      Diagnostics warnings;
      return splice({changes, view, SceneId{}, &warnings}, edits[i]).map([&](const Targets& /*targets*/) {
        if (onlyValues && (i + 1 == edits.size() || edits[i + 1].file == edits[i].file)) return;
        changes.flush();
        state.library().invalidate(changes.files(), {});
      });
    });
    if (!made && failed != nullptr) *failed = i;
    if (!made) return made;
  }
  return {};
}

Scene::operator bool() const { return workspace_ != nullptr && workspace_->state().fileOf(id_) != nullptr; }
World& Scene::world() const { return workspace_->world(); }
std::string Scene::path() const { return *this ? world().path(id_) : std::string(); }
NodeId Scene::find(std::string_view address) const { return *this ? world().find(address, id_) : NodeId{}; }
std::vector<NodeId> Scene::roots() const { return *this ? world().roots(id_) : std::vector<NodeId>{}; }

void Scene::setPosition(NodeId node, Vec3 position) const {
  if (workspace_ != nullptr) world().setPosition(node, position);
}

void Scene::setRotation(NodeId node, Quat rotation) const {
  if (workspace_ != nullptr) world().setRotation(node, rotation);
}

void Scene::setScale(NodeId node, Vec3 scale) const {
  if (workspace_ != nullptr) world().setScale(node, scale);
}

Result<NodeId> Scene::spawn(const Value& definition, NodeId parent, std::string_view key) const {
  if (!*this) return closedScene();
  return world().spawn(definition, parent, key, id_);
}

void Scene::dropRunTimeChanges() const {
  if (*this) revertScene(world().state(), id_);
}

Result<Edited> Scene::edit(const Edit& edit, const EditOptions& options) const {
  if (!*this) return closedScene();
  loadCellsFor(*this, edit);
  EditRun run(*this, workspace_->state(),
              {options.label.empty() ? edit.label() : options.label, options.merge});
  return run.make(edit).map([&] { return std::move(run.finish().front()); });
}

Result<std::vector<Edited>> Scene::editAll(std::span<const Edit> edits, const EditOptions& options,
                                           std::size_t* failed) const {
  if (!*this) return closedScene();
  for (const Edit& edit : edits) loadCellsFor(*this, edit);
  const auto reachesTheWorld = [&](const Edit& edit) {
    return edit.file != edits.back().file ||
           !changesOnlyValues(FileView(workspace_->state().library(), *workspace_->state().fileOf(id_)),
                              edit);
  };
  if (edits.size() > 1 && std::ranges::any_of(edits, reachesTheWorld)) {
    if (const Result<> possible = rehearseEdits(*this, workspace_->state(), edits, failed); !possible)
      return fail(possible.error());
  }
  std::vector<Edited> results;
  const auto makeAll = [&]() -> Result<> {
    EditRun run(*this, workspace_->state());
    for (std::size_t i = 0; i < edits.size(); ++i) {
      Result<> made = run.make(edits[i]);
      if (!made && failed != nullptr) *failed = i;
      if (!made) return made;
    }
    results = run.finish();
    return {};
  };
  const bool outermost = !workspace_->inTransaction();
  const std::string label = options.label.empty() && !edits.empty() ? edits[0].label() : options.label;
  return workspace_
      ->transaction(label,
                    [&] {
                      if (outermost) workspace_->state().pending.merge = options.merge;
                      return makeAll();
                    })
      .map([&] { return std::move(results); });
}

Value Scene::settings() const {
  return *this ? workspace_->state().fileOf(id_)->document->value(kFileDef) : Value();
}

std::vector<RemovedPart> Scene::removedParts(NodeId parent) const {
  std::vector<RemovedPart> removed;
  if (!*this) return removed;
  WorldState& live = world().state();
  const NodeRef ref = live.find(parent);
  const SourceFile* const own = workspace_->state().fileOf(id_);
  NodeRef holder = ref ? ref : live.find(world().find(kRootKey, id_));
  if (!holder && !parent) holder = sceneScope(live, id_);
  for (RemovedNode& node : holder ? removedBaseNodes(live, holder) : std::vector<RemovedNode>{})
    removed.push_back(
        {std::move(node.address), std::move(node.name), node.by.file == own && node.by.def != kFileDef});
  const Instance* instance = live.instanceOf(ref.slot);
  const Origin origin = originOf(live, ref.slot).origin;
  if (instance == nullptr || origin == Origin::Spawned || origin == Origin::Generated) return removed;
  const Template& source = instance->source();
  const PartIndex end = ref.isPart() ? source.info[ref.part].end : source.size();
  for (PartIndex part = ref.part + 1; part < end; part = source.info[part].end) {
    if (((*instance)[part].state.on & Fields::kRemoved) == 0) continue;
    const auto removesInOtherFile = [&](const Layer& layer) {
      return layer.file != own && valueOfLayer(layer)["removed"].asBool();
    };
    const bool inPrefab =
        (source.parts[part].state.on & Fields::kRemoved) != 0 ||
        (origin == Origin::Part && std::ranges::any_of(layersOf(live, {ref.slot, part}), removesInOtherFile));
    removed.push_back({addressOf(live, {ref.slot, part}), std::string(partName(source, part)), !inPrefab});
  }
  return removed;
}

std::vector<ChoiceNode> Scene::choiceNodes() const {
  std::vector<ChoiceNode> nodes;
  if (!*this) return nodes;
  const Document& document = *workspace_->state().fileOf(id_)->document;
  for (const DefId def : nodesAddedByChoices(document)) {
    const auto [set, choice] = choiceThatAdds(document, def);
    const Override& holder = document.file().choiceOverrides[static_cast<std::size_t>(document[def].holder)];
    nodes.push_back({std::string(document[def].key), holder.address, set->name, choice->name});
  }
  return nodes;
}

std::string Scene::text() const {
  return *this ? workspace_->state().fileOf(id_)->document->bytes() : std::string();
}

Result<> Scene::setText(std::string text) const {
  if (!*this) return closedScene();
  return workspace_->setText(path(), std::move(text));
}

}  // namespace diorama
