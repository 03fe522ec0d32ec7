/// A prefab's parameters as plain data, for scripts and for the bridge.
#pragma once

#include <diorama/parameter.hpp>
#include <diorama/value.hpp>
#include <span>

namespace diorama {

/// An object for each, with `name`, `type`, `array`, `variantSet`, `default` and `doc`, and with `min`, `max`
/// and `choices` where it has them.
Value parameterList(std::span<const PrefabParameter> parameters);

}  // namespace diorama
