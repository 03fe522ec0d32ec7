/// Sends what the user changes into one choice of a variant set.
#pragma once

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

  /// Whether the node exists in this choice alone: the choice adds it, or the node whose text holds it.
  bool adds(NodeId node) const;
  /// The choice's overrides, by address.
  Value overrides() const;

  const std::string set;
  const std::string choice;

 private:
  const Stage& stage_;
};

/// The choice that an instance gets when it names none.
std::string defaultChoiceOf(const World& world, const PrefabParameter& set);
/// The same `set` or `unset` of a node's field, made in a choice of the scene's file.
Edit inChoice(const std::string& set, const std::string& choice, Edit edit);
/// The edit that has the same effect on the choice that is being edited, and none on the others. Without such
/// a choice the edit is returned as it is, and so is one that no choice can hold, such as a rename.
Result<Edit> intoEditedChoice(const Stage& stage, Edit edit);
/// For a `set` while no choice is being edited. An edit reads the file with its default choices, but
/// arguments may show others. It goes into the choice that gives the value on show, and fails if it would
/// land in one that is not on show.
Result<Edit> intoShownChoice(const Stage& stage, NodeId node, Edit edit);
/// Copies a node as the edited choice shows it, into that choice.
Result<NodeId> copyIntoEditedChoice(Stage& stage, NodeId node);
/// While a choice is being edited, the world shows only that one. This fails if a node that all choices have
/// would get a transform under `parent` that is right for this choice alone.
Result<> checkMoveSuitsEveryChoice(const Stage& stage, NodeId node, NodeId parent);

}  // namespace diorama::editor
