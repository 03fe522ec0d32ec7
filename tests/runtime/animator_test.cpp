#include <cmath>
#include <diorama/animation.hpp>
#include <diorama/animator.hpp>

#include "support/game_test.hpp"
#include "support/rig.hpp"

namespace diorama::test {
namespace {

/// The clip "Slide" moves the flag by 2 m a second, for 2 s.
class Animating : public GameTest {
 protected:
  Animating() {
    MemoryFiles rig;
    writeRig(rig);
    for (const char* name : {"rig.gltf", "rig.bin"}) folder.write(name, must(rig.read(name)));
  }

  static std::string player(const std::string& key, const std::string& fields) {
    return fmt::format(R"("{}": {{"model": "rig.gltf", "components": {{"Animator": {{{}}}}}}},)", key,
                       fields);
  }
  float flagOf(const std::string& node) const { return placeOf(node + "/flag").x; }
  float topOf(const std::string& address) const { return world.bounds(at(address)).max.y; }
  Animator& animator() { return *world.modify<Animator>(at("a")); }
};

TEST_F(Animating, SendsFinishedOnceWhenAClipThatDoesNotLoopEnds) {
  open(player("once", R"("clip": "Slide", "loop": false)") + player("round", ""));
  std::vector<std::string> heard;
  const Subscription listener = game.onEvent("finished", [&](const EventInfo& event) {
    heard.push_back(world.address(event.target) + " " + event.data["clip"].asString());
  });
  frames(118);
  EXPECT_THAT(heard, testing::IsEmpty());
  frames(200);
  EXPECT_THAT(heard, testing::ElementsAre("once Slide"));
}

TEST_F(Animating, PlaysTheFirstClipByDefault) {
  open(player("a", ""));
  frames(60);
  EXPECT_NEAR(topOf("a/skin"), 1 + std::sqrt(0.5F), 1e-4F);
  EXPECT_THAT(problems(), testing::IsEmpty());
}

TEST_F(Animating, EachNodeHasItsOwnSpeedLoopAndStart) {
  folder.write("inner.scene.json", R"({"nodes": {)" + player("a", R"("clip": "Slide")") + "}}");
  open(player("once", R"("clip": "Slide", "loop": false)") +
       player("back", R"("clip": "Slide", "speed": -0.5)") +
       player("late", R"("clip": "Slide", "start": 1)") + R"("p": {"prefab": "inner.scene.json"},
       "q": {"prefab": "inner.scene.json", "overrides": {"a": {"components": {"Animator": {"speed": 0.5}}}}})");
  EXPECT_EQ(flagOf("late"), 2);
  game.step(2.5);
  EXPECT_EQ(flagOf("once"), 4);
  EXPECT_EQ(flagOf("back"), 1.5F);
  EXPECT_EQ(flagOf("late"), 3);
  EXPECT_EQ(flagOf("p/a"), 1);
  EXPECT_EQ(flagOf("q/a"), 2.5F);
}

TEST_F(Animating, AChangeOfClipFadesWhileBothPlay) {
  open(player("a", R"("clip": "Slide", "fade": 1)"));
  game.step(1);
  animator().clip = "Swell";
  game.step(0.5);
  EXPECT_EQ(flagOf("a"), 1.5F) << "halfway from 3 to rest";
  EXPECT_EQ(topOf("a/blob"), 2.75F) << "its weight is halfway from 1/2 to 1/4";
  game.step(0.5);
  EXPECT_EQ(flagOf("a"), 0);
  game.step(0.5);
  EXPECT_EQ(topOf("a/blob"), 3.5F);
}

TEST_F(Animating, AFadeThatIsInterruptedDoesNotJump) {
  open(player("a", R"("clip": "Slide", "start": 1, "fade": 1)"));
  animator().clip = "Swell";
  game.step(0.5);
  for (const char* clip : {"Bend", "Slide"}) {
    animator().clip = clip;
    game.step(0.001);
    EXPECT_NEAR(flagOf("a"), 1.5F, 0.02F);
  }
}

TEST_F(Animating, TimeCanBeReadAndSet) {
  open(player("a", R"("clip": "Bend", "fade": 0)"));
  game.step(0.25);
  EXPECT_EQ(world.get(at("a"), "components.Animator.time").asNumber(), 0.25);
  animator().clip = "Slide";
  animator().time = 1;
  game.step(0.5);
  EXPECT_EQ(flagOf("a"), 3);
  EXPECT_EQ(topOf("a/skin"), 2);
}

TEST_F(Animating, StoppingBringsBackTheRestPose) {
  open(player("a", R"("clip": "Slide")") + player("b", R"("clip": "Swell")"));
  game.step(1.5);
  world.erase<Animator>(at("a"));
  game.step();
  EXPECT_EQ(flagOf("a"), 0);
  game.setMode(Mode::Edit);
  frames(3);
  EXPECT_EQ(topOf("b/blob"), 3);
}

TEST_F(Animating, GoesOnThroughAnEditOfItsNode) {
  open(player("a", R"("clip": "Slide")"));
  game.step(0.5);
  must(scene.edit(must(
      Edit::fromJson(json(R"({"op": "set", "address": "a", "field": "material.color", "value": "#f00"})")))));
  game.step(0.5);
  EXPECT_EQ(flagOf("a"), 2);
}

TEST_F(Animating, NeitherAScrubNorPlayingIsSaved) {
  open(player("a", R"("clip": "Slide")"), Mode::Edit);
  const std::string before = folder.read("main.scene.json");
  must(showClip(world, at("a"), "Slide", 1));
  frames(2);
  EXPECT_EQ(flagOf("a"), 2);
  must(scene.save());
  EXPECT_EQ(folder.read("main.scene.json"), before);
  game.setMode(Mode::Play);
  frames(5);
  must(scene.save());
  EXPECT_EQ(folder.read("main.scene.json"), before);
}

TEST_F(Animating, AWrongClipStopsThatAnimatorAlone) {
  open(player("a", R"("clip": "slide")") + player("b", R"("clip": "Slide")"));
  game.step(1);
  EXPECT_THAT(problems(), isOneProblemWith("main.scene.json:1:", "[script]", R"(did you mean "Slide")"));
  EXPECT_EQ(flagOf("b"), 2);
}

TEST_F(Animating, OnAnInstanceItPlaysTheModelThatThePrefabStartsWith) {
  folder.write("inner.scene.json", R"({"nodes": {"source": {"model": "rig.gltf"}}})");
  open(R"("a": {"prefab": "inner.scene.json", "components": {"Animator": {"clip": "Slide"}}})");
  game.step(1);
  EXPECT_EQ(flagOf("a/source"), 2);
  EXPECT_THAT(problems(), testing::IsEmpty());
  world.erase<Animator>(at("a"));
  game.step();
  EXPECT_EQ(flagOf("a/source"), 0);
}

TEST_F(Animating, ClipsInAListPlayTogetherAndTheLaterWins) {
  open(player("a", R"("clip": ["Swell", "Slide"])") + player("b", R"("clip": ["Slide", "Jump"])") +
           player("c", R"("clip": "*")"),
       Mode::Play, R"("diorama": 2,)");
  frames(90);
  EXPECT_THAT(problems(), testing::IsEmpty());
  EXPECT_NEAR(flagOf("a"), 3, 1e-3);
  EXPECT_NEAR(topOf("a/blob"), 3.5F, 1e-3);
  EXPECT_EQ(flagOf("b"), 0);
  EXPECT_NEAR(flagOf("c"), 3, 1e-3);
  EXPECT_NEAR(topOf("c/blob"), 3.5F, 1e-3);
}

TEST_F(Animating, ClipsFromAnotherFileMoveTheNodesOfTheSameNames) {
  folder.write(
      "pole.gltf",
      R"({"asset": {"version": "2.0"}, "nodes": [{"name": "base", "children": [1]}, {"name": "flag"}]})");
  open(
      R"("a": {"model": "pole.gltf", "components": {"Animator": {"clip": "Slide", "from": {"$asset": "rig.gltf"}}}})",
      Mode::Play, R"("diorama": 2,)");
  frames(30);
  EXPECT_THAT(problems(), testing::IsEmpty());
  EXPECT_NEAR(flagOf("a/base"), 1, 1e-3);

  // The lender is exported again, with other names for its clips.
  std::string text = folder.read("rig.gltf");
  text.replace(text.find("Slide"), 5, "Other");
  text.replace(text.find("Jump"), 4, "Slide");
  folder.write("rig.gltf", text);
  EXPECT_EQ(Error{game.workspace().refresh().diagnostics}.text(), "");
  frames(1);
  EXPECT_EQ(flagOf("a/base"), 0);
}

TEST_F(Animating, SaysSoWhenNoBoneOfTheOtherFileFits) {
  folder.write("pole.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"name": "Flagpole"}]})");
  open(R"("a": {"model": "pole.gltf", "components": {"Animator": {"from": {"$asset": "rig.gltf"}}}})",
       Mode::Play, R"("diorama": 2,)");
  frames(1);
  EXPECT_THAT(problems(), isOneProblemWith("rig.gltf", "the same names"));
}

TEST_F(Animating, AVersionOneFileHasNoOtherFileAndNoList) {
  open(player("a", R"("clip": "Slide", "from": {"$asset": "rig.bin"})"));
  frames(30);
  EXPECT_THAT(problems(), isOneProblemWith("unknown-field", "version 2"));
  EXPECT_NEAR(flagOf("a"), 1, 1e-3);
  EXPECT_EQ(codeOf(scene.edit(Edit::set("a", "components.Animator.clip", json(R"(["Bend"])")))),
            "needs-upgrade");
}

TEST_F(Animating, SaysSoWhenItsNodeIsNoModel) {
  open(R"("a": {"components": {"Animator": {}}})");
  EXPECT_THAT(problems(), isOneProblemWith("not a model node"));
}

TEST_F(Animating, AddsNothingToTheMessageForAMissingModel) {
  open(R"("a": {"model": "gone.glb", "components": {"Animator": {}}})");
  frames(2);
  EXPECT_THAT(problems(), isOneProblemWith("missing-file"));
}

}  // namespace
}  // namespace diorama::test
