#include <cmath>
#include <diorama/mesh.hpp>
#include <thread>

#include "assets/content_pool.hpp"
#include "assets/geometry/shapes.hpp"
#include "spatial/fixture.hpp"

namespace diorama::test {
namespace {

using Pick = SpaceTest;

TEST_F(Pick, GivesTheNearestSurfaceInMetres) {
  open(
      R"("far": {"mesh": {"kind": "box"}}, "near": {"mesh": {"kind": "box", "size": 2}, "position": [0, 4, 0]})");
  const auto hit = world.pick({{0.25F, 10, 0}, {0, -50, 0}});
  ASSERT_TRUE(hit);
  EXPECT_EQ(hit->node, at("near"));
  EXPECT_FLOAT_EQ(hit->distance, 5);
  EXPECT_TRUE(near(hit->point, {0.25F, 5, 0}));
  EXPECT_EQ(hit->normal, Vec3(0, 1, 0));
  EXPECT_EQ(picked(down(0), {.maxDistance = 4.9F}), "");
  EXPECT_EQ(picked(down(0), {.maxDistance = 5}), "near");
}

TEST_F(Pick, MissesTheCornerOfASpheresBox) {
  open(R"("ball": {"mesh": {"kind": "sphere"}})");
  EXPECT_EQ(picked(down(0.4F, 0.4F)), "");
  EXPECT_EQ(picked(down(0.3F, 0.3F)), "ball");
  EXPECT_FLOAT_EQ(world.pick(down(0))->distance, 9.5F) << "through the vertex at the pole";
}

TEST_F(Pick, HitsEveryEdgeOfABoxAlike) {
  open(R"("box": {"mesh": {"kind": "box"}})");
  for (const float x : {-0.5F, 0.F, 0.5F}) {
    for (const float z : {-0.5F, 0.F, 0.5F}) EXPECT_EQ(picked(down(x, z)), "box") << x << " " << z;
  }
}

TEST_F(Pick, FindsBackFacesWithTheNormalTowardsTheRay) {
  open(R"("room": {"mesh": {"kind": "box", "size": 4}})");
  const auto hit = world.pick({{0, 0, 0}, {1, 0, 0}});
  ASSERT_TRUE(hit);
  EXPECT_FLOAT_EQ(hit->distance, 2);
  EXPECT_EQ(hit->normal, Vec3(-1, 0, 0));
}

TEST_F(Pick, HonoursMirrorsAndShear) {
  prefab("flag.scene.json", R"("cloth": {"mesh": {"kind": "box"}, "position": [2, 0, 0]})");
  open(R"("flag": {"prefab": "flag.scene.json", "scale": [-1, 1, 1]},
          "wide": {"position": [0, 0, 5], "scale": [2, 1, 1],
                   "children": {"diamond": {"mesh": {"kind": "box"}, "eulerAngles": [0, 0, 45]}}})");
  EXPECT_EQ(picked(down(2)), "");
  EXPECT_EQ(picked(down(-2)), "flag/cloth");
  EXPECT_EQ(world.pick(down(-2))->normal, Vec3(0, 1, 0));
  // The diamond's upper right face is x / 2 + y = sqrt(1/2).
  const auto hit = world.pick(down(1, 5));
  ASSERT_TRUE(hit);
  EXPECT_TRUE(near(hit->point, {1, std::sqrt(0.5F) - 0.5F, 5}));
  EXPECT_TRUE(near(hit->normal, Vec3(1, 2, 0) / std::sqrt(5.F)));
}

TEST_F(Pick, FindsWhatAZeroScaleLeaves) {
  prefab("tilted.scene.json", R"("box": {"mesh": {"kind": "box"}, "eulerAngles": [30, 20, 10]})");
  open(R"("flat": {"prefab": "tilted.scene.json", "scale": [1, 0, 1], "position": [0, 1, 0]},
          "dot": {"mesh": {"kind": "box"}, "scale": 0, "position": [5, 0, 0]})");
  EXPECT_EQ(picked(down(0.1F)), "flat/box");
  EXPECT_FLOAT_EQ(world.pick(down(0.1F))->distance, 9);
  EXPECT_EQ(picked(down(5)), "");
}

TEST_F(Pick, SkipsWhatIsHiddenInactiveOrRemoved) {
  prefab("stack.scene.json", R"("a": {"mesh": {"kind": "box"}, "position": [0, 6, 0]},
                                "b": {"mesh": {"kind": "box"}, "position": [0, 4, 0]},
                                "c": {"mesh": {"kind": "box"}, "position": [0, 2, 0]})");
  open(R"("s": {"prefab": "stack.scene.json", "overrides": {"a": {"removed": true}}})");
  EXPECT_EQ(picked(down(0)), "s/b");
  world.setVisible(at("s/b"), false);
  EXPECT_EQ(picked(down(0)), "s/c");
  world.setActive(at("s"), false);
  EXPECT_EQ(picked(down(0)), "");
}

TEST_F(Pick, FiltersByTagOfAnAncestorAndByFunction) {
  prefab("hut.scene.json", R"("roof": {"tags": ["cover"], "children": {"tile": {"mesh": {"kind": "box"}}}})");
  open(R"("bird": {"mesh": {"kind": "box"}, "position": [0, 5, 0]},
          "land": {"tags": ["solid"], "children": {"hut": {"prefab": "hut.scene.json"}}})");
  EXPECT_EQ(picked(down(0), {.tag = "solid"}), "hut/tile");
  EXPECT_EQ(picked(down(0), {.tag = "cover"}), "hut/tile");
  EXPECT_EQ(picked(down(0), {.tag = "water"}), "");
  EXPECT_EQ(picked(down(0), {.filter = [&](NodeId node) { return node != at("bird"); }}), "hut/tile");
}

TEST_F(Pick, NonsenseRaysAndPlacesFindNothing) {
  EXPECT_EQ(picked(down(0)), "");
  open(R"("a": {"mesh": {"kind": "box"}}, "b": {"mesh": {"kind": "box"}, "position": [3, 0, 0]})");
  EXPECT_EQ(picked({{0, 0, 0}, {0, 0, 0}}), "");
  EXPECT_EQ(picked(down(std::nanf(""))), "");
  EXPECT_EQ(picked({{0, 10, 0}, {0, -kInfinity, 0}}), "");
  world.setPosition(at("a"), Vec3(std::nanf("")));
  EXPECT_EQ(picked(down(3)), "b");
}

TEST_F(Pick, AMeshMadeInCodeMustBeSealedAndSound) {
  open(R"("sheet": {})");
  const auto geometry = std::make_shared<Geometry>();
  geometry->positions = {{-1, 2, -1}, {0, 2, 1}, {1, 2, -1}};
  geometry->indices = {0, 1, 3};
  const auto mesh = std::make_shared<Mesh>(Mesh{.primitives = {{geometry}}});
  const auto refusal = [&] {
    const Result<> set = world.setMesh(at("sheet"), mesh);
    return set ? "" : set.error().first().message;
  };
  EXPECT_THAT(refusal(), testing::HasSubstr("geometry that is not sealed"));
  seal(*geometry);
  EXPECT_THAT(refusal(), testing::HasSubstr("without normals"));
  geometry->normals = {{0, 1, 0}};
  EXPECT_THAT(refusal(), testing::HasSubstr("one entry for each position"));
  geometry->normals.resize(3, {0, 1, 0});
  EXPECT_THAT(refusal(), testing::HasSubstr("index past"));
  geometry->indices = {0, 1, 2};
  seal(*geometry);
  EXPECT_THAT(refusal(), testing::HasSubstr("the mesh is not sealed"));
  seal(*mesh);
  EXPECT_EQ(refusal(), "");
  EXPECT_EQ(picked(down(0)), "sheet");
}

TEST_F(Pick, FindsEachRepeatOfAMesh) {
  const auto box = makeShape(MeshKind::Box, 0);
  seal(*box);
  const auto mesh = std::make_shared<Mesh>(Mesh{.primitives = {{box}}});
  for (int i = 1; i <= 20; ++i) mesh->instances.push_back(toAffine(Transform{Vec3(2 * i, 0, 0)}));
  seal(*mesh);
  open(R"("row": {"position": [0, 1, 0]})");
  must(world.setMesh(at("row"), mesh));
  EXPECT_EQ(picked(down(0)), "");
  EXPECT_EQ(picked(down(31)), "");
  EXPECT_FLOAT_EQ(world.pick(down(30))->distance, 8.5F);
  EXPECT_EQ(world.bounds(), (Bounds{{1.5F, 0.5F, -0.5F}, {40.5F, 1.5F, 0.5F}}));
}

TEST_F(Pick, FloatAndNormalizedPositionsAgree) {
  const auto model = [&](const std::string& name, const std::string& bytes, const std::string& form) {
    files->write(name + ".bin", bytes);
    files->write(name + ".gltf", fmt::format(R"({{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}],
      "extensionsUsed": ["KHR_mesh_quantization"], "nodes": [{{"name": "face", "mesh": 0}}],
      "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
      "buffers": [{{"uri": "{0}.bin", "byteLength": {1}}}],
      "bufferViews": [{{"buffer": 0, "byteLength": {1}, "byteStride": {2}}}],
      "accessors": [{{"bufferView": 0, "count": 3, "type": "VEC3", {3}}}]}})",
                                             name, bytes.size(), bytes.size() / 3, form));
  };
  model("plain", bytesOf<float>({-1, 0, -1, -1, 0, 1, 1, 1, 0}),
        R"("componentType": 5126, "min": [-1, 0, -1], "max": [1, 1, 1])");
  model(
      "short", bytesOf<std::int16_t>({-32767, 0, -32767, 0, -32767, 0, 32767, 0, 32767, 32767, 0, 0}),
      R"("componentType": 5122, "normalized": true, "min": [-32767, 0, -32767], "max": [32767, 32767, 32767])");
  const Bounds expected{{-1, 0, -1}, {1, 1, 1}};
  for (const char* path : {"plain.gltf", "short.gltf"}) {
    const SceneId scene = must(world.load(path));
    EXPECT_EQ(world.bounds(), expected) << path;
    EXPECT_EQ(world.view(1.F), View::framing(expected, 1)) << path;
    EXPECT_FLOAT_EQ(world.pick(down(0)).value_or(Hit{}).distance, 9.5F) << path;
    world.unload(scene);
    EXPECT_EQ(picked(down(0)), "");
  }
}

TEST_F(Pick, NinetyNinePostsStayThemselvesWhenOneIsRemoved) {
  std::string posts;
  for (int i = 0; i < 100; ++i) {
    posts +=
        fmt::format(R"("post{}": {{"mesh": {{"kind": "cylinder"}}, "position": [{}, 0, 0]}},)", i, 2 * i);
  }
  open(posts);
  EXPECT_EQ(picked(down(80)), "post40");
  world.remove(at("post40"));
  for (int i = 0; i < 100; ++i) EXPECT_EQ(picked(down(2.F * i)), i == 40 ? "" : fmt::format("post{}", i));
}

TEST_F(Pick, FollowsAnInstanceAndAPartThatMoveFar) {
  prefab("crate.scene.json", R"("body": {"mesh": {"kind": "box"}})");
  open(R"("a": {"prefab": "crate.scene.json"}, "b": {"prefab": "crate.scene.json", "position": [3, 0, 0]})");
  EXPECT_EQ(picked(down(0)), "a/body");
  world.setPosition(at("a"), {500, 0, 0});
  world.setPosition(at("b/body"), {0, 0, 500});
  EXPECT_EQ(picked(down(500)), "a/body");
  EXPECT_EQ(picked(down(3, 500)), "b/body");
  EXPECT_EQ(picked(down(0)), "");
  EXPECT_EQ(picked(down(3)), "");
}

TEST_F(Pick, TheFirstPickMayComeFromManyThreads) {
  prefab("ball.scene.json", R"("skin": {"mesh": {"kind": "sphere"}})");
  open(R"("ball": {"prefab": "ball.scene.json"})");
  world.update();
  std::array<NodeId, 4> found;
  {
    std::vector<std::jthread> threads;
    threads.reserve(found.size());
    for (NodeId& node : found) threads.emplace_back([&] { node = world.pick(down(0)).value_or(Hit{}).node; });
  }
  EXPECT_THAT(found, testing::Each(at("ball/skin")));
}

TEST_F(Pick, ABoxTakesTheNodesWhoseCentresItShows) {
  open(R"("left": {"mesh": {"kind": "box", "size": 3}, "position": [-1, 0, 0]},
          "right": {"mesh": {"kind": "box"}, "position": [1, 0, 0]},
          "behind": {"mesh": {"kind": "box"}, "position": [1, 0, 20]},
          "hidden": {"mesh": {"kind": "box"}, "position": [1, 1, 0], "visible": false},
          "spot": {"position": [1, -1, 0]})");
  const View view;
  const Vec2 size{200, 100};
  EXPECT_THAT(world.pickBox(view, {200, 100}, {100, 0}, size), testing::ElementsAre(at("right")));
  EXPECT_THAT(world.pickBox(view, {0, 0}, {100, 100}, size), testing::ElementsAre(at("left")));
  EXPECT_THAT(world.pickBox(view, {100, 55}, {200, 100}, size, {.markers = true}),
              testing::ElementsAre(at("spot")));
}

}  // namespace
}  // namespace diorama::test
