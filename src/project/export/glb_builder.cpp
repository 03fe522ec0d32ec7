#include "project/export/glb_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "assets/content_pool.hpp"

namespace diorama {
namespace {

void appendGlbWord(std::string& out, std::size_t value) {
  for (const unsigned shift : {0U, 8U, 16U, 24U}) out += static_cast<char>(value >> shift);
}

/// Validators compare the range with the data exactly, so it is spelt in full, as doubles.
void setAccessorRange(Value& accessor, std::string_view bytes, std::size_t width) {
  std::vector<double> lowest(width, kInfinity);
  std::vector<double> highest(width, -kInfinity);
  for (std::size_t i = 0; i < bytes.size() / sizeof(float); ++i) {
    float value = 0;
    std::memcpy(&value, bytes.data() + i * sizeof(float), sizeof(float));
    lowest[i % width] = std::min<double>(lowest[i % width], value);
    highest[i % width] = std::max<double>(highest[i % width], value);
  }
  accessor.set("min", Value::Array(lowest.begin(), lowest.end()));
  accessor.set("max", Value::Array(highest.begin(), highest.end()));
}

bool allFloatsFinite(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(float)) {
    float value = 0;
    std::memcpy(&value, bytes.data() + at, sizeof value);
    if (!std::isfinite(value)) return false;
  }
  return true;
}

}  // namespace

Value numberList(std::span<const float> numbers) { return Value::Array(numbers.begin(), numbers.end()); }

std::size_t GlbBuilder::add(const std::string& list, std::string_view item) {
  List& items = lists_[list];
  if (items.count > 0) items.text += ',';
  items.text += item;
  return items.count++;
}

std::size_t GlbBuilder::share(const std::string& list, const Value& item) {
  List& items = lists_[list];
  const auto [entry, added] = items.shared.try_emplace(item.text(), items.count);
  if (added) add(list, entry->first);
  return entry->second;
}

void GlbBuilder::useExtension(const std::string& name, bool required) {
  used_.insert(name);
  if (required) required_.insert(name);
}

std::size_t GlbBuilder::view(std::string_view bytes, AccessorUse use) {
  constexpr int kVertexTarget = 34962;
  constexpr int kIndexTarget = 34963;
  Value json = Value::Object{{"buffer", 0}, {"byteOffset", binary_.size()}, {"byteLength", bytes.size()}};
  if (use >= AccessorUse::Indices)
    json.set("target", use == AccessorUse::Indices ? kIndexTarget : kVertexTarget);
  binary_.append(bytes).append(-bytes.size() % 4, '\0');
  return add("bufferViews", json.text());
}

std::size_t GlbBuilder::accessor(std::string_view bytes, GltfScalar type, std::size_t width,
                                 AccessorUse use) {
  const ContentHash hash = hashOf(bytes);
  const auto code = static_cast<std::uint64_t>(type);
  const auto [entry, added] =
      accessors_.try_emplace({hash[0], hash[1], code, width, static_cast<std::uint64_t>(use)});
  if (!added) return entry->second;
  finite_ = finite_ && (type != GltfScalar::Float || allFloatsFinite(bytes));
  Value json = Value::Object{{"bufferView", view(bytes, use)},
                             {"componentType", code},
                             {"count", bytes.size() / bytesOf(type) / width},
                             {"type", width == 1    ? "SCALAR"
                                      : width == 16 ? "MAT4"
                                                    : fmt::format("VEC{}", width)}};
  if (use == AccessorUse::Positions || use == AccessorUse::Times) setAccessorRange(json, bytes, width);
  return entry->second = add("accessors", json.text());
}

std::string GlbBuilder::json() const {
  std::string text = R"({"asset":{"version":"2.0","generator":"Diorama"},"scene":0)";
  const auto addNames = [&](std::string_view key, const std::set<std::string>& names) {
    if (!names.empty())
      text += fmt::format(",\"{}\":{}", key, Value(Value::Array(names.begin(), names.end())).text());
  };
  addNames("extensionsUsed", used_);
  addNames("extensionsRequired", required_);
  for (const auto& [name, list] : lists_) {
    const bool isLights = name == "lights";
    text.append(isLights ? R"(,"extensions":{"KHR_lights_punctual":{")" : ",\"").append(name).append("\":[");
    text.append(list.text).append(isLights ? "]}}" : "]");
  }
  if (!binary_.empty()) text += fmt::format(R"(,"buffers":[{{"byteLength":{}}}])", binary_.size());
  text += '}';
  text.append(-text.size() % 4, ' ');
  return text;
}

Result<std::string> GlbBuilder::finish() const {
  if (!finite_) {
    return fail("bad-value",
                "a vertex or an instance is too large or too far away for glTF's numbers; scale it down");
  }
  const std::string text = json();
  const std::size_t size = 20 + text.size() + (binary_.empty() ? 0 : 8 + binary_.size());
  if (size > std::numeric_limits<std::uint32_t>::max()) {
    return fail("limit", "a .glb file holds at most 4 GiB; export with instancing, or a smaller scene");
  }
  std::string file = "glTF";
  file.reserve(size);
  for (const std::size_t word : {std::size_t{2}, size, text.size()}) appendGlbWord(file, word);
  file.append("JSON").append(text);
  if (!binary_.empty()) {
    appendGlbWord(file, binary_.size());
    file.append("BIN\0", 4).append(binary_);
  }
  return file;
}

}  // namespace diorama
