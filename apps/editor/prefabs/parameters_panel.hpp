/// The parameters and the variant sets of the open scene, and the choice that edits go into.
#pragma once

#include <QScrollArea>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "inspector/field_row.hpp"
#include "stage/choice_editing.hpp"
#include "stage/panel.hpp"

class QHBoxLayout;
class QMenu;
class QVBoxLayout;

namespace diorama::editor {

class ParametersPanel : public QScrollArea, public Panel {
 public:
  ParametersPanel();
  ~ParametersPanel() override;

  /// Shows the scene with this choice, without changing the file, and sends edits into it. For the choice
  /// that is being edited, it stops.
  void editChoice(const std::string& set, const std::string& choice);

 protected:
  void attach() override;
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void refresh();
  void rebuild(const std::vector<PrefabParameter>& parameters, const std::vector<Field>& fields);
  QHBoxLayout* addBar(QVBoxLayout& column, const QString& title);
  void addSet(QVBoxLayout& column, const PrefabParameter& set);
  void addChanges(QVBoxLayout& column, const Value& block);
  QWidget* menuButton(const QString& subject, std::function<void(QMenu&)> fill);
  void fillParameterMenu(QMenu& menu, const PrefabParameter& parameter);
  void fillChoiceMenu(QMenu& menu, const PrefabParameter& set, const std::string& choice);
  void stopEditing();
  /// Ends the editing of a choice first, since the work may rename or delete that choice.
  void outsideChoice(const std::function<void()>& work);

  Inspection inspection_;
  std::vector<FieldRow*> rows_;
  /// All that the widgets were made from, but for the values in the rows.
  Value shape_;
  std::vector<Field> fields_;
  std::optional<ChoiceEditing> editing_;
};

}  // namespace diorama::editor
