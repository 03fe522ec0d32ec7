#include "assimp/glb.hpp"

#include <algorithm>
#include <limits>

namespace diorama::model_import {
namespace {

constexpr int kUnsignedShort = 5123;
constexpr int kUnsignedInt = 5125;
constexpr int kFloat = 5126;
constexpr int kNoTarget = 0;
constexpr int kArrayBuffer = 34962;
constexpr int kElementArrayBuffer = 34963;
constexpr std::size_t kFileHeader = 12;
constexpr std::size_t kChunkHeader = 8;

Value accessorJson(std::size_t view, int component, std::size_t values, std::size_t width) {
  const std::string type = width == 1 ? "SCALAR" : width == 16 ? "MAT4" : "VEC" + std::to_string(width);
  return Value::Object{
      {"bufferView", view}, {"componentType", component}, {"count", values / width}, {"type", type}};
}

void padToWords(std::string& bytes, char filler) { bytes.resize((bytes.size() + 3) / 4 * 4, filler); }

std::string wordBytes(std::size_t number) {
  const auto word = static_cast<std::uint32_t>(number);
  return {reinterpret_cast<const char*>(&word), sizeof word};
}

}  // namespace

std::size_t Glb::add(std::string_view list, Value item) {
  Value* const known = json_.find(list);
  Value& items = known != nullptr ? *known : json_.set(list, Value::Array{});
  items.push(std::move(item));
  return items.size() - 1;
}

std::size_t Glb::share(std::string_view list, Value item) {
  const Value::Array& items = json_[list].items();
  const auto equal = std::ranges::find(items, item);
  return equal != items.end() ? static_cast<std::size_t>(equal - items.begin()) : add(list, std::move(item));
}

std::size_t Glb::view(std::span<const std::byte> bytes, int target) {
  Value json = Value::Object{{"buffer", 0}, {"byteOffset", binary_.size()}, {"byteLength", bytes.size()}};
  if (target != kNoTarget) json.set("target", target);
  binary_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  padToWords(binary_, '\0');
  return add("bufferViews", std::move(json));
}

std::size_t Glb::floats(std::span<const float> values, std::size_t width, Use use) {
  const int target = use == Use::Attribute || use == Use::Positions ? kArrayBuffer : kNoTarget;
  Value json = accessorJson(view(std::as_bytes(values), target), kFloat, values.size(), width);
  if (use == Use::Times || use == Use::Positions) {
    std::vector<float> least(width, kInfinity);
    std::vector<float> most(width, -kInfinity);
    for (std::size_t at = 0; at < values.size(); ++at) {
      least[at % width] = std::min(least[at % width], values[at]);
      most[at % width] = std::max(most[at % width], values[at]);
    }
    json.set("min", Value::Array(least.begin(), least.end()));
    json.set("max", Value::Array(most.begin(), most.end()));
  }
  return add("accessors", std::move(json));
}

std::size_t Glb::indices(std::span<const std::uint32_t> values) {
  if (std::ranges::max(values) >= std::numeric_limits<std::uint16_t>::max())
    return add("accessors", accessorJson(view(std::as_bytes(values), kElementArrayBuffer), kUnsignedInt,
                                         values.size(), 1));
  const std::vector<std::uint16_t> shorter(values.begin(), values.end());
  return add("accessors", accessorJson(view(std::as_bytes(std::span(shorter)), kElementArrayBuffer),
                                       kUnsignedShort, values.size(), 1));
}

std::size_t Glb::joints(std::span<const std::uint16_t> values) {
  return add("accessors",
             accessorJson(view(std::as_bytes(values), kArrayBuffer), kUnsignedShort, values.size(), 4));
}

std::size_t Glb::image(std::string_view file) {
  return add("images",
             Value::Object{{"bufferView", view(std::as_bytes(std::span(file)), kNoTarget)},
                           {"mimeType", file.starts_with("\xFF\xD8") ? "image/jpeg" : "image/png"}});
}

Result<std::string> Glb::finish() {
  if (!binary_.empty()) json_.set("buffers", Value::Array{Value::Object{{"byteLength", binary_.size()}}});
  std::string text = json_.text();
  padToWords(text, ' ');
  const std::size_t size =
      kFileHeader + kChunkHeader + text.size() + (binary_.empty() ? 0 : kChunkHeader + binary_.size());
  if (size > std::numeric_limits<std::uint32_t>::max())
    return fail("limit", "the model takes more than the 4 GiB that a .glb can hold; export it in pieces");
  std::string file = "glTF" + wordBytes(2) + wordBytes(size) + wordBytes(text.size()) + "JSON" + text;
  if (!binary_.empty()) file.append(wordBytes(binary_.size())).append("BIN\0", 4).append(binary_);
  return file;
}

}  // namespace diorama::model_import
