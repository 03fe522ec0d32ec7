#include "prefabs/parameter_edits.hpp"

#include <QRegularExpression>
#include <QStringList>
#include <algorithm>
#include <optional>
#include <vector>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "inspector/arguments.hpp"
#include "stage/choice_editing.hpp"
#include "stage/computed_fields.hpp"
#include "stage/node_edits.hpp"

namespace diorama::editor {
namespace {

/// Whether it can be a new name beside those that are taken. If not, the user is told why.
bool isFreeName(Stage& stage, const QString& name, const std::vector<std::string>& taken) {
  static const QRegularExpression kName("^(?!__)[A-Za-z0-9_]+$");
  if (!kName.match(name).hasMatch()) {
    stage.notice("“" + name + "” is no name. Use letters, digits and underscores.");
    return false;
  }
  const bool isFree = std::ranges::count(taken, name.toStdString()) == 0;
  if (!isFree) stage.notice("The name " + name + " is taken. Choose another.");
  return isFree;
}

std::vector<std::string> declaredNames(const World& world) {
  std::vector<std::string> names;
  for (const PrefabParameter& parameter : world.sceneParameters()) {
    names.push_back(parameter.field.name);
    names.insert(names.end(), parameter.field.options.was.begin(), parameter.field.options.was.end());
  }
  return names;
}

/// Sets keys of a parameter's declaration, and drops those that are null. A plain default becomes its
/// `default`.
void declare(Stage& stage, const std::string& label, const std::string& name, const Value::Object& keys) {
  const Value settings = stage.scene().settings();
  const Value* own = settings["params"].find(name);
  const auto declares = [&](const char* key) { return own->find(key) != nullptr; };
  std::vector<Edit> edits;
  const std::string field = "params." + name;
  if (own != nullptr &&
      std::ranges::none_of(std::vector{"type", "default", "doc", "min", "max", "choices", "was"}, declares))
    edits.push_back(Edit::set("/", field, Value::Object{{"default", *own}}));
  for (const auto& [key, value] : keys)
    edits.push_back(value.isNull() ? Edit::unset("/", innerField(field, key))
                                   : Edit::set("/", innerField(field, key), value));
  stage.edit(label, edits);
}

}  // namespace

void addParameter(QWidget* window, Stage& stage) {
  const QString typed = askText(window, "Add a Parameter",
                                "Its name and its default, such as floors = 2, paint = #c84 or lit = true:");
  const QString name = typed.section('=', 0, 0).trimmed();
  if (typed.isEmpty() || !isFreeName(stage, name, declaredNames(stage.world()))) return;
  const std::string text = typed.section('=', 1).trimmed().toStdString();
  const Value value = text.empty() ? Value(0) : Value::parse(text).value_or(Value(text));
  stage.edit("Add the parameter " + name.toStdString(),
             {Edit::set("/", "params." + name.toStdString(), value)});
}

void addVariantSet(QWidget* window, Stage& stage) {
  const QString typed =
      askText(window, "Add a Variant Set", "Its name and its choices, such as roof = pitched, flat:");
  const QString name = typed.section('=', 0, 0).trimmed();
  if (typed.isEmpty() || !isFreeName(stage, name, declaredNames(stage.world()))) return;
  std::vector<std::string> choices;
  Value set;
  for (const QString& word : typed.section('=', 1).split(',', Qt::SkipEmptyParts)) {
    if (!isFreeName(stage, word.trimmed(), choices)) return;
    set.set(choices.emplace_back(word.trimmed().toStdString()), Value::Object{});
  }
  if (choices.empty()) set.set("normal", Value::Object{});
  stage.edit("Add the variant set " + name.toStdString(),
             {Edit::set("/", "variants." + name.toStdString(), set)});
}

void addChoice(QWidget* window, Stage& stage, const std::string& set) {
  const QString name = askText(window, "Add a Choice", "The name of the new choice of " + qt(set) + ":");
  for (const PrefabParameter& parameter : stage.world().sceneParameters()) {
    if (parameter.field.name != set || name.isEmpty() ||
        !isFreeName(stage, name, parameter.field.options.choices))
      continue;
    stage.edit("Add the choice " + name.toStdString(),
               {Edit::set("/", "variants." + set + "." + name.toStdString(), Value::Object{})});
  }
}

void describeParameter(QWidget* window, Stage& stage, const PrefabParameter& parameter) {
  const std::string doc =
      askText(window, "Describe", "A sentence for its tooltip:", qt(parameter.doc)).toStdString();
  if (!doc.empty() && doc != parameter.doc)
    declare(stage, "Describe " + parameter.field.name, parameter.field.name, {{"doc", doc}});
}

void limitParameter(QWidget* window, Stage& stage, const PrefabParameter& parameter) {
  const auto spell = [](const std::optional<double>& limit) {
    return limit ? qt(Value(*limit).text()) : QString("none");
  };
  const QString before = spell(parameter.field.options.min) + ", " + spell(parameter.field.options.max);
  const QString typed =
      askText(window, "Set the Range", "The least and the greatest value, such as 1, 4 or 0, none:", before);
  if (typed.isEmpty() || typed == before) return;
  const Value limits =
      Value::parse("[" + QString(typed).replace("none", "null").toStdString() + "]").value_or(Value());
  const auto isLimit = [](const Value& limit) { return limit.isNumber() || limit.isNull(); };
  if (limits.size() != 2 || !std::ranges::all_of(limits.items(), isLimit))
    return stage.notice("“" + typed + "” is no range. Give two numbers, such as 1, 4.");
  declare(stage, "Set the range of " + parameter.field.name, parameter.field.name,
          {{"min", limits.items()[0]}, {"max", limits.items()[1]}});
}

void makeDefaultChoice(Stage& stage, const std::string& set, const std::string& choice) {
  const Section arguments = argumentsSection(stage, {}).value_or(Section{});
  for (const Field& field : arguments.fields) {
    if (field.label == set)
      stage.change("Make " + choice + " the default",
                   [&] { return writeArgument(stage, {}, field, choice); });
  }
}

void deleteParameter(Stage& stage, const std::string& name) {
  stage.edit("Delete " + name, {Edit::unset("/", "params." + name), Edit::unset("/", "variants." + name)});
}

void deleteChoice(Stage& stage, const std::string& set, const std::string& choice) {
  const Value settings = stage.scene().settings();
  const Value& declared = settings["params"][set];
  if (settings["variants"][set].size() == 1) return deleteParameter(stage, set);
  std::vector<Edit> edits;
  if (declared == Value(choice)) edits.push_back(Edit::unset("/", "params." + set));
  if (declared["default"] == Value(choice)) edits.push_back(Edit::unset("/", "params." + set + ".default"));
  edits.push_back(Edit::unset("/", "variants." + set + "." + choice));
  stage.edit("Delete the choice " + choice, edits);
}

void leaveSelectionOut(Stage& stage, const PrefabParameter& set, const std::string& choice, bool others) {
  const std::vector<NodeId> nodes = stage.topmost();
  std::vector<Edit> edits;
  for (const std::string& each : set.field.options.choices) {
    if ((each == choice) == others) continue;
    for (const NodeId node : nodes)
      edits.push_back(
          inChoice(set.field.name, each, Edit::set(stage.world().address(node), "removed", true)));
  }
  stage.edit(others ? labelFor(stage.world(), "Keep", nodes) + " only in " + choice
                    : labelFor(stage.world(), "Leave", nodes) + " out of " + choice,
             edits);
}

}  // namespace diorama::editor
