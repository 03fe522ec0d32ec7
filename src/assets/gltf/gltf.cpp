#include "assets/gltf/gltf.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <new>
#include <set>
#include <stdexcept>

#include "assets/gltf/extensions.hpp"
#include "assets/gltf/file.hpp"
#include "assets/gltf/meshes.hpp"
#include "assets/gltf/nodes.hpp"
#include "core/text.hpp"

namespace diorama {
namespace {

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

/// A name that repeats or is empty gives way to `[N]`, so that each variant can be chosen.
std::vector<std::string> readGltfVariants(const GltfFile& file, GltfNotes& notes) {
  std::vector<std::string> names;
  std::set<std::string_view> taken{""};
  notes.attempt("the model has no variants", [&] {
    for (const Json& variant : file.root.at("extensions/KHR_materials_variants/variants").items()) {
      const std::string_view name = notes.nameOf(variant);
      names.push_back(taken.insert(name).second ? std::string(name) : fmt::format("[{}]", names.size()));
    }
  });
  return names;
}

Model readGltfModel(const GltfFile& file, ContentPool& pool, std::vector<std::string>& used,
                    GltfNotes& notes) {
  static std::atomic<std::uint64_t> readings = 0;
  Model model{.variants = readGltfVariants(file, notes), .serial = ++readings};
  const NodeOrder order = readGltfNodes(file, model, notes);
  std::vector<bool> wanted(file.meshes.size());
  for (const Json& node : order.json) {
    if (node["mesh"]) wanted[node["mesh"].index(wanted.size())] = true;
  }
  attachGltfMeshes(file, order, readGltfMeshes(file, wanted, model.variants.size(), pool, used, notes), model,
                   notes);
  readGltfSkins(file, order, model, notes);
  readGltfClips(file, order, model, notes);
  std::set<std::string_view> seen;
  std::ranges::copy_if(used, std::back_inserter(model.files),
                       [&](const std::string& path) { return seen.insert(path).second; });
  return model;
}

/// Placing a note walks the whole text, so only so many are placed.
Diagnostics describeGltfNotes(const JsonText& text, const GltfNotes& all, const std::string& path) {
  const std::vector<GltfFault>& notes = all.faults;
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
  // One bad object is met again for each value inside it.
  std::set<std::string> said;
  std::erase_if(diagnostics, [&](const Diagnostic& each) { return !said.insert(each.text()).second; });
  if (!all.ignored.empty()) {
    diagnostics.push_back({Severity::Warning,
                           "unsupported",
                           {path},
                           fmt::format("the model is shown without what Diorama does not support: {}",
                                       fmt::join(all.ignored, "; "))});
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
  GltfNotes notes;
  const Result<JsonText> text = JsonText::parseLeniently(chunks->json, path, !chunks->isGlb, notes);
  if (!text) return fail(text.error());
  try {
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
