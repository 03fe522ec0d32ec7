/// The diagnostics. Choosing one selects its node and shows its line.
#pragma once

#include <QSplitter>
#include <optional>

#include "stage/large_scenes.hpp"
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
  void list(Diagnostics problems);
  void goTo(int row);
  void showSource(const Location& where);

  QListWidget* list_;
  QPlainTextEdit* source_;
  std::optional<Diagnostics> problems_;
  Delay refreshSoon_{kAfterFirstPictureMilliseconds, [this] { refresh(); }};
};

}  // namespace diorama::editor
