// The limits on parameters, variants, overrides and moved files, each at its value and one past it.
#include "capped_test.hpp"

namespace diorama::test {
namespace {

using PrefabLimits = CappedTest;

TEST_F(PrefabLimits, AFileHas1000Parameters) {
  const auto declaring = [&](int count) {
    return version2("s.json", "'params': {" + numbered(count, "'p{0}': 1,") + "}");
  };
  EXPECT_EQ(quietly({"check", declaring(1000)}), "");
  EXPECT_THAT(refusal({"check", declaring(1001)}), says("s.json:1:", "at most 1000 parameters"));
}

TEST_F(PrefabLimits, BasesNest64Deep) {
  version2("0.json", "'nodes': {'a': {}}");
  for (int level = 1; level <= 65; ++level)
    version2(fmt::format("{}.json", level), fmt::format("'root': {{'prefab': '{}.json'}}", level - 1));
  EXPECT_THAT(quietly({"query", "64.json", "a"}), says(R"("address": "a")"));
  EXPECT_THAT(refusal({"check", "65.json"}), says("65.json:1:", "error[limit]", "64"));
}

TEST_F(PrefabLimits, ArgumentsShapePrefabsIn20000Ways) {
#ifndef NDEBUG
  GTEST_SKIP() << "skipped: it is slow without optimisation";
#endif
  version2("lamp.json", "'params': {'n': 0}, 'nodes': {'a': {'light': {'$expr': 'n < 0 and {} or nil'}}}");
  const auto shaping = [&](int count) {
    return version2(
        "s.json",
        "'nodes': {" + numbered(count, "'n{0}': {{'prefab': 'lamp.json', 'args': {{'n': {1}}}}},\n") + "}");
  };
  EXPECT_THAT(refusal({"stats", shaping(20'001)}), says("s.json:20001:", "error[limit]", "20000"));
  EXPECT_THAT(quietly({"stats", shaping(20'000)}), says(R"("nodes": 40000)"));
}

TEST_F(PrefabLimits, AComputedValueHoldsOneMebibyte) {
  // Two items of 16 bytes each, which hold the rest between them.
  const auto holding = [&](int rest) {
    return version2("s.json",
                    fmt::format("'params': {{'n': {}, 'p': {{'type': 'any', 'default': {{'$expr': '{{n, "
                                "string.char(97):rep(n)}}'}}}}}}",
                                rest));
  };
  EXPECT_EQ(quietly({"check", holding((1 << 20) - 32)}), "");
  EXPECT_THAT(refusal({"check", holding((1 << 20) - 31)}), says("s.json:1:", "error[limit]", "1 MiB"));
}

TEST_F(PrefabLimits, TheFormsOfOneValueCountTogether) {
  const auto using4KiB = [&](int times) {
    return version2("s.json", "'params': {'p': '" + std::string(4096, 'x') +
                                  "'}, 'nodes': {'a': {'components': {'Data': {'v': [" +
                                  numbered(times, "{{'$param': 'p'}},") + "]}}}}");
  };
  EXPECT_EQ(run({"check", using4KiB(256)}).status, 0);
  EXPECT_THAT(refusal({"check", using4KiB(257)}), says("s.json:1:", "error[limit]", "1 MiB"));
}

TEST_F(PrefabLimits, AComputedValueNests512Deep) {
  const auto nesting = [&](std::size_t more) {
    const auto around = [](std::size_t depth, const std::string& inner) {
      return "{'type': 'any', 'default': " + std::string(depth, '[') + inner + std::string(depth, ']') + "}";
    };
    return version2("s.json", "'params': {'a': " + around(300, "1") +
                                  ", 'b': " + around(more, "{'$param': 'a'}") +
                                  ", 'c': " + around(0, "{'$param': 'b'}") + "}");
  };
  EXPECT_EQ(quietly({"check", nesting(212)}), "");
  EXPECT_THAT(refusal({"check", nesting(213)}), says("s.json:1:", "error[limit]", "512 deep"));
}

TEST_F(PrefabLimits, ValuesThatDoubleAreStopped) {
  version2("defaults.json",
           "'params': {'p0': 'seed', " +
               numbered(40, "'p{1}': {{'type': 'string', 'default': {{'$expr': 'p{0} .. p{0}'}}}},") + "}");
  EXPECT_THAT(refusal({"check", "defaults.json"}), says("error[limit]", "1 MiB"));

  const std::string takes = "'params': {'x': {'type': 'any', 'default': '" + std::string(9000, 'x') + "'}}";
  version2("0.json", takes + ", 'nodes': {'a': {'components': {'Data': {'v': {'$param': 'x'}}}}}");
  for (int level = 1; level <= 9; ++level) {
    version2(fmt::format("{}.json", level),
             takes + ", 'nodes': {'a': {'prefab': '" + std::to_string(level - 1) +
                 ".json', 'args': {'x': [{'$param': 'x'}, {'$param': 'x'}]}}}");
  }
  EXPECT_THAT(refusal({"check", "9.json"}), says("error[limit]", "1 MiB"));
}

TEST_F(PrefabLimits, ThePartsThatOverridesCopyCountAgainstTheBudget) {
  // A copy takes between 100 and 200 bytes, so 2 MiB hold ten thousand of them, and not twenty-one thousand.
  budget = 2;
  version2("block.json",
           "'params': {'lift': 0}, 'nodes': {'side': {}, 'top': {'position': [0, {'$param': 'lift'}, 0], "
           "'children': {" +
               numbered(999, "'n{0}': {{}},") + "}}}");
  const auto changing = [&](int count, const std::string& change) {
    return version2("s.json", "'nodes': {" +
                                  numbered(count, "'b{0}': {{'prefab': 'block.json', " + change + "}},\n") +
                                  numbered(100, "'plain{0}': {{'prefab': 'block.json'}},") + "}");
  };
  for (const std::string change : {"'overrides': {{'top': {{'scale': 2}}}}", "'args': {{'lift': 1}}"}) {
    EXPECT_EQ(run({"stats", changing(10, change)}).status, 0) << change;
    EXPECT_THAT(refusal({"stats", changing(21, change)}),
                says("s.json:", "error[limit]", "copying the parts"))
        << change;
  }
  EXPECT_EQ(run({"stats", changing(100, "'overrides': {{'side': {{'scale': 2}}}}")}).status, 0);

  const auto layer = [&](int count) {
    return version2("layer.json", "'root': {'prefab': 's.json', 'overrides': {" +
                                      numbered(count, "'plain{0}/top': {{'scale': 2}},") + "}}");
  };
  changing(0, "");
  EXPECT_EQ(run({"stats", layer(10)}).status, 0);
  EXPECT_THAT(refusal({"stats", layer(21)}), says("error[limit]", "copying the parts"));
}

TEST_F(PrefabLimits, APathIsFollowedThrough64Moves) {
  scene("s.json", R"("a": {"prefab": "0.json"})");
  const auto checkAfter = [&](int moves) {
    folder.write("diorama.project.json", R"({"moved": {)" +
                                             numbered(moves - 1, R"("{0}.json": "{1}.json",)") +
                                             fmt::format(R"("{}.json": "now.json"}}}})", moves - 1));
    return run({"check", "s.json"}).err;
  };
  scene("now.json", "");
  EXPECT_THAT(checkAfter(64), says("warning[moved-file]"));
  EXPECT_THAT(checkAfter(65), says("error[missing-file]"));
}

}  // namespace
}  // namespace diorama::test
