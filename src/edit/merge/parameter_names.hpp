/// Gives parameters, variant sets and choices the same names in all versions, where a side renamed one.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "edit/merge/branches.hpp"

namespace diorama::merging {

/// From the names in one version to those that the merge will have.
struct NameChanges {
  /// Variant sets are among them.
  std::map<std::string, std::string> parameters;
  /// By the set and the choice.
  std::map<std::pair<std::string, std::string>, std::string> choices;

  bool empty() const { return parameters.empty() && choices.empty(); }
};

/// Decides between the sides for a name that they changed two ways; kBase leaves it alone. It receives the
/// field, as `params.paint`, and the name in each version.
using ChooseName = std::function<Side(const std::string& field, const BySide<std::string>& names)>;

/// Renames are known by `was` and `__was`.
BySide<NameChanges> findNameChanges(const BySide<const Document*>& versions, const ChooseName& choose = {});

/// Rewrites the declarations, and each `$param` and `$expr` in the file.
Result<> changeNames(Document& document, const NameChanges& changes);

/// Calls `visit` for the name of each `$param` in a node's own text, and for the variables of each `$expr`.
void forEachParameterUse(const Document& document, DefId id,
                         const std::function<void(const std::string&)>& visit);

/// For the merged file's own parameters. It also writes a plain default as a declaration where the sides need
/// that to merge key by key.
Result<> alignParameters(Merge& merge);

/// For the parameters of prefabs and bases: rewrites `args`, and what a variant says of those that it
/// inherits.
Result<> followParameterRenames(Branches& branches, const BySide<Document*>& documents);

}  // namespace diorama::merging
