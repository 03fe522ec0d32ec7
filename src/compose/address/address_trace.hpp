/// How an address finds its node, segment by segment, for the tools that check and rewrite addresses.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compose/address/address.hpp"

namespace diorama {

/// Its views point into the address, which must outlive it.
struct AddressTrace {
  /// A segment that named a node of a scene file, by its present key or a former one.
  struct Step {
    const Document* document = nullptr;
    std::string_view segment;
    DefId def = kNoDef;
  };
  /// A key that would matter to the address if a node of this document, below `below`, took it.
  struct Lookup {
    const Document* document = nullptr;
    std::string_view key;
    DefId below = kFileDef;
    /// The address leads to a part of `below`, which a node with the same key cannot take from it.
    bool partFound = false;
  };
  /// An instance after which the address fits both a part and a node that the instance's file puts below it.
  struct Fork {
    const Document* document = nullptr;
    DefId instance = kNoDef;
    const Template* source = nullptr;
    PartIndex part = kNoPart;
    /// That node, and the segment that names it.
    DefId child = kNoDef;
    std::string_view segment;
    bool partWins = false;
  };
  /// Segments that were the address of `def` before it was unpacked, and that no longer lead to it.
  struct FormerAddress {
    const Document* document = nullptr;
    std::string_view segments;
    DefId def = kNoDef;
    /// As the node's `was` lists it.
    std::string entry;
  };

  /// Those of the way that was taken; of an address that names nothing, as far as it came.
  std::vector<Step> steps;
  std::vector<Fork> forks;
  /// Those of every way that was tried.
  std::vector<Lookup> lookups;
  /// The first one.
  std::optional<FormerAddress> formerAddress;

  void clear() {
    steps.clear();
    forks.clear();
    lookups.clear();
    formerAddress.reset();
  }
};

/// As resolveInFile and resolvePart. They append to the trace.
Target traceInFile(const Document& document, const TemplateOf& templateOf, std::string_view address,
                   AddressTrace& trace);
PartIndex tracePart(const Template& source, std::string_view address, AddressTrace& trace);

}  // namespace diorama
