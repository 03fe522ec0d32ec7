#include "building/own_work.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "stage/side_effects.hpp"

namespace diorama::editor {

bool holdsOwnWork(const Stage& stage, NodeId instance) {
  constexpr std::array<std::string_view, 9> kPlacing{"prefab",      "model",    "make",  "args", "position",
                                                     "eulerAngles", "rotation", "scale", "was"};
  if (!choiceEntriesWithin(stage, {instance}).isEmpty()) return true;
  const World& world = stage.world();
  // In a layer, the instance may be defined by the base and changed by either file.
  const std::string home = world.location(instance).file;
  const std::string edited = stage.path();
  const auto isOwn = [&](const Assignment& place) {
    return place.where.file == home || place.where.file == edited;
  };
  bool found = false;
  world.forEach(
      [&](NodeId node) {
        if (found || world.origin(node) == Origin::Generated) return;
        found = node.instance() != instance ||
                std::ranges::any_of(stage.scene().removedParts(node), &RemovedPart::removedHere);
        const Value definition = world.definition(node);
        for (const auto& field : definition.members()) {
          if (found || (node == instance && std::ranges::count(kPlacing, field.first) > 0)) continue;
          found = std::ranges::any_of(world.why(node, field.first), isOwn);
        }
      },
      instance);
  return found;
}

}  // namespace diorama::editor
