/// Addresses: from text to a node and back.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "compose/template.hpp"

namespace diorama {

/// A node of a file, or a part of that node.
struct Target {
  DefId def = kNoDef;
  PartIndex part = kInstanceItself;

  explicit operator bool() const { return def != kNoDef; }
};

/// The template of a prefab or model node; null when it has none.
using TemplateOf = std::function<const Template*(DefId)>;

/// Resolves an address from a file's top level, including removed parts. On failure `why`, if given, receives
/// the cause. With `suggests` the cause may propose a similar name, which costs a search through the file's
/// keys.
Target resolveInFile(const Document& document, const TemplateOf& templateOf, std::string_view address,
                     std::string* why = nullptr, bool suggests = true);
/// Resolves an override's address, which starts at the prefab's top level or the model's root. Returns
/// kNoPart if it names nothing.
PartIndex resolvePart(const Template& source, std::string_view address, std::string* why = nullptr,
                      bool suggests = true);
/// Resolves an address written in the prefab of the inner instance at `scope`, within that instance.
/// `__root` gives `scope` itself, which may be kInstanceItself.

PartIndex resolvePartFrom(const Template& source, PartIndex scope, std::string_view address);

/// Whether `test` holds for the address up to any of its slashes. The shortest is tried first.
template <class Test>
bool anyStartOf(std::string_view address, const Test& test) {
  for (std::size_t at = address.find('/'); at != std::string_view::npos; at = address.find('/', at + 1)) {
    if (test(address.substr(0, at))) return true;
  }
  return false;
}
/// Whether a part is a cell that has no parts in this template.
bool isUnloadedCell(const Template& source, PartIndex index);
/// Whether an override's address passes through such a part.
bool leadsIntoUnloadedCell(const Template& source, std::string_view address);

/// A part's canonical address, which `resolvePart` accepts.
std::string partAddress(const Template& source, PartIndex index);
/// The canonical address, in a file, of the part that has the address `part` in one of its instances. The
/// parts of a base need no prefix, unless the file has a node with the same key.
std::string addressThrough(const Document& document, DefId instance, std::string part);
/// The last segment of a part's canonical address.
std::string_view partName(const Template& source, PartIndex index);

/// Where a node is defined. For a part of a model, `def` is kNoDef.
struct DefinitionSite {
  SourceFile* file = nullptr;
  DefId def = kNoDef;

  bool operator==(const DefinitionSite&) const = default;
};

DefinitionSite definitionSiteOf(const Template& source, PartIndex index);
/// The template of a part that is an instance, or `source` for kInstanceItself; null for any other part.
const Template* templateOfPart(const Template& source, PartIndex index);

/// The layers of a part, weakest first: the root of its prefab if it is an instance, its definition, and its
/// overrides. A model's own nodes have no definition among them.
std::vector<Layer> layersOf(const Template& source, PartIndex index);
/// Appends the layers of a node that `file` defines. `source` is its template, or null.
void addNodeLayers(std::vector<Layer>& layers, SourceFile& file, DefId def, const Template* source,
                   std::span<const RoutedOverride> routed, int up);
/// Appends the overrides that `def` in `file` has for a part of its template, `source`, and then those that
/// were routed to it.
void addOverrideLayers(std::vector<Layer>& layers, SourceFile& file, DefId def, const Template& source,
                       PartIndex index, std::span<const RoutedOverride> routed, int up);

}  // namespace diorama
