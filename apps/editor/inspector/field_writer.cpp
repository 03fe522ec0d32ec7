#include "inspector/field_writer.hpp"

#include <QDir>
#include <algorithm>
#include <string>
#include <utility>

#include "base/convert.hpp"
#include "inspector/arguments.hpp"
#include "inspector/built_in_sections.hpp"
#include "inspector/stream_section.hpp"
#include "stage/choice_editing.hpp"
#include "stage/computed_fields.hpp"
#include "stage/node_edits.hpp"
#include "stage/play_values.hpp"

namespace diorama::editor {
namespace {

/// The world joins an asset's path to its file's folder, and the file wants it back from there.
Value withRelativeAssets(const Stage& stage, Value value) {
  if (const Value* path = value.find("$asset"); path && QDir::isAbsolutePath(qt(path->asString()))) {
    value.set("$asset", stage.relative(path->asString()));
  } else if (value.isArray()) {
    for (Value& item : value.editItems()) item = withRelativeAssets(stage, item);
  } else if (value.isObject()) {
    for (auto& [key, member] : value.editMembers()) member = withRelativeAssets(stage, member);
  }
  return value;
}

bool holdsNull(const Value& value) {
  return value.isNull() || std::ranges::any_of(value.items(), holdsNull) ||
         std::ranges::any_of(value.members(), holdsNull, &Value::Member::second);
}

/// Puts back into `value` the references of `written` that lead nowhere, which the world gives as null.
void restoreDanglingRefs(Value& value, const Value& written) {
  if (value.isNull() && written.find("$ref")) {
    value = written;
  } else if (value.isArray() && value.size() == written.size()) {
    for (std::size_t i = 0; i < value.size(); ++i) restoreDanglingRefs(value.editItems()[i], written[i]);
  } else if (value.isObject()) {
    for (auto& [key, member] : value.editMembers()) restoreDanglingRefs(member, written[key]);
  }
}

/// The field as one node has it. A list keeps the address in each of its references, so that editing one item
/// does not erase another whose node is missing for the moment.
Field writableField(Stage& stage, NodeId node, const Field& field) {
  Field own = fieldOn(stage, node, field);
  if (own.path.empty() || own.value.isNull() || !holdsNull(own.value)) return own;
  const std::vector<Assignment> places = stage.world().why(node, own.path);
  if (!places.empty() && places[0].where.file == stage.path())
    restoreDanglingRefs(own.value, places[0].value);
  return own;
}

Result<> applyEdit(Stage& stage, const Edit& edit) {
  return stage.apply(edit).map([](const Edited&) {});
}

Result<> writeOne(Stage& stage, NodeId node, const Field& field, const Value& value) {
  const bool cleared = field.files.empty() ? value.isNull() && (field.type == FieldType::Number ||
                                                                field.type == FieldType::Integer)
                                           : value.asString().empty();
  if (field.isArgument()) {
    if (!cleared) return writeArgument(stage, node, field, value);
    return resetField(stage, node ? std::vector{node} : std::vector<NodeId>{}, field);
  }
  if (std::optional<Result<>> written = writeStreamField(stage, node, field, value)) return *written;
  const std::string address = node ? stage.world().address(node) : "/";
  if (!field.component.empty()) {
    const Result<Edit> edit = keepingFormulas(stage, node, Edit::set(address, field.path, value));
    if (!edit) return fail(edit.error());
    // A card takes references as live nodes only, and no formulas. Nor does it know of choices.
    const bool hasAddress =
        std::ranges::any_of(value.items(), [](const Value& item) { return item.find("$ref") != nullptr; });
    if (hasAddress || ChoiceEditing::on(stage) != nullptr || !formulaOf(edit->value).empty())
      return applyEdit(stage, *edit);
    return stage.game().card(node, field.component, {field.id, value}).map([](const auto&) {});
  }
  if (field.path == "env.fog" && !value.asBool() && !field.isSet)
    return fail("bad-edit",
                "The fog comes from this scene's base. Turn it off there, or move it far away here.");
  if (field.path == "env.fog") {
    const Value fog = Value::Object{{"color", "#b8c4d0"}, {"near", 10}, {"far", 100}};
    return applyEdit(stage,
                     value.asBool() ? Edit::set(address, field.path, fog) : Edit::unset(address, field.path));
  }
  if (cleared) return applyEdit(stage, Edit::unset(address, field.path));
  if (!node) return applyEdit(stage, Edit::set(address, field.path, value));
  return keepingFormulas(stage, node, builtInEdit(stage.world(), node, field.path, value))
      .and_then([&](const Edit& edit) { return applyEdit(stage, edit); });
}

}  // namespace

FieldWriter::FieldWriter(Stage& stage, const std::vector<NodeId>& nodes, const Field& field) : stage_(stage) {
  if (nodes.empty()) targets_.push_back({{}, field, field.value});
  for (const NodeId node : nodes) {
    Field own = writableField(stage, node, field);
    Value shown = own.value;
    if (stage.playing()) {
      dropPlayValue(stage, node, own.path);
      own = writableField(stage, node, field);
    }
    targets_.push_back({node, std::move(own), std::move(shown)});
    showPlayValue(targets_.back(), targets_.back().shown);
  }
}

Result<> FieldWriter::write(const FieldChange& change) {
  for (Target& target : targets_) {
    const Rank rank{static_cast<std::size_t>(&target - targets_.data()), targets_.size()};
    const Result<Value> next = change(target.field.value, rank);
    if (!next) return fail(next.error());
    if (target.node) dropPlayValue(stage_, target.node, target.field.path);
    // Of several nodes, one that has the value already needs no override, and keeps the size of its mesh.
    target.written =
        target.written || targets_.size() == 1 || target.field.mixed != 0 || *next != target.field.value;
    if (target.written) {
      Result<> written = writeOne(stage_, target.node, target.field, withRelativeAssets(stage_, *next));
      if (!written) return written;
    }
    if (target.shown == target.field.value) continue;
    if (const Result<Value> shown = change(target.shown, rank); shown && *shown != *next)
      showPlayValue(target, *shown);
  }
  return {};
}

void FieldWriter::restorePlayValues() const {
  for (const Target& target : targets_) showPlayValue(target, target.shown);
}

void FieldWriter::showPlayValue(const Target& target, const Value& value) const {
  if (target.shown == target.field.value) return;
  stage_.notePlayValue(target.node, target.field.path);
  // The inspector shows a rotation as angles, however the file spells it. If the world refuses the write, it
  // goes on showing the file's value.
  (void)stage_.world().set(target.node, target.field.path == "rotation" ? "eulerAngles" : target.field.path,
                           value);
}

Result<> resetField(Stage& stage, const std::vector<NodeId>& nodes, const Field& field) {
  if (nodes.empty())
    return applyEdit(stage, Edit::unset(field.isArgument() ? kRootAddress : "/", field.path));
  for (const NodeId node : nodes) {
    const Field own = fieldOn(stage, node, field);
    if (nodes.size() > 1 && !(stage.world().origin(node) == Origin::Part ? own.overridden : own.isSet))
      continue;
    if (auto reset = applyEdit(stage, Edit::unset(stage.world().address(node), own.path)); !reset)
      return reset;
  }
  return {};
}

}  // namespace diorama::editor
