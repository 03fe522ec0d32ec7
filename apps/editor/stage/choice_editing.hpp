/// Sends the fields that the user changes into one choice of a variant set.
#pragma once

#include <QString>
#include <string>

#include "stage/stage.hpp"

namespace diorama::editor {

/// While it lives, `intoEditedChoice` redirects its stage's edits. There is at most one at a time.
class ChoiceEditing {
 public:
  ChoiceEditing(const Stage& stage, std::string setName, std::string choiceName);
  ChoiceEditing(const ChoiceEditing&) = delete;
  ChoiceEditing& operator=(const ChoiceEditing&) = delete;
  ~ChoiceEditing();

  /// Null unless a choice of this stage is being edited.
  static const ChoiceEditing* on(const Stage& stage);

  const std::string set;
  const std::string choice;

 private:
  const Stage& stage_;
};

/// The same `set` or `unset` of a node's field, made in a choice of the scene's file.
Result<Edit> inChoice(const Stage& stage, const std::string& set, const std::string& choice, Edit edit);
/// The same for the choice that is being edited. Without one, the edit is returned as it is.
Result<Edit> intoEditedChoice(const Stage& stage, Edit edit);
/// While a choice is being edited, tells the user that a deed such as "Deleting" was not kept to that choice.
void tellOfEveryChoice(Stage& stage, const QString& deed);

}  // namespace diorama::editor
