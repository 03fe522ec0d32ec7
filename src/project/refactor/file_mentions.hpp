/// The paths in a project's files other than scenes: models, material files, the project file and scripts.
#pragma once

#include <string>
#include <vector>

#include "project/refactor/project_draft.hpp"

namespace diorama {

struct PathMention {
  /// The range of the JSON string, including its quotes, in the file's JSON text.
  std::size_t begin = 0;
  std::size_t end = 0;
  /// The path as written, with a URI's escapes decoded.
  std::string path;
  Location where;
};

/// A glTF file, a material file or the project file, and the paths that it holds.
struct MentioningFile {
  std::string path;
  std::vector<PathMention> mentions;
  /// Why a model or a material file could not be read; it has no mentions then.
  Diagnostics unread;
};

/// The files with paths among those that the draft searched, and those elsewhere that its scenes name.
std::vector<MentioningFile> mentioningFiles(const ProjectDraft& draft);
/// Only the models and material files that these scenes name.
std::vector<MentioningFile> mentioningFilesOf(const ProjectDraft& draft, std::span<SourceFile* const> scenes);
/// Whether a file that could not be read might name `target`. A model names only images and buffers, and a
/// material file only images and other material files.
bool mayName(const MentioningFile& file, const std::string& target);
/// The file's bytes with each mention replaced by the corresponding entry of `paths`.
Result<std::string> withMentions(const ProjectDraft& draft, const MentioningFile& file,
                                 std::span<const std::string> paths);

struct ScriptString {
  std::string text;
  Location where;
};

/// The string literals in the project's Lua files, and the override addresses that are written without
/// quotes.
std::vector<ScriptString> scriptStrings(const ProjectDraft& draft);
/// The words in those files that may be keys of a table, as `paint` is in `{ paint = … }` and in
/// `args.paint`.
std::vector<ScriptString> scriptFieldNames(const ProjectDraft& draft);

}  // namespace diorama
