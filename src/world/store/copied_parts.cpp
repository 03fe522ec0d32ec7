#include "world/store/copied_parts.hpp"

#include <cstdint>
#include <memory>

#include "compose/prefab_library.hpp"
#include "core/memory.hpp"
#include "world/store/scene_stack.hpp"

namespace diorama {
namespace {

/// Composes the instance, and drops it again.
std::size_t bytesCopiedAt(Library& library, const NodeSite& site) {
  ComposedNode node = composeNode(library, site);
  if (!node.source) return 0;
  Instance instance(node.source);
  instance.applyOverrides(library, site, node);
  if (instance.own().empty()) return 0;
  return instance.own().size_bytes() + node.source->parts.size() * sizeof(std::uint32_t);
}

}  // namespace

Result<> checkCopiedParts(Library& library, Configuration& configuration, const Value& args) {
  const std::size_t budget = library.assets().memoryBudget();
  // Most scenes would fit even if every part were copied.
  if (configuration.nodeCount <= budget / (sizeof(Instance::OwnPart) + sizeof(std::uint32_t))) return {};
  const SharedArguments arguments =
      resolveArguments(library.expressions(), configuration.arguments->signature, args);
  std::size_t bytes = 0;
  std::unique_ptr<PlacedFile> variant;
  for (const std::shared_ptr<Configuration>& each : stackOf(library, configuration, arguments)) {
    auto level = std::make_unique<PlacedFile>(PlacedFile{.file = each->file, .configuration = each});
    level->routes = routesOf(library, *arguments, *level, variant.get());
    const Document& document = *each->file->document;
    for (const DefId def : document.nodesWith(Traits::kInstance)) {
      // The root stands for the next level, whose nodes get slots.
      if (def == document.root() || level->routes.leavesOut(document, def)) continue;
      bytes += bytesCopiedAt(library, {*each, arguments, def, level->routes.to(def)});
      Result<> room = checkMemory(bytes, budget,
                                  "copying the parts that overrides and arguments change, up to this node,",
                                  "make the changes once, in a variant of the prefab");
      if (room) continue;
      room.error().diagnostics.front().where = document.locate(def);
      return room;
    }
    variant = std::move(level);
  }
  return {};
}

}  // namespace diorama
