/// A text, cut at its conflict markers.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "document/encoding.hpp"

namespace diorama {

struct MarkedText {
  /// One set of markers, and the text between it and the one before.
  struct Hunk {
    std::string before;
    std::string ours;
    std::string theirs;
  };
  /// Indexes into `hunks`.
  using Hunks = std::set<std::size_t>;

  /// Nothing if there are no markers, or they do not pair up. The base that git's diff3 style adds is
  /// dropped.
  static std::optional<MarkedText> split(std::string bytes);

  /// Cuts each hunk between its nodes or fields, since neighbouring conflicts may share one set of markers.
  void refine();
  Hunks all() const;
  /// The bytes with their side of these hunks, and our side of the rest.
  std::string with(const Hunks& theirs) const;

  std::vector<Hunk> hunks;
  std::string rest;
  Encoding encoding = Encoding::Utf8;
};

}  // namespace diorama
