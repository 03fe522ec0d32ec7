/// The addresses that a file writes, as far as comparing versions needs them.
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

/// A node's key where it is being renamed; "" for any other node.
using NewKey = std::function<std::string_view(DefId)>;

/// Whether two versions of a node have one kind of source, and for a prefab or a model one path.
bool sameSource(const Fields& a, const Fields& b);
/// Calls `visit(path of the address, address)` for each `$ref` in a node's own fields.
void forEachReference(Value fields, const std::function<void(const FieldPath&, const std::string&)>& visit);

class Addresses {
 public:
  /// Gives null for a file that cannot be read or does not parse.
  using ReadPrefab = std::function<std::unique_ptr<Document>(const std::string& path)>;

  /// `path` is the place of the file whose addresses these are.
  Addresses(std::string path, ReadPrefab read);
  explicit Addresses(const CompareOptions& options);

  const std::string& path() const { return path_; }
  const Document* prefabAt(const std::string& path);
  /// Null when the node is no prefab, or that cannot be read. `holder` is the node's file, if not this one.
  const Document* prefabOf(const Fields& fields, std::string_view holder = {});
  /// The segments of an override's address that name nodes of prefabs, as far as it can be followed.
  std::vector<AddressTrace::Step> stepsInPrefabs(const Fields& instance, std::string_view address);

  /// Calls `visit(segment, node)` for each segment of `address` that names a node of the file itself.
  void forEachOwnNode(const Document& document, std::string_view address,
                      const std::function<void(std::string_view, DefId)>& visit);
  /// The last such node, or kNoDef, and the rest of the address, which names one of its parts.
  std::pair<DefId, std::string_view> splitAtPart(const Document& document, std::string_view address);
  std::string renamed(const Document& document, std::string_view address, const NewKey& newKey);
  /// The node's own fields, with its references following the renames.
  Value renamedValue(const Document& document, DefId id, const NewKey& newKey);
  Result<> followRenames(Document& document, const NewKey& newKey);

  /// Gives the overrides that name one part one spelling in all versions of a node. The first is the oldest.
  /// `guessRenames` is for when the prefabs may be older than a version.
  void alignOverrides(std::span<const NodeIn> versions, bool guessRenames);
  /// One key for each file crossed; nothing when the prefabs are not there to tell, or have no such part.
  std::optional<std::string> canonicalPart(const Fields& instance, std::string_view address,
                                           std::string_view holder = {});
  /// Whether one part of an instance is another or lies below it. Without the prefabs, spelling decides.
  bool isAtOrBelow(const Fields& instance, std::string_view part, std::string_view top);

 private:
  /// Both addresses are canonical; "" is the instance itself.
  std::string parentPart(const Fields& instance, std::string_view part);
  /// For each override of the node, what identifies its part.
  std::map<std::string, std::string> spellingsByPart(const NodeIn& node);
  void pairRetargeted(const NodeIn& old, const std::map<std::string, std::string>& oldParts,
                      const NodeIn& node, std::map<std::string, std::string>& parts);

  std::string path_;
  ReadPrefab read_;
  std::map<std::string, std::unique_ptr<Document>> prefabs_;
};

}  // namespace diorama::merging
