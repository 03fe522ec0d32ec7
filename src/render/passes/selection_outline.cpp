#include "render/passes/selection_outline.hpp"

#include <algorithm>
#include <cmath>

namespace diorama::render {

void SelectionOutline::draw(Device& device, const Frame& frame, const Target& picture) {
  if (frame.options.selection.empty()) return;
  findParts(frame);
  ListQuery query = frame.query();
  query.only = parts_;
  query.skippedArea = 0;
  meshes_.list.update(frame.world, device.tables, query, false);
  if (meshes_.list.drawn() == 0) return;

  mask_.begin({frame.options.width, frame.options.height, {GL_R8}});
  const Vec4 none(0);
  glClearBufferfv(GL_COLOR, 0, &none.x);
  glDisable(GL_BLEND);
  meshes_.draw(device, frame.pass(PassKind::Mask));

  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, picture.name());
  glEnable(GL_BLEND);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
  line_.use({mask_.texture(0)});
  glUniform3fv(0, 1, &kSelectionColor.x);
  glUniform1i(1, std::max(2, static_cast<int>(std::lround(frame.lens.size.y / 450))));
  line_.draw();
}

void SelectionOutline::findParts(const Frame& frame) {
  if (!stamp_.renew(frame.world) && selection_ == frame.options.selection) return;
  selection_ = frame.options.selection;
  parts_ = std::make_shared<const PartsBySlot>(meshesBelow(frame.nodes, selection_));
}

}  // namespace diorama::render
