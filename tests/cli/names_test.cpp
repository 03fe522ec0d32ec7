/// `rename` of parameters and choices, and `expose`.
#include "edit/edit_fixture.hpp"
#include "support/program.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

class NamingCommands : public ProgramTest {
 protected:
  NamingCommands() {
    folder.write("diorama.project.json", "{}\n");
    folder.write("house.scene.json", R"({"diorama": 2, "params": {"paint": "#c33", "door": 1},
      "variants": {"roof": {"gable": {}, "flat": {}}}, "nodes": {"door": {"scale": 2}}})");
    folder.write("town.scene.json", R"({"diorama": 2, "nodes": {"h": {"prefab": "house.scene.json",
      "args": {"paint": "#36c", "door": 3, "roof": "flat"}}}})");
  }

  void rename(const std::string& key, const std::string& to) const {
    succeed({"rename", "house.scene.json", key, to});
  }
  std::string arguments() const { return json(folder.read("town.scene.json"))["nodes"]["h"]["args"].text(); }
};

TEST_F(NamingCommands, RenameTakesParametersSetsAndChoices) {
  rename("params.door", "gate");
  rename("paint", "colour");
  rename("variants.roof.flat", "terrace");
  rename("variants.roof", "top");
  EXPECT_EQ(arguments(), json(R"({"colour": "#36c", "gate": 3, "top": "terrace"})").text());
  succeed({"check", ".", "--fix", "--prune", "--strict"});
  EXPECT_THAT(folder.read("house.scene.json"), testing::Not(HasSubstr("was")));
}

TEST_F(NamingCommands, ABareNameIsANodeIfOneHasThatKey) {
  const std::string before = arguments();
  rename("door", "gate");
  EXPECT_EQ(arguments(), before);
  EXPECT_EQ(json(folder.read("house.scene.json"))["nodes"]["gate"]["scale"], Value(2));
  EXPECT_THAT(run({"rename", "house.scene.json", "params.pant", "x"}).err,
              HasSubstr(R"(did you mean "paint")"));
}

TEST_F(NamingCommands, ExposeShowsItsChangeInADryRunAndThenMakesIt) {
  const std::string before = folder.read("house.scene.json");
  EXPECT_THAT(succeed({"expose", "house.scene.json", "door", "scale", "size", "--dry-run"}).out,
              HasSubstr("$param"));
  EXPECT_EQ(folder.read("house.scene.json"), before);
  succeed({"expose", "house.scene.json", "door", "scale", "size"});
  const Value house = json(folder.read("house.scene.json"));
  EXPECT_EQ(house["params"]["size"], Value(2));
  EXPECT_EQ(house["nodes"]["door"]["scale"], json(R"({"$param": "size"})"));
}

}  // namespace
}  // namespace diorama::test
