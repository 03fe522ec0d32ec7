/// stats, tree, query, why and pick.
#include "street.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;

using Stats = LampStreetTest;
using Tree = LampStreetTest;
using Query = LampStreetTest;
using Why = LampStreetTest;
using Pick = LampStreetTest;

std::vector<std::string> columnOf(const Outcome& outcome, std::string_view key) {
  std::vector<std::string> column;
  for (const Value& line : outcome.jsonLines()) column.push_back(line[key].asString());
  return column;
}

TEST_F(Stats, CountsPartsAndBoundsWhatIsVisible) {
  const Value stats = succeed({"stats", "street.scene.json"}).json();
  EXPECT_EQ(stats["nodes"], Value(9));
  EXPECT_EQ(stats["meshes"], Value(5));
  EXPECT_TRUE(near(stats["bounds"]["min"].asVec3().value(), {-0.5, 0, -1.5}));
  EXPECT_TRUE(near(stats["bounds"]["max"].asVec3().value(), {10.5, 4, 0.5}));
}

TEST_F(Stats, EmptySceneHasNoBounds) {
  folder.write("empty.scene.json", "{}");
  EXPECT_EQ(succeed({"stats", "empty.scene.json"}).out,
            "{\"nodes\": 0, \"meshes\": 0, \"bounds\": null, \"files\": 1}\n");
}

TEST_F(Stats, MissingModelStillGivesResultsAndFails) {
  folder.write("gap.scene.json",
               R"({"nodes": {"fox": {"model": "fox.glb"}, "box": {"mesh": {"kind": "box"}}}})");
  const Outcome outcome = run({"stats", "gap.scene.json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.json()["nodes"], Value(2));
  EXPECT_THAT(outcome.err, HasSubstr("error[missing-file]"));
}

TEST_F(Tree, MarksOverriddenValues) {
  EXPECT_EQ(succeed({"tree", "street.scene.json"}).out, R"(eye  camera
lamp1  prefab lamp.scene.json  #lit
└─ pole  mesh box
   └─ arm  mesh box
lamp2  prefab lamp.scene.json
└─ pole  mesh box
   └─ arm  mesh box  *material.color = "#f00"
ghost  (hidden)
└─ sheet  mesh box
)");
}

TEST_F(Tree, DepthCountsFromTheChosenNode) {
  EXPECT_EQ(succeed({"tree", "street.scene.json", "lamp2", "--depth", "2"}).out,
            "lamp2  prefab lamp.scene.json\n└─ pole  mesh box  (1 child)\n");
}

TEST_F(Tree, RailsContinuePastDeepSiblingsAndKeysStayText) {
  folder.write("odd.scene.json",
               R"({"nodes": {"a": {"children": {"b": {"children": {"c\n": {}}}, "d": {}}}}})");
  EXPECT_EQ(succeed({"tree", "odd.scene.json"}).out, "a\n├─ b\n│  └─ \"c\\n\"\n└─ d\n");
}

TEST_F(Query, ListsEveryNodeDepthFirst) {
  const Outcome outcome = succeed({"query", "street.scene.json"});
  EXPECT_THAT(columnOf(outcome, "address"), ElementsAre("eye", "lamp1", "lamp1/pole", "lamp1/arm", "lamp2",
                                                        "lamp2/pole", "lamp2/arm", "ghost", "sheet"));
  EXPECT_THAT(columnOf(outcome, "parent"),
              ElementsAre("", "", "lamp1", "lamp1/pole", "", "lamp2", "lamp2/pole", "", "ghost"));
  EXPECT_EQ(outcome.jsonLines().back()["visible"], Value(false));
}

TEST_F(Query, LineHasTheCanonicalAddressAndKeepsSpelling) {
  EXPECT_EQ(succeed({"query", "street.scene.json", "lamp1/pole/arm"}).out,
            R"({"address": "lamp1/arm", "parent": "lamp1/pole", "worldPosition": [1, 3, 0], )"
            R"("worldMatrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 3, 0, 1], "visible": true, )"
            R"("source": "mesh", "material": {"color": "#111", "roughness": 0.50}, "components": {}, )"
            R"("tags": [], "light": null, "camera": null, "args": {}})"
            "\n");
}

TEST_F(Query, MatrixIsByColumnsAndOverridesApply) {
  const Value arm = succeed({"query", "street.scene.json", "lamp2/arm"}).json();
  const std::vector<double> expected{0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 10, 3, -1, 1};
  for (std::size_t i = 0; i < 16; ++i) EXPECT_NEAR(arm["worldMatrix"][i].asNumber(9), expected[i], 1e-5) << i;
  EXPECT_EQ(arm["material"].text(), R"({"color": "#f00", "roughness": 0.50})");
}

TEST_F(Query, ReferencesAreCanonicalOrNull) {
  folder.write("refs.scene.json", R"({"nodes": {"lamp": {"prefab": "lamp.scene.json"},
    "moth": {"components": {"Drawn": {"to": [{"$ref": "lamp/pole/arm"}, {"$ref": "moon"}]}}}}})");
  EXPECT_EQ(succeed({"query", "refs.scene.json", "moth"}).json()["components"].text(),
            R"({"Drawn": {"to": [{"$ref": "lamp/arm"}, null]}})");
}

TEST_F(Query, UnknownAddressFailsAndTheOthersPrint) {
  const Outcome outcome = run({"query", "street.scene.json", "lamp1/arms", "eye"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(columnOf(outcome, "address"), ElementsAre("eye"));
  EXPECT_THAT(outcome.err, HasSubstr("\"arm\""));
}

TEST_F(Query, OddWordsReachTheCommandIntact) {
  folder.write(
      "odd.scene.json",
      R"({"nodes": {"-1": {}, "[-1,2,3]": {}, "-.5": {}, "++": {}, "tree": {}, "é \"\\": {}, "--help": {}}})");
  const Outcome outcome = succeed(
      {"query", "odd.scene.json", "-1", "[-1,2,3]", "-.5", "--edit", "++", "tree", "é \"\\", "--", "--help"});
  EXPECT_THAT(columnOf(outcome, "address"),
              ElementsAre("-1", "[-1,2,3]", "-.5", "++", "tree", "é \"\\", "--help"));
}

TEST_F(Query, FramesRunAspectsAndEditModeWins) {
  folder.write("spin.scene.json", R"({"nodes": {"hub": {"components": {"Spin": {}},
    "children": {"tip": {"position": [1, 0, 0]}}}}})");
  const auto tip = [](const Outcome& outcome) { return outcome.json()["worldPosition"].asVec3().value(); };
  EXPECT_TRUE(near(tip(succeed({"query", "spin.scene.json", "tip", "--frames", "60"})), {0, 0, -1}));
  EXPECT_TRUE(near(tip(succeed({"query", "spin.scene.json", "tip", "--frames", "60", "--edit"})), {1, 0, 0}));
}

TEST_F(Query, PlatformerMatchesItsExpectedLines) {
  SKIP_WITHOUT_SHARED();
  const Outcome outcome = runDiorama({"query", sharedPath("scenes/platformer/main.scene.json")});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto lines = outcome.jsonLines();
  const auto expected = parseJsonLines(readText(sharedPath("scenes/platformer/expected.jsonl")));
  ASSERT_EQ(lines.size(), expected.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    SCOPED_TRACE(expected[i].text());
    EXPECT_EQ(lines[i]["address"].text(), expected[i]["address"].text());
    EXPECT_EQ(lines[i]["parent"].text(), expected[i]["parent"].text());
    for (std::size_t k = 0; k < 16; ++k) {
      EXPECT_NEAR(lines[i]["worldMatrix"][k].asNumber(1e9), expected[i]["worldMatrix"][k].asNumber(), 1e-3);
    }
  }
}

TEST_F(Why, ListsTheWinnerFirst) {
  EXPECT_THAT(succeed({"why", "street.scene.json", "lamp2/arm", "material.color"}).out,
              MatchesRegex("street.scene.json:5:[0-9]+: \"#f00\"  \\(override\\)\n"
                           "lamp.scene.json:4:[0-9]+: \"#111\"\n"));
  EXPECT_THAT(
      columnOf(succeed({"why", "street.scene.json", "lamp2/arm", "material.color", "--json"}), "file"),
      ElementsAre("street.scene.json", "lamp.scene.json"));
}

TEST_F(Why, FieldThatNothingSetsNamesItsDefault) {
  const Outcome outcome = succeed({"why", "street.scene.json", "lamp2/arm", "material.opacity"});
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(outcome.err, "No file sets material.opacity on lamp2/arm; it is 1.\n");
}

TEST_F(Why, ASlashIsTheFileItself) {
  folder.write("dusk.scene.json", "{\n\"env\": {\"exposure\": 0.50}}");
  EXPECT_THAT(succeed({"why", "dusk.scene.json", "/", "env.exposure"}).out,
              MatchesRegex("dusk.scene.json:2:[0-9]+: 0.50\n"));
  EXPECT_EQ(succeed({"why", "dusk.scene.json", "/", "env.fog"}).err, "The scene does not set env.fog.\n");
}

TEST_F(Pick, RayGivesTheNearestSurface) {
  const Value hit = succeed({"pick", "street.scene.json", "--ray", "-3,3,0,2,0,0"}).json();
  EXPECT_EQ(hit["address"], Value("lamp1/pole"));
  EXPECT_NEAR(hit["distance"].asNumber(), 2.5, 1e-5);
  EXPECT_TRUE(near(hit["point"].asVec3().value(), {-0.5, 3, 0}));
  EXPECT_TRUE(near(hit["normal"].asVec3().value(), {-1, 0, 0}));
}

TEST_F(Pick, MissIsNull) {
  EXPECT_EQ(succeed({"pick", "street.scene.json", "--ray", "0,9,0,0,1,0"}).out, "null\n");
}

TEST_F(Pick, TagPassesOverNearerNodes) {
  const Outcome outcome = succeed({"pick", "street.scene.json", "--ray", "20,3,0,-1,0,0", "--tag", "lit"});
  EXPECT_EQ(outcome.json()["address"], Value("lamp1/arm"));
}

TEST_F(Pick, PixelAimsThroughItsCentreAndPastHiddenNodes) {
  const Value hit = succeed({"pick", "street.scene.json", "--pixel", "50,30", "--size", "100x100"}).json();
  EXPECT_EQ(hit["address"], Value("lamp1/pole"));
  EXPECT_TRUE(near(hit["point"].asVec3().value(), {0.05, 1.95, 0.5}));
}

TEST_F(Pick, CameraMustBeOne) {
  const Outcome outcome = run({"pick", "street.scene.json", "--pixel", "1,1", "--camera", "lamp1"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("\"lamp1\" is not a camera"));
}

}  // namespace
}  // namespace diorama::test
