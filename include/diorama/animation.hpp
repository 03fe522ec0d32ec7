/// @file
/// The clips of glTF models, shown by hand: for an editor's timeline, or a player of your own. To have one
/// played, give the node an Animator (animator.hpp).
#pragma once

#include <cstdint>
#include <diorama/ids.hpp>
#include <diorama/result.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

class World;

/// One clip of a model.
struct ClipInfo {
  /// `[N]`, its place in the file, when it has no name or an earlier clip has the same.
  std::string name;
  /// Seconds.
  float duration = 0;
  /// Its place in the file, from 0.
  std::size_t index = 0;
};

/// The clips of a `model` node, in the file's order; none for another node. `from` is as ClipLayer::from.
std::vector<ClipInfo> clipsOf(const World& world, NodeId model, std::string_view from = {});

/// Finds a clip by a name as ClipLayer::clip takes it. Fails with `unknown-clip`, or with `bad-asset` while
/// the model's file has not loaded.
Result<ClipInfo> clipOf(const World& world, NodeId model, std::string_view clip, std::string_view from = {});

/// What a pose does to a part's position, rotation or scale that a run-time write has set.
enum class WrittenValues : std::uint8_t { Keep, Replace };

/// A moment of a clip.
struct ClipLayer {
  /// A name or `[N]`; "" is the first clip.
  std::string_view clip;
  /// Seconds. Before the first key and after the last, those keys hold.
  float time = 0;
  /// How far it replaces the layers before it, or the rest pose, from 0 to 1.
  float weight = 1;
  /// Whether it plays together with the layer before it, and has that layer's weight. Each of the two moves
  /// what the other leaves alone, and where both move one value the later wins.
  bool joins = false;
  /// The path of another model that has the clip, as World::files spells it. Its channels then move this
  /// model's nodes of the same names.
  std::string_view from{};
};

/// Poses the parts of a `model` node in place of its last pose; with no layers they go back to rest. A pose
/// is no edit and no run-time write, so nothing saves it, and an edit to the node may drop it. Fails with
/// `unknown-clip`, and then changes nothing.
Result<> showClips(World& world, NodeId model, std::span<const ClipLayer> layers,
                   WrittenValues written = WrittenValues::Keep);

/// showClips with one layer.
inline Result<> showClip(World& world, NodeId model, std::string_view clip, float time) {
  const ClipLayer layer{clip, time};
  return showClips(world, model, {&layer, 1});
}

}  // namespace diorama
