#include "edit/edits/varying_transform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "compose/parameters/binding.hpp"
#include "core/text.hpp"
#include "edit/edits/target_text.hpp"

namespace diorama {
namespace {

constexpr float kSameAxis = 1e-5F;

/// Why a field varies.
struct Variation {
  /// As "is computed as ..."; "" for a field that does not vary.
  std::string cause;
  /// Its value, if this file computes it.
  Value written;
};

/// A formula as people read it: "[0, floors * 3, 0]".
std::string spokenFormula(const Value& value) {
  for (const char* form : {"$param", "$expr"}) {
    if (const Value* source = value.find(form)) return source->asString();
  }
  if (!value.isArray()) return value.text();
  std::string text;
  for (const Value& item : value.items()) text += (text.empty() ? "" : ", ") + spokenFormula(item);
  return "[" + text + "]";
}

/// Any choice counts, whether it is chosen or not.
Variation variationByChoice(const FileView& view, Target target, const std::string& field) {
  const Value settings = view.document().value(kFileDef);
  for (const WrittenOverride& over : writtenChoiceOverrides(settings)) {
    if (over.fields->find(field) == nullptr && over.fields->find(rivalOf(field)) == nullptr) continue;
    const Target reached = view.resolve(over.address);
    if (reached.def == target.def && reached.part == target.part)
      return {"is set by the choice " + quote(over.at[2]), {}};
  }
  return {};
}

Variation variationOf(const Editing& editing, Target target, const std::string& field) {
  const FileView& view = editing.view;
  if (!view.document().file().choiceOverrides.empty()) {
    if (Variation chosen = variationByChoice(view, target, field); !chosen.cause.empty()) return chosen;
  }
  const TargetText text(editing.changes, view, target);
  const Value own = text.fieldsAt(text.holderFor(field));
  if (const Value* written = own.find(field) != nullptr ? own.find(field) : own.find(rivalOf(field))) {
    if (view.document().file().version < 2 || !holdsComputed(*written)) return {};
    return {"is computed as " + spokenFormula(*written), *written};
  }
  const Fields* inherited = view.inheritedFields(target);
  for (const Binding& binding : inherited != nullptr ? bindingsOf(*inherited) : std::span<const Binding>()) {
    const std::string_view key = topFieldOf(*binding.field).name.key;
    if (key == field || key == rivalOf(field))
      return {"is computed by its prefab as " + spokenFormula(binding.value), {}};
  }
  return {};
}

/// Whether a point's coordinate on this axis stays as it is, and has no say in its other coordinates.
bool leavesAxisAlone(const Affine& change, int axis, float noise) {
  Vec3 unit(0);
  unit[axis] = 1;
  const Vec4& row = change.rows.at(static_cast<std::size_t>(axis));
  return glm::distance(change.axis(axis), unit) <= kSameAxis && glm::distance(Vec3(row), unit) <= kSameAxis &&
         std::abs(row.w) <= noise;
}

/// Whether it only shifts, and scales evenly.
bool turnsNothing(const Affine& change) {
  const float size = change.axis(0).x;
  const auto isAlong = [&](int axis, Vec3 unit) {
    return glm::distance(change.axis(axis), unit * size) <= kSameAxis * size;
  };
  return size > 0 && isAlong(0, {1, 0, 0}) && isAlong(1, {0, 1, 0}) && isAlong(2, {0, 0, 1});
}

/// Whether it only shifts and turns.
bool scalesNothing(const Affine& change) {
  const auto isUnit = [&](int axis) { return std::abs(glm::length(change.axis(axis)) - 1) <= kSameAxis; };
  return isUnit(0) && isUnit(1) && isUnit(2) && std::abs(determinant(change) - 1) <= 3 * kSameAxis;
}

}  // namespace

Result<VaryingTransform> varyingPiecesKept(const Editing& editing, Target target, const Affine& change,
                                           float noise) {
  const FileView& view = editing.view;
  const auto refusal = [&](std::string_view field, const Variation& why) {
    return fail(
        "bad-edit",
        fmt::format("the {} of {} {}, so it cannot keep its place under the new parent; choose a parent "
                    "that stands where the present one does, or give it a plain {} first",
                    field, quote(view.address(target)), why.cause, field),
        view.locate(target));
  };
  if (!view.document().file().choiceOverrides.empty()) {
    if (const Variation parent = variationByChoice(view, target, "parent"); !parent.cause.empty()) {
      return fail("bad-edit",
                  fmt::format("the parent of {} {}; take that out of the choice first",
                              quote(view.address(target)), parent.cause),
                  view.locate(target));
    }
  }

  VaryingTransform varying;
  const Variation position = variationOf(editing, target, "position");
  const bool byItem = position.written.isArray() && position.written.size() == varying.position.size();
  if (byItem) varying.writtenPosition = position.written;
  for (std::size_t axis = 0; axis < varying.position.size() && !position.cause.empty(); ++axis) {
    varying.position.at(axis) = !byItem || holdsComputed(position.written[axis]);
    if (varying.position.at(axis) && !leavesAxisAlone(change, static_cast<int>(axis), noise))
      return refusal("position", position);
  }
  const Variation rotation = variationOf(editing, target, "rotation");
  varying.rotation = !rotation.cause.empty();
  if (varying.rotation && !turnsNothing(change)) return refusal("rotation", rotation);
  const Variation scale = variationOf(editing, target, "scale");
  varying.scale = !scale.cause.empty();
  if (varying.scale && !scalesNothing(change)) return refusal("scale", scale);
  return varying;
}

}  // namespace diorama
