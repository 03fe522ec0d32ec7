// The input is a zip archive, or else pack.json and the other entries. Those are zipped here, and an artifact
// that states no size or digest gets the right one, so that mutations get past the checksums.
#include <diorama/pack.hpp>

#include "assets/digest.hpp"
#include "assets/pack/zip.hpp"
#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {
namespace {

const std::string kPackPath = kFolder + "main.pack";

/// The sample project with a pack in it, and none of its other files may be read.
class FilesAroundPack final : public FileSource {
 public:
  explicit FilesAroundPack(std::string pack) : pack_(std::move(pack)) {}

  Result<std::string> read(const std::string& path) const override {
    if (path == kPackPath) return pack_;
    const std::lock_guard lock(mutex_);
    strayed_ = path;
    return fail("missing-file", "there is no such file");
  }
  void check() const { require(strayed_.empty(), "a pack reads nothing outside itself", strayed_); }

 private:
  std::string pack_;
  mutable std::mutex mutex_;
  mutable std::string strayed_;
};

template <class Visit>
void forEachArtifact(Value& manifest, Visit visit) {
  if (!manifest["assets"].isArray()) return;
  for (Value& asset : manifest.find("assets")->editItems()) {
    if (!asset["artifacts"].isArray()) continue;
    for (Value& artifact : asset.find("artifacts")->editItems()) visit(artifact);
  }
}

Result<std::string> zipped(Bundle bundle) {
  if (Result<Value> manifest = Value::parse(bundle.first)) {
    forEachArtifact(*manifest, [&](Value& artifact) {
      const auto entry = bundle.named.find(artifact["path"].asString());
      if (entry == bundle.named.end()) return;
      const std::string digest = Digest(Digest::Algorithm::Sha256).add(entry->second).finish();
      if (artifact.find("byteLength") == nullptr) artifact.set("byteLength", entry->second.size());
      if (artifact.find("integrity") == nullptr)
        artifact.set("integrity", Value::Object{{"algorithm", "sha256"}, {"digest", digest}});
    });
    bundle.first = manifest->text();
  }
  std::vector<ZipEntry> entries{{"pack.json", bundle.first, false}};
  for (const auto& [name, bytes] : bundle.named) entries.push_back({name, bytes, false});
  return writeZip(entries);
}

Bundle unzipped(const std::string& pack) {
  const auto zip = std::move(ZipReader::open(pack).value());
  Value manifest = Value::parse(zip->read("pack.json").value()).value();
  Bundle bundle;
  forEachArtifact(manifest, [&](Value& artifact) {
    bundle.named[artifact["path"].asString()] = zip->read(artifact["path"].asString()).value();
    artifact.erase("byteLength");
    artifact.erase("integrity");
  });
  bundle.first = manifest.text();
  return bundle;
}

}  // namespace

bool runPack(std::string_view input) {
  const Result<std::string> pack =
      input.starts_with("PK") ? std::string(input) : zipped(Bundle::split(input));
  if (!pack) return false;
  const auto files = std::make_shared<FilesAroundPack>(*pack);
  World world({.files = files, .project = kFolder});
  const Result<SceneId> loaded = world.load(kPackPath);
  if (loaded && isSmall(world)) checkNodes(world);
  files->check();
  if (!loaded) return refused(loaded.error());
  if (!isSmall(world)) return true;

  const Result<Pack> again = makePack(kPackPath, {.source = {.files = files, .project = kFolder}});
  if (!again) return !refused(again.error());
  World second({.files = std::make_shared<FilesAroundPack>(again->bytes), .project = kFolder});
  required(second.load(kPackPath), "a pack that was written loads");
  requireSame(outlineOf(second), outlineOf(world), "a pack of a pack gives the same world");
  return true;
}

Inputs packSeeds() {
  Inputs seeds;
  for (const auto& [name, text] : sampleProject()) {
    if (!name.ends_with(".scene.json")) continue;
    const PackOptions options{.source = {.files = Bundle().project(), .project = kFolder}};
    const Pack pack = required(makePack(kFolder + name, options), "the sample project can be packed");
    seeds.push_back(pack.bytes);
    seeds.push_back(unzipped(pack.bytes).joined());
  }
  return seeds;
}

}  // namespace diorama::fuzz
