#include "document/encoding.hpp"

#include <algorithm>

#include "core/utf8.hpp"

namespace diorama {
namespace {

Result<DecodedText> decodeUtf16(std::string_view bytes, Encoding encoding, const std::string& file) {
  const std::size_t high = encoding == Encoding::Utf16Big ? 0 : 1;
  const auto unitAt = [&](std::size_t i) -> char32_t {
    if (i + 1 >= bytes.size()) return 0;
    return static_cast<unsigned char>(bytes[i + high]) * 256U +
           static_cast<unsigned char>(bytes[i + 1 - high]);
  };
  std::string text;
  text.reserve(bytes.size() / 2);
  for (std::size_t i = 2; i < bytes.size(); i += 2) {
    char32_t code = unitAt(i);
    if (code >> 10U == 0x36 && unitAt(i + 2) >> 10U == 0x37) {
      i += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (unitAt(i) & 0x3FFU);
    } else if (code >> 11U == 0x1B || i + 1 == bytes.size()) {
      TextPosition position;
      position.advance(text);
      return fail("syntax", "this UTF-16 character is cut in half; retype it, or restore the file",
                  {file, position.line, position.column});
    }
    appendUtf8(text, code);
  }
  return DecodedText{std::move(text), encoding};
}

}  // namespace

Result<DecodedText> decodeText(std::string bytes, const std::string& file) {
  using namespace std::string_view_literals;
  if (bytes.size() > std::size_t{1} << 30U) {
    return fail("limit", "this file is larger than 1 GiB; split it into prefabs", {file, 1, 1});
  }
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) {
    return fail("syntax", "this file is in UTF-32; save it as UTF-8", {file, 1, 1});
  }
  if (bytes.starts_with("\xFF\xFE")) return decodeUtf16(bytes, Encoding::Utf16Little, file);
  if (bytes.starts_with("\xFE\xFF")) return decodeUtf16(bytes, Encoding::Utf16Big, file);
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) {
    return fail("syntax", "this file looks like UTF-16 without a byte-order mark; save it as UTF-8",
                {file, 1, 1});
  }
  if (!bytes.starts_with(kUtf8Mark)) return DecodedText{std::move(bytes), Encoding::Utf8};
  bytes.erase(0, kUtf8Mark.size());
  return DecodedText{std::move(bytes), Encoding::Utf8WithMark};
}

std::string encodeText(std::string text, Encoding encoding) {
  if (encoding == Encoding::Utf8WithMark) text.insert(0, kUtf8Mark);
  if (encoding == Encoding::Utf8 || encoding == Encoding::Utf8WithMark) return text;
  std::string bytes;
  bytes.reserve(text.size() * 2 + 2);
  const auto put = [&](char32_t unit) {
    const bool big = encoding == Encoding::Utf16Big;
    bytes += static_cast<char>(big ? unit >> 8U : unit);
    bytes += static_cast<char>(big ? unit : unit >> 8U);
  };
  put(0xFEFF);
  for (std::string_view rest = text; !rest.empty();) {
    const Character character = firstCharacter(rest);
    if (character.code >= 0x10000) put(0xD800 + ((character.code - 0x10000) >> 10U));
    put(character.code >= 0x10000 ? 0xDC00 + (character.code & 0x3FFU) : character.code);
    rest.remove_prefix(std::max<std::size_t>(character.length, 1));
  }
  return bytes;
}

Result<Value> parseJsonFile(std::string bytes, const std::string& file) {
  return decodeText(std::move(bytes), file).and_then([&](const DecodedText& decoded) {
    return Value::parse(decoded.text, file);
  });
}

}  // namespace diorama
