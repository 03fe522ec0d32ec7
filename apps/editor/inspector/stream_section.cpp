#include "inspector/stream_section.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <diorama/format.hpp>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <string>

#include "stage/node_edits.hpp"

namespace diorama::editor {
namespace {

constexpr const char* kFitButton = "fitBounds";
/// In the order of CellState.
constexpr std::array kCellStateTexts{"Not loaded, so its parts and parameters are not shown.", "Loading…",
                                     "Loaded.", "It does not load; Problems says why."};

Result<> setStream(Stage& stage, NodeId node, const char* field, const Value& value) {
  return stage.apply(Edit::set(stage.world().address(node), field, value), Reach::EveryChoice)
      .map([](const Edited&) {});
}

/// Rounds outwards to centimetres, and returns the length of the diagonal.
Result<float> fitCellBounds(Stage& stage, NodeId node) {
  if (stage.playing()) return fail("bad-edit", "Stop play first, since it may have moved the cell's parts.");
  const Result<Bounds> bounds = stage.world().streaming().measure(node);
  if (!bounds) return fail(bounds.error());
  const Bounds box = bounds->empty() ? Bounds{Vec3(0), Vec3(0)} : *bounds;
  // A float such as 0.3 must not gain a centimetre.
  constexpr double kNoise = 1e-3;
  const Value rounded = Value::Object{{"min", tidy(glm::floor(DVec3(box.min) * 100. + kNoise) / 100.)},
                                      {"max", tidy(glm::ceil(DVec3(box.max) * 100. - kNoise) / 100.)}};
  return setStream(stage, node, "stream.bounds", rounded).map([&] { return glm::length(box.size()); });
}

Result<> makeCell(Stage& stage, NodeId node) {
  return setStream(stage, node, "stream", Value::Object{})
      .and_then([&] { return fitCellBounds(stage, node); })
      .and_then([&](float across) {
        return setStream(stage, node, "stream.distance", 100 * std::max(std::ceil(across / 50), 1.F));
      });
}

}  // namespace

std::optional<Section> streamSection(const Stage& stage, NodeId node, const Value& definition) {
  World& world = stage.world();
  const std::optional<Cell> cell = world.streaming().cell(node);
  const bool isOwn = world.origin(node) == Origin::File && node != rootOf(world);
  if (!cell && (!isOwn || (world.source(node) != Source::Prefab && world.source(node) != Source::Model)))
    return std::nullopt;
  Section section{"Stream"};
  const auto add = [&](const char* path, const char* label, FieldType type, const Value& value) -> Field& {
    Field& field = section.fields.emplace_back();
    field.kind = Widget::Kind::Field;
    field.id = field.path = path;
    field.label = label;
    field.type = type;
    field.value = value;
    field.isSet = cell && !value.isNull();
    field.readOnly = !isOwn;
    field.doc = findBuiltInField(path)->doc;
    return field;
  };
  add("stream", "streamed", FieldType::Bool, cell.has_value());
  if (!cell) return section;
  const Value& stream = definition["stream"];
  Field& distance = add("stream.distance", "distance", FieldType::Number, stream["distance"]);
  distance.options.min = 0;
  distance.step = 1;
  if (const Value* bounds = stream.find("bounds")) {
    add("stream.bounds.min", "bounds min", FieldType::Vec3, (*bounds)["min"]);
    add("stream.bounds.max", "bounds max", FieldType::Vec3, (*bounds)["max"]);
  }
  if (isOwn) section.fields.push_back({{Widget::Kind::Button, kFitButton, "Fit Bounds"}});
  section.fields.push_back(
      {{Widget::Kind::Label, "cellState", kCellStateTexts.at(static_cast<std::size_t>(cell->state))}});
  return section;
}

std::optional<Result<>> writeStreamField(Stage& stage, NodeId node, const Field& field, const Value& value) {
  if (!field.component.empty()) return std::nullopt;
  if (field.id == kFitButton) return fitCellBounds(stage, node).map([](float /*across*/) {});
  if (field.path != "stream") return std::nullopt;
  if (value.asBool()) return makeCell(stage, node);
  return stage.apply(Edit::unset(stage.world().address(node), "stream"), Reach::EveryChoice)
      .map([](const Edited&) {});
}

}  // namespace diorama::editor
