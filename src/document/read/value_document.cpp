// Makes a document straight from a Value, with no text in between.
#include <fmt/core.h>

#include <utility>

#include "core/text.hpp"
#include "document/read/node_structure.hpp"
#include "document/storage/document_text.hpp"

namespace diorama {
namespace {

class ValueNodeReader : NodeStructureReader<ValueNodeReader, ValueScanner> {
 public:
  ValueNodeReader(const Value& nodes, std::string_view path)
      : NodeStructureReader(ValueScanner(nodes), path, kFormatVersion) {}

  /// By DefId: the nodes, whose keys are views of the Value, and where each stands in it.
  std::vector<UnpackedNode> nodes;
  std::vector<const Value*> values;

  std::vector<Problem> read() {
    static const auto kNoFields = std::make_shared<const Style>(Fields{});
    nodes.reserve(2);
    values.reserve(2);
    nodes.emplace_back().fields = kNoFields;
    values.push_back(&reader_.scanner.current());
    Node file;
    reader_.name("nodes");
    children(file, -1);
    return std::move(reader_.scanner.problems());
  }

 private:
  friend NodeStructureReader;

  struct Node {
    DefId id = kFileDef;
    int depth = 0;
    std::shared_ptr<InstanceFields> instance = {};
  };

  void children(const Node& parent, std::int32_t holder) {
    if (!expectNodes()) return;
    reader_.scanner.members([&](std::string_view key, std::size_t at) {
      if (!admitNode(key, at, parent.depth + 1)) return;
      Node node{append({.key = key, .parent = parent.id, .holder = holder}), parent.depth + 1};
      Fields fields;
      BasicNodeFieldReader<ValueScanner> own(reader_, fields, Given::ByNode);
      reader_.name(key);
      const GivenFields given = own.read(
          [&](const FieldSpec& field, std::size_t fieldAt) { member(own, node, {}, field, fieldAt); });
      finishFields(own, given, node, fields);
      nodes[node.id].transform = fields.transform;
      nodes[node.id].fields = std::make_shared<Style>(std::move(fields));
    });
  }

  /// Makes the node its parent's last child.
  DefId append(NodeHeader node) {
    const auto id = static_cast<DefId>(nodes.size());
    NodeHeader& parent = nodes[node.parent];
    node.previous = std::exchange(parent.lastChild, id);
    (node.previous == kNoDef ? parent.firstChild : nodes[node.previous].next) = id;
    nodes.push_back({node});
    values.push_back(&reader_.scanner.current());
    return id;
  }
};

}  // namespace

Result<std::unique_ptr<Document>> Document::fromValue(Value nodes, std::string path) {
  static const auto kSettings = std::make_shared<const FileState>(FileState{{.version = kFormatVersion}});
  std::unique_ptr<Document> document(new Document());
  Text& text = *document->text_;
  text.path = std::move(path);
  text.file = kSettings;
  text.givenNodes = std::move(nodes);

  ValueNodeReader reader(text.givenNodes, text.path);
  Error error;
  for (Problem& problem : reader.read()) {
    (problem.severity == Severity::Error ? error.diagnostics : text.givenWarnings)
        .push_back({problem.severity, std::string(problem.code), {text.path}, std::move(problem.message)});
  }
  std::vector<std::uint32_t> keyHashes;
  keyHashes.reserve(reader.nodes.size());
  text.traits.reserve(reader.nodes.size());
  for (UnpackedNode& node : reader.nodes) {
    keyHashes.push_back(hashText(node.key));
    text.traits.push_back(traitsOf(*node.fields));
    document->nodes_.add(std::move(node));
  }
  for (const auto& repeat : text.keys.build(document->nodes_, keyHashes)) {
    error.diagnostics.push_back(
        {Severity::Error,
         "duplicate-key",
         {text.path},
         fmt::format("the key {} is used twice; keys are unique at any depth, so rename one",
                     quote((*document)[repeat.second].key))});
  }
  if (!error.diagnostics.empty()) return fail(std::move(error));
  text.givenValues = std::move(reader.values);
  document->indexFormerKeys();
  return document;
}

}  // namespace diorama
