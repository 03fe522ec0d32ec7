#include <fmt/core.h>
#include <sys/stat.h>

#include <diorama/bridge.hpp>
#include <filesystem>
#include <thread>

#include "bridge/patch.hpp"
#include "support/game_test.hpp"
#include "support/web_client.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class Bridge : public GameTest {
 protected:
  void SetUp() override {
    open(
        R"("a": {"mesh": {"kind": "box"}, "components": {"Health": {"hp": 5}}}, "b": {"position": [9, 0, 0]})");
    folder.write("site/index.html", "<p>page");
    server = must(
        Server::start(game, {.staticFolder = folder.path("site"), .origins = {"http://localhost:5173"}}));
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

  std::optional<Server> server;
  std::unique_ptr<WebClient> client;
  std::vector<std::string> changes;
};

TEST_F(Bridge, SnapshotComesFirstThenOneMessageWithOnlyWhatChanged) {
  subscribe(1, "component", "Health");
  EXPECT_THAT(changes, ElementsAre(R"([{"id": 1, "value": [{"hp": 5, "$address": "a"}]}])"));
  subscribe(2, "node", "b");
  EXPECT_THAT(updates(), IsEmpty());
  must(world.set(at("a"), "components.Health.hp", 4));
  world.setScale(at("b"), Vec3(2));
  EXPECT_THAT(
      updates(),
      ElementsAre(R"([{"id": 1, "patch": [[[0, "hp"], 4]]}, {"id": 2, "patch": [[["scale"], [2, 2, 2]]]}])"));
  world.setPosition(at("a"), Vec3(1));
  EXPECT_THAT(updates(), IsEmpty());
  ask(R"("type": "unsubscribe", "id": 2)");
  world.remove(at("b"));
  EXPECT_THAT(updates(), IsEmpty());
}

TEST_F(Bridge, NodeThatComesAndGoesIsFollowed) {
  subscribe(1, "node", "c");
  EXPECT_THAT(changes, ElementsAre(R"([{"id": 1, "value": null}])"));
  EXPECT_EQ(ask(R"("type": "edit", "edit": {"op": "add", "key": "c", "node": {}})")["result"].text(),
            R"(["c"])");
  EXPECT_THAT(changes, ElementsAre(HasSubstr(R"("address": "c")")));
  ask(R"("type": "edit", "edit": {"op": "undo"})");
  EXPECT_THAT(changes, ElementsAre(R"([{"id": 1, "patch": [[[], null]]}])"));
}

TEST_F(Bridge, PicksControlsAndKeysReachTheGame) {
  EXPECT_EQ(ask(R"("type": "pick", "origin": [0, 5, 0], "direction": [0, -1, 0])")["result"]["distance"],
            Value(4.5));
  EXPECT_EQ(ask(R"("type": "pick", "pixel": [50, 50], "size": [100, 100])")["result"]["address"], Value("a"));
  ask(R"("type": "pause")");
  const double time = game.time();
  ask(R"("type": "step")");
  EXPECT_DOUBLE_EQ(game.time(), time + game.timeStep());
  ask(R"("type": "play")");
  ask(R"("type": "input", "press": "KeyW")");
  EXPECT_TRUE(game.input().down("w"));
  client = join();
  for (int i = 0; i < 5000 && server->clients() > 1; ++i) updates();
  updates();
  EXPECT_FALSE(game.input().down("w"));
}

TEST_F(Bridge, PictureComesAgainOnlyAfterAChange) {
  client->send(R"({"type": "picture", "width": 32, "height": 24})");
  const std::string first = next(*client).payload;
  EXPECT_THAT(first, StartsWith("\xFF\xD8"));
  world.setVisible(at("a"), false);
  const WebClient::Frame second = next(*client);
  EXPECT_EQ(second.opcode, WebClient::Frame::kBinary);
  EXPECT_NE(second.payload, first);
}

TEST_F(Bridge, ForeignWorldHasItsOwnVersionAndErrors) {
  subscribe(1, "world", "sea");
  EXPECT_THAT(changes, ElementsAre(HasSubstr("unknown-world")));
  std::function<void()> notify;
  int tide = 1;
  const WorldObserver observer{[&](std::function<void()> given) {
                                 notify = std::move(given);
                                 return Subscription();
                               },
                               [&] { return Value(tide); }};
  must(game.foreignWorlds().add({"sea", "water", "test", observer}));
  EXPECT_THAT(updates(), ElementsAre(R"([{"id": 1, "value": 1, "version": 0}])"));
  tide = 2;
  notify();
  EXPECT_THAT(updates(), ElementsAre(R"([{"id": 1, "patch": [[[], 2]], "version": 1}])"));
  game.foreignWorlds().remove("sea");
}

TEST_F(Bridge, SocketNeedsTheTokenAndAMatchingOrigin) {
  const auto status = [&](const std::string& url, const std::string& origin) {
    return WebClient(server->port()).upgrade(url, origin);
  };
  EXPECT_THAT(server->url(), StartsWith("http://127.0.0.1:"));
  EXPECT_EQ(status("?", ""), 403);
  EXPECT_EQ(status("?token=" + std::string(32, '0'), ""), 403);
  EXPECT_EQ(status(server->url() + "0", ""), 403);
  EXPECT_EQ(status(server->url(), "http://localhost:1"), 403);
  EXPECT_EQ(status(server->url(), "http://localhost:5173"), 101);
  EXPECT_EQ(codeOf(Server::start(game, {.port = server->port()})), "listen");
}

TEST_F(Bridge, StaticFilesStayInsideTheirFolder) {
  folder.write("site/.env", "secret");
  folder.write("site/a b.js", "code");
  folder.write("site-next/x", "secret");
  std::filesystem::create_symlink(folder.path("site-next/x"), folder.path("site/link"));
  const auto get = [&](const char* target) { return WebClient(server->port()).get(target); };
  EXPECT_THAT(get("/?token=1"), testing::AllOf(HasSubstr("text/html"), EndsWith("<p>page")));
  EXPECT_THAT(get("/a%20b.js"), EndsWith("code"));
  for (const char* target :
       {"/../main.scene.json", "/%2e%2e/main.scene.json", "/link", "/.env", "/%00", "/%2", "/gone"}) {
    EXPECT_THAT(get(target), StartsWith("HTTP/1.1 404")) << target;
  }
  EXPECT_THAT(WebClient(server->port()).get("/", "127.0.0.1.example"), StartsWith("HTTP/1.1 403"));
}

TEST_F(Bridge, APipeOrADeviceInTheFolderIsNotServed) {
  ASSERT_EQ(mkfifo(folder.path("site/pipe").c_str(), 0600), 0);
  std::filesystem::create_symlink("/dev/zero", folder.path("site/device"));
  std::filesystem::create_directories(folder.path("site/folder/index.html"));
  for (const char* target : {"/pipe", "/device", "/folder"})
    EXPECT_THAT(WebClient(server->port()).get(target), StartsWith("HTTP/1.1 404")) << target;
}

TEST_F(Bridge, ResponsesHaveTheHeadersThatHttpAsksFor) {
  const auto answer = [&](const char* method, const std::string& target) {
    return WebClient(server->port()).get(target, "LocalHost", method);
  };
  EXPECT_THAT(answer("HEAD", "/"), testing::AllOf(HasSubstr("Content-Length: 7\r\n"), EndsWith("\r\n\r\n")));
  EXPECT_THAT(answer("PUT", "/"), HasSubstr("Allow: GET, HEAD\r\n"));
  EXPECT_THAT(answer("GET", "/ws" + server->url().substr(server->url().find('?'))),
              HasSubstr("Upgrade: websocket\r\n"));
}

TEST_F(Bridge, EditCannotNameAFileOutsideTheProject) {
  const TempFolder elsewhere;
  const std::string outside = Value(elsewhere.write("p.scene.json", "{}")).text();
  folder.write("p.scene.json", "{}");
  const auto add = [&](const std::string& node) {
    return errorOf(R"("type": "edit", "edit": {"op": "add", "key": "c", "node": )" + node + "}");
  };
  EXPECT_EQ(add(R"({"prefab": )" + outside + "}"), "outside-project");
  EXPECT_EQ(add(R"({"mesh": {"kind": "box"}, "material": {"map": )" + outside + "}}"), "outside-project");
  EXPECT_EQ(add(R"({"prefab": "p.scene.json"})"), "");
}

TEST_F(Bridge, MalformedMessagesGetErrorsAndTheSocketStays) {
  for (const std::string& text : {std::string("{"), std::string("[]"), std::string(100000, '[')}) {
    client->send(text);
    EXPECT_THAT(next(*client).payload, HasSubstr("bad-message"));
  }
  for (const char* members :
       {R"("type": "dance")", R"("type": "subscribe", "to": "node")", R"("type": "pick")",
        R"("type": "subscribe", "id": 1, "to": "moon")", R"("type": "input", "pixel": [1, 1])",
        R"("type": "picture", "width": 2049, "height": 1)"}) {
    EXPECT_EQ(errorOf(members), "bad-message") << members;
  }
}

TEST_F(Bridge, ClientPastALimitIsClosedAndTheOthersGoOn) {
  const auto large = join();
  large->send('"' + std::string(1 << 20, 'x') + '"');
  EXPECT_THAT(next(*large).payload, HasSubstr("too-large"));
  const WebClient::Frame close = next(*large);
  EXPECT_EQ(close.opcode, WebClient::Frame::kClose);
  EXPECT_EQ(close.payload, "\x03\xF1") << "1009, too big";
  const auto hasty = join();
  for (int i = 0; i < 4200; ++i) hasty->send(R"({"type": "input"})");
  // With no poll meanwhile, the messages pass one limit or the other however slowly they are read.
  std::optional<WebClient::Frame> refusal;
  for (int i = 0; i < 30000 && !(refusal = hasty->receive()); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_THAT(refusal.value().payload, HasSubstr("too-frequent"));
  subscribe(1, "stats");
  EXPECT_THAT(changes, ElementsAre(R"([{"id": 1, "value": {"nodes": 2, "meshes": 1}}])"));
}

TEST_F(Bridge, SlowClientHasItsChangesMerged) {
  subscribe(1, "component", "Health");
  constexpr int kFrames = 150;
  for (int frame = 1; frame <= kFrames; ++frame) {
    must(world.set(at("a"), "components.Health.hp", std::to_string(frame) + std::string(100000, '!')));
    game.step();
  }
  const std::vector<std::string> got = updates();
  EXPECT_LT(got.size(), kFrames / 2);
  EXPECT_TRUE(got.back().find("\"150!") != std::string::npos);
}

TEST(BridgePatch, NamesOnlyWhatDiffers) {
  const auto patch = [](const char* before, const char* after) {
    return bridge::patchBetween(must(Value::parse(before)), must(Value::parse(after))).text();
  };
  EXPECT_EQ(patch(R"({"a": 1.0, "b": [1, 2]})", R"({"b": [1, 2], "a": 1})"), "[]");
  EXPECT_EQ(patch(R"({"a": {"x": 1, "y": 2}})", R"({"a": {"x": 1, "z": null}})"),
            R"([[["a", "z"], null], [["a", "y"]]])");
  EXPECT_EQ(patch(R"(["a", "b", "c", "c"])", R"(["a", "c"])"), "[[[], 1, 2, []]]");
  EXPECT_EQ(patch(R"(["a", "a"])", R"(["a", "a", "a"])"), R"([[[], 2, 0, ["a"]]])");
}

}  // namespace
}  // namespace diorama::test
