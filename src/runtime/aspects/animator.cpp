#include <algorithm>
#include <cmath>
#include <diorama/animator.hpp>

#include "assets/animation/keyframes.hpp"
#include "world/animation.hpp"

namespace diorama {
namespace {

/// More changes than this within one fade cut the oldest clip off.
constexpr std::size_t kMostClipsAtOnce = 4;

double withinClip(double time, const Clip& clip, bool loop) {
  if (!std::isfinite(time) || !(clip.duration > 0)) return 0;
  if (!loop) return std::clamp<double>(time, 0, clip.duration);
  return time - std::floor(time / clip.duration) * clip.duration;
}

/// A group or an instance whose first child is a model stands for that model, as after `extract` and
/// `unpack`.
NodeId animatedNode(const World& world, NodeId holder) {
  NodeId node = holder;
  while (world.source(node) == Source::Prefab || world.source(node) == Source::None) {
    const std::vector<NodeId> parts = world.children(node);
    if (parts.empty()) break;
    node = parts.front();
  }
  return world.source(node) == Source::Model ? node : holder;
}

}  // namespace

void Animator::attach(const Context& at) {
  playing_.clear();
  update(at, 0);
}

void Animator::update(const Context& at, double dt) {
  WorldState& world = at.world.state();
  const NodeId animated = animatedNode(at.world, at.node);
  const NodeRef node = world.find(animated);
  const Model* model = modelOf(world, node);
  const Clip* current = model != nullptr ? findClip(*model, clip) : nullptr;
  if (current == nullptr) {
    // A file that did not load has its own message, and may yet be mended.
    if (model == nullptr && at.world.source(animated) == Source::Model) return;
    const Diagnostic problem = requireClip(at.world, animated, clip).error().first();
    throw ScriptError(problem.message, problem.where);
  }

  if (playing_.empty() || findClip(*model, playing_.back().clip) != current) {
    const double skipped = playing_.empty() ? start : 0;
    // A time that was set together with the clip stands.
    if (time == (playing_.empty() ? 0 : playing_.back().time)) {
      time = speed < 0 ? current->duration - skipped : skipped;
    }
    if (playing_.size() == kMostClipsAtOnce) playing_.erase(playing_.begin());
    playing_.push_back({clip, 0, loop, 0});
  }
  playing_.back().time = time;
  playing_.back().loop = loop;
  playing_.front().weight = 1;

  std::array<ClipMoment, kMostClipsAtOnce> layers;
  std::size_t count = 0;
  for (Playing& one : playing_) {
    const Clip* found = findClip(*model, one.clip);
    one.weight = fade > 0 ? std::min(1.F, one.weight + static_cast<float>(dt) / fade) : 1;
    if (one.weight == 1) count = 0;
    if (found == nullptr) continue;
    one.time = withinClip(one.time + dt * speed, *found, one.loop);
    layers[count++] = {found, static_cast<float>(one.time), one.weight};
  }
  time = playing_.back().time;
  playing_.erase(playing_.begin(), playing_.end() - static_cast<std::ptrdiff_t>(count));
  poseModel(world, node, std::span(layers).first(count), WrittenValues::Replace);
}

void Animator::detach(const Context& at) {
  playing_.clear();
  time = 0;
  WorldState& world = at.world.state();
  poseModel(world, world.find(animatedNode(at.world, at.node)), {}, WrittenValues::Keep);
}

}  // namespace diorama
