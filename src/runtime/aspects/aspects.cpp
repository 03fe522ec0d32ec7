#include "runtime/aspects/aspects.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace diorama {
namespace {

/// How deep `attach` may spawn its own type, and how many such descendants may be alive.
constexpr int kMaxAttachDepth = 64;
constexpr long kMaxFamily = 10'000;

std::uint64_t typeBit(std::uint32_t type) { return std::uint64_t{1} << (type % 64); }

/// The place of a type among a node's components, as written.
std::size_t writtenPlace(const WorldState& world, NodeId node, std::string_view type) {
  const NodeRef ref = world.find(node);
  if (!ref || !world.stateOf(ref).fields->rare) return 0;
  const Value::Object& members = world.stateOf(ref).fields->rare->components.members();
  return std::ranges::find(members, type, &Value::Member::first) - members.begin();
}

}  // namespace

void Aspects::start() {
  playing_ = true;
  seenBehaviors_.reset();
  reports_.clearAll(Reports::Topic::Aspect);
}

void Aspects::stop() {
  playing_ = false;
  attachSpawns_.clear();
  touch(running_);
  for (auto aspect = running_.rbegin(); aspect != running_.rend(); ++aspect) detach(**aspect, Status::Gone);
  byComponent_.clear();
  for (List* list : {&running_, &updating_, &pending_, &spare_}) list->clear();
  updatedTypes_.clear();
  ++runningVersion_;
  storage_ = {};
}

Aspects::Aspect*& Aspects::aspectOf(const ComponentRef& component) {
  if (component.type >= byComponent_.size()) byComponent_.resize(component.type + 1);
  List& ofType = byComponent_[component.type];
  if (component.number >= ofType.size())
    ofType.resize(std::max<std::size_t>(2 * ofType.size(), component.number + 1));
  return ofType[component.number];
}

void Aspects::added(const ComponentRef& component) {
  if (!playing_) return;
  const auto& behavior = behaviors_.of(&componentTypeOf(state_, component.type));
  if (!behavior || !behavior->isAspect() || aspectOf(component) != nullptr) return;
  Aspect* aspect = spare_.empty() ? &storage_.append() : spare_.back();
  if (!spare_.empty()) spare_.pop_back();
  *aspect = {component, Status::New, mayHoldNodes(state_, component.type), ++lastSerial_, behavior};
  if (current_ != nullptr) inherit(*aspect, *current_);
  aspectOf(component) = aspect;
  pending_.push_back(aspect);
}

void Aspects::removing(const ComponentRef& component) {
  Aspect* aspect = std::exchange(aspectOf(component), nullptr);
  if (aspect == nullptr) return;
  someGone_ = true;
  detach(*aspect, Status::Gone);
}

void Aspects::halt(Aspect& aspect, std::string_view what, const ScriptError& failure) {
  if (aspect.status != Status::Gone) aspect.status = Status::Stopped;
  const Behavior& behavior = *aspect.behavior;
  reports_.set(
      {Reports::Topic::Aspect, behavior.name, aspect.component.node},
      scriptProblem(world_, aspect.component.node, behavior.name, what, failure, behavior.hooks.where));
}

void Aspects::attach(Aspect& aspect) {
  aspect.status = Status::Attached;
  const auto& hook = aspect.behavior->hooks.attach;
  if (!hook) return;
  const ChangeCursor before = state_.log.cursorAtEnd();
  call(aspect, [] { return "stopped in attach"; }, std::cref(hook));
  attachSpawns_.noteAttach(aspect.component.node, aspect.behavior, before);
}

void Aspects::detach(Aspect& aspect, Status next) {
  if (std::exchange(aspect.status, next) != Status::Attached) return;
  if (const auto& hook = aspect.behavior->hooks.detach)
    call(aspect, [] { return "stopped in detach"; }, std::cref(hook));
}

void Aspects::inherit(Aspect& child, Aspect& maker) {
  if (!maker.descent) maker.descent = std::make_unique<SpawnAncestry>();
  const std::uint64_t types = maker.descent->types | typeBit(maker.behavior->type);
  if ((types & typeBit(child.behavior->type)) != 0 && !maker.descent->family) {
    maker.descent->family = std::make_shared<SpawnChain>();
  }
  child.descent = std::make_unique<SpawnAncestry>(SpawnAncestry{types, maker.descent->family});
}

bool Aspects::runsAway(Aspect& aspect, int depth) {
  if (!aspect.descent || !aspect.descent->family) return false;
  const std::shared_ptr<SpawnChain>& family = aspect.descent->family;
  if (family->stopped) return true;
  if ((aspect.descent->types & typeBit(aspect.behavior->type)) == 0) return false;
  if (depth <= kMaxAttachDepth && family.use_count() <= kMaxFamily) return false;
  family->stopped = true;
  for (Aspect& other : storage_) {
    if (other.status != Status::Gone && other.descent && other.descent->family == family) {
      other.status = Status::Stopped;
    }
  }
  halt(aspect, "stopped",
       ScriptError(fmt::format("it spawns itself without end (more than {} deep at once, or {} alive); "
                               "give it a condition on which to stop",
                               kMaxAttachDepth, kMaxFamily)));
  return true;
}

void Aspects::catchUp() {
  if (!playing_) return;
  if (seenBehaviors_ != behaviors_.version) adoptNewHooks();
  followActivity();
  if (pending_.empty() && !someGone_ && !orderInDoubt_) return;
  List admitted;
  const std::uint64_t structure = state_.structureVersion;
  attachPending(0, admitted);
  // Unless a hook changed the world's structure, they are one batch and still in its order.
  if (structure != state_.structureVersion) sort(admitted);
  admit(std::move(admitted));
}

void Aspects::adoptNewHooks() {
  seenBehaviors_ = behaviors_.version;
  flushComponents(state_);

  for (const List& list : {running_, pending_}) {
    for (const Aspect* aspect : list) {
      if (aspect->status == Status::Gone) continue;
      if (behaviors_.of(&componentTypeOf(state_, aspect->behavior->type)) != aspect->behavior)
        removing(aspect->component);
    }
  }
  for (std::uint32_t type = 0; type < componentTypeCount(state_); ++type) {
    if (!behaviors_.of(&componentTypeOf(state_, type))) continue;
    for (const ComponentRef& component : componentsOfType(state_, type)) added(component);
  }
}

void Aspects::followActivity() {
  const ChangeRuns changes = state_.log.read(cursor_);
  if (std::exchange(seenStructure_, state_.structureVersion) == state_.structureVersion) return;
  if (running_.empty()) return;
  List affected = changes.everything ? running_ : List();
  orderInDoubt_ |= changes.everything;
  const std::function<void(const ComponentRef&)> note = [&](const ComponentRef& component) {
    if (Aspect* aspect = aspectOf(component)) affected.push_back(aspect);
  };
  changes.forEach(Change::kRestyled | Change::kHierarchy, [&](const Change& change) {
    orderInDoubt_ |= (change.kinds & Change::kHierarchy) != 0;
    if (state_.find(change.node)) forEachComponentIn(state_, change.node.slot, note);
  });
  const auto outOfStep = [&](const Aspect* aspect) {
    return aspect->status == (world_.active(aspect->component.node) ? Status::Inactive : Status::Attached);
  };
  std::erase_if(affected, std::not_fn(outOfStep));
  sort(affected);
  touch(affected);
  for (Aspect* aspect : affected) {
    if (!outOfStep(aspect)) continue;
    aspect->status == Status::Attached ? detach(*aspect, Status::Inactive) : attach(*aspect);
  }
}

/// What an `attach` spawns is attached next, so that one which never ends is met at once.
void Aspects::attachPending(int depth, List& admitted) {
  List batch = std::exchange(pending_, {});
  sort(batch);
  touch(batch);
  for (Aspect* aspect : batch) {
    admitted.push_back(aspect);
    if (aspect->status != Status::New) continue;
    aspect->status = Status::Inactive;
    if (runsAway(*aspect, depth)) {
      aspect->status = Status::Stopped;
    } else if (world_.active(aspect->component.node)) {
      attach(*aspect);
    }
    if (!pending_.empty()) attachPending(depth + 1, admitted);
  }
}

void Aspects::admit(List admitted) {
  const auto recycle = [&](Aspect* aspect) {
    if (aspect->status != Status::Gone) return false;
    *aspect = {{}, Status::Gone};
    spare_.push_back(aspect);
    return true;
  };
  if (std::exchange(someGone_, false)) std::erase_if(running_, recycle);
  std::erase_if(admitted, recycle);
  if (std::exchange(orderInDoubt_, false)) sort(running_);
  const auto comesFirst = [&](const Aspect* a, const Aspect* b) { return before(*a, *b); };
  List merged;
  merged.reserve(running_.size() + admitted.size());
  auto rest = running_.begin();
  for (Aspect* aspect : admitted) {
    const auto place = std::upper_bound(rest, running_.end(), aspect, comesFirst);
    merged.insert(merged.end(), std::exchange(rest, place), place);
    merged.push_back(aspect);
  }
  merged.insert(merged.end(), rest, running_.end());
  running_ = std::move(merged);
  ++runningVersion_;

  updatedTypes_.clear();
  updating_.clear();
  const Behavior* last = nullptr;
  for (Aspect* aspect : running_) {
    if (!aspect->behavior->hooks.update) continue;
    updating_.push_back(aspect);
    if (std::exchange(last, aspect->behavior.get()) != aspect->behavior.get() &&
        std::ranges::count(updatedTypes_, last->type) == 0)
      updatedTypes_.push_back(last->type);
  }
}

bool Aspects::before(const Aspect& a, const Aspect& b) const {
  const Behavior& first = *a.behavior;
  const Behavior& second = *b.behavior;
  if (first.hooks.order != second.hooks.order) return first.hooks.order < second.hooks.order;
  if (a.component.node != b.component.node) return world_.precedes(a.component.node, b.component.node);
  return std::pair(writtenPlace(state_, a.component.node, first.name), first.type) <
         std::pair(writtenPlace(state_, b.component.node, second.name), second.type);
}

void Aspects::sort(List& list) const {
  // Nodes that are gone have no place in the order.
  const auto end = std::stable_partition(list.begin(), list.end(),
                                         [](const Aspect* aspect) { return aspect->status != Status::Gone; });
  const auto comesFirst = [&](const Aspect* a, const Aspect* b) { return before(*a, *b); };
  if (!std::is_sorted(list.begin(), end, comesFirst)) std::stable_sort(list.begin(), end, comesFirst);
}

/// Hooks write to their components unseen, so the world is told beforehand.
void Aspects::touch(const List& list) {
  std::vector<bool> touched(componentTypeCount(state_));
  for (const Aspect* aspect : list) {
    const std::uint32_t type = aspect->behavior->type;
    if (!touched[type]) touchComponents(state_, type);
    touched[type] = true;
  }
}

void Aspects::update(double dt) {
  for (const std::uint32_t type : updatedTypes_) touchComponents(state_, type);
  for (Aspect* aspect : updating_) {
    if (seenStructure_ != state_.structureVersion) followActivity();
    const auto& hook = aspect->behavior->hooks.update;
    if (aspect->status != Status::Attached) continue;
    call(
        *aspect, [] { return "stopped in update"; },
        [&](const Context& at, void* data) { hook(at, data, dt); });
  }
}

}  // namespace diorama
