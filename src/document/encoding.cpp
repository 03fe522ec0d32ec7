#include "document/encoding.hpp"

#include <utf8cpp/utf8.h>

#include <iterator>

#include "core/text.hpp"
#include "core/utf8.hpp"

namespace diorama {
namespace {

Result<DecodedText> decodeUtf16(std::string_view bytes, Encoding encoding, const std::string& file) {
  const std::size_t high = encoding == Encoding::Utf16Big ? 0 : 1;
  std::u16string units;
  units.reserve(bytes.size() / 2);
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[i + high]) << 8U |
                                   static_cast<unsigned char>(bytes[i + 1 - high]));
  }
  std::string text;
  text.reserve(units.size());
  bool whole = bytes.size() % 2 == 0;
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::exception&) {
    whole = false;
  }
  if (whole) return DecodedText{std::move(text), encoding};
  // `text` holds all that came before the broken character.
  return fail("syntax", "this UTF-16 character is cut in half; retype it, or restore the file",
              locationIn(file, text, text.size()));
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
  const std::u16string units = u'\uFEFF' + utf8::utf8to16(utf8::replace_invalid(text));
  const bool big = encoding == Encoding::Utf16Big;
  std::string bytes;
  bytes.reserve(units.size() * 2);
  for (const char16_t unit : units) {
    bytes += static_cast<char>(big ? unit >> 8U : unit);
    bytes += static_cast<char>(big ? unit : unit >> 8U);
  }
  return bytes;
}

Result<Value> parseJsonFile(std::string bytes, const std::string& file) {
  return decodeText(std::move(bytes), file).and_then([&](const DecodedText& decoded) {
    return Value::parse(decoded.text, file);
  });
}

}  // namespace diorama
