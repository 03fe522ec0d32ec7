#include <fmt/core.h>

#include <diorama/import_model.hpp>
#include <diorama/world.hpp>

#include "assimp/nodes.hpp"
#include "assimp/reading.hpp"

namespace diorama {
namespace model_import {
namespace {

void takeStock(Job& job) {
  for (const auto& [list, kind] : {std::pair("nodes", "nodes"),
                                   {"meshes", "meshes"},
                                   {"materials", "materials"},
                                   {"images", "textures"},
                                   {"skins", "skins"},
                                   {"animations", "clips"}}) {
    job.count(kind, job.glb.count(list));
  }
  for (const aiLight* light : std::span(job.scene.mLights, job.scene.mNumLights))
    job.conversion.leftOut["lights"].emplace_back(light->mName.C_Str());
  for (const aiCamera* camera : std::span(job.scene.mCameras, job.scene.mNumCameras))
    job.conversion.leftOut["cameras"].emplace_back(camera->mName.C_Str());
}

/// Loads the conversion as Diorama will, and passes on what that says.
Result<> verify(const std::string& path, Conversion& conversion) {
  const auto files = std::make_shared<MemoryFiles>();
  for (const auto& [name, bytes] : conversion.files) files->write(name, bytes);
  World world({.files = files});
  const Result<SceneId> loaded =
      world.load(conversion.mainScene, conversion.documents.at(conversion.mainScene).text());
  for (const Diagnostic& problem : loaded ? world.diagnostics() : loaded.error().diagnostics) {
    if (problem.severity == Severity::Error)
      return fail(problem.code, "the converted model does not load: " + problem.message);
    conversion.warnings.push_back({Severity::Warning, problem.code, {path}, problem.message});
  }
  return {};
}

/// The file's name without its ending, as UTF-8 that a scene can hold as a path.
std::string baseNameOf(const std::filesystem::path& path) {
  std::string name = Value::parse(Value(path.stem().string()).text()).value_or("model").asString();
  std::ranges::replace(name, '\\', '_');
  return name;
}

Result<Conversion> convert(const SourceFile& file) {
  const std::filesystem::path path = file.path;
  const std::string name = baseNameOf(path);
  Conversion conversion{.source = fmt::format("the model \"{}{}\"", name, path.extension().string()),
                        .mainScene = name + ".scene.json"};
  Companions companions(path);
  const auto importer = readScene(file, companions, conversion.warnings);
  if (!importer) return fail(importer.error());

  Job job{file, *(*importer)->GetScene(), companions, conversion};
  writeNodes(job);
  if (job.glb.count("meshes") + job.glb.count("animations") == 0)
    return fail("bad-asset",
                "the file has no geometry and no animation; it may be cut short, or of another format than "
                "its name says");
  takeStock(job);
  Result<std::string> glb = job.glb.finish();
  if (!glb) return fail(glb.error());
  conversion.files[name + ".glb"] = *std::move(glb);
  // Keys that start with two underscores are reserved.
  const std::string key = name.starts_with("__") ? "model" : name;
  conversion.documents[conversion.mainScene] =
      Value::Object{{"diorama", 2}, {"nodes", Value::Object{{key, Value::Object{{"model", name + ".glb"}}}}}};
  return verify(file.path, conversion).map([&] { return std::move(conversion); });
}

}  // namespace
}  // namespace model_import

Result<Conversion> convertModel(const std::string& path) {
  Result<Conversion> conversion = model_import::readSourceFile(path).and_then(model_import::convert);
  if (!conversion) {
    for (Diagnostic& problem : conversion.error().diagnostics) problem.where = {path};
  }
  return conversion;
}

}  // namespace diorama
