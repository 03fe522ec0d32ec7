#include "runtime/aspects.hpp"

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
  state_.savingSpawned = [this](NodeId node) { attachSpawns_.noteSave(node); };
  reports_.clearAll(Reports::Topic::Aspect);
}

void Aspects::stop() {
  playing_ = false;
  state_.savingSpawned = nullptr;
  attachSpawns_.clear();
  touch(running_);
  for (auto aspect = running_.rbegin(); aspect != running_.rend(); ++aspect) detach(**aspect, Status::Gone);
  byData_.clear();
  for (List* list : {&running_, &pending_, &spare_}) list->clear();
  updatedTypes_.clear();
  storage_.clear();
}

void Aspects::added(std::uint32_t type, NodeId node, void* data) {
  if (!playing_) return;
  const ComponentPool& pool = state_.components.pools[type];
  auto behavior = behaviors_.of(pool.type.get());
  if (!behavior || !behavior->isAspect() || byData_.contains(data)) return;
  if (spare_.empty()) spare_.push_back(&storage_.emplace_back());
  Aspect* aspect = spare_.back();
  spare_.pop_back();
  *aspect = {node, Status::New, pool.holdsNodes, data, std::move(behavior)};
  if (current_ != nullptr) inherit(*aspect, *current_);
  byData_[data] = aspect;
  pending_.push_back(aspect);
}

void Aspects::removing(void* data) {
  const auto taken = byData_.extract(data);
  if (!taken) return;
  someGone_ = true;
  detach(*taken.mapped(), Status::Gone);
}

template <class Call>
void Aspects::call(Aspect& aspect, std::string_view failure, Call hook) {
  if (aspect.holdsNodes && aspect.scrubbedAt != state_.components.removals) {
    aspect.scrubbedAt = state_.components.removals;
    findComponent(state_, aspect.node, aspect.behavior->type);
  }
  Aspect* const outer = std::exchange(current_, &aspect);
  try {
    hook(Context{game_, world_, aspect.node}, aspect.data);
  } catch (...) {
    halt(aspect, failure, currentFailure());
  }
  current_ = outer;
}

void Aspects::halt(Aspect& aspect, std::string_view what, const ScriptError& failure) {
  if (aspect.status != Status::Gone) aspect.status = Status::Stopped;
  const Behavior& behavior = *aspect.behavior;
  reports_.set({Reports::Topic::Aspect, behavior.name, aspect.node},
               scriptProblem(world_, aspect.node, behavior.name, what, failure, behavior.hooks.where));
}

void Aspects::attach(Aspect& aspect) {
  aspect.status = Status::Attached;
  const auto& hook = aspect.behavior->hooks.attach;
  if (!hook) return;
  const ChangeCursor before{state_.journalStart + state_.journal.size()};
  call(aspect, "stopped in attach", std::cref(hook));
  attachSpawns_.noteAttach(aspect.node, aspect.behavior, before);
}

void Aspects::detach(Aspect& aspect, Status next) {
  if (std::exchange(aspect.status, next) != Status::Attached) return;
  if (const auto& hook = aspect.behavior->hooks.detach) call(aspect, "stopped in detach", std::cref(hook));
}

void Aspects::inherit(Aspect& child, Aspect& maker) {
  if (!maker.descent) maker.descent = std::make_unique<Descent>();
  const std::uint64_t types = maker.descent->types | typeBit(maker.behavior->type);
  if ((types & typeBit(child.behavior->type)) != 0 && !maker.descent->family) {
    maker.descent->family = std::make_shared<Family>();
  }
  child.descent = std::make_unique<Descent>(Descent{types, maker.descent->family});
}

bool Aspects::runsAway(Aspect& aspect, int depth) {
  if (!aspect.descent || !aspect.descent->family) return false;
  const std::shared_ptr<Family>& family = aspect.descent->family;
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
  attachPending(0, admitted);
  admit(std::move(admitted));
}

void Aspects::adoptNewHooks() {
  seenBehaviors_ = behaviors_.version;
  flushComponents(state_);
  const auto& pools = state_.components.pools;
  for (const List& list : {running_, pending_}) {
    for (const Aspect* aspect : list) {
      if (aspect->status == Status::Gone) continue;
      if (behaviors_.of(pools[aspect->behavior->type].type.get()) != aspect->behavior) removing(aspect->data);
    }
  }
  for (std::uint32_t type = 0; type < pools.size(); ++type) {
    if (!behaviors_.of(pools[type].type.get())) continue;
    for (const ComponentEntry& entry : pools[type].entries) added(type, entry.node, entry.data);
  }
}

void Aspects::followActivity() {
  const Changes changes = state_.changes(cursor_);
  if (std::exchange(seenStructure_, state_.structureVersion) == state_.structureVersion) return;
  if (running_.empty()) return;
  List affected = changes.everything ? running_ : List();
  orderInDoubt_ |= changes.everything;
  for (const Change& change : changes.list) {
    orderInDoubt_ |= (change.kinds & Change::kHierarchy) != 0;
    if ((change.kinds & (Change::kRestyled | Change::kHierarchy)) == 0 || !state_.find(change.node)) continue;
    const SlotExtra* extra = state_.slots[change.node.slot].extra.get();
    if (extra == nullptr) continue;
    for (const ComponentLink& link : extra->components) {
      const auto found = byData_.find(state_.components.pools[link.type].entries[link.entry].data);
      if (found != byData_.end()) affected.push_back(found->second);
    }
  }
  const auto outOfStep = [&](const Aspect* aspect) {
    return aspect->status == (world_.active(aspect->node) ? Status::Inactive : Status::Attached);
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
    } else if (world_.active(aspect->node)) {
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
  sort(admitted);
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

  updatedTypes_.clear();
  const Behavior* last = nullptr;
  for (const Aspect* aspect : running_) {
    if (std::exchange(last, aspect->behavior.get()) == aspect->behavior.get() || !last->hooks.update)
      continue;
    if (std::ranges::count(updatedTypes_, last->type) == 0) updatedTypes_.push_back(last->type);
  }
}

bool Aspects::before(const Aspect& a, const Aspect& b) const {
  const Behavior& first = *a.behavior;
  const Behavior& second = *b.behavior;
  if (first.hooks.order != second.hooks.order) return first.hooks.order < second.hooks.order;
  if (a.node != b.node) return world_.precedes(a.node, b.node);
  return std::pair(writtenPlace(state_, a.node, first.name), first.type) <
         std::pair(writtenPlace(state_, b.node, second.name), second.type);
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
  std::vector<bool> touched(state_.components.pools.size());
  for (const Aspect* aspect : list) {
    const std::uint32_t type = aspect->behavior->type;
    if (!touched[type]) touchComponents(state_, type);
    touched[type] = true;
  }
}

void Aspects::update(double dt) {
  for (const std::uint32_t type : updatedTypes_) touchComponents(state_, type);
  for (Aspect* aspect : running_) {
    if (seenStructure_ != state_.structureVersion) followActivity();
    const auto& hook = aspect->behavior->hooks.update;
    if (aspect->status != Status::Attached || !hook) continue;
    call(*aspect, "stopped in update", [&](const Context& at, void* data) { hook(at, data, dt); });
  }
}

}  // namespace diorama
