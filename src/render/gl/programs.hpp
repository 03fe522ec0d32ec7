/// The shaders for meshes: one source, compiled for each set of features that is drawn.
#pragma once

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string_view>

#include "render/gl/objects.hpp"
#include "render/scene/batch_key.hpp"

namespace diorama::render {

enum class PassKind : std::uint8_t { Color, Shadow, Surfaces, Mask };

/// What the colour pass of one frame uses.
struct LightFeatures {
  std::uint8_t suns = 0;
  bool sunShadow = false;
  bool lamps = false;
  bool spotShadows = false;
  bool panorama = false;

  auto operator<=>(const LightFeatures&) const = default;
};

struct Pass {
  PassKind kind = PassKind::Color;
  /// `clipFromOrigin` takes places relative to this point.
  Vec3 origin{0};
  Mat4 clipFromOrigin{1};
  LightFeatures lights{};
  bool fog = false;
};

/// Each stage's pieces follow the line with the version.
GlObject linkProgram(std::initializer_list<std::string_view> vertex,
                     std::initializer_list<std::string_view> fragment);

class Programs {
 public:
  /// Makes the program current and sets its uniforms. Returns whether it reads any of the material's maps.
  bool use(const Pass& pass, const ShadingKey& shading, const Material& material);

 private:
  /// Only what changes the result is set, so that few programs are compiled and each is short.
  struct Features {
    PassKind kind = PassKind::Color;
    AlphaMode alphaMode = AlphaMode::Opaque;
    bool lit = false;
    bool rich = false;
    bool fog = false;
    std::array<bool, kMapCount> maps{};
    LightFeatures lights{};

    auto operator<=>(const Features&) const = default;
  };

  static Features featuresFor(const Pass& pass, const ShadingKey& shading, const Material& material);
  static GlObject compile(const Features& features);

  std::map<Features, GlObject> programs_;
};

}  // namespace diorama::render
