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

/// The address of the node's parent, which may be a part; "" at the top level. For a node that a choice adds
/// it is
/// `/variants/SET/CHOICE/ADDRESS`.
std::string parentAddress(const Document& document, DefId id);
/// The parent's address as a Value; null at the top level.
Value parentValue(const Document& document, DefId id);
std::string addressOf(const Document& document, DefId id);

/// How a message names a node, or the top level, that holds a reference.
std::string nameOfHolder(const Document& document, DefId id);
/// How it names the choice that a path leads into.
std::string nameOfChoice(const FieldPath& path);

/// The role of a JSON object in a scene, which decides whether a missing object equals an empty one.
enum class Role : std::uint8_t {
  File,
  Node,
  Override,
  Overrides,
  Components,
  OverriddenComponents,
  Variants,
  VariantSet,
  Choice,
  /// Any other object for which `{}` means the same as leaving it out, such as `material`.
  Settings,
  /// An object that has meaning even when empty: a source, a component or the user's data.
  Data
};
/// `version` is that of the file's format.
Role roleOfMember(Role holder, std::string_view key, int version);

inline bool hasMeaningWhenEmpty(Role role) {
  return role == Role::Data || role == Role::VariantSet || role == Role::Choice;
}
/// Whether a key such as `$ref` makes an object in this role a single value. In other roles it is an ordinary
/// key.
inline bool mayBeForm(Role role) {
  return role == Role::Components || role == Role::OverriddenComponents || role == Role::Settings ||
         role == Role::Data;
}

/// A field as the command line names it.
struct FieldName {
  std::string address;
  std::string field;
};
FieldName nameField(std::string_view address, const FieldPath& path);

}  // namespace diorama::merging
