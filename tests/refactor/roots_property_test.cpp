// The structural refactorings and copies on random projects of format version 2. DIORAMA_PROJECTS sets how
// many projects each is tried on, and DIORAMA_SEED the first one's seed.
#include <diorama/game.hpp>
#include <diorama/refactor.hpp>
#include <diorama/script.hpp>

#include "edit/random_project.hpp"
#include "support/random_prefabs.hpp"

namespace diorama::test {
namespace {

/// A subtree without its names. A node is known by what it and its ancestors look like.
class Likeness {
 public:
  /// With `ordered` a node's place among its siblings counts too. A reference that leaves `top` is just
  /// "outside".
  Likeness(const World& world, bool ordered, NodeId top = {}) : world_(world), ordered_(ordered) {
    label(top ? std::vector{top} : world.roots(), "");
    for (const auto& [node, name] : labels_)
      lines.push_back(name + " " + lookOf(node) + " " + named(world.get(node, "components")).text());
    std::ranges::sort(lines);
  }

  std::vector<std::string> lines;

 private:
  std::string lookOf(NodeId node) const {
    Value look = Value::Array{world_.transform(node).position, world_.transform(node).scale,
                              Value(glm::round(toAffine(world_.transform(node)).axis(0) * 64.F) + 0.F)};
    for (const char* field : {"tags", "visible", "castShadows"}) look.push(world_.get(node, field));
    if (world_.source(node) == Source::Mesh || world_.rootSource(node) == Source::Mesh) {
      for (const char* field : {"material.roughness", "material.opacity"}) look.push(world_.get(node, field));
    }
    return look.text();
  }

  void label(const std::vector<NodeId>& nodes, const std::string& above) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const std::size_t mark = ordered_ ? i : std::hash<std::string>()(lookOf(nodes[i])) % 1000;
      label(world_.children(nodes[i]), labels_[nodes[i]] = above + "/" + std::to_string(mark));
    }
  }

  Value named(Value value) const {
    if (value.isNode() && !world_.alive(value.asNode())) return {};
    if (value.isNode()) return labels_.contains(value.asNode()) ? labels_.at(value.asNode()) : "outside";
    if (!value.isObject()) return value;
    for (auto& member : value.editMembers()) member.second = named(member.second);
    std::erase_if(value.editMembers(), [](const Value::Member& member) { return member.second.isNull(); });
    std::ranges::sort(value.editMembers(), {}, &Value::Member::first);
    return value.size() > 0 ? value : Value("empty");
  }

  const World& world_;
  bool ordered_;
  std::map<NodeId, std::string> labels_;
};

class RootsTrial {
 public:
  explicit RootsTrial(unsigned seed)
      : moves_(seed % 3 == 0), random(seed, {.expressions = true, .moves = moves_}) {
    folder.write("diorama.project.json", "{}\n");
    folder.write("new/.keep", "");
    for (const auto& [name, text] : random.files) folder.write(name, text.pretty());
    enableLua(game);
    file = RandomPrefabs::name(random.below(3));
    scene = must(game.open(folder.path(file)));
    world.forEach([&](NodeId node) { addresses.push_back(world.address(node)); });
    if (!addresses.empty())
      std::ranges::rotate(addresses, addresses.begin() + random.below(addresses.size()));
    otherArguments_ = random.plainArguments();
  }

  /// Of a fresh load. With `varied` the file is given other arguments than its defaults.
  std::vector<std::string> likeness(const std::string& name, bool varied = false) const {
    Game fresh({.mode = Mode::Edit});
    enableLua(fresh);
    Value args = Value::Object{};
    for (const PrefabParameter& parameter : must(fresh.world().prefabParameters(folder.path(name)))) {
      const Value& value = otherArguments_[parameter.field.name];
      if (varied && !value.isNull()) args.set(parameter.field.name, value);
    }
    must(fresh.world().loadWith(folder.path(name), args));
    return Likeness(fresh.world(), !moves_).lines;
  }
  /// The refactored file by two sets of arguments, and the outermost file.
  std::vector<std::vector<std::string>> worlds() const {
    return {likeness(file), likeness(file, true), likeness(RandomPrefabs::name(0))};
  }
  std::vector<std::string> subtree(NodeId node) const { return Likeness(world, !moves_, node).lines; }

  std::string texts() const {
    std::string text;
    for (const auto& [name, value] : random.files) {
      text += name + ": " + value.text() + "\n";
      const Value now = json(name == file ? scene.text() : folder.read(name));
      if (now != value) text += "  now: " + now.text() + "\n";
    }
    return text;
  }

  void expectLiveWorldIsFreshAndUndoRestoresEveryByte() {
    must(scene.save());
    Game fresh({.mode = Mode::Edit});
    enableLua(fresh);
    must(fresh.open(scene.path()));
    EXPECT_EQ(describeWorld(world), describeWorld(fresh.world())) << texts();
    must(game.workspace().goTo(0));
    must(scene.save());
    for (const auto& [name, text] : random.files) EXPECT_EQ(folder.read(name), text.pretty());
  }

 private:
  bool moves_;
  Value otherArguments_;

 public:
  RandomPrefabs random;
  TempFolder folder;
  Game game{{.mode = Mode::Edit}};
  World& world = game.world();
  std::string file;
  Scene scene;
  /// All of them, from a random one on.
  std::vector<std::string> addresses;
};

/// Tries `attempt` on one address after another until it returns true, as it must for a good share of
/// projects.
void forRandomRoots(const std::function<bool(RootsTrial&, const std::string& address)>& attempt) {
  const auto first = static_cast<unsigned>(countFrom("DIORAMA_SEED", 1));
  const std::size_t count = countFrom("DIORAMA_PROJECTS", 15);
  std::size_t made = 0;
  const std::size_t wanted = count / 3;
  // Which projects offer an attempt is chance, so a run that has had too few goes on for a while.
  const auto goesOn = [&](std::size_t tried) { return tried < (made < wanted ? 4 * count : count); };
  for (unsigned seed = first; goesOn(seed - first) && !testing::Test::HasFailure(); ++seed) {
    RootsTrial trial(seed);
    // Its moves form a loop.
    if (std::ranges::count(trial.world.diagnostics(), "bad-value", &Diagnostic::code) > 0) continue;
    SCOPED_TRACE("DIORAMA_SEED=" + std::to_string(seed) + " in " + trial.file);
    for (const std::string& address : trial.addresses) {
      if (!attempt(trial, address)) continue;
      ++made;
      ASSERT_FALSE(testing::Test::HasFailure()) << "at " << address << "\n" << trial.texts();
      break;
    }
    trial.expectLiveWorldIsFreshAndUndoRestoresEveryByte();
  }
  EXPECT_TRUE(testing::Test::HasFailure() || made >= wanted) << "only " << made << " attempts were made";
}

/// Whether it says that a part which some choice or scene brings back is gone.
bool losesRemovedPart(const Refactored& done) {
  return std::ranges::count(done.warnings, "unresolved-override", &Diagnostic::code) > 0;
}

/// A refusal says where the cause is.
bool isRefused(const Result<Refactored>& done) {
  if (!done && codeOf(done) != "unknown-address") {
    EXPECT_GT(done.error().first().where.line, 0) << done.error().text();
  }
  return !done;
}

TEST(RootsProperty, ExtractKeepsEveryWorldAndUnpackUndoesIt) {
  forRandomRoots([](RootsTrial& trial, const std::string& address) {
    if (trial.world.origin(trial.scene.find(address)) == Origin::Part) return false;
    const auto before = trial.worlds();
    const std::string prefab = trial.random.oneIn(2) ? "made.scene.json" : "new/made.scene.json";
    if (isRefused(extractPrefab(trial.scene, address, trial.folder.path(prefab)))) return false;
    SCOPED_TRACE(json(trial.folder.read(prefab)).text());
    EXPECT_EQ(trial.worlds(), before);
    if (testing::Test::HasFailure() || isRefused(unpackInstance(trial.scene, address))) return true;
    EXPECT_EQ(trial.worlds(), before) << "after unpack";
    return true;
  });
}

TEST(RootsProperty, UnpackKeepsEveryWorld) {
  forRandomRoots([](RootsTrial& trial, const std::string& address) {
    const NodeId node = trial.scene.find(address);
    if (trial.world.origin(node) == Origin::Part || trial.world.source(node) != Source::Prefab) return false;
    const auto before = trial.worlds();
    const Result<Refactored> done = unpackInstance(trial.scene, address);
    if (isRefused(done)) return false;
    if (losesRemovedPart(*done)) return true;
    EXPECT_EQ(trial.worlds(), before);
    return true;
  });
}

TEST(RootsProperty, ApplyKeepsTheInstanceAndChangesNoDeeperPrefab) {
  forRandomRoots([](RootsTrial& trial, const std::string& address) {
    const NodeId node = trial.scene.find(address);
    if (trial.world.origin(node) == Origin::Part || trial.world.source(node) != Source::Prefab) return false;
    // Other instances above or below this one may well change.
    bool holdsOthers = false;
    trial.world.forEach(
        [&](NodeId below) {
          const bool isOfPrefab =
              trial.world.origin(below) == Origin::Part || trial.world.source(below) == Source::Prefab;
          holdsOthers = holdsOthers || (isOfPrefab && below.instance() != node);
        },
        node);
    for (NodeId above = trial.world.parent(node); above; above = trial.world.parent(above))
      holdsOthers = holdsOthers || trial.world.source(above) == Source::Prefab;
    if (holdsOthers) return false;
    const std::vector<std::string> before = trial.subtree(node);
    const std::string prefab = trial.folder.path(trial.world.definition(node)["prefab"].asString());
    const Result<Refactored> done = applyOverride(trial.scene, address);
    if (!done) return false;
    for (const FileChange& change : done->files) EXPECT_LE(change.path, prefab);
    // An instance goes if it was added under a part that its prefab has now lost.
    if (!trial.scene.find(address)) return true;
    // The nodes that an instance adds come before those that its prefab's choices do.
    const auto looks = [](std::vector<std::string> lines) {
      for (std::string& line : lines) line = line.substr(line.find(' '), line.find("] ") - line.find(' '));
      std::ranges::sort(lines);
      return lines;
    };
    const bool reorders = trial.texts().find("variants") != std::string::npos;
    const std::vector<std::string> after = trial.subtree(trial.scene.find(address));
    EXPECT_EQ(reorders ? looks(after) : after, reorders ? looks(before) : before);
    return true;
  });
}

TEST(RootsProperty, ADuplicateLooksLikeItsOriginal) {
  forRandomRoots([](RootsTrial& trial, const std::string& address) {
    const NodeId node = trial.scene.find(address);
    const std::vector<std::string> original = trial.subtree(node);
    const Result<Edited> done = trial.scene.edit(Edit::duplicate(address));
    EXPECT_EQ(codeOf(done), address == "__root" ? "bad-edit" : "ok") << (done ? "" : done.error().text());
    if (!done) return address != "__root";
    EXPECT_EQ(trial.subtree(done->nodes.at(0)), original);
    EXPECT_EQ(trial.world.parent(done->nodes.at(0)), trial.world.parent(trial.scene.find(address)));
    return true;
  });
}

TEST(RootsProperty, ASavedSubtreeLooksLikeItsOriginal) {
  forRandomRoots([](RootsTrial& trial, const std::string& address) {
    const NodeId node = trial.scene.find(address);
    const Result<> done = trial.scene.saveTo(trial.folder.path("new/out.scene.json"), {.roots = {{node}}});
    if (codeOf(done) == "ref-out-of-closure" || address == "__root") return false;
    must(done);
    // These switches come down from its ancestors.
    if (!trial.world.visible(node) || !trial.world.get(node, "castShadows").asBool()) return false;
    EXPECT_EQ(trial.likeness("new/out.scene.json"), trial.subtree(node))
        << trial.folder.read("new/out.scene.json");
    return true;
  });
}

}  // namespace
}  // namespace diorama::test
