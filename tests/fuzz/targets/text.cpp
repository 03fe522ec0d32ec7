// The first file is the words of a Text, and the file `font` is its font.
#include <cmath>

#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/promises.hpp"
#include "render/text/layout.hpp"

namespace diorama::fuzz {
namespace {

void checkOutline(const render::Font& font, unsigned glyph) {
  for (const auto& [from, control, to] : font.outline(glyph)) {
    require(
        glm::clamp(control, glm::min(from, to), glm::max(from, to)) == control && std::isfinite(to.x + to.y),
        "a glyph's curve turns back on neither axis");
  }
}

}  // namespace

bool runText(std::string_view input) {
  Bundle bundle = Bundle::split(input);
  const auto files = std::make_shared<MemoryFiles>();
  files->write(kFolder + "font", bundle.named["font"]);
  const World world({.files = files});
  // Reading the default font takes longer than all the rest, so each input starts from a copy that has it.
  static const render::Fonts kWithDefault = [&] {
    render::Fonts fonts;
    required(fonts.get(world, ""), "the default font loads");
    return fonts;
  }();
  render::Fonts fonts = kWithDefault;
  if (const auto font = fonts.get(world, kFolder + "font"); !font) refused(font.error());
  for (const float width : {0.F, 2.F}) {
    const render::TextLayout layout =
        render::layOut({.text = bundle.first, .font = {kFolder + "font"}, .width = width}, world, fonts);
    require(std::isfinite(layout.size.x + layout.size.y), "a text has a size");
    for (const render::PlacedGlyph& glyph : layout.glyphs) {
      require(std::isfinite(glyph.origin.x + glyph.origin.y), "a glyph has a place");
      if (width == 0) checkOutline(*glyph.font, glyph.glyph);
    }
  }
  return true;
}

Inputs textSeeds() { return {"Go (12) שלום, مرحبا\r\nfine\tcafe\u0301 中文"}; }

}  // namespace diorama::fuzz
