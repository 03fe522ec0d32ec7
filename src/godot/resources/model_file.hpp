/// A model of the project, with what a conversion needs to know of its nodes.
#pragma once

#include "godot/resources/meshes.hpp"

namespace diorama::godot {

struct ModelFile {
  struct Node {
    /// As in the file.
    std::string name;
    /// Its address below the model's node; empty if it is not in the model's scene.
    std::string address;
    int parent = -1;
    std::vector<int> children;
    Matrix transform{1};
    bool isJoint = false;
    /// For a skinned mesh, the first joint of its skin.
    int skinJoint = -1;
    /// "Mesh", "Camera", "Light" or "Node".
    std::string kind;
    std::vector<Surface> surfaces;
  };

  /// In the import.
  std::string path;
  std::string sceneName;
  /// By their places in the file.
  std::vector<Node> nodes;
  std::vector<std::string> clips;
  /// Each named material, as a surface without a mesh.
  std::multimap<std::string, Surface> materials;
  /// Whether the file's one top node is the scene's root, as in a file that Godot wrote.
  bool hasSingleRoot = false;
};

/// Whether Godot imports such a file as a scene or a mesh.
bool isModelFile(const std::string& path);

/// Puts a model into the import: a glTF file as it is, with its buffers and images, and another converted.
/// Null, with a warning, if it does not load.
const ModelFile* bringModel(Context& context, const std::string& path, const Location& user);

}  // namespace diorama::godot
