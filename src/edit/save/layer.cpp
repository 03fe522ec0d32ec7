// What a running world has changed, as a layer over its scene.
#include <fmt/core.h>

#include "core/paths.hpp"
#include "core/platform/disk.hpp"
#include "edit/save/file_transaction.hpp"
#include "edit/save/fold.hpp"
#include "edit/save/saving.hpp"

namespace diorama {

std::string emptyVariant(const std::string& base) {
  return fmt::format("{{\n  \"diorama\": {},\n  \"root\": {{\n    \"{}\": {}\n  }},\n  \"nodes\": {{}}\n}}\n",
                     kFormatVersion, isModelName(base) ? "model" : "prefab", Value(base).text());
}

Result<std::string> Scene::collectLayer(const std::string& path) const {
  if (!*this) return closedScene();
  WorkspaceState& state = workspace_->state();
  SourceFile& own = *state.fileOf(id_);
  // The changes of a layer that is saved over itself join those that it has.
  if (state.library().find(path) == &own && own.document->hasBase()) return collect(path);
  // So do those of a game that was loaded, whose text is in no file that a layer could name.
  if (state.inOtherLevel == id_ && !own.digest && own.document->hasBase()) return collect(path);

  std::string text = emptyVariant(pathFrom(path, own.path));
  // The overrides that follow take this layout, so each has its own line, which a review and a merge need.
  text.insert(text.find("\n  },"), ",\n    \"overrides\": {\n    }");
  // A model that is opened as a scene has one node for the model, whose address the layer must keep.
  if (own.form == SceneForm::Model) text.replace(text.find("\"model\""), 7, "\"prefab\"");
  const Result<std::shared_ptr<SourceFile>> layer =
      Document::parse(std::move(text), normalPath(path)).and_then([&](std::unique_ptr<Document> document) {
        return checkTarget(state, *document, path).and_then([&] {
          return state.library().scratch(std::move(document));
        });
      });
  if (!layer) return fail(layer.error());
  Result<std::string> bytes;
  {
    Changeset changes(state);
    const Editing editing{changes, {state.library(), **layer}, id_};
    bytes = Fold(editing).splice().map([&] { return editing.document().bytes(); });
    changes.flush();
    // The world has never seen this file, so there is nothing to take back.
    (void)(*layer)->document->takeUndo();
  }
  return bytes;
}

Result<> Scene::saveLayer(const std::string& path) const {
  if (!*this) return closedScene();
  WorkspaceState& state = workspace_->state();
  const SourceFile& own = *state.fileOf(id_);
  if (state.library().find(path) == &own && own.document->hasBase()) return save();
  if (const std::vector<std::string> unsaved = workspace_->unsaved();
      std::ranges::count(unsaved, own.path) > 0) {
    return fail("unsaved-edits",
                "a layer holds only what code has changed, and this scene has edits that are not on disk; "
                "save or undo them first",
                {own.path});
  }
  const Result<WriteLock> lock = lockForWriting({path});
  if (!lock) return fail(lock.error());
  return collectLayer(path).and_then(
      [&](const std::string& bytes) { return writeFileAtomically(path, bytes); });
}

}  // namespace diorama
