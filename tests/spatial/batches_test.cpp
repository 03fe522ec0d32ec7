#include <diorama/animation.hpp>
#include <diorama/batches.hpp>
#include <unordered_set>

#include "spatial/fixture.hpp"
#include "support/rig.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;

class HostBatches : public SpaceTest {
 protected:
  /// The keys of the batches that hold a node's own mesh.
  std::vector<BatchKey> keysOf(const std::string& address, NodeId root = {}) {
    std::vector<BatchKey> keys;
    std::unordered_set<BatchKey> seen;
    for (const Batch& batch : collectBatches(world, root)) {
      EXPECT_TRUE(seen.insert(batch.key).second) << "two batches have one key";
      for (const BatchInstance& instance : batch.instances) {
        if (instance.node == at(address)) keys.push_back(batch.key);
      }
    }
    return keys;
  }
  BatchKey keyOf(const std::string& address) { return keysOf(address).at(0); }
};

TEST_F(HostBatches, HoldTheVisibleMeshesGroupedByValue) {
  prefab("chair.scene.json", R"("seat": {"mesh": {"kind": "box", "size": [1, 0.2, 1]}, "children": {
           "back": {"mesh": {"kind": "box", "size": [0.2, 1, 0.9]}, "position": [-0.37, 0.55, 0]},
           "knob": {"mesh": {"kind": "sphere"}}}})");
  open(R"("a": {"prefab": "chair.scene.json", "position": [5, 0, 0], "castShadows": false},
          "b": {"mesh": {"kind": "box", "size": 2}, "material": {"color": "#f00"}},
          "c": {"mesh": {"kind": "box"}, "scale": [1, -1, 1]}, "d": {"mesh": {"kind": "box"}, "autoBatch": false},
          "e": {"mesh": {"kind": "box"}, "visible": false})");
  const std::vector<Batch> batches = collectBatches(world);
  ASSERT_EQ(batches.size(), 4U);
  const std::vector<BatchInstance>& boxes = batches[0].instances;
  ASSERT_EQ(boxes.size(), 3U);
  EXPECT_EQ(boxes[1].node, at("a/back"));
  EXPECT_TRUE(near(boxes[1].matrix.point({0.5F, 0.5F, 0}), {4.73F, 1.05F, 0}));
  EXPECT_FALSE(boxes[1].castsShadows);
  EXPECT_EQ(boxes[2].color, Vec4(1, 0, 0, 1));
  EXPECT_TRUE(batches[2].mirrored);
  EXPECT_EQ(batches[3].instances.at(0).node, at("d"));
  EXPECT_EQ(collectBatches(world, at("a/knob")).size(), 1U);
}

TEST_F(HostBatches, AKeyOutlastsMovesColoursAndItsFirstInstance) {
  open(
      R"("ball": {"mesh": {"kind": "sphere"}}, "a": {"mesh": {"kind": "box"}}, "b": {"mesh": {"kind": "box"}})");
  const BatchKey key = keyOf("a");
  world.remove(at("ball"));
  world.remove(at("a"));
  world.setPosition(at("b"), {0, 0, -3});
  must(world.set(at("b"), "material.color", "#0f0"));
  world.update();
  EXPECT_EQ(keyOf("b"), key);
  EXPECT_THAT(keysOf("b", at("b")), ElementsAre(key));
  EXPECT_EQ(collectBatches(world, View{}, 1).at(0).key, key);

  World other;
  must(other.load("other.scene.json", sceneOf(R"("crate": {"mesh": {"kind": "box", "size": 3}})")));
  EXPECT_EQ(collectBatches(other).at(0).key, key);
}

TEST_F(HostBatches, GeometryAndShadingHaveKeysOfTheirOwn) {
  open(R"("box": {"mesh": {"kind": "box"}}, "ball": {"mesh": {"kind": "sphere"}},
          "unlit": {"mesh": {"kind": "box"}, "material": {"unlit": true}},
          "glass": {"mesh": {"kind": "box"}, "material": {"opacity": 0.5}},
          "mirrored": {"mesh": {"kind": "box"}, "scale": [-1, 1, 1]})");
  EXPECT_NE(keyOf("ball").geometry, keyOf("box").geometry);
  EXPECT_EQ(keyOf("ball").shading, keyOf("box").shading);
  for (const char* other : {"unlit", "glass", "mirrored"}) {
    EXPECT_EQ(keyOf(other).geometry, keyOf("box").geometry) << other;
    EXPECT_NE(keyOf(other).shading, keyOf("box").shading) << other;
  }
}

TEST_F(HostBatches, EachItemOfAnUnbatchedNodeHasItsOwnKey) {
  open(R"("a": {"mesh": {"kind": "box"}, "autoBatch": false}, "b": {"autoBatch": false})");
  const Batch box = collectBatches(world).at(0);
  Mesh twice{.primitives = {{box.geometry, box.material}}, .instances = {Affine{}, Affine{}}};
  seal(twice);
  must(world.setMesh(at("b"), std::make_shared<Mesh>(twice)));
  const auto [geometry, shading, node, item] = box.key;
  EXPECT_EQ(node, at("a"));
  world.remove(at("a"));
  EXPECT_THAT(keysOf("b"),
              ElementsAre(BatchKey{geometry, shading, at("b"), 0}, BatchKey{geometry, shading, at("b"), 1}));
}

TEST_F(HostBatches, APosedMeshKeepsItsKeyFromPoseToPose) {
  writeRig(*files);
  open(R"("a": {"model": "rig.gltf"}, "b": {"model": "rig.gltf"})");
  EXPECT_EQ(keyOf("a/skin"), keyOf("b/skin"));
  for (const char* model : {"a", "b"}) must(showClip(world, at(model), "Bend", 1));
  const BatchKey key = keyOf("a/skin");
  EXPECT_EQ(key.node, at("a/skin"));
  EXPECT_EQ(keyOf("b/skin").geometry, key.geometry);
  const Batch before = collectBatches(world, at("a/skin")).at(0);
  must(showClip(world, at("a"), "Bend", 2));
  const Batch after = collectBatches(world, at("a/skin")).at(0);
  EXPECT_NE(after.geometry->positions, before.geometry->positions);
  EXPECT_EQ(after.key, key);
}

}  // namespace
}  // namespace diorama::test
