#include "project/refactor/applied_part.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compose/parameters/binding.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"

namespace diorama {

AppliedPart::AppliedPart(const FileView& scene, Target target, SourceFile& prefab)
    : scene_(scene), address_(scene.forOverrides().address(target)), prefab_(&prefab) {
  SeenFrom seen = way();
  prefix_ = std::move(seen.prefix);
  isRoot_ = seen.rest.empty() && !isPart(seen.target) && seen.target.def == rootNodeOf(*prefab.document);
}

Target AppliedPart::targetIn(const SourceFile& file) const {
  const std::optional<SeenFrom> seen = seenFrom(scene_, target(), file, WithRoots::Yes);
  return seen && seen->rest.empty() ? seen->target : Target{};
}

std::vector<Passage> AppliedPart::passagesAbove() const {
  std::vector<Passage> passages = way().through;
  std::ranges::reverse(passages);
  return passages;
}

std::optional<std::string> AppliedPart::addressInPrefab(const std::string& address,
                                                        const std::map<DefId, std::string>& moving) const {
  const Target target = scene_.resolve(address);
  if (target && moving.contains(target.def)) return addressWithKey(scene_, target, moving.at(target.def));
  const std::optional<SeenFrom> seen = seenFrom(scene_, target, *prefab_, WithRoots::Yes);
  if (!seen || seen->prefix != prefix_) return std::nullopt;
  const Document& prefab = *prefab_->document;
  if (isPart(seen->target) || seen->target.def != rootNodeOf(prefab))
    return FileView(scene_.library(), *prefab_).address(seen->target) + seen->rest;
  return prefab.file().version > 1 ? std::optional(std::string(kRootKey) + seen->rest) : std::nullopt;
}

std::optional<std::string> AppliedPart::foreignParameterIn(const Value& fields) const {
  const Signature& own = *scene_.library().standard(scene_.file()).arguments->signature;
  for (const std::size_t index : parametersNamedBy(fields, own)) {
    const std::string& name = own.parameters[index].field.name;
    // A layer has the parameters of its bases.
    const bool isBase = std::ranges::all_of(
        passagesAbove(), [](const Passage& above) { return above.def == above.file->document->root(); });
    if (!isBase || !signature().indexOf(name) || (isRoot_ && fields.find("args") != nullptr)) return name;
  }
  return std::nullopt;
}

std::optional<Diagnostic> AppliedPart::translate(Value& fields, const std::string& what,
                                                 const std::map<DefId, std::string>& moving) const {
  const Document& text = scene_.document();
  const std::string_view file = fileNameOf(prefab_->path);
  std::optional<std::string> leaving;
  const MentionVisitor respell = [&](Mention kind, const FieldPath& /*at*/, std::string& written) {
    if (kind != Mention::Ref) {
      written = rebased(written, text.path(), prefab_->document->path());
    } else if (std::optional<std::string> inside = addressInPrefab(written, moving)) {
      written = std::move(*inside);
    } else {
      leaving = written;
    }
  };
  visitAllMentions(fields, respell, text.file().version);
  if (leaving)
    return stays("ref-out-of-closure", what,
                 fmt::format("refers to {}, which is not in {}", quote(*leaving), file));
  const std::optional<std::string> parameter = foreignParameterIn(fields);
  if (!parameter) return std::nullopt;
  return stays(
      "unknown-param", what,
      fmt::format("follows this scene's parameter {}, which {} cannot see", quote(*parameter), file));
}

Diagnostic AppliedPart::stays(std::string code, const std::string& what, const std::string& cause) const {
  return {Severity::Error, std::move(code), scene_.locate(target()),
          fmt::format("{} of {} {}, so it stays {}", what, quote(name()), cause,
                      isPart(target()) ? "an override" : "in this scene")};
}

}  // namespace diorama
