#include <algorithm>
#include <iterator>

#include "runtime/generators/recipes.hpp"
#include "runtime/scripts.hpp"
#include "world/components.hpp"
#include "world/generate.hpp"

namespace diorama {
namespace {

constexpr std::uint16_t kAnyNodeChange =
    Change::kMoved | Change::kRestyled | Change::kComponents | Change::kHierarchy;

/// As Hooks::outputKey says. It is more than one so that hiding a node seldom hides the shared output.
constexpr std::size_t kCopiesOfOneOutput = 8;

/// The member at an index of a set; null past its end.
template <class Id>
const Id* memberAt(const std::set<Id>& ids, std::size_t index) {
  return index < ids.size() ? &*std::next(ids.begin(), static_cast<std::ptrdiff_t>(index)) : nullptr;
}

bool holdsNull(const Value& value) {
  return value.isNull() || std::ranges::any_of(value.items(), holdsNull) ||
         std::ranges::any_of(value.members(), holdsNull, &Value::Member::second);
}

/// Lists the `make` nodes of slots, and looks through each template only once.
class MakeNodeFinder {
 public:
  explicit MakeNodeFinder(const WorldState& world) : world_(world) {}

  void search(SlotIndex slot, std::vector<NodeId>& found) {
    const Fields* fields = world_.stateOf({slot}).fields.get();
    if (fields == nullptr) return;
    if (fields->source == Source::Make) found.push_back(world_.id({slot}));
    const Instance* instance = fields->instance ? world_.instanceOf(slot) : nullptr;
    if (instance == nullptr) return;
    for (const PartIndex part : partsOf(instance->source())) {
      if (const NodeId node = world_.id({slot, part}); world_.find(node)) found.push_back(node);
    }
  }

 private:
  const std::vector<PartIndex>& partsOf(const Template& source) {
    const auto [entry, isNew] = parts_.try_emplace(&source);
    if (!isNew) return entry->second;
    for (const PartIndex part : source.notable) {
      if (source.parts[part].state.fields->source == Source::Make) entry->second.push_back(part);
    }
    return entry->second;
  }

  const WorldState& world_;
  std::unordered_map<const Template*, std::vector<PartIndex>> parts_;
};

}  // namespace

void Recipes::noteComponent(std::uint32_t type, NodeId node) {
  const auto& behavior = behaviors_.of(state_.registry.types()[type].get());
  if (behavior && behavior->hooks.rebuild) enlist(node, type);
}

void Recipes::setPlaying(bool playing) {
  playing_ = playing;
  if (!playing) {
    for (auto& [id, recipe] : recipes_) recipe.inputs.reset();
  }
  seenBehaviors_ = ~behaviors_.version;
}

void Recipes::enlist(NodeId host, std::uint32_t type) {
  const auto [entry, isNew] = byHost_.try_emplace({host, type}, lastId_ + 1);
  if (isNew) {
    ++lastId_;
    std::string name = type == kFactory ? std::string(kMakeType) : state_.registry.types()[type]->name;
    recipes_.emplace(lastId_, Recipe{lastId_, host, type, std::move(name)});
  }
  due_.insert(entry->second);
}

void Recipes::drop(Recipe& recipe) {
  const Id id = recipe.id;
  cancel(recipe);
  if (world_.alive(recipe.host)) clearGenerated(state_, recipe.host, recipe.name);
  reports_.clear({Reports::Topic::Recipe, recipe.name, recipe.host});
  index_.set(state_, id, {});
  setOutputKey(recipe, "");
  byHost_.erase({recipe.host, recipe.type});
  due_.erase(id);
  stalled_.erase(id);
  recipes_.erase(id);
}

void Recipes::findDue() {
  scripts_.loadNew();
  flushComponents(state_);
  state_.updateTransforms();
  const ChangeRuns changes = state_.log.read(cursor_);
  const auto doubt = [&](Id id, std::uint16_t kinds) {
    recipes_.at(id).contentInDoubt |= kinds != Change::kMoved;
    due_.insert(id);
  };
  const bool newCode = std::exchange(seenBehaviors_, behaviors_.version) != behaviors_.version;
  if (changes.everything || newCode) {
    for (const auto& [id, recipe] : recipes_) doubt(id, kAnyNodeChange);
  }
  if (!recipes_.empty()) index_.match(state_, changes.list, doubt);
  if (newCode) findGenerators();
  if (std::exchange(seenStructure_, state_.structureVersion) != state_.structureVersion)
    findFactories(changes);
}

void Recipes::findGenerators() {
  for (std::uint32_t type = 0; type < componentTypeCount(state_); ++type) {
    const auto& behavior = behaviors_.of(&componentTypeOf(state_, type));
    if (!behavior || !behavior->hooks.rebuild) continue;
    for (const ComponentRef& component : componentsOfType(state_, type)) enlist(component.node, type);
  }
}

void Recipes::findFactories(const ChangeRuns& changes) {
  if (!state_.mayHaveFactories) return;
  MakeNodeFinder finder(state_);
  std::vector<NodeId> found;
  if (changes.everything) {
    for (SlotIndex slot = 1; slot < state_.slotLimit(); ++slot) finder.search(slot, found);
  }
  changes.forEach(Change::kAdded | Change::kRestyled,
                  [&](const Change& change) { finder.search(change.node.slot, found); });
  for (const NodeId node : found) {
    if (!byHost_.contains({node, kFactory})) enlist(node, kFactory);
  }
}

/// A generator that joins or leaves the first few with one key changes what the one at their edge must do.
void Recipes::setOutputKey(Recipe& recipe, std::string key) {
  if (key == recipe.outputKey) return;
  const auto wake = [&](const Id* edge) {
    if (edge != nullptr && *edge > recipe.id) due_.insert(*edge);
  };
  if (const auto old = byOutput_.find(recipe.outputKey); old != byOutput_.end()) {
    old->second.erase(recipe.id);
    wake(memberAt(old->second, kCopiesOfOneOutput - 1));
    if (old->second.empty()) byOutput_.erase(old);
  }
  recipe.outputKey = std::move(key);
  if (recipe.outputKey.empty()) return;
  std::set<Id>& ids = byOutput_[recipe.outputKey];
  ids.insert(recipe.id);
  wake(memberAt(ids, kCopiesOfOneOutput));
}

/// The inputs as they are now, but for matrices and content; nothing when the recipe is no more.
std::optional<RecipeInputs> Recipes::survey(Recipe& recipe) {
  if (!world_.alive(recipe.host)) return std::nullopt;
  RecipeInputs inputs;
  if (recipe.type == kFactory) {
    inputs.fields = makeCall(state_, recipe.host);
    if (inputs.fields.isNull()) return std::nullopt;
    inputs.code = scripts_.factory(inputs.fields["fn"].asString());
  } else {
    const void* data = componentData(state_, recipe.host, recipe.type);
    const ComponentType& type = componentTypeOf(state_, recipe.type);
    const auto behavior = behaviors_.of(&type);
    if (data == nullptr || !behavior || !behavior->hooks.rebuild) return std::nullopt;
    if (behavior->hooks.editOnly && playing_) return std::nullopt;
    for (const FieldInfo& field : type.fields) {
      if (!field.options.transient) inputs.fields.set(field.name, field.get(data));
    }
    inputs.code = behavior;
    const auto& keyOf = behavior->hooks.outputKey;
    setOutputKey(recipe, keyOf ? recipe.name + "/" + keyOf(data) : "");
    const Id* last = keyOf ? memberAt(byOutput_[recipe.outputKey], kCopiesOfOneOutput - 1) : nullptr;
    inputs.redundant = last != nullptr && recipe.id > *last;
    if (inputs.redundant) return inputs;
  }
  inputs.nodes = watchedNodes(world_, recipe.host, recipe.name, inputs.fields);
  return inputs;
}

void Recipes::watch(Recipe& recipe, const RecipeInputs& inputs) {
  std::vector<Change> reads;
  if (recipe.type == kFactory) {
    reads.push_back({recipe.host, Change::kRestyled});
    // A reference in its arguments that leads nowhere may find a node later.
    if (holdsNull(inputs.fields)) reads.push_back({{}, Change::kAdded | Change::kHierarchy});
  } else {
    reads.push_back(
        {recipe.host, Change::kMoved | Change::kComponents, static_cast<std::uint16_t>(recipe.type)});
  }
  recipe.needs.clear();
  for (const NodeId node : inputs.nodes) {
    reads.push_back({node, kAnyNodeChange});
    for (auto other = byHost_.lower_bound({node, 0}); other != byHost_.end() && other->first.first == node;
         ++other) {
      if (other->second != recipe.id) recipe.needs.push_back(other->second);
    }
  }
  index_.set(state_, recipe.id, reads);
}

std::vector<Recipes::Id> Recipes::needsOf(Id id) {
  Recipe* recipe = find(id);
  if (recipe == nullptr) return {};
  // What it needs is in order already. Without this a change would pass down a chain in quadratic time.
  if (!ordered_.insert(id).second && !due_.contains(id)) return {};
  if (due_.contains(id)) {
    const std::optional<RecipeInputs> inputs = survey(*recipe);
    if (!inputs) return {};
    watch(*recipe, *inputs);
  }
  return recipe->needs;
}

}  // namespace diorama
