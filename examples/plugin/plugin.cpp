// An aspect and a factory in C++, which `diorama --plugin` loads.
#include <cmath>
#include <diorama/plugin.hpp>
#include <numbers>
#include <string>

namespace {

using diorama::Value;

struct Pulse {
  float depth = 0.25F;

  void update(const diorama::Context& at, double /*dt*/) const {
    const auto wave = static_cast<float>(std::sin(2 * std::numbers::pi * at.game.time()));
    at.world.setScale(at.node, diorama::Vec3(1 + depth * wave));
  }
};

Value stairs(const diorama::ReadContext& /*at*/, const Value& args) {
  const double count = args["steps"].asNumber(10);
  if (count < 0 || count > 1000) throw diorama::ScriptError("steps must be from 0 to 1000");
  Value steps = Value::Array{};
  for (int i = 0; i < count; ++i) {
    steps.push(Value::Object{{"name", "step" + std::to_string(i + 1)},
                             {"mesh", Value::Object{{"kind", "box"}, {"size", diorama::Vec3(2, 0.25, 0.5)}}},
                             {"position", diorama::Vec3(0, 0.25 * i, -0.5 * i)}});
  }
  return steps;
}

}  // namespace

void dioramaRegister(diorama::Game& game) {
  game.addAspect<Pulse>("Pulse").field("depth", &Pulse::depth, {.min = 0, .max = 1});
  game.addFactory("stairs", stairs);
}
