/// One scene file as its own addresses see it, whether or not it is open as a scene.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compose/address/address_trace.hpp"
#include "compose/prefab_library.hpp"
#include "document/format/field_path.hpp"

namespace diorama {

inline bool isPart(Target target) { return target.part != kInstanceItself; }

/// Where a node is defined. For a part of a model, `def` is kNoDef.
struct DefinitionSite {
  SourceFile* file = nullptr;
  DefId def = kNoDef;

  bool operator==(const DefinitionSite&) const = default;
};

DefinitionSite definitionSiteOf(const Template& source, PartIndex index);

class FileView {
 public:
  FileView(Library& library, SourceFile& file) : library_(&library), file_(&file) {}

  Library& library() const { return *library_; }
  SourceFile& file() const { return *file_; }
  const Document& document() const { return *file_->document; }

  /// Null unless it is a prefab or model node that loaded.
  const Template* templateOf(DefId def) const;
  /// Finds removed parts too.
  Target resolve(std::string_view address, std::string* why = nullptr) const;
  /// The same, and appends the way to `trace`. For an override, that begins inside the prefab.
  Target trace(std::string_view address, AddressTrace& trace) const;
  /// A view that reads an address as an override's: the key of an instance, and then one of its parts, but
  /// never a node that this file puts below it.
  FileView forOverrides() const;
  /// The canonical address.
  std::string address(Target target) const;
  /// With `def` kFileDef at the top level, and null under an override that names nothing.
  Target parent(Target target) const;
  DefinitionSite definitionSite(Target target) const;
  /// Before this file's overrides.
  const Fields& innerFields(Target target) const;

  /// The addresses, as written and in order, of this file's overrides for a part.
  std::vector<std::string> overridesOf(Target part) const;
  /// The address under which a change to the part is written: its last override's, or a new one.
  std::string overrideFor(Target part) const;
  /// What this file's overrides say of `removed` for the part, if anything.
  std::optional<bool> removedHere(Target part) const;
  /// Whether it is a removed part, or below one, or below an override that names nothing. `removed`, if
  /// given, answers in place of `removedHere`.
  using RemovedTest = std::function<std::optional<bool>(Target part)>;
  bool leftOut(Target target, const RemovedTest& removed = {}) const;
  /// The nodes that this file defines directly under a node or a part, up to `limit` of them.
  std::vector<DefId> childrenOf(Target parent, std::size_t limit = ~std::size_t{0}) const;
  /// The place of a new last child; with `before`, a child of `parent`, the place before that one.
  Place placeUnder(Target parent, DefId before = kNoDef) const;

  /// From the node's space to the file's.
  Affine matrix(Target target) const;
  Location locate(Target target) const;

 private:
  /// Splits an override's address into its instance and the rest, for `findPart`.
  template <class FindPart>
  Target resolveOverride(std::string_view address, FindPart findPart) const;

  Library* library_;
  SourceFile* file_;
  bool readsOverrides_ = false;
};

/// Whether an override of this part can set the node field. `overrides` and `children` are none.
bool overrideTakesEffect(const FileView& view, Target part, std::string_view field);

}  // namespace diorama
