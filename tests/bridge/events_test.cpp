#include "bridge/bridge_test.hpp"

namespace diorama::test {
namespace {

using BridgeEvents = Bridge;

TEST_F(BridgeEvents, AClientHearsThoseThatItNames) {
  ask(R"("type": "listen", "names": ["hit"])");
  game.emit("miss");
  game.send(at("a"), "hit", Value::Object{{"by", at("b")}});
  game.emit("hit", 2);
  EXPECT_EQ(json(next(*client).payload)["events"].text(),
            R"([{"name": "hit", "to": "a", "data": {"by": {"$ref": "b"}}}, {"name": "hit", "data": 2}])");
  ask(R"("type": "listen", "names": [])");
  game.emit("hit");
  game.step();
  EXPECT_EQ(ask(R"("type": "input")")["type"], Value("reply"));
}

TEST_F(BridgeEvents, AClientSendsThem) {
  std::vector<std::pair<NodeId, NodeId>> heard;
  const Subscription listener = game.onEvent(
      "hit", [&](const EventInfo& event) { heard.emplace_back(event.target, event.data["by"].asNode()); });
  ask(R"("type": "send", "name": "hit", "to": "a", "data": {"by": {"$ref": "b"}})");
  ask(R"("type": "send", "name": "hit")");
  game.step();
  EXPECT_THAT(heard, testing::ElementsAre(std::pair(at("a"), at("b")), std::pair(NodeId(), NodeId())));
}

TEST_F(BridgeEvents, WrongOnesAreRefused) {
  EXPECT_EQ(errorOf(R"("type": "send")"), "bad-message");
  EXPECT_EQ(errorOf(R"("type": "send", "name": "x", "to": "nobody")"), "unknown-address");
  EXPECT_EQ(errorOf(R"("type": "send", "name": "x", "data": [{"$asset": "../level.json"}])"), "bad-message");
  EXPECT_EQ(errorOf(R"("type": "listen", "names": "x")"), "bad-message");
  game.setMode(Mode::Edit);
  EXPECT_EQ(errorOf(R"("type": "send", "name": "x")"), "not-playing");
}

}  // namespace
}  // namespace diorama::test
