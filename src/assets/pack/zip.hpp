/// Zip archives in memory. Failures are `bad-asset` or `limit`; their message is a bare cause, with no
/// location.
#pragma once

#include <cstdint>
#include <diorama/result.hpp>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

struct zip;

namespace diorama {

/// Whether the name stays inside its archive on any system: relative, with `/`, and with no `.` or `..`.
bool isSafeEntryName(std::string_view name);

/// Calls may come from any thread.
class ZipReader {
 public:
  /// Checks the archive's structure, and the name and stated size of every entry.
  static Result<std::unique_ptr<ZipReader>> open(std::string bytes);

  /// Passes an entry's content to `take` in chunks. Fails as soon as the content exceeds its stated size.
  Result<> stream(const std::string& name, const std::function<void(std::string_view)>& take) const;
  Result<std::string> read(const std::string& name) const;

 private:
  struct Entry {
    std::uint64_t index = 0;
    std::uint64_t size = 0;
  };

  Result<> listEntries();

  std::string bytes_;
  std::shared_ptr<zip> archive_;
  std::map<std::string, Entry> entries_;
  mutable std::mutex mutex_;
};

struct ZipEntry {
  std::string name;
  std::string_view bytes;
  bool compress = true;
};

/// Writes a zip archive. The same entries always give the same bytes.
Result<std::string> writeZip(std::span<const ZipEntry> entries);

}  // namespace diorama
