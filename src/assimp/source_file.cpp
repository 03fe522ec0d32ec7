#include "assimp/source_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <diorama/files.hpp>
#include <filesystem>
#include <map>

#include "assimp/ply_check.hpp"
#include "assimp/text.hpp"

namespace diorama::model_import {
namespace {

Result<Format> formatOf(const std::string& path) {
  static const std::map<std::string, Format> kFormats{{".fbx", Format::Fbx},
                                                      {".obj", Format::Obj},
                                                      {".dae", Format::Collada},
                                                      {".stl", Format::Stl},
                                                      {".ply", Format::Ply}};
  const std::string ending = lowerCase(std::filesystem::path(path).extension().string());
  if (const auto known = kFormats.find(ending); known != kFormats.end()) return known->second;
  if (ending == ".gltf" || ending == ".glb")
    return fail("unknown-format",
                "a glTF file needs no import; name it as a node's `model`, or open it with any command");
  if (ending == ".blend")
    return fail("unknown-format",
                "only Blender reads a .blend file; export it there as glTF 2.0, which needs no import");
  return fail(
      "unknown-format",
      "this kind of file cannot be imported; Diorama imports FBX (.fbx), OBJ (.obj), Collada (.dae), STL "
      "(.stl), PLY (.ply), USD (.usd, .usda, .usdc, .usdz) and Godot 4 projects");
}

/// A little-endian number of `size` bytes, which must be there.
std::uint64_t numberAt(std::string_view bytes, std::size_t at, std::size_t size) {
  std::uint64_t number = 0;
  std::memcpy(&number, bytes.data() + at, size);
  return number;
}

/// Each top-level record of a binary FBX starts with the offset of its end, and one of zeroes is the last.
Result<std::string> completeFbx(std::string bytes) {
  if (!bytes.starts_with("Kaydara FBX Binary")) return plainLines(bytes);
  constexpr std::size_t kHeader = 27;
  if (bytes.size() < kHeader) return cutShort("it ends in its header");
  const std::size_t width = numberAt(bytes, kHeader - 4, 4) >= 7500 ? 8 : 4;
  for (std::uint64_t at = kHeader; at <= bytes.size() - width;) {
    const std::uint64_t end = numberAt(bytes, at, width);
    if (end <= at) return bytes;
    at = end;
  }
  return cutShort(fmt::format("its records go on past its {} bytes", bytes.size()));
}

Result<std::string> completeCollada(std::string_view bytes) {
  if (bytes.find("<COLLADA") != std::string::npos && bytes.rfind("</COLLADA") == std::string::npos)
    return cutShort("it has no closing </COLLADA>");
  std::string tidy;
  tidy.reserve(bytes.size());
  for (std::size_t end = bytes.find('>'); end != std::string_view::npos; end = bytes.find('>')) {
    const bool opensSkin = bytes.starts_with("<skin ") && bytes[end - 1] != '/';
    tidy += bytes.substr(0, end + 1);
    // assimp's default is all zeroes. A matrix of the file's own comes after this one, and replaces it.
    if (opensSkin) tidy += "<bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>";
    // assimp takes space between a tag and its first number for a bad number.
    bytes.remove_prefix(std::min(bytes.find_first_not_of(" \t\r\n", end + 1), bytes.size()));
  }
  return tidy;
}

Result<std::string> completeTextStl(std::string_view text) {
  std::string tidy;
  bool open = false;
  for (std::string_view line = takeLine(text); !line.empty(); line = takeLine(text)) {
    // Some exporters write the keywords in capitals, which assimp does not know.
    const std::string lowered = lowerCase(line);
    const bool opens = lowered.starts_with("solid");
    open = opens || (open && !lowered.starts_with("endsolid"));
    tidy.append(opens ? "solid" + std::string(line.substr(5)) : lowered).push_back('\n');
  }
  if (open) return cutShort("it has no closing \"endsolid\"");
  return tidy;
}

Result<std::string> completeStl(std::string bytes) {
  constexpr std::size_t kHeader = 84;
  constexpr std::size_t kTriangle = 50;
  const std::uint64_t triangles = bytes.size() < kHeader ? 0 : numberAt(bytes, kHeader - 4, 4);
  const std::uint64_t size = kHeader + triangles * kTriangle;
  if (size == bytes.size()) return bytes;
  // A binary file may start with "solid" too, but its count of triangles has a zero byte.
  if (bytes.find('\0') >= kHeader) {
    const std::string text = plainLines(bytes);
    if (lowerCase(text.substr(0, 5)) == "solid") return completeTextStl(text);
    return fail("bad-asset", "the file is not STL: it is text, but does not start with \"solid\"");
  }
  if (size > bytes.size())
    return cutShort(
        fmt::format("its {} triangles take {} bytes, and it has {}", triangles, size, bytes.size()));
  // Padding, or a header that starts like text, would make assimp take it for text.
  bytes.resize(size);
  return bytes;
}

Result<std::string> complete(Format format, std::string bytes) {
  if (const Result<> decodable = refuseUtf16(bytes); !decodable) return fail(decodable.error());
  if (format == Format::Collada) return completeCollada(bytes);
  if (format == Format::Fbx) return completeFbx(std::move(bytes));
  if (format == Format::Stl) return completeStl(std::move(bytes));
  if (format == Format::Ply) return completePly(bytes);
  return plainLines(bytes);
}

}  // namespace

Failure cutShort(std::string_view sign) {
  return fail("bad-asset", fmt::format("the file is cut short: {}; copy or export it again", sign));
}

Result<> refuseUtf16(std::string_view text) {
  if (!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF")) return {};
  return fail("bad-asset", "the file is in UTF-16; save it as UTF-8");
}

Result<std::string> readContent(const std::string& path) {
  Result<std::string> bytes = diskFiles()->read(path);
  if (bytes && bytes->empty()) return fail("bad-asset", "the file is empty; copy or export it again");
  if (bytes && bytes->starts_with("version https://git-lfs"))
    return fail("bad-asset",
                "the file is a Git LFS pointer, not the file itself; install Git LFS and run `git lfs pull`");
  return bytes;
}

Result<SourceFile> readSourceFile(const std::string& path) {
  const Result<Format> format = formatOf(path);
  if (!format) return fail(format.error());
  return readContent(path)
      .and_then([&](std::string&& bytes) { return complete(*format, std::move(bytes)); })
      .map([&](std::string&& bytes) { return SourceFile{path, *format, std::move(bytes)}; });
}

}  // namespace diorama::model_import
