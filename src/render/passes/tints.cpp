#include "render/passes/tints.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <utility>

namespace diorama::render {
namespace {

/// As Tints::Group::color, in a form that has an order.
using TintKey = std::array<float, 4>;

TintKey tintKeyOf(const NodeTint& tint) {
  // This also turns NaN into 0.
  const auto share = [](float value) { return value > 0 ? std::min(value, 1.F) : 0.F; };
  const float strength = share(tint.strength);
  return {share(tint.color.x) * strength, share(tint.color.y) * strength, share(tint.color.z) * strength,
          strength};
}

}  // namespace

void Tints::findGroups(const World& world) {
  std::unordered_map<NodeId, TintKey> own;
  for (const NodeTint& tint : tints_) own[tint.node] = tintKeyOf(tint);
  std::map<TintKey, PartsBySlot> partsByTint;
  const WorldState& state = world.state();
  for (const auto& [root, key] : own) {
    if (!state.find(root) || key[3] == 0) continue;
    PartsBySlot& parts = partsByTint[key];
    for (std::vector<NodeId> pending{root}; !pending.empty();) {
      const NodeId node = pending.back();
      pending.pop_back();
      if (const NodeRef found = state.find(node); state.stateOf(found).look)
        parts[found.slot].push_back(found.part);
      for (const NodeId child : world.children(node)) {
        if (!own.contains(child)) pending.push_back(child);
      }
    }
  }
  while (groups_.size() > partsByTint.size()) groups_.pop_back();
  while (groups_.size() < partsByTint.size()) groups_.emplace_back(memoryStats_);
  auto group = groups_.begin();
  for (auto& [key, parts] : partsByTint) {
    for (auto& [slot, list] : parts) std::ranges::sort(list);
    group->color = {key[0], key[1], key[2], key[3]};
    if (!group->parts || *group->parts != parts)
      group->parts = std::make_shared<const PartsBySlot>(std::move(parts));
    ++group;
  }
}

void Tints::draw(Device& device, const Frame& frame, const Target& scratch, const Target& picture) {
  if (stamp_.renew(frame.world) || tints_ != frame.options.tints) {
    tints_ = frame.options.tints;
    findGroups(frame.nodes);
  }
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, scratch.name());
  glViewport(0, 0, frame.options.width, frame.options.height);
  const Vec4 none(0);
  glClearBufferfv(GL_COLOR, 0, &none.x);
  glEnable(GL_DEPTH_TEST);
  // A mesh must pass the test against its own depths, which may be those of another level of detail.
  glEnable(GL_POLYGON_OFFSET_FILL);
  glPolygonOffset(0.5F, frame.lens.orthographic() ? 64 : 2048);
  ListQuery query = frame.query();
  query.skippedArea = 0;
  for (Group& group : groups_) {
    query.only = group.parts;
    group.meshes.list.update(frame.world, device.tables, query, frame.options.repeatable);
    Pass pass = frame.pass(PassKind::Tint);
    pass.maskColor = group.color;
    group.meshes.draw(device, pass);
  }
  glDisable(GL_POLYGON_OFFSET_FILL);
  glDisable(GL_DEPTH_TEST);

  layer_.begin({frame.options.width, frame.options.height, {GL_RGBA8}});
  scratch.copyTo(layer_.name());
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, picture.name());
  glEnable(GL_BLEND);
  glBlendFuncSeparate(GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
  overlay_.use({layer_.texture(0)});
  overlay_.draw();
  glDisable(GL_BLEND);
}

}  // namespace diorama::render
