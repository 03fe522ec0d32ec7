#include "core/value_identity.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace diorama {
namespace {

/// For two values that are equal.
bool zeroesAgree(const Value& a, const Value& b) {
  if (a.isNumber()) return std::signbit(a.asFloat()) == std::signbit(b.asFloat()) || std::isnan(a.asFloat());
  if (!a.isObject()) return std::ranges::equal(a.items(), b.items(), zeroesAgree);
  if (std::ranges::equal(a.members(), b.members(), {}, &Value::Member::first, &Value::Member::first))
    return std::ranges::equal(a.members(), b.members(), zeroesAgree, &Value::Member::second,
                              &Value::Member::second);
  std::unordered_map<std::string_view, const Value*> others;
  for (const auto& [key, member] : b.members()) others.emplace(key, &member);
  return std::ranges::all_of(a.members(), [&](const Value::Member& member) {
    return zeroesAgree(member.second, *others.at(member.first));
  });
}

}  // namespace

bool identical(const Value& a, const Value& b) { return a == b && zeroesAgree(a, b); }

}  // namespace diorama
