/// What diff and merge both need to know about two versions of a file.
#pragma once

#include <diorama/merge.hpp>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "document/format/field_path.hpp"

namespace diorama::merging {

bool isBlank(const SceneVersion& version);

/// Fails with the errors of them all. The first `mayBeEmpty` of them may be blank.
Result<std::vector<std::unique_ptr<Document>>> parseVersions(std::span<SceneVersion> versions,
                                                             std::size_t mayBeEmpty);

/// The nodes of `later` that have the same parent as in `earlier`, but another place among its children.
/// `match` comes from matchVersions.
std::vector<bool> reorderedNodes(const Document& earlier, const Document& later,
                                 const std::vector<DefId>& match);

/// The node or part that holds the node; "" at the top.
std::string parentAddress(const Document& document, DefId id);
/// The same as a value: null at the top.
Value parentValue(const Document& document, DefId id);
std::string addressOf(const Document& document, DefId id);

/// What an object is to a scene, which says how its absence is to be read.
enum class Role : std::uint8_t {
  File,
  Node,
  Override,
  Overrides,
  Components,
  OverriddenComponents,
  /// Any other for which `{}` says as much as nothing, such as `material`.
  Settings,
  /// One that means something by being there: a source, a component or the user's data.
  Data
};
Role roleOfMember(Role holder, std::string_view key);
/// Whether a member such as `$ref` makes the object one value. Elsewhere that is a key like any other.
inline bool mayBeForm(Role role) {
  return role != Role::File && role != Role::Node && role != Role::Override && role != Role::Overrides;
}

/// A field as the command line names it.
struct FieldName {
  std::string address;
  std::string field;
};
FieldName nameField(std::string_view address, const FieldPath& path);

}  // namespace diorama::merging
