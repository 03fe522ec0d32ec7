/// The paths in a project's files other than scenes: models, material files, the project file and scripts.
#pragma once

#include <string>
#include <vector>

#include "project/refactor/project_draft.hpp"

namespace diorama {

struct PathMention {
  /// Of the JSON string, quotes included, in the file's JSON.
  std::size_t begin = 0;
  std::size_t end = 0;
  /// A URI is decoded.
  std::string path;
  Location where;
};

/// A glTF file, a material file or the project file, and the paths that it holds.
struct MentioningFile {
  std::string path;
  std::vector<PathMention> mentions;
};

std::vector<MentioningFile> mentioningFiles(const ProjectDraft& draft);
/// The file's bytes with these paths, one for each mention.
Result<std::string> withMentions(const ProjectDraft& draft, const MentioningFile& file,
                                 std::span<const std::string> paths);

struct ScriptString {
  std::string text;
  Location where;
};

/// The string literals of the project's Lua files, and the overrides' addresses that have no quotes.
std::vector<ScriptString> scriptStrings(const ProjectDraft& draft);

}  // namespace diorama
