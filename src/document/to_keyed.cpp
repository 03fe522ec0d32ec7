#include <algorithm>
#include <unordered_set>

#include "core/paths.hpp"
#include "document/keyed_parts.hpp"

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

class KeyedWriter {
 public:
  explicit KeyedWriter(const IdentifyFile& identify) : identify_(identify) {
    links_.field = [this](Value& path, FileRole role, bool mayBeFactory) {
      if (!mayBeFactory || hasExtension(path.asString(), ".lua"))
        path = Value::Object{{"$asset", identity(path, role)}};
    };
    links_.asset = [this](Value& path) { path = identity(path, FileRole::Asset); };
    links_.reference = [this](Value& address) {
      Value segments;
      appendSegments(segments, address.asString());
      if (segments.size() > 1 && keys_.contains(segments[0].asString())) address = std::move(segments);
    };
  }

  Result<Value> write(const Value& scene) {
    collectKeys(scene["nodes"]);
    Value keyed = Value::Object{{"kind", "scene"}};
    for (const Value::Member& field : scene.members()) {
      const auto& [key, value] = field;
      if (key == "nodes") {
        addEntities(keyed.set("entities", {}).editMembers(), value, {});
      } else if (key == "kind" || key == "entities" || key == kKeyedExtras) {
        addToComponent(keyed, kKeyedExtras, field);
      } else {
        links_.topLevel(key, keyed.set(key, value));
      }
    }
    if (keyed.find("entities") == nullptr) keyed.set("entities", Value::Object{});
    if (!error_.diagnostics.empty()) return fail(std::move(error_));
    return keyed;
  }

 private:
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
      const auto* const whole =
          std::ranges::find_if(kWholeComponents, [&](const auto& pair) { return pair.first == field.first; });
      if (whole != kWholeComponents.end()) {
        components.set(whole->second, value);
      } else if (name == "position" || name == "eulerAngles" || name == "rotation" || name == "scale") {
        addToComponent(components, "Transform", field);
      } else if ((name == "components" || name == "children") && value.size() > 0) {
        if (name == "components")
          components.editMembers().insert(components.members().end(), value.members().begin(),
                                          value.members().end());
      } else if (name != "prefab" && name != "model" && name != "overrides" &&
                 !(inOverride && name == "removed")) {
        addToComponent(components, "Node", field);
      }
    }
    links_.components(components);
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
  LinkVisitor links_;
  std::unordered_set<std::string_view> keys_;
  Error error_;
  std::unordered_set<std::string> said_;
};

}  // namespace

Result<Value> toKeyed(const Value& scene, const IdentifyFile& identify) {
  return KeyedWriter(identify).write(scene);
}

}  // namespace diorama
