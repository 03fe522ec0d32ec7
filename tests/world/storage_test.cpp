/// The short cuts of the world's storage, against what they stand for.
#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <map>
#include <random>
#include <set>

#include "world/fixture.hpp"
#include "world/spatial/index.hpp"
#include "world/store/slot_table.hpp"

namespace diorama::test {
namespace {

class Storage : public WorldTest {
 protected:
  /// Houses of a few boxes each, in streets of many houses.
  void openTown(int streets, int houses) {
    lampPrefab();
    std::string nodes;
    for (int s = 0; s < streets; ++s) {
      std::string street;
      for (int h = 0; h < houses; ++h) {
        street += fmt::format(
            R"("house{0}-{1}": {{"position": [{1}, 0, 0], "eulerAngles": [0, {1}, 0], "children": {{
          "walls{0}-{1}": {{"mesh": {{"kind": "box"}}, "children": {{
            "roof{0}-{1}": {{"mesh": {{"kind": "box"}}, "position": [0, 1, 0], "scale": [1, 0.5, 1]}}}}}},
          "lamp{0}-{1}": {{{2}}}}}}},)",
            s, h, h % 9 == 0 ? R"("prefab": "lamp")" : R"("mesh": {"kind": "sphere"})");
      }
      nodes += fmt::format(R"("street{0}": {{"position": [0, 0, {0}e2], "children": {{{1}}}}},)", s, street);
    }
    open(nodes);
  }

  std::vector<NodeId> nodes() const {
    std::vector<NodeId> list;
    world.forEach([&](NodeId node) { list.push_back(node); });
    return list;
  }

  void disturb() {
    const std::vector<NodeId> all = nodes();
    const auto any = [&] { return all[random() % all.size()]; };
    const auto coordinate = [&] {
      return static_cast<float>(random() % 200) / (random() % 2 == 0 ? 1.F : 100.F);
    };
    for (int i = 0; i < 6; ++i) world.setPosition(any(), {coordinate(), coordinate(), coordinate()});
    world.setRotation(any(), fromEuler({coordinate(), coordinate(), 0}));
    (void)world.reparent(any(), any());
    must(world.spawn(json(R"({"mesh": {"kind": "box"}, "children": [{"mesh": {"kind": "plane"}}]})"), any()));
    (void)world.set(any(), "mesh.size", 3);
    if (const NodeId node = any(); world.parent(node)) world.remove(node);
  }

  /// By the scalar operators, from the local transforms alone.
  Affine plainMatrix(NodeId node) const {
    return node ? plainMatrix(world.parent(node)) * toAffine(world.transform(node)) : Affine{};
  }

  std::mt19937 random{7};
};

TEST_F(Storage, EveryMatrixFollowsItsParentsAndEveryMoveIsListed) {
  openTown(3, 70);
  ChangeCursor cursor;
  world.changes(cursor);
  std::map<NodeId, Affine> before;
  for (int frame = 0; frame < 25 && !HasFailure(); ++frame) {
    for (const NodeId node : nodes()) before[node] = world.worldMatrix(node);
    disturb();
    world.update();
    std::set<NodeId> listed;
    for (const Change& change : world.changes(cursor).list) {
      if ((change.kinds & Change::kMoved) != 0) listed.insert(change.node.instance());
    }
    for (const NodeId node : nodes()) {
      const Affine matrix = world.worldMatrix(node);
      EXPECT_LT(glm::distance(matrix.point({1, 2, 3}), plainMatrix(node).point({1, 2, 3})), 1e-3F);
      if (before.contains(node) && before[node] != matrix) {
        EXPECT_TRUE(listed.contains(node.instance())) << world.address(node);
      }
    }
  }
}

TEST_F(Storage, MovingAStreetIsOneRunInTheLogAndAnEntryForEachNodeToItsReaders) {
  openTown(2, 100);
  ChangeCursor runs = world.state().log.cursorAtEnd();
  ChangeCursor each = runs;
  world.setPosition(at("street1"), {5, 0, 0});
  world.update();
  EXPECT_EQ(world.state().log.read(runs).list.size(), 1);
  const Changes changes = world.changes(each);
  ASSERT_EQ(changes.list.size(), 401);
  EXPECT_EQ(world.address(changes.list.front().node), "street1");
  EXPECT_EQ(world.address(changes.list.back().node), "lamp1-99");
}

TEST_F(Storage, EachSlotWithAnExtentIsInOneClusterWhoseBoxHoldsIt) {
  openTown(3, 70);
  WorldState& state = world.state();
  EXPECT_LT(SpatialIndex::of(state).clusters().tree().size(), 100) << "of 630 slots with an extent";
  for (int frame = 0; frame < 40 && !HasFailure(); ++frame) {
    disturb();
    const SlotClusters& clusters = SpatialIndex::of(state).clusters();
    std::vector<int> times(state.slotLimit());
    Bounds leaf;
    clusters.tree().walk([&](const Bounds& box) { return leaf = box, true; },
                         [&](SlotIndex cluster) {
                           Bounds members;
                           clusters.forEachSlot(cluster, [&](SlotIndex slot) {
                             ++times[slot];
                             members.add(state.view(slot).matrix * state.view(slot).extent);
                           });
                           EXPECT_EQ(leaf, members);
                         });
    for (SlotIndex slot = 0; slot < times.size(); ++slot)
      EXPECT_EQ(times[slot], state.view(slot).extent.empty() ? 0 : 1);
  }
}

TEST_F(Storage, NodesThatAreWrittenAlikeShareTheirLookUntilOneChanges) {
  openTown(1, 3);
  const auto lookOf = [&](const char* address) {
    return world.state().stateOf(world.state().find(at(address))).look;
  };
  EXPECT_EQ(lookOf("walls0-0"), lookOf("walls0-1"));
  must(world.set(at("walls0-1"), "material.roughness", 0.25));
  EXPECT_EQ(materialOf("walls0-1").roughness, 0.25F);
  EXPECT_EQ(materialOf("walls0-0").roughness, 0.8F);
  EXPECT_EQ(lookOf("walls0-0"), lookOf("walls0-2"));
  EXPECT_EQ(field("walls0-2", "material"), "null");
}

TEST_F(Storage, ASmallSceneBesideALargeOneIsListedForReadersThatAskForIt) {
  openTown(1, 20);
  ChangeCursor listing{.listScenes = true};
  ChangeCursor plain;
  world.changes(listing);
  world.changes(plain);
  const auto listed = [&](std::uint16_t kind) {
    const Changes changes = world.changes(listing);
    EXPECT_FALSE(changes.everything);
    EXPECT_TRUE(world.changes(plain).everything);
    EXPECT_TRUE(std::ranges::any_of(changes.list,
                                    [](const Change& c) { return (c.kinds & Change::kSettings) != 0; }));
    return std::ranges::count_if(changes.list, [&](const Change& c) { return (c.kinds & kind) != 0; });
  };
  const Ray down{{1, 9, 0}, {0, -1, 0}};
  const NodeId below = world.pick(down)->node;

  prefab("sign", R"("post": {"position": [1, 5, 0], "children": {"board": {"mesh": {"kind": "box"}}}})");
  const SceneId sign = must(world.load("sign"));
  EXPECT_EQ(listed(Change::kAdded), 2);
  EXPECT_EQ(world.pick(down)->node, world.find("board", sign));
  world.unload(sign);
  EXPECT_EQ(listed(Change::kRemoved), 2);
  EXPECT_EQ(world.pick(down)->node, below);
}

TEST(SiblingOrder, RisesAlongTheListWhereverSlotsAreInserted) {
  SlotTable slots;
  const auto placed = std::make_shared<PlacedFile>(PlacedFile{.slotOf = {0, 0}});
  const SlotIndex parent = slots.allocate(slots.newContent(placed), 1);
  std::mt19937 random(1);
  std::vector<SlotIndex> made{0};
  for (int i = 0; i < 3000; ++i) {
    const SlotIndex slot = slots.allocate(slots.newContent(placed), 1);
    const std::array after{SlotIndex{0}, made[1 % made.size()], made.back(), made[random() % made.size()]};
    slots.link(slot, {parent}, after[i / 100 % after.size()]);
    made.push_back(slot);
  }
  std::vector<std::uint32_t> orders;
  slots.forEachChild(parent, [&](SlotIndex child) { orders.push_back(slots[child].order); });
  EXPECT_EQ(orders.size(), 3000);
  EXPECT_EQ(std::ranges::adjacent_find(orders, std::greater_equal()), orders.end());
}

TEST_F(Storage, TheInstancesOfALargeSceneCanStillGrowAndGo) {
  lampPrefab();
  std::string nodes;
  for (int i = 0; i < 12000; ++i)
    nodes += fmt::format(
        R"("l{0}": {{"prefab": "lamp", "overrides": {{"bulb": {{"position": [{0}, 0, 0]}}}}}},)", i);
  open(nodes);
  for (const char* lamp : {"l0", "l11999"}) world.setPosition(at(std::string(lamp) + "/pole"), {0, 5, 0});
  world.remove(at("l11998"));
  world.update();
  EXPECT_EQ(positionOf("l0/bulb"), Vec3(1, 5, 0));
  EXPECT_EQ(positionOf("l11997/bulb"), Vec3(11998, 2, 0));
  EXPECT_EQ(positionOf("l11999/bulb"), Vec3(12000, 5, 0));
}

TEST_F(Storage, SpawnedNodesAreFoundByKeyAsTheyComeAndGo) {
  open("");
  std::map<std::string, NodeId> living;
  for (int i = 0; i < 600; ++i) {
    const std::string key = fmt::format("k{}", random() % 200);
    if (const auto known = living.find(key); known == living.end()) {
      living[key] = must(world.spawn(Value::Object{}, {}, key));
    } else {
      world.remove(known->second);
      living.erase(known);
    }
  }
  for (int i = 0; i < 200; ++i) {
    const std::string key = fmt::format("k{}", i);
    EXPECT_EQ(world.find(key), living.contains(key) ? living[key] : NodeId{}) << key;
  }
}

}  // namespace
}  // namespace diorama::test
