// Serves a scene to the HUD, with the weather as a foreign world that runs on a thread of its own.
#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <diorama/bridge.hpp>
#include <diorama/game.hpp>
#include <diorama/physics.hpp>
#include <diorama/script.hpp>
#include <thread>

namespace {

using Clock = std::chrono::steady_clock;

/// A day passes in two minutes, whether or not the game is paused.
class Weather {
 public:
  diorama::ForeignWorld asForeignWorld() {
    return {
        .id = "weather",
        .kind = "simulation",
        .adapter = "hud example",
        .observer = {{.subscribe = [this](std::function<void()> notify) { return run(std::move(notify)); },
                      .snapshot = [this] { return snapshot(); }}}};
  }

 private:
  diorama::Subscription run(std::function<void()> notify) {
    auto thread =
        std::make_shared<std::jthread>([this, notify = std::move(notify)](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(250));
            minutes_ += 3;
            notify();
          }
        });
    return diorama::Subscription([thread]() mutable { thread.reset(); });
  }

  diorama::Value snapshot() const {
    const int minutes = minutes_;
    const double hours = minutes / 60.0;
    return diorama::Value::Object{{"minutes", minutes % (24 * 60)},
                                  {"celsius", 15 + 7 * std::sin((hours - 9) * 0.2618)},
                                  {"wind", 4 + 2 * std::sin(hours * 1.7) + std::sin(hours * 4.3)}};
  }

  std::atomic<int> minutes_ = 9 * 60;
};

volatile std::sig_atomic_t stopped = 0;

void print(const diorama::Diagnostic& problem) { std::fprintf(stderr, "%s\n", problem.text().c_str()); }

int complain(const diorama::Error& error) {
  std::fprintf(stderr, "%s\n", error.text().c_str());
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("Usage: hud_server SCENE PAGE-FOLDER\n", stderr);
    return 2;
  }
  Weather weather;
  diorama::Game game;
  diorama::enableLua(game);
  diorama::enablePhysics(game);
  if (auto scene = game.open(argv[1]); !scene) return complain(scene.error());
  if (auto added = game.foreignWorlds().add(weather.asForeignWorld()); !added) return complain(added.error());
  auto server =
      diorama::Server::start(game, {.staticFolder = argv[2], .followDisk = true, .onDiagnostic = print});
  if (!server) return complain(server.error());
  std::puts(server->url().c_str());
  std::fflush(stdout);
  const diorama::Subscription scriptErrors = game.onDiagnostic(print);

  for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, [](int) { stopped = 1; });
  for (Clock::time_point last = Clock::now(); stopped == 0;) {
    std::this_thread::sleep_until(last + std::chrono::duration<double>(game.timeStep()));
    const Clock::time_point now = Clock::now();
    server->poll();
    game.advance(std::chrono::duration<double>(now - std::exchange(last, now)).count());
  }
  const diorama::Diagnostics copies = server->writeUnsavedCopies();
  for (const diorama::Diagnostic& copy : copies) print(copy);
  return diorama::hasErrors(copies) ? 1 : 0;
}
