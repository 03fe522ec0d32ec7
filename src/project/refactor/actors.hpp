/// The aspects, generators and factories that run on or near one node of a file, in every scene that uses it.
#pragma once

#include <map>

#include "project/refactor/lua_usage.hpp"
#include "project/refactor/project_draft.hpp"

namespace diorama {

inline constexpr std::string_view kFollowPathType = "FollowPath";
/// The `type` of an actor that is a factory.
inline constexpr std::string_view kFactoryType = "make";

/// A component with hooks, or a factory. Its targets are nodes of the file; a node outside the file is null.
struct Actor {
  std::string type;
  /// The address of the actor's node, and the scene that the address starts in.
  std::string address{};
  const SourceFile* scene = nullptr;
  /// What the actor's script does; null for FollowPath and for C++ types.
  const LuaUsage* script = nullptr;
  /// Where the actor, or a component on the nodes that it generates, draws random numbers.
  std::optional<Location> random{};
  /// Whether it is a FollowPath that turns its node.
  bool faces = false;
  Target self{};
  /// The nodes that the actor can reach in one step: by a reference, a tag or an address, or as parent or
  /// children.
  std::vector<Target> reached{};
};

class Actors {
 public:
  /// Construct it before any change to the draft. `game` is the caller's world, which knows the C++ component
  /// types. Actors unrelated to `node`, its ancestors and its descendants are left out.
  Actors(ProjectDraft& draft, SourceFile& file, DefId node, const World& game);

  const std::vector<Actor>& list() const { return list_; }
  /// Whether any script of those scenes contains exactly this string literal.
  bool anyScriptHolds(std::string_view text) const;
  /// Whether a script that calls `game.find` contains exactly this string literal.
  bool anyScriptSeeks(std::string_view text) const;

 private:
  friend class ActorSearch;

  std::vector<Actor> list_;
  /// The scripts, by path.
  std::map<std::string, LuaUsage> scripts_;
};

}  // namespace diorama
