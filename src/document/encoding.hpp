/// A file's bytes as UTF-8, and back.
#pragma once

#include <cstdint>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <string>
#include <string_view>

namespace diorama {

enum class Encoding : std::uint8_t { Utf8, Utf8WithMark, Utf16Little, Utf16Big };

struct DecodedText {
  /// Without the byte-order mark.
  std::string text;
  Encoding encoding = Encoding::Utf8;
};

/// Bytes that are taken for UTF-8 are not checked here: the scanner does that as it reads.
Result<DecodedText> decodeText(std::string bytes, const std::string& file);
std::string encodeText(std::string text, Encoding encoding);

/// Decodes and parses a JSON file that is no scene, such as a material or the project file.
Result<Value> parseJsonFile(std::string bytes, const std::string& file);

}  // namespace diorama
