// The first file is the base, and the files `ours` and `theirs` are the two sides.
#include <diorama/merge.hpp>
#include <diorama/scene.hpp>

#include "document/document.hpp"
#include "document/keyed/keyed.hpp"
#include "fuzz/targets/inputs.hpp"
#include "fuzz/targets/promises.hpp"

namespace diorama::fuzz {
namespace {

/// A scene of the sample project after one op; nothing when that edits another file.
std::optional<std::string> sampleAfter(const std::string& name, std::string_view op) {
  World world({.files = Bundle().project()});
  Workspace workspace(world);
  const Scene scene = required(workspace.open(kFolder + name), "the sample project loads");
  const Edit edit = Edit::fromJson(Value::parse(op).value()).value();
  return edit.file.empty() && scene.edit(edit) ? std::optional(scene.text()) : std::nullopt;
}

/// A scene of the sample project, with the results of two ops as its sides.
std::vector<Bundle> sampleMerges() {
  std::vector<Bundle> merges;
  for (const auto& [name, ops] :
       {std::pair("main.scene.json", sampleOps()), {"level.scene.json", levelOps()}}) {
    Inputs sides;
    for (const std::string& op : ops) {
      if (const auto text = sampleAfter(name, op)) sides.push_back(*text);
    }
    for (std::size_t i = 0; i < sides.size(); ++i)
      merges.push_back(
          {sampleProject().at(name), {{"ours", sides[i]}, {"theirs", sides[(i + 1) % sides.size()]}}});
  }
  return merges;
}

}  // namespace

bool runMerge(std::string_view input) {
  Bundle bundle = Bundle::split(input);
  const SceneVersion base{bundle.first, "base"};
  const SceneVersion ours{bundle.named["ours"], "ours"};
  const SceneVersion theirs{bundle.named["theirs"], "theirs"};
  const CompareOptions options{kMain, bundle.project()};
  const Result<MergedScene> merged = mergeScenes(base, ours, theirs, OnConflict::Mark, options);
  if (!merged) {
    const auto loads = [](const SceneVersion& version) {
      return !isKeyedText(version.bytes) && Document::parse(version.bytes, kMain);
    };
    require(!loads(base) || !loads(ours) || !loads(theirs), "versions that load can be merged",
            merged.error().text());
    return refused(merged.error());
  }
  if (merged->conflicts.empty()) required(Document::parse(merged->bytes, kMain), "a clean merge loads");
  for (const Conflict& conflict : merged->conflicts)
    require(!conflict.text().empty() && conflict.toJson().isObject(), "a conflict can be shown");
  for (const OnConflict side : {OnConflict::TakeOurs, OnConflict::TakeTheirs}) {
    if (merged->conflicts.empty()) break;
    const MergedScene settled =
        required(mergeScenes(base, ours, theirs, side, options), "conflicts can be settled");
    required(Document::parse(settled.bytes, kMain), "a settled merge loads");
  }

  // A comment keeps the merge from seeing at once that one side is the base.
  const SceneVersion remarked{base.bytes + "\n// x\n", "ours"};
  if (!Document::parse(remarked.bytes, kMain)) return true;
  const MergedScene oneSided = required(mergeScenes(base, remarked, theirs, OnConflict::Mark, options),
                                        "one side's changes can be merged");
  if (!oneSided.conflicts.empty())
    throw Broken("one side's changes are no conflict", oneSided.conflicts[0].text());
  const auto lost =
      required(diffScenes(theirs, {oneSided.bytes, "merged"}, options), "a merge can be compared");
  for (const Difference& change : required(diffScenes(base, theirs, options), "versions can be compared"))
    require(!change.text().empty() && change.toJson().isObject(), "a difference can be shown");
  if (!lost.empty()) throw Broken("one side's changes all arrive", lost[0].text());
  return true;
}

Inputs mergeSeeds() {
  Inputs seeds;
  for (const Bundle& merge : sampleMerges()) seeds.push_back(merge.joined());
  for (const std::string& scene : sceneSeeds()) {
    if (scene.size() < 500)
      seeds.push_back(Bundle{scene, {{"ours", scene + "\n"}, {"theirs", scene}}}.joined());
  }
  return seeds;
}

}  // namespace diorama::fuzz
