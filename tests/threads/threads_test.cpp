// Everything that the library does on other threads, and all that it allows on them. `./dev test tsan` runs
// this under ThreadSanitizer.
#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <diorama/game.hpp>
#include <diorama/merge.hpp>
#include <diorama/pack.hpp>
#include <diorama/script.hpp>
#include <future>
#include <thread>

#include "assets/content_pool.hpp"
#include "core/jobs.hpp"
#include "render/scene/levels.hpp"
#include "support/gltf_sample.hpp"
#include "support/rig.hpp"

namespace diorama::test {
namespace {

using testing::Each;

/// Runs `work` with exactly so many threads for its parallel parts, however many cores there are.
template <class Work>
auto withThreads(int count, Work work) {
  const tbb::global_control most(tbb::global_control::max_allowed_parallelism, count);
  return tbb::task_arena(count).execute(work);
}

/// What `work` gives on each of three threads that run it at once.
template <class Work>
auto sideBySide(Work work) {
  std::array futures{std::async(std::launch::async, work), std::async(std::launch::async, work),
                     std::async(std::launch::async, work)};
  return std::vector{futures[0].get(), futures[1].get(), futures[2].get()};
}

/// Past every threshold at which a load, an update or a tree of boxes takes more threads.
constexpr int kManyNodes = 36'000;

/// `count` boxes and lamps under "root", a metre apart in rows of 200, and some models, clips and scripts.
std::string crowdText(int count) {
  std::string text = R"({"scripts": {"Walk": "walk.lua"}, "nodes": {)";
  for (int i = 0; i < 24; ++i) {
    text += fmt::format(R"(
  "model{0}": {{"model": "m{1}.gltf", "position": [{0}, -5, 0], "components": {{"Walk": {{}}}}}},
  "rig{0}": {{"model": "rig.gltf", "position": [{0}, -9, 0], "components": {{"Animator": {{"speed": {0}}}}}}},)",
                        i, i % 6);
  }
  text += "\n  \"root\": {\"components\": {\"Spin\": {}}, \"children\": {";
  for (int i = 0; i < count; ++i) {
    text += fmt::format("\n    \"n{}\": {{{}, \"position\": [{}, {}, 0], \"eulerAngles\": [0, 0, {}]}},", i,
                        i % 5 == 0   ? R"("prefab": "lamp.json", "overrides": {"bulb": {"scale": 0.5}})"
                        : i % 5 == 1 ? R"("prefab": "lamp.json")"
                                     : R"("mesh": {"kind": "box"}, "material": {"color": "#48c"})",
                        i % 200, i / 200, i % 90);
  }
  return text + "\n  }}\n}}\n";
}

std::shared_ptr<MemoryFiles> crowdFiles(int count) {
  GltfSample model;
  model.set("images", R"([{"uri": "a.png"}, {"uri": "b.png"}])")
      .set("textures", R"([{"source": 0}, {"source": 1}])");
  model.set("materials", R"([{"emissiveTexture": {"index": 0}, "occlusionTexture": {"index": 1}}])");
  model.setPrimitive("material", "0");
  for (int i = 0; i < 6; ++i) model.write(fmt::format("m{}.gltf", i));
  MemoryFiles& files = *model.files;
  files.write("a.png", onePixelPng(1));
  files.write("b.png", onePixelPng(2));
  writeRig(files);
  files.write("lamp.json", R"({"nodes": {"pole": {"mesh": {"kind": "cylinder", "radius": 0.2},
    "children": {"bulb": {"mesh": {"kind": "sphere"}, "position": [0, 0, 1]}}}}})");
  files.write("walk.lua",
              "return { update = function(self) local p = self.node.position; p[3] = p[3] + math.random(); "
              "self.node.position = p end }");
  files.write("crowd.json", crowdText(count));
  return model.files;
}

std::vector<std::string> picksIn(const World& world) {
  std::vector<std::string> hits;
  for (int i = 0; i < 200; ++i) {
    const auto hit =
        world.pick({{static_cast<float>(i % 20), static_cast<float>(i % 23 - 10), 50}, {0, 0, -1}});
    if (hit)
      hits.push_back(
          fmt::format("{} {} {}", hit->node.slot, hit->distance, world.worldMatrix(hit->node).position().x));
  }
  return hits;
}

/// What a world came to, to the last bit.
struct Played {
  std::size_t nodes = 0;
  ContentHash places;
  std::vector<std::string> picks;
  std::string problems;

  bool operator==(const Played&) const = default;
};

Played play(const std::shared_ptr<FileSource>& files, const std::string& path) {
  Game game({.world = {files}});
  enableLua(game);
  must(game.open(path));
  for (int frame = 0; frame < 2; ++frame) game.step();
  const World& world = game.world();
  std::string places;
  world.forEach(
      [&](NodeId node) { places += world.address(node) + rawBytes(std::vector{world.worldMatrix(node)}); });
  return {world.stats().nodes, hashOf(places), picksIn(world), Error{game.diagnostics()}.text()};
}

TEST(Threads, OneAndManyGiveTheSameWorldFramesAndPicks) {
  const auto files = crowdFiles(kManyNodes);
  const Played one = withThreads(1, [&] { return play(files, "crowd.json"); });
  // Two of five nodes are lamps, with two parts; a model has one part and a rig five.
  EXPECT_EQ(one.nodes, 1 + kManyNodes + kManyNodes / 5 * 4 + 24 * (2 + 6));
  EXPECT_EQ(one.problems, "");
  EXPECT_GT(one.picks.size(), 50);
  EXPECT_EQ(withThreads(4, [&] { return play(files, "crowd.json"); }), one);
}

TEST(Threads, GamesOfTheirOwnRunSideBySide) {
  const auto files = crowdFiles(100);
  files->write("crowd.pack", must(makePack("crowd.json", {.source = {files}})).bytes);
  for (const char* path : {"crowd.json", "crowd.pack"}) {
    const std::vector<Played> results = sideBySide([&] { return play(files, path); });
    EXPECT_THAT(results, Each(play(files, "crowd.json"))) << path;
  }
}

TEST(Threads, ManyPickAtOnceWhileTheTreesAreStillUnbuilt) {
  World world({crowdFiles(5000)});
  must(world.load("crowd.json"));
  for (const float shift : {0.F, 0.25F}) {
    world.setPosition(world.find(shift == 0 ? "root" : "n7"), {shift, 0, 0});
    world.update();
    const auto results = sideBySide([&] { return picksIn(world); });
    EXPECT_GT(results[0].size(), 50);
    EXPECT_THAT(results, Each(picksIn(world)));
  }
}

TEST(Threads, FactoriesAndForeignWorldsAnswerWhileFramesRun) {
  const auto files = std::make_shared<MemoryFiles>();
  files->write("s.json", R"({"nodes": {"tower": {"make": {"fn": "slow", "args": {"floors": 0}}}}})");
  Game game({.world = {files}, .mode = Mode::Edit});
  std::function<void()> notify;
  const auto subscribe = [&](std::function<void()> given) {
    notify = std::move(given);
    return Subscription([] {});
  };
  must(game.foreignWorlds().add(
      {"sky", "weather", "gauge", WorldObserver{subscribe, [] { return Value(1); }}}));
  const Observation sky = must(game.foreignWorlds().observe("sky"));
  int heard = 0;
  const Subscription counting = sky.subscribe([&] { ++heard; });
  std::vector<std::jthread> workers;
  game.addAsyncFactory("slow", [&](const ReadContext&, const Value& args, const FactoryReply& reply) {
    workers.emplace_back([&, reply, floors = static_cast<std::size_t>(args["floors"].asNumber())] {
      notify();
      reply.finish(Value::Array(floors, Value::Object{}));
    });
  });
  const Scene scene = must(game.open("s.json"));
  for (int floors = 1; floors <= 20; ++floors) {
    must(scene.edit(Edit::set("tower", "make.args.floors", floors)));
    game.step();
    EXPECT_EQ(*sky.snapshot().value, Value(1));
  }
  game.settle();
  const std::size_t calls = workers.size();
  workers.clear();
  EXPECT_EQ(game.world().children(game.world().find("tower")).size(), 20);
  EXPECT_EQ(heard, calls);
}

TEST(Threads, AMergeReadsItsThreeVersionsAtOnce) {
  const auto renamed = [](std::string text, const std::string& from, const char* to) {
    return text.replace(text.find(from), from.size(), to);
  };
  const std::string base = crowdText(2000);
  const std::string ours = renamed(base, "[3, 0, 0]", "[3, 0, 7]");
  const std::string theirs = renamed(base, "[4, 9, 0]", "[4, 9, 7]");
  EXPECT_TRUE(must(mergeScenes({base, "base"}, {ours, "ours"}, {theirs, "theirs"})).bytes ==
              renamed(ours, "[4, 9, 0]", "[4, 9, 7]"));
}

TEST(Threads, LevelsOfDetailAreMadeInTheBackgroundAndCanBeAbandoned) {
  Assets assets(std::make_shared<MemoryFiles>());
  std::vector<render::LevelJob> jobs;
  for (int segments = 12; segments < 20; ++segments)
    jobs.push_back({0, assets.shape(MeshKind::Sphere, segments)->primitives[0].geometry});
  render::LevelWorker().start(jobs);
  render::LevelWorker worker;
  worker.start(jobs);
  const std::vector<render::LevelJob> done = worker.take();
  ASSERT_EQ(done.size(), jobs.size());
  for (const render::LevelJob& job : done)
    EXPECT_EQ(job.levels.indices, render::simplify(*job.geometry, false).indices);
}

#ifdef DIORAMA_THREAD_SANITIZER
TEST(ThreadSanitizerDeathTest, StillSeesARaceBetweenTwoJobs) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto race = [] {
    std::atomic<int> begun = 0;
    int unguarded = 0;
    parallelFor(2, [&](std::size_t /*job*/) {
      // Relaxed, so that waiting for each other puts the two in no order.
      const int turn = begun.fetch_add(1, std::memory_order_relaxed);
      while (begun.load(std::memory_order_relaxed) < 2 + turn) std::this_thread::yield();
      ++unguarded;
      begun.fetch_add(1, std::memory_order_relaxed);
    });
  };
  EXPECT_DEATH((withThreads(2, race), std::abort()), "data race [^ ]*threads_test.cpp");
}
#endif

}  // namespace
}  // namespace diorama::test
