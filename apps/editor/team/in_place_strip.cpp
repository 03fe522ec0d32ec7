#include "team/in_place_strip.hpp"

#include <QPushButton>
#include <glm/geometric.hpp>
#include <string>
#include <utility>

#include "base/convert.hpp"
#include "base/dialogs.hpp"
#include "stage/node_edits.hpp"
#include "stage/surroundings.hpp"
#include "window/main_window.hpp"

namespace diorama::editor {

InPlaceStrip::InPlaceStrip(MainWindow& window) : Strip(window, "inPlaceStrip", colors::kAccent) {
  addButton("Back to Scene", "backToScene", [this] {
    leave();
  })->setToolTip("The prefab stays open in its tab, with your edits");
}

void InPlaceStrip::attach() {
  follow(stage().becameIdle, [this] { refresh(); });
  refresh();
}

void InPlaceStrip::refresh() {
  const auto& place = stage().surroundings().place();
  setVisible(place.has_value());
  if (place)
    setHeading("Editing " + fileName(stage().path()) + " in the place of " + qt(place->address) + " in " +
               fileName(place->scene));
}

NodeId InPlaceStrip::surroundings() const { return stageReady() ? stage().surroundings().root() : NodeId{}; }

NodeId InPlaceStrip::selectedInstance() const {
  const Stage& current = editor().stage();
  const World& world = current.world();
  NodeId node = current.selection().size() == 1 ? current.primary() : NodeId{};
  while (node && world.source(node) != Source::Prefab)
    node = world.origin(node) == Origin::Part ? world.parent(node) : NodeId{};
  // A variant's base is around nothing.
  return node && world.address(node) != "__root" ? node : NodeId{};
}

void InPlaceStrip::enter() {
  Stage& scene = stage();
  scene.setPlaying(false);
  const NodeId instance = selectedInstance();
  if (!instance) return;
  if (!QFileInfo::exists(qt(scene.path())))
    return scene.notice("Save this scene first, so that it can be shown around the prefab.");
  Surroundings::Place place{scene.path(), scene.world().address(instance), scene.launchArguments()};
  const std::string selected = scene.world().address(scene.primary());
  const std::string part =
      selected.starts_with(place.address + "/") ? selected.substr(place.address.size() + 1) : "";
  const Vec3 toEye = inverse(scene.world().worldMatrix(instance))
                         .value_or(Affine{})
                         .direction(editor().viewport().view().rotation * Vec3(0, 0, 1));

  const std::string path = prefabOf(scene, instance);
  if (const Result<> opened = editor().tabs().open(path); !opened)
    return showError(this, fileName(path) + " cannot be opened.", opened.error());
  Stage& prefab = stage();
  prefab.setPlaying(false);
  prefab.report(prefab.surroundings().show(std::move(place)));
  refresh();
  editor().updateActions();

  const World& world = prefab.world();
  prefab.select(world.roots());
  editor().viewport().lookFrom(glm::normalize(world.worldMatrix(world.find("__root")).direction(toEye)));
  editor().viewport().frameSelection();
  prefab.select({part.empty() ? NodeId{} : world.find(part)});
}

void InPlaceStrip::leave() {
  const auto place = stage().surroundings().place();
  stage().surroundings().hide();
  stage().sync();
  refresh();
  if (place) editor().tabs().openOrExplain(place->scene);
}

}  // namespace diorama::editor
