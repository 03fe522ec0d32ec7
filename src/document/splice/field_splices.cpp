#include "document/splice/field_splices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "core/scanner.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"
#include "document/format/field_path.hpp"
#include "document/splice/member_spans.hpp"

namespace diorama {
namespace {

Result<> checkWritableNames(const FieldPath& path) {
  const auto bad = std::ranges::find_if_not(path, [](const std::string& name) { return isUtf8(name); });
  return bad == path.end() ? Result<>{} : checkWritable(*bad);
}

/// Equal to the bit, so 0 is not -0.0.
bool samePlainValue(const Value& a, const Value& b) {
  return a == b && std::bit_cast<std::uint64_t>(a.asNumber()) == std::bit_cast<std::uint64_t>(b.asNumber());
}

bool isFileEntry(const TextMember& member) { return member.parent == nullptr && member.keyText.empty(); }

/// Whether it is a file's `variants`, a set or a choice, and starts a line. Its members then get a line each.
bool listsVariants(const TextMember& container) {
  constexpr int kChoiceDepth = 3;
  const TextMember* top = &container;
  for (int depth = 1; depth < kChoiceDepth && top->parent != nullptr && !isFileEntry(*top->parent); ++depth)
    top = top->parent;
  return top->parent != nullptr && isFileEntry(*top->parent) && top->key == "variants" &&
         hasLineBreak(container.lead);
}

}  // namespace

Result<> checkWritable(const Value& value) {
  if (value.isNode()) return fail("bad-value", R"(a live node cannot be written; use {"$ref": "ADDRESS"})");
  if (!std::isfinite(value.asFloat()) && value.text() == "null") {
    return fail("bad-value", "NaN and infinity cannot be written; use a finite number");
  }
  if (!isUtf8(value.asString())) {
    return fail("bad-value", fmt::format("{} is not UTF-8; convert it first", quote(value.asString())));
  }
  for (const Value& item : value.items()) {
    if (Result<> checked = checkWritable(item); !checked) return checked;
  }
  for (const auto& [key, member] : value.members()) {
    if (!isUtf8(key)) return checkWritable(key);
    if (Result<> checked = checkWritable(member); !checked) return checked;
  }
  return {};
}

FieldPath pathOfChildrenGap(const Entry& entry, std::size_t brace) {
  FieldPath path;
  for (std::size_t at = entry.valueAt(); at != brace;) {
    const MemberSpans outline = memberSpansOf(entry.text, at);
    const MemberSpan& member = *std::ranges::upper_bound(outline.members, brace, {}, &MemberSpan::valueEnd);
    path.push_back(member.key);
    at = member.valueAt;
  }
  return path;
}

TextMember* FieldSplices::find(const FieldPath& path) {
  TextMember* member = &tree_.root();
  for (std::size_t i = 0; member != nullptr && i < path.size(); ++i) member = tree_.find(*member, path[i]);
  return member;
}

std::string FieldSplices::text(const FieldPath& path) {
  const TextMember* member = find(path);
  return member != nullptr ? tree_.valueText(*member) : std::string();
}

std::optional<Value> FieldSplices::value(const FieldPath& path) {
  const std::string json = text(path);
  return json.empty() ? std::nullopt : std::optional(Scanner(json).value(Scanner::kMaxDepth * 2));
}

bool FieldSplices::isEmptyObject(const FieldPath& path) {
  TextMember* member = find(path);
  return member != nullptr && member->isObject() && tree_.open(*member).members.empty();
}

Gap FieldSplices::gapBetween(TextMember& container, const TextMember* previous, const TextMember* next) {
  Gap gap = tree_.gapBetween(container, previous, next);
  gap.prefersLines = textStyle_.lines &&
                     (textStyle_.style.spreadObjects || isFileEntry(container) || listsVariants(container));
  return gap;
}

Result<> FieldSplices::set(const FieldPath& path, const Value& value) {
  if (Result<> fits = checkWritableNames(path).and_then([&] { return checkWritable(value); }); !fits)
    return fits;
  TextMember* reached = &tree_.root();
  std::span<const std::string> missing = path;
  for (; !missing.empty(); missing = missing.subspan(1)) {
    TextMember* next = tree_.find(*reached, missing[0]);
    if (next == nullptr) break;
    reached = next;
  }
  if (missing.empty() || reached->value == "null") {
    overwrite(*reached, nestedIn(missing, value));
    breakLongLines(path);
    return {};
  }
  const std::string& key = missing[0];
  if (!reached->isObject() && !reached->isArray()) {
    return fail("bad-value", fmt::format("{} is not an object, so it has no {}; set it as a whole",
                                         quote(reached->key), quote(key)));
  }
  if (tree_.isChildrenGap(*reached))
    return fail("bad-value", fmt::format("{} would be a node, not a field; add it as a node", quote(key)));
  if (const std::size_t count = reached->inside->members.size();
      reached->isArray() && key != std::to_string(count)) {
    return fail("bad-value", fmt::format("this array has no item {}; its {} items are numbered from 0",
                                         quote(key), count));
  }
  add(*reached, key, nestedIn(missing.subspan(1), value));
  breakLongLines(path);
  return {};
}

void FieldSplices::breakLongLines(const FieldPath& path) {
  // Variant sets gather edits without end, and so do the overrides of a layer and of a cell. Elsewhere a line
  // stays as its writer left it.
  TextMember& entry = tree_.root();
  if (!textStyle_.lines || path.empty() || path[0] != (isFileEntry(entry) ? "variants" : "overrides")) return;
  if (!isFileEntry(entry) && !entry.keyText.starts_with(R"("root")") &&
      tree_.find(entry, "stream") == nullptr)
    return;
  TextMember* member = &entry;
  for (std::size_t i = 0; i < path.size() && (member = tree_.find(*member, path[i])) != nullptr; ++i)
    breakIfLong(*member);
}

void FieldSplices::breakIfLong(TextMember& container) {
  if (!container.isObject() || tree_.isChildrenGap(container) || tree_.valueHasLineBreak(container) ||
      tree_.valueText(container).size() <= textStyle_.style.width)
    return;
  const auto startLine = [&](TextMember& object, TextMember* previous, TextMember* next,
                             const std::string& margin) {
    Gap gap = tree_.gapBetween(object, previous, next);
    startOnNewLine(gap.right, margin, textStyle_);
    tree_.setTrivia(object, previous, next, std::string(trimmedRight(gap.left)) + gap.right);
  };
  const std::string margin = tree_.marginOf(container);
  TextMember* previous = nullptr;
  for (auto& [order, member] : tree_.open(container).members)
    startLine(container, std::exchange(previous, &member), &member,
              margin + std::string(textStyle_.style.indent));
  startLine(container, previous, nullptr, margin);
  for (auto& [order, member] : container.inside->members) breakIfLong(member);
}

void FieldSplices::add(TextMember& container, const std::string& key, const Value& value) {
  auto& members = container.inside->members;
  TextMember* previous = members.empty() ? nullptr : &members.rbegin()->second;
  TextMember* next = nullptr;
  // A field reads better before a list of nodes than after it.
  if (previous != nullptr && tree_.isChildrenGap(*previous))
    next = std::exchange(previous, TextTree::before(*previous));
  Gap gap = gapBetween(container, previous, next);
  const InsertionContext setting = openGap(gap, {}, textStyle_);
  std::string text;
  ValueWriter writer(text, textStyle_.style);
  if (setting.ownLine) {
    writer.fitted(value, setting.margin);
  } else {
    writer.line(value);
  }
  TextMember& member = tree_.append(container, next);
  tree_.setKey(member, key, container.isObject() ? quote(key).append(textStyle_.style.colon) : "");
  tree_.setValue(member, std::move(text));
  tree_.setTrivia(container, previous, &member, gap.left + setting.lead);
  tree_.setTrivia(container, &member, next, setting.tail + gap.right);
  if (!value.isObject() || !listsVariants(member)) return;
  tree_.setValue(member, "{}");
  tree_.open(member);
  for (const auto& [innerKey, inner] : value.members()) add(member, innerKey, inner);
}

void FieldSplices::overwrite(TextMember& member, const Value& value) {
  const bool isContainer = member.isObject() || member.isArray();
  if (isContainer ? overwriteMembers(member, value) : samePlainValue(Scanner(member.value).value(), value))
    return;
  std::string text;
  ValueWriter writer(text, textStyle_.style);
  if (tree_.valueHasLineBreak(member)) {
    writer.spread(value, tree_.marginOf(member));
  } else {
    writer.line(value);
  }
  tree_.setValue(member, std::move(text));
}

/// A value of the same shape is set member by member, which keeps comments, layout and unchanged numbers.
bool FieldSplices::overwriteMembers(TextMember& container, const Value& value) {
  if (container.isObject() ? !value.isObject() : !value.isArray()) return false;
  std::vector<TextMember*> members;
  for (auto& [order, member] : tree_.open(container).members) {
    if (!tree_.isChildrenGap(member) || value.find(member.key) != nullptr) members.push_back(&member);
  }
  if (members.size() != value.size()) return false;
  if (value.isObject() &&
      !std::ranges::equal(members, value.members(), {}, &TextMember::key, &Value::Member::first))
    return false;
  for (std::size_t i = members.size(); i-- > 0;)
    overwrite(*members[i], value.isObject() ? value.members()[i].second : value[i]);
  return true;
}

void FieldSplices::unset(const FieldPath& path, std::size_t keep) {
  TextMember* member = find(path);
  if (member == nullptr || path.empty()) return;
  // Comments in a dropped object that belong to none of its members are kept.
  std::string strays = tree_.isChildrenGap(*member) ? tree_.valueText(*member) : "";
  for (std::size_t depth = path.size();; --depth, member = member->parent) {
    TextMember& container = *member->parent;
    TextMember* previous = TextTree::before(*member);
    TextMember* next = TextTree::after(*member);
    Gap gap = gapBetween(container, previous, next);
    closeGap(gap, member->lead, member->tail, textStyle_);
    const bool emptied = gap.first && gap.last && container.isObject();
    if (!emptied || depth - 1 <= keep || container.parent->isArray()) {
      leaveComments(gap, strays, textStyle_);
      TextTree::erase(*member);
      return tree_.setTrivia(container, previous, next, gap.left + gap.right);
    }
    strays = fmt::format("{}\n{}\n{}", gap.left, strays, gap.right);
  }
}

Result<> FieldSplices::setText(const FieldPath& path, std::string_view text, std::string_view margin) {
  if (Result<> made = has(path) ? Result<>{} : set(path, {}); !made) return made;
  TextMember& member = *find(path);
  tree_.setValue(member, reindented(text, margin, tree_.marginOf(member)));
  return {};
}

void FieldSplices::editTrivia(
    const FieldPath& path, TriviaPlace where,
    const std::function<std::string(std::string_view, const std::string&)>& change) {
  TextMember* member = find(path);
  if (member == nullptr) return;
  std::string margin = tree_.marginOf(*member);
  const bool within = where == TriviaPlace::Opening || where == TriviaPlace::Closing;
  if (!within && path.empty()) {
    std::string_view& piece = where == TriviaPlace::Above ? member->lead : member->tail;
    return tree_.setPiece(*member, piece, change(piece, margin));
  }
  if (within && !member->isObject() && !member->isArray()) return;
  if (within) margin += textStyle_.style.indent;

  TextMember& container = within ? *member : *member->parent;
  TextContainer& inside = tree_.open(container);
  TextMember* previous = where == TriviaPlace::After ? member : nullptr;
  TextMember* next = where == TriviaPlace::Above ? member : nullptr;
  if (where == TriviaPlace::Above) previous = TextTree::before(*member);
  if (where == TriviaPlace::After) next = TextTree::after(*member);
  if (where == TriviaPlace::Opening && !inside.members.empty()) next = &inside.members.begin()->second;
  if (where == TriviaPlace::Closing && !inside.members.empty()) previous = &inside.members.rbegin()->second;

  Gap gap = tree_.gapBetween(container, previous, next);
  const bool onLeft = where == TriviaPlace::After || where == TriviaPlace::Opening;
  std::string& changed = onLeft ? gap.left : gap.right;
  changed = change(changed, margin);
  const bool lineEnds = onLeft && (!inside.filler.empty() || gap.right.find_first_of("\r\n") == 0);
  if (endsInLineComment(changed) && !lineEnds) changed.append(textStyle_.style.lineEnd).append(margin);
  if (inside.filler.empty()) return tree_.setTrivia(container, previous, next, gap.left + gap.right);
  tree_.setPiece(container, onLeft ? inside.head : inside.closing, changed);
}

Result<> FieldSplices::rename(const FieldPath& path, std::string_view name) {
  if (Result<> fits = checkWritable(name); !fits) return fits;
  TextMember* member = find(path);
  if (member == nullptr || !member->parent->isObject())
    return fail("bad-value", fmt::format("there is no field {} to rename", quote(path.back())));
  if (member->key == name) return {};
  Scanner scanner(member->keyText);
  std::string scratch;
  scanner.string(scratch);
  tree_.setKey(*member, std::string(name), quote(name).append(member->keyText.substr(scanner.offset())));
  return {};
}

}  // namespace diorama
