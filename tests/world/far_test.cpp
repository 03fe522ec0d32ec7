#include "support/far.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <diorama/animation.hpp>
#include <glm/ext/matrix_double4x4.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <map>
#include <numbers>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "support/rig.hpp"
#include "world/fixture.hpp"
#include "world/store/slot_table.hpp"

namespace diorama::test {
namespace {

class FarWorld : public WorldTest {
 protected:
  void openFar(const std::string& nodes) {
    files->write("main", withDoubleQuotes("{'diorama': 2, 'nodes': {" + nodes + "}}"));
    must(world.load("main"));
    EXPECT_THAT(problems(), IsEmpty());
  }
  DVec3 placeOf(std::string_view address) { return world.exactWorldPosition(at(address)); }
  /// The node that a ray finds straight down from 5 m above a point, and where.
  std::pair<std::string, DVec3> below(DVec3 point, bool markers = false) {
    const DVec3 origin = originNear(point);
    const auto hit =
        world.pick({point + DVec3(0, 5, 0) - origin, {0, -1, 0}}, {.markers = markers, .origin = origin});
    return hit ? std::pair(world.address(hit->node), origin + DVec3(hit->point)) : std::pair("", DVec3(0));
  }
};

TEST_F(FarWorld, NodesKeepTheDigitsOfTheirFile) {
  openFar(R"('peg': {'position': [10000000.37, 1.2, -5400000.2]},
    'site': {'position': [10000000, 0, 5400000], 'eulerAngles': [0, 90, 0], 'scale': 2,
             'children': {'post': {'position': [0.15, 1, 0.3]}}})");
  EXPECT_EQ(world.exactPosition(at("peg")), DVec3(10000000.37, 1.2F, -5400000.2));
  EXPECT_EQ(world.get(at("peg"), "position").text(), "[10000000.37, 1.2, -5400000.2]");
  EXPECT_TRUE(isAt(placeOf("post"), {10000000.6, 2, 5399999.7}));
  EXPECT_TRUE(near(world.worldMatrixFrom({10000000, 0, 5400000}, at("post")).position(), {0.6F, 2, -0.3F}));
  EXPECT_TRUE(isAt(world.toWorldSpace(at("site"), {0.05, 0, 0}), {10000000, 0, 5399999.9}));
  EXPECT_TRUE(isAt(world.toLocalSpace(at("site"), {10000000.01, 0, 5400000}).value(), {0, 0, 0.005}));
  // The float calls give the nearest floats.
  EXPECT_EQ(world.transform(at("peg")).position, Vec3(10000000, 1.2F, -5400000));
  EXPECT_EQ(positionOf("post"), Vec3(10000001, 2, 5399999.5F));
}

TEST_F(FarWorld, AnOffsetThatAParentCancelsIsGoneFromTheFloatsToo) {
  openFar(R"('back': {'position': [-10000000, 0, -5400000], 'children': {
    'wall': {'position': [10000000.37, 0, 5400000.2], 'children': {'brick': {'mesh': {'kind': 'box', 'size': 0.1}, 'position': [0, 1, 0]}}}}})");
  for (const double shift : {0.0, 0.01}) {
    world.setExactPosition(at("back"), {shift - 10000000, 0, -5400000});
    const Vec3 expected(0.37 + shift, 1, 0.2);
    EXPECT_TRUE(near(positionOf("brick"), expected));
    world.update();
    EXPECT_TRUE(near(positionOf("brick"), expected));
    EXPECT_TRUE(near(world.bounds().center(), expected));
  }
}

TEST_F(FarWorld, ATurnOrAScaleActsOnAFarChildAsItIsWritten) {
  openFar(R"('turned': {'eulerAngles': [0, 30, 0], 'children': {'a': {'position': [10000000, 0, 0]}}},
    'shrunk': {'scale': 0.001, 'children': {'b': {'position': [10000000370, 0, 0]}}})");
  EXPECT_TRUE(isAt(placeOf("a"), {5e6 * std::numbers::sqrt3, 0, -5e6}));
  EXPECT_TRUE(isAt(placeOf("b"), {10000000.37, 0, 0}));
}

TEST_F(FarWorld, PartsOverridesAndArgumentsMayBeFar) {
  files->write("cell", withDoubleQuotes(R"({'diorama': 2, 'params': {'x': 0}, 'nodes': {
    'house': {'position': [10000000.37, 0, 0.2], 'children': {'door': {'position': [0.25, 0, 0]}}},
    'well': {}, 'tree': {'position': [{'$param': 'x'}, 0, 0]}}})"));
  files->write("rooted", withDoubleQuotes("{'diorama': 2, 'root': {'position': [10000000.11, 0, 0]}}"));
  openFar(R"('cell': {'prefab': 'cell', 'position': [0.1, 0, 0], 'args': {'x': 9000000.01}, 'overrides': {
    'well': {'position': [0, 0, 5400000.2], 'children': {'bucket': {'position': [0, 0, 0.03]}}},
    'house': {'visible': false, 'tags': ['old']}}}, 'rooted': {'prefab': 'rooted'})");
  EXPECT_TRUE(isAt(placeOf("cell/house/door"), {10000000.72, 0, 0.2}));
  EXPECT_TRUE(isAt(placeOf("bucket"), {0.1, 0, 5400000.23}));
  EXPECT_TRUE(isAt(placeOf("cell/tree"), {9000000.11, 0, 0}));
  EXPECT_TRUE(isAt(placeOf("rooted"), {10000000.11, 0, 0}));

  world.setExactPosition(at("cell/house"), {10000000.01, 0, 0});
  must(world.setArguments(at("cell"), Value::Object{{"x", 9000000.02}}));
  EXPECT_TRUE(isAt(placeOf("cell/house/door"), {10000000.36, 0, 0}));
  EXPECT_TRUE(isAt(placeOf("cell/tree"), {9000000.12, 0, 0}));
}

TEST_F(FarWorld, ModelsKeepTheDigitsOfTranslationsAndMatrices) {
  files->write("m.gltf", triangleModel(withDoubleQuotes(R"([
    {'name': 'back', 'translation': [-10000000, 0, -5400000], 'children': [1]},
    {'name': 'wall', 'mesh': 0, 'translation': [10000000.37, 0, 5400000.2]},
    {'name': 'site', 'children': [3], 'matrix': [0.6, 0, -0.8, 0, 0, 1, 0, 0, 0.8, 0, 0.6, 0, 0.01, 0, 0, 1]},
    {'name': 'roof', 'mesh': 0, 'matrix': [1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 10000000.5, 2, 0, 1]}])"),
                                       "[0, 2]"));
  openFar("'m': {'model': 'm.gltf'}");
  EXPECT_TRUE(near(positionOf("m/back/wall"), {0.37F, 0, 0.2F}));
  EXPECT_TRUE(near(must(world.modelMeshes("m.gltf"))[0].matrix.position(), {0.37F, 0, 0.2F}));
  const DVec3 roof(6000000.31, 2, -8000000.4);
  EXPECT_TRUE(isAt(placeOf("m/site/roof"), roof));
  // The triangle lies flat, with its right angle at the node and its sides along (0.6, -0.8) and (-0.8,
  // -0.6).
  EXPECT_EQ(below(roof + DVec3(0, 0, -0.01)).first, "m/site/roof");
  EXPECT_EQ(below(roof + DVec3(0, 0, 0.01)).first, "");
}

TEST_F(FarWorld, ASkinBendsWhereItsModelIsAFarPart) {
  writeRig(*files);
  prefab("cell", R"("fox": {"model": "rig.gltf", "position": )" + placeText(kFarPlace) + "}");
  open(R"("cell": {"prefab": "cell"})");
  must(showClip(world, at("cell/fox"), "Bend", 1));
  // The tip is a metre from the knee, which has turned by 45 degrees.
  const Bounds box = world.boundsFrom(kFarPlace, at("cell/fox/skin"));
  EXPECT_TRUE(near(box.min, {-1, 0, 0}, 1e-3F));
  EXPECT_TRUE(near(box.max, {1, 1.7071F, 0}, 1e-3F));
}

TEST_F(FarWorld, APartMovedUnderAFarNodeIsDrawnAndPickedThere) {
  prefab("post", R"("wood": {"mesh": {"kind": "box", "size": 0.1}, "position": [0.3, 0, 0]})");
  openFar("'near': {'prefab': 'post'}, 'beside': {'prefab': 'post', 'position': " +
          placeText(kFarPlace + DVec3(0, 0, 7.7)) + "}, 'site': {'position': " + placeText(kFarPlace) + "}");
  for (const char* part : {"near/wood", "beside/wood"}) {
    must(world.reparent(at(part), at("site")));
    EXPECT_TRUE(isAt(placeOf(part), kFarPlace + DVec3(0.3, 0, 0)));
    EXPECT_EQ(below(kFarPlace + DVec3(0.349, 0, 0)).first, part);
    EXPECT_EQ(below(kFarPlace + DVec3(0.351, 0, 0)).first, "");
    world.remove(at(part));
  }
}

TEST_F(FarWorld, AFloatSetterLeavesAloneWhatItDoesNotChange) {
  openFar("'peg': {'position': " + placeText(kFarPlace) + "}, 'group': {'position': [10000000, 0, 0]}");
  const NodeId peg = at("peg");
  world.setPosition(peg, world.transform(peg).position + Vec3(0, 3, 0));
  EXPECT_TRUE(isAt(world.exactPosition(peg), kFarPlace + DVec3(0, 3, 0)));
  must(world.reparent(peg, at("group"), true));
  EXPECT_TRUE(isAt(world.exactPosition(peg), {0.37, 3, kFarPlace.z}));
  EXPECT_TRUE(world.setWorldTransform(peg, world.worldTransform(peg)));
  EXPECT_TRUE(isAt(placeOf("peg"), kFarPlace + DVec3(0, 3, 0)));
  world.setPosition(peg, {0, 0, 20000});
  EXPECT_EQ(world.exactPosition(peg), DVec3(0, 0, 20000));

  must(world.set(peg, "position", json("[1, 2, 7000000.123]")));
  EXPECT_EQ(field("peg", "position"), "[1, 2, 7000000.123]");
  for (const double x : {10000000.1, 10000000.2}) {
    const NodeId made = must(world.spawn(Value::Object{{"position", Value::position({x, 0, 0})}}));
    EXPECT_EQ(world.exactWorldPosition(made).x, x);
  }
  world.setExactPosition(peg, {1e300, 0, 0});
  EXPECT_FALSE(world.setExactWorldPosition(peg, {std::nan(""), 0, 0}));
  EXPECT_EQ(field("peg", "position"), "[1, 2, 7000000.123]");
}

TEST_F(FarWorld, AChangeToTheFileThatFloatsCannotSeeMovesTheNode) {
  open(R"("box": {"mesh": {"kind": "box", "size": 0.1}, "position": [10000000.1, 0, 0]})");
  EXPECT_EQ(below({10000000.1, 0, 0}).first, "box");
  rewrite("main", R"("box": {"mesh": {"kind": "box", "size": 0.1}, "position": [10000000.3, 0, 0]})");
  EXPECT_EQ(below({10000000.1, 0, 0}).first, "");
  EXPECT_EQ(below({10000000.3, 0, 0}).first, "box");
}

TEST_F(FarWorld, PicksBoundsAndViewsTellPostsApart) {
  prefab("post", R"("wood": {"mesh": {"kind": "box", "size": [0.1, 1.5, 0.1]}})");
  openFar("'site': {'position': " + placeText(kFarPlace) + R"(, 'children': {
    'a': {'mesh': {'kind': 'box', 'size': [0.1, 1.5, 0.1]}}, 'b': {'prefab': 'post', 'position': [0.3, 0, 0]},
    'mark': {'position': [0, 0, 2.4]}, 'eye': {'camera': {}, 'position': [0.3, 0, 4]}}})");
  EXPECT_EQ(below(kFarPlace + DVec3(0.049, 0, 0)).first, "a");
  EXPECT_EQ(below(kFarPlace + DVec3(0.051, 0, 0)).first, "");
  EXPECT_EQ(below(kFarPlace + DVec3(0.251, 0, 0)).first, "b/wood");
  EXPECT_TRUE(isAt(below(kFarPlace + DVec3(0.251, 0, 0)).second, kFarPlace + DVec3(0.251, 0.75, 0)));
  EXPECT_EQ(below(kFarPlace + DVec3(0, 0, 2.4), true).first, "mark");
  EXPECT_TRUE(near(world.boundsFrom(kFarPlace).max, {0.35F, 0.75F, 0.05F}));

  const View view = world.view(1.F);
  EXPECT_TRUE(isAt(view.exactPosition(), kFarPlace + DVec3(0.3, 0, 4)));
  EXPECT_TRUE(near(view.from(kFarPlace).position, {0.3F, 0, 4}));
  EXPECT_THAT(addresses(world.pickBox(view, {49, 49}, {51, 51}, {100, 100})), ElementsAre("b/wood"));
}

TEST_F(FarWorld, TheCameraBlockMayBeFar) {
  files->write("main", R"({"camera": {"position": [10000000.1, 0, 0.3], "target": [10000000.4, 0, 0]}})");
  must(world.load("main"));
  EXPECT_TRUE(isAt(world.view(1.F).exactPosition(), {10000000.1, 0, 0.3}));
  EXPECT_TRUE(near(world.view(1.F).rotation * Vec3(0, 0, -1), glm::normalize(Vec3(1, 0, -1))));
}

TEST_F(FarWorld, ANearWorldStoresNothingMore) {
  lampPrefab();
  open(R"("lamp": {"prefab": "lamp", "position": [8000, 0, -8000]})");
  world.setExactPosition(at("lamp/pole"), {1, 2, 3});
  world.update();
  EXPECT_EQ(below({8001, 0, -7997}).first, "lamp/pole");
  EXPECT_FALSE(world.state().hasFarPlaces());
  EXPECT_EQ(world.state().slots.farLocals.capacity() + world.state().slots.farWorlds.capacity(), 0);
}

/// A random scene of nested prefabs, and the same as a tree of matrices in doubles.
class RandomFarScene {
 public:
  struct Node {
    std::string parent;
    DVec3 position{0};
    DVec3 degrees{0};
    double scale = 1;
  };

  RandomFarScene(MemoryFiles& files, unsigned seed) : random_(seed) {
    std::map<std::string, Node> inner;
    for (const char* name : {"inner", "outer", "main"}) {
      std::string text;
      for (int i = 0; i < 2; ++i)
        text += addNode("", 0, std::string_view(name) == "main" ? "outer" : "inner", inner);
      files.write(name, withDoubleQuotes("{'nodes': {" + text + "}}"));
      inner = std::exchange(nodes, {});
    }
    nodes = std::move(inner);
  }

  glm::dmat4 matrixOf(const std::string& address) const {
    if (address.empty()) return glm::identity<glm::dmat4>();
    const Node& node = nodes.at(address);
    glm::dmat4 matrix = glm::translate(matrixOf(node.parent), node.position);
    for (const int axis : {1, 0, 2})
      matrix = glm::rotate(matrix, glm::radians(node.degrees[axis]), glm::dmat3(1)[axis]);
    return glm::scale(matrix, DVec3(node.scale));
  }
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  DVec3 anyPosition() {
    const int reach = below(3) == 0 ? 2'000'000'000 : 20'000;
    return DVec3(below(reach), below(reach), below(reach)) / 1000.0 - reach / 2000.0;
  }

  /// By address.
  std::map<std::string, Node> nodes;

 private:
  std::string addNode(const std::string& parent, int depth, const char* prefab,
                      const std::map<std::string, Node>& parts) {
    const std::string key = fmt::format("n{}", ++count_);
    Node node{parent, anyPosition()};
    if (below(2) == 0) node.degrees = DVec3(below(120) - 60, below(3400) / 10.0 - 170, below(2) * 45);
    if (below(3) == 0) node.scale = std::array{0.3, 0.9, 1.1}[below(3)];
    nodes[key] = node;
    std::string text = fmt::format("'{}': {{'position': {}, 'eulerAngles': {}, 'scale': {}, ", key,
                                   placeText(node.position), placeText(node.degrees), node.scale);
    if (parts.empty() || below(2) == 0) {
      text += "'mesh': {'kind': 'sphere', 'radius': 0.02}, ";
    } else {
      for (const auto& [address, part] : parts) {
        Node& copy = nodes[fmt::format("{}/{}", key, address)] = part;
        copy.parent = part.parent.empty() ? key : fmt::format("{}/{}", key, part.parent);
      }
      const std::string& moved = std::next(parts.begin(), below(static_cast<int>(parts.size())))->first;
      text += fmt::format("'prefab': '{}', 'overrides': {{'{}': {{'position': {}}}}}, ", prefab, moved,
                          placeText(nodes[key + "/" + moved].position = anyPosition()));
    }
    return text + "'children': {" + (depth < 2 ? addNode(key, depth + 1, prefab, parts) : "") + "}}, ";
  }

  std::mt19937 random_;
  int count_ = 0;
};

TEST(FarProperty, RandomNestedScenesAgreeWithMatricesInDoubles) {
  constexpr double kMillimetre = 1e-3;
  for (unsigned seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    const auto files = std::make_shared<MemoryFiles>();
    RandomFarScene scene(*files, seed);
    World world({files});
    must(world.load("main"));
    ASSERT_EQ(world.stats().nodes, scene.nodes.size());
    for (int round = 0; round < 3; ++round) {
      if (round != 1) world.update();
      for (const auto& [address, expected] : scene.nodes) {
        const NodeId node = must(world.require(address));
        const glm::dmat4 matrix = scene.matrixOf(address);
        const DVec3 place(matrix[3]);
        ASSERT_TRUE(isAt(world.exactWorldPosition(node), place, kMillimetre)) << address;
        if (round == 1 || !world.mesh(node)) continue;
        const auto hit = world.pick({{0, 0.1F, 0}, {0, -1, 0}}, {.origin = place});
        ASSERT_TRUE(hit && hit->node == node) << address;
        // The sphere's facets are within 2% of its radius.
        ASSERT_NEAR(hit->point.y, 0.02 * glm::length(DVec3(matrix[0])), kMillimetre) << address;
      }
      world.forEachMatrix([&](std::span<const NodeId> nodes, std::span<const Affine> matrices) {
        for (std::size_t i = 0; i < nodes.size(); ++i) {
          const DVec3 place(scene.matrixOf(world.address(nodes[i]))[3]);
          EXPECT_TRUE(isAt(matrices[i].position(), place, kMillimetre + 3e-7 * glm::length(place)));
        }
      });
      for (int write = 0; write < 3; ++write) {
        auto& [address, node] =
            *std::next(scene.nodes.begin(), scene.below(static_cast<int>(scene.nodes.size())));
        world.setExactPosition(must(world.require(address)), node.position = scene.anyPosition());
      }
    }
  }
}

}  // namespace
}  // namespace diorama::test
