/// @file
/// Serves a game's state and picture to browsers over a WebSocket. docs/reference/bridge.md has the protocol.
#pragma once

#include <cstddef>
#include <diorama/result.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace diorama {

class Game;

/// The options of Server::start.
struct ServerOptions {
  /// The address to listen on. The connection is not encrypted, so think before you leave loopback.
  std::string host = "127.0.0.1";
  /// The port to listen on; 0 picks a free one.
  int port = 0;
  /// A folder to serve as web pages. Without one, `/` is a page that shows the picture.
  std::string staticFolder{};
  /// Pages from these origins, such as "http://localhost:5173", may connect too.
  std::vector<std::string> origins{};
  /// A client's edits can name no file outside this folder. When empty, it is the first scene's project.
  std::string project{};
  /// Whether `poll` calls Game::refresh twice a second, and tells clients of the files that do not load. Do
  /// not call Game::refresh yourself then: it reports each change only once.
  bool followDisk = false;
  /// Called during `poll` for files that do not load, pictures that cannot be drawn, and clients that are
  /// refused.
  std::function<void(const Diagnostic&)> onDiagnostic{};
  /// The device that draws the pictures, as for Renderer::headless: a GPU's number or "software". If empty,
  /// the first that works.
  std::string device{};
};

/// A running bridge. It stops when it is destroyed.
/// ```
/// auto server = Server::start(game);
/// std::puts(server->url().c_str());
/// while (running) {
///   server->poll();
///   game.step();
/// }
/// ```
/// The network has a thread of its own, and the game never waits for it. The game must outlive the server.
class Server {
 public:
  /// Starts to listen. Fails with `listen`, with `missing-file` for the static folder, or as
  /// Renderer::headless does for a `device`.
  static Result<Server> start(Game& game, ServerOptions options = {});
  Server(Server&& other) noexcept;
  Server& operator=(Server&& other) noexcept;
  ~Server();

  /// The server's address with its token, such as `http://127.0.0.1:40123/?token=…`. Whoever has it can watch
  /// and edit the game.
  std::string url() const;
  /// The port that it listens on.
  int port() const;
  /// How many WebSockets are open.
  std::size_t clients() const;

  /// Carries out what clients have asked, and draws the pictures that they wait for. Call it between
  /// frames, on the game's thread. Changes go out by themselves at the end of each frame.
  void poll();

  /// For a program that is about to end: writes each file that has unsaved edits to `FILE.unsaved`, after
  /// merging in any change on disk that does not conflict. It replaces no file. Returns a warning that names
  /// each copy, or an error.
  Diagnostics writeUnsavedCopies();

 private:
  struct State;
  explicit Server(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace diorama
