/// Finds a document's nodes by key.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "document/document.hpp"

namespace diorama {

inline std::uint32_t hashOfKey(std::string_view key) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(key));
}

/// Open addressing. It stores ids and hashes alone: the keys stay in the definitions.
class KeyTable {
 public:
  /// Holds all but the first definition. `repeated(first, later)` hears of each key that comes again.
  void build(std::span<const Definition> definitions, const std::function<void(DefId, DefId)>& repeated);
  DefId find(std::string_view key, std::span<const Definition> definitions) const;
  /// It does not ask whether the key is in use.
  void insert(std::uint32_t hash, DefId id);
  void erase(std::uint32_t hash, DefId id);
  std::size_t size() const { return count_; }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    /// The file has no key, so its id marks a free slot.
    DefId id = kFileDef;
  };

  std::size_t home(std::uint32_t hash) const { return hash & (slots_.size() - 1); }
  std::size_t after(std::size_t slot) const { return (slot + 1) & (slots_.size() - 1); }
  DefId find(std::string_view key, std::uint32_t hash, std::span<const Definition> definitions) const;
  void place(Slot slot);

  std::vector<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace diorama
