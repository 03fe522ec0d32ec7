/// The names that the imports so far have given to a scene's nodes, or to a source's files.
///
/// People's edits and overrides use those names. So a thing keeps its name, and the name of one that is gone
/// never passes to another.
#pragma once

#include <diorama/import.hpp>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace diorama::importing {

/// New names by the names that a conversion has. It holds only those that differ.
using Renames = std::map<std::string, std::string>;

class NameHistory {
 public:
  struct Rules {
    /// Whether a thing that the source has renamed takes its new name. Otherwise it keeps its old one.
    bool followsRenames = false;
    /// Whether something else has this name.
    std::function<bool(const std::string&)> isTaken;
    /// The name with a number.
    std::function<std::string(const std::string&, int)> numbered;
  };

  /// `text` is the last import's, or "".
  explicit NameHistory(const std::string& text);

  /// Names the things of this import, and adds them to the history.
  Renames assign(const std::map<std::string, SourceIdentity>& things, const Rules& rules);
  /// The names that the thing with this name had before, newest first.
  const std::vector<std::string>& formerNames(const std::string& name) const;
  bool hasFormerNames() const;
  std::string text() const;

 private:
  struct Entry {
    SourceIdentity identity;
    std::vector<std::string> former{};
  };

  /// The earlier name of each thing that has one.
  std::map<std::string, std::string> match(const std::map<std::string, SourceIdentity>& things) const;

  std::map<std::string, Entry> entries_;
};

}  // namespace diorama::importing
