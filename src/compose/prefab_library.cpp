#include "compose/prefab_library.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "assets/project/moved_files.hpp"
#include "assets/project/written_paths.hpp"
#include "compose/composer.hpp"
#include "compose/overrides/overlay.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/encoding.hpp"
#include "document/format/links.hpp"

namespace diorama {
namespace {

constexpr std::size_t kMaxMaterialBases = 16;

std::string keyOfConfiguration(const Value& given, std::span<const Restructuring> restructurings) {
  std::map<std::string_view, const Value*> sorted;
  for (const auto& [name, value] : given.members()) sorted[name] = &value;
  std::string key;
  for (const auto& [name, value] : sorted) key += quote(name) + value->text();
  for (const Restructuring& each : restructurings)
    key += fmt::format("\n{}{}{}{}", quote(each.address), static_cast<const void*>(each.file),
                       each.args.text(), each.loads);
  return key;
}

}  // namespace

Library::Library(std::shared_ptr<const FileSource> files, std::string project, std::size_t memoryBudget,
                 bool streams)
    : assets_(files ? std::move(files) : diskFiles(), std::move(project), memoryBudget), streams_(streams) {}

const std::vector<std::shared_ptr<const InstanceFields>>& Library::distinctUsesOf(SourceFile& file) const {
  if (file.document &&
      std::exchange(file.distinctUsesAt, file.document->version()) != file.document->version())
    file.distinctUses = distinctUsesIn(*file.document, !streams_);
  return file.distinctUses;
}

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

void Library::install(SourceFile& file, Result<FileContent> content) {
  if (!content) {
    // A model that loaded earlier stays in use.
    if (!file.model) file.failure = std::move(content.error());
    return;
  }
  file.document = std::move(content->document);
  file.model = std::move(content->model);
  file.form = content->form;
  file.digest = content->digest;
  file.failure.reset();
}

void Library::load(SourceFile& file) {
  if (!file.isRead()) install(file, readContent(assets_, file.path, file.isModel));
}

Result<> Library::reread(SourceFile& file) {
  if (file.document) return {};
  assets_.forget(file.path);
  lenders_.clear();
  Result<FileContent> content = readContent(assets_, file.path, file.isModel);
  const Result<> result = content ? Result<>{} : fail(content.error());
  install(file, std::move(content));
  if (file.document) forgetConfigurations(file);
  return result;
}

Result<SourceFile*> Library::open(const std::string& path, const Value& args) {
  SourceFile& scene = file(normalPath(path), false);
  scene.isNamedByCode = true;
  if (const Result<> result = reread(scene); !result) {
    const std::string found = isMissing(result) ? assets_.moves().locate(scene.path) : scene.path;
    if (found == scene.path) return fail(result.error());
    return fail("missing-file",
                fmt::format("there is no file {}; it was moved to {}", quote(path), quote(found)));
  }
  return checkLimits(*configurationWith(*this, scene, args), false).map([&] { return &scene; });
}

Result<SourceFile*> Library::openText(std::string text, const std::string& path, const Value& args) {
  SourceFile& scene = file(normalPath(path), false);
  if (scene.document)
    return fail("bad-value", "this file is open already; give the text another path", {path});
  auto document = Document::parse(std::move(text), scene.path);
  if (!document) return fail(document.error());
  scene.document = std::move(*document);
  scene.failure.reset();
  forgetConfigurations(scene);
  return open(path, args);
}

Result<std::shared_ptr<SourceFile>> Library::scratch(std::unique_ptr<Document> document) {
  auto file = std::make_shared<SourceFile>();
  file->path = document->path();
  file->isScratch = true;
  file->document = std::move(document);
  for (const std::shared_ptr<const InstanceFields>& instance : distinctUsesOf(*file))
    retried(*file, instance->kind, instance->path);
  measure(nullptr, standard(*file));
  return checkLimits(*file->standard, false).map([&] { return file; });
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

SourceFile& Library::used(SourceFile& user, const InstanceFields& instance) {
  SourceFile::Use& use = link(user, instance.kind, instance.path);
  load(*use.file);
  if (use.file->failure && !std::exchange(use.sought, true)) {
    use.file = &movedFile(*use.file);
    if (!user.isScratch) use.file->users.insert(&user);
    load(*use.file);
  }
  if (streams_ && instance.streamed) {
    use.streamed = true;
    sheddable_.insert(use.file);
    use.file->isNamedByCode |= user.isScratch && use.file->failure;
  } else if (std::exchange(use.notedIn, use.file) != use.file) {
    use.file->isNamedByCode |= user.isScratch;
    if (!user.isScratch) use.file->plainUsers.insert(&user);
  }
  return *use.file;
}

Configuration& Library::standard(SourceFile& file) {
  if (file.standard) return *file.standard;
  load(file);
  auto made = std::make_shared<Configuration>();
  made->file = &file;
  expand(*this, *made, {}, {});
  return *(file.standard = std::move(made));
}

std::shared_ptr<Configuration> Library::configuration(SourceFile& file, const Value& given,
                                                      std::span<const Restructuring> restructurings) {
  std::string key = keyOfConfiguration(given, restructurings);
  if (key.empty()) return standard(file).shared_from_this();
  if (const auto known = file.configurations.find(key); known != file.configurations.end())
    return known->second;
  if (configurationCount_ >= configurationsToPrune_) {
    dropConfigurations(
        [](const auto& each) { return each.use_count() == 1 && each->composed.use_count() <= 1; });
    configurationsToPrune_ = std::min(2 * configurationCount_ + 256, kMaxConfigurations);
  }
  auto made = std::make_shared<Configuration>();
  made->file = &file;
  made->key = key;
  expand(*this, *made, given, restructurings);
  if (configurationCount_ < kMaxConfigurations) {
    ++configurationCount_;
    if (std::ranges::any_of(restructurings, &Restructuring::loads)) withLoadedCells_.push_back(made);
    return file.configurations[std::move(key)] = std::move(made);
  }
  made->measured = true;
  made->nodeCount = kMaxNodes + 1;
  made->excess =
      fail("limit",
           fmt::format("prefabs are used with more than {} different combinations of variants, files and "
                       "other arguments that shape them; use fewer",
                       kMaxConfigurations),
           {file.path})
          .value();
  return made;
}

void Library::forgetConfigurations(SourceFile& file) {
  file.forEachConfiguration([](Configuration& each) {
    each.composed.reset();
    each.inner.clear();
    each.measured = false;
  });
  configurationCount_ -= file.configurations.size();
  file.configurations.clear();
  file.standard.reset();
  file.structural.clear();
  file.knowsOwnStructure = false;
}

void Library::dropConfigurations(const std::function<bool(const std::shared_ptr<Configuration>&)>& goes) {
  // One that goes may have been all that held another.
  for (std::size_t dropped = 1; dropped > 0; configurationCount_ -= dropped) {
    dropped = 0;
    for (const auto& files : files_) {
      for (const auto& entry : files)
        dropped +=
            std::erase_if(entry.second->configurations, [&](const auto& each) { return goes(each.second); });
    }
  }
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
        if (use.file->failure && reread(*use.file)) forgetConfigurations(*use.file);
        if (std::ranges::count(gone, old) == 0) gone.push_back(old);
      }
    }
  }
  return gone;
}

std::shared_ptr<const Template> Library::templateOf(const Configuration& user, const Instancing& instancing) {
  Configuration* const used = instancing.configuration.get();
  if (used == nullptr || user.cycleThrough(*used) != nullptr || used->file->failure || used->excess ||
      !used->measured)
    return nullptr;
  if (used->composed) return used->composed;
  // Inner files go first: composed on the way, the depths of their nodes would add up on the stack.
  if (used->depth > 1) {
    for (const std::shared_ptr<Configuration>& inner : used->inner) templateOf(*used, {inner});
  }
  return used->composed = used->file->isModel ? composeModel(*used) : composePrefab(*this, *used);
}

std::shared_ptr<const Template> Library::templateOf(SourceFile& user, DefId def) {
  const NodeSite site = siteOf(standard(user), def, Cells::OnDemand);
  const std::shared_ptr<const Fields>& fields = user.document->fields(def);
  // Finding it may look at each of the node's overrides.
  constexpr std::size_t kOverridesWorthRemembering = 8;
  if (!fields->instance ||
      (!fields->instance->restructures &&
       fields->instance->overrides.size() + site.routed.size() < kOverridesWorthRemembering))
    return templateOf(site.in, instancingOf(*this, site));
  auto& [knownFor, known] = site.in.ofNodes[def];
  Instancing instancing{knownFor == fields ? known.lock() : nullptr};
  if (!instancing.configuration || !instancing.configuration->measured)
    instancing = instancingOf(*this, site);
  knownFor = fields;
  known = instancing.configuration;
  return templateOf(site.in, instancing);
}

bool Library::isComposed(const SourceFile& file) {
  bool composed = false;
  file.forEachConfiguration([&](const Configuration& each) { composed = composed || each.composed; });
  return composed;
}

std::string Library::chainTo(SourceFile& from, const SourceFile& to,
                             std::unordered_set<const SourceFile*>& seen) {
  if (&from == &to) return to.path;
  if (!seen.insert(&from).second || !from.document) return "";
  for (const DefId def : from.document->nodesWith(Traits::kInstance)) {
    const InstanceFields& instance = *from.document->fields(def)->instance;
    if (instance.path.empty() || (streams_ && instance.streamed)) continue;
    const std::string rest = chainTo(*link(from, instance.kind, instance.path).file, to, seen);
    if (!rest.empty()) return from.path + " -> " + rest;
  }
  return "";
}

SourceFile& Library::retried(const SourceFile& user, Source source, const std::string& written) {
  SourceFile& named = file(pathBeside(user.document->path(), written), source == Source::Model);
  if (named.failure && named.users.empty() && reread(named)) forgetConfigurations(named);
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
  load(named);
  SourceFile& inner = named.failure ? movedFile(named) : named;
  measure(nullptr, standard(inner));
  std::unordered_set<const SourceFile*> seen;
  if (const std::string chain = chainTo(inner, user, seen); !chain.empty()) {
    return fail("prefab-cycle", fmt::format("a prefab cannot contain itself: {} -> {}", user.path, chain),
                {user.path});
  }
  return checkRoomIn(user, standard(inner));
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
    for (const std::shared_ptr<const InstanceFields>& instance : distinctUsesOf(user))
      add(&used(user, *instance));
    if (!user.document || user.document->file().version < 2) continue;
    for (const auto& uses : user.uses) {
      for (const auto& [written, use] : uses) {
        if (use.streamed && use.file->isRead()) add(use.file);
      }
    }
    Configuration& configuration = standard(user);
    measure(nullptr, configuration);
    std::vector<SourceFile*> computed(configuration.computedUses.begin(), configuration.computedUses.end());
    std::ranges::sort(computed, {}, &SourceFile::path);
    std::ranges::for_each(computed, add);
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
    forgetConfigurations(file);
    std::ranges::for_each(file.users, add);
  }
  if (anew) std::ranges::for_each(scenes, [&](SourceFile* scene) { measure(nullptr, standard(*scene)); });
  return files;
}

bool Library::release(SourceFile& file) {
  bool released = false;
  file.forEachConfiguration([&](Configuration& each) {
    if (each.composed.use_count() != 1) return;
    each.composed.reset();
    released = true;
  });
  if (!released) return false;
  if (file.isModel) {
    file.model.reset();
    // A measured configuration has only measured ones below it.
    std::vector<SourceFile*> pending{&file};
    while (!pending.empty()) {
      SourceFile* next = pending.back();
      pending.pop_back();
      bool wasMeasured = false;
      next->forEachConfiguration(
          [&](Configuration& each) { wasMeasured = std::exchange(each.measured, false) || wasMeasured; });
      if (wasMeasured) pending.insert(pending.end(), next->users.begin(), next->users.end());
    }
  }
  for (const auto& uses : file.uses) {
    for (const auto& entry : uses) release(*entry.second.file);
  }
  return true;
}

void Library::keepOnly(std::span<SourceFile* const> roots) {
  std::vector<SourceFile*> needed(roots.begin(), roots.end());
  std::ranges::copy_if(sheddable_, std::back_inserter(needed),
                       [](const SourceFile* file) { return file->holds > 0; });
  const std::vector<SourceFile*> list = reachable(needed);
  const std::unordered_set<const SourceFile*> kept(list.begin(), list.end());
  for (SourceFile* file : list) {
    std::erase_if(file->users, [&](const SourceFile* user) { return !kept.contains(user); });
    std::erase_if(file->plainUsers, [&](const SourceFile* user) { return !kept.contains(user); });
    for (auto& uses : file->uses) {
      std::erase_if(uses, [&](const auto& entry) { return !kept.contains(entry.second.file); });
    }
  }
  std::erase_if(sheddable_, [&](const SourceFile* file) { return !kept.contains(file); });
  const auto isKept = [&](const SourceFile* file) { return kept.contains(file); };
  for (auto& files : files_) {
    for (const auto& entry : files) {
      SourceFile& file = *entry.second;
      if (!isKept(&file) || (file.standard && !std::ranges::all_of(file.standard->computedUses, isKept)))
        forgetConfigurations(file);
    }
  }
  dropConfigurations([&](const auto& each) {
    const auto swapsInLostFile = [&](const auto& routed) {
      return std::ranges::any_of(
          routed.second, [&](const RoutedOverride& o) { return o.swapped != nullptr && !isKept(o.swapped); });
    };
    return !std::ranges::all_of(each->computedUses, isKept) ||
           std::ranges::any_of(each->routes->byNode, swapsInLostFile);
  });
  for (auto& files : files_) {
    std::erase_if(files, [&](const auto& entry) { return !kept.contains(entry.second.get()); });
  }
  materials_.clear();
  lenders_.clear();
  assets_.collect();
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
  ++assetVersion_;
  assets_.forget(path);
  lenders_.clear();
  // An image changes no material's keys, and a material file that is broken just now keeps its last ones.
  if (mayHoldPaths(path) || materialVersions_.contains(path)) materials_.clear();
}

}  // namespace diorama
