/// Whether a change to a node will alter what aspects, generators and factories do, and the warnings if so.
#pragma once

#include <functional>

#include "project/refactor/actors.hpp"

namespace diorama {

/// Every call must come before the nodes move. The warnings have the code `play-changed`.
class PlayCheck {
 public:
  using Nodes = std::function<bool(Target)>;

  /// The parameters are those of Actors.
  PlayCheck(ProjectDraft& draft, SourceFile& file, DefId node, const World& game);

  const Actors& actors() const { return actors_; }
  /// Whether a FollowPath takes the node's children for its waypoints.
  bool isRoute() const;
  /// The types of those components of `holder` that use nothing of it but its source and material. They do
  /// the same on whichever node has that source.
  std::set<std::string> sourceComponents(Target holder, Source source) const;

  /// Of the nodes in `moved`, each gets another address, and those in `renamed` another key too.
  void warnOfNewAddresses(const Nodes& moved, const Nodes& renamed = {});
  /// For nodes that become parts.
  void warnOfNewParts(const Nodes& parts);

  /// The node's source goes to a new first child, `sourceKey`, with its `sourceComponents`. A route's
  /// children go under that child.
  void warnOfSourceLeaving(const std::string& sourceKey);
  /// Whether nothing counts on `part`, the node's first, being a node of its own.
  bool mayDropSourceNode(Target part) const;
  /// That part's source goes to the node.
  void warnOfSourceReturning(Target part);

 private:
  /// Where the actor may use this member of one of the nodes.
  std::optional<Location> useOf(const Actor& actor, const Nodes& nodes, std::string_view member) const;
  Nodes theNode() const;
  bool isMarked() const;
  /// Warns once for each type among the actors for which `place` gives a location.
  void warn(const std::function<std::optional<Location>(const Actor&)>& place, const std::string& message);
  void warnOfUse(const Nodes& nodes, std::string_view member, const std::string& message);
  /// For the actors on the node that `accepts` takes.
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

/// For a node that is about to get another key.
void warnOfRenameInPlay(ProjectDraft& draft, DefinitionSite node, const World& game);

}  // namespace diorama
