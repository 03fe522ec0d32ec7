#include "edit/edit_fixture.hpp"
#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

class ChangeCommands : public ProgramTest {
 protected:
  ChangeCommands() {
    folder.write("lamp.scene.json", kLampText);
    folder.write("fox.gltf", triangleModel(1));
    folder.write(street, kStreetText);
  }

  Value nodes() const { return json(folder.read(street))["nodes"]; }

  const std::string street = "street.scene.json";
};

TEST_F(ChangeCommands, SetAndUnsetTouchOnlyTheirText) {
  succeed({"set", street, "lamp2/arm", "position.1", "-6"});
  EXPECT_EQ(folder.read(street), replaced(kStreetText, "[0, 5, 0]", "[0, -6, 0]"));
  succeed({"set", street, "lamp1/bulb", "material.color", "#fc0"});
  EXPECT_EQ(nodes()["lamp1"]["overrides"], json(R"({"bulb": {"material": {"color": "#fc0"}}})"));
  succeed({"unset", street, "lamp1/bulb", "material.color"});
  succeed({"set", street, "lamp2/arm", "position", "[0, 5, 0]"});
  EXPECT_EQ(folder.read(street), kStreetText);
}

TEST_F(ChangeCommands, FramesThatRanBeforeAnEditAreNotWritten) {
  const std::string text = R"({"nodes": {"top": {"components": {"Spin": {}}}, "b": {"scale": 1}}})";
  folder.write("top.scene.json", text);
  succeed({"set", "top.scene.json", "b", "scale", "2", "--frames", "30"});
  EXPECT_EQ(folder.read("top.scene.json"), replaced(text, "1", "2"));
}

TEST_F(ChangeCommands, UnsetReachesAnOverrideWhosePartIsGone) {
  folder.write("old.scene.json", R"({"nodes": {"a": {"prefab": "lamp.scene.json",
    "overrides": {"pole/gone": {"scale": 2, "visible": false}}}}})");
  EXPECT_THAT(succeed({"unset", "old.scene.json", "a/pole/gone", "scale"}).err,
              HasSubstr("or delete this override"));
  EXPECT_EQ(run({"unset", "old.scene.json", "a/never", "visible"}).status, 1);
  EXPECT_THAT(succeed({"unset", "old.scene.json", "a/pole/gone", "visible"}).err,
              testing::Not(HasSubstr("unresolved-override")));
  EXPECT_EQ(json(folder.read("old.scene.json"))["nodes"]["a"], json(R"({"prefab": "lamp.scene.json"})"));
}

TEST_F(ChangeCommands, AWrongComponentValueNamesItsFieldOnce) {
  EXPECT_THAT(run({"set", street, "route", "components.Spin.speed", "fast"}).err,
              HasSubstr(R"(Spin.speed must be a number, not "fast")"));
}

TEST_F(ChangeCommands, NodesAreAddedCopiedMovedAndRemoved) {
  succeed({"add", street, "crate", R"({"position": [1, 0, 0]})", "--parent", "route", "--index", "0"});
  EXPECT_EQ(nodes()["route"]["children"].members()[0].first, "crate");
  EXPECT_EQ(succeed({"duplicate", street, "crate"}).out, "crate2\n");
  succeed({"move", street, "crate2", "--keep-world"});
  EXPECT_EQ(nodes()["crate2"]["position"].text(), "[1, 0, 10]");
  succeed({"remove", street, "crate"});
  succeed({"remove", street, "crate2"});
  EXPECT_EQ(folder.read(street), kStreetText);
}

TEST_F(ChangeCommands, MoveAndSaveTellWhatTheyCannotKeep) {
  folder.write("out/.keep", "");
  folder.write("yard.scene.json", R"({"diorama": 2, "params": {"file": "lamp.scene.json"},
    "nodes": {"x": {}, "lamp": {"prefab": {"$param": "file"}}},
    "variants": {"v": {"a": {"x": {"children": {"k": {}}}}, "b": {}}}})");
  EXPECT_THAT(succeed({"move", "yard.scene.json", "k"}).err, HasSubstr("warning[choice-changed]"));
  EXPECT_THAT(succeed({"save", "yard.scene.json", "-o", "out/all.scene.json"}).err,
              HasSubstr("warning[not-rewritten]"));
  EXPECT_THAT(succeed({"save", "yard.scene.json", "--root", "lamp", "-o", "out/one.scene.json"}).err,
              testing::Not(HasSubstr("not-rewritten")));
  EXPECT_EQ(run({"check", "out/one.scene.json"}).status, 0);
}

TEST_F(ChangeCommands, KeepWorldWarnsWhenShearIsLost) {
  folder.write("wide.scene.json", R"({"nodes": {"wide": {"scale": [3, 1, 1], "children": {
    "askew": {"eulerAngles": [0, 45, 0]}, "square": {"eulerAngles": [0, 90, 0]}}}}})");
  for (const std::string node : {"askew", "square"}) {
    const Outcome saved =
        succeed({"save", "wide.scene.json", "--root", node, "--keep-world", "-o", "one.scene.json"});
    const Outcome moved = succeed({"move", "wide.scene.json", node, "--keep-world"});
    for (const std::string& said : {saved.err, moved.err})
      EXPECT_EQ(said.find("cannot hold shear") != std::string::npos, node == "askew") << said;
  }
}

TEST_F(ChangeCommands, PatchEditsPrefabsTooAndPrintsTheLiveWorld) {
  folder.write("ops.jsonl",
               R"({"op": "set", "file": "lamp.scene.json", "address": "arm", "field": "scale", "value": 2}
{"op": "remove", "address": "route"}

  // On second thoughts:
{"op": "undo"} // The route is back.
{"op": "rename", "key": "lamp1", "to": "first"}
)");
  const std::string live = succeed({"patch", street, "ops.jsonl", "--query"}).out;
  EXPECT_THAT(live, HasSubstr("first/bulb"));
  EXPECT_EQ(live, succeed({"query", street}).out);
  EXPECT_THAT(folder.read("lamp.scene.json"), HasSubstr("\"scale\": 2"));
}

TEST_F(ChangeCommands, AFailedPatchNamesItsLineAndWritesNothing) {
  folder.write("ops.jsonl", R"({"op": "remove", "file": "lamp.scene.json", "address": "arm"}
{"op": "remove", "address": "lamp1/arm"})");
  const Outcome outcome = run({"patch", street, "ops.jsonl"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("ops.jsonl:2:1: error[unknown-address]"));
  EXPECT_EQ(folder.read("lamp.scene.json"), kLampText);
}

TEST_F(ChangeCommands, APatchThatIsOneJsonArrayGetsOneErrorThatSaysSo) {
  folder.write("ops.json", "[\n  {\"op\": \"undo\"}\n]\n");
  const Outcome outcome = run({"patch", street, "ops.json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.err,
            "ops.json:1:1: error[syntax]: this is a JSON array; write one op on each line, as `jq -c '.[]'` "
            "does\n");
}

TEST_F(ChangeCommands, TwoProcessesSaveTheSameBytesAndAModelOnlyAddsLines) {
  succeed({"save", street, "-o", "a.scene.json"});
  succeed({"save", "a.scene.json", "-o", "b.scene.json"});
  EXPECT_EQ(folder.read("b.scene.json"), kStreetText);
  succeed({"add", "b.scene.json", "fox", R"({"model": "fox.gltf"})", "--index", "1"});
  EXPECT_EQ(
      folder.read("b.scene.json"),
      replaced(kStreetText, "    \"lamp2\"", "    \"fox\": { \"model\": \"fox.gltf\" },\n    \"lamp2\""));
}

TEST_F(ChangeCommands, SaveKeepsWhatPlayedAndRefusesACycle) {
  succeed({"set", street, "lamp1/arm", "components.Spin", "{}"});
  succeed({"save", street, "-o", "played.scene.json", "--frames", "60"});
  EXPECT_EQ(succeed({"query", "played.scene.json"}).out, succeed({"query", street, "--frames", "60"}).out);
  const Outcome cycle = run({"save", street, "--root", "lamp1", "-o", "lamp.scene.json"});
  EXPECT_EQ(cycle.status, 1);
  EXPECT_THAT(cycle.err, HasSubstr("lamp.scene.json -> lamp.scene.json"));
  EXPECT_EQ(folder.read("lamp.scene.json"), kLampText);
}

TEST_F(ChangeCommands, RefactoringsReachTheProjectFromTheWorkingFolder) {
  EXPECT_THAT(succeed({"rename", "lamp.scene.json", "arm", "limb", "--dry-run"}).out,
              HasSubstr("+++ street.scene.json"));
  EXPECT_EQ(folder.read(street), kStreetText);
  succeed({"rename", "lamp.scene.json", "arm", "limb"});
  succeed({"check", ".", "--fix", "--prune"});
  EXPECT_EQ(folder.read("lamp.scene.json"), replaced(kLampText, "\"arm\"", "\"limb\""));
  succeed({"mv", "lamp.scene.json", "props/"});
  EXPECT_EQ(
      succeed({"uses", "props/lamp.scene.json", "limb", "--json"}).jsonLines().at(0)["written"].asString(),
      "pole/limb");
  succeed({"apply", street, "lamp2"});
  succeed({"extract", street, "route", "-o", "props/route.scene.json"});
  EXPECT_EQ(succeed({"query", street, "route/corner"}).json()["worldPosition"].text(), "[5, 0, 10]");
  succeed({"unpack", street, "lamp1"});
  EXPECT_EQ(succeed({"query", street, "limb"}).json()["worldPosition"].text(), "[2.5, 5, 0]");
}

}  // namespace
}  // namespace diorama::test
