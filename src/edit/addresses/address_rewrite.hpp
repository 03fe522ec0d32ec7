/// Finds and rewrites the addresses that a file holds: those of its references and of its overrides.
#pragma once

#include "edit/addresses/file_readings.hpp"
#include "edit/file_view.hpp"
#include "edit/undo/changeset.hpp"

namespace diorama {

struct AddressUse {
  /// kFileDef for an address in a choice of a variant set, or in a parameter's default.
  DefId def = kNoDef;
  /// The path from the node to the text of the `$ref` or the `parent`, or to the override.
  FieldPath at;
  /// The address from the file's top level, so that of an instance's override begins with the instance's key.
  std::string address;
  bool isOverride = false;

  /// Whether it is one of an instance's `overrides`. Those of a choice are addressed as references are.
  bool isInstanceOverride() const { return isOverride && def != kFileDef; }
};

/// The view that resolves this address, or a prefix of it, as composition does.
inline FileView viewFor(const FileView& view, const AddressUse& use) {
  return use.isInstanceOverride() ? view.forOverrides() : view;
}

/// A quick test of an address as it is written.
using AddressFilter = std::function<bool(std::string_view written)>;

inline bool anyAddress(std::string_view /*written*/) { return true; }
bool hasSegment(std::string_view address, std::string_view segment);
std::vector<AddressUse> referencesOf(const Document& document, DefId def);
/// The addresses in one node's own text that pass the filter. Those of an instance's overrides count only
/// `withOverrides`; those of choices always do, since they name the file's own nodes.
std::vector<AddressUse> addressUsesOf(const Document& document, DefId def, const AddressFilter& filter,
                                      bool withOverrides);
/// The same for the addresses that have this segment. Asking about many segments reads a large instance once.
std::vector<AddressUse> addressUsesNaming(const SourceFile& file, DefId def, const std::string& segment,
                                          bool withOverrides);
/// The addresses in a whole document that pass the filter. They are in the order of the text, except that a
/// node's references come before its overrides, and those of kFileDef first.
std::vector<AddressUse> addressUses(const Document& document, const AddressFilter& filter,
                                    bool withOverrides = true);

/// Whether the overrides of the instances in `user` may reach nodes of `file`. A file's own do only if it
/// uses itself.
inline bool overridesMayReach(const SourceFile& user, const SourceFile& file) {
  return &user != &file || (file.document->file().version > 1 && !file.users.empty());
}

struct AddressChange {
  SourceFile* file = nullptr;
  AddressUse use;
  /// The new address, as the file will write it.
  std::string written;
};

/// Returns the new spelling of an address. Both start at the file's top level, and the address must be
/// resolved with the given view. An override's new address must still lead into the same instance.
using Respelling = std::function<std::string(const FileView& view, const std::string& address)>;

/// Appends a change, unless `respell` leaves the address as it is. Returns false if the address needs one,
/// but no spelling suits all the readings of its file.
bool addAddressChange(FileReadings& readings, SourceFile& file, AddressUse use, const Respelling& respell,
                      std::vector<AddressChange>& changes);
/// Splices the new addresses in. Two overrides that end up with the same address are merged.
Result<> applyAddressChanges(Changeset& changeset, std::span<const AddressChange> changes);

}  // namespace diorama
