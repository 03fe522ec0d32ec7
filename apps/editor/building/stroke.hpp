/// One stroke of a brush: the instances that it adds and removes are one undo step.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#include "building/argument_dice.hpp"
#include "building/asset_shape.hpp"
#include "building/brush.hpp"
#include "building/placing.hpp"

namespace diorama::editor {

/// The whole instance, or the host, that a picked node belongs to.
NodeId placedThing(const Stage& stage, NodeId picked);
/// The file that a node is an instance of, as its definition spells it; "" for any other node.
std::string assetSpelling(const Value& definition);
/// The placed things that are shown, and have the centre of a mesh in a box. Its cost depends on what the box
/// holds, and not on the scene.
std::vector<NodeId> thingsIn(const Stage& stage, const Bounds& box);
/// The parameters of an asset; none unless it is a prefab.
std::vector<PrefabParameter> parametersOfAsset(const Stage& stage, const std::string& path);

class Stroke {
 public:
  /// Null when the brush cannot paint, which it tells the user. `verb` names the undo step.
  static std::unique_ptr<Stroke> begin(Stage& stage, const Brush& brush, const std::string& verb);
  Stroke(Stage& stage, const std::string& label, Value definition, ArgumentDice dice, NodeId parent);

  /// Runs `body`, which may call `add` and `remove`, and shows the result. After one has failed, no other
  /// runs.
  void step(const std::function<Result<>()>& body);
  /// Adds an instance whose lowest point rests on `point`. All is in the stage's vicinity. It goes under
  /// `group`, or else under the brush's parent.
  Result<NodeId> add(Vec3 point, Quat turn, float scale = 1, NodeId group = {});
  Result<> remove(NodeId node);
  void finish(bool keep) { step_.finish(keep); }

  /// Whether a placed thing is an instance of the brush's asset.
  bool isOfAsset(NodeId thing);
  std::mt19937& random() { return random_; }

 private:
  Stage& stage_;
  Value definition_;
  ArgumentDice dice_;
  NodeId parent_;
  OpenStep step_;
  bool failed_ = false;
  std::mt19937 random_{std::random_device()()};
  /// By the text of the arguments.
  std::map<std::string, AssetShape> shapes_;
  std::unordered_map<NodeId, bool> ofAsset_;
};

}  // namespace diorama::editor
