#include <algorithm>
#include <unordered_set>

#include "core/paths.hpp"
#include "document/keyed/keyed_parts.hpp"

namespace diorama {
namespace {

void appendSegments(Value& list, std::string_view address) {
  for (std::size_t from = 0; from <= address.size();) {
    const std::size_t end = std::min(address.find('/', from), address.size());
    list.push(address.substr(from, end - from));
    from = end + 1;
  }
}

void addToComponent(Value& components, std::string_view type, const Value::Member& field) {
  Value* const known = components.find(type);
  (known != nullptr ? *known : components.set(type, {})).editMembers().push_back(field);
}

/// Whether the keyed form has a place of its own for the field: `instance`, `removed` or other entities.
bool standsBesideComponents(const FieldSpec& field, const Value& value, bool inOverride) {
  if (field.syntax == Syntax::Nodes) return value.size() > 0;
  return field.isStructure() || (inOverride && field.merging == Merging::OverrideOnly);
}

class KeyedWriter {
 public:
  KeyedWriter(const IdentifyFile& identify, const MaterialVersion& materialVersion)
      : identify_(identify), materialVersion_(materialVersion) {}

  Result<Value> write(const Value& scene) {
    version_ = formatVersionOf(scene);
    collectKeys(scene["nodes"]);
    Value keyed = Value::Object{{"kind", "scene"}};
    for (const Value::Member& field : scene.members()) {
      const auto& [key, value] = field;
      if (key == "nodes") {
        addEntities(keyed.set("entities", {}).editMembers(), value, {});
      } else if (key == "kind" || key == "entities" || key == kKeyedExtras) {
        addToComponent(keyed, kKeyedExtras, field);
      } else {
        visitKeyedLinks(key, keyed.set(key, value), version_, toKeyed_);
      }
    }
    if (keyed.find("entities") == nullptr) keyed.set("entities", Value::Object{});
    if (!error_.diagnostics.empty()) return fail(std::move(error_));
    if (materialVersion_ && version_ > 1) {
      const int needed = std::max(versionNeededBy(scene, fileFieldTable()), neededByMaterials_);
      if (needed < version_) keyed.set("diorama", needed);
    }
    return keyed;
  }

 private:
  /// Turns a path into an identity, and an address into a list of segments.
  void keyLink(const Link& link, Value& value) {
    if (!link.file) {
      Value segments;
      appendSegments(segments, value.asString());
      if (segments.size() > 1 && keys_.contains(segments[0].asString())) value = std::move(segments);
    } else if (link.field == nullptr) {
      value = identity(value, *link.file);
    } else if (link.field->namesFile(value.asString())) {
      if (link.file == FileRole::Material && materialVersion_ && version_ > neededByMaterials_)
        neededByMaterials_ = std::max(neededByMaterials_, materialVersion_(value.asString()));
      value = Value::Object{{"$asset", identity(value, *link.file)}};
    }
  }

  Value identity(const Value& path, FileRole role) {
    Result<Value> found = identify_(path.asString(), role);
    if (found) return std::move(*found);
    for (Diagnostic& diagnostic : found.error().diagnostics) {
      if (said_.insert(diagnostic.text()).second) error_.diagnostics.push_back(std::move(diagnostic));
    }
    return {};
  }

  void collectKeys(const Value& nodes) {
    for (const auto& [key, node] : nodes.members()) {
      keys_.insert(key);
      for (const Value& former : node["was"].items()) keys_.insert(former.asString());
      collectKeysBelow(node);
    }
  }

  void collectKeysBelow(const Value& fields) {
    collectKeys(fields["children"]);
    for (const Value::Member& override : fields["overrides"].members()) collectKeysBelow(override.second);
  }

  Value componentsOf(const Value& fields, bool inOverride) {
    Value components = Value::Object{};
    for (const Value::Member& field : fields.members()) {
      const auto& [name, value] = field;
      const FieldSpec* const row = nodeFieldTable().find(name, version_);
      if (row == nullptr) {
        addToComponent(components, kKeyedNode, field);
      } else if (row->syntax == Syntax::Object) {
        components.set(row->keyed, value);
      } else if (row->syntax == Syntax::Components && value.size() > 0) {
        components.editMembers().insert(components.members().end(), value.members().begin(),
                                        value.members().end());
      } else if (!standsBesideComponents(*row, value, inOverride)) {
        addToComponent(components, row->keyed.empty() ? kKeyedNode : row->keyed, field);
      }
    }
    visitKeyedLinks(components, version_, toKeyed_);
    return components;
  }

  /// Adds the `overrides` of a node, or of another override, to `holder`.
  void addOverrides(Value& holder, const Value& fields) {
    if (fields.find("overrides") == nullptr) return;
    Value::Array list;
    for (const auto& [address, override] : fields["overrides"].members()) {
      Value& entry = list.emplace_back();
      appendSegments(entry.set("target", {}), address);
      if (const Value* const removed = override.find("removed")) entry.set("removed", *removed);
      entry.set("components", componentsOf(override, true));
      addOverrides(entry, override);
    }
    holder.set("overrides", std::move(list));
  }

  /// `parent` is the list of segments of the node or part above; null at the top.
  void addEntities(Value::Object& entities, const Value& nodes, const Value& parent) {
    for (const auto& [key, node] : nodes.members()) {
      Value entity;
      Value& components = entity.set("components", componentsOf(node, false));
      if (!parent.isNull())
        components.set("ChildOf", Value::Object{{"parent", parent.size() == 1 ? parent[0] : parent}});
      Value instance;
      for (const bool isModel : {false, true}) {
        const char* const field = isModel ? "model" : "prefab";
        const Value* const path = node.find(field);
        if (path == nullptr) continue;
        instance.set("source", identity(*path, isModel ? FileRole::Model : FileRole::Prefab));
        if (isModel != isModelName(path->asString())) instance.set("as", field);
      }
      addOverrides(instance, node);
      if (!instance.isNull()) entity.set("instance", std::move(instance));
      entities.emplace_back(key, std::move(entity));
      addEntitiesBelow(entities, node, Value::Array{Value(key)});
    }
  }

  void addEntitiesBelow(Value::Object& entities, const Value& fields, const Value& segments) {
    for (const auto& [address, override] : fields["overrides"].members()) {
      Value part = segments;
      appendSegments(part, address);
      addEntitiesBelow(entities, override, part);
    }
    addEntities(entities, fields["children"], segments);
  }

  const IdentifyFile& identify_;
  const MaterialVersion& materialVersion_;
  const LinkVisitor toKeyed_ = [this](const Link& link, Value& value) { keyLink(link, value); };
  int version_ = 1;
  int neededByMaterials_ = 1;
  std::unordered_set<std::string_view> keys_;
  Error error_;
  std::unordered_set<std::string> said_;
};

}  // namespace

Result<Value> toKeyed(const Value& scene, const IdentifyFile& identify,
                      const MaterialVersion& materialVersion) {
  return KeyedWriter(identify, materialVersion).write(scene);
}

}  // namespace diorama
