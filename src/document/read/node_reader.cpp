#include "document/read/node_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "document/read/node_structure.hpp"
#include "document/read/read_ahead.hpp"
#include "document/splice/member_spans.hpp"

namespace diorama {
namespace {

class NodeReader : NodeStructureReader<NodeReader, Scanner> {
 public:
  NodeReader(std::string_view text, std::string_view path, int version)
      : NodeStructureReader(Scanner(text), path, version),
        scanner_(reader_.scanner),
        path_(path),
        packer_(text) {}

  Reading file(bool ownEntry) && {
    ownEntry_ = ownEntry;
    packer_.reserveFor(scanner_.text().size());
    mayReadAhead_ = true;
    scanner_.attempt([&] { topLevel(); });
    if (versionCameLate_) return NodeReader(scanner_.text(), path_, reader_.version).file(ownEntry);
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

  ParsedRange parsedRange(std::size_t from, std::size_t until, std::int32_t holder, int depth) && {
    packer_.reserveFor(until - from);
    Node parent{keyless(0), depth - 1};
    scanner_.seek(from);
    const bool read = scanner_.attempt([&] {
      for (; from < until && scanner_.peek() != '}'; from = scanner_.offset()) child(parent, holder, from);
    });
    return {std::move(packer_), parent, std::move(scanner_.problems()), read ? from : 0};
  }

 private:
  friend NodeStructureReader;

  /// A node while it is being read.
  struct Node : NodePacker::Open {
    int depth = 0;
    /// How many problems were found before it, or below it.
    std::size_t othersProblems = 0;
    std::shared_ptr<InstanceFields> instance = {};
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
    Node node{keyless(scanner_.tokenOffset())};
    if (scanner_.offset() == scanner_.text().size()) {
      scanner_.stop(0, "syntax", R"(this file is empty; the smallest scene is {"nodes": {}})");
    }
    NodeFieldReader own(reader_, file_);
    own.read([&](const FieldSpec& field, std::size_t at) {
      if (!field.isStructure()) return own.readField(field, at);
      if (field.syntax == Syntax::Nodes) return children(node, -1);
      if (field.syntax == Syntax::Root) return root(node, at);
      field.syntax == Syntax::Variants ? variants(node) : version();
    });
    if (node.instance) file_.choiceOverrides = std::move(node.instance->overrides);
    file_.version = reader_.version;
    Fields none;
    close(node, packer_.styles().add(StyleTable::kUnshared, none), [&] { scanner_.finish(); });
  }

  void root(Node& file, std::size_t keyAt) {
    if (!reader_.expect('{', "a node, such as {}")) return;
    const std::size_t brace = scanner_.offset();
    if (ownEntry_) {
      if (scanner_.value().size() > 0) reader_.error(keyAt, R"(the root is a node; its address is "__root")");
      return packer_.addCut({brace, brace + 1, brace + 1, kRootHolder});
    }
    const std::size_t problems = scanner_.problems().size();
    Node node{packer_.open(&file, kRootHolder, kRootKey, keyAt, keyAt), 1, problems};
    inRoot_ = true;
    close(node, ownFields(node), [] {});
    inRoot_ = false;
    packer_.addCut({brace, brace + 1, scanner_.offset() - 1, kRootHolder});
    file.othersProblems += scanner_.problems().size() - problems;
  }

  void variants(Node& file) {
    const auto overrideCount = [&] { return instanceOf(file).overrides.size(); };
    reader_.entries("an object of variant sets", [&](std::string_view name, std::size_t setAt) {
      VariantSet& set = file_.variants.emplace_back(VariantSet{std::string(name)});
      checkVariantName(name, setAt);
      const std::size_t problems = scanner_.problems().size();
      reader_.entries("an object of choices", [&](std::string_view choiceName, std::size_t at) {
        VariantChoice& choice = set.choices.emplace_back(VariantChoice{std::string(choiceName)});
        checkVariantName(choiceName, at);
        choice.begin = overrideCount();
        reader_.entries("an object of addresses and overrides", [&](std::string_view key, std::size_t keyAt) {
          if (key != kFormerChoicesKey) return override(key, keyAt, file, {});
          choice.was = reader_.texts();
        });
        choice.end = overrideCount();
      });
      if (set.choices.empty() && scanner_.problems().size() == problems)
        reader_.error(setAt, fmt::format(R"({} needs a choice, such as "plain": {{}})", quote(set.name)));
    });
  }

  void checkVariantName(std::string_view name, std::size_t at) {
    if (name.empty() || name.find('/') != std::string_view::npos)
      reader_.error(at, R"(the name of a variant set or a choice cannot be empty or have a "/"; rename it)");
  }

  void version() {
    const std::size_t at = scanner_.tokenOffset();
    const Value number = scanner_.value(FieldReader::kValueDepth);
    if (number.asNumber() > kFormatVersion) {
      scanner_.stop(
          at, "newer-format",
          fmt::format(
              "this file has format version {}, and this Diorama reads up to version {}; update Diorama",
              number.text(), kFormatVersion));
    }
    const int version = number.asInteger<int>().value_or(0);
    if (version < 1)
      return reader_.reject(at, fmt::format("the format's version, from 1 to {}", kFormatVersion));
    const bool afterComponents = scanner_.text().substr(0, at).find("components") != std::string_view::npos;
    versionCameLate_ = version != reader_.version && (afterComponents || !scanner_.problems().empty());
    reader_.version = version;
  }

  void children(Node& parent, std::int32_t holder) {
    if (inRoot_ && parent.depth == 1 && holder < 0) {
      reader_.error(scanner_.tokenOffset(), std::string(kRootHasNoChildren));
      return reader_.skip();
    }
    if (!expectNodes()) return;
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
        ahead.emplace().start(
            scanner_.text(), lead,
            [text = scanner_.text(), path = path_, version = reader_.version, holder,
             depth = parent.depth + 1](std::size_t from, std::size_t until) {
              return NodeReader(text, path, version).parsedRange(from, until, holder, depth);
            });
      }
      if (!ahead || !takeParsedRange(*ahead, parent, lead)) child(parent, holder, lead);
    }
    packer_.addCut({brace, begin, lead, holder});
    parent.othersProblems += scanner_.problems().size() - problems;
  }

  bool takeParsedRange(ReadAhead& ahead, Node& parent, std::size_t lead) {
    std::optional<ParsedRange> parsedRange = ahead.takeAt(lead);
    if (!parsedRange) return false;
    scanner_.seek(parsedRange->end);
    std::ranges::move(parsedRange->problems, std::back_inserter(scanner_.problems()));
    packer_.append(parent, std::move(parsedRange->nodes), parsedRange->parent);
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
    admitNode(key, keyAt, depth);
    Node node{packer_.open(parent, holder, key, lead, keyAt), depth, scanner_.problems().size()};
    reader_.name(node.key);
    close(node, ownFields(node), passTail);
  }

  /// Reads a node's value, and gives the index of its style. Members that repeat the text of an earlier
  /// node's are passed over, and are read only if the style turns out to be new.
  std::uint32_t ownFields(Node& node) {
    StyleTable& styles = packer_.styles();
    // Where no style has repeated for long, looking each one up costs more than it saves, so only a few are.
    constexpr std::size_t kPatience = 512;
    constexpr std::size_t kSampled = 16;
    const bool looksUp = newStyles_ < kPatience || newStyles_ % kSampled == 0;
    StyleTable::Spelling spelling = looksUp ? StyleTable::kNoMembers : StyleTable::kUnshared;
    bool skipping = newStyles_ == 0;
    Fields fields;
    NodeFieldReader own(reader_, fields, Given::ByNode);
    const auto stopSkipping = [&] {
      if (!std::exchange(skipping, false)) return;
      styles.forEachMember(spelling, [&](std::size_t at) { rereadMember(own, node, at); });
    };
    const GivenFields given = own.read([&](const FieldSpec& field, std::size_t at) {
      if (field.syntax == Syntax::Nodes) return member(own, node, {}, field, at);
      if (field.isTransform()) {
        const std::size_t bindings = bindingsOf(fields).size();
        member(own, node, {}, field, at);
        if (bindingsOf(fields).size() == bindings) return;
        // A computed transform is kept in the style, though it is no part of the spelling.
        stopSkipping();
        spelling = StyleTable::kUnshared;
        return;
      }
      if (skipping) {
        if (const auto end = styles.recognise(spelling, at, scanner_.tokenOffset()))
          return scanner_.seek(*end);
        stopSkipping();
        reader_.name(field.name.key);
      }
      const std::size_t cuts = packer_.cutCount(node);
      member(own, node, {}, field, at);
      const bool shared = !hasProblems(node) && packer_.cutCount(node) == cuts;
      spelling = shared ? styles.extend(spelling, at, scanner_.offset()) : StyleTable::kUnshared;
    });
    if (inRoot_ && node.depth == 1 && given.find("stream"))
      reader_.error(*given.find("stream"), std::string(kRootIsNoCell));
    packer_.setTransform(node, fields);
    const std::uint16_t transformSet = StyleTable::transformSetOf(fields);
    const std::uint32_t known =
        hasProblems(node) ? StyleTable::kNoStyle : styles.find(spelling, transformSet);
    newStyles_ = known == StyleTable::kNoStyle ? newStyles_ + 1 : 0;
    if (newStyles_ == 0) return known;
    stopSkipping();
    finishFields(own, given, node, fields);
    return styles.add(hasProblems(node) ? StyleTable::kUnshared : spelling, fields);
  }

  /// Reads the valid member whose key stands at `at`, and comes back.
  void rereadMember(NodeFieldReader& own, Node& node, std::size_t at) {
    const std::size_t back = scanner_.offset();
    scanner_.seek(at);
    member(own, node, {}, *nodeFieldTable().find(scanner_.key(scratch_)), at);
    scanner_.seek(back);
  }

  Scanner& scanner_;
  std::string_view path_;
  /// Only one map of a file is read ahead.
  bool mayReadAhead_ = false;
  /// Whether the text is the file's own entry, without its nodes.
  bool ownEntry_ = false;
  bool inRoot_ = false;
  /// How many nodes in a row had a new style. Passing over members first pays only after a known one.
  std::size_t newStyles_ = 1;
  /// Fields that stand before `diorama` were read as version 1, and may have been taken for unknown.
  bool versionCameLate_ = false;
  NodePacker packer_;
  FileFields file_;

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

Reading readFile(std::string_view text, std::string_view path) {
  return NodeReader(text, path, 1).file(false);
}

Reading readFileEntry(std::string_view text, std::string_view path) {
  return NodeReader(text, path, 1).file(true);
}

Reading readEntry(std::string_view text, std::string_view path, int depth, int version) {
  return NodeReader(text, path, version).entry(depth);
}

std::string keyProblem(std::string_view key) {
  if (key.empty()) return "a node's key cannot be empty; give it a name";
  if (key.starts_with("__"))
    return fmt::format(R"(the key {} starts with "__", which is reserved; rename it)", quote(key));
  if (std::ranges::find(key, '/') == key.end()) return {};
  return fmt::format(R"(the key {} has a "/", which separates the keys of an address; rename it)",
                     quote(key));
}

}  // namespace diorama
