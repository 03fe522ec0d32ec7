#include "document/field_splices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/scanner.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"

namespace diorama {
namespace {

bool opensContainer(char c) { return c == '{' || c == '['; }

/// `value` inside an object for each of `keys`.
Value wrapped(std::span<const std::string> keys, Value value) {
  for (std::size_t i = keys.size(); i-- > 0;) {
    Value outer;
    outer.set(keys[i], std::move(value));
    value = std::move(outer);
  }
  return value;
}

/// Equal to the bit, so 0 is not -0.0.
bool samePlainValue(const Value& a, const Value& b) {
  return a == b && std::bit_cast<std::uint64_t>(a.asNumber()) == std::bit_cast<std::uint64_t>(b.asNumber());
}

}  // namespace

Result<> checkWritable(const Value& value) {
  if (value.isNode()) return fail("bad-value", R"(a live node cannot be written; use {"$ref": "ADDRESS"})");
  if (!std::isfinite(value.asNumber()) && value.text() == "null") {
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

std::vector<FieldSplices::Step> FieldSplices::follow(const FieldPath& path) const {
  std::vector<Step> steps;
  std::size_t at = draft_.valueAt();
  for (const std::string& segment : path) {
    if (!opensContainer(draft_.text[at])) break;
    Step& step = steps.emplace_back(Step{outlineOf(draft_.text, at)});
    const std::vector<MemberSpan>& members = step.outline.members;
    step.index =
        static_cast<std::size_t>(std::ranges::find(members, segment, &MemberSpan::key) - members.begin());
    if (!step.found()) break;
    at = step.member().valueAt;
  }
  return steps;
}

std::size_t FieldSplices::find(const FieldPath& path) const {
  if (path.empty()) return draft_.valueAt();
  const std::vector<Step> steps = follow(path);
  return steps.size() == path.size() && steps.back().found() ? steps.back().member().valueAt
                                                             : std::string::npos;
}

FieldPath FieldSplices::pathTo(std::size_t brace) const {
  FieldPath path;
  for (std::size_t at = draft_.valueAt(); at != brace;) {
    const Outline outline = outlineOf(draft_.text, at);
    const MemberSpan& member = *std::ranges::upper_bound(outline.members, brace, {}, &MemberSpan::valueEnd);
    path.push_back(member.key);
    at = member.valueAt;
  }
  return path;
}

std::string FieldSplices::marginAt(std::size_t offset) const {
  const std::string_view before = std::string_view(draft_.text).substr(0, offset);
  return hasLineBreak(before) ? std::string(lastMargin(before)) : margin_;
}

bool FieldSplices::isHole(std::size_t offset) const {
  return std::ranges::count(draft_.holes, offset, &Hole::brace) > 0;
}

FieldSplices::Opening FieldSplices::opening(const Outline& outline, std::size_t from, std::size_t to) const {
  const std::vector<MemberSpan>& members = outline.members;
  const auto slice = [&](std::size_t begin, std::size_t end) {
    return draft_.text.substr(begin, end - begin);
  };
  const auto endOf = [&](std::size_t count) {
    return count == 0 ? outline.headEnd : members[count - 1].tailEnd;
  };
  Opening opening;
  Gap& gap = opening.gap;
  gap.first = from == 0;
  gap.last = to == members.size();
  opening.begin = gap.first ? outline.open + 1 : members[from - 1].valueEnd;
  opening.end = gap.last ? outline.close : members[to].keyAt;
  gap.left = slice(opening.begin, endOf(from));
  gap.right = slice(endOf(to), opening.end);
  if (!gap.first) gap.previousLead = slice(members[from - 1].lead, members[from - 1].keyAt);
  gap.outerMargin = marginAt(outline.open);
  gap.prefersLines = habits_.lines && (habits_.style.spreadObjects || outline.open == draft_.keyAt);
  return opening;
}

Result<> FieldSplices::set(const FieldPath& path, const Value& value) {
  const std::vector<Step> steps = follow(path);
  const Step& last = steps.back();
  const std::span<const std::string> missing = std::span(path).subspan(steps.size());
  if (last.found()) {
    const MemberSpan& member = last.member();
    if (!missing.empty() && draft_.text[member.valueAt] != 'n') {
      return fail("bad-value", fmt::format("{} is not an object, so it has no {}; set it as a whole",
                                           quote(member.key), quote(missing[0])));
    }
    overwrite(member.valueAt, member.valueEnd, wrapped(missing, value));
    return {};
  }
  const std::string& key = path[steps.size() - 1];
  if (isHole(last.outline.open))
    return fail("bad-value", fmt::format("{} would be a node, not a field; add it as a node", quote(key)));
  if (draft_.text[last.outline.open] == '[' && key != std::to_string(last.index)) {
    return fail("bad-value", fmt::format("this array has no item {}; its {} items are numbered from 0",
                                         quote(key), last.index));
  }
  add(last.outline, key, wrapped(missing, value));
  return {};
}

void FieldSplices::add(const Outline& outline, std::string_view key, const Value& value) {
  // A field reads better before a list of nodes than after it.
  std::size_t index = outline.members.size();
  if (index > 0 && isHole(outline.members.back().valueAt)) --index;
  auto [gap, begin, end] = opening(outline, index, index);
  const Surroundings setting = openGap(gap, {}, habits_);
  std::string text = gap.left + setting.lead;
  if (draft_.text[outline.open] == '{') text.append(quote(key)).append(habits_.style.colon);
  ValueWriter writer(text, habits_.style);
  if (setting.ownLine) {
    writer.fitted(value, setting.margin);
  } else {
    writer.line(value);
  }
  draft_.replace(begin, end, text + setting.tail + gap.right);
}

void FieldSplices::overwrite(std::size_t begin, std::size_t end, const Value& value) {
  const std::string_view old = std::string_view(draft_.text).substr(begin, end - begin);
  if (opensContainer(old[0]) ? overwriteMembers(begin, value) : samePlainValue(Scanner(old).value(), value))
    return;
  std::string text;
  ValueWriter writer(text, habits_.style);
  if (hasLineBreak(old)) {
    writer.spread(value, marginAt(begin));
  } else {
    writer.line(value);
  }
  draft_.replace(begin, end, text);
}

/// A value of the same shape is set member by member, which keeps comments, layout and unchanged numbers.
bool FieldSplices::overwriteMembers(std::size_t begin, const Value& value) {
  if (draft_.text[begin] == '{' ? !value.isObject() : !value.isArray()) return false;
  std::vector<MemberSpan> members = outlineOf(draft_.text, begin).members;
  std::erase_if(members, [&](const MemberSpan& member) {
    return isHole(member.valueAt) && value.find(member.key) == nullptr;
  });
  if (members.size() != value.size()) return false;
  if (value.isObject() &&
      !std::ranges::equal(members, value.members(), {}, &MemberSpan::key, &Value::Member::first))
    return false;
  for (std::size_t i = members.size(); i-- > 0;) {
    overwrite(members[i].valueAt, members[i].valueEnd,
              value.isObject() ? value.members()[i].second : value[i]);
  }
  return true;
}

void FieldSplices::unset(const FieldPath& path, std::size_t keep) {
  std::vector<Step> steps = follow(path);
  if (steps.size() < path.size() || !steps.back().found()) return;
  // Comments in a dropped object that belong to none of its members are kept.
  std::string strays;
  if (const Step& step = steps.back(); isHole(step.member().valueAt)) {
    strays = draft_.text.substr(step.member().valueAt, step.member().valueEnd - step.member().valueAt);
  }
  for (;; steps.pop_back()) {
    const Step& step = steps.back();
    const MemberSpan& member = step.member();
    const std::string_view text = draft_.text;
    auto [gap, begin, end] = opening(step.outline, step.index, step.index + 1);
    closeGap(gap, text.substr(member.lead, member.keyAt - member.lead),
             text.substr(member.valueEnd, member.tailEnd - member.valueEnd), habits_);
    const bool emptied = gap.first && gap.last && text[step.outline.open] == '{';
    if (!emptied || steps.size() - 1 <= keep || text[steps[steps.size() - 2].outline.open] == '[') {
      leaveComments(gap, strays, habits_);
      return draft_.replace(begin, end, gap.left + gap.right);
    }
    strays = fmt::format("{}\n{}\n{}", gap.left, strays, gap.right);
  }
}

Result<> FieldSplices::setText(const FieldPath& path, std::string_view text, std::string_view margin) {
  if (find(path) == std::string::npos) {
    if (Result<> made = set(path, {}); !made) return made;
  }
  const std::size_t begin = find(path);
  Scanner scanner(draft_.text, begin);
  scanner.skip();
  draft_.replace(begin, scanner.offset(), reindented(text, margin, marginAt(begin)));
  return {};
}

bool FieldSplices::isEmptyObject(const FieldPath& path) const {
  const std::size_t at = find(path);
  return at != std::string::npos && draft_.text[at] == '{' && Scanner(draft_.text, at + 1).peek() == '}';
}

void FieldSplices::editTrivia(
    const FieldPath& path, Around where,
    const std::function<std::string(std::string_view, const std::string&)>& change) {
  const std::size_t valueAt = find(path);
  if (valueAt == std::string::npos) return;
  const std::string_view text = draft_.text;
  std::string margin = marginAt(valueAt);
  std::size_t begin = 0;
  std::size_t end = 0;
  if (where == Around::Opening || where == Around::Closing) {
    if (!opensContainer(text[valueAt])) return;
    const Outline outline = outlineOf(text, valueAt);
    const std::size_t contentEnd = outline.members.empty() ? outline.headEnd + (isHole(valueAt) ? 1 : 0)
                                                           : outline.members.back().tailEnd;
    begin = where == Around::Opening ? valueAt + 1 : contentEnd;
    end = where == Around::Opening ? outline.headEnd : outline.close;
    margin += habits_.style.indent;
  } else if (path.empty()) {
    if (where == Around::Above) return draft_.setLead(change(text.substr(0, draft_.keyAt), margin));
    return draft_.setTail(change(text.substr(draft_.valueEnd), margin));
  } else {
    const MemberSpan member = follow(path).back().member();
    begin = where == Around::Above ? member.lead : member.valueEnd;
    end = where == Around::Above ? member.keyAt : member.tailEnd;
  }
  std::string changed = change(text.substr(begin, end - begin), margin);
  if (endsInLineComment(changed) && text[end] != '\n' && text[end] != '\r')
    changed.append(habits_.style.lineEnd).append(margin);
  draft_.replace(begin, end, changed);
}

Result<> FieldSplices::rename(const FieldPath& path, std::string_view name) {
  const std::vector<Step> steps = follow(path);
  if (steps.size() < path.size() || !steps.back().found() || draft_.text[steps.back().outline.open] != '{') {
    return fail("bad-value", fmt::format("there is no field {} to rename", quote(path.back())));
  }
  const std::size_t keyAt = steps.back().member().keyAt;
  Scanner scanner(draft_.text, keyAt);
  std::string scratch;
  if (scanner.string(scratch) != name) draft_.replace(keyAt, scanner.offset(), quote(name));
  return {};
}

}  // namespace diorama
