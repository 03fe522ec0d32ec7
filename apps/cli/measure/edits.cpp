/// Edits, undo and saving.
#include <algorithm>
#include <cstdlib>
#include <diorama/game.hpp>
#include <filesystem>
#include <map>

#include "measure/measure.hpp"
#include "open.hpp"

namespace diorama::cli {
namespace {

constexpr int kEditRuns = 5;

/// A temporary copy of a scene. Links to its neighbours, and to those of each folder above, stand around
/// it, so that every relative path in it still leads to the same file.
class SceneCopy {
 public:
  SceneCopy() = default;
  SceneCopy(const SceneCopy&) = delete;
  SceneCopy& operator=(const SceneCopy&) = delete;
  ~SceneCopy() {
    std::error_code ignored;
    if (!root_.empty()) std::filesystem::remove_all(root_, ignored);
  }

  /// Returns the copy's path.
  Result<std::string> make(const std::string& scene) {
    namespace fs = std::filesystem;
    std::error_code error;
    std::string root = fs::temp_directory_path(error) / "diorama-bench-XXXXXX";
    if (error || mkdtemp(root.data()) == nullptr) {
      return fail("write-failed", "cannot make a temporary folder; set TMPDIR to one that can be written");
    }
    root_ = root;
    const fs::path absolute = fs::absolute(scene);
    fs::path original = "/";
    fs::path copy = root_;
    for (const fs::path& step : fs::canonical(absolute.parent_path()).relative_path() / absolute.filename()) {
      fs::create_directory(copy);
      for (const auto& entry : fs::directory_iterator(original, error)) {
        if (entry.path().filename() != step) fs::create_symlink(entry, copy / entry.path().filename(), error);
      }
      original /= step;
      copy /= step;
    }
    const auto bytes = diskFiles()->read(original);
    if (!bytes) return fail(bytes.error());
    return writeFile(copy, *bytes).map([&] { return copy.string(); });
  }

 private:
  std::filesystem::path root_;
};

Edit raisingEdit(const World& world, NodeId node, std::string address) {
  return Edit::set(std::move(address), "position", world.transform(node).position + Vec3(0, 1, 0));
}

/// Times a change together with the frame that shows it.
template <class Change>
Result<> timeChange(Stopwatch& watch, World& world, const Change& change) {
  Result<> result;
  watch.time([&] {
    if (auto changed = change(); !changed) result = fail(changed.error());
    finishFrame(world);
  });
  return result;
}

Result<> measureEditAndSave(const Scene& scene, NodeId node) {
  World& world = scene.world();
  const auto edit = [&] { return scene.edit(raisingEdit(world, node, world.address(node))); };
  Stopwatch first;
  Stopwatch editing;
  Stopwatch undoing;
  Stopwatch saving;
  Result<> result = timeChange(first, world, edit);
  for (int run = 0; result && run < kEditRuns; ++run) {
    result = timeChange(editing, world, edit);
    if (result) result = timeChange(undoing, world, [&] { return scene.workspace().undo(); });
  }
  for (int run = 0; result && run < kEditRuns; ++run) {
    result = timeChange(editing, world, edit);
    if (result) saving.time([&] { result = scene.save({.sync = false}); });
  }
  if (!result) return result;
  first.print("first_edit");
  editing.print("edit");
  undoing.print("undo");
  saving.print("save");
  return {};
}

/// In the last instance of the most-used prefab, the top-level part with the most nodes below it.
NodeId partOfMostUsedPrefab(const World& world) {
  struct Use {
    std::size_t count = 0;
    NodeId instance;
  };
  std::map<std::string, Use> uses;
  for (const NodeId instance : world.withSource(Source::Prefab)) {
    const std::vector<NodeId> children = world.children(instance);
    if (children.empty() || world.origin(children[0]) != Origin::Part) continue;
    // A prefab whose root is a model starts with that model's parts, which cannot be edited.
    const std::string file = world.location(children[0]).file;
    if (!file.ends_with(".json")) continue;
    Use& use = uses[file];
    use = {use.count + 1, instance};
  }
  const auto most = std::ranges::max_element(uses, {}, [](const auto& entry) { return entry.second.count; });
  if (most == uses.end()) return {};

  NodeId largest;
  std::size_t largestSize = 0;
  for (const NodeId part : world.children(most->second.instance)) {
    std::size_t size = 0;
    world.forEach([&](NodeId) { ++size; }, part);
    if (size <= largestSize || world.location(part).file != most->first) continue;
    largest = part;
    largestSize = size;
  }
  return largest;
}

Result<> measurePrefabEdit(const Scene& scene) {
  World& world = scene.world();
  const NodeId part = partOfMostUsedPrefab(world);
  if (!part) return {};
  const std::string prefab = std::filesystem::absolute(world.location(part).file);
  Vec3 position = world.transform(part).position;
  Stopwatch watch;
  for (int run = 0; run < kEditRuns; ++run) {
    position.y += 1;
    const Edit edit = Edit::set(world.name(part), "position", position).in(prefab);
    if (auto edited = timeChange(watch, world, [&] { return scene.edit(edit); }); !edited) return edited;
  }
  watch.print("prefab_edit");
  return {};
}

}  // namespace

Result<> measureEdits(const Arguments& arguments) {
  // Packs and glTF files cannot be edited.
  if (!arguments.text("SCENE").ends_with(".json")) return {};
  SceneCopy copy;
  const auto game = copy.make(arguments.text("SCENE")).and_then([&](const std::string& path) {
    return openGame(arguments, path);
  });
  if (!game) return fail(game.error());
  const Scene scene = (*game)->workspace().scene();
  scene.dropRunTimeChanges();
  const std::vector<NodeId> roots = scene.roots();
  if (roots.empty()) return {};
  finishFrame(scene.world());
  // In this order, because a save would write an edited prefab too, and that is the user's own file.
  return measureEditAndSave(scene, roots[roots.size() / 2]).and_then([&] {
    return measurePrefabEdit(scene);
  });
}

}  // namespace diorama::cli
