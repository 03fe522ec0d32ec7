#include "compose/file_reading.hpp"

#include <set>
#include <string_view>
#include <utility>

#include "assets/content_pool.hpp"

namespace diorama {

Result<FileContent> readContent(Assets& assets, const std::string& path, bool isModel) {
  if (isModel) {
    return assets.model(path).map(
        [](std::shared_ptr<const Model> model) { return FileContent{.model = std::move(model)}; });
  }
  Result<SceneFile> scene = assets.scene(path);
  if (!scene) return fail(scene.error());
  const ContentHash digest = hashOf(scene->bytes);
  return Document::parse(std::move(scene->bytes), scene->path).map([&](std::unique_ptr<Document> document) {
    return FileContent{std::move(document), scene->form, digest, nullptr};
  });
}

std::vector<std::shared_ptr<const InstanceFields>> distinctUsesIn(const Document& document, bool withCells) {
  std::vector<std::shared_ptr<const InstanceFields>> uses;
  std::set<std::pair<Source, std::string_view>> seen;
  const auto add = [&](const std::shared_ptr<const InstanceFields>& instance) {
    if (instance && !instance->path.empty() && seen.emplace(instance->kind, instance->path).second)
      uses.push_back(instance);
  };
  for (const DefId def : document.nodesWith(Traits::kInstance)) {
    const std::shared_ptr<const InstanceFields>& instance = document.fields(def)->instance;
    if (withCells || !instance->streamed) add(instance);
    if (!instance->restructures) continue;
    for (const Override& override : instance->overrides) add(override.fields->instance);
  }
  for (const Override& override : document.file().choiceOverrides) add(override.fields->instance);
  return uses;
}

std::vector<FileField> paintFilesIn(const Document& document) {
  std::vector<FileField> files;
  std::set<std::string_view> seen;
  const auto add = [&](const Fields& fields) {
    forFieldsAndMaterials(fields, [&](const Fields& each, std::string_view /*material*/) {
      for (const FileField& file : filesOf(each)) {
        if (seen.insert(file.path).second) files.push_back(file);
      }
    });
  };
  for (const DefId def : document.nodesWith(Traits::kRare)) {
    const Fields& node = *document.fields(def);
    add(node);
    if (!node.instance || node.instance->streamed) continue;
    for (const Override& override : node.instance->overrides) add(*override.fields);
  }
  return files;
}

}  // namespace diorama
