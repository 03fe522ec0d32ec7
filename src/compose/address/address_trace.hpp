/// How an address finds its node, segment by segment, for the tools that check and rewrite addresses.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compose/address/address.hpp"

namespace diorama {

/// The trace's string views point into the address, which must outlive it.
struct AddressTrace {
  /// A segment that named a node of a scene file, by its present key or a former one.
  struct Step {
    const Document* document = nullptr;
    std::string_view segment;
    DefId def = kNoDef;
  };
  /// A key that the address looked for. A node of this document below `below` that took the key could change
  /// the result.
  struct Lookup {
    const Document* document = nullptr;
    std::string_view key;
    DefId below = kFileDef;
    /// Whether the address leads to a part of `below`, which a new node with the same key cannot capture.
    bool partFound = false;
  };
  /// An instance after which the address fits both a part and a node that the instance's file adds below it.
  struct Fork {
    const Document* document = nullptr;
    DefId instance = kNoDef;
    const Template* source = nullptr;
    PartIndex part = kNoPart;
    /// The added node, and the segment that names it.
    DefId child = kNoDef;
    std::string_view segment;
    bool partWins = false;
  };
  /// Segments that were the address of `def` before it was unpacked, and that no longer lead to it.
  struct FormerAddress {
    const Document* document = nullptr;
    std::string_view segments;
    DefId def = kNoDef;
    /// The entry in the node's `was` that matches.
    std::string entry;
  };

  /// The steps and forks of the route that was taken, or as far as it got if the address names nothing.
  std::vector<Step> steps;
  std::vector<Fork> forks;
  /// The lookups of every route that was tried.
  std::vector<Lookup> lookups;
  /// The first former address that was met.
  std::optional<FormerAddress> formerAddress;

  void clear() {
    steps.clear();
    forks.clear();
    lookups.clear();
    formerAddress.reset();
  }
};

/// These work like `resolveInFile` and `resolvePart`, and also append to the trace.
Target traceInFile(const Document& document, const TemplateOf& templateOf, std::string_view address,
                   AddressTrace& trace);
PartIndex tracePart(const Template& source, std::string_view address, AddressTrace& trace);

}  // namespace diorama
