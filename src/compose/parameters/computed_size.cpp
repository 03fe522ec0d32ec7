#include "compose/parameters/computed_size.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace diorama {
namespace {

constexpr std::size_t kMaxComputedBytes = std::size_t{1} << 20U;
constexpr int kMaxComputedDepth = 512;
constexpr std::size_t kBytesForItem = 16;

}  // namespace

bool ComputedSize::count(const Value& value, int depth) {
  if (!value.isArray() && !value.isObject()) return (bytes_ += value.asString().size()) <= kMaxComputedBytes;
  bytes_ += kBytesForItem * value.size();
  return depth < kMaxComputedDepth && bytes_ <= kMaxComputedBytes &&
         std::ranges::all_of(
             value.items(), [&](const Value& item) { return count(item, depth + 1); }) &&
         std::ranges::all_of(
             value.members(),
             [&](const Value::Member& member) {
               bytes_ += member.first.size();
               return count(member.second, depth + 1);
             });
}

Result<> ComputedSize::add(const Value& piece) {
  if (count(piece, 0)) return {};
  if (bytes_ <= kMaxComputedBytes)
    return fail("limit", fmt::format("a computed value nests more than {} deep", kMaxComputedDepth));
  return fail("limit",
              fmt::format("a computed value holds more than 1 MiB, where each item counts as {} bytes; "
                          "put large data in a file, and pass that as an asset",
                          kBytesForItem));
}

}  // namespace diorama
