/// Finds which of a file's keys are named by project scenes that use the file but are not open.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "edit/addresses/key_claims.hpp"

namespace diorama {

/// Reads as little as it can: it searches the project's scenes for the file's name as plain text, parses
/// those that contain it, and composes them only when one of their addresses holds a key that is asked about.
class ClosedUsers {
 public:
  /// The cached object for the file being edited; `open` lists the file's users in this workspace. The cache
  /// lasts until the file is saved or reloaded, or `open` changes.
  static ClosedUsers& of(const Editing& editing, std::span<SourceFile* const> open);
  ClosedUsers(const Editing& editing, std::span<SourceFile* const> open);

  /// The addresses in closed scenes that look for this key. They are resolved against the file as it is on
  /// disk, so they include keys that only unsaved edits have freed.
  std::span<const KeyClaim> claimsOn(const std::string& key);
  /// The nodes with this key in the closed scenes that are variants of the file, at any distance.
  std::vector<Location> variantNodesWith(const std::string& key);

  /// An override in a closed scene that gives a node or a part of the file a transform or a parent.
  struct Placing {
    std::string scene;
    /// As that scene has it.
    std::string address;
    /// The rest of it after the file's node; "" for that node itself.
    std::string part;
  };
  /// Those that name a node of the file by this key, or one of its parts.
  std::span<const Placing> placingsOf(const std::string& key);

 private:
  /// A library of its own, since the workspace would count the files that it reads as open.
  Library separateLibrary() const;
  void traceAddresses();
  void notePlacing(FileReadings& readings, SourceFile& user, const AddressUse& use, const Document& file);
  void findVariantNodes();

  const FileSource& files_;
  std::string path_;
  std::string root_;
  Revision saved_;
  std::vector<SourceFile*> open_;
  std::vector<std::string> users_;
  /// Every segment of every address in `users_`.
  std::unordered_set<std::string> segments_;
  /// The keys of those `users_` that have any base.
  std::unordered_set<std::string> keysOverBases_;
  std::optional<std::multimap<std::string, Location>> variantNodes_;
  std::optional<std::map<std::string, std::vector<KeyClaim>, std::less<>>> claims_;
  /// Filled with `claims_`.
  std::map<std::string, std::vector<Placing>> placings_;
};

}  // namespace diorama
