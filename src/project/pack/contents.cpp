#include "project/pack/contents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "assets/image/image_codecs.hpp"
#include "assets/material_files.hpp"
#include "assets/project/guids.hpp"
#include "assets/project/lua_modules.hpp"
#include "assets/project/lua_strings.hpp"
#include "assets/project/moved_files.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/document.hpp"
#include "document/encoding.hpp"
#include "document/format/links.hpp"
#include "document/keyed/keyed.hpp"
#include "project/pack/computed_paths.hpp"

namespace diorama {
namespace {

AssetKind assetKindOf(std::string_view path, FileRole role) {
  if (role == FileRole::Model || isModelName(path)) return AssetKind::Model;
  if (role == FileRole::Prefab || hasExtension(path, ".scene.json")) return AssetKind::Scene;
  if (role == FileRole::Script || hasExtension(path, ".lua")) return AssetKind::Script;
  if (role == FileRole::Material) return AssetKind::Material;
  return role == FileRole::Image ? AssetKind::Image : AssetKind::File;
}

/// Goes breadth first, so a deep chain of prefabs needs no stack.
class PackGatherer {
 public:
  /// `roles` says, by absolute path, what computed paths use some plain files as. It gains those that are
  /// found.
  PackGatherer(Assets& assets, Expressions& expressions, ProjectGuids& guids,
               std::map<std::string, FileRole>& roles)
      : assets_(assets), guids_(guids), computed_(expressions), roles_(roles) {}

  Result<PackContents> gather(const std::string& scene, std::span<const std::string> also) {
    add(scene, AssetKind::Scene, {});
    readAll();
    std::set<std::string> rest(also.begin(), also.end());
    // Models go before the files beside them, which may prove to be theirs.
    for (const bool models : {true, false}) {
      for (const std::string& path : rest) {
        const std::string key = absolutePath(path);
        if (isModelName(path) != models || contents_.files.contains(key) || opened_.contains(key)) continue;
        add(path, kindOf(path, FileRole::Asset), {});
      }
      readAll();
    }
    if (errors_.empty()) identifyAll();
    if (!errors_.empty()) return fail(Error{std::move(errors_)});
    for (const auto& [named, found] : assets_.moves().redirects())
      contents_.moved[absolutePath(named)] = absolutePath(found);
    nameModules();
    contents_.warnings = computed_.warnings();
    return std::move(contents_);
  }

 private:
  /// How an asset was first named.
  struct Mention {
    std::string path;
    std::string holder;
    std::string written;
  };

  /// A pack stands for its main scene, which the pack's own scripts and scenes may name too.
  std::string mainSceneOrItself(const std::string& path) {
    if (hasExtension(path, ".json") || isModelName(path)) return path;
    const auto [entry, added] = mainScenes_.try_emplace(absolutePath(path), path);
    if (!added) return entry->second;
    if (const Result<SceneFile> file = assets_.scene(path); file && file->form == SceneForm::Pack) {
      opened_.insert(entry->first);
      entry->second = file->path;
    }
    return entry->second;
  }

  std::size_t add(std::string path, AssetKind kind, Mention mention) {
    if (kind == AssetKind::Scene) path = mainSceneOrItself(path);
    // A model that is opened as a scene is two assets: the scene around it, and itself.
    const auto [entry, added] =
        indexOf_.try_emplace({absolutePath(path), kind == AssetKind::Scene}, mentions_.size());
    if (added) {
      contents_.assets.push_back({kind, entry->first.first});
      mention.path = std::move(path);
      mentions_.push_back(std::move(mention));
    }
    return entry->second;
  }

  /// Returns the place of the named file among the refs of `user`.
  std::size_t refer(PackedAsset& user, const std::string& holder, std::string_view written, FileRole role) {
    const std::string path = assets_.moves().locate(pathBeside(holder, written));
    const std::size_t used = add(path, kindOf(path, role), {{}, holder, std::string(written)});
    const auto [entry, added] = placeInRefs_.try_emplace({&user, used}, user.refs.size());
    if (added) user.refs.push_back(used);
    return entry->second;
  }

  AssetKind kindOf(const std::string& path, FileRole role) const {
    const auto known =
        role == FileRole::Asset && !roles_.empty() ? roles_.find(absolutePath(path)) : roles_.end();
    return assetKindOf(path, known != roles_.end() ? known->second : role);
  }

  bool referComputed(const std::string& holder, const std::string& written, FileRole role) {
    const std::string path = assets_.moves().locate(pathBeside(holder, written));
    const std::string key = absolutePath(path);
    const auto plain = indexOf_.find({key, false});
    if (plain == indexOf_.end() && !indexOf_.contains({key, true}) && !assets_.files().read(path))
      return false;
    if (plain != indexOf_.end() && contents_.assets[plain->second].kind == AssetKind::File &&
        assetKindOf(path, role) != AssetKind::File && role != FileRole::Image) {
      roles_.emplace(key, role);
    } else {
      refer(*scenes_.at(holder), holder, written, role);
    }
    return true;
  }

  void readAll() {
    while (done_ < mentions_.size()) {
      readPending();
      computed_.find([&](const std::string& holder, const std::string& written, FileRole role) {
        return referComputed(holder, written, role);
      });
    }
  }

  void readPending() {
    for (; done_ < mentions_.size(); ++done_) {
      Mention& mention = mentions_[done_];
      PackedAsset& asset = contents_.assets[done_];
      const Result<> read =
          asset.kind == AssetKind::Scene ? readScene(asset, mention.path) : readFile(asset, mention.path);
      if (read) continue;
      for (Diagnostic diagnostic : read.error().diagnostics) {
        if (diagnostic.severity != Severity::Error) continue;
        if (diagnostic.where.file.empty() && !mention.holder.empty()) {
          const std::string text = assets_.files().read(mention.holder).value_or("");
          diagnostic.where = locationIn(mention.holder, text, text.find(quote(mention.written)));
        }
        errors_.push_back(std::move(diagnostic));
      }
    }
  }

  /// `path` becomes that of the scene text, which differs for a model.
  Result<> readScene(PackedAsset& asset, std::string& path) {
    Result<SceneFile> file = assets_.scene(path);
    if (!file) return fail(file.error());
    opened_.insert(asset.path);
    path = file->path + (file->form == SceneForm::Model ? ".scene.json" : "");
    asset.path = absolutePath(path);
    opened_.insert(asset.path);
    const auto document = Document::parse(std::move(file->bytes), file->path);
    if (!document) return fail(document.error());
    newestScene_ = std::max(newestScene_, (*document)->file().version);
    scenes_[file->path] = &asset;
    computed_.read(**document);
    const auto identify = [&](std::string_view written, FileRole role) -> Result<Value> {
      return Value(refer(asset, file->path, written, role));
    };
    const auto materialVersion = [&](std::string_view written) {
      return versionNeededByMaterial(assets_.moves(), pathBeside(file->path, written));
    };
    return toKeyed((*document)->wholeValue(kFileDef), identify, materialVersion).map([&](const Value& keyed) {
      asset.payload = keyed.text();
      asset.payload.shrink_to_fit();
    });
  }

  Result<> addArtifact(PackedAsset& asset, const std::string& path) {
    const std::string& key = asset.artifacts.emplace_back(absolutePath(path));
    if (contents_.files.contains(key)) return {};
    return assets_.files().read(path).map(
        [&](std::string&& bytes) { contents_.files[key] = std::move(bytes); });
  }

  Result<> readFile(PackedAsset& asset, const std::string& path) {
    if (auto added = addArtifact(asset, path); !added) return added;
    const std::string& bytes = contents_.files[asset.path];
    if (asset.kind == AssetKind::File && !imageMediaType(bytes).empty()) asset.kind = AssetKind::Image;
    if (asset.kind == AssetKind::Script) followScript(asset, path, bytes);
    if (asset.kind == AssetKind::Material) return followMaterial(asset, path, bytes);
    return asset.kind == AssetKind::Model ? followModel(asset, path) : Result<>();
  }

  Result<> followModel(PackedAsset& asset, const std::string& path) {
    const auto model = assets_.model(path);
    if (!model) return fail(model.error());
    if (hasErrors((*model)->diagnostics)) return fail(Error{(*model)->diagnostics});
    for (const std::string& file : (*model)->files) {
      if (auto added = addArtifact(asset, assets_.moves().locate(file)); !added) return added;
    }
    return {};
  }

  Result<> followMaterial(PackedAsset& asset, const std::string& path, const std::string& bytes) {
    Result<Value> material = parseJsonFile(bytes, path);
    if (!material) return fail(material.error());
    // Its base goes first, which fixes the order of a pack's assets.
    for (const bool bases : {true, false}) {
      visitLinks(*material, materialFieldTable(), kFormatVersion,
                 [&](const Link& link, const Value& written) {
                   if (!written.isString() || (link.file == FileRole::Material) != bases) return;
                   // To an older scene a newer key is unknown, and may hold any text.
                   if (link.field->version <= newestScene_ ||
                       assets_.followedFiles().read(pathBeside(path, written.asString())))
                     refer(asset, path, written.asString(), *link.file);
                 });
    }
    return {};
  }

  /// The paths in a module start beside the script that uses it, so each script follows all its modules.
  void followScript(PackedAsset& asset, const std::string& path, const std::string& source) {
    usesModules_ |= mentionsRequire(source);
    const std::string root = moduleRootOf(path, guids_.root());
    std::set<std::string> seen{absolutePath(path)};
    for (std::deque<std::string> sources{source}; !sources.empty(); sources.pop_front()) {
      followLiterals(asset, path, sources.front());
      for (const Requirement& required : luaRequirements(sources.front())) {
        const Result<std::string> module = modulePath(assets_, root, required.name);
        Result<std::string> text =
            module.and_then([&](const std::string& file) { return assets_.files().read(file); });
        if (!text) continue;
        contents_.modules.try_emplace(required.name, absolutePath(*module));
        if (!seen.insert(absolutePath(*module)).second) continue;
        refer(asset, path, pathFrom(path, *module), FileRole::Script);
        sources.push_back(std::move(*text));
      }
    }
  }

  /// A script may compute the name of any Lua file in the pack.
  void nameModules() {
    for (const PackedAsset& asset : contents_.assets) {
      if (!usesModules_ || asset.kind != AssetKind::Script) continue;
      if (const auto name = moduleName(guids_.root(), asset.path))
        contents_.modules.try_emplace(*name, asset.path);
    }
  }

  /// A literal counts as a path when it is relative, has an extension and names a file.
  void followLiterals(PackedAsset& asset, const std::string& path, const std::string& source) {
    for (const std::string& literal : luaStrings(source)) {
      const std::size_t dot = fileNameOf(literal).rfind('.');
      const bool plausible =
          dot != std::string_view::npos && dot > 0 && !normalPath(literal).starts_with('/');
      if (!plausible) continue;
      const Result<std::string> bytes = assets_.followedFiles().read(pathBeside(path, literal));
      if (!bytes) continue;
      refer(asset, path, literal, namesMaterialFiles(literal, *bytes) ? FileRole::Material : FileRole::Asset);
    }
  }

  static bool namesMaterialFiles(std::string_view path, std::string_view bytes) {
    if (!hasExtension(path, ".json") || hasExtension(path, ".scene.json")) return false;
    Value json = parseJsonFile(std::string(bytes), {}).value_or(Value());
    bool names = false;
    visitLinks(json, materialFieldTable(), kFormatVersion, [&](const Link& link, const Value& written) {
      const std::string& text = written.asString();
      names |=
          link.file == FileRole::Material ? hasExtension(text, ".json") : text.find('.') != std::string::npos;
    });
    return names;
  }

  void identifyAll() {
    std::map<std::string, std::size_t> owners;
    for (std::size_t index = 0; index < contents_.assets.size(); ++index) {
      PackedAsset& asset = contents_.assets[index];
      asset.guid = guids_.of(mentions_[index].path);
      const auto [owner, added] = owners.try_emplace(asset.guid, index);
      if (added) continue;
      errors_.push_back({Severity::Error,
                         "asset-unresolved",
                         {mentions_[index].path},
                         fmt::format("it has the same GUID as \"{}\", {}; give one of them another",
                                     mentions_[owner->second].path, asset.guid)});
    }
  }

  Assets& assets_;
  ProjectGuids& guids_;
  ComputedPaths computed_;
  std::map<std::string, FileRole>& roles_;
  /// By the path of their documents.
  std::map<std::string, PackedAsset*> scenes_;
  PackContents contents_;
  std::deque<Mention> mentions_;
  std::map<std::pair<std::string, bool>, std::size_t> indexOf_;
  std::map<std::pair<const PackedAsset*, std::size_t>, std::size_t> placeInRefs_;
  /// The paths that were read as scenes.
  std::set<std::string> opened_;
  /// What `mainSceneOrItself` has answered, by absolute path.
  std::map<std::string, std::string> mainScenes_;
  std::size_t done_ = 0;
  bool usesModules_ = false;
  /// The highest version of the format among the scenes read so far.
  int newestScene_ = 1;
  Diagnostics errors_;
};

}  // namespace

Result<PackContents> gatherPackContents(Assets& assets, Expressions& expressions, const std::string& scene,
                                        std::span<const std::string> also) {
  Result<ProjectGuids> guids = ProjectGuids::open(assets.files(), assets.projectRoot(scene));
  if (!guids) return fail(guids.error());
  // An `$asset` that proves to be a prefab or a material file names more files, and is packed in another
  // form.
  for (std::map<std::string, FileRole> roles;;) {
    const std::size_t known = roles.size();
    Result<PackContents> contents = PackGatherer(assets, expressions, *guids, roles).gather(scene, also);
    if (roles.size() == known) return contents;
  }
}

}  // namespace diorama
