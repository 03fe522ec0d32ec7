#include "project/cells/bounds.hpp"

#include <algorithm>
#include <cmath>

#include "edit/definitions.hpp"
#include "world/sync.hpp"

namespace diorama {

bool outgrows(const Bounds& measured, const Bounds& written) {
  if (measured.empty() || written.empty()) return !measured.empty();
  for (int axis = 0; axis < 3; ++axis) {
    const float slack = 1e-3F + 1e-6F * std::max(std::abs(measured.min[axis]), std::abs(measured.max[axis]));
    if (measured.min[axis] < written.min[axis] - slack || measured.max[axis] > written.max[axis] + slack)
      return true;
  }
  return false;
}

Value shortBounds(const Bounds& box) {
  const Vec3 size = box.size();
  const double longest = std::max({size.x, size.y, size.z, 0.02F});
  // A step is at most a twentieth of the longest side: one metre for a side from 20 to 200.
  const double exponent = std::floor(std::log10(longest / 2)) - 1;
  const double unit = std::pow(10., std::abs(exponent));
  const auto corner = [&](Vec3 point, double outward) {
    const double roundingError = 1e-5 * std::min(longest, 10.);
    Value::Array numbers;
    for (int axis = 0; axis < 3; ++axis) {
      const double reach = outward * point[axis] - roundingError;
      const double rounded = exponent < 0 ? std::ceil(reach * unit) / unit : std::ceil(reach / unit) * unit;
      numbers.emplace_back(outward * rounded + 0.0);
    }
    return numbers;
  };
  return Value::Object{{"min", corner(box.min, -1)}, {"max", corner(box.max, 1)}};
}

Result<> writeBounds(Document& document, DefId cell, const Bounds& box) {
  return rewriteFields(document, cell, [&](Value& fields) {
    fields.find("stream")->set("bounds", shortBounds(box));
    return Result<>{};
  });
}

DefinitionSite definitionOfCell(const World& world, NodeId cell) {
  WorldState& state = world.state();
  const NodeRef node = state.find(cell);
  if (node.isPart()) return definitionSiteOf(state.instanceOf(node.slot)->source(), node.part);
  const SlotOrigin origin = originOf(state, node.slot);
  return {origin.file, origin.def};
}

}  // namespace diorama
