/// Reads a scene or a model apart from any Library, so on any thread.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "assets/assets.hpp"
#include "document/document.hpp"

namespace diorama {

/// What a SourceFile holds once it has been read. It has a document or a model.
struct FileContent {
  std::unique_ptr<Document> document;
  SceneForm form = SceneForm::Text;
  std::optional<ContentHash> digest;
  std::shared_ptr<const Model> model;
};

Result<FileContent> readContent(Assets& assets, const std::string& path, bool isModel);

/// Each distinct `prefab` or `model` that the text spells out; those of cells only `withCells`.
std::vector<std::shared_ptr<const InstanceFields>> distinctUsesIn(const Document& document, bool withCells);

/// The images and material files that the text names, each once.
std::vector<FileField> paintFilesIn(const Document& document);

}  // namespace diorama
