/// Compiles the shaders with Khronos's reference compiler. As GLSL ES it allows no implicit conversion, so
/// what passes here leaves a driver no choice between overloads.
#include <filesystem>
#include <map>
#include <set>
#include <sstream>

#include "render/gl/program_source.hpp"
#include "support/program.hpp"

namespace diorama::test {
namespace {

using render::ProgramSource;
using testing::HasSubstr;

constexpr std::string_view kDesktopHeader = "#version 450 core\n";
constexpr std::string_view kEsHeader = R"(#version 320 es
precision highp float; precision highp int; precision highp sampler2D; precision highp samplerBuffer;
precision highp usamplerBuffer; precision highp sampler2DArrayShadow; precision highp sampler2DMS;
#line 2
)";

/// From a shader's text to the extension that tells glslang its stage.
using Shaders = std::map<std::string, std::string>;

Shaders allShaders() {
  Shaders shaders;
  for (const ProgramSource& program : ProgramSource::variants()) {
    shaders.emplace(program.vertex(), ".vert");
    shaders.emplace(program.fragment(), ".frag");
  }
  return shaders;
}

/// `header` takes the place of each shader's first line.
Outcome compile(const Shaders& shaders, std::string_view header) {
  const TempFolder folder;
  std::vector<std::string> words{"glslangValidator", "--quiet"};
  for (const auto& [text, extension] : shaders) {
    EXPECT_TRUE(text.starts_with(kDesktopHeader));
    const std::string name = std::to_string(words.size()) + extension;
    folder.write(name, std::string(header) + text.substr(kDesktopHeader.size()));
    words.push_back(name);
  }
  return runProgram(words, {.folder = folder.root()});
}

TEST(Shaders, NoneReliesOnAnImplicitConversion) {
  const Outcome outcome = compile(allShaders(), kEsHeader);
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, testing::Not(HasSubstr("WARNING")));
}

TEST(Shaders, AllAreValidDesktopGlsl) {
  const Outcome outcome = compile(allShaders(), kDesktopHeader);
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST(Shaders, TheCheckRefusesACallThatMixesIntegersAndFloats) {
  const std::string right = "clamp(color, 0.0, 1e6)";
  std::string text = ProgramSource::mesh({.lit = true}).fragment();
  EXPECT_EQ(compile({{text, ".frag"}}, kEsHeader).status, 0);
  text.replace(text.find(right), right.size(), "clamp(color, 0, 1e6)");
  const Outcome outcome = compile({{text, ".frag"}}, kEsHeader);
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("'clamp' : no matching overloaded function"));
  EXPECT_EQ(compile({{text, ".frag"}}, kDesktopHeader).status, 0) << "desktop GLSL converts it";
}

/// A feature that `variants` does not vary would leave its code uncompiled.
TEST(Shaders, EveryMacroIsBothOffAndOnAmongTheVariants) {
  std::map<std::string, std::set<bool>> states;
  for (const auto& [text, extension] : allShaders()) {
    for (auto at = text.find("#define "); at != std::string::npos; at = text.find("#define ", at + 1)) {
      std::istringstream line(text.substr(at, text.find('\n', at) - at));
      std::string directive;
      std::string name;
      int value = 0;
      if (line >> directive >> name >> value) states[name].insert(value != 0);
    }
  }
  EXPECT_TRUE(states.contains("NORMAL_MAP") && states.contains("PANORAMA"));
  for (const auto& [name, seen] : states) EXPECT_EQ(seen.size(), 2U) << name;
}

TEST(Shaders, NoneReachesADriverButThroughProgramSource) {
  std::vector<std::string> compilers;
  for (const char* folder : {"src", "apps", "examples", "bench/groups"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
      const std::string text = readText(entry.path());
      for (const char* call : {"glShaderSource", "glCreateShaderProgram", "QOpenGLShader"}) {
        if (text.find(call) != std::string::npos) compilers.push_back(entry.path());
      }
    }
  }
  EXPECT_THAT(compilers, testing::ElementsAre("src/render/gl/programs.cpp"));
}

}  // namespace
}  // namespace diorama::test
