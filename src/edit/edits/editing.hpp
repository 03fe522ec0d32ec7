/// The edits themselves: each turns one Edit into splices.
#pragma once

#include <diorama/edit.hpp>

#include "edit/definitions.hpp"
#include "edit/file_view.hpp"
#include "edit/undo/changeset.hpp"

namespace diorama {

/// One file that is being edited.
struct Editing {
  Changeset& changes;
  FileView view;
  /// The open scene that this file is; null when the file is edited as a prefab.
  SceneId scene;
  /// Receives the warnings of an edit that succeeds; may be null.
  Diagnostics* warnings = nullptr;

  World& world() const { return changes.workspace().world; }
  Document& document() const { return changes.change(view.file()); }
  FileRecord& record() const { return changes.workspace().record(view.file()); }

  /// Resolves an address to a node or a part, or fails with `unknown-address`. A removed part is found only
  /// with `evenRemoved`.
  Result<Target> require(const std::string& address, bool evenRemoved = false) const;
  /// Resolves an address to a node that the file itself defines. A part is refused with a message that uses
  /// `verb`, such as "moved".
  Result<DefId> requireOwn(const std::string& address, std::string_view verb) const;
  /// Like `require`, but gives kFileDef for the top level, which is "", "/" or "__root".
  Result<Target> requireParent(const std::string& address) const;
  /// The target's id in the world, even for a removed part. Null when the file is edited as a prefab.
  NodeId nodeOf(Target target) const;
  /// The file's root, which is made if it has none.
  Result<Target> makeRoot() const;
  /// Whether this key is unavailable for a new node below `parent`: a node has it or had it, code spawned a
  /// node with it, or an address somewhere in the project looks for it here. So is the key of a node in a
  /// base or a variant, unless that is `giver`, the file that the new node leaves.
  bool keyTaken(const std::string& key, DefId parent = kFileDef, const SourceFile* giver = nullptr) const;
  Result<> checkNotSpawned(const std::string& key) const;

  /// Turns the live nodes in a value into references, and refuses what JSON cannot hold.
  Result<> toWritten(Value& value) const;
  /// Validates what the document cannot, in a node or in the file's top level: the fields of registered
  /// components, the files that it names, and clashes with the keys of spawned nodes. It also checks that the
  /// file's format version allows the fields, unless they come from a file whose version, `writtenIn`, is no
  /// newer.
  Result<> check(Value node, bool isFile = false, int writtenIn = kFormatVersion) const;
};

/// Fails with `outside-project` when the workspace is confined and does not allow the file.
Result<> checkAllowed(const WorkspaceState& state, const std::string& path);

/// The nodes and parts that an edit made or changed.
using Targets = std::vector<Target>;

// field_edits.cpp

Result<Targets> setField(const Editing& editing, const Edit& edit);
Result<Targets> unsetField(const Editing& editing, const Edit& edit);
/// Splices a value into the node's definition or the part's override, without checking components or files.
/// In this and the next three calls, the document shows a change to an override only after Changeset::flush.
Result<> writeField(const Editing& editing, Target target, const FieldPath& path, const Value& value);
/// Merges an override, value by value, into what the file writes for the target.
Result<> mergeFields(const Editing& editing, Target target, const Value& over);
Result<> eraseField(const Editing& editing, Target target, const FieldPath& path);
/// Erases a component's field or an argument wherever the file spells it with a former name. A former name
/// later in the text would otherwise win over the current one.
Result<> eraseFormerNames(const Editing& editing, Target target, const FieldPath& path);
/// The target's effective fields after all overrides, spelt as this file would write them.
Value fieldsInForce(const Editing& editing, Target target);

// node_edits.cpp

Result<Targets> addNode(const Editing& editing, const Edit& edit);
Result<Targets> removeNode(const Editing& editing, const Edit& edit);
Result<Targets> moveNode(const Editing& editing, const Edit& edit);
Result<Targets> replaceNode(const Editing& editing, const Edit& edit);
/// The place at `index` among the children of `parent`, not counting the node `moving`.
Place placeAt(const FileView& view, Target parent, std::optional<std::size_t> index, DefId moving = kNoDef);
/// Records the keys of a subtree that was just inserted as new since the last save.
void noteNewKeys(const Editing& editing, DefId root);
/// Writes the components of `local` (position, rotation, scale) that differ from the node's current ones.
Result<> writeTransform(Document& document, DefId def, const ExactTransform& local);
/// The same for a node or a part that may inherit some of its transform.
Result<> writeTransform(const Editing& editing, Target target, const ExactTransform& local);

// copy_edits.cpp

Result<Targets> duplicateNode(const Editing& editing, const Edit& edit);
Result<Targets> pasteNodes(const Editing& editing, const Edit& edit);

// rename.cpp

/// Gives a node another key, and rewrites the uses in `users`, which must list its own file too.
Result<> renameNode(const Editing& editing, DefId def, const std::string& key,
                    std::span<SourceFile* const> users);

}  // namespace diorama
