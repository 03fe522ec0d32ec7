/// The earlier texts of a document, kept as the splices that lead back to them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "document/document.hpp"

namespace diorama {

/// Records every change to one document, whoever made it, so that a merge can ask for an earlier text without
/// each edit paying for a copy of the file.
class TextLog {
 public:
  /// Identifies one state of the document, including its DefIds. A DocumentUndo applies only to the state
  /// that it came from; an equal text that was reached another way is a different state.
  using State = std::size_t;

  State state() const { return state_; }
  /// Records a change, given the splices that undo it. Pass `reached` for a change that exactly undoes or
  /// redoes another; otherwise the document gets a new state.
  void add(std::shared_ptr<const DocumentUndo> reverse, std::optional<State> reached = {});
  /// Reconstructs the text at an earlier state, without changing the document. Nothing for a state from
  /// before the last `clear`.
  std::optional<std::string> textAt(Document& document, State state) const;
  void clear();

 private:
  /// The state that `reverses_[0]` leads back to. Each later entry leads back to the next number.
  State first_ = 0;
  State state_ = 0;
  std::vector<std::shared_ptr<const DocumentUndo>> reverses_;
};

}  // namespace diorama
