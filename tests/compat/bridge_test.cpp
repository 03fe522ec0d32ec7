#include <diorama/bridge.hpp>
#include <diorama/game.hpp>
#include <thread>

#include "compat/compat.hpp"
#include "support/web_client.hpp"

namespace diorama::test {
namespace {

WebClient::Frame awaitFrame(Game& game, Server& server, WebClient& client) {
  for (int frame = 0; frame < 30000; ++frame) {
    if (auto message = client.receive()) return *message;
    server.poll();
    game.step();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  throw std::runtime_error("no message came");
}

TEST_P(EachVersion, TheBridgeKeepsItsRoutesAndMessages) {
  Game game;
  must(game.open(folder.path("lua.scene.json")));
  const WorldObserver sky{[](const std::function<void()>& /*notify*/) { return Subscription(); },
                          [] { return Value(Value::Object{{"rain", 1}}); }};
  must(game.foreignWorlds().add({"sky", "weather", "gauge", sky}));
  Server server = must(Server::start(game, {.staticFolder = folder.root()}));
  EXPECT_THAT(WebClient(server.port()).get("/lua.scene.json"),
              testing::EndsWith(folder.read("lua.scene.json")));
  EXPECT_EQ(WebClient(server.port()).upgrade("?token=wrong"), 403);
  WebClient client(server.port());
  ASSERT_EQ(client.upgrade(server.url()), 101);
  const auto next = [&] { return must(Value::parse(awaitFrame(game, server, client).payload)); };
  expectKept(next(), Value::Object{{"type", "hello"}, {"protocol", 1}});

  const Value conversation = promises("bridge.json");
  Value lastConflict;
  for (const Value& step : conversation.items()) {
    SCOPED_TRACE(step["send"].text());
    Value request = step["send"];
    request.set("request", 7);
    if (request["conflict"] == Value("*")) request.set("conflict", lastConflict);
    writeFiles(step);
    client.send(request.text());
    Value::Array changes;
    Value::Array events;
    Value message = next();
    for (; message["type"] == Value("update") || message["type"] == Value("events"); message = next()) {
      EXPECT_TRUE(message["frame"].isNumber());
      changes.insert(changes.end(), message["changes"].items().begin(), message["changes"].items().end());
      events.insert(events.end(), message["events"].items().begin(), message["events"].items().end());
    }
    lastConflict = message["error"]["conflict"]["id"];
    expectKept(message, Value::Object{{"type", "reply"}, {"request", 7}});
    EXPECT_EQ(message.find("error") != nullptr, step.find("error") != nullptr) << message.text();
    message.set("changes", changes);
    message.set("events", events);
    Value promised = step;
    promised.erase("send");
    promised.erase("write");
    expectKept(message, promised);
  }
  WebClient::Frame picture = awaitFrame(game, server, client);
  while (picture.opcode != WebClient::Frame::kBinary) picture = awaitFrame(game, server, client);
  EXPECT_THAT(picture.payload, testing::StartsWith("\xff\xd8"));
}

}  // namespace
}  // namespace diorama::test
