/// Tells when the files show that an address may have been written for another node than the one it finds.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compose/address/address_trace.hpp"

namespace diorama {

/// A warning without its place.
struct Ambiguity {
  std::string code;
  std::string message;
};

/// `address` must be the very text that was traced. Nothing when it has only one meaning.
std::optional<Ambiguity> ambiguityOf(std::string_view address, const AddressTrace& trace);

}  // namespace diorama
