/// Merges a document that was imported again with the edits made to it since.
#pragma once

#include <diorama/import.hpp>
#include <diorama/merge.hpp>
#include <filesystem>

namespace diorama::importing {

/// The folder as two imports made it, so that a merge can follow what was moved or renamed since.
struct ImportedFolders {
  std::shared_ptr<const FileSource> before;
  std::shared_ptr<const FileSource> now;

  /// `texts` has the conversion's documents. All three must outlive the result.
  ImportedFolders(const std::filesystem::path& folder, const Conversion& conversion,
                  const std::map<std::string, std::string>& texts);
};

/// The three versions of one document. `path` is where the import puts it, and `ours.name` where it is now.
struct DocumentVersions {
  std::string path;
  std::string base;
  SceneVersion ours;
  std::string theirs;
};

/// The merged text, in which our side wins each conflict. `warnings` gets one for each.
Result<std::string> mergeDocument(DocumentVersions versions, const ImportedFolders& folders,
                                  Diagnostics& warnings);

}  // namespace diorama::importing
