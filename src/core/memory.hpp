/// How much memory is left. Linux grants nearly any request and kills the process later, so work whose size
/// a file dictates asks first.
#pragma once

#include <cstddef>
#include <diorama/result.hpp>
#include <string_view>

namespace diorama {

/// Fails with `limit`, and no location, when the machine, the process's control group or its `ulimit -v` has
/// no room for so many more bytes. The message starts with `what` and ends with `advice`.
Result<> checkMemory(std::size_t bytes, std::string_view what, std::string_view advice);

}  // namespace diorama
