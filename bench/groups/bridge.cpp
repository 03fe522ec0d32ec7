#include <fmt/core.h>

#include <diorama/bridge.hpp>
#include <diorama/game.hpp>
#include <thread>

#include "../../tests/support/web_client.hpp"
#include "bench.hpp"

namespace diorama::bench {
namespace {

/// The city, served to clients that each watch nodes of their own.
class ServedCity {
 public:
  explicit ServedCity(const Context& context) : server_(must(Server::start(game_))) {
    must(game_.open(context.city()));
    blocks_ = game_.world().roots();
  }

  /// The clients watch the first hundred blocks, which are those that move.
  void watch(std::size_t clients, int nodesEach) {
    clients_.clear();
    for (std::size_t i = 0; i < clients; ++i) {
      test::WebClient& client = *clients_.emplace_back(std::make_unique<test::WebClient>(server_.port()));
      require(client.upgrade(server_.url()) == 101, "a client connects");
      for (int node = 0; node < nodesEach; ++node) {
        client.send(
            fmt::format(R"({{"type": "subscribe", "id": {0}, "to": "node", "name": "block{1}/lamp{2}/cap"}})",
                        node, (i + node / 10) % 100, node % 10));
      }
    }
    for (int i = 0; i < 10; ++i) {
      frame(0);
      drain();
    }
    require(server_.clients() == clients, "every client is served");
  }

  void frame(int moved) {
    server_.poll();
    World& world = game_.world();
    for (int i = 0; i < moved; ++i)
      world.setPosition(blocks_[i], world.transform(blocks_[i]).position + Vec3(0, 1, 0));
    game_.step();
  }

  /// The bytes that the clients have got since the last call.
  double drain() {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    std::size_t bytes = 0;
    for (const auto& client : clients_) {
      while (const auto message = client->receive()) bytes += message->payload.size();
    }
    return static_cast<double>(bytes);
  }

 private:
  Game game_;
  Server server_;
  std::vector<NodeId> blocks_;
  std::vector<std::unique_ptr<test::WebClient>> clients_;
};

void measureBridge(const Context& context) {
  ServedCity city(context);
  const Report report{"city10000"};
  for (const std::size_t clients : {0, 1, 100}) {
    city.watch(clients, 10);
    double least = kInfinity;
    for (int run = 0; run < 20; ++run) {
      // The first frame after a wait would pay for cold caches.
      city.frame(100);
      least = std::min(least, leastTime(1, [&] { city.frame(100); }));
      require((city.drain() > 0) == (clients > 0), "the clients hear of a frame");
    }
    report.value(fmt::format("frame_1pct_{}_clients_wall", clients), least, "ms");
  }
  const auto bytesAfter = [&](int moved) {
    city.frame(moved);
    return city.drain();
  };
  city.watch(1, 10);
  const double ten = bytesAfter(100);
  report.value("bytes_watching_10", ten, "B");
  report.value("bytes_all_moved_over_1pct", bytesAfter(10000) / ten, "ratio", {.atMost = 1.1});
  report.value("bytes_still_frame", bytesAfter(0), "B", {.atMost = 0});
  city.watch(1, 100);
  report.value("bytes_watching_100_over_10", bytesAfter(100) / ten, "ratio", {.atMost = 11});
}

const Group kBridgeGroup("bridge", "frames and bytes with 0, 1 and 100 clients", measureBridge);

}  // namespace
}  // namespace diorama::bench
