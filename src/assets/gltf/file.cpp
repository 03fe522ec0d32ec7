#include "assets/gltf/file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <functional>

#include "assets/gltf/compression.hpp"
#include "assets/gltf/uri.hpp"
#include "core/jobs.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"

namespace diorama {
namespace {

std::size_t glbWord(std::string_view bytes, std::size_t at) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes.data() + at, sizeof word);
  return word;
}

/// The bytes that `range`, with `buffer`, `byteOffset` and `byteLength`, picks out.
std::string_view bufferRange(const Json& range, const std::vector<std::string_view>& buffers) {
  const std::string_view buffer = range["buffer"].in(buffers);
  const std::size_t offset = range["byteOffset"].size(0);
  const std::size_t length = range["byteLength"].size();
  if (offset + length > buffer.size()) {
    range.refuse(fmt::format("ends at byte {} of a buffer that has {}", offset + length, buffer.size()));
  }
  return buffer.substr(offset, length);
}

}  // namespace

Result<GltfChunks> splitGltf(std::string_view bytes, const std::string& path) {
  const auto broken = [&](std::string_view cause) {
    return fail("bad-asset", fmt::format("the model {}", cause), {path});
  };
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    return broken("is in UTF-16, which glTF does not allow; save it as UTF-8");
  if (!bytes.starts_with("glTF")) {
    const std::size_t first = bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    if (first == std::string_view::npos || bytes[first] == '{' || bytes[first] == '/')
      return GltfChunks{bytes};
    return broken("is not a glTF file; export it as glTF 2.0, to a .gltf or a .glb");
  }
  constexpr std::size_t kHeader = 12;
  constexpr std::size_t kChunkHeader = 8;
  if (bytes.size() < kHeader + kChunkHeader) return broken("is cut short in its header; copy it again");
  if (glbWord(bytes, 4) != 2) {
    return broken(fmt::format("is a GLB of version {}; export it as glTF 2.0", glbWord(bytes, 4)));
  }
  // Exporters get the length in the header wrong, so the chunks' own lengths decide.
  const std::size_t length = glbWord(bytes, 8);
  GltfChunks chunks{.isGlb = true};
  for (std::size_t at = kHeader; chunks.binary.empty() && at + kChunkHeader <= bytes.size();) {
    const std::size_t size = glbWord(bytes, at);
    const std::string_view type = bytes.substr(at + 4, 4);
    if (at + kChunkHeader + size > bytes.size()) {
      if (at >= length) break;
      return broken(
          length > bytes.size()
              ? fmt::format("is cut short: it has {} of its {} bytes; copy it again", bytes.size(), length)
              : "has a chunk that runs past its end; export it again");
    }
    const std::string_view content = bytes.substr(at + kChunkHeader, size);
    // Some exporters pad the text with zeroes where spaces are due.
    if (at == kHeader && type == "JSON") chunks.json = content.substr(0, content.find_last_not_of('\0') + 1);
    if (type == std::string_view("BIN\0", 4)) chunks.binary = content;
    at += kChunkHeader + size;
  }
  if (chunks.json.empty()) return broken("does not start with a JSON chunk; export it again");
  return chunks;
}

std::string pathOfUri(const Json& uri, const std::string& model) {
  const std::string_view text = trimmedUri(uri.string());
  const std::string_view scheme = uriScheme(text);
  if (sameButForCase(scheme, "data")) return {};
  if (text.empty() || !scheme.empty()) {
    throw GltfFault{
        uri, fmt::format("is {}; only relative paths and data URIs are read", quote(text.substr(0, 200))),
        "missing-file"};
  }
  return pathBeside(model, pathInUri(text));
}

GltfFile::GltfFile(Json json, const GltfChunks& chunks, std::string filePath, const FileSource& files,
                   std::vector<std::string>& used)
    : root(json),
      path(std::move(filePath)),
      accessors(root["accessors"].items()),
      images(root["images"].items()),
      materials(root["materials"].items()),
      meshes(root["meshes"].items()),
      nodes(root["nodes"].items()),
      samplers(root["samplers"].items()),
      textures(root["textures"].items()),
      files_(files) {
  // The best compression of real meshes, unpacked to floats, stays well below this ratio.
  constexpr std::size_t kGrowth = 512;
  constexpr std::size_t kFloor = std::size_t{64} << 20U;
  constexpr std::size_t kCeiling = std::size_t{8} << 30U;
  allowance_ = kCeiling;
  const std::vector<std::string_view> buffers = readBuffers(chunks, used);
  std::size_t input = chunks.json.size();
  for (const std::string_view buffer : buffers) input += buffer.size();
  allowance_ = std::min(kCeiling, kFloor + kGrowth * input);
  readViews(buffers);
}

std::string GltfFile::fetch(const Json& uri) const {
  const std::string file = pathOfUri(uri, path);
  if (file.empty()) {
    std::optional<std::string> content = dataUriContent(trimmedUri(uri.string()));
    if (!content) uri.refuse("is a damaged data URI");
    return std::move(*content);
  }
  Result<std::string> bytes = files_.read(file);
  if (bytes) return std::move(*bytes);
  const Diagnostic& cause = bytes.error().first();
  throw GltfFault{uri, "cannot be followed: " + cause.message, cause.code};
}

const BufferView& GltfFile::view(const Json& reference) const {
  const BufferView& found = reference.in(views_);
  if (found.fault) throw GltfFault(*found.fault);
  return found;
}

void GltfFile::spend(const Json& place, std::size_t bytes) const {
  if (spent_.fetch_add(bytes) + bytes <= allowance_) return;
  place.refuse(fmt::format("makes the model unpack to more than {} MiB, the most for a file of its size; "
                           "check its counts, or split it",
                           allowance_ >> 20U),
               "limit");
}

std::vector<std::string_view> GltfFile::readBuffers(const GltfChunks& chunks,
                                                    std::vector<std::string>& used) {
  std::vector<std::string_view> buffers;
  for (const Json& buffer : root["buffers"].items()) {
    const Json uri = buffer["uri"];
    const bool isChunk = !uri && chunks.isGlb && buffers.empty();
    // A buffer that only stands in for compressed views holds nothing that is needed.
    if (meshoptExtensionOf(buffer)["fallback"].flag() || (!uri && !isChunk)) {
      buffers.emplace_back();
      continue;
    }
    std::string_view bytes = chunks.binary;
    if (uri) {
      if (std::string file = pathOfUri(uri, path); !file.empty()) used.push_back(std::move(file));
      bytes = storage_.emplace_back(fetch(uri));
      spend(uri, bytes.size());
    }
    const std::size_t length = buffer["byteLength"].size();
    if (bytes.size() < length)
      buffer.refuse(fmt::format("is cut short: it has {} of {} bytes", bytes.size(), length));
    buffers.push_back(bytes.substr(0, length));
  }
  return buffers;
}

void GltfFile::readViews(const std::vector<std::string_view>& buffers) {
  std::vector<std::function<void()>> unpacking;
  const std::vector<Json> list = root["bufferViews"].items();
  views_.resize(list.size());
  const auto keepingFault = [](BufferView& view, const auto& read) {
    try {
      read();
    } catch (const GltfFault& fault) {
      view.fault = fault;
    }
  };
  for (std::size_t index = 0; index < list.size(); ++index) {
    BufferView& view = views_[index];
    keepingFault(view, [&] {
      view.stride = list[index]["byteStride"].size(0);
      if (view.stride > kMaxStride) list[index]["byteStride"].refuse("is above 256");
      const Json packed = meshoptExtensionOf(list[index]);
      view.bytes = bufferRange(packed ? packed : list[index], buffers);
      if (!packed) return;
      unpacking.emplace_back([&, packed, store = &storage_.emplace_back()] {
        keepingFault(view, [&] { view.bytes = *store = decodeMeshopt(*this, packed, view.bytes); });
      });
    });
  }
  parallelFor(unpacking.size(), [&](std::size_t index) { unpacking[index](); });
}

}  // namespace diorama
