// The work across files, and the schema, on components that hold structs.
#include <diorama/refactor.hpp>
#include <diorama/starter.hpp>

#include "support/car.hpp"
#include "support/game_test.hpp"

namespace diorama::test {
namespace {

class RefactoringStructs : public GameTest {
 protected:
  RefactoringStructs() { registerCar(world.components()); }
};

TEST_F(RefactoringStructs, AnAppliedInnerFieldReplacesItsFormerNamesAlone) {
  folder.write("p.scene.json",
               R"({"nodes": {"a": {"components": {"Car": {"reserve": {"r": 1, "offset": [1, 2]}}}}}})");
  open(
      R"("i": {"prefab": "p.scene.json", "overrides": {"a": {"components": {"Car": {"spare": {"radius": 3}}}}}})",
      Mode::Edit);
  must(applyOverride(scene, "i/a", "components.Car.spare.radius"));
  EXPECT_EQ(world.definition(at("i/a"))["components"]["Car"].text(),
            R"({"reserve": {"offset": [1, 2]}, "spare": {"radius": 3}})");
  EXPECT_THAT(world.overridden(at("i/a")), testing::IsEmpty());
}

TEST_F(RefactoringStructs, UnpackingKeepsTheDefaultsOfAComponentThatWasAddedAgain) {
  folder.write("p.scene.json",
               R"({"nodes": {"a": {"components": {"Car": {"spare": {"r": 1, "tyre": {"wear": 2}}}}}}})");
  folder.write(
      "q.scene.json",
      R"({"nodes": {"p": {"prefab": "p.scene.json", "overrides": {"a": {"components": {"Car": null}}}}}})");
  open(
      R"("i": {"prefab": "q.scene.json", "overrides": {"p/a": {"components": {"Car": {"spare": {"offset": [1, 2]}}}}}})",
      Mode::Edit);
  const Car before = *world.get<Car>(at("i/p/a"));
  EXPECT_EQ(before.spare, (Wheel{.radius = 0.25F, .offset = {1, 2}}));
  must(unpackInstance(scene, "i"));
  EXPECT_THAT(problems(), testing::IsEmpty());
  EXPECT_EQ(*world.get<Car>(at("p/a")), before);
}

TEST_F(RefactoringStructs, TheSchemaDescribesInnerFieldsWithTheirOwnDefaults) {
  const Value schema = sceneSchema(world.components());
  const Value& fields =
      schema["definitions"]["node"]["properties"]["components"]["properties"]["Car"]["properties"];
  const auto plain = [](const Value& orExpression) { return orExpression["anyOf"].items().at(0); };
  EXPECT_EQ(plain(fields["size"]),
            json(R"({"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2})"));
  EXPECT_EQ(plain(fields["aim"])["not"], json(R"({"const": [0, 0, 0, 0]})"));
  const Value spare = plain(fields["spare"]);
  EXPECT_EQ(spare["additionalProperties"], Value(false));
  EXPECT_EQ(plain(spare["properties"]["r"]), json(R"({"type": "number", "minimum": 0})"));
  EXPECT_EQ(spare["properties"]["radius"]["default"], Value(0.25));
  const Value wheel = plain(plain(fields["wheels"])["items"])["properties"];
  EXPECT_EQ(wheel["radius"]["default"], Value(0.5));
  EXPECT_EQ(plain(plain(wheel["tyre"])["properties"]["tread"]), json(R"({"enum": ["road", "snow"]})"));
}

}  // namespace
}  // namespace diorama::test
