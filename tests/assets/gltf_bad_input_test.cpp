#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <random>

#include "assets/geometry/normals.hpp"
#include "assets/gltf/uri.hpp"
#include "core/paths.hpp"
#include "core/percent_encoding.hpp"
#include "support/gltf_sample.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

/// The promises of mesh.hpp, on which drawing and picking rely without looking.
void expectSoundGeometry(const Geometry& geometry) {
  const std::size_t count = geometry.positions.size();
  EXPECT_LT(std::ranges::max(geometry.indices), count);
  EXPECT_EQ(geometry.indices.size() % (static_cast<std::size_t>(geometry.topology) + 1), 0);
  EXPECT_TRUE(geometry.topology != Topology::Triangles || geometry.normals.size() == count);
  for (const std::size_t size : {geometry.normals.size(), geometry.tangents.size(), geometry.uvs[0].size(),
                                 geometry.uvs[1].size(), geometry.colors.size(), geometry.joints.size()}) {
    EXPECT_TRUE(size == 0 || size == count);
  }
  EXPECT_TRUE(std::isfinite(geometry.bounds.min.x) && std::isfinite(geometry.bounds.max.z));
}

void expectSoundModel(const Model& model) {
  for (const ModelNode& node : model.nodes) {
    if (!node.mesh) continue;
    for (const Primitive& primitive : node.mesh->primitives) expectSoundGeometry(*primitive.geometry);
  }
}

std::shared_ptr<const Model> khronosModel(const std::string& path) {
  return must(Assets(diskFiles()).model(sharedPath("models/khronos-sample-assets/" + path)));
}

TEST(GltfBadInput, EachFaultIsNamedByItsPlace) {
  const std::vector<std::array<std::string, 3>> faults{
      {"nodes", R"([{"children": [1]}, {"children": [0]}])", "nodes[0] is in or below a cycle"},
      {"nodes/0/mesh", "1", "nodes[0].mesh is 1, but"},
      {"nodes/0/mesh", "-1", "not a whole number"},
      {"nodes/0/scale", "[1, 1e300, 1]", "nodes[0].scale[1] is too large"},
      {"nodes/0/rotation", "[1]", "has 1 numbers, not 4"},
      {"accessors/0/count", "4", "accessors[0] ends at byte 48 of a buffer view that has 36"},
      {"accessors/0/count", "null", "accessors[0].count is missing"},
      {"accessors/0/type", R"("VEC2")", "has 2 components where 3 are needed"},
      {"accessors/0", R"({"componentType": 5126, "type": "VEC3", "count": 4000000000})", "error[limit]"},
      {"bufferViews/0/byteOffset", "4294967295", "ends at byte 4294967331 of a buffer that has 36"},
      {"bufferViews/0/byteStride", "4", "wider than their stride"},
      {"buffers/0/byteLength", "40", "buffers[0] is cut short"},
      {"buffers/0/uri", R"("data:;base64,A*AA")", "damaged data URI"},
      {"buffers/0/uri", R"("other:m.bin")", "only relative paths and data URIs"},
      {"buffers/0/uri", R"("M.bin")", "but there is \"m.bin\""},
      {"meshes/0/primitives/0/mode", "7", "mode is 7"},
      {"meshes/0/primitives/0/indices", "0", "does not hold unsigned integers"},
      {"meshes", "7", "meshes is not an array"},
      {"asset/version", R"("1.0")", "export the model as glTF 2.0"},
      {"extensionsRequired", R"(["EXT_new_geometry"])",
       "error[bad-asset]: extensionsRequired[0] is \"EXT_new_geometry\""}};
  for (const auto& [path, value, message] : faults)
    EXPECT_THAT(GltfSample().set(path, value).refusal(), HasSubstr(message));
}

TEST(GltfBadInput, ANodeThatIsListedTwiceIsThereOnce) {
  GltfSample sample;
  EXPECT_THAT(sample.set("scenes", R"([{"nodes": [0, 0]}])").warnings(), HasSubstr("a second time"));
  EXPECT_EQ(must(sample.load())->nodes.size(), 1);
  sample.set("scenes", R"([{"nodes": [0]}])").set("nodes", R"([{"children": [1, 1]}, {}])");
  EXPECT_THAT(sample.warnings(), HasSubstr("nodes[0].children[1] gives node 1 a second parent"));
  EXPECT_EQ(must(sample.load())->nodes.size(), 2);
}

TEST(GltfBadInput, IndicesOutOfRangeAndNanPositionsAreRefused) {
  GltfSample sample;
  sample.setPrimitive("indices", sample.accessor<std::uint32_t>(
                                     {0, 1, ~0U}, R"("componentType": 5125, "type": "SCALAR", "count": 3)"));
  EXPECT_THAT(sample.refusal(), HasSubstr("uses vertex 4294967295, but has 3"));
  GltfSample nan;
  nan.setPrimitive("attributes/POSITION", nan.floats({0, 0, 0, 1, NAN, 0, 0, 1, 0}, 3));
  EXPECT_THAT(nan.refusal(), HasSubstr("holds a NaN"));
}

TEST(GltfBadInput, AFaultInTextHasItsLineAndColumn) {
  const auto files = std::make_shared<MemoryFiles>();
  files->write("a.gltf",
               "{\"asset\": {\"version\": \"2.0\", \"x\": [true, \"\\\"]\", {}]},\n \"nodes\": [{\"é\": 1, "
               "\"mesh\": 3}]}");
  files->write("b.gltf", "{\n\n  \"asset\" 1}");
  files->write("c.gltf", std::string(100'000, '['));
  EXPECT_EQ(Assets(files).model("a.gltf").error().first().where, (Location{"a.gltf", 2, 29}));
  EXPECT_EQ(Assets(files).model("b.gltf").error().first().where.line, 3);
  EXPECT_EQ(codeOf(Assets(files).model("c.gltf")), "bad-asset");
}

TEST(GltfBadInput, TruncationAtEveryByteIsRefused) {
  const GltfSample sample;
  sample.write();
  for (const std::string& whole : {sample.glb(), sample.json.text()}) {
    for (std::size_t size = 0; size <= whole.size(); ++size) {
      sample.files->write("cut.glb", whole.substr(0, size));
      ASSERT_EQ(codeOf(Assets(sample.files).model("cut.glb")), size < whole.size() ? "bad-asset" : "ok")
          << size;
    }
  }
}

TEST(GltfUris, DecodeBase64OfEveryLengthAndPercentEscapes) {
  EXPECT_EQ(dataUriContent("data:a/b;base64,YQ=="), "a");
  EXPECT_EQ(dataUriContent("data:a/b;base64,YWI%3D"), "ab");
  EXPECT_EQ(dataUriContent("data:;base64,YWJj+/8"), "abc\xfb\xff");
  EXPECT_EQ(dataUriContent("data:,a%20b"), "a b");
  EXPECT_EQ(dataUriContent("data:;base64,"), "");
  for (const std::string bad : {"Y", "YQ==YQ==", "    YWJj", "YWJj----", "YWJj Q", "YW\xffj"})
    EXPECT_EQ(dataUriContent("data:;base64," + bad), std::nullopt) << bad;
  EXPECT_EQ(percentDecoded("100%.png%2"), "100%.png%2");
}

TEST(SharedModels, AllLoadButTheTwoMeantToBeRefused) {
  SKIP_WITHOUT_SHARED();
  std::vector<std::string> paths = diskFiles()->list(sharedPath("models"));
  std::erase_if(paths, [](const std::string& path) {
    return !hasExtension(path, ".gltf") && !hasExtension(path, ".glb");
  });
  ASSERT_GT(paths.size(), 150);
  Assets assets(diskFiles());
  assets.preload(paths);
  for (const std::string& path : paths) {
    SCOPED_TRACE(path);
    if (path.ends_with("Compatibility_04.gltf") || path.ends_with("Compatibility_05.gltf")) {
      EXPECT_EQ(codeOf(assets.model(path)), "bad-asset");
    } else if (const auto model = assets.model(path)) {
      EXPECT_FALSE(hasErrors((*model)->diagnostics)) << Error{(*model)->diagnostics}.text();
      expectSoundModel(**model);
    } else {
      ADD_FAILURE() << model.error().text();
    }
  }
}

TEST(SharedModels, EveryFormOfTheBoxHasItsShape) {
  SKIP_WITHOUT_SHARED();
  for (const char* path : {"Box/glTF/Box.gltf", "Box/glTF-Binary/Box.glb", "Box/glTF-Embedded/Box.gltf",
                           "Box/glTF-Draco/Box.gltf", "BoxInterleaved/glTF/BoxInterleaved.gltf"}) {
    const auto geometry = khronosModel(path)->nodes.at(1).mesh->primitives.at(0).geometry;
    EXPECT_EQ(geometry->indices.size(), 36) << path;
    for (std::size_t i = 0; i < geometry->positions.size(); ++i) {
      EXPECT_TRUE(near(glm::abs(geometry->positions[i]), Vec3(0.5F), 1e-3F)) << path;
      EXPECT_NEAR(glm::dot(geometry->positions[i], geometry->normals[i]), 0.5, 1e-2) << path;
    }
  }
}

TEST(SharedModels, DerivedTangentsAgreeWithThoseThatBlenderWrote) {
  SKIP_WITHOUT_SHARED();
  const auto given = khronosModel("NormalTangentMirrorTest/glTF-Binary/NormalTangentMirrorTest.glb")
                         ->nodes.at(0)
                         .mesh->primitives.at(0)
                         .geometry;
  Geometry derived{given->topology, given->indices, given->positions, given->normals, {}, given->uvs};
  addTangents(derived, 0);
  std::size_t disagreeing = 0;
  for (std::size_t corner = 0; corner < given->indices.size(); ++corner) {
    disagreeing +=
        glm::dot(given->tangents[given->indices[corner]], derived.tangents[derived.indices[corner]]) < 1.99F;
  }
  EXPECT_EQ(disagreeing, 0);
}

TEST(SharedModels, DamagedBytesGiveASoundModelOrAnError) {
  SKIP_WITHOUT_SHARED();
  std::mt19937 random(1);
  for (const char* name :
       {"khronos-sample-assets/Box/glTF-Draco/Box.gltf", "gltf-transform/BoxMeshopt/BoxMeshopt.gltf",
        "khronos-sample-assets/SimpleSparseAccessor/glTF/SimpleSparseAccessor.gltf",
        "khronos-asset-generator/Animation_Skin/Animation_Skin_01.gltf"}) {
    std::vector<std::string> paths{sharedPath(std::string("models/") + name)};
    const auto original = must(Assets(diskFiles()).model(paths[0]));
    paths.insert(paths.end(), original->files.begin(), original->files.end());
    const auto files = std::make_shared<MemoryFiles>();
    for (const std::string& path : paths) files->write(path, readText(path));
    for (int round = 0; round < 600; ++round) {
      const std::string& victim = paths[random() % paths.size()];
      const std::string whole = must(files->read(victim));
      std::string damaged = whole;
      std::size_t at = random() % whole.size();
      // In the text, another digit reaches much further into the reader than a syntax error does.
      if (victim == paths[0]) at = std::min(whole.find_first_of("0123456789", at), whole.size() - 1);
      damaged[at] = static_cast<char>(victim == paths[0] ? '0' + random() % 10 : random());
      files->write(victim, damaged);
      if (const auto model = Assets(files).model(paths[0])) expectSoundModel(**model);
      files->write(victim, whole);
    }
  }
}

TEST(GltfText, TheLaterOfTwoEqualKeysCounts) {
  const GltfSample sample;
  sample.files->write("m.gltf",
                      R"({"asset": {"version": "2.0"}, "nodes": [{"name": "old", "name": "new"}]})");
  EXPECT_EQ(must(Assets(sample.files).model("m.gltf"))->nodes.at(0).segment, "new");
}

TEST(GltfText, AUriLosesItsOuterSpacesAndItsLineBreaks) {
  EXPECT_EQ(GltfSample().set("buffers/0/uri", R"(" m.\r\nbin\t ")").refusal(), "it loads");
  EXPECT_EQ(dataUriContent("data:;BASE64,YW\r\nJj"), "abc");
}

}  // namespace
}  // namespace diorama::test
