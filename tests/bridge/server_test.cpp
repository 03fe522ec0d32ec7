#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "bridge/bridge_test.hpp"
#include "bridge/subscriptions/value_patch.hpp"
#include "support/car.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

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

TEST_F(Bridge, ATargetMayBeAWholeUrl) {
  const auto get = [&](const char* target) { return WebClient(server->port()).get(target); };
  EXPECT_THAT(get("http://localhost/index.html"), EndsWith("<p>page"));
  EXPECT_THAT(get("HTTP://localhost:80"), EndsWith("<p>page"));
  EXPECT_THAT(get("http://127.0.0.1.example/"), StartsWith("HTTP/1.1 403"));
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

TEST_F(Bridge, AnInnerFieldIsEditedAndPatchedByItself) {
  registerCar(world.components());
  edit(Edit::set("b", "components.Car.wheels", json(R"([{"hub": {"$ref": "a"}}])")));
  subscribe(1, "component", "Car");
  EXPECT_THAT(changes, ElementsAre(HasSubstr(R"("hub": {"$ref": "a"}, "tyre": {"tread": "road")")));
  const std::string set =
      R"("type": "edit", "edit": {"op": "set", "address": "b", "field": "components.Car.)";
  EXPECT_EQ(errorOf(set + R"(spare.radius", "value": -1})"), "bad-value");
  ask(set + R"(spare.tyre.wear", "value": 3})");
  EXPECT_THAT(changes, ElementsAre(R"([{"id": 1, "patch": [[[0, "spare", "tyre", "wear"], 3]]}])"));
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

TEST_F(Bridge, DeviceThatIsNotThereStopsTheStart) {
  EXPECT_EQ(codeOf(Server::start(game, {.device = "99"})), "no-device");
}

TEST_F(Bridge, ReplyCarriesTheWarningsOfAnEdit) {
  const Value plain = ask(
      R"("type": "edit", "edit": {"op": "set", "address": "a", "field": "components.Link.to", "value": {"$ref": "b"}})");
  EXPECT_EQ(plain.text(), R"({"type": "reply", "request": 1, "result": ["a"]})");
  ask(R"("type": "edit", "edit": {"op": "rename", "key": "b", "to": "c"})");
  ask(R"("type": "edit", "edit": {"op": "remove", "address": "c"})");
  EXPECT_THAT(ask(R"("type": "edit", "edit": {"op": "add", "key": "c", "node": {}})")["warnings"].items(),
              testing::SizeIs(1));
}

TEST_F(Bridge, OriginMayBeGivenAsAPagesWholeUrl) {
  EXPECT_EQ(WebClient(server->port()).upgrade(server->url(), "https://tools.example"), 101);
  EXPECT_EQ(WebClient(server->port()).upgrade(server->url(), "http://tools.example"), 403);
}

TEST_F(Bridge, RefusalIsExplainedToThePageAndLoggedOnce) {
  for (int i = 0; i < 2; ++i) {
    EXPECT_THAT(WebClient(server->port()).get("/ws?token=1"),
                testing::AllOf(HasSubstr("Diorama-Refusal: wrong-token\r\n"), HasSubstr("Allow-Origin: *")));
    EXPECT_EQ(WebClient(server->port()).upgrade(server->url(), "http://localhost:1"), 403);
  }
  server->poll();
  EXPECT_THAT(logged,
              ElementsAre(HasSubstr("token is missing or wrong"), EndsWith("--origin http://localhost:1")));
}

TEST_F(Bridge, RefusalsCannotFillTheLog) {
  for (int i = 0; i < 120; ++i)
    WebClient(server->port()).upgrade(server->url(), "http://localhost:" + std::to_string(i));
  server->poll();
  EXPECT_EQ(logged.size(), 100U);
}

TEST_F(Bridge, LargeCookiesAreTakenAndLargerOnesGetAnAnswer) {
  const auto withCookie = [&](std::size_t bytes) {
    return WebClient(server->port()).get("/", "localhost\r\nCookie: a=" + std::string(bytes, 'x'));
  };
  EXPECT_THAT(withCookie(60000), EndsWith("<p>page"));
  EXPECT_THAT(withCookie(65600), StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(withCookie(400000), testing::AllOf(StartsWith("HTTP/1.1 431"), HasSubstr("cookies")));
  EXPECT_THAT(WebClient(server->port()).get("no such target"), StartsWith("HTTP/1.1 400"));
}

TEST_F(Bridge, LargeFileArrivesWhole) {
  std::string bytes;
  for (int i = 0; i < 50000; ++i) bytes += std::to_string(i) + ' ';
  folder.write("site/long.txt", bytes);
  EXPECT_TRUE(WebClient(server->port()).get("/long.txt").ends_with("\r\n\r\n" + bytes));
}

TEST_F(Bridge, FileIsReadOnlyAsFastAsTheClientTakesIt) {
  constexpr std::size_t kBytes = std::size_t{32} << 20U;
  const std::string path = folder.write("site/big.bin", "");
  std::filesystem::resize_file(path, kBytes);
  WebClient slow(server->port());
  slow.beginGet("/big.bin");
  // Had the server read it all for the first bytes, it would not see this.
  std::fstream(path).seekp(kBytes - 3) << "end";
  EXPECT_TRUE(slow.finishGet().ends_with("end"));
}

TEST_F(Bridge, UpdateTooLargeToHoldComesInPartsBeforeTheReply) {
  for (int id = 0; id < 12; ++id) subscribe(id, "component", "Health");
  must(world.set(at("a"), "components.Health.hp", std::string(std::size_t{1} << 20U, '!')));
  std::vector<std::size_t> parts;
  for (const std::string& update : updates()) parts.push_back(update.size() >> 20U);
  EXPECT_THAT(parts, ElementsAre(8, 4)) << "in MiB";
}

TEST_F(Bridge, PickNamesTheInstancesAroundAPart) {
  folder.write("door.scene.json",
               R"({"nodes": {"frame": {"children": {"knob": {"mesh": {"kind": "box"}}}}}})");
  folder.write("house.scene.json", R"({"nodes": {"door": {"prefab": "door.scene.json"}}})");
  ask(R"("type": "edit", "edit": {"op": "add", "key": "home", "parent": "b", "node": {"prefab": "house.scene.json"}})");
  const auto ownersAt = [&](int x) {
    return ask(fmt::format(R"("type": "pick", "origin": [{}, 5, 0], "direction": [0, -1, 0])",
                           x))["result"]["owners"]
        .text();
  };
  EXPECT_EQ(ownersAt(9), R"(["home", "home/door"])");
  EXPECT_EQ(ownersAt(0), "[]");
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
