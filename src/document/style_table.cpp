#include "document/style_table.hpp"

#include <algorithm>
#include <functional>

namespace diorama {

void StyleTable::reserve(std::size_t count) {
  styles_.reserve(count);
  keys_.reserve(count);
  runs_.reserve(count * 2);
}

StyleTable::Spelling StyleTable::spellingOf(std::uint32_t style) const {
  const std::uint32_t first = style == 0 ? 0 : keys_[style - 1].runsEnd;
  return std::span(runs_).subspan(first, keys_[style].runsEnd - first);
}

void StyleTable::makeRoom(std::size_t more) {
  const auto count = static_cast<std::uint32_t>(styles_.size() + more);
  if (index_.hasRoom(count * 3 / 2, count)) return;
  index_ = HashIndex(std::size_t{count} * (more == 1 ? 8 : 2), count * 8);
  for (std::uint32_t style = 0; style < styles_.size(); ++style) {
    if (keys_[style].shared) index_.add(keys_[style].hash, style + 1);
  }
}

template <class Make>
std::uint32_t StyleTable::findOrAdd(Key key, Spelling spelling, const Make& make) {
  const auto next = static_cast<std::uint32_t>(styles_.size());
  if (key.shared) {
    const auto sameText = [&](Run a, Run b) { return textOf(a) == textOf(b); };
    const std::uint32_t found = index_.findOrAdd(key.hash, next + 1, [&](std::uint32_t number) {
      return keys_[number - 1].set == key.set &&
             std::ranges::equal(spellingOf(number - 1), spelling, sameText);
    });
    if (found != next + 1) return found - 1;
  }
  for (const Run run : spelling) runs_.push_back(run);
  key.runsEnd = static_cast<std::uint32_t>(runs_.size());
  keys_.push_back(key);
  styles_.push_back(make());
  return next;
}

std::uint32_t StyleTable::intern(Spelling spelling, Fields& fields) {
  // An odd factor near 2^32 divided by the golden ratio spreads a few low bits over the word.
  constexpr std::uint32_t kSpread = 0x9E3779B1;
  std::uint32_t hash = fields.set * kSpread;
  for (const Run run : spelling)
    hash = (hash ^ static_cast<std::uint32_t>(std::hash<std::string_view>{}(textOf(run)))) * kSpread;
  makeRoom(1);
  return findOrAdd({.hash = hash, .set = fields.set, .shared = true}, spelling,
                   [&] { return pool_.make(std::move(fields)); });
}

std::uint32_t StyleTable::addUnique(Fields& fields) {
  return findOrAdd({}, {}, [&] { return pool_.make(std::move(fields)); });
}

std::vector<std::uint32_t> StyleTable::merge(StyleTable other) {
  constexpr std::size_t kAhead = 8;
  std::vector<std::uint32_t> indices(other.styles_.size());
  makeRoom(indices.size());
  for (std::uint32_t i = 0; i < indices.size(); ++i) {
    if (i + kAhead < indices.size()) index_.prefetch(other.keys_[i + kAhead].hash);
    indices[i] = findOrAdd(other.keys_[i], other.spellingOf(i), [&] { return std::move(other.styles_[i]); });
  }
  return indices;
}

}  // namespace diorama
