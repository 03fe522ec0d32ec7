#include <algorithm>
#include <iterator>
#include <unordered_set>

#include "core/paths.hpp"
#include "document/document.hpp"
#include "document/format/field_path.hpp"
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

/// Whether the keyed form has a place of its own for the field: in `instance`, in an override, or as other
/// entities.
bool standsBesideComponents(const FieldSpec& field, const Value& value, bool inOverride) {
  if (field.syntax == Syntax::Nodes) return value.size() > 0;
  return field.isStructure() || field.syntax == Syntax::Arguments ||
         (inOverride && field.merging == Merging::OverrideOnly);
}

Value::Object& entitiesIn(Value& keyed) {
  Value* const known = keyed.find("entities");
  return (known != nullptr ? *known : keyed.set("entities", Value::Object{})).editMembers();
}

/// A key, or the list of segments if there are more.
Value keyOrSegments(const Value& segments) { return segments.size() == 1 ? segments[0] : segments; }

class KeyedWriter {
 public:
  KeyedWriter(const IdentifyFile& identify, const MaterialVersion& materialVersion)
      : identify_(identify), materialVersion_(materialVersion) {}

  Result<Value> write(const Value& scene) {
    version_ = formatVersionOf(scene);
    collectKeys(scene["nodes"]);
    const bool isNew = version_ > 1;
    if (isNew) collectKeysBelow(scene["root"]);
    for (const WrittenOverride& override :
         isNew ? writtenChoiceOverrides(scene) : std::vector<WrittenOverride>())
      collectKeys((*override.fields)["children"]);
    Value keyed = Value::Object{{"kind", "scene"}};
    for (const Value::Member& field : scene.members()) {
      const auto& [key, value] = field;
      if (key == "nodes") {
        addEntities(entitiesIn(keyed), value, {});
      } else if (isNew && key == "root") {
        addEntity(entitiesIn(keyed), std::string(kRootKey), value, {});
      } else if (isNew && key == "variants") {
        addVariants(keyed, value);
      } else if (key == "kind" || key == "entities" || key == kKeyedExtras ||
                 (isNew && key == kKeyedVariants)) {
        addToComponent(keyed, kKeyedExtras, field);
      } else {
        visitKeyedLinks(key, keyed.set(key, value), version_, toKeyed_);
      }
    }
    entitiesIn(keyed);
    if (!error_.diagnostics.empty()) return fail(std::move(error_));
    // The version also decides which hooks its scripts have.
    if (materialVersion_ && version_ > 1 && scene["scripts"].size() == 0) {
      const int needed = std::max(versionNeededBy(scene, fileFieldTable()), neededByLinks_);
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
      if (std::ranges::count(segments.items(), Value(kRootKey)) > 0)
        neededByLinks_ = std::max(neededByLinks_, 2);
      if (segments.size() > 1 && keys_.contains(segments[0].asString())) value = std::move(segments);
    } else if (link.field == nullptr) {
      value = identity(value, *link.file);
    } else if (link.field->namesFile(value.asString())) {
      if (link.file == FileRole::Material && materialVersion_ && version_ > neededByLinks_)
        neededByLinks_ = std::max(neededByLinks_, materialVersion_(value.asString()));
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

  /// Adds the `prefab` or `model` and the `args` of a node or an override to `holder`.
  void addSource(Value& holder, const Value& fields) {
    for (const bool isModel : {false, true}) {
      const char* const field = isModel ? "model" : "prefab";
      const Value* const path = fields.find(field);
      if (path == nullptr) continue;
      const bool computed = !path->isString();
      holder.set("source", computed ? *path : identity(*path, isModel ? FileRole::Model : FileRole::Prefab));
      if (computed || isModel != isModelName(path->asString())) holder.set("as", field);
    }
    addField(holder, fields, "args");
  }

  void addField(Value& holder, const Value& fields, std::string_view name) {
    const FieldSpec* const row = nodeFieldTable().find(name, version_);
    if (const Value* const value = row != nullptr ? fields.find(name) : nullptr)
      visitLinks(holder.set(name, *value), *row, version_, toKeyed_);
  }

  Value keyedOverride(const std::string& address, const Value& override) {
    Value entry;
    appendSegments(entry.set("target", {}), address);
    addField(entry, override, "removed");
    addField(entry, override, "parent");
    addSource(entry, override);
    entry.set("components", componentsOf(override, true));
    addOverrides(entry, override);
    return entry;
  }

  /// Adds the `overrides` of a node, or of another override, to `holder`.
  void addOverrides(Value& holder, const Value& fields) {
    if (fields.find("overrides") == nullptr) return;
    Value::Array list;
    for (const auto& [address, override] : fields["overrides"].members())
      list.push_back(keyedOverride(address, override));
    holder.set("overrides", std::move(list));
  }

  void addVariants(Value& keyed, const Value& variants) {
    Value sets = Value::Object{};
    Value::Object added;
    for (const auto& [set, choices] : variants.members()) {
      Value& keyedChoices = sets.editMembers().emplace_back(set, Value::Object{}).second;
      for (const auto& [choice, block] : choices.members()) {
        Value& keyedChoice = keyedChoices.editMembers().emplace_back(choice, Value::Object{}).second;
        Value::Array list;
        for (const auto& [address, override] : block.members()) {
          if (address == kFormerChoicesKey) {
            keyedChoice.set("was", override);
            continue;
          }
          list.push_back(keyedOverride(address, override));
          Value segments;
          appendSegments(segments, address);
          addEntitiesBelow(added, override, segments, Value::Array{Value(set), Value(choice)});
        }
        keyedChoice.set("overrides", std::move(list));
      }
    }
    keyed.set(kKeyedVariants, std::move(sets));
    std::ranges::move(added, std::back_inserter(entitiesIn(keyed)));
  }

  /// `childOf` is their ChildOf component; null at the top.
  void addEntities(Value::Object& entities, const Value& nodes, const Value& childOf) {
    for (const auto& [key, node] : nodes.members()) addEntity(entities, key, node, childOf);
  }

  void addEntity(Value::Object& entities, const std::string& key, const Value& node, const Value& childOf) {
    Value entity;
    Value& components = entity.set("components", componentsOf(node, false));
    if (!childOf.isNull()) components.set("ChildOf", childOf);
    Value instance;
    addSource(instance, node);
    addOverrides(instance, node);
    if (!instance.isNull()) entity.set("instance", std::move(instance));
    entities.emplace_back(key, std::move(entity));
    addEntitiesBelow(entities, node, Value::Array{Value(key)}, {});
  }

  /// `choice` is the set and the choice that hold `fields`, or null.
  void addEntitiesBelow(Value::Object& entities, const Value& fields, const Value& segments,
                        const Value& choice) {
    for (const auto& [address, override] : fields["overrides"].members()) {
      Value part = segments;
      appendSegments(part, address);
      addEntitiesBelow(entities, override, part, choice);
    }
    if (fields["children"].size() == 0) return;
    Value childOf = Value::Object{{"parent", keyOrSegments(segments)}};
    if (!choice.isNull()) childOf.set("choice", choice);
    addEntities(entities, fields["children"], childOf);
  }

  const IdentifyFile& identify_;
  const MaterialVersion& materialVersion_;
  const LinkVisitor toKeyed_ = [this](const Link& link, Value& value) { keyLink(link, value); };
  int version_ = 1;
  /// The version that material files and references to a root need.
  int neededByLinks_ = 1;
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
