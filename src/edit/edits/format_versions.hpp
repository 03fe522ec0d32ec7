/// The version rule: a field means nothing in a file whose format is older than the field. So no change may
/// write one there, and none may give a meaning to one that an older file holds.
#pragma once

#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <diorama/world.hpp>
#include <string_view>

#include "assets/project/moved_files.hpp"
#include "document/document.hpp"
#include "document/format/links.hpp"
#include "edit/definitions.hpp"

namespace diorama {

/// `needs-upgrade` if the object, which a user or a program gave, has a field that is newer than the file.
Result<> checkVersionAllows(const Document& to, const Value& object, FieldList rows = nodeFieldTable());
/// The same, and also for a component that is built in for this world. A name under which an open file
/// already keeps plain data is taken for the user's own.
Result<> checkVersionAllows(World& world, const Document& to, const Value& object,
                            FieldList rows = nodeFieldTable());

/// The text of one file on its way into a file of another version.
struct VersionChange {
  const Document& from;
  /// The file that takes the text. It may be `from` itself.
  std::string_view toPath;
  int toVersion = kFormatVersion;
  /// For the material files that the text names; null leaves them unread.
  const MovedFiles* files = nullptr;
  /// Whether the text's paths already start from the folder of `toPath`.
  bool rebased = false;
  /// The component types that scripts define, beside those of `from` itself, as an object by name.
  Value scripts{};

  /// Fails with `needs-upgrade` for each field that would lose its meaning, and `changes-meaning` for each
  /// that would gain one. `object` is what node `def` of `from` says at `holder`, or a part of that.
  Result<> check(const Value& object, DefId def, const FieldPath& holder = {}) const;
  /// The same for the own text of all nodes, and if `withSettings` for the top level.
  Result<> checkAll(bool withSettings) const;
};

/// A change from one file into another.
inline VersionChange versionChange(const Document& from, const Document& to, const MovedFiles& files) {
  return {from, to.path(), to.file().version, &files};
}

}  // namespace diorama
