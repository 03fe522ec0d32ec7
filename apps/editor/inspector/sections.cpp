#include "inspector/sections.hpp"

#include <algorithm>
#include <tuple>

#include "inspector/arguments.hpp"
#include "inspector/built_in_sections.hpp"
#include "inspector/stream_section.hpp"

namespace diorama::editor {
namespace {

/// Beyond this many, a selection shows only the fields that every node has, and samples their values.
constexpr std::size_t kMostInspected = 64;

Section cardOf(Stage& stage, NodeId node, const std::string& type) {
  Section section{.title = type, .component = type};
  for (Widget& widget : stage.game().card(node, type).value_or(std::vector<Widget>())) {
    const std::string path =
        widget.kind == Widget::Kind::Field ? "components." + type + "." + widget.label : "";
    Field field{std::move(widget), path, type};
    if (!path.empty() && stage.world().streaming().refersAway(node, type, field.label))
      field.note = "It leads into a cell that is not loaded.";
    for (const Field& above : section.fields) {
      if (above.isHeading() && path.starts_with(above.path + ".")) field.depth = above.depth + 1;
    }
    section.fields.push_back(std::move(field));
  }
  return section;
}

std::vector<Section> sectionsOfNode(Stage& stage, NodeId node, bool commonOnly) {
  const Value definition = stage.world().definition(node);
  std::vector<Section> sections{transformSection(stage.world(), node, definition)};
  if (!commonOnly) {
    if (auto arguments = argumentsSection(stage, node))
      sections.insert(sections.begin(), std::move(*arguments));
    for (Section& source : sourceSections(stage.world(), node, definition))
      sections.push_back(std::move(source));
    for (const auto& [type, fields] : definition["components"].members()) {
      if (!fields.isNull()) sections.push_back(cardOf(stage, node, type));
    }
    if (auto material = materialSection(stage.world(), node, definition))
      sections.push_back(std::move(*material));
    if (auto stream = streamSection(stage, node, definition)) sections.push_back(std::move(*stream));
  }
  sections.push_back(switchesSection(stage.world(), node, definition));

  for (const std::string& path : stage.world().overridden(node)) {
    for (Section& section : sections) {
      for (Field& field : section.fields) {
        field.overridden = field.overridden || path == field.path || path.starts_with(field.path + ".");
      }
    }
  }
  return sections;
}

bool sameInnerField(const FieldInfo& a, const FieldInfo& b) {
  const auto shape = [](const FieldInfo& f) {
    return std::tie(f.name, f.type, f.array, f.defaultValue, f.options.choices, f.options.min, f.options.max);
  };
  return shape(a) == shape(b) && std::ranges::equal(a.fields, b.fields, sameInnerField);
}

unsigned differences(const Field& field, const Value& other) {
  const bool isVector =
      field.type == FieldType::Vec2 || field.type == FieldType::Vec3 || field.type == FieldType::Vec4;
  if (!isVector || field.array) return field.value == other ? 0 : ~0U;
  unsigned mask = 0;
  for (std::size_t axis = 0; axis < 4; ++axis) mask |= field.value[axis] == other[axis] ? 0 : 1U << axis;
  return mask;
}

/// Keeps the items that the other list has too, each as often as both have it.
void keepSharedItems(Value& list, Value::Array others) {
  std::erase_if(list.editItems(), [&](const Value& item) {
    const auto match = std::ranges::find(others, item);
    if (match == others.end()) return true;
    others.erase(match);
    return false;
  });
}

void keepShared(std::vector<Section>& sections, const std::vector<Section>& others) {
  std::erase_if(sections,
                [&](const Section& s) { return std::ranges::count(others, s.title, &Section::title) == 0; });
  for (Section& section : sections) {
    const std::vector<Field>& theirs = std::ranges::find(others, section.title, &Section::title)->fields;
    std::vector<Field> shared;
    for (Field& field : section.fields) {
      const auto other = std::ranges::find(theirs, field.id, &Field::id);
      if (other == theirs.end() || other->type != field.type || field.kind != Widget::Kind::Field) continue;
      // Two prefabs may each have a parameter of one name.
      if (other->array != field.array || other->options.choices != field.options.choices) continue;
      // A plane's size has two numbers, and a box's three.
      if (field.type == FieldType::Vec3 && !field.array && field.value.size() != other->value.size())
        continue;
      field.mixed |= differences(field, other->value);
      if (field.array && field.mixed != 0) keepSharedItems(field.value, other->value.items());
      field.readOnly = field.readOnly || other->readOnly;
      field.overridden = field.overridden || other->overridden;
      field.isSet = field.isSet || other->isSet;
      shared.push_back(std::move(field));
    }
    section.fields = std::move(shared);
  }
}

}  // namespace

bool Field::sameShape(const Field& other) const {
  const auto shape = [](const Field& f) {
    return std::tie(f.kind, f.id, f.type, f.array, f.readOnly, f.expression, f.options.choices, f.options.min,
                    f.options.max, f.depth);
  };
  return shape(*this) == shape(other) && std::ranges::equal(fields, other.fields, sameInnerField);
}

bool Section::sameShape(const Section& other) const {
  return title == other.title && std::ranges::equal(fields, other.fields, &Field::sameShape);
}

std::vector<Section> sectionsOf(Stage& stage, const std::vector<NodeId>& nodes) {
  if (nodes.empty()) {
    std::vector<Section> sections{environmentSection(stage)};
    if (auto arguments = argumentsSection(stage, {}))
      sections.insert(sections.begin(), std::move(*arguments));
    return sections;
  }
  const bool many = nodes.size() > kMostInspected;
  std::vector<Section> sections = sectionsOfNode(stage, nodes.back(), many);
  const std::size_t stride = nodes.size() / kMostInspected + 1;
  for (std::size_t i = 0; i + 1 < nodes.size(); i += stride) {
    keepShared(sections, sectionsOfNode(stage, nodes[i], many));
  }
  return sections;
}

Field fieldOn(Stage& stage, NodeId node, const Field& field) {
  const std::vector<Section> sections = field.component.empty()
                                            ? sectionsOfNode(stage, node, false)
                                            : std::vector{cardOf(stage, node, field.component)};
  for (const Section& section : sections) {
    const auto found = std::ranges::find(section.fields, field.id, &Field::id);
    if (found != section.fields.end()) return *found;
  }
  return field;
}

}  // namespace diorama::editor
