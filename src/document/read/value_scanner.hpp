/// Walks a Value with the calls that Scanner has for text, so that one reader validates both.
#pragma once

#include <cstddef>
#include <diorama/value.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/scanner.hpp"

namespace diorama {

/// It is positioned at one value, and moves only during `members` and `items`. A Value has no offsets, so all
/// are 0.
class ValueScanner {
 public:
  /// With a `key`, it scans the object `{key: value}` without building it.
  explicit ValueScanner(const Value& value, std::string_view key = {}) : at_(&value), key_(key) {}

  const Value& current() const { return *at_; }
  static std::size_t offset() { return 0; }
  static std::size_t tokenOffset() { return 0; }
  /// The byte that the value's text would start with. A node, NaN and infinity count as null.
  char peek() const;
  float floatNumber() const { return at_->asFloat(); }
  std::string_view string(std::string& scratch);

  template <class Visit>
  void members(const Visit& visit) {
    const Value* const object = at_;
    const std::string_view key = std::exchange(key_, {});
    if (key.empty()) {
      for (const Value::Member& member : object->members()) {
        at_ = &member.second;
        checkEncoding(member.first);
        visit(std::string_view(member.first), offset());
      }
    } else {
      visit(key, offset());
    }
    at_ = object;
    key_ = key;
  }
  template <class Visit>
  void items(const Visit& visit) {
    const Value* const array = at_;
    for (const Value& item : array->items()) {
      at_ = &item;
      visit();
    }
    at_ = array;
  }

  /// A copy of the current value, which keeps any live nodes in it.
  Value value(int depth = Scanner::kMaxDepth, const Scanner::ObjectCheck& check = {});
  static void skip(int /*depth*/ = 0) {}

  void report(std::size_t offset, std::string_view code, std::string message,
              Severity severity = Severity::Error);
  /// Unlike Scanner's it returns, and the caller must pass over the value.
  void stop(std::size_t offset, std::string_view code, std::string message) {
    report(offset, code, std::move(message));
  }
  void reportRepeat(std::string_view key, std::size_t offset);
  std::vector<Problem>& problems() { return problems_; }

 private:
  void checkEncoding(std::string_view text);
  void checkInside(const Value& value, int depth, const Scanner::ObjectCheck& check);

  const Value* at_;
  std::string_view key_;
  std::vector<Problem> problems_;
};

}  // namespace diorama
