/// A pack, seen as a folder of files. docs/reference/pack-format.md describes what it holds.
#pragma once

#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "assets/pack/zip.hpp"

namespace diorama {

inline constexpr std::string_view kPackManifestName = "pack.json";
inline constexpr std::string_view kPackSchemaVersion = "2.0.0";
inline constexpr std::string_view kPackKind = "internal-text-package";

/// Immutable once open.
class PackArchive {
 public:
  /// Checks the whole pack, every digest included. `path` names it in diagnostics.
  static Result<std::shared_ptr<const PackArchive>> open(std::string bytes, const std::string& path);

  const std::string& mainScene() const { return main_; }
  /// Reads an artifact, or a scene converted to text whose paths name entries of this pack.
  Result<std::string> read(const std::string& name) const;

 private:
  struct Asset {
    std::string name;
    bool isModel = false;
  };

  Result<> readManifest();
  Result<std::string> checkArtifacts(const Value& artifacts);
  Result<> nameScenes();
  Result<std::string> sceneText(const std::string& name, const Value& asset) const;

  std::string path_;
  std::unique_ptr<ZipReader> zip_;
  /// In `manifest_`, each asset's `payload` is its offset in this text, and is parsed when it is read.
  std::string manifestText_;
  Value manifest_;
  std::string main_;
  std::map<std::string, Asset> assets_;
  std::map<std::string, const Value*> scenes_;
  /// The size and the digest that each artifact was found to have.
  std::map<std::string, std::pair<std::size_t, std::string>> artifacts_;
};

}  // namespace diorama
