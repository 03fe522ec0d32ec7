#include "assets/gltf/gltf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <set>
#include <stdexcept>

#include "assets/gltf/compression.hpp"
#include "assets/gltf/file.hpp"
#include "assets/gltf/meshes.hpp"
#include "assets/gltf/nodes.hpp"
#include "core/text.hpp"

namespace diorama {
namespace {

constexpr std::array<std::string_view, 9> kSupportedExtensions{kDracoExtension,
                                                               kMeshoptExtension,
                                                               "KHR_mesh_quantization",
                                                               "KHR_texture_transform",
                                                               "KHR_lights_punctual",
                                                               "KHR_materials_unlit",
                                                               "KHR_materials_emissive_strength",
                                                               "EXT_texture_webp",
                                                               "EXT_mesh_gpu_instancing"};

/// Whether the extension is known to change only how surfaces look, so that the shapes are right without it.
bool onlyChangesLooks(std::string_view extension) {
  static constexpr std::array<std::string_view, 6> kFamilies{"KHR_materials_",   "EXT_materials_",
                                                             "ADOBE_materials_", "KHR_texture_",
                                                             "EXT_texture_",     "MSFT_texture_"};
  return std::ranges::any_of(kFamilies,
                             [&](std::string_view family) { return extension.starts_with(family); });
}

void checkGltfVersion(const Json& root) {
  const Json asset = root["asset"];
  if (!asset) {
    const bool isScene = root["diorama"] || root["entities"] || root["nodes"].text().starts_with('{');
    throw GltfFault{root, isScene
                              ? "is a scene, not glTF; name it with `prefab` instead of `model`"
                              : "is JSON, but not glTF: it has no \"asset\"; name a .gltf or a .glb file"};
  }
  const auto refuse = [](const Json& version) {
    throw GltfFault{version, fmt::format("is {}; export the model as glTF 2.0", quote(version.string()))};
  };
  if (!asset["version"].string().starts_with("2.")) refuse(asset["version"]);
  if (asset["minVersion"].string("2.0") != "2.0") refuse(asset["minVersion"]);
}

void checkGltfExtensions(const Json& root, std::vector<GltfFault>& notes) {
  std::set<std::string_view> seen(kSupportedExtensions.begin(), kSupportedExtensions.end());
  for (const bool required : {true, false}) {
    for (const Json& entry : root[required ? "extensionsRequired" : "extensionsUsed"].items()) {
      const std::string_view name = entry.string();
      if (!seen.insert(name).second) continue;
      if (onlyChangesLooks(name)) {
        notes.push_back(
            {entry, fmt::format("is {}, which is not supported; the plain material is drawn", quote(name)),
             "unsupported", Severity::Warning});
      } else if (required) {
        throw GltfFault{
            entry, fmt::format("is {}, which is not supported; export the model without it", quote(name))};
      }
    }
  }
}

Model readGltfModel(const GltfFile& file, ContentPool& pool, std::vector<std::string>& used,
                    std::vector<GltfFault>& notes) {
  Model model;
  const NodeOrder order = readGltfNodes(file, model);
  std::vector<bool> wanted(file.meshes.size());
  for (const Json& node : order.json) {
    if (node["mesh"]) wanted[node["mesh"].index(wanted.size())] = true;
  }
  attachGltfMeshes(file, order, readGltfMeshes(file, wanted, pool, used, notes), model);
  readGltfSkins(file, order, model);
  readGltfClips(file, order, model);
  std::set<std::string_view> seen;
  std::ranges::copy_if(used, std::back_inserter(model.files),
                       [&](const std::string& path) { return seen.insert(path).second; });
  return model;
}

/// Placing a note walks the whole text, so only so many are placed.
Diagnostics describeGltfNotes(const JsonText& text, const std::vector<GltfFault>& notes,
                              const std::string& path) {
  constexpr std::size_t kMostPlaced = 32;
  Diagnostics diagnostics;
  for (const GltfFault& note : notes) {
    if (diagnostics.size() < kMostPlaced) {
      diagnostics.push_back(text.describe(note));
    } else if (diagnostics.size() == kMostPlaced) {
      diagnostics.push_back({note.severity,
                             note.code,
                             {path},
                             fmt::format("the model has {} more such problems", notes.size() - kMostPlaced)});
    } else if (note.severity == Severity::Error) {
      diagnostics.back().severity = Severity::Error;
      diagnostics.back().code = note.code;
    }
  }
  return diagnostics;
}

}  // namespace

Result<Model> readGltf(const std::string& path, const FileSource& files, ContentPool& pool,
                       std::vector<std::string>& used) {
  const Result<std::string> bytes = files.read(path);
  if (!bytes) return fail(bytes.error());
  return decodeGltf(*bytes, path, files, pool, used);
}

Result<Model> decodeGltf(std::string_view bytes, const std::string& path, const FileSource& files,
                         ContentPool& pool, std::vector<std::string>& used) {
  const Result<GltfChunks> chunks = splitGltf(bytes, path);
  if (!chunks) return fail(chunks.error());
  const Result<JsonText> text = JsonText::parse(chunks->json, path, !chunks->isGlb);
  if (!text) return fail(text.error());
  try {
    std::vector<GltfFault> notes;
    checkGltfVersion(text->root());
    checkGltfExtensions(text->root(), notes);
    Model model = readGltfModel(GltfFile(text->root(), *chunks, path, files, used), pool, used, notes);
    model.diagnostics = describeGltfNotes(*text, notes, path);
    return model;
  } catch (const GltfFault& fault) {
    return fail(Error{{text->describe(fault)}});
  } catch (const std::bad_alloc&) {
    return fail("limit", "there is not enough memory for the model; simplify it", {path});
  } catch (const std::length_error&) {
    return fail("bad-asset", "the model's compressed data states an impossible size; export it again",
                {path});
  }
}

}  // namespace diorama
