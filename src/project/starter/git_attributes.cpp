#include "project/starter/git_attributes.hpp"

#include <fmt/core.h>

#include "assets/project/guids.hpp"

namespace diorama {
namespace {

constexpr std::string_view kMergeAttribute = "merge=diorama";

std::string withAttributeLine(std::string_view attributes, std::string_view line) {
  const std::string_view lineEnd = attributes.ends_with("\r\n") ? "\r\n" : "\n";
  const bool ended = attributes.empty() || attributes.ends_with('\n');
  return fmt::format("{}{}{}{}", attributes, ended ? "" : lineEnd, line, lineEnd);
}

}  // namespace

std::string withDriverAttributes(std::string_view attributes) {
  const std::string withScenes =
      attributes.find(kMergeAttribute) != std::string_view::npos
          ? std::string(attributes)
          : withAttributeLine(attributes, fmt::format("*.scene.json diff=diorama {}", kMergeAttribute));
  return withProjectFileAttribute(withScenes).value_or(withScenes);
}

std::optional<std::string> withProjectFileAttribute(std::string_view attributes) {
  if (attributes.find(kMergeAttribute) == std::string_view::npos ||
      attributes.find(kProjectFileName) != std::string_view::npos)
    return std::nullopt;
  return withAttributeLine(attributes, fmt::format("{} {}", kProjectFileName, kMergeAttribute));
}

}  // namespace diorama
