/// Detects when an address may have been written for a different node than the one it finds.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compose/address/address_trace.hpp"

namespace diorama {

/// The code and message of a warning, without a location.
struct Ambiguity {
  std::string code;
  std::string message;
};

/// The warning for an ambiguous address; nothing if it has one meaning. `address` must be the same string in
/// memory that was traced.
std::optional<Ambiguity> ambiguityOf(std::string_view address, const AddressTrace& trace);

}  // namespace diorama
