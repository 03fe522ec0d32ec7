/// Keeps each Lua component type bound to the same script while nodes move between files.
#pragma once

#include <set>

#include "edit/edits/clipboard.hpp"
#include "project/refactor/project_draft.hpp"

namespace diorama {

/// A type's script is the one declared by the file nearest to the scene, and a refactoring can change which
/// file that is.
class ScriptTypes {
 public:
  /// Construct it before any change to the draft.
  ScriptTypes(ProjectDraft& draft, SourceFile& scene);

  /// Declares these types in a file, with the scripts that the scene uses for them, unless the file declares
  /// them already.
  Result<> declare(SourceFile& file, const std::set<std::string>& types) const;
  /// The same for those that neither the prefab nor a file below it declares, since its other users need
  /// them.
  Result<> declareUnknown(SourceFile& prefab, std::set<std::string> types) const;
  /// Call it after the change. Declares in `file` the types that the project still uses, but whose
  /// declaration left the scene with the last instance of a prefab.
  Result<> declareLost(SourceFile& file) const;
  /// The types for which the scene's prefabs give more than one script.
  const std::set<std::string>& contested() const { return contested_; }
  /// Call it after the change. Warns of each scene that uses this one and in which a type now has a different
  /// script.
  void warnOfChanges() const;

 private:
  ProjectDraft& draft_;
  SourceFile& scene_;
  ScriptsByType inScene_;
  std::set<std::string> contested_;
  /// The scripts in force in each user of the scene before the change. Empty unless some type has several
  /// scripts.
  std::vector<std::pair<SourceFile*, ScriptsByType>> inUsers_;
};

}  // namespace diorama
