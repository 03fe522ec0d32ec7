// The first file is a list of ops, as `diorama patch` takes them, for the project's main.scene.json.
#include <diorama/scene.hpp>

#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {
namespace {

class EditedProject {
 public:
  explicit EditedProject(const std::shared_ptr<MemoryFiles>& files) : files_(files), world({.files = files}) {
    registerTypes(world);
  }

  /// What a save would leave on disk.
  std::shared_ptr<MemoryFiles> saved() const {
    auto files = std::make_shared<MemoryFiles>(*files_);
    for (const std::string& path : workspace.unsaved()) files->write(path, workspace.text(path).value());
    return files;
  }
  std::string texts() const {
    std::string all = workspace.text(kMain).value();
    for (const std::string& path : workspace.unsaved()) all += path + "\n" + workspace.text(path).value();
    return all;
  }
  std::string state() {
    loadCells(world);
    const std::string definitions = definitionsOf(world);
    return definitions + problemsOf(world);
  }

 private:
  std::shared_ptr<MemoryFiles> files_;

 public:
  World world;
  Workspace workspace{world};
};

bool applyOp(EditedProject& project, const Value& op) {
  const Result<Edit> edit = Edit::fromJson(op);
  if (!edit) return refused(edit.error());
  const Edit again = required(Edit::fromJson(edit->toJson()), "an op that is written can be read");
  require(again.toJson() == edit->toJson(), "an op is read as it was written");
  const std::string before = project.texts();
  const Result<Edited> edited = project.workspace.scene().edit(*edit);
  if (edited) return true;
  requireSame(project.texts(), before, "an edit that fails changes nothing");
  return refused(edited.error());
}

}  // namespace

bool runEdit(std::string_view input) {
  const Bundle bundle = Bundle::split(input);
  const Result<Value> ops = Value::parse(bundle.first);
  if (!ops) return refused(ops.error());
  if (ops->items().empty() || ops->size() > 16) return false;
  EditedProject project(bundle.project());
  if (!project.workspace.open(kMain) || !isSmall(project.world)) return false;
  const std::string texts = project.texts();
  bool changed = false;
  for (const Value& op : ops->items()) {
    changed = applyOp(project, op) || changed;
    if (!isSmall(project.world)) return true;
  }
  if (!changed) return false;

  checkNodes(project.world);
  EditedProject reloaded(project.saved());
  required(reloaded.workspace.open(kMain), "an edited scene loads");
  const std::string state = project.state();
  requireSame(state, reloaded.state(), "the saved text gives the edited world");

  const std::string edited = project.texts();
  const std::size_t position = project.workspace.historyPosition();
  required(project.workspace.goTo(0), "every edit can be undone");
  requireSame(project.texts(), texts, "undo restores every byte");
  EditedProject original(bundle.project());
  required(original.workspace.open(kMain), "a scene loads twice");
  requireSame(project.state(), original.state(), "undo restores the world");
  required(project.workspace.goTo(position), "every edit can be redone");
  requireSame(project.texts(), edited, "redo restores every byte");
  requireSame(project.state(), state, "redo restores the world");
  return true;
}

Inputs editSeeds() {
  const Inputs ops = sampleOps();
  Inputs seeds;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const std::string two = "[" + ops[i] + ", " + ops[(i * 7 + 3) % ops.size()] + "]";
    seeds.push_back("[" + ops[i] + "]");
    const char* const file = i % 3 == 0 ? "parts/house.scene.json" : "main.scene.json";
    seeds.push_back(Bundle{two, {{file, sampleProject().at(file)}}}.joined());
  }
  const Files level{{"main.scene.json", sampleProject().at("level.scene.json")}};
  const Files layer{{"main.scene.json", R"({"diorama": 2, "root": {"prefab": "level.scene.json"}})"}};
  for (const std::string& op : levelOps()) {
    for (const Files& files : {level, layer}) seeds.push_back(Bundle{"[" + op + "]", files}.joined());
  }
  return seeds;
}

}  // namespace diorama::fuzz
