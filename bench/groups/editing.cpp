// Each kind of edit, and its undo, beside the load of the same scene; and a rename across a large project.
#include <fmt/core.h>

#include <algorithm>
#include <diorama/refactor.hpp>

#include "bench.hpp"

namespace diorama::bench {
namespace {

void measureEditKinds(const Report& report, const std::string& path, const std::string& key,
                      const std::string& address) {
  World world;
  Workspace workspace(world);
  Scene scene;
  const double load = leastTime(1, [&] {
    scene = must(workspace.open(path));
    world.update();
  });
  const std::string original = scene.text();
  const Value box = Value::Object{{"mesh", Value::Object{{"kind", "box"}}}};
  const std::vector<std::pair<const char*, Edit>> edits{
      {"set", Edit::set(address, "position", Vec3(1, 2, 3))},
      {"add", Edit::add("added", box)},
      {"remove", Edit::remove(key)},
      {"duplicate", Edit::duplicate(key)},
      {"move", Edit::move(key, world.name(world.roots().front()), {}, true)},
      {"replace", Edit::replace(key, box)},
      {"rename", Edit::rename(key, "renamed")},
  };
  for (const auto& [name, edit] : edits) {
    double making = kInfinity;
    double undoing = kInfinity;
    for (int run = 0; run < 20; ++run) {
      making = std::min(making, leastTime(1, [&, &edit = edit] {
                          must(scene.edit(edit));
                          world.update();
                        }));
      undoing = std::min(undoing, leastTime(1, [&] {
                           must(workspace.undo());
                           world.update();
                         }));
    }
    report.value(fmt::format("{}_wall", name), making, "ms");
    report.value(fmt::format("{}_undo_wall", name), undoing, "ms");
    report.value(fmt::format("{}_share_of_load", name), std::max(making, undoing) / load, "ratio",
                 {.atMost = 0.01});
  }
  require(scene.text() == original, "undo restores the text");
}

void measureEditing(const Context& context) {
  measureEditKinds({"city10000"}, context.city(), "block5000", "block5000/lamp7/arm");
  measureEditKinds({"flat"}, context.flat(), "box50000", "box50000");
}

void measureProjectRename(const Context& context) {
  constexpr int kScenes = 1000;
  context.write("diorama.project.json", "{}\n");
  const std::string lamp = context.write(
      "lamp.scene.json",
      R"({"nodes": {"pole": {"mesh": {"kind": "cylinder"}, "children": {"bulb": {"mesh": {"kind": "sphere"}}}}}})");
  std::string nodes;
  for (int i = 0; i < 20; ++i) {
    nodes += fmt::format(R"({}    "lamp{}": {{"prefab": "lamp.scene.json", "position": [{}, 0, 0]{}}})",
                         i > 0 ? ",\n" : "", i, i, i == 0 ? R"(, "overrides": {"bulb": {"scale": 2}})" : "");
  }
  std::vector<std::string> scenes;
  scenes.reserve(kScenes);
  for (int i = 0; i < kScenes; ++i) {
    scenes.push_back(
        context.write(fmt::format("street{}.scene.json", i), "{\n  \"nodes\": {\n" + nodes + "\n  }\n}\n"));
  }

  const Report report{"project1000"};
  const double checking = report.time("check", 3, [&] {
    for (const std::string& path : scenes) {
      World world;
      must(Workspace(world).open(path));
      require(world.diagnostics().empty(), "the scenes are sound");
    }
  });
  std::string from = "bulb";
  std::string to = "globe";
  const auto rename = [&](bool dryRun) {
    World world;
    Workspace workspace(world);
    const Refactored done = must(renameNode(must(workspace.open(lamp)), from, to, {dryRun}));
    require(done.files.size() == kScenes + 1, "every scene follows");
    if (!dryRun) std::swap(from, to);
  };
  report.time("rename_dry_run", 3, [&] { rename(true); });
  const double renaming = report.time("rename", 3, [&] { rename(false); });
  report.value("rename_to_check", renaming / checking, "ratio", {.atMost = 2});
}

const Group kEditingGroup("editing", "each kind of edit and its undo", measureEditing);
const Group kRefactoringGroup("refactoring", "a rename that changes every scene of a large project",
                              measureProjectRename);

}  // namespace
}  // namespace diorama::bench
