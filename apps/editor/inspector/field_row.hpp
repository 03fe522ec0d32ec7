/// One line of the inspector: a field's name, its editor, and what can be done about an override.
#pragma once

#include <QStringList>
#include <QWidget>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "inspector/field_editor.hpp"

class QHBoxLayout;
class QLabel;
class QPushButton;
class QToolButton;

namespace diorama::editor {

/// What the rows of one inspector share.
struct Inspection {
  Stage* stage = nullptr;
  /// The nodes on show. They lag behind the selection until what was being typed has reached them.
  std::vector<NodeId> nodes;
  /// For a change that the world does not report, as to a card's own state.
  std::function<void()> refresh;
  std::function<void(NodeId node, const std::string& field)> applyToPrefab;
  std::function<void(NodeId node, const std::string& field)> expose;
};

class FieldRow : public QWidget {
 public:
  FieldRow(const Inspection& inspection, const Field& field);

  /// The field must have the shape that the row was made for.
  void display(const Field& field);
  /// Asks which file sets the field. It then shows the formula of a computed one, marks what an instance lays
  /// over its prefab's root, and offers to revert an override only if the scene's own file holds it. Just
  /// after an edit that takes a pass over the file, so `display` assumes that a new override is the scene's,
  /// and this waits for a pause.
  void showSource();

 protected:
  bool event(QEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  void addEditor(QHBoxLayout& layout);
  std::string stepLabel(const char* verb) const;
  void write(const FieldChange& change);
  void beginDrag();
  void endDrag(bool keep);
  void reset();
  /// Whether the scene's own file sets the field, so that dropping it there would change something.
  bool setHere() const;
  /// Each place that sets it, the winner first. With several nodes there is none.
  std::vector<Assignment> places() const;
  QStringList sources() const;
  bool overridden() const { return field_.overridden || overridesRoot_; }
  void showMarks();

  const Inspection& inspection_;
  Field field_;
  /// Holds the values from before a drag, while it lasts.
  std::optional<FieldWriter> drag_;
  /// What `showSource` found last.
  QString formula_;
  bool overridesRoot_ = false;
  QLabel* label_ = nullptr;
  QLabel* note_ = nullptr;
  QPushButton* button_ = nullptr;
  FieldEditor* editor_ = nullptr;
  QToolButton* revert_ = nullptr;
};

}  // namespace diorama::editor
