/// The aspects, generators and factories that run on or near one node of a file, in every scene that uses it.
#pragma once

#include <map>

#include "project/refactor/lua_usage.hpp"
#include "project/refactor/project_draft.hpp"

namespace diorama {

inline constexpr std::string_view kFollowPathType = "FollowPath";
/// The `type` of an actor that is a factory.
inline constexpr std::string_view kFactoryType = "make";

/// One component that has hooks, or one factory. Its targets are nodes of the file; those outside it are
/// null.
struct Actor {
  std::string type;
  /// Its node's address, and the scene that this starts from.
  std::string address{};
  const SourceFile* scene = nullptr;
  /// Null for FollowPath and for a type in C++.
  const LuaUsage* script = nullptr;
  /// Where it draws random numbers, or a component of the nodes that it generates does.
  std::optional<Location> random{};
  /// Whether it is a FollowPath that turns its node.
  bool faces = false;
  Target self{};
  /// The nodes that it can get in one step: by a reference, a tag or an address, or as its parent or
  /// children.
  std::vector<Target> reached{};
};

class Actors {
 public:
  /// It must come before any change to the draft. `game` is the world that the refactoring was asked of,
  /// which knows the types in C++. Actors that have nothing to do with `node`, or what is above or below it,
  /// are left out.
  Actors(ProjectDraft& draft, SourceFile& file, DefId node, const World& game);

  const std::vector<Actor>& list() const { return list_; }
  /// Whether a script of those scenes holds exactly this string.
  bool anyScriptHolds(std::string_view text) const;
  /// Whether a script that calls `game.find` does.
  bool anyScriptSeeks(std::string_view text) const;

 private:
  friend class ActorSearch;

  std::vector<Actor> list_;
  /// By path.
  std::map<std::string, LuaUsage> scripts_;
};

}  // namespace diorama
