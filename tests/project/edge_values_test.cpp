// Values at the edge of what JSON and glTF can hold, through the commands that pass them on.
#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

using EdgeValues = ProgramTest;

TEST_F(EdgeValues, AnExportOpensAndNamesTheNumbersThatItCouldNotHold) {
  folder.write("a.scene.json", R"({"nodes": {"a": {"components": {"Data":
    {"far": [1e999], "long": 10000000000000000000001, "id": 18446744073709551615}}}}})");
  EXPECT_THAT(succeed({"export", "a.scene.json", "-o", "a.glb"}).err,
              AllOf(HasSubstr("infinite or NaN"), HasSubstr("more than 64 bits")));
  succeed({"check", "a.glb"});
  EXPECT_THAT(folder.read("a.glb"),
              HasSubstr(R"({"far": [null], "long": 1e22, "id": 18446744073709551615})"));
}

TEST_F(EdgeValues, WhatAScriptSetsIsTheSameInAQueryASaveAKeyedAssetAndAPack) {
  folder.write("diorama.project.json", "{}");
  folder.write("data.lua", R"(return { fields = { all = { type = "any" } }, update = function(self)
    self.all = { math.maxinteger, -0.0, 0.1 + 0.2, "a\0b" }
  end })");
  folder.write("a.scene.json",
               R"({"scripts": {"Data": "data.lua"}, "nodes": {"a": {"components": {"Data": {}}}}})");
  succeed({"save", "a.scene.json", "--frames", "1", "-o", "b.scene.json"});
  succeed({"save", "a.scene.json", "--frames", "1", "--keyed", "-o", "c.json"});
  succeed({"pack", "b.scene.json", "-o", "d.pack"});
  const auto values = HasSubstr(R"([9223372036854775807, -0.0, 0.30000000000000004, "a\u0000b"])");
  EXPECT_THAT(succeed({"query", "a.scene.json", "a", "--frames", "1"}).out, values);
  for (const char* file : {"b.scene.json", "c.json", "d.pack"})
    EXPECT_THAT(succeed({"query", file, "a", "--edit"}).out, values) << file;
}

}  // namespace
}  // namespace diorama::test
