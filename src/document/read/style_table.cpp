#include "document/read/style_table.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "core/hash.hpp"

namespace diorama {
namespace {

/// Where the value at the start of `text` ends, if its strings hold no brackets or escapes; 0 for no guess.
std::size_t guessValueLength(std::string_view text) {
  constexpr std::size_t kFarthest = 2048;
  text = text.substr(0, kFarthest);
  if (text.empty()) return 0;
  const char open = text[0];
  if (open == 't' || open == 'f') {
    const std::size_t length = open == 't' ? 4 : 5;
    return text.size() > length && std::strchr(", \r\n}", text[length]) != nullptr ? length : 0;
  }
  // Where nothing is found, one more than npos is 0.
  if (open == '"') return text.find('"', 1) + 1;
  if (open != '{' && open != '[') return 0;
  const char close = open == '{' ? '}' : ']';
  std::size_t end = text.find(close) + 1;
  for (std::size_t inner = 0; end != 0 && (inner = text.substr(0, end).find(open, inner + 1)) < end;)
    end = text.find(close, end) + 1;
  return end;
}

}  // namespace

StyleTable::StyleTable(std::string_view text) : text_(text), spellings_(1) {}

void StyleTable::reserve(std::size_t count) {
  styles_.reserve(count);
  notes_.reserve(count);
  spellings_.reserve(count);
}

std::uint32_t StyleTable::hashOf(Spelling before, std::size_t begin, std::size_t end) {
  // An odd number near 2^32 divided by the golden ratio.
  constexpr std::uint32_t kSpread = 0x9E3779B1;
  if (begin != hashed_.begin || end != hashed_.end) hashed_ = {begin, end, hashText(textOf(begin, end))};
  return spellings_[before].hash * kSpread + hashed_.hash;
}

bool StyleTable::isSpeltSo(Spelling known, Spelling before, std::size_t begin, std::size_t end) const {
  const Member& last = spellings_[known];
  return last.before == before && textOf(last.begin, last.end) == textOf(begin, end);
}

void StyleTable::makeRoom(std::size_t more) {
  const auto count = static_cast<std::uint32_t>(spellings_.size() + more);
  if (index_.hasRoom(count * 3 / 2, count)) return;
  index_ = HashIndex(std::size_t{count} * (more == 1 ? 8 : 2), count * 8);
  for (Spelling known = 1; known < spellings_.size(); ++known) index_.add(spellings_[known].hash, known);
}

std::optional<std::size_t> StyleTable::recognise(Spelling& spelling, std::size_t keyAt, std::size_t valueAt) {
  if (spellings_.size() == 1) return std::nullopt;
  // Levels repeat whole sequences of nodes, so what followed last time is tried before any hash is taken. It
  // ended in a bracket or a quote, which a longer value cannot share.
  const Spelling expected = spellings_[lastRecognised_].follower;
  if (const Member& guess = spellings_[expected];
      expected != kNoMembers && guess.before == spelling &&
      text_.substr(keyAt).starts_with(textOf(guess.begin, guess.end))) {
    spelling = lastRecognised_ = expected;
    return keyAt + guess.end - guess.begin;
  }
  const std::size_t end = valueAt + guessValueLength(text_.substr(valueAt));
  const Spelling found = index_.find(hashOf(spelling, keyAt, end),
                                     [&](Spelling known) { return isSpeltSo(known, spelling, keyAt, end); });
  if (found == 0) return std::nullopt;
  if (std::strchr("}]\"", text_[end - 1]) != nullptr) spellings_[lastRecognised_].follower = found;
  spelling = lastRecognised_ = found;
  return end;
}

StyleTable::Spelling StyleTable::findOrAdd(Member last) {
  const auto next = static_cast<Spelling>(spellings_.size());
  const Spelling found = index_.findOrAdd(
      last.hash, next, [&](Spelling known) { return isSpeltSo(known, last.before, last.begin, last.end); });
  if (found == next) spellings_.push_back(last);
  return found;
}

StyleTable::Spelling StyleTable::extend(Spelling before, std::size_t begin, std::size_t end) {
  if (before == kUnshared) return kUnshared;
  makeRoom(1);
  return findOrAdd({before, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end),
                    hashOf(before, begin, end)});
}

std::uint32_t StyleTable::append(std::shared_ptr<const Fields> style, Note note) {
  const auto index = static_cast<std::uint32_t>(styles_.size());
  if (note.spelling != kUnshared) note.nextAlike = std::exchange(spellings_[note.spelling].firstStyle, index);
  notes_.push_back(note);
  styles_.push_back(std::move(style));
  return index;
}

std::uint32_t StyleTable::add(Spelling spelling, Fields& fields) {
  const Note note{.spelling = spelling, .transformSet = transformSetOf(fields), .traits = traitsOf(fields)};
  return append(pool_.make(std::move(fields)), note);
}

std::vector<std::uint32_t> StyleTable::merge(StyleTable other) {
  constexpr std::size_t kAhead = 8;
  std::vector<Spelling> spellings(other.spellings_.size());
  makeRoom(spellings.size());
  for (Spelling theirs = 1; theirs < spellings.size(); ++theirs) {
    if (theirs + kAhead < spellings.size()) index_.prefetch(other.spellings_[theirs + kAhead].hash);
    const Member& last = other.spellings_[theirs];
    spellings[theirs] = findOrAdd({spellings[last.before], last.begin, last.end, last.hash});
  }
  std::vector<std::uint32_t> indices(other.styles_.size());
  for (std::size_t theirs = 0; theirs < indices.size(); ++theirs) {
    Note note = other.notes_[theirs];
    if (note.spelling != kUnshared) note.spelling = spellings[note.spelling];
    const std::uint32_t known = find(note.spelling, note.transformSet);
    indices[theirs] = known != kNoStyle ? known : append(std::move(other.styles_[theirs]), note);
  }
  return indices;
}

}  // namespace diorama
