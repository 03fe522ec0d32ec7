#include "edit/undo/text_log.hpp"

namespace diorama {

void TextLog::add(std::shared_ptr<const DocumentUndo> reverse, std::optional<State> reached) {
  reverses_.push_back(std::move(reverse));
  state_ = reached.value_or(first_ + reverses_.size());
}

std::optional<std::string> TextLog::textAt(Document& document, State state) const {
  if (state == state_) return document.bytes();
  if (state < first_) return std::nullopt;
  for (std::size_t i = reverses_.size(); i-- > state - first_;) {
    if (reverses_[i]) document.undo(*reverses_[i]);
  }
  std::string text = document.bytes();
  if (const std::shared_ptr<DocumentUndo> back = document.takeUndo()) document.undo(*back);
  (void)document.takeUndo();
  (void)document.takeTouched();
  return text;
}

void TextLog::clear() {
  state_ = first_ += reverses_.size();
  reverses_.clear();
}

}  // namespace diorama
