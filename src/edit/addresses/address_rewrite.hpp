/// Finds and rewrites the addresses that a file holds: those of its references and of its overrides.
#pragma once

#include "edit/file_view.hpp"
#include "edit/undo/changeset.hpp"

namespace diorama {

struct AddressUse {
  DefId def = kNoDef;
  /// The path from the node to the text of the `$ref`, or to the override.
  FieldPath at;
  /// The address from the file's top level, so an override's address begins with the key of its instance.
  std::string address;
  bool isOverride = false;
};

/// The view that resolves this address, or a prefix of it, as composition does.
inline FileView viewFor(const FileView& view, const AddressUse& use) {
  return use.isOverride ? view.forOverrides() : view;
}

/// A quick test of an address as it is written.
using AddressFilter = std::function<bool(std::string_view written)>;

inline bool anyAddress(std::string_view /*written*/) { return true; }
bool hasSegment(std::string_view address, std::string_view segment);
std::vector<AddressUse> referencesOf(const Document& document, DefId def);
/// The references, and optionally the overrides, in one node's own text that pass the filter.
std::vector<AddressUse> addressUsesOf(const Document& document, DefId def, const AddressFilter& filter,
                                      bool withOverrides);
/// The same for the addresses that have this segment. Asking about many segments reads a large instance once.
std::vector<AddressUse> addressUsesNaming(const SourceFile& file, DefId def, const std::string& segment,
                                          bool withOverrides);
/// The addresses in a whole document that pass the filter. They are in the order of the text, except that a
/// node's references come before its overrides.
std::vector<AddressUse> addressUses(const Document& document, const AddressFilter& filter,
                                    bool withOverrides = true);

struct AddressChange {
  SourceFile* file = nullptr;
  AddressUse use;
  /// The new address, as the file will write it.
  std::string written;
};

/// Returns the new spelling of an address. Both start at the file's top level, and the address must be
/// resolved with the given view. An override's new address must still lead into the same instance.
using Respelling = std::function<std::string(const FileView& view, const std::string& address)>;

/// Appends a change, unless `respell` leaves the address as it is.
void addAddressChange(const FileView& view, AddressUse use, const Respelling& respell,
                      std::vector<AddressChange>& changes);
/// Calls `addAddressChange` for each address in the file that passes the filter.
void findAddressChanges(const FileView& view, const AddressFilter& filter, const Respelling& respell,
                        std::vector<AddressChange>& changes, bool withOverrides = true);
/// Splices the new addresses in. Two overrides that end up with the same address are merged.
Result<> applyAddressChanges(Changeset& changeset, std::span<const AddressChange> changes);

}  // namespace diorama
