// What `diff` gives a reviewer: the scenes that a prefab reaches, and a picture.
#include <string>

#include "support/git_test.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;

class DiffForReview : public GitTest {
 protected:
  void writeScene(const std::string& name, const std::string& nodes) const {
    write(name, withDoubleQuotes("{'env': {'background': '#000'}, 'nodes': {" + nodes + "}}\n"));
  }
};

TEST_F(DiffForReview, APrefabsDiffListsTheScenesThatItReaches) {
  writeScene("parts/lamp.scene.json", "'bulb': {}");
  writeScene("parts/block.scene.json", "'lamp': {'prefab': 'lamp.scene.json'}");
  writeScene("town.scene.json", "'block': {'prefab': 'parts/block.scene.json'}");
  writeScene("park.scene.json", "'tree': {}");
  startProject();
  write("old.json", read("parts/lamp.scene.json"));
  EXPECT_EQ(mustDiorama({"diff", "old.json", "parts/lamp.scene.json"}), "");

  writeScene("parts/lamp.scene.json", "'bulb': {'scale': 2}");
  EXPECT_EQ(
      diorama({"diff", "old.json", "parts/lamp.scene.json"}).out,
      "changed   bulb scale: (none) -> 2\nreaches   parts/block.scene.json\nreaches   town.scene.json\n");
  EXPECT_EQ(diorama({"diff", "old.json", "parts/lamp.scene.json", "--json"}).jsonLines().size(), 1U);
  EXPECT_EQ(
      diorama({"diff", "old.json", "parts/lamp.scene.json", "--json", "--reaches"}).jsonLines().at(2).text(),
      R"({"reaches": "town.scene.json"})");
  EXPECT_THAT(mustGit({"diff"}), HasSubstr("# reaches   town.scene.json\ndiff --git"));
}

TEST_F(DiffForReview, ThePictureIsTheScenesOwnUntilSomethingDiffers) {
  const std::string shared =
      "'eye': {'camera': {}, 'position': [0, 0, 8]}, 'kept': {'mesh': {'kind': 'box'}}";
  writeScene("old.scene.json", shared);
  writeScene("new.scene.json", shared + ", 'crate': {'mesh': {'kind': 'box'}, 'position': [2, 0, 0]}");
  const auto drawn = [&](const std::string& older, const std::string& newer) {
    const Outcome outcome =
        diorama({"diff", older, newer, "--picture", "out.png", "--size", "96x64", "--camera", "eye"});
    EXPECT_EQ(outcome.status, older == newer ? 0 : 1) << outcome;
    EXPECT_EQ(outcome.err, "");
    return read("out.png");
  };
  mustDiorama({"render", "new.scene.json", "-o", "plain.png", "--size", "96x64"});
  EXPECT_TRUE(drawn("new.scene.json", "new.scene.json") == read("plain.png"));
  EXPECT_TRUE(drawn("old.scene.json", "new.scene.json") != read("plain.png")) << "the crate is tinted";
  EXPECT_TRUE(drawn("new.scene.json", "old.scene.json") != drawn("old.scene.json", "old.scene.json"))
      << "the crate is outlined";
}

TEST_F(DiffForReview, ThePictureReplacesNoSceneAndStaysOutOfTheOutput) {
  writeScene("a.scene.json", "");
  const std::string text = read("a.scene.json");
  EXPECT_EQ(diorama({"diff", "/dev/null", "a.scene.json", "--picture", "a.scene.json"}).status, 2);
  EXPECT_EQ(diorama({"diff", "/dev/null", "a.scene.json", "--picture", "-"}).status, 2);
  EXPECT_EQ(read("a.scene.json"), text);
  write("b.scene.json", text);
  EXPECT_EQ(diorama({"diff", "--picture", "b.scene.json", "/dev/null", "a.scene.json"}).status, 2);
  EXPECT_TRUE(read("b.scene.json") == text);
}

}  // namespace
}  // namespace diorama::test
