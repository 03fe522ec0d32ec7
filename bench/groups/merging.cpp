#include <fmt/core.h>

#include <diorama/merge.hpp>
#include <diorama/world.hpp>
#include <string>

#include "bench.hpp"

namespace diorama::bench {
namespace {

/// Every hundredth box gains a field, and a node is appended.
std::string branchOfFlat(std::string_view flat, std::string_view field, std::string_view newKey) {
  constexpr std::string_view kStart = R"({"mesh")";
  std::string text;
  std::size_t from = 0;
  for (std::size_t at = flat.find(kStart), count = 0; at != std::string_view::npos;
       at = flat.find(kStart, at + 1)) {
    if (count++ % 100 != 0) continue;
    text.append(flat.substr(from, at + 1 - from)).append(field).append(", ");
    from = at + 1;
  }
  const std::size_t end = flat.rfind("\n  }");
  return text.append(flat.substr(from, end - from))
      .append(fmt::format(",\n    \"{}\": {{}}", newKey))
      .append(flat.substr(end));
}

struct MergeTimes {
  double diff = 0;
  double merge = 0;
  double conflicts = 0;
};

/// From files on disk to the result, as a load is timed.
MergeTimes timeMerging(const Context& context, const std::string& flat) {
  const std::string base = context.write("base.scene.json", flat);
  const std::string ours = context.write("ours.scene.json", branchOfFlat(flat, R"("scale": 2)", "mine"));
  const std::string theirs =
      context.write("theirs.scene.json", branchOfFlat(flat, R"("locked": true)", "yours"));
  const std::string rival = context.write("rival.scene.json", branchOfFlat(flat, R"("scale": 3)", "yours"));
  const auto read = [](const std::string& path) { return SceneVersion{must(diskFiles()->read(path)), path}; };
  std::size_t changes = 0;
  MergeTimes times;
  times.diff = leastTime(3, [&] { changes = must(diffScenes(read(base), read(ours))).size(); });
  times.merge = leastTime(3, [&] {
    const MergedScene merged = must(mergeScenes(read(base), read(ours), read(theirs)));
    require(merged.conflicts.empty() && merged.bytes.rfind("yours") != std::string::npos,
            "the merge is clean");
  });
  times.conflicts = leastTime(3, [&] {
    require(must(mergeScenes(read(base), read(ours), read(rival))).conflicts.size() == changes - 1,
            "each changed box conflicts");
  });
  return times;
}

void measureMerging(const Context& context) {
  const Report report{"flat"};
  const double load = leastTime(3, [&] { must(World().load(context.flat())); });
  const std::string flat = must(diskFiles()->read(context.flat()));
  const MergeTimes whole = timeMerging(context, flat);
  const MergeTimes tenth =
      timeMerging(context, flat.substr(0, flat.rfind(",\n", flat.size() / 10)) + "\n  }\n}\n");
  const auto show = [&](std::string_view name, double time, double tenthTime) {
    report.value(fmt::format("{}_wall", name), time, "ms");
    report.value(fmt::format("{}_over_load", name), time / load, "ratio", {.atMost = 5});
    report.value(fmt::format("{}_growth", name), time / tenthTime, "ratio", {.atMost = 15});
  };
  show("diff", whole.diff, tenth.diff);
  show("merge", whole.merge, tenth.merge);
  show("merge_conflicts", whole.conflicts, tenth.conflicts);
}

const Group kMergingGroup("merging", "diff and merge of the flat scene, with 1% of it changed on each side",
                          measureMerging);

}  // namespace
}  // namespace diorama::bench
