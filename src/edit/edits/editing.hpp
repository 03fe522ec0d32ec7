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
  /// The scene whose own file it is; null for a prefab.
  SceneId scene;
  /// Receives what deserves a look although the edit succeeds; may be null.
  Diagnostics* warnings = nullptr;

  World& world() const { return changes.workspace().world; }
  Document& document() const { return changes.change(view.file()); }
  FileRecord& record() const { return changes.workspace().record(view.file()); }

  /// A node or a part that is not removed, unless `evenRemoved`; else `unknown-address`.
  Result<Target> require(const std::string& address, bool evenRemoved = false) const;
  /// A node of the file itself. `verb` words the refusal of a part: "moved".
  Result<DefId> requireOwn(const std::string& address, std::string_view verb) const;
  /// Also takes "" and "/" for the top level.
  Result<Target> requireParent(const std::string& address) const;
  /// Null in a prefab. The id of a removed part is given too.
  NodeId nodeOf(Target target) const;
  /// Whether Diorama must not hand this key to a new node below `parent`: a node has it or had it, code
  /// spawned one with it, or an address somewhere in the project looks for it here.
  bool keyTaken(const std::string& key, DefId parent = kFileDef) const;
  Result<> checkNotSpawned(const std::string& key) const;

  /// Turns the live nodes in a value into references, and refuses what JSON cannot hold.
  Result<> toWritten(Value& value) const;
  /// Checks what the document cannot about a node, or about the file's top level: the fields of
  /// registered components, the files that it names, and the keys of spawned nodes. Also that the
  /// file's version allows its fields, unless it is text from a file whose version, `writtenIn`, is no newer.
  Result<> check(Value node, bool isFile = false, int writtenIn = kFormatVersion) const;
};

/// `outside-project` when the workspace is confined and does not allow the file.
Result<> checkAllowed(const WorkspaceState& state, const std::string& path);

/// What an edit made or changed.
using Targets = std::vector<Target>;

// field_edits.cpp

Result<Targets> setField(const Editing& editing, const Edit& edit);
Result<Targets> unsetField(const Editing& editing, const Edit& edit);
/// The splices alone, with no check of components or files, in the node's definition or in the part's
/// override. The document shows a change to an override only after Changeset::flush, here and below.
Result<> writeField(const Editing& editing, Target target, const FieldPath& path, const Value& value);
/// Lays an override over what the file says of the target, value by value.
Result<> mergeFields(const Editing& editing, Target target, const Value& over);
Result<> eraseField(const Editing& editing, Target target, const FieldPath& path);
/// Erases a component's field wherever the file spells it with a former name, which would win over the
/// present one if it stood later in the text.
Result<> eraseFormerNames(const Editing& editing, Target target, const FieldPath& path);
/// The fields in force, as this file would write them.
Value fieldsInForce(const Editing& editing, Target target);

// node_edits.cpp

Result<Targets> addNode(const Editing& editing, const Edit& edit);
Result<Targets> removeNode(const Editing& editing, const Edit& edit);
Result<Targets> moveNode(const Editing& editing, const Edit& edit);
Result<Targets> replaceNode(const Editing& editing, const Edit& edit);
/// The place at an index among the children of `parent`, with `moving` not counted.
Place placeAt(const FileView& view, Target parent, std::optional<std::size_t> index, DefId moving = kNoDef);
/// Notes the keys at and below a node that was just inserted.
void noteNewKeys(const Editing& editing, DefId root);
/// Writes those of a node's position, rotation and scale that differ from `local`.
Result<> writeTransform(Document& document, DefId def, const Transform& local);

// copy_edits.cpp

Result<Targets> duplicateNode(const Editing& editing, const Edit& edit);
Result<Targets> pasteNodes(const Editing& editing, const Edit& edit);

// rename.cpp

/// Gives a node another key, and rewrites the uses in `users`, which must list its own file too.
Result<> renameNode(const Editing& editing, DefId def, const std::string& key,
                    std::span<SourceFile* const> users);

}  // namespace diorama
