#include "assets/project/guids.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <diorama/value.hpp>
#include <filesystem>

#include "assets/digest.hpp"
#include "assets/project/written_paths.hpp"
#include "core/folder_survey.hpp"
#include "core/paths.hpp"
#include "core/percent_encoding.hpp"
#include "core/scanner.hpp"
#include "core/text.hpp"
#include "document/encoding.hpp"
#include "document/keyed/keyed.hpp"

namespace diorama {
namespace {

constexpr std::string_view kUnknownGuidMark = ".unknown-guid";

std::string lowerCaseGuid(std::string_view guid) {
  std::string lower(guid);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

bool couldBeScene(std::string_view path) {
  return mayHoldPaths(path) && !isModelName(path) && !hasExtension(path, ".lua");
}

Result<Value> readJsonFile(const FileSource& files, const std::string& path) {
  return files.read(path).and_then(
      [&](std::string&& bytes) { return parseJsonFile(std::move(bytes), path); });
}

}  // namespace

bool hasProjectFile(const FileSource& files, const std::string& folder) {
  const std::string path = pathIn(folder, kProjectFileName);
  // One that cannot be read counts too, or the root would silently be another folder.
  if (std::error_code ignored; isDiskBacked(files) && std::filesystem::is_regular_file(path, ignored))
    return true;
  return files.read(path).has_value();
}

bool marksProjectRoot(const FileSource& files, const std::string& folder) {
  if (hasProjectFile(files, folder)) return true;
  // A source cannot be asked about a folder, so `.git` counts only where its files have a place on disk.
  const std::filesystem::path git = files.identity(pathIn(folder, ".git"));
  std::error_code ignored;
  return git.is_absolute() && std::filesystem::exists(git, ignored);
}

std::string findProjectRoot(const FileSource& files, const std::string& scene) {
  std::string own = pathBeside(scene, ".");
  for (std::string folder = own;; folder = pathIn(folder, "..")) {
    if (marksProjectRoot(files, folder)) return folder;
    if (absolutePath(folder) == absolutePath(pathIn(folder, ".."))) return own;
  }
}

std::string guidFromPath(std::string_view pathFromRoot) {
  constexpr std::string_view kUrlNamespace("\x6b\xa7\xb8\x11\x9d\xad\x11\xd1\x80\xb4\x00\xc0\x4f\xd4\x30\xc8",
                                           16);
  std::string hex =
      Digest(Digest::Algorithm::Sha1).add(kUrlNamespace).add("diorama:").add(pathFromRoot).finish();
  constexpr std::string_view kDigits = "0123456789abcdef";
  hex[12] = '5';
  hex[16] = kDigits[8 + kDigits.find(hex[16]) % 4];
  hex.resize(32);
  for (const std::size_t dash : {20, 16, 12, 8}) hex.insert(dash, 1, '-');
  return hex;
}

std::string ownGuidIn(std::string_view bytes) {
  if (bytes.find("\"guid\"") == std::string_view::npos && !bytes.starts_with("\xff\xfe") &&
      !bytes.starts_with("\xfe\xff")) {
    return {};
  }
  const Result<DecodedText> decoded = decodeText(std::string(bytes), {});
  if (!decoded) return {};
  std::string guid;
  Scanner scanner(decoded->text);
  scanner.attempt([&] {
    if (scanner.peek() != '{') return;
    scanner.members([&](std::string_view key, std::size_t /*offset*/) {
      if (key != "guid") return scanner.skip();
      guid = scanner.value().asString();
    });
  });
  return guid;
}

std::string unknownGuidPath(std::string_view guid, std::string_view extension) {
  return percentEncoded(guid, "-").append(kUnknownGuidMark).append(extension);
}

std::string unknownGuidIn(std::string_view path) {
  const std::string_view name = fileNameOf(path);
  const std::size_t mark = name.find(kUnknownGuidMark);
  return mark == std::string_view::npos ? std::string() : percentDecoded(name.substr(0, mark));
}

Failure unknownGuid(std::string_view guid) {
  return fail("missing-file",
              fmt::format("no file of the project has the GUID {}; name the right project with "
                          "--project, or list the file under \"guids\" in {}",
                          quote(guid), kProjectFileName));
}

Result<ProjectGuids> ProjectGuids::open(const FileSource& files, std::string root) {
  ProjectGuids guids(files, std::move(root));
  const std::string path = pathIn(guids.root_, kProjectFileName);
  const Result<Value> project = readJsonFile(files, path);
  if (!project) {
    const bool absent = project.error().first().code == "missing-file" && !hasProjectFile(files, guids.root_);
    return absent ? Result<ProjectGuids>(guids) : fail(project.error());
  }
  const Value& entries = (*project)["guids"];
  const auto isGuid = [](const Value::Member& entry) { return !entry.second.asString().empty(); };
  if (!project->isObject() || !(entries.isNull() || entries.isObject()) ||
      !std::ranges::all_of(entries.members(), isGuid)) {
    return fail("bad-value", R"(write the project file as { "guids": { "PATH": "GUID" } })", {path});
  }
  for (const auto& [written, guid] : entries.members()) {
    const std::string fromRoot = pathFromFolder(guids.root_, pathIn(guids.root_, written));
    guids.recorded_[fromRoot] = guid.asString();
    guids.recordedOwners_[lowerCaseGuid(guid.asString())] = fromRoot;
  }
  return guids;
}

std::pair<std::string, ProjectGuids::Claim> ProjectGuids::identify(const std::string& path, bool read) const {
  if (const Result<std::string> bytes = read && couldBeScene(path) ? files_->read(path) : std::string()) {
    if (std::string own = ownGuidIn(*bytes); !own.empty()) {
      return {std::move(own), isKeyedText(*bytes) ? Claim::OwnOfKeyed : Claim::Own};
    }
  }
  const std::string fromRoot = pathFromFolder(root_, path);
  if (const auto entry = recorded_.find(fromRoot); entry != recorded_.end())
    return {entry->second, Claim::Recorded};
  return {guidFromPath(fromRoot), Claim::FromPath};
}

std::string ProjectGuids::of(const std::string& path) const {
  if (std::string unknown = unknownGuidIn(path); !unknown.empty()) return unknown;
  // A pack is a project of its own.
  if (const std::string pack(packRootOf(path)); !pack.empty() && pack != root_) {
    if (const Result<ProjectGuids> inner = open(*files_, pack)) return inner->of(path);
  }
  return identify(path, true).first;
}

Result<std::string> ProjectGuids::claim(const std::string& path) const {
  std::string guid = of(path);
  const std::string fromRoot = pathFromFolder(root_, path);
  const auto owner = recordedOwners_.find(lowerCaseGuid(guid));
  if (owner == recordedOwners_.end() || owner->second == fromRoot || guid != guidFromPath(fromRoot))
    return guid;
  return fail(
      "asset-unresolved",
      fmt::format("the GUID of {} went with the file that is now {}; give it a new one under \"guids\"",
                  quote(fromRoot), quote(owner->second)),
      {pathIn(root_, kProjectFileName)});
}

void ProjectGuids::index(const std::string& path, bool read) {
  const auto [guid, claim] = identify(path, read);
  known_[lowerCaseGuid(guid)].emplace(claim, pathIn(root_, pathFromFolder(root_, path)));
}

void ProjectGuids::indexInside() {
  for (const auto& [fromRoot, guid] : recorded_) index(pathIn(root_, fromRoot), true);
  for (std::string& path : files_->list(root_)) {
    const bool isJson = hasExtension(path, ".json");
    index(path, isJson);
    if (isJson) jsonFiles_.push_back(std::move(path));
  }
}

/// A GUID made from a path cannot be turned back, so files that a listing misses are found through their
/// users.
void ProjectGuids::indexUsed() {
  std::set<std::string> seen(jsonFiles_.begin(), jsonFiles_.end());
  std::set<std::string> opened;
  while (!jsonFiles_.empty()) {
    const std::string holder = std::move(jsonFiles_.back());
    jsonFiles_.pop_back();
    if (!opened.insert(files_->identity(holder)).second) continue;
    for (const std::string& each : pathsWrittenIn(holder, files_->read(holder).value_or(""))) {
      std::string path = pathBeside(holder, each);
      if (!seen.insert(path).second) continue;
      index(path, true);
      if (couldBeScene(path)) jsonFiles_.push_back(std::move(path));
    }
  }
}

Result<std::string> ProjectGuids::find(std::string_view guid) {
  const std::string key = lowerCaseGuid(guid);
  if (!std::exchange(insideIndexed_, true)) indexInside();
  if (!known_.contains(key) && !std::exchange(usedIndexed_, true)) indexUsed();
  const auto found = known_.find(key);
  if (found == known_.end()) return unknownGuid(guid);
  const Claim claim = found->second.begin()->first;
  std::string path = found->second.begin()->second;
  for (const auto& [otherClaim, other] : found->second) {
    if (otherClaim != claim || files_->identity(other) == files_->identity(path)) continue;
    // When two branches moved one file to two places, the project file lists both, though only one is there.
    if (!files_->read(other)) continue;
    if (!files_->read(path)) {
      path = other;
      continue;
    }
    return fail("bad-asset", fmt::format("both \"{}\" and \"{}\" have the GUID {}; give one of them another",
                                         path, other, quote(guid)));
  }
  return path;
}

}  // namespace diorama
