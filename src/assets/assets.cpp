#include "assets/assets.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "assets/content_pool.hpp"
#include "assets/geometry/shapes.hpp"
#include "assets/gltf/gltf.hpp"
#include "assets/importable.hpp"
#include "assets/material_files.hpp"
#include "assets/pack/mounted_files.hpp"
#include "assets/project/guids.hpp"
#include "assets/project/keyed_scenes.hpp"
#include "assets/project/moved_files.hpp"
#include "core/jobs.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/document.hpp"
#include "document/format/links.hpp"
#include "document/keyed/keyed.hpp"

namespace diorama {

template <class T>
struct CachedFile {
  Result<std::shared_ptr<const T>> result;
  /// The identities of the file itself and of all others that reading it tried.
  std::vector<std::string> sources;

  bool unused() const { return !result || result->use_count() == 1; }
};

template <class T>
using CachedFiles = std::unordered_map<std::string, CachedFile<T>>;

namespace {

/// Of the settings that an export noted, it takes those that are valid and name no file.
std::string sceneAroundModel(const std::string& path, const Model* model) {
  const Value settings = model != nullptr ? model->settings : Value();
  Value node = Value::Object{{"model", fileNameOf(path)}};
  Value bare = Value::Object{{"diorama", 1}};
  if (model != nullptr && !model->variants.empty()) {
    bare.set("diorama", 2);
    bare.set("params", Value::Object{{kModelVariant, variantDeclarationOf(*model)}});
    node.set("args", Value::Object{{kModelVariant, Value::Object{{"$param", kModelVariant}}}});
  }
  bare.set("nodes", Value::Object{{"model", node}});

  Value scene = bare;
  for (const char* key : {"env", "camera"}) {
    if (!settings[key].isObject()) continue;
    Value& object = scene.set(key, settings[key]);
    for (const FieldSpec& field : fileFieldTable().find(key)->members) {
      if (field.file) object.erase(field.name.key);
    }
  }
  scene.set("diorama", versionNeededBy(scene, fileFieldTable()));
  return (scene == bare || Document::parse(scene.text(), path) ? scene : bare).pretty() + "\n";
}

}  // namespace

struct Assets::Cache {
  Cache(std::shared_ptr<const FileSource> source, std::string root, std::size_t memoryBudget)
      : mounted(std::move(source)), project(std::move(root)), pool(memoryBudget) {}

  MountedFiles mounted;
  MovedFiles files{mounted};
  FollowedFiles followed{files};
  std::string project;
  ContentPool pool;
  KeyedScenes keyed;

  std::mutex mutex;
  CachedFiles<Model> models;
  CachedFiles<Image> images;
  std::map<std::tuple<MeshKind, int, float>, std::shared_ptr<const Mesh>> shapes;
  /// How many were left when the unused ones were last dropped.
  std::size_t shapesInUse = 0;

  template <class Test>
  void drop(Test isStale) {
    const auto stale = [&](const auto& entry) {
      return isStale(entry.first) || std::ranges::any_of(entry.second.sources, isStale);
    };
    const std::lock_guard lock(mutex);
    std::erase_if(models, stale);
    std::erase_if(images, stale);
  }

  /// Reading holds no lock. Of two threads that read one file at once, the first to finish decides.
  template <class T, class Read>
  Result<std::shared_ptr<const T>> cached(CachedFiles<T>& table, const std::string& path, Read read) {
    // A link to a model has other neighbours than the model itself, so the key is the path, not the identity.
    const std::string key = absolutePath(path);
    {
      const std::lock_guard lock(mutex);
      if (const auto found = table.find(key); found != table.end()) return found->second.result;
    }
    std::vector<std::string> sources;
    Result<std::shared_ptr<const T>> result = read(sources);
    sources.push_back(path);
    for (std::size_t i = sources.size(); i-- > 0;) {
      if (std::string found = files.lastLocated(sources[i]); found != sources[i])
        sources.push_back(std::move(found));
    }
    for (std::string& source : sources) source = files.identity(source);
    const std::lock_guard lock(mutex);
    return table.emplace(key, CachedFile<T>{std::move(result), std::move(sources)}).first->second.result;
  }
};

Assets::Assets(std::shared_ptr<const FileSource> files, std::string project, std::size_t memoryBudget)
    : memoryBudget_(memoryBudget),
      cache_(std::make_unique<Cache>(files ? std::move(files) : diskFiles(), std::move(project),
                                     memoryBudget)) {}

Assets::~Assets() = default;

const FileSource& Assets::files() const { return cache_->files; }

const FileSource& Assets::followedFiles() const { return cache_->followed; }

std::string Assets::locate(const std::string& path) const { return cache_->files.locateCached(path); }

const MovedFiles& Assets::moves() const { return cache_->files; }

std::string Assets::projectRoot(const std::string& path) const {
  // A pack is a project of its own.
  return cache_->project.empty() || !packRootOf(path).empty() ? findProjectRoot(files(), path)
                                                              : cache_->project;
}

Result<SceneFile> Assets::scene(const std::string& path) {
  moves().forgetAnswers();
  Result<std::string> bytes = files().read(path);
  if (!bytes) return fail(bytes.error());
  if (const Result<> own = refuseImportable(path, *bytes); !own) return fail(own.error());
  if (isModelName(path)) {
    const auto loaded = model(path);
    return SceneFile{sceneAroundModel(path, loaded ? loaded->get() : nullptr), path, SceneForm::Model};
  }
  if (hasExtension(path, ".pack") || bytes->starts_with("PK\x03\x04")) {
    const Result<std::string> main = cache_->mounted.mount(path, std::move(*bytes));
    if (!main) return fail(main.error());
    // What came from an earlier state of this pack is stale.
    const std::string inside = files().identity(mountPointOf(path)) + "/";
    cache_->drop([&](const std::string& source) { return source.starts_with(inside); });
    return files().read(*main).map(
        [&](std::string&& text) { return SceneFile{std::move(text), *main, SceneForm::Pack}; });
  }
  if (isKeyedText(*bytes)) {
    return cache_->keyed.text(std::move(*bytes), path, files(), projectRoot(path))
        .map([&](std::string&& text) { return SceneFile{std::move(text), path, SceneForm::Keyed}; });
  }
  return SceneFile{std::move(*bytes), path, SceneForm::Text};
}

Result<std::string> Assets::keyed(std::string text, const std::string& path, const std::string& scene,
                                  bool inPlace) const {
  const Result<ProjectGuids> guids = ProjectGuids::open(files(), projectRoot(scene));
  if (!guids) return fail(guids.error());
  const auto document = Document::parse(std::move(text), path);
  if (!document) return fail(document.error());
  std::map<std::string, Result<std::string>, std::less<>> known;
  const auto guidOf = [&](std::string_view written) -> Result<std::string> {
    const std::string file = moves().locate(pathBeside(path, written));
    // A GUID cannot be turned back into a path, so that of a missing file would lose what the scene named.
    const Result<std::string> bytes = unknownGuidIn(file).empty() ? files().read(file) : std::string();
    if (bytes || bytes.error().first().code != "missing-file") return guids->claim(file);
    return fail("asset-unresolved",
                quote(written) + " is missing, so it has no GUID; restore the file, or mend the path",
                {path});
  };
  const auto identify = [&](std::string_view written, FileRole /*role*/) -> Result<Value> {
    auto found = known.find(written);
    if (found == known.end()) found = known.emplace(written, guidOf(written)).first;
    return found->second.map([](const std::string& guid) { return Value(guid); });
  };
  const MaterialVersion materialVersion = [&](std::string_view written) {
    return versionNeededByMaterial(moves(), pathBeside(path, written));
  };
  return toKeyed((*document)->wholeValue(kFileDef), identify, inPlace ? nullptr : materialVersion)
      .map([](const Value& keyed) { return keyed.pretty() + "\n"; });
}

Result<std::string> Assets::pathOfGuid(std::string_view guid, const std::string& scene) const {
  return ProjectGuids::open(files(), projectRoot(scene)).and_then([&](ProjectGuids&& guids) {
    return guids.find(guid);
  });
}

Result<std::shared_ptr<const Model>> Assets::model(const std::string& path) {
  return cache_->cached(cache_->models, path, [&](std::vector<std::string>& used) {
    // Only the model's own paths are followed. Those start from where it is, so it must be named rightly.
    const Result<std::string> bytes = files().read(path);
    if (!bytes) return Result<std::shared_ptr<const Model>>(fail(bytes.error()));
    return refuseImportable(path, *bytes)
        .and_then([&] { return decodeGltf(*bytes, path, followedFiles(), cache_->pool, used); })
        .map([](Model&& model) { return std::make_shared<const Model>(std::move(model)); });
  });
}

void Assets::preload(std::span<const std::string> models) {
  const std::set<std::string> distinct(models.begin(), models.end());
  const std::vector<std::string> paths(distinct.begin(), distinct.end());
  parallelForUneven(paths.size(), [&](std::size_t index) { (void)model(paths[index]); });
}

Result<std::shared_ptr<const Image>> Assets::image(const std::string& path) {
  return cache_->cached(cache_->images, path, [&](std::vector<std::string>& /*used*/) {
    return followedFiles().read(path).and_then([&](const std::string& bytes) {
      auto image = cache_->pool.image(bytes);
      if (!image) image.error().diagnostics.front().where.file = path;
      return image;
    });
  });
}

std::shared_ptr<const Mesh> Assets::shape(MeshKind kind, int segments, float slenderness) {
  if (kind == MeshKind::Box || kind == MeshKind::Plane || kind == MeshKind::Ramp) segments = 0;
  const std::lock_guard lock(cache_->mutex);
  if (const auto known = cache_->shapes.find({kind, segments, slenderness}); known != cache_->shapes.end())
    return known->second;
  // A few shapes that nothing draws are kept, since an undo may want them back.
  constexpr std::size_t kSpareShapes = 8;
  const auto spare = [](const auto& entry) { return entry.second.use_count() == 1; };
  if (cache_->shapes.size() >= cache_->shapesInUse + std::max(cache_->shapesInUse, kSpareShapes)) {
    std::erase_if(cache_->shapes, spare);
    cache_->shapesInUse = cache_->shapes.size();
    cache_->pool.collect();
  }
  Mesh mesh{std::string(findField("mesh.kind")->choices[static_cast<std::size_t>(kind)]),
            {{cache_->pool.share(makeShape(kind, segments, slenderness))}}};
  seal(mesh);
  return cache_->shapes[{kind, segments, slenderness}] = std::make_shared<const Mesh>(std::move(mesh));
}

void Assets::forget(const std::string& path) {
  const std::string key = absolutePath(path);
  const std::string identity = files().identity(path);
  cache_->drop([&](const std::string& source) { return source == key || source == identity; });
  cache_->keyed.forget();
  moves().forget();
}

void Assets::collect() {
  const std::lock_guard lock(cache_->mutex);
  const auto unused = [](const auto& entry) { return entry.second.unused(); };
  std::erase_if(cache_->models, unused);
  std::erase_if(cache_->images, unused);
  std::erase_if(cache_->shapes, [](const auto& entry) { return entry.second.use_count() == 1; });
  cache_->pool.collect();
}

}  // namespace diorama
