/// Repeats a change to the fields of one node or part on another, even if one is written as a node and the
/// other as an override.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "document/format/field_path.hpp"
#include "edit/merge/version_addresses.hpp"

namespace diorama::merging {

/// A splice to a node's own text. Without a value it unsets the field.
struct FieldChange {
  FieldPath path;
  std::optional<Value> value;
};

/// The fields of one node of the merged file and of its parts, as the file and its prefabs write them.
class WrittenFields {
 public:
  WrittenFields(Addresses& addresses, const Document& document, DefId id);
  WrittenFields(const WrittenFields&) = delete;
  WrittenFields& operator=(const WrittenFields&) = delete;
  ~WrittenFields() = default;

  /// The canonical addresses of the parts that the node overrides.
  std::set<std::string> overriddenParts() const;
  /// The fields of a part with all its overrides applied, or of the node itself, over its prefab's root, for
  /// "". The result has no `overrides`, and references that a prefab wrote are spelt so that they name
  /// nothing.
  Value at(const std::string& part) const;
  /// Whether the node writes every field for this part that an earlier version of it did.
  bool keepsAllOf(const WrittenFields& earlier, const std::string& part) const;
  /// Whether arguments may decide what the prefabs give the part, so that `at` cannot know it.
  bool dependsOnArguments(const std::string& part) const;
  /// The splices that change a part from `before` to `after`. Nothing if the part has different values in
  /// those fields, or if no override can express the change.
  std::optional<std::vector<FieldChange>> changesFor(const std::string& part, const Value& before,
                                                     const Value& after) const;

 private:
  WrittenFields(Addresses& addresses, const Document& document, DefId id, std::string holder,
                const Document* prefab);
  /// What the node itself writes for the part.
  Value written(const std::string& part) const;
  /// The part's fields from the prefab alone, before this node's overrides.
  Value inPrefab(const std::string& part) const;

  Addresses& addresses_;
  const Fields& fields_;
  /// Null unless the node is an instance of a prefab that can be read.
  const Document* prefab_;
  /// The path of the file that holds the node.
  std::string holder_;
  Value own_;
  /// The node's overrides by canonical address. They point into `own_`.
  std::map<std::string, std::vector<WrittenOverride>> overrides_;
};

}  // namespace diorama::merging
