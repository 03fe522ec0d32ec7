#include "edit/merge/cell_values.hpp"

#include <ranges>

#include "edit/definitions.hpp"

namespace diorama::merging {

std::string addressBelow(const std::string& address, std::string_view part) {
  return part.empty() ? address : address + "/" + std::string(part);
}

Value CellValues::seenFromScene(const Document& file, DefId def, const std::string& prefix) const {
  Value value = file.value(def);
  if (&file == &scene_) return value;
  visitMentions(value, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    text = kind == Mention::Ref ? prefix + text : rebased(text, file.path(), addresses_.path());
  });
  return value;
}

PartValues CellValues::of(const NodeInCell& node) {
  PartValues values =
      valuesByPart(addresses_, *node.file().fields(node.def),
                   seenFromScene(node.file(), node.def, node.route->prefix), node.file().path());
  const auto layOver = [&](const CellRoute::Step& /*cell*/, const std::string& part,
                           const PartOverride& over) {
    mergeOverride(values.try_emplace(part, Value::Object{}).first->second, over.fields);
  };
  forEachOverrideOf(node, layOver);
  return values;
}

PartOverrides CellValues::ownOverrides(const NodeInCell& node) const {
  return overridesByPart(addresses_, *node.file().fields(node.def), node.file().value(node.def),
                         node.file().path());
}

const PartOverrides& CellValues::overridesOn(const CellRoute::Step& cell) {
  const auto [known, isNew] = overrides_.try_emplace({cell.holder, cell.cell});
  const Document& holder = *cell.holder;
  if (isNew) {
    known->second =
        overridesByPart(addresses_, *holder.fields(cell.cell), seenFromScene(holder, cell.cell, cell.prefix),
                        &holder == &scene_ ? addresses_.path() : holder.path());
  }
  return known->second;
}

void CellValues::forEachOverrideOf(const NodeInCell& node, const Visitor& visit) {
  std::string address(node.file()[node.def].key);
  for (const CellRoute::Step& step : node.route->steps | std::views::reverse) {
    const PartOverrides& all = overridesOn(step);
    for (auto [at, end] = all.equal_range(address); at != end; ++at) visit(step, "", at->second);
    const std::string start = address + "/";
    for (auto at = all.lower_bound(start); at != all.end() && at->first.starts_with(start); ++at)
      visit(step, at->first.substr(start.size()), at->second);
    address = addressBelow(std::string((*step.holder)[step.cell].key), address);
  }
}

}  // namespace diorama::merging
