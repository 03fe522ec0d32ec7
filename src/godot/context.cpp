#include "godot/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace diorama::godot {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFileTag = "$file";

void writePaths(Value& value, const fs::path& folder) {
  if (const std::string* path = fileIn(value)) {
    value = fs::path("/" + *path).lexically_relative(folder).generic_string();
  } else if (value.isObject()) {
    for (Value::Member& member : value.editMembers()) writePaths(member.second, folder);
  } else if (value.isArray()) {
    for (Value& item : value.editItems()) writePaths(item, folder);
  }
}

std::string withoutExtension(const std::string& path) { return fs::path(path).replace_extension(); }

}  // namespace

std::string fileNameFrom(std::string name) {
  name = validText(name.substr(0, 80));
  std::ranges::replace_if(
      name, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0 && c != '-'; }, '_');
  return name;
}

Value fileAt(const std::string& path) { return Value::Object{{std::string(kFileTag), path}}; }

const std::string* fileIn(const Value& value) {
  const Value* path = value.size() == 1 ? value.find(kFileTag) : nullptr;
  return path != nullptr && path->isString() ? &path->asString() : nullptr;
}

std::optional<std::string> Context::pathOf(const Resource& link) {
  const auto [known, isNew] = linkPaths_.try_emplace(&link);
  if (!isNew) return known->second;
  const Result<std::string> path = project.locate(link.path, link.uid, link.file->path);
  if (!path) {
    warn(path.error(), link.where());
  } else if (const Result<std::string> found =
                 project.paths().contains(*path) ? std::string() : project.read(*path)) {
    known->second = *path;
  } else if (reported_.insert(*path).second) {
    warn(found.error(), link.where());
  }
  return known->second;
}

const Resource* Context::resolve(const Variant& value) {
  const Resource* resource = value.resource;
  if (resource == nullptr || !resource->isLink) return resource;
  const std::optional<std::string> path = pathOf(*resource);
  if (!path) return nullptr;
  if (!isResourceFile(*path)) return resource;
  const Result<const File*>& file = project.load(*path);
  if (!file) warn(file.error(), resource->where());
  return file ? (*file)->main : nullptr;
}

const Variant& Context::importSetting(const std::string& path, const std::string& name) {
  static const Variant kUnset;
  if (!project.paths().contains(path + ".import")) return kUnset;
  const Result<const File*>& settings = project.loadSettings(path + ".import");
  if (!settings) warn(settings.error(), {project.shown(path + ".import")});
  return settings ? (*settings)->main->properties["params/" + name] : kUnset;
}

std::string Context::claim(const std::string& stem, const std::string& ending, const std::string& owner) {
  for (int number = 1;; ++number) {
    std::string path = fmt::format("{}{}{}", stem, number == 1 ? "" : std::to_string(number), ending);
    if (project.paths().contains(path) || owners_.try_emplace(path, owner).first->second != owner) continue;
    // What is made from a file has that file's UID in its id, so it is known again after the file has moved.
    const std::string file = owner.substr(0, owner.find(':'));
    const std::uint64_t uid = project.paths().contains(file) ? project.uidOfFile(file) : 0;
    result.fileIdentities[path] = {
        uid == 0 ? "" : fmt::format("{}{} {}", uid, owner.substr(file.size()), ending),
        fmt::format("{} {}", owner, ending)};
    return path;
  }
}

std::string Context::outputPath(const std::string& source, const std::string& ending) {
  // The name depends on the project's files alone, and not on which of them are imported.
  const std::string stem = withoutExtension(source);
  const std::string textual = stem + (ending == ".scene.json" ? ".tscn" : ".tres");
  const bool isContested =
      project.paths().contains(stem + ending) || (source != textual && project.paths().contains(textual));
  return claim(isContested ? source : stem, ending, source);
}

std::string Context::outputPath(const Resource& resource, const std::string& ending) {
  const File& file = *resource.file;
  if (&resource == file.main) return outputPath(file.path, ending);
  const auto nameOf = [](const Resource& named) {
    return fileNameFrom(named.properties["resource_name"].text);
  };
  const auto [uses, isNew] = nameUses_.try_emplace(&file);
  if (isNew) {
    for (const Resource& other : file.resources) ++uses->second[other.type + "/" + nameOf(other)];
  }
  std::string name = nameOf(resource);
  if (name.empty() || uses->second[resource.type + "/" + name] > 1)
    name = fileNameFrom(resource.id.starts_with(resource.type) ? resource.id
                                                               : resource.type + "_" + resource.id);
  return claim(withoutExtension(file.path) + ".parts/" + name, ending, file.path + "::" + resource.id);
}

std::string Context::partPath(const std::string& place, const std::string& ending) {
  const std::size_t colon = std::min(place.find(':'), place.size());
  const std::string name = colon < place.size() ? fileNameFrom(place.substr(colon + 1)) : "root";
  return claim(withoutExtension(place.substr(0, colon)) + ".parts/" + name, ending, place);
}

bool Context::spend() {
  constexpr std::size_t kMostSpent = 500'000;
  if (++spent_ <= kMostSpent) return true;
  warn("limit", {project.shown("")},
       "the project changes more than 500,000 parts of instances and values of resources; the rest is left "
       "out");
  return false;
}

void Context::addDocument(const std::string& path, Value document) {
  writePaths(document, fs::path("/" + path).parent_path());
  result.documents[path] = std::move(document);
}

bool Context::copy(const std::string& path, const Location& user) {
  const auto [known, isNew] = copied_.try_emplace(path);
  if (!isNew) return known->second;
  Result<std::string> bytes = project.read(path);
  if (!bytes) {
    warn(bytes.error(), user);
    return false;
  }
  if (project.isOnDisk()) {
    result.copies[path] = project.shown(path);
  } else {
    result.files[path] = *std::move(bytes);
  }
  return known->second = true;
}

void Context::leaveOut(const std::string& kind, const std::string& place) {
  if (reported_.insert(kind + "\n" + place).second) result.leftOut[kind].push_back(place);
}

void Context::leaveOut(const std::string& kind, const Resource& resource) {
  const std::string& file = resource.file->path;
  leaveOut(kind, resource.isLink       ? pathOf(resource).value_or(resource.path)
                 : resource.id.empty() ? file
                                       : file + "::" + resource.id);
}

void Context::warn(std::string_view code, const Location& where, std::string message) {
  Diagnostic warning{Severity::Warning, std::string(code), where, std::move(message)};
  if (reported_.insert(warning.text()).second) result.warnings.push_back(std::move(warning));
}

void Context::warn(const Error& error, const Location& user) {
  const Diagnostic& first = error.first();
  warn(first.code, first.where.file.empty() ? user : first.where, first.message);
}

}  // namespace diorama::godot
