/// What can be seen of a scene at rest and after some frames of play, whatever its nodes are called.
#pragma once

#include <algorithm>
#include <cmath>
#include <diorama/game.hpp>
#include <diorama/script.hpp>
#include <map>

#include "edit/edit_fixture.hpp"
#include "world/state.hpp"

namespace diorama::test {

/// Numbers may differ in their last digits, which depend on which nodes are parts.
inline bool nearlyEqual(const Value& a, const Value& b) {
  if (a.isNumber() && b.isNumber())
    return std::abs(a.asNumber() - b.asNumber()) <= 2e-3 * std::max(1.0, std::abs(a.asNumber()));
  if (a.kind() != b.kind() || a.size() != b.size()) return false;
  if (a.isArray()) return std::ranges::equal(a.items(), b.items(), nearlyEqual);
  if (!a.isObject()) return a == b;
  return std::ranges::all_of(
      a.members(), [&](const Value::Member& member) { return nearlyEqual(member.second, b[member.first]); });
}

/// Nodes are numbered depth first, and references are such numbers. A node called `source` counts as one with
/// its parent.
class WorldPicture {
 public:
  /// Of the whole world, or of `root` and what is below it. A reference that leaves that is an address.
  explicit WorldPicture(const World& world, NodeId root = {}) : world_(&world) {
    for (const NodeId node : root ? std::vector{root} : world.roots()) number(node);
    for (const std::vector<NodeId>& group : groups_) {
      rows_.push_back(rowOf(group));
      addresses_.push_back(world.address(group.front()));
    }
    world_ = nullptr;
  }

  /// The first node that differs, or "" if none does.
  std::string differenceFrom(const WorldPicture& before) const {
    for (std::size_t i = 0; i < std::min(rows_.size(), before.rows_.size()); ++i) {
      if (nearlyEqual(before.rows_[i], rows_[i])) continue;
      return before.addresses_[i] + " " + before.rows_[i].text() + "\nbecame\n" + addresses_[i] + " " +
             rows_[i].text();
    }
    if (rows_.size() == before.rows_.size()) return "";
    return std::to_string(before.rows_.size()) + " nodes became " + std::to_string(rows_.size());
  }

 private:
  void gather(NodeId node, std::vector<NodeId>& group, std::vector<NodeId>& children) const {
    group.push_back(node);
    for (const NodeId child : world_->children(node)) {
      if (world_->name(child).starts_with("source")) {
        gather(child, group, children);
      } else {
        children.push_back(child);
      }
    }
  }

  void number(NodeId node) {
    std::vector<NodeId> group;
    std::vector<NodeId> children;
    gather(node, group, children);
    for (const NodeId member : group) numbers_.emplace(member, groups_.size());
    groups_.push_back(group);
    // Generated nodes follow their host's other children, and the host of a factory may be a `source`.
    std::ranges::stable_sort(children, {}, [&](NodeId child) {
      const std::string address = world_->address(child);
      const std::size_t mark = address.rfind("/__generated/");
      return mark == std::string::npos ? "" : address.substr(mark, address.find('/', mark + 13) - mark);
    });
    for (const NodeId child : children) number(child);
  }

  /// A member that is null reads as one that is absent.
  Value withoutNames(Value value) const {
    if (value.isNode()) {
      const auto found = numbers_.find(value.asNode());
      if (found != numbers_.end()) return found->second;
      return world_->alive(value.asNode()) ? Value(world_->address(value.asNode())) : Value();
    }
    // A file stands for itself by what it holds, wherever it has moved.
    if (value.asString().ends_with(".txt")) return readText(value.asString());
    if (value.isArray()) {
      for (Value& item : value.editItems()) item = withoutNames(item);
    }
    if (!value.isObject()) return value;
    for (auto& member : value.editMembers()) member.second = withoutNames(member.second);
    std::erase_if(value.editMembers(), [](const Value::Member& member) { return member.second.isNull(); });
    return value;
  }

  Value rowOf(const std::vector<NodeId>& group) const {
    const NodeId node = group.front();
    const auto parent = numbers_.find(world_->parent(node));
    Value row = Value::Object{{"parent", parent != numbers_.end() ? Value(parent->second) : Value()},
                              {"shown", world_->visible(node)},
                              {"runs", world_->active(node)}};
    for (const char* field : {"tags", "castShadows", "locked"}) row.set(field, world_->get(node, field));
    Value matrix;
    for (const Vec4& line : world_->worldMatrix(node).rows) {
      for (int i = 0; i < 4; ++i) matrix.push(line[i]);
    }
    row.set("matrix", matrix);
    for (const NodeId member : group) {
      const Value components = world_->get(member, "components");
      for (const auto& [type, fields] : components.members()) row.set(type, withoutNames(fields));
      if (world_->light(member)) row.set("light", world_->get(member, "light"));
      if (world_->camera(member)) row.set("camera", world_->get(member, "camera"));
      if (world_->rootSource(member) != Source::Mesh) continue;
      row.set("material", world_->get(member, "material")).erase("base");
      // A size can be written in several ways, and the bounds of a node take in its children.
      const Look& look = *world_->state().stateOf(world_->state().find(member)).look;
      row.set("shape",
              Value::Array{look.size, look.mesh->primitives.front().geometry->unposed().positions.size()});
    }
    return row;
  }

  const World* world_;
  std::map<NodeId, std::size_t> numbers_;
  std::vector<std::vector<NodeId>> groups_;
  std::vector<Value> rows_;
  std::vector<std::string> addresses_;
};

/// A game with Lua that has one scene open.
class LuaGame {
 public:
  LuaGame(const std::string& path, Mode mode) : game({.mode = mode}) {
    enableLua(game);
    registerTurret(world);
    scene = must(game.open(path));
  }

  void play(int frames = 30) {
    game.setMode(Mode::Play);
    for (int i = 0; i < frames; ++i) game.step();
  }

  Game game;
  World& world = game.world();
  Scene scene;
};

}  // namespace diorama::test
