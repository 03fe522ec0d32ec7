/// The addresses in a node's own text that start at the file's top level, and how to respell them.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "document/document.hpp"

namespace diorama::merging {

struct HeldAddress {
  FieldPath at;
  std::string address;
  /// Whether it is the key of an override in a choice, and not the value of a `$ref` or a `parent`.
  bool isKey = false;
};

/// False when `addressesIn` would surely be empty. It is much quicker.
bool mayHoldAddresses(const Document& document, DefId id);

/// For kFileDef, those of `params` and `variants`.
std::vector<HeldAddress> addressesIn(const Document& document, DefId id);

/// kFileDef and the nodes, where `mayHoldAddresses`.
std::vector<DefId> holdersOfAddresses(const Document& document);

/// Writes each address at its place.
Result<> respell(Document& document, DefId id, const std::vector<HeldAddress>& addresses);

/// The path of a member as it is now, and its new key.
using KeyChanges = std::vector<std::pair<FieldPath, std::string>>;

/// The key that gives the override at `at` this address. One that stands inside another spells only the last
/// segments.
std::string keyOfOverride(const FieldPath& at, const std::string& address);

/// Keys may change places. Where a key is taken, all stay as they are, which loses nothing.
void changeKeys(Document& document, DefId id, KeyChanges changes);

}  // namespace diorama::merging
