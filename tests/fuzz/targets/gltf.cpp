// The first file is a model, and the others are its buffers and images. With a file `BIN`, the two are the
// chunks of a .glb, so that mutations need not keep the lengths right.
#include <algorithm>
#include <cmath>
#include <diorama/animation.hpp>
#include <diorama/export.hpp>

#include "assets/assets.hpp"
#include "assets/gltf/file.hpp"
#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/promises.hpp"
#include "support/rig.hpp"

namespace diorama::fuzz {
namespace {

const std::string kModelPath = kFolder + "model.gltf";

std::string glbOf(std::string json, const std::string& binary) {
  const auto word = [](std::size_t number) {
    return std::string{static_cast<char>(number), static_cast<char>(number >> 8U),
                       static_cast<char>(number >> 16U), static_cast<char>(number >> 24U)};
  };
  json.append(-json.size() % 4, ' ');
  return "glTF" + word(2) + word(28 + json.size() + binary.size()) + word(json.size()) + "JSON" + json +
         word(binary.size()) + std::string("BIN\0", 4) + binary;
}

void checkGeometry(const Geometry& geometry) {
  const std::size_t count = geometry.positions.size();
  const auto fits = [&](const auto& attribute) { return attribute.empty() || attribute.size() == count; };
  require(fits(geometry.normals) && fits(geometry.tangents) && fits(geometry.uvs[0]) &&
              fits(geometry.uvs[1]) && std::ranges::all_of(geometry.moreUvs, fits) && fits(geometry.colors) &&
              fits(geometry.joints) && fits(geometry.weights),
          "an attribute has an entry for each position");
  for (const MorphTarget& target : geometry.targets) {
    require(fits(target.positions) && fits(target.normals) && fits(target.tangents),
            "a morph target has an entry for each position");
  }
  const std::size_t corners = static_cast<std::size_t>(geometry.topology) + 1;
  require(geometry.indices.size() % corners == 0, "indices make whole primitives");
  require(geometry.topology != Topology::Triangles || geometry.normals.size() == count,
          "triangles have normals");
  require(std::ranges::all_of(geometry.indices, [&](std::uint32_t index) { return index < count; }),
          "indices are in range");
  for (const Vec3& position : geometry.positions) {
    require(position == glm::clamp(position, geometry.bounds.min, geometry.bounds.max),
            "the bounds hold every position");
  }
  for (const Vec3& normal : geometry.normals)
    require(std::isfinite(normal.x) && std::isfinite(normal.y) && std::isfinite(normal.z),
            "normals are finite");
}

/// Returns whether it is small enough for the slower checks.
bool checkMeshes(const Model& model) {
  std::size_t size = 0;
  for (const ModelNode& node : model.nodes) {
    if (!node.mesh) continue;
    for (const Primitive& primitive : node.mesh->primitives) {
      size += primitive.geometry->indices.size() * std::max<std::size_t>(1, node.mesh->instances.size());
      if (size > 20000) return false;
      checkGeometry(*primitive.geometry);
    }
  }
  return true;
}

void checkPoses(World& world) {
  const NodeId model = world.find("model");
  const std::string rest = outlineOf(world);
  for (const ClipInfo& clip : clipsOf(world, model)) {
    required(showClip(world, model, clip.name, clip.duration * 0.37F), "a clip that is listed can be shown");
    if (const auto hit = world.pick(world.view(1).ray({1, 1}, {2, 2})))
      require(world.alive(hit->node), "a pick finds a live node");
  }
  required(showClips(world, model, {}), "a model can go back to rest");
  requireSame(outlineOf(world), rest, "a pose leaves nothing behind");
}

}  // namespace

bool runGltf(std::string_view input) {
  const Bundle bundle = Bundle::split(input);
  const auto files = std::make_shared<MemoryFiles>();
  for (const auto& [name, bytes] : bundle.named) files->write(kFolder + name, bytes);
  const auto binary = bundle.named.find("BIN");
  files->write(kModelPath, binary == bundle.named.end() ? bundle.first : glbOf(bundle.first, binary->second));
  Assets assets(files);
  const auto model = assets.model(kModelPath);
  if (!model) return refused(model.error());
  if (!checkMeshes(**model)) return true;

  World world({.files = files});
  required(world.load(kModelPath), "a model that is read opens as a scene");
  if (!isSmall(world)) return true;
  checkNodes(world);
  checkPoses(world);
  const Result<Export> exported = exportGlb(world);
  if (!exported) return !refused(exported.error());
  files->write(kFolder + "exported.glb", exported->bytes);
  required(assets.model(kFolder + "exported.glb"), "an exported model can be read");
  return true;
}

Inputs gltfSeeds() {
  MemoryFiles rig;
  test::writeRig(rig);
  Inputs seeds{sampleProject().at("fox.gltf"),
               Bundle{rig.read("rig.gltf").value(), {{"rig.bin", rig.read("rig.bin").value()}}}.joined()};
  for (const bool instancing : {false, true}) {
    World world({.files = Bundle().project()});
    required(world.load(kMain), "the sample project loads");
    const std::string glb =
        required(exportGlb(world, {.instancing = instancing}), "it can be exported").bytes;
    const GltfChunks chunks = splitGltf(glb, "").value();
    seeds.push_back(glb);
    seeds.push_back(Bundle{std::string(chunks.json), {{"BIN", std::string(chunks.binary)}}}.joined());
  }
  return seeds;
}

}  // namespace diorama::fuzz
