#include "stage/choice_editing.hpp"

#include <utility>

#include "base/convert.hpp"

namespace diorama::editor {
namespace {

const ChoiceEditing* currentChoiceEditing = nullptr;

}  // namespace

ChoiceEditing::ChoiceEditing(const Stage& stage, std::string setName, std::string choiceName)
    : set(std::move(setName)), choice(std::move(choiceName)), stage_(stage) {
  currentChoiceEditing = this;
}

ChoiceEditing::~ChoiceEditing() {
  if (currentChoiceEditing == this) currentChoiceEditing = nullptr;
}

const ChoiceEditing* ChoiceEditing::on(const Stage& stage) {
  return currentChoiceEditing != nullptr && &currentChoiceEditing->stage_ == &stage ? currentChoiceEditing
                                                                                    : nullptr;
}

Result<Edit> inChoice(const Stage& stage, const std::string& set, const std::string& choice, Edit edit) {
  const std::string block = "variants." + set + "." + choice + ".";
  // A dotted field finds a key that holds a dot only if the file has that key already.
  if (edit.op == Edit::Op::Set && edit.address.find('.') != std::string::npos &&
      stage.scene().settings()["variants"][set][choice].find(edit.address) == nullptr) {
    return fail("bad-edit", "The address " + edit.address + " holds a dot. Write \"" + edit.address +
                                "\": {} in the choice " + choice +
                                " with a text editor, and then try again.");
  }
  edit.field = block + edit.address + "." + edit.field;
  edit.address = "/";
  return edit;
}

Result<Edit> intoEditedChoice(const Stage& stage, Edit edit) {
  const ChoiceEditing* editing = ChoiceEditing::on(stage);
  if (editing == nullptr || edit.field.empty() || edit.address == "/") return edit;
  return inChoice(stage, editing->set, editing->choice, std::move(edit));
}

void tellOfEveryChoice(Stage& stage, const QString& deed) {
  if (const ChoiceEditing* editing = ChoiceEditing::on(stage))
    stage.notice(deed + " reaches every choice, and not only " + qt(editing->choice) +
                 ". Undo takes it back.");
}

}  // namespace diorama::editor
