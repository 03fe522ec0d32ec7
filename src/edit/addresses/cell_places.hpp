/// Where `partition` has put the nodes of a scene, and how their positions read there.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/document.hpp"

namespace diorama {

/// What an address or an override needs in order to follow one node into its cell.
struct CellPlace {
  /// From the scene, such as "cell_0_3/well".
  std::string address;
  /// The point in its former parent from which its position is now measured; nothing if that parent came too.
  std::optional<DVec3> origin;
  /// As its file gives it.
  DVec3 position{0};
  /// Whether an override takes it from under the cell, so that no position is measured from there.
  bool hasOtherParent = false;
};

/// The way from a scene to the file of a cell. It has several steps if a cell was itself partitioned.
struct CellRoute {
  struct Step {
    const Document* holder = nullptr;
    DefId cell = kNoDef;
    /// The keys of the steps before this one, each with a "/" after it.
    std::string prefix;
  };
  std::vector<Step> steps;
  const Document* file = nullptr;
  /// The keys of all the steps.
  std::string prefix;
  DVec3 origin{0};

  CellPlace placeOf(DefId node) const;
};

/// Gives the file of a cell, or null to leave it out.
using ReadCell = std::function<std::shared_ptr<const Document>(const Document& holder, DefId cell)>;
/// Holds each file only while it visits it and the cells inside it.
void forEachPartitionCell(const Document& scene, const ReadCell& read,
                          const std::function<void(const CellRoute&)>& visit);

/// A written position as measured from `origin`; nothing if a formula gives a coordinate that has to change.
/// A coordinate that stays keeps its spelling.
std::optional<Value> measuredFrom(DVec3 origin, Value position);

/// Whether an instance or a layer of the scene overrides the `parent` of the node that had `key` there.
bool givesParent(const Fields& instance, std::string_view key, const CellPlace& place);

/// Keeps the override at `at` true once it names the node in its cell: a position is measured from the cell,
/// and a new parent does not get one that is. False, with nothing changed, if a formula gives the position.
Result<bool> followIntoCell(Document& document, DefId id, const FieldPath& at, const CellPlace& place);

}  // namespace diorama
