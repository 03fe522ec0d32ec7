/// Rewrites a project's addresses when the nodes of one file get new addresses within that file.
#pragma once

#include <map>
#include <set>

#include "project/refactor/project_draft.hpp"

namespace diorama {

/// One of the files that an address passes through, and the node or part there that it leads to.
struct Passage {
  SourceFile* file = nullptr;
  DefId def = kNoDef;
  /// The node's template on this way, which outer arguments and swaps may have chosen; null if it has none.
  const Template* source = nullptr;
  PartIndex part = kInstanceItself;
};

/// Whether the way to an instance goes on to the roots of its prefab and that one's bases.
enum class WithRoots : bool { No, Yes };

/// From the view's file to the one that defines the target, or that holds its model.
std::vector<Passage> passagesTo(const FileView& view, Target target, WithRoots roots = WithRoots::No);

/// A node as seen from one of the files that its address passes through.
struct SeenFrom {
  /// The address of that file's instance, with a trailing "/"; "" when the address starts in that file.
  std::string prefix;
  /// In the file's standard configuration.
  Target target;
  /// If that configuration lacks the node, `target` is an instance above it, and this is the rest of the
  /// address with its first "/".
  std::string rest;
  /// The passages before that file.
  std::vector<Passage> through;

  /// The canonical address, from the first file, of what has this address in the last.
  std::string spell(std::string address) const;
};

/// The target as `file` sees it; nothing if the address from the view's file does not pass through `file`.
std::optional<SeenFrom> seenFrom(const FileView& view, Target target, const SourceFile& file,
                                 WithRoots roots = WithRoots::No);

/// An override, in a choice or an outer file, that swaps the file of a node or gives it arguments.
struct OuterRestructuring {
  Value fields;
  Location where;

  bool swaps() const { return fields.find("prefab") != nullptr || fields.find("model") != nullptr; }
};
std::vector<OuterRestructuring> outerRestructuringsOf(ProjectDraft& draft, SourceFile& file, DefId node);

/// The document of a template, which may be null, and those of its bases.
std::vector<const Document*> scenesIn(const Template* source);
/// The keys with which the references in those files start. A variant's node with such a key would take them.
std::set<std::string> keysReferredToIn(const Template& source);
/// The node of `variant` that a reference of its base to this key means; kNoDef if there is none.
DefId nodeTakingKey(const Document& variant, const Template& base, const std::string& key);

/// Calls `visit(user, use, seen)` for each address in the project that leads into `file`, except the
/// overrides of that file's own instances.
void forEachUseInto(ProjectDraft& draft, SourceFile& file,
                    const std::function<void(const FileView&, const AddressUse&, const SeenFrom&)>& visit);

/// Returns the new address of a node or part within its file; nothing if the address does not change.
using Relocation = std::function<std::optional<std::string>(Target)>;
struct RelocateOptions {
  /// A node that becomes an instance or stops being one, which changes the meaning of the segments after it.
  DefId pivot = kNoDef;
  /// For `hideLostFields`, when two overrides come to have one address.
  const ComponentRegistry& types;
  /// Optionally returns a different new address for a reference, which then takes priority over the
  /// relocation.
  std::function<std::optional<std::string>(const AddressUse&, Target)> redirect{};
};
/// Rewrites every address in the project that leads to a relocated node. Call it before the nodes move.
Result<> relocate(ProjectDraft& draft, SourceFile& file, const Relocation& relocation,
                  const RelocateOptions& options);

/// The keys that the project's addresses look for without finding, directly after a node of `file` for which
/// `after` is true.
std::set<std::string> danglingKeys(ProjectDraft& draft, SourceFile& file,
                                   const std::function<bool(Target)>& after);

/// Warns of each override, in the scenes that use `file`, that restores a removed part for which `goes` is
/// true.
void warnOfRestoredParts(ProjectDraft& draft, SourceFile& file, const std::function<bool(Target)>& goes);

/// The canonical address that a target would have if its node had this key.
std::string addressWithKey(const FileView& view, Target target, const std::string& key);

/// Whether a key is unavailable in the file that is to receive some nodes.
using KeyTest = std::function<bool(const std::string& key)>;
/// Chooses a free key for each node at or below `roots`, keeping its own key where `taken` allows.
std::map<DefId, std::string> keysFor(const Document& from, std::span<const DefId> roots,
                                     const KeyTest& taken);
/// Renames each node of `copy` to the key chosen for the node with the same key in `original`, and drops
/// former keys that are taken. If the nodes were parts of the node `instance`, each also lists in `was` its
/// old addresses that no longer find it, such as "lamp1/bulb".
Result<> takeKeys(Document& copy, const Document& original, const std::map<DefId, std::string>& keys,
                  const KeyTest& taken, const std::string& instance = {});

/// Whether the address is the `path` field of a FollowPath.
bool isRouteReference(const AddressUse& use);

/// Respells a reference that names nothing in `from`, so that it names nothing in `to` either.
std::string stillUnresolved(const std::string& address, const Document& from, const Document& to);

/// Warns if a node that is moving into a prefab is a camera.
void warnOfCameraInPrefab(ProjectDraft& draft, const Document& scene, DefId def);
/// Warns of each string in the project's Lua scripts that `names` accepts.
void warnOfScripts(ProjectDraft& draft,
                   const std::function<bool(const std::string& script, const std::string& text)>& names);
/// Warns of each string in the project's Lua scripts that may be an address through a key for which `moves`
/// is true.
void warnOfScriptKeys(ProjectDraft& draft, const std::function<bool(const std::string& key)>& moves);

}  // namespace diorama
