#include "fuzz/targets/mutator.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <random>
#include <utility>

namespace diorama::fuzz {
namespace {

using Piece = JsonMutator::Piece;

constexpr std::array kGaps{" // a, }\n", "/* \" */", "\n// above\n", "\r\n\t",
                           "\n\n",       "/*\n*/",   " //\r",        " "};

/// The end of the string, comment, number or word that starts at `at`; any other character stands alone.
std::size_t tokenEnd(std::string_view text, std::size_t at) {
  const auto past = [&](std::string_view end) {
    return std::min(text.find(end, at + 2), text.size() - end.size()) + end.size();
  };
  if (text.substr(at, 2) == "//") return past("\n");
  if (text.substr(at, 2) == "/*") return past("*/");
  std::size_t end = at + 1;
  if (text[at] == '"') {
    while (end < text.size() && text[end] != '"' && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  const auto inWord = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '+' || c == '.';
  };
  while (inWord(text[at]) && end < text.size() && inWord(text[end])) ++end;
  return end;
}

/// Inner values come before those that hold them.
std::vector<Piece> piecesOf(std::string_view text) {
  std::vector<Piece> pieces;
  std::vector<Piece> open;
  std::string_view key;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    const char first = text[at];
    end = first == ' ' ? at + 1 : tokenEnd(text, at);
    if (first == ':' && !pieces.empty()) {
      key = pieces.back().value;
      pieces.pop_back();
    } else if (first == '{' || first == '[') {
      open.push_back({std::exchange(key, {}), text.substr(at)});
    } else if ((first == '}' || first == ']') && !open.empty()) {
      pieces.push_back({open.back().key, {open.back().value.data(), text.data() + end}});
      open.pop_back();
      if (!open.empty()) pieces.back().holder = open.back().key;
    } else if (first == '"' || first == '-' || std::isalnum(static_cast<unsigned char>(first)) != 0) {
      pieces.push_back(
          {std::exchange(key, {}), text.substr(at, end - at), open.empty() ? "" : open.back().key});
    }
  }
  return pieces;
}

/// One character for all the values of a kind.
char kindOf(std::string_view value) {
  if (value[0] == '-' || (value[0] >= '0' && value[0] <= '9')) return '0';
  return value[0] == 'f' ? 't' : value[0];
}

class Mutation {
 public:
  Mutation(std::string_view text, std::string_view donor, const std::vector<Piece>& words, unsigned seed)
      : text_(text),
        own_(piecesOf(text)),
        donated_(donor == text ? own_ : piecesOf(donor)),
        words_(words),
        random_(seed) {}

  std::string result() {
    // The first of several files is often the shortest, and matters most.
    if (const std::size_t end = text_.find("\n==== "); end != std::string_view::npos && below(3) == 0)
      std::erase_if(own_, [&](const Piece& piece) { return piece.value.data() >= text_.data() + end; });
    if (own_.empty() || donated_.empty() || words_.empty()) return std::string(text_);
    const Piece piece = own_[below(own_.size())];
    const auto isString = [](const Piece& other) { return other.value[0] == '"'; };
    switch (below(12)) {
      case 0:
        return with(piece.value, spare([](const Piece&) { return true; }).value);
      case 1:
      case 2:
        return with(piece.value, spare([&](const Piece& other) {
                                   return kindOf(other.value) == kindOf(piece.value);
                                 }).value);
      case 3:
        return with(piece.value, spare([&](const Piece& other) { return other.key == piece.key; }).value);
      case 4:
        return with(piece.key.empty() ? piece.value : piece.key,
                    below(2) == 0 ? spare(isString).value : anyKey());
      case 5:
        return withLongerString(pick(own_, isString).value);
      case 6:
        return without(piece);
      case 7:
        return with(edgeOf(piece), kGaps[below(kGaps.size())]);
      default:
        return withOneMore();
    }
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  template <class Test>
  Piece pick(const std::vector<Piece>& pieces, Test test) {
    for (int attempt = 0; attempt < 200; ++attempt) {
      if (const Piece& piece = pieces[below(pieces.size())]; test(piece)) return piece;
    }
    return pieces[below(pieces.size())];
  }

  template <class Test>
  Piece spare(Test test) {
    return pick(below(2) == 0 ? words_ : donated_, test);
  }

  std::string_view anyKey() {
    return spare([](const Piece& piece) { return !piece.key.empty(); }).key;
  }

  std::string with(std::string_view part, std::string_view replacement) const {
    return std::string(text_).replace(part.data() - text_.data(), part.size(), replacement);
  }

  std::string_view edgeOf(const Piece& piece) {
    if (below(2) == 0) return piece.value.substr(piece.value.size());
    return (piece.key.empty() || below(4) == 0 ? piece.value : piece.key).substr(0, 0);
  }

  /// Makes addresses, paths and dotted fields out of keys.
  std::string withLongerString(std::string_view string) {
    const std::string_view key = anyKey();
    if (string.size() < 2 || key.size() < 2) return std::string(text_);
    return with(string.substr(string.size() - 1), (below(3) == 0 ? "." : "/") + std::string(key.substr(1)));
  }

  std::string without(const Piece& piece) const {
    const std::size_t start = (piece.key.empty() ? piece.value : piece.key).data() - text_.data();
    std::size_t end = piece.value.data() + piece.value.size() - text_.data();
    if (end < text_.size() && text_[end] == ',') {
      ++end;
    } else if (const std::size_t comma = text_.substr(0, start).find_last_not_of(" \n");
               comma != std::string_view::npos && text_[comma] == ',') {
      return with(text_.substr(comma, end - comma), "");
    }
    return with(text_.substr(start, end - start), "");
  }

  /// Adds a member, an item or a line.
  std::string withOneMore() {
    const Piece holder =
        pick(own_, [](const Piece& piece) { return piece.value[0] == '{' || piece.value[0] == '['; });
    const std::string_view inside = holder.value.substr(1);
    const std::size_t first = inside.find_first_not_of(" \n");
    if (first == std::string_view::npos) return std::string(text_);
    const bool inObject = holder.value[0] == '{';
    const bool empty = inside[first] == '}' || inside[first] == ']';
    if (holder.key.empty() && inObject && holder.value.data() > text_.data() &&
        holder.value.data()[-1] == '\n' && below(2) == 0) {
      const Piece line =
          spare([&](const Piece& piece) { return piece.value.substr(0, 6) == holder.value.substr(0, 6); });
      return with(holder.value.substr(0, 0), std::string(line.value) + "\n");
    }
    const bool alike = below(2) == 0;
    const Piece added = spare([&](const Piece& piece) {
      if (alike && piece.holder != holder.key) return false;
      if (inObject) return !piece.key.empty() && inside.find(piece.key) == std::string_view::npos;
      return piece.key.empty() && (empty || kindOf(piece.value) == kindOf(inside.substr(first)));
    });
    const std::string part = (inObject ? std::string(added.key) + ": " : "") + std::string(added.value);
    if (empty || below(2) == 0) return with(inside.substr(0, 0), part + (empty ? "" : ", "));
    return with(inside.substr(inside.size() - 1, 0), ", " + part);
  }

  std::string_view text_;
  std::vector<Piece> own_;
  std::vector<Piece> donated_;
  const std::vector<Piece>& words_;
  std::minstd_rand random_;
};

}  // namespace

JsonMutator::JsonMutator(std::span<const std::string> words) {
  for (const std::string& word : words) {
    const std::vector<Piece> pieces = piecesOf(word);
    pieces_.insert(pieces_.end(), pieces.begin(), pieces.end());
  }
}

std::string JsonMutator::mutate(std::string_view text, std::string_view donor, unsigned seed) const {
  return Mutation(text, donor, pieces_, seed).result();
}

}  // namespace diorama::fuzz
