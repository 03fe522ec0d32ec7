#include "compose/template_builder.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "compose/address/address.hpp"
#include "compose/composer.hpp"
#include "compose/far_parts.hpp"
#include "compose/parameters/binding.hpp"
#include "compose/rig.hpp"
#include "core/packed_math.hpp"

namespace diorama {

PartIndex appendPart(Template& result, PartInfo info, const Transform& local, NodeState given) {
  const PartIndex index = result.size();
  info.end = index + 1;
  result.info.push_back(info);
  result.parts.push_back({localMatrixOf(info, local), local, std::move(given)});
  Affine& matrix = result.parts.back().matrix;
  NodeState& state = result.parts.back().state;
  state.flags = state.ownFlags();
  if (info.parent != kInstanceItself) {
    const Part& parent = result.parts[info.parent];
    matrix = packedProduct(parent.matrix, matrix);
    if (isFar(parent.matrix.position())) matrix = withPosition(matrix, exactPlaceIn(result, index));
    state.flags = Flags::combine(parent.state.flags, state.flags);
  }
  result.hasFarParts = result.hasFarParts || isFar(matrix.position());
  if (state.look) {
    result.drawn.push_back(index);
    result.bounds.add(placedBounds(matrix, state.look->bounds()));
  }
  if ((state.flags & Flags::kRemoved) == 0) {
    ++result.presentNodes;
    if (state.look) ++result.presentMeshes;
  }
  if (isNotable(*state.fields)) result.notable.push_back(index);
  return index;
}

void rearrangeParts(Template& result, const std::map<PartIndex, PartIndex>& moves) {
  // By one more than the parent's index.
  std::vector<std::vector<PartIndex>> children(result.parts.size() + 1);
  for (PartIndex i = 0; i < result.size(); ++i) {
    if (!moves.contains(i)) children[result.info[i].parent + 1].push_back(i);
  }
  std::map<std::string, PartIndex> byAddress;
  for (const auto& move : moves) byAddress[partAddress(result, move.first)] = move.first;
  for (const auto& [address, part] : byAddress) {
    result.info[part].parent = moves.at(part);
    children[moves.at(part) + 1].push_back(part);
  }
  result.hasMoves = result.hasMoves || !moves.empty();

  const std::vector<PartInfo> oldInfo = std::exchange(result.info, {});
  std::vector<Part> oldParts = std::exchange(result.parts, {});
  result.drawn.clear();
  result.notable.clear();
  result.presentNodes = result.presentMeshes = 0;
  result.bounds = {};
  std::vector<PartIndex> newIndex(oldParts.size());
  const auto renumber = [&](PartIndex& index) { index = index >= 0 ? newIndex[index] : index; };
  for (std::vector<PartIndex> pending(children[0].rbegin(), children[0].rend()); !pending.empty();) {
    const PartIndex old = pending.back();
    pending.pop_back();
    PartInfo info = oldInfo[old];
    renumber(info.parent);
    newIndex[old] = appendPart(result, info, oldParts[old].local, std::move(oldParts[old].state));
    pending.insert(pending.end(), children[old + 1].rbegin(), children[old + 1].rend());
  }
  for (PartInfo& info : result.info) {
    renumber(info.home);
    renumber(info.owner);
  }
  for (Template::Entry& entry : result.entries) {
    renumber(entry.index);
    std::ranges::for_each(entry.indices, renumber);
  }
  for (auto& loop : result.loops) renumber(loop.first);
  for (auto& [part, arguments] : std::exchange(result.nestedArguments, {}))
    result.nestedArguments[newIndex[part]] = std::move(arguments);
}

void finishTemplate(Template& result) {
  findRigs(result);
  for (const PartIndex index : result.notable) {
    if (dependsOnArguments(*result.parts[index].state.fields)) result.bound.push_back(index);
    if (givesStream(*result.parts[index].state.fields)) result.cells.push_back(index);
  }
  PartId highest = 0;
  for (const PartInfo& info : result.info) highest = std::max(highest, info.id);
  result.indexOfId.expect(result.parts.size(), highest + std::size_t{1});
  for (PartIndex i = result.size() - 1; i >= 0; --i) {
    const PartInfo& info = result.info[i];
    result.indexOfId.at(info.id) = i;
    if (info.parent != kInstanceItself) {
      result.info[info.parent].end = std::max(result.info[info.parent].end, info.end);
    }
  }
}

}  // namespace diorama
