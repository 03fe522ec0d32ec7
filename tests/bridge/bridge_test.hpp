/// A fixture that serves a scene of two nodes to one client.
#pragma once

#include <fmt/core.h>

#include <diorama/bridge.hpp>
#include <thread>

#include "support/game_test.hpp"
#include "support/web_client.hpp"

namespace diorama::test {

class Bridge : public GameTest {
 protected:
  void SetUp() override {
    open(
        R"("a": {"mesh": {"kind": "box"}, "components": {"Health": {"hp": 5}}}, "b": {"position": [9, 0, 0]})");
    folder.write("site/index.html", "<p>page");
    server = must(Server::start(
        game, {.staticFolder = folder.path("site"),
               .origins = {"http://localhost:5173", "https://Tools.example:443/app/"},
               .followDisk = true,
               .onDiagnostic = [this](const Diagnostic& problem) { logged.push_back(problem.text()); }}));
    client = join();
  }

  std::unique_ptr<WebClient> join() {
    auto joined = std::make_unique<WebClient>(server->port());
    EXPECT_EQ(joined->upgrade(server->url()), 101);
    EXPECT_EQ(next(*joined).payload, R"({"type": "hello", "protocol": 1})");
    return joined;
  }

  /// Runs frames until the client has a message.
  WebClient::Frame next(WebClient& from) {
    for (int frame = 0; frame < 30000; ++frame) {
      if (auto message = from.receive()) return *message;
      server->poll();
      game.step();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    throw std::runtime_error("no message came");
  }

  /// Sends a request and gives its reply. The changes that came before that are left in `changes`.
  Value ask(const std::string& members) {
    client->send(R"({"request": 1, )" + members + "}");
    changes.clear();
    Value message = json(next(*client).payload);
    for (; message["type"].asString() == "update"; message = json(next(*client).payload)) {
      changes.push_back(message["changes"].text());
    }
    return message;
  }
  std::string errorOf(const std::string& members) { return ask(members)["error"]["code"].asString(); }
  void subscribe(int id, std::string_view to, std::string_view name = {}) {
    EXPECT_EQ(
        errorOf(fmt::format(R"("type": "subscribe", "id": {}, "to": "{}", "name": "{}")", id, to, name)), "");
  }
  /// The updates that the client gets for what has happened so far, one text for each.
  std::vector<std::string> updates() {
    ask(R"("type": "input")");
    return changes;
  }

  std::vector<std::string> logged;
  std::optional<Server> server;
  std::unique_ptr<WebClient> client;
  std::vector<std::string> changes;
};

}  // namespace diorama::test
