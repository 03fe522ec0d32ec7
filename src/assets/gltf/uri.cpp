#include "assets/gltf/uri.hpp"

#include <array>
#include <charconv>
#include <cstdint>

#include "core/paths.hpp"

namespace diorama {
namespace {

constexpr std::uint32_t kNotBase64 = 1U << 31U;

constexpr std::array<std::uint32_t, 256> kBase64Digits = [] {
  constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<std::uint32_t, 256> digits{};
  digits.fill(kNotBase64);
  for (std::uint32_t digit = 0; digit < 64; ++digit)
    digits[static_cast<unsigned char>(kAlphabet[digit])] = digit;
  return digits;
}();

std::optional<std::string> base64Decoded(std::string_view text) {
  text = text.substr(0, text.find_last_not_of('=') + 1);
  if (text.size() % 4 == 1) return std::nullopt;
  std::string bytes((text.size() + 3) / 4 * 3, '\0');
  char* out = bytes.data();
  std::uint32_t seen = 0;
  const auto decodeFour = [&](const char* in) {
    const auto digit = [&](int place) { return kBase64Digits[static_cast<unsigned char>(in[place])]; };
    seen |= digit(0) | digit(1) | digit(2) | digit(3);
    const std::uint32_t bits = digit(0) << 18U | digit(1) << 12U | digit(2) << 6U | digit(3);
    for (const unsigned shift : {16U, 8U, 0U}) *out++ = static_cast<char>(bits >> shift);
  };
  const std::size_t whole = text.size() / 4 * 4;
  for (std::size_t at = 0; at < whole; at += 4) decodeFour(text.data() + at);
  if (whole < text.size()) decodeFour(std::string(text.substr(whole)).append("AA").c_str());
  if ((seen & kNotBase64) != 0) return std::nullopt;
  bytes.resize(text.size() * 3 / 4);
  return bytes;
}

/// Tabs and line breaks are no part of a URI.
std::string withoutBreaks(std::string_view text) {
  std::string plain(text);
  std::erase_if(plain, [](char c) { return c == '\t' || c == '\n' || c == '\r'; });
  return plain;
}

}  // namespace

std::string_view trimmedUri(std::string_view uri) {
  const auto isBlank = [](unsigned char c) { return c <= ' '; };
  while (!uri.empty() && isBlank(uri.front())) uri.remove_prefix(1);
  while (!uri.empty() && isBlank(uri.back())) uri.remove_suffix(1);
  return uri;
}

std::string pathInUri(std::string_view uri) { return percentDecoded(withoutBreaks(trimmedUri(uri))); }

std::string_view uriScheme(std::string_view uri) {
  const std::size_t end = uri.find_first_of(":/\\");
  return end != std::string_view::npos && uri[end] == ':' ? uri.substr(0, end) : std::string_view();
}

std::string percentDecoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::uint8_t byte = 0;
    const char* digits = text.data() + at + 1;
    if (text[at] == '%' && at + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      plain += static_cast<char>(byte);
      at += 2;
    } else {
      plain += text[at];
    }
  }
  return plain;
}

std::optional<std::string> dataUriContent(std::string_view uri) {
  const std::size_t comma = uri.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  const std::string_view content = uri.substr(comma + 1);
  if (!hasExtension(uri.substr(0, comma), ";base64")) return percentDecoded(withoutBreaks(content));
  std::optional<std::string> bytes = base64Decoded(content);
  return bytes ? std::move(bytes) : base64Decoded(percentDecoded(withoutBreaks(content)));
}

}  // namespace diorama
