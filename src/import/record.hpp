/// What the last import put into a folder, which is the base of the next import's merge.
#pragma once

#include <diorama/result.hpp>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace diorama::importing {

/// The hidden folder, in the import's own, that holds the record.
inline constexpr const char* kRecordFolder = ".diorama-import";

std::string digestOf(std::string_view bytes);

struct Record {
  struct File {
    std::string source;
    std::string digest;
  };
  /// By their paths from the import's folder.
  std::map<std::string, File> files;

  /// An empty record if the folder has none.
  static Result<Record> read(const std::filesystem::path& folder);
  std::string text() const;

  /// Where the list of files stands, from the import's folder.
  static std::string listPath() { return std::string(kRecordFolder) + "/files.json"; }
  /// Where a document's text stands, as it was imported. The name keeps other commands from taking it for a
  /// scene.
  static std::string basePath(const std::string& document) {
    return std::string(kRecordFolder) + "/" + document + ".base";
  }
  /// Where the NameHistory of a source's files stands.
  static std::string namesPath(const std::string& source) {
    return std::string(kRecordFolder) + "/" + digestOf(source).substr(0, 8) + ".names";
  }
  /// The same for a scene's keys.
  static std::string keysPath(const std::string& scene) {
    return std::string(kRecordFolder) + "/" + scene + ".keys";
  }
};

}  // namespace diorama::importing
