#include <chrono>
#include <csignal>
#include <diorama/bridge.hpp>
#include <diorama/game.hpp>
#include <thread>

#include "command.hpp"
#include "console.hpp"
#include "open.hpp"
#include "viewing.hpp"

namespace diorama::cli {
namespace {

volatile std::sig_atomic_t servingStopped = 0;

void serveUntilStopped(Game& game, Server& server) {
  using Clock = std::chrono::steady_clock;
  const auto stop = [](int) { servingStopped = 1; };
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, stop);
  // A closed terminal stops it too, unless it was started with nohup.
  if (std::signal(SIGHUP, stop) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
  Clock::time_point last = Clock::now();
  while (servingStopped == 0) {
    std::this_thread::sleep_until(last + std::chrono::duration<double>(game.timeStep()));
    const Clock::time_point now = Clock::now();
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
                        .project = arguments.text("--project"),
                        .followDisk = true,
                        .onDiagnostic = [](const Diagnostic& problem) { report(problem); },
                        .device = arguments.text("--device")};
  if (arguments.has("--host")) options.host = arguments.text("--host");
  Result<Server> server = Server::start(opened->game, std::move(options));
  if (!server) return fail(server.error());
  printLine(server->url());
  flushOutput();
  const Subscription problems = opened->game.onDiagnostic([](const Diagnostic& problem) { report(problem); });
  serveUntilStopped(opened->game, *server);
  report(server->writeUnsavedCopies());
  return {};
}

const Registration kServeCommand({
    .name = "serve",
    .group = Group::Run,
    .summary = "Run a scene with no display, and serve its state and picture to browsers",
    .details =
        "Its first line is a URL with a random token, which lets whoever has it watch and edit the scene. "
        "The WebSocket is /ws with the same query. Files that change on disk are reloaded, or merged at the "
        "next save if they have unsaved edits. Stop it with Ctrl-C; edits that were not saved are then "
        "written to FILE.unsaved.",
    .opens = Opens::ForPlay,
    .loads = Loads::AroundTheView,
    .arguments = {kSceneArgument},
    .options = {{"--port N", "The port to listen on (default: 0, which picks a free one)"},
                {"--host IP", "The address to listen on (default: 127.0.0.1)"},
                {"--static DIR", "Serve this folder as web pages, in place of the plain viewer"},
                {"--origin URL...", "Let pages from this origin connect too, such as http://localhost:5173"},
                kDeviceOption},
    .examples = {{"serve town.scene.json", "Watch the town in a browser"},
                 {"serve town.scene.json --port 8080 --static dist", "Serve a page of your own"}},
    .run = runServe,
    .endless = true,
});

}  // namespace
}  // namespace diorama::cli
