/// The inspector's list of all that the scene overrides in the selected instance, or that a layer holds.
#pragma once

#include <QString>
#include <QWidget>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "prefabs/overrides.hpp"
#include "stage/panel.hpp"

class QPushButton;
class QVBoxLayout;

namespace diorama::editor {

class OverrideList : public QWidget, public Panel {
 public:
  OverrideList();

 protected:
  void attach() override;

 private:
  /// Reading the overrides takes a pass over the file, so after an edit it waits for a pause.
  void refresh();
  void showRows();
  QWidget* makeHeading(const Override& first);
  QWidget* makeRow(const Override& override);
  QWidget* makeFooter();
  void revert(const std::vector<Override>& overrides);
  /// Asks which prefab, in a menu below the button, if there are several.
  void apply(const Override& override, QWidget* button);
  void retarget(const Override& stale, QWidget* button);

  QPushButton* fold_;
  QVBoxLayout* column_;
  QWidget* rows_ = nullptr;
  bool open_ = false;
  NodeId holder_;
  std::vector<Override> overrides_;
  /// What the overrides are read from, kept until the scene changes so that a click costs no pass.
  std::optional<WrittenNodes> written_;
  Diagnostics problems_;
  std::uint64_t version_ = 0;
};

}  // namespace diorama::editor
