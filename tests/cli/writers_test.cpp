/// Several programs that write one project at the same time, and programs that are killed while they write.
#include <fmt/core.h>

#include <diorama/scene.hpp>
#include <diorama/write_lock.hpp>
#include <filesystem>
#include <future>
#include <random>

#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class Writers : public ProgramTest {
 protected:
  Writers() {
    folder.write("diorama.project.json", "{}\n");
    folder.write("lamp.scene.json", R"({"nodes": {"pole": {}, "bulb0": {}}})");
    folder.write(
        "levels/town.scene.json",
        R"({"nodes": {"lamp": {"prefab": "../lamp.scene.json", "overrides": {"bulb0": {"scale": 2}}}}})");
    std::filesystem::create_symlink("town.scene.json", folder.path("levels/current.json"));
  }

  std::future<Outcome> start(std::vector<std::string> words) const {
    return std::async(std::launch::async, [this, words = std::move(words)] { return run(words); });
  }
  std::vector<std::string> addresses() const {
    std::vector<std::string> found;
    for (const Value& node : succeed({"query", "levels/town.scene.json"}).jsonLines())
      found.push_back(node["address"].asString());
    return found;
  }
};

TEST_F(Writers, CommandsThatStartTogetherTakeTurnsAndAllTheirChangesStay) {
  std::mt19937 random(1);
  std::vector<std::string> expected{"lamp", "lamp/pole"};
  constexpr int kRounds = 6;
  for (int round = 0; round < kRounds; ++round) {
    const std::string number = std::to_string(round);
    const std::string ops =
        folder.write("ops.jsonl", fmt::format(R"({{"op": "add", "key": "a{0}", "node": {{}}}}
{{"op": "add", "file": "../lamp.scene.json", "key": "b{0}", "node": {{}}}})",
                                              round));
    std::vector<std::vector<std::string>> commands{
        {"patch", "levels/town.scene.json", ops},
        {"add", "levels/current.json", "c" + number, "{}"},
        {"add", "lamp.scene.json", "d" + number, "{}"},
        {"rename", "lamp.scene.json", "bulb" + number, "bulb" + std::to_string(round + 1)}};
    std::ranges::shuffle(commands, random);
    std::vector<std::future<Outcome>> running;
    running.reserve(commands.size());
    for (const auto& words : commands) running.push_back(start(words));
    for (auto& each : running) {
      const Outcome outcome = each.get();
      EXPECT_EQ(outcome.status, 0) << outcome;
    }
    for (const char* start : {"a", "lamp/b", "c", "lamp/d"}) expected.push_back(start + number);
  }
  expected.push_back("lamp/bulb" + std::to_string(kRounds));
  EXPECT_THAT(addresses(), testing::UnorderedElementsAreArray(expected));
  EXPECT_THAT(succeed({"check", "--strict", "levels/town.scene.json"}).err, IsEmpty());
}

TEST_F(Writers, ASaveThatRacesWithCommandsIsOnDiskOrRefused) {
  World world;
  Workspace workspace(world);
  const Scene scene = must(workspace.open(folder.path("levels/town.scene.json")));
  std::vector<std::string> acknowledged;
  for (int round = 0; round < 10; ++round) {
    acknowledged.push_back("command" + std::to_string(round));
    std::future<Outcome> command = start({"add", "levels/town.scene.json", acknowledged.back(), "{}"});
    // It saves again and again while the command runs, and so at least once on a text that is stale.
    for (bool refused = false, ended = false; !refused;) {
      const std::string key = "saved" + std::to_string(acknowledged.size());
      must(scene.edit(Edit::add(key, Value::Object{})));
      const std::string code = codeOf(scene.save({.sync = false}));
      refused = code == "changed-on-disk";
      ASSERT_TRUE(refused || (code == "ok" && !ended)) << code;
      if (!refused) acknowledged.push_back(key);
      ended = command.wait_for(std::chrono::milliseconds(2)) == std::future_status::ready;
    }
    ASSERT_EQ(command.get().status, 0);
    must(workspace.reload(scene.path()));
  }
  EXPECT_THAT(addresses(), testing::IsSupersetOf(acknowledged));
}

TEST_F(Writers, TheLockCoversTheOutermostProjectAndItsOwnThreadMayTakeItAgain) {
  folder.write("kit/diorama.project.json", "{}\n");
  const auto elsewhere = [&](const std::string& file) {
    return std::async(
               std::launch::async,
               [&] {
                 return WriteLock::acquire({folder.path(file)}, {}).map([](const WriteLock& /*lock*/) {});
               })
        .get();
  };
  {
    const WriteLock lock = must(WriteLock::acquire({folder.path("kit/new/crate.scene.json")}));
    EXPECT_TRUE(WriteLock::acquire({folder.path("lamp.scene.json")}, {}));
    const Result<> refused = elsewhere("levels/town.scene.json");
    ASSERT_EQ(codeOf(refused), "locked");
    EXPECT_THAT(refused.error().text(), HasSubstr(folder.root()));
  }
  EXPECT_TRUE(elsewhere("levels/town.scene.json"));
}

TEST_F(Writers, AKilledProcessDoesNotKeepTheLock) {
  const auto dieHoldingIt = [&] {
    const WriteLock lock = must(WriteLock::acquire({folder.path("lamp.scene.json")}));
    (void)raise(SIGKILL);
  };
  EXPECT_EXIT(dieHoldingIt(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_TRUE(WriteLock::acquire({folder.path("lamp.scene.json")}, {}));
}

}  // namespace
}  // namespace diorama::test
