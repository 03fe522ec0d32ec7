/// Lays out an imported scene or material file as a person would write it.
#pragma once

#include <diorama/value.hpp>
#include <string>

namespace diorama::importing {

/// Each node and each override starts a line, and keeps to it unless it is long or holds more of them.
std::string documentText(const Value& document);

}  // namespace diorama::importing
