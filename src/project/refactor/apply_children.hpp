/// The step of `apply` that moves the nodes which a scene adds into a prefab.
#pragma once

#include <optional>
#include <span>

#include "project/refactor/applied_part.hpp"
#include "project/refactor/play_check.hpp"
#include "project/refactor/script_types.hpp"

namespace diorama {

class ChildApplying {
 public:
  /// Construct it before any change to the draft. `game` knows the component types.
  ChildApplying(ProjectDraft& draft, const Editing& scene, DefId instance, const ScriptTypes& scripts,
                const World& game);

  /// Moves the nodes under each of these parts of the instance, or under the instance itself.
  Result<> run(std::span<const AppliedPart> parts, ApplyOutcome& outcome);

 private:
  Result<> move(const AppliedPart& part, const std::vector<DefId>& children, ApplyOutcome& outcome);
  /// `keys` has the nodes that go to the prefab.
  void warnOfMovingNodes(const AppliedPart& part, const std::map<DefId, std::string>& keys);

  ProjectDraft& draft_;
  const Editing& scene_;
  DefId instance_;
  const ScriptTypes& scripts_;
  const World& game_;
  /// Only if there are nodes to move.
  std::optional<PlayCheck> play_;
};

}  // namespace diorama
