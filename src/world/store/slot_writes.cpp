// Where a slot keeps the fields that code has written to it and to its parts.
#include "compose/address/address.hpp"
#include "compose/overrides/overlay.hpp"
#include "world/store/cell_slots.hpp"
#include "world/store/slots.hpp"

namespace diorama {

Value runTimeWrites(const WorldState& world, SlotIndex slot, PartId part) {
  if (part != 0) {
    const SlotExtra* extra = world.slots.extra(slot);
    return extra != nullptr && extra->partWrites.contains(part) ? extra->partWrites.at(part) : Value();
  }
  const SlotContent& content = world.slots.content(slot);
  Value writes = content.writes ? *content.writes : Value();
  if (content.componentWrites) writes.set("components", *content.componentWrites);
  return writes;
}

void storeRunTimeWrites(WorldState& world, SlotIndex slot, PartId part, Value writes) {
  if (part != 0) {
    std::map<PartId, Value>& partWrites = world.slots.makeExtra(slot).partWrites;
    partWrites[part] = std::move(writes);
    if (partWrites[part].isNull()) partWrites.erase(part);
    return;
  }
  SlotContent& content = world.slots.ownContent(slot);
  Value* components = writes.find("components");
  content.componentWrites = components != nullptr ? std::make_shared<Value>(std::move(*components)) : nullptr;
  writes.erase("components");
  content.writes = writes.size() > 0 ? std::make_unique<Value>(std::move(writes)) : nullptr;
}

Value& editRunTimeWrites(WorldState& world, NodeRef node) {
  if (node.isPart()) return world.slots.makeExtra(node.slot).partWrites[world.slots.id(node).part];
  std::unique_ptr<Value>& writes = world.slots.ownContent(node.slot).writes;
  if (!writes) writes = std::make_unique<Value>();
  return *writes;
}

bool hasRunTimeWrites(const WorldState& world, SlotIndex slot) {
  const SlotContent& content = world.slots.content(slot);
  const SlotExtra* extra = world.slots.extra(slot);
  return content.writes || content.componentWrites || (extra != nullptr && !extra->partWrites.empty());
}

std::vector<RoutedOverride> overridesInForce(const WorldState& world, SlotIndex index, const NodeSite& site) {
  std::vector<RoutedOverride> overrides(site.routed.begin(), site.routed.end());
  const auto add = [&](const Value& args, const auto& address) {
    if (args.size() == 0) return;
    const Fields written{.set = Fields::kArgs,
                         .rare = std::make_shared<RareFields>(RareFields{.args = args})};
    overrides.push_back({address(), std::make_shared<Fields>(scopedWrite(written))});
  };
  appendCellLoads(world, index, overrides);
  const SlotContent& content = world.slots.content(index);
  if (content.writes) add((*content.writes)["args"], [] { return std::string(); });
  const SlotExtra* extra = world.slots.extra(index);
  if (extra == nullptr) return overrides;
  for (const auto& [part, write] : extra->partWrites) {
    const PartIndex at = world.partIndex(index, part);
    if (at >= 0) add(write["args"], [&] { return partAddress(content.instance->source(), at); });
  }
  return overrides;
}

Fields scopedWrite(Fields write) {
  return write.rare ? *scopeFields(std::make_shared<Fields>(std::move(write)), "", 1) : write;
}

}  // namespace diorama
