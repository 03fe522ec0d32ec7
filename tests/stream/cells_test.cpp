// Which cells are loaded, and when.
#include "stream_test.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Cells = StreamTest;

TEST_F(Cells, StayUnreadAndEmptyUntilAViewerIsNear) {
  open(row());
  EXPECT_EQ(world.stats().nodes, 3);
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_EQ(game.files().size(), 1);
  EXPECT_EQ(files->reads("a.scene.json") + files->reads("lamp.scene.json"), 0);

  goTo(-40.5);
  EXPECT_EQ(cellsThatAre(), "");
  goTo(-40);
  EXPECT_EQ(cellsThatAre(), "a ");
  EXPECT_EQ(world.stats().nodes, 8);
  EXPECT_TRUE(near(world.worldMatrix(at("a/lamp/bulb")).position(), {0, 2, 0}));
  EXPECT_EQ(files->reads("b.scene.json"), 0);
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Cells, GoOnlyBeyondTheMargin) {
  open(row());
  goTo(0);
  const NodeId chest = at("a/chest");
  goTo(-42.9);
  EXPECT_TRUE(world.alive(chest));
  goTo(-43.1);
  EXPECT_EQ(cellsThatAre(), "");
  goTo(0);
  EXPECT_FALSE(world.alive(chest));
  EXPECT_THAT(Chest::log, ElementsAre("attach a/chest 5", "detach a/chest 5", "attach a/chest 5"));
}

TEST_F(Cells, GiveBackTheirFilesMeshesAndImages) {
  std::filesystem::copy("tests/compat/v1", folder.path("v1"), std::filesystem::copy_options::recursive);
  std::string model;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder.path("v1"))) {
    if (file.path().extension() == ".gltf" || file.path().extension() == ".glb") model = file.path();
  }
  write("a", "'thing': {'model': '" + model + "'}, 'lamp': {'prefab': 'lamp.scene.json'}");
  open(row());
  goTo(0);
  std::weak_ptr<const Mesh> mesh;
  world.forEach([&](NodeId node) { mesh = world.mesh(node) ? world.mesh(node)->mesh : mesh.lock(); },
                at("a/thing"));
  ASSERT_FALSE(mesh.expired());
  goTo(100);
  EXPECT_TRUE(mesh.expired());
  EXPECT_EQ(game.files().size(), 3);
  leave();
  EXPECT_EQ(game.files().size(), 1);
  goTo(0);
  EXPECT_EQ(files->reads("a.scene.json"), 2);
  EXPECT_EQ(files->reads("lamp.scene.json"), 2);
}

TEST_F(Cells, FollowTheCameraOtherViewersAndPins) {
  scene =
      must(game.open(write("main", row() + ", 'eye': {'camera': {}}, 'scout': {'position': [200, 0, 0]}")));
  EXPECT_EQ(cellsThatAre(), "a ");
  world.setPosition(at("eye"), {100, 0, 0});
  streaming.setViewer("scout", at("scout"));
  game.settle();
  EXPECT_EQ(cellsThatAre(), "b c ");
  must(streaming.pin(at("a")));
  world.remove(at("scout"));
  game.settle();
  EXPECT_EQ(cellsThatAre(), "a b ");
  must(streaming.pin(at("a"), false));
  streaming.setOptions({.followsView = false});
  game.settle();
  EXPECT_EQ(cellsThatAre(), "");
  EXPECT_EQ(codeOf(streaming.pin(at("eye"))), "bad-value");
}

TEST_F(Cells, WithoutADistanceWaitForCode) {
  open("'a': {'prefab': 'a.scene.json', 'stream': {}}");
  goTo(0);
  EXPECT_EQ(cellsThatAre(), "");
  EXPECT_FALSE(streaming.awaits(DVec3(-1), DVec3(1)));
  must(streaming.load(at("a")));
  EXPECT_TRUE(world.find("a/chest"));
  game.settle();
  EXPECT_FALSE(world.find("a/chest"));
  EXPECT_EQ(world.address(must(streaming.reach("a/lamp/bulb"))), "a/lamp/bulb");
}

TEST_F(Cells, HaveBoundsThatMoveWithThem) {
  open("'far': {'position': [5000000, 0, 0], 'scale': 2, 'children': {" + cell("a", 0.25) + "}}");
  EXPECT_EQ(streaming.cell(at("a"))->min, DVec3(4999980.5, -2, -20));
  EXPECT_TRUE(streaming.awaits({4999980, 0, 0}, {4999980.6, 1, 1}));
  EXPECT_FALSE(streaming.awaits({4999980, 0, 0}, {4999980.4, 1, 1}));
  world.setPosition(at("far"), {-1000, 0, 0});
  game.settle();
  EXPECT_EQ(cellsThatAre(), "a ");
  EXPECT_FALSE(streaming.awaits(DVec3(-1000, 0, 0), DVec3(-999, 1, 1)));
}

TEST_F(Cells, KeepTheirBoxWhenTheirRootMovesThem) {
  write("a", "'box': {'mesh': {'kind': 'box'}}", "'root': {'position': [500, 0, 0]}, ");
  open("'a': {'prefab': 'a.scene.json', 'stream': {'distance': 5}}");
  goTo(0);
  EXPECT_EQ(cellsThatAre(), "a ");
  EXPECT_EQ(streaming.cell(at("a"))->min, DVec3(0));
  EXPECT_EQ(must(streaming.measure(at("a"))), (Bounds{{499.5, -0.5, -0.5}, {500.5, 0.5, 0.5}}));
}

TEST_F(Cells, AreMeasuredWithTheirCollidersAndKeepTheBoundsOfAFactory) {
  write("a",
        "'slab': {'position': [5, 0, 0], 'components': {'Collider': {'size': [100, 2, 40], 'offset': [0, -1, "
        "0]}}}");
  write("b", "'forest': {'make': {'fn': 'trees'}}");
  open(row());
  EXPECT_EQ(must(streaming.measure(at("a"))), (Bounds{{-45, -2, -20}, {55, 0, 20}}));
  EXPECT_EQ(must(streaming.measure(at("b"))), (Bounds{{-10, -1, -10}, {10, 3, 10}}));
}

TEST_F(Cells, NestAndLoadForEachInstanceAlone) {
  write("house", "'wall': {}, " + cell("a", 0));
  write("street",
        "'one': {'prefab': 'house.scene.json'}, 'two': {'prefab': 'house.scene.json', 'position': [90, 0, 0],"
        "'overrides': {'a/chest': {'position': [7, 0, 0]}}}");
  open(
      "'street': {'prefab': 'street.scene.json', 'overrides': {'two/a/lamp/bulb': {'visible': false}},"
      "'stream': {'distance': 200}}");
  EXPECT_EQ(streaming.cells().size(), 1);
  goTo(0);
  EXPECT_EQ(cellsThatAre(), "street street/one/a ");
  EXPECT_THAT(problems(), IsEmpty());
  const NodeId wall = at("street/one/wall");
  goTo(90);
  EXPECT_EQ(cellsThatAre(), "street street/two/a ");
  EXPECT_TRUE(world.alive(wall));
  EXPECT_TRUE(near(world.worldMatrix(at("street/two/a/chest")).position(), {97, 0, 0}));
  EXPECT_FALSE(world.visible(at("street/two/a/lamp/bulb")));

  must(streaming.pin(at("street/one/a")));
  leave();
  EXPECT_EQ(cellsThatAre(), "street street/one/a ");
  must(streaming.pin(at("street/one/a"), false));
  game.settle();
  EXPECT_EQ(world.stats().nodes, 1);
  EXPECT_EQ(game.files().size(), 1);
}

TEST_F(Cells, TakeArgumentsAndVariants) {
  write(
      "a", "'box': {'position': [{'$param': 'x'}, 0, 0]}",
      "'params': {'x': 1}, 'variants': {'roof': {'none': {}, 'flat': {'box': {'children': {'top': {}}}}}}, ");
  open(cell("a", 0, "'args': {'x': 4, 'roof': 'flat'},"));
  goTo(0);
  EXPECT_TRUE(near(world.worldMatrix(at("a/top")).position(), {4, 0, 0}));
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Cells, AreOrdinaryInAWorldThatDoesNotStream) {
  World whole({.streams = false});
  must(whole.load(write("main", row())));
  EXPECT_EQ(whole.stats().nodes, 18);
  EXPECT_THAT(whole.streaming().cells(), IsEmpty());
}

TEST_F(Cells, ThatAreBrokenAreReportedOnceAndTriedAgainWhenTheyChange) {
  folder.write("a.scene.json", "{\n\"nodes\": {,}}");
  std::filesystem::remove(folder.path("b.scene.json"));
  std::vector<std::string> heard;
  const Subscription listening =
      game.onDiagnostic([&](const Diagnostic& each) { heard.push_back(each.code); });
  open(row());
  for (const double x : {0, 100, 0, 100}) goTo(x);
  EXPECT_THAT(heard, ElementsAre("syntax", "missing-file"));
  EXPECT_EQ(cellsThatAre(CellState::Failed), "a b ");
  EXPECT_THAT(problems(), ElementsAre(HasSubstr("a.scene.json:2:"), HasSubstr("main.scene.json:1:")));
  EXPECT_EQ(files->reads("a.scene.json"), 1);
  EXPECT_EQ(codeOf(streaming.load(at("b"))), "missing-file");
  EXPECT_FALSE(streaming.awaits(DVec3(0), DVec3(1)));

  write("a", "'mended': {}");
  write("b", "'found': {}");
  game.refresh();
  game.settle();
  EXPECT_TRUE(world.find("b/found"));
  EXPECT_EQ(cellsThatAre(CellState::Unloaded), "a c ");
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(Cells, ThatAreTooLargeOrSpawnedAndMissingAreReadOnce) {
  World tight({.files = files, .memoryBudget = 100});
  tight.streaming().setViewer("view", DVec3(0));
  must(tight.load(write("main", cell("a", 0))));
  must(tight.spawn(json("{'prefab': 'none.scene.json', 'stream': {'distance': 5}}")));
  tight.streaming().settle();
  const int reads = files->reads("none.scene.json");
  tight.streaming().settle();
  EXPECT_EQ(files->reads("a.scene.json"), 1);
  EXPECT_EQ(files->reads("none.scene.json"), reads);
  EXPECT_THAT(tight.diagnostics(),
              testing::UnorderedElementsAre(testing::Field(&Diagnostic::code, "limit"),
                                            testing::Field(&Diagnostic::code, "missing-file")));
}

TEST_F(Cells, CannotHoldThemselves) {
  write("a", cell("a", 0));
  open(cell("a", 0));
  goTo(0);
  EXPECT_EQ(cellsThatAre(CellState::Failed), "a/a ");
  EXPECT_THAT(problems(), ElementsAre(HasSubstr("cannot contain itself")));
}

TEST_F(Cells, RefuseAWrongStreamWithItsCause) {
  const auto problemOf = [&](const std::string& stream, const std::string& members = "") {
    World other;
    const auto loaded =
        other.load(write("main", "'a': {'prefab': 'a.scene.json', 'stream': " + stream + "}", members));
    return loaded ? "" : loaded.error().first().message;
  };
  EXPECT_THAT(problemOf("true"), HasSubstr(R"(an object with "distance")"));
  EXPECT_THAT(problemOf("{'distance': -1}"), HasSubstr("0 or more"));
  EXPECT_THAT(problemOf("{'distance': {'$expr': '1'}}"), HasSubstr("0 or more"));
  EXPECT_THAT(problemOf("{'bounds': {'min': [0, 0, 0]}}"), HasSubstr("both"));
  EXPECT_THAT(problemOf("{'bounds': {'min': [0, 1, 0], 'max': [1, 0, 1]}}"), HasSubstr("less than"));
  EXPECT_THAT(problemOf("{}", "'root': {'prefab': 'b.scene.json', 'stream': {}}, "),
              HasSubstr("a root cannot"));
  streaming.setViewer("view", DVec3(0));
  scene = must(game.open(write("main", "'x': {'stream': {}}", "'root': {'prefab': 'b.scene.json'}, ")));
  EXPECT_THAT(problems(), ElementsAre(HasSubstr(R"("stream" has no effect here)")));
  EXPECT_EQ(codeOf(scene.edit(Edit::set("__root", "stream", Value::Object{}))), "bad-value");
}

}  // namespace
}  // namespace diorama::test
