/// Compare with Last Commit: the list of changes, and their colours and outlines in the viewport.
#pragma once

#include <map>
#include <vector>

#include "team/comparison.hpp"
#include "team/strip.hpp"

class QTreeWidgetItem;

namespace diorama::editor {

class ChangesStrip : public Strip {
 public:
  explicit ChangesStrip(MainWindow& window);

  bool comparing() const { return stageReady() && comparisons_.contains(&stage()); }
  void toggle();
  /// Those of the current stage.
  void addOutlines(std::vector<MarkerLine>& lines) const;
  void forget(const Stage& closed) override { comparisons_.erase(&closed); }

 protected:
  void attach() override;

 private:
  /// A slow comparison waits until it is `asked` for.
  void compare(bool asked);
  void showComparison();
  void showMarks();
  void addRow(const std::string& file, const Difference& difference);
  void selectNodes(const QTreeWidgetItem* row);

  std::map<const Stage*, Comparison> comparisons_;
  QTreeWidget* list_;
  QPushButton* refresh_;
};

}  // namespace diorama::editor
