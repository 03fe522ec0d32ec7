/// Changes JSON text a value or a member at a time, so that most results get past the syntax. Comments,
/// layout and whatever is no JSON stay as they are.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace diorama::fuzz {

class JsonMutator {
 public:
  /// A word is a value or a member (`"key": value`). The words must outlive the mutator.
  explicit JsonMutator(std::span<const std::string> words);

  /// New parts come from the words and from `donor`, which may be `text` itself.
  std::string mutate(std::string_view text, std::string_view donor, unsigned seed) const;

  /// A value in a text.
  struct Piece {
    /// With its quotes; empty when the value is no member.
    std::string_view key;
    std::string_view value;
    /// The key of the object or array that holds it.
    std::string_view holder{};
  };

 private:
  std::vector<Piece> pieces_;
};

}  // namespace diorama::fuzz
