#include "compose/prefab_library.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "assets/content_pool.hpp"
#include "assets/project/moved_files.hpp"
#include "assets/project/written_paths.hpp"
#include "compose/composer.hpp"
#include "compose/overrides/overlay.hpp"
#include "core/memory.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/encoding.hpp"
#include "document/format/links.hpp"

namespace diorama {
namespace {

constexpr std::size_t kMaxMaterialBases = 16;

/// The live prefab and model nodes of a file, in the order of its text.
std::vector<DefId> instanceNodes(const SourceFile& file) {
  return file.document ? file.document->nodesWith(Traits::kInstance) : std::vector<DefId>{};
}

/// The first of those nodes for each path. The list is kept, so that asking does not cost the size of the
/// file.
const std::vector<DefId>& distinctUsesOf(SourceFile& file) {
  if (!file.document || file.distinctUsesAt == file.document->version()) return file.distinctUses;
  std::set<std::pair<Source, std::string_view>> seen;
  file.distinctUsesAt = file.document->version();
  file.distinctUses.clear();
  for (const DefId def : instanceNodes(file)) {
    const Fields& node = *file.document->fields(def);
    if (seen.emplace(node.source, node.instance->path).second) file.distinctUses.push_back(def);
  }
  return file.distinctUses;
}

Failure tooManyNodes(Location where) {
  return fail("limit",
              fmt::format("this makes more than {} million nodes, the limit for a world; use fewer instances",
                          kMaxNodes / 1'000'000),
              std::move(where));
}

Failure tooDeep(Location where) {
  return fail("limit", fmt::format("prefabs nest more than {} deep from here; unpack some", kMaxPrefabDepth),
              std::move(where));
}

/// The parts of the templates that the uses of a file still need. Each template holds those of all the
/// files below it again, so a few nested files can ask for many times the nodes that they make.
std::size_t partsToCompose(const SourceFile& user, std::unordered_set<const SourceFile*>& seen) {
  std::size_t parts = 0;
  for (const auto& uses : user.uses) {
    for (const auto& entry : uses) {
      const SourceFile& file = *entry.second.file;
      if (!file.measured || file.excess || file.composed || !seen.insert(&file).second) continue;
      parts += file.nodeCount + partsToCompose(file, seen);
    }
  }
  return parts;
}

/// `ownParts` are for a template of the file itself.
Result<> checkMemoryToCompose(const SourceFile& file, std::size_t budget, std::size_t ownParts = 0) {
  constexpr std::size_t kBytesForPart = sizeof(Part) + sizeof(PartInfo) + 4 * sizeof(PartIndex);
  // Each level of nesting holds the nodes at most once, so most files need no exact count.
  if (file.nodeCount * (file.depth + 1) <= budget / kBytesForPart) return {};
  std::unordered_set<const SourceFile*> seen;
  Result<> room = checkMemory((ownParts + partsToCompose(file, seen)) * kBytesForPart, budget,
                              "composing its prefabs", "use more instances of smaller prefabs");
  if (!room) room.error().diagnostics.front().where = {file.path};
  return room;
}

}  // namespace

Library::Library(std::shared_ptr<const FileSource> files, std::string project, std::size_t memoryBudget)
    : assets_(files ? std::move(files) : diskFiles(), std::move(project), memoryBudget) {}

SourceFile& Library::file(const std::string& path, bool model) {
  std::unique_ptr<SourceFile>& entry = files_[model ? 0 : 1][assets_.files().identity(path)];
  if (!entry) {
    entry = std::make_unique<SourceFile>();
    entry->path = path;
    entry->isModel = model;
  }
  return *entry;
}

SourceFile* Library::find(const std::string& path, bool model) const {
  const auto& files = files_[model ? 0 : 1];
  const auto found = files.find(assets_.files().identity(normalPath(path)));
  return found == files.end() ? nullptr : found->second.get();
}

void Library::rename(SourceFile& file, const std::string& path) {
  auto& scenes = files_[1];
  auto entry =
      scenes.extract(std::ranges::find(scenes, &file, [](const auto& known) { return known.second.get(); }));
  file.path = normalPath(path);
  file.document->setPath(file.path);
  entry.key() = assets_.files().identity(file.path);
  scenes.insert(std::move(entry));
}

Result<> Library::read(SourceFile& file) {
  if (file.isModel) {
    return assets_.model(file.path).map([&](std::shared_ptr<const Model> model) {
      file.model = std::move(model);
      file.failure.reset();
    });
  }
  Result<SceneFile> scene = assets_.scene(file.path);
  if (!scene) return fail(scene.error());
  const ContentHash digest = hashOf(scene->bytes);
  auto document = Document::parse(std::move(scene->bytes), scene->path);
  if (!document) return fail(document.error());
  file.document = std::move(*document);
  file.form = scene->form;
  file.digest = digest;
  file.failure.reset();
  return {};
}

Result<> Library::reread(SourceFile& file) {
  if (file.document) return {};
  assets_.forget(file.path);
  Result<> result = read(file);
  if (!result && !file.model) file.failure = result.error();
  return result;
}

Result<SourceFile*> Library::open(const std::string& path) {
  SourceFile& scene = file(normalPath(path), false);
  if (const Result<> result = reread(scene); !result) {
    const std::string found = isMissing(result) ? assets_.moves().locate(scene.path) : scene.path;
    if (found == scene.path) return fail(result.error());
    return fail("missing-file",
                fmt::format("there is no file {}; it was moved to {}", quote(path), quote(found)));
  }
  measure(scene);
  if (scene.excess) return fail(*scene.excess);
  return checkMemoryToCompose(scene, assets_.memoryBudget()).map([&] { return &scene; });
}

Result<SourceFile*> Library::openText(std::string text, const std::string& path) {
  SourceFile& scene = file(normalPath(path), false);
  if (scene.document)
    return fail("bad-value", "this file is open already; give the text another path", {path});
  auto document = Document::parse(std::move(text), scene.path);
  if (!document) return fail(document.error());
  scene.document = std::move(*document);
  scene.failure.reset();
  return open(path);
}

Result<std::shared_ptr<SourceFile>> Library::scratch(std::unique_ptr<Document> document) {
  auto file = std::make_shared<SourceFile>();
  file->path = document->path();
  file->isScratch = true;
  file->document = std::move(document);
  for (const DefId def : instanceNodes(*file)) {
    const Fields& node = *file->document->fields(def);
    retried(*file, node.source, node.instance->path);
  }
  measure(*file);
  if (file->excess) return fail(*file->excess);
  return checkMemoryToCompose(*file, assets_.memoryBudget()).map([&] { return file; });
}

SourceFile::Use& Library::link(SourceFile& user, Source source, const std::string& written) {
  const bool model = source == Source::Model;
  SourceFile::Use& use = user.uses[model ? 0 : 1][written];
  if (use.file == nullptr) {
    use.file = &file(pathBeside(user.document->path(), written), model);
    if (!user.isScratch) use.file->users.insert(&user);
  }
  return use;
}

const SourceFile::Use& Library::use(SourceFile& user, const Fields& node) {
  SourceFile::Use& use = link(user, node.source, node.instance->path);
  measureUse(user, use);
  if (use.file->failure && !std::exchange(use.sought, true)) {
    use.file = &movedFile(*use.file);
    if (!user.isScratch) use.file->users.insert(&user);
    measureUse(user, use);
  }
  return use;
}

/// The file that a failed one was moved to, or else that one itself.
SourceFile& Library::movedFile(SourceFile& missing) {
  const std::string found = assets_.moves().locate(missing.path);
  return found == missing.path ? missing : file(found, missing.isModel);
}

std::vector<SourceFile*> Library::followMove(const std::string& path) {
  std::vector<SourceFile*> gone;
  for (const bool model : {false, true}) {
    SourceFile* old = find(path, model);
    if (old == nullptr) continue;
    for (SourceFile* user : old->users) {
      for (auto& [written, use] : user->uses[model ? 0 : 1]) {
        if (use.file != old) continue;
        use.file = &file(assets_.moves().locate(pathBeside(user->document->path(), written)), model);
        if (use.file == old) continue;
        use.file->users.insert(user);
        // After a move back, this is the file that was missing before.
        if (use.file->failure && reread(*use.file)) use.file->measured = false;
        if (std::ranges::count(gone, old) == 0) gone.push_back(old);
      }
    }
  }
  return gone;
}

void Library::measureUse(SourceFile& user, SourceFile::Use& use) {
  if (!use.cycle.empty() || use.file->measured) return;
  const bool outermost = stack_.empty();
  if (outermost) stack_.push_back(&user);
  if (const auto start = std::ranges::find(stack_, use.file); start != stack_.end()) {
    std::for_each(start, stack_.end(), [&](const SourceFile* step) { use.cycle += step->path + " -> "; });
    use.cycle += use.file->path;
    hasCycles_ = true;
  } else if (std::ssize(stack_) <= kMaxPrefabDepth || use.file->isModel) {
    measure(*use.file);
  }
  if (outermost) stack_.pop_back();
}

void Library::preloadModels(SourceFile& file, std::span<const DefId> nodes) {
  std::vector<std::string> paths;
  for (const DefId def : nodes) {
    const Fields& node = *(*file.document)[def].fields;
    if (node.source != Source::Model || file.uses[0].contains(node.instance->path)) continue;
    const SourceFile& model = *link(file, node.source, node.instance->path).file;
    if (!model.measured) paths.push_back(model.path);
  }
  if (paths.size() > 1) assets_.preload(paths);
}

void Library::measure(SourceFile& file) {
  if (file.measured) return;
  if (!file.document && !file.model && !file.failure) {
    if (const Result<> result = read(file); !result) file.failure = result.error();
  }
  const std::vector<DefId> nodes = instanceNodes(file);
  const std::size_t count = file.document ? file.document->liveNodes() : 0;
  file.nodeCount = file.model ? file.model->nodes.size() : count;
  file.depth = 0;
  file.excess.reset();
  preloadModels(file, nodes);
  stack_.push_back(&file);
  bool reachedTheEnd = true;
  for (const DefId def : nodes) {
    const Fields& node = *(*file.document)[def].fields;
    const SourceFile::Use& inner = use(file, node);
    if (!inner.cycle.empty()) continue;
    // A file that `use` left unmeasured leads past the deepest level allowed from where the walk began.
    reachedTheEnd = inner.file->measured;
    const int depth = reachedTheEnd ? inner.file->depth : kMaxPrefabDepth;
    file.nodeCount += inner.file->nodeCount;
    file.depth = std::max(file.depth, inner.file->isModel ? 0 : depth + 1);
    if (file.nodeCount <= kMaxNodes && file.depth <= kMaxPrefabDepth) continue;
    const Location where = file.document->locate(def, {std::string(sourceName(node.source))});
    file.excess = (file.nodeCount > kMaxNodes ? tooManyNodes(where) : tooDeep(where)).value();
    break;
  }
  stack_.pop_back();
  file.measured = reachedTheEnd;
}

std::shared_ptr<const Template> Library::templateOf(SourceFile& user, const Fields& node) {
  const SourceFile::Use& inner = use(user, node);
  SourceFile& file = *inner.file;
  if (!inner.cycle.empty() || file.failure || file.excess || !file.measured) return nullptr;
  if (file.composed) return file.composed;
  // Inner files go first: composed on the way, the depths of their nodes would add up on the stack.
  if (file.depth > 1) {
    for (const DefId def : instanceNodes(file)) templateOf(file, *(*file.document)[def].fields);
  }
  return file.composed = file.isModel ? composeModel(file) : composePrefab(*this, file);
}

std::string Library::chainTo(SourceFile& from, const SourceFile& to,
                             std::unordered_set<const SourceFile*>& seen) {
  if (&from == &to) return to.path;
  if (!seen.insert(&from).second || from.isModel) return "";
  for (const DefId def : instanceNodes(from)) {
    const Fields& node = *(*from.document)[def].fields;
    const std::string rest = chainTo(*link(from, node.source, node.instance->path).file, to, seen);
    if (!rest.empty()) return from.path + " -> " + rest;
  }
  return "";
}

SourceFile& Library::retried(const SourceFile& user, Source source, const std::string& written) {
  SourceFile& named = file(pathBeside(user.document->path(), written), source == Source::Model);
  if (named.failure && named.users.empty() && reread(named)) named.measured = false;
  return named;
}

std::vector<SourceFile*> Library::documents() const {
  std::vector<SourceFile*> found;
  for (const auto& files : files_) {
    for (const auto& entry : files) {
      if (entry.second->document) found.push_back(entry.second.get());
    }
  }
  return found;
}

Result<> Library::admit(SourceFile& user, Source source, const std::string& written) {
  SourceFile& named = retried(user, source, written);
  measure(named);
  SourceFile& inner = named.failure ? movedFile(named) : named;
  measure(inner);
  std::unordered_set<const SourceFile*> seen;
  if (const std::string chain = chainTo(inner, user, seen); !chain.empty()) {
    return fail("prefab-cycle", fmt::format("a prefab cannot contain itself: {} -> {}", user.path, chain),
                {user.path});
  }
  if (inner.failure) return fail(*inner.failure);
  if (inner.excess) return fail(*inner.excess);
  if (!inner.isModel && inner.depth >= kMaxPrefabDepth) return tooDeep({user.path});
  if (user.nodeCount + inner.nodeCount > kMaxNodes) return tooManyNodes({user.path});
  return checkMemoryToCompose(inner, assets_.memoryBudget(), inner.composed ? 0 : inner.nodeCount);
}

std::vector<SourceFile*> Library::reachable(std::span<SourceFile* const> roots) {
  std::vector<SourceFile*> files;
  std::unordered_set<const SourceFile*> seen;
  const auto add = [&](SourceFile* file) {
    if (seen.insert(file).second) files.push_back(file);
  };
  std::ranges::for_each(roots, add);
  for (std::size_t i = 0; i < files.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
    SourceFile& user = *files[i];
    for (const DefId def : distinctUsesOf(user)) add(use(user, *user.document->fields(def)).file);
  }
  return files;
}

std::vector<SourceFile*> Library::invalidate(std::span<SourceFile* const> changed,
                                             std::span<SourceFile* const> scenes) {
  std::vector<SourceFile*> files;
  std::unordered_set<const SourceFile*> seen;
  const auto add = [&](SourceFile* file) {
    if (seen.insert(file).second) files.push_back(file);
  };
  std::ranges::for_each(changed, add);
  // Which use closes a cycle depends on where the walk starts, so with one about, all is walked anew.
  const bool anew = std::exchange(hasCycles_, false);
  if (anew) {
    for (const auto& entry : files_[1]) add(entry.second.get());
  }
  for (std::size_t i = 0; i < files.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
    SourceFile& file = *files[i];
    file.measured = false;
    file.composed.reset();
    std::ranges::for_each(file.users, add);
    if (!anew) continue;
    for (auto& entry : file.uses[1]) entry.second.cycle.clear();
  }
  if (anew) std::ranges::for_each(scenes, [&](SourceFile* scene) { measure(*scene); });
  return files;
}

void Library::release(SourceFile& file) {
  if (file.composed.use_count() != 1) return;
  file.composed.reset();
  if (file.isModel) {
    file.model.reset();
    // A measured file has only measured files below it.
    std::vector<SourceFile*> pending{&file};
    while (!pending.empty()) {
      SourceFile* next = pending.back();
      pending.pop_back();
      if (std::exchange(next->measured, false))
        pending.insert(pending.end(), next->users.begin(), next->users.end());
    }
  }
  for (const auto& uses : file.uses) {
    for (const auto& entry : uses) release(*entry.second.file);
  }
}

void Library::keepOnly(std::span<SourceFile* const> roots) {
  const std::vector<SourceFile*> list = reachable(roots);
  const std::unordered_set<const SourceFile*> kept(list.begin(), list.end());
  for (SourceFile* file : list) {
    std::erase_if(file->users, [&](const SourceFile* user) { return !kept.contains(user); });
    for (auto& uses : file->uses) {
      std::erase_if(uses, [&](const auto& entry) { return !kept.contains(entry.second.file); });
    }
  }
  for (auto& files : files_) {
    std::erase_if(files, [&](const auto& entry) { return !kept.contains(entry.second.get()); });
  }
  materials_.clear();
  assets_.collect();
}

const Result<Value>& Library::evaluate(const std::string& source) {
  const auto [entry, isNew] = expressions_.try_emplace(source);
  if (isNew && evaluator_) entry->second = evaluator_(source);
  return entry->second;
}

const Library::BaseMaterial& Library::baseMaterial(const FileField& base) {
  const std::pair key(base.path, base.version);
  auto found = materials_.find(key);
  if (found == materials_.end()) found = materials_.emplace(key, readMaterial(base.path, base.version)).first;
  return found->second;
}

std::optional<int> Library::materialVersion(const std::string& path) const {
  const auto found = materialVersions_.find(path);
  return found != materialVersions_.end() ? std::optional(found->second) : std::nullopt;
}

Library::BaseMaterial Library::readMaterial(const std::string& path, int version) {
  const FieldSpec* newerKey = nullptr;
  std::vector<Fields> chain;
  for (std::string next = path; !next.empty();) {
    if (chain.size() == kMaxMaterialBases) {
      return {fail("bad-asset", path + ": its `base` files lead in a circle, or more than 16 deep")};
    }
    Result<std::string> text = assets_.files().read(next);
    if (isMissing(text)) text = assets_.files().read(next = assets_.moves().locate(next));
    materialVersions_[next] = std::max(materialVersions_[next], version);
    Result<Fields> fields =
        std::move(text)
            .and_then([&](std::string&& bytes) { return parseJsonFile(std::move(bytes), next); })
            .and_then([&](const Value& keys) {
              for (const NewerField& newer : findNewerFields(keys, materialFieldTable(), version))
                newerKey = newer.field;
              return parseOverride(Value::Object{{"material", keys}}, next, version);
            });
    if (!fields) return {std::move(fields)};
    const FileField* base = materialFileOf(chain.emplace_back(std::move(*fields)));
    next = base != nullptr ? base->path : "";
  }
  Paint paint;
  std::for_each(chain.rbegin(), chain.rend(), [&](const Fields& fields) { paint.layOwn(fields); });
  return {Fields{.material = paint.values.material,
                 .rare = std::make_shared<RareFields>(RareFields{.files = paint.maps})},
          newerKey};
}

void Library::forgetAsset(const std::string& path) {
  assets_.forget(path);
  // An image changes no material's keys, and a material file that is broken just now keeps its last ones.
  if (mayHoldPaths(path) || materialVersions_.contains(path)) materials_.clear();
}

}  // namespace diorama
