// The meshes and images of a cell that has streamed in reach the GPU over several frames.
#include <chrono>
#include <diorama/stream.hpp>
#include <numeric>
#include <thread>

#include "drawing.hpp"
#include "render/gl/uploader.hpp"

namespace diorama::test {
namespace {

class Uploads : public DrawingTest {
 protected:
  static constexpr int kImageWidth = 1024;
  static constexpr int kImageHeight = 2304;
  static constexpr std::size_t kImageBytes = std::size_t{4} * kImageWidth * kImageHeight;

  /// The cell has a ball and a box, which share an image of 9 MB, over a floor that takes their shadows.
  Uploads() {
    static const std::string png = [] {
      Picture image{kImageWidth, kImageHeight, std::vector<std::uint8_t>(kImageBytes, 255)};
      for (std::size_t pixel = 0; pixel < kImageBytes / 4; ++pixel) {
        image.rgba[4 * pixel + 1] = static_cast<std::uint8_t>(pixel / kImageWidth / 9);
        image.rgba[4 * pixel + 2] = 0;
      }
      return must(encodePng(image));
    }();
    files->write("bands.png", png);
    files->write("cell.scene.json", R"({"nodes": {
      "ball": {"mesh": {"kind": "sphere", "radius": 1.5}, "position": [-2, 1, 0], "material": {"map": "bands.png"}},
      "box": {"mesh": {"kind": "box", "size": [2, 2, 2]}, "position": [2, 1, 0], "material": {"map": "bands.png"}}}})");
    version = 2;
    open(R"("floor": {"mesh": {"kind": "plane", "size": [12, 12]}, "position": [0, -1, 0]},
            "sun": {"light": {"kind": "sun"}, "eulerAngles": [-60, 30, 0]},
            "cell": {"prefab": "cell.scene.json", "stream": {}})");
    view = viewFrom({0, 5, 10}, {0, 0, 0});
    empty = draw();
    residentWhenEmpty = stats.residentBytes;
    options.detail = Detail::Streaming;
  }

  void streamIn() {
    Streaming streaming = world->streaming();
    must(streaming.pin(node("cell")));
    for (streaming.update(); streaming.busy(); streaming.update()) rest();
  }
  /// Returns what each frame uploaded.
  std::vector<std::size_t> drawUntilUploaded() {
    std::vector<std::size_t> uploaded;
    do {
      rest();
      draw();
      uploaded.push_back(stats.uploadedBytes);
    } while (stats.uploading || stats.streaming);
    return uploaded;
  }
  Picture whole() {
    const Detail detail = std::exchange(options.detail, Detail::Reduced);
    Picture plain = drawPlainly();
    options.detail = detail;
    EXPECT_GT(differingPixels(plain, empty), 400U);
    return plain;
  }
  static void rest() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

  Picture empty;
  std::size_t residentWhenEmpty = 0;
};

TEST_F(Uploads, KeepToTheBudgetOfEachFrameAndEndInTheSamePicture) {
  streamIn();
  draw();
  EXPECT_TRUE(stats.uploading);
  EXPECT_EQ(stats.triangles, 2U);
  const std::vector<std::size_t> uploaded = drawUntilUploaded();
  constexpr std::size_t kTables = 200'000;
  EXPECT_LT(std::ranges::max(uploaded), render::Uploader::kBytesInFrame + kTables);
  const std::size_t all = std::accumulate(uploaded.begin(), uploaded.end(), std::size_t{0});
  EXPECT_GT(all, kImageBytes);
  EXPECT_LT(all, kImageBytes + kTables);
  EXPECT_EQ(picture, whole());
}

TEST_F(Uploads, AreDoneAtOnceForACellThatCodeWaitedFor) {
  must(world->streaming().load(node("cell")));
  draw();
  EXPECT_FALSE(stats.uploading);
  EXPECT_GT(stats.uploadedBytes, kImageBytes);
}

TEST_F(Uploads, AreFinishedByAFrameThatDoesNotStream) {
  streamIn();
  for (draw(); stats.uploadedBytes < kImageBytes / 4; draw()) rest();
  ASSERT_TRUE(stats.uploading);
  options.detail = Detail::Reduced;
  draw();
  EXPECT_FALSE(stats.uploading);
  EXPECT_EQ(picture, whole());
}

TEST_F(Uploads, LeaveNothingOfACellThatGoesMeanwhile) {
  streamIn();
  draw();
  must(world->streaming().pin(node("cell"), false));
  world->streaming().settle();
  drawUntilUploaded();
  EXPECT_EQ(draw(), empty);
  EXPECT_LT(stats.residentBytes, residentWhenEmpty + 100'000);
}

}  // namespace
}  // namespace diorama::test
