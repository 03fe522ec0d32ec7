#include "bridge/subscriptions/value_patch.hpp"

#include <algorithm>

namespace diorama::bridge {
namespace {

class Patcher {
 public:
  Value steps = Value::Array{};

  void compare(const Value& before, const Value& after) {
    if (before.isObject() && after.isObject()) {
      compareMembers(before, after);
    } else if (before.isArray() && after.isArray() && !isVector(after)) {
      compareItems(before.items(), after.items());
    } else if (before != after) {
      steps.push(Value::Array{path_, after});
    }
  }

 private:
  /// A few numbers are shorter whole than one by one.
  static bool isVector(const Value& list) { return list.size() <= 4 && list[std::size_t{0}].isNumber(); }

  void descend(Value key, const Value* before, const Value* after) {
    path_.push_back(std::move(key));
    if (before != nullptr && after != nullptr) {
      compare(*before, *after);
    } else {
      steps.push(after != nullptr ? Value::Array{path_, *after} : Value::Array(1, path_));
    }
    path_.pop_back();
  }

  void compareMembers(const Value& before, const Value& after) {
    for (const auto& [key, value] : after.members()) descend(key, before.find(key), &value);
    for (const auto& [key, value] : before.members()) {
      if (after.find(key) == nullptr) descend(key, &value, nullptr);
    }
  }

  void compareItems(const Value::Array& before, const Value::Array& after) {
    if (before.size() == after.size()) {
      for (std::size_t i = 0; i < after.size(); ++i) descend(i, &before[i], &after[i]);
      return;
    }
    const auto [oldFrom, newFrom] = std::ranges::mismatch(before, after);
    const auto [oldTo, newTo] = std::mismatch(before.rbegin(), std::make_reverse_iterator(oldFrom),
                                              after.rbegin(), std::make_reverse_iterator(newFrom));
    steps.push(Value::Array{path_, oldFrom - before.begin(), oldTo.base() - oldFrom,
                            Value::Array(newFrom, newTo.base())});
  }

  Value::Array path_;
};

}  // namespace

Value patchBetween(const Value& before, const Value& after) {
  Patcher patcher;
  patcher.compare(before, after);
  return std::move(patcher.steps);
}

}  // namespace diorama::bridge
