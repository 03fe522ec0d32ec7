// DIORAMA_EDITS sets how many edits are made, and DIORAMA_SEED the first project's seed.
#include <iostream>

#include "edit/random_project.hpp"

namespace diorama::test {
namespace {

using Texts = std::map<std::string, std::string>;

std::shared_ptr<MemoryFiles> memoryOf(const Texts& texts) {
  auto files = std::make_shared<MemoryFiles>();
  for (const auto& [path, text] : texts) files->write(path, text);
  return files;
}

std::string describeWithProblems(World& world) {
  std::string text = describeWorld(world);
  for (const Diagnostic& problem : world.diagnostics()) {
    // A loop that only some arguments close is still reported for a while after their last use.
    if (problem.message.find("its own ancestor") == std::string::npos) text += problem.text() + "\n";
  }

  return text + std::to_string(world.stats().nodes) + " " + std::to_string(world.environment().exposure);
}

class EditSession {
 public:
  EditSession(unsigned seed, int version)
      : project_(seed, version), original_(project_.files()), world_({.files = memoryOf(original_)}) {
    registerTurret(world_);
    scene_ = must(workspace_.open(project_.name(0)));
  }

  /// Returns how many edits could be made.
  std::size_t run(std::size_t wanted) {
    std::size_t made = 0;
    const std::string start = describeWithProblems(world_);
    while (made < wanted && !testing::Test::HasFailure()) made += step() ? 1 : 0;
    if (testing::Test::HasFailure()) return made;
    must(workspace_.goTo(workspace_.history().size()));
    const Texts last = texts();
    must(workspace_.goTo(0));
    EXPECT_EQ(texts(), original_);
    EXPECT_EQ(describeWithProblems(world_), start);
    EXPECT_THAT(workspace_.unsaved(), testing::IsEmpty());
    must(workspace_.goTo(workspace_.history().size()));
    EXPECT_EQ(texts(), last);
    EXPECT_EQ(describeWithProblems(world_), fresh(last));
    return made;
  }

  /// Makes run-time changes, and checks that the collected text loads to the same world.
  void runAndCollect() {
    for (int i = 0; i < 12; ++i) changeAtRunTime(false);
    const std::string live = describeWorld(world_);
    Texts collected = texts();
    collected[project_.name(0)] = must(scene_.collect(project_.name(0)));
    EXPECT_EQ(describeWorld(world_), live);
    SCOPED_TRACE(collected[project_.name(0)]);
    expectAlike(collected, project_.name(0));
    scene_.dropRunTimeChanges();
    EXPECT_EQ(describeWithProblems(world_), fresh(texts()));
  }

  /// The same with the changes in a layer over the scene.
  void runAndCollectLayer() {
    for (int i = 0; i < 12; ++i) changeAtRunTime(true);
    const std::string live = describeWorld(world_);
    Texts collected = texts();
    const Result<std::string> layer = scene_.collectLayer("saves/one.scene.json");
    ASSERT_TRUE(layer) << layer.error().text();
    collected["saves/one.scene.json"] = *layer;
    EXPECT_EQ(describeWorld(world_), live);
    EXPECT_EQ(texts(), original_);
    SCOPED_TRACE(*layer);
    expectAlike(collected, "saves/one.scene.json");
  }

 private:
  Texts texts() const {
    Texts now = original_;
    for (auto& [path, text] : now) text = workspace_.text(path).value_or(text);
    return now;
  }

  std::string fresh(const Texts& texts) const {
    World world({.files = memoryOf(texts)});
    registerTurret(world);
    must(world.load(project_.name(0)));
    return describeWithProblems(world);
  }

  Edit next(const Texts& now) {
    if (project_.oneIn(8)) return project_.oneIn(3) ? Edit::redo() : Edit::undo();
    if (project_.oneIn(3)) {
      const std::size_t file = 1 + project_.below(RandomProject::kFiles.size() - 1);
      World prefab({.files = memoryOf(now)});
      must(prefab.load(project_.name(file)));
      return project_.edit(RandomProject::addressesOf(prefab), file).in(project_.name(file));
    }
    const std::vector<std::string> addresses = RandomProject::addressesOf(world_);
    if (addresses.empty() || addresses.size() > 60 || !project_.oneIn(20)) return project_.edit(addresses, 0);
    const std::array nodes{scene_.find(project_.anyOf(addresses)), scene_.find(project_.anyOf(addresses))};
    return Edit::paste(scene_.copy(nodes).value_or(""), project_.anyOf(addresses));
  }

  bool step() {
    const Texts before = texts();
    const Edit edit = next(before);
    std::map<std::string, NodeId> ids;
    world_.forEach([&](NodeId node) { ids.emplace(world_.address(node), node); });
    const Result<Edited> result = scene_.edit(edit);
    const Texts after = texts();
    const auto context = [&] {
      std::string text = edit.toJson().text() + "\n";
      for (const auto& [path, bytes] : before)
        if (path.ends_with(".json")) text.append(path).append(":\n").append(bytes).append("\n");
      return text;
    };
    EXPECT_TRUE(result || after == before) << context();
    EXPECT_EQ(describeWithProblems(world_), fresh(after)) << context();
    // These can give an old address to another node.
    if (edit.op == Edit::Op::Rename || edit.op == Edit::Op::Replace || edit.op >= Edit::Op::Undo)
      return result.has_value();
    world_.forEach([&](NodeId node) {
      const auto old = ids.find(world_.address(node));
      EXPECT_TRUE(old == ids.end() || old->second == node) << old->first << " has a new id\n" << context();
    });
    return result.has_value();
  }

  void changeAtRunTime(bool forLayer) {
    const std::vector<std::string> addresses = RandomProject::addressesOf(world_);
    const auto any = [&] { return addresses.empty() ? NodeId{} : scene_.find(project_.anyOf(addresses)); };
    const NodeId node = any();
    // Only a layer keeps the scene's own arguments.
    const bool takesArguments = project_.isNew() && (forLayer || world_.address(node) != "__root");
    switch (project_.below(takesArguments ? 13 : 9)) {
      case 0:
        return world_.setPosition(node, Vec3(project_.below(7)) / 3.F);
      case 1:
        return world_.setRotation(node, fromEuler({10, 20, 30}));
      case 2:
        return world_.setVisible(node, project_.oneIn(2));
      case 3:
        return world_.address(node) != "__root" ? world_.remove(node) : void();
      case 4:
        // Only a file of version 2 can keep a moved part.
        if (world_.origin(node) == Origin::Part && !project_.isNew() && !forLayer) return;
        return (void)world_.reparent(node, any(), project_.oneIn(2));
      case 5:
        return (void)world_.spawnPrefab(project_.name(3), {Vec3(1, 2, 3)}, node);
      case 6:
        return (void)world_.spawn(
            Value::Object{{"components", Value::Object{{"Turret", Value::Object{{"target", any()}}}}}}, node);
      case 7:
        return world_.erase<Turret>(node);
      case 9:
        return (void)world_.setArguments(node, Value::Object{{"size", project_.below(4)}});
      case 10:
        return (void)world_.setArguments(node, Value::Object{{"kind", project_.oneIn(2) ? "a" : "b"}});
      case 11:
        return (void)world_.spawnPrefabWith(project_.name(2), Value::Object{{"rough", 0.125}}, {}, node);
      case 12:
        return (void)world_.set(node, "material.roughness", 0.375);

      default:
        (void)world_.set(node, "components.Turret.target", any());
    }
  }

  void expectAlike(const Texts& collected, const std::string& path) const {
    SCOPED_TRACE("from " + original_.at(project_.name(0)));
    World other({.files = memoryOf(collected)});
    registerTurret(other);
    must(other.load(path));
    const auto addressesOf = [&](const World& world) {
      std::vector<std::string> addresses = RandomProject::addressesOf(world);
      // A layer always has a root. Moved nodes come after their siblings, by address.
      std::erase(addresses, "__root");
      if (project_.isNew() || path != project_.name(0)) std::ranges::sort(addresses);
      return addresses;
    };
    ASSERT_EQ(addressesOf(other), addressesOf(world_));
    world_.forEach([&](NodeId node) { expectAlike(node, other); });
  }

  void expectAlike(NodeId node, const World& other) const {
    const std::string address = world_.address(node);
    const NodeId twin = other.find(address);
    EXPECT_TRUE(near(other.worldMatrix(twin), world_.worldMatrix(node), 0.01F)) << address;
    EXPECT_EQ(other.visible(twin), world_.visible(node)) << address;
    EXPECT_EQ(other.get(twin, "material.roughness"), world_.get(node, "material.roughness")) << address;
    // A layer always has a root, so there a reference to `__root` never reads as null.
    const NodeId addedRoot = world_.find("__root") ? NodeId{} : other.find("__root");
    Value arguments = other.arguments(twin);
    for (auto& argument : arguments.editMembers()) {
      if (addedRoot && argument.second == Value(addedRoot)) argument.second = Value();
    }
    EXPECT_EQ(other.addressed(arguments).text(), world_.addressed(world_.arguments(node)).text()) << address;

    for (const char* field :
         {"components.Turret.target", "components.Turret.allies", "components.Turret.range"}) {
      EXPECT_EQ(other.addressed(other.get(twin, field)).text(),
                world_.addressed(world_.get(node, field)).text())
          << address << " " << field;
    }
  }

  RandomProject project_;
  Texts original_;
  World world_;
  Workspace workspace_{world_};
  Scene scene_;
};

/// The parameter is the format's version.
class EditProperty : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Formats, EditProperty, testing::Values(1, 2));

TEST_P(EditProperty, LiveWorldEqualsAFreshLoadAndUndoRestoresEveryByte) {
  const std::size_t wanted = countFrom("DIORAMA_EDITS", 1000);
  std::size_t made = 0;
  auto seed = static_cast<unsigned>(countFrom("DIORAMA_SEED", 1));
  for (; made < wanted && !HasFailure(); ++seed) {
    SCOPED_TRACE("DIORAMA_SEED=" + std::to_string(seed));
    made += EditSession(seed, GetParam()).run(std::min<std::size_t>(100, wanted - made));
  }
  std::cout << made << " edits were checked\n";
}

TEST_P(EditProperty, RunTimeChangesSurviveCollecting) {
  const auto first = static_cast<unsigned>(countFrom("DIORAMA_SEED", 1));
  for (unsigned seed = first; seed < first + (countFrom("DIORAMA_EDITS", 1000) / 25) && !HasFailure();
       ++seed) {
    SCOPED_TRACE("DIORAMA_SEED=" + std::to_string(seed));
    EditSession(seed, GetParam()).runAndCollect();
    EditSession(seed, GetParam()).runAndCollectLayer();
  }
}

}  // namespace
}  // namespace diorama::test
