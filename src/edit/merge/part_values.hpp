/// What a node writes for itself and for its parts, and the single values in which two versions of it differ.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "edit/merge/version_addresses.hpp"

namespace diorama::merging {

/// One override of an instance, without those that are written inside it.
struct PartOverride {
  FieldPath at;
  Value fields;
};
/// By canonical address, and in the order of the text.
using PartOverrides = std::multimap<std::string, PartOverride>;

/// `node` is the value of a node that has these `fields`, in the file `holder`.
PartOverrides overridesByPart(Addresses& addresses, const Fields& fields, const Value& node,
                              std::string_view holder = {});

/// By a part's canonical address, and under "" the node's own fields. None has `overrides` or `was`.
using PartValues = std::map<std::string, Value>;

PartValues valuesByPart(Addresses& addresses, const Fields& fields, const Value& node,
                        std::string_view holder = {});

struct ValueChange {
  std::string part;
  FieldPath path;
  /// Nothing where the field is absent.
  std::optional<Value> before;
  std::optional<Value> after;
};

/// An object is opened, unless it was dropped whole or its `kind` has changed.
std::vector<ValueChange> changesBetween(const PartValues& before, const PartValues& after);

std::optional<Value> valueOfPart(const PartValues& values, const std::string& part, const FieldPath& path);

}  // namespace diorama::merging
