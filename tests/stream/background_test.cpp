// What happens on other threads, and whatever comes in between.
#include <diorama/threads.hpp>

#include "compose/background_load.hpp"
#include "stream_test.hpp"
#include "world/state.hpp"

namespace diorama::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// For what happens while other threads read.
class CellsInTheBackground : public StreamTest {
 protected:
  CellsInTheBackground() { setThreadBudget(2); }
  ~CellsInTheBackground() override { setThreadBudget(budget_); }

  /// With enough nodes to be composed on another thread.
  void writeLarge(const std::string& name) const {
    std::string nodes = "'last': {}";
    for (int i = 0; i < 300; ++i)
      nodes += fmt::format(
          ",'lamp{0}': {{'prefab': 'lamp.scene.json', 'position': [{0}, 0, 0], 'overrides': "
          "{{'bulb': {{'children': {{'moth{0}': {{'mesh': {{'kind': 'box'}}}}}}}}}}}}",
          i);
    write(name, nodes);
  }

 private:
  decltype(threadBudget()) budget_ = threadBudget();
};

TEST_F(CellsInTheBackground, AreReadOffTheGamesThreadWhileFramesGoOn) {
  writeLarge("a");
  open(row());
  files->setOpen(false);
  streaming.setViewer("view", DVec3(0));
  for (int frame = 0; frame < 3; ++frame) game.step();
  EXPECT_EQ(cellsThatAre(CellState::Loading), "a ");
  EXPECT_TRUE(game.busy());
  files->setOpen(true);
  stepUntilIdle();
  EXPECT_EQ(world.stats().nodes, 3 + 1 + 300 * 4);
  EXPECT_TRUE(near(world.worldMatrix(at("a/moth299")).position(), {299, 2, 0}));
  EXPECT_EQ(files->readsOnThisThread("a.scene.json") + files->readsOnThisThread("lamp.scene.json"), 0);
}

TEST_F(CellsInTheBackground, ComeNearestFirst) {
  open(cell("a", 0) + "," + cell("b", 10) + "," + cell("c", 20));
  ChangeCursor cursor;
  world.changes(cursor);
  streaming.setViewer("view", DVec3(45, 0, 0));
  streaming.settle();
  std::vector<std::string> order;
  for (const Change& change : world.changes(cursor).list) {
    if ((change.kinds & Change::kHierarchy) != 0) order.push_back(world.address(change.node));
  }
  EXPECT_THAT(order, ElementsAre("c", "b"));
}

TEST_F(CellsInTheBackground, AreCancelledWhenTheViewerJumpsAway) {
  open(row());
  files->setOpen(false);
  streaming.setViewer("view", DVec3(0));
  game.step();
  streaming.setViewer("view", DVec3(200, 0, 0));
  game.step();
  EXPECT_EQ(cellsThatAre(CellState::Loading), "c ");
  files->setOpen(true);
  stepUntilIdle();
  EXPECT_THAT(Chest::log, ElementsAre("attach c/chest 5"));
  EXPECT_EQ(game.files().size(), 3);
}

TEST_F(CellsInTheBackground, ShowAnEditThatIsMadeAtAnyStepOfTheirLoad) {
  writeLarge("a");
  open(row() + ", 'own': {'prefab': 'lamp.scene.json'}");
  streaming.setOptions({.budget = 0});
  for (int steps = 1; steps < 40; steps += 3) {
    streaming.setViewer("view", DVec3(0));
    for (int frame = 0; frame < steps; ++frame) game.step();
    must(scene.edit(Edit::set("bulb", "position", Vec3(0, steps, 0)).in("lamp.scene.json")));
    stepUntilIdle();
    EXPECT_TRUE(near(world.worldMatrix(at("a/moth7")).position(), {7, steps, 0}));
    leave();
  }
}

TEST_F(CellsInTheBackground, LetTheirSceneOrWorldCloseAtAnyStep) {
  writeLarge("a");
  const std::string path = write("main", row());
  for (int steps = 1; steps < 60; steps += 5) {
    World brief;
    brief.streaming().setOptions({.budget = 0});
    brief.streaming().setViewer("view", DVec3(0));
    const SceneId id = must(brief.load(path));
    for (int frame = 0; frame < steps; ++frame) brief.streaming().update();
    if (steps % 2 == 0) continue;
    brief.unload(id);
    brief.streaming().settle();
    EXPECT_THAT(brief.files(), IsEmpty());
  }
}

TEST_F(CellsInTheBackground, APreloadedSceneOpensWithoutReadingAFile) {
  writeLarge("a");
  const std::string path = write("level", "'a': {'prefab': 'a.scene.json'}, " + cell("b", 5000));
  open("");
  files->setOpen(false);
  const Preload preload = streaming.preload(path);
  game.step();
  EXPECT_FALSE(preload.done());
  EXPECT_EQ(preload.progress(), 0);
  files->setOpen(true);
  stepUntilIdle();
  EXPECT_TRUE(preload.done());
  EXPECT_EQ(preload.progress(), 1);

  game.workspace().close(scene);
  must(world.load(path));
  EXPECT_TRUE(world.find("a/moth0"));
  for (const char* name : {"level.scene.json", "a.scene.json", "lamp.scene.json"})
    EXPECT_EQ(files->readsOnThisThread(name), 0) << name;
  EXPECT_EQ(files->reads("b.scene.json"), 0);
}

TEST_F(CellsInTheBackground, ACancelledPreloadKeepsNothing) {
  open("");
  Preload preload = streaming.preload(folder.path("a.scene.json"));
  stepUntilIdle();
  preload.cancel();
  game.settle();
  write("a", "'changed': {}");
  EXPECT_TRUE(world.find("changed", must(world.load(folder.path("a.scene.json")))));
}

class NestedCells : public CellsInTheBackground {
 protected:
  /// A town, which is always in range, has a street, which has the cells `a` and `b`. All three are large.
  NestedCells() {
    writeLarge("a");
    writeLarge("b");
    write("street", "'kerb': {}, " + cell("a", 0) + "," + cell("b", 100));
    write("town", "'street': {'prefab': 'street.scene.json'}, 'hall': {'prefab': 'b.scene.json'}");
    streaming.setOptions({.budget = 0});
  }
  void openTown() {
    open("'town': {'prefab': 'town.scene.json', 'stream': {'distance': 500}}");
    goTo(-200);
  }
  const Template& townTemplate() const { return world.state().instanceOf(at("town").slot)->source(); }
};

TEST_F(NestedCells, HaveEachInstanceAroundThemComposedOnAnotherThread) {
  Library library(files, "", WorldOptions().memoryBudget);
  SourceFile* const town = must(library.open(folder.path("town.scene.json")));
  const std::array loads{Restructuring{.address = "street/a", .loads = true}};
  const auto configure = [&] {
    std::shared_ptr<Configuration> configuration = library.configuration(*town, {}, loads);
    library.measure(nullptr, *configuration);
    return configuration;
  };
  std::vector<std::string> composed;
  BackgroundLoad load(library, configure, [&, own = std::this_thread::get_id()](const Template& made) {
    if (std::this_thread::get_id() != own)
      composed.push_back(std::filesystem::path(made.file->path).filename());
  });
  while (!load.advance(Deadline{})) std::this_thread::yield();
  std::erase(composed, "b.scene.json");
  EXPECT_THAT(composed, ElementsAre("a.scene.json", "street.scene.json", "town.scene.json"));
}

TEST_F(NestedCells, ComeAndGoWithATemplateThatWasMadeInAnEarlierFrame) {
  openTown();
  const NodeId kerb = at("town/street/kerb");
  for (const double x : {0., 100., 0., -200.}) {
    streaming.setViewer("view", DVec3(x, 0, 0));
    do {
      const std::uint64_t before = townTemplate().serial;
      const std::uint64_t frameStart = newTemplateSerial();
      game.step();
      ASSERT_TRUE(townTemplate().serial == before || townTemplate().serial < frameStart) << x;
    } while (game.busy());
    EXPECT_EQ(cellsThatAre(), x < 0 ? "town " : x == 0 ? "town town/street/a " : "town town/street/b ");
  }
  EXPECT_EQ(world.address(kerb), "town/street/kerb");
}

TEST_F(NestedCells, BearAnEditOrTheLossOfTheCellAroundThemAtAnyStep) {
  openTown();
  for (int steps = 1; steps < 60; steps += 7) {
    streaming.setViewer("view", DVec3(0));
    for (int frame = 0; frame < steps; ++frame) {
      game.step();
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    if (steps % 2 == 0) {
      must(scene.edit(Edit::set("kerb", "position", Vec3(0, steps, 0)).in("street.scene.json")));
      stepUntilIdle();
      EXPECT_TRUE(near(world.worldMatrix(at("town/street/kerb")).position(), {0, steps, 0}));
      EXPECT_TRUE(near(world.worldMatrix(at("town/street/a/moth7")).position(), {7, 2, 0}));
    }
    streaming.setViewer("view", DVec3(-1000, 0, 0));
    stepUntilIdle();
    EXPECT_EQ(world.stats().nodes, 1);
    goTo(-200);
  }
}

TEST_F(NestedCells, LeaveNoIdsBehindHoweverOftenTheyReturn) {
  openTown();
  const auto idsKept = [&] {
    std::size_t ids = townTemplate().indexOfId.capacity();
    for (const SourceFile* file : world.state().library.documents()) {
      for (const SourceFile::PartIds::OfNode& node : file->ids.nodes) {
        for (const auto& inner : node.inner) ids += inner.second.capacity();
      }
    }
    return ids;
  };
  std::set<NodeId> moths;
  std::vector<std::size_t> kept;
  for (int visit = 0; visit < 16; ++visit) {
    goTo(0);
    EXPECT_TRUE(moths.insert(at("town/street/a/moth7")).second);
    EXPECT_EQ(std::ranges::count_if(moths, [&](NodeId moth) { return world.alive(moth); }), 1);
    kept.push_back(idsKept());
    goTo(-200);
  }
  // Each visit takes 1,200 ids in each of two files. A page of 256 more or fewer is chance.
  EXPECT_LT(kept[15], kept[9] + 1200);
}

TEST_F(NestedCells, KeepTheirFilesWhenOneOfThemIsAlsoAnOpenScene) {
  openTown();
  const SceneId street = must(world.load(folder.path("street.scene.json")));
  must(streaming.pin(world.find("a", street)));
  game.settle();
  ASSERT_TRUE(world.find("a/moth7", street));
  EXPECT_EQ(world.address(at("town/hall/moth7")), "town/hall/moth7");
  goTo(0);
  EXPECT_TRUE(world.find("town/street/a/moth7"));
  EXPECT_THAT(problems(), IsEmpty());
}

}  // namespace
}  // namespace diorama::test
