// A merge is made in one side's document, as splices. With conflicts it is made twice, once for each winner,
// and the markers go where the two results differ.
#include <fmt/core.h>

#include <algorithm>
#include <diorama/merge.hpp>
#include <iterator>
#include <tuple>

#include "document/storage/document_text.hpp"
#include "edit/edits/format_versions.hpp"
#include "edit/merge/choice_order.hpp"
#include "edit/merge/conflict_markers.hpp"
#include "edit/merge/field_merge.hpp"
#include "edit/merge/follow_partition.hpp"
#include "edit/merge/keep_both.hpp"
#include "edit/merge/keyed_versions.hpp"
#include "edit/merge/parameter_names.hpp"
#include "edit/merge/plan.hpp"
#include "edit/merge/refactorings.hpp"
#include "edit/merge/versions.hpp"

namespace diorama {
namespace merging {
namespace {

bool laidOutAlike(const Document& a, const Document& b) {
  const auto traits = [](const Document& document) {
    const TextStyle& textStyle = document.state().textStyle;
    return std::tuple(textStyle.lines, textStyle.style.indent, textStyle.style.lineEnd, textStyle.style.colon,
                      textStyle.style.spreadArrays);
  };
  return traits(a) == traits(b);
}

/// Makes the references of all three versions use the keys that the merge will have.
Result<> followRenames(const Merge& merge, const Plan& plan) {
  const auto renamed = [&](const MatchedNode& node) {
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
  Result<Plan> planned = alignParameters(merge).and_then([&] { return planMerge(merge); });
  if (!planned) return fail(std::move(planned.error()));
  Plan& plan = *planned;
  if (Result<> followed = followRenames(merge, plan); !followed) return fail(std::move(followed.error()));
  alignChoiceOverrides(merge, plan);
  BySide<Value> files;
  for (const Side side : kSides) {
    if (merge[side].file().version > 1) files[side] = merge[side].value(kFileDef);
  }
  // The nodes whose text the guest changed, with the host's text before placing nodes alters it.
  std::vector<std::pair<const MatchedNode*, Entry>> changed;
  const auto entryIn = [&](Side side, const MatchedNode& node) { return merge[side].entry(node.ids[side]); };
  for (const MatchedNode& node : plan.nodes) {
    if (!node.exists || !node.in(kHost) || !node.in(kGuest)) continue;
    if (entryIn(node.in(kBase) ? kBase : kHost, node).text != entryIn(kGuest, node).text ||
        (node.ids[kHost] == kFileDef && !plan.removals.empty()))
      changed.emplace_back(&node, entryIn(kHost, node));
  }
  if (Result<> applied = applyPlan(merge, plan).and_then([&] { return settleRemovals(merge, plan); });
      !applied)
    return fail(std::move(applied.error()));
  const bool guestAlike = laidOutAlike(merge[kHost], merge[kGuest]);
  for (const auto& [node, entry] : changed) {
    const Entry base = node->in(kBase) ? entryIn(kBase, *node) : Entry();
    const Entry guest = entryIn(kGuest, *node);
    Result<> merged =
        mergeFields(merge, node->ids[kHost], {node->in(kBase) ? &base : nullptr, &entry, &guest}, guestAlike);
    if (!merged) return fail(std::move(merged.error()));
  }
  return bytesInMergedOrder(merge, files);
}

/// Both results as one text with markers, in the encoding of ours.
Result<std::string> markConflicts(std::string oursBytes, std::string theirsBytes, const std::string& name) {
  const Result<DecodedText> ours = decodeText(std::move(oursBytes), name);
  const Result<DecodedText> theirs = decodeText(std::move(theirsBytes), name);
  if (!ours || !theirs) return fail(ours ? theirs.error() : ours.error());
  const std::size_t lineEnd = ours->text.find('\n');
  const bool crlf = lineEnd != std::string::npos && lineEnd > 0 && ours->text[lineEnd - 1] == '\r';
  return encodeText(withMarkers(ours->text, theirs->text, crlf ? "\r\n" : "\n"), ours->encoding);
}

/// The result has the version of the side that changed it. What the other side has written since the base
/// must mean the same in that version.
Result<> checkFormatVersions(const BySide<Document*>& documents, const Branches& branches) {
  const auto versionOf = [&](Side side) { return documents[side]->file().version; };
  if (versionOf(kHost) == versionOf(kGuest)) return {};
  const Side decides = versionOf(kHost) == versionOf(kBase) ? kGuest : kHost;
  const Document& other = *documents[opposite(decides)];
  const Document& base = *documents[kBase];
  const int older = std::min(versionOf(kHost), versionOf(kGuest));
  const MovedFiles files(branches.files(opposite(decides)));
  const VersionChange change{other, branches.path(), versionOf(decides), &files};
  const auto withRoot = [](const Document& document, DefId def) {
    Value fields = document.value(def);
    if (def == kFileDef && document.root() != kNoDef) fields.set("root", document.value(document.root()));
    return fields;
  };
  for (DefId def = kFileDef; def != kNoDef; def = other.nextBelow(def)) {
    Value fields = withRoot(other, def);
    // The places whose meaning depends on the version: newer fields, and material files, which may hold some.
    std::vector<FieldPath> places;
    for (NewerField& newer : findNewerFields(fields, fieldTableOf(def), older))
      places.push_back(std::move(newer.at));
    visitLinks(fields, fieldTableOf(def), older, [&](const Link& link, const Value& /*path*/) {
      if (link.file == FileRole::Material) places.push_back(link.at);
    });
    const DefId old = def == kFileDef ? kFileDef : base.find(other[def].key);
    const Value before = old != kNoDef && !places.empty() ? withRoot(base, old) : Value();
    for (const FieldPath& place : places) {
      const Value& written = *valueAt(fields, place);
      if (const Value* was = valueAt(before, place); was != nullptr && *was == written) continue;
      if (Result<> same = change.check(nestedIn(place, written), def); !same) return same;
    }
  }
  return {};
}

/// Where one side raised the version, the other takes it first, so that it can hold that side's nodes.
Result<> shareRaisedVersion(const BySide<Document*>& documents) {
  for (const Side side : {kHost, kGuest}) {
    const int raised = documents[opposite(side)]->file().version;
    if (documents[side]->file().version < raised && documents[kBase]->file().version < raised)
      return documents[side]->set(kFileDef, {"diorama"}, raised);
  }
  return {};
}

/// No root is the same as an empty one. So a side that dropped it has dropped its fields, and those merge one
/// by one with what the other side changed.
Result<> restoreEmptiedRoot(const BySide<Document*>& documents) {
  const Document& base = *documents[kBase];
  for (const Side side : {kHost, kGuest}) {
    const Document& other = *documents[opposite(side)];
    if (base.root() != kNoDef && other.root() != kNoDef && documents[side]->root() == kNoDef &&
        base.sourceText(base.root()) != other.sourceText(other.root()))
      return documents[side]->insert({}, kRootKey, Value::Object{}).map([](DefId /*root*/) {});
  }
  return {};
}

/// Three versions of scene text, which can be merged with either side as the winner.
class TextMerge {
 public:
  TextMerge(const BySide<SceneVersion>& versions, const CompareOptions& options)
      : branches_(versions, options),
        addresses_(options.path, [this](const std::string& path) { return branches_.eitherPrefab(path); }),
        keepBoth_(options.keepBoth) {}

  /// Parses the versions, and rewrites them until they have the same paths, keys of parts and sources.
  Result<> prepare(BySide<SceneVersion> versions) {
    takesTheirs_ = versions[kHost].bytes == versions[kBase].bytes && !branches_.separate();
    auto parsed = parseVersions(versions, 1);
    if (!parsed) return fail(std::move(parsed.error()));
    std::ranges::move(*parsed, documents_.begin());
    if (takesTheirs_) return {};
    if (Result<> same = checkFormatVersions(documents(), branches_); !same) return same;
    // Where these two cannot be done, the merge reports what then goes wrong.
    std::ignore = rewrite([&] { return shareRaisedVersion(documents()); });
    std::ignore = rewrite([&] { return restoreEmptiedRoot(documents()); });
    Result<> result = rewrite([&] {
      Result<> followed;
      for (const Side side : kSides) {
        if (followed) followed = branches_.followMoves(side, *documents_[side]);
        if (followed) followed = followPartRenames(branches_, side, *documents_[side]);
      }
      return followed;
    });
    if (result) result = rewrite([&] { return followParameterRenames(branches_, documents()); });
    if (!result) return result;
    const auto meetsCells = [&](Side side) {
      return movedNodesToCells(branches_, documents(), side) ||
             namesDoubledParts(branches_, side, *documents_[side]);
    };
    if (!meetsCells(kHost) && !meetsCells(kGuest)) return alignSourcesAndKeys();
    for (const auto& document : documents_) acrossPartition_.push_back({document->bytes(), document->path()});
    return {};
  }

  /// For a caller that cannot write the files of cells. If the side that wins is the one that moved the
  /// nodes, they can count as removed instead, and each change to them is a conflict that it wins. Else this
  /// is false.
  Result<bool> ignorePartitionBy(OnConflict winner) {
    if (Result<> parsed = parseAgain(); !parsed) return fail(std::move(parsed.error()));
    if (movedNodesToCells(branches_, documents(), winner == OnConflict::TakeOurs ? kGuest : kHost))
      return false;
    acrossPartition_.clear();
    return alignSourcesAndKeys().map([] { return true; });
  }

  /// `way` is not Mark.
  Result<MergedScene> resolve(OnConflict way) {
    if (takesTheirs_) return MergedScene{documents_[kGuest]->bytes(), {}};
    FollowedPartition followed;
    if (!acrossPartition_.empty()) {
      if (Result<> ready = followPartitions(way, followed); !ready) return fail(std::move(ready.error()));
    } else if (used_) {
      for (const auto& document : documents_) document->revert();
    }
    used_ = true;
    Merge merge{documents(), kHost, kHost, &addresses_, branches_.separate()};
    // A side that gave the whole file a new layout or encoding has made a change worth keeping.
    const auto restyled = [&](Side side) {
      return !laidOutAlike(merge[kBase], merge[side]) ||
             merge[kBase].state().encoding != merge[side].state().encoding;
    };
    if (restyled(kGuest) && !restyled(kHost) && merge[kBase].idLimit() > 1) {
      std::swap(merge.documents[kHost], merge.documents[kGuest]);
      merge.ours = kGuest;
    }
    merge.winner = way == OnConflict::TakeTheirs ? opposite(merge.ours) : merge.ours;
    return runMerge(merge).map([&](std::string bytes) {
      std::ranges::move(merge.conflicts, std::back_inserter(followed.conflicts));
      for (Diagnostic& warning : followed.warnings) warning.where.file = branches_.path();
      std::ranges::copy(warnings_, std::back_inserter(followed.warnings));
      return MergedScene{std::move(bytes), std::move(followed.conflicts), std::move(followed.warnings),
                         followed.cells.changed()};
    });
  }

 private:
  BySide<Document*> documents() const {
    return {documents_[kBase].get(), documents_[kHost].get(), documents_[kGuest].get()};
  }

  Result<> alignSourcesAndKeys() {
    // Edits that cannot follow are left to conflict.
    std::ignore = rewrite([&] { return followRefactorings(branches_, documents()); });
    if (!keepBoth_) return {};
    return rewrite([&] {
      return giveFreeKeys(documents(), addresses_, branches_.path()).map([&](Diagnostics warnings) {
        warnings_ = std::move(warnings);
      });
    });
  }

  Result<> parseAgain() {
    std::vector<SceneVersion> versions = acrossPartition_;
    return parseVersions(versions, 0).map([&](auto parsed) {
      std::ranges::move(parsed, documents_.begin());
    });
  }

  /// The rest of `prepare` for a scene that was partitioned, where it depends on who wins.
  Result<> followPartitions(OnConflict way, FollowedPartition& followed) {
    if (Result<> parsed = used_ ? parseAgain() : Result<>{}; !parsed) return parsed;
    const Side winner = way == OnConflict::TakeTheirs ? kGuest : kHost;
    for (const Side side : kSides) {
      Result<> result = rewrite(
          [&] { return followDoubledParts(branches_, side, *documents_[side], winner, followed.conflicts); });
      if (!result) return result;
    }
    for (const Side mover : {kHost, kGuest}) {
      Result<> result =
          rewrite([&] { return followPartition(branches_, documents(), mover, winner, followed); });
      if (!result) return result;
    }
    return alignSourcesAndKeys();
  }

  /// Takes a change back if it fails. Otherwise it parses the changed versions again, since planning needs
  /// their nodes numbered in the order of the text.
  template <class Change>
  Result<> rewrite(const Change& change) {
    BySide<std::uint64_t> before{};
    for (const Side side : kSides) before[side] = documents_[side]->version();
    Result<> result = change();
    for (const Side side : kSides) {
      std::unique_ptr<Document>& document = documents_[side];
      if (document->version() == before[side]) continue;
      if (!result) {
        document->revert();
        continue;
      }
      auto parsed = Document::parse(document->bytes(), document->path());
      if (!parsed) return fail(std::move(parsed.error()));
      document = std::move(*parsed);
    }
    return result;
  }

  Branches branches_;
  Addresses addresses_;
  bool keepBoth_;
  bool takesTheirs_ = false;
  bool used_ = false;
  BySide<std::unique_ptr<Document>> documents_;
  /// If a side has moved nodes into cells, here or in a prefab, the versions as they were before that was
  /// followed.
  std::vector<SceneVersion> acrossPartition_;
  Diagnostics warnings_;
};

template <class Resolve>
Result<MergedScene> resolveOrMark(OnConflict onConflict, const std::string& name, const Resolve& resolve) {
  Result<MergedScene> merged = resolve(onConflict == OnConflict::Mark ? OnConflict::TakeOurs : onConflict);
  if (!merged || merged->conflicts.empty() || onConflict != OnConflict::Mark) return merged;
  Result<std::string> marked = resolve(OnConflict::TakeTheirs).and_then([&](MergedScene theirs) {
    if (merged->cells.empty()) merged->cells = std::move(theirs.cells);
    return markConflicts(std::move(merged->bytes), std::move(theirs.bytes), name);
  });
  if (!marked) return fail(std::move(marked.error()));
  merged->bytes = std::move(*marked);
  return merged;
}

Result<MergedScene> mergeKeyed(const BySide<SceneVersion>& versions, OnConflict onConflict,
                               const CompareOptions& options) {
  BySide<SceneVersion> scenes;
  for (const Side side : kSides) {
    Result<SceneVersion> scene = sceneOfKeyed(versions[side]);
    if (!scene) return fail(std::move(scene.error()));
    scenes[side] = std::move(*scene);
  }
  const CompareOptions alone{options.path, std::make_shared<MemoryFiles>(), options.keepBoth};
  TextMerge byNode(scenes, alone);
  TextMerge byMember(scenes, alone);
  if (Result<> prepared = byNode.prepare(scenes).and_then([&] { return byMember.prepare(versions); });
      !prepared)
    return fail(std::move(prepared.error()));
  return resolveOrMark(onConflict, options.path, [&](OnConflict way) -> Result<MergedScene> {
    Result<MergedScene> merged = byNode.resolve(way);
    if (!merged) return merged;
    Result<std::string> keyed = keyedOfScene(std::move(merged->bytes), options.path);
    if (!keyed) return fail(std::move(keyed.error()));
    merged->bytes = std::move(*keyed);
    // Merging the assets as plain JSON keeps their comments and layout, so that text is used if it agrees.
    if (Result<MergedScene> plain = byMember.resolve(way)) {
      const auto differences = diffScenes({plain->bytes, ""}, {merged->bytes, ""}, alone);
      if (differences && differences->empty()) merged->bytes = std::move(plain->bytes);
    }
    return merged;
  });
}

}  // namespace
}  // namespace merging

Result<MergedScene> mergeScenes(SceneVersion base, SceneVersion ours, SceneVersion theirs,
                                OnConflict onConflict, const CompareOptions& options) {
  using namespace merging;
  CompareOptions placed = options;
  if (placed.path.empty()) placed.path = ours.name;
  BySide<SceneVersion> versions{std::move(base), std::move(ours), std::move(theirs)};
  const Result<bool> keyed = areKeyed(versions);
  if (!keyed) return fail(keyed.error());
  if (*keyed) return mergeKeyed(versions, onConflict, placed);
  TextMerge merge(versions, placed);
  Result<MergedScene> merged = merge.prepare(std::move(versions)).and_then([&] {
    return resolveOrMark(onConflict, placed.path, [&](OnConflict way) { return merge.resolve(way); });
  });
  if (!merged || merged->cells.empty() || options.writesCells) return merged;
  if (onConflict != OnConflict::Mark && merge.ignorePartitionBy(onConflict).value_or(false))
    return merge.resolve(onConflict);
  return fail("conflict",
              fmt::format("{}; that file has to change too, so in git run `diorama settle` on this one",
                          merged->cells[0].cause),
              {placed.path});
}

}  // namespace diorama
