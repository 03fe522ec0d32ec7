// A random flight that edits and plays gives the world that the same steps give with no streaming.
#include <cstdlib>
#include <random>

#include "stream_test.hpp"

namespace diorama::test {
namespace {

/// Those that only make a cell large enough to be composed on another thread.
bool isPadding(const World& world, NodeId node) { return world.name(world.parent(node)) == "padding"; }

/// Each node's address, parent, matrix and fields.
std::string describeFlown(const World& world) {
  std::map<std::string, std::string> lines;
  world.forEach([&](NodeId node) {
    if (isPadding(world, node)) return;
    std::string& line = lines[world.address(node)];
    if (world.parent(node) != world.find("__root")) line = world.address(world.parent(node));
    for (const Vec4& row : world.worldMatrix(node).rows) {
      for (int i = 0; i < 4; ++i) line += fmt::format(" {}", std::lround(row[i] * 100));
    }
    for (const char* field : {"visible", "material.color", "tags", "args.tall", "components.Chest.gold",
                              "components.Chest.owner"})
      line += " " + world.addressed(world.get(node, field)).text();
  });
  lines.erase("__root");
  std::string all;
  for (const auto& [address, line] : lines) all += fmt::format("{}: {}\n", address, line);
  return all;
}

class Flight : public StreamTest {
 protected:
  static constexpr int kCells = 5;
  /// Whether edits to a cell's file change a field that play changes too. A save cannot know that such an
  /// edit overrules play without reading the cell.
  bool editsGold = false;
  bool edits = true;

  void writeWorld(int padding) const {
    std::string specks;
    for (int i = 0; i < padding; ++i) specks += fmt::format("'s{}': {{}},", i);
    write("padding", specks);
    write("lamp", "'pole': {'mesh': {'kind': 'box'}, 'children': {'bulb': {'position': [0, 2, 0]}}}",
          "'variants': {'tall': {'no': {}, 'yes': {'bulb': {'children': {'halo': {}}}}}}, ");
    write("room",
          "'bed': {'mesh': {'kind': 'box'}, 'components': {'Chest': {'owner': {'$ref': 'lamp/bulb'}}}},"
          "'lamp': {'prefab': 'lamp.scene.json'}",
          "'root': {'components': {'Chest': {'gold': 3}}}, ");
    std::string nodes = "'hand': {}, 'guard': {'components': {'Chest': {'owner': {'$ref': 'c1/room/bed'}}}}";
    for (int i = 0; i < kCells; ++i) {
      write(fmt::format("c{}", i),
            "'ground': {'mesh': {'kind': 'box'}}, 'lamp': {'prefab': 'lamp.scene.json'},"
            "'padding': {'prefab': 'padding.scene.json'},"
            "'chest': {'components': {'Chest': {'gold': 5, 'owner': {'$ref': 'room/bed'}}}}," +
                cell("room", 45));
      nodes +=
          "," +
          cell(
              fmt::format("c{}", i), 100. * i,
              fmt::format(
                  "'overrides': {{'ground': {{'children': {{'flag{}': {{'prefab': 'lamp.scene.json'}}}}}}}},",
                  i));
    }
    write("main", nodes);
  }

  /// Makes one random change to both games. `plain` says which nodes there are.
  void change(Game& flying, Game& plain, std::mt19937& random, std::string& story) const {
    std::vector<std::string> addresses;
    plain.world().forEach([&](NodeId node) {
      if (!isPadding(plain.world(), node)) addresses.push_back(plain.world().address(node));
    });
    const auto below = [&](std::size_t limit) { return static_cast<int>(random() % limit); };
    const std::string address = addresses[below(addresses.size())];
    const std::string other = addresses[below(addresses.size())];
    const int kind = below(edits ? 17 : 11);
    const int number = below(9);
    story += fmt::format("{} {} {} {}\n", kind, address, other, number);
    // Null changes nothing in a reference that reads as null, so its target is loaded first.
    const NodeId owner = plain.world().get(plain.world().find(address), "components.Chest.owner").asNode();
    if (kind == 5 && owner) must(flying.world().streaming().reach(plain.world().address(owner)));
    std::vector<std::string> outcomes;
    for (Game* each : {&flying, &plain}) {
      World& in = each->world();
      const Scene open = each->workspace().scene();
      const bool isEdit = kind >= 11;
      const NodeId node = isEdit ? NodeId{} : must(in.streaming().reach(address));
      // An unloaded cell lacks what the root of its prefab gives it.
      if (in.streaming().cell(node) && kind >= 3 && kind <= 6) must(in.streaming().load(node));
      const auto edit = [&](const Edit& what) { return open.edit(what).map([](const Edited&) {}); };
      const auto make = [&]() -> Result<> {
        switch (kind) {
          case 0:
            return in.set(node, "position", Vec3(number, 1, 0) + in.transform(node).position);
          case 1:
            return in.set(node, "eulerAngles", Vec3(0, 90 * number, 0));
          case 2:
            return in.set(node, "visible", number % 2 == 0);
          case 3:
            return in.set(node, "material.color", Vec3(number / 8., 0, 0));
          case 4:
            return in.set(node, "components.Chest.gold", number);
          case 5:
            return in.set(node, "components.Chest.owner",
                          number == 0 && owner ? Value() : must(in.streaming().reach(other)));
          case 6:
            return in.set(node, "components.Chest", Value());
          case 7:
            return in.set(node, "args.tall", number % 2 == 0 ? "yes" : "no");
          case 8:
            if (number < 3 && address.find('/') != std::string::npos) in.remove(node);
            return {};
          case 9:
            return number < 3 ? in.spawn(Value::Object{}, node).map([](NodeId) {}) : Result<>{};
          case 10:
            return number < 2 ? in.reparent(node, must(in.streaming().reach(other))) : Result<>{};
          case 11:
            return edit(Edit::set(address, "position.1", number));
          case 12:
            return edit(Edit::set(address, "tags", Value::Array{std::to_string(number)}));
          case 13:
            return edit(Edit::add(fmt::format("n{}", story.size()), Value::Object{}, address));
          case 14:
            return edit(Edit::set("bulb", "position.2", number).in("lamp.scene.json"));
          case 15:
            return edit(Edit::set("chest", editsGold ? "components.Chest.gold" : "position.0", number)
                            .in(fmt::format("c{}.scene.json", number % kCells)));
          default:
            return each->workspace().canUndo() ? each->workspace().undo() : Result<>{};
        }
      };
      outcomes.push_back(codeOf(make()));
    }
    EXPECT_EQ(outcomes[0], outcomes[1]) << story;
  }

  static std::string savedWorldOf(Game& from, const std::string& path) {
    const Scene open = from.workspace().scene();
    // A layer lies over the files on disk, so with edits it is a copy of the scene that is compared.
    const Result<std::string> text =
        from.workspace().unsaved().empty() ? open.collectLayer(path) : open.collect(path);
    if (!text) return codeOf(text);
    Game again({.world = {.streams = false}});
    addChest(again);
    must(again.create(path, *text));
    return describeFlown(again.world());
  }
};

TEST_F(Flight, EndsInTheWorldThatNoStreamingGives) {
  const char* const asked = std::getenv("DIORAMA_FLIGHTS");
  for (int seed = 0; seed < (asked != nullptr ? std::stoi(asked) : 12) && !HasFailure(); ++seed) {
    writeWorld(seed % 6 == 5 ? 500 : 0);
    std::mt19937 random(seed);
    editsGold = seed % 3 == 0;
    edits = seed % 3 != 1;
    Game flying;
    Game plain({.world = {.streams = false}});
    for (Game* each : {&flying, &plain}) {
      addChest(*each);
      must(each->open(folder.path("main.scene.json")));
    }
    std::string story = fmt::format("seed {}\n", seed);
    for (int step = 0; step < 40 && !HasFailure(); ++step) {
      change(flying, plain, random, story);
      flying.world().streaming().setViewer("view", DVec3(static_cast<double>(random() % 700) - 100, 0, 0));
      if (random() % 2 == 0) {
        flying.settle();
      } else {
        for (auto frames = random() % 30; frames-- > 0; std::this_thread::yield()) flying.step();
      }
      plain.step();
    }
    if (!editsGold) {
      ASSERT_EQ(savedWorldOf(flying, folder.path("x.scene.json")),
                savedWorldOf(plain, folder.path("x.scene.json")))
          << story;
    }

    Streaming cells = flying.world().streaming();
    for (int depth = 0; depth < 2; ++depth) {
      for (const Cell& each : cells.cells()) must(cells.pin(each.node));
      flying.settle();
    }
    ASSERT_EQ(describeFlown(flying.world()), describeFlown(plain.world())) << story;
    EXPECT_EQ(flying.workspace().scene().text(), plain.workspace().scene().text());
  }
}

}  // namespace
}  // namespace diorama::test
