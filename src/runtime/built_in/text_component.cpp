#include <diorama/text.hpp>

#include "runtime/built_in/built_in.hpp"

namespace diorama {

void addTextComponent(ComponentRegistry& types) {
  types.addBuiltIn<Text>("Text", 2)
      .field("text", &Text::text)
      .field("size", &Text::size, {.min = 0})
      .field("color", &Text::color)
      .field("font", &Text::font)
      .field("anchor", &Text::anchor,
             {.choices = {"none", "top-left", "top", "top-right", "left", "center", "right", "bottom-left",
                          "bottom", "bottom-right"}})
      .field("offset", &Text::offset)
      .field("align", &Text::align, {.choices = {"auto", "left", "center", "right"}})
      .field("width", &Text::width, {.min = 0})
      .field("opacity", &Text::opacity, {.min = 0, .max = 1})
      .field("shadow", &Text::shadow)
      .field("billboard", &Text::billboard);
}

}  // namespace diorama
