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

bool overridesParentOf(const Fields& instance, std::string_view address) {
  return instance.instance && instance.instance->restructures &&
         std::ranges::any_of(instance.instance->overrides, [&](const Override& over) {
           return over.address == address && (over.fields->set & Fields::kParent) != 0;
         });
}

}  // namespace

CellPlace CellRoute::placeOf(DefId node) const {
  const std::string address = prefix + std::string((*file)[node].key);
  const auto moves = [&](const Step& step) {
    const std::size_t start = step.prefix.size() + (*step.holder)[step.cell].key.size() + 1;
    return overridesParentOf(*step.holder->fields(step.cell), std::string_view(address).substr(start));
  };
  return {address, (*file)[node].parent == kFileDef ? std::optional(origin) : std::nullopt,
          file->value(node)["position"].asDVec3().value_or(DVec3(0)), std::ranges::any_of(steps, moves)};
}

bool givesParent(const Fields& instance, std::string_view key, const CellPlace& place) {
  return overridesParentOf(instance, key) || overridesParentOf(instance, place.address);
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
  if (!place.origin || place.hasOtherParent || override == nullptr) return true;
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
