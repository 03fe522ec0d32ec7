#include "godot/read/text_values.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>

namespace diorama::godot {
namespace {

std::optional<double> numberIn(std::string_view word) {
  if (word == "inf_neg") return -std::numeric_limits<double>::infinity();
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error == std::errc::invalid_argument || end != word.data() + word.size()) return std::nullopt;
  return number;
}

}  // namespace

TextCursor::TextCursor(std::string_view text, FindResource findResource)
    : text_(text), at_(text.starts_with("\xEF\xBB\xBF") ? 3 : 0), findResource_(std::move(findResource)) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    refuse("this file is UTF-16, which Godot does not read either; save it as UTF-8");
}

int TextCursor::line() {
  line_ += static_cast<int>(std::ranges::count(text_.substr(counted_, at_ - counted_), '\n'));
  counted_ = at_;
  return line_;
}

void TextCursor::refuse(const std::string& cause) { throw Unreadable{cause, line(), "syntax"}; }

void TextCursor::unexpected(std::string_view wanted) {
  if (atEnd()) refuse(fmt::format("the file ends where {} should follow; it is truncated", wanted));
  const std::string_view rest = text_.substr(at_);
  if (rest.starts_with("<<<<<<<") || rest.starts_with("=======") || rest.starts_with(">>>>>>>"))
    refuse("this is a marker of a git conflict; settle the conflict first");
  refuse(fmt::format("expected {}", wanted));
}

char TextCursor::peek() {
  while (at_ < text_.size()) {
    if (text_[at_] == ';') {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (std::isspace(static_cast<unsigned char>(text_[at_])) != 0) {
      ++at_;
    } else {
      return text_[at_];
    }
  }
  return 0;
}

bool TextCursor::atEnd() { return peek() == 0 && at_ == text_.size(); }

bool TextCursor::accept(char wanted) {
  if (peek() != wanted) return false;
  ++at_;
  return true;
}

void TextCursor::expect(char wanted) {
  if (!accept(wanted)) unexpected(fmt::format("'{}'", wanted));
}

std::string_view TextCursor::word() {
  peek();
  const std::size_t start = at_;
  const auto belongs = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-' || c == '+';
  };
  while (at_ < text_.size() && belongs(text_[at_])) ++at_;
  return text_.substr(start, at_ - start);
}

void TextCursor::appendEscape(std::string& text) {
  const auto codeOf = [&](std::size_t digits) {
    const std::string_view spelling = text_.substr(at_, digits);
    std::uint32_t code = 0;
    const char* end = std::from_chars(spelling.data(), spelling.data() + spelling.size(), code, 16).ptr;
    if (end != spelling.data() + digits) refuse("this escape needs more hexadecimal digits");
    at_ += digits;
    return code;
  };
  const char letter = text_[at_++];
  if (letter != 'u' && letter != 'U') {
    const std::size_t known = std::string_view("btnfr").find(letter);
    text += known == std::string_view::npos ? letter : "\b\t\n\f\r"[known];
    return;
  }
  std::uint32_t code = codeOf(letter == 'u' ? 4 : 6);
  if (code >> 10U == 0x36 && text_.substr(at_).starts_with("\\u")) {
    at_ += 2;
    code = 0x10000 + ((code & 0x3FFU) << 10U) + (codeOf(4) & 0x3FFU);
  }
  utf8::append(code >> 11U == 0x1B || code > 0x10FFFF ? 0xFFFD : code, std::back_inserter(text));
}

std::string TextCursor::string() {
  expect('"');
  const int firstLine = line();
  std::string text;
  while (true) {
    const std::size_t stop = text_.find_first_of("\"\\\r", at_);
    if (stop == std::string_view::npos || (text_[stop] == '\\' && stop + 1 == text_.size()))
      throw Unreadable{"the file ends inside this string; it is truncated", firstLine, "syntax"};
    text += text_.substr(at_, stop - at_);
    at_ = stop + 1;
    if (text_[stop] == '"') return validText(text);
    if (text_[stop] == '\\') appendEscape(text);
  }
}

std::optional<TextCursor::Section> TextCursor::section() {
  if (!accept('[')) return std::nullopt;
  Section section{.attributes = {.kind = Variant::Kind::Dictionary}, .line = line()};
  peek();
  const std::size_t end = std::min(text_.find_first_of(" \t\r\n]", at_), text_.size());
  section.name = validText(text_.substr(at_, end - at_));
  at_ = end;
  while (!accept(']')) {
    const std::string_view name = word();
    if (name.empty()) unexpected("']'");
    expect('=');
    section.attributes.items.push_back({.kind = Variant::Kind::String, .text = std::string(name)});
    section.attributes.items.push_back(value());
  }
  return section;
}

std::string TextCursor::propertyName() {
  std::string name;
  if (peek() == '"') {
    name = string();
  } else {
    const std::size_t end = std::min(text_.find_first_of("=\n", at_), text_.size());
    if (end == text_.size()) at_ = end;
    if (end == at_ || text_[end] != '=') unexpected("a property and its '='");
    name = validText(text_.substr(at_, end - at_));
    name.erase(name.find_last_not_of(" \t") + 1);
    at_ = end;
  }
  expect('=');
  return name;
}

std::vector<Variant> TextCursor::listUntil(char closing, int depth) {
  std::vector<Variant> items;
  while (!accept(closing)) {
    items.push_back(value(depth + 1));
    if (closing == '}') {
      expect(':');
      items.push_back(value(depth + 1));
    }
    if (!accept(',') && peek() != closing) unexpected(fmt::format("',' or '{}'", closing));
  }
  return items;
}

Variant TextCursor::bytesOf(std::vector<Variant> arguments) {
  Variant bytes{.kind = Variant::Kind::Bytes};
  if (arguments.size() != 1 || arguments[0].kind != Variant::Kind::String) {
    for (const Variant& item : arguments) bytes.text += static_cast<char>(item.asInteger(0, 0, 255));
    return bytes;
  }
  const std::string& base64 = arguments[0].text;
  bytes.text.resize(base64.size());
  const int size =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.text.data()),
                      reinterpret_cast<const unsigned char*>(base64.data()), static_cast<int>(base64.size()));
  const int padding = base64.ends_with("==") ? 2 : static_cast<int>(base64.ends_with('='));
  if (size < padding) refuse("these bytes are not valid base64");
  bytes.text.resize(size - padding);
  return bytes;
}

Variant TextCursor::constructed(std::string_view type, int depth) {
  // The element types of `Array[Node]([…])` say nothing that the elements do not.
  if (accept('[')) {
    do {
      word();
      if (accept('(')) listUntil(')', depth);
    } while (accept(','));
    expect(']');
  }
  expect('(');
  if (type == "Object") {
    word();
    while (accept(',') && peek() != ')') {
      string();
      expect(':');
      value(depth + 1);
    }
    expect(')');
    return {};
  }

  // Long lists of numbers are most of a large file, so they make no Variant each.
  Variant numbers{.kind = Variant::Kind::Numbers, .text = std::string(type)};
  while (true) {
    const std::size_t before = at_;
    const std::optional<double> number = numberIn(word());
    if (!number) {
      at_ = before;
      break;
    }
    numbers.numbers.push_back(*number);
    if (!accept(',') && peek() != ')') unexpected("',' or ')'");
  }
  std::vector<Variant> arguments = listUntil(')', depth);

  if (type == "ExtResource" || type == "SubResource" || type == "Resource") {
    if (!findResource_) return {};
    const std::string id =
        arguments.empty() ? fmt::format("{}", numbers.asVector({}).x) : arguments.back().text;
    return {.kind = Variant::Kind::Resource, .resource = findResource_(type, id)};
  }
  if (type == "PackedByteArray") {
    Variant bytes = bytesOf(std::move(arguments));
    for (const double byte : numbers.numbers)
      bytes.text += static_cast<char>(byte >= 0 && byte < 256 ? static_cast<int>(byte) : 0);
    return bytes;
  }
  if (type == "PackedStringArray") return {.kind = Variant::Kind::Array, .items = std::move(arguments)};
  if (arguments.empty()) return numbers;
  if (type == "NodePath") arguments[0].kind = Variant::Kind::NodePath;
  return type == "NodePath" || type == "StringName" || type == "Array" || type == "Dictionary"
             ? std::move(arguments[0])
             : Variant{};
}

Variant TextCursor::value(int depth) {
  if (depth > kDeepestValue) refuse(fmt::format("this value is more than {} brackets deep", kDeepestValue));
  if (accept('[')) return {.kind = Variant::Kind::Array, .items = listUntil(']', depth)};
  if (accept('{')) return {.kind = Variant::Kind::Dictionary, .items = listUntil('}', depth)};
  if (accept('^')) return {.kind = Variant::Kind::NodePath, .text = string()};
  if (accept('&') || peek() == '"') return {.kind = Variant::Kind::String, .text = string()};

  const std::string_view spelling = word();
  if (spelling.empty()) unexpected("a value");
  if (const std::optional<double> number = numberIn(spelling))
    return {.kind = Variant::Kind::Number, .number = *number};
  if (spelling == "true" || spelling == "false")
    return {.kind = Variant::Kind::Bool, .number = spelling == "true" ? 1.0 : 0.0};
  if (spelling == "null" || spelling == "nil") return {};
  return constructed(spelling, depth);
}

}  // namespace diorama::godot
