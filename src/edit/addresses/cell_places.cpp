#include "edit/addresses/cell_places.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "compose/address/partition_cells.hpp"
#include "document/format/field_path.hpp"

namespace diorama {
namespace {

/// `a - b` without the digits that are only the rounding of the two.
double shortDifference(double a, double b) {
  const double noise = 4 * std::numeric_limits<double>::epsilon() * std::max(std::abs(a), std::abs(b));
  double scale = 1;
  for (int digits = 0; digits < std::numeric_limits<double>::digits10; ++digits, scale *= 10) {
    const double rounded = std::round((a - b) * scale) / scale;
    if (std::abs(rounded - (a - b)) <= noise) return rounded + 0.0;
  }
  return a - b;
}

void visitCellsIn(const CellRoute& outer, const ReadCell& read,
                  const std::function<void(const CellRoute&)>& visit, std::set<std::string>& met) {
  const Document& holder = *outer.file;
  for (const DefId cell : partitionCellsIn(holder)) {
    const std::shared_ptr<const Document> file = read(holder, cell);
    if (!file || !met.insert(file->path()).second) continue;
    CellRoute route{outer.steps, file.get(), outer.prefix + std::string(holder[cell].key) + "/",
                    holder.transform(cell).exactPosition()};
    route.steps.push_back({&holder, cell, outer.prefix});
    if (holder[cell].parent == kFileDef) route.origin += outer.origin;
    visit(route);
    visitCellsIn(route, read, visit, met);
  }
}

}  // namespace

CellPlace CellRoute::placeOf(DefId node) const {
  return {prefix + std::string((*file)[node].key),
          (*file)[node].parent == kFileDef ? std::optional(origin) : std::nullopt,
          file->value(node)["position"].asDVec3().value_or(DVec3(0))};
}

void forEachPartitionCell(const Document& scene, const ReadCell& read,
                          const std::function<void(const CellRoute&)>& visit) {
  std::set<std::string> met;
  visitCellsIn({{}, &scene, {}}, read, visit, met);
}

std::optional<Value> measuredFrom(DVec3 origin, Value position) {
  for (int axis = 0; axis < 3; ++axis) {
    if (origin[axis] == 0) continue;
    if (!position.isArray() || position.size() != 3 || !position.items()[axis].isNumber())
      return std::nullopt;
    Value& coordinate = position.editItems()[axis];
    coordinate = shortDifference(coordinate.asNumber(), origin[axis]);
  }
  return position;
}

Result<bool> followIntoCell(Document& document, DefId id, const FieldPath& at, const CellPlace& place) {
  const Value own = document.value(id);
  const Value* const override = valueAt(own, at);
  if (!place.origin || override == nullptr) return true;
  const Value* const position = override->find("position");
  if ((position != nullptr) == (override->find("parent") != nullptr)) return true;
  const DVec3 inCell = place.position;
  const std::optional<Value> now =
      position != nullptr ? measuredFrom(*place.origin, *position)
                          : measuredFrom(-*place.origin, Value::Array{inCell.x, inCell.y, inCell.z});
  if (!now) return false;
  return document.set(id, joined(at, FieldPath{"position"}), *now).map([] { return true; });
}

}  // namespace diorama
