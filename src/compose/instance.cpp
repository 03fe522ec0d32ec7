#include <algorithm>

#include "compose/address/address.hpp"
#include "compose/overrides/overlay.hpp"
#include "compose/prefab_library.hpp"
#include "compose/rig.hpp"
#include "compose/template.hpp"

namespace diorama {

Affine localMatrixOf(const PartInfo& info, const Transform& local) {
  const ModelNode* node = info.modelNode;
  return node != nullptr && node->matrix && local == node->local ? *node->matrix : toAffine(local);
}

Bounds Instance::bounds() const {
  Bounds bounds = source_->bounds;
  for (const OwnPart& own : own_) {
    if (own.part.state.look) bounds.add(own.part.matrix * own.part.state.look->bounds());
  }
  return bounds;
}

Part& Instance::edit(PartIndex index) {
  if (ownNumbers_.empty()) ownNumbers_.resize(source_->parts.size());
  if (ownNumbers_[index] == 0) {
    own_.push_back({source_->parts[index], index});
    ownNumbers_[index] = static_cast<std::uint32_t>(own_.size());
  }
  return own_[ownNumbers_[index] - 1].part;
}

void Instance::applyOverrides(Library& library, const SourceFile& file, const Fields& node) {
  const std::vector<Override>& overrides = node.instance->overrides;
  std::vector<PartIndex> toSpread;
  std::vector<PartIndex> toRepaint;
  if (source_->model && (node.set & Fields::kMaterial) != 0) toRepaint.push_back(kInstanceItself);
  for (const Override& override : overrides) {
    const PartIndex index = resolvePart(*source_, override.address);
    if (index == kNoPart) continue;
    const PartInfo& info = source_->info[index];
    const bool spreads = (override.fields->set & (Fields::kTransform | Fields::kSwitches)) != 0;
    if (own_.empty()) own_.reserve(std::max<std::size_t>(overrides.size(), spreads ? info.end - index : 1));
    overlay(index, *scopeFields(override.fields, file.document->path(), info.level + 1));
    if (spreads) toSpread.push_back(index);
    if (changesLook(*override.fields)) toRepaint.push_back(index);
  }
  spread(toSpread);
  deformParts(*this, toSpread);
  for (const PartIndex index : toRepaint) repaint(library, index, node);
}

void Instance::overlay(PartIndex index, const Fields& fields) {
  Part& part = edit(index);
  overlayTransform(part.local, fields.transform, fields.set);
  overlayState(part.state, fields);
}

void Instance::spread(PartIndex index) {
  for (PartIndex i = index; i < source_->info[index].end; ++i) {
    const PartInfo& info = source_->info[i];
    Part& part = edit(i);
    part.matrix = localMatrixOf(info, part.local);
    part.state.flags = part.state.ownFlags();
    if (info.parent == kInstanceItself) continue;
    const Part& parent = (*this)[info.parent];
    part.matrix = parent.matrix * part.matrix;
    part.state.flags = Flags::combine(parent.state.flags, part.state.flags);
  }
}

void Instance::spread(std::vector<PartIndex>& indices) {
  std::ranges::sort(indices);
  PartIndex covered = 0;
  std::erase_if(indices, [&](PartIndex index) {
    if (index < covered) return true;
    covered = source_->info[index].end;
    return false;
  });
  for (const PartIndex index : indices) spread(index);
}

void Instance::repaint(Library& library, PartIndex index, const Fields& node) {
  const bool whole = index == kInstanceItself;
  const Source source = whole ? node.source : (*this)[index].state.fields->source;
  const bool inModel = !whole && source_->info[index].modelNode != nullptr;
  if (!inModel && source == Source::Mesh) {
    NodeState& state = edit(index).state;
    state.look = primitiveLook(library, *state.fields);
  }
  if (!inModel && source != Source::Model) return;

  const PartIndex model = inModel ? source_->info[index].owner : index;
  std::vector<const Fields*> chain;
  for (PartIndex i = whole ? 0 : index; i < (whole ? source_->size() : source_->info[index].end); ++i) {
    if (source_->info[i].owner != model || !(*this)[i].state.look || !source_->info[i].modelNode) continue;
    chain.clear();
    for (PartIndex at = i; at != model; at = source_->info[at].parent) {
      chain.push_back((*this)[at].state.fields.get());
    }
    Paint paint;
    paint.lay(library, model == kInstanceItself ? node : *(*this)[model].state.fields);
    std::for_each(chain.rbegin(), chain.rend(), [&](const Fields* fields) { paint.lay(library, *fields); });
    NodeState& state = edit(i).state;
    state.look = makeLook(library, state.look->mesh, Vec3(1), paint);
  }
}

Affine Instance::localMatrix(PartIndex index) const {
  return localMatrixOf(source_->info[index], (*this)[index].local);
}

}  // namespace diorama
