#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <diorama/pack.hpp>
#include <set>
#include <utility>

#include "assets/digest.hpp"
#include "assets/image/image_codecs.hpp"
#include "assets/pack/pack_archive.hpp"
#include "assets/project/guids.hpp"
#include "assets/project/lua_modules.hpp"
#include "assets/project/move_records.hpp"
#include "core/paths.hpp"
#include "core/platform/disk.hpp"
#include "core/text.hpp"
#include "project/pack/contents.hpp"
#include "world/state.hpp"

namespace diorama {
namespace {

constexpr std::array<std::string_view, 6> kAssetKindNames{"scene",    "model",  "image",
                                                          "material", "script", "file"};

bool liesInFolder(std::string_view folder, std::string_view path) {
  return !pathFromFolder(folder, path).starts_with("../");
}

std::string_view mediaTypeOf(std::string_view name, std::string_view bytes) {
  if (const std::string_view image = imageMediaType(bytes); !image.empty()) return image;
  if (bytes.starts_with("glTF")) return "model/gltf-binary";
  if (hasExtension(name, ".gltf")) return "model/gltf+json";
  if (hasExtension(name, ".lua")) return "text/x-lua";
  return hasExtension(name, ".json") ? "application/json" : "application/octet-stream";
}

/// Every path of the contents, once, in the order of the assets.
std::vector<std::string> packedPaths(const PackContents& contents) {
  std::vector<std::string> paths;
  std::set<std::string_view> seen;
  for (const PackedAsset& asset : contents.assets) {
    if (seen.insert(asset.path).second) paths.push_back(asset.path);
    for (const std::string& artifact : asset.artifacts) {
      if (seen.insert(artifact).second) paths.push_back(artifact);
    }
  }
  return paths;
}

/// Files keep their places relative to each other, because models and scripts name their neighbours by path.
Result<std::map<std::string, std::string>> entryNames(const std::vector<std::string>& paths) {
  std::string top(folderOf(paths.front()));
  for (const std::string& path : paths) {
    while (!liesInFolder(top, path)) top.resize(folderOf(top).size());
  }
  const bool clashes = std::ranges::any_of(paths, [&](const std::string& path) {
    return path == pathIn(top, kPackManifestName) || path == pathIn(top, kProjectFileName);
  });
  std::map<std::string, std::string> names;
  for (const std::string& path : paths) {
    std::string name = std::string(clashes ? "files/" : "") + pathFromFolder(top, path);
    // What came out of another pack is in a plain folder from now on.
    for (std::string_view inner; !(inner = packRootOf(folderOf(name))).empty();) name[inner.size() - 1] = '_';
    if (!isSafeEntryName(name))
      return fail("bad-value", "an archive cannot hold a file of this name; rename it", {path});
    names[path] = name;
  }
  return names;
}

Value artifactEntry(const ZipEntry& entry) {
  const std::string digest = Digest(Digest::Algorithm::Sha256).add(entry.bytes).finish();
  return Value::Object{{"path", entry.name},
                       {"mediaType", mediaTypeOf(entry.name, entry.bytes)},
                       {"byteLength", entry.bytes.size()},
                       {"integrity", Value::Object{{"algorithm", "sha256"}, {"digest", digest}}}};
}

/// It takes the payloads out of the assets. The main scene has `layout` for its artifact.
std::string manifestOf(PackContents& contents, const std::map<std::string_view, Value>& artifacts,
                       const Value& layout) {
  std::string text = fmt::format(R"({{"schemaVersion": {}, "kind": {}, "assets": [)",
                                 quote(kPackSchemaVersion), quote(kPackKind));
  for (PackedAsset& asset : contents.assets) {
    const bool isMain = &asset == &contents.assets.front();
    Value::Array refs;
    for (const std::size_t used : asset.refs) refs.emplace_back(contents.assets[used].guid);
    Value::Array own;
    if (isMain) own.push_back(layout);
    for (const std::string& path : asset.artifacts) own.push_back(artifacts.at(path));
    text += fmt::format(
        R"({}{{"guid": {}, "kind": {}, "payload": {}, "refs": {}, "artifacts": {}}})", isMain ? "" : ", ",
        Value(asset.guid).text(), quote(kAssetKindNames[static_cast<std::size_t>(asset.kind)]),
        std::exchange(asset.payload, {}), Value(std::move(refs)).text(), Value(std::move(own)).text());
  }
  return text += "]}\n";
}

Result<std::string> packArchiveOf(PackContents& contents, const std::map<std::string, std::string>& names) {
  Value::Object guids;
  for (const PackedAsset& asset : contents.assets) guids.emplace_back(names.at(asset.path), asset.guid);
  Value project = Value::Object{{"guids", std::move(guids)}};
  Value::Object moved;
  for (const auto& [named, found] : contents.moved) moved.emplace_back(names.at(named), names.at(found));
  if (!moved.empty()) project.set(kMovedKey, std::move(moved));
  Value::Object modules;
  for (const auto& [name, path] : contents.modules) modules.emplace_back(name, names.at(path));
  if (!modules.empty()) project.set(kModulesKey, std::move(modules));
  const std::string layout = project.pretty() + "\n";

  std::vector<ZipEntry> entries{{std::string(kPackManifestName)}, {std::string(kProjectFileName), layout}};
  std::map<std::string_view, Value> artifacts;
  for (const auto& [path, bytes] : contents.files) {
    const std::string_view image = imageMediaType(bytes);
    entries.push_back({names.at(path), bytes, image.empty() || image == "image/vnd.radiance"});
    artifacts[path] = artifactEntry(entries.back());
  }

  const std::string text = manifestOf(contents, artifacts, artifactEntry(entries[1]));
  entries[0].bytes = text;
  Result<std::string> archive = writeZip(entries);
  if (archive && std::max(archive->size(), text.size()) > kMaxFileBytes) {
    return fail("limit", "the pack would have more than 1 GiB, and could not be opened; split the scene");
  }
  return archive;
}

/// One warning for each folder, so that a stranger's scene cannot slip a private file into a pack unseen.
Diagnostics warnOfOutsiders(const std::vector<std::string>& paths, const std::string& root,
                            const std::string& scene) {
  std::map<std::string, std::string> outside;
  for (const std::string& path : paths) {
    if (liesInFolder(root, path)) continue;
    std::string& names = outside[pathFromFolder(root, folderOf(path))];
    names.append(names.empty() ? "" : ", ").append(quote(fileNameOf(path)));
  }
  Diagnostics warnings;
  for (const auto& [folder, names] : outside) {
    warnings.push_back(
        {Severity::Warning,
         "outside-project",
         {scene},
         fmt::format("the pack takes {} from {}, outside the project; check that you may share that", names,
                     quote(folder))});
  }
  return warnings;
}

}  // namespace

Result<Pack> makePack(const std::string& scene, const PackOptions& options) {
  Assets assets(options.source.files, options.source.project, options.source.memoryBudget);
  Expressions withoutLua;
  Expressions& expressions =
      options.world != nullptr ? options.world->state().library.expressions() : withoutLua;
  Result<PackContents> contents = gatherPackContents(assets, expressions, scene, options.extraFiles);
  if (!contents) return fail(contents.error());
  std::vector<std::string> paths = packedPaths(*contents);
  std::vector<std::string> named = paths;
  for (const auto& [path, found] : contents->moved) named.insert(named.end(), {path, found});
  Result<std::string> bytes =
      entryNames(named).and_then([&](const auto& names) { return packArchiveOf(*contents, names); });
  if (!bytes) return fail(bytes.error());

  // A link inside the project can lead out of it, so it is the real places that are compared.
  std::vector<std::string> real(paths.size());
  std::ranges::transform(paths, real.begin(),
                         [&](const std::string& path) { return assets.files().identity(path); });
  Diagnostics warnings = warnOfOutsiders(real, assets.files().identity(assets.projectRoot(scene)), scene);
  warnings.insert(warnings.end(), contents->warnings.begin(), contents->warnings.end());
  return Pack{std::move(*bytes), std::move(paths), std::move(warnings)};
}

}  // namespace diorama
