#include "assets/project/written_paths.hpp"

#include <algorithm>
#include <array>
#include <diorama/value.hpp>

#include "assets/gltf/file.hpp"
#include "assets/gltf/uri.hpp"
#include "assets/project/lua_strings.hpp"
#include "core/paths.hpp"
#include "document/encoding.hpp"
#include "document/format/field_table.hpp"

namespace diorama {
namespace {

/// Whether a field with this key, at any depth of these rows, names a file.
bool isKeyOfPath(std::string_view key, FieldList rows) {
  return std::any_of(rows.begin(), rows.end(), [&](const FieldSpec& field) {
    return field.name.key == key ? field.file && field.file != FileRole::Schema
                                 : isKeyOfPath(key, field.members);
  });
}

/// Adds the strings that have the key of a path, wherever they stand: the file may be no valid scene.
void gatherWrittenPaths(const Value& value, std::set<std::string>& paths) {
  for (const Value& item : value.items()) gatherWrittenPaths(item, paths);
  for (const auto& [key, member] : value.members()) {
    if (member.isString() && (member.asString().ends_with(".lua") || key == "$asset" ||
                              isKeyOfPath(key, nodeFieldTable()) || isKeyOfPath(key, fileFieldTable()))) {
      paths.insert(member.asString());
    }
    gatherWrittenPaths(member, paths);
  }
}

}  // namespace

bool mayHoldPaths(std::string_view path) {
  static constexpr std::array<std::string_view, 7> kOthers{".png", ".jpg", ".jpeg", ".webp",
                                                           ".hdr", ".bin", ".pack"};
  return std::ranges::none_of(kOthers, [&](auto other) { return hasExtension(path, other); });
}

std::set<std::string> pathsWrittenIn(const std::string& path, std::string bytes) {
  std::set<std::string> paths;
  if (hasExtension(path, ".lua")) {
    for (std::string& text : luaStrings(bytes)) paths.insert(std::move(text));
  } else if (isModelName(path)) {
    const std::string json(splitGltf(bytes, path).value_or(GltfChunks{}).json);
    const Value model = parseJsonFile(json, path).value_or(Value());
    for (const char* table : {"buffers", "images"}) {
      for (const Value& entry : model[table].items()) {
        if (uriScheme(entry["uri"].asString()).empty()) paths.insert(pathInUri(entry["uri"].asString()));
      }
    }
  } else {
    gatherWrittenPaths(parseJsonFile(std::move(bytes), path).value_or(Value()), paths);
  }
  paths.erase("");
  return paths;
}

}  // namespace diorama
