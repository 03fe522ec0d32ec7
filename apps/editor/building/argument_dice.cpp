#include "building/argument_dice.hpp"

#include <QString>
#include <QStringList>
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/convert.hpp"

namespace diorama::editor {

float randomBetween(std::mt19937& random, float least, float most) {
  return std::lerp(least, most, std::uniform_real_distribution<float>()(random));
}

Result<ArgumentDice::Die> ArgumentDice::parseDie(const PrefabParameter& parameter, const std::string& text) {
  const FieldInfo& field = parameter.field;
  const auto refuse = [&](const std::string& why) {
    return fail("bad-value", "The brush cannot give “" + text + "” to " + field.name + ": " + why);
  };
  const bool numeric = !field.array && (field.type == FieldType::Integer || field.type == FieldType::Number);
  Die die{field.name, {}, false, field.type == FieldType::Integer};
  if (text == "*") {
    die.range = numeric && field.options.min && field.options.max;
    die.values.assign(field.options.choices.begin(), field.options.choices.end());
    if (die.range) die.values = {*field.options.min, *field.options.max};
    if (field.type == FieldType::Bool) die.values = {false, true};
    if (die.values.empty()) return refuse("it has no choices and no range. List some values, as in a | b.");
    return die;
  }
  die.range = numeric && qt(text).count("..") == 1;
  for (const QString& word : qt(text).split(die.range ? ".." : "|")) {
    const std::vector<std::string> words{field.name + "=" + word.trimmed().toStdString()};
    const Result<Value> parsed = parseArguments(words, {&parameter, 1});
    const Result<> checked = parsed.and_then([&](const Value& all) { return field.check(all[field.name]); });
    if (!checked) return refuse(checked.error().first().message);
    die.values.push_back((*parsed)[field.name]);
  }
  return die;
}

Result<ArgumentDice> ArgumentDice::parse(const std::map<std::string, std::string>& texts,
                                         const std::vector<PrefabParameter>& parameters) {
  ArgumentDice dice;
  for (const PrefabParameter& parameter : parameters) {
    const auto text = texts.find(parameter.field.name);
    if (text == texts.end() || text->second.empty()) continue;
    Result<Die> die = parseDie(parameter, text->second);
    if (!die) return fail(die.error());
    dice.dice_.push_back(std::move(*die));
  }
  return dice;
}

Value ArgumentDice::roll(std::mt19937& random) const {
  Value arguments = Value::Object{};
  for (const Die& die : dice_) {
    if (!die.range) {
      arguments.set(die.name, die.values[random() % die.values.size()]);
      continue;
    }
    const double least = std::min(die.values[0].asNumber(), die.values[1].asNumber());
    const double most = std::max(die.values[0].asNumber(), die.values[1].asNumber());
    const double share = std::uniform_real_distribution<double>()(random);
    const double number = die.whole ? std::floor(std::lerp(least, most + 1, share))
                                    : std::round(std::lerp(least, most, share) * 1000) / 1000;
    arguments.set(die.name, std::clamp(number, least, most));
  }
  return arguments;
}

}  // namespace diorama::editor
