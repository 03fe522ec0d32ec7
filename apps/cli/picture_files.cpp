#include "picture_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <filesystem>
#include <string_view>
#include <vector>

#include "command.hpp"
#include "console.hpp"
#include "output.hpp"

namespace diorama::cli {
namespace {

static_assert(std::endian::native == std::endian::little, "the headers below say so");

std::string pictureExtension(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension().string();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  return extension;
}

template <class T>
std::string_view rawBytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string numpyFile(const Surfaces& size, std::string_view type, int channels, std::string_view data) {
  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}, {}{}), }}", type,
                                   size.height, size.width, channels == 1 ? "" : ", 3");
  // With the ten bytes before it, it fills 128.
  header.resize(117, ' ');
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + '\n' + std::string(data);
}

/// Its rows run from the bottom.
std::string pfmFile(const Surfaces& size, int channels, std::string_view data) {
  std::string file = fmt::format("{}\n{} {}\n-1.0\n", channels == 1 ? "Pf" : "PF", size.width, size.height);
  const std::size_t row = data.size() / size.height;
  for (std::size_t end = data.size(); end > 0; end -= row) file += data.substr(end - row, row);
  return file;
}

Result<> writeEncoded(const std::string& path, const Result<std::string>& bytes) {
  return bytes ? writeOutput(path, *bytes) : fail(bytes.error());
}

}  // namespace

std::optional<std::string> numberedPath(const std::string& pattern, int frame) {
  for (std::size_t start = pattern.find('%'); start != std::string::npos;
       start = pattern.find('%', start + 1)) {
    const std::size_t end = pattern.find_first_not_of("0123456789", start + 1);
    if (end == std::string::npos || pattern[end] != 'd' || end - start > 3) continue;
    const int width = std::stoi("0" + pattern.substr(start + 1, end - start - 1));
    return fmt::format("{}{:0{}}{}", pattern.substr(0, start), frame, std::max(width, 1),
                       pattern.substr(end + 1));
  }
  return std::nullopt;
}

bool hasPictureName(const std::string& path) {
  const std::string extension = pictureExtension(path);
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg";
}

Result<> writePicture(const std::string& path, const Picture& picture) {
  const std::string extension = pictureExtension(path);
  return writeEncoded(
      path, extension == ".jpg" || extension == ".jpeg" ? encodeJpeg(picture, 92) : encodePng(picture));
}

Result<> writeMask(const std::string& path, const Surfaces& surfaces) {
  return pictureExtension(path) == ".npy"
             ? writeOutput(path, numpyFile(surfaces, "u4", 1, rawBytes(surfaces.ids)))
             : writeEncoded(path, encodePng(idPicture(surfaces)));
}

Result<> writeIds(const std::string& path, const Surfaces& surfaces, const World& world) {
  if (isStandardOutput(path))
    return wrongUsage("--ids writes a picture and a table beside it, so it needs a file's name");
  Value::Object table;
  for (const NodeId node : surfaces.nodes)
    table.emplace_back(std::to_string(table.size() + 1), world.address(node));
  const Result<> written = writeMask(path, surfaces);
  return written ? writeOutput(path + ".json", Value(std::move(table)).pretty() + "\n") : written;
}

Result<> writeDepths(const std::string& path, const Surfaces& surfaces) {
  const std::string extension = pictureExtension(path);
  if (extension == ".npy") return writeOutput(path, numpyFile(surfaces, "f4", 1, rawBytes(surfaces.depths)));
  if (extension != ".pfm")
    note(fmt::format("note: {} is a PFM file of floats; name it .pfm, or .npy for NumPy's format", path));
  return writeOutput(path, pfmFile(surfaces, 1, rawBytes(surfaces.depths)));
}

Result<> writeNormals(const std::string& path, const Surfaces& surfaces) {
  const std::string extension = pictureExtension(path);
  if (extension == ".npy") return writeOutput(path, numpyFile(surfaces, "f4", 3, rawBytes(surfaces.normals)));
  if (extension == ".pfm") return writeOutput(path, pfmFile(surfaces, 3, rawBytes(surfaces.normals)));
  return writeEncoded(path, encodePng(normalPicture(surfaces)));
}

}  // namespace diorama::cli
