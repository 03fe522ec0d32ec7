#include "stage/varying_places.hpp"

#include <cstddef>
#include <glm/geometric.hpp>
#include <utility>

#include "stage/choice_editing.hpp"
#include "stage/computed_fields.hpp"

namespace diorama::editor {
namespace {

bool isSameFrame(const Affine& a, const Affine& b) {
  for (std::size_t row = 0; row < a.rows.size(); ++row) {
    if (glm::distance(a.rows.at(row), b.rows.at(row)) > 1e-5F) return false;
  }
  return true;
}

std::string fieldOfNode(const World& world, NodeId node, const std::string& field) {
  return "The " + field + " of " + world.address(node);
}

}  // namespace

VaryingPlaces::VaryingPlaces(const Stage& stage)
    : stage_(stage),
      hasParameters_(!stage.world().sceneParameters().empty()),
      variants_(hasParameters_ ? stage.scene().settings()["variants"] : Value()) {}

std::string VaryingPlaces::setByChoice(NodeId node, const std::string& field) const {
  const std::string address = stage_.world().address(node);
  for (const auto& set : variants_.members()) {
    for (const auto& [choice, overrides] : set.second.members()) {
      if (overrides[address].find(field) != nullptr)
        return fieldOfNode(stage_.world(), node, field) + " is set by the choice " + choice;
    }
  }
  return "";
}

std::string VaryingPlaces::reason(NodeId node) const {
  if (!hasParameters_) return "";
  const World& world = stage_.world();
  for (const char* field : {"position", "eulerAngles", "rotation", "scale"}) {
    if (std::string chosen = setByChoice(node, field); !chosen.empty()) return chosen;
    for (const Assignment& place : world.why(node, field)) {
      // What a prefab computes from an instance's arguments may be overridden.
      if (!place.parameters.empty() && (!place.instance || place.where.file == stage_.path()))
        return fieldOfNode(world, node, field) + " is computed as " + formulaOf(place.value);
    }
  }
  return "";
}

Result<bool> VaryingPlaces::needsNewTransform(NodeId node, NodeId parent) const {
  if (!hasParameters_) return true;
  const World& world = stage_.world();
  const NodeId before = world.parent(node);
  if (const std::string why = setByChoice(node, "parent"); !why.empty())
    return fail("bad-edit", why + ". Take that out of the choice first.");
  // The world shows that choice, and the move is written for all of them.
  if (ChoiceEditing::on(stage_) != nullptr) {
    for (const auto& [from, other] : {std::pair(before, parent), std::pair(parent, before)}) {
      for (NodeId at = from; at && !(other && world.contains(at, other)); at = world.parent(at)) {
        if (const std::string why = reason(at); !why.empty())
          return fail("bad-edit",
                      why + ", and a new parent is for every choice. Stop editing the choice first.");
      }
    }
  }
  const std::string why = reason(node);
  if (why.empty()) return true;
  if (isSameFrame(world.worldMatrix(before), world.worldMatrix(parent))) return false;
  return fail("bad-edit",
              why +
                  ", which would be wrong under the new parent. Choose a parent that stands where "
                  "the present one does, or reset that field first.");
}

}  // namespace diorama::editor
