/// Finds the components whose references may lead elsewhere once some keys of a scene have changed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <diorama/ids.hpp>
#include <diorama/value.hpp>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace diorama {

/// It may list too much: components that are gone, and keys that they no longer name.
class ReferrerIndex {
 public:
  /// A node and a ComponentType::id.
  using Referrer = std::pair<NodeId, std::uint32_t>;

  /// Lists a component under each segment of each `$ref` in its fields.
  void add(Referrer referrer, const Value& fields);
  /// The components that are listed under any of these keys; sorted, and each once.
  std::vector<Referrer> find(std::span<const std::string_view> keys) const;
  /// How many times a component has been listed.
  std::size_t size() const { return size_; }

 private:
  /// By the hash of the key.
  std::unordered_map<std::size_t, std::vector<Referrer>> byKey_;
  std::size_t size_ = 0;
};

}  // namespace diorama
