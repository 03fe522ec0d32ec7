/// The scenes of the project that use a file but are not open, as far as giving out its keys concerns them.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "edit/addresses/key_claims.hpp"

namespace diorama {

/// It reads no more than it must: the project's scenes are searched for the file's name as text, those that
/// have it are parsed, and they are composed only once one of their addresses holds a key that is asked for.
class ClosedUsers {
 public:
  /// For the file that is being edited, whose users in this workspace are `open`. What is read is kept until
  /// the file is saved or reloaded, or other users are opened or closed.
  static ClosedUsers& of(const Editing& editing, std::span<SourceFile* const> open);
  ClosedUsers(const Editing& editing, std::span<SourceFile* const> open);

  /// They are found with the file as it is on disk, so they include keys that only unsaved edits have freed.
  std::span<const KeyClaim> claimsOn(const std::string& key);

 private:
  void traceAddresses();

  const FileSource& files_;
  std::string path_;
  std::string root_;
  Revision saved_;
  std::vector<SourceFile*> open_;
  std::vector<std::string> users_;
  /// Of all the addresses in `users_`.
  std::unordered_set<std::string> segments_;
  std::optional<std::map<std::string, std::vector<KeyClaim>, std::less<>>> claims_;
};

}  // namespace diorama
