#include <algorithm>
#include <cmath>
#include <diorama/animation.hpp>
#include <diorama/animator.hpp>
#include <diorama/world.hpp>

#include "runtime/built_in/built_in.hpp"

namespace diorama {
namespace {

/// More changes than this within one fade cut the oldest clip off.
constexpr std::size_t kMostClipsAtOnce = 4;

double withinClip(double time, float duration, bool loop) {
  if (!std::isfinite(time) || !(duration > 0)) return 0;
  if (!loop) return std::clamp<double>(time, 0, duration);
  return time - std::floor(time / duration) * duration;
}

/// Clips that play together, each under the one name that ClipInfo gives it.
struct ClipGroup {
  std::vector<std::string> names;
  /// That of the longest.
  float duration = 0;
};

/// A clip that is itself called "*" keeps that name.
Result<ClipGroup> findClips(const World& world, NodeId model, std::span<const std::string> names,
                            std::string_view from) {
  ClipGroup group;
  const auto add = [&](ClipInfo&& clip) {
    group.duration = std::max(group.duration, clip.duration);
    group.names.push_back(std::move(clip.name));
  };
  for (const std::string& name : names) {
    std::vector<ClipInfo> all = name == "*" ? clipsOf(world, model, from) : std::vector<ClipInfo>();
    if (!all.empty() && std::ranges::count(all, name, &ClipInfo::name) == 0) {
      for (ClipInfo& clip : all) add(std::move(clip));
    } else if (Result<> found = clipOf(world, model, name, from).map(add); !found) {
      return fail(std::move(found.error()));
    }
  }
  return group;
}

/// Whether the file that gives the node's Animator its `from` is too old for that field.
bool isFromUnknown(const World& world, NodeId node) {
  const std::vector<Assignment> places = world.why(node, "components.Animator.from");
  return !places.empty() && places[0].version < animatorFromField().version;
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

FieldInfo animatorClipField() {
  FieldInfo field = detail::describeMember("clip", &Animator::clip, {});
  field.takesList = true;
  field.get = [](const void* component) {
    const auto& self = *static_cast<const Animator*>(component);
    return self.clip.empty() && !self.clips.empty()
               ? Value(Value::Array(self.clips.begin(), self.clips.end()))
               : Value(self.clip);
  };
  field.set = [](void* component, const Value& value) {
    auto& self = *static_cast<Animator*>(component);
    self.clip = value.asString();
    self.clips = detail::fromValue<std::vector<std::string>>(value, {});
  };
  return field;
}

FieldInfo animatorFromField() {
  FieldInfo field = detail::describeMember("from", &Animator::from, {});
  field.version = 2;
  return field;
}

void Animator::attach(const Context& at) {
  playing_.clear();
  ignoredFrom_.clear();
  update(at, 0);
}

void Animator::update(const Context& at, double dt) {
  const NodeId animated = animatedNode(at.world, at.node);
  const bool isNewLender = !from.path.empty() && from.path != ignoredFrom_ &&
                           (playing_.empty() || playing_.back().from != from.path);
  if (isNewLender && isFromUnknown(at.world, at.node)) ignoredFrom_ = from.path;
  const std::string_view lender = from.path == ignoredFrom_ ? std::string_view() : from.path;
  const Result<ClipGroup> current =
      findClips(at.world, animated,
                clip.empty() && !clips.empty() ? std::span<const std::string>(clips)
                                               : std::span<const std::string>(&clip, 1),
                lender);
  if (!current) {
    const Diagnostic& problem = current.error().first();
    // A file that did not load has its own message, and may yet be mended.
    if (problem.code == "bad-asset") return;
    throw ScriptError(problem.message, problem.where);
  }

  if (playing_.empty() || playing_.back().clips != current->names || playing_.back().from != lender) {
    const double skipped = playing_.empty() ? start : 0;
    // A time that was set together with the clip stands.
    if (time == (playing_.empty() ? 0 : playing_.back().time)) {
      time = speed < 0 ? current->duration - skipped : skipped;
    }
    if (playing_.size() == kMostClipsAtOnce) playing_.erase(playing_.begin());
    playing_.push_back({current->names, std::string(lender), 0, loop, 0});
  }
  const double end = speed < 0 ? 0 : current->duration;
  const bool wasAtEnd = time == end;
  playing_.back().time = time;
  playing_.back().loop = loop;
  playing_.front().weight = 1;

  std::vector<ClipLayer> layers;
  std::size_t count = 0;
  for (Playing& one : playing_) {
    one.weight = fade > 0 ? std::min(1.F, one.weight + static_cast<float>(dt) / fade) : 1;
    if (one.weight == 1) {
      layers.clear();
      count = 0;
    }
    const Result<float> duration =
        &one == &playing_.back()
            ? current->duration
            : findClips(at.world, animated, one.clips, one.from).map([](const ClipGroup& group) {
                return group.duration;
              });
    if (!duration) continue;
    one.time = withinClip(one.time + dt * speed, *duration, one.loop);
    for (const std::string& name : one.clips)
      layers.push_back({name, static_cast<float>(one.time), one.weight, &name != one.clips.data(), one.from});
    ++count;
  }
  time = playing_.back().time;
  if (!loop && !wasAtEnd && time == end)
    at.game.send(at.node, "finished", Value::Object{{"clip", current->names.front()}});
  (void)showClips(at.world, animated, layers, WrittenValues::Replace);
  playing_.erase(playing_.begin(), playing_.end() - static_cast<std::ptrdiff_t>(count));
}

void Animator::detach(const Context& at) {
  playing_.clear();
  time = 0;
  (void)showClips(at.world, animatedNode(at.world, at.node), {});
}

}  // namespace diorama
