/// The fields of the selection, or of the scene when nothing is selected.
#pragma once

#include <QScrollArea>
#include <set>
#include <string>
#include <vector>

#include "inspector/clip_scrubber.hpp"
#include "inspector/field_row.hpp"
#include "stage/panel.hpp"

class QLabel;
class QMenu;
class QPushButton;
class QVBoxLayout;
class QWidget;

namespace diorama::editor {

class OverrideList;

class Inspector : public QScrollArea, public Panel {
 public:
  Inspector();
  ~Inspector() override;

  /// Sends what is being typed to the scene.
  void commitTyping();

  Signal<const std::string&> openWanted;
  Signal<NodeId, const std::string&> applyWanted;
  Signal<NodeId, const std::string&> exposeWanted;
  Signal<> parametersWanted;

 protected:
  void attach() override;
  void showEvent(QShowEvent* event) override;

 private:
  /// A section's widgets, which are kept for as long as its shape lasts.
  struct Block {
    Section section;
    QWidget* widget = nullptr;
    std::vector<FieldRow*> rows{};
  };

  void refresh();
  void refreshFully();
  void showHeader();
  Block makeBlock(const Section& section);
  QWidget* makeTitleBar(const Section& section, QWidget* body);
  void dropBlocks(std::vector<Block>& blocks);
  void fillComponentMenu(QMenu& menu);
  void addComponent(const std::string& type);
  void removeComponent(const std::string& type);
  void addArgument();

  Inspection inspection_;
  std::vector<Block> blocks_;
  std::set<std::string> folded_;
  QLabel* icon_;
  QLabel* name_;
  QLabel* detail_;
  QPushButton* openPrefab_;
  QPushButton* addComponent_;
  QPushButton* parameters_;
  OverrideList* overrides_;
  QVBoxLayout* column_;
  ClipScrubber* scrubber_;
  Delay refreshSoon_;
};

}  // namespace diorama::editor
