/// Subtrees of one file, copied into a scene of their own with their comments.
#pragma once

#include <diorama/world.hpp>
#include <map>
#include <memory>
#include <set>
#include <span>

#include "edit/file_view.hpp"

namespace diorama {

/// A reference from a copied node to a node that was not copied. It keeps the source file's spelling.
struct OutsideRef {
  /// The node of the clip that holds the reference.
  DefId def = kNoDef;
  FieldPath at;
  /// The node in the source file that the reference names.
  Target target;
};

struct Clipping {
  /// The copied nodes as a scene. It has the source file's path, and the `scripts` and `params` that they
  /// need.
  std::unique_ptr<Document> document;
  /// The copy of each root that was asked for.
  std::vector<DefId> roots;
  std::vector<OutsideRef> outside;
};

/// Fails for the root of a file, which has no copy.
Result<> checkNotRoot(const FileView& view, Target target);
/// Copies subtrees into a clip. No root may be below another. Nodes keep their keys. A part becomes a node,
/// and keeps its key if that is free in the clip and, unless `standsAlone`, in the source file. References
/// between copied nodes become canonical. `types` supplies the defaults for a component that was removed and
/// added again. The copies look as the originals do under the file's chosen variants and `parent` overrides.
Result<Clipping> makeClip(const FileView& view, std::span<const Target> roots, const ComponentRegistry& types,
                          bool standsAlone = false);

/// The component types that the nodes and overrides of a file name.
std::set<std::string> componentTypesIn(const Document& document);
/// An entry of a file's `scripts`.
struct DeclaredScript {
  /// The path of the file that declares the script, and the script's path as written there.
  std::string file;
  std::string written;

  std::string path() const;
  /// The script's path as the file `other` would write it.
  std::string writtenIn(const std::string& other) const;
};
using ScriptsByType = std::map<std::string, DeclaredScript>;

/// The script that each Lua component type has when the view's file is opened as a scene.
ScriptsByType scriptsInForce(const FileView& view);
/// Declares in `to` the scripts that its nodes' components need, taken from the view's file or its prefabs.
Result<> addNeededScripts(const FileView& view, Document& to);

/// The given nodes in definition order, leaving out dead ones and those below another given node.
std::vector<NodeId> outermost(const World& world, std::span<const NodeId> nodes);

/// Copies a node, its descendants and their comments from one document to another.
Result<DefId> copyNode(const Document& from, DefId def, Document& to, const Place& place);

/// A scene with no nodes, whose indentation and line ends are those of `model`.
std::unique_ptr<Document> emptySceneLike(const Document& model, const std::string& path,
                                         int leastVersion = 1);

}  // namespace diorama
