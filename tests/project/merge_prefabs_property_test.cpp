// Two branches edit a random project of version 2. A clean merge must equal one set of edits followed by the
// other.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <diorama/merge.hpp>
#include <diorama/refactor.hpp>
#include <functional>
#include <random>
#include <tuple>

#include "core/paths.hpp"
#include "document/document.hpp"
#include "document/format/field_path.hpp"
#include "support/random_prefabs.hpp"
#include "support/support.hpp"
#include "support/untidy.hpp"

namespace diorama::test {
namespace {

using TextEdit = std::function<Result<>(Document&)>;

unsigned prefabMergeTrials(unsigned usual) {
  const char* const asked = std::getenv("DIORAMA_MERGE_TRIALS");
  return asked != nullptr ? static_cast<unsigned>(std::stoul(asked)) : usual;
}

/// Draws edits that name their nodes by key, so that they can be repeated on another version.
class PrefabEditor {
 public:
  PrefabEditor(RandomPrefabs& random, const std::string& base, std::string side)
      : document(must(Document::parse(base, RandomPrefabs::name(0)))),
        random_(random),
        side_(std::move(side)) {}

  void editAtRandom(bool mayRemove) {
    for (int count = 1 + random_.below(3); count > 0;) {
      const TextEdit edit = draw(random_.below(mayRemove ? 14 : 10));
      if (!edit(*document)) continue;
      edits.push_back(edit);
      --count;
    }
  }

  std::unique_ptr<Document> document;
  std::vector<TextEdit> edits;

 private:
  std::string anyKey() {
    std::vector<std::string> keys;
    for (DefId id = document->nextBelow(kFileDef); id != kNoDef; id = document->nextBelow(id))
      keys.emplace_back((*document)[id].key);
    return keys.empty() ? "gone" : keys[random_.below(keys.size())];
  }

  /// It fails where the node is gone, but makes a root.
  static TextEdit onNode(const std::string& key, const std::function<Result<>(Document&, DefId)>& edit) {
    return [=](Document& text) {
      if (key == kRootKey && text.root() == kNoDef) must(text.insert({}, kRootKey, Value::Object{}));
      return text.find(key) != kNoDef ? edit(text, text.find(key)) : fail("gone", key);
    };
  }

  TextEdit draw(int kind) {
    const std::string key = anyKey();
    const std::string other = anyKey();
    const std::string fresh = fmt::format("{}{}", side_, made_++);
    const int number = 10 + random_.below(1000);
    const std::vector<VariantSet>& sets = document->file().variants;
    const VariantSet* const set = sets.empty() ? nullptr : &sets[random_.below(sets.size())];
    const FieldPath choice = set != nullptr ? FieldPath{"variants", set->name,
                                                        set->choices[random_.below(set->choices.size())].name}
                                            : FieldPath{"variants", fresh, "only"};
    const auto addTo = [=](const std::string& name) {
      return [=](Document& text) {
        return text
            .insert({kFileDef, fmt::format("{}/{}/{}", choice[1], name, key)}, fresh,
                    Value::Object{{"scale", number}})
            .map([](DefId) {});
      };
    };
    const std::array<TextEdit, 14> kinds{
        onNode(key,
               [=](Document& text, DefId id) -> Result<> {
                 const Value overrides = text.value(id)["overrides"];
                 if (overrides.size() == 0) return fail("gone", key);
                 return text.set(id,
                                 {"overrides", overrides.members()[number % overrides.size()].first, "scale"},
                                 number);
               }),
        onNode(key, [=](Document& text,
                        DefId id) { return text.set(id, {"components", "Plain", fresh}, number); }),
        onNode(key, [=](Document& text, DefId id) { return text.set(id, {"scale"}, number); }),
        onNode(key,
               [=](Document& text, DefId id) {
                 return text.set(id, {"components", "Aim", fresh}, Value::Object{{"$ref", other}});
               }),
        [=](Document& text) { return text.set(kFileDef, {"params", fresh}, number); },
        [=](Document& text) { return text.set(kFileDef, joined(choice, FieldPath{key, "scale"}), number); },
        addTo(choice[2]),
        addTo(fresh),
        [=](Document& text) { return text.set(kFileDef, {"variants", choice[1], fresh}, Value::Object{}); },
        onNode(
            std::string(kRootKey),
            [=](Document& text, DefId id) { return text.set(id, {"components", "Plain", fresh}, number); }),
        onNode(key, [](Document& text, DefId id) { return text.remove(id); }),
        [=](Document& text) { return text.unset(kFileDef, choice); },
        onNode(key,
               [=](Document& text, DefId id) {
                 return text.move(id, {kFileDef, fmt::format("{}/{}/__root", choice[1], choice[2])});
               }),
        onNode(key, [=](Document& text, DefId id) { return text.move(id, {}); })};
    return kinds[kind];
  }

  RandomPrefabs& random_;
  std::string side_;
  int made_ = 0;
};

/// Drops the objects that mean nothing when they are empty. A choice, three levels down, does mean something.
void dropEmptyObjects(Value& value, const FieldPath& at = {}) {
  if (!value.isObject()) return;
  for (auto& [key, member] : value.editMembers()) dropEmptyObjects(member, joined(at, {&key, 1}));
  if (at.size() == 2 && at[0] == "variants") return;
  if (!at.empty() && (at.back() == "nodes" || at.back() == "children")) return;
  std::erase_if(value.editMembers(), [](const Value::Member& member) {
    return member.second.isObject() && member.second.size() == 0;
  });
}

/// The file without its order, but for each set's default.
Value mergedContentOf(const std::string& text) {
  Value file = must(Value::parse(text));
  dropEmptyObjects(file);
  Value defaults = Value::Object{};
  for (const auto& [set, choices] : file["variants"].members()) defaults.set(set, choices.members()[0].first);
  file.set("defaults", defaults);
  return file;
}

std::string afterEdits(const std::string& text, const std::vector<TextEdit>& edits) {
  const auto document = must(Document::parse(text, RandomPrefabs::name(0)));
  for (const TextEdit& edit : edits) std::ignore = edit(*document);
  return document->bytes();
}

std::shared_ptr<MemoryFiles> filesOfProject(const RandomPrefabs& project) {
  auto files = std::make_shared<MemoryFiles>();
  for (const auto& [name, scene] : project.files) files->write(name, scene.pretty());
  return files;
}

TEST(MergePrefabsProperty, ACleanMergeEqualsBothSetsOfEditsInTurn) {
  const unsigned trials = prefabMergeTrials(100);
  unsigned clean = 0;
  for (unsigned seed = 0; seed < trials && !HasFailure(); ++seed) {
    RandomPrefabs project(seed, {.expressions = true, .moves = true});
    const std::string name = RandomPrefabs::name(0);
    std::mt19937 random(seed);
    const std::string base =
        seed % 3 == 0 ? UntidyWriter(random).write(project.files[name]) : project.files[name].pretty();
    std::array sides{PrefabEditor(project, base, "ours"), PrefabEditor(project, base, "theirs")};
    for (PrefabEditor& side : sides) side.editAtRandom(true);
    const std::array texts{sides[0].document->bytes(), sides[1].document->bytes()};
    SCOPED_TRACE(fmt::format("seed {}\nbase {}\nours {}\ntheirs {}", seed, base, texts[0], texts[1]));
    const auto merge = [&](OnConflict way) {
      return must(mergeScenes({base, name}, {texts[0], name}, {texts[1], name}, way,
                              {name, filesOfProject(project)}));
    };
    const MergedScene merged = merge(OnConflict::TakeOurs);
    ASSERT_EQ(codeOf(Document::parse(merged.bytes, name)), "ok") << merged.bytes;
    if (!merged.conflicts.empty()) {
      EXPECT_EQ(codeOf(Document::parse(merge(OnConflict::TakeTheirs).bytes, name)), "ok");
      continue;
    }
    ++clean;
    const Value content = mergedContentOf(merged.bytes);
    EXPECT_TRUE(content == mergedContentOf(afterEdits(texts[0], sides[1].edits)) ||
                content == mergedContentOf(afterEdits(texts[1], sides[0].edits)))
        << merged.bytes;
  }
  EXPECT_GT(clean, trials / 2);
}

/// The project on disk after a change to its main scene's text and then a refactoring; null if that is
/// refused.
std::shared_ptr<MemoryFiles> projectAfter(
    const RandomPrefabs& project, const std::string& main,
    const std::function<Result<Refactored>(Workspace&, const TempFolder&)>& refactor) {
  const TempFolder folder;
  folder.write("diorama.project.json", "{}");
  for (const auto& [name, scene] : project.files)
    folder.write(name, name == RandomPrefabs::name(0) ? main : scene.pretty());
  World world;
  Workspace workspace(world);
  const Result<Refactored> done = refactor(workspace, folder);
  if (!done || !done->warnings.empty()) return nullptr;
  auto files = std::make_shared<MemoryFiles>();
  for (const std::string& path : diskFiles()->list(folder.root()))
    files->write(std::string(fileNameOf(path)), readText(path));
  return files;
}

TEST(MergePrefabsProperty, EditsFollowARenameAsIfTheyHadComeFirst) {
  const unsigned trials = prefabMergeTrials(24);
  unsigned renamed = 0;
  for (unsigned seed = 0; seed < trials && !HasFailure(); ++seed) {
    RandomPrefabs project(seed, {.moves = true});
    const std::string name = RandomPrefabs::name(0);
    const std::string base = project.files[name].pretty();
    PrefabEditor theirs(project, base, "theirs");
    theirs.editAtRandom(false);
    const Value& file = project.files[name];
    if (file["nodes"].size() == 0) continue;
    const std::string key = file["nodes"].members()[project.below(file["nodes"].size())].first;
    const auto rename = [&](Workspace& workspace, const TempFolder& folder) {
      return workspace.open(folder.path(name)).and_then([&](const Scene& scene) {
        if (seed % 3 == 1 && file["variants"].size() > 0)
          return renameChoice(scene, file["variants"].members()[0].first, "a", "renamed");
        if (seed % 3 == 2 && file["params"].size() > 0)
          return renameParameter(scene, file["params"].members()[0].first, "renamed");
        return renameNode(scene, key, "renamed");
      });
    };
    const std::string edited = theirs.document->bytes();
    const auto ours = projectAfter(project, base, rename);
    const auto expected = projectAfter(project, edited, rename);
    if (!ours || !expected) continue;
    ++renamed;
    const auto old = filesOfProject(project);
    const MergedScene merged =
        must(mergeScenes({base, name, "", old}, {must(ours->read(name)), name, "", ours},
                         {edited, name, "", old}, OnConflict::Mark, {name, ours}));
    SCOPED_TRACE(fmt::format("seed {}\nours {}\ntheirs {}\nmerged {}", seed, must(ours->read(name)), edited,
                             merged.bytes));
    ASSERT_TRUE(merged.conflicts.empty()) << merged.conflicts[0].text();
    EXPECT_TRUE(mergedContentOf(merged.bytes) == mergedContentOf(must(expected->read(name))))
        << must(expected->read(name));
  }
  EXPECT_GT(renamed, trials / 3);
}

/// What the naive composer makes of a project, with each choice of its two usual sets.
Value composedWorldsOf(const MemoryFiles& files, const std::string& main) {
  std::map<std::string, Value> texts{{RandomPrefabs::name(0), must(Value::parse(main))}};
  for (const std::string& name : {RandomPrefabs::name(1), RandomPrefabs::name(2), RandomPrefabs::name(3),
                                  std::string("made.scene.json")}) {
    if (const Result<std::string> text = files.read(name)) texts[name] = must(Value::parse(*text));
  }
  Value nodes = Value::Object{};
  for (const std::string choice : {"a", "b"}) {
    const NaiveWorld world(texts, RandomPrefabs::name(0), Value::Object{{"kind", choice}, {"style", choice}});
    for (const NaiveWorld::Row& row : world.rows()) {
      nodes.set(choice + " " + row.address,
                Value::Array{row.parent, glm::round(row.matrix.axis(0) * 8.F), row.visible, row.hasMesh,
                             row.material, row.components, row.tags});
    }
  }
  return nodes;
}

TEST(MergePrefabsProperty, EditsFollowAnExtractionOrUnpackingAsIfTheyHadComeFirst) {
  const unsigned trials = prefabMergeTrials(24);
  unsigned clean = 0;
  for (unsigned seed = 0; seed < trials && !HasFailure(); ++seed) {
    RandomPrefabs project(seed);
    const std::string name = RandomPrefabs::name(0);
    const std::string base = project.files[name].pretty();
    PrefabEditor theirs(project, base, "theirs");
    theirs.editAtRandom(false);
    if (project.files[name]["nodes"].size() == 0) continue;
    const std::string key = project.files[name]["nodes"].members()[0].first;
    const auto refactor = [&](Workspace& workspace, const TempFolder& folder) {
      return workspace.open(folder.path(name)).and_then([&](const Scene& scene) {
        return seed % 2 == 0 ? extractPrefab(scene, key, folder.path("made.scene.json"))
                             : unpackInstance(scene, key);
      });
    };
    const std::string edited = theirs.document->bytes();
    const auto ours = projectAfter(project, base, refactor);
    const auto expected = ours ? projectAfter(project, edited, refactor) : nullptr;
    if (!expected) continue;
    const auto old = filesOfProject(project);
    const MergedScene merged =
        must(mergeScenes({base, name, "", old}, {must(ours->read(name)), name, "", ours},
                         {edited, name, "", old}, OnConflict::TakeTheirs, {name, ours}));
    if (!merged.conflicts.empty()) continue;
    ++clean;
    const Value wanted = composedWorldsOf(*expected, must(expected->read(name)));
    const Value got = composedWorldsOf(*ours, merged.bytes);
    SCOPED_TRACE(fmt::format("seed {}\nbase {}\nours {}\ntheirs {}\nmerged {}", seed, base,
                             must(ours->read(name)), edited, merged.bytes));
    EXPECT_EQ(got.size(), wanted.size());
    for (const auto& [address, node] : wanted.members())
      ASSERT_TRUE(got[address] == node) << address << got[address].text() << node.text();
  }
  EXPECT_GT(clean, trials / 4);
}

}  // namespace
}  // namespace diorama::test
