#include "render/passes/lighting.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "render/light/panorama.hpp"

namespace diorama::render {
namespace {

/// Factors whose dot product with (the direction to the light, 1) is 0 at the cone's edge, and 1 where it
/// starts to fade.
Vec4 coneOf(const PlacedLight& placed) {
  if (placed.light.kind != LightKind::Spot) return {0, 0, 0, 1};
  const float outer = std::cos(glm::radians(placed.light.angle));
  const float inner = std::cos(glm::radians(placed.light.innerAngle.value_or(placed.light.angle * 0.8F)));
  return Vec4(-placed.direction, -outer) / std::max(inner - outer, 1e-5F);
}

/// The built-in sky's mean radiance. It also stands for the light that bounces between things, which counts
/// most where the sky is dim; white stays as it is.
Vec3 skyRadiance(Vec3 ambient) {
  const Vec3 color = srgbToLinear(ambient);
  return color * (5 / (1 + 4 * std::min(1.F, std::max({color.x, color.y, color.z}))));
}

}  // namespace

LightFeatures Lighting::prepare(Device& device, const Frame& frame) {
  const Inputs inputs{device.tables.lightsVersion(), frame.lens.view, frame.lens.size,
                      frame.environment.exposure, frame.options.shadows};
  if (inputs != std::exchange(inputs_, inputs)) gather(device, frame);
  FrameData data = FrameData::of(frame);
  prepareSuns(device, frame, data);
  prepareLocalLights(device, frame, data);
  prepareSky(device, frame, data);
  block_.bind(data);
  return {.suns = static_cast<std::uint8_t>(lights_.suns.size()),
          .sunShadow = data.cascadeCount > 0,
          .localLights = !lights_.localLights.empty(),
          .spotShadows = lights_.spotShadows > 0,
          .pointShadows = lights_.pointShadows > 0,
          .panorama = static_cast<bool>(panorama_)};
}

void Lighting::gather(const Device& device, const Frame& frame) {
  lights_ = gatherLights(device.tables, frame.lens, frame.environment.exposure, frame.options.shadows);
  std::vector<Vec4> texels;
  for (const LocalLight& localLight : lights_.localLights) {
    texels.emplace_back(localLight.placed.position - frame.lens.eye(),
                        1 / (localLight.reach * localLight.reach));
    // The shader tells a point light's maps from a spot's by a number below -1.
    const bool isSpot = localLight.placed.light.kind == LightKind::Spot;
    texels.emplace_back(localLight.intensity, isSpot ? localLight.shadow : -2 - localLight.shadow);
    texels.push_back(coneOf(localLight.placed));
  }
  localLightTexels_.exchange(texels);
  clusters_ = clusterLocalLights(lights_.localLights, frame.lens);
  clusterTable_.assign(std::move(clusters_.table));
}

void Lighting::prepareSuns(Device& device, const Frame& frame, FrameData& data) {
  for (std::size_t sun = 0; sun < lights_.suns.size(); ++sun) {
    data.sunDirections[sun] = Vec4(lights_.suns[sun].direction, 0);
    data.sunIrradiances[sun] = Vec4(lights_.suns[sun].irradiance, 0);
  }
  const int size = sunShadows_.sizeFor(frame.lens);
  Cascades cascades;
  if (frame.options.shadows && !lights_.suns.empty() && lights_.suns[0].shadows) {
    cascades = fitCascades(frame.lens, lights_.suns[0].direction, device.tables.bounds(), size);
  }
  sunShadows_.update(device, frame, cascades.views);
  data.sunTexel = 1 / static_cast<float>(size);
  data.cascadesFade = cascades.fades ? 1 : 0;
  for (int axis = 0; axis < 3; ++axis) data.sunAxes[axis] = Vec4(cascades.axes[axis], 0);
  for (const ShadowView& view : cascades.views) {
    data.cascades[data.cascadeCount++] =
        Vec4((view.origin - frame.lens.eye()) * cascades.axes, 1 / view.halfSize);
  }
}

void Lighting::prepareLocalLights(Device& device, const Frame& frame, FrameData& data) {
  std::vector<ShadowView> spots;
  std::vector<ShadowView> faces;
  const auto add = [&](std::vector<ShadowView>& views, std::span<Mat4> clips, const ShadowView& view) {
    Mat4& clip = clips[views.size()] = view.clipFromOrigin;
    clip[3] = clip * Vec4(frame.lens.eye() - view.origin, 1);
    views.push_back(view);
  };
  for (const LocalLight& localLight : lights_.localLights) {
    if (spots.size() == lights_.spotShadows && faces.size() == lights_.pointShadows * 6) break;
    if (localLight.shadow < 0) continue;
    const bool isSpot = localLight.placed.light.kind == LightKind::Spot;
    if (isSpot) add(spots, data.spotClips, fitSpot(localLight));
    for (int face = 0; face < 6 && !isSpot; ++face)
      add(faces, data.pointClips, fitPointFace(localLight, face));
  }
  spotShadows_.update(device, frame, spots);
  pointShadows_.update(device, frame, faces);
  data.pointTexel = 1 / static_cast<float>(pointShadows_.sizeFor(frame.lens));
  data.spotTexel = 1 / static_cast<float>(spotShadows_.sizeFor(frame.lens));
  data.cells = clusters_.cells;
  data.cellsPerPixel = Vec2(clusters_.cells) / frame.lens.size;
  data.nearestSlice = clusters_.nearest;
  data.slicesPerOctave = clusters_.slicesPerOctave;
  localLightBuffer_.follow(localLightTexels_);
  clusterBuffer_.follow(clusterTable_);
  localLightBuffer_.bindAsTexture(kLocalLightUnit, GL_RGBA32F, sizeof(Vec4));
  clusterBuffer_.bindAsTexture(kClusterUnit, GL_R32UI, sizeof(std::uint32_t));
}

void Lighting::prepareSky(Device& device, const Frame& frame, FrameData& data) {
  // The world reports an image that does not load; the built-in sky then stands in.
  const std::string& path = frame.environment.environment;
  const auto image = path.empty() ? nullptr : frame.world.library.assets().image(path).value_or(nullptr);
  if (image != environment_) {
    environment_ = image;
    loadPanorama(device.memoryStats);
  }
  data.sky = skyRadiance(frame.environment.ambient);
  for (std::size_t term = 0; term < diffuse_.size(); ++term) data.diffuse[term] = Vec4(diffuse_[term], 0);
  glBindTextureUnit(kPanoramaUnit, panorama_.name());
}

void Lighting::loadPanorama(GpuMemoryStats& memoryStats) {
  panorama_ = {};
  panoramaAllocation_ = {};
  if (!environment_) return;
  const Panorama panorama = prefilter(*environment_);
  diffuse_ = panorama.diffuse;
  panorama_ = GlObject::texture(GL_TEXTURE_2D);
  const GLuint texture = panorama_.name();
  glTextureStorage2D(texture, Panorama::kLevels, GL_RGBA16F, panorama.reflections[0].width,
                     panorama.reflections[0].height);
  requireGl();
  std::size_t texels = 0;
  for (int level = 0; level < Panorama::kLevels; ++level) {
    const RadianceMap& map = panorama.reflections[level];
    glTextureSubImage2D(texture, level, 0, 0, map.width, map.height, GL_RGB, GL_FLOAT, map.texels.data());
    texels += map.texels.size();
  }
  glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  glTextureParameteri(texture, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  memoryStats.uploaded += texels * sizeof(Vec3);
  panoramaAllocation_ = {memoryStats, texels * 8};
}

}  // namespace diorama::render
