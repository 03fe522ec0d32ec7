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
PartIndex resolvePartFrom(const Template& source, PartIndex scope, std::string_view address);

/// A part's canonical address, which `resolvePart` accepts.
std::string partAddress(const Template& source, PartIndex index);
/// The last segment of a part's canonical address.
std::string_view partName(const Template& source, PartIndex index);

/// One place that gives a node fields: its definition, or an override.
struct Layer {
  const SourceFile* file = nullptr;
  DefId def = kNoDef;
  /// The index of the override in `def`; -1 for the definition.
  int override = -1;
};

/// The layers of a part, innermost first. A model's own nodes have no definition among them.
std::vector<Layer> layersOf(const Template& source, PartIndex index);
/// Appends the overrides that `def` in `file` has for a part of its template, `source`.
void addOverrideLayers(std::vector<Layer>& layers, const SourceFile& file, DefId def, const Template& source,
                       PartIndex index);

}  // namespace diorama
