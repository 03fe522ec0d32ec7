/// The files as composition has loaded them, as a tree for AddressResolver.
#pragma once

#include "compose/address/address_resolver.hpp"
#include "compose/prefab_library.hpp"

namespace diorama {

struct TemplateTree {
  using Source = Template;
  static constexpr bool kGuessesParts = false;

  static const Template* templateOf(const Template* source) { return source; }
  static const Document* documentOf(const Template& source) {
    return source.model ? nullptr : source.file->document.get();
  }
  static const Template* sourceOf(const Template& source, DefId def) {
    return def < source.entries.size() ? source.entries[def].source.get() : nullptr;
  }
  static PartIndex modelPart(const Template& source, AddressSegments segments, std::string* why,
                             bool suggests);
  static PartIndex partAt(const Template& source, Target target, std::string* why);
};

}  // namespace diorama
