#include "assimp/hierarchy.hpp"

#include <filesystem>
#include <span>

#include "assimp/space.hpp"

namespace diorama::model_import {
namespace {

constexpr std::string_view kChainMark = "_$AssimpFbx$_";

class HierarchyBuilder {
 public:
  explicit HierarchyBuilder(const SourceFile& file)
      : format_(file.format), fileName_(std::filesystem::path(file.path).stem()) {}

  Hierarchy build(const aiNode& root) {
    // The root stands for the file, and its transform for the file's axes and unit.
    if (root.mNumMeshes > 0) hierarchy_.roots.push_back(addPart({.name = fileName_, .node = &root}));
    addChildren(root, {}, hierarchy_.roots);
    return std::move(hierarchy_);
  }

 private:
  std::string nameOf(const aiNode& node) const {
    const std::string name = node.mName.C_Str();
    const bool isMadeUp = (format_ == Format::Obj && name == "defaultobject") ||
                          (format_ == Format::Stl && (name.empty() || name.starts_with("<STL_")));
    return isMadeUp ? fileName_ : name.starts_with("$ColladaAutoName$") ? "" : name;
  }

  std::size_t addPart(Part part) {
    for (const aiNode* link : part.chain)
      hierarchy_.byName.emplace(link->mName.C_Str(), hierarchy_.parts.size());
    hierarchy_.parts.push_back(std::move(part));
    return hierarchy_.parts.size() - 1;
  }

  /// `begun` holds the chain since the last part.
  void addChildren(const aiNode& parent, const Part& begun, std::vector<std::size_t>& siblings) {
    for (const aiNode* node : std::span(parent.mChildren, parent.mNumChildren)) {
      Part part = begun;
      const std::string_view name = node->mName.C_Str();
      const std::size_t mark = name.rfind(kChainMark);
      const std::string_view role =
          mark == std::string_view::npos ? "" : name.substr(mark + kChainMark.size());
      if (!role.starts_with("Geometric")) {
        part.chain.push_back(node);
      } else if (!role.ends_with("Inverse")) {
        part.meshMatrix *= toGlm(node->mTransformation);
      }
      if (!role.empty()) {
        addChildren(*node, part, siblings);
        continue;
      }
      // An OBJ's `o` or `g` that is followed by another at once leaves an empty node.
      if (format_ == Format::Obj && node->mNumMeshes == 0 && node->mNumChildren == 0) continue;
      part.name = nameOf(*node);
      part.node = node;
      const std::size_t index = addPart(std::move(part));
      siblings.push_back(index);
      std::vector<std::size_t> children;
      addChildren(*node, {}, children);
      hierarchy_.parts[index].children = std::move(children);
    }
  }

  Format format_;
  std::string fileName_;
  Hierarchy hierarchy_;
};

}  // namespace

glm::dmat4 Part::restMatrix() const {
  glm::dmat4 product(1);
  for (const aiNode* link : chain) product *= toGlm(link->mTransformation);
  return product;
}

std::optional<std::size_t> Hierarchy::find(std::string_view name) const {
  const auto found = byName.find(name);
  return found == byName.end() ? std::nullopt : std::optional(found->second);
}

Hierarchy hierarchyOf(const aiScene& scene, const SourceFile& file) {
  return HierarchyBuilder(file).build(*scene.mRootNode);
}

}  // namespace diorama::model_import
