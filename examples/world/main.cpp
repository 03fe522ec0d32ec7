// The code of docs/guides/world.md. Run it in this folder.
#include <diorama/game.hpp>
#include <iostream>
#include <string>
#include <vector>

using namespace diorama;

enum class Team : std::uint8_t { Red, Blue };

struct Health {
  float hp = 100;
  Team team = Team::Red;
  NodeId healer;
};

struct Item {
  std::string name;
  int count = 1;
};

struct Bag {
  Item held;
  std::vector<Item> items;
};

struct Poison {
  float perSecond = 10;

  void update(const Context& at, double dt) const {
    auto* health = at.world.modify<Health>(at.node);
    if (health == nullptr) return;
    health->hp -= perSecond * static_cast<float>(dt);
    if (health->hp <= 0) at.world.remove(at.node);
  }
};

void find(const World& world) {
  const NodeId bulb = world.find("lamp1/bulb");
  std::cout << world.address(world.parent(bulb)) << '\n';  // lamp1

  for (const NodeId lamp : world.withTag("lamp")) std::cout << world.name(lamp) << '\n';  // lamp1, lamp2

  const Result<NodeId> typo = world.require("lamp1/blub");
  if (!typo) std::cout << typo.error().first().code << '\n';  // unknown-address
}

void move(World& world) {
  const NodeId lamp = world.find("lamp1");
  world.setPosition(lamp, {5, 0, 0});
  world.setRotation(lamp, fromEuler({0, 90, 0}));

  const NodeId bulb = world.find("lamp1/bulb");
  std::cout << world.transform(bulb).position.x << '\n';      // 0, relative to the lamp
  std::cout << world.worldMatrix(bulb).position().x << '\n';  // 5
}

void findNear(const World& world) {
  const NodeId pole = world.find("lamp2/pole");
  std::cout << world.address(world.findFrom(pole, "bulb")) << '\n';  // lamp2/bulb
}

void place(World& world) {
  const NodeId bulb = world.find("lamp1/bulb");
  world.setWorldPosition(bulb, {5, 4, 0});
  std::cout << world.transform(bulb).position.y << '\n';  // 4
  world.lookAt(world.find("hero"), world.worldMatrix(bulb).position());
}

Result<> paint(World& world) {
  const NodeId bulb = world.find("lamp2/bulb");
  MaterialValues material = world.material(bulb).value_or(MaterialValues{});
  material.emissive = material.color;
  const Result<> written = world.setMaterial(bulb, material);
  if (!written) return fail(written.error());
  std::cout << world.material(bulb).value_or(MaterialValues{}).emissive.r << '\n';  // 1
  return {};
}

void poisonAll(World& world) {
  world.modifyEach<Health, const Poison>(
      [](NodeId, Health& health, const Poison& poison) { health.hp -= poison.perSecond; });
}

Result<> restyle(World& world) {
  const NodeId bulb = world.find("lamp1/bulb");
  const Result<> written = world.set(bulb, "material.color", "#e33");
  if (!written) return fail(written.error());
  std::cout << world.get(bulb, "material.color").asString() << '\n';  // #e33
  return {};
}

Result<> spawn(World& world) {
  const Result<NodeId> lamp = world.spawnPrefab("lamp.scene.json", {.position = {0, 0, -4}});
  if (!lamp) return fail(lamp.error());

  const Value box = Value::Object{{"mesh", Value::Object{{"kind", "box"}}}};
  const Result<NodeId> crate = world.spawn(box, *lamp);
  if (!crate) return fail(crate.error());

  world.remove(*lamp);
  std::cout << world.alive(*crate) << '\n';  // 0: it went with its parent
  return {};
}

void pick(const World& world) {
  const Ray down{.origin = {2, 10, 0}, .direction = {0, -1, 0}};
  if (const std::optional<Hit> hit = world.pick(down)) {
    std::cout << world.address(hit->node) << '\n';  // lamp2/bulb
  }
}

void followChanges(World& world) {
  ChangeCursor cursor;
  world.changes(cursor);  // A new cursor is told `everything`: read the whole world once.

  world.setPosition(world.find("lamp2"), {2, 0, 1});
  world.update();
  for (const Change& change : world.changes(cursor).list) {
    if ((change.kinds & Change::kMoved) != 0) std::cout << world.address(change.node) << '\n';  // lamp2
  }
}

void useComponents(World& world) {
  const NodeId hero = world.find("hero");
  std::cout << world.get<Health>(hero)->hp << '\n';  // 80, from the file
  world.modify<Health>(hero)->hp -= 30;
  world.add<Health>(world.find("lamp1"))->hp = 5;

  float total = 0;
  world.forEach<Health>([&](NodeId, const Health& health) { total += health.hp; });
  std::cout << total << '\n';  // 55
}

Result<> useStructs(World& world) {
  const NodeId hero = world.find("hero");
  const Result<> written = world.set(hero, "components.Bag.held.name", "torch");
  if (!written) return fail(written.error());
  std::cout << world.get<Bag>(hero)->held.count << '\n';  // 1, the default
  return {};
}

void heal(Game& game) {
  const NodeId hero = game.world().find("hero");
  const Subscription healing =
      game.addSystem("healing", FramePhase::AfterAspects, [hero](Game& g, double dt) {
        if (auto* health = g.world().modify<Health>(hero)) health->hp += 4 * static_cast<float>(dt);
      });
  game.step(0.5);
  std::cout << game.world().get<Health>(hero)->hp << '\n';  // 52
}

Result<> run() {
  Game game;
  game.components()
      .add<Health>("Health")
      .field("hp", &Health::hp, {.max = 100})
      .field("team", &Health::team, {.choices = {"red", "blue"}})
      .field("healer", &Health::healer);
  const auto item = StructBuilder<Item>().field("name", &Item::name).field("count", &Item::count, {.min = 0});
  game.components().add<Bag>("Bag").field("held", &Bag::held, item).field("items", &Bag::items, item);
  game.addAspect<Poison>("Poison").field("perSecond", &Poison::perSecond);

  const Result<Scene> scene = game.open("yard.scene.json");
  if (!scene) return fail(scene.error());
  for (const Diagnostic& problem : game.diagnostics()) std::cerr << problem.text() << '\n';
  World& world = game.world();

  find(world);
  findNear(world);
  move(world);
  place(world);
  if (Result<> done = restyle(world); !done) return done;
  if (Result<> done = paint(world); !done) return done;
  if (Result<> done = spawn(world); !done) return done;
  pick(world);
  useComponents(world);
  if (Result<> done = useStructs(world); !done) return done;

  world.add<Poison>(world.find("lamp1"));
  for (int frame = 0; frame < 60; ++frame) game.step();
  std::cout << world.count<Health>() << '\n';  // 1: only the hero is left

  poisonAll(world);
  heal(game);
  followChanges(world);
  return {};
}

int main() {
  const Result<> done = run();
  if (!done) std::cerr << done.error().text() << '\n';
  return done ? 0 : 1;
}
