// Six times the input may ask for at most nine times the memory, counting all that is freed again. A step
// that scans, copies or composes something large once for each item asks for about thirty times as much.
#include <fmt/core.h>

#include <chrono>
#include <diorama/game.hpp>
#include <diorama/merge.hpp>
#include <diorama/refactor.hpp>
#include <functional>
#include <ostream>
#include <string>
#include <thread>
#include <vector>

#include "core/platform/file_system.hpp"
#include "edit/edit_fixture.hpp"
#include "growth/allocations.hpp"

namespace diorama::test {
namespace {

/// A project whose size is `count`. In its patterns, # stands for each number below that.
class SizedProject {
 public:
  explicit SizedProject(int size) : count(size) {
    registerTurret(game.world());
    folder.write("diorama.project.json", "{}\n");
    write("prefab", R"("g": {"children": {)" + each(R"("n#": {"mesh": {"kind": "box"}})") + "}}");
  }

  std::string each(const std::string& pattern) const {
    std::string text;
    for (int i = 0; i < count; ++i) text += (i > 0 ? ",\n" : "") + numbered(pattern, i);
    return text;
  }
  static std::string sceneOf(const std::string& nodes) { return R"({"nodes": {)" + nodes + "}}\n"; }
  std::string instanceWith(const std::string& pattern) const {
    return R"("i": {"prefab": "prefab.scene.json", "overrides": {)" + each(pattern) + "}}";
  }
  std::string write(const std::string& name, const std::string& nodes) const {
    return folder.write(name + ".scene.json", sceneOf(nodes));
  }
  Scene open(const std::string& nodes) { return must(game.open(write("main", nodes))); }
  std::vector<Edit> edits(const std::string& pattern) const {
    std::vector<Edit> all;
    all.reserve(count);
    for (int i = 0; i < count; ++i) all.push_back(must(Edit::fromJson(json(numbered(pattern, i)))));
    return all;
  }
  /// The three texts are patterns of overrides.
  MergedScene merge(const std::string& base, const std::string& ours, const std::string& theirs) const {
    const auto version = [&](const std::string& pattern) {
      return SceneVersion{sceneOf(instanceWith(pattern)), "v"};
    };
    return must(mergeScenes(version(base), version(ours), version(theirs), OnConflict::Mark,
                            {folder.path("main.scene.json")}));
  }

  int count;
  TempFolder folder;
  Game game{{.mode = Mode::Edit}};

 private:
  static std::string numbered(const std::string& pattern, int number) {
    std::string text;
    for (const char c : pattern) text += c == '#' ? std::to_string(number) : std::string(1, c);
    return text;
  }
};

struct GrowthCase {
  const char* name;
  std::function<void(SizedProject&)> run;

  friend std::ostream& operator<<(std::ostream& out, const GrowthCase& self) { return out << self.name; }
};

constexpr const char* kScaled = R"("n#": {"scale": 2})";
constexpr const char* kAiming = R"("n#": {"components": {"Turret": {"target": {"$ref": "n#"}}}})";
constexpr const char* kFormerKeys = R"("r#": {"was": ["n#"]})";

std::vector<GrowthCase> growthCases() {
  const auto oneByOne = [](const char* pattern) {
    return [pattern](SizedProject& p) { must(p.open(p.each(kAiming)).patch(p.edits(pattern))); };
  };
  const auto together = [](const char* pattern) {
    return [pattern](SizedProject& p) { must(p.open(p.instanceWith(kScaled)).editAll(p.edits(pattern))); };
  };
  const auto applying = [](const char* pattern) {
    return [pattern](SizedProject& p) { must(applyOverride(p.open(p.instanceWith(pattern)), "i")); };
  };
  const auto followers = [](SizedProject& p) {
    p.open(R"("road": {"children": {)" + p.each(R"("w#": {"position": [#, 0, 0]})") + "}}," +
           p.each(R"("car#": {"components": {"FollowPath": {"path": {"$ref": "road"}}}})"));
    p.game.settle();
    p.game.setMode(Mode::Play);
    p.game.step();
  };
  return {
      {"SetsOnTheParts", together(R"({"op": "set", "address": "i/n#", "field": "position.1", "value": 2})")},
      {"UnsetsOnTheParts", together(R"({"op": "unset", "address": "i/n#", "field": "scale"})")},
      {"RemovalsOfParts", together(R"({"op": "remove", "address": "i/n#"})")},
      {"SetsInAPrefab",
       together(
           R"({"op": "set", "file": "prefab.scene.json", "address": "n#", "field": "scale", "value": 3})")},
      {"AddsInAPrefab", together(R"({"op": "add", "file": "prefab.scene.json", "key": "a#", "node": {}})")},
      {"AddsBesideReferences", oneByOne(R"({"op": "add", "key": "a#", "node": {}})")},
      {"RenamesOfReferredNodes", oneByOne(R"({"op": "rename", "key": "n#", "to": "r#"})")},
      {"ApplyOfValues",
       applying(R"("n#": {"scale": 2, "components": {"Turret": {"target": {"$ref": "i/n#"}}}})")},
      {"ApplyOfRemovals", applying(R"("n#": {"removed": true})")},
      {"Unpack", [](SizedProject& p) { must(unpackInstance(p.open(p.instanceWith(kScaled)), "i")); }},
      {"ExtractOfOverriddenNodes",
       [](SizedProject& p) {
         p.write("main", p.instanceWith(kScaled));
         must(extractPrefab(must(p.game.open(p.folder.path("prefab.scene.json"))), "g",
                            p.folder.path("new.scene.json")));
       }},
      {"RepairOfFormerKeys",
       [](SizedProject& p) {
         p.write("prefab", p.each(kFormerKeys));
         const std::vector scenes{
             p.write("main", p.instanceWith(R"("n#": {"scale": 2}, "r#": {"visible": false})"))};
         EXPECT_EQ(must(repairAddresses(p.game.workspace(), scenes)).warnings.size(), p.count);
       }},
      {"SaveOfMovedParts",
       [](SizedProject& p) {
         const Scene scene = p.open(p.instanceWith(kScaled));
         for (const NodeId part : p.game.world().children(scene.find("i/g")))
           scene.setPosition(part, {1, 2, 3});
         must(scene.save({.sync = false}));
       }},
      {"QuestionsAboutEachPart",
       [](SizedProject& p) {
         const Scene scene = p.open(p.instanceWith(kScaled));
         for (const NodeId part : p.game.world().children(scene.find("i/g")))
           EXPECT_EQ(p.game.world().why(part, "scale").size(), 1U);
       }},
      {"MergeOfFields",
       [](SizedProject& p) {
         EXPECT_THAT(
             p.merge(R"("n#": {"scale": 1})", kScaled, R"("n#": {"scale": 1, "visible": false})").conflicts,
             testing::IsEmpty());
       }},
      {"MergeOfRespeltOverrides",
       [](SizedProject& p) {
         p.write("prefab", p.each(kFormerKeys));
         EXPECT_THAT(p.merge(R"("n#": {"scale": 1})", kScaled, R"("r#": {"scale": 1})").conflicts,
                     testing::IsEmpty());
       }},
      {"ReferencesThatNameNothing",
       [](SizedProject& p) {
         p.open(p.each(R"("n#": {"components": {"Turret": {"target": {"$ref": "m#"}}}})"));
         EXPECT_EQ(p.game.diagnostics().size(), p.count);
       }},
      {"MissingFilesInAFullFolder",
       [](SizedProject& p) {
         for (int i = 0; i < p.count; ++i) p.folder.write(fmt::format("maps/{}.webp", i), "x");
         // A folder that changed in the present tick of the clock may change again unseen, so it is listed
         // anew.
         while (stampOfFile(p.folder.path("maps")).changed >= fileClock())
           std::this_thread::sleep_for(std::chrono::milliseconds(1));
         p.open(p.each(R"("n#": {"mesh": {"kind": "box"}, "material": {"map": "maps/#.png"}})"));
         EXPECT_EQ(p.game.diagnostics().size(), p.count);
       }},
      {"FollowersOfOneRoute", followers},
  };
}

class GrowthOfWork : public testing::TestWithParam<GrowthCase> {};

TEST_P(GrowthOfWork, IsLinear) {
  const auto workAt = [](int count) {
    SizedProject project(count);
    const std::size_t before = bytesAllocated();
    GetParam().run(project);
    return bytesAllocated() - before;
  };
  const std::size_t small = workAt(60);
  EXPECT_LE(workAt(360), 9 * small);
}

INSTANTIATE_TEST_SUITE_P(, GrowthOfWork, testing::ValuesIn(growthCases()),
                         [](const testing::TestParamInfo<GrowthCase>& each) { return each.param.name; });

}  // namespace
}  // namespace diorama::test
