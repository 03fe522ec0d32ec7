#include <fmt/core.h>

#include <chrono>
#include <diorama/bridge.hpp>
#include <diorama/plugin.hpp>

#include "bridge/commands/merged_save.hpp"
#include "bridge/session.hpp"
#include "bridge/subscriptions/picture_streamer.hpp"

namespace diorama {

struct Server::State {
  State(Game& served, ServerOptions given)
      : shared(served), options(std::move(given)), pictureStreamer(served, options.device) {}

  void report(const Diagnostic& problem) const {
    if (options.onDiagnostic) options.onDiagnostic(problem);
  }

  /// Reloads what changed on disk, if that is due.
  void followDisk(std::chrono::steady_clock::time_point now) {
    if (!options.followDisk || now < nextRefresh) return;
    nextRefresh = now + std::chrono::milliseconds(500);
    for (const Diagnostic& problem : shared.disk.refresh()) report(problem);
  }

  void flush(bool withReplies) {
    for (bridge::Session& session : sessions) session.flush(withReplies);
  }

  bridge::SharedState shared;
  ServerOptions options;
  std::string token;
  std::unique_ptr<bridge::Transport> transport;
  bridge::PictureStreamer pictureStreamer;
  std::vector<bridge::Session> sessions;
  Subscription frames;
  std::uint64_t frameAtLastPoll = 0;
  std::chrono::steady_clock::time_point lastSeenRunning;
  std::chrono::steady_clock::time_point nextRefresh;
};

Server::Server(std::unique_ptr<State> state) : state_(std::move(state)) {}
Server::Server(Server&& other) noexcept = default;
Server& Server::operator=(Server&& other) noexcept = default;
Server::~Server() = default;

Result<Server> Server::start(Game& game, ServerOptions options) {
  Result<bridge::HttpSite> site = bridge::HttpSite::make(options);
  if (!site) return fail(site.error());
  auto state = std::make_unique<State>(game, std::move(options));
  state->token = site->token();
  // A wrong choice of device stops the start, and not the first picture.
  if (Result<> opened = state->options.device.empty() ? Result<>{} : state->pictureStreamer.open(); !opened)
    return fail(opened.error());
  auto transport = bridge::Transport::listen(state->options.host, state->options.port, std::move(*site));
  if (!transport) return fail(transport.error());
  state->transport = std::move(*transport);
  state->frames = game.onFrame([&held = *state](std::uint64_t) { held.flush(true); });
  return Server(std::move(state));
}

std::string Server::url() const {
  const std::string& host = state_->options.host;
  const bool isV6 = host.find(':') != std::string::npos;
  const std::string name = host == "0.0.0.0" || host == "::" ? "localhost" : isV6 ? "[" + host + "]" : host;
  return fmt::format("http://{}:{}/?token={}", name, port(), state_->token);
}

int Server::port() const { return state_->transport->port(); }

std::size_t Server::clients() const { return state_->sessions.size(); }

void Server::poll() {
  State& state = *state_;
  Game& game = state.shared.game;
  const auto now = std::chrono::steady_clock::now();
  state.followDisk(now);
  for (const Diagnostic& refusal : state.transport->refusals()) state.report(refusal);
  for (auto& channel : state.transport->accept())
    state.sessions.emplace_back(std::move(channel), state.shared);
  if (state.sessions.empty()) return;
  if (state.options.project.empty() && !game.world().scenes().empty()) {
    state.options.project = findProject(game.world().path());
  }
  state.shared.topics.pollForeignWorlds();
  // Between frames, foreign worlds are still served. Replies wait for a frame, unless the game has stopped.
  if (std::exchange(state.frameAtLastPoll, game.frame()) == game.frame()) {
    state.flush(now - state.lastSeenRunning > std::chrono::milliseconds(250));
  } else {
    state.lastSeenRunning = now;
  }
  state.pictureStreamer.show(state.sessions);
  for (const Diagnostic& problem : state.pictureStreamer.takeProblems()) state.report(problem);
  std::erase_if(state.sessions, [&](bridge::Session& session) {
    // What a client sent before it left, such as a last edit and a save, is still carried out.
    const bool left = !session.channel().open();
    if (!session.receive(state.options.project) || !left) return false;
    session.releaseKeys();
    return true;
  });
}

Diagnostics Server::writeUnsavedCopies() {
  return bridge::writeUnsavedCopies(state_->shared.game.workspace());
}

}  // namespace diorama
