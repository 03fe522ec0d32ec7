#include "stage/absent_nodes.hpp"

#include <utility>

#include "stage/choice_editing.hpp"
#include "stage/node_edits.hpp"

namespace diorama::editor {

std::vector<AbsentNode> absentChildren(const Scene& scene, NodeId parent) {
  std::vector<AbsentNode> absent;
  // The root's row holds them.
  if (!parent && scene.find(kRootAddress)) return absent;
  for (RemovedPart& part : scene.removedParts(parent)) absent.push_back({std::move(part)});
  const std::vector<ChoiceNode> added = scene.choiceNodes();
  const Value arguments = added.empty() ? Value() : scene.world().sceneArguments();
  for (const ChoiceNode& node : added) {
    if (arguments[node.set] == Value(node.choice) || scene.find(node.key)) continue;
    // A node whose parent is absent too is listed at the top level.
    const NodeId holder = scene.find(node.parent);
    if ((holder ? holder : scene.find(kRootAddress)) == parent)
      absent.push_back({{node.key, node.key}, node.set, node.choice});
  }
  return absent;
}

void restorePart(Stage& stage, const RemovedPart& node) {
  const ChoiceEditing* editing = ChoiceEditing::on(stage);
  const Value arguments = stage.world().sceneArguments();
  const Value settings = stage.scene().settings();
  std::vector<Edit> inChoices;
  for (const auto& [set, choices] : settings["variants"].members()) {
    const std::string& chosen = arguments[set].asString();
    if ((editing == nullptr || editing->set == set) && choices[chosen][node.address]["removed"].asBool())
      inChoices.push_back(inChoice(set, chosen, Edit::unset(node.address, "removed")));
  }
  stage.change("Restore " + node.address, [&]() -> Result<> {
    for (const Edit& edit : inChoices) {
      if (const Result<Edited> done = stage.apply(edit); !done) return fail(done.error());
    }
    // The mildest edit that brings it back is the one that stays.
    Result<Edited> done;
    if (node.removedHere && !stage.world().find(node.address))
      done = stage.apply(Edit::unset(node.address, "removed"));
    if (done && !stage.world().find(node.address))
      done = stage.apply(Edit::set(node.address, "removed", false));
    return done.map([](const Edited&) {});
  });
}

}  // namespace diorama::editor
