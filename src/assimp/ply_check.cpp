#include "assimp/ply_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <optional>

#include "assimp/source_file.hpp"
#include "assimp/text.hpp"

namespace diorama::model_import {
namespace {

struct PlyProperty {
  /// The bytes of one value.
  std::size_t size = 0;
  /// For a list, the bytes of its length; else 0.
  std::size_t lengthSize = 0;
};

struct PlyElement {
  std::string_view name;
  std::size_t count = 0;
  std::vector<PlyProperty> properties;
  /// Where the lines of its properties start in the header's text.
  std::size_t propertiesAt = 0;
};

struct PlyHeader {
  std::string_view encoding;
  std::vector<PlyElement> elements;
  /// Without the lines that assimp has no use for, since it stumbles over some.
  std::string text = "ply\n";
};

/// 0 for what is no type.
std::size_t sizeOfPlyType(std::string_view type) {
  static const std::map<std::string_view, std::size_t> kSizes{
      {"char", 1},  {"uchar", 1},   {"int8", 1},   {"uint8", 1},  {"short", 2}, {"ushort", 2},
      {"int16", 2}, {"uint16", 2},  {"int", 4},    {"uint", 4},   {"int32", 4}, {"uint32", 4},
      {"float", 4}, {"float32", 4}, {"double", 8}, {"float64", 8}};
  const auto known = kSizes.find(type);
  return known == kSizes.end() ? 0 : known->second;
}

std::optional<std::size_t> countIn(std::string_view word) {
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), count);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return count;
}

/// Other lines are remarks, which some exporters write without "comment". A keyword with stray bytes around
/// it counts, since passing over its line would misread the data.
bool declaresData(std::string_view firstWord) {
  return std::ranges::any_of(
      std::array{"format", "element", "property"},
      [word = lowerCase(firstWord)](const char* keyword) { return word.find(keyword) != std::string::npos; });
}

/// Returns whether the line is understood.
bool addHeaderLine(PlyHeader& header, const std::vector<std::string_view>& words) {
  if (words[0] == "format" && words.size() == 3) {
    header.encoding = words[1];
    return words[1] == "ascii" || words[1] == "binary_little_endian" || words[1] == "binary_big_endian";
  }
  if (words[0] == "element" && words.size() == 3 && countIn(words[2])) {
    header.elements.push_back({words[1], *countIn(words[2])});
    return true;
  }
  if (words[0] != "property" || words.size() < 3 || header.elements.empty()) return false;
  const bool isList = words[1] == "list" && words.size() >= 5;
  const PlyProperty property{sizeOfPlyType(words[isList ? 3 : 1]), isList ? sizeOfPlyType(words[2]) : 0};
  header.elements.back().properties.push_back(property);
  return property.size > 0 && isList == (property.lengthSize > 0);
}

/// Leaves `bytes` at the first byte of the data.
Result<PlyHeader> takePlyHeader(std::string_view& bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  if (lowerCase(takeLine(bytes)) != "ply")
    return fail("bad-asset", "the file is not PLY: it does not start with \"ply\"");
  const std::size_t lineEnd = bytes.starts_with("\r\n") ? 2 : 1;
  PlyHeader header;
  for (std::string_view line = takeLine(bytes); line != "end_header"; line = takeLine(bytes)) {
    if (bytes.empty()) return cutShort("its header has no \"end_header\"");
    if (line.empty()) continue;
    const std::vector<std::string_view> words = wordsOf(line);
    if (declaresData(words[0])) {
      if (!addHeaderLine(header, words))
        return fail("bad-asset",
                    fmt::format("the header's line \"{}\" is not valid PLY", line.substr(0, 80)));
    } else if (!line.starts_with("comment TextureFile")) {
      continue;
    }
    header.text += fmt::format("{}\n", fmt::join(words, " "));
    if (words[0] == "element") header.elements.back().propertiesAt = header.text.size();
  }
  if (header.encoding.empty()) return fail("bad-asset", "the file's header has no \"format\" line");
  bytes.remove_prefix(std::min(lineEnd, bytes.size()));
  header.text += "end_header\n";
  return header;
}

bool holdsTextElement(std::string_view line, const PlyElement& element) {
  const std::vector<std::string_view> words = wordsOf(line);
  std::size_t at = 0;
  for (const PlyProperty& property : element.properties) {
    if (at >= words.size()) return false;
    at += 1 + (property.lengthSize > 0 ? countIn(words[at]).value_or(words.size()) : 0);
  }
  return at <= words.size();
}

bool takeBinaryElement(std::string_view& data, const PlyElement& element, bool bigEndian) {
  for (const PlyProperty& property : element.properties) {
    if (data.size() < property.lengthSize) return false;
    std::uint64_t length = property.lengthSize > 0 ? 0 : 1;
    for (std::size_t place = 0; place < property.lengthSize; ++place)
      length =
          length << 8U | static_cast<std::uint8_t>(data[bigEndian ? place : property.lengthSize - 1 - place]);
    data.remove_prefix(property.lengthSize);
    if (data.size() / property.size < length) return false;
    data.remove_prefix(length * property.size);
  }
  return true;
}

/// assimp skips line ends after the header, even those that are the first bytes of binary data; how many
/// depends on its version. So the first element gets a further property, which starts the data with a zero.
std::string withPaddedStart(const PlyHeader& header, std::string_view data, bool bigEndian) {
  std::string file = header.text;
  const auto first = std::ranges::find_if(header.elements, [](const PlyElement& element) {
    return element.count > 0 && !element.properties.empty();
  });
  if (first == header.elements.end()) return file;
  file.insert(first->propertiesAt, "property uchar padding\n");
  for (std::size_t index = 0; index < first->count; ++index) {
    const std::string_view before = data;
    takeBinaryElement(data, *first, bigEndian);
    file += '\0';
    file += before.substr(0, before.size() - data.size());
  }
  return file += data;
}

}  // namespace

Result<std::string> completePly(std::string_view bytes) {
  const Result<PlyHeader> header = takePlyHeader(bytes);
  if (!header) return fail(header.error());
  const bool isText = header->encoding == "ascii";
  const bool bigEndian = header->encoding == "binary_big_endian";
  std::string_view rest = bytes;
  for (const PlyElement& element : header->elements) {
    for (std::size_t index = 0; index < element.count && !element.properties.empty(); ++index) {
      if (isText ? holdsTextElement(takeLine(rest), element) : takeBinaryElement(rest, element, bigEndian))
        continue;
      const std::string place = fmt::format("{} {} of {}", element.name, index + 1, element.count);
      if (!isText || takeLine(rest).empty()) return cutShort("it ends at " + place);
      return fail("bad-asset",
                  fmt::format("{} has fewer values than the header lists; export the file again", place));
    }
  }
  if (isText) return header->text + plainLines(bytes);
  if (bytes.starts_with('\n') || bytes.starts_with('\r')) return withPaddedStart(*header, bytes, bigEndian);
  return header->text + std::string(bytes);
}

}  // namespace diorama::model_import
