#include <chrono>
#include <csignal>
#include <diorama/bridge.hpp>
#include <diorama/game.hpp>
#include <thread>

#include "command.hpp"
#include "console.hpp"
#include "open.hpp"

namespace diorama::cli {
namespace {

volatile std::sig_atomic_t servingStopped = 0;

void serveUntilStopped(Game& game, Server& server) {
  using Clock = std::chrono::steady_clock;
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { servingStopped = 1; });
  Clock::time_point last = Clock::now();
  Clock::time_point nextRefresh = last;
  while (servingStopped == 0) {
    std::this_thread::sleep_until(last + std::chrono::duration<double>(game.timeStep()));
    const Clock::time_point now = Clock::now();
    if (now >= nextRefresh) {
      nextRefresh = now + std::chrono::milliseconds(500);
      report(game.refresh().diagnostics);
    }
    server.poll();
    game.advance(std::chrono::duration<double>(now - std::exchange(last, now)).count());
  }
}

Result<> runServe(const Arguments& arguments) {
  const auto opened = openScene(arguments);
  if (!opened) return fail(opened.error());
  ServerOptions options{.port = arguments.number("--port").value_or(0),
                        .staticFolder = arguments.text("--static"),
                        .origins = arguments.list("--origin"),
                        .project = arguments.text("--project")};
  if (arguments.has("--host")) options.host = arguments.text("--host");
  Result<Server> server = Server::start(opened->game, std::move(options));
  if (!server) return fail(server.error());
  printLine(server->url());
  flushOutput();
  const Subscription problems = opened->game.onDiagnostic([](const Diagnostic& problem) { report(problem); });
  serveUntilStopped(opened->game, *server);
  for (const std::string& file : opened->game.workspace().unsaved())
    note(file + ": its edits were not saved");
  return {};
}

const Registration kServeCommand({
    .name = "serve",
    .group = Group::Run,
    .summary = "Run a scene with no display, and serve its state and picture to browsers",
    .details =
        "Its first line is a URL with a random token, which lets whoever has it watch and edit the scene. "
        "The WebSocket is /ws with the same query. Files that change on disk are reloaded. Stop it with "
        "Ctrl-C.",
    .opens = Opens::ForPlay,
    .arguments = {kSceneArgument},
    .options = {{"--port N", "The port to listen on (default: 0, which picks a free one)"},
                {"--host IP", "The address to listen on (default: 127.0.0.1)"},
                {"--static DIR", "Serve this folder as web pages, in place of the plain viewer"},
                {"--origin URL...", "Let pages from this origin connect too, such as http://localhost:5173"}},
    .examples = {{"serve town.scene.json", "Watch the town in a browser"},
                 {"serve town.scene.json --port 8080 --static dist", "Serve a page of your own"}},
    .run = runServe,
    .endless = true,
});

}  // namespace
}  // namespace diorama::cli
