#include "document/read/value_scanner.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/text.hpp"
#include "core/utf8.hpp"

namespace diorama {

char ValueScanner::peek() const {
  if (!key_.empty() || at_->isObject()) return '{';
  if (at_->isArray()) return '[';
  if (at_->isString()) return '"';
  if (at_->isBool()) return at_->asBool() ? 't' : 'f';
  return at_->isNumber() && (std::isfinite(at_->asFloat()) || std::isfinite(at_->asNumber())) ? '0' : 'n';
}

std::string_view ValueScanner::string(std::string& /*scratch*/) {
  checkEncoding(at_->asString());
  return at_->asString();
}

Value ValueScanner::value(int depth, const Scanner::ObjectCheck& check) {
  checkInside(*at_, depth, check);
  return key_.empty() ? *at_ : Value(Value::Object{{std::string(key_), *at_}});
}

void ValueScanner::checkInside(const Value& value, int depth, const Scanner::ObjectCheck& check) {
  if (value.isString()) checkEncoding(value.asString());
  if (!value.isArray() && !value.isObject()) return;
  if (depth <= 0) return report(0, "limit", "this value is nested too deeply; flatten it");
  for (const Value& item : value.items()) checkInside(item, depth - 1, check);
  for (const auto& [key, member] : value.members()) {
    checkEncoding(key);
    checkInside(member, depth - 1, check);
  }
  if (check && value.isObject()) check(value, 0);
}

void ValueScanner::checkEncoding(std::string_view text) {
  if (!isUtf8(text)) report(0, "syntax", "a string is not valid UTF-8; convert it");
}

void ValueScanner::report(std::size_t offset, std::string_view code, std::string message, Severity severity) {
  problems_.push_back({offset, code, std::move(message), severity});
}

void ValueScanner::reportRepeat(std::string_view key, std::size_t offset) {
  report(offset, "duplicate-key", fmt::format("{} is given twice in this object; keep one", quote(key)));
}

}  // namespace diorama
