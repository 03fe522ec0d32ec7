/// Makes a change to one node's or part's fields again on another, which may be written in another way: as
/// a node where the first was an override, or the reverse.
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

  /// Canonical addresses.
  std::set<std::string> overriddenParts() const;
  /// Of a part, with all its overrides laid over it; of the node itself for "". It has no `overrides`. A
  /// reference that a prefab wrote names nothing here.
  Value at(const std::string& part) const;
  /// The splices that make the change from `before` to `after` on a part. Nothing when it has other values
  /// in those fields, or when no override can say the change.
  std::optional<std::vector<FieldChange>> changesFor(const std::string& part, const Value& before,
                                                     const Value& after) const;

 private:
  WrittenFields(Addresses& addresses, const Document& document, DefId id, std::string holder);
  /// What the prefab alone gives the part.
  Value inPrefab(const std::string& part) const;

  Addresses& addresses_;
  const Fields& fields_;
  /// The path of the file that holds the node.
  std::string holder_;
  Value own_;
  /// By canonical address. They point into `own_`.
  std::map<std::string, std::vector<WrittenOverride>> overrides_;
};

}  // namespace diorama::merging
