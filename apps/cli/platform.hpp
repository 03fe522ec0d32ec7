/// The command line's own calls to the operating system.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace diorama::cli {

enum class Stream : std::uint8_t { Output, Errors };

/// Writes all the bytes at once, with no buffer.
std::error_code writeFully(Stream stream, std::string_view bytes);
bool errorsGoToATerminal();

/// The file of the running program; empty if the system does not say.
std::filesystem::path thisProgram();
/// Replaces this process by the program `words[0]`. It returns only if that fails.
std::error_code becomeProgram(std::vector<std::string> words);

/// The physical memory that this process uses.
std::size_t residentBytes();

}  // namespace diorama::cli
