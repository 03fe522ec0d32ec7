// Each limit of docs/reference/format.md, at its value and one past it.
#include <filesystem>
#include <fstream>

#include "capped_test.hpp"
#include "support/gltf_sample.hpp"

namespace diorama::test {
namespace {

constexpr std::size_t kGibibyte = std::size_t{1} << 30U;

class Limits : public CappedTest {
 protected:
  std::size_t nodesIn(const std::string& file) const {
    return static_cast<std::size_t>(must(Value::parse(quietly({"stats", file})))["nodes"].asNumber());
  }

  /// `depth` nodes, each inside the last. The innermost, "end", has these fields.
  static std::string chain(int depth, const std::string& fields = {}) {
    std::string text;
    for (int level = 1; level < depth; ++level) text += fmt::format(R"("n{}": {{"children": {{)", level);
    return text + R"("end": {)" + fields + std::string(2 * depth - 1, '}');
  }

  static std::string row(int count, const std::string& fields = {}) {
    std::string text;
    for (int node = 0; node < count; ++node) text += fmt::format("\"n{}\": {{{}}},\n", node, fields);
    return text;
  }

  /// "0.json" is a chain that ends in a box, and each further file one that ends in the file before.
  void writeNestedPrefabs(int last, int depth) const {
    scene("0.json", chain(depth, R"("mesh": {"kind": "box"})"));
    for (int level = 1; level <= last; ++level)
      scene(fmt::format("{}.json", level), chain(depth, fmt::format(R"("prefab": "{}.json")", level - 1)));
  }
};

TEST_F(Limits, AFileHasOneGibibyte) {
  mebibytes = 2560;
  // What follows the stated length of a .glb is read and ignored, and a hole in a file takes no disk.
  const std::string model = folder.write("m.glb", GltfSample().glb());
  scene("s.json", R"("m": {"model": "m.glb"})");
  std::filesystem::resize_file(model, kGibibyte);
  EXPECT_EQ(nodesIn("s.json"), 2);
  mebibytes = 512;
  std::filesystem::resize_file(model, kGibibyte + 1);
  EXPECT_THAT(refusal({"check", "s.json"}), says("error[limit]", "m.glb", "1 GiB"));
  std::filesystem::resize_file(folder.path("s.json"), kGibibyte + 1);
  EXPECT_THAT(refusal({"check", "s.json"}), says("error[limit]", "s.json", "1 GiB"));
}

TEST_F(Limits, SceneTextOfOneGibibyteIsReadToItsEnd) {
#ifndef NDEBUG
  GTEST_SKIP() << "skipped: it takes minutes without optimisation";
#endif
  mebibytes = 3584;
  const std::string start = R"({"nodes": {"a": {},)";
  const std::string end = R"("z": {"position": [1, 2, 3]}}})";
  {
    std::ofstream file(folder.path("s.json"));
    file << start;
    const std::string spaces(std::size_t{1} << 20U, ' ');
    for (std::size_t left = kGibibyte - start.size() - end.size(); left > 0;
         left -= std::min(left, spaces.size()))
      file << std::string_view(spaces).substr(0, left);
    file << end;
  }
  ASSERT_EQ(std::filesystem::file_size(folder.path("s.json")), kGibibyte);
  EXPECT_THAT(quietly({"query", "s.json", "z"}), says(R"("worldPosition": [1, 2, 3])"));
}

TEST_F(Limits, NodesNest256Deep) {
  EXPECT_EQ(nodesIn(scene("at.json", chain(256))), 256);
  EXPECT_THAT(refusal({"add", "at.json", "more", "{}", "--parent", "end"}), says("error[limit]", "256"));
  for (const int depth : {257, 100'000})
    EXPECT_THAT(refusal({"check", scene("past.json", chain(depth))}),
                says("past.json:1:", "error[limit]", "256"));
}

TEST_F(Limits, BracketsNest512Deep) {
  const auto nested = [&](std::size_t depth) {
    return scene("s.json", chain(256, R"("components": {"Data": {"v": )" + std::string(depth, '[') +
                                          std::string(depth, ']') + "}}"));
  };
  // The component's own braces are the first.
  EXPECT_EQ(run({"query", nested(511)}).status, 0);
  EXPECT_THAT(refusal({"check", nested(512)}), says("error[limit]", "brackets"));
}

TEST_F(Limits, ARoundMeshHas1024Segments) {
  const auto round = [&](int segments) {
    return scene("s.json",
                 fmt::format(R"("a": {{"mesh": {{"kind": "cylinder", "segments": {}}}}})", segments));
  };
  EXPECT_EQ(nodesIn(round(1024)), 1);
  EXPECT_THAT(refusal({"check", round(1025)}), says("error[bad-value]", "1024"));
}

TEST_F(Limits, PrefabsNest64Deep) {
  writeNestedPrefabs(65, 1);
  EXPECT_EQ(nodesIn("64.json"), 65);
  EXPECT_THAT(refusal({"check", "65.json"}), says("65.json:1:", "error[limit]", "64"));
  EXPECT_THAT(refusal({"add", scene("s.json", ""), "a", R"({"prefab": "64.json"})"}),
              says("error[limit]", "64"));
}

TEST_F(Limits, BothDepthsAtOnceFitTheStack) {
  writeNestedPrefabs(64, 256);
  EXPECT_EQ(nodesIn("64.json"), 65 * 256);
  EXPECT_EQ(run({"export", "64.json", "-o", "deep.glb"}).status, 0);
  // The nodes of a model have no limit on their depth, so the export opens too.
  EXPECT_EQ(must(Value::parse(quietly({"stats", "deep.glb"})))["meshes"], Value(1));
}

TEST_F(Limits, AWorldHasFiftyMillionNodes) {
  scene("block.json", row(9999));
  const std::string blocks = row(5000, R"("prefab": "block.json")");
  EXPECT_EQ(nodesIn(scene("at.json", blocks)), 50'000'000);
  EXPECT_THAT(refusal({"add", "at.json", "more", "{}"}), says("error[limit]", "50 million"));
  EXPECT_THAT(refusal({"check", scene("past.json", blocks + R"("more": {})")}),
              says("error[limit]", "50 million"));
}

TEST_F(Limits, PrefabsThatMultiplyAreRefusedBeforeAnyIsBuilt) {
  scene("0.json", row(2));
  for (int level = 1; level <= 63; ++level)
    scene(fmt::format("{}.json", level), row(2, fmt::format(R"("prefab": "{}.json")", level - 1)));
  EXPECT_THAT(refusal({"check", "63.json"}), says("error[limit]", "50 million"));

  // 2^25 - 2 nodes are within the limit, but each of these forty files would hold them all: some 250 GB.
  for (int level = 24; level <= 63; ++level)
    scene(fmt::format("{}.json", level), row(1, fmt::format(R"("prefab": "{}.json")", level - 1)));
  EXPECT_THAT(refusal({"check", "63.json"}), says("63.json: error[limit]", "MiB of memory"));
  EXPECT_THAT(refusal({"add", scene("s.json", ""), "a", R"({"prefab": "62.json"})"}),
              says("error[limit]", "MiB of memory"));
}

TEST_F(Limits, AnImageHas16384PixelsASide) {
  scene("s.json", R"("a": {"mesh": {"kind": "box"}, "material": {"map": "image"}})");
  const auto png = [](int width, int height) {
    return must(encodePng(Image{width, height, std::vector<std::uint8_t>(std::size_t{4} * width * height)}));
  };
  const auto hdr = [](int width, int height) {
    return fmt::format("#?RADIANCE\n\n-Y {} +X {}\n", height, width) +
           std::string(std::size_t{4} * width * height, '\x80');
  };
  for (const auto make : {+png, +hdr}) {
    for (const bool wide : {true, false}) {
      folder.write("image", wide ? make(16384, 1) : make(1, 16384));
      EXPECT_EQ(quietly({"check", "s.json"}), "");
      folder.write("image", wide ? make(16385, 1) : make(1, 16385));
      EXPECT_THAT(refusal({"check", "s.json"}), says("error[limit]", "16384"));
    }
  }
}

TEST_F(Limits, AnImageOverTheMemoryBudgetIsRefusedUnread) {
  // The header of a lossless WebP: its signature, then fourteen set bits each for 16384 by 16384.
  folder.write("image", std::string("RIFF\x16\0\0\0WEBPVP8L\x0a\0\0\0\x2f\xff\xff\xff\x0f\0\0\0\0\0", 30));
  scene("s.json", R"("a": {"mesh": {"kind": "box"}, "material": {"map": "image"}})");
  EXPECT_THAT(refusal({"check", "s.json"}), says("error[limit]", "decoding the image", "MiB of memory"));
}

TEST_F(Limits, ABudgetInTheEnvironmentMustBeAWholeNumber) {
  scene("s.json", "");
  const auto checkWith = [&](const std::string& setting) {
    return runProgram({programPath(), "check", "s.json"}, {folder.root(), "", {setting}});
  };
  for (const std::string name : {"DIORAMA_THREADS=", "DIORAMA_MEMORY_MIB="}) {
    for (const char* good : {"", "1", "64"}) EXPECT_EQ(checkWith(name + good).status, 0) << name << good;
    for (const char* bad : {"0", "-1", "2G", "99999999999"})
      EXPECT_EQ(checkWith(name + bad).status, 2) << name << bad;
  }
}

}  // namespace
}  // namespace diorama::test
