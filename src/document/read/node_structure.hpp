/// The members of a node that are no plain fields: its prefab or model, its overrides and its children. The
/// readers of a text and of a Value both follow these rules.
#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "core/shared_pool.hpp"
#include "document/read/node_fields.hpp"
#include "document/read/node_reader.hpp"

namespace diorama {

/// Whose fields are being read: the node's own, or those of one of its overrides.
struct FieldScope {
  /// As NodeHeader::holder, for the children that are met here.
  std::int32_t holder = -1;
  int nesting = 0;
  std::string_view address;
};

/// `Reader` derives from this, and has `children(node, holder)`, which reads a map of nodes. A node has the
/// member `std::shared_ptr<InstanceFields> instance`.
template <class Reader, class Input>
class NodeStructureReader {
 protected:
  /// Reads one member of a node or an override. Its key stands at `at`.
  template <class Node>
  void member(BasicNodeFieldReader<Input>& own, Node& node, const FieldScope& scope, const FieldSpec& field,
              std::size_t at) {
    if (!field.isStructure()) {
      own.readField(field, at);
    } else if (field.syntax == Syntax::Nodes) {
      static_cast<Reader*>(this)->children(node, scope.holder);
    } else if (field.syntax == Syntax::Overrides) {
      overrides(at, node, scope);
    } else if (scope.holder >= 0) {
      own.readSwap(field, at);
    } else {
      own.readInstance(field, at, instanceOf(node));
    }
  }

  /// After a node's last member.
  template <class Node>
  static void finishFields(BasicNodeFieldReader<Input>& own, const GivenFields& given, Node& node,
                           Fields& fields) {
    own.warnOfIdle(given);
    if (fields.source != Source::Prefab && fields.source != Source::Model) return;
    node.instance->streamed = given.find("stream").has_value();
    fields.instance = std::move(node.instance);
  }

  /// Whether the next value is a map of nodes. If not, it is reported and passed over.
  bool expectNodes() { return reader_.expect('{', R"(an object of keys and nodes, such as {"lamp": {}})"); }

  /// Reports what is wrong with a node's key or depth. False if the node must not be read.
  bool admitNode(std::string_view key, std::size_t keyAt, int depth) {
    if (depth > kMaxNodeDepth) {
      reader_.scanner.stop(
          keyAt, "limit",
          fmt::format("nodes are nested more than {} deep here; move some into a prefab", kMaxNodeDepth));
      return false;
    }
    if (std::string problem = keyProblem(key); !problem.empty()) reader_.error(keyAt, std::move(problem));
    return true;
  }

 private:
  friend Reader;
  NodeStructureReader(Input input, std::string_view path, int version)
      : reader_(std::move(input), path, version) {}

  template <class Node>
  static InstanceFields& instanceOf(Node& node) {
    if (!node.instance) node.instance = std::make_shared<InstanceFields>();
    return *node.instance;
  }

  template <class Node>
  void overrides(std::size_t at, Node& node, const FieldScope& outer) {
    if (outer.nesting > 2) {
      return reader_.scanner.stop(
          at, "limit", R"("overrides" are nested too deeply here; write one longer address, as "a/b/c")");
    }
    reader_.entries("an object of addresses and overrides",
                    [&](std::string_view key, std::size_t keyAt) { override(key, keyAt, node, outer); });
  }

  template <class Node>
  void override(std::string_view key, std::size_t keyAt, Node& node, const FieldScope& outer) {
    if (key.empty()) reader_.error(keyAt, "an override needs the address of a part");
    std::string address = outer.address.empty() ? std::string(key) : fmt::format("{}/{}", outer.address, key);
    InstanceFields& instance = instanceOf(node);
    const std::size_t index = instance.overrides.size();
    std::shared_ptr<Fields> fields = overridePool_.make();
    instance.overrides.emplace_back();
    const FieldScope scope{static_cast<std::int32_t>(index), outer.nesting + 1, address};
    BasicNodeFieldReader<Input> own(reader_, *fields, Given::ByOverride);
    own.read([&](const FieldSpec& field, std::size_t fieldAt) { member(own, node, scope, field, fieldAt); });
    instance.restructures = instance.restructures || restructures(*fields);
    instance.overrides[index] = {std::move(address), std::move(fields)};
  }

  BasicFieldReader<Input> reader_;
  SharedPool<Fields> overridePool_;
};

}  // namespace diorama
