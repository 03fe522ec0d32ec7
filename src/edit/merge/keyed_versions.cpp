#include "edit/merge/keyed_versions.hpp"

#include <set>

#include "assets/project/guids.hpp"
#include "document/document.hpp"
#include "document/encoding.hpp"
#include "document/keyed/keyed.hpp"
#include "edit/merge/versions.hpp"

namespace diorama::merging {

Result<bool> areKeyed(std::span<const SceneVersion> versions) {
  const SceneVersion* keyed = nullptr;
  const SceneVersion* text = nullptr;
  for (const SceneVersion& version : versions) {
    if (!isBlank(version)) (isKeyedText(version.bytes) ? keyed : text) = &version;
  }
  if (keyed == nullptr || text == nullptr) return keyed != nullptr;
  return fail("unsupported",
              "this is a keyed asset, and " + text->name +
                  " is scene text; give them one form first, with `diorama save FILE -o OUT`",
              {keyed->name});
}

Result<SceneVersion> sceneOfKeyed(const SceneVersion& keyed) {
  if (isBlank(keyed)) return SceneVersion{keyed.bytes, keyed.name};
  const Result<Value> asset = parseJsonFile(keyed.bytes, keyed.name);
  if (!asset) return fail(asset.error());
  // `"as": "prefab"` is written only for a file with a model's name, so its stand-in needs such a name.
  std::set<std::string> namedLikeModels;
  for (const Value::Member& entity : (*asset)["entities"].members()) {
    const Value& instance = entity.second["instance"];
    if (instance["as"].asString() == "prefab") namedLikeModels.insert(instance["source"].asString());
  }
  const auto standIn = [&](const Value& guid, FileRole role) -> Result<NamedFile> {
    if (guid.asString().empty())
      return fail("bad-value", guid.text() + " is no GUID; give it as a string", {keyed.name});
    const char* const other = namedLikeModels.contains(guid.asString()) ? ".glb" : "";
    return NamedFile{unknownGuidPath(guid.asString(), role == FileRole::Script ? ".lua" : other), role};
  };
  return fromKeyed(*asset, standIn, keyed.name).map([&](const Value& scene) {
    return SceneVersion{scene.pretty() + "\n", keyed.name};
  });
}

Result<std::string> keyedOfScene(std::string scene, const std::string& name) {
  const auto guidOf = [](std::string_view path, FileRole /*role*/) -> Result<Value> {
    return Value(unknownGuidIn(path));
  };
  return parseJsonFile(std::move(scene), name)
      .and_then([&](const Value& value) { return toKeyed(value, guidOf); })
      .map([](const Value& keyed) { return keyed.pretty() + "\n"; });
}

}  // namespace diorama::merging
