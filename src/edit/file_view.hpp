/// Resolves and spells addresses from the top level of one scene file, whether or not it is open as a scene.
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

class FileView {
 public:
  FileView(Library& library, SourceFile& file) : library_(&library), file_(&file) {}

  Library& library() const { return *library_; }
  SourceFile& file() const { return *file_; }
  const Document& document() const { return *file_->document; }

  /// The node's template; null unless it is a prefab or model node whose file loaded.
  const Template* templateOf(DefId def) const;
  /// The node or part that an address names, including removed parts. On failure `why` receives the cause.
  Target resolve(std::string_view address, std::string* why = nullptr) const;
  /// Like `resolve`, and appends each step to `trace`. For an override the trace begins inside the prefab.
  Target trace(std::string_view address, AddressTrace& trace) const;
  /// A view that reads addresses as overrides do: the key of an instance, then one of its parts, but never a
  /// node that this file adds below the instance.
  FileView forOverrides() const;
  /// A view whose instances have these templates, as another configuration of the file gives them. It serves
  /// to resolve and spell addresses.
  FileView withTemplates(TemplateOf templates) const;
  /// The canonical address.
  std::string address(Target target) const;
  /// The target's parent. Its `def` is kFileDef at the top level, and it is null under an override that names
  /// nothing. It is the parent by the definitions: a `parent` override of this file does not count.
  Target parent(Target target) const;
  DefinitionSite definitionSite(Target target) const;
  /// The target's fields before this file's overrides are applied.
  const Fields& innerFields(Target target) const;

  /// What lies under this file's text for the target: a part's inner fields, or the root of an instance's
  /// prefab.
  /// Null for a node that inherits nothing.
  const Fields* inheritedFields(Target target) const;
  /// The transform that goes with those fields.
  ExactTransform inheritedTransform(Target target) const;
  /// The local transform with all that this file says of the target.
  ExactTransform transform(Target target) const;
  /// The path, from the file's top level, of the last override in a chosen variant that sets this field of
  /// the target or replaces what holds it; empty if none does.
  FieldPath choiceSetting(Target target, std::span<const std::string> field) const;

  /// The addresses, as written and in order, of this file's overrides for a part.
  std::vector<std::string> overridesOf(Target part) const;
  /// The address under which a change to the part is written: its last override's, or a new one.
  std::string overrideFor(Target part) const;
  /// The value that this file's overrides give `removed` for the part, if they set it.
  std::optional<bool> removedHere(Target part) const;
  /// Whether the target is a removed part, is below one, or is below an override that names nothing. If
  /// `removed` is given, it is asked in place of `removedHere`.
  using RemovedTest = std::function<std::optional<bool>(Target part)>;
  bool leftOut(Target target, const RemovedTest& removed = {}) const;
  /// The nodes that this file defines directly under a node or a part, up to `limit` of them.
  std::vector<DefId> childrenOf(Target parent, std::size_t limit = ~std::size_t{0}) const;
  /// The place for a new child of `parent`: before the child `before`, or else last.
  Place placeUnder(Target parent, DefId before = kNoDef) const;

  /// Transforms from the target's local space to that of the file's top-level nodes.
  Affine matrix(Target target) const;
  /// The same for one point, in doubles.
  DVec3 inFileSpace(Target target, DVec3 point) const;
  Location locate(Target target) const;

 private:
  /// Splits an override's address into its instance and the rest, for `findPart`.
  template <class FindPart>
  Target resolveOverride(std::string_view address, FindPart findPart) const;

  Library* library_;
  SourceFile* file_;
  bool readsOverrides_ = false;
  /// Empty for the standard configuration.
  TemplateOf templates_;
};

/// Whether an override of this part can set the node field. `overrides` and `children` do not count as
/// fields.
bool overrideTakesEffect(const FileView& view, Target part, std::string_view field);

}  // namespace diorama
