#include "stage/computed_fields.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "stage/choice_editing.hpp"

namespace diorama::editor {
namespace {

const Value* formulaIn(const Value& form) {
  const Value* name = form.find("$param");
  return name != nullptr ? name : form.find("$expr");
}

bool holdsFormula(const Value& value) {
  return formulaIn(value) != nullptr || std::ranges::any_of(value.items(), holdsFormula) ||
         std::ranges::any_of(value.members(), holdsFormula, &Value::Member::second);
}

/// A number may have passed through a float.
bool sameAsShown(const Value& shown, const Value& next) {
  if (shown.isNumber() && next.isNumber())
    return std::abs(shown.asNumber() - next.asNumber()) <= 1e-5 * std::max(1.0, std::abs(shown.asNumber()));
  return shown == next;
}

/// Puts the formulas of `written` back into `next`. False if the value of one differs from what is shown.
bool restoreFormulas(Value& next, const Value& written, const Value& shown) {
  if (!holdsFormula(written)) return true;
  if (sameAsShown(shown, next)) {
    next = written;
    return true;
  }
  if (!written.isArray()) return false;
  // A scale may be given as one number.
  if (next.isNumber()) next = Value::Array(written.size(), next);
  if (!next.isArray() || next.size() < written.size()) return false;
  for (std::size_t i = 0; i < written.size(); ++i) {
    if (!restoreFormulas(next.editItems()[i], written[i], shown[i])) return false;
  }
  return true;
}

}  // namespace

std::string formulaOf(const Value& written) {
  if (const Value* formula = formulaIn(written)) return formula->asString();
  if (!holdsFormula(written)) return "";
  std::string text;
  const auto append = [&](const std::string& label, const Value& inner) {
    text += (text.empty() ? "" : ", ") + label + (holdsFormula(inner) ? formulaOf(inner) : inner.text());
  };
  for (const Value& item : written.items()) append("", item);
  for (const auto& [key, member] : written.members()) append(key + ": ", member);
  return written.isArray() ? "[" + text + "]" : "{" + text + "}";
}

Result<Edit> keepingFormulas(const Stage& stage, NodeId node, Edit edit) {
  const World& world = stage.world();
  if (edit.field.empty() || world.sceneParameters().empty()) return edit;
  const std::vector<Assignment> places = world.why(node, edit.field);
  if (places.empty() || places[0].parameters.empty() || places[0].where.file != stage.path() ||
      restoreFormulas(edit.value, places[0].value, world.get(node, edit.field))) {
    return ChoiceEditing::on(stage) != nullptr ? intoEditedChoice(stage, std::move(edit))
                                               : intoShownChoice(stage, node, std::move(edit));
  }
  return fail("bad-edit",
              "The " + edit.field + " of " + edit.address + " is computed as " + formulaOf(places[0].value) +
                  ", in " + fileName(stage.path()).toStdString() + ":" +
                  std::to_string(places[0].where.line) +
                  ". Change the scene's arguments, or right-click the field and reset it.",
              places[0].where);
}

}  // namespace diorama::editor
