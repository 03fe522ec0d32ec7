// The input is one address in the sample project, which also has spawned and generated nodes here.
#include <diorama/game.hpp>

#include "core/utf8.hpp"
#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {
namespace {

struct AddressedGame {
  AddressedGame() {
    game.addFactory("Steps", [](auto&&...) -> Value {
      return Value::parse(R"([{"name": "step", "prefab": "lamp.scene.json"}, {"name": "step"},
                              {"children": [{"name": "50%/[", "model": "fox.gltf"}]}])")
          .value();
    });
    const Scene scene = required(game.open(kMain), "the sample project loads");
    const Value lamp = Value::Object{{"prefab", "lamp.scene.json"}};
    const NodeId outer = required(scene.spawn(lamp, scene.find("lamp1/arm"), "spawned"), "a node is spawned");
    required(scene.spawn(lamp, outer), "a node is spawned");
    game.settle();
    checkNodes(game.world());
  }

  Game game{{.world = {.files = Bundle().project()}}};
};

/// An override and a reference read an address as `find` does, though from inside a prefab.
void checkFromOutside(const std::string& address, const std::string& canonical) {
  const Value turret = Value::Object{{"target", Value::Object{{"$ref", "top/" + address}}}};
  const Value tagged = Value::Object{{"tags", Value::Array{"hit"}}};
  const Value top = Value::Object{{"prefab", "main.scene.json"},
                                  {"components", Value::Object{{"Turret", turret}}},
                                  {"overrides", Value::Object{{address, tagged}}}};
  World world({.files = Bundle().project()});
  const Result<SceneId> loaded =
      world.load(kFolder + "outer.json", Value(Value::Object{{"nodes", Value::Object{{"top", top}}}}).text());
  if (!loaded) return require(!refused(loaded.error()) && canonical.empty(), "a node can be overridden");
  const std::string expected = canonical.empty() ? "" : "top/" + canonical;
  const std::vector<NodeId> hit = world.withTag("hit");
  requireSame(hit.empty() ? "" : world.address(hit[0]), expected,
              "an override reaches what its address finds");
  if (address.find("__generated") != std::string::npos) return;
  requireSame(world.address(world.get(world.find("top"), "components.Turret.target").asNode()), expected,
              "a reference reaches what its address finds");
}

}  // namespace

bool runAddress(std::string_view input) {
  static AddressedGame sample;
  const World& world = sample.game.world();
  const NodeId node = world.find(input);
  const Result<NodeId> wanted = world.require(input);
  require(wanted.value_or(NodeId{}) == node, "find and require agree");
  if (!wanted) refused(wanted.error());
  const std::string canonical = world.address(node);
  require(!node || world.find(canonical) == node, "the canonical address finds the same node", canonical);
  bool inFiles = true;
  for (NodeId above = node; above; above = world.parent(above))
    inFiles = inFiles && (world.origin(above) == Origin::File || world.origin(above) == Origin::Part);
  if (isUtf8(input)) checkFromOutside(std::string(input), inFiles ? canonical : "");
  return wanted.has_value();
}

Inputs addressSeeds() {
  AddressedGame sample;
  const World& world = sample.game.world();
  Inputs seeds;
  world.forEach([&](NodeId node) { seeds.push_back(world.address(node)); });
  return seeds;
}

}  // namespace diorama::fuzz
