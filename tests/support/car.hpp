/// A component with fields of every compound kind: vectors, a quaternion, structs in structs, and lists.
#pragma once

#include <cstdint>
#include <diorama/components.hpp>
#include <vector>

namespace diorama::test {

enum class Tread : std::uint8_t { Road, Snow };

struct Tyre {
  Tread tread = Tread::Road;
  std::uint8_t wear = 0;
  AssetPath sound;

  bool operator==(const Tyre&) const = default;
};

struct Wheel {
  float radius = 0.5F;
  /// A default that no file can hold.
  float maxLoad = kInfinity;
  Vec2 offset{0};
  NodeId hub;
  Tyre tyre;
  /// Not registered.
  int turns = 0;

  bool operator==(const Wheel&) const = default;
};

struct Car {
  Quat aim{1, 0, 0, 0};
  Vec2 size{2, 4};
  Vec4 tint{1};
  std::vector<Quat> poses;
  Wheel spare{.radius = 0.25F};
  std::vector<Wheel> wheels;

  bool operator==(const Car&) const = default;
};

inline void registerCar(ComponentRegistry& types) {
  const auto tyre = StructBuilder<Tyre>()
                        .field("tread", &Tyre::tread, {.choices = {"road", "snow"}})
                        .field("wear", &Tyre::wear)
                        .field("sound", &Tyre::sound);
  const auto wheel = StructBuilder<Wheel>()
                         .field("radius", &Wheel::radius, {.min = 0, .was = {"r"}})
                         .field("maxLoad", &Wheel::maxLoad)
                         .field("offset", &Wheel::offset)
                         .field("hub", &Wheel::hub)
                         .field("tyre", &Wheel::tyre, tyre);
  types.add<Car>("Car")
      .field("aim", &Car::aim)
      .field("size", &Car::size)
      .field("tint", &Car::tint)
      .field("poses", &Car::poses)
      .field("spare", &Car::spare, wheel, {.was = {"reserve"}})
      .field("wheels", &Car::wheels, wheel, {.was = {"axles"}});
}

}  // namespace diorama::test
