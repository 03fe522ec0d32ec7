/// A live world, or some of it, as the text of another file.
#include <fmt/core.h>

#include <ranges>

#include "core/paths.hpp"
#include "core/platform/disk.hpp"
#include "core/text.hpp"
#include "edit/edits/clipboard.hpp"
#include "edit/edits/parameter_defaults.hpp"
#include "edit/save/file_transaction.hpp"
#include "edit/save/fold.hpp"
#include "edit/save/saving.hpp"
#include "world/kept_transform.hpp"

namespace diorama {
namespace {

using DocumentPtr = std::unique_ptr<Document>;

/// A save keeps the arguments that a scene was opened with only in a layer. A copy is to look as its original
/// does, so it takes them as defaults.
Result<> spliceSceneArguments(const Editing& editing) {
  const FileView& view = editing.view;
  Value fields = Value::Object{{"args", givenSceneArguments(editing.world().state(), editing.scene)}};
  if (fields["args"].size() == 0 || view.document().hasBase()) return {};
  visitMentions(fields, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    if (kind != Mention::Ref) text = pathFrom(view.document().path(), text);
  });
  const std::shared_ptr<const Signature> signature =
      view.library().standard(view.file()).arguments->signature;
  Result<> result = editing.toWritten(fields);
  for (const auto& [name, value] : fields["args"].members()) {
    const std::optional<std::size_t> index = signature->indexOf(name);
    if (result && index) result = writeDefault(editing, *signature, *index, value);
  }
  view.library().invalidate(std::array{&view.file()}, {});
  return result;
}

Result<std::vector<Target>> rootTargets(const Editing& editing, const Fold& fold,
                                        std::span<const NodeId> roots) {
  if (Result<> given = spliceSceneArguments(editing); !given) return fail(given.error());
  std::vector<Target> targets;
  for (const NodeId root : roots) {
    targets.push_back(fold.targetOf(root));
    if (targets.back()) continue;
    return fail("bad-edit", quote(editing.world().address(root)) +
                                (editing.world().scene(root) == editing.scene
                                     ? " is generated, and is never saved; take the node that generates it"
                                     : " belongs to another scene"));
  }
  return targets;
}

Result<> checkClosure(const FileView& view, const Clipping& clip) {
  Error error;
  for (const OutsideRef& ref : clip.outside) {
    if (view.leftOut(ref.target)) continue;
    const std::string_view key = (*clip.document)[ref.def].key;
    std::string holder(key);
    std::span<const std::string> field(ref.at.begin(), ref.at.end() - (ref.at.back() == "$ref" ? 1 : 0));
    for (; field.front() == "overrides"; field = field.subspan(2)) holder += "/" + field[1];
    const DefId original = view.document().find(key);
    error.diagnostics.push_back(refLeaves(
        holder, field, view.address(ref.target), "take that node too, or clear the reference",
        original != kNoDef ? view.document().locate(original, ref.at) : Location{view.file().path}));
  }
  return error.diagnostics.empty() ? Result<>{} : fail(std::move(error));
}

/// The file's `env` over those of its bases.
Value envInForce(const FileView& view) {
  std::vector<SourceFile*> files = view.library().standard(view.file()).bases;
  files.insert(files.begin(), &view.file());
  Value env;
  for (const SourceFile* file : files | std::views::reverse) {
    if (!file->document) continue;
    const Document& document = *file->document;
    Value settings = Value::Object{{"env", document.value(kFileDef)["env"]}};
    visitMentions(settings, rebasing(document.path(), view.document().path()), document.file().version,
                  fileFieldTable());
    if (!settings["env"].isNull()) mergeValue(env, settings["env"]);
  }
  return env;
}

/// A prefab's root or a parameter may give the node a transform, `shown`, that its text does not spell out.
Result<> writeKeptTransform(Document& document, DefId def, const ExactTransform& shown,
                            const ExactTransform& kept) {
  const ExactTransform written = document.transform(def);
  const Fields& fields = *document.fields(def);
  if ((!fields.instance || written == shown) && bindingsOf(fields).empty())
    return writeTransform(document, def, kept);
  Value changed = Value::Object{};
  if (kept.exactPosition() != shown.exactPosition())
    changed.set("position", Value::position(kept.exactPosition()));
  if (kept.rotation != shown.rotation) changed.set("rotation", kept.rotation);
  if (kept.scale != shown.scale) changed.set("scale", kept.scale);
  return mergeInto(document, def, {}, changed);
}

Result<DocumentPtr> collectRoots(const Editing& editing, const Fold& fold, std::span<const NodeId> roots,
                                 bool keepWorld) {
  Result<Clipping> clip = rootTargets(editing, fold, roots).and_then([&](const std::vector<Target>& targets) {
    return makeClip(editing.view, targets, editing.world().components(), true);
  });
  if (!clip) return fail(clip.error());
  Result<> result = checkClosure(editing.view, *clip);
  const Value env = envInForce(editing.view);
  if (result && !roots.empty() && !env.isNull()) result = clip->document->set(kFileDef, {"env"}, env);
  for (std::size_t i = 0; result && keepWorld && i < roots.size(); ++i) {
    const World& world = editing.world();
    const Transform kept = keptTransform(world.worldMatrix(world.parent(roots[i])), world.transform(roots[i]),
                                         *(*clip->document)[clip->roots[i]].fields);
    const DVec3 position = keptFarPosition(world, roots[i], {}).value_or(DVec3(kept.position));
    result = writeKeptTransform(*clip->document, clip->roots[i],
                                withPosition(world.transform(roots[i]), world.exactPosition(roots[i])),
                                withPosition(kept, position));
  }
  return result.map([&] { return std::move(clip->document); });
}

/// Calls `use` with a document that holds what the options ask for, and whose paths are the scene's.
Result<std::string> withCollected(WorkspaceState& state, SceneId scene, const CollectOptions& options,
                                  const std::function<Result<std::string>(const Document&)>& use) {
  std::optional<std::vector<NodeId>> roots;
  if (options.roots) {
    if (!std::ranges::all_of(*options.roots, [&](NodeId root) { return state.world.alive(root); })) {
      return fail("unknown-address", "one of the roots is no node, or was removed");
    }
    roots = outermost(state.world, *options.roots);
    // A scene's root stands for all of it.
    if (roots->size() == 1 && roots->front() == state.world.find(kRootKey, scene)) roots.reset();
  }
  // Never committed: the run-time changes are in the scene's text only while it is being read.
  Changeset changes(state);
  const Editing editing{changes, {state.library(), *state.fileOf(scene)}, scene};
  Fold fold(editing, roots ? &*roots : nullptr);
  if (Result<> folded = options.runTimeChanges ? fold.splice() : Result<>{}; !folded)
    return fail(folded.error());
  if (!roots) return use(editing.view.document());
  return collectRoots(editing, fold, *roots, options.keepWorld).and_then([&](const DocumentPtr& document) {
    return use(*document);
  });
}

Result<std::string> withPaths(const Document& document, const MentionVisitor& rewrite) {
  return Document::parse(document.bytes(), document.path()).and_then([&](const DocumentPtr& copy) {
    return rewriteMentions(*copy, rewrite).map([&] { return copy->bytes(); });
  });
}

Result<std::string> bytesFor(WorkspaceState& state, const Document& document, const std::string& path,
                             bool keyed) {
  if (keyed) return state.library().assets().keyed(document.bytes(), document.path(), document.path());
  if (folderOf(absolutePath(path)) == folderOf(absolutePath(document.path()))) return document.bytes();
  return withPaths(document, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    if (kind == Mention::Ref || isAbsolute(text)) return;
    text = pathFrom(path, state.library().assets().locate(pathBeside(document.path(), text)));
  });
}

/// The files from `user` down to `target`, or "" when it does not use that one.
std::string chainOfUse(Library& library, const Document& user, const SourceFile& target,
                       std::set<const SourceFile*>& seen) {
  std::set<std::string_view> paths;
  for (const DefId def : user.nodesWith(Traits::kInstance)) {
    const Fields& node = *user[def].fields;
    if (node.source != Source::Prefab || node.instance->path.empty() ||
        !paths.insert(node.instance->path).second)
      continue;
    const SourceFile* used =
        library.find(library.assets().locate(pathBeside(user.path(), node.instance->path)));
    if (used == &target) return target.path;
    if (used == nullptr || !used->document || !seen.insert(used).second) continue;
    const std::string rest = chainOfUse(library, *used->document, target, seen);
    if (!rest.empty()) return used->path + " -> " + rest;
  }
  return "";
}

}  // namespace

Result<> checkTarget(WorkspaceState& state, const Document& document, const std::string& path) {
  if (isModelName(path) || hasExtension(path, ".pack")) {
    return fail("read-only",
                "this names no scene; give NAME.scene.json, or use `diorama export` or `diorama pack`",
                {path});
  }
  const SourceFile* target = state.library().find(path);
  if (target == nullptr) return {};
  if (target->form == SceneForm::Pack)
    return fail("read-only", "this pack is open; save to another file", {path});
  std::set<const SourceFile*> seen;
  if (const std::string chain = chainOfUse(state.library(), document, *target, seen); !chain.empty()) {
    return fail(
        "prefab-cycle",
        fmt::format("this file would contain itself: {} -> {}; save to another file", target->path, chain),
        {path});
  }
  return target->document ? checkDisk(state, *target) : Result<>{};
}

Result<std::string> Scene::collect(const std::string& path, const CollectOptions& options) const {
  if (!*this) return closedScene();
  WorkspaceState& state = workspace_->state();
  return withCollected(state, id_, options, [&](const Document& document) {
    return bytesFor(state, document, path, options.keyed);
  });
}

Result<> Scene::saveTo(const std::string& path, const CollectOptions& options) const {
  if (!*this) return closedScene();
  WorkspaceState& state = workspace_->state();
  const SourceFile* own = state.fileOf(id_);
  if (!options.roots && state.library().find(path) == own &&
      options.keyed == (own->form == SceneForm::Keyed)) {
    return save({.runTimeChanges = options.runTimeChanges});
  }
  const Result<WriteLock> lock = lockForWriting({path});
  if (!lock) return fail(lock.error());
  const auto checkedBytes = [&](const Document& document) {
    return checkTarget(state, document, path).and_then([&] {
      return bytesFor(state, document, path, options.keyed);
    });
  };
  return withCollected(state, id_, options, checkedBytes).and_then([&](const std::string& bytes) {
    return writeFileAtomically(path, bytes);
  });
}

Result<std::string> Scene::copy(std::span<const NodeId> nodes) const {
  if (!*this) return closedScene();
  WorkspaceState& state = workspace_->state();
  const std::vector<NodeId> roots = outermost(world(), nodes);
  Changeset changes(state);
  const Editing editing{changes, {state.library(), *state.fileOf(id_)}, id_};
  Fold fold(editing, &roots);
  const Result<Clipping> clip = fold.splice()
                                    .and_then([&] { return rootTargets(editing, fold, roots); })
                                    .and_then([&](const std::vector<Target>& targets) {
                                      return makeClip(editing.view, targets, world().components());
                                    });
  if (!clip) return fail(clip.error());
  return withPaths(*clip->document, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    if (kind != Mention::Ref)
      text = absolutePath(state.library().assets().locate(pathBeside(clip->document->path(), text)));
  });
}

}  // namespace diorama
