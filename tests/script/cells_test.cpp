// Streaming, as scripts steer it.
#include <diorama/stream.hpp>

#include "lua_test.hpp"

namespace diorama::test {
namespace {

class LuaCells : public LuaTest {
 protected:
  LuaCells() {
    world.streaming().setOptions({.followsView = false, .waits = true});
    folder.write("bell.lua",
                 "return { fields = { rung = false }, attach = function(self) self.rung = true end }");
    folder.write("cell.scene.json", R"({"scripts": {"Bell": "bell.lua"},
                                        "nodes": {"bell": {"components": {"Bell": {}}}}})");
  }

  /// Runs `body` in `attach`, where `far` is a cell and `note` appends to `out`, and then a few frames.
  void runScript(const std::string& body) {
    folder.write("test.lua",
                 "return { fields = { out = '' }, attach = function(self) local far = game.find('far')\n"
                 "local function note(what) self.out = self.out .. tostring(what) .. ' ' end\n" +
                     body + "\nend }");
    open(R"("a": {"components": {"Test": {}}},
            "far": {"prefab": "cell.scene.json", "position": [100, 0, 0], "stream": {"distance": 10}},
            "lost": {"prefab": "lost.scene.json", "position": [-100, 0, 0], "stream": {"distance": 10}})",
         Mode::Play, R"("diorama": 2, "scripts": {"Test": "test.lua"}, )");
    frames(30);
  }
  std::string noted() const { return field("a", "out").asString(); }
};

TEST_F(LuaCells, APinKeepsACellLoaded) {
  runScript(R"(note(game.cellState(far)) note(game.cellState(self.node))
               game.pin(far) game.wait(0.1) note(game.cellState(far)) note(far:find('bell').name)
               game.pin(far, false) game.wait(0.1) note(game.cellState(far)))");
  EXPECT_EQ(out(), R"("unloaded nil loaded bell unloaded ")");
}

TEST_F(LuaCells, LoadingWaitsAndTheCellsScriptsRun) {
  runScript(R"(game.pin(far) note(game.loadCell(far)) note(game.find('far/bell').name)
               game.wait(0.1) note(game.find('far/bell'):component('Bell').rung))");
  EXPECT_EQ(out(), R"("true bell true ")");
}

TEST_F(LuaCells, ABrokenCellGivesItsCauseAndIsReportedOnce) {
  runScript(R"(local lost = game.find('lost')
               local loaded, cause = game.loadCell(lost) note(loaded) note(game.cellState(lost)) note(cause))");
  EXPECT_THAT(noted(),
              testing::AllOf(testing::StartsWith("false failed "), testing::HasSubstr("lost.scene.json")));
  EXPECT_THAT(problems(), isOneProblemWith("lost.scene.json"));
}

TEST_F(LuaCells, AViewerIsAPointOrANode) {
  runScript(R"(local function look() game.wait(0.05) note(game.cellState(far)) end
               game.setViewer('scout', { 95, 0, 0 }) look()
               game.setViewer('scout', self.node) look()
               self.node.position = { 105, 0, 0 } look()
               game.setViewer('scout', nil) look())");
  EXPECT_EQ(out(), R"("loaded unloaded loaded unloaded ")");
}

TEST_F(LuaCells, MistakesAreErrors) {
  runScript(R"(for _, call in ipairs({ game.pin, game.loadCell, game.preload }) do
                 note(select(2, pcall(call, self.node)))
               end
               note(pcall(game.setViewer, 'scout', 'here')))");
  for (const char* part : {R"(game.pin: main.scene.json:1: "a" is no cell)", "game.loadCell: main",
                           "game.preload takes a scene's path", " false "})
    EXPECT_THAT(noted(), testing::HasSubstr(part));
}

TEST_F(LuaCells, ALevelOpensOnceItIsPreloaded) {
  folder.write("caves.scene.json", R"({"nodes": {"cave": {"prefab": "cell.scene.json"}}})");
  runScript(R"(game.preload('lost.scene.json'):cancel()
               local caves = game.preload('caves.scene.json')
               assert(not caves.done and caves.progress < 1)
               while not caves.done do game.wait(0.01) end
               assert(caves.progress == 1)
               game.open('caves.scene.json'))");
  EXPECT_THAT(problems(), testing::IsEmpty());
  EXPECT_TRUE(world.find("cave/bell"));
}

TEST(LuaWithoutStreaming, EveryCellIsLoaded) {
  const TempFolder folder;
  Game game({.world = {.streams = false}});
  enableLua(game);
  folder.write("cell.scene.json", R"({"nodes": {}})");
  folder.write("test.lua", R"(return { fields = { out = '' }, attach = function(self)
    game.pin(self.node) assert(game.loadCell(self.node) and game.cellState(game.find('plain')) == nil)
    self.out = game.cellState(self.node) end })");
  must(game.open(folder.write("main.scene.json", R"({"diorama": 2, "scripts": {"Test": "test.lua"}, "nodes": {
    "plain": {"prefab": "cell.scene.json"},
    "a": {"prefab": "cell.scene.json", "stream": {}, "components": {"Test": {}}}}})")));
  EXPECT_EQ(game.world().get(game.world().find("a"), "components.Test.out"), Value("loaded"));
}

}  // namespace
}  // namespace diorama::test
