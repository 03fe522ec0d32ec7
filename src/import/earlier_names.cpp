#include "import/earlier_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <diorama/files.hpp>
#include <diorama/format.hpp>

#include "import/folder.hpp"
#include "import/name_history.hpp"

namespace diorama::importing {
namespace {

namespace fs = std::filesystem;

/// No chain of bases is longer in a scene that loads.
constexpr int kMostBases = 64;

const std::string& renamed(const Renames& renames, const std::string& name) {
  const auto found = renames.find(name);
  return found == renames.end() ? name : found->second;
}

std::string joinedPath(const std::string& holder, const std::string& written) {
  return (fs::path(holder).parent_path() / written).lexically_normal().generic_string();
}

/// Calls `visit` with the key and the value of each node that a scene, a node or an override defines.
template <class Visit>
void forEachDefinition(const Value& holder, const Visit& visit) {
  for (const auto& [name, member] : holder.members()) {
    if (name == "root") forEachDefinition(member, visit);
    for (const auto& [key, inner] : member.members()) {
      if (name == "nodes" || name == "children") visit(key, inner);
      if (name == "nodes" || name == "children" || name == "overrides") forEachDefinition(inner, visit);
      if (name != "variants") continue;
      for (const Value::Member& choice : inner.members()) {
        for (const Value::Member& change : choice.second.members()) forEachDefinition(change.second, visit);
      }
    }
  }
}

/// Writes a conversion's documents with new keys and paths. It is asked by the conversion's own names.
class Respeller {
 public:
  Respeller(const Conversion& conversion, const Renames& files, const std::map<std::string, Renames>& keys,
            const std::map<std::string, NameHistory>& histories)
      : conversion_(conversion), files_(files), keys_(keys), histories_(histories) {
    for (const auto& [path, document] : conversion.documents)
      forEachDefinition(document, [&, &scene = path](const std::string& key, const Value& node) {
        nodes_[scene][key] = &node;
      });
  }

  Value document(const std::string& path) {
    path_ = path;
    Value document = conversion_.documents.at(path);
    if (!path.ends_with(".scene.json")) {
      respellPaths(document, findBuiltInField("material")->members);
      return document;
    }
    for (auto& [name, value] : document.editMembers()) {
      if (name == "root") respellNode(value, prefabOf(path, value));
      if (name == "nodes") respellChildren(value);
      if (name == "env") respellPaths(value, findBuiltInField("env", builtInSceneFields())->members);
      if (name == "params") respellForms(value);
      if (name != "scripts" && name != "variants") continue;
      for (auto& [key, entry] : value.editMembers()) {
        if (name == "scripts") respellPath(entry);
        if (name != "variants") continue;
        for (Value::Member& choice : entry.editMembers()) respellOverrides(choice.second, path);
      }
    }
    return document;
  }

 private:
  /// The scene that a node of `holder` is an instance of, or "".
  static std::string prefabOf(const std::string& holder, const Value& node) {
    return node["prefab"].isString() ? joinedPath(holder, node["prefab"].asString()) : "";
  }

  /// Renames the address's keys, starting in `scene`. That becomes the prefab of the node that it names.
  std::string address(std::string_view written, std::string& scene) const {
    std::string result;
    while (!written.empty()) {
      std::string key(written.substr(0, written.find('/')));
      written.remove_prefix(std::min(key.size() + 1, written.size()));
      const Value* node = nullptr;
      for (int depth = 0; depth < kMostBases && node == nullptr && conversion_.documents.contains(scene);
           ++depth) {
        const Value& root = conversion_.documents.at(scene)["root"];
        const auto own = nodes_.find(scene);
        node = key == "__root"                                    ? &root
               : own != nodes_.end() && own->second.contains(key) ? own->second.at(key)
                                                                  : nullptr;
        if (node != nullptr && keys_.contains(scene)) key = std::string(renamed(keys_.at(scene), key));
        scene = prefabOf(scene, node != nullptr ? *node : root);
      }
      result += (result.empty() ? "" : "/") + key;
    }
    return result;
  }

  void respellAddress(Value& value) const {
    std::string scene = path_;
    if (value.isString()) value = address(value.asString(), scene);
  }

  void respellPath(Value& value) const {
    if (!value.isString()) return;
    value = pathFrom(renamed(files_, path_), renamed(files_, joinedPath(path_, value.asString())));
  }

  void respellPaths(Value& object, const std::vector<BuiltInField>& fields) const {
    for (const BuiltInField& field : fields) {
      Value* value = object.find(field.name.substr(field.name.rfind('.') + 1));
      if (value != nullptr && !field.filePatterns.empty()) respellPath(*value);
    }
  }

  void respellForms(Value& value) const {
    if (Value* asset = value.find("$asset")) return respellPath(*asset);
    if (Value* reference = value.find("$ref")) return respellAddress(*reference);
    if (value.isArray()) std::ranges::for_each(value.editItems(), [&](Value& item) { respellForms(item); });
    if (value.isObject())
      std::ranges::for_each(value.editMembers(), [&](Value::Member& member) { respellForms(member.second); });
  }

  void respellOverrides(Value& overrides, const std::string& scene) const {
    for (auto& [written, change] : overrides.editMembers()) {
      if (!change.isObject()) continue;
      std::string inner = scene;
      written = address(std::string(written), inner);
      respellNode(change, change.find("prefab") != nullptr ? prefabOf(path_, change) : inner);
    }
  }

  void respellChildren(Value& children) const {
    for (auto& [key, node] : children.editMembers()) {
      respellNode(node, prefabOf(path_, node));
      if (!histories_.contains(path_)) continue;
      key = std::string(renamed(keys_.at(path_), key));
      if (const std::vector<std::string>& former = histories_.at(path_).formerNames(key); !former.empty())
        node.editMembers().emplace(node.editMembers().begin(), "was",
                                   Value::Array(former.begin(), former.end()));
    }
  }

  /// Also an override. Its own overrides start in `prefab`.
  void respellNode(Value& node, const std::string& prefab) const {
    const std::vector<BuiltInField>& materialFields = findBuiltInField("material")->members;
    respellPaths(node, builtInNodeFields());
    for (auto& [name, value] : node.editMembers()) {
      if (name == "children") respellChildren(value);
      if (name == "overrides") respellOverrides(value, prefab);
      if (name == "parent") respellAddress(value);
      if (name == "components" || name == "args") respellForms(value);
      if (name == "material") respellPaths(value, materialFields);
      if (name != "materials") continue;
      for (Value::Member& material : value.editMembers()) respellPaths(material.second, materialFields);
    }
  }

  const Conversion& conversion_;
  const Renames& files_;
  const std::map<std::string, Renames>& keys_;
  const std::map<std::string, NameHistory>& histories_;
  /// By scene and key.
  std::map<std::string, std::map<std::string, const Value*>> nodes_;
  /// The document that is being written.
  std::string path_;
};

/// `lamp.scene.json` becomes `lamp_2.scene.json`.
std::string numberedPath(const std::string& path, int number) {
  const std::size_t ending = std::min(path.find('.', path.rfind('/') + 1), path.size());
  return fmt::format("{}_{}{}", path.substr(0, ending), number, path.substr(ending));
}

template <class Files>
Files withPaths(const Files& files, const Renames& renames) {
  Files result;
  for (const auto& [path, content] : files) result.emplace(renamed(renames, path), content);
  return result;
}

}  // namespace

std::optional<Conversion> withEarlierNames(const Conversion& conversion, const fs::path& folder,
                                           const Record& record, std::map<std::string, std::string>& notes) {
  const auto readNote = [&](const std::string& path) {
    return diskFiles()->read(folder / path).value_or("");
  };
  const auto ownerOf = [&](const std::string& path) {
    const auto known = record.files.find(path);
    return known == record.files.end() ? conversion.source : known->second.source;
  };
  // Another source's file is stepped around. Its main scene is not, since that is most likely the same work.
  const auto isTaken = [&](const std::string& path) {
    const bool isUnnamed = !conversion.fileIdentities.contains(path) && makesFile(conversion, path);
    return isUnnamed || (path != conversion.mainScene && ownerOf(path) != conversion.source);
  };
  NameHistory fileHistory(readNote(Record::namesPath(conversion.source)));
  const Renames files = fileHistory.assign(conversion.fileIdentities, {false, isTaken, numberedPath});
  if (!conversion.fileIdentities.empty()) notes[Record::namesPath(conversion.source)] = fileHistory.text();

  // A numbered key avoids those of all the scenes, since a variant must not have one of its base's.
  std::map<std::string, int> scenesWithKey;
  for (const auto& [scene, nodes] : conversion.identities) {
    for (const auto& node : nodes) ++scenesWithKey[node.first];
  }
  std::map<std::string, NameHistory> histories;
  std::map<std::string, Renames> keys;
  bool changes = !files.empty();
  for (const auto& [scene, nodes] : conversion.identities) {
    const std::string note = Record::keysPath(renamed(files, scene));
    NameHistory& history =
        histories.emplace(scene, ownerOf(renamed(files, scene)) == conversion.source ? readNote(note) : "")
            .first->second;
    keys[scene] = history.assign(
        nodes, {true,
                [&, &own = nodes](const std::string& key) {
                  return !own.contains(key) && scenesWithKey.contains(key);
                },
                [](const std::string& key, int number) { return fmt::format("{}_{}", key, number); }});
    notes[note] = history.text();
    changes = changes || !keys[scene].empty() || history.hasFormerNames();
  }
  if (!changes) return std::nullopt;

  Conversion result{.source = conversion.source,
                    .mainScene = renamed(files, conversion.mainScene),
                    .isProject = conversion.isProject,
                    .files = withPaths(conversion.files, files),
                    .copies = withPaths(conversion.copies, files),
                    .brought = conversion.brought,
                    .leftOut = conversion.leftOut,
                    .warnings = conversion.warnings};
  Respeller respeller(conversion, files, keys, histories);
  for (const auto& entry : conversion.documents)
    result.documents[renamed(files, entry.first)] = respeller.document(entry.first);
  return result;
}

}  // namespace diorama::importing
