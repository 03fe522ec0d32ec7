/// Converts a file's bytes to UTF-8 text, and back.
#pragma once

#include <cstdint>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <string>
#include <string_view>

namespace diorama {

enum class Encoding : std::uint8_t { Utf8, Utf8WithMark, Utf16Little, Utf16Big };

struct DecodedText {
  /// The UTF-8 text, without a byte-order mark.
  std::string text;
  Encoding encoding = Encoding::Utf8;
};

/// Detects the encoding and converts to UTF-8. UTF-8 input is not validated here; the scanner does that as it
/// reads.
Result<DecodedText> decodeText(std::string bytes, const std::string& file);
std::string encodeText(std::string text, Encoding encoding);

/// Decodes and parses a JSON file other than a scene, such as a material file or the project file.
Result<Value> parseJsonFile(std::string bytes, const std::string& file);

}  // namespace diorama
