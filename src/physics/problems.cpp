#include "physics/problems.hpp"

#include <fmt/core.h>

namespace diorama::physics {

void Problems::report(NodeId node, std::string_view topic, std::string_view field, const std::string& message,
                      Severity severity, std::string_view code) {
  // A prefab's mistake is in each of its instances, and finding its place is slow.
  constexpr std::size_t kMaxProblems = 200;
  if (standing_.size() >= kMaxProblems && !standing_.contains({node, topic})) return;
  const World& world = game_.world();
  const std::vector<Assignment> places = world.why(node, field);
  standing_.emplace(node, topic);
  game_.report(
      topic, node,
      Diagnostic{severity, std::string(code), places.empty() ? world.location(node) : places.front().where,
                 fmt::format("{} on {}: {}", topic.substr(0, topic.find(' ')),
                             Value(world.address(node)).text(), message)});
}

void Problems::clear(NodeId node, std::string_view topic) {
  if (standing_.erase({node, topic}) > 0) game_.report(topic, node, std::nullopt);
}

void Problems::clearRemoved() {
  if (game_.mode() == Mode::Play) return;
  for (const auto& [node, topic] : std::set(standing_)) {
    if (!game_.world().alive(node)) clear(node, topic);
  }
}

void Problems::clearAll() {
  if (game_.mode() == Mode::Play) return;
  for (const auto& [node, topic] : std::set(standing_)) clear(node, topic);
}

}  // namespace diorama::physics
