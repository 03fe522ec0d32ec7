#include <algorithm>

#include "godot/resources/textures.hpp"
#include "godot/scenes/scenes.hpp"
#include "godot/values.hpp"

namespace diorama::godot {
namespace {

void addSky(Context& context, const Resource& environment, Value& env) {
  env.set("sky", true);
  const Resource* sky = context.resolve(environment.properties["sky"]);
  const Resource* material = sky != nullptr ? context.resolve(sky->properties["sky_material"]) : nullptr;
  if (material == nullptr) return;
  if (material->type == "ShaderMaterial") context.leaveOut("shaders", *material);
  if (Value panorama = textureFile(context, material->properties["panorama"]); !panorama.isNull())
    env.set("environment", std::move(panorama));
}

Value fogOf(const Properties& properties) {
  constexpr int kByDepth = 1;
  // Godot's fog thickens exponentially, and Diorama's evenly. With this they agree where it hides 63%.
  constexpr double kEndTimesDensity = 1.58;
  const bool isByDepth = properties["fog_mode"].asInteger(0) == kByDepth;
  const double near = isByDepth ? std::max(properties["fog_depth_begin"].asNumber(10), 0.0) : 0;
  const double far =
      isByDepth ? properties["fog_depth_end"].asNumber(100)
                : std::round(kEndTimesDensity / std::max(properties["fog_density"].asNumber(0.01), 1e-6));
  const Point color = scaledColor(properties["fog_light_color"].asPoint({0.518, 0.553, 0.608}),
                                  properties["fog_light_energy"].asNumber(1));
  return Value::Object{{"color", colorValue(color)},
                       {"near", numberValue(near)},
                       {"far", numberValue(std::max(far, near + 1))}};
}

}  // namespace

Value environmentOf(Context& context, const Resource& environment) {
  enum Background : std::uint8_t { ClearColor, Color, Sky };
  enum Ambient : std::uint8_t { FromBackground, None, FromColor };
  const Properties& properties = environment.properties;
  Value env = Value::Object{};
  const int background = properties["background_mode"].asInteger(ClearColor);
  if (background == Sky) addSky(context, environment, env);
  if (background == Color)
    env.set("background", colorValue(scaledColor(properties["background_color"].asPoint(),
                                                 properties["background_energy_multiplier"].asNumber(1))));

  const int ambient = properties["ambient_light_source"].asInteger(FromBackground);
  if (ambient == None) env.set("ambient", "#000000");
  if (ambient == FromColor)
    env.set("ambient", colorValue(scaledColor(properties["ambient_light_color"].asPoint(),
                                              properties["ambient_light_energy"].asNumber(1))));
  if (const double exposure = properties["tonemap_exposure"].asNumber(1); exposure != 1)
    env.set("exposure", numberValue(std::max(exposure, 0.001)));
  if (properties["ssao_enabled"].asBool()) env.set("ambientOcclusion", true);
  if (properties["glow_enabled"].asBool()) env.set("bloom", true);
  if (properties["fog_enabled"].asBool()) env.set("fog", fogOf(properties));
  for (const char* effect :
       {"ssr_enabled", "ssil_enabled", "sdfgi_enabled", "volumetric_fog_enabled", "adjustment_enabled"}) {
    if (properties[effect].asBool())
      context.leaveOut("environments with effects that Diorama lacks", environment);
  }
  return env;
}

}  // namespace diorama::godot
