#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "core/text.hpp"
#include "document/document.hpp"
#include "document/keyed/keyed_parts.hpp"
#include "document/read/node_reader.hpp"

namespace diorama {
namespace {

/// An address in either of its forms, as a scene writes it; nothing when it is neither.
std::optional<std::string> joinedAddress(const Value& address) {
  if (address.isString()) return address.asString();
  if (address.items().empty() || !std::ranges::all_of(address.items(), &Value::isString)) return std::nullopt;
  std::string text;
  for (const Value& segment : address.items()) text += "/" + segment.asString();
  return text.substr(1);
}

bool looksLikeGuid(std::string_view text) { return text.size() == 36 && std::ranges::count(text, '-') == 4; }

Value& memberMade(Value& object, std::string_view key) {
  Value* const member = object.find(key);
  return member != nullptr ? *member : object.set(key, Value::Object{});
}

/// The override in a map of them that has this address, perhaps inside another; null when there is none.
Value* findOverride(Value* overrides, std::string_view address) {
  if (overrides == nullptr || !overrides->isObject()) return nullptr;
  if (Value* const exact = overrides->find(address)) return exact;
  for (auto& [start, inner] : overrides->editMembers()) {
    if (!address.starts_with(start + "/")) continue;
    if (Value* const nested = findOverride(inner.find("overrides"), address.substr(start.size() + 1)))
      return nested;
  }
  return nullptr;
}

Value& overrideMade(Value& overrides, std::string_view address) {
  Value* const known = findOverride(&overrides, address);
  return known != nullptr ? *known : memberMade(overrides, address);
}

class KeyedReader {
 public:
  KeyedReader(const NameFile& name, std::string_view file) : name_(name), file_(file) {}

  Result<Value> read(const Value& keyed) {
    if (!keyed["entities"].isObject() ||
        (keyed.find("kind") != nullptr && keyed["kind"].asString() != "scene")) {
      return fail("bad-value", R"(a keyed asset needs "kind": "scene" and an object of "entities")",
                  {std::string(file_)});
    }
    version_ = formatVersionOf(keyed);
    const Value* const sets = version_ > 1 ? keyed.find(kKeyedVariants) : nullptr;
    if (sets != nullptr) readVariants(*sets);
    Value nodes = nodesFrom(keyed["entities"].members());
    Value scene = Value::Object{};
    for (const auto& [key, value] : keyed.members()) {
      if (key == "entities") {
        if (root_) scene.editMembers().emplace_back("root", std::move(*root_));
        scene.editMembers().emplace_back("nodes", std::exchange(nodes, {}));
      } else if (&value == sets) {
        scene.editMembers().emplace_back("variants", std::move(variants_));
      } else if (key == kKeyedExtras) {
        for (const Value::Member& extra : value.members()) scene.editMembers().push_back(extra);
      } else if (key != "kind") {
        visitKeyedLinks(key, scene.editMembers().emplace_back(key, value).second, version_, toWritten_);
      }
    }
    if (!error_.diagnostics.empty()) return fail(std::move(error_));
    return scene;
  }

 private:
  struct Entity {
    const Value::Member* member = nullptr;
    /// The address of the parent's part that holds it; "" for the parent itself.
    std::string part;
    /// For a node that a choice adds: that choice's overrides, among which `part` is the address.
    Value* choice = nullptr;
    std::vector<Entity*> children;
    bool built = false;
  };

  void complain(std::string_view message, std::string_view code = "bad-value") {
    error_.diagnostics.push_back({Severity::Error,
                                  std::string(code),
                                  {std::string(file_)},
                                  fmt::format("{} {}: {}", subject_, quote(entity_), message)});
  }

  NamedFile named(const Value& identity, FileRole role) {
    Result<NamedFile> found = name_(identity, role);
    if (found) return std::move(*found);
    for (Diagnostic& diagnostic : found.error().diagnostics)
      error_.diagnostics.push_back(std::move(diagnostic));
    return {};
  }

  /// Turns an identity into a path, and a list of segments into an address.
  void writeLink(const Link& link, Value& value) {
    if (!link.file) {
      if (std::optional<std::string> text = joinedAddress(value)) value = std::move(*text);
      return;
    }
    const bool mayBeFactory = link.field != nullptr && link.field->syntax == Syntax::Factory;
    if (mayBeFactory && value.isString() && !looksLikeGuid(value.asString())) return;
    value = named(link.field != nullptr && value.isObject() ? value["$asset"] : value, *link.file).path;
  }

  Value nodesFrom(const Value::Object& members) {
    std::unordered_map<std::string_view, Entity> entities(members.size());
    for (const Value::Member& member : members) entities[member.first].member = &member;
    Entity top;
    for (const auto& [key, value] : members) {
      entity_ = key;
      Entity* const parent = parentOf(entities[key], entities);
      (parent != nullptr ? *parent : top).children.push_back(&entities[key]);
    }
    Value::Object nodes;
    for (Entity* entity : top.children) {
      Value node = build(*entity, 1);
      const std::string& key = entity->member->first;
      if (entity->choice != nullptr) {
        memberMade(overrideMade(*entity->choice, entity->part), "children")
            .editMembers()
            .emplace_back(key, std::move(node));
      } else if (key == kRootKey && version_ > 1) {
        root_ = std::move(node);
      } else {
        nodes.emplace_back(key, std::move(node));
      }
    }
    for (const Value::Member& member : members) {
      entity_ = member.first;
      if (!entities[entity_].built && error_.diagnostics.empty())
        complain("its parents lead round in a loop; take out one ChildOf");
    }
    return nodes;
  }

  Entity* parentOf(Entity& entity, std::unordered_map<std::string_view, Entity>& entities) {
    const Value* const link = entity.member->second["components"].find("ChildOf");
    if (link == nullptr) return nullptr;
    const std::string address = joinedAddress((*link)["parent"]).value_or("");
    if (const Value* const choice = version_ > 1 ? link->find("choice") : nullptr) {
      Value* const set = variants_.find((*choice)[0].asString());
      entity.choice = set != nullptr ? set->find((*choice)[1].asString()) : nullptr;
      entity.part = address;
      if (entity.choice == nullptr)
        complain(fmt::format(R"(its "choice" is {}; give a set and one of its choices in {})", choice->text(),
                             quote(kKeyedVariants)));
      return nullptr;
    }
    // The root's children are the top-level nodes.
    if (version_ > 1 && address == kRootKey) return nullptr;
    // Segments before the instance only help the reader.
    for (std::string_view rest = address;;) {
      const std::size_t slash = rest.find('/');
      const auto found = entities.find(rest.substr(0, slash));
      if (found == entities.end()) break;
      if (slash == std::string_view::npos) return &found->second;
      rest.remove_prefix(slash + 1);
      if (found->second.member->second.find("instance") == nullptr) continue;
      entity.part = rest;
      return &found->second;
    }
    complain(
        fmt::format("its ChildOf is {}, which names no entity; give it a parent that exists", link->text()));
    return nullptr;
  }

  Value build(Entity& entity, int depth) {
    const auto& [key, value] = *entity.member;
    entity_ = key;
    entity.built = true;
    Value node = Value::Object{};
    if (depth > kMaxNodeDepth) {
      complain(fmt::format("it is nested more than {} deep; move some entities into a prefab", kMaxNodeDepth),
               "limit");
      return node;
    }
    const Value& instance = value["instance"];
    if (!value.isObject() || !(instance.isObject() || instance.isNull()))
      complain(R"(it and its "instance" must be objects)");
    addSource(node, instance);
    addFields(node, value, {"instance"});
    addOverrides(node, instance);
    for (Entity* child : entity.children) {
      Value& holder = child->part.empty() ? node : overrideMade(memberMade(node, "overrides"), child->part);
      memberMade(holder, "children")
          .editMembers()
          .emplace_back(child->member->first, build(*child, depth + 1));
    }
    return node;
  }

  /// From an entity's `instance`, or from an override that swaps a file or gives arguments.
  void addSource(Value& fields, const Value& holder) {
    if (const Value* const source = holder.find("source")) {
      const Value* const as = holder.find("as");
      if (as != nullptr && *as != "model" && *as != "prefab") complain(R"("as" must be "model" or "prefab")");
      const bool computed = version_ > 1 && isComputed(*fieldOfSource(Source::Prefab), *source);
      const NamedFile file = computed ? NamedFile{} : named(*source, FileRole::Prefab);
      fields.set((as != nullptr ? *as == "model" : file.role == FileRole::Model) ? "model" : "prefab",
                 computed ? *source : Value(file.path));
    }
    addField(fields, holder, "args");
  }

  void addField(Value& fields, const Value& holder, std::string_view name) {
    const FieldSpec* const row = nodeFieldTable().find(name, version_);
    if (const Value* const value = row != nullptr ? holder.find(name) : nullptr)
      visitLinks(fields.set(name, *value), *row, version_, toWritten_);
  }

  /// From an entity or an override. Its members but `components` and the `handled` ones become fields.
  void addFields(Value& fields, const Value& holder, std::initializer_list<std::string_view> handled) {
    for (const Value::Member& member : holder.members()) {
      if (member.first != "components" && std::ranges::count(handled, member.first) == 0)
        fields.editMembers().push_back(member);
    }
    Value components = holder["components"];
    if (!components.isObject() && !components.isNull()) complain(R"("components" must be an object)");
    visitKeyedLinks(components, version_, toWritten_);
    for (Value::Member& component : components.editMembers()) {
      const std::string& type = component.first;
      if (type == "ChildOf") continue;
      if (const FieldSpec* const whole = fieldOfKeyedComponent(type)) {
        fields.editMembers().emplace_back(whole->name.key, std::move(component.second));
      } else if (isBuiltInComponent(type)) {
        if (!component.second.isObject()) complain(fmt::format("{} must be an object", quote(type)));
        for (Value::Member& field : component.second.editMembers())
          fields.editMembers().push_back(std::move(field));
      } else {
        memberMade(fields, "components").editMembers().push_back(std::move(component));
      }
    }
  }

  Value overridesFrom(const Value& list) {
    if (!list.isArray()) complain(R"("overrides" must be an array)");
    Value::Object overrides;
    for (const Value& entry : list.items()) {
      const std::optional<std::string> address = joinedAddress(entry["target"]);
      if (!address) complain(R"(each override needs a "target", such as ["arm"])");
      Value& override = overrides.emplace_back(address.value_or(""), Value::Object{}).second;
      if (version_ > 1) {
        addSource(override, entry);
        addField(override, entry, "parent");
        addFields(override, entry, {"target", "overrides", "source", "as", "args", "parent"});
      } else {
        addFields(override, entry, {"target", "overrides"});
      }
      addOverrides(override, entry);
    }
    return overrides;
  }

  void addOverrides(Value& fields, const Value& holder) {
    if (const Value* const list = holder.find("overrides"))
      fields.editMembers().emplace_back("overrides", overridesFrom(*list));
  }

  void readVariants(const Value& sets) {
    subject_ = "variant set";
    // Anything but an object is left for the scene's parser to refuse.
    variants_ = sets;
    for (const auto& [set, choices] : sets.members()) {
      entity_ = set;
      for (const auto& [choice, keyedChoice] : choices.members()) {
        if (!keyedChoice.isObject()) complain(R"(each choice must be an object with "overrides")");
        const Value* const list = keyedChoice.find("overrides");
        Value block = list != nullptr ? overridesFrom(*list) : Value::Object{};
        if (const Value* const was = keyedChoice.find("was"))
          block.editMembers().emplace(block.editMembers().begin(), kFormerChoicesKey, *was);
        variants_.find(set)->set(choice, std::move(block));
      }
    }
    subject_ = "entity";
  }

  const NameFile& name_;
  std::string_view file_;
  const LinkVisitor toWritten_ = [this](const Link& link, Value& value) { writeLink(link, value); };
  int version_ = 1;
  Value variants_;
  std::optional<Value> root_;
  /// What is being read, and its name.
  std::string_view subject_ = "entity";
  std::string_view entity_;
  Error error_;
};

}  // namespace

Result<Value> fromKeyed(const Value& keyed, const NameFile& name, std::string_view file) {
  return KeyedReader(name, file).read(keyed);
}

}  // namespace diorama
