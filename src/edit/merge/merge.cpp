// A merge is made in one side's document, as splices. With conflicts it is made twice, once for each winner,
// and the markers go where the two results differ.
#include <algorithm>
#include <diorama/merge.hpp>
#include <tuple>

#include "document/document_text.hpp"
#include "edit/merge/field_merge.hpp"
#include "edit/merge/markers.hpp"
#include "edit/merge/plan.hpp"
#include "edit/merge/versions.hpp"

namespace diorama {
namespace merging {
namespace {

bool laidOutAlike(const Document& a, const Document& b) {
  const auto traits = [](const Document& document) {
    const Habits& habits = document.state().habits;
    return std::tuple(habits.lines, habits.style.indent, habits.style.lineEnd, habits.style.colon,
                      habits.style.spreadArrays);
  };
  return traits(a) == traits(b);
}

/// Makes the references of all three versions use the keys that the merge will have.
Result<> followRenames(const Merge& merge, const Plan& plan) {
  const auto renamed = [&](const Lineage& node) {
    const auto differs = [&](Side side) {
      return node.in(side) && merge[side][node.ids[side]].key != node.key;
    };
    return node.exists && (differs(kBase) || differs(kHost) || differs(kGuest));
  };
  if (std::ranges::none_of(plan.nodes, renamed)) return {};
  for (const Side side : {kBase, kHost, kGuest}) {
    const NewKey newKey = [&](DefId id) { return renamed(plan.of(side, id)) ? plan.of(side, id).key : ""; };
    if (Result<> followed = merge.addresses->followRenames(merge[side], newKey); !followed) return followed;
  }
  return {};
}

Result<std::string> runMerge(Merge& merge) {
  Plan plan = planMerge(merge);
  if (Result<> weighed = weighRemovedParts(merge, plan); !weighed) return fail(std::move(weighed.error()));
  if (Result<> followed = followRenames(merge, plan); !followed) return fail(std::move(followed.error()));
  // The nodes whose text the guest changed, with the host's text before placing nodes alters it.
  std::vector<std::pair<const Lineage*, Entry>> changed;
  const auto entryIn = [&](Side side, const Lineage& node) {
    return node.in(side) ? &merge[side].entry(node.ids[side]) : nullptr;
  };
  for (const Lineage& node : plan.nodes) {
    if (!node.exists || !node.in(kHost) || !node.in(kGuest)) continue;
    if (entryIn(node.in(kBase) ? kBase : kHost, node)->text != entryIn(kGuest, node)->text)
      changed.emplace_back(&node, *entryIn(kHost, node));
  }
  if (Result<> applied = applyPlan(merge, plan); !applied) return fail(std::move(applied.error()));
  const bool guestAlike = laidOutAlike(merge[kHost], merge[kGuest]);
  for (const auto& [node, entry] : changed) {
    Result<> merged = mergeFields(merge, node->ids[kHost],
                                  {entryIn(kBase, *node), &entry, entryIn(kGuest, *node)}, guestAlike);
    if (!merged) return fail(std::move(merged.error()));
  }
  return merge[kHost].bytes();
}

/// Both results as one text with markers, in the host's encoding.
Result<std::string> markConflicts(const Merge& first, std::string oursBytes) {
  Merge second{first.documents, first.ours, opposite(first.winner), first.addresses};
  for (Document* document : first.documents) document->revert();
  Result<std::string> theirsBytes = runMerge(second);
  if (!theirsBytes) return theirsBytes;
  const FileState& state = first[kHost].state();
  const Result<DecodedText> ours = decodeText(std::move(oursBytes), first[kHost].path());
  const Result<DecodedText> theirs = decodeText(std::move(*theirsBytes), first[kHost].path());
  if (!ours || !theirs) return fail(ours ? theirs.error() : ours.error());
  return encodeText(withMarkers(ours->text, theirs->text, state.habits.style.lineEnd), state.encoding);
}

}  // namespace
}  // namespace merging

Result<MergedScene> mergeScenes(SceneVersion base, SceneVersion ours, SceneVersion theirs,
                                OnConflict onConflict, const CompareOptions& options) {
  using namespace merging;
  Addresses addresses({options.path.empty() ? ours.name : options.path, options.files});
  const bool oursUnchanged = ours.bytes == base.bytes;
  std::array versions{std::move(base), std::move(ours), std::move(theirs)};
  const auto documents = parseVersions(versions, 1);
  if (!documents) return fail(documents.error());
  Merge merge{
      {(*documents)[0].get(), (*documents)[1].get(), (*documents)[2].get()}, kHost, kHost, &addresses};
  if (oursUnchanged) return MergedScene{merge[kGuest].bytes(), {}};
  // A side that gave the whole file a new layout or encoding has made a change worth keeping.
  const auto restyled = [&](Side side) {
    return !laidOutAlike(merge[kBase], merge[side]) ||
           merge[kBase].state().encoding != merge[side].state().encoding;
  };
  if (restyled(kGuest) && !restyled(kHost) && merge[kBase].idLimit() > 1) {
    std::swap(merge.documents[kHost], merge.documents[kGuest]);
    merge.ours = kGuest;
  }
  merge.winner = onConflict == OnConflict::TakeTheirs ? opposite(merge.ours) : merge.ours;
  Result<std::string> bytes = runMerge(merge);
  if (bytes && !merge.conflicts.empty() && onConflict == OnConflict::Mark)
    bytes = markConflicts(merge, std::move(*bytes));
  if (!bytes) return fail(std::move(bytes.error()));
  return MergedScene{std::move(*bytes), std::move(merge.conflicts)};
}

}  // namespace diorama
