#include "project/review/marked_text.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "core/text.hpp"

namespace diorama {
namespace {

/// The line's first character if it is a marker, which is seven or more of one sign and perhaps a label.
char markerSignOf(std::string_view line) {
  constexpr std::size_t kShortestMarker = 7;
  if (line.size() < kShortestMarker || std::string_view("<|=>").find(line[0]) == std::string_view::npos)
    return 0;
  const std::size_t end = line.find_first_not_of(line[0]);
  if (end < kShortestMarker) return 0;
  if (line[0] == '=') return line.find_first_not_of("=\r\n") == std::string_view::npos ? '=' : '\0';
  return end == std::string_view::npos || std::string_view(" \r\n").find(line[end]) != std::string_view::npos
             ? line[0]
             : '\0';
}

/// Whole lines that hold one member of an object, with the comments above it.
struct MemberLines {
  std::string_view key;
  std::string text;
};

/// The members in turn. The last takes all that is left once a bracket closes that these lines did not open.
std::vector<MemberLines> membersIn(std::string_view text) {
  std::vector<MemberLines> members;
  int depth = 0;
  bool ended = true;
  bool escaped = false;
  for (const std::string_view line : linesWithEnds(text)) {
    if (ended && !escaped) members.emplace_back();
    members.back().text += line;
    if (escaped) continue;
    for (std::size_t at = 0; at < line.size() && !line.substr(at).starts_with("//"); ++at) {
      if (line[at] == '"') {
        const std::size_t start = at++;
        while (at < line.size() && line[at] != '"') at += line[at] == '\\' ? 2 : 1;
        if (members.back().key.empty()) members.back().key = line.substr(start, at - start);
      } else if (line[at] == '{' || line[at] == '[') {
        ++depth;
      } else if (line[at] == '}' || line[at] == ']') {
        escaped = --depth < 0 || escaped;
      }
    }
    ended = depth == 0 && !members.back().key.empty();
  }
  return members;
}

/// Pairs the members of the two sides by their keys. Where both have others in between, those stay together.
std::vector<MarkedText::Hunk> piecesOf(const MarkedText::Hunk& hunk) {
  const std::vector<MemberLines> ours = membersIn(hunk.ours);
  const std::vector<MemberLines> theirs = membersIn(hunk.theirs);
  std::vector<MarkedText::Hunk> pieces;
  const auto addUnpaired = [&](std::span<const MemberLines> a, std::span<const MemberLines> b) {
    const bool together = !a.empty() && !b.empty();
    if (together) pieces.emplace_back();
    for (const MemberLines& member : a)
      (together ? pieces.back() : pieces.emplace_back()).ours += member.text;
    for (const MemberLines& member : b)
      (together ? pieces.back() : pieces.emplace_back()).theirs += member.text;
  };
  auto ourRest = ours.begin();
  auto theirRest = theirs.begin();
  for (auto our = ours.begin(); our != ours.end(); ++our) {
    const auto their = std::ranges::find(theirRest, theirs.end(), our->key, &MemberLines::key);
    if (their == theirs.end()) continue;
    addUnpaired({ourRest, our}, {theirRest, their});
    pieces.push_back({{}, our->text, their->text});
    ourRest = our + 1;
    theirRest = their + 1;
  }
  addUnpaired({ourRest, ours.end()}, {theirRest, theirs.end()});
  return pieces;
}

}  // namespace

std::optional<MarkedText> MarkedText::split(std::string bytes) {
  const Result<DecodedText> decoded = decodeText(std::move(bytes), {});
  if (!decoded) return std::nullopt;
  enum class In : std::uint8_t { Common, Ours, Base, Theirs };
  In in = In::Common;
  MarkedText marked{{}, {}, decoded->encoding};
  for (const std::string_view line : linesWithEnds(decoded->text)) {
    const char sign = markerSignOf(line);
    if (sign == '<') {
      if (in != In::Common) return std::nullopt;
      marked.hunks.push_back({std::exchange(marked.rest, {}), {}, {}});
      in = In::Ours;
    } else if (in == In::Common) {
      marked.rest += line;
    } else if (sign == '|' && in == In::Ours) {
      in = In::Base;
    } else if (sign == '=' && in != In::Theirs) {
      in = In::Theirs;
    } else if (sign == '>' && in == In::Theirs) {
      in = In::Common;
    } else if (in != In::Base) {
      (in == In::Ours ? marked.hunks.back().ours : marked.hunks.back().theirs) += line;
    }
  }
  if (in != In::Common || marked.hunks.empty()) return std::nullopt;
  return marked;
}

void MarkedText::refine() {
  std::vector<Hunk> refined;
  std::string common;
  for (const Hunk& hunk : hunks) {
    common += hunk.before;
    for (Hunk& piece : piecesOf(hunk)) {
      if (piece.ours == piece.theirs) {
        common += piece.ours;
      } else {
        refined.push_back({std::exchange(common, {}), std::move(piece.ours), std::move(piece.theirs)});
      }
    }
  }
  // Markers around equal texts still have to be settled.
  if (refined.empty()) return;
  hunks = std::move(refined);
  rest.insert(0, common);
}

MarkedText::Hunks MarkedText::all() const {
  Hunks every;
  for (std::size_t i = 0; i < hunks.size(); ++i) every.insert(i);
  return every;
}

std::string MarkedText::with(const Hunks& theirs) const {
  std::string text;
  for (std::size_t i = 0; i < hunks.size(); ++i)
    text.append(hunks[i].before).append(theirs.contains(i) ? hunks[i].theirs : hunks[i].ours);
  return encodeText(text + rest, encoding);
}

}  // namespace diorama
