#include "fields.hpp"

#include <diorama/format.hpp>

#include "session.hpp"

namespace diorama::python {
namespace {

std::string joined(const std::filesystem::path& folder, const std::string& path) {
  return (folder / path).lexically_normal();
}

/// An entry of `materials` has the keys of a `material`.
std::string builtInNameOf(const std::string& field) {
  if (!field.starts_with("materials.")) return field;
  const std::size_t dot = field.find('.', field.find('.') + 1);
  return "material" + (dot == std::string::npos ? "" : field.substr(dot));
}

void checkMember(const std::string& name) {
  const std::size_t dot = name.find('.');
  const BuiltInField* holder = dot == std::string::npos ? nullptr : findBuiltInField(name.substr(0, dot));
  if (holder == nullptr || holder->members.empty() ||
      findBuiltInField(name.substr(0, name.find('.', dot + 1))) != nullptr)
    return;
  std::string known;
  for (const BuiltInField& member : holder->members)
    known.append(known.empty() ? "" : ", ").append(member.name.substr(dot + 1));
  raiseError("unknown-field",
             "there is no field " + Value(name).text() + "; " + holder->name + " has " + known);
}

}  // namespace

std::filesystem::path folderOf(const World& world, SceneId scene) {
  const std::filesystem::path opened = world.path(scene);
  const std::vector<NodeId> roots =
      opened.extension() == ".pack" ? world.roots(scene) : std::vector<NodeId>();
  return (roots.empty() ? opened : std::filesystem::path(world.location(roots.front()).file)).parent_path();
}

Value withAssetsFrom(const std::filesystem::path& folder, Value value) {
  if (value["$asset"].isString())
    return Value::Object{{"$asset", joined(folder, value["$asset"].asString())}};
  if (value.isArray()) {
    for (Value& item : value.editItems()) item = withAssetsFrom(folder, std::move(item));
  } else if (value.isObject()) {
    for (auto& [key, member] : value.editMembers()) member = withAssetsFrom(folder, std::move(member));
  }
  return value;
}

Value checkedWrite(const World& world, NodeId node, const std::string& field, Value value) {
  const std::string name = builtInNameOf(field);
  checkMember(name);
  const BuiltInField* known = findBuiltInField(name);
  const Value& path = value["$asset"].isString() ? value["$asset"] : value;
  if (known != nullptr && !known->filePatterns.empty() && path.isString()) {
    std::string file = joined(folderOf(world, world.scene(node)), path.asString());
    // This is the one public call that looks for a file inside a pack too.
    if (const auto found = world.modelMeshes(file); !found && found.error().first().code == "missing-file")
      throw Failed(found.error());
    return file;
  }
  if (value.isObject() && (field == "materials" || (known != nullptr && !known->members.empty()))) {
    for (auto& [key, member] : value.editMembers())
      member = checkedWrite(world, node, std::string(field).append(".").append(key), std::move(member));
    return value;
  }
  return value.isObject() || value.isArray()
             ? withAssetsFrom(folderOf(world, world.scene(node)), std::move(value))
             : value;
}

}  // namespace diorama::python
