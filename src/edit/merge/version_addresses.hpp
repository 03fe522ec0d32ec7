/// Resolves and rewrites addresses for diff and merge, from parsed documents alone and without composing
/// them.
#pragma once

#include <diorama/merge.hpp>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compose/address/address_trace.hpp"
#include "document/document.hpp"
#include "document/storage/former_keys.hpp"

namespace diorama::merging {

/// A node in one version.
struct NodeIn {
  Document* document = nullptr;
  DefId id = kNoDef;
};

/// Returns the new key of a node that is being renamed, and "" for any other node.
using NewKey = std::function<std::string_view(DefId)>;

/// Whether two versions of a node have the same kind of source and, for a prefab or a model, the same path.
bool sameSource(const Fields& a, const Fields& b);
class Addresses {
 public:
  /// Gives null for a file that cannot be read or does not parse.
  using ReadPrefab = std::function<std::unique_ptr<Document>(const std::string& path)>;

  /// `path` is the file that holds the addresses.
  Addresses(std::string path, ReadPrefab read);
  explicit Addresses(const CompareOptions& options);

  const std::string& path() const { return path_; }
  const Document* prefabAt(const std::string& path);
  /// The prefab that a node names; null if it names none or that cannot be read. `holder` is the file that
  /// defines the node, if that is not this file.
  const Document* prefabOf(const Fields& fields, std::string_view holder = {});
  /// The prefab that a file's root names; null if it names none, or one that cannot be read or leads in a
  /// circle.
  const Document* baseOf(const Document& prefab);
  /// The prefab and then its bases, nearest first.
  std::vector<const Document*> withBases(const Document& prefab);
  /// The file among those that defines the node with this key, and the node; null if none does.
  std::pair<const Document*, DefId> findInPrefab(const Document& prefab, std::string_view key);

  /// The segments of an override's address that name nodes of prefabs, as far as it can be followed.
  std::vector<AddressTrace::Step> stepsInPrefabs(const Fields& instance, std::string_view address);

  /// Calls `visit(segment, node)` for each segment of `address` that names a node of the file itself.
  void forEachOwnNode(const Document& document, std::string_view address,
                      const std::function<void(std::string_view, DefId)>& visit);
  /// Splits an address into the last node of the file itself that it names (or kNoDef), and the rest, which
  /// names a part of that node. The nodes of a base are parts of the root.
  std::pair<DefId, std::string_view> splitAtPart(const Document& document, std::string_view address);
  std::string renamed(const Document& document, std::string_view address, const NewKey& newKey);
  /// The node's own fields, with its references rewritten for the renames.
  Value renamedValue(const Document& document, DefId id, const NewKey& newKey);
  /// Rewrites the references, and the addresses in choices, in the whole file or in one node's own text.
  Result<> followRenames(Document& document, const NewKey& newKey);
  Result<> followRenames(Document& document, DefId id, const NewKey& newKey);

  /// Respells overrides so that each part has the same address in all versions of a node, which are given
  /// oldest first. Set `guessRenames` when the prefabs may be older than a version.
  void alignOverrides(std::span<const NodeIn> versions, bool guessRenames);
  /// A part's canonical address, with one key for each file crossed. Nothing if the prefabs cannot be read or
  /// have no such part.
  std::optional<std::string> canonicalPart(const Fields& instance, std::string_view address,
                                           std::string_view holder = {});
  /// Whether `part` is `top` or lies below it. If the prefabs cannot be read, it compares the addresses'
  /// text.
  bool isAtOrBelow(const Fields& instance, std::string_view part, std::string_view top);

 private:
  /// The last step in each prefab that an address crosses, with that prefab. A variant and its bases count as
  /// one.
  std::vector<std::pair<const Document*, AddressTrace::Step>> crossings(const Document& prefab,
                                                                        const AddressTrace& trace);
  /// The address of a part's parent. Both addresses are canonical, and "" is the instance itself.
  std::string parentPart(const Fields& instance, std::string_view part);
  /// Maps an identifier of each overridden part to the address that the node writes for it.
  std::map<std::string, std::string> spellingsByPart(const NodeIn& node);
  void pairRetargeted(const NodeIn& old, const std::map<std::string, std::string>& oldParts,
                      const NodeIn& node, std::map<std::string, std::string>& parts);

  std::string path_;
  ReadPrefab read_;
  std::map<std::string, std::unique_ptr<Document>> prefabs_;
  std::map<const Document*, const Document*> bases_;
};

}  // namespace diorama::merging
