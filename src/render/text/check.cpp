#include <fmt/core.h>

#include <diorama/renderer.hpp>
#include <set>

#include "core/text.hpp"
#include "render/text/layout.hpp"

namespace diorama {

Diagnostics checkTexts(const World& world) {
  constexpr std::size_t kMaxProblems = 100;
  Diagnostics problems;
  render::Fonts fonts;
  std::set<std::pair<std::string, std::string>> checked;
  std::set<std::string> broken;
  world.forEach<Text>([&](NodeId node, const Text& text) {
    if (problems.size() >= kMaxProblems || !checked.emplace(text.font.path, text.text).second) return;
    const auto report = [&](Severity severity, std::string code, std::string_view field,
                            const std::string& message) {
      const std::vector<Assignment> places = world.why(node, fmt::format("components.Text{}", field));
      problems.push_back({severity, std::move(code),
                          places.empty() ? world.location(node) : places.front().where,
                          fmt::format("Text on {}: {}", quote(world.address(node)), message)});
    };
    if (broken.contains(text.font.path)) return;
    if (const auto font = fonts.get(world, text.font.path); !font) {
      broken.insert(text.font.path);
      const Diagnostic& cause = font.error().first();
      if (text.font.path.empty()) return report(Severity::Error, cause.code, "", cause.message);
      // World::diagnostics has the files that scenes name and that are missing.
      if (cause.code == "missing-file" && !world.why(node, "components.Text.font").empty()) return;
      return report(Severity::Error, cause.code, ".font",
                    "the default font stands in for its own: " + cause.message);
    }
    const render::TextLayout layout = render::layOut(text, world, fonts);
    if (layout.missing != 0) {
      report(Severity::Warning, "missing-glyph", ".text",
             fmt::format("no font has U+{:04X}, so it shows as a box; give the text a `font` that has it",
                         static_cast<std::uint32_t>(layout.missing)));
    }
    if (layout.cutShort)
      report(Severity::Warning, "limit", ".text",
             fmt::format("only its first {} characters are drawn", render::kMaxTextLength));
  });
  return problems;
}

}  // namespace diorama
