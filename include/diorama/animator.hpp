/// @file
/// The built-in aspect that plays a model's clips. Every Game has it; docs/guides/animation.md is the guide.
#pragma once

#include <diorama/components.hpp>
#include <diorama/hooks.hpp>
#include <string>
#include <vector>

namespace diorama {

/// Plays the clips of the `model` node that has it.
/// ```
/// world.modify<Animator>(fox)->clip = "Run";  // Fades over from the clip that was playing.
/// ```
class Animator {
 public:
  /// Animators update before other aspects, so that those find the bones in place and can turn them further.
  static constexpr int kOrder = -100;

  /// The name of the clip to play; "" is the model's first, and "*" is all of them together.
  std::string clip;
  /// The playback rate. Below zero the clip plays backwards.
  float speed = 1;
  /// Whether it starts again at the end; otherwise the last pose holds.
  bool loop = true;
  /// The duration of the cross-fade when the clip changes, in seconds.
  float fade = 0.2F;
  /// How many seconds into its first clip it begins.
  float start = 0;
  /// Seconds into the clip. It is never saved; set it to jump.
  double time = 0;
  /// Clips to play together while `clip` is "". A scene gives them as a list in `clip`.
  std::vector<std::string> clips;
  /// Another model, whose clips play on this one's nodes of the same names.
  AssetPath from;

  /// A hook: the game calls it.
  void attach(const Context& at);
  /// A hook: the game calls it.
  void update(const Context& at, double dt);
  /// A hook: the game calls it.
  void detach(const Context& at);

 private:
  /// Clips that play together, on one clock.
  struct Playing {
    std::vector<std::string> clips;
    std::string from;
    double time = 0;
    bool loop = true;
    float weight = 1;
  };

  /// The current clips are the last; the others are fading out.
  std::vector<Playing> playing_;
  /// The last `from`, if a file that is too old for that field gave it.
  std::string ignoredFrom_;
};

}  // namespace diorama
