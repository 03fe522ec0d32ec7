/// Small glTF files, made up in memory.
#pragma once

#include <diorama/files.hpp>
#include <diorama/value.hpp>
#include <memory>
#include <string>
#include <vector>

#include "assets/assets.hpp"
#include "assets/image/image_codecs.hpp"
#include "support/support.hpp"

namespace diorama::test {

template <class T>
std::string rawBytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

inline std::string onePixelPng(std::uint8_t red) { return must(encodePng(Image{1, 1, {red, 2, 3, 255}})); }

/// It starts as one node with one triangle, whose positions are accessor 0.
class GltfSample {
 public:
  GltfSample() {
    accessor<float>({0, 0, 0, 1, 0, 0, 0, 1, 0}, R"("componentType": 5126, "type": "VEC3", "count": 3)");
  }

  /// Adds a buffer view, and returns its index.
  std::size_t view(const std::string& bytes) {
    Value& views = *json.find("bufferViews");
    views.push(Value::Object{{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}});
    binary += bytes + std::string(-bytes.size() % 4, '\0');
    set("buffers/0/byteLength", std::to_string(binary.size()));
    return views.size() - 1;
  }

  /// Adds an accessor with a view of its own, and returns its index as text.
  template <class T>
  std::string accessor(const std::vector<T>& values, const std::string& members) {
    Value entry = must(Value::parse("{" + members + "}"));
    entry.set("bufferView", view(rawBytes(values)));
    json.find("accessors")->push(entry);
    return std::to_string(json["accessors"].size() - 1);
  }

  std::string floats(const std::vector<float>& values, std::size_t width) {
    const std::string type = width == 1 ? "SCALAR" : "VEC" + std::to_string(width);
    return accessor(values, R"("componentType": 5126, "type": ")" + type + R"(", "count": )" +
                                std::to_string(values.size() / width));
  }

  /// `path` has keys and indices joined by `/`; the objects on the way are made.
  GltfSample& set(const std::string& path, const std::string& value) {
    Value* at = &json;
    for (std::size_t start = 0; start <= path.size();) {
      const std::string key = path.substr(start, path.find('/', start) - start);
      start += key.size() + 1;
      if (!at->isArray() && at->find(key) == nullptr) at->set(key, {});
      at = at->isArray() ? &at->editItems().at(std::stoul(key)) : at->find(key);
    }
    *at = must(Value::parse(value));
    return *this;
  }
  GltfSample& setPrimitive(const std::string& path, const std::string& value) {
    return set("meshes/0/primitives/0/" + path, value);
  }

  void write(const std::string& name = "m.gltf") const {
    files->write(name, json.pretty());
    files->write("m.bin", binary);
  }
  Result<std::shared_ptr<const Model>> load() const {
    write();
    return Assets(files).model("m.gltf");
  }
  Primitive primitive() const { return must(load())->nodes.at(0).mesh->primitives.at(0); }
  /// The diagnostic with which the load fails.
  std::string refusal() const {
    const auto model = load();
    return model ? "it loads" : model.error().text();
  }

  /// The diagnostics of a load that succeeds.
  std::string warnings() const { return Error{must(load())->diagnostics}.text(); }

  std::string glb() const {
    GltfSample copy = *this;
    std::string text = copy.set("buffers/0/uri", "null").json.text();
    text.append(-text.size() % 4, ' ');
    const auto word = [](std::size_t n) { return rawBytes(std::vector{static_cast<std::uint32_t>(n)}); };
    return "glTF" + word(2) + word(28 + text.size() + binary.size()) + word(text.size()) + "JSON" + text +
           word(binary.size()) + std::string("BIN\0", 4) + binary;
  }

  Value json = must(Value::parse(R"({
    "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "buffers": [{"uri": "m.bin"}], "bufferViews": [], "accessors": []})"));
  std::string binary;
  std::shared_ptr<MemoryFiles> files = std::make_shared<MemoryFiles>();
};

}  // namespace diorama::test
