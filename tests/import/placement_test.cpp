#include <diorama/import.hpp>
#include <random>

#include "support/support.hpp"

namespace diorama::test {
namespace {

Value fieldsIn(const std::string& text) { return must(Value::parse(withDoubleQuotes(text))); }

Affine matrixOfFields(const Value& fields) {
  return toAffine(Transform{fields["position"].asVec3().value_or(Vec3(0)),
                            fromEuler(fields["eulerAngles"].asVec3().value_or(Vec3(0))),
                            fields["scale"].asVec3().value_or(Vec3(fields["scale"].asFloat(1)))});
}

TEST(Placement, LeavesOutDefaults) {
  const Placement placement = placementOf({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0});
  EXPECT_EQ(placement.node.text(), "{}");
  EXPECT_TRUE(placement.parent.isNull());
}

TEST(Placement, FindsRoundNumbersInAMatrixOfSixDigits) {
  const Placement placement =
      placementOf({1.41421, 0, 1.41421, 0.1F, 0, 2, 0, 1000.1F, -1.41421, 0, 1.41421, 0});
  EXPECT_EQ(placement.node,
            fieldsIn("{'position': [0.1, 1000.1, 0], 'eulerAngles': [0, 45, 0], 'scale': 2}"));
}

TEST(Placement, MirrorsTheAxisThatWasMirrored) {
  EXPECT_EQ(placementOf({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -3, 0}).node, fieldsIn("{'scale': [1, 1, -3]}"));
}

TEST(Placement, GivesEveryMatrixBack) {
  std::mt19937 random(3);
  std::uniform_int_distribution<int> small(-2, 2);
  std::uniform_real_distribution<double> any(-2, 2);
  int sheared = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    // Small whole numbers bring out zero scales, mirrors and turns of exactly 90°.
    std::array<double, 12> rows{};
    Affine expected;
    for (int index = 0; index < 12; ++index) {
      rows[index] = trial % 2 == 0 ? any(random) : std::trunc(small(random) / 2.0);
      expected.rows[index / 4][index % 4] = static_cast<float>(rows[index]);
    }
    const Placement placement = placementOf(rows);
    sheared += placement.parent.isNull() ? 0 : 1;
    ASSERT_TRUE(near(matrixOfFields(placement.parent) * matrixOfFields(placement.node), expected, 1e-4F))
        << trial;
  }
  EXPECT_GT(sheared, 1000);
  EXPECT_LT(sheared, 1900);
}

}  // namespace
}  // namespace diorama::test
