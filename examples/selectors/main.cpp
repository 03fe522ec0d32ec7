// A UI in a terminal: it prints a line when, and only when, something that it shows has changed.
#include <atomic>
#include <cmath>
#include <diorama/game.hpp>
#include <iostream>
#include <thread>

using namespace diorama;

namespace {

struct Health {
  float hp = 100;
};

/// Stands for a simulation that knows nothing of Diorama.
class Weather {
 public:
  Subscription onChange(std::function<void()> listener) {
    listener_ = std::move(listener);
    return Subscription([this] { listener_ = nullptr; });
  }
  int rain() const { return rain_; }
  void setRain(int millimetres) {
    rain_ = millimetres;
    if (listener_) listener_();
  }

 private:
  std::atomic<int> rain_ = 0;
  std::function<void()> listener_;
};

}  // namespace

int main() {
  Weather weather;
  Game game;
  game.components().add<Health>("Health").field("hp", &Health::hp);
  const auto scene = game.create("duel.scene.json", R"({"nodes": {"hero": {"components": {"Health": {}}}}})");
  if (!scene) return 1;
  const NodeId hero = scene->find("hero");

  const auto bar = game.select([hero](const World& world) { return world.get<Health>(hero)->hp; },
                               [](float hp) { std::cout << "health " << hp << '\n'; });
  const auto marker = game.select([hero](const World& world) { return world.worldMatrix(hero).position().x; },
                                  [](float x) { std::cout << "moved to " << x << '\n'; },
                                  [](float a, float b) { return std::abs(a - b) < 1; });
  const Subscription clock =
      game.onFrame([](std::uint64_t frame) { std::cout << "frame " << frame << '\n'; });

  game.world().modify<Health>(hero)->hp = 75;
  scene->setPosition(hero, {0.5F, 0, 0});
  game.step();
  scene->setPosition(hero, {2, 0, 0});
  game.step();

  const WorldObserver observer{
      .subscribe = [&](std::function<void()> notify) { return weather.onChange(std::move(notify)); },
      .snapshot = [&] { return Value(Value::Object{{"rain", weather.rain()}}); }};
  if (!game.foreignWorlds().add({"sky", "weather", "rain-gauge", observer})) return 1;

  const Result<Observation> sky = game.foreignWorlds().observe("sky");
  if (!sky) return 1;
  const Subscription umbrella = sky->select([](const Value& state) { return state["rain"].asNumber() > 0; },
                                            [](bool wet) { std::cout << (wet ? "rain\n" : "dry\n"); });
  std::thread([&] {
    for (const int millimetres : {2, 5, 0}) weather.setRain(millimetres);
  }).join();
}
