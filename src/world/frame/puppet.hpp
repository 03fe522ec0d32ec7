/// Writes the values that clips give a model's parts.
#pragma once

#include <diorama/animation.hpp>
#include <memory>
#include <span>
#include <vector>

#include "compose/rig.hpp"
#include "world/state.hpp"

namespace diorama {

/// A ClipLayer whose clip has been found.
struct ClipMoment {
  std::shared_ptr<const Clip> clip;
  float time = 0;
  float weight = 1;
  bool joins = false;
};

/// `model` is a `model` node that has parts.
void poseModel(WorldState& world, NodeRef model, std::span<const ClipMoment> layers, WrittenValues written);

/// Carries the poses of a slot's models over to the instance that replaces its present one.
class KeptPoses {
 public:
  KeptPoses(WorldState& world, SlotIndex slot);
  /// It does nothing if the new instance has another template.
  void restore() const;

 private:
  struct PosedPart {
    PartIndex index = 0;
    ChannelTarget target = ChannelTarget::Position;
    Transform local;
    bool visible = true;
  };

  WorldState& world_;
  SlotIndex slot_;
  std::uint64_t serial_ = 0;
  std::shared_ptr<Poses> poses_;
  std::vector<PosedPart> parts_;
};

}  // namespace diorama
