#include <turbojpeg.h>
#include <webp/encode.h>

#include <glm/geometric.hpp>
#include <numbers>
#include <random>

#include "assets/assets.hpp"
#include "assets/image/image_codecs.hpp"
#include "support/support.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;

/// Red above blue.
Image twoBands() {
  Image image{16, 16};
  for (int pixel = 0; pixel < 256; ++pixel) {
    const std::uint8_t red = pixel < 128 ? 250 : 0;
    image.rgba.insert(image.rgba.end(), {red, 0, static_cast<std::uint8_t>(250 - red), 255});
  }
  return image;
}

std::string bandsAsJpeg() {
  const std::unique_ptr<void, int (*)(tjhandle)> encoder(tjInitCompress(), tjDestroy);
  unsigned long size = tjBufSize(16, 16, TJSAMP_444);
  std::string bytes(size, '\0');
  auto* out = reinterpret_cast<unsigned char*>(bytes.data());
  tjCompress2(encoder.get(), twoBands().rgba.data(), 16, 0, 16, TJPF_RGBA, &out, &size, TJSAMP_444, 100,
              TJFLAG_NOREALLOC);
  return bytes.substr(0, size);
}

std::string bandsAsWebp() {
  std::uint8_t* out = nullptr;
  const std::size_t size = WebPEncodeLosslessRGBA(twoBands().rgba.data(), 16, 16, 64, &out);
  std::string bytes(out, out + size);
  WebPFree(out);
  return bytes;
}

/// Eight pixels of (1, 0.5, 0), run-length coded, above eight plain ones of (2, 2, 2).
std::string smallRadiance() {
  std::string bytes = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n";
  bytes.append("\x02\x02\x00\x08\x88\x80\x88\x40\x88\x00\x88\x81", 12);
  for (int pixel = 0; pixel < 8; ++pixel) bytes += "\x80\x80\x80\x82";
  return bytes;
}

TEST(Images, DecodingKeepsToTheMemoryBudget) {
  // Each pixel counts as twelve bytes.
  const std::size_t needed = std::size_t{12} * twoBands().width * twoBands().height;
  for (const std::string& bytes : {must(encodePng(twoBands())), bandsAsWebp(), bandsAsJpeg()}) {
    EXPECT_TRUE(decodeImage(bytes, needed));
    EXPECT_EQ(codeOf(decodeImage(bytes, needed - 1)), "limit");
  }
  EXPECT_TRUE(decodeImage(smallRadiance(), 12 * 16));
  EXPECT_EQ(codeOf(decodeImage(smallRadiance(), 12 * 16 - 1)), "limit");
}

TEST(Images, EachFormatDecodesTopRowFirst) {
  EXPECT_EQ(must(decodeImage(must(encodePng(twoBands())))).rgba, twoBands().rgba);
  EXPECT_EQ(must(decodeImage(bandsAsWebp())).rgba, twoBands().rgba);
  const Image jpeg = must(decodeImage(bandsAsJpeg()));
  EXPECT_NEAR(jpeg.rgba[0], 250, 3);
  EXPECT_NEAR(jpeg.rgba[255 * 4 + 2], 250, 3);
  const std::vector<float> hdr = must(decodeImage(smallRadiance())).linearRgb;
  EXPECT_THAT(std::vector(hdr.begin() + 21, hdr.begin() + 27), ElementsAre(1, 0.5, 0, 2, 2, 2));
}

TEST(Images, EveryTruncationIsRefusedOrLosesNoPixel) {
  for (const std::string& whole :
       {must(encodePng(twoBands())), bandsAsJpeg(), bandsAsWebp(), smallRadiance()}) {
    const Image full = must(decodeImage(whole));
    for (std::size_t size = 0; size < whole.size(); ++size) {
      const Result<Image> cut = decodeImage(whole.substr(0, size));
      EXPECT_TRUE(cut ? cut->rgba == full.rgba && cut->linearRgb == full.linearRgb
                      : codeOf(cut) == "bad-asset")
          << size;
    }
  }
}

TEST(Images, AFalseSizeIsRefusedBeforeAnythingIsAllocated) {
  EXPECT_EQ(codeOf(decodeImage("#?RADIANCE\n\n-Y 1 +X 16385\n")), "limit");
  EXPECT_THAT(decodeImage("#?RADIANCE\n\n-Y 16384 +X 16384\n....").error().text(),
              testing::HasSubstr("too short"));
  EXPECT_EQ(codeOf(decodeImage(must(encodePng(Image{16385, 1, std::vector<std::uint8_t>(16385 * 4)})))),
            "limit");
}

TEST(Shapes, FillTheUnitCubeAndFaceOutwards) {
  Assets assets(std::make_shared<MemoryFiles>());
  constexpr double kPi = std::numbers::pi;
  for (const auto& [kind, volume] :
       {std::pair{MeshKind::Box, 1.0}, {MeshKind::Sphere, kPi / 6}, {MeshKind::Cylinder, kPi / 4}}) {
    const auto mesh = assets.shape(kind, 32);
    const Geometry& shape = *mesh->primitives.at(0).geometry;
    EXPECT_EQ(mesh->bounds, (Bounds{Vec3(-0.5F), Vec3(0.5F)}));
    double enclosed = 0;
    for (std::size_t first = 0; first < shape.indices.size(); first += 3) {
      const auto at = [&](std::size_t corner) { return shape.positions[shape.indices[first + corner]]; };
      const Vec3 face = glm::cross(at(1) - at(0), at(2) - at(0));
      EXPECT_GT(glm::dot(glm::normalize(face), shape.normals[shape.indices[first]]), 0.98F);
      enclosed += glm::dot(at(0), face) / 6;
      // A map that reads the right way round has a negative area, since V runs down.
      const auto uv = [&](std::size_t corner) {
        return shape.uvs[0][shape.indices[first + corner]] - shape.uvs[0][shape.indices[first]];
      };
      EXPECT_LT(uv(1).x * uv(2).y - uv(2).x * uv(1).y, 0);
    }
    EXPECT_NEAR(enclosed, volume, 0.02 * volume);
  }
}

TEST(Shapes, APlaneFacesUpWithTheTopOfItsMapAway) {
  Assets assets(std::make_shared<MemoryFiles>());
  const auto plane = assets.shape(MeshKind::Plane, 32);
  const Geometry& shape = *plane->primitives[0].geometry;
  EXPECT_EQ(shape.normals[0], Vec3(0, 1, 0));
  EXPECT_EQ(shape.positions[0], Vec3(-0.5F, 0, -0.5F));
  EXPECT_EQ(shape.uvs[0][0], Vec2(0, 0));
  EXPECT_EQ(assets.shape(MeshKind::Plane, 8), plane);
}

}  // namespace
}  // namespace diorama::test
