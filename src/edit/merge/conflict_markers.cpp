#include "edit/merge/conflict_markers.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/text.hpp"
#include "document/splice/layout.hpp"
#include "document/splice/ordering.hpp"

namespace diorama::merging {
namespace {

/// Consecutive pieces of one text.
using Chunks = std::span<const std::string_view>;

struct Hunk {
  Chunks ours;
  Chunks theirs;
  bool same = false;
};

std::string_view textOfChunks(Chunks chunks) {
  if (chunks.empty()) return {};
  return {chunks.front().data(),
          static_cast<std::size_t>(chunks.back().data() - chunks.front().data()) + chunks.back().size()};
}

/// The longest run of chunks that each side has just once, and in the same order: their indexes.
std::vector<std::pair<std::uint32_t, std::uint32_t>> uniquePairs(Chunks ours, Chunks theirs) {
  struct Seen {
    std::uint32_t ours = 0;
    std::uint32_t theirs = 0;
    std::uint32_t at = 0;
  };
  std::unordered_map<std::string_view, Seen> seen(ours.size());
  std::vector<const Seen*> seenOf;
  for (const std::string_view chunk : ours) {
    Seen& entry = seen[chunk];
    ++entry.ours;
    seenOf.push_back(&entry);
  }
  for (std::uint32_t i = 0; i < theirs.size(); ++i) {
    if (const auto found = seen.find(theirs[i]); found != seen.end())
      found->second = {found->second.ours, found->second.theirs + 1, i};
  }
  std::vector<std::uint32_t> places;
  std::vector<std::uint32_t> ranks;
  for (std::uint32_t i = 0; i < ours.size(); ++i) {
    if (seenOf[i]->ours != 1 || seenOf[i]->theirs != 1) continue;
    places.push_back(i);
    ranks.push_back(seenOf[i]->at);
  }
  const std::vector<bool> moved = outOfOrder(ranks);
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    if (!moved[i]) pairs.emplace_back(places[i], ranks[i]);
  }
  return pairs;
}

/// Patience diff. `rounds` bounds how often the gaps between unique chunks are searched again.
void findHunks(Chunks ours, Chunks theirs, int rounds, std::vector<Hunk>& hunks) {
  const auto add = [&](Chunks a, Chunks b, bool same) {
    if (!a.empty() || !b.empty()) hunks.push_back({a, b, same});
  };
  const std::size_t shorter = std::min(ours.size(), theirs.size());
  std::size_t head = 0;
  std::size_t tail = 0;
  while (head < shorter && ours[head] == theirs[head]) ++head;
  while (head + tail < shorter && ours[ours.size() - 1 - tail] == theirs[theirs.size() - 1 - tail]) ++tail;
  add(ours.first(head), {}, true);
  const Chunks a = ours.subspan(head, ours.size() - head - tail);
  const Chunks b = theirs.subspan(head, theirs.size() - head - tail);
  std::size_t fromA = 0;
  std::size_t fromB = 0;
  if (rounds > 0 && !a.empty() && !b.empty()) {
    for (const auto& [i, j] : uniquePairs(a, b)) {
      findHunks(a.subspan(fromA, i - fromA), b.subspan(fromB, j - fromB), rounds - 1, hunks);
      add(a.subspan(i, 1), {}, true);
      fromA = i + 1;
      fromB = j + 1;
    }
  }
  if (fromA == 0) {
    add(a, b, false);
  } else {
    findHunks(a.subspan(fromA), b.subspan(fromB), rounds - 1, hunks);
  }
  add(ours.last(tail), {}, true);
}

std::vector<Hunk> hunksOf(Chunks ours, Chunks theirs) {
  std::vector<Hunk> hunks;
  findHunks(ours, theirs, 4, hunks);
  return hunks;
}

/// Cuts a line before each key but its first, up to any comment.
std::vector<std::string_view> splitMembers(std::string_view line) {
  std::vector<std::string_view> members;
  std::size_t from = 0;
  for (std::size_t at = line.find_first_of("\"/"); at < line.size() && line[at] == '"';) {
    std::size_t end = at + 1;
    while (end < line.size() && line[end] != '"') end += line[end] == '\\' ? 2 : 1;
    if (end >= line.size()) break;
    if (trimmedLeft(line.substr(end + 1)).starts_with(':') &&
        !trimmedLeft(line.substr(from, at - from)).empty()) {
      members.push_back(line.substr(from, at - from));
      from = at;
    }
    at = line.find_first_of("\"/", end + 1);
  }
  members.push_back(line.substr(from));
  return members;
}

class MarkerWriter {
 public:
  explicit MarkerWriter(std::string_view lineEnd) : lineEnd_(lineEnd) {}

  std::string write(std::string_view ours, std::string_view theirs) && {
    out_.reserve(ours.size() + 1024);
    const std::vector<std::string_view> ourLines = linesWithEnds(ours);
    const std::vector<std::string_view> theirLines = linesWithEnds(theirs);
    for (const Hunk& hunk : hunksOf(ourLines, theirLines)) {
      if (hunk.same) {
        out_ += textOfChunks(hunk.ours);
      } else if (std::ranges::equal(hunk.ours, hunk.theirs, startAlike)) {
        for (std::size_t i = 0; i < hunk.ours.size(); ++i) line(hunk.ours[i], hunk.theirs[i]);
      } else {
        conflict(textOfChunks(hunk.ours), textOfChunks(hunk.theirs), "");
      }
    }
    return std::move(out_);
  }

 private:
  /// Whether two lines start with the same key.
  static bool startAlike(std::string_view a, std::string_view b) {
    const std::size_t colon = a.find(':');
    return colon != std::string_view::npos && b.starts_with(a.substr(0, colon + 1));
  }

  void line(std::string_view ours, std::string_view theirs) {
    const std::vector<std::string_view> ourMembers = splitMembers(ours);
    const std::vector<std::string_view> theirMembers = splitMembers(theirs);
    const std::string_view own = ours.substr(0, ours.find_first_not_of(" \t"));
    std::string margin;
    for (const Hunk& hunk : hunksOf(ourMembers, theirMembers)) {
      if (hunk.same) {
        out_.append(out_.ends_with('\n') ? margin : "").append(textOfChunks(hunk.ours));
      } else {
        conflict(textOfChunks(hunk.ours), textOfChunks(hunk.theirs), margin);
      }
      margin = std::string(own) + (own.starts_with('\t') ? "\t" : "  ");
    }
  }

  void conflict(std::string_view ours, std::string_view theirs, std::string_view margin) {
    marker("<<<<<<< ours");
    if (!ours.empty()) out_.append(margin).append(ours);
    marker("=======");
    if (!theirs.empty()) out_.append(margin).append(theirs);
    marker(">>>>>>> theirs");
  }

  void marker(std::string_view text) {
    while (out_.ends_with(' ')) out_.pop_back();
    if (!out_.empty() && !out_.ends_with('\n')) out_ += lineEnd_;
    out_.append(text).append(lineEnd_);
  }

  std::string_view lineEnd_;
  std::string out_;
};

}  // namespace

std::string withMarkers(std::string_view ours, std::string_view theirs, std::string_view lineEnd) {
  return MarkerWriter(lineEnd).write(ours, theirs);
}

}  // namespace diorama::merging
