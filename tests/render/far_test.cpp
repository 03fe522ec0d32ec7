#include "support/far.hpp"

#include <fmt/core.h>

#include <diorama/label.hpp>
#include <string>

#include "render/drawing.hpp"

namespace diorama::test {
namespace {

class FarPictures : public DrawingTest {
 protected:
  FarPictures() { version = 2; }

  /// Posts under a sun, a lamp and a spot, all with shadows. Each stands at its place plus `shift`.
  static std::string postsAt(DVec3 shift) {
    const auto at = [&](double x, double y, double z) {
      return "'position': " + placeText(shift + DVec3(x, y, z));
    };
    std::string nodes = fmt::format(
        R"('ground': {{'mesh': {{'kind': 'plane', 'size': [6, 6]}}, {}}},
        'sun': {{'light': {{'kind': 'sun', 'intensity': 1}}, 'eulerAngles': [-50, 30, 0], {}}},
        'lamp': {{'light': {{'kind': 'point', 'color': '#f80', 'intensity': 3, 'shadows': true}}, {}}},
        'spot': {{'light': {{'kind': 'spot', 'color': '#08f'}}, 'eulerAngles': [-90, 0, 0], {}}},)",
        at(0, 0, 0), at(0, 3, 0), at(0.4, 0.7, 0.1), at(-0.3, 2, 0.6));
    for (int i = 0; i < 8; ++i) {
      nodes += fmt::format("'post{}': {{'mesh': {{'kind': 'box', 'size': [0.1, 1, 0.1]}}, {}}},", i,
                           at(0, 0.5, i * 0.3 - 1));
    }
    return withDoubleQuotes(nodes);
  }

  Picture drawAt(DVec3 site, const std::string& nodes) {
    open(nodes);
    view = viewFrom({3, 1.7F, 0.4F}, {0, 0.3F, 0}).from(-site);
    return draw();
  }
  /// Shadow maps have their texels elsewhere, so the edges of shadows differ a little.
  static void expectAlike(const Picture& a, const Picture& b) {
    EXPECT_LT(differingPixels(a, b, 24), 96 * 64 / 200);
  }
};

TEST_F(FarPictures, LookAsAtTheOriginHoweverTheyGotThere) {
  options.markers = true;
  const Picture home = drawAt({}, postsAt({}));
  const std::string place = placeText(kFarPlace);
  files->write("near", R"({"diorama": 2, "nodes": {)" + postsAt({}) + "}}");
  files->write("far", R"({"diorama": 2, "nodes": {)" + postsAt(kFarPlace) + "}}");
  expectAlike(home, drawAt(kFarPlace, postsAt(kFarPlace)));
  expectAlike(home, drawAt(kFarPlace,
                           R"("site": {"position": )" + place + R"(, "children": {)" + postsAt({}) + "}}"));
  expectAlike(home, drawAt(kFarPlace, R"("site": {"prefab": "near", "position": )" + place + "}"));
  expectAlike(home, drawAt(kFarPlace, R"("site": {"prefab": "far"})"));
  expectAlike(home, drawAt({}, R"("site": {"prefab": "far", "position": )" + placeText(-kFarPlace) + "}"));
  // The comparison does see a tenth of a metre.
  EXPECT_GT(differingPixels(home, drawAt(kFarPlace, postsAt(kFarPlace + DVec3(0, 0, 0.1))), 24),
            96 * 64 / 20);
}

TEST_F(FarPictures, FollowSmallMovesAndAViewThatTravels) {
  files->write("far", R"({"diorama": 2, "nodes": {)" + postsAt(kFarPlace) + "}}");
  const Picture alone = drawAt({}, postsAt({}));
  drawAt(kFarPlace, postsAt({}) + R"("site": {"prefab": "far"})");
  const Picture before = picture;
  const View there = view;

  world->setPosition(node("site"), {0, 0, 0.1F});
  world->setExactPosition(node("site/post3"), kFarPlace + DVec3(0.2, 0.5, 0));
  EXPECT_GT(differingPixels(before, draw(), 24), 96 * 64 / 20);
  EXPECT_EQ(differingPixels(picture, drawPlainly(), 2), 0);

  world->setVisible(node("site/sun"), false);
  view = there.from(kFarPlace);
  expectAlike(alone, draw());
  world->setVisible(node("site/sun"), true);
  world->setPosition(node("site"), {0, 0, 0});
  world->setExactPosition(node("site/post3"), kFarPlace + DVec3(0, 0.5, -0.1));
  view = there;
  expectAlike(before, draw());
}

TEST_F(FarPictures, APartFollowsTheSmallMovesOfAFarParent) {
  files->write("post", R"({"nodes": {"wood": {"mesh": {"kind": "box"}}}})");
  const auto afterAMove = [&](DVec3 site) {
    drawAt(site, R"("post": {"prefab": "post"}, "site": {"position": )" + placeText(site) + "}");
    must(world->reparent(node("post/wood"), node("site")));
    draw();
    world->setExactPosition(node("site"), site + DVec3(0.1, 0, 0.1));
    return draw();
  };
  expectAlike(afterAMove({}), afterAMove(kFarPlace));
}

TEST_F(FarPictures, LinesAreMeasuredFromTheirOwnOrigin) {
  const auto withLine = [&](DVec3 site) {
    options.lines = {{{0, 0, -1}, {0, 1, 1}, {0, 1, 0}, site}};
    return drawAt(site, R"("nothing": {"position": )" + placeText(site) + "}");
  };
  const Picture home = withLine({});
  EXPECT_GT(countPixels(home, [](Rgb color) { return color.g > color.r + 50; }), 20);
  EXPECT_LT(differingPixels(home, withLine(kFarPlace), 24), 4);
}

TEST_F(FarPictures, LabelsGiveThePoseOfAFarObject) {
  const DVec3 site(500000.37, 0, 5400000.2);
  world = std::make_unique<World>();
  world->components().addBuiltIn<Label>("Label", 2).field("class", &Label::className);
  must(world->load(
      "main.scene.json",
      withDoubleQuotes(fmt::format("{{'diorama': 2, 'nodes': {{'crate': {{'mesh': {{'kind': 'box'}}, "
                                   "'position': {}, 'components': {{'Label': {{'class': 'crate'}}}}}}}}}}",
                                   placeText(site + DVec3(0.3, 0, 0.4))))));
  // It looks along (-0.6, 0, -0.8), and the crate is 4.5 m straight ahead.
  view = viewFrom({3, 0, 4}, {0, 0, 0}).from(-site);
  const Value labels =
      labelsOf(*world, view, must(sharedRenderer().surfaces(*world, view, options))).toJson();
  const Value& crate = labels["objects"][0]["worldMatrix"];
  EXPECT_NEAR(crate[14].asNumber(), 5400000.6, 1e-3);
  EXPECT_NEAR(labels["camera"]["worldMatrix"][12].asNumber(), 500003.37, 1e-3);
  for (std::size_t row = 0; row < 3; ++row) {
    double seen = 0;
    for (std::size_t column = 0; column < 4; ++column)
      seen += labels["camera"]["worldToCamera"][column * 4 + row].asNumber() * crate[12 + column].asNumber();
    EXPECT_NEAR(seen, row == 2 ? 4.5 : 0, 1e-3);
  }
}

}  // namespace
}  // namespace diorama::test
