#include <QAction>
#include <QMenu>
#include <memory>

#include "stage/surroundings.hpp"
#include "team/changes_strip.hpp"
#include "team/conflicts_strip.hpp"
#include "team/in_place_strip.hpp"
#include "view/view_tool.hpp"
#include "window/main_window.hpp"
#include "window/tool_sets.hpp"

namespace diorama::editor {
namespace {

/// Draws the outlines of a comparison, and fades the surroundings of a prefab.
class TeamOverlay final : public ViewTool {
 public:
  TeamOverlay(const ChangesStrip& changes, const InPlaceStrip& inPlace)
      : changes_(changes), inPlace_(inPlace) {}

  bool handle(Viewport&, QEvent&) override { return false; }
  void addTo(const Viewport&, RenderOptions& options) override {
    changes_.addOutlines(options.lines);
    if (const NodeId around = inPlace_.surroundings())
      options.tints.push_back({around, Vec3(0.36F, 0.39F, 0.44F), 0.55F});
  }

 private:
  const ChangesStrip& changes_;
  const InPlaceStrip& inPlace_;
};

/// Moves an entry of a menu to just after another.
void placeEntryAfter(QMenu& menu, QAction* entry, QAction* other) {
  menu.removeAction(entry);
  const qsizetype at = menu.actions().indexOf(other);
  menu.insertAction(at < 0 ? nullptr : menu.actions().value(at + 1), entry);
}

}  // namespace

void addTeamTools(MainWindow& window) {
  auto* inPlace = new InPlaceStrip(window);
  auto* changes = new ChangesStrip(window);
  (new ConflictsStrip(window))->setAccessibleDescription("Shows each conflict either way, and settles it");
  window.addViewTool(std::make_shared<TeamOverlay>(*changes, *inPlace));

  QMenu* file = window.menu("&File");
  QAction* compare = window.addCommand(file, {.text = "Compare with &Last Commit",
                                              .keys = "",
                                              .run = [changes] { changes->toggle(); },
                                              .checked = [changes] { return changes->comparing(); }});
  placeEntryAfter(*file, compare, window.action("Save As"));

  QMenu* node = window.menu("&Node");
  QAction* edit =
      window.addCommand(node, {"Edit Prefab in &Place", "", [inPlace] { inPlace->enter(); },
                               [inPlace] { return static_cast<bool>(inPlace->selectedInstance()); }});
  placeEntryAfter(*node, edit, window.action("Open Prefab"));
  QAction* back =
      window.addCommand(node, {"Back to Scene", "", [inPlace] { inPlace->leave(); },
                               [&window] { return window.stage().surroundings().place().has_value(); }});
  placeEntryAfter(*node, back, edit);
  window.listen(window.nodeMenuOpening, [&window, edit](QMenu& menu) {
    if (edit->isEnabled()) placeEntryAfter(menu, edit, window.action("Open Prefab"));
  });
}

}  // namespace diorama::editor
