/// The project around the file being merged, as the base and each side have it. Here kHost always means ours.
#pragma once

#include <diorama/merge.hpp>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "edit/merge/moved_to_cells.hpp"
#include "edit/merge/new_moves.hpp"
#include "edit/merge/plan.hpp"
#include "edit/merge/version_addresses.hpp"

namespace diorama::merging {

class Branches {
 public:
  /// `options.path` must be given.
  Branches(const BySide<SceneVersion>& versions, const CompareOptions& options);
  Branches(const Branches&) = delete;
  Branches& operator=(const Branches&) = delete;
  ~Branches() = default;

  /// The path of the file being merged.
  const std::string& path() const { return path_; }
  /// Whether each version came with its own files. Otherwise all three see the same ones.
  bool separate() const { return separate_; }
  const FileSource& files(Side side) const { return *files_[side]; }
  /// Resolves addresses against one version's prefabs. It expects paths as they are after the merge.
  Addresses& addresses(Side side) { return *addresses_[side]; }
  /// Our version of the prefab that is at `path` after the merge, or else theirs; null when neither parses.
  std::unique_ptr<Document> eitherPrefab(const std::string& path);

  /// Rewrites the paths in one version of the merged file to point where the files are after the merge.
  Result<> followMoves(Side side, Document& document);
  /// The key that a node in one version of a prefab will have after the merge.
  std::string_view mergedKey(Side side, const Document& prefab, DefId id);
  /// Where the other side's `partition` has put a node that this version of a scene still has; null if
  /// nowhere.
  const NodeInCell* movedToCell(Side side, const Document& prefab, DefId id);
  /// Whether that version keeps such a node out of its cell, by another parent or by a computed position.
  bool staysOutOfCell(Side side, const Document& prefab, DefId id);
  /// One node, as the two sides' `partition`s have given it two addresses.
  struct Doubled {
    std::string key;
    /// None for the base.
    BySide<NodeInCell> places;
  };
  const std::vector<Doubled>& doubledIn(const Document& prefab) { return changedKeysOf(prefab).doubled; }
  /// Whether a side has a file with the bytes that it has in the base.
  bool isSameInBase(Side side, const std::string& path) const;
  /// Whether mergedKey has met a prefab in which a side renamed a node.
  bool metRenames() const { return metRenames_; }

 private:
  /// The nodes of one prefab that the merge gives another address, by version and then by node id.
  struct Keys {
    BySide<std::map<DefId, std::string>> renamed;
    BySide<MovedToCells> moved;
    BySide<std::set<DefId>> outOfCell;
    std::vector<Doubled> doubled;
  };

  /// A normal form that is equal for all paths to the same file.
  std::string spelling(const std::string& path) const;
  const std::string& pathAfterMerge(Side side, const std::string& path);
  Result<> followMoves(Side side, Document& document, const std::string& from, const std::string& to);
  std::unique_ptr<Document> readPrefab(Side side, const std::string& path);
  Keys findChangedKeys(const std::string& path);
  const Keys& changedKeysOf(const Document& prefab);

  std::string path_;
  std::string root_;
  bool separate_ = true;
  bool metRenames_ = false;
  BySide<std::string> paths_;
  BySide<std::shared_ptr<const FileSource>> files_;
  BySide<NewMoves> moves_;
  BySide<std::unique_ptr<Addresses>> addresses_;
  BySide<std::map<std::string, std::string>> pathsAfterMerge_;
  /// Maps each moved file's path after the merge to its path in the base.
  std::map<std::string, std::string> origins_;
  /// By the prefab's path.
  std::map<std::string, Keys> changedKeys_;
};

/// Respells the addresses of parts in one version of the merged file with their keys after the merge.
Result<> followPartRenames(Branches& branches, Side side, Document& document);
/// Respells, in one version, the addresses of the nodes that the sides moved into different cells of a
/// prefab, so that they name the winner's. It adds a conflict for each such node that `conflicts` lacks.
Result<> followDoubledParts(Branches& branches, Side side, Document& document, Side winner,
                            std::vector<Conflict>& conflicts);
/// Whether a side's version has such an address.
bool namesDoubledParts(Branches& branches, Side side, const Document& document);

/// The address that a part of an instance in one version will have after the merge.
std::string partAfterMerge(Branches& branches, Side side, const Fields& instance, std::string_view part);

}  // namespace diorama::merging
