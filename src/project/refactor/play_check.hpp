/// Warns when a refactoring of a node may change what aspects, generators and factories do.
#pragma once

#include <functional>

#include "project/refactor/actors.hpp"

namespace diorama {

/// Make every call before the nodes move. The warnings have the code `play-changed`.
class PlayCheck {
 public:
  using Nodes = std::function<bool(Target)>;

  /// The parameters are those of Actors.
  PlayCheck(ProjectDraft& draft, SourceFile& file, DefId node, const World& game);

  const Actors& actors() const { return actors_; }
  /// Whether a FollowPath takes the node's children for its waypoints.
  bool isRoute() const;
  /// The component types on `holder` that use only its source and material. They behave the same on whichever
  /// node has that source.
  std::set<std::string> sourceComponents(Target holder, Source source) const;

  /// Warns of actors that depend on the addresses of the `moved` nodes, or on the keys of the `renamed` ones.
  void warnOfNewAddresses(const Nodes& moved, const Nodes& renamed = {});
  /// Warns of actors that are affected when these nodes become parts of an instance.
  void warnOfNewParts(const Nodes& parts);

  /// Warns of what changes when the node's source and its `sourceComponents` move to a new first child,
  /// `sourceKey`. If the node's children are waypoints, they move under that child.
  void warnOfSourceLeaving(const std::string& sourceKey);
  /// Whether `part`, the node's first part, can be merged into the node because no actor needs it to be
  /// separate.
  bool mayDropSourceNode(Target part) const;
  /// Warns of what changes when the source of `part` moves up to the node.
  void warnOfSourceReturning(Target part);

 private:
  /// Where the actor may use this member of one of the nodes.
  std::optional<Location> useOf(const Actor& actor, const Nodes& nodes, std::string_view member) const;
  Nodes theNode() const;
  bool isMarked() const;
  /// Warns once for each type among the actors for which `place` gives a location.
  void warn(const std::function<std::optional<Location>(const Actor&)>& place, const std::string& message);
  void warnOfUse(const Nodes& nodes, std::string_view member, const std::string& message);
  /// Warns of the actors on the node itself for which `accepts` is true.
  void warnOfOwn(const std::function<bool(const Actor&)>& accepts, const std::string& message);

  ProjectDraft& draft_;
  FileView view_;
  DefId node_;
  Actors actors_;
};

/// A node's components run in the order in which its files first name them. Warns if two that have hooks
/// change places between the fields `before` and `after` of a part.
void warnOfComponentOrder(ProjectDraft& draft, const FileView& view, Target part, const Fields& before,
                          const Fields& after, const World& game);

/// Warns of the actors that depend on the key of a node which is about to be renamed.
void warnOfRenameInPlay(ProjectDraft& draft, DefinitionSite node, const World& game);

}  // namespace diorama
