// Two branches of a project get random edits and refactorings, and real git merges them. After a clean merge
// each side's changes are on the nodes that they were meant for, or a warning points at them. After a
// conflict, `diorama settle` gives a project that loads.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <diorama/refactor.hpp>
#include <filesystem>
#include <map>
#include <random>
#include <set>

#include "core/scanner.hpp"
#include "document/format/field_path.hpp"
#include "support/git_test.hpp"

namespace diorama::test {
namespace {

/// Each uses the next. Every node has one tag, which is how the test knows it.
const std::vector<std::pair<std::string, std::string>> kTownFiles{{"town.scene.json", R"({"nodes": {
  "street1": {"prefab": "street.scene.json", "tags": ["s1"], "position": [1, 0, 0]},
  "lamp1": {"prefab": "lamp.scene.json", "tags": ["l1"], "position": [2, 0, 0]},
  "house": {"mesh": {"kind": "box"}, "tags": ["house"], "position": [3, 0, 0], "children": {
    "door": {"mesh": {"kind": "box"}, "tags": ["door"], "position": [4, 0, 0]},
    "bulb": {"mesh": {"kind": "sphere"}, "tags": ["porch"], "position": [5, 0, 0]}
  }}
}})"},
                                                                  {"street.scene.json", R"({"nodes": {
  "lamp1": {"prefab": "lamp.scene.json", "tags": ["west"], "position": [6, 0, 0], "overrides": {
    "bulb": {"position": [0, 7, 0]}
  }},
  "lamp2": {"prefab": "lamp.scene.json", "tags": ["east"], "position": [8, 0, 0]},
  "bench": {"mesh": {"kind": "box"}, "tags": ["bench"], "position": [9, 0, 0]}
}})"},
                                                                  {"lamp.scene.json", R"({"nodes": {
  "pole": {"mesh": {"kind": "cylinder"}, "tags": ["pole"], "position": [0, 1, 0], "children": {
    "bulb": {"mesh": {"kind": "sphere"}, "tags": ["bulb"], "position": [0, 2, 0]}
  }},
  "foot": {"mesh": {"kind": "box"}, "tags": ["foot"], "position": [0, 3, 0]}
}})"}};

/// The tags of a node and of those above it. The `source` node that `extract` makes has none, and counts as
/// the node that it was taken from.
std::string tagPath(const World& world, NodeId node) {
  if (!node) return "";
  const std::vector<std::string> tags = world.tags(node);
  return tagPath(world, world.parent(node)) + (tags.empty() ? "" : tags[0] + "/");
}

/// The node's X in the space of the tagged node above it, which a cell between the two does not change.
double offsetOf(const World& world, NodeId node) {
  const NodeId parent = world.parent(node);
  return world.exactPosition(node).x + (parent && world.tags(parent).empty() ? offsetOf(world, parent) : 0);
}

/// Wherever `mv` has put it.
std::string findSceneNamed(const std::string& root, const std::string& name) {
  for (const std::string& path : diskFiles()->list(root)) {
    if (path.ends_with("/" + name)) return path;
  }
  throw std::runtime_error(name + " is gone");
}

/// What the world of one file shows.
struct TownView {
  std::set<std::string> nodes;
  std::map<std::string, int> counts;
  /// For each tag, scale, position, roughness, key and reference: the nodes that have it.
  std::map<std::string, std::set<std::string>> holders;
  Diagnostics diagnostics;

  TownView() = default;
  explicit TownView(const std::string& path) {
    World world({.streams = false});
    must(world.load(path));
    diagnostics = world.diagnostics();
    world.forEach([&](NodeId node) {
      const std::string at = tagPath(world, node);
      const Value fields = world.definition(node);
      nodes.insert(at);
      if (!world.tags(node).empty()) ++counts[at];
      for (const std::string& tag : world.tags(node)) holders[tag].insert(at);
      holders[world.name(node)].insert(at);
      holders[fields["scale"].text()].insert(at);
      if (!world.tags(node).empty()) holders[fmt::format("at {}", offsetOf(world, node))].insert(at);
      if (world.source(node) == Source::Mesh || fields.find("mesh") != nullptr)
        holders[fields["material"]["roughness"].text()].insert(at);
      const Value links = world.get(node, "components.Link");
      for (const auto& [field, target] : links.members())
        holders[field].insert(at + " -> " + tagPath(world, target.asNode()));
    });
  }
};

/// Makes random changes to the files on disk. Each writes a text that is found nowhere else: its mark.
class TownBranch {
 public:
  /// Both sides of a trial prefer one file, and one top-level node of it, so that their changes often meet.
  TownBranch(std::string root, unsigned seed, unsigned side, bool partitions)
      : root_(std::move(root)),
        partitions_(partitions),
        random_(2 * seed + side),
        favourite_(std::mt19937(seed)()),
        number_(7100 + 100 * side) {}

  void change() {
    for (std::size_t count = 1 + random_() % 3; count > 0; --count) changeOnce();
    for (const auto& file : kTownFiles) views[file.first] = TownView(findSceneNamed(root_, file.first));
  }

  /// By the name of the file in which they were made.
  std::map<std::string, std::vector<std::string>> marks;
  std::map<std::string, std::vector<std::string>> removed;
  std::map<std::string, TownView> views;
  std::set<std::string> changedFiles;
  std::string log;

 private:
  void changeOnce() {
    file_ = kTownFiles[(random_() % 4 == 0 ? random_() : favourite_) % 5 / 2].first;
    const std::string path = findSceneNamed(root_, file_);
    World world({.streams = false});
    Workspace workspace(world);
    ++number_;
    if (random_() % 12 == 0) {
      const std::string folder = fmt::format("{}/{}/", root_, file_.substr(0, 4));
      done("mv", moveFile(workspace, path, folder));
      return;
    }
    const Scene scene = must(workspace.open(path));
    if (partitions_ && random_() % 3 == 0) {
      done("partition", partitionScene(scene, {.cellSize = favourite_ % 2 == 0 ? 4. : 100.}));
      return;
    }
    std::vector<NodeId> all;
    std::vector<NodeId> own;
    const std::vector<NodeId> roots = world.roots();
    const NodeId focus =
        roots.empty() || random_() % 4 == 0 ? NodeId{} : roots[favourite_ / 5 % roots.size()];
    world.forEach([&](NodeId node) {
      if (world.tags(node).empty() || (focus && node != focus && !world.contains(focus, node))) return;
      all.push_back(node);
      if (world.origin(node) == Origin::File) own.push_back(node);
    });
    if (all.empty()) return;
    const auto oneOf = [&](const std::vector<NodeId>& nodes) { return nodes[random_() % nodes.size()]; };
    const NodeId other = oneOf(all);
    const NodeId first = oneOf(own.empty() ? all : own);
    own.empty() || random_() % 2 == 0 ? edit(scene, random_() % 2 == 0 ? first : oneOf(all), other)
                                      : restructure(scene, first, oneOf(own));
    must(scene.save({.sync = false}));
  }

  void edit(const Scene& scene, NodeId node, NodeId other) {
    const World& world = scene.world();
    const std::string address = world.address(node);
    const unsigned choice = random_() % 6;
    if (choice == 0) {
      remove(scene, node);
    } else if (choice == 1) {
      add(scene, random_() % 3 == 0 ? "extra" : fmt::format("node{}", number_), address, "mesh");
    } else if (choice == 2) {
      const std::string field = fmt::format("to{}", number_);
      mark(scene, field,
           Edit::set(address, "components.Link." + field, Value::Object{{"$ref", world.address(other)}}));
    } else if (choice == 3 && world.source(node) == Source::Mesh) {
      const Value roughness = must(Value::parse(fmt::format("0.{}1", number_)));
      mark(scene, roughness.text(), Edit::set(address, "material.roughness", roughness));
    } else if (choice == 4 && partitions_) {
      const double x = 20 + (number_ - 7100) / 4.;
      const double inCell = x - (offsetOf(world, node) - world.exactPosition(node).x);
      mark(scene, fmt::format("at {}", x), Edit::set(address, "position", Value::Array{inCell, 0, 0}));
    } else {
      mark(scene, std::to_string(number_), Edit::set(address, "scale", number_));
    }
  }

  void restructure(const Scene& scene, NodeId node, NodeId other) {
    const World& world = scene.world();
    const std::string key = world.address(node);
    const std::string otherKey = world.address(other);
    const std::string fresh = fmt::format("key{}", number_);
    const auto rename = [&](const std::string& from, const std::string& to) {
      return done(fmt::format("rename {} {}", from, to), renameNode(scene, from, to));
    };
    const unsigned choice = random_() % 9;
    if (choice == 0) {
      if (rename(key, fresh)) marks[file_].push_back(fresh);
    } else if (choice == 1) {
      if (rename(key, fresh)) add(scene, key, "", "mesh");
    } else if (choice == 2) {
      if (node != other && rename(key, fresh) && rename(otherKey, key)) rename(fresh, otherKey);
    } else if (choice == 3 && file_ == kTownFiles[0].first) {
      // Only where no other file has addresses, since nothing records that the key has named another node.
      remove(scene, node);
      add(scene, key, "", "light");
    } else if (choice == 4) {
      const Result<Edited> copy = scene.edit(Edit::duplicate(key));
      const std::string tag = fmt::format("tag{}", number_);
      if (done("duplicate " + key, copy))
        mark(scene, tag, Edit::set(copy->addresses[0], "tags", Value::Array{Value(tag)}));
    } else if (choice < 7 || world.source(node) != Source::Prefab) {
      done("extract " + key,
           extractPrefab(scene, key, fmt::format("{}/parts/p{}.scene.json", root_, number_)));
    } else {
      done("unpack " + key, unpackInstance(scene, key));
    }
  }

  void add(const Scene& scene, const std::string& key, const std::string& parent, const char* source) {
    const std::string tag = fmt::format("tag{}", number_);
    mark(
        scene, tag,
        Edit::add(key, Value::Object{{source, Value::Object{}}, {"tags", Value::Array{Value(tag)}}}, parent));
  }

  void remove(const Scene& scene, NodeId node) {
    const std::string at = tagPath(scene.world(), node);
    const Edit edit = Edit::remove(scene.world().address(node));
    if (done(edit.toJson().text(), scene.edit(edit))) removed[file_].push_back(at);
  }

  void mark(const Scene& scene, const std::string& text, const Edit& edit) {
    if (done(edit.toJson().text(), scene.edit(edit))) marks[file_].push_back(text);
  }

  /// A change that is refused is simply not made.
  template <class T>
  bool done(const std::string& what, const Result<T>& result) {
    if (!result) return false;
    log += fmt::format("  {}: {}\n", file_, what);
    changedFiles.insert(file_);
    return true;
  }

  std::string root_;
  bool partitions_;
  std::mt19937 random_;
  std::size_t favourite_;
  unsigned number_;
  std::string file_;
};

/// Whether a warning about an address or a field stands at a member whose text holds `mark`.
bool warnsOfMark(const TownView& view, const std::string& mark) {
  return std::ranges::any_of(view.diagnostics, [&](const Diagnostic& warning) {
    if (warning.code == "unknown-component" || warning.code == "moved-file" || warning.where.line == 0)
      return false;
    const std::string text = readText(warning.where.file);
    std::size_t line = 0;
    for (int i = 1; i < warning.where.line; ++i) line = text.find('\n', line) + 1;
    const std::size_t at = line + static_cast<std::size_t>(warning.where.column) - 1;
    Scanner scanner(text, at);
    std::string scratch;
    if (!scanner.attempt([&] {
          scanner.key(scratch);
          scanner.skip();
        }))
      return false;
    // A reference's mark is the name of the field that holds it.
    const std::size_t start = text.compare(at, 6, R"("$ref")") == 0 ? text.rfind("\"to", at) : at;
    return text.substr(start, scanner.offset() - start).find(mark) != std::string::npos;
  });
}

class GitProperty : public GitTest {
 protected:
  std::string root() const { return folder.path("my town"); }

  /// Of one side's changes in one file.
  void expectChangesArrive(const std::string& file, TownBranch& side, TownBranch& other, const TownView& base,
                           TownView& merged) {
    // What the other side took out of a prefab is gone for good reason. In the same file it is a conflict.
    const auto goneWithPrefab = [&](const std::string& holder) {
      const auto under = [&](const std::string& node) {
        return holder.starts_with(node) || holder.find(" -> " + node) != std::string::npos;
      };
      return std::ranges::none_of(other.removed[file], under) &&
             std::ranges::any_of(base.nodes, [&](const std::string& node) {
               return under(node) && !other.views[file].nodes.contains(node);
             });
    };
    // A warning is enough only for what the other side did to a prefab: the merge of one file has no excuse.
    const bool prefabChanged = std::ranges::any_of(other.changedFiles, [&](const std::string& changed) {
      return changed != file && changed != kTownFiles[0].first && file != kTownFiles[2].first;
    });
    const auto reported = [&](const std::string& mark) { return prefabChanged && warnsOfMark(merged, mark); };
    for (const std::string& mark : side.marks[file]) {
      const std::set<std::string>& meant = side.views[file].holders[mark];
      if (meant.empty() || std::ranges::any_of(meant, goneWithPrefab) || reported(mark)) continue;
      ++marksFound_;
      EXPECT_EQ(merged.holders[mark], meant) << mark << " in " << file;
    }
    for (const std::string& node : side.removed[file]) {
      EXPECT_TRUE(!merged.nodes.contains(node) || reported("removed")) << node << " is back in " << file;
    }
    for (const std::string& node : side.views[file].nodes) {
      if (!other.views[file].nodes.contains(node) || !base.nodes.contains(node)) continue;
      EXPECT_TRUE(merged.nodes.contains(node) || reported("removed")) << node << " is lost in " << file;
    }
  }

  std::string allScenes() const {
    std::string text;
    for (const std::string& path : diskFiles()->list(root())) {
      if (path.ends_with(".scene.json")) text += path + "\n" + readText(path) + "\n";
    }
    return text;
  }

  /// Gives whether the merge was clean.
  bool runTrial(unsigned seed, const std::map<std::string, TownView>& base) {
    std::array sides{TownBranch(root(), seed, 0, partitions_),
                     TownBranch(root(), seed, 1, partitions_ && seed % 3 == 0)};
    for (const std::size_t side : {1, 0}) {
      mustGit({"checkout", "--force", "-B", side == 0 ? "ours" : "theirs", "start"});
      sides[side].change();
      commit();
    }
    const bool rebases = seed % 4 == 3;
    const Outcome merge = rebases
                              ? git({"rebase", "theirs"})
                              : git({"-c", "merge.directoryRenames=false", "merge", "--no-edit", "theirs"});
    SCOPED_TRACE(fmt::format("seed {}\nours:\n{}theirs:\n{}{}{}", seed, sides[0].log, sides[1].log, merge.out,
                             merge.err));
    const auto settle = [&](const std::vector<std::string>& options) {
      std::vector<std::string> words = split(mustGit({"diff", "--name-only", "--diff-filter=U"}), '\n');
      words.pop_back();
      words.insert(words.begin(), "settle");
      words.insert(words.end(), options.begin(), options.end());
      return diorama(words);
    };
    // Git stops where the file of a cell has to change, though nothing conflicts.
    const bool isClean = merge.status == 0 || (partitions_ && settle({}).status == 0);
    if (partitions_ && isClean) mustDiorama({"check", "--fix", "."});
    if (!isClean) {
      std::vector<std::string> options{seed % 2 == 0 ? "--ours" : "--theirs"};
      // `--both` doubles nodes on purpose.
      if (seed % 3 != 0 && !partitions_) options.emplace_back("--both");
      const Outcome settled = settle(options);
      // Two partitions into different folders are refused, with that advice.
      if (settled.err.find("undo the partition of one side") != std::string::npos) {
        mustGit({rebases ? "rebase" : "merge", "--abort"});
        return false;
      }
      EXPECT_EQ(settled.status, 0) << settled;
      EXPECT_EQ(mustGit({"ls-files", "--unmerged"}), "");
    }
    SCOPED_TRACE(allScenes());
    const bool partitioned = (sides[0].log + sides[1].log).find(": partition") != std::string::npos;
    for (const auto& [file, text] : kTownFiles) {
      TownView merged;
      EXPECT_NO_THROW(merged = TownView(findSceneNamed(root(), file)));
      EXPECT_FALSE(hasErrors(merged.diagnostics)) << Error{merged.diagnostics}.text();
      for (const auto& [node, count] : merged.counts) {
        const auto countIn = [&, &at = node](TownBranch& side) { return side.views[file].counts[at]; };
        EXPECT_TRUE(!partitioned || count <= std::max({1, countIn(sides[0]), countIn(sides[1])}))
            << node << " is doubled in " << file;
      }
      for (std::size_t side = 0; side < 2 && isClean; ++side)
        expectChangesArrive(file, sides[side], sides[1 - side], base.at(file), merged);
    }
    if (rebases && merge.status != 0) mustGit({"rebase", "--abort"});
    return isClean;
  }

  void runTrials();

  /// Whether the files have version 2, and `partition` is among the steps.
  bool partitions_ = false;
  unsigned marksFound_ = 0;
};

void GitProperty::runTrials() {
  const auto setting = [](const char* name, unsigned otherwise) {
    const char* const asked = std::getenv(name);
    return asked != nullptr ? static_cast<unsigned>(std::stoul(asked)) : otherwise;
  };
  const unsigned first = setting("DIORAMA_GIT_SEED", 0);
  const unsigned trials = setting("DIORAMA_GIT_TRIALS", 12);
  for (const auto& [file, text] : kTownFiles)
    write(file, (partitions_ ? R"({"diorama": 2, )" + text.substr(1) : text) + "\n");
  startProject();
  mustGit({"tag", "start"});
  std::map<std::string, TownView> base;
  for (const auto& file : kTownFiles) base[file.first] = TownView(pathOf(file.first));
  unsigned clean = 0;
  for (unsigned seed = first; seed < first + trials; ++seed) clean += runTrial(seed, base) ? 1 : 0;
  fmt::print("Of {} pairs of branches, {} merged cleanly, with {} changes traced.\n", trials, clean,
             marksFound_);
  EXPECT_GE(marksFound_, trials / 4);
}

TEST_F(GitProperty, ChangesReachTheirNodesOrAreReported) { runTrials(); }

TEST_F(GitProperty, ChangesFollowNodesIntoCells) {
  partitions_ = true;
  runTrials();
}

}  // namespace
}  // namespace diorama::test
