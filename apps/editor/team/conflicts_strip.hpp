/// The list of a scene's conflicts, in which each is shown either way and settled.
#pragma once

#include <cstddef>
#include <optional>

#include "stage/open_conflicts.hpp"
#include "team/strip.hpp"

namespace diorama::editor {

class ConflictsStrip : public Strip {
 public:
  explicit ConflictsStrip(MainWindow& window);

 protected:
  void attach() override;

 private:
  std::size_t current() const;
  void refresh();
  void fillRow(std::size_t conflict);
  void selectNodes();
  void showSide(OpenConflicts::Side side);
  void settleCurrent();

  QTreeWidget* list_;
  QPushButton* ours_;
  QPushButton* theirs_;
  QPushButton* settle_;
  QPushButton* allOurs_;
  QPushButton* allTheirs_;
  /// The stage may have marks of conflicts.
  bool marking_ = false;
};

}  // namespace diorama::editor
