#include "runtime/generators/recipes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "runtime/generators/dependency_order.hpp"
#include "runtime/scripts.hpp"
#include "world/components.hpp"
#include "world/generate.hpp"

namespace diorama {
namespace {

/// How deep recipes may stand in each other's output, and how many may in that of one.
constexpr std::size_t kMaxRecipeDepth = 32;
constexpr std::size_t kMaxNestedRuns = 100'000;
/// One that runs this often in a frame is changing its own inputs, by some way round.
constexpr int kMaxRunsInFrame = 16;
constexpr std::size_t kMaxNamedInCycle = 8;

}  // namespace

Recipes::~Recipes() {
  for (auto& [id, recipe] : recipes_) cancel(recipe);
}

Recipes::Recipe* Recipes::find(Id id) {
  const auto found = recipes_.find(id);
  return found == recipes_.end() ? nullptr : &found->second;
}

void Recipes::run(bool wait) {
  findDue();
  if (due_.empty() && waiting_.empty()) return;
  bool mayBeFreed = !due_.empty();
  do {
    if (mayBeFreed) due_.merge(stalled_);
    while (!due_.empty()) {
      runInOrder({due_.begin(), due_.end()});
      findDue();
    }
    mayBeFreed = takeAnswers(wait);
  } while (mayBeFreed);
  ordered_.clear();
  runs_.clear();
}

void Recipes::runInOrder(const std::vector<Id>& ids) {
  for (std::vector<Id>& group : dependencyOrder(ids, [&](Id id) { return needsOf(id); })) {
    findDue();
    if (group.size() > 1) {
      refuseCycle(std::move(group));
    } else if (due_.erase(group.front()) != 0) {
      runIfChanged(group.front());
    }
  }
}

void Recipes::runIfChanged(Id id) {
  Recipe& recipe = recipes_.at(id);
  stalled_.erase(id);
  recipe.inCycle = false;
  std::optional<RecipeInputs> now = survey(recipe);
  if (!now) return drop(recipe);
  watch(recipe, *now);
  if (std::ranges::any_of(recipe.needs, [&](Id need) { return isHeldUp(need); })) {
    stalled_.insert(id);
    return;
  }
  now->matrices = watchedMatrices(world_, recipe.host, recipe.name, now->nodes);
  const bool contentHolds =
      !std::exchange(recipe.contentInDoubt, false) && recipe.inputs && recipe.inputs->nodes == now->nodes;
  now->content = contentHolds ? recipe.inputs->content : watchedContent(world_, now->nodes);
  // Without code there is nothing to call, but the cause may be another now.
  if (recipe.inputs == now && now->code) return;
  recipe.inputs = std::move(now);
  cancel(recipe);
  try {
    if (recipe.inputs->code && ++runs_[id] > kMaxRunsInFrame)
      throw ScriptError("its output keeps changing what it depends on");
    recipe.type == kFactory ? callFactory(recipe) : call(recipe);
  } catch (...) {
    if (Recipe* still = find(id)) failRecipe(*still, currentFailure());
  }
}

/// Whether it waits for a factory's answer, or for a recipe that does.
bool Recipes::isHeldUp(Id id) const {
  return waiting_.contains(id) || (stalled_.contains(id) && !recipes_.at(id).inCycle);
}

void Recipes::call(Recipe& recipe) {
  const auto behavior = std::static_pointer_cast<const Behavior>(recipe.inputs->code);
  recipe.where = behavior->hooks.where;
  if (recipe.inputs->redundant) return clearGenerated(state_, recipe.host, recipe.name);
  show(recipe,
       behavior->hooks.rebuild({world_, recipe.host}, componentData(state_, recipe.host, recipe.type)));
}

void Recipes::callFactory(Recipe& recipe) {
  const auto code = std::static_pointer_cast<const FactoryCode>(recipe.inputs->code);
  const Value& call = recipe.inputs->fields;
  recipe.where = code ? code->where : Location();
  if (!code) return refuseFactory(recipe, scripts_.whyNoFactory(call["fn"].asString()));
  const Value args = call["args"].isNull() ? Value(Value::Object{}) : call["args"];
  if (code->atOnce) return show(recipe, code->atOnce({world_, recipe.host}, args));
  recipe.answer = std::make_shared<FactoryAnswer>();
  waiting_.insert(recipe.id);
  code->later({world_, recipe.host}, args, FactoryReply(std::make_shared<PendingReply>(recipe.answer)));
}

void Recipes::show(Recipe& recipe, const Value& definitions) {
  if (!definitions.isArray() && !definitions.isNull()) {
    throw ScriptError("it must return a list of node definitions, such as { { mesh = { kind = \"box\" } } }");
  }
  const Id lastBefore = lastId_;
  const std::string base =
      recipe.where.file.empty() ? world_.path(world_.scene(recipe.host)) : recipe.where.file;
  const auto made = setGenerated(state_, recipe.host, recipe.name,
                                 definitions.isNull() ? Value(Value::Array{}) : definitions, base);
  if (!made) throw ScriptError("it returned a bad definition: " + made.error().first().message);
  reports_.clear({Reports::Topic::Recipe, recipe.name, recipe.host});
  runNested(recipe.id, lastBefore);
}

/// The recipes in an output run at once: those that watch it then see it whole, and one that makes itself
/// without end is met before it has made much.
void Recipes::runNested(Id maker, Id lastBefore) {
  findDue();
  const std::vector<Id> nested(due_.upper_bound(lastBefore), due_.end());
  if (nested.empty()) return;
  nestedRuns_ = (makers_.empty() ? 0 : nestedRuns_) + nested.size();
  makers_.push_back(maker);
  if (makers_.size() <= kMaxRecipeDepth && nestedRuns_ <= kMaxNestedRuns) {
    runInOrder(nested);
  } else {
    const auto isSame = [&](Id id) {
      const Recipe* other = find(id);
      return other != nullptr && other->inputs && other->inputs->code == recipes_.at(maker).inputs->code;
    };
    failRecipe(recipes_.at(*std::ranges::find_if(makers_, isSame)),
               ScriptError(fmt::format("it makes itself without end (more than {} deep, or {} in all); give "
                                       "it a condition on which to stop",
                                       kMaxRecipeDepth, kMaxNestedRuns)));
  }
  makers_.pop_back();
}

bool Recipes::takeAnswers(bool wait) {
  bool taken = false;
  for (const Id id : std::vector<Id>(waiting_.begin(), waiting_.end())) {
    Recipe* recipe = find(id);
    if (recipe == nullptr || !recipe->answer || !(wait || recipe->answer->ready())) continue;
    const std::shared_ptr<FactoryAnswer> answer = std::exchange(recipe->answer, nullptr);
    waiting_.erase(id);
    taken = true;
    try {
      if (!answer->outcome()) throw ScriptError(answer->outcome().error());
      if (world_.alive(recipe->host)) show(*recipe, *answer->outcome());
    } catch (...) {
      if (Recipe* still = find(id)) failRecipe(*still, currentFailure());
    }
  }
  if (taken) findDue();
  return taken;
}

void Recipes::cancel(Recipe& recipe) {
  if (const auto answer = std::exchange(recipe.answer, nullptr)) answer->overtaken = true;
  waiting_.erase(recipe.id);
}

void Recipes::refuse(Recipe& recipe, Diagnostic problem) {
  cancel(recipe);
  clearGenerated(state_, recipe.host, recipe.name);
  reports_.set({Reports::Topic::Recipe, recipe.name, recipe.host}, std::move(problem));
}

void Recipes::failRecipe(Recipe& recipe, const ScriptError& failure) {
  refuse(recipe, scriptProblem(world_, recipe.host, label(recipe), "failed", failure, recipe.where));
}

void Recipes::refuseFactory(Recipe& recipe, const Diagnostic& cause) {
  Diagnostic problem =
      scriptProblem(world_, recipe.host, label(recipe), "failed", ScriptError(cause.message, cause.where));
  problem.code = cause.code;
  refuse(recipe, std::move(problem));
}

void Recipes::refuseCycle(std::vector<Id> ids) {
  std::erase_if(ids, [&](Id id) { return find(id) == nullptr; });
  if (ids.empty()) return;
  std::sort(ids.begin(), ids.end());
  std::string members;
  for (const Id id : std::span(ids).first(std::min(ids.size(), kMaxNamedInCycle))) {
    const Recipe& recipe = recipes_.at(id);
    members += fmt::format("{}{} on {}", members.empty() ? "" : ", ", recipe.name,
                           quote(world_.address(recipe.host)));
  }
  if (ids.size() > kMaxNamedInCycle) members += fmt::format(" and {} more", ids.size() - kMaxNamedInCycle);
  const ScriptError cycle(fmt::format(
      "these depend on each other's output in a cycle: {}; make one refer to another node", members));
  for (const Id id : ids) {
    Recipe& recipe = recipes_.at(id);
    recipe.inputs.reset();
    recipe.inCycle = true;
    due_.erase(id);
    stalled_.insert(id);
    refuse(recipe, scriptProblem(world_, recipe.host, recipe.name, "cannot run", cycle));
  }
}

std::string Recipes::label(const Recipe& recipe) {
  if (recipe.type != kFactory || !recipe.inputs) return recipe.name;
  return "the factory " + quote(fileNameOf(recipe.inputs->fields["fn"].asString()));
}

}  // namespace diorama
