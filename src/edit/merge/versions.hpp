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

/// Parses the versions, or fails with the errors of all of them. The first `mayBeEmpty` versions may be
/// blank.
Result<std::vector<std::unique_ptr<Document>>> parseVersions(std::span<SceneVersion> versions,
                                                             std::size_t mayBeEmpty);

/// Marks the nodes of `later` that kept their parent but changed places among its children. `match` comes
/// from `matchVersions`.
std::vector<bool> reorderedNodes(const Document& earlier, const Document& later,
                                 const std::vector<DefId>& match);

/// The address of the node's parent, which may be a part; "" at the top level.
std::string parentAddress(const Document& document, DefId id);
/// The parent's address as a Value; null at the top level.
Value parentValue(const Document& document, DefId id);
std::string addressOf(const Document& document, DefId id);

/// The role of a JSON object in a scene, which decides whether a missing object equals an empty one.
enum class Role : std::uint8_t {
  File,
  Node,
  Override,
  Overrides,
  Components,
  OverriddenComponents,
  /// Any other object for which `{}` means the same as leaving it out, such as `material`.
  Settings,
  /// An object that has meaning even when empty: a source, a component or the user's data.
  Data
};
Role roleOfMember(Role holder, std::string_view key);
/// Whether a key such as `$ref` makes an object in this role a single value. In other roles it is an ordinary
/// key.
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
