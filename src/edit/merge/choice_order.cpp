#include "edit/merge/choice_order.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "core/scanner.hpp"
#include "document/encoding.hpp"
#include "document/format/field_path.hpp"
#include "document/splice/layout.hpp"
#include "document/splice/member_spans.hpp"
#include "document/storage/document_text.hpp"

namespace diorama::merging {
namespace {

using KeyOrder = std::vector<std::string>;

KeyOrder keyOrderAt(const Value& file, const FieldPath& path) {
  KeyOrder keys;
  const Value* const object = valueAt(file, path);
  if (object == nullptr) return keys;
  for (const Value::Member& member : object->members()) keys.push_back(member.first);
  return keys;
}

/// Those of `keys` that `others` has too.
KeyOrder keysAmong(KeyOrder keys, const KeyOrder& others) {
  const std::set<std::string_view> known(others.begin(), others.end());
  std::erase_if(keys, [&](const std::string& key) { return !known.contains(key); });
  return keys;
}

bool ordersDiffer(const KeyOrder& a, const KeyOrder& b) { return keysAmong(a, b) != keysAmong(b, a); }

/// The `present` keys in the order of one side. Each other key goes after the one that it follows in its own
/// version, and after what that side added there.
KeyOrder interleavedKeys(const BySide<KeyOrder>& orders, Side leader, const KeyOrder& present) {
  std::list<std::string> keys;
  std::map<std::string, std::list<std::string>::iterator> places;
  for (const std::string& key : keysAmong(orders[leader], present))
    places[key] = keys.insert(keys.end(), key);
  std::set<std::string_view> old(orders[kBase].begin(), orders[kBase].end());
  old.insert(orders[opposite(leader)].begin(), orders[opposite(leader)].end());
  auto next = keys.begin();
  for (const std::string& key : keysAmong(orders[opposite(leader)], present)) {
    if (!places.contains(key)) {
      while (next != keys.end() && !old.contains(*next)) ++next;
      places[key] = keys.insert(next, key);
    }
    next = std::next(places[key]);
  }
  for (const std::string& key : present) {
    if (!places.contains(key)) keys.push_back(key);
  }
  return {keys.begin(), keys.end()};
}

/// Reorders the members of the object at `open`. Each takes its comments along.
void reorderMembers(std::string& text, std::size_t open, const KeyOrder& order, std::string_view lineEnd) {
  const MemberSpans spans = memberSpansOf(text, open);
  std::map<std::string_view, const MemberSpan*> byKey;
  for (const MemberSpan& span : spans.members) byKey[span.key] = &span;
  const auto piece = [&](std::size_t begin, std::size_t end) {
    return std::string_view(text).substr(begin, end - begin);
  };
  std::string inside(piece(open + 1, spans.headEnd));
  bool inComment = endsInLineComment(inside);
  const auto append = [&](std::string_view trivia) {
    if (inComment && trivia.find_first_of("\r\n") != 0) inside += lineEnd;
    inside += trivia;
  };
  for (std::size_t i = 0; i < order.size(); ++i) {
    const MemberSpan& slot = spans.members[i];
    const MemberSpan& member = *byKey.at(order[i]);
    const std::string_view lead = piece(member.lead, member.keyAt);
    const std::string_view slotLead = piece(slot.lead, slot.keyAt);
    append(commentsIn(lead).empty() && commentsIn(slotLead).empty() ? slotLead : lead);
    inside += piece(member.keyAt, member.valueEnd);
    if (commaIn(piece(slot.valueEnd, slot.tailEnd)) != std::string_view::npos) inside += ',';
    const std::string tail = withoutComma(piece(member.valueEnd, member.tailEnd));
    inside += tail;
    inComment = endsInLineComment(tail);
  }
  append(piece(spans.members.back().tailEnd, spans.close));
  text.replace(open + 1, spans.close - open - 1, inside);
}

class OrderMerger {
 public:
  OrderMerger(Merge& merge, const BySide<Value>& files)
      : merge_(merge), files_(files), merged_(merge[kHost].value(kFileDef)) {}

  Result<std::string> bytes() && {
    plan({"params"});
    plan({"variants"});
    for (const auto& [set, choices] : merged_["variants"].members()) {
      plan({"variants", set});
      for (const Value::Member& choice : choices.members()) plan({"variants", set, choice.first});
    }
    const Document& host = merge_[kHost];
    if (changes_.empty()) return host.bytes();
    return decodeText(host.bytes(), host.path()).map([&](DecodedText&& decoded) {
      std::string& text = decoded.text;
      // Each change stays inside `params` or `variants`, so the nodes are scanned once for each of the two.
      std::string_view field;
      std::size_t start = 0;
      for (const auto& [path, order] : changes_) {
        if (std::exchange(field, path[0]) != path[0])
          start = memberSpansOf(text, Scanner(text).tokenOffset()).find(field)->valueAt;
        std::size_t open = start;
        for (std::size_t i = 1; i < path.size(); ++i) open = memberSpansOf(text, open).find(path[i])->valueAt;
        reorderMembers(text, open, order, host.state().textStyle.style.lineEnd);
      }
      return encodeText(std::move(text), decoded.encoding);
    });
  }

 private:
  void plan(const FieldPath& path) {
    const KeyOrder present = keyOrderAt(merged_, path);
    if (present.size() < 2) return;
    BySide<KeyOrder> orders;
    for (const Side side : kSides) orders[side] = keyOrderAt(files_[side], path);
    const auto reorders = [&](Side side) { return ordersDiffer(orders[kBase], orders[side]); };
    const Side theirs = opposite(merge_.ours);
    Side leader = reorders(theirs) && !reorders(merge_.ours) ? theirs : merge_.ours;
    if (path == FieldPath{"variants"} && reorders(kHost) == reorders(kGuest) &&
        ordersDiffer(orders[kHost], orders[kGuest])) {
      BySide<std::optional<Value>> values;
      for (const Side side : kSides) values[side] = Value::Array(orders[side].begin(), orders[side].end());
      merge_.conflict(Conflict::Kind::Place, "/", "variants", "the sets are ordered two ways",
                      std::move(values));
      leader = merge_.winner;
    }
    KeyOrder order = interleavedKeys(orders, leader, present);
    if (path.size() == 2) {
      const auto first = std::ranges::find(order, firstChoice(path, orders, present));
      if (first != order.end()) std::rotate(order.begin(), first, first + 1);
    }
    if (order != present) changes_.emplace_back(path, std::move(order));
  }

  /// The first choice merges as a value does; "" where the sides say nothing of it.
  std::string firstChoice(const FieldPath& path, const BySide<KeyOrder>& orders, const KeyOrder& present) {
    BySide<std::optional<Value>> firsts;
    for (const Side side : kSides) {
      if (!orders[side].empty()) firsts[side] = orders[side].front();
    }
    const auto isPresent = [](const KeyOrder& keys, const std::optional<Value>& key) {
      return key && std::ranges::count(keys, key->asString()) > 0;
    };
    const auto changed = [&](Side side) {
      const bool removalLost = isPresent(present, firsts[kBase]) && !isPresent(orders[side], firsts[kBase]);
      return firsts[side] != firsts[kBase] && isPresent(present, firsts[side]) && !removalLost;
    };
    Side decides = changed(kHost) ? kHost : changed(kGuest) ? kGuest : kBase;
    const Value& declared = merged_["params"][path[1]];
    if (changed(kHost) && changed(kGuest) && firsts[kHost] != firsts[kGuest] && !declared.isString() &&
        declared["default"].isNull() && !inheritsParameter(merge_, kHost, path[1])) {
      merge_.conflict(Conflict::Kind::Place, "/", dotted(path),
                      "the sides put different choices first, as the default", firsts);
      decides = merge_.winner;
    }
    return firsts[decides].value_or(Value()).asString();
  }

  Merge& merge_;
  const BySide<Value>& files_;
  Value merged_;
  std::vector<std::pair<FieldPath, KeyOrder>> changes_;
};

}  // namespace

Result<std::string> bytesInMergedOrder(Merge& merge, const BySide<Value>& files) {
  return merge[kHost].file().version > 1 ? OrderMerger(merge, files).bytes() : merge[kHost].bytes();
}

}  // namespace diorama::merging
