// The limits of the Godot importer, each at its value and one past it.
#include "capped_test.hpp"

namespace diorama::test {
namespace {

class GodotLimits : public CappedTest {
 protected:
  GodotLimits() { folder.write("in/project.godot", "config_version=5\n"); }

  void godotScene(const std::string& name, const std::string& rest, const std::string& resources = {}) const {
    folder.write("in/" + name,
                 "[gd_scene format=3]\n" + resources + "[node name=\"Top\" type=\"Node3D\"]\n" + rest);
  }
  /// What the import of a scene warns of, or fails with.
  std::string problemsOf(const std::string& name) {
    return run({"import", "in/" + name, "-o", fmt::format("out{}", ++imports_)}).err;
  }

 private:
  int imports_ = 0;
};

TEST_F(GodotLimits, NodesNest120Deep) {
  const auto nested = [&](int depth) {
    std::string nodes;
    std::string parent = ".";
    for (int level = 1; level <= depth; ++level) {
      nodes += fmt::format("[node name=\"N{}\" type=\"Node3D\" parent=\"{}\"]\n", level, parent);
      parent = level == 1 ? "N1" : fmt::format("{}/N{}", parent, level);
    }
    godotScene("a.tscn", nodes);
    return problemsOf("a.tscn");
  };
  EXPECT_EQ(nested(120), "");
  EXPECT_THAT(nested(121), says("a.tscn:123:", "warning[limit]", "120 deep"));
}

TEST_F(GodotLimits, ScenesNest60Deep) {
  godotScene("0.tscn", "");
  for (int level = 1; level <= 61; ++level) {
    godotScene(
        fmt::format("{}.tscn", level), "[node name=\"Inner\" parent=\".\" instance=ExtResource(\"1\")]\n",
        fmt::format("[ext_resource type=\"PackedScene\" path=\"res://{}.tscn\" id=\"1\"]\n", level - 1));
  }
  EXPECT_EQ(problemsOf("60.tscn"), "");
  EXPECT_THAT(problemsOf("61.tscn"), says("warning[limit]", "60 deep"));
}

TEST_F(GodotLimits, ValuesNest100Deep) {
  const auto nested = [&](std::size_t depth) {
    godotScene("a.tscn", "metadata/deep = " + std::string(depth, '[') + "1" + std::string(depth, ']') + "\n");
    return problemsOf("a.tscn");
  };
  EXPECT_EQ(nested(100), "");
  EXPECT_THAT(nested(101), says("a.tscn:3:", "100 brackets deep"));
}

}  // namespace
}  // namespace diorama::test
