/// `apply`: chooses the parts, and the prefab that takes each.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "project/refactor/apply_children.hpp"
#include "project/refactor/apply_values.hpp"

namespace diorama {
namespace {

/// The part itself, or those of an instance that the scene overrides and, from version 2, the instance.
std::vector<Target> partsToApply(const FileView& view, Target target) {
  if (isPart(target)) return {target};
  std::vector<Target> targets;
  const Template* source = view.templateOf(target.def);
  if (source == nullptr) return targets;
  std::set<PartIndex> parts;
  for (const Override& over : view.document().fields(target.def)->instance->overrides)
    parts.insert(resolvePart(*source, over.address));
  parts.erase(kNoPart);
  if (view.document().file().version > 1) parts.insert(kInstanceItself);
  // The deepest come first, so that a node added to a part may refer to one that was added below it.
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) targets.push_back({target.def, *part});
  return targets;
}

class PartChoosing {
 public:
  /// `wanted` is the path of the prefab that the user named, or "".
  PartChoosing(ProjectDraft& draft, const FileView& scene, std::string wanted)
      : draft_(draft), scene_(scene), wanted_(std::move(wanted)) {}

  /// Those that cannot be applied yet go to `refusals`.
  Result<std::vector<AppliedPart>> partsFor(Target target, Error& refusals) {
    std::vector<AppliedPart> parts;
    std::set<std::string> offered;
    bool reachesWanted = false;
    for (const Target each : partsToApply(scene_, target)) {
      const Result<SourceFile*> prefab = prefabFor(each, offered);
      if (!prefab) return fail(prefab.error());
      if (*prefab == nullptr) continue;
      reachesWanted = true;
      if (Result<> writable = checkWritable(**prefab); !writable) return fail(writable.error());
      const AppliedPart part(scene_, each, **prefab);
      const auto lacksPart = [&](const Passage& above) { return !part.targetIn(*above.file); };
      if (part.targetIn(**prefab) && std::ranges::none_of(part.passagesAbove(), lacksPart)) {
        parts.push_back(part);
        continue;
      }
      refusals.diagnostics.push_back(part.stays(
          "unresolved-override", "the override",
          fmt::format("is for a part that {} has only with this instance's arguments or swaps, which must be "
                      "applied first",
                      fileNameOf((*prefab)->path))));
    }
    if (reachesWanted || offered.empty()) return parts;
    return fail("bad-edit",
                fmt::format("{} does not come from {}; name one of {}", quote(scene_.address(target)),
                            wanted_, Value(Value::Array(offered.begin(), offered.end())).text()),
                scene_.locate(target));
  }

 private:
  /// Null if the user named a prefab that the target does not come from; `offered` receives those that it
  /// does.
  Result<SourceFile*> prefabFor(Target target, std::set<std::string>& offered) const {
    const bool takesRoots = !wanted_.empty() || !isPart(target);
    const std::vector<Passage> passages =
        passagesTo(scene_, target, takesRoots ? WithRoots::Yes : WithRoots::No);
    if (passages.size() == 1) {
      return fail("bad-edit",
                  quote(scene_.address(target)) + (isPart(target) ? " is a part of a model" : " is a model") +
                      ", and no prefab holds that; extract its node first",
                  scene_.locate(target));
    }
    if (wanted_.empty()) return (scene_.document().file().version > 1 ? passages[1] : passages.back()).file;
    const SourceFile* named = draft_.library().find(wanted_);
    for (const Passage& passage : std::span(passages).subspan(1)) {
      if (passage.file == named) return passage.file;
      offered.insert(passage.file->path);
    }
    return nullptr;
  }

  Result<> checkWritable(SourceFile& prefab) {
    if (&prefab == &scene_.file()) {
      return fail("bad-edit",
                  "this is an instance of the scene itself; set the field on the scene's own node",
                  {prefab.path});
    }
    if (!writable_.insert(&prefab).second) return {};
    return draft_.editing(prefab.path).map([](const Editing& /*file*/) {});
  }

  ProjectDraft& draft_;
  const FileView& scene_;
  std::string wanted_;
  std::set<const SourceFile*> writable_;
};

Failure nothingToApply(const FileView& scene, Target target, const std::string& address,
                       const std::string& field) {
  const bool staysWithInstance = !isPart(target) && scene.document().file().version > 1 &&
                                 isTransformField(field.substr(0, field.find('.')));
  return fail(
      "bad-edit",
      fmt::format(
          "this scene has no override of {}{} to apply{}", field.empty() ? "" : field + " of ",
          quote(address),
          staysWithInstance ? "; an instance keeps its transform, so set that on the prefab's __root" : ""),
      scene.locate(target));
}

}  // namespace

Result<Refactored> applyOverride(Scene scene, const std::string& address, const std::string& field,
                                 const RefactorOptions& options) {
  return applyOverrideTo(scene, address, "", field, options);
}

Result<Refactored> applyOverrideTo(Scene scene, const std::string& address, const std::string& prefab,
                                   const std::string& field, const RefactorOptions& options) {
  const auto opened = ProjectDraft::open(scene, address);
  if (!opened) return fail(opened.error());
  ProjectDraft& draft = **opened;
  const Result<Editing> editing = draft.editing(scene.path());
  Result<Target> target = editing.and_then([&](const Editing& file) { return file.require(address, true); });
  if (!target) return fail(target.error());
  const FileView& view = editing->view;
  const FieldPath path = field.empty() ? FieldPath{} : splitField(field);

  const ScriptTypes scripts(draft, view.file());
  PartChoosing choosing(draft, view, prefab.empty() ? prefab : normalPath(prefab));
  ApplyOutcome outcome;
  // What has gone to the prefab may be all that a refused value lacked there.
  for (bool again = true; again;) {
    const std::size_t before = outcome.applied;
    outcome.refusals = {};
    const auto applyAll = [&](const std::vector<AppliedPart>& parts) {
      const Result<> moved =
          path.empty() || path == FieldPath{"children"}
              ? ChildApplying(draft, *editing, target->def, scripts, scene.world()).run(parts, outcome)
              : Result<>{};
      return moved.and_then(
          [&] { return applyValues(draft, *editing, parts, path, scripts, scene.world(), outcome); });
    };
    if (Result<> done = choosing.partsFor(*target, outcome.refusals).and_then(applyAll); !done)
      return fail(done.error());
    again = !isPart(*target) && view.document().file().version > 1 && outcome.applied > before &&
            !outcome.refusals.diagnostics.empty();
  }
  if (outcome.applied == 0 && !outcome.refusals.diagnostics.empty()) return fail(std::move(outcome.refusals));
  if (outcome.applied == 0) return nothingToApply(view, *target, address, field);
  for (Diagnostic& stays : outcome.refusals.diagnostics)
    draft.warn(std::move(stays.code), std::move(stays.message), std::move(stays.where));
  scripts.warnOfChanges();
  return draft.finish("Apply " + address + " to its prefab", options);
}

}  // namespace diorama
