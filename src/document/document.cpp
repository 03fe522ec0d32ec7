#include "document/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "document/format/field_table.hpp"
#include "document/read/node_fields.hpp"
#include "document/read/node_reader.hpp"
#include "document/read/style_table.hpp"
#include "document/splice/layout.hpp"
#include "document/storage/document_text.hpp"

namespace diorama {
namespace {

void reportRepeatedKeys(Reading& reading, const std::vector<std::pair<DefId, DefId>>& repeats,
                        std::string_view text) {
  std::map<std::size_t, int> lines;
  for (const auto& [first, later] : repeats) lines[reading.nodes.keyOffset(first)] = 0;
  TextPosition position;
  std::size_t counted = 0;
  for (auto& [offset, line] : lines) {
    position.advance(text.substr(counted, offset - counted));
    counted = offset;
    line = position.line;
  }
  for (const auto& [first, later] : repeats) {
    reading.problems.push_back(
        {reading.nodes.keyOffset(later), "duplicate-key",
         fmt::format(
             "the key {} is already used on line {}; keys are unique in a file at any depth, so rename one",
             quote(reading.nodes[later].key), lines[reading.nodes.keyOffset(first)])});
  }
}

void dropChildMaps(Value& fields) {
  fields.erase("children");
  Value* const overrides = fields.find("overrides");
  if (overrides == nullptr) return;
  for (Value::Member& member : overrides->editMembers()) dropChildMaps(member.second);
}

void dropChoiceChildMaps(Value& variants) {
  for (Value::Member& set : variants.editMembers()) {
    for (Value::Member& choice : set.second.editMembers()) {
      for (Value::Member& override : choice.second.editMembers()) dropChildMaps(override.second);
    }
  }
}

/// The members of a valid entry's value, without the nodes below it.
Value valueOfEntry(const Entry& entry, bool isFile, bool withTransform, int version) {
  Value fields;
  Value::Object& members = fields.editMembers();
  members.reserve(withTransform ? 4 : 2);
  Scanner scanner(entry.text, entry.valueAt());
  scanner.members([&](std::string_view name, std::size_t) {
    const bool isNodes = isFile ? name == "nodes" || (name == "root" && version > 1) : name == "children";
    if (isNodes || (!withTransform && !isFile && isTransformField(name))) return scanner.skip();
    members.emplace_back(name, scanner.value());
  });
  if (!isFile && !entry.childrenGaps().empty()) dropChildMaps(fields);
  if (Value* variants = isFile && version > 1 ? fields.find("variants") : nullptr)
    dropChoiceChildMaps(*variants);
  return fields;
}

}  // namespace

std::pair<const VariantSet*, const VariantChoice*> FileFields::choiceOf(std::size_t override) const {
  for (const VariantSet& set : variants) {
    for (const VariantChoice& choice : set.choices) {
      if (override < choice.end) return {&set, &choice};
    }
  }
  return {};
}

Document::Document() : text_(std::make_unique<Text>()) {}
Document::~Document() = default;

Result<std::unique_ptr<Document>> Document::parse(std::string bytes, std::string path) {
  Result<DecodedText> decoded = decodeText(std::move(bytes), path);
  if (!decoded) return fail(std::move(decoded.error()));
  std::unique_ptr<Document> document(new Document());
  Text& text = *document->text_;
  text.path = std::move(path);
  text.source = std::move(decoded->text);

  Reading reading = readFile(text.source, text.path);
  const auto repeats = text.keys.build(reading.nodes, reading.keyHashes);
  if (reading.problems.empty() || reading.problems[0].code != "newer-format") {
    reportRepeatedKeys(reading, repeats, text.source);
  }
  if (reading.failed())
    return fail(Error{locateProblems(std::move(reading.problems), text.source, text.path)});

  for (DefId id = kFileDef; !reading.problems.empty() && id < reading.nodes.size(); ++id) {
    if (reading.nodes.warns(id)) ++text.warners;
  }
  text.file = std::make_shared<const FileState>(
      FileState{std::move(reading.file), decoded->encoding, textStyleOf(text.source)});
  text.decodedKeys = std::move(reading.decodedKeys);
  text.traits = std::move(reading.traits);
  document->nodes_ = std::move(reading.nodes);
  document->indexFormerKeys();
  return document;
}

void Document::indexFormerKeys() {
  for (const DefId id : nodesWith(Traits::kRare)) {
    for (const std::string& former : formerKeysOf(nodes_[id])) text_->formerKeys.emplace(former, id);
  }
}

const std::string& Document::path() const { return text_->path; }
void Document::setPath(std::string path) { text_->path = std::move(path); }
const FileFields& Document::file() const { return text_->file->fields; }
const FileState& Document::state() const { return *text_->file; }
Task<void>& Document::reader() const { return text_->reader; }
std::uint64_t Document::version() const { return text_->version; }
DefId Document::find(std::string_view key) const { return text_->keys.find(key, nodes_); }

bool Document::hasBase() const {
  const DefId def = root();
  return def != kNoDef && fields(def)->instance;
}

Entry Document::entry(DefId id) const {
  if (!nodes_.copiesEntry(id)) return nodes_.entry(id);
  const std::lock_guard lock(text_->cacheMutex);
  const auto [known, added] = text_->parentEntries.try_emplace(id);
  if (added) known->second = nodes_.entry(id);
  return known->second;
}

DefId Document::findFormer(std::string_view key) const {
  // Of several, the least key wins: ids would make the answer depend on the order of past edits.
  DefId best = kNoDef;
  const auto [first, last] = text_->formerKeys.equal_range(key);
  for (auto at = first; at != last; ++at) {
    if (best == kNoDef || nodes_[at->second].key < nodes_[best].key) best = at->second;
  }
  return best;
}

std::vector<DefId> Document::formerHolders(std::string_view entry) const {
  std::vector<DefId> holders;
  const auto [first, last] = text_->formerKeys.equal_range(entry);
  for (auto at = first; at != last; ++at) holders.push_back(at->second);
  std::ranges::sort(holders, {}, [&](DefId id) { return nodes_[id].key; });
  return holders;
}

bool Document::hasFormerKeys() const { return !text_->formerKeys.empty(); }

std::vector<DefId> Document::nodesNaming(std::string_view segment) const {
  if (!text_->segments) {
    text_->segments = std::make_unique<SegmentIndex>();
    for (DefId id = 1; id < text_->traits.size(); ++id) {
      if (text_->traits[id] != 0) text_->segments->update(id, nullptr, nodes_[id].fields.get());
    }
  }
  text_->segments->updateSettings(text_->file, file());
  return text_->segments->find(segment);
}

bool Document::isBelow(DefId node, DefId ancestor) const {
  for (DefId id = nodes_[node].parent; id != kNoDef; id = nodes_[id].parent) {
    if (id == ancestor) return true;
  }
  return false;
}

DefId Document::nextBelow(DefId id, DefId root) const {
  if (nodes_[id].firstChild != kNoDef) return nodes_[id].firstChild;
  for (; id != root && id != kNoDef; id = nodes_[id].parent) {
    if (nodes_[id].next != kNoDef) return nodes_[id].next;
  }
  return kNoDef;
}

std::vector<DefId> Document::nodesWith(std::uint8_t traits) const {
  const std::vector<std::uint8_t>& known = text_->traits;
  std::vector<DefId> found;
  for (DefId id = 1; id < known.size(); ++id) {
    if ((known[id] & traits) != 0) found.push_back(id);
  }
  // Until the first splice, ids follow the text.
  if (text_->version == 0 || found.size() < 2) return found;
  auto next = found.begin();
  for (DefId id = nextBelow(kFileDef); next != found.end(); id = nextBelow(id)) {
    if ((known[id] & traits) != 0) *next++ = id;
  }
  return found;
}

std::size_t Document::liveNodes() const { return text_->keys.size(); }

const Value* Document::givenValue(DefId id) const {
  return text_->givenValues.empty() ? nullptr : text_->givenValues[id];
}

Value Document::ownValue(DefId id, bool withTransform) const {
  const Value* const given = givenValue(id);
  if (given == nullptr) return valueOfEntry(nodes_.entry(id), id == kFileDef, withTransform, file().version);
  Value fields = Value::Object{};
  if (id == kFileDef) return fields;
  for (const Value::Member& member : given->members()) {
    if (member.first != "children" && (withTransform || !isTransformField(member.first)))
      fields.editMembers().push_back(member);
  }
  dropChildMaps(fields);
  return fields;
}

Value Document::value(DefId id) const { return ownValue(id, true); }

const Value& Document::styleValue(DefId id) const {
  return static_cast<const Style&>(*fields(id)).written([&] { return ownValue(id, false); });
}

Value Document::wholeValue(DefId id) const {
  const Value* const given = givenValue(id);
  if (given == nullptr) return Scanner(sourceText(id)).value(Scanner::kMaxDepth * 2);
  return id == kFileDef ? Value::Object{{"nodes", *given}} : *given;
}

std::string Document::sourceText(DefId id) const {
  const Entry entry = nodes_.entry(id);
  std::string text;
  Text::walk(nodes_, id, [&](std::string_view piece, DefId, std::size_t) { text += piece; });
  text.resize(text.size() - entry.tail().size());
  text.erase(0, entry.valueAt());
  return text;
}

std::string Document::remarkedText(DefId id) const {
  const Entry entry = nodes_.entry(id);
  const MemberComments remarks = commentsOf(entry.lead(), entry.tail());
  return remarks.above + sourceText(id) + remarks.after;
}

std::string Document::bytes() const {
  std::string text;
  text.reserve(text_->source.size() + text_->source.size() / 16 + 256);
  // Neighbours that are still views of the source are copied as one run.
  std::string_view run;
  Text::walk(nodes_, kFileDef, [&](std::string_view piece, DefId, std::size_t) {
    if (piece.data() == run.data() + run.size()) {
      run = {run.data(), run.size() + piece.size()};
    } else {
      text += std::exchange(run, piece);
    }
  });
  text += run;
  return encodeText(std::move(text), text_->file->encoding);
}

}  // namespace diorama
