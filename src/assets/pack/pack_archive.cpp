#include "assets/pack/pack_archive.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "assets/digest.hpp"
#include "assets/project/guids.hpp"
#include "core/paths.hpp"
#include "core/scanner.hpp"
#include "core/text.hpp"
#include "document/keyed/keyed.hpp"

namespace diorama {
namespace {

Failure badManifest(std::string_view complaint) {
  return fail("bad-asset", fmt::format("its {} {}", kPackManifestName, complaint));
}

/// Other writers of this envelope give the artifacts keys.
std::vector<const Value*> listedArtifacts(const Value& artifacts) {
  std::vector<const Value*> list;
  for (const Value& artifact : artifacts.items()) list.push_back(&artifact);
  for (const auto& [key, artifact] : artifacts.members()) list.push_back(&artifact);
  return list;
}

Result<> checkPackEnvelope(const Value& manifest) {
  const std::string& version = manifest["schemaVersion"].asString();
  if (manifest["kind"].asString() != kPackKind || version.empty())
    return badManifest("is no Pack v2 envelope");
  if (!version.starts_with("2.")) {
    return fail(version > "2" ? "newer-format" : "bad-asset",
                fmt::format("it has version {}, and this program reads version 2", quote(version)));
  }
  if (!manifest["assets"].isArray() || manifest["assets"][0]["kind"].asString() != "scene") {
    return badManifest("does not start with a scene");
  }
  return {};
}

/// The scenes of a streamed world may be too many to hold as values, so each `payload` becomes its offset.
Result<Value> parseWithoutPayloads(std::string_view text) {
  Scanner scanner(text);
  const auto object = [&](const auto& readMember) {
    if (scanner.peek() != '{') return scanner.value();
    Value::Object members;
    std::set<std::string> keys;
    scanner.members([&](std::string_view key, std::size_t at) {
      if (!keys.emplace(key).second) scanner.reportRepeat(key, at);
      members.emplace_back(key, readMember(key));
    });
    return Value(std::move(members));
  };
  const auto ofAsset = [&](std::string_view key) {
    if (key != "payload") return scanner.value();
    const std::size_t offset = scanner.tokenOffset();
    scanner.skip();
    return Value(offset);
  };
  const auto ofManifest = [&](std::string_view key) {
    if (key != "assets" || scanner.peek() != '[') return scanner.value();
    Value::Array assets;
    scanner.items([&] { assets.push_back(object(ofAsset)); });
    return Value(std::move(assets));
  };
  Value manifest;
  scanner.attempt([&] {
    manifest = object(ofManifest);
    scanner.finish();
  });
  if (scanner.problems().empty()) return manifest;
  return fail(Error{locateProblems(std::move(scanner.problems()), text, {})});
}

}  // namespace

Result<std::shared_ptr<const PackArchive>> PackArchive::open(std::string bytes, const std::string& path) {
  auto pack = std::make_shared<PackArchive>();
  pack->path_ = path;
  const Result<> opened = ZipReader::open(std::move(bytes)).and_then([&](std::unique_ptr<ZipReader>&& zip) {
    pack->zip_ = std::move(zip);
    return pack->readManifest();
  });
  if (opened) return pack;
  const Diagnostic& cause = opened.error().first();
  return fail(cause.code,
              fmt::format("the pack is refused: {}; copy it again, or pack the scene anew", cause.message),
              {path});
}

Result<> PackArchive::readManifest() {
  Result<std::string> text = zip_->read(std::string(kPackManifestName));
  if (!text) return fail(text.error());
  manifestText_ = std::move(*text);
  Result<Value> manifest = parseWithoutPayloads(manifestText_);
  if (!manifest) return badManifest("is not JSON: " + manifest.error().first().message);
  manifest_ = std::move(*manifest);
  if (auto envelope = checkPackEnvelope(manifest_); !envelope) return envelope;

  for (const Value& asset : manifest_["assets"].items()) {
    const std::string& guid = asset["guid"].asString();
    const std::string& kind = asset["kind"].asString();
    Result<std::string> file = checkArtifacts(asset["artifacts"]);
    if (!file) return fail(file.error());
    if (kind != "scene" && file->empty())
      return badManifest(fmt::format("gives {} no artifact", quote(guid)));
    if (guid.empty() || !assets_.emplace(guid, Asset{kind == "scene" ? "" : *file, kind == "model"}).second) {
      return badManifest(fmt::format("has an empty or repeated GUID, {}", quote(guid)));
    }
  }
  for (const Value& asset : manifest_["assets"].items()) {
    for (const Value& ref : asset["refs"].items()) {
      if (!assets_.contains(ref.asString()))
        return badManifest(fmt::format("refers to {}, which it lacks", ref.text()));
    }
  }
  return nameScenes();
}

/// Returns the name of the first, which is the asset's own file.
Result<std::string> PackArchive::checkArtifacts(const Value& artifacts) {
  std::string first;
  for (const Value* artifact : listedArtifacts(artifacts)) {
    const std::string& name = (*artifact)["path"].asString();
    if (!isSafeEntryName(name))
      return badManifest(fmt::format("names {}, which could lead out of it", quote(name)));
    const auto [entry, added] = artifacts_.try_emplace(name);
    auto& found = entry->second;
    if (added) {
      Digest digest(Digest::Algorithm::Sha256);
      const Result<> streamed = zip_->stream(name, [&](std::string_view piece) {
        found.first += piece.size();
        digest.add(piece);
      });
      if (!streamed) return fail(streamed.error());
      found.second = digest.finish();
    }
    const Value& integrity = (*artifact)["integrity"];
    if ((*artifact)["byteLength"] != Value(found.first)) {
      return fail("bad-asset", fmt::format("the entry {} has {} bytes, not the stated size of {}",
                                           quote(name), found.first, (*artifact)["byteLength"].text()));
    }
    if (integrity["algorithm"].asString() != "sha256" ||
        !sameButForCase(integrity["digest"].asString(), found.second)) {
      return fail("bad-asset", fmt::format("the entry {} does not match its SHA-256 digest", quote(name)));
    }
    if (first.empty()) first = name;
  }
  return first;
}

/// The pack's own project file, where it has one, says where each scene stands among the artifacts.
Result<> PackArchive::nameScenes() {
  if (const std::string layout(kProjectFileName); artifacts_.contains(layout)) {
    const Result<Value> project =
        zip_->read(layout).and_then([](const std::string& text) { return Value::parse(text); });
    if (!project) return fail("bad-asset", fmt::format("its {} is not JSON", layout));
    for (const auto& [name, guid] : (*project)["guids"].members()) {
      const auto asset = assets_.find(guid.asString());
      if (asset != assets_.end() && asset->second.name.empty()) asset->second.name = name;
    }
  }
  for (const Value& asset : manifest_["assets"].items()) {
    if (asset["kind"].asString() != "scene") continue;
    std::string& name = assets_[asset["guid"].asString()].name;
    if (name.empty()) name = asset["guid"].asString() + ".scene.json";
    if (!isSafeEntryName(name) || artifacts_.contains(name) || !scenes_.emplace(name, &asset).second) {
      return fail("bad-asset",
                  fmt::format("a scene is named {}, which is taken or could lead out of it", quote(name)));
    }
    if (main_.empty()) main_ = name;
  }
  return {};
}

Result<std::string> PackArchive::sceneText(const std::string& name, const Value& asset) const {
  const auto nameFile = [&](const Value& identity, FileRole role) -> Result<NamedFile> {
    const double index = identity.asNumber(-1);
    const Value::Array& refs = asset["refs"].items();
    if (index < 0 || index >= static_cast<double>(refs.size()) || index != std::floor(index)) {
      return fail(
          "bad-asset",
          fmt::format("the pack's scene {} uses {}, which is no index into its refs; pack the scene anew",
                      quote(name), identity.text()),
          {path_});
    }
    const Asset& used = assets_.at(refs[static_cast<std::size_t>(index)].asString());
    return NamedFile{pathFrom("/" + name, "/" + used.name),
                     role == FileRole::Prefab && used.isModel ? FileRole::Model : role};
  };
  Value payload;
  if (const Value* offset = asset.find("payload")) {
    Scanner scanner(manifestText_, offset->asInteger<std::size_t>().value_or(0));
    if (!scanner.attempt([&] { payload = scanner.value(); }) || !scanner.problems().empty()) {
      return fail("bad-asset",
                  fmt::format("the pack's scene {} is not JSON: {}; pack the scene anew", quote(name),
                              scanner.problems().front().message),
                  {path_});
    }
  }
  return fromKeyed(payload, nameFile, path_).map([](const Value& scene) { return scene.pretty() + "\n"; });
}

Result<std::string> PackArchive::read(const std::string& name) const {
  if (const auto scene = scenes_.find(name); scene != scenes_.end()) return sceneText(name, *scene->second);
  if (artifacts_.contains(name)) return zip_->read(name);
  return fail("missing-file",
              fmt::format("the pack \"{}\" holds no file {}; if a script builds that path, spell "
                          "it out in one string there and pack again",
                          path_, quote(name)));
}

}  // namespace diorama
