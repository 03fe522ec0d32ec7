// The Spin aspect as a loop over an EnTT group: turn each rotation, then renew each world matrix.
#include <entt/entity/registry.hpp>

#include "city.hpp"

using namespace city;

struct Spin {
  Vec3 axis{0, 1, 0};
  float speed = 90;
};

void turn(Quat& q, const Spin& spin, float dt) {
  const auto [x, y, z] = spin.axis;
  const float half = spin.speed * dt * float(M_PI) / 360;
  const float s = std::sin(half) / std::sqrt(x * x + y * y + z * z);
  const Quat r{x * s, y * s, z * s, std::cos(half)};
  const Quat p{q.w * r.x + q.x * r.w + q.y * r.z - q.z * r.y, q.w * r.y + q.y * r.w + q.z * r.x - q.x * r.z,
               q.w * r.z + q.z * r.w + q.x * r.y - q.y * r.x, q.w * r.w - q.x * r.x - q.y * r.y - q.z * r.z};
  const float scale = 1 / std::sqrt(p.x * p.x + p.y * p.y + p.z * p.z + p.w * p.w);
  q = {p.x * scale, p.y * scale, p.z * scale, p.w * scale};
}

int main() {
  constexpr int kNodes = 100000, kFrames = 60;
  entt::registry registry;
  const auto group = registry.group<Spin, Trs, Mat34>();
  entt::entity last{};
  for (int i = 0; i < kNodes; ++i) {
    last = registry.create();
    registry.emplace<Spin>(last, Vec3{0, 1, 0}, 81.f + i % 10);
    registry.emplace<Trs>(last, Vec3{float(i), 0, 0});
    registry.emplace<Mat34>(last);
  }
  Report{"entt", "spin100000"}.time("frame", kFrames, [&] {
    group.each([](const Spin& spin, Trs& local, Mat34&) { turn(local.rotation, spin, 1.f / 60); });
    group.each([](const Spin&, const Trs& local, Mat34& world) { world = matrix(local); });
  });
  require(std::abs(registry.get<Mat34>(last).row[0][2] - 1) < 1e-3f, "a quarter turn");
}
