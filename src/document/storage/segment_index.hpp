/// Finds a document's nodes by the segments of the addresses that they hold.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "document/document.hpp"

namespace diorama {

class SegmentIndex {
 public:
  /// Updates the index after a node's fields change. Null stands for a node that is not alive.
  void update(DefId id, const Fields* before, const Fields* after);
  /// Takes in the addresses of the file's choices and defaults, unless `state`, which holds them, is the one
  /// of the last call.
  void updateSettings(const std::shared_ptr<const FileState>& state, const FileFields& settings);
  /// The nodes that hold an address with this segment, in ascending order. kFileDef stands for the settings.
  std::vector<DefId> find(std::string_view segment) const;

 private:
  std::unordered_map<std::string, std::unordered_set<DefId>> nodes_;
  std::shared_ptr<const FileState> state_;
  std::unordered_set<std::string> inSettings_;
};

}  // namespace diorama
