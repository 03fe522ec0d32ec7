// Random renames, repairs and exposed fields in random projects of version 2. DIORAMA_PROJECTS sets how many
// projects are tried, and DIORAMA_SEED the first one's seed.
#include <set>

#include "edit/random_project.hpp"
#include "refactor/named_project.hpp"
#include "support/random_prefabs.hpp"

namespace diorama::test {
namespace {

class NamesProperty : public NamedProject {
 protected:
  void tryProject(unsigned seed) {
    RandomPrefabs project(seed, {.expressions = true, .moves = true});
    for (const auto& [name, text] : project.files) folder.write(name, text.text() + "\n");
    firstKeys_.clear();
    const std::set<std::string> before = worlds();
    for (int step = 0; step < 8 && !HasFailure(); ++step) {
      const auto files = allFiles();
      const std::string name = "file" + std::to_string(project.below(RandomPrefabs::kFiles));
      std::string label;
      inScene(name, [&](Scene scene) {
        const Result<Refactored> done = change(scene, project, "n" + std::to_string(step), label);
        if (!done || done->files.empty()) return;
        ++made[label.substr(0, label.find(' '))];
        must(scene.workspace().undo());
        EXPECT_EQ(allFiles(), files) << label;
        must(scene.workspace().redo());
      });
      std::vector<std::string> differing;
      std::ranges::set_symmetric_difference(worlds(), before, std::back_inserter(differing));
      std::string texts;
      for (const auto& file : files) texts += file.second;
      EXPECT_THAT(differing, testing::IsEmpty()) << label << " in " << name << "\n" << texts;
    }
  }

  /// How many of each kind of change were made.
  std::map<std::string, int> made;

 private:
  Result<Refactored> change(Scene scene, RandomPrefabs& random, const std::string& fresh,
                            std::string& label) {
    const std::vector<std::string> addresses = RandomProject::addressesOf(scene.world());
    const std::string& address = addresses[random.below(addresses.size())];
    const std::vector<PrefabParameter> parameters = scene.world().sceneParameters();
    const int kind = random.below(8);
    if (kind == 0) {
      label = "prune";
      return pruneFormerKeys(scene.workspace(), findScenes(folder.root()).paths);
    }
    if (kind == 1) {
      label = "fix";
      return repairAddresses(scene.workspace(), findScenes(folder.root()).paths);
    }
    if (kind == 2) {
      const char* field = std::array{"position.0", "scale", "visible", "components.Plain.x"}[random.below(4)];
      label = "expose " + address + " " + field;
      return isPlainNode(scene.world(), scene.find(address)) ? exposeField(scene, address, field, fresh)
                                                             : Refactored{};
    }
    if (kind <= 5 && !parameters.empty()) {
      const PrefabParameter& parameter = parameters[random.below(parameters.size())];
      label = (parameter.isVariantSet && kind > 3 ? "choice " : "parameter ") + parameter.field.name;
      if (!label.starts_with("choice")) return renameParameter(scene, parameter.field.name, fresh);
      return renameChoice(scene, parameter.field.name, parameter.field.options.choices[random.below(2)],
                          fresh);
    }
    label = "node " + address;
    firstKeys_[fresh] = withFirstKeys(scene.world().name(scene.find(address)));
    return renameNode(scene, address, fresh);
  }

  /// An override hides what outer files do to a part through its instance, so only plain nodes are exposed.
  static bool isPlainNode(const World& world, NodeId node) {
    return world.origin(node) != Origin::Part && world.source(node) != Source::Prefab;
  }

  std::string withFirstKeys(std::string text) const {
    for (const auto& [fresh, first] : firstKeys_) {
      for (std::size_t at = text.find(fresh); at != std::string::npos; at = text.find(fresh))
        text.replace(at, fresh.size(), first);
    }
    return text;
  }

  /// Each node of each file, under each combination of the file's choices.
  std::set<std::string> worlds() const {
    std::set<std::string> lines;
    inGame([&](Game& game) {
      World& world = game.world();
      for (int file = 0; file < RandomPrefabs::kFiles; ++file) {
        const std::string scene = folder.path(RandomPrefabs::name(file));
        for (const Value& args : combinationsOf(must(world.prefabParameters(scene)))) {
          // A choice may swap in a base that lacks the other set.
          const Result<SceneId> loaded = world.loadWith(scene, args);
          if (!loaded) continue;
          world.update();
          world.forEach(
              [&](NodeId node) { lines.insert(std::to_string(file) + " " + describe(world, node)); });
          world.unload(*loaded);
        }
      }
    });
    return lines;
  }

  static std::vector<Value> combinationsOf(const std::vector<PrefabParameter>& parameters) {
    std::vector<Value> all{Value::Object{}};
    for (const PrefabParameter& parameter : parameters) {
      if (!parameter.isVariantSet) continue;
      for (const Value& others : std::exchange(all, {})) {
        for (const std::string& choice : parameter.field.options.choices)
          all.emplace_back(others).set(parameter.field.name, choice);
      }
    }
    return all;
  }

  std::string describe(const World& world, NodeId node) const {
    std::string text = world.address(node) + " < " + world.address(world.parent(node));
    for (const char* field :
         {"position", "rotation", "scale", "visible", "castShadows", "tags", "material.roughness",
          "material.opacity", "components.Typed", "components.Plain"})
      text += " " + world.addressed(world.get(node, field)).text();
    return withFirstKeys(text);
  }

  /// By the key that a rename gave: the one that the node had at first.
  std::map<std::string, std::string> firstKeys_;
};

TEST_F(NamesProperty, EveryWorldStaysTheSameAndUndoRestoresEveryByte) {
  const auto first = static_cast<unsigned>(countFrom("DIORAMA_SEED", 1));
  for (unsigned seed = first; seed < first + countFrom("DIORAMA_PROJECTS", 4) && !HasFailure(); ++seed) {
    SCOPED_TRACE("DIORAMA_SEED=" + std::to_string(seed));
    tryProject(seed);
  }
  for (const char* kind : {"node", "parameter", "choice", "expose", "prune"})
    EXPECT_GT(made[kind], 0) << kind;
}

}  // namespace
}  // namespace diorama::test
