// Random changes to the keys of nested prefabs. Every node carries a mark, so that it can be recognised
// whatever its key. DIORAMA_PROJECTS sets how many projects are tried, and DIORAMA_SEED the first one's seed.
#include <diorama/refactor.hpp>
#include <filesystem>
#include <set>

#include "edit/addresses/address_rewrite.hpp"
#include "edit/random_project.hpp"

namespace diorama::test {
namespace {

/// What one scene file's overrides and references lead to. Each has a name of its own, as a field of the
/// component Note. A node is known by the marks of the instances on the way to it and then its own: "/3/7".
struct Ownership {
  /// By the name and the mark of the node whose text holds it; none for one that names nothing.
  std::map<std::string, std::string> owners;
  /// The names of those that have a warning of their own.
  std::set<std::string> warned;
  std::set<std::string> nodes;

  bool isWarned(const std::string& held) const { return warned.contains(held.substr(0, held.find('/'))); }
};

class KeyTrial {
 public:
  /// Each uses those after it.
  static constexpr std::array<const char*, 3> kFiles{"main.scene.json", "house.scene.json",
                                                     "door.scene.json"};

  explicit KeyTrial(unsigned seed) : random_(seed) {
    folder_.write("diorama.project.json", "{}\n");
    for (std::size_t file = kFiles.size(); file-- > 0;) {
      folder_.write(kFiles[file], "{\n  \"nodes\": {}\n}\n");
      inScene(file, [&](Scene scene) {
        for (int i = 0; i < 5; ++i) (void)scene.edit(addition(scene, file));
        for (int i = 0; i < 5; ++i) aimAtSomething(scene, file);
      });
    }
    for (std::size_t file = 0; file < kFiles.size(); ++file) known_[file] = ownership(file);
    branchOff();
  }

  void step() {
    const std::size_t file = random_.below(kFiles.size());
    const std::size_t kind = random_.below(12);
    Diagnostics said;
    inScene(file, [&](Scene scene) { said = change(scene, file, kind); });
    SCOPED_TRACE(log_);
    for (std::size_t user = 0; user < kFiles.size(); ++user) {
      const bool told = std::ranges::any_of(said, [&](const Diagnostic& d) {
        return d.code == "reused-key" && d.where.file == folder_.path(kFiles[user]);
      });
      Ownership now = ownership(user);
      expectKept(known_[user], now, kind, told, !said.empty());
      known_[user] = std::move(now);
    }
    // Pruning is the user's word that no other branch is open.
    if (kind == kPrune) branchOff();
    if (file > 0) expectBranchKeptOrWarned();
  }

  /// How many times an address kept its node, and how many times it got another with a warning.
  std::size_t kept = 0;
  std::size_t changed = 0;

 private:
  static constexpr std::size_t kAdd = 2, kRemove = 4, kRename = 7, kDuplicate = 8, kPrune = 9, kFix = 10;

  template <class Work>
  void inScene(std::size_t file, Work work) {
    World world;
    Workspace workspace(world);
    const Scene scene = must(workspace.open(folder_.path(kFiles[file])));
    work(scene);
    must(workspace.save());
  }

  /// Few keys, so that they are reused often, and with numbers, so that `duplicate` comes upon them.
  std::string key() { return "k" + std::to_string(1 + random_.below(8)); }
  std::string anyAddressIn(Scene scene) {
    const std::vector<std::string> addresses = RandomProject::addressesOf(scene.world());
    return addresses.empty() ? "" : random_.anyOf(addresses);
  }
  std::string ownKeyIn(Scene scene) {
    const std::string address = anyAddressIn(scene);
    return address.substr(0, address.find('/'));
  }

  Edit addition(Scene scene, std::size_t file) {
    Value node = Value::Object{{"components", Value::Object{{"Mark", Value::Object{{"id", ++count_}}}}}};
    if (file + 1 < kFiles.size() && random_.oneIn(2)) node.set("prefab", kFiles[file + 1]);
    return Edit::add(key(), node, random_.oneIn(3) ? "" : anyAddressIn(scene));
  }

  /// Writes an override or a reference. Some references go through the node's parent.
  void aimAtSomething(Scene scene, std::size_t file) {
    std::string address = anyAddressIn(scene);
    if (address.empty()) return;
    const std::string field = "components.Note." + noteStart(file) + std::to_string(++count_);
    if (address.find('/') != std::string::npos && random_.oneIn(2)) {
      must(scene.edit(Edit::set(address, field, true)));
      return;
    }
    const World& world = scene.world();
    const NodeId node = scene.find(address);
    const std::string longer = world.address(world.parent(node)) + "/" + world.name(node);
    if (random_.oneIn(2) && scene.find(longer) == node) address = longer;
    must(scene.edit(Edit::set(ownKeyIn(scene), field, Value::Object{{"$ref", address}})));
  }
  static std::string noteStart(std::size_t file) { return "f" + std::to_string(file) + "n"; }

  Diagnostics change(Scene scene, std::size_t file, std::size_t kind) {
    const std::string own = ownKeyIn(scene);
    const auto edit = [&](const Edit& made) {
      log_ += made.toJson().text() + " in " + kFiles[file] + "\n";
      return scene.edit(made).value_or(Edited{});
    };
    if (kind <= kAdd || own.empty()) return edit(addition(scene, file)).warnings;
    if (kind <= kRemove) return edit(Edit::remove(own)).warnings;
    if (kind <= kRename) {
      const std::string to = key();
      log_ += "rename " + own + " " + to + " in " + kFiles[file] + "\n";
      return renameNode(scene, own, to).value_or(Refactored{}).warnings;
    }
    if (kind == kDuplicate) {
      if (const NodeId copy = edit(Edit::duplicate(own)).node()) markAnew(scene, copy);
      return {};
    }
    if (kind > kFix) {
      aimAtSomething(scene, file);
      return {};
    }
    log_ += std::string(kind == kFix ? "fix " : "prune ") + kFiles[file] + "\n";
    return must((kind == kFix ? repairAddresses : pruneFormerKeys)(scene.workspace(),
                                                                   std::array{scene.path()}, {}))
        .warnings;
  }

  /// By the text, which also has the nodes under overrides that name nothing.
  void markAnew(Scene scene, NodeId copy) {
    const auto document = must(Document::parse(scene.text(), "copy"));
    const DefId root = document->find(scene.world().name(copy));
    for (DefId def = root; def != kNoDef; def = document->nextBelow(def, root)) {
      must(document->set(def, {"components", "Mark", "id"}, ++count_));
    }
    must(scene.setText(document->bytes()));
  }

  static std::string marksOf(const World& world, NodeId node) {
    std::string marks;
    std::string address;
    for (const std::string& segment : split(world.address(node), '/')) {
      marks += "/" + world.get(world.find(address += segment), "components.Mark.id").text();
      address += "/";
    }
    return marks;
  }

  Ownership ownership(std::size_t file, const std::string& otherText = "") const {
    const std::string path = folder_.path(otherText.empty() ? kFiles[file] : "branch.json");
    if (!otherText.empty()) folder_.write("branch.json", otherText);
    World world;
    must(world.load(path));
    Ownership found;
    world.forEach([&](NodeId node) {
      const std::string marks = marksOf(world, node);
      found.nodes.insert(marks);
      const Value notes = world.definition(node)["components"]["Note"];
      for (const auto& [name, value] : notes.members()) {
        if (!name.starts_with(noteStart(file)) || value.isNull()) continue;
        found.owners[name + marks.substr(0, marks.find('/', 1))] =
            value.isNode() ? marksOf(world, value.asNode()) : marks;
      }
    });
    if (!otherText.empty()) std::filesystem::remove(path);

    std::set<std::pair<int, int>> places;
    for (const Diagnostic& problem : world.diagnostics()) {
      const bool aboutOwners = problem.code == "reused-key" || problem.code == "shadowed-key";
      if (aboutOwners && problem.where.file == path) places.emplace(problem.where.line, problem.where.column);
    }
    const auto document = must(Document::parse(otherText.empty() ? readText(path) : otherText, path));
    for (AddressUse& use : addressUses(*document, anyAddress)) {
      if (!use.isOverride) use.at.pop_back();
      const Location where = document->locate(use.def, use.at);
      if (!places.contains({where.line, where.column})) continue;
      const Value own = document->value(use.def);
      if (!use.isOverride) found.warned.insert(use.at.back());
      for (const auto& note : (*valueAt(own, use.at))["components"]["Note"].members())
        found.warned.insert(note.first);
    }
    return found;
  }

  /// `told`: the change itself warned of an address in this file. `toldAnywhere`: or in any.
  void expectKept(const Ownership& before, const Ownership& now, std::size_t kind, bool told,
                  bool toldAnywhere) {
    const bool keepsAll = kind > kRemove;
    for (const auto& [held, owner] : before.owners) {
      const auto found = now.owners.find(held);
      if (found != now.owners.end() && found->second == owner) {
        ++kept;
      } else if (keepsAll) {
        ADD_FAILURE() << held << " lost " << owner << "\n" << files();
      } else if (found != now.owners.end()) {
        ++changed;
        // A removal may end a doubt that was reported until then.
        EXPECT_TRUE(kind <= kAdd ? now.isWarned(held) : before.isWarned(held)) << held << "\n" << files();
      }
    }
    if (kind > kFix) return;
    for (const auto& [held, owner] : now.owners) {
      const std::string holder = held.substr(held.find('/'));
      if (before.owners.contains(held) || !before.nodes.contains(holder)) continue;
      // It named nothing before. Only a key that the user chose may change that, and not in silence.
      // A node under an override that named nothing comes back with it, and the warning is at that override.
      const bool isNew =
          kind <= kAdd && (owner + "/").find("/" + std::to_string(count_) + "/") != std::string::npos;
      const bool cameBack = !isNew && !before.nodes.contains(owner);
      ++changed;
      EXPECT_TRUE(kind <= kRename && (cameBack ? toldAnywhere : told)) << held << " found " << owner << "\n"
                                                                       << files();
    }
  }

  void branchOff() {
    branchText_ = folder_.read(kFiles[0]);
    branch_ = known_[0];
  }

  /// The main scene as another branch has it, with this branch's prefabs. Of a removed node the files hold no
  /// fact.
  void expectBranchKeptOrWarned() {
    const Ownership merged = ownership(0, branchText_);
    for (const auto& [held, owner] : branch_.owners) {
      const auto found = merged.owners.find(held);
      if (found == merged.owners.end() || found->second == owner || !merged.nodes.contains(owner)) continue;
      ++changed;
      EXPECT_TRUE(merged.isWarned(held)) << held << " on the branch\n" << branchText_ << files();
    }
  }

  std::string files() const {
    std::string text;
    for (const char* name : kFiles) text += std::string(name) + ":\n" + folder_.read(name);
    return text;
  }

  RandomProject random_;
  TempFolder folder_;
  int count_ = 0;
  std::string log_;
  std::array<Ownership, kFiles.size()> known_;
  std::string branchText_;
  Ownership branch_;
};

TEST(AddressProperty, EveryAddressKeepsItsOwnerOrHasAWarning) {
  const auto first = static_cast<unsigned>(countFrom("DIORAMA_SEED", 1));
  std::size_t kept = 0;
  std::size_t changed = 0;
  for (unsigned seed = first; seed < first + countFrom("DIORAMA_PROJECTS", 6) && !HasFailure(); ++seed) {
    SCOPED_TRACE("DIORAMA_SEED=" + std::to_string(seed));
    KeyTrial trial(seed);
    for (int step = 0; step < 25 && !HasFailure(); ++step) trial.step();
    kept += trial.kept;
    changed += trial.changed;
  }
  EXPECT_GT(kept, 0);
  EXPECT_GT(changed, 0);
}

}  // namespace
}  // namespace diorama::test
