/// Finds and rewrites the addresses that a file holds: those of its references and of its overrides.
#pragma once

#include "edit/file_view.hpp"
#include "edit/undo/changeset.hpp"

namespace diorama {

struct AddressUse {
  DefId def = kNoDef;
  /// To the text of a `$ref`, or to the override.
  FieldPath at;
  /// From the file, so an override's begins with the key of its node.
  std::string address;
  bool isOverride = false;
};

/// The view that resolves this address, or a start of it, as composition does.
inline FileView viewFor(const FileView& view, const AddressUse& use) {
  return use.isOverride ? view.forOverrides() : view;
}

/// A quick test of an address as it is written.
using AddressFilter = std::function<bool(std::string_view written)>;

inline bool anyAddress(std::string_view /*written*/) { return true; }
bool hasSegment(std::string_view address, std::string_view segment);
std::vector<AddressUse> referencesOf(const Document& document, DefId def);
/// Those in the text of one node.
std::vector<AddressUse> addressUsesOf(const Document& document, DefId def, const AddressFilter& filter,
                                      bool withOverrides);
/// In the order of the text, but a node's references come before its overrides.
std::vector<AddressUse> addressUses(const Document& document, const AddressFilter& filter,
                                    bool withOverrides = true);

struct AddressChange {
  SourceFile* file = nullptr;
  AddressUse use;
  /// As it will be written.
  std::string written;
};

/// Takes and gives an address from the file, which it must resolve with the view that it is given. An
/// override's must still lead into its node.
using Respelling = std::function<std::string(const FileView& view, const std::string& address)>;

/// Appends a change, unless `respell` leaves the address as it is.
void addAddressChange(const FileView& view, AddressUse use, const Respelling& respell,
                      std::vector<AddressChange>& changes);
/// The same for all the file's addresses that pass the filter.
void findAddressChanges(const FileView& view, const AddressFilter& filter, const Respelling& respell,
                        std::vector<AddressChange>& changes, bool withOverrides = true);
/// Two overrides that come to have one address become one.
Result<> applyAddressChanges(Changeset& changeset, std::span<const AddressChange> changes);

}  // namespace diorama
