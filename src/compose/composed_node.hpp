/// One node of a file, with its prefab's root under it and the overrides that reach it over it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compose/configuration.hpp"
#include "compose/template.hpp"

namespace diorama {

/// A `parent` in an override.
struct Move {
  /// kInstanceItself for the node.
  PartIndex part = kInstanceItself;
  std::string parent;
  /// The file from which `parent` is addressed.
  const SourceFile* writer = nullptr;
};

struct ComposedNode {
  /// Scoped and computed. Their transform may be stale.
  std::shared_ptr<const Fields> fields;
  ExactTransform transform;
  Instancing instancing;
  /// Null unless it is a prefab or model node whose file loaded, closes no cycle and is within the limits.
  std::shared_ptr<const Template> source;
  /// Its own, as an instance. Null when `source` is.
  SharedArguments arguments;
  /// Weakest first. Instance::applyOverrides adds those of the parts.
  std::vector<Move> moves;
};

ComposedNode composeNode(Library& library, const NodeSite& site);
/// The same without looking at the node's prefab or model: `root` stands for what that would give it, and may
/// be null.
ComposedNode composeNodeOver(Library& library, const NodeSite& site, const Fields* root);
/// A file's composed root, as the fields that its instances start from.
std::shared_ptr<const Fields> asPrefabRoot(const ComposedNode& root);

/// The parts of a node of a file as its standard configuration has them. The node's template must exist.
Instance composedInstance(Library& library, SourceFile& file, DefId def);

}  // namespace diorama
