#include <cstdlib>
#include <diorama/export.hpp>
#include <diorama/renderer.hpp>

#include "support/support.hpp"

namespace diorama::test {
namespace {

Picture smallPictureOf(Renderer& renderer, World& world) {
  must(renderer.render(world, world.view(1.5F), {.width = 192, .height = 128}));
  return must(renderer.picture());
}

/// The share of the pixels that differ visibly between a scene and its export.
double shareChangedByExport(const std::string& path, bool instancing) {
  World world;
  must(world.load(path));
  const auto files = std::make_shared<MemoryFiles>();
  files->write("out.glb", must(exportGlb(world, {.instancing = instancing})).bytes);
  World back({files});
  must(back.load("out.glb"));

  auto renderer = must(Renderer::headless());
  const Picture before = smallPictureOf(renderer, world);
  const Picture after = smallPictureOf(renderer, back);
  int changed = 0;
  for (std::size_t at = 0; at < before.rgba.size(); at += 4) {
    const auto differs = [&](std::size_t channel) {
      return std::abs(before.rgba[at + channel] - after.rgba[at + channel]) > 8;
    };
    changed += differs(0) || differs(1) || differs(2) ? 1 : 0;
  }
  return changed / static_cast<double>(before.width * before.height);
}

TEST(ExportedPictures, OfTheLevelAreTheSame) {
  SKIP_WITHOUT_SHARED();
  for (const bool instancing : {false, true}) {
    EXPECT_LT(shareChangedByExport(sharedPath("scenes/platformer/main.scene.json"), instancing), 0.002);
  }
}

TEST(ExportedPictures, OfPrimitivesLightsAndFogAreTheSame) {
  const TempFolder folder;
  const std::string scene = folder.write("main.scene.json", R"({
    "env": {"background": "#9db8d6", "exposure": 1.3, "fog": {"color": "#aab", "near": 5, "far": 30}},
    "camera": {"position": [3, 4, 7], "target": [0, 0, 0]},
    "nodes": {
      "ground": {"mesh": {"kind": "plane", "size": [12, 9]}, "material": {"color": "#565"}},
      "spot": {"light": {"kind": "spot", "angle": 35, "intensity": 90}, "position": [0, 5, 0], "eulerAngles": [-90, 0, 0]},
      "ball": {"mesh": {"kind": "sphere", "radius": 0.8}, "position": [-1.5, 1, 0], "material": {"metalness": 1, "roughness": 0.3}},
      "pane": {"mesh": {"kind": "box", "size": [2, 2, 0.1]}, "position": [0, 1, 2], "material": {"color": "#39f", "opacity": 0.4}},
      "post": {"mesh": {"kind": "cylinder", "height": 3}, "position": [2, 1.5, 0], "material": {"emissive": "#620"},
        "children": {"top": {"mesh": {"kind": "box"}, "position": [0, 2, 0], "material": {"unlit": true}}}}}})");
  EXPECT_LT(shareChangedByExport(scene, false), 0.002);
}

TEST(ExportedPictures, OfTexturedAndSkinnedModelsAreTheSame) {
  SKIP_WITHOUT_SHARED();
  for (const char* model : {"TextureTransformTest/glTF/TextureTransformTest.gltf", "Fox/glTF-Binary/Fox.glb",
                            "SimpleMorph/glTF/SimpleMorph.gltf"}) {
    EXPECT_LT(shareChangedByExport(sharedPath(std::string("models/khronos-sample-assets/") + model), false),
              0.002)
        << model;
  }
}

}  // namespace
}  // namespace diorama::test
