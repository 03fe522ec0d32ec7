/// The settings of the brush that is in use.
#pragma once

#include <QScrollArea>
#include <QSize>
#include <QString>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "building/brush.hpp"
#include "stage/panel.hpp"
#include "view/gizmo.hpp"

class QGridLayout;
class QLabel;

namespace diorama::editor {

class BrushPanel : public QScrollArea, public Panel {
 public:
  explicit BrushPanel(std::shared_ptr<Brush> brush);

  QSize sizeHint() const override { return {200, 440}; }
  /// Shows the rows that this brush has.
  void showTool(Tool tool);

 protected:
  void attach() override;

 private:
  struct Row {
    QWidget* label;
    QWidget* editor;
    /// Empty for a row that all the brushes have.
    std::vector<Tool> tools;
  };

  void addRow(const QString& name, QWidget* editor, std::vector<Tool> tools);
  QWidget* numberEditor(const QString& name, const QString& tip, float Brush::* member, double least,
                        double most, const QString& unit);
  void addSwitch(const QString& name, const QString& tip, bool Brush::* member, std::vector<Tool> tools);
  QWidget* parentEditor();
  void refresh();
  void listParameters();

  std::shared_ptr<Brush> brush_;
  QGridLayout* grid_;
  QLabel* asset_;
  QLabel* parent_;
  QWidget* parameters_ = nullptr;
  /// The asset whose parameters are listed.
  std::optional<std::string> listed_;
  std::vector<Row> rows_;
  /// Each shows one of the brush's values.
  std::vector<std::function<void()>> displays_;
  Subscription changed_;
};

}  // namespace diorama::editor
