/// The files of a project that can be put into a scene.
#pragma once

#include <QString>
#include <QStringList>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "stage/stage.hpp"

namespace diorama::editor {

enum class AssetKind : std::uint8_t { Scene, Model, Script };

/// By the file's name; nothing for any other file.
std::optional<AssetKind> assetKind(std::string_view path);
/// The name without folder and extensions, made fit to be a key.
std::string assetKey(const std::string& path);
/// ".scene.json" or ".glb": the end of a file's name that tells its kind.
QString assetEnding(const QString& name);
/// A path in the folder that nothing has: "lamp2.scene.json" where "lamp.scene.json" is taken.
QString freePathIn(const QString& folder, const QString& name);
/// Whether the path is that folder, or leads into it.
bool isInFolder(const QString& folder, const QString& path);
/// A node that uses the file. Nothing for a script that defines a component, not a factory.
std::optional<Value> assetNode(const Stage& stage, const std::string& path);

struct AssetListing {
  /// Scenes, then models, then scripts, each by name.
  QStringList files;
  QStringList folders;
};

/// It leaves out hidden folders, build trees and node_modules, and gives up once `stop` is set.
AssetListing listAssets(const QString& project, const std::atomic<bool>& stop);

}  // namespace diorama::editor
