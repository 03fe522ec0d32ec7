/// The format's rules in their plainest form, as the tests' reference: every instance is a full copy of a
/// tree of values. It reads canonical addresses only, and knows no models.
#pragma once

#include <diorama/value.hpp>
#include <list>
#include <map>

namespace diorama::test {

class NaiveWorld {
 public:
  struct Row {
    std::string address;
    std::string parent;
    Affine matrix;
    bool visible = true;
    bool castShadows = true;
    Value material;
    Value components;
  };

  /// `files` holds each file's `nodes`.
  NaiveWorld(const std::map<std::string, Value>& files, const std::string& main) : files_(files) {
    addNodes(root_, files.at(main), "");
    list(root_, {});
    for (Row& row : rows_) row.components = withoutDeadReferences(row.components);
  }

  const std::vector<Row>& rows() const { return rows_; }

 private:
  struct Node {
    std::string address;
    Value fields = Value::Object{};
    std::list<Node> children;
  };

  static void merge(Value& base, const Value& patch, const std::string& scope) {
    if (const Value* address = patch.find("$ref")) {
      base = Value::Object{{"$ref", scope + address->asString()}};
    } else if (!patch.isObject()) {
      base = patch;
    } else {
      if (!base.isObject() || base.find("$ref") != nullptr) base = Value::Object{};
      for (const auto& [key, value] : patch.members()) {
        if (key == "children" || key == "overrides") continue;
        if (key == "rotation" || key == "eulerAngles")
          base.erase(key == "rotation" ? "eulerAngles" : "rotation");
        if (base.find(key) == nullptr) base.set(key, Value());
        merge(*base.find(key), value, scope);
        if (value.isNull()) base.erase(key);
      }
    }
  }

  static Node* find(Node& node, const std::string& address) {
    if (node.address == address) return &node;
    for (Node& child : node.children) {
      if (Node* found = find(child, address)) return found;
    }
    return nullptr;
  }

  void addNodes(Node& parent, const Value& nodes, const std::string& scope) {
    for (const auto& [key, definition] : nodes.members()) {
      Node& node = parent.children.emplace_back();
      node.address = scope + key;
      merge(node.fields, definition, scope);
      if (const Value* path = definition.find("prefab"))
        addNodes(node, files_.at(path->asString()), node.address + "/");
      for (const auto& [address, override] : definition["overrides"].members()) {
        Node* part = find(node, node.address + "/" + address);
        if (part == nullptr) continue;
        merge(part->fields, override, scope);
        addNodes(*part, override["children"], scope);
      }
      addNodes(node, definition["children"], scope);
    }
  }

  void list(const Node& parent, const Row& above) {
    for (const Node& node : parent.children) {
      const Value& fields = node.fields;
      if (fields["removed"].asBool()) continue;
      const Quat rotation =
          fields["rotation"].asQuat().value_or(fromEuler(fields["eulerAngles"].asVec3().value_or(Vec3(0))));
      const Transform local{fields["position"].asVec3().value_or(Vec3(0)), rotation,
                            fields["scale"].asVec3().value_or(Vec3(1))};
      const Row row{node.address,
                    parent.address,
                    above.matrix * toAffine(local),
                    above.visible && fields["visible"].asBool(true),
                    fields["castShadows"].asBool(above.castShadows),
                    fields["material"],
                    fields["components"]};
      rows_.push_back(row);
      list(node, row);
    }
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
  Node root_;
  std::vector<Row> rows_;
};

}  // namespace diorama::test
