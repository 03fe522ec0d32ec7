/// Keeps the output of generators and factories, together called recipes, in step with their inputs.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "runtime/aspects/behaviors.hpp"
#include "runtime/generators/factory_reply.hpp"
#include "runtime/generators/recipe_inputs.hpp"
#include "runtime/reports.hpp"
#include "runtime/selectors/read_index.hpp"

namespace diorama {

class Scripts;

class Recipes {
 public:
  Recipes(World& world, const Behaviors& behaviors, Scripts& scripts, Reports& reports)
      : world_(world), state_(world.state()), behaviors_(behaviors), scripts_(scripts), reports_(reports) {}
  Recipes(const Recipes&) = delete;
  Recipes& operator=(const Recipes&) = delete;
  ~Recipes();

  /// Call it when a component is added to a node or removed.
  void noteComponent(std::uint32_t type, NodeId node);
  /// Leaving play mode makes every recipe run again, since aspects may have changed its output.
  void setPlaying(bool playing);
  /// Runs the recipes whose inputs have changed. With `wait`, it also waits for asynchronous factories.
  void run(bool wait);
  bool busy() const { return !waiting_.empty(); }

 private:
  using Id = ReadIndex::Reader;
  /// The `type` of a factory's recipe, in place of a ComponentType::id.
  static constexpr std::uint32_t kFactory = ~std::uint32_t{0};

  struct Recipe {
    Id id = 0;
    NodeId host;
    std::uint32_t type = kFactory;
    /// The component's type, or kMakeType.
    std::string name;
    /// The inputs of the recipe's last run.
    std::optional<RecipeInputs> inputs{};
    /// Whether the watched nodes may have changed in a way other than moving.
    bool contentInDoubt = true;
    bool inCycle = false;
    /// The recipes whose hosts this one watches.
    std::vector<Id> needs{};
    std::shared_ptr<FactoryAnswer> answer{};
    Location where{};
    /// The recipe's key in `byOutput_`; "" if it has none.
    std::string outputKey{};
  };

  // recipes_watch.cpp: which recipes there are, and which may be out of date.
  void enlist(NodeId host, std::uint32_t type);
  void drop(Recipe& recipe);
  void findDue();
  void findGenerators();
  void findFactories(const ChangeRuns& changes);
  std::optional<RecipeInputs> survey(Recipe& recipe);
  void setOutputKey(Recipe& recipe, std::string key);
  void watch(Recipe& recipe, const RecipeInputs& inputs);
  std::vector<Id> needsOf(Id id);

  // recipes.cpp: running them.
  void runInOrder(const std::vector<Id>& ids);
  void runIfChanged(Id id);
  void call(Recipe& recipe);
  void callFactory(Recipe& recipe);
  void show(Recipe& recipe, const Value& definitions);
  void runNested(Id maker, Id lastBefore);
  bool takeAnswers(bool wait);
  void cancel(Recipe& recipe);
  bool isHeldUp(Id id) const;
  void refuse(Recipe& recipe, Diagnostic problem);
  void refuseFactory(Recipe& recipe, const Diagnostic& cause);
  void failRecipe(Recipe& recipe, const ScriptError& failure);
  void refuseCycle(std::vector<Id> ids);
  static std::string label(const Recipe& recipe);
  Recipe* find(Id id);

  World& world_;
  WorldState& state_;
  const Behaviors& behaviors_;
  Scripts& scripts_;
  Reports& reports_;

  std::map<Id, Recipe> recipes_;
  std::map<std::pair<NodeId, std::uint32_t>, Id> byHost_;
  /// The generators that make the same output, by their type and their Hooks::outputKey.
  std::map<std::string, std::set<Id>> byOutput_;
  Id lastId_ = 0;
  /// The recipes that must be checked; those held up by a cycle or a waiting recipe; those waiting for a
  /// factory's answer.
  std::set<Id> due_;
  std::set<Id> stalled_;
  std::set<Id> waiting_;
  /// The recipes whose output contains the running one, outermost first, and the number of nested runs so
  /// far.
  std::vector<Id> makers_;
  std::size_t nestedRuns_ = 0;
  /// For the current call of `run`: the recipes that have been sorted, and how often each has run.
  std::set<Id> ordered_;
  std::map<Id, int> runs_;

  ReadIndex index_;
  ChangeCursor cursor_{.listScenes = true};
  std::uint64_t seenStructure_ = 0;
  std::uint64_t seenBehaviors_ = 0;
  bool playing_ = false;
};

}  // namespace diorama
