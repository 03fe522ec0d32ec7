/// Keeps a project's addresses right when the nodes of one file get other addresses in it.
#pragma once

#include <map>
#include <set>

#include "project/refactor/project_draft.hpp"

namespace diorama {

/// A node as a file that its address passes through sees it.
struct SeenFrom {
  /// The address of that file's instance, with a last "/"; "" in the file itself.
  std::string prefix;
  Target target;
};

/// Nothing when the way from the view's file to the target does not pass through `file`.
std::optional<SeenFrom> seenFrom(FileView view, Target target, const SourceFile& file);

/// Calls `visit(user, use, seen)` for each address in the project that leads into `file`, but for that
/// file's own overrides.
void forEachUseInto(ProjectDraft& draft, SourceFile& file,
                    const std::function<void(const FileView&, const AddressUse&, const SeenFrom&)>& visit);

/// The new address, from its file, of a node or part; nothing for one that keeps its own.
using Relocation = std::function<std::optional<std::string>(Target)>;
struct RelocateOptions {
  /// A node that becomes an instance or stops being one, which changes the meaning of the segments after it.
  DefId pivot = kNoDef;
  /// For `hideLostFields`, when two overrides come to have one address.
  const ComponentRegistry& types;
  /// The references for which this gives an address get that one, from the file, whatever the relocation
  /// says.
  std::function<std::optional<std::string>(const AddressUse&, Target)> redirect{};
};
/// Rewrites those addresses. It must come before the nodes move.
Result<> relocate(ProjectDraft& draft, SourceFile& file, const Relocation& relocation,
                  const RelocateOptions& options);

/// The keys that the project's addresses look for in vain, right after a node of `file` that `after` accepts.
std::set<std::string> danglingKeys(ProjectDraft& draft, SourceFile& file,
                                   const std::function<bool(Target)>& after);

/// Warns of each override, in the scenes that use `file`, that brings back a part which `goes` accepts.
void warnOfRestoredParts(ProjectDraft& draft, SourceFile& file, const std::function<bool(Target)>& goes);

/// The canonical address of a target, with another key for its node.
std::string addressWithKey(const FileView& view, Target target, const std::string& key);

/// Whether a key is not to be had in the file that receives some nodes.
using KeyTest = std::function<bool(const std::string& key)>;
/// For nodes of one document, keys that are free in another: their own where they can be.
std::map<DefId, std::string> keysFor(const Document& from, std::span<const DefId> roots,
                                     const KeyTest& taken);
/// Gives the nodes of `copy` the keys chosen for their namesakes in `original`, and drops the former keys
/// that are taken. With `instance`, the key of the node whose parts they were, a node lists in `was` the
/// addresses that have ceased to find it: "lamp1/bulb".
Result<> takeKeys(Document& copy, const Document& original, const std::map<DefId, std::string>& keys,
                  const KeyTest& taken, const std::string& instance = {});

/// Whether it is the `path` of a FollowPath.
bool isRouteReference(const AddressUse& use);

/// The text for a reference that names nothing in `from`, so that it names nothing in `to` either.
std::string stillUnresolved(const std::string& address, const Document& from, const Document& to);

/// For a node that goes into a prefab: warns if it is a camera.
void warnOfCameraInPrefab(ProjectDraft& draft, const Document& scene, DefId def);
/// Warns of each string in the project's Lua scripts that `names` accepts.
void warnOfScripts(ProjectDraft& draft,
                   const std::function<bool(const std::string& script, const std::string& text)>& names);
/// The same for the strings that would be addresses through a key that `moves` accepts.
void warnOfScriptKeys(ProjectDraft& draft, const std::function<bool(const std::string& key)>& moves);

}  // namespace diorama
