// The mistakes with the public headers that a compiler must point out.
#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

Outcome checkSyntax(const std::string& source, const std::string& option = "-Wall") {
  return runProgram(
      {CXX_COMPILER, "-std=c++20", "-fsyntax-only", "-Iinclude", "-Werror", option, "-xc++", "-"},
      {.input = source});
}

TEST(Compiler, WarnsOfAnIgnoredResultOnlyWhenAsked) {
  const std::string source =
      "#include <diorama/result.hpp>\ndiorama::Result<> save();\nvoid quit() { save(); }\n";
  EXPECT_EQ(checkSyntax(source).err, "");
  EXPECT_THAT(checkSyntax(source, "-DDIORAMA_NODISCARD").err, HasSubstr("unused-result"));
}

TEST(Compiler, RefusesHooksThatCouldNeverRun) {
  const Outcome outcome = checkSyntax(R"(#include <diorama/hooks.hpp>
    using namespace diorama;
    class Private { void update(const Context&, double); };
    struct NoTimeStep { void attach(const Context&); void update(const Context&); void update(int); };
    struct NotConst { void attach(const Context&); Value rebuild(const ReadContext&); Value rebuild(int); };
    Hooks all[] = {hooksOf<Private>(), hooksOf<NoTimeStep>(), hooksOf<NotConst>()};)");
  EXPECT_THAT(outcome.err, HasSubstr("make them public"));
  EXPECT_THAT(outcome.err, testing::ContainsRegex("error: no matching [^\n]*update"));
  EXPECT_THAT(outcome.err, testing::ContainsRegex("error: [^\n]*(rebuild|discards qualifiers)"));
}

}  // namespace
}  // namespace diorama::test
