#include "assets/gltf/part_names.hpp"

#include <unordered_map>

#include "core/percent_encoding.hpp"

namespace diorama {
namespace {

std::string escapedPartName(std::string_view name) {
  // In an address that segment leads to generated nodes.
  if (name == "__generated") return "%5F_generated";
  std::string segment;
  for (const char c : name) {
    if (c == '%' || c == '/' || c == '[') {
      segment += c == '%' ? "%25" : c == '/' ? "%2F" : "%5B";
    } else {
      segment += c;
    }
  }
  return segment;
}

}  // namespace

std::vector<std::string> partSegments(std::span<const std::string_view> names) {
  struct Uses {
    int total = 0;
    int next = 0;
  };
  std::unordered_map<std::string_view, Uses> uses;
  for (const std::string_view name : names) ++uses[name].total;
  std::vector<std::string> segments;
  segments.reserve(names.size());
  for (const std::string_view name : names) {
    std::string& segment = segments.emplace_back(escapedPartName(name));
    if (Uses& use = uses[name]; name.empty() || use.total > 1) {
      segment.append("[").append(std::to_string(use.next++)).append("]");
    }
  }
  return segments;
}

std::string partNameOf(std::string_view segment) {
  return percentDecoded(segment.substr(0, segment.find('[')));
}

}  // namespace diorama
