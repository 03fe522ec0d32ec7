#include <cstring>
#include <filesystem>

#include "support/program.hpp"

namespace diorama::test {
namespace {

class RenderCommand : public ProgramTest {
 protected:
  void SetUp() override {
    folder.write("s.scene.json", R"({"nodes": {
      "view": {"camera": {}, "position": [0, 0, 10]},
      "side": {"camera": {}, "position": [50, 0, 0]},
      "wall": {"mesh": {"kind": "box", "size": [20, 4, 1]}, "position": [0, 2, 0]},
      "vane": {"mesh": {"kind": "box", "size": [3, 1, 1]}, "position": [0, -2, 0], "components": {"Spin": {"speed": 600}}},
      "hidden": {"mesh": {"kind": "box"}, "visible": false},
      "behind": {"mesh": {"kind": "box"}, "position": [0, 0, 20]}}})");
  }

  static std::vector<std::string> drawing(std::vector<std::string> more) {
    more.insert(more.begin(), {"render", "s.scene.json", "--size", "32x16"});
    return more;
  }

  /// The value of a pixel in a file that ends with 32 by 16 of them.
  template <class T>
  T pixelIn(const std::string& name, int x, int row) const {
    const std::string bytes = folder.read(name);
    T value{};
    std::memcpy(&value, &bytes.at(bytes.size() - sizeof(T) * (32 * (16 - row) - x)), sizeof(T));
    return value;
  }
};

TEST_F(RenderCommand, StatisticsCountWhatWasDrawnAndTheSwitchesChangeNoPixel) {
  const Value batched = succeed(drawing({"-o", "a.png", "--stats"})).json();
  EXPECT_EQ(batched["meshes"], Value(4));
  EXPECT_EQ(succeed({"stats", "s.scene.json"}).json()["meshes"], Value(4));
  EXPECT_EQ(batched["visible"], Value(3));
  EXPECT_EQ(batched["drawn"], Value(2));
  EXPECT_EQ(batched["batches"], Value(1));
  EXPECT_EQ(batched["drawCalls"], Value(1));
  EXPECT_EQ(batched["triangles"], Value(24));
  const Value plain = succeed(drawing({"-o", "b.png", "--stats", "--no-batch", "--no-cull"})).json();
  EXPECT_EQ(plain["drawCalls"], Value(3));
  EXPECT_THAT(folder.read("a.png"), testing::StartsWith("\x89PNG"));
  EXPECT_EQ(folder.read("a.png"), folder.read("b.png"));
  EXPECT_EQ(succeed(drawing({"-o", "c.jpg", "--stats", "--camera", "side"})).json()["drawn"], Value(0));
  EXPECT_THAT(folder.read("c.jpg"), testing::StartsWith("\xff\xd8"));
}

TEST_F(RenderCommand, WritesIdsDepthsAndNormals) {
  succeed(drawing({"-o", "a.png", "--ids", "ids.npy", "--depth", "d.pfm", "--normals", "n.npy"}));
  EXPECT_EQ(must(Value::parse(folder.read("ids.npy.json"))),
            must(Value::parse(R"({"1": "wall", "2": "vane"})")));
  EXPECT_THAT(folder.read("ids.npy"), testing::HasSubstr("'<u4', 'fortran_order': False, 'shape': (16, 32)"));
  EXPECT_EQ(folder.read("ids.npy").size(), 128U + 32 * 16 * 4);
  EXPECT_EQ(pixelIn<std::uint32_t>("ids.npy", 5, 4), 1U);
  EXPECT_EQ(pixelIn<std::uint32_t>("ids.npy", 5, 11), 0U);
  EXPECT_TRUE(near(pixelIn<Vec3>("n.npy", 5, 4), {0, 0, 1}));
  EXPECT_THAT(folder.read("d.pfm"), testing::StartsWith("Pf\n32 16\n-1.0\n"));
  // PFM's rows run from the bottom.
  EXPECT_NEAR(pixelIn<float>("d.pfm", 5, 11), 9.5F, 1e-4F);
  EXPECT_EQ(pixelIn<float>("d.pfm", 5, 4), 0);
}

TEST_F(RenderCommand, ARangeGivesTheSameFramesHoweverItIsSplit) {
  succeed(drawing({"-o", "all%04d.png", "--range", "0:3"}));
  succeed(drawing({"-o", "part%d.png", "--range", "2:3"}));
  succeed(drawing({"-o", "one.png", "--frames", "3"}));
  EXPECT_EQ(folder.read("all0002.png"), folder.read("part2.png"));
  EXPECT_EQ(folder.read("all0003.png"), folder.read("part3.png"));
  EXPECT_EQ(folder.read("all0003.png"), folder.read("one.png"));
  EXPECT_NE(folder.read("all0000.png"), folder.read("all0003.png"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("part1.png")));
}

TEST_F(RenderCommand, WrongUsageWritesNothing) {
  for (const char* range : {"3", "3:1", "-1:2", "1:", "1:2x", ":2", "0:99999999999"}) {
    EXPECT_EQ(run(drawing({"-o", "f%d.png", std::string("--range=") + range})).status, 2) << range;
  }
  EXPECT_EQ(run(drawing({"-o", "f%s%n.png", "--range", "0:1"})).status, 2);
  EXPECT_EQ(run(drawing({"-o", "./s.scene.json"})).status, 2);
  EXPECT_EQ(run(drawing({"-o", "a.png", "--ids", "a.png"})).status, 2);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.root()), {}), 1);
}

TEST_F(RenderCommand, TheRestIsDrawnWhenAModelAndTheEnvironmentAreMissing) {
  folder.write(
      "s.scene.json",
      R"({"env": {"environment": "gone.hdr"}, "nodes": {"a": {"model": "gone.glb"}, "b": {"mesh": {"kind": "box"}}}})");
  const Outcome outcome = run(drawing({"-o", "a.png", "--stats"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::AllOf(testing::HasSubstr("gone.hdr"), testing::HasSubstr("gone.glb")));
  EXPECT_EQ(outcome.json()["drawn"], Value(1));
}

TEST_F(RenderCommand, DrawsOnTheDeviceThatIsChosenFromTheList) {
  const Value software = succeed({"devices"}).jsonLines().back();
  EXPECT_EQ(software["id"], Value("software"));
  EXPECT_EQ(succeed(drawing({"-o", "a.png", "--stats", "--device", "software"})).json()["device"],
            software["name"]);

  const Outcome absent = run(drawing({"-o", "b.png", "--device", "99"}));
  EXPECT_EQ(absent.status, 1);
  EXPECT_THAT(absent.err, testing::AllOf(testing::HasSubstr("error[no-device]"),
                                         testing::HasSubstr("`software` (" + software["name"].asString())));
  for (const char* wrong : {"gpu", "-1", ""})
    EXPECT_EQ(run(drawing({"-o", "b.png", "--device", wrong})).status, 2) << wrong;
  EXPECT_FALSE(std::filesystem::exists(folder.path("b.png")));
}

TEST_F(RenderCommand, StandardOutputTakesOneThingOnly) {
  for (const Outcome& outcome :
       {run(drawing({"-o", "-", "--stats"})), run(drawing({"-o", "-", "--depth", "/dev/stdout"}))}) {
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(RenderCommand, WithNoDriverItNamesThePackage) {
  const Outcome outcome =
      runDiorama(drawing({"-o", "a.png"}),
                 {.folder = folder.root(),
                  .environment = {"__EGL_VENDOR_LIBRARY_FILENAMES=" + folder.path("none.json")}});
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.err,
              testing::AllOf(testing::HasSubstr("error[no-gl]"), testing::HasSubstr("libegl-mesa0")));
}

}  // namespace
}  // namespace diorama::test
