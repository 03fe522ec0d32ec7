/// Reads the nodes of a glTF file's default scene, with their meshes, skins and clips.
#pragma once

#include <memory>
#include <vector>

#include "assets/gltf/file.hpp"
#include "assets/gltf/meshes.hpp"
#include "assets/model.hpp"

namespace diorama {

/// How the file's numbering of nodes relates to the model's.
struct NodeOrder {
  /// For each node of the file, its index in Model::nodes, or -1 outside the default scene.
  std::vector<int> partOf;
  /// For each of Model::nodes, its JSON.
  std::vector<Json> json;
  /// For a file with skins: the matrix of each node that lies outside the default scene.
  std::vector<Affine> placeOutside;
};

/// Fills `model.nodes` with their segments, parents, transforms, lights, cameras and extras.
NodeOrder readGltfNodes(const GltfFile& file, Model& model, GltfNotes& notes);

/// Gives the nodes their meshes, with instances and morph weights. `meshes` is in the file's numbering.
void attachGltfMeshes(const GltfFile& file, const NodeOrder& order, const std::vector<GltfMesh>& meshes,
                      Model& model, GltfNotes& notes);

/// Call these two after `attachGltfMeshes`, since skins and clips are validated against the meshes.
void readGltfSkins(const GltfFile& file, const NodeOrder& order, Model& model, GltfNotes& notes);
void readGltfClips(const GltfFile& file, const NodeOrder& order, Model& model, GltfNotes& notes);

}  // namespace diorama
