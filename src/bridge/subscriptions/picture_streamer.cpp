#include "bridge/subscriptions/picture_streamer.hpp"

#include <algorithm>

namespace diorama::bridge {

void PictureStreamer::noteChanges() {
  const Changes changes = game_.world().changes(cursor_);
  const auto shows = [](const Change& change) { return change.kinds != Change::kComponents; };
  // In play mode the view follows a node, and a node's move is among the changes.
  const View view = game_.mode() == Mode::Edit ? game_.view(1) : View{};
  const bool viewMoved = std::exchange(view_, view) != view;
  if (std::exchange(isIncomplete_, false) || viewMoved || changes.everything ||
      std::ranges::any_of(changes.list, shows))
    ++state_;
}

Result<> PictureStreamer::open() {
  if (renderer_) return {};
  Result<Renderer> made = Renderer::headless(device_);
  if (!made) return fail(made.error());
  for (const Diagnostic& warning : made->warnings()) problems_.push_back(warning);
  renderer_ = std::move(*made);
  return {};
}

Result<std::string> PictureStreamer::draw(int width, int height) {
  if (Result<> opened = open(); !opened) return fail(opened.error());
  const View view = game_.view(static_cast<float>(width) / static_cast<float>(height));
  return renderer_
      ->render(game_.world(), view, {.width = width, .height = height, .detail = Detail::Streaming})
      .and_then([&](const RenderStats& stats) {
        isIncomplete_ = stats.uploading;
        return renderer_->picture();
      })
      .and_then([](const Picture& picture) { return encodeJpeg(picture); });
}

void PictureStreamer::show(std::span<Session> sessions) {
  const auto start = std::chrono::steady_clock::now();
  const auto wants = [](Session& session) {
    return session.picture().width > 0 && !session.channel().congested();
  };
  if (start < restUntil_ || std::ranges::none_of(sessions, wants)) return;
  noteChanges();
  const auto age = [&](Session& session) { return wants(session) ? state_ - session.picture().shown : 0; };
  Session& oldest = *std::ranges::max_element(sessions, {}, age);
  if (age(oldest) == 0) return;

  const PictureRequest wish = oldest.picture();
  Result<std::string> jpeg = draw(wish.width, wish.height);
  const auto bytes = jpeg ? std::make_shared<const std::string>(std::move(*jpeg)) : nullptr;
  if (!jpeg) {
    renderer_.reset();
    Diagnostic& failure = problems_.emplace_back(jpeg.error().first());
    // The server goes on without pictures.
    failure.severity = Severity::Warning;
  }
  for (Session& session : sessions) {
    if (age(session) == 0 || session.picture().width != wish.width || session.picture().height != wish.height)
      continue;
    if (bytes) {
      session.picture().shown = state_;
      session.channel().sendBinary(bytes);
    } else {
      session.picture() = {};
      session.reply({}, fail(jpeg.error()));
    }
  }
  const auto now = std::chrono::steady_clock::now();
  restUntil_ = std::max(now + (now - start), start + std::chrono::milliseconds(33));
}

}  // namespace diorama::bridge
