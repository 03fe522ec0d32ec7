// Finding a model's clips by name, and showing them.
#include <fmt/core.h>

#include <algorithm>
#include <diorama/animation.hpp>
#include <unordered_set>

#include "assets/animation/keyframes.hpp"
#include "core/text.hpp"
#include "world/frame/puppet.hpp"

namespace diorama {
namespace {

/// The model of a `model` node; null for another node, and when the file did not load.
const Model* modelOf(const WorldState& world, NodeRef node) {
  const Instance* instance = node ? world.instanceOf(node.slot) : nullptr;
  return instance != nullptr ? modelAt(instance->source(), node.part) : nullptr;
}

/// The clips that a node can show: its model's, or those of the file `from`. Null for a node with no model.
Result<SharedClips> clipsFor(WorldState& world, NodeRef node, std::string_view from) {
  const Model* const model = modelOf(world, node);
  if (model == nullptr) return SharedClips();
  if (!from.empty()) return world.library.lenders().clips(from, *model);
  return SharedClips(world.instanceOf(node.slot)->sharedSource(), &model->clips);
}

std::string whyNoClip(const World& world, NodeId node, std::string_view name, std::string_view from) {
  if (!world.alive(node)) return "the node that should show a clip is gone";
  const std::string address = quote(world.address(node));
  if (world.rootSource(node) != Source::Model) return address + " has no clips, since it is not a model node";
  const std::string holder = from.empty() ? "the model of " + address : quote(from);
  const std::vector<ClipInfo> clips = clipsOf(world, node, from);
  if (clips.empty()) return holder + " has no clips";
  constexpr std::size_t kMostListed = 8;
  std::vector<std::string_view> names;
  std::string list;
  for (const ClipInfo& clip : clips) {
    names.push_back(clip.name);
    if (names.size() <= kMostListed) list += (list.empty() ? "" : ", ") + quote(clip.name);
  }
  if (clips.size() > kMostListed) list += fmt::format(" and {} more", clips.size() - kMostListed);
  return fmt::format("{} has no clip {}, only {}{}", holder, quote(name), list, didYouMean(name, names));
}

struct FoundClip {
  SharedClips among;
  const Clip* clip = nullptr;
};

Result<FoundClip> requireClip(const World& world, NodeId model, std::string_view name,
                              std::string_view from) {
  Result<SharedClips> clips = clipsFor(world.state(), world.state().find(model), from);
  if (!clips) return fail("unknown-clip", clips.error().first().message, world.location(model));
  if (const Clip* clip = *clips ? findClip(**clips, name) : nullptr)
    return FoundClip{std::move(*clips), clip};
  return fail("unknown-clip", whyNoClip(world, model, name, from), world.location(model));
}

}  // namespace

Result<ClipInfo> clipOf(const World& world, NodeId model, std::string_view clip, std::string_view from) {
  if (modelOf(world.state(), world.state().findToRead(model)) == nullptr &&
      world.rootSource(model) == Source::Model) {
    return fail("bad-asset", fmt::format("the model of {} did not load", quote(world.address(model))),
                world.location(model));
  }
  return requireClip(world, model, clip, from).map([&](const FoundClip& found) {
    const std::string& name = found.clip->name;
    const auto index = static_cast<std::size_t>(found.clip - found.among->data());
    const bool isNamed = !name.empty() && findClip(*found.among, name) == found.clip;
    return ClipInfo{isNamed ? name : fmt::format("[{}]", index), found.clip->duration, index};
  });
}

std::vector<ClipInfo> clipsOf(const World& world, NodeId model, std::string_view from) {
  world.state().noteRead(model, Change::kRestyled | Change::kRemoved);
  const SharedClips all = clipsFor(world.state(), world.state().find(model), from).value_or(nullptr);
  if (!all) return {};
  std::vector<ClipInfo> clips;
  std::unordered_set<std::string_view> taken{""};
  clips.reserve(all->size());
  for (const Clip& clip : *all) {
    clips.push_back({taken.insert(clip.name).second ? clip.name : fmt::format("[{}]", clips.size()),
                     clip.duration, clips.size()});
  }
  return clips;
}

Result<> showClips(World& world, NodeId model, std::span<const ClipLayer> layers, WrittenValues written) {
  std::vector<ClipMoment> moments;
  for (const ClipLayer& layer : layers) {
    const Result<FoundClip> found = requireClip(world, model, layer.clip, layer.from);
    if (!found) return fail(found.error());
    moments.push_back({{found->among, found->clip}, layer.time, layer.weight, layer.joins});
  }
  const NodeRef node = world.state().find(model);
  if (modelOf(world.state(), node) != nullptr) poseModel(world.state(), node, moments, written);
  return {};
}

}  // namespace diorama
