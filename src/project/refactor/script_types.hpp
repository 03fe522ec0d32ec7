/// Keeps each Lua component type on its script while nodes move between files.
#pragma once

#include <set>

#include "edit/edits/clipboard.hpp"
#include "project/refactor/project_draft.hpp"

namespace diorama {

/// The file nearest the scene decides a type's script, and a refactoring changes how near each file is.
class ScriptTypes {
 public:
  /// It must come before any change to the draft.
  ScriptTypes(ProjectDraft& draft, SourceFile& scene);

  /// Declares these types in a file, with the scripts that the scene has for them, unless the file does.
  Result<> declare(SourceFile& file, const std::set<std::string>& types) const;
  /// After the change: declares in `file` the types that the project still uses, but that went from the scene
  /// with the last instance of a prefab.
  Result<> declareLost(SourceFile& file) const;
  /// The types for which the scene's prefabs give more than one script.
  const std::set<std::string>& contested() const { return contested_; }
  /// After the change: warns of each scene, of those that use this one, in which a type got another script.
  void warnOfChanges() const;

 private:
  ProjectDraft& draft_;
  SourceFile& scene_;
  ScriptsByType inScene_;
  std::set<std::string> contested_;
  /// Empty unless some type has several scripts.
  std::vector<std::pair<SourceFile*, ScriptsByType>> inUsers_;
};

}  // namespace diorama
