#include "godot/read/project.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <diorama/value.hpp>

#include "godot/read/readers.hpp"

namespace diorama::godot {
namespace {

namespace fs = std::filesystem;

bool climbsOut(const fs::path& path) { return path.empty() || path.is_absolute() || *path.begin() == ".."; }

Failure outsideProject(const std::string& path) {
  return fail("outside-project",
              fmt::format("{} leads out of the project, so it is not read", Value(path).text()));
}

void countUses(const Variant& value) {
  if (value.resource != nullptr) ++value.resource->uses;
  for (const Variant& item : value.items) countUses(item);
}

void countUses(const File& file) {
  const auto countIn = [](const Properties& properties) {
    for (const Property& property : properties.own) countUses(*property.value);
  };
  for (const NodeRecord& node : file.nodes) countIn(node.properties);
  for (const Resource& resource : file.resources) {
    if (resource.type != "PackedScene") countIn(resource.properties);
  }
  // A material counts as used wherever its mesh is.
  for (const Resource& mesh : file.resources) {
    if (mesh.uses != 1 && mesh.type.ends_with("Mesh")) countIn(mesh.properties);
  }
}

}  // namespace

std::string extensionOf(const std::string& path) {
  std::string extension = fs::path(path).extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

bool isSceneFile(const std::string& path) {
  const std::string extension = extensionOf(path);
  return extension == ".tscn" || extension == ".scn" || extension == ".escn";
}

bool isResourceFile(const std::string& path) {
  static const std::set<std::string> kExtensions{".tres",    ".res",       ".material", ".mesh",
                                                 ".meshlib", ".multimesh", ".shape"};
  return kExtensions.contains(extensionOf(path));
}

Project::Project(fs::path root, const std::shared_ptr<const FileSource>& files)
    : root_(std::move(root)), files_(files ? files : diskFiles()), onDisk_(!files) {
  std::set<std::string> all;
  for (const std::string& file : files_->list(root_))
    all.insert(
        fs::path(file).lexically_normal().lexically_relative(root_.lexically_normal()).generic_string());
  // Godot passes over a folder that says so, and over another project inside this one. An earlier import is
  // no part of it either.
  std::map<fs::path, bool> ignored;
  const auto isIgnored = [&](const fs::path& folder) {
    const auto [known, isNew] = ignored.try_emplace(folder);
    if (isNew)
      known->second = all.contains(folder / "project.godot") || files_->read(shown(folder / ".gdignore")) ||
                      files_->read(shown(folder / ".diorama-import/files.json"));
    return known->second;
  };
  for (const std::string& file : all) {
    fs::path folder = fs::path(file).parent_path();
    while (folder.has_relative_path() && !isIgnored(folder)) folder = folder.parent_path();
    if (folder.empty() && file == validText(file)) paths_.insert(file);
  }
}

Result<std::string> Project::read(const std::string& path) const {
  if (climbsOut(fs::path(path).lexically_normal())) return outsideProject(path);
  if (std::error_code error; onDisk_) {
    const fs::path target = fs::weakly_canonical(fs::absolute(shown(path)), error);
    if (!error && climbsOut(target.lexically_relative(fs::canonical(root_, error))))
      return outsideProject(path);
  }
  return files_->read(shown(path));
}

const Result<const File*>& Project::parse(const std::string& path, bool isSettings) {
  const auto [entry, isNew] = loaded_.try_emplace({path, isSettings});
  if (!isNew) return entry->second;
  const Result<std::string> bytes = read(path);
  if (!bytes) return entry->second = fail(bytes.error());
  File& file = storage_.emplace_back();
  file.path = path;
  file.shownPath = shown(path);
  try {
    if (isSettings) {
      readSettings(*bytes, file);
    } else if (isBinaryResource(*bytes)) {
      readBinaryResource(*bytes, file);
    } else {
      readTextResource(*bytes, file);
    }
    countUses(file);
    return entry->second = &file;
  } catch (const Unreadable& flaw) {
    storage_.pop_back();
    return entry->second = fail(flaw.code, flaw.cause, {shown(path), flaw.line});
  }
}

const Result<const File*>& Project::load(const std::string& path) { return parse(path, false); }
const Result<const File*>& Project::loadSettings(const std::string& path) { return parse(path, true); }

std::uint64_t Project::uidOfFile(const std::string& path) {
  if (paths_.contains(path + ".import")) {
    const Result<const File*>& settings = loadSettings(path + ".import");
    return settings ? uidOf((*settings)->main->properties["remap/uid"].text) : 0;
  }
  if (paths_.contains(path + ".uid")) {
    const std::string text = read(path + ".uid").value_or("");
    return uidOf(text.substr(0, text.find_first_of(" \r\n")));
  }
  return (isSceneFile(path) || isResourceFile(path)) && load(path) ? (*load(path))->uid : 0;
}

Result<std::string> Project::locate(const std::string& written, std::uint64_t uid,
                                    const std::string& holder) {
  const bool isUid = written.starts_with("uid://");
  if (isUid) uid = uidOf(written);
  std::string spelling = written;
  std::ranges::replace(spelling, '\\', '/');
  const fs::path path = (spelling.starts_with("res://") ? fs::path(spelling.substr(6))
                                                        : fs::path(holder).parent_path() / spelling)
                            .lexically_normal();

  if (uid != 0 && (!paths_.contains(path) || uidOfFile(path) != uid)) {
    if (!pathsByUid_) {
      pathsByUid_.emplace();
      for (const std::string& file : paths_) pathsByUid_->try_emplace(uidOfFile(file), file);
    }
    if (const auto found = pathsByUid_->find(uid); found != pathsByUid_->end()) return found->second;
  }
  if (isUid)
    return fail("missing-file", fmt::format("no file of the project has the UID {}", Value(written).text()));
  const bool hasOtherRoot = !spelling.starts_with("res://") && spelling.find(":/") != std::string::npos;
  if (climbsOut(path) || hasOtherRoot) return outsideProject(written);
  if (std::ranges::any_of(spelling, [](unsigned char letter) { return letter < ' '; }))
    return fail("missing-file", fmt::format("the path {} has a control character", Value(written).text()));
  return path.generic_string();
}

}  // namespace diorama::godot
