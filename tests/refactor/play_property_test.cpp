// Each refactoring must leave the world as it was, at rest and after 30 frames of play, or say why not.
// DIORAMA_PROJECTS sets how many projects each is tried on, and DIORAMA_SEED the first one's seed.
#include <diorama/refactor.hpp>

#include "edit/random_project.hpp"
#include "refactor/played_world.hpp"
#include "refactor/playing_project.hpp"

namespace diorama::test {
namespace {

/// How the attempts of one test came out.
struct Outcomes {
  std::size_t kept = 0;
  /// The world differs, and a warning said so.
  std::size_t excused = 0;
  /// Among the kept: a warning said that it may differ.
  std::size_t needlessWarnings = 0;
};

/// A follower that is a child of its own path is one of its waypoints, so it can come to stand on another.
/// The way from one to the other is then only rounding error, and no heading to compare.
void keepHeadingsOfOwnWaypoints(World& world) {
  for (const NodeId node : world.withComponent("FollowPath")) {
    const Value path = world.get(node, "components.FollowPath.path");
    if (path.isNode() && path.asNode() == world.parent(node))
      must(world.set(node, "components.FollowPath.face", false));
  }
}

/// Every other project has version 2 of the format.
class PlayTrial {
 public:
  PlayTrial(unsigned seed, bool reusesPrefabs, Outcomes& outcomes)
      : random(seed, reusesPrefabs, seed % 2 == 0 ? 2 : 1), outcomes_(outcomes) {
    for (const auto& [path, text] : random.files) folder.write(path, text);
    file = PlayingProject::kScenes[random.below(3)];
    editor.emplace(folder.path(file), Mode::Edit);
    editor->world.forEach([&](NodeId node) {
      if (editor->world.origin(node) == Origin::Generated) return;
      addresses.push_back(editor->world.address(node));
      if (editor->world.origin(node) == Origin::File) keys.push_back(addresses.back());
    });
  }

  std::string context() const {
    std::string text = "in " + file + "\n";
    for (const char* path : PlayingProject::kScenes)
      text += std::string(path) + ": " + json(random.files.at(path)).text() + "\n";
    return text;
  }

  /// The outermost scene and the refactored one, each at rest and in play.
  std::vector<WorldPicture> pictures() const {
    std::vector<WorldPicture> all;
    for (const std::string& path : std::set<std::string>{PlayingProject::kScenes[0], file}) {
      LuaGame fresh(folder.path(path), Mode::Edit);
      // The guide that FollowPath draws in edit mode is compared too.
      fresh.game.step();
      all.emplace_back(fresh.world);
      keepHeadingsOfOwnWaypoints(fresh.world);
      fresh.play();
      all.emplace_back(fresh.world);
    }
    return all;
  }

  /// Returns whether the refactoring was made. One that was not must have had one of the `refusals`.
  bool expectKept(const std::string& what, const std::function<Result<Refactored>()>& refactor,
                  std::initializer_list<const char*> refusals = {}) {
    if (before_.empty()) before_ = pictures();
    const Result<Refactored> done = refactor();
    if (!done) {
      EXPECT_THAT(refusals, testing::Contains(codeOf(done))) << what << ": " << done.error().text();
      return false;
    }
    std::vector<WorldPicture> after = pictures();
    std::string difference;
    for (std::size_t i = 0; i < after.size() && difference.empty(); ++i)
      difference = after[i].differenceFrom(before_[i]);
    before_ = std::move(after);
    note(what, difference, std::ranges::any_of(done->warnings, [](const Diagnostic& warning) {
           return warning.code == "play-changed" || warning.code == "unresolved-override";
         }));
    return true;
  }

  void note(const std::string& what, const std::string& difference, bool excused) {
    EXPECT_TRUE(difference.empty() || excused) << what << "\n" << difference;
    ++(difference.empty() ? outcomes_.kept : outcomes_.excused);
    if (difference.empty() && excused) ++outcomes_.needlessWarnings;
  }

  Scene scene() const { return editor->scene; }

  PlayingProject random;
  TempFolder folder;
  std::string file;
  std::optional<LuaGame> editor;
  /// Of all the nodes that are not generated, and of the file's own.
  std::vector<std::string> addresses;
  std::vector<std::string> keys;

 private:
  Outcomes& outcomes_;
  std::vector<WorldPicture> before_;
};

void forPlayingProjects(const std::function<void(PlayTrial&)>& attempt, bool reusesPrefabs = true) {
  const auto first = static_cast<unsigned>(countFrom("DIORAMA_SEED", 1));
  const std::size_t count = countFrom("DIORAMA_PROJECTS", 12);
  Outcomes outcomes;
  for (unsigned seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    PlayTrial trial(seed, reusesPrefabs, outcomes);
    SCOPED_TRACE("DIORAMA_SEED=" + std::to_string(seed) + " " + trial.context());
    attempt(trial);
  }
  std::printf("%zu kept the world (%zu of them warned), and %zu said why not\n", outcomes.kept,
              outcomes.needlessWarnings, outcomes.excused);
  if (testing::Test::HasFailure()) return;
  // A warning excuses any difference, so the test is worth only as much as warnings are rare.
  EXPECT_GE(outcomes.kept, count / 3);
  EXPECT_GE(outcomes.kept - outcomes.needlessWarnings, 2 * (outcomes.excused + outcomes.needlessWarnings));
}

bool hasAny(const World& world, NodeId node, std::initializer_list<const char*> types) {
  const Value components = world.get(node, "components");
  return std::ranges::any_of(types, [&](const char* type) { return !components[type].isNull(); });
}

TEST(RefactorInPlay, RenameKeepsTheWorld) {
  forPlayingProjects([](PlayTrial& trial) {
    const std::string address = trial.random.anyOf(trial.addresses);
    const std::string key = trial.random.oneIn(2) ? "renamed" : "m";
    trial.expectKept("rename " + address, [&] { return renameNode(trial.scene(), address, key); },
                     {"bad-edit"});
  });
}

TEST(RefactorInPlay, MovingAFileKeepsTheWorld) {
  forPlayingProjects([](PlayTrial& trial) {
    const std::string path = trial.random.anyOf(
        std::array{"rig.gltf", "knob.scene.json", "lua", "lua/scatter.lua", "parts/paint.json", "note.txt"});
    trial.expectKept("mv " + path, [&] {
      return moveFile(trial.editor->game.workspace(), trial.folder.path(path),
                      trial.folder.path("deep/down/"));
    });
  });
}

TEST(RefactorInPlay, ExtractKeepsTheWorldAndSoDoesUnpackAfterIt) {
  forPlayingProjects([](PlayTrial& trial) {
    const std::string key = trial.random.anyOf(trial.keys);
    const auto extract = [&] {
      return extractPrefab(trial.scene(), key, trial.folder.path("new/made.scene.json"));
    };
    if (!trial.expectKept("extract " + key, extract, {"shadowed-key"})) return;
    trial.expectKept("extract and unpack " + key, [&] { return unpackInstance(trial.scene(), key); });
  });
}

TEST(RefactorInPlay, UnpackKeepsTheWorld) {
  forPlayingProjects([](PlayTrial& trial) {
    // The second is often an instance that the first has set free.
    std::string done = "unpack";
    for (int round = 0; round < 2; ++round) {
      const World& world = trial.editor->world;
      std::vector<NodeId> instances = world.withSource(Source::Prefab);
      std::erase_if(instances, [&](NodeId node) { return world.origin(node) != Origin::File; });
      if (instances.empty()) return;
      const std::string key = world.address(trial.random.anyOf(instances));
      done += " " + key;
      trial.expectKept(done, [&] { return unpackInstance(trial.scene(), key); }, {"unresolved-override"});
    }
  });
}

TEST(RefactorInPlay, ApplyKeepsTheWorldWhenNoOtherInstanceGainsTheValue) {
  const auto attempt = [](PlayTrial& trial) {
    // First one field of one part, if there is one to apply, and then all the rest.
    const World& world = trial.editor->world;
    std::vector<std::string> parts{"z"};
    std::ranges::copy_if(trial.addresses, std::back_inserter(parts), [&](const std::string& address) {
      return address.starts_with("z/") && !world.overridden(world.find(address)).empty();
    });
    const std::string part = trial.random.anyOf(parts);
    const std::string field =
        trial.random.anyOf(std::array{"", "components", "components.Note.deep", "components.Spin.speed"});
    const std::string first = "apply " + part + " " + field;
    trial.expectKept(first, [&] { return applyOverride(trial.scene(), part, field); },
                     {"bad-edit", "ref-out-of-closure"});
    trial.expectKept(first + ", then z", [&] { return applyOverride(trial.scene(), "z"); },
                     {"bad-edit", "ref-out-of-closure"});
  };
  forPlayingProjects(attempt, false);
}

TEST(RefactorInPlay, ADuplicateLooksAndMovesLikeItsOriginal) {
  forPlayingProjects([](PlayTrial& trial) {
    const std::string address = trial.random.anyOf(trial.addresses);
    const std::size_t depth = std::ranges::count(address, '/');
    // A part that holds an instance has the most layers to fold.
    const std::string original =
        depth > 1 ? address.substr(0, address.find('/', address.find('/') + 1)) : address;
    if (const auto copied = trial.scene().edit(Edit::duplicate(original, "twin")); !copied) {
      EXPECT_THAT(copied.error().text(), testing::HasSubstr("is a part of a model"));
      return;
    }
    must(trial.scene().save());
    LuaGame fresh(trial.scene().path(), Mode::Edit);
    const World& world = fresh.world;
    // A copy draws random numbers of its own, is no other node's target, and is not its parent's first child.
    bool differs = !world.withComponent("Paint").empty();
    for (NodeId above = world.parent(world.find(original)); above; above = world.parent(above))
      differs = differs || hasAny(world, above, {"Animator"});
    world.forEach(
        [&](NodeId node) {
          differs = differs || hasAny(world, node, {"Jitter"}) || world.name(node) == "stone";
        },
        world.find(original));
    const auto difference = [&] {
      return WorldPicture(world, world.find("twin"))
          .differenceFrom(WorldPicture(world, world.find(original)));
    };
    std::string found = difference();
    keepHeadingsOfOwnWaypoints(fresh.world);
    fresh.play();
    if (found.empty()) found = difference();
    trial.note("duplicate " + original, found, differs && !found.empty());
  });
}

TEST(RefactorInPlay, ANodeThatMovesWithItsWorldTransformStaysAndSpinsAsItDid) {
  forPlayingProjects([](PlayTrial& trial) {
    const std::string key = trial.random.anyOf(trial.keys);
    const World& world = trial.editor->world;
    // Under a parent that moves, a node moves too, and one that is scaled unevenly may shear it.
    const auto isSteady = [&](NodeId parent) {
      for (NodeId at = parent; at; at = world.parent(at)) {
        const Vec3 scale = glm::abs(world.transform(at).scale);
        const bool inModel = world.location(at).file.ends_with(".gltf");
        if (scale != Vec3(scale.x) || scale.x == 0 || inModel || !world.active(at) ||
            hasAny(world, at, {"Spin", "Bob", "Swell", "FollowPath"})) {
          return false;
        }
      }
      return true;
    };
    std::vector<std::string> parents{""};
    std::ranges::copy_if(trial.addresses, std::back_inserter(parents), [&](const std::string& address) {
      return isSteady(world.find(address)) && !world.contains(world.find(key), world.find(address));
    });
    if (!isSteady(world.parent(world.find(key)))) return;
    const std::string parent = trial.random.anyOf(parents);
    // These place their node in its parent's space, or by a route that it may join.
    must(trial.scene().edit(Edit::set(key, "components", json(R"({"Spin": {"axis": [1, 2, 3]}})"))));
    if (trial.random.oneIn(2)) must(trial.scene().edit(Edit::set(key, "scale", Vec3(2, -1, 0.5F))));

    const auto matrices = [&] {
      must(trial.scene().save());
      LuaGame fresh(trial.scene().path(), Mode::Edit);
      Value all;
      for (const int frames : {0, 30}) {
        fresh.play(frames);
        const Affine matrix = fresh.world.worldMatrix(fresh.world.find(key));
        all.push(Value::Array{matrix.axis(0), matrix.axis(1), matrix.axis(2), matrix.position()});
      }
      return all;
    };
    const Value before = matrices();
    must(trial.scene().edit(Edit::move(key, parent, {}, true)));
    const Value after = matrices();
    trial.note("move " + key + " under " + parent,
               nearlyEqual(before, after) ? "" : before.text() + " became " + after.text(), false);
  });
}

}  // namespace
}  // namespace diorama::test
