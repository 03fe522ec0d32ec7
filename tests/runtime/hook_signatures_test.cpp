#include "support/game_test.hpp"

namespace diorama::test {
namespace {

struct Overloaded {
  double played = 0;
  int attached = 0;

  void update(const Context& /*at*/, double dt) { update(dt); }
  void update(double dt) { played += dt; }
  template <class At>
  void attach(const At& /*at*/) {
    ++attached;
  }
};

/// Its `attach` and `detach` are helpers that happen to have the names of hooks.
class WithHelpers {
 public:
  void update(const Context& /*at*/, double /*dt*/) { attach(); }
  void detach(int count) { frames -= count; }
  void detach(const char* /*why*/) { frames = 0; }

  int frames = 0;

 private:
  void attach() { ++frames; }
};

using HookSignatures = GameTest;

TEST_F(HookSignatures, OverloadsAndTemplatesRunAndHelpersAreLeftAlone) {
  game.addAspect<Overloaded>("Overloaded");
  game.addAspect<WithHelpers>("WithHelpers");
  open(R"("a": {"components": {"Overloaded": {}, "WithHelpers": {}}})");
  game.step(0.25);
  EXPECT_EQ(world.get<Overloaded>(at("a"))->played, 0.25);
  EXPECT_EQ(world.get<Overloaded>(at("a"))->attached, 1);
  EXPECT_EQ(world.get<WithHelpers>(at("a"))->frames, 1);
  EXPECT_FALSE(game.hooks("WithHelpers")->attach || game.hooks("WithHelpers")->detach);
}

}  // namespace
}  // namespace diorama::test
