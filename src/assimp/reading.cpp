#include "assimp/reading.hpp"

#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "assimp/text.hpp"

namespace diorama::model_import {
namespace {

/// All that assimp may open: the model, and under any other name the material libraries that it names.
class PreparedFiles final : public Assimp::IOSystem {
 public:
  PreparedFiles(std::string name, std::string_view model, std::string materials)
      : name_(std::move(name)), model_(model), materials_(std::move(materials)) {}

  bool Exists(const char* name) const override { return name == name_ || !materials_.empty(); }
  char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
    if (!Exists(name)) return nullptr;
    const std::string_view bytes = name == name_ ? model_ : materials_;
    return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  }
  void Close(Assimp::IOStream* stream) override { delete stream; }

 private:
  std::string name_;
  std::string_view model_;
  std::string materials_;
};

/// A `mtllib` line holds several names, or one with spaces in it.
std::vector<std::string_view> libraryNames(std::string_view names) {
  std::vector<std::string_view> words = wordsOf(names);
  const auto isLibrary = [](std::string_view word) { return lowerCase(word).ends_with(".mtl"); };
  return std::ranges::all_of(words, isLibrary) ? words : std::vector{takeLine(names)};
}

/// The text of all the `.mtl` files of an OBJ.
std::string materialLibraries(const SourceFile& file, Companions& companions, Diagnostics& warnings) {
  std::string libraries;
  std::set<std::string_view> seen;
  const auto add = [&](std::string_view name) {
    // A renamed model still names its old library.
    auto found = companions.find(std::string(name));
    if (!found) found = companions.find(std::filesystem::path(file.path).stem() += ".mtl");
    if (!found) {
      warnings.push_back(
          {Severity::Warning,
           "missing-file",
           {file.path},
           fmt::format(
               "the material library \"{}\" is missing, so its materials are plain grey; put it beside "
               "the model, and import again",
               name)});
      return;
    }
    companions.addFolder(found->parent_path());
    const Result<std::string> text = readContent(*found).and_then(
        [](const std::string& bytes) { return refuseUtf16(bytes).map([&] { return plainLines(bytes); }); });
    if (text) libraries += *text;
    if (!text) {
      warnings.push_back({Severity::Warning,
                          text.error().first().code,
                          {*found},
                          "its materials are plain grey, since " + text.error().first().message});
    }
  };
  for (std::string_view rest = file.bytes; !rest.empty();) {
    const std::string_view line = takeLine(rest);
    if (!line.starts_with("mtllib")) continue;
    for (const std::string_view name : libraryNames(line.substr(6))) {
      if (seen.insert(name).second) add(name);
    }
  }
  return libraries;
}

bool repeatsAName(const aiNode& node, std::set<std::string_view>& names) {
  return !names.insert(node.mName.C_Str()).second ||
         std::ranges::any_of(std::span(node.mChildren, node.mNumChildren),
                             [&](const aiNode* child) { return repeatsAName(*child, names); });
}

/// assimp gives joints and animated nodes by name alone.
bool hasAmbiguousTargets(const aiScene& scene, std::string_view collada) {
  // The scene cannot tell, since assimp drops a channel whose name leads it to another node.
  const bool hasTargets =
      collada.find("<channel") != std::string_view::npos || collada.find("<skin") != std::string_view::npos;
  std::set<std::string_view> names;
  return hasTargets && repeatsAName(*scene.mRootNode, names);
}

Result<> checkFaces(const aiScene& scene) {
  for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->HasFaces() ? mesh->mNumFaces : 0)) {
      for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
        if (index >= mesh->mNumVertices) {
          return fail("bad-asset",
                      fmt::format("a face uses vertex {} of a mesh that has {}; export the file again", index,
                                  mesh->mNumVertices));
        }
      }
    }
  }
  return {};
}

Failure unreadable(const Assimp::Importer& importer) {
  std::string_view cause = importer.GetErrorString();
  if (cause.find("bad_alloc") != std::string_view::npos)
    return fail("limit", "reading the file takes more memory than there is; if it is small, it is damaged");
  return fail("bad-asset",
              fmt::format("the file is damaged, cut short or of a kind that assimp cannot read ({}); "
                          "export it again",
                          takeLine(cause).substr(0, 300)));
}

}  // namespace

Result<std::unique_ptr<Assimp::Importer>> readScene(const SourceFile& file, Companions& companions,
                                                    Diagnostics& warnings) {
  // assimp rewrites unusual paths, so it gets a plain one.
  const std::string name = "source" + lowerCase(std::filesystem::path(file.path).extension().string());
  auto importer = std::make_unique<Assimp::Importer>();
  importer->SetIOHandler(new PreparedFiles(
      name, file.bytes, file.format == Format::Obj ? materialLibraries(file, companions, warnings) : ""));
  importer->SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer->SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
  const aiScene* scene = importer->ReadFile(name, 0);
  if (scene != nullptr && file.format == Format::Collada && hasAmbiguousTargets(*scene, file.bytes)) {
    importer->SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, false);
    scene = importer->ReadFile(name, 0);
  }
  if (scene == nullptr || scene->mRootNode == nullptr) return unreadable(*importer);
  if (const Result<> checked = checkFaces(*scene); !checked) return fail(checked.error());
  if (importer->ApplyPostProcessing(aiProcess_Triangulate) == nullptr) return unreadable(*importer);
  return importer;
}

}  // namespace diorama::model_import
