#include "document/node_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "core/shared_pool.hpp"
#include "core/text.hpp"
#include "document/node_fields.hpp"
#include "document/outline.hpp"
#include "document/read_ahead.hpp"

namespace diorama {
namespace {

class NodeReader {
 public:
  NodeReader(std::string_view text, std::string_view path)
      : reader_(text, path), scanner_(reader_.scanner), path_(path), packer_(text) {}

  Reading file() && {
    packer_.reserveFor(scanner_.text().size());
    mayReadAhead_ = true;
    scanner_.attempt([&] { topLevel(); });
    return finish();
  }

  Reading entry(int depth) && {
    scanner_.attempt([&] {
      node(nullptr, -1, depth, 0, [&] {
        scanner_.take(',');
        scanner_.finish();
      });
    });
    return finish();
  }

  Stretch stretch(std::size_t from, std::size_t until, std::int32_t holder, int depth) && {
    packer_.reserveFor(until - from);
    Node parent{keyless(0), depth - 1};
    scanner_.seek(from);
    const bool read = scanner_.attempt([&] {
      for (; from < until && scanner_.peek() != '}'; from = scanner_.offset()) child(parent, holder, from);
    });
    return {std::move(packer_), parent, std::move(scanner_.problems()), read ? from : 0};
  }

  Result<Fields> lonelyOverride(std::string_view file) && {
    Fields fields;
    Node node{keyless(0)};
    reader_.name("the override");
    scanner_.attempt([&] { overrideFields(fields, node, {0, 1, ""}); });
    if (packer_.cutCount(node) > 0 || node.instance)
      reader_.error(0, R"("children" and "overrides" cannot be set here)");
    if (const Reading reading = finish(); reading.failed()) return reading.failure(file);
    return fields;
  }

 private:
  /// A node while it is being read.
  struct Node : NodePacker::Open {
    int depth = 0;
    /// How many problems were found before it, or below it.
    std::size_t othersProblems = 0;
    std::shared_ptr<InstanceFields> instance = {};
  };
  /// Whose fields are being read: the node's own, or those of one of its overrides.
  struct Scope {
    std::int32_t holder = -1;
    int nesting = 0;
    std::string_view address;

    Given by() const { return holder < 0 ? Given::ByNode : Given::ByOverride; }
  };

  Reading finish() {
    std::vector<Problem> problems = std::move(scanner_.problems());
    // The rest of a newer file may mean anything, so nothing else is said about it.
    if (std::ranges::count(problems, "newer-format", &Problem::code) > 0) {
      std::erase_if(problems, [](const Problem& problem) { return problem.code != "newer-format"; });
    }
    return {std::move(packer_).finish(), std::move(file_), std::move(problems)};
  }

  /// Opens a first node that stands for the file, or for a parent outside the text that is read.
  NodePacker::Open keyless(std::size_t valueAt) { return packer_.open(nullptr, -1, {}, 0, valueAt); }

  /// Just after the node's value. `passTail()` takes the scanner to the end of its entry.
  template <class PassTail>
  void close(Node& node, std::uint32_t style, const PassTail& passTail) {
    node.range.valueEnd = static_cast<std::uint32_t>(scanner_.offset());
    passTail();
    node.range.end = static_cast<std::uint32_t>(scanner_.offset());
    packer_.close(node, style, hasProblems(node));
  }

  bool hasProblems(const Node& node) { return scanner_.problems().size() > node.othersProblems; }

  void topLevel() {
    static constexpr std::array<std::string_view, 7> kNames{"nodes",   "diorama", "env",    "camera",
                                                            "scripts", "guid",    "$schema"};
    Node node{keyless(scanner_.tokenOffset())};
    if (scanner_.offset() == scanner_.text().size()) {
      scanner_.stop(0, "syntax", R"(this file is empty; the smallest scene is {"nodes": {}})");
    }
    reader_.fields(kNames, [&](std::size_t field, std::size_t) {
      if (field == 0) children(node, -1);
      if (field == 1) version();
      if (field == 2) file_.env = readEnvironment(reader_);
      if (field == 3) file_.camera = readCameraBlock(reader_);
      if (field == 4) file_.scripts = readScripts(reader_);
      if (field == 5) file_.guid = reader_.text("a GUID in quotes");
      if (field == 6) reader_.text("the path or URL of a JSON Schema");
    });
    Fields none;
    close(node, packer_.styles().add(StyleTable::kUnshared, none), [&] { scanner_.finish(); });
  }

  void version() {
    const std::size_t at = scanner_.tokenOffset();
    const Value number = scanner_.value(FieldReader::kValueDepth);
    if (number.asNumber() > 1) {
      scanner_.stop(
          at, "newer-format",
          fmt::format("this file has format version {}, and this Diorama reads version 1; update Diorama",
                      number.text()));
    }
    if (number.asNumber() != 1) reader_.reject(at, "the format's version, 1");
  }

  void children(Node& parent, std::int32_t holder) {
    if (!reader_.expect('{', R"(an object of keys and nodes, such as {"lamp": {}})")) return;
    const std::size_t problems = scanner_.problems().size();
    const std::size_t brace = scanner_.offset();
    scanner_.take('{');
    scanner_.passRemark();
    const std::size_t begin = scanner_.offset();
    std::size_t lead = begin;
    std::optional<ReadAhead> ahead;
    for (; !scanner_.take('}'); lead = scanner_.offset()) {
      if (mayReadAhead_ && ReadAhead::pays(lead - begin, scanner_.text().size() - lead)) {
        mayReadAhead_ = false;
        ahead.emplace().start(scanner_.text(), lead,
                              [text = scanner_.text(), path = path_, holder, depth = parent.depth + 1](
                                  std::size_t from, std::size_t until) {
                                return NodeReader(text, path).stretch(from, until, holder, depth);
                              });
      }
      if (!ahead || !takeStretch(*ahead, parent, lead)) child(parent, holder, lead);
    }
    packer_.addCut({brace, begin, lead, holder});
    parent.othersProblems += scanner_.problems().size() - problems;
  }

  bool takeStretch(ReadAhead& ahead, Node& parent, std::size_t lead) {
    std::optional<Stretch> stretch = ahead.takeAt(lead);
    if (!stretch) return false;
    scanner_.seek(stretch->end);
    std::ranges::move(stretch->problems, std::back_inserter(scanner_.problems()));
    packer_.append(parent, std::move(stretch->nodes), stretch->parent);
    return true;
  }

  void child(Node& parent, std::int32_t holder, std::size_t lead) {
    node(&parent, holder, parent.depth + 1, lead, [&] { passTail(scanner_, '}'); });
  }

  /// Reads an entry that starts at `lead`.
  template <class PassTail>
  void node(Node* parent, std::int32_t holder, int depth, std::size_t lead, const PassTail& passTail) {
    const std::size_t keyAt = scanner_.tokenOffset();
    const std::string_view key = scanner_.key(scratch_);
    if (depth > kMaxNodeDepth) {
      scanner_.stop(
          keyAt, "limit",
          fmt::format("nodes are nested more than {} deep here; move some into a prefab", kMaxNodeDepth));
    }
    if (std::string problem = keyProblem(key); !problem.empty()) reader_.error(keyAt, std::move(problem));
    Node node{packer_.open(parent, holder, key, lead, keyAt), depth, scanner_.problems().size()};
    reader_.name(node.key);
    close(node, ownFields(node), passTail);
  }

  /// Reads a node's value, and gives the index of its style. Members that repeat the text of an earlier
  /// node's are passed over, and are read only if the style turns out to be new.
  std::uint32_t ownFields(Node& node) {
    StyleTable& styles = packer_.styles();
    StyleTable::Spelling spelling = StyleTable::kNoMembers;
    bool skipping = stylesRepeat_;
    Fields fields;
    NodeFieldReader own(reader_, fields, Given::ByNode);
    const auto stopSkipping = [&] {
      if (!std::exchange(skipping, false)) return;
      styles.forEachMember(spelling, [&](std::size_t at) { rereadMember(own, node, at); });
    };
    const auto given = reader_.fields(kNodeFieldNames, [&](std::size_t index, std::size_t at) {
      const auto field = static_cast<NodeField>(index);
      if (field == NodeField::Children || isTransformField(field)) return member(own, node, {}, field, at);
      if (skipping) {
        if (const auto end = styles.recognise(spelling, at, scanner_.tokenOffset()))
          return scanner_.seek(*end);
        stopSkipping();
        reader_.name(kNodeFieldNames[index]);
      }
      const std::size_t cuts = packer_.cutCount(node);
      member(own, node, {}, field, at);
      const bool shared = !hasProblems(node) && packer_.cutCount(node) == cuts;
      spelling = shared ? styles.extend(spelling, at, scanner_.offset()) : StyleTable::kUnshared;
    });
    packer_.setTransform(node, fields);
    const std::uint16_t transformSet = StyleTable::transformSetOf(fields);
    const std::uint32_t known =
        hasProblems(node) ? StyleTable::kNoStyle : styles.find(spelling, transformSet);
    stylesRepeat_ = known != StyleTable::kNoStyle;
    if (stylesRepeat_) return known;
    stopSkipping();
    own.warnOfIdle(given);
    if (fields.source == Source::Prefab || fields.source == Source::Model)
      fields.instance = std::move(node.instance);
    return styles.add(hasProblems(node) ? StyleTable::kUnshared : spelling, fields);
  }

  /// Reads the valid member whose key stands at `at`, and comes back.
  void rereadMember(NodeFieldReader& own, Node& node, std::size_t at) {
    const std::size_t back = scanner_.offset();
    scanner_.seek(at);
    const auto field = std::ranges::find(kNodeFieldNames, scanner_.key(scratch_)) - kNodeFieldNames.begin();
    member(own, node, {}, static_cast<NodeField>(field), at);
    scanner_.seek(back);
  }

  void overrideFields(Fields& fields, Node& node, const Scope& scope) {
    NodeFieldReader own(reader_, fields, Given::ByOverride);
    reader_.fields(kNodeFieldNames, [&](std::size_t index, std::size_t at) {
      member(own, node, scope, static_cast<NodeField>(index), at);
    });
  }

  void member(NodeFieldReader& own, Node& node, const Scope& scope, NodeField field, std::size_t at) {
    if (field == NodeField::Children) {
      children(node, scope.holder);
    } else if (field == NodeField::Overrides) {
      overrides(at, node, scope);
    } else if (field == NodeField::Prefab || field == NodeField::Model) {
      std::string path = own.instancePath(field, at);
      if (scope.by() == Given::ByNode) instanceOf(node).path = std::move(path);
    } else {
      own.read(field, at);
    }
  }

  static InstanceFields& instanceOf(Node& node) {
    if (!node.instance) node.instance = std::make_shared<InstanceFields>();
    return *node.instance;
  }

  void overrides(std::size_t at, Node& node, const Scope& outer) {
    if (outer.nesting > 2) {
      scanner_.stop(at, "limit",
                    R"("overrides" are nested too deeply here; write one longer address, as "a/b/c")");
    }
    reader_.entries("an object of addresses and overrides", [&](std::string_view key, std::size_t keyAt) {
      if (key.empty()) reader_.error(keyAt, "an override needs the address of a part");
      std::string address =
          outer.address.empty() ? std::string(key) : fmt::format("{}/{}", outer.address, key);
      std::vector<Override>& list = instanceOf(node).overrides;
      const std::size_t index = list.size();
      std::shared_ptr<Fields> fields = overridePool_.make();
      list.emplace_back();
      overrideFields(*fields, node, {static_cast<std::int32_t>(index), outer.nesting + 1, address});
      list[index] = {std::move(address), std::move(fields)};
    });
  }

  FieldReader reader_;
  Scanner& scanner_;
  std::string_view path_;
  /// Only one map of a file is read ahead.
  bool mayReadAhead_ = false;
  /// Whether the last node had a known style. Where none has, passing over members first would only cost
  /// time.
  bool stylesRepeat_ = false;
  NodePacker packer_;
  FileFields file_;
  SharedPool<Fields> overridePool_;
  std::string scratch_;
};

}  // namespace

bool Reading::failed() const { return std::ranges::count(problems, Severity::Error, &Problem::severity) > 0; }

Failure Reading::failure(std::string_view path) const {
  Error error;
  for (const Problem& problem : problems) {
    if (problem.severity != Severity::Error) continue;
    error.diagnostics.push_back(
        {Severity::Error, std::string(problem.code), {std::string(path)}, problem.message});
  }
  return fail(std::move(error));
}

Reading readFile(std::string_view text, std::string_view path) { return NodeReader(text, path).file(); }

Reading readEntry(std::string_view text, std::string_view path, int depth) {
  return NodeReader(text, path).entry(depth);
}

std::string keyProblem(std::string_view key) {
  if (key.empty()) return "a node's key cannot be empty; give it a name";
  if (key.starts_with("__"))
    return fmt::format(R"(the key {} starts with "__", which is reserved; rename it)", quote(key));
  if (std::ranges::find(key, '/') == key.end()) return {};
  return fmt::format(R"(the key {} has a "/", which separates the keys of an address; rename it)",
                     quote(key));
}

Result<Fields> parseOverride(const Value& value, std::string_view file) {
  const std::string text = value.text();
  Result<Fields> fields = NodeReader(text, file).lonelyOverride(file);
  if (!fields || !fields->rare) return fields;
  // Text cannot hold a live node, so these two are taken as they were given.
  auto rare = std::make_shared<RareFields>(*fields->rare);
  rare->components = value["components"];
  rare->make = value["make"];
  fields->rare = std::move(rare);
  return fields;
}

}  // namespace diorama
