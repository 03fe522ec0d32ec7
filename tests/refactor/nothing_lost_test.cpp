// What an edit or a refactoring of a prefab cannot keep, it reports.
#include "refactor/named_project.hpp"
#include "refactor/played_world.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class NothingLost : public NamedProject {
 protected:
  Diagnostics unpack(const std::string& name) const {
    return inScene(name, [](Scene scene) { return must(unpackInstance(scene, "i")).warnings; });
  }
  /// Saves the edit if it succeeds.
  Result<Edited> edit(const std::string& name, const Edit& edit) const {
    return inScene(name, [&](Scene scene) {
      Result<Edited> edited = scene.edit(edit);
      must(scene.save());
      return edited;
    });
  }
};

TEST_F(NothingLost, AnExtractedMeshIsStillDrawnByItsInstance) {
  write("yard",
        "'nodes': {'k': {'mesh': {'kind': 'box', 'size': [1, 2, 3]}, 'material': {'color': '#c33'}}}");
  const auto picture = [&] {
    return inScene("yard", [](Scene scene) { return WorldPicture(scene.world()); });
  };
  const WorldPicture before = picture();
  inScene("yard", [&](Scene scene) { return must(extractPrefab(scene, "k", path("k"))); });
  EXPECT_EQ(picture().differenceFrom(before), "");
  must(edit("k", Edit::set("__root", "mesh.size.0", 5)));
  EXPECT_NE(picture().differenceFrom(before), "");
}

TEST_F(NothingLost, UnpackEmbedsAnArgumentThatEndsInACommentOrASemicolon) {
  for (const std::string inner : {"a * a", "a * a -- area"}) {
    for (const std::string outer : {"r + 1 -- one spare", "r + 1;"}) {
      write("plot", "'params': {'a': 2}, 'nodes': {'x': {'position': [{'$expr': '" + inner + "'}, 0, 0]}}");
      write("yard",
            "'params': {'r': 3}, 'nodes': {'i': {'prefab': 'plot.scene.json', 'args': {'a': {'$expr': '" +
                outer + "'}}}}");
      EXPECT_THAT(unpack("yard"), IsEmpty());
      EXPECT_EQ(valueIn("yard", "x", "position", "{'r': 4}").asVec3(), Vec3(25, 0, 0))
          << inner << ", " << outer;
    }
  }
}

TEST_F(NothingLost, ExposeDoesNotFreezeAComputedDefaultInSilence) {
  write("tower",
        "'params': {'floors': 1, 'h': {'type': 'number', 'default': {'$expr': 'floors * 3'}}, "
        "'top': {'type': 'number', 'default': {'$param': 'h'}, 'was': ['peak']}}");
  write("yard",
        "'params': {'rich': 2}, 'nodes': {'plain': {'prefab': 'tower.scene.json'}, "
        "'i': {'prefab': 'tower.scene.json', 'args': {'floors': {'$param': 'rich'}}}, "
        "'old': {'prefab': 'tower.scene.json', 'args': {'peak': {'$param': 'rich'}}}}");
  for (const char* field : {"args.h", "args.top"}) {
    EXPECT_THAT(refusal("yard", [&](Scene scene) { return exposeField(scene, "i", field, "p"); }).message,
                HasSubstr("follows an argument that is computed"));
  }
  const auto expose = [&](const char* address, const char* field, const char* name) {
    return codesOf(inScene("yard", [&](Scene scene) {
                     return must(exposeField(scene, address, field, name));
                   }).warnings);
  };
  EXPECT_THAT(expose("plain", "args.h", "height"), ElementsAre("play-changed"));
  EXPECT_THAT(expose("old", "args.top", "summit"), IsEmpty());
  EXPECT_EQ(file("yard")["params"]["summit"]["default"], parsed("{'$param': 'rich'}"));
}

TEST_F(NothingLost, ARandomExpressionWhoseTextChangesIsReported) {
  write("plot",
        "'params': {'a': 2, 'b': 1}, 'nodes': {'x': {'position': [{'$expr': 'math.random() * a + a'}, 0, 0], "
        "'scale': {'$param': 'b'}}}");
  const auto unpackWith = [&](const std::string& args) {
    write("yard", "'params': {'r': 2}, 'nodes': {'i': {'prefab': 'plot.scene.json', 'args': " + args + "}}");
    const Value before = valueIn("yard", "i/x", "position");
    Codes codes = codesOf(unpack("yard"));
    EXPECT_EQ(valueIn("yard", "x", "position") == before, codes.empty());
    return codes;
  };
  EXPECT_THAT(unpackWith("{'a': {'$param': 'r'}}"), ElementsAre("play-changed"));
  EXPECT_THAT(unpackWith("{'a': 5, 'b': {'$expr': 'math.random() * r'}}"), IsEmpty());
  const auto rename = [&](const char* from, const char* to) {
    return codesOf(
        inScene("plot", [&](Scene scene) { return must(renameParameter(scene, from, to)); }).warnings);
  };
  EXPECT_THAT(rename("a", "spread"), ElementsAre("play-changed"));
  EXPECT_THAT(rename("b", "lift"), IsEmpty());
}

TEST_F(NothingLost, EachCommentThatGoesIsQuoted) {
  for (const bool unpacks : {true, false}) {
    write("plot", "'params': {'a': 1}, 'nodes': {'x': {'position': [{'$param': 'a'}, 0, 0]}}");
    write("yard",
          "'nodes': {\n// stays\n'i': {'prefab': 'plot.scene.json', 'args': {\n'a': 5 // agreed\n},\n"
          "'overrides': {\n// blocks the view\n'x': {'visible': false}}}}");
    const Diagnostics warnings =
        unpacks ? unpack("yard")
                : inScene("yard", [](Scene scene) { return must(applyOverride(scene, "i")).warnings; });
    ASSERT_THAT(codesOf(warnings), ElementsAre("comment-dropped", "comment-dropped"));
    EXPECT_THAT(warnings[0].message, HasSubstr("// agreed"));
    EXPECT_EQ(warnings[0].where.line, 5);
    EXPECT_THAT(warnings[1].message, HasSubstr("// blocks the view"));
  }
}

TEST_F(NothingLost, AFormerKeyNeitherGainsNorLosesAReferenceOfTheBase) {
  write("door", "'nodes': {'eye': " + linkTo("k") + "}");
  write("gate", "'root': {'prefab': 'door.scene.json'}, 'nodes': {'a': {'was': ['k']}}");
  write("yard",
        "'nodes': {'d': {'prefab': 'door.scene.json', 'children': {'a': {'was': ['k']}}}, "
        "'i': {'prefab': 'gate.scene.json'}}");
  EXPECT_EQ(refusal("yard", [&](Scene scene) { return extractPrefab(scene, "d", path("made")); }).code,
            "shadowed-key");
  EXPECT_EQ(refusal("yard", [](Scene scene) { return unpackInstance(scene, "i"); }).code, "shadowed-key");
  // The base's own node comes before a former key.
  write("door", "'nodes': {'k': {}, 'eye': " + linkTo("k") + "}");
  inScene("yard", [&](Scene scene) { return must(extractPrefab(scene, "d", path("made"))); });
  EXPECT_EQ(valueIn("yard", "d/eye", "components.Turret.target"), parsed("{'$ref': 'd/k'}"));
}

TEST_F(NothingLost, ExtractWorksInAKeyedAsset) {
  write("yard", "'nodes': {'g': {'children': {'x': {'position': [1, 2, 3]}}}}");
  inScene("yard", [&](Scene scene) {
    must(scene.saveTo(path("keyed"), {.keyed = true}));
    return true;
  });
  inScene("keyed", [&](Scene scene) {
    must(extractPrefab(scene, "g", path("made")));
    EXPECT_TRUE(scene.find("g/x"));
    return true;
  });
  EXPECT_THAT(problemsIn("keyed"), IsEmpty());
  EXPECT_EQ(valueIn("keyed", "g/x", "position").asVec3(), Vec3(1, 2, 3));
  EXPECT_THAT(readText(path("keyed")), testing::Not(HasSubstr("made.scene.json")));
}

TEST_F(NothingLost, ACopyInAnotherFolderIsToldOfItsStringPaths) {
  write("plot", "'nodes': {}");
  write("yard",
        "'params': {'text': 'plot.scene.json', 'asset': {'type': 'asset', 'default': {'$asset': "
        "'plot.scene.json'}}}, "
        "'nodes': {'a': {'prefab': {'$param': 'text'}}, 'b': {'prefab': {'$param': 'asset'}}}");
  const auto broken = [&](const char* copy) {
    return inScene("yard", [&](Scene scene) { return pathsBrokenInCopy(scene, path(copy)); });
  };
  EXPECT_THAT(broken("copy"), IsEmpty());
  const Diagnostics warnings = broken("out/copy");
  ASSERT_THAT(codesOf(warnings), ElementsAre("not-rewritten"));
  EXPECT_THAT(warnings[0].message, HasSubstr("\"../plot.scene.json\""));
}

TEST_F(NothingLost, ANodeOfABaseKeepsClearOfTheKeysOfAClosedVariant) {
  write("base", "'nodes': {'x': {}}");
  write("night", "'root': {'prefab': 'base.scene.json'}, 'nodes': {'y': {}, 'x2': {}}");
  write("other", "'root': {'prefab': 'empty.scene.json'}, 'nodes': {'z': {'prefab': 'base.scene.json'}}");
  write("empty", "'nodes': {}");
  EXPECT_EQ(codeOf(edit("base", Edit::rename("x", "y"))), "duplicate-key");
  EXPECT_THAT(must(edit("base", Edit::duplicate("x"))).addresses, ElementsAre("x3"));
  EXPECT_THAT(must(edit("base", Edit::rename("x", "z"))).warnings, IsEmpty());

  write("layer", "'root': {'prefab': 'base.scene.json'}, 'nodes': {'y': {}, 'w': {}}");
  inScene("layer", [](Scene scene) { return must(applyOverride(scene, "__root")); });
  EXPECT_NE(file("base")["nodes"].find("y2"), nullptr);
  EXPECT_NE(file("base")["nodes"].find("w"), nullptr);
  EXPECT_THAT(problemsIn("night"), IsEmpty());

  EXPECT_THAT(codesOf(must(edit("base", Edit::add("x2", Value::Object{}))).warnings),
              ElementsAre("shadowed-key"));
}

TEST_F(NothingLost, SetAndUnsetFindAnArgumentUnderItsFormerName) {
  write("plot", "'params': {'size': {'default': [1, 1, 1], 'was': ['old']}}");
  write("row", "'nodes': {'p': {'prefab': 'plot.scene.json'}}");
  const auto after = [&](const Edit& change) {
    write("yard",
          "'nodes': {'i': {'prefab': 'plot.scene.json', 'args': {'old': [3, 3, 3]}}, "
          "'r': {'prefab': 'row.scene.json', 'overrides': {'p': {'args': {'old': [3, 3, 3]}}}}}");
    must(edit("yard", change));
    const Value nodes = file("yard")["nodes"];
    return change.address == "i" ? nodes["i"]["args"] : nodes["r"]["overrides"]["p"]["args"];
  };
  for (const char* address : {"i", "r/p"}) {
    EXPECT_EQ(after(Edit::set(address, "args.size", parsed("[5, 5, 5]"))), parsed("{'size': [5, 5, 5]}"));
    EXPECT_EQ(after(Edit::set(address, "args.size.1", 5)), parsed("{'old': [3, 5, 3]}"));
    EXPECT_EQ(after(Edit::unset(address, "args.size")), Value());
  }
}

TEST_F(NothingLost, UnsetNamesTheChoiceThatStillGivesTheValue) {
  write("plot", "'nodes': {'x': {}}, 'variants': {'v': {'a': {'x': {'position': [1, 0, 0]}}, 'b': {}}}");
  const Diagnostics warnings = must(edit("plot", Edit::unset("x", "position"))).warnings;
  ASSERT_THAT(codesOf(warnings), ElementsAre("no-effect"));
  EXPECT_THAT(warnings[0].message, HasSubstr("variants.v.a.x.position"));
  must(edit("plot", Edit::unset("/", "variants.v.a.x.position")));
  expectFile("plot", "'nodes': {'x': {}}, 'variants': {'v': {'a': {}, 'b': {}}}");
}

TEST_F(NothingLost, AMoveOutOfAChoiceOrIntoOneIsReported) {
  write("plot",
        "'nodes': {'x': {}, 'y': {}}, 'variants': {'v': {'a': {'x': {'children': {'k': {}, 'l': {}, 'm': "
        "{}}}}, 'b': {}}}");
  const auto move = [&](const char* node, const char* parent) {
    return codesOf(must(edit("plot", Edit::move(node, parent))).warnings);
  };
  EXPECT_THAT(move("m", "l"), IsEmpty());
  EXPECT_THAT(move("k", "y"), ElementsAre("choice-changed"));
  EXPECT_THAT(move("k", "x"), IsEmpty());
  EXPECT_THAT(move("k", "l"), ElementsAre("choice-changed"));
}

TEST_F(NothingLost, AParameterThatIsInUseCannotBeUnset) {
  write("plot",
        "'params': {'n': 1, 'idle': 0, 'h': {'type': 'number', 'default': {'$expr': 'n * 3'}}}, "
        "'nodes': {'x': {'position': [0, {'$param': 'h'}, 0]}}");
  write("tall",
        "'root': {'prefab': 'plot.scene.json'}, 'params': {'n': 4}, 'nodes': {'y': {'scale': {'$param': "
        "'n'}}}");
  const auto before = allFiles();
  for (const char* field : {"params.n", "params.h", "params"})
    EXPECT_EQ(codeOf(edit("plot", Edit::unset("/", field))), "unknown-param") << field;
  EXPECT_EQ(allFiles(), before);
  EXPECT_EQ(codeOf(edit("plot", Edit::unset("/", "params.idle"))), "ok");
  EXPECT_EQ(codeOf(edit("tall", Edit::unset("/", "params.n"))), "ok");
}

}  // namespace
}  // namespace diorama::test
