#include "document/keyed/keyed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "document/document.hpp"
#include "support/random_prefabs.hpp"
#include "support/support.hpp"

namespace diorama::test {
namespace {

/// Stands for a pack: files are numbered in the order in which they are asked for.
struct NumberedFiles {
  std::vector<NamedFile> files;

  Value keyed(const Value& scene) {
    return must(toKeyed(scene, [&](std::string_view path, FileRole role) -> Result<Value> {
      files.push_back({std::string(path), role});
      return Value(files.size() - 1);
    }));
  }
  Result<Value> scene(const Value& keyed) const {
    return fromKeyed(keyed, [&](const Value& index, FileRole) -> Result<NamedFile> {
      return files.at(static_cast<std::size_t>(index.asNumber()));
    });
  }
};

TEST(Keyed, HasTheDocumentedShape) {
  const Value scene = must(Value::parse(R"({"scripts": {"A": "a.lua"}, "nodes": {"street": {"children": {
    "lamp": {"prefab": "lamp.scene.json", "position": [2.0, 0, 0], "tags": ["t"],
             "components": {"A": {"to": [{"$ref": "lamp/arm"}, {"$ref": "street"}, {"$ref": "no/such"}], "sound": {"$asset": "hum.ogg"}}},
             "overrides": {"pole/arm": {"removed": true, "components": {"Spin": null}, "children": {"flag": {"make": {"fn": "Flag"}}}}}}}}}})"));
  const Value expected = must(Value::parse(R"({"kind": "scene", "scripts": {"A": {"$asset": 0}}, "entities": {
    "street": {"components": {}},
    "lamp": {"components": {"Transform": {"position": [2.0, 0, 0]}, "Node": {"tags": ["t"]},
                            "A": {"to": [{"$ref": ["lamp", "arm"]}, {"$ref": "street"}, {"$ref": "no/such"}], "sound": {"$asset": 1}},
                            "ChildOf": {"parent": "street"}},
             "instance": {"source": 2, "overrides": [{"target": ["pole", "arm"], "removed": true, "components": {"Spin": null}}]}},
    "flag": {"components": {"Make": {"fn": "Flag"}, "ChildOf": {"parent": ["lamp", "pole", "arm"]}}}}})"));
  NumberedFiles files;
  EXPECT_EQ(files.keyed(scene).text(), expected.text());
  EXPECT_EQ(must(files.scene(expected)).text(), scene.text());
  EXPECT_TRUE(isKeyedText(expected.text()));
  EXPECT_FALSE(isKeyedText(scene.text()));
}

TEST(Keyed, HasAPlaceForRootsParametersChoicesAndSwaps) {
  const Value scene =
      must(Value::parse(R"({"diorama": 2, "params": {"skin": {"$asset": "a.png"}, "kind": "b.glb"},
    "root": {"prefab": "base.scene.json", "args": {"to": {"$ref": "pet/Body"}},
             "overrides": {"door": {"parent": "pet/Body", "model": "door.glb", "children": {"knob": {}}}}},
    "nodes": {"pet": {"model": {"$param": "kind"}}},
    "variants": {"roof": {"none": {}, "flat": {"__was": ["low"], "__root": {"children": {"top": {}}}}}}})"));
  const Value expected = must(Value::parse(R"({"kind": "scene", "diorama": 2,
    "params": {"skin": {"$asset": 0}, "kind": "b.glb"},
    "entities": {
      "__root": {"components": {}, "instance": {"source": 1, "args": {"to": {"$ref": ["pet", "Body"]}},
        "overrides": [{"target": ["door"], "parent": ["pet", "Body"], "source": 2, "components": {}}]}},
      "knob": {"components": {"ChildOf": {"parent": ["__root", "door"]}}},
      "pet": {"components": {}, "instance": {"source": {"$param": "kind"}, "as": "model"}},
      "top": {"components": {"ChildOf": {"parent": "__root", "choice": ["roof", "flat"]}}}},
    "variantSets": {"roof": {"none": {"overrides": []},
                             "flat": {"was": ["low"], "overrides": [{"target": ["__root"], "components": {}}]}}}})"));
  NumberedFiles files;
  EXPECT_EQ(files.keyed(scene).text(), expected.text());
  EXPECT_EQ(must(files.scene(expected)), scene);
}

TEST(Keyed, DeclaresVersionTwoOnlyForWhatNeedsIt) {
  const auto versionFor = [](std::string_view members) {
    const auto identify = [](std::string_view path, FileRole) -> Result<Value> { return Value(path); };
    const Value scene = must(Value::parse(fmt::format(R"({{"diorama": 2, {}}})", members)));
    return must(toKeyed(scene, identify, [](std::string_view) { return 1; }))["diorama"];
  };
  EXPECT_EQ(versionFor(R"("nodes": {"a": {"prefab": "p", "overrides": {"b": {"scale": 2}}}})"), Value(1));
  for (const char* members : {R"("root": {})", R"("params": {"n": 1})", R"("variants": {"s": {"a": {}}})",
                              R"("nodes": {"a": {"prefab": "p", "args": {"n": 1}}})",
                              R"("nodes": {"a": {"prefab": "p", "overrides": {"b": {"prefab": "q"}}}})",
                              R"("nodes": {"a": {"components": {"A": {"to": {"$ref": "__root"}}}}})"})
    EXPECT_EQ(versionFor(members), Value(2)) << members;
}

TEST(Keyed, RefusesANodeOfAChoiceThatIsNotThere) {
  const Value keyed = must(Value::parse(R"({"diorama": 2, "variantSets": {"s": {"a": {}}},
    "entities": {"n": {"components": {"ChildOf": {"parent": "__root", "choice": ["s", "b"]}}}}})"));
  EXPECT_THAT(NumberedFiles().scene(keyed).error().text(),
              testing::HasSubstr(R"(entity "n": its "choice" is)"));
}

TEST(Keyed, NothingOfVersionTwoIsLostOnTheWayThereAndBack) {
  const auto orderIn = [](const Value& scene) {
    std::vector<std::string> order;
    const auto document = must(Document::parse(scene.text(), "f"));
    for (const VariantSet& set : document->file().variants) order.push_back(set.name + set.choices[0].name);
    for (const Override& override : document->file().choiceOverrides) order.push_back(override.address);
    return order;
  };
  for (unsigned seed = 0; seed < 25; ++seed) {
    for (const auto& [name, scene] : RandomPrefabs(seed, {.expressions = true, .moves = true}).files) {
      NumberedFiles files;
      const Value back = must(files.scene(files.keyed(scene)));
      ASSERT_TRUE(back == scene) << scene.pretty() << back.pretty();
      ASSERT_EQ(orderIn(back), orderIn(scene));
    }
  }
}

TEST(Keyed, RefusesBrokenAssets) {
  for (const char* entities : {"[]", R"({"a": 1})", R"({"a": {"components": {"ChildOf": {"parent": "b"}}}})",
                               R"({"a": {"components": {"ChildOf": {"parent": "a"}}}})",
                               R"({"a": {"instance": {"overrides": [{}]}}})"}) {
    EXPECT_EQ(codeOf(NumberedFiles().scene(Value::Object{{"entities", must(Value::parse(entities))}})),
              "bad-value")
        << entities;
  }
}

class RandomKeyedScene {
 public:
  explicit RandomKeyedScene(unsigned seed) : random_(seed) {}

  Value scene() {
    Value top =
        some(R"({"diorama": 1, "kind": 1, "entities": 2, "extras": 3, "guid": "g", "$schema": "s.json",
                         "env": {"environment": "sky.hdr"}, "scripts": {"A": "a.lua"}})");
    top.set("nodes", nodes(3));
    return top;
  }

 private:
  Value some(std::string_view choices) {
    Value picked = must(Value::parse(choices));
    std::erase_if(picked.editMembers(), [&](const Value::Member&) { return random_() % 2 == 0; });
    return picked;
  }

  Value fields(int depth, bool override) {
    static const std::vector<std::pair<std::string, std::string>> kSources{
        {"mesh", "{}"},
        {"light", R"({"kind": "sun"})"},
        {"make", R"({"fn": "f.lua", "args": {"a": {"$asset": "x.png"}}})"},
        {"camera", "{}"},
        {"make", R"({"fn": "Fence"})"},
        {"prefab", R"("p.scene.json")"},
        {"model", R"("m.glb")"}};
    Value made = some(
        R"({"position": [1.0, -0.0, 1e-9], "scale": 2, "removed": true, "locked": true, "instance": {"$ref": 1},
                          "material": {"map": "a.png", "base": "b.json"}, "target": 1, "was": ["old"]})");
    const auto& [source, value] = kSources[random_() % (override ? 5 : 7)];
    if (random_() % 4 != 0) made.set(source, must(Value::parse(value)));
    if (random_() % 2 == 0)
      made.set("components",
               some(R"({"A": {"r": [{"$ref": "n1/a/b"}, {"$expr": "1"}]}, "B": {"r": {"$ref": "x//"}}})"));
    if (depth > 0 && random_() % 2 == 0) made.set("children", nodes(depth - 1));
    if (depth > 0 && random_() % 2 == 0 && !(override && depth == 2)) {
      Value& overrides = made.set("overrides", Value::Object{});
      for (unsigned i = random_() % 3; i > 0; --i)
        overrides.set(fmt::format("p{}/q", keys_++), fields(depth - 1, true));
    }
    return made;
  }

  Value nodes(int depth) {
    Value map = Value::Object{};
    for (unsigned i = random_() % 4; i > 0; --i) {
      const std::string key = fmt::format("n{}", keys_++);
      map.set(key, fields(depth, false));
    }
    return map;
  }

  std::mt19937 random_;
  int keys_ = 0;
};

TEST(Keyed, NothingIsLostOnTheWayThereAndBack) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    const Value scene = RandomKeyedScene(seed).scene();
    ASSERT_EQ(codeOf(Document::parse(scene.text(), "f")), "ok") << scene.pretty();
    NumberedFiles files;
    const Value keyed = files.keyed(scene);
    for (const char* path : {".png", ".lua", ".glb", ".hdr", "b.json", ".scene"})
      ASSERT_EQ(keyed.text().find(path), std::string::npos);
    const Value back = must(files.scene(keyed));
    ASSERT_TRUE(back == scene) << scene.pretty() << back.pretty();
    // Equality sees neither the order of the nodes nor the spelling of numbers.
    const Value again = NumberedFiles().keyed(back);
    ASSERT_TRUE(std::ranges::equal(again["entities"].members(), keyed["entities"].members(), {},
                                   &Value::Member::first, &Value::Member::first));
    ASSERT_EQ(back.text().size(), scene.text().size());
  }
}

}  // namespace
}  // namespace diorama::test
