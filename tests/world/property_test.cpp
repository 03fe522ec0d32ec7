#include <fmt/core.h>

#include <cstdlib>
#include <random>

#include "support/instruction_sets.hpp"
#include "support/random_prefabs.hpp"
#include "world/fixture.hpp"
#include "world/frame/place.hpp"
#include "world/store/store.hpp"

namespace diorama::test {
namespace {

struct Typed {
  Value x;
  Value y;
};

class Property : public WorldTest {};

/// DIORAMA_SEEDS makes a run longer.
unsigned seeds(unsigned usual) {
  const char* asked = std::getenv("DIORAMA_SEEDS");
  return asked != nullptr ? static_cast<unsigned>(std::stoul(asked)) : usual;
}

class ComposerProperty : public WorldTest, public testing::WithParamInterface<PrefabFeatures> {
 protected:
  using Texts = std::map<std::string, Value>;

  std::unique_ptr<World> load(const Texts& texts, const Value& args = {}) {
    for (const auto& [name, text] : texts) files->write(name, text.pretty());
    auto loaded = std::make_unique<World>(WorldOptions{files});
    loaded->state().library.expressions().setEvaluator(simpleExpression);
    loaded->components().add<Typed>("Typed").field("x", &Typed::x).field("y", &Typed::y);
    must(loaded->loadWith(RandomPrefabs::name(0), args));
    return loaded;
  }

  /// What differs in the node; "" when nothing does.
  static std::string differenceOf(const World& live, const NaiveWorld::Row& row) {
    const NodeId node = live.find(row.address);
    if (live.address(node) != row.address) return "it is missing";
    if (live.address(live.parent(node)) != row.parent) return "its parent is not " + row.parent;
    if (!near(live.worldMatrix(node), row.matrix, 1e-3F)) return "its matrix";
    if (live.visible(node) != row.visible || live.get(node, "castShadows").asBool() != row.castShadows)
      return "its flags";
    const Value definition = live.addressed(live.definition(node));
    if (definition["material"] != row.material || definition["tags"] != row.tags ||
        withoutNulls(definition["components"]) != withoutNulls(row.components))
      return definition.text() + " against " + row.material.text() + row.components.text();
    if (const Value args = live.addressed(live.arguments(node)); args != row.args)
      return args.text() + " against " + row.args.text();
    if (live.mesh(node).has_value() != row.hasMesh || live.tags(node).size() != row.tags.size())
      return "its mesh or tags";
    if (row.hasMesh && (live.material(node)->roughness != row.material["roughness"].asFloat(0.8F) ||
                        live.material(node)->opacity != row.material["opacity"].asFloat(1)))
      return "the material that is drawn";
    const Typed* typed = live.get<Typed>(node);
    if ((typed != nullptr) != (row.components.find("Typed") != nullptr)) return "whether it has Typed";
    return typed == nullptr || live.addressed(typed->x) == row.components["Typed"]["x"] ? "" : "Typed.x";
  }

  static Value withoutNulls(Value components) {
    std::erase_if(components.editMembers(), [](const Value::Member& type) { return type.second.isNull(); });
    return components;
  }

  static std::string differenceOf(const World& live, const Texts& texts, const Value& args) {
    const NaiveWorld naive(texts, RandomPrefabs::name(0), args);
    if (naive.isUndecided()) return "";
    for (const NaiveWorld::Row& row : naive.rows()) {
      if (const std::string difference = differenceOf(live, row); !difference.empty())
        return row.address + ": " + difference;
    }
    std::vector<NodeId> nodes;
    live.forEach([&](NodeId node) { nodes.push_back(node); });
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const std::string address = live.address(nodes[i]);
      if (std::ranges::count(naive.rows(), address, &NaiveWorld::Row::address) == 0)
        return address + ": it should not be there";
      if ((!naive.hasMoves() && address != naive.rows()[i].address) ||
          live.precedes(nodes[i / 2], nodes[i]) != (i > 0))
        return address + ": its place in the order";
    }
    return nodes.size() == naive.rows().size() ? "" : "the number of nodes";
  }

  /// Takes out of `value`, a part of `texts`, all that a fresh load does not need to differ from the naive
  /// one.
  void shrink(Texts& texts, Value& value, const Value& args) {
    for (std::size_t i = value.members().size(); i-- > 0;) {
      const Value::Member member = value.members()[i];
      if (member.first.starts_with('$') || member.first == "diorama" || member.first == "params" ||
          member.first == "default")
        continue;
      value.erase(member.first);
      bool stillDiffers = false;
      try {
        const auto live = load(texts, args);
        const auto isUndeclared = [](const Diagnostic& problem) {
          return problem.code == "unknown-param" || problem.message.find(" must be ") != std::string::npos;
        };
        stillDiffers = (GetParam().mistakes || std::ranges::none_of(live->diagnostics(), isUndeclared)) &&
                       !differenceOf(*live, texts, args).empty();
      } catch (const std::exception& /*invalid*/) {
        // It is needed for the files to load.
        stillDiffers = false;
      }
      if (stillDiffers) continue;
      value.editMembers().insert(value.editMembers().begin() + static_cast<std::ptrdiff_t>(i), member);
      shrink(texts, value.editMembers()[i].second, args);
    }
  }

  void expectSame(const World& live, const RandomPrefabs& project, const Value& args = {}) {
    if (GetParam().moves && NaiveWorld(project.files, RandomPrefabs::name(0), args).isUndecided()) return;
    const std::string difference = differenceOf(live, project.files, args);

    if (difference.empty())
      return expectMatricesAgree(live, !GetParam().moves && live.state().store->moves.parts.empty());
    Texts texts = project.files;
    ASSERT_NE(differenceOf(*load(texts, args), texts, args), "")
        << "a fresh load is right, but not " << difference;
    for (int round = 0; round < 2; ++round) {
      for (auto& text : texts) shrink(texts, text.second, args);
    }
    std::string report = differenceOf(*load(texts, args), texts, args);
    for (const auto& [name, text] : texts) report += "\n" + name + " " + text.text();
    FAIL() << report;
  }

  static void expectMatricesAgree(const World& live, bool exactly) {
    std::size_t matrices = 0;
    live.forEachMatrix([&](std::span<const NodeId> ids, std::span<const Affine> run) {
      for (std::size_t i = 0; i < ids.size(); ++i, ++matrices)
        EXPECT_TRUE(near(run[i], live.worldMatrix(ids[i]), exactly ? 0 : 1e-2F)) << live.address(ids[i]);
    });
    EXPECT_EQ(matrices, live.stats().nodes);
  }

  static void disturb(World& live, RandomPrefabs& project) {
    std::vector<NodeId> nodes{NodeId{}};
    live.forEach([&](NodeId node) { nodes.push_back(node); });
    const NodeId node = nodes[project.below(nodes.size())];
    const NodeId other = nodes[project.below(nodes.size())];
    const Value argument = project.plainArguments();
    const std::array<std::function<void()>, 11> changes{
        [&] { live.setPosition(node, project.vector()); },
        [&] { live.setVisible(node, project.below(2) == 0); },
        [&] { live.remove(node); },
        [&] { (void)live.reparent(node, other); },
        [&] { (void)live.reparent(other, node); },
        [&] { must(live.spawnPrefab(RandomPrefabs::name(2), {}, node)); },
        [&] { must(live.set(node, "components.Typed.x", other)); },
        [&] { live.erase<Typed>(node); },
        [&] {
          for (const auto& [name, value] : argument.members()) (void)live.set(node, "args." + name, value);
        },
        [&] {
          for (const Value::Member& each : argument.members())
            (void)live.setSceneArguments(Value::Object{each});
        },
        [&] { live.update(); }};
    changes[project.below(changes.size())]();
  }

  static void expectWhole(const World& live) {
    std::size_t count = 0;
    live.forEach([&](NodeId node) {
      const NodeId parent = live.parent(node);
      EXPECT_TRUE(
          near(live.worldMatrix(node), live.worldMatrix(parent) * toAffine(live.transform(node)), 1e-2F))
          << live.address(node);
      EXPECT_EQ(live.visible(node), (!parent || live.visible(parent)) && live.get(node, "visible").asBool())
          << live.address(node);
      EXPECT_EQ(live.find(live.address(node)), node) << live.address(node);
      EXPECT_EQ(std::ranges::count(parent ? live.children(parent) : live.roots(), node), 1)
          << live.address(node);
      ++count;
    });
    EXPECT_EQ(count, live.stats().nodes);
  }

  void rewriteOne(World& live, RandomPrefabs& project) {
    const int index = project.below(RandomPrefabs::kFiles);
    project.remake(index);
    const std::string text = project.files[RandomPrefabs::name(index)].pretty();
    files->write(RandomPrefabs::name(index), text);
    SourceFile* file = live.state().library.find(RandomPrefabs::name(index));
    if (file == nullptr) return;
    must(file->document->assign(text));
    syncFiles(live.state(), {&file, 1});
  }

  static std::vector<std::string> problemsOf(const World& live) {
    std::vector<std::string> lines;
    for (const Diagnostic& diagnostic : live.diagnostics()) lines.push_back(diagnostic.text());
    std::ranges::sort(lines);
    return lines;
  }
};

constexpr std::array kFormats{PrefabFeatures{.version = 1}, PrefabFeatures{.expressions = true},
                              PrefabFeatures{.expressions = true, .moves = true, .mistakes = true}};
INSTANTIATE_TEST_SUITE_P(Formats, ComposerProperty, testing::ValuesIn(kFormats));

TEST_P(ComposerProperty, AgreesWithTheNaiveOne) {
  for (unsigned seed = 0; seed < seeds(100) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const RandomPrefabs project(seed, GetParam());
    const auto live = load(project.files);
    expectSame(*live, project);
    for (const Diagnostic& problem : GetParam().mistakes ? Diagnostics{} : live->diagnostics())
      EXPECT_EQ(problem.severity, Severity::Warning) << problem.text();
  }
}

TEST_P(ComposerProperty, SyncedWorldAgreesAfterFilesAndArgumentsChange) {
  for (unsigned seed = 0; seed < seeds(30) && !HasFailure(); ++seed) {
    RandomPrefabs project(seed, GetParam());
    const auto live = load(project.files);
    Value args;
    for (int step = 0; step < 6 && !HasFailure(); ++step) {
      SCOPED_TRACE(fmt::format("seed {} step {}", seed, step));
      rewriteOne(*live, project);
      expectSame(*live, project);

      std::vector<std::string> differing;
      std::ranges::set_symmetric_difference(problemsOf(*live), problemsOf(*load(project.files)),
                                            std::back_inserter(differing));
      EXPECT_THAT(differing, IsEmpty());
    }
    const Value wanted = project.plainArguments();
    for (const Value::Member& argument : wanted.members()) {
      if (HasFailure()) return;

      SCOPED_TRACE(fmt::format("seed {} argument {}", seed, argument.first));
      if (live->setSceneArguments(Value::Object{argument})) args.set(argument.first, argument.second);
      expectSame(*live, project, args);
    }
  }
}

TEST_P(ComposerProperty, WorldStaysWholeUnderRunTimeChangesAndRevertsToItsFiles) {
  for (unsigned seed = 0; seed < seeds(30) && !HasFailure(); ++seed) {
    RandomPrefabs project(seed, GetParam());
    const auto live = load(project.files);
    for (int step = 0; step < 24 && !HasFailure(); ++step) {
      SCOPED_TRACE(fmt::format("seed {} step {}", seed, step));
      step % 8 == 7 ? rewriteOne(*live, project) : disturb(*live, project);
      expectWhole(*live);
      if (step % 5 == 0) expectMatricesAgree(*live, false);
    }
    SCOPED_TRACE(seed);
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
  RandomPrefabs random(1);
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
      EXPECT_EQ(packedProduct(parent, toAffine(local)), worlds[1]);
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
