/// Runs the examples of docs/guides/scripting.md, and the town.
#include <glm/geometric.hpp>
#include <sstream>

#include "script/lua_test.hpp"

namespace diorama::test {
namespace {

using testing::IsEmpty;

class ScriptingGuide : public LuaTest {
 protected:
  /// Each block of Lua or JSON starts with a comment that names its file.
  ScriptingGuide() {
    std::istringstream page(readText("docs/guides/scripting.md"));
    for (std::string line; std::getline(page, line);) {
      if (!line.starts_with("```lua") && !line.starts_with("```json")) continue;
      std::string text;
      while (std::getline(page, line) && line != "```") text += line + "\n";
      folder.write(text.substr(3, text.find('\n') - 3), text);
    }
    scene = must(game.open(folder.path("guide.scene.json")));
  }
  void TearDown() override { EXPECT_THAT(problems(), IsEmpty()); }
};

TEST_F(ScriptingGuide, TheBuoyBobsAndTheCannonFires) {
  game.input().press("space");
  frames(60);
  EXPECT_TRUE(near(placeOf("buoy"), {0, 1, 0}));
  EXPECT_EQ(world.get(at("cannon"), "components.Cannon.shots"), Value(1));
  EXPECT_TRUE(near(placeOf("splash"), {0, 0.0131F, 0}));
}

TEST_F(ScriptingGuide, TheSummonerSpawnsAGoblinAndTakesItsCoin) {
  edit(Edit::set("/", "scripts.Summon", "summon.lua"));
  edit(Edit::set("corner", "components.Summon", Value::Object{}));
  EXPECT_EQ(world.get(at("boss"), "components.Bob.height"), Value(0.4));
  EXPECT_TRUE(near(placeOf("boss/coin"), {8, 2, 0}));
}

TEST_F(ScriptingGuide, TheTowerAndTheFenceAreBuilt) {
  EXPECT_TRUE(near(placeOf("tower/__generated/make/floor3"), {-4, 2.5F, 0}));
  EXPECT_TRUE(near(placeOf("gate/__generated/Fence/post1"), {3.5F, 0.5F, 0}));
  edit(Edit::set("corner", "position", Vec3(2, 0, 3)));
  EXPECT_TRUE(near(placeOf("gate/__generated/Fence/post2"), {2, 0.5F, 3}));
  EXPECT_EQ(must(game.card(at("gate"), "Fence", {"state:Show the price", true})).back().label,
            "8.00 a metre");
}

TEST_F(ScriptingGuide, TheNestLaysOneEggHoweverOftenItIsSavedAndPlayed) {
  edit(Edit::set("/", "scripts.Nest", "nest.lua"));
  edit(Edit::add("nest", json(R"({"components": {"Nest": {}}})")));
  must(scene.save());
  game.setMode(Mode::Edit);
  game.setMode(Mode::Play);
  EXPECT_EQ(world.children(at("nest")).size(), 1U);
}

using DemoTown = LuaTest;

TEST_F(DemoTown, HasAFenceATowerAndTrafficThatKeepsToTheStreets) {
  must(game.open("examples/town/town.scene.json"));
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_EQ(world.children(at("fence")).size(), 5U);
  EXPECT_TRUE(world.find("mill/__generated/make/floor3"));
  for (int i = 0; i < 100; ++i) {
    const Vec3 before = placeOf("car1");
    game.step(0.25);
    ASSERT_NEAR(glm::distance(placeOf("car1"), before), 1.2, 0.06);
    for (const char* car : {"car1", "car4"}) {
      const Vec3 place = placeOf(car);
      const float offCentre = std::max(std::abs(place.x + 2) - 16, std::abs(place.z + 1) - 10);
      ASSERT_LT(std::abs(offCentre), 2) << car << " at " << Value(place).text();
    }
  }
}

}  // namespace
}  // namespace diorama::test
