#include <algorithm>
#include <array>
#include <cmath>
#include <diorama/animation.hpp>
#include <diorama/animator.hpp>
#include <diorama/world.hpp>

namespace diorama {
namespace {

/// More changes than this within one fade cut the oldest clip off.
constexpr std::size_t kMostClipsAtOnce = 4;

double withinClip(double time, const ClipInfo& clip, bool loop) {
  if (!std::isfinite(time) || !(clip.duration > 0)) return 0;
  if (!loop) return std::clamp<double>(time, 0, clip.duration);
  return time - std::floor(time / clip.duration) * clip.duration;
}

/// A group or an instance whose first child is a model stands for that model, as after `extract` and
/// `unpack`.
NodeId animatedNode(const World& world, NodeId holder) {
  NodeId node = holder;
  while (world.rootSource(node) == Source::Prefab || world.rootSource(node) == Source::None) {
    const std::vector<NodeId> parts = world.children(node);
    if (parts.empty()) break;
    node = parts.front();
  }
  return world.rootSource(node) == Source::Model ? node : holder;
}

}  // namespace

void Animator::attach(const Context& at) {
  playing_.clear();
  update(at, 0);
}

void Animator::update(const Context& at, double dt) {
  const NodeId animated = animatedNode(at.world, at.node);
  const Result<ClipInfo> current = clipOf(at.world, animated, clip);
  if (!current) {
    const Diagnostic& problem = current.error().first();
    // A file that did not load has its own message, and may yet be mended.
    if (problem.code == "bad-asset") return;
    throw ScriptError(problem.message, problem.where);
  }

  const auto isCurrent = [&](const std::string& name) {
    return name == clip || clipOf(at.world, animated, name).map([](const ClipInfo& info) {
      return info.index;
    }) == current->index;
  };
  if (playing_.empty() || !isCurrent(playing_.back().clip)) {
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

  std::array<ClipLayer, kMostClipsAtOnce> layers;
  std::size_t count = 0;
  for (Playing& one : playing_) {
    const Result<ClipInfo> found = clipOf(at.world, animated, one.clip);
    one.weight = fade > 0 ? std::min(1.F, one.weight + static_cast<float>(dt) / fade) : 1;
    if (one.weight == 1) count = 0;
    if (!found) continue;
    one.time = withinClip(one.time + dt * speed, *found, one.loop);
    layers[count++] = {one.clip, static_cast<float>(one.time), one.weight};
  }
  time = playing_.back().time;
  (void)showClips(at.world, animated, std::span(layers).first(count), WrittenValues::Replace);
  playing_.erase(playing_.begin(), playing_.end() - static_cast<std::ptrdiff_t>(count));
}

void Animator::detach(const Context& at) {
  playing_.clear();
  time = 0;
  (void)showClips(at.world, animatedNode(at.world, at.node), {});
}

}  // namespace diorama
