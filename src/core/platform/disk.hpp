/// Reading whole files, and replacing them so that no fault leaves half of one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <diorama/result.hpp>
#include <functional>
#include <string>
#include <string_view>

namespace diorama {

inline constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30U;
/// Capacity that readFile leaves after the bytes, so that a vector parser can read past the end in place.
inline constexpr std::size_t kReadPadding = 128;

/// Reads a whole file, which must be a regular file. Fails with `missing-file` or `limit`, without a
/// location.
Result<std::string> readFile(const std::string& path);

/// The `missing-file` failure for `path`. `lookalike` is a file whose name looks the same, or "".
Failure missingFile(std::string_view path, std::string_view lookalike);

/// Without Sync a power cut may lose the new bytes; a killed process still leaves one whole file.
enum class Durability : std::uint8_t { Sync, NoSync };

/// Replaces or creates a file, keeping its permissions, extended attributes and symbolic links. On failure it
/// returns `write-failed`, and leaves the old file and no temporary one.
Result<> writeFileAtomically(const std::string& path, std::string_view bytes,
                             Durability durability = Durability::Sync);

/// The temporary file that a write of `path` leaves if its process is killed. The next write of `path`
/// deletes it.
std::string leftoverOf(const std::string& path);
/// Deletes the file that `leftoverOf` names, unless a write in progress is using it.
void removeLeftoverOf(const std::string& path);

enum class WriteStep : std::uint8_t { Create, Write, Permissions, Sync, Close, Rename };

/// For tests. While it lives, each step of this thread's writes first asks `hook` for an errno to fail with,
/// or 0.
class WriteFaults {
 public:
  explicit WriteFaults(std::function<int(WriteStep)> hook);
  WriteFaults(const WriteFaults&) = delete;
  WriteFaults& operator=(const WriteFaults&) = delete;
  ~WriteFaults();

 private:
  std::function<int(WriteStep)> hook_;
  const std::function<int(WriteStep)>* outer_;
};

}  // namespace diorama
