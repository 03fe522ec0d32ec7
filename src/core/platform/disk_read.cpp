#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <vector>

#include "core/jobs.hpp"
#include "core/lookalike_path.hpp"
#include "core/paths.hpp"
#include "core/platform/descriptor.hpp"
#include "core/platform/disk.hpp"
#include "core/platform/pages.hpp"
#include "core/text.hpp"

namespace diorama {
namespace {

Failure unreadable(const std::string& path, int error) {
  if (error == ENOENT) return missingFile(path, lookalikePath(path));
  return fail("missing-file",
              fmt::format("cannot read \"{}\": {}", path, std::generic_category().message(error)));
}

Result<> checkReadable(const std::string& path, const struct stat& status) {
  if (!S_ISREG(status.st_mode)) {
    return fail("missing-file", fmt::format("\"{}\" is {}; name a regular file", path,
                                            S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device"));
  }
  if (static_cast<std::uint64_t>(status.st_size) > kMaxFileBytes) {
    return fail("limit", fmt::format("\"{}\" has {} bytes, and a file may have 1 GiB; split it", path,
                                     status.st_size));
  }
  return {};
}

}  // namespace

Failure missingFile(std::string_view path, std::string_view lookalike) {
  std::string advice = "; correct the path or restore it";
  if (!lookalike.empty()) {
    advice =
        fmt::format(", but there is {}; {}", quote(lookalike),
                    path.size() == lookalike.size()
                        ? "match its letter case"
                        : "the two encode their accents differently, so copy that name or rename the file");
  } else if (path.find_first_of("\b\f\n\r\t") != std::string_view::npos) {
    advice = "; in JSON a single backslash starts an escape, so write / between folders";
  } else if (const std::size_t colon = path.find(":/");
             colon == 1 || (colon != std::string_view::npos && colon > 1 && path[colon - 2] == '/')) {
    advice = "; a drive letter means nothing here, so write the path from the file that holds it";
  }
  return fail("missing-file", fmt::format("there is no file {}{}", quote(path), advice));
}

Result<std::string> readFile(const std::string& path) {
  if (path.find('\0') != std::string::npos)
    return fail("missing-file", "a path may not hold a NUL character");
  // Opening a device can have effects, so look first; then look again at what was really opened.
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return unreadable(path, errno);
  if (auto readable = checkReadable(path, status); !readable) return fail(readable.error());
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY));
  if (!file || fstat(file.get(), &status) != 0) return unreadable(path, errno);
  if (auto readable = checkReadable(path, status); !readable) return fail(readable.error());

  const auto size = static_cast<std::size_t>(status.st_size);
  std::string bytes;
  bytes.reserve(size + kReadPadding);
  [[maybe_unused]] const Task<void> pages = prefaultAhead({std::as_bytes(std::span(bytes.data(), size))});
  bytes.resize(size);
  // Copying out of the system's cache is slow enough to be worth sharing among threads.
  constexpr std::size_t kPiece = std::size_t{1} << 20U;
  struct Piece {
    std::size_t length = 0;
    int error = 0;
  };
  std::vector<Piece> pieces((size + kPiece - 1) / kPiece);
  parallelFor(pieces.size(), [&](std::size_t index) {
    const std::size_t start = index * kPiece;
    const std::size_t wanted = std::min(kPiece, size - start);
    for (Piece& piece = pieces[index]; piece.length < wanted && piece.error == 0;) {
      const std::size_t at = start + piece.length;
      const ssize_t count =
          pread(file.get(), bytes.data() + at, wanted - piece.length, static_cast<off_t>(at));
      if (count == 0) break;
      if (count > 0) piece.length += static_cast<std::size_t>(count);
      if (count < 0 && errno != EINTR) piece.error = errno;
    }
  });
  std::size_t done = 0;
  for (const Piece& piece : pieces) {
    if (piece.error != 0) return unreadable(path, piece.error);
    done += piece.length;
    // The file was cut short meanwhile.
    if (piece.length < kPiece) break;
  }
  bytes.resize(done);
  return bytes;
}

}  // namespace diorama
