#include "assets/gltf/json.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <diorama/value.hpp>
#include <limits>
#include <optional>

#include "core/utf8.hpp"

namespace diorama {

using JsonElement = simdjson::dom::element;

struct JsonAccess {
  static Json wrap(JsonElement element) {
    Json json;
    json.handle_ = std::bit_cast<decltype(json.handle_)>(element);
    json.present_ = true;
    return json;
  }

  template <class T>
  static T as(const Json& json, std::string_view kind) {
    if (!json) json.refuse("is missing");
    T value{};
    if (std::bit_cast<JsonElement>(json.handle_).get(value) != simdjson::SUCCESS) {
      json.refuse(fmt::format("is not {}", kind));
    }
    return value;
  }

  /// Extends `path` down to `wanted`, and counts the keys and values that come before it.
  static bool search(JsonElement at, const Json& wanted, std::string& path, std::size_t& tokens) {
    if (wrap(at).handle_ == wanted.handle_) return true;
    ++tokens;
    if (simdjson::dom::object object; at.get(object) == simdjson::SUCCESS) {
      for (const auto member : object) {
        if (!search(member.value, wanted, path, ++tokens)) continue;
        path.insert(0, fmt::format(".{}", member.key));
        return true;
      }
    } else if (simdjson::dom::array array; at.get(array) == simdjson::SUCCESS) {
      std::size_t index = 0;
      for (const JsonElement item : array) {
        if (search(item, wanted, path, tokens)) {
          path.insert(0, fmt::format("[{}]", index));
          return true;
        }
        ++index;
      }
    }
    return false;
  }
};

namespace {

/// The offset, in valid JSON, of the key or value that has `tokens` keys and values before it.
std::size_t offsetOfJsonToken(std::string_view text, std::size_t tokens) {
  constexpr std::string_view kBetween = " \t\r\n,:]}";
  std::size_t at = text.find_first_not_of(kBetween);
  for (; tokens > 0; --tokens) {
    if (text[at] == '"') {
      for (++at; text[at] != '"';) at += text[at] == '\\' ? 2 : 1;
    } else if (text[at] != '{' && text[at] != '[') {
      at = text.find_first_of(kBetween, at);
    }
    at = text.find_first_not_of(kBetween, at + 1);
  }
  return at;
}

void setLineAndColumn(Location& where, std::string_view before) {
  where.line = 1 + static_cast<int>(std::ranges::count(before, '\n'));
  const auto startsCharacter = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  where.column =
      1 + static_cast<int>(std::ranges::count_if(before.substr(before.rfind('\n') + 1), startsCharacter));
}

constexpr std::string_view kExportAgain = "; export the model again";

/// The text with `null` for each NaN or infinity outside a string.
std::string withoutNonNumbers(std::string_view text) {
  std::string out;
  bool inString = false;
  for (std::size_t at = 0; at < text.size();) {
    constexpr auto kWords = std::to_array<std::string_view>(
        {"NaN", "-NaN", "nan", "-nan", "Infinity", "-Infinity", "inf", "-inf"});
    const auto stands = [&](std::string_view word) { return text.substr(at).starts_with(word); };
    if (const auto* word = inString ? kWords.end() : std::ranges::find_if(kWords, stands);
        word != kWords.end()) {
      out += "null";
      at += word->size();
      continue;
    }
    const std::size_t length = inString && text[at] == '\\' ? 2 : 1;
    inString = inString != (text[at] == '"');
    out += text.substr(at, length);
    at += length;
  }
  return out;
}

}  // namespace

void GltfNotes::slip(const Json& place, std::string_view complaint, std::string_view loss) {
  if (complaint.ends_with(kExportAgain)) complaint.remove_suffix(kExportAgain.size());
  faults.push_back(
      {place, fmt::format("{}, so {}{}", complaint, loss, kExportAgain), "model-flaw", Severity::Warning});
}

std::string_view GltfNotes::nameOf(const Json& item) {
  std::string_view name;
  attempt("it has no name", [&] { name = item["name"].string(""); });
  return name;
}

Json Json::at(std::string_view path) const {
  const std::size_t slash = path.find('/');
  return slash == std::string_view::npos ? (*this)[path]
                                         : (*this)[path.substr(0, slash)].at(path.substr(slash + 1));
}

bool Json::isObject() const { return present_ && std::bit_cast<JsonElement>(handle_).is_object(); }
bool Json::isArray() const { return present_ && std::bit_cast<JsonElement>(handle_).is_array(); }

namespace {

/// Exporters written in Lua or PHP cannot tell `[]` from `{}`.
bool isEmptyContainer(const Json& json) {
  if (json.isArray()) return JsonAccess::as<simdjson::dom::array>(json, "an array").size() == 0;
  return json.isObject() && JsonAccess::as<simdjson::dom::object>(json, "an object").size() == 0;
}

}  // namespace

Json Json::operator[](std::string_view key) const {
  if (!present_) return *this;
  // Of two members with one key, glTF takes the later.
  std::optional<JsonElement> found;
  if (!isEmptyContainer(*this)) {
    for (const auto member : JsonAccess::as<simdjson::dom::object>(*this, "an object")) {
      if (member.key == key) found = member.value;
    }
  }
  if (found && !found->is_null()) return JsonAccess::wrap(*found);
  Json missing = *this;
  missing.present_ = false;
  missing.missingKey_ = key;
  return missing;
}

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  if (!present_ || isEmptyContainer(*this)) return items;
  const auto array = JsonAccess::as<simdjson::dom::array>(*this, "an array");
  items.reserve(array.size());
  for (const JsonElement item : array) items.push_back(JsonAccess::wrap(item));
  return items;
}

std::vector<std::pair<std::string_view, Json>> Json::members() const {
  std::vector<std::pair<std::string_view, Json>> members;
  if (!present_ || isEmptyContainer(*this)) return members;
  for (const auto member : JsonAccess::as<simdjson::dom::object>(*this, "an object")) {
    members.emplace_back(member.key, JsonAccess::wrap(member.value));
  }
  return members;
}

bool Json::flag() const { return present_ && JsonAccess::as<bool>(*this, "true or false"); }

std::string_view Json::string() const { return JsonAccess::as<std::string_view>(*this, "a string"); }

float Json::number() const {
  const auto value = JsonAccess::as<double>(*this, "a number");
  if (!std::isfinite(static_cast<float>(value))) refuse("is too large for a 32-bit float");
  return static_cast<float>(value);
}

void Json::numbers(std::span<float> out) const {
  if (!present_) return;
  const std::vector<Json> given = items();
  if (given.size() != out.size()) refuse(fmt::format("has {} numbers, not {}", given.size(), out.size()));
  std::ranges::transform(given, out.begin(), [](const Json& item) { return item.number(); });
}

void Json::exactNumbers(std::span<double> out) const {
  std::ranges::transform(items(), out.begin(),
                         [](const Json& item) { return JsonAccess::as<double>(item, "a number"); });
}

std::size_t Json::size() const {
  const auto value = JsonAccess::as<double>(*this, "a number");
  if (value < 0 || value > std::numeric_limits<std::uint32_t>::max() || value != std::floor(value)) {
    refuse(fmt::format("is {}, not a whole number from 0 to 4294967295", value));
  }
  return static_cast<std::size_t>(value);
}

std::size_t Json::index(std::size_t count) const {
  const std::size_t value = size();
  if (value >= count) refuse(fmt::format("is {}, but the list that it points into has {}", value, count));
  return value;
}

std::string Json::text() const {
  return present_ ? simdjson::minify(std::bit_cast<JsonElement>(handle_)) : std::string();
}

void Json::refuse(std::string complaint, std::string code) const {
  if (code == "bad-asset") complaint += kExportAgain;
  throw GltfFault{*this, std::move(complaint), std::move(code)};
}

struct JsonText::Parsed {
  simdjson::dom::parser parser;
  JsonElement root;
  std::string_view text;
  std::string file;
  bool hasLines = false;
};

Result<JsonText> JsonText::parse(std::string_view text, const std::string& file, bool hasLines) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  auto parsed = std::make_shared<Parsed>();
  parsed->text = text;
  parsed->file = file;
  parsed->hasLines = hasLines;
  const simdjson::error_code error = parsed->parser.parse(text.data(), text.size()).get(parsed->root);
  if (error == simdjson::SUCCESS) {
    JsonText json;
    json.parsed_ = std::move(parsed);
    return json;
  }
  // The fast parser does not say where it stopped, so the careful one is asked.
  const Result<Value> careful = Value::parse(text, file);
  return fail("bad-asset",
              fmt::format("the model is not valid JSON: {}",
                          !careful ? careful.error().first().message
                          : error == simdjson::TAPE_ERROR
                              ? "glTF allows no comments and no trailing commas; take them out"
                              : simdjson::error_message(error)),
              careful || !hasLines ? Location{file} : careful.error().first().where);
}

Result<JsonText> JsonText::parseLeniently(std::string_view text, const std::string& file, bool hasLines,
                                          GltfNotes& notes) {
  Result<JsonText> strict = parse(text, file, hasLines);
  if (strict) return strict;
  const auto mended = std::make_shared<const std::string>(withoutNonNumbers(asUtf8(text)));
  if (*mended == text) return strict;
  return parse(*mended, file, hasLines).map([&](JsonText&& json) {
    json.mended_ = mended;
    if (isUtf8(text)) {
      notes.slip(json.root(), "holds NaN or Infinity, which JSON does not allow",
                 "those numbers count as missing");
    } else {
      notes.slip(json.root(), "is not in UTF-8", "its names have U+FFFD for the stray bytes");
    }
    return std::move(json);
  });
}

Json JsonText::root() const { return JsonAccess::wrap(parsed_->root); }

Diagnostic JsonText::describe(const GltfFault& fault) const {
  std::string path;
  std::size_t tokens = 0;
  Location where{parsed_->file};
  if (JsonAccess::search(parsed_->root, fault.place, path, tokens) && parsed_->hasLines) {
    setLineAndColumn(where, parsed_->text.substr(0, offsetOfJsonToken(parsed_->text, tokens)));
  }
  if (!fault.place) path.append(".").append(fault.place.missingKey_);
  if (path.starts_with('.')) path.erase(0, 1);
  return {fault.severity, fault.code, std::move(where),
          fmt::format("{} {}", path.empty() ? "the model" : path, fault.complaint)};
}

}  // namespace diorama
