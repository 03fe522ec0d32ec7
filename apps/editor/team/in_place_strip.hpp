/// Edit Prefab in Place: the prefab's own tab, with the scene around one of its instances.
#pragma once

#include "team/strip.hpp"

namespace diorama::editor {

class InPlaceStrip : public Strip {
 public:
  explicit InPlaceStrip(MainWindow& window);

  /// The instance that the one selected node is, or is a part of; null if there is none.
  NodeId selectedInstance() const;
  void enter();
  /// Returns to the scene's tab.
  void leave();
  /// The node that holds the current stage's surroundings, or null.
  NodeId surroundings() const;

 protected:
  void attach() override;

 private:
  void refresh();
};

}  // namespace diorama::editor
