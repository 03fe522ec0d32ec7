/// The hooks and factories that a game knows.
#pragma once

#include <diorama/components.hpp>
#include <diorama/hooks.hpp>
#include <map>
#include <memory>
#include <typeindex>
#include <vector>

namespace diorama {

/// It never changes: registering a type's hooks again makes another.
struct Behavior {
  Hooks hooks;
  std::string name;
  std::uint32_t type = 0;
  /// What the hooks take a component for.
  std::type_index storage;

  bool isAspect() const {
    return hooks.attach || hooks.update || hooks.detach || !hooks.on.empty() || !hooks.methods.empty();
  }
};

/// It has one of the two functions.
struct FactoryCode {
  Factory atOnce{};
  AsyncFactory later{};
  /// As Hooks::where.
  Location where{};
};

struct Behaviors {
  /// By ComponentType::id.
  std::vector<std::shared_ptr<const Behavior>> types;
  std::map<std::string, std::shared_ptr<const FactoryCode>, std::less<>> factories;
  /// Rises with each registration.
  std::uint64_t version = 0;

  /// Null for plain data, and for a type whose name has since been given to another C++ type.
  const std::shared_ptr<const Behavior>& of(const ComponentType* type) const {
    static const std::shared_ptr<const Behavior> kNone;
    if (type == nullptr || type->id >= types.size()) return kNone;
    const auto& behavior = types[type->id];
    return behavior && behavior->storage == type->storage ? behavior : kNone;
  }
};

}  // namespace diorama
