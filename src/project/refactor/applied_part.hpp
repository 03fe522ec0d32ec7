/// One part or instance of a scene, and the prefab that is to take over what the scene says of it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "project/refactor/relocation.hpp"

namespace diorama {

/// What `apply` has done so far, and the errors for what it could not apply.
struct ApplyOutcome {
  std::size_t applied = 0;
  Error refusals;
};

/// It holds an address, so it stays valid when the templates are composed again.
class AppliedPart {
 public:
  /// The prefab must be among `passagesTo(scene, target)`.
  AppliedPart(const FileView& scene, Target target, SourceFile& prefab);

  SourceFile& prefab() const { return *prefab_; }
  Target target() const { return scene_.forOverrides().resolve(address_); }
  /// The address by which a message names it.
  std::string name() const { return scene_.address(target()); }
  /// Null if that file has the node only by the arguments or swaps of an outer one. For a root that the file
  /// does not write, `def` is kFileDef.
  Target targetIn(const SourceFile& file) const;
  /// Whether it is an instance of the prefab, and so stands for its root.
  bool isRoot() const { return isRoot_; }
  /// The files between, from the one that uses the prefab up to the scene.
  std::vector<Passage> passagesAbove() const;
  /// The prefab's parameters, as this instance has them.
  const Signature& signature() const { return *passagesAbove().front().source->arguments->signature; }
  /// The way from the scene into this instance of the prefab.
  SeenFrom way() const { return *seenFrom(scene_, target(), *prefab_, WithRoots::Yes); }

  /// Rewrites a node or an override from the scene's terms to the prefab's. `moving` has the keys of the
  /// scene's nodes that go along. If it names what the prefab lacks, this returns why `what` stays in the
  /// scene.
  std::optional<Diagnostic> translate(Value& fields, const std::string& what,
                                      const std::map<DefId, std::string>& moving = {}) const;
  /// A refusal, whose `cause` completes "WHAT of PART …".
  Diagnostic stays(std::string code, const std::string& what, const std::string& cause) const;

 private:
  std::optional<std::string> addressInPrefab(const std::string& address,
                                             const std::map<DefId, std::string>& moving) const;
  /// The first parameter of the scene that the fields name and the prefab does not share.
  std::optional<std::string> foreignParameterIn(const Value& fields) const;

  FileView scene_;
  std::string address_;
  SourceFile* prefab_;
  std::string prefix_;
  bool isRoot_ = false;
};

}  // namespace diorama
