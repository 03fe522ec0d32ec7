/// Where saved games are kept: in a folder, or in memory.
#pragma once

#include <diorama/result.hpp>
#include <map>
#include <string>
#include <vector>

namespace diorama {

/// Fails with `bad-value` unless the name is safe as part of a file's name.
Result<> checkSlotName(const std::string& slot);

class SaveSlots {
 public:
  /// With no folder the slots are in memory.
  explicit SaveSlots(const std::string& folder);

  /// The slot's file, from which the paths in its text start. For one in memory it is only a name.
  std::string pathOf(const std::string& slot) const;
  /// Makes the names of slots in memory absolute or relative, as this path is. A loaded game then spells its
  /// level's path as it was opened, which a FileSource may need. It does nothing once a game is saved.
  void spellPathsLike(const std::string& level);
  Result<std::string> read(const std::string& slot) const;
  Result<> write(const std::string& slot, std::string text);
  std::vector<std::string> list() const;

 private:
  bool inMemory_;
  std::string folder_;
  std::map<std::string, std::string> memory_;
};

}  // namespace diorama
