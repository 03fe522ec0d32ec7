#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <glm/geometric.hpp>
#include <random>

#include "streamed_project.hpp"

namespace diorama::test {
namespace {

/// Each node of the scene has its key for a tag, by which it is known wherever it goes.
class RandomLand {
 public:
  explicit RandomLand(unsigned seed) : random_(seed), offset_(seed % 2 == 0 ? 0 : 1e7) {}

  Value scene() {
    Value top = Value::Object{{"diorama", 2}};
    if (chance(0.3)) top.set("root", Value::Object{{"eulerAngles", Vec3(0, 30, 0)}});
    top.set("nodes", nodes(0, 8));
    link(*top.find("nodes"));
    return top;
  }
  Value layer() {
    Value overrides = Value::Object{};
    for (int i = 0; i < 4; ++i) overrides.set(anyAddress(), Value::Object{{"visible", false}});
    overrides.set(anyAddress(), Value::Object{{"position", Vec3(3, 4, 5)}});
    overrides.set(anyAddress(), turret());
    return Value::Object{{"diorama", 2},
                         {"root", Value::Object{{"prefab", "land.scene.json"}, {"overrides", overrides}}}};
  }

 private:
  bool chance(double share) { return static_cast<double>(random_() % 1000) < share * 1000; }
  double within(double reach) {
    return std::round((static_cast<double>(random_() % 20001) - 1e4) * reach / 10) / 1000;
  }
  std::string anyAddress() { return addresses_[random_() % addresses_.size()]; }
  Value reference() { return Value::Object{{"$ref", anyAddress()}}; }
  Value turret() {
    const Value fields =
        Value::Object{{"target", reference()}, {"allies", Value::Array{reference(), reference()}}};
    return Value::Object{{"components", Value::Object{{"Turret", fields}}}};
  }

  Value nodes(int depth, int count) {
    Value all = Value::Object{};
    const double reach = chance(0.7) ? 150 : 5;
    for (int i = 0; i < count; ++i) {
      const std::string key = "n" + std::to_string(++count_);
      addresses_.push_back(key);
      const double far = depth == 0 ? offset_ : 0;
      Value node =
          Value::Object{{"tags", Value::Array{key}},
                        {"position", Value::Array{far + within(reach), within(3), within(reach) - far}}};
      if (chance(0.4)) node.set("eulerAngles", Value::Array{within(20), within(180), 0});
      if (chance(0.2)) node.set("scale", Value::Array{1.5, 0.5, 2});
      if (chance(0.1)) node.set("visible", false);
      if (chance(0.4)) {
        node.set("prefab", "lamp.scene.json");
        addresses_.push_back(key + "/bulb");
      } else if (chance(0.1)) {
        node.set("camera", Value::Object{});
      } else if (chance(0.8)) {
        node.set("mesh", Value::Object{{"kind", "box"}, {"size", 2 + within(1)}});
        node.set("material", Value::Object{{"roughness", 0.5 + within(0.5)}});
      }
      if (depth < 2 && chance(0.35)) node.set("children", nodes(depth + 1, 4));
      all.set(key, std::move(node));
    }
    return all;
  }

  void link(Value& all) {
    for (auto& [key, node] : all.editMembers()) {
      if (node.find("prefab") != nullptr && chance(0.3))
        node.set("overrides", Value::Object{{"bulb", turret()}});
      if (Value* children = node.find("children")) {
        link(*children);
      } else if (chance(0.25)) {
        node.set("components", turret()["components"]);
      }
    }
  }

  std::mt19937 random_;
  double offset_;
  int count_ = 0;
  std::vector<std::string> addresses_;
};

struct PlacedNode {
  DVec3 position;
  Affine matrix;
  std::string rest;
};

bool isMadeCell(const World& world, NodeId node) { return !world.get(node, "stream").isNull(); }

std::string lastingName(const World& world, NodeId node) {
  if (!node) return "nothing";
  if (isMadeCell(world, node)) return lastingName(world, world.parent(node));
  if (const std::vector<std::string> tags = world.tags(node); !tags.empty()) return tags[0];
  return lastingName(world, world.parent(node)) + "/" + world.name(node);
}

std::map<std::string, PlacedNode> placedNodes(const World& world) {
  std::map<std::string, PlacedNode> nodes;
  world.forEach([&](NodeId node) {
    if (isMadeCell(world, node)) return;
    std::string rest =
        fmt::format("under {}, {} {} {}", lastingName(world, world.parent(node)), world.visible(node),
                    world.get(node, "mesh").text(), world.get(node, "material").text());
    if (const auto* turret = world.get<Turret>(node)) {
      rest += " at " + lastingName(world, turret->target);
      for (const NodeId ally : turret->allies) rest += " with " + lastingName(world, ally);
    }
    const DVec3 position = world.exactWorldPosition(node);
    nodes[lastingName(world, node)] = {position, world.worldMatrixFrom(position, node), rest};
  });
  return nodes;
}

using PartitionProperty = StreamedProject;

TEST_F(PartitionProperty, WorldsStayTheSame) {
  const char* const asked = std::getenv("DIORAMA_PARTITION_TRIALS");
  const unsigned trials = asked != nullptr ? std::stoul(asked) : 10;
  write("lamp",
        "'nodes': {'pole': " + box("[0, 1, 0]", "'children': {'bulb': " + box("[1, 1, 0]") + "}") + "}");
  std::size_t cells = 0;
  for (unsigned seed = 0; seed < trials && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::filesystem::remove_all(folder.path("land.cells"));
    RandomLand land(seed);
    folder.write("land.scene.json", land.scene().pretty());
    folder.write("night.scene.json", land.layer().pretty());
    const std::map<std::string, std::map<std::string, PlacedNode>> before{
        {"land", inWholeWorld("land", placedNodes)}, {"night", inWholeWorld("night", placedNodes)}};
    cells += std::ranges::count_if(partition("land", 40).files,
                                   [](const FileChange& each) { return !each.before; });
    for (const auto& [name, expected] : before) {
      const std::map<std::string, PlacedNode> after = inWholeWorld(name, placedNodes);
      ASSERT_EQ(after.size(), expected.size()) << name;
      for (const auto& [key, was] : expected) {
        const PlacedNode& now = after.at(key);
        EXPECT_LT(glm::distance(now.position, was.position), 1e-3) << name << " " << key;
        EXPECT_TRUE(near(now.matrix, was.matrix, 1e-3F)) << name << " " << key;
        EXPECT_EQ(now.rest, was.rest) << name << " " << key;
      }
    }
    EXPECT_EQ(textOf(checked("land")), "");
    EXPECT_THAT(partition("land", 40).files, testing::IsEmpty());
  }
  EXPECT_GT(cells, 4 * trials);
}

}  // namespace
}  // namespace diorama::test
