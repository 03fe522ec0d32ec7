#include "assets/gltf/uri.hpp"

#include <openssl/evp.h>

#include "core/paths.hpp"
#include "core/percent_encoding.hpp"

namespace diorama {
namespace {

/// The padding at the end may be left out. Nothing but base64's own digits may come before it.
std::optional<std::string> base64Decoded(std::string_view text) {
  text = text.substr(0, text.find_last_not_of('=') + 1);
  if (text.size() % 4 == 1 || text.find('=') != std::string_view::npos) return std::nullopt;
  std::string bytes((text.size() + 3) / 4 * 3, '\0');
  // OpenSSL takes whole groups of four digits, and skips blanks at the ends, which the count then shows.
  const auto decode = [](std::string_view groups, char* out) {
    const auto length = static_cast<int>(groups.size());
    return groups.empty() ||
           EVP_DecodeBlock(reinterpret_cast<unsigned char*>(out),
                           reinterpret_cast<const unsigned char*>(groups.data()), length) == length / 4 * 3;
  };
  const std::size_t whole = text.size() / 4 * 4;
  std::string last(text.substr(whole));
  if (!last.empty()) last.resize(4, 'A');
  if (!decode(text.substr(0, whole), bytes.data()) || !decode(last, bytes.data() + whole / 4 * 3))
    return std::nullopt;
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

std::optional<std::string> dataUriContent(std::string_view uri) {
  const std::size_t comma = uri.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  const std::string_view content = uri.substr(comma + 1);
  if (!hasExtension(uri.substr(0, comma), ";base64")) return percentDecoded(withoutBreaks(content));
  std::optional<std::string> bytes = base64Decoded(content);
  return bytes ? std::move(bytes) : base64Decoded(percentDecoded(withoutBreaks(content)));
}

}  // namespace diorama
