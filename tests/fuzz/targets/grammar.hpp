/// Changes a program a line at a time, with new lines that a grammar makes.
#pragma once

#include <map>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace diorama::fuzz {

class Grammar {
 public:
  /// A rule is `<name> one text | another`, and a name may have several rules. A text may hold other names. A
  /// line of the program is a `<line>`.
  explicit Grammar(std::span<const std::string> rules);

  std::string program(std::size_t lines, unsigned seed) const;
  /// Adds, replaces, drops or moves a line. A line may come from `donor`, which may be `text` itself.
  std::string mutate(std::string_view text, std::string_view donor, unsigned seed) const;

 private:
  std::string expand(std::string_view text, std::minstd_rand& random, int depth = 0) const;

  std::map<std::string, std::vector<std::string>, std::less<>> choices_;
};

}  // namespace diorama::fuzz
