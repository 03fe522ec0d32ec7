/// Keeps a project's addresses right when the nodes of one file get other addresses in it.
#pragma once

#include <map>

#include "project/refactor/project_draft.hpp"

namespace diorama {

/// The key that `extract` gives the prefab's node for the source.
inline constexpr std::string_view kSourceKey = "source";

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
/// Rewrites those addresses. It must come before the nodes move. `pivot` is a node that becomes an instance
/// or stops being one, which changes the meaning of the segments after it.
Result<> relocate(ProjectDraft& draft, SourceFile& file, const Relocation& relocation, DefId pivot = kNoDef);

/// The canonical address of a target, with another key for its node.
std::string addressWithKey(const FileView& view, Target target, const std::string& key);

/// For nodes of one document, keys that are free in another: their own where they can be.
std::map<DefId, std::string> keysFor(const Document& from, std::span<const DefId> roots, const Document& to);
/// Gives the nodes of `copy` the keys chosen for their namesakes in `original`, and drops the former keys
/// that mean another node in `to`.
Result<> takeKeys(Document& copy, const Document& original, const std::map<DefId, std::string>& keys,
                  const Document& to);

/// The text for a reference that names nothing in `from`, so that it names nothing in `to` either.
std::string stillUnresolved(const std::string& address, const Document& from, const Document& to);

/// Warns of each string in the project's Lua scripts that `names` accepts.
void warnOfScripts(ProjectDraft& draft,
                   const std::function<bool(const std::string& script, const std::string& text)>& names);
/// The same for the strings that would be addresses through a key that `moves` accepts.
void warnOfScriptKeys(ProjectDraft& draft, const std::function<bool(const std::string& key)>& moves);

}  // namespace diorama
