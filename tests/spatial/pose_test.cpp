#include <cmath>
#include <diorama/animation.hpp>
#include <glm/matrix.hpp>

#include "assets/animation/deform.hpp"
#include "assets/animation/keyframes.hpp"
#include "spatial/fixture.hpp"
#include "spatial/random.hpp"
#include "support/rig.hpp"
#include "world/spatial/cull.hpp"
#include "world/sync.hpp"

namespace diorama::test {
namespace {

class Posing : public SpaceTest {
 protected:
  Posing() { writeRig(*files); }

  void openRigs() {
    open(R"("a": {"model": "rig.gltf"}, "b": {"model": "rig.gltf", "position": [20, 0, 0]})");
  }
  void show(const char* clip, float time, const char* node = "a") {
    must(showClip(world, at(node), clip, time));
  }
  Vec3 placeOf(const std::string& address) const { return world.worldMatrix(at(address)).position(); }
  float topOf(const std::string& address) const { return world.bounds(at(address)).max.y; }
  const Mesh* meshOf(const std::string& address) {
    world.update();
    return world.state().stateOf(world.state().find(at(address))).look->mesh.get();
  }
  static Ray ahead(float x, float y) { return {{x, y, 1}, {0, 0, -1}}; }
};

TEST_F(Posing, ListsClipsAndNamesTheUnnamed) {
  openRigs();
  const std::vector<ClipInfo> clips = clipsOf(world, at("a"));
  ASSERT_EQ(clips.size(), 6U);
  EXPECT_EQ(clips[0].name, "Bend");
  EXPECT_EQ(clips[0].duration, 2);
  EXPECT_EQ(clips[5].name, "[5]");
  show("[5]", 1);
  EXPECT_EQ(placeOf("a/flag").x, 2);
  EXPECT_TRUE(clipsOf(world, at("a/hip")).empty());
}

TEST_F(Posing, AWrongClipIsRefusedWithTheRightOnes) {
  openRigs();
  show("Slide", 1);
  EXPECT_THAT(showClip(world, at("a"), "Slid", 0).error().text(),
              testing::AllOf(testing::HasSubstr("main.scene.json:1:"),
                             testing::HasSubstr(R"(did you mean "Slide")")));
  for (const char* name : {"[6]", "[-1]", "[]", "[1x]"})
    EXPECT_EQ(codeOf(showClip(world, at("a"), name, 0)), "unknown-clip");
  EXPECT_EQ(codeOf(showClip(world, at("a/hip"), "", 0)), "unknown-clip");
  EXPECT_EQ(codeOf(showClip(world, {}, "", 0)), "unknown-clip");
  EXPECT_EQ(placeOf("a/flag").x, 2);
}

TEST_F(Posing, InterpolatesInThreeWaysAndHoldsOutsideTheKeys) {
  openRigs();
  show("Slide", 0.5F);
  EXPECT_TRUE(near(placeOf("a/flag"), {1, 0, -10}));
  show("Jump", 1.99F);
  EXPECT_TRUE(near(placeOf("a/flag"), {0, 0, -10}));
  // A quarter of the way: 4 (3/16 - 2/64) in X; in Y the tangent 4, over 2 s, times (1/4)(3/4)².
  show("Ease", 0.5F);
  EXPECT_TRUE(near(placeOf("a/flag"), {0.625F, 1.125F, -10}));
  for (const char* clip : {"Slide", "Jump", "Ease"}) {
    show(clip, 7);
    EXPECT_TRUE(near(placeOf("a/flag"), {4, 0, -10})) << clip;
    show(clip, -1);
    EXPECT_TRUE(near(placeOf("a/flag"), {0, 0, -10})) << clip;
  }
  show("Bend", 0.5F);
  EXPECT_TRUE(near(toEuler(world.transform(at("a/hip/knee")).rotation), {0, 0, 22.5F}, 1e-3F));
}

TEST(Keyframes, ARotationTakesTheShortWay) {
  const Channel channel{
      0, ChannelTarget::Rotation, Interpolation::Linear, {0, 1}, {0, 0, 0, 1, 0, 0, -0.6F, -0.8F}};
  std::array<float, 4> q{};
  sample(channel, 0.5F, q);
  EXPECT_NEAR(q[2], std::sqrt(0.1F), 1e-6F);
  EXPECT_NEAR(q[3], std::sqrt(0.9F), 1e-6F);
}

TEST_F(Posing, TheRestPoseNeedsNoClipAndIsShared) {
  openRigs();
  EXPECT_EQ(world.bounds(at("a/skin")), (Bounds{{-1, 0, 0}, {1, 2, 0}}));
  EXPECT_EQ(topOf("a/blob"), 3);
  EXPECT_EQ(meshOf("a/skin"), meshOf("b/skin"));
  EXPECT_FALSE(meshOf("a/skin")->primitives[0].geometry->rest);
}

TEST_F(Posing, JointsOutsideTheSceneStillPlaceTheSkin) {
  std::string text = must(files->read("rig.gltf"));
  text.replace(text.find("[0, 1, 3, 4]"), 12, "[0]");
  text.replace(text.find(R"("hip",)"), 6, R"("hip", "translation": [0, 5, 0],)");
  files->write("rig.gltf", text);
  openRigs();
  EXPECT_EQ(world.bounds(at("b")), (Bounds{{19, 5, 0}, {21, 7, 0}}));
}

TEST_F(Posing, BoundsPicksAndCullingSeeThePose) {
  openRigs();
  EXPECT_EQ(picked(ahead(0, 1.5F)), "a/skin");
  show("Bend", 2);
  EXPECT_TRUE(near(world.bounds(at("a/skin")).max, {1, 1, 0}));
  EXPECT_EQ(picked(ahead(0, 1.5F)), "a/blob");
  EXPECT_EQ(picked(ahead(-0.9F, 0.9F)), "a/skin");
  EXPECT_EQ(picked(ahead(20, 1.5F)), "b/skin");

  Frustum high;
  high.add({0, 1, 0, -3.5F});
  Culling culling;
  culling.cull(world.state(), high);
  EXPECT_EQ(culling.coverage(at("a").slot), Coverage::Outside);
  show("Swell", 2);
  culling.cull(world.state(), high);
  EXPECT_THAT(culling.parts(at("a").slot), testing::ElementsAre(world.state().find(at("a/blob")).part));
  EXPECT_EQ(picked(ahead(0, 3.9F)), "a/blob");
  EXPECT_EQ(topOf("a/skin"), 2) << "what the new clip leaves alone is at rest again";
}

TEST_F(Posing, LayersBlendAndNoneIsRest) {
  openRigs();
  const std::array<ClipLayer, 2> layers{{{"Slide", 2}, {"Swell", 2, 0.25F}}};
  must(showClips(world, at("a"), layers));
  EXPECT_EQ(placeOf("a/flag").x, 3);
  EXPECT_EQ(topOf("a/blob"), 3.25F);
  show("Bend", 1);
  EXPECT_NE(meshOf("a/skin"), meshOf("b/skin"));
  must(showClips(world, at("a"), {}));
  EXPECT_EQ(placeOf("a/flag").x, 0);
  for (const std::string part : {"/skin", "/blob"}) EXPECT_EQ(meshOf("a" + part), meshOf("b" + part));
}

TEST_F(Posing, RigidPartsKeepTheirMeshAndAStillPoseChangesNothing) {
  openRigs();
  show("Slide", 1);
  for (const std::string part : {"/flag", "/skin", "/blob"})
    EXPECT_EQ(meshOf("a" + part), meshOf("b" + part));
  show("Bend", 1);
  world.update();
  ChangeCursor cursor;
  world.changes(cursor);
  show("Bend", 1);
  world.update();
  EXPECT_TRUE(world.changes(cursor).list.empty());
}

TEST_F(Posing, ANodeUnderABoneFollowsItInsideAndOutsideAPrefab) {
  const std::string knight = R"("a": {"model": "rig.gltf", "overrides": {"hip": {"children": {"belt": {}}},
                                      "hip/knee": {"children": {"spur": {"position": [0, 1, 0]}}}}})";
  prefab("knight.scene.json", knight);
  open(knight + R"(, "k": {"prefab": "knight.scene.json", "position": [20, 0, 0]})");
  show("Bend", 2);
  EXPECT_TRUE(near(placeOf("spur"), {-1, 1, 0}));
  EXPECT_TRUE(near(placeOf("k/spur"), {20, 2, 0}));
  show("Bend", 2, "k/a");
  world.update();
  EXPECT_TRUE(near(placeOf("k/spur"), {19, 1, 0}));
  EXPECT_NEAR(topOf("k/a/skin"), 1, 1e-5F);
  show("Swell", 2, "k/a");
  EXPECT_EQ(topOf("k/a/blob"), 4);
}

TEST_F(Posing, OverridesAndSettersOnBonesBendTheSkin) {
  const std::string tall =
      R"("a": {"model": "rig.gltf", "overrides": {"hip/knee": {"position": [0, 3, 0]}}})";
  prefab("tall.scene.json", tall);
  open(tall + R"(, "t": {"prefab": "tall.scene.json"})");
  EXPECT_EQ(topOf("a/skin"), 4);
  EXPECT_EQ(topOf("t/a/skin"), 4);
  world.setPosition(at("t/a/hip"), {0, 1, 0});
  must(world.set(at("t/a"), "material.color", "#f00"));
  EXPECT_EQ(topOf("t/a/skin"), 5);
  must(world.set(at("t"), "tags", Value::Array{"giant"}));
  EXPECT_EQ(topOf("t/a/skin"), 5);
}

TEST_F(Posing, IsNoWriteAndLeavesWritesAlone) {
  openRigs();
  show("Bend", 1);
  world.update();
  EXPECT_TRUE(writesOf(world.state(), at("a").slot).empty());
  world.setPosition(at("a/flag"), {7, 0, 0});
  show("Slide", 1);
  EXPECT_EQ(placeOf("a/flag").x, 7);
  revertScene(world.state(), world.scene(at("a")));
  EXPECT_EQ(topOf("a/skin"), 2);
}

TEST_F(Posing, TimesAndWeightsThatAreNoNumbersLeaveItSound) {
  openRigs();
  for (const float odd : {std::nanf(""), kInfinity, -kInfinity}) {
    const std::array<ClipLayer, 2> layers{{{"Bend", odd}, {"Ease", 1, odd}}};
    must(showClips(world, at("a"), layers));
    EXPECT_LT(glm::length(world.bounds(at("a")).size()), 20);
  }
}

TEST(Deforming, AgreesWithThePlainSums) {
  Dice dice(5);
  const auto rest = std::make_shared<Geometry>();
  rest->targets.resize(1);
  for (int i = 0; i < 17'000; ++i) {
    rest->positions.push_back(dice.point(1));
    rest->normals.push_back(glm::normalize(dice.point(1)));
    rest->tangents.emplace_back(glm::normalize(dice.point(1)), -1);
    rest->targets[0].positions.push_back(dice.point(1));
    rest->joints.push_back({static_cast<std::uint16_t>(i % 3), 1, 2, 0});
    rest->weights.push_back(i % 2 == 0 ? Vec4(0.7F, 0.3F, 0, 0) : Vec4(0.4F, 0.3F, 0.2F, 0.1F));
  }
  std::array<Affine, 3> joints;
  for (Affine& joint : joints)
    joint = toAffine({dice.point(3), fromEuler(dice.point(40)), dice.point(0.5F) + 1.F});
  const auto mesh = deformed(Mesh{.primitives = {{rest}}}, joints, std::array{0.3F});
  const Geometry& posed = *mesh->primitives[0].geometry;
  Bounds all;
  for (const Vec3& position : posed.positions) all.add(position);
  EXPECT_EQ(mesh->bounds, all);
  for (std::size_t i = 0; i < posed.positions.size(); i += 37) {
    Mat4 sum(0);
    for (int k = 0; k < 4; ++k) sum += toMat4(joints[rest->joints[i][k]]) * rest->weights[i][k];
    ASSERT_TRUE(
        near(posed.positions[i], sum * Vec4(rest->positions[i] + rest->targets[0].positions[i] * 0.3F, 1)));
    ASSERT_TRUE(near(posed.normals[i],
                     glm::normalize(glm::transpose(glm::inverse(glm::mat3(sum))) * rest->normals[i])));
    ASSERT_TRUE(near(posed.tangents[i], glm::normalize(glm::mat3(sum) * Vec3(rest->tangents[i]))));
    ASSERT_EQ(posed.tangents[i].w, -1);
  }
}

}  // namespace
}  // namespace diorama::test
