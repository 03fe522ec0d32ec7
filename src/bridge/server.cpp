#include <fmt/core.h>

#include <chrono>
#include <diorama/bridge.hpp>
#include <diorama/plugin.hpp>

#include "bridge/projector.hpp"
#include "bridge/session.hpp"

namespace diorama {

struct Server::State {
  State(Game& served, ServerOptions given)
      : game(served), options(std::move(given)), topics(served), projector(served) {}

  void flush(bool withReplies) {
    for (bridge::Session& session : sessions) session.flush(withReplies);
  }

  Game& game;
  ServerOptions options;
  std::string token;
  std::unique_ptr<bridge::Transport> transport;
  bridge::Topics topics;
  bridge::Projector projector;
  std::vector<bridge::Session> sessions;
  Subscription frames;
  std::uint64_t frameAtLastPoll = 0;
  std::chrono::steady_clock::time_point lastSeenRunning;
};

Server::Server(std::unique_ptr<State> state) : state_(std::move(state)) {}
Server::Server(Server&& other) noexcept = default;
Server& Server::operator=(Server&& other) noexcept = default;
Server::~Server() = default;

Result<Server> Server::start(Game& game, ServerOptions options) {
  Result<bridge::Site> site = bridge::Site::make(options);
  if (!site) return fail(site.error());
  auto state = std::make_unique<State>(game, std::move(options));
  state->token = site->token();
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
  Game& game = state.game;
  for (auto& channel : state.transport->accept())
    state.sessions.emplace_back(std::move(channel), game, state.topics);
  if (state.sessions.empty()) return;
  if (state.options.project.empty() && !game.world().scenes().empty()) {
    state.options.project = findProject(game.world().path());
  }
  state.topics.pollForeignWorlds();
  // Between frames, foreign worlds are still served. Replies wait for a frame, unless the game has stopped.
  const auto now = std::chrono::steady_clock::now();
  if (std::exchange(state.frameAtLastPoll, game.frame()) == game.frame()) {
    state.flush(now - state.lastSeenRunning > std::chrono::milliseconds(250));
  } else {
    state.lastSeenRunning = now;
  }
  state.projector.show(state.sessions);
  for (bridge::Session& session : state.sessions) session.receive(state.options.project);
  std::erase_if(state.sessions, [](bridge::Session& session) {
    if (session.channel().open()) return false;
    session.releaseKeys();
    return true;
  });
}

}  // namespace diorama
