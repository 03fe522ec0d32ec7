/// Overrides that are addressed from a file's top level, sorted by the node of that file that each reaches.
///
/// They come from the file's chosen variants, from a layer over it, or from an outer file that swaps a part
/// or gives it arguments. Routing needs no template, so it can decide which templates there are.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compose/layer.hpp"
#include "compose/parameters/signature.hpp"

namespace diorama {

class Library;

struct RoutedOverride {
  /// The rest of the address, inside the node's prefab or model; "" for the node itself.
  std::string address;
  /// As written, if `layer` has a file. If not they are scoped already, and hold nothing to compute.
  std::shared_ptr<const Fields> fields;
  Layer layer;
  /// For an override with no file: the file that it swaps in, if any.
  SourceFile* swapped = nullptr;
  /// For an override with no file: whether it says that the cell at its address is loaded.
  bool loads = false;
};

struct Routes {
  /// Weakest first. Those for `__root` are under `rootNodeOf` the file.
  std::unordered_map<DefId, std::vector<RoutedOverride>> byNode;
  /// The nodes that the chosen variants add, in the order of the text.
  std::vector<DefId> additions;

  std::span<const RoutedOverride> to(DefId def) const {
    const auto found = byNode.empty() ? byNode.end() : byNode.find(def);
    return found != byNode.end() ? std::span(found->second) : std::span<const RoutedOverride>();
  }
  /// Whether the node is, or is below, one that a choice which is not in force adds.
  bool leavesOut(const Document& document, DefId def) const;
};

/// The file's root. One that writes none has the empty fields of kFileDef.
inline DefId rootNodeOf(const Document& document) {
  return document.root() != kNoDef ? document.root() : kFileDef;
}

/// Whether an argument chooses this choice, by its name or by one that it has in a base.
bool isChosen(const VariantSet& set, const VariantChoice& choice, const Arguments& arguments);

class Router {
 public:
  /// `base` is the file that the root's `prefab` or `model` leads to, or null.
  Router(Library& library, SourceFile& file, const SourceFile* base)
      : library_(library), file_(file), base_(base) {}

  struct Route {
    /// kNoDef if the address names nothing in the file.
    DefId def = kNoDef;
    std::string_view rest;
  };
  Route routeOf(std::string_view address) const;

  /// Adds an override whose address starts at the file's top level, after those that are there.
  void add(Routes& routes, RoutedOverride override) const;
  /// Adds the overrides of the choices that are in force, and lists the nodes that they add.
  void addChoices(Routes& routes, const Arguments& arguments) const;

 private:
  Library& library_;
  SourceFile& file_;
  const SourceFile* base_;
};

}  // namespace diorama
