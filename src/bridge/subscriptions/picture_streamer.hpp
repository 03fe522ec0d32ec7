/// Draws the game for the clients that want its picture.
#pragma once

#include <chrono>
#include <diorama/renderer.hpp>
#include <span>
#include <utility>

#include "bridge/session.hpp"

namespace diorama::bridge {

/// It draws only after a change, at most thirty times a second, and for at most half of the game's time.
class PictureStreamer {
 public:
  /// `device` is passed to Renderer::headless.
  PictureStreamer(Game& game, std::string device) : game_(game), device_(std::move(device)) {}

  /// Makes the renderer, if there is none yet.
  Result<> open();
  /// The renderer's warnings and failures since the last call.
  Diagnostics takeProblems() { return std::exchange(problems_, {}); }
  /// Draws one picture if one is due, for all the clients that wait for that size.
  void show(std::span<Session> sessions);

 private:
  void noteChanges();
  Result<std::string> draw(int width, int height);

  Game& game_;
  std::string device_;
  Diagnostics problems_;
  std::optional<Renderer> renderer_;
  ChangeCursor cursor_;
  View view_;
  std::uint64_t state_ = 1;
  /// Whether the last picture lacked meshes that were still being uploaded.
  bool isIncomplete_ = false;
  std::chrono::steady_clock::time_point restUntil_;
};

}  // namespace diorama::bridge
