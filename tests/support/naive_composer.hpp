/// The format's rules in their plainest form, as the tests' reference: every instance is a full copy of a
/// tree of values. It reads canonical addresses only, and knows no models, former names or shadowed keys.
#pragma once

#include <algorithm>
#include <cctype>
#include <diorama/value.hpp>
#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace diorama::test {

/// The value of an `$expr` of the form "NAME + 1" or "NAME / 2", as Lua gives it.
inline Value simpleExpression(const std::string& source, const Value& names) {
  const double number = names[source.substr(0, source.find(' '))].asNumber();
  return source.ends_with("+ 1") ? number + 1 : number / 2;
}

class NaiveWorld {
 public:
  struct Row {
    std::string address;
    std::string parent;
    Affine matrix;
    bool visible = true;
    bool castShadows = true;
    bool hasMesh = false;
    Value material;
    Value components;
    Value tags;
    /// The value of each parameter of an instance, or of the scene for `__root`.
    Value args;
  };

  /// `files` holds each file's whole text, by the path that the others write.
  NaiveWorld(const std::map<std::string, Value>& files, const std::string& main, const Value& args = {})
      : files_(files) {
    top_.address = "__root";
    const bool hasRoot = instantiate(top_, main, args, "", {});
    if (!hasRoot) top_.address = "";
    move();
    for (std::size_t count = 0; count != absent_.size() + 1;) {
      count = absent_.size() + 1;
      findAbsent(top_, false);
    }
    hasRoot ? list(top_, {}) : listChildren(top_, {});
    for (Row& row : rows_) {
      row.components = withoutDeadReferences(row.components);
      row.args = withoutDeadReferences(row.args);
    }
  }

  /// Depth first. Moved nodes may stand in another order among their siblings than a World gives them.
  const std::vector<Row>& rows() const { return rows_; }
  bool hasMoves() const { return hasMoves_; }
  /// Whether a move is one that the format leaves open: of an instance of the scene's own under one of its
  /// parts, or of or under a node that is written but has no place.
  bool isUndecided() const { return isUndecided_; }

 private:
  struct Node {
    std::string address;
    Value fields = Value::Object{};
    Value args = Value::Object{};
    Node* parent = nullptr;
    std::vector<Node*> children;
  };

  struct Scope;
  /// An override, with its address from the top of the world.
  struct Patch {
    std::string address;
    const Value* fields = nullptr;
    const Scope* scope = nullptr;
  };
  /// One file of one instance.
  struct Scope {
    /// Stands before its addresses, and is the address of the instance and a slash.
    std::string prefix;
    Value args;
    /// Those that reach its nodes from outside their definitions, weakest first.
    std::vector<Patch> patches;

    std::string absolute(const std::string& address) const {
      return address == "__root" && !prefix.empty() ? prefix.substr(0, prefix.size() - 1) : prefix + address;
    }
  };

  /// With whole addresses, and with no `$param` or `$expr`.
  static Value computed(Value value, const Scope& scope) {
    if (const Value* address = value.find("$ref"))
      return Value::Object{{"$ref", scope.absolute(address->asString())}};
    if (const Value* name = value.find("$param")) return scope.args[name->asString()];
    if (const Value* source = value.find("$expr")) return simpleExpression(source->asString(), scope.args);
    if (value.isArray()) {
      for (Value& item : value.editItems()) item = computed(item, scope);
    } else if (value.isObject()) {
      value.erase("children");
      value.erase("overrides");
      for (Value::Member& member : value.editMembers()) member.second = computed(member.second, scope);
    }
    return value;
  }

  static void merge(Value& base, const Value& patch, int depth = 0) {
    if (!patch.isObject() || patch.find("$ref") != nullptr) {
      base = patch;
      return;
    }
    if (!base.isObject() || base.find("$ref") != nullptr) base = Value::Object{};
    for (const auto& [key, value] : patch.members()) {
      if (key == "rotation" || key == "eulerAngles")
        base.erase(key == "rotation" ? "eulerAngles" : "rotation");
      if (base.find(key) == nullptr) base.set(key, Value());
      merge(*base.find(key), value, depth + 1);
      const bool isComponent = depth == 1 && std::isupper(key[0]) != 0;
      if (value.isNull() && isComponent) base.erase(key);
    }
  }

  /// The parameters of a file and its bases, nearest first, with the values that they get from `given`.
  static Value argumentsOf(const std::vector<const Value*>& chain, const Value& given,
                           const std::string& prefix) {
    Scope scope{prefix, Value::Object{}, {}};
    Value declared;
    Value computedDefaults;
    const auto fits = [&](const std::string& name, const Value& value) {
      const Value& rules = declared[name];
      if (rules.find("choices") != nullptr) return std::ranges::count(rules["choices"].items(), value) > 0;
      return !rules.isNull() && (rules.find("max") == nullptr || value.asNumber() <= rules["max"].asNumber());
    };
    std::for_each(chain.rbegin(), chain.rend(), [&](const Value* file) {
      for (const auto& [name, declaration] : (*file)["params"].members()) {
        declared.set(name, declaration);
        scope.args.set(name, computed(declaration["default"], scope));
        computedDefaults.erase(name);
      }
      for (const auto& [name, choices] : (*file)["variants"].members()) {
        if (declared[name].isNull()) scope.args.set(name, choices.members().at(0).first);
        Value known = declared[name]["choices"];
        for (const Value::Member& choice : choices.members()) known.push(choice.first);
        declared.set(name, Value::Object{{"choices", known}});
      }
      for (const auto& [name, value] : (*file)["root"]["args"].members()) {
        const bool isComputed = value.find("$param") != nullptr || value.find("$expr") != nullptr;
        if (isComputed && !declared[name].isNull()) computedDefaults.set(name, value);
        if (isComputed || !fits(name, value)) continue;
        scope.args.set(name, computed(value, scope));
        computedDefaults.erase(name);
      }
    });
    for (const auto& [name, value] : given.members()) {
      if (!fits(name, value)) continue;
      scope.args.set(name, value);
      computedDefaults.erase(name);
    }
    for (const auto& [name, value] : computedDefaults.members()) {
      if (fits(name, computed(value, scope))) scope.args.set(name, computed(value, scope));
    }
    return scope.args;
  }

  static std::vector<const Value*> chosenBlocks(const Value& file, const Value& args) {
    std::vector<const Value*> blocks;
    for (const auto& [name, choices] : file["variants"].members()) {
      if (const Value* block = choices.find(args[name].asString())) blocks.push_back(block);
    }
    return blocks;
  }

  static void appendPatches(std::vector<Patch>& patches, const Value& overrides, const std::string& prefix,
                            const Scope& scope) {
    for (const auto& [address, fields] : overrides.members()) {
      if (address != "__root") patches.push_back({prefix + address, &fields, &scope});
    }
  }

  /// Makes the node the root of a file, and gives it the file's nodes. Returns whether the file has a root.
  bool instantiate(Node& node, const std::string& path, const Value& given, const std::string& prefix,
                   std::vector<Patch> outer) {
    std::vector<const Value*> chain{&files_.at(path)};
    while ((*chain.back())["root"].find("prefab") != nullptr) {
      Scope scope{prefix, argumentsOf(chain, given, prefix), {}};
      Value base = (*chain.back())["root"]["prefab"];
      for (const Value* block : chosenBlocks(*chain.back(), scope.args)) {
        if (const Value* swapped = (*block)["__root"].find("prefab")) base = *swapped;
      }
      chain.push_back(&files_.at(computed(base, scope).asString()));
    }
    node.args = argumentsOf(chain, given, prefix);

    std::vector<Scope*> levels;
    for (const Value* file : chain) {
      Scope& scope = *levels.emplace_back(&scopes_.emplace_back(Scope{prefix, node.args, {}}));
      for (const Value* block : chosenBlocks(*file, node.args))
        appendPatches(scope.patches, *block, prefix, scope);
      scope.patches.insert(scope.patches.end(), outer.begin(), outer.end());
      outer.clear();
      appendPatches(outer, (*file)["root"]["overrides"], prefix, scope);
      outer.insert(outer.end(), scope.patches.begin(), scope.patches.end());
    }
    bool hasRoot = false;
    for (std::size_t level = chain.size(); level-- > 0;) {
      const Value& file = *chain[level];
      std::vector<const Value*> roots{file.find("root")};
      for (const Value* block : chosenBlocks(file, node.args)) roots.push_back(block->find("__root"));
      addNodes(node, file["nodes"], *levels[level]);
      for (const Value* root : roots) {
        if (root == nullptr) continue;
        hasRoot = true;
        merge(node.fields, computed(*root, *levels[level]));
        addNodes(node, (*root)["children"], *levels[level]);
      }
    }
    for (const char* key : {"prefab", "args", "removed", "parent"}) node.fields.erase(key);
    return hasRoot;
  }

  void addNodes(Node& parent, const Value& nodes, const Scope& scope) {
    for (const auto& [key, definition] : nodes.members()) {
      Node& node = *parent.children.emplace_back(&nodes_.emplace_back());
      node.parent = &parent;
      node.address = scope.prefix + key;
      std::vector<Patch> layers{{node.address, &definition, &scope}};
      std::ranges::copy_if(scope.patches, std::back_inserter(layers),
                           [&](const Patch& patch) { return patch.address == node.address; });
      if (definition.find("prefab") != nullptr) {
        Value merged;
        for (const Patch& layer : layers) merge(merged, computed(*layer.fields, *layer.scope));
        std::vector<Patch> inner;
        appendPatches(inner, definition["overrides"], node.address + "/", scope);
        inner.insert(inner.end(), scope.patches.begin(), scope.patches.end());
        instantiate(node, merged["prefab"].asString(), merged["args"], node.address + "/", std::move(inner));
      }
      for (const Patch& layer : layers) {
        Value fields = computed(*layer.fields, *layer.scope);
        if (&layer != layers.data() || definition.find("prefab") != nullptr) fields.erase("mesh");
        merge(node.fields, fields);
        if (fields.find("parent") != nullptr) moves_[&node].push_back(layer);
        addNodes(node, (*layer.fields)["children"], *layer.scope);
      }
    }
  }

  Node* find(const std::string& address) {
    if (address == "__root") return &top_;
    const auto found = std::ranges::find(nodes_, address, &Node::address);
    return found != nodes_.end() ? &*found : nullptr;
  }

  static std::string firstKey(const std::string& address) { return address.substr(0, address.find('/')); }

  /// An inner instance's moves come first. Those of one instance count together, and those in a loop not at
  /// all.
  void move() {
    std::map<std::string, std::map<Node*, Node*>, std::greater<>> byInstance;
    for (const auto& [node, layers] : moves_) {
      for (const Patch& layer : layers) {
        const std::string address = computed(*layer.fields, *layer.scope)["parent"].asString();
        Node* target = find(layer.scope->absolute(address));
        isUndecided_ =
            isUndecided_ || (!find(layer.scope->absolute(firstKey(address))) && isWritten(address));

        byInstance[layer.scope->prefix].erase(node);
        if (target != nullptr) byInstance[layer.scope->prefix][node] = target;
      }
    }
    for (const Scope& scope : scopes_) {
      for (const Patch& patch : scope.patches) {
        const std::string key = patch.address.substr(patch.address.rfind('/') + 1);
        isUndecided_ =
            isUndecided_ || (patch.fields->find("parent") && !find(patch.address) && isWritten(key));
      }
    }
    for (auto& [prefix, moves] : byInstance) {
      while (dropOneLoop(moves)) {
      }
      for (const auto& [node, target] : moves) {
        std::erase(node->parent->children, node);
        target->children.push_back(node);
        node->parent = target;
        hasMoves_ = true;
      }
    }
    for (const Node& node : nodes_) {
      for (const Node* above = node.parent; above != nullptr; above = above->parent)
        isUndecided_ = isUndecided_ || (firstKey(above->address) == node.address);
    }
  }

  bool isWritten(const std::string& address) const {
    return std::ranges::any_of(files_, [&](const auto& file) {
      return file.second.text().find('"' + firstKey(address) + "\": {") != std::string::npos;
    });
  }

  static bool dropOneLoop(std::map<Node*, Node*>& moves) {
    for (const auto& move : moves) {
      std::vector<Node*> path;
      Node* at = move.first;
      for (; at != nullptr && std::ranges::count(path, at) == 0;
           at = moves.contains(at) ? moves[at] : at->parent)
        path.push_back(at);
      if (at == nullptr) continue;
      std::for_each(std::ranges::find(path, at), path.end(), [&](Node* step) { moves.erase(step); });
      return true;
    }
    return false;
  }

  /// A node goes with its parent, and with the instance of the scene's own that it is a part of.
  void findAbsent(const Node& node, bool underAbsent) {
    const bool absent =
        underAbsent || node.fields["removed"].asBool() || absent_.contains(firstKey(node.address));
    if (absent) absent_.insert(node.address);
    for (const Node* child : node.children) findAbsent(*child, absent);
  }

  void list(const Node& node, const Row& above) {
    if (absent_.contains(node.address)) return;
    const Value& fields = node.fields;
    const Quat rotation =
        fields["rotation"].asQuat().value_or(fromEuler(fields["eulerAngles"].asVec3().value_or(Vec3(0))));
    const Transform local{fields["position"].asVec3().value_or(Vec3(0)), rotation,
                          fields["scale"].asVec3().value_or(Vec3(1))};
    const Row row{node.address,
                  above.address,
                  above.matrix * toAffine(local),
                  above.visible && fields["visible"].asBool(true),
                  fields["castShadows"].asBool(above.castShadows),
                  fields.find("mesh") != nullptr,
                  fields["material"],
                  fields["components"],
                  fields["tags"],
                  node.args};
    rows_.push_back(row);
    listChildren(node, row);
  }

  void listChildren(const Node& node, const Row& row) {
    for (const Node* child : node.children) list(*child, row);
  }

  Value withoutDeadReferences(Value value) const {
    if (const Value* address = value.find("$ref")) {
      return std::ranges::count(rows_, address->asString(), &Row::address) > 0 ? value : Value();
    }
    if (!value.isObject()) return value;
    for (auto& member : value.editMembers()) member.second = withoutDeadReferences(member.second);
    return value;
  }

  const std::map<std::string, Value>& files_;
  Node top_;
  std::list<Node> nodes_;
  std::list<Scope> scopes_;
  std::map<Node*, std::vector<Patch>> moves_;
  std::set<std::string> absent_;
  std::vector<Row> rows_;
  bool hasMoves_ = false;
  bool isUndecided_ = false;
};

}  // namespace diorama::test
