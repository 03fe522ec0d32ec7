// Runs the fuzz targets without a fuzzer: on their seeds, and on the inputs that once broke the library.
#include <algorithm>
#include <diorama/value.hpp>

#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/mutator.hpp"
#include "fuzz/targets/targets.hpp"
#include "support/support.hpp"

namespace diorama::fuzz {
namespace {

/// Returns whether the input got past the reader.
bool replay(const Target& target, const std::string& input, const std::string& name) {
  try {
    return target.run(input);
  } catch (const Broken& broken) {
    ADD_FAILURE() << broken.what() << "\nin " << name;
    return true;
  }
}

class Replay : public testing::TestWithParam<std::size_t> {
 protected:
  const Target& target = targets()[GetParam()];
};

TEST_P(Replay, SeedsKeepThePromisesAndMostGetPastTheReader) {
  const Inputs seeds = target.seeds();
  std::size_t accepted = 0;
  for (const std::string& seed : seeds) accepted += replay(target, seed, seed) ? 1 : 0;
  EXPECT_GT(accepted, seeds.size() / 2);
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Replay, testing::Range(std::size_t{0}, targets().size()),
                         [](const auto& test) {
                           std::string name(targets()[test.param].name);
                           std::erase(name, '-');
                           return name;
                         });

TEST(Fuzz, FindingsStayMended) {
  const Files findings = filesBelow("tests/fuzz/findings");
  ASSERT_FALSE(findings.empty());
  for (const auto& [path, input] : findings) {
    const auto target = std::ranges::find(targets(), path.substr(0, path.find('/')), &Target::name);
    ASSERT_NE(target, targets().end()) << path << " is in the folder of no target";
    replay(*target, input, path);
  }
}

TEST(Fuzz, MostMutationsAreNewAndStillJson) {
  const Inputs words = targets().front().words();
  const JsonMutator mutator(words);
  const std::string& text = sampleProject().at("main.scene.json");
  int useful = 0;
  for (unsigned seed = 1; seed <= 200; ++seed) {
    const std::string mutated = mutator.mutate(text, text, seed * 7919);
    useful += mutated != text && Value::parse(mutated) ? 1 : 0;
  }
  EXPECT_GT(useful, 140);
}

}  // namespace
}  // namespace diorama::fuzz
