/// Valid JSON as no sane person would lay it out.
#pragma once

#include <diorama/value.hpp>
#include <random>
#include <string>
#include <vector>

namespace diorama::test {

/// Writes a value with random spaces, comments and trailing commas.
class UntidyWriter {
 public:
  explicit UntidyWriter(std::mt19937& random) : random_(random) {}

  std::string write(const Value& value) {
    if (!value.isObject() && !value.isArray()) return gap() + value.text() + gap();
    std::string text = gap() + (value.isObject() ? "{" : "[");
    for (std::size_t i = 0; i < value.size(); ++i) {
      text += value.isObject() ? write(value.members()[i].first) + ":" + write(value.members()[i].second)
                               : write(value[i]);
      if (i + 1 < value.size() || random_() % 3 == 0) text += ",";
    }
    return text + gap() + (value.isObject() ? "}" : "]") + gap();
  }

 private:
  std::string gap() {
    static const std::vector<std::string> kGaps{
        " ", "\n", "\r\n\t", "\n\n    ", " // a, }\n  ", "/* \" // */", "/*\n,*/", " //\r", "\n// h\n\n"};
    std::string text;
    while (random_() % 3 == 0) text += kGaps[random_() % kGaps.size()];
    return text;
  }

  std::mt19937& random_;
};

}  // namespace diorama::test
