// The first file is the scene, and the others are its prefabs and models. With a file `before`, the scene is
// also reached from that text, as by a reload.
#include <diorama/scene.hpp>

#include "document/encoding.hpp"
#include "document/keyed/keyed.hpp"
#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {
namespace {

/// The reader of scenes has quick ways for common layouts. The plain JSON reader has none.
void checkOtherLayout(const std::string& bytes, const WorldOptions& options, const std::string& expected) {
  const DecodedText decoded = required(decodeText(bytes, kMain), "a scene that loads can be decoded");
  const Value value = required(Value::parse(decoded.text), "a scene that loads is JSON");
  World world(options);
  registerTypes(world);
  required(world.load(kMain, value.text()), "a scene loads in any layout");
  requireSame(definitionsOf(world), expected, "layout and comments make no difference");
}

void checkReload(const Bundle& bundle, const WorldOptions& options, const std::string& expected) {
  World world(options);
  registerTypes(world);
  Workspace workspace(world);
  const Result<Scene> scene = workspace.create(kMain, bundle.named.at("before"));
  if (!scene || !isSmall(world) || !scene->setText(bundle.first)) return;
  requireSame(scene->text(), bundle.first, "a new text is kept as it is");
  requireSame(definitionsOf(world), expected, "a new text gives the world that a load gives");
}

void askEverything(const World& world) {
  world.forEach([&](NodeId node) {
    for (const char* field : {"position", "material.color", "components"}) {
      (void)world.get(node, field);
      (void)world.why(node, field);
    }
    (void)world.overridden(node);
    require(!world.location(node).file.empty(), "a node has a place in a file", world.address(node));
  });
  if (const auto hit = world.pick(world.view(1).ray({1, 1}, {2, 2}), {.markers = true}))
    require(world.alive(hit->node), "a pick finds a live node");
}

}  // namespace

bool runScene(std::string_view input) {
  const Bundle bundle = Bundle::split(input);
  const auto files = bundle.project();
  files->write(kMain, bundle.first);
  World world({.files = files});
  registerTypes(world);
  Workspace workspace(world);
  const Result<Scene> scene = workspace.open(kMain);
  if (!scene) return refused(scene.error());
  if (isKeyedText(bundle.first) || bundle.first.starts_with("PK")) return false;
  requireSame(required(scene->collect(kMain), "a scene that loads can be saved"), bundle.first,
              "an unedited save gives the same bytes");
  if (!isSmall(world)) return true;
  checkNodes(world);
  askEverything(world);
  const std::string definitions = definitionsOf(world);
  checkOtherLayout(bundle.first, {.files = files}, definitions);
  if (bundle.named.contains("before")) checkReload(bundle, {.files = files}, definitions);
  return true;
}

Inputs sceneSeeds() {
  Inputs seeds;
  for (const char* folder :
       {"examples/first", "examples/coins", "examples/town/prefabs", "tests/fuzz/project"}) {
    for (const auto& [path, bytes] : filesBelow(folder)) {
      if (path.ends_with(".scene.json")) seeds.push_back(bytes);
    }
  }
  for (const std::string& literal : literalsOfTests({"document", "world", "edit", "refactor"})) {
    for (const std::string& text : {literal, R"({"nodes": {)" + literal + "}}"}) {
      if (Value::parse(text).value_or(Value())["nodes"].size() > 0) seeds.push_back(text);
    }
  }
  const std::string& main = sampleProject().at("main.scene.json");
  const std::string& lamp = sampleProject().at("lamp.scene.json");
  seeds.push_back(Bundle{main, {{"lamp.scene.json", lamp}}}.joined());
  seeds.push_back(Bundle{main, {{"before", main}}}.joined());
  for (const Encoding encoding : {Encoding::Utf8WithMark, Encoding::Utf16Little, Encoding::Utf16Big})
    seeds.push_back(encodeText(lamp, encoding));
  return seeds;
}

}  // namespace diorama::fuzz
