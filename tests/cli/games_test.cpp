/// Whole games on the command line: the example, the template, and what the commands know of modules.
#include <filesystem>
#include <sstream>

#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

class CoinGame : public ProgramTest {
 protected:
  CoinGame() {
    std::filesystem::copy("examples/coins", folder.root(), std::filesystem::copy_options::recursive);
  }

  /// Plays the recorded run to its end, and gives the banner.
  std::string endOf(const std::string& scene, std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"query", scene, "hud/banner", "--input", "run.jsonl"});
    const Outcome played = succeed(more);
    return played.err + played.json()["components"]["Text"]["text"].asString();
  }
  double scoreAt(int frame) const {
    return succeed({"query", "coins.scene.json", "hud", "--input", "run.jsonl", "--frames",
                    std::to_string(frame)})
        .json()["components"]["Hud"]["score"]
        .asNumber();
  }

  static constexpr const char* kWon = "You made it, with 42 points!";
};

TEST_F(CoinGame, TheRecordedRunWinsThroughASaveAndALoad) {
  EXPECT_EQ(endOf("coins.scene.json", {"--saves", "slots"}), kWon);
  int load = 0;
  for (const Value& line : parseJsonLines(folder.read("run.jsonl"))) {
    if (line["down"] == Value("l")) load = static_cast<int>(line["frame"].asNumber());
  }
  // It saves at the flag with four coins, beats an enemy, and loads.
  EXPECT_EQ(scoreAt(load), 9);
  EXPECT_EQ(scoreAt(load + 2), 4);

  // On another day, L leads to the second level's flag: 4 + 5, and then 10 + 2.
  folder.write("load.jsonl", R"({"frame": 0, "down": "l"})");
  const Outcome later =
      succeed({"query", "coins.scene.json", "hud", "chief", "--input", "load.jsonl", "--saves", "slots"});
  EXPECT_EQ(later.jsonLines().at(0)["components"]["Hud"]["score"], Value(21));
}

TEST_F(CoinGame, EveryRunGivesTheSameWorld) {
  const std::vector<std::string> command{"query",     "coins.scene.json", "--input",
                                         "run.jsonl", "--frames",         "700"};
  EXPECT_TRUE(succeed(command).out ==
              runDiorama(command, {.folder = folder.root(), .environment = {"DIORAMA_THREADS=1"}}).out);
}

TEST_F(CoinGame, PlaysFromItsPackAlone) {
  EXPECT_THAT(succeed({"pack", "coins.scene.json", "-o", "coins.pack"}).err, testing::StartsWith("Packed"));
  for (const char* gone : {"lib", "level2.scene.json", "player.lua"})
    std::filesystem::remove_all(folder.path(gone));
  EXPECT_EQ(endOf("coins.pack"), kWon);
  EXPECT_EQ(endOf("coins.pack", {"--saves", "slots"}), kWon);
}

TEST_F(CoinGame, UsesAndMvFollowRequire) {
  EXPECT_THAT(succeed({"uses", "lib/keys.lua"}).out, HasSubstr("player.lua:2:"));
  succeed({"mv", "lib/keys.lua", "input/pad.lua"});
  EXPECT_THAT(folder.read("player.lua"), HasSubstr(R"(local keys = require("input.pad"))"));
  succeed({"check", ".", "--prune", "--strict"});
  EXPECT_EQ(endOf("coins.scene.json"), kWon);
}

using Games = ProgramTest;

TEST_F(Games, TheTemplatePlaysAtOnce) {
  EXPECT_EQ(succeed({"init", "--template", "game", "--no-git"}).err, "");
  succeed({"check", ".", "--strict"});
  folder.write("run.jsonl", R"({"frame": 0, "down": "w"})");
  const Outcome played =
      succeed({"query", "main.scene.json", "score", "--input", "run.jsonl", "--frames", "70"});
  EXPECT_EQ(played.json()["components"]["Text"]["text"], Value("Coins: 1"));
  EXPECT_THAT(folder.read("diorama.schema.json"),
              testing::AllOf(HasSubstr("\"Player\""), HasSubstr("\"Collider\"")));
  EXPECT_EQ(run({"init", "other", "--template", "gmae"}).status, 2);
  folder.write("coin.lua", "return {");
  EXPECT_THAT(succeed({"init", "--update-schema", "--no-git"}).err, HasSubstr("the schema may lack a type"));
}

TEST_F(Games, TheLuaDefinitionsHaveEveryMemberOfGame) {
  succeed({"init", "--no-git"});
  folder.write("list.lua", "return { attach = function() for name in pairs(game) do print(name) end end }");
  folder.write("list.json",
               R"({"scripts": {"List": "list.lua"}, "nodes": {"a": {"components": {"List": {}}}}})");
  std::istringstream names(succeed({"stats", "list.json"}).err);
  int count = 0;
  for (std::string name; names >> name; ++count)
    EXPECT_THAT(folder.read(".luals/diorama.d.lua"), HasSubstr("---@field " + name + " "));
  EXPECT_GT(count, 15);
}

TEST_F(Games, ASeedGivesOtherNumbersAndAlwaysTheSame) {
  folder.write("die.lua", "return { attach = function() print(math.random(1e9)) end }");
  folder.write("die.json", R"({"scripts": {"Die": "die.lua"}, "nodes": {"a": {"components": {"Die": {}}}}})");
  const auto roll = [&](const char* seed) { return succeed({"stats", "die.json", "--seed", seed}).err; };
  EXPECT_EQ(roll("7"), roll("7"));
  EXPECT_NE(roll("7"), roll("8"));
  EXPECT_EQ(roll("0"), succeed({"stats", "die.json"}).err);
}

TEST_F(Games, APackAndAKeyedAssetKeepTheHooksOfVersion2) {
  folder.write("a.lua", "return { start = function() print('started') end }");
  folder.write("a.json",
               R"({"diorama": 2, "scripts": {"A": "a.lua"}, "nodes": {"a": {"components": {"A": {}}}}})");
  succeed({"pack", "a.json", "-o", "a.pack"});
  succeed({"save", "a.json", "--keyed", "-o", "keyed.json"});
  for (const char* file : {"a.pack", "keyed.json"})
    EXPECT_EQ(succeed({"stats", file}).err, "started\n") << file;
}

TEST_F(Games, AMissingFontIsLocatedAndThePictureIsDrawn) {
  folder.write("a.json",
               "{\"diorama\": 2, \"nodes\": {\"a\": {\"components\":\n{\"Text\": {\"text\": \"x\", \"font\": "
               "{\"$asset\": \"gone.ttf\"}}}}}}");
  const Outcome drawn = run({"render", "a.json", "-o", "a.png", "--size", "32x32", "--json"});
  EXPECT_EQ(drawn.status, 1);
  ASSERT_EQ(drawn.diagnostics().size(), 1U) << drawn;
  EXPECT_EQ(drawn.diagnostics()[0]["line"], Value(2));
  EXPECT_THAT(folder.read("a.png"), testing::StartsWith("\x89PNG"));
}

TEST_F(Games, AnUpgradeGivesNoOldNameANewMeaning) {
  folder.write("data.json", R"({"nodes": {"a": {"components": {"Body": {"mass": "heavy"}}}}})");
  EXPECT_EQ(succeed({"query", "data.json", "--frames", "9"}).json()["worldPosition"], Value(Vec3(0)));
  EXPECT_THAT(run({"upgrade", "data.json"}).err, HasSubstr("changes-meaning"));
  folder.write("race.lua", "return {\n start = function(self) end }");
  folder.write("race.json", R"({"scripts": {"Race": "race.lua"}, "nodes": {}})");
  EXPECT_THAT(run({"upgrade", "race.json"}).err, HasSubstr("race.lua:2:2: error[changes-meaning]"));
  EXPECT_THAT(run({"add", "race.json", "b", R"({"components": {"Collider": {}}})"}).err,
              HasSubstr("needs-upgrade"));
}

}  // namespace
}  // namespace diorama::test
