#include <diorama/starter.hpp>
#include <diorama/world.hpp>

#include "support/program.hpp"
#include "support/random_prefabs.hpp"

namespace diorama::test {
namespace {

/// Reads the schema and a list of scenes, and prints a 1 for each valid scene and a 0 for each other.
constexpr const char* kSchemaValidator = R"(import json, sys
try: from jsonschema import Draft7Validator
except ImportError: sys.exit(77)
schema, scenes = (json.load(open(path)) for path in sys.argv[1:])
Draft7Validator.check_schema(schema)
print("".join(str(int(Draft7Validator(schema).is_valid(scene))) for scene in scenes), end=""))";

void expectVerdicts(const Value& scenes, bool valid) {
  const TempFolder folder;
  const Outcome outcome = runProgram({"env", "python3", "-c", kSchemaValidator,
                                      folder.write("schema", sceneSchema(World().components()).text()),
                                      folder.write("scenes", scenes.text())});
  if (outcome.status == 77 || outcome.status == 127)
    GTEST_SKIP() << "skipped: Python's jsonschema is not installed";
  ASSERT_EQ(outcome.out.size(), scenes.size()) << outcome;
  for (std::size_t i = 0; i < scenes.size(); ++i) EXPECT_EQ(outcome.out[i] == '1', valid) << scenes[i].text();
}

TEST(Schema, AcceptsAllOfVersionTwo) {
  Value scenes = must(Value::parse(R"([
    {"params": {"paint": "#c33", "n": {"type": "integer", "min": 1, "was": ["m"], "doc": "Storeys."}, "roof": {"was": ["top"]}},
     "variants": {"roof": {"a": {"__was": ["b"], "__root": {"removed": {"$param": "n"}}, "x": {"model": "m.glb", "parent": "y"}}}}},
    {"nodes": {"a": {"prefab": "p", "stream": {"distance": 9, "bounds": {"min": [0, 0, 0], "max": [1, 1, 1]}}}}},
    {"root": {"prefab": "p", "light": {"range": {"$expr": "n"}}, "components": {"Spin": null}, "args": {"n": 1}}},
    {"nodes": {"a": {"mesh": {"$param": "m"}, "material": {"color": [1, {"$param": "g"}, 0]}, "tags": [{"$param": "t"}],
                     "scale": [1, {"$expr": "n"}, 1]}}}])"));
  for (unsigned seed = 0; seed < 5; ++seed) {
    for (const auto& file : RandomPrefabs(seed, {.expressions = true, .moves = true}).files)
      scenes.push(file.second);
  }
  expectVerdicts(scenes, true);
}

TEST(Schema, RefusesWhatVersionTwoForbids) {
  expectVerdicts(must(Value::parse(R"([
    {"root": {"children": {}}},
    {"params": {"n": {"type": "float"}}},
    {"params": {"n": {"default": 1, "maximum": 2}}},
    {"variants": {"roof": {}}},
    {"variants": {"roof": {"a": {"x": {"was": ["y"]}}}}},
    {"env": {"exposure": {"$param": "n"}}},
    {"nodes": {"a": {"scale": {"$param": 1}}}},
    {"nodes": {"a": {"parent": "b"}}},
    {"nodes": {"a": {"prefab": "p", "stream": {"distance": {"$param": "n"}}}}},
    {"nodes": {"a": {"prefab": "p", "overrides": {"b": {"stream": {}}}}}},
    {"nodes": {"a": {"mesh": {}, "components": {"Spin": null}}}},
    {"nodes": {"a": {"model": "m.glb", "mesh": {}}}},
    {"nodes": {"a": {"prefab": "p", "overrides": {"b": {"prefab": "q", "model": "m.glb"}}}}}])")),
                 false);
}

}  // namespace
}  // namespace diorama::test
