/// Subtrees of one file, copied into a scene of their own with their comments.
#pragma once

#include <diorama/world.hpp>
#include <map>
#include <memory>
#include <set>
#include <span>

#include "edit/file_view.hpp"

namespace diorama {

/// A reference from a clip to a node that stayed behind. It is written as the source file would.
struct OutsideRef {
  /// In the clip.
  DefId def = kNoDef;
  FieldPath at;
  /// In the source file.
  Target target;
};

struct Clipping {
  /// Its path is the source file's. Its `scripts` are those that the nodes' components need.
  std::unique_ptr<Document> document;
  /// One for each of the roots that were asked for.
  std::vector<DefId> roots;
  std::vector<OutsideRef> outside;
};

/// No root may be below another. Nodes keep their keys; a part becomes a node, and keeps its key when that
/// is free in the clip and, unless `standsAlone`, in the source file. References inside become canonical.
/// `types` gives the defaults for the fields of a component that was removed and added again.
Result<Clipping> makeClip(const FileView& view, std::span<const Target> roots, const ComponentRegistry& types,
                          bool standsAlone = false);

/// The types that the nodes and overrides of a file name.
std::set<std::string> componentTypesIn(const Document& document);
/// An entry of a file's `scripts`.
struct DeclaredScript {
  /// The path of that file, and the script's as it is written there.
  std::string file;
  std::string written;

  std::string path() const;
  /// How another file writes it.
  std::string writtenIn(const std::string& other) const;
};
using ScriptsByType = std::map<std::string, DeclaredScript>;

/// The script that each Lua component type has when the view's file is opened as a scene.
ScriptsByType scriptsInForce(const FileView& view);
/// Gives `to` the scripts, from the view's file or its prefabs, of the component types that its nodes have.
Result<> addNeededScripts(const FileView& view, Document& to);

/// The nodes in definition order, without the dead and those below another.
std::vector<NodeId> outermost(const World& world, std::span<const NodeId> nodes);

/// Copies a node with all below it, and its comments, from one document to another.
Result<DefId> copyNode(const Document& from, DefId def, Document& to, const Place& place);

/// A scene with no nodes, whose indentation and line ends are those of `model`.
std::unique_ptr<Document> emptySceneLike(const Document& model, const std::string& path,
                                         int leastVersion = 1);

}  // namespace diorama
