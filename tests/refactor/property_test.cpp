// DIORAMA_PROJECTS sets how many projects each refactoring is tried on, and DIORAMA_SEED the first one's
// seed.
#include <diorama/refactor.hpp>
#include <set>

#include "edit/random_project.hpp"

namespace diorama::test {
namespace {

/// A world without its names: nodes are numbered in definition order, and references are such numbers.
/// It has local transforms, since the last bits of a world matrix depend on which nodes are parts.
class Shape {
 public:
  /// `skipped` nodes get no line, and their children count as their parent's.
  explicit Shape(const std::string& path, const std::string& skipped = "") {
    registerTurret(world_);
    must(world_.load(path));
    world_.forEach([&](NodeId node) {
      if (skipped.empty() || world_.name(node) != skipped) numbers_.emplace(node, numbers_.size());
      if (numbers_.contains(node)) order_.push_back(node);
    });
    for (const NodeId node : order_) text += line(node, skipped) + "\n";
  }

  std::string text;

  /// Of one node alone.
  std::string fieldsOf(const std::string& address) {
    const NodeId node = world_.find(address);
    return node ? sorted(world_.addressed(fields(node))).text() : "gone";
  }

 private:
  Value fields(NodeId node) const {
    Value all = world_.definition(node);
    for (const char* field : {"was", "prefab", "model", "removed"}) all.erase(field);
    // A material on a node that draws nothing has no effect.
    if (world_.source(node) == Source::None || world_.source(node) == Source::Prefab) all.erase("material");
    if (all["components"].size() == 0) all.erase("components");
    return all;
  }

  Value sorted(Value value) const {
    if (value.isNode())
      return numbers_.contains(value.asNode()) ? Value(numbers_.at(value.asNode())) : "skipped";
    if (value.isArray()) std::ranges::for_each(value.editItems(), [&](Value& item) { item = sorted(item); });
    if (!value.isObject()) return value;
    for (auto& member : value.editMembers()) member.second = sorted(member.second);
    std::ranges::sort(value.editMembers(), {}, &Value::Member::first);
    return value;
  }

  std::string line(NodeId node, const std::string& skipped) const {
    Value all = fields(node);
    for (const NodeId child : world_.children(node)) {
      if (skipped.empty() || world_.name(child) != skipped) continue;
      const Value source = fields(child);
      for (const auto& [key, value] : source.members()) all.set(key, value);
    }
    NodeId parent = world_.parent(node);
    if (parent && !numbers_.contains(parent)) parent = world_.parent(parent);
    return sorted(parent).text() + " " + sorted(all).text() + Value(world_.transform(node).position).text();
  }

  World world_;
  std::map<NodeId, std::size_t> numbers_;
  std::vector<NodeId> order_;
};

class RefactorTrial {
 public:
  explicit RefactorTrial(unsigned seed) : random(seed), original_(random.files()) {
    folder.write("diorama.project.json", "{}\n");
    for (const auto& [path, text] : original_) folder.write(path, text);
    file = RandomProject::kFiles[random.below(3)];
    scene = must(workspace.open(folder.path(file)));
    addresses = RandomProject::addressesOf(world);
    addresses.emplace_back("none");
  }

  std::string own() {
    const std::string address = random.anyOf(addresses);
    return address.substr(0, address.find('/'));
  }
  /// Of the outermost scene and of the one that is refactored.
  std::string shapes(const std::string& skipped = "") const {
    return Shape(folder.path(RandomProject::kFiles[0]), skipped).text + "--\n" +
           Shape(folder.path(file), skipped).text;
  }
  std::string context() const {
    std::string text = "in " + file + "\n";
    for (const char* path : RandomProject::kFiles)
      text += std::string(path) + ":\n" + original_.at(path) + "\n";
    return text;
  }
  /// Whether some address fits both a part and a child of its instance.
  bool hasShadowedKey() const {
    return std::ranges::any_of(RandomProject::kFiles, [&](const char* path) {
      World fresh;
      must(fresh.load(folder.path(path)));
      return std::ranges::count(fresh.diagnostics(), "shadowed-key", &Diagnostic::code) > 0;
    });
  }
  void expectUndoRestoresEveryByte() {
    World fresh;
    must(fresh.load(scene.path()));
    EXPECT_EQ(describeWorld(world), describeWorld(fresh));
    must(workspace.goTo(0));
    for (const auto& [path, text] : original_) EXPECT_EQ(folder.read(path), text);
  }

  RandomProject random;
  TempFolder folder;
  World world;
  Workspace workspace{world};
  std::string file;
  Scene scene;
  std::vector<std::string> addresses;

 private:
  std::map<std::string, std::string> original_;
};

/// `attempt` returns whether the refactoring could be made; a good share must be.
void forRandomProjects(const std::function<bool(RefactorTrial&)>& attempt) {
  const auto first = static_cast<unsigned>(countFrom("DIORAMA_SEED", 1));
  const std::size_t count = countFrom("DIORAMA_PROJECTS", 20);
  std::size_t made = 0;
  for (unsigned seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    RefactorTrial trial(seed);
    SCOPED_TRACE("DIORAMA_SEED=" + std::to_string(seed) + " " + trial.context());
    made += attempt(trial) ? 1 : 0;
    trial.expectUndoRestoresEveryByte();
  }
  EXPECT_TRUE(testing::Test::HasFailure() || made >= count / 3) << made << " of " << count;
}

TEST(RefactorProperty, RenameKeepsEveryWorld) {
  forRandomProjects([](RefactorTrial& trial) {
    const std::string before = trial.shapes();
    const std::string address = trial.random.anyOf(trial.addresses);
    const bool made = renameNode(trial.scene, address, "renamed").has_value();
    EXPECT_EQ(trial.shapes(), before) << address;
    return made;
  });
}

TEST(RefactorProperty, MovingAFileKeepsEveryWorld) {
  forRandomProjects([](RefactorTrial& trial) {
    const std::string before = Shape(trial.folder.path(RandomProject::kFiles[0])).text;
    const std::string path =
        trial.random.anyOf(std::array{"fox.gltf", "knob.scene.json", "parts/door.scene.json", "parts"});
    const bool made =
        moveFile(trial.workspace, trial.folder.path(path), trial.folder.path("deep/down/")).has_value();
    EXPECT_EQ(Shape(trial.folder.path(RandomProject::kFiles[0])).text, before) << path;
    return made;
  });
}

TEST(RefactorProperty, ExtractKeepsEveryWorldAndUnpackUndoesIt) {
  forRandomProjects([](RefactorTrial& trial) {
    const std::string before = trial.shapes();
    const std::string key = trial.own();
    const bool wasShadowed = trial.hasShadowedKey();
    if (!extractPrefab(trial.scene, key, trial.folder.path("new/made.scene.json"))) return false;
    EXPECT_EQ(trial.shapes("source"), before) << key;
    must(unpackInstance(trial.scene, key));
    EXPECT_EQ(trial.shapes(), before) << key;
    // `unpack` gives a node a new key if its old one would make an address ambiguous again.
    if (wasShadowed) return true;
    std::vector<std::string> addresses = RandomProject::addressesOf(trial.world);
    addresses.emplace_back("none");
    EXPECT_EQ(addresses, trial.addresses);
    return true;
  });
}

TEST(RefactorProperty, UnpackKeepsEveryWorld) {
  forRandomProjects([](RefactorTrial& trial) {
    const std::string before = trial.shapes();
    for (int attempt = 0; attempt < 4; ++attempt) {
      const std::string key = trial.own();
      if (!unpackInstance(trial.scene, key)) continue;
      EXPECT_EQ(trial.shapes(), before) << key;
      return true;
    }
    return false;
  });
}

TEST(RefactorProperty, ApplyKeepsThePartAsItWas) {
  forRandomProjects([](RefactorTrial& trial) {
    for (const std::string& address : trial.addresses) {
      const NodeId part = trial.scene.find(address);
      if (trial.world.overridden(part).empty()) continue;
      const auto state = [&] {
        const std::string fields = Shape(trial.scene.path()).fieldsOf(address);
        // A node that the override adds gets another address, so references are compared by whether they lead
        // anywhere.
        return std::pair(trial.world.children(part).size(), std::ranges::count(fields, '$'));
      };
      const auto before = state();
      const Transform local = trial.world.transform(part);
      const Value range = trial.world.get(part, "components.Turret.range");
      const Value color = trial.world.get(part, "material.color");
      if (!applyOverride(trial.scene, address)) continue;
      EXPECT_EQ(state(), before) << address;
      EXPECT_EQ(trial.world.transform(part), local) << address;
      EXPECT_EQ(trial.world.get(part, "components.Turret.range"), range) << address;
      EXPECT_EQ(trial.world.get(part, "material.color"), color) << address;
      return true;
    }
    return false;
  });
}

}  // namespace
}  // namespace diorama::test
