#include <string>

#include "support/program.hpp"

namespace diorama::test {
namespace {

class FarCommands : public ProgramTest {
 protected:
  FarCommands() {
    folder.write("map.scene.json", R"({"nodes": {
      "a": {"mesh": {"kind": "box", "size": 0.25}, "position": [10000000.37, 0, -5400000.2]},
      "b": {"mesh": {"kind": "box", "size": 0.25}, "position": [10000000.67, 0, -5400000.2]}}})");
  }
};

TEST_F(FarCommands, PicksAndBoundsPrintAllDigits) {
  const Value hit = succeed({"pick", "map.scene.json", "--ray", "10000000.5625,2,-5400000.25,0,-1,0"}).json();
  EXPECT_EQ(hit["address"].asString(), "b");
  EXPECT_EQ(hit["point"].text(), "[10000000.5625, 0.125, -5400000.25]");
  EXPECT_EQ(succeed({"stats", "map.scene.json"}).json()["bounds"]["min"].text(),
            "[10000000.245, -0.125, -5400000.325]");
}

TEST_F(FarCommands, ExportsAndPacksKeepThem) {
  succeed({"export", "map.scene.json", "-o", "map.glb"});
  succeed({"pack", "map.scene.json", "-o", "map.zip"});
  for (const char* file : {"map.scene.json", "map.glb", "map.zip"}) {
    EXPECT_EQ(succeed({"query", file}).jsonLines().back()["worldPosition"].text(),
              "[10000000.67, 0, -5400000.2]")
        << file;
  }
}

}  // namespace
}  // namespace diorama::test
