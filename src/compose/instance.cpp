#include <algorithm>
#include <map>
#include <utility>

#include "compose/address/address.hpp"
#include "compose/composed_node.hpp"
#include "compose/far_parts.hpp"
#include "compose/overrides/overlay.hpp"
#include "compose/parameters/argument_scopes.hpp"
#include "compose/prefab_library.hpp"
#include "compose/rig.hpp"
#include "compose/template.hpp"
#include "core/packed_math.hpp"

namespace diorama {
namespace {

/// How many of the parts that have a formula an instance with its own arguments makes room for.
constexpr std::size_t kLikelyRebound = 16;

/// What an instance's arguments make of the fields of one of its parts.
struct ReboundPart {
  std::shared_ptr<const Fields> from;
  /// The arguments that it was computed with, each with the number of owners above the part that has them.
  std::vector<std::pair<int, const Arguments*>> asked{};
  /// Null if nothing differs.
  std::shared_ptr<const Fields> fields{};
  std::uint16_t bits = 0;
  bool changesLook = false;
  std::shared_ptr<const Look> look{};
};

ReboundPart reboundPart(Library& library, const std::shared_ptr<const Fields>& from,
                        const ChangeAbove& changeAbove) {
  ReboundPart result{from};
  std::optional<Rebound> rebound = rebind(library.expressions(), *from, [&](int up) {
    const ArgumentChange change = changeAbove(up);
    result.asked.emplace_back(up, change.now);
    return change;
  });
  if (!rebound) return result;
  result.fields = std::make_shared<Fields>(std::move(rebound->fields));
  result.bits = rebound->bits;
  result.changesLook = rebound->changesLook;
  return result;
}

}  // namespace

const Model* modelAt(const Template& source, PartIndex owner) {
  // A model's parts follow their owner, unless an override has moved them.
  const PartIndex first = source.hasMoves ? 0 : owner + 1;
  for (PartIndex i = first; i < (source.hasMoves ? source.size() : std::min(first + 1, source.size())); ++i) {
    if (source.info[i].owner == owner && source.info[i].model != nullptr) return source.info[i].model;
  }
  return nullptr;
}

Affine localMatrixOf(const PartInfo& info, const Transform& local) {
  const ModelNode* node = info.modelNode;
  return node != nullptr && node->matrix && local == node->local ? *node->matrix : toAffine(local);
}

Bounds Instance::bounds() const {
  Bounds bounds = source_->bounds;
  for (const OwnPart& own : own_) {
    if (own.part.state.look) bounds.add(placedBounds(own.part.matrix, own.part.state.look->bounds()));
  }
  return bounds;
}

bool Instance::hasFarParts() const {
  return source_->hasFarParts ||
         std::ranges::any_of(own_, [](const OwnPart& own) { return isFar(own.part.matrix.position()); });
}

void Instance::makeRoomForNumber(PartIndex index) {
  if (ownNumbers_.empty()) {
    firstNumbered_ = index;
    ownNumbers_.resize(source_->info[index].end - index);
    return;
  }
  ownNumbers_.reserve(source_->parts.size());
  ownNumbers_.insert(ownNumbers_.begin(), std::exchange(firstNumbered_, 0), 0);
  ownNumbers_.resize(source_->parts.size());
}

Part& Instance::edit(PartIndex index) {
  if (static_cast<std::size_t>(index - firstNumbered_) >= ownNumbers_.size()) makeRoomForNumber(index);
  std::uint32_t& number = ownNumbers_[index - firstNumbered_];
  if (number == 0) {
    own_.push_back({source_->parts[index], index});
    number = static_cast<std::uint32_t>(own_.size());
  }
  return own_[number - 1].part;
}

void Instance::applyOverrides(Library& library, const NodeSite& site, ComposedNode& node) {
  const std::vector<Override>& overrides = site.document().fields(site.def)->instance->overrides;
  const Fields& fields = *node.fields;
  Pending pending;
  // The material of a root that is a model is on the template's parts already.
  const Fields* const root = source_->root.get();
  if (fields.source == Source::Model && (fields.set & Fields::kMaterial) != 0 &&
      (root == nullptr || root->material != fields.material ||
       !std::ranges::equal(filesOf(*root), filesOf(fields)) ||
       !std::ranges::equal(materialsOf(*root), materialsOf(fields))))
    pending.toRepaint.push_back(kInstanceItself);
  bool givesArguments = false;
  // During a load the parts come from an arena, which takes nothing back, so growing the list is costly.
  const std::size_t rebound =
      node.arguments != source_->arguments ? std::min(source_->bound.size(), kLikelyRebound) : 0;

  const auto apply = [&](const auto& override, const auto& written, const SourceFile* writer) {
    const PartIndex index = resolvePart(*source_, override.address);
    if (index == kNoPart) return;
    const PartInfo& info = source_->info[index];
    const std::shared_ptr<const Fields> bound =
        override.fields->rare ? site.bound(library, written, info.level) : nullptr;
    const Fields& patch = bound ? *bound : *override.fields;
    const bool spreads = (patch.set & (Fields::kTransform | Fields::kSwitches)) != 0;
    if (own_.empty()) own_.reserve(overrides.size() + (spreads ? info.end - index - 1 : 0) + rebound);
    overlay(index, patch);
    if (spreads) pending.toSpread.push_back(index);
    if (changesLook(patch)) pending.toRepaint.push_back(index);
    if ((patch.set & Fields::kParent) != 0) node.moves.push_back({index, patch.rare->parent, writer});
    givesArguments = givesArguments || (patch.set & Fields::kArgs) != 0;
  };
  for (const Override& override : overrides) apply(override, override.fields, site.in.file);
  for (const RoutedOverride& override : site.routed) {
    if (!override.address.empty()) apply(override, override, override.layer.file);
  }
  if (givesArguments || node.arguments != source_->arguments) applyArguments(library, site, node, pending);
  spread(pending.toSpread);
  deformParts(*this, pending.toSpread);
  for (const PartIndex index : pending.toRepaint) repaint(library, index, fields);
}

void Instance::applyArguments(Library& library, const NodeSite& site, const ComposedNode& node,
                              Pending& pending) {
  if (own_.empty()) own_.reserve(std::min(source_->bound.size(), kLikelyRebound));
  ArgumentScopes scopes(library.expressions(), *this, node.arguments, *site.arguments);
  // Nested instances of one prefab often get the same arguments, and their parts then share one result.
  std::map<const Fields*, ReboundPart> results;
  for (const PartIndex index : source_->bound) {
    const NodeState& before = (*this)[index].state;
    ReboundPart& result = results[before.fields.get()];
    const auto stillHolds = [&](const auto& asked) {
      return scopes.above(index, asked.first).now == asked.second;
    };
    if (!result.from || !std::ranges::all_of(result.asked, stillHolds))
      result = reboundPart(library, before.fields, [&](int up) { return scopes.above(index, up); });
    if (!result.fields) continue;
    Part& part = edit(index);
    overlayTransform(part.local, result.fields->transform, result.bits);
    overlaySwitches(part.state, result.fields->on, result.bits);
    part.state.fields = result.fields;
    if (result.bits != 0) pending.toSpread.push_back(index);
    if (!result.changesLook) continue;
    if (result.fields->source != Source::Mesh || source_->info[index].modelNode != nullptr) {
      pending.toRepaint.push_back(index);
      continue;
    }
    if (!result.look) result.look = primitiveLook(library, *result.fields);
    part.state.look = result.look;
  }
}

void Instance::overlay(PartIndex index, const Fields& fields) {
  Part& part = edit(index);
  overlayTransform(part, fields.transform, fields.set);
  overlayState(part.state, fields);
}

void Instance::spread(PartIndex index) {
  for (PartIndex i = index; i < source_->info[index].end; ++i) {
    const PartInfo& info = source_->info[i];
    Part& part = edit(i);
    part.matrix = localMatrixOf(info, part.local);
    part.state.flags = part.state.ownFlags();
    if (anchors && anchors->contains(i)) {
      const Anchor& anchor = anchors->at(i);
      part.matrix = anchor.matrix * part.matrix;
      part.state.flags = Flags::combine(anchor.flags, part.state.flags);
      continue;
    }
    if (info.parent == kInstanceItself) continue;
    const Part& parent = (*this)[info.parent];
    part.matrix = packedProduct(parent.matrix, part.matrix);
    if (isFar(parent.matrix.position())) part.matrix = withPosition(part.matrix, exactPlaceIn(*this, i));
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
  // A part that was moved away is no longer in the range of its `home`.
  const bool all = whole || source_->hasMoves;
  for (PartIndex i = all ? 0 : index; i < (all ? source_->size() : source_->info[index].end); ++i) {
    if (source_->info[i].owner != model || !(*this)[i].state.look || !source_->info[i].modelNode) continue;
    chain.clear();
    for (PartIndex at = i; at != model; at = source_->info[at].home) {
      chain.push_back((*this)[at].state.fields.get());
    }
    chain.push_back(model == kInstanceItself ? &node : (*this)[model].state.fields.get());
    std::ranges::reverse(chain);
    NodeState& state = edit(i).state;
    state.look = paintedLook(library, {.mesh = state.look->mesh, .pose = state.look->pose}, chain);
  }
}

Affine Instance::localMatrix(PartIndex index) const {
  return localMatrixOf(source_->info[index], (*this)[index].local);
}

}  // namespace diorama
