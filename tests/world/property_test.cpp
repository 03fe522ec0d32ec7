#include <fmt/core.h>

#include <random>

#include "support/instruction_sets.hpp"
#include "world/fixture.hpp"
#include "world/frame/place.hpp"
#include "world/naive_composer.hpp"
#include "world/store/slot_table.hpp"

namespace diorama::test {
namespace {

/// Four files, each of which may use those after it. Each draws its keys from one small set, so that a
/// file made anew keeps some nodes, moves some and loses others, and some addresses name nothing.
class RandomProject {
 public:
  static constexpr int kFiles = 4;

  explicit RandomProject(unsigned seed) : random_(seed) {
    for (int file = kFiles - 1; file >= 0; --file) remake(file);
  }

  static std::string name(int file) { return fmt::format("file{}", file); }
  int below(std::size_t count) { return static_cast<int>(random_() % count); }
  Vec3 vector() { return Vec3{below(9) - 4, below(9) - 4, below(9) - 4} * 0.5F; }

  void remake(int file) {
    file_ = file;
    keys_.clear();
    for (int i = 0; i < 8; ++i) keys_.push_back(key(file, i));
    std::shuffle(keys_.begin(), keys_.end(), random_);
    files[name(file)] = nodes(1 + below(3));
  }

  std::map<std::string, Value> files;

 private:
  static std::string key(int file, int index) {
    return fmt::format("{}{}", static_cast<char>('a' + file), index);
  }
  bool oneIn(int count) { return below(count) == 0; }

  std::string addressIn(int file) {
    if (oneIn(6) || !files.contains(name(file))) return key(file, below(8));
    const NaiveWorld world(files, name(file));
    return world.rows().empty() ? key(file, 0) : world.rows()[below(world.rows().size())].address;
  }

  Value fields(bool inOverride) {
    Value node = Value::Object{};
    if (oneIn(2)) node.set("position", vector());
    if (oneIn(3))
      oneIn(2) ? node.set("eulerAngles", vector() * 40.F) : node.set("rotation", fromEuler(vector() * 40.F));
    if (oneIn(5)) node.set("scale", Vec3{1.25F, oneIn(2) ? -1 : 0.5F, 1});
    if (oneIn(5)) node.set("visible", oneIn(2));
    if (oneIn(4)) node.set("castShadows", oneIn(2));
    if (oneIn(3)) node.set("material", Value::Object{{oneIn(2) ? "roughness" : "opacity", below(10) / 10.0}});
    if (inOverride && oneIn(5)) node.set("removed", !oneIn(3));
    if (oneIn(2)) {
      const Value value = oneIn(2) ? Value(below(5)) : Value(Value::Object{{"$ref", addressIn(file_)}});
      const Value component = inOverride && oneIn(4) ? Value() : Value::Object{{oneIn(2) ? "x" : "y", value}};
      node.set("components", Value::Object{{oneIn(2) ? "Typed" : "Plain", component}});
    }
    return node;
  }

  Value nodes(int count) {
    Value list = Value::Object{};
    for (; count > 0 && !keys_.empty(); --count) {
      const std::string own = keys_.back();
      keys_.pop_back();
      Value node = fields(false);
      if (oneIn(3)) node.set("children", nodes(below(3)));
      if (file_ + 1 < kFiles && !oneIn(3)) {
        const int inner = file_ + 1 + below(kFiles - file_ - 1);
        node.set("prefab", name(inner));
        Value overrides = Value::Object{};
        for (int i = below(4); i > 0; --i) {
          Value& override = overrides.set(addressIn(inner), fields(true));
          if (oneIn(4)) override.set("children", nodes(1 + below(2)));
        }
        node.set("overrides", overrides);
      } else if (oneIn(2)) {
        node.set("mesh", Value::Object{{"kind", "box"}});
      }
      list.set(own, node);
    }
    return list;
  }

  std::mt19937 random_;
  int file_ = 0;
  std::vector<std::string> keys_;
};

struct Typed {
  Value x;
  Value y;
};

class Property : public WorldTest {
 protected:
  static std::string textOf(const Value& nodes) { return Value(Value::Object{{"nodes", nodes}}).pretty(); }

  std::unique_ptr<World> load(const RandomProject& project) {
    for (const auto& [name, nodes] : project.files) files->write(name, textOf(nodes));
    auto loaded = std::make_unique<World>(WorldOptions{files});
    loaded->components().add<Typed>("Typed").field("x", &Typed::x).field("y", &Typed::y);
    must(loaded->load("file0"));
    return loaded;
  }

  static void expectSame(const World& live, NodeId node, const NaiveWorld::Row& row) {
    SCOPED_TRACE(row.address);
    ASSERT_EQ(live.address(node), row.address);
    EXPECT_EQ(live.find(row.address), node);
    EXPECT_EQ(live.address(live.parent(node)), row.parent);
    EXPECT_TRUE(near(live.worldMatrix(node), row.matrix, 1e-3F));
    EXPECT_EQ(live.visible(node), row.visible);
    EXPECT_EQ(live.get(node, "castShadows").asBool(), row.castShadows);
    const Value definition = live.addressed(live.definition(node));
    EXPECT_TRUE(definition["material"] == row.material) << definition.text();
    EXPECT_TRUE(definition["components"] == row.components) << definition.text() << row.components.text();
    const Typed* typed = live.get<Typed>(node);
    ASSERT_EQ(typed != nullptr, row.components.find("Typed") != nullptr);
    if (typed != nullptr) {
      EXPECT_EQ(live.addressed(typed->x).text(), row.components["Typed"]["x"].text());
    }
  }

  static void expectSame(const World& live, const RandomProject& project) {
    const NaiveWorld naive(project.files, "file0");
    std::vector<NodeId> nodes;
    live.forEach([&](NodeId node) { nodes.push_back(node); });
    ASSERT_EQ(nodes.size(), naive.rows().size());
    EXPECT_EQ(live.stats().nodes, nodes.size());
    for (std::size_t i = 0; i < nodes.size() && !HasFailure(); ++i) {
      expectSame(live, nodes[i], naive.rows()[i]);
      EXPECT_EQ(live.precedes(nodes[i / 2], nodes[i]), i > 0);
    }
    std::size_t matrices = 0;
    live.forEachMatrix([&](std::span<const NodeId> ids, std::span<const Affine> run) {
      for (std::size_t i = 0; i < ids.size(); ++i, ++matrices) EXPECT_EQ(run[i], live.worldMatrix(ids[i]));
    });
    EXPECT_EQ(matrices, nodes.size());
  }

  static void disturb(World& live, RandomProject& project) {
    std::vector<NodeId> nodes{NodeId{}};
    live.forEach([&](NodeId node) { nodes.push_back(node); });
    const NodeId node = nodes[project.below(nodes.size())];
    const NodeId other = nodes[project.below(nodes.size())];
    const std::array<std::function<void()>, 8> changes{
        [&] { live.setPosition(node, project.vector()); },
        [&] { live.setVisible(node, project.below(2) == 0); },
        [&] { live.remove(node); },
        [&] { (void)live.reparent(node, other); },
        [&] { must(live.spawnPrefab("file2", {}, node)); },
        [&] { must(live.set(node, "components.Typed.x", other)); },
        [&] { live.erase<Typed>(node); },
        [&] { live.update(); }};
    changes[project.below(changes.size())]();
  }

  static void expectWhole(const World& live) {
    live.forEach([&](NodeId node) {
      const NodeId parent = live.parent(node);
      EXPECT_TRUE(
          near(live.worldMatrix(node), live.worldMatrix(parent) * toAffine(live.transform(node)), 1e-2F));
      EXPECT_EQ(live.visible(node), (!parent || live.visible(parent)) && live.get(node, "visible").asBool());
      EXPECT_EQ(live.find(live.address(node)), node);
    });
  }

  static void rewriteOne(World& live, RandomProject& project) {
    const int index = project.below(RandomProject::kFiles);
    SourceFile* file = live.state().library.find(RandomProject::name(index));
    if (file == nullptr) return;
    project.remake(index);
    must(file->document->assign(textOf(project.files[file->path])));
    syncFiles(live.state(), {&file, 1});
  }
};

TEST_F(Property, ComposerAgreesWithTheNaiveOne) {
  for (unsigned seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const RandomProject project(seed);
    expectSame(*load(project), project);
  }
}

TEST_F(Property, SyncedWorldAgreesAfterFilesChange) {
  for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
    RandomProject project(seed);
    const auto live = load(project);
    for (int step = 0; step < 6 && !HasFailure(); ++step) {
      SCOPED_TRACE(fmt::format("seed {} step {}", seed, step));
      rewriteOne(*live, project);
      expectSame(*live, project);
    }
  }
}

TEST_F(Property, WorldStaysWholeUnderRunTimeChangesAndRevertsToItsFiles) {
  for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomProject project(seed);
    const auto live = load(project);
    for (int step = 0; step < 24 && !HasFailure(); ++step) {
      step % 8 == 7 ? rewriteOne(*live, project) : disturb(*live, project);
      expectWhole(*live);
    }
    revertScene(live->state(), {});
    expectSame(*live, project);
  }
}

TEST_F(Property, ALargeFileOpensAsTheSameNodesAddedLater) {
  lampPrefab();
  const std::array kinds{
      R"("mesh": {"kind": "box", "size": [1, 2, 3]}, "material": {"color": "#f80", "opacity": 0.5})",
      R"("mesh": {"kind": "sphere", "segments": 5}, "visible": false, "scale": 2)",
      R"("mesh": {"kind": "sphere", "segments": 6}, "castShadows": false)",
      R"("mesh": {"kind": "plane"}, "tags": ["a"])",
      R"("prefab": "lamp")",
      R"("eulerAngles": [10, 20, 30])"};
  std::mt19937 random(1);
  std::string nodes;
  for (int i = 0; i < 600; ++i) {
    nodes += fmt::format(R"("a{0}": {{{1}, "position": [{0}, 1, 0], "children": {{"b{0}": {{{2}}}}}}},)", i,
                         kinds[random() % kinds.size()], kinds[random() % kinds.size()]);
  }
  const auto describe = [&] {
    world.update();
    std::vector<std::string> lines;
    world.forEach([&](NodeId node) {
      const NodeRef ref = world.state().find(node);
      const Look* look = world.state().stateOf(ref).look.get();
      const Bounds bounds = world.state().boundsOf(ref.slot);
      lines.push_back(fmt::format("{} {} {} {}", world.address(node), world.state().flagsOf(ref),
                                  Value(world.worldMatrix(node).point({1, 2, 3})).text(), bounds.max.y));
      if (look == nullptr) return;
      lines.push_back(fmt::format("{} {} {}", look->mesh->primitives[0].geometry->indices.size(),
                                  look->material(0).color.g, look->material(0).color.a));
    });
    return lines;
  };
  open("");
  rewrite("main", nodes);
  const std::vector<std::string> added = describe();
  world.unload({});
  open(nodes);
  EXPECT_EQ(describe(), added);
}

TEST(PlaceKernel, EveryInstructionSetGivesTheScalarValues) {
  RandomProject random(1);
  test::onEachInstructionSet([&] {
    for (int i = 0; i < 50; ++i) {
      const Affine parent = toAffine({random.vector(), fromEuler(random.vector() * 33.F), random.vector()});
      const Transform local{random.vector(), fromEuler(random.vector() * 33.F), random.vector()};
      Bounds extent;
      for (int corner = 0; corner < i % 3; ++corner) extent.add(random.vector());
      std::array<SlotHead, 2> heads{};
      const std::array locals{Transform{}, local};
      std::array worlds{parent, Affine{}};
      placeSlots(std::array{SlotRange{1, 1}}, heads.data(), locals.data(), worlds.data());
      EXPECT_EQ(worlds[1], parent * toAffine(local));
      EXPECT_EQ(placedBounds(worlds[1], extent), worlds[1] * extent);
    }
  });
}

TEST_F(Property, LargeFrameOnManyThreadsGivesTheScalarValues) {
  open("");
  prefab("empty", "");
  std::vector<NodeId> nodes(40000);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    nodes[i] = must(world.spawnPrefab("empty", {Vec3(static_cast<float>(i)), fromEuler({0, i, 0})}));
  }
  world.update();
  const auto isPlaced = [&](NodeId node) {
    return world.worldMatrix(node) == toAffine(world.transform(node));
  };
  EXPECT_TRUE(std::ranges::all_of(nodes, isPlaced));
}

}  // namespace
}  // namespace diorama::test
