#include "stage/choice_editing.hpp"

#include <QString>
#include <algorithm>
#include <cstddef>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/convert.hpp"
#include "stage/node_edits.hpp"

namespace diorama::editor {
namespace {

const ChoiceEditing* currentChoiceEditing = nullptr;

constexpr std::string_view kChoiceParent = "/variants/";

std::unordered_set<NodeId> nodesAddedBy(const Stage& stage, const ChoiceEditing& editing) {
  std::unordered_set<NodeId> nodes;
  for (const ChoiceNode& added : stage.scene().choiceNodes()) {
    if (added.set == editing.set && added.choice == editing.choice)
      nodes.insert(stage.scene().find(added.key));
  }
  return nodes;
}

/// An edit's index counts the siblings that the file defines, and one in a choice only those that it adds.
std::size_t indexInChoice(const Stage& stage, const ChoiceEditing& editing, const Edit& edit) {
  const World& world = stage.world();
  const NodeId parent = edit.parent.empty() ? rootOf(world) : world.find(edit.parent);
  if (editing.adds(parent)) return edit.index.value_or(0);
  std::vector<NodeId> siblings = parent ? world.children(parent) : stage.scene().roots();
  const NodeId moving = edit.op == Edit::Op::Move ? world.find(edit.address) : NodeId{};
  std::erase_if(siblings, [&](NodeId node) { return node == moving || world.origin(node) != Origin::File; });
  siblings.resize(std::min(siblings.size(), edit.index.value_or(0)));
  const std::unordered_set<NodeId> added = nodesAddedBy(stage, editing);
  return static_cast<std::size_t>(
      std::ranges::count_if(siblings, [&](NodeId node) { return added.contains(node); }));
}

Edit withParentInChoice(const Stage& stage, const ChoiceEditing& editing, Edit edit) {
  if (edit.parent.starts_with(kChoiceParent)) return edit;
  if (edit.index) edit.index = indexInChoice(stage, editing, edit);
  edit.parent = std::string(kChoiceParent) + editing.set + "/" + editing.choice + "/" + edit.parent;
  return edit;
}

/// The fields of a node that the choice adds are written on that node, unless the choice overrides them too.
Edit withFieldInChoice(const Stage& stage, const ChoiceEditing& editing, Edit edit) {
  if (edit.address == "/" || (edit.address == kRootAddress && edit.field.starts_with("args"))) return edit;
  const std::string field = edit.field.substr(0, edit.field.find('.'));
  const NodeId instance = stage.world().find(edit.address.substr(0, edit.address.find('/')));
  if (editing.adds(instance) && editing.overrides()[edit.address].find(field) == nullptr) return edit;
  return inChoice(editing.set, editing.choice, std::move(edit));
}

}  // namespace

ChoiceEditing::ChoiceEditing(const Stage& stage, std::string setName, std::string choiceName)
    : set(std::move(setName)), choice(std::move(choiceName)), stage_(stage) {
  currentChoiceEditing = this;
}

ChoiceEditing::~ChoiceEditing() {
  if (currentChoiceEditing == this) currentChoiceEditing = nullptr;
}

const ChoiceEditing* ChoiceEditing::on(const Stage& stage) {
  return currentChoiceEditing != nullptr && &currentChoiceEditing->stage_ == &stage ? currentChoiceEditing
                                                                                    : nullptr;
}

bool ChoiceEditing::adds(NodeId node) const {
  const World& world = stage_.world();
  if (!node || node == rootOf(world)) return false;
  const std::unordered_set<NodeId> added = nodesAddedBy(stage_, *this);
  for (NodeId at = node.instance(); at && !added.empty(); at = world.parent(at).instance()) {
    if (added.contains(at)) return true;
    // A node that an override has moved is written elsewhere.
    if (!world.why(at, "parent").empty()) return false;
  }
  return false;
}

Value ChoiceEditing::overrides() const { return stage_.scene().settings()["variants"][set][choice]; }

std::string defaultChoiceOf(const World& world, const PrefabParameter& set) {
  const std::vector<Assignment> places = world.why("args." + set.field.name);
  return (places.empty() ? set.field.defaultValue : places[0].value).asString();
}

Edit inChoice(const std::string& set, const std::string& choice, Edit edit) {
  edit.field = "variants." + set + "." + choice + "." + edit.address + "." + edit.field;
  edit.address = "/";
  return edit;
}

Result<Edit> intoEditedChoice(const Stage& stage, Edit edit) {
  const ChoiceEditing* editing = ChoiceEditing::on(stage);
  if (editing == nullptr || !edit.file.empty()) return edit;
  const auto isAdded = [&] { return editing->adds(stage.world().find(edit.address)); };
  switch (edit.op) {
    case Edit::Op::Set:
    case Edit::Op::Unset:
      return withFieldInChoice(stage, *editing, std::move(edit));
    case Edit::Op::Add:
    case Edit::Op::Paste:
      return edit.key == kRootAddress ? edit : withParentInChoice(stage, *editing, std::move(edit));
    case Edit::Op::Move:
      return stage.world().find(edit.address).part == 0 && isAdded()
                 ? withParentInChoice(stage, *editing, std::move(edit))
                 : edit;
    case Edit::Op::Remove:
      if (edit.address == kRootAddress)
        return fail("bad-edit", "Every choice has the root. Stop editing the choice to delete it.");
      return isAdded() ? edit
                       : inChoice(editing->set, editing->choice, Edit::set(edit.address, "removed", true));
    default:
      return edit;
  }
}

Result<Edit> intoShownChoice(const Stage& stage, NodeId node, Edit edit) {
  const World& world = stage.world();
  const Value shown = world.sceneArguments();
  for (const PrefabParameter& set : world.sceneParameters()) {
    const std::string& name = set.field.name;
    const std::string& chosen = shown[name].asString();
    const std::string usual = set.isVariantSet ? defaultChoiceOf(world, set) : chosen;
    if (chosen == usual) continue;
    const std::vector<Assignment> places = world.why(node, edit.field);
    if (!places.empty() && places[0].where.file == stage.path() &&
        places[0].choice == std::string(name).append("=").append(chosen))
      return inChoice(name, chosen, std::move(edit));
    const Value settings = stage.scene().settings();
    const std::string field = edit.field.substr(0, edit.field.find('.'));
    if (settings["variants"][name][usual][edit.address].find(field) == nullptr) continue;
    return fail("bad-edit",
                QString("The choice %1, which is not on show, sets this field. Click %2 under Parameters and "
                        "Variants to change it there.")
                    .arg(qt(usual), qt(chosen))
                    .toStdString());
  }
  return edit;
}

Result<NodeId> copyIntoEditedChoice(Stage& stage, NodeId node) {
  const NodeId parent = stage.world().parent(node);
  return stage.scene()
      .copy(std::vector{node})
      .and_then([&](std::string&& text) {
        return stage.apply(Edit::paste(std::move(text), parent ? stage.world().address(parent) : ""));
      })
      .map([](const Edited& pasted) { return pasted.node(); });
}

Result<> checkMoveSuitsEveryChoice(const Stage& stage, NodeId node, NodeId parent) {
  const ChoiceEditing* editing = ChoiceEditing::on(stage);
  if (editing == nullptr || editing->adds(node)) return {};
  const World& world = stage.world();
  const auto refusal = [&](NodeId other, const std::string& why) {
    return fail("bad-edit", world.address(other) + why +
                                ", and a new parent is for every choice. Stop editing the choice first.");
  };
  if (editing->adds(parent)) return refusal(parent, " exists only in " + editing->choice);
  const Value choices = stage.scene().settings()["variants"][editing->set];
  const auto isPlacedByChoice = [&](NodeId at) {
    return std::ranges::any_of(std::vector{"position", "eulerAngles", "rotation", "scale", "parent"},
                               [&](const char* field) {
                                 const auto sets = [&](const Value::Member& each) {
                                   return each.second[world.address(at)].find(field) != nullptr;
                                 };
                                 const auto follows = [&](const Assignment& place) {
                                   return std::ranges::count(place.parameters, editing->set) > 0;
                                 };
                                 return std::ranges::any_of(choices.members(), sets) ||
                                        std::ranges::any_of(world.why(at, field), follows);
                               });
  };
  const NodeId before = world.parent(node);
  for (const auto& [from, other] : {std::pair(before, parent), std::pair(parent, before)}) {
    for (NodeId at = from; at && !(other && world.contains(at, other)); at = world.parent(at)) {
      if (isPlacedByChoice(at)) return refusal(at, " stands elsewhere in another choice");
    }
  }
  return {};
}

}  // namespace diorama::editor
