/// The diagnostics. Choosing one selects its node and shows its line.
#pragma once

#include <QSplitter>
#include <optional>

#include "stage/panel.hpp"

class QListWidget;
class QPlainTextEdit;

namespace diorama::editor {

class ProblemsPanel : public QSplitter, public Panel {
 public:
  ProblemsPanel();

  Signal<const Diagnostics&> listed;

 protected:
  void attach() override;

 private:
  void refresh();
  void goTo(int row);
  void showSource(const Location& where);

  QListWidget* list_;
  QPlainTextEdit* source_;
  std::optional<Diagnostics> problems_;
};

}  // namespace diorama::editor
