#include <diorama/scene.hpp>

#include "core/paths.hpp"
#include "edit/clip.hpp"
#include "edit/editing.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

Result<Targets> renameEverywhere(const Editing& editing, const Edit& edit) {
  const Result<DefId> def = editing.requireOwn(edit.key, "renamed");
  if (!def) return fail(def.error());
  const WorkspaceState& state = editing.changes.workspace();
  std::vector<SourceFile*> open = filesInUse(state.world.state());
  for (SourceFile* file : state.unsavedFiles()) open.push_back(file);
  open.push_back(&editing.view.file());
  std::vector<SourceFile*> users = state.library().reachable(open);
  // A file that may not change keeps the old key, which `was` still answers.
  std::erase_if(users, [&](const SourceFile* file) {
    return !file->document || file->isScratch ||
           (file != &editing.view.file() && !checkAllowed(state, file->path));
  });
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

}  // namespace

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
  WorkspaceState& state = workspace_->state();
  if (edit.op == Edit::Op::Undo || edit.op == Edit::Op::Redo) {
    return travel(state, edit.op == Edit::Op::Redo).map([] { return Edited{}; });
  }
  SourceFile* own = state.fileOf(id_);
  const Result<SourceFile*> file = edit.file.empty() ? own : prefabToEdit(state, *own, edit.file);
  if (!file) return fail(file.error());

  Changeset changes(state);
  Edited edited;
  const Editing editing{changes, {state.library(), **file}, *file == own ? id_ : SceneId{}, &edited.warnings};
  const Result<Targets> targets = splice(editing, edit);
  if (!targets) return fail(targets.error());
  for (const Target target : *targets) edited.addresses.push_back(editing.view.address(target));
  changes.commit({options.label.empty() ? edit.label() : options.label, options.merge});
  for (const std::string& address : edited.addresses) {
    if (const NodeId node = editing.scene ? find(address) : NodeId{}) edited.nodes.push_back(node);
  }
  return edited;
}

Value Scene::settings() const {
  return *this ? workspace_->state().fileOf(id_)->document->value(kFileDef) : Value();
}

std::vector<RemovedPart> Scene::removedParts(NodeId parent) const {
  std::vector<RemovedPart> removed;
  if (!*this) return removed;
  WorldState& live = world().state();
  const NodeRef ref = live.find(parent);
  if (!ref || !live.slots[ref.slot].instance || live.slots[ref.slot].origin != Origin::File) return removed;
  const Slot& slot = live.slots[ref.slot];
  const FileView view(live.library, *slot.unit->file);
  const Template& source = slot.instance->source();
  const PartIndex end = ref.isPart() ? source.info[ref.part].end : source.size();
  for (PartIndex part = ref.part + 1; part < end; part = source.info[part].end) {
    if (((*slot.instance)[part].state.on & Fields::kRemoved) == 0) continue;
    const bool inPrefab = (source.parts[part].state.on & Fields::kRemoved) != 0;
    removed.push_back({view.address({slot.def, part}), std::string(partName(source, part)), !inPrefab});
  }
  return removed;
}

std::string Scene::text() const {
  return *this ? workspace_->state().fileOf(id_)->document->bytes() : std::string();
}

Result<> Scene::setText(std::string text) const {
  if (!*this) return closedScene();
  return workspace_->setText(path(), std::move(text));
}

}  // namespace diorama
