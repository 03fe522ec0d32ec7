/// Random arguments for the instances of a prefab.
#pragma once

#include <diorama/parameter.hpp>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace diorama::editor {

/// A number from `least` to `most`, which may come in either order.
float randomBetween(std::mt19937& random, float least, float most);

class ArgumentDice {
 public:
  /// Each text is a value, several as "a | b", a range of numbers as "2..5", or "*" for any choice. An empty
  /// one leaves the default. It fails for a text that its parameter cannot take.
  static Result<ArgumentDice> parse(const std::map<std::string, std::string>& texts,
                                    const std::vector<PrefabParameter>& parameters);

  /// An object by name, which may be empty.
  Value roll(std::mt19937& random) const;

 private:
  struct Die {
    std::string name;
    /// The choices, or the two ends of a range.
    std::vector<Value> values;
    bool range = false;
    bool whole = false;
  };

  static Result<Die> parseDie(const PrefabParameter& parameter, const std::string& text);

  std::vector<Die> dice_;
};

}  // namespace diorama::editor
