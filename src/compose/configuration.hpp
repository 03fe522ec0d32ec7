/// The ways in which one file is composed.
///
/// Most arguments only change values, so they are applied to an instance as overrides are. The others choose
/// a variant or a file, as does an override that swaps a part. Each combination of those is a Configuration,
/// with a template of its own.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "compose/routes.hpp"

namespace diorama {

struct Template;

/// What an outer file changes in the structure of a nested instance.
struct Restructuring {
  std::string address;
  /// The file that it swaps in, or null.
  SourceFile* file = nullptr;
  /// Computed values by name, or null.
  Value args;
  /// Whether the instance is a cell that is loaded.
  bool loads = false;
};

struct Configuration : std::enable_shared_from_this<Configuration> {
  SourceFile* file = nullptr;
  /// Tells it from the file's other configurations. It is "" for the standard one, which is given nothing.
  std::string key;

  /// With the defaults of all parameters that are not structural.
  SharedArguments arguments = noArguments();
  /// The files that the root's `prefab` or `model` leads to, and their roots' in turn. The last may have
  /// failed to load.
  std::vector<SourceFile*> bases;
  /// Describes the chain of files if the file is its own base, and then `bases` is empty.
  std::string baseCycle;
  /// The chosen variants, and then the restructurings. Never null.
  std::shared_ptr<const Routes> routes;

  // The members from here on are the Library's.
  bool measured = false;
  std::size_t nodeCount = 0;
  int depth = 0;
  /// The error, if it exceeds a limit.
  std::optional<Error> excess;
  /// The configurations whose use here would close a cycle, by file and key, each with its chain of files.
  std::map<std::pair<const SourceFile*, std::string>, std::string> cycles;
  /// The configurations of its instances.
  std::set<std::shared_ptr<Configuration>> inner;
  /// The files that it uses, at any depth, though no path that is written in it or below it names them.
  std::set<SourceFile*> computedUses;
  /// A cache of the configurations of nested instances, by their addresses.
  std::map<std::string, std::weak_ptr<Configuration>, std::less<>> nested;
  /// A cache of the configurations of its own nodes, each with the fields for which it was found.
  std::unordered_map<DefId, std::pair<std::shared_ptr<const Fields>, std::weak_ptr<Configuration>>> ofNodes;
  std::shared_ptr<const Template> composed;

  /// The chain of files if using `used` here would close a cycle; else null.
  const std::string* cycleThrough(const Configuration& used) const;
};

/// Works out a new configuration's arguments, bases and routes. The file must have been read.
void expand(Library& library, Configuration& configuration, const Value& given,
            std::span<const Restructuring> restructurings);

/// Which cells are loaded at a site.
enum class Cells : std::uint8_t {
  /// Those that a RoutedOverride loads.
  Routed,
  /// Also those in SourceFile::loadedCells, so that checks and edits see the parts that the world has.
  AsInWorld,
  /// Also the node itself.
  OnDemand
};

/// A node of a file, and all that reaches it from outside its definition.
struct NodeSite {
  Configuration& in;
  /// The file's arguments. An opened scene may have more than those of its configuration.
  const SharedArguments& arguments;
  DefId def = kNoDef;
  std::span<const RoutedOverride> routed;
  /// How many owners lie between the node and the instance of its file: 0 for the root, else 1.
  int up = 1;
  Cells cells = Cells::Routed;

  const Document& document() const;
  /// Its own fields, and those of an override of it or of one of its parts, scoped and computed.
  std::shared_ptr<const Fields> bound(Library& library, const std::shared_ptr<const Fields>& own,
                                      int below = 0) const;
  std::shared_ptr<const Fields> bound(Library& library, const RoutedOverride& override, int below = 0) const;
};

/// The node as the configuration has it.
NodeSite siteOf(Configuration& configuration, DefId def, Cells cells = Cells::AsInWorld);

/// What a prefab or model node is an instance of.
struct Instancing {
  /// Null for another kind of node, an unloaded cell, a computed path that failed, and a root that is its own
  /// base.
  std::shared_ptr<Configuration> configuration;
  /// Whether the file is another than the one that the definition's own path names.
  bool isComputed = false;
};

/// Measures that configuration too, as far as the limits allow.
Instancing instancingOf(Library& library, const NodeSite& site);
/// The configuration, and then that of each base that is a scene.
std::vector<std::shared_ptr<Configuration>> stackOf(Library& library, Configuration& configuration,
                                                    const SharedArguments& arguments);
/// The configuration of a file that is opened with these arguments, measured.
std::shared_ptr<Configuration> configurationWith(Library& library, SourceFile& file, const Value& args);

}  // namespace diorama
