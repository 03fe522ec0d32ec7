// Differences and conflicts as text and as JSON.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <diorama/merge.hpp>

#include "core/text.hpp"

namespace diorama {
namespace {

constexpr std::array<std::string_view, 6> kDifferenceNames{"added",     "removed", "moved",
                                                           "reordered", "renamed", "changed"};

/// A name as it is, unless it would upset a terminal or break the line.
std::string printableName(std::string_view name) {
  return std::ranges::any_of(name, [](unsigned char c) { return c < ' '; }) ? quote(name) : std::string(name);
}

std::string subjectOf(std::string_view address, std::string_view field) {
  return field.empty() ? printableName(address)
                       : fmt::format("{} {}", printableName(address), printableName(field));
}

std::string valueOrNone(const std::optional<Value>& value) { return value ? value->text() : "(none)"; }
std::string parentOrTop(const Value& parent) {
  return parent.isNull() ? "the top" : printableName(parent.asString());
}

void setIfGiven(Value& object, std::string_view key, const std::optional<Value>& value) {
  if (value) object.set(key, *value);
}

}  // namespace

std::string Difference::text() const {
  std::string detail = fmt::format(": {} -> {}", valueOrNone(before), valueOrNone(after));
  if (kind == Kind::Added || kind == Kind::Removed) {
    detail = fmt::format("{}: {}", parent.empty() ? "" : " under " + printableName(parent),
                         valueOrNone(after ? after : before));
  }
  if (kind == Kind::Moved)
    detail = fmt::format(": {} -> {}", parentOrTop(before.value_or(Value())),
                         parentOrTop(after.value_or(Value())));
  if (kind == Kind::Reordered) detail.insert(1, " index");
  if (kind == Kind::Renamed) detail = ": was " + printableName(before.value_or(Value()).asString());
  return fmt::format("{:<9} {}{}", kDifferenceNames[static_cast<std::size_t>(kind)],
                     subjectOf(address, field), detail);
}

Value Difference::toJson() const {
  Value object =
      Value::Object{{"change", kDifferenceNames[static_cast<std::size_t>(kind)]}, {"address", address}};
  if (kind == Kind::Changed || !field.empty()) object.set("field", field);
  if (kind == Kind::Added || kind == Kind::Removed)
    object.set("parent", parent.empty() ? Value() : Value(parent));
  setIfGiven(object, "before", before);
  setIfGiven(object, "after", after);
  return object;
}

std::string Conflict::text() const {
  return fmt::format("{}: {}\n  base:   {}\n  ours:   {}\n  theirs: {}", subjectOf(address, field), cause,
                     valueOrNone(base), valueOrNone(ours), valueOrNone(theirs));
}

Value Conflict::toJson() const {
  constexpr std::array<std::string_view, 4> kNames{"field", "removed", "key", "place"};
  Value object = Value::Object{{"conflict", kNames[static_cast<std::size_t>(kind)]}, {"address", address}};
  if (kind == Kind::Field || !field.empty()) object.set("field", field);
  object.set("cause", cause);
  setIfGiven(object, "base", base);
  setIfGiven(object, "ours", ours);
  setIfGiven(object, "theirs", theirs);
  return object;
}

}  // namespace diorama
