#include "compose/composer.hpp"

#include <algorithm>
#include <atomic>
#include <optional>
#include <unordered_map>
#include <utility>

#include "compose/address/address.hpp"
#include "compose/composed_node.hpp"
#include "compose/far_parts.hpp"
#include "compose/moves.hpp"
#include "compose/overrides/overlay.hpp"
#include "compose/parameters/argument_scopes.hpp"
#include "compose/template_builder.hpp"
#include "core/jobs.hpp"

namespace diorama {

/// `prepare` and `finish` use the library. `assemble` does so only for a node that was not prepared, and is
/// not plain.
class PrefabComposer {
 public:
  PrefabComposer(Library& library, Configuration& configuration, SourceFile::PartIds& ids, Template& result)
      : library_(library),
        configuration_(configuration),
        document_(*configuration.file->document),
        ids_(ids),
        result_(result) {
    result.file = configuration.file;
    result.routes = configuration.routes;
    result.arguments = configuration.arguments;
  }

  /// The nodes that are not plain.
  std::vector<DefId> nodesToPrepare() const {
    std::vector<DefId> defs = document_.nodesWith(Traits::kAny);
    for (const auto& routed : configuration_.routes->byNode) defs.push_back(routed.first);
    std::erase_if(defs, [&](DefId def) { return configuration_.routes->leavesOut(document_, def); });
    return defs;
  }

  void prepare(DefId def) {
    if (!prepared_.contains(def)) prepared_.emplace(def, resolve(siteOf(configuration_, def)));
  }

  /// Adds the parts, but for those that choices add. `nodeCount` is that of the configuration.
  void assemble(std::size_t nodeCount) {
    result_.entries.resize(document_.idLimit());
    result_.info.reserve(nodeCount);
    result_.parts.reserve(nodeCount);
    ids_.nodes.resize(std::max<std::size_t>(ids_.nodes.size(), document_.idLimit()));
    const DefId root = rootNodeOf(document_);
    if (root != kFileDef || !configuration_.routes->to(root).empty()) addRoot(root);
    addChildren(kFileDef, kInstanceItself);
  }

  /// Whether `finish` has addresses to resolve. If not, any thread may call it.
  bool hasAddressesLeft() const { return !moves_.empty() || !configuration_.routes->additions.empty(); }

  void finish() {
    for (const DefId def : configuration_.routes->additions) {
      const PartIndex parent = partAt(document_.file().choiceOverrides[document_[def].holder].address);
      if (parent != kNoPart) addNode(def, parent);
    }
    if (hasAddressesLeft()) rearrangeParts(result_, validMoves());
    finishTemplate(result_);
  }

 private:
  /// A node that an override adds, and the part of the inner template that takes it.
  using Addition = std::pair<PartIndex, DefId>;
  /// All of one node for which the library is needed.
  struct Resolved {
    ComposedNode node;
    std::shared_ptr<const Look> look{};
    /// The rest is for an instance that has a template.
    std::optional<Instance> instance{};
    std::vector<Addition> additions{};
    std::vector<std::pair<PartIndex, SharedArguments>> nestedArguments{};
  };

  PartId stableId(PartId& id) { return id != 0 ? id : id = ids_.next++; }
  /// By an address from the file's top level.
  PartIndex partAt(std::string_view address) const {
    return resolvePartFrom(result_, kInstanceItself, address);
  }

  std::map<PartIndex, PartIndex> validMoves() {
    std::map<PartIndex, PartIndex> moves;
    for (const auto& [part, address] : moves_) {
      if (const PartIndex parent = partAt(address); parent != kNoPart) moves[part] = parent;
    }
    const auto homeOf = [&](PartIndex part) { return result_.info[part].parent; };
    for (const PartIndex part : dropLoopingMoves(moves, kInstanceItself, homeOf))
      result_.loops.emplace_back(part, moves_[part]);
    return moves;
  }

  void addChildren(DefId parent, PartIndex parentIndex) {
    for (DefId def = document_[parent].firstChild; def != kNoDef; def = document_[def].next) {
      if (document_[def].holder == -1) addNode(def, parentIndex);
    }
  }

  std::vector<Addition> additionsOf(DefId def, const Template& source) const {
    std::vector<Addition> additions;
    for (DefId child = document_[def].firstChild; child != kNoDef; child = document_[child].next) {
      if (document_[child].holder < 0) continue;
      const Override& holder = document_[def].fields->instance->overrides[document_[child].holder];
      additions.emplace_back(resolvePart(source, holder.address), child);
    }
    std::ranges::stable_sort(additions, {}, &Addition::first);
    return additions;
  }

  Resolved resolve(const NodeSite& site) const {
    Resolved resolved{composeNode(library_, site)};
    ComposedNode& node = resolved.node;
    if (site.up != 0) resolved.look = primitiveLook(library_, *node.fields);
    if (!node.source) return resolved;
    Instance& instance = resolved.instance.emplace(node.source);
    instance.applyOverrides(library_, site, node);
    resolved.additions = additionsOf(site.def, *node.source);
    ArgumentScopes scopes(library_.expressions(), instance, node.arguments, *site.arguments);
    for (const auto& nested : node.source->nestedArguments)
      resolved.nestedArguments.emplace_back(nested.first, scopes.of(nested.first));
    if (!node.instancing.configuration->key.empty()) {
      for (const Diagnostic& failure : node.source->failures) library_.expressions().noteFailure(failure);
    }
    return resolved;
  }

  Resolved take(const NodeSite& site) {
    const auto found = prepared_.empty() ? prepared_.end() : prepared_.find(site.def);
    return found != prepared_.end() ? std::move(found->second) : resolve(site);
  }

  void addRoot(DefId def) {
    const NodeSite site = siteOf(configuration_, def);
    Resolved resolved = take(site);
    result_.root = asPrefabRoot(resolved.node);
    result_.entries[def].index = kInstanceItself;
    addParts(site, resolved);
  }

  void addNode(DefId def, PartIndex parent) {
    const NodeSite site = siteOf(configuration_, def);
    Resolved resolved = take(site);
    const ComposedNode& node = resolved.node;
    NodeState state = initialState(node.fields);
    state.look = std::move(resolved.look);
    if (isFar(node.transform.position)) keepFarPosition(state, node.transform);
    const PartInfo info{.id = stableId(ids_.nodes[def].own), .parent = parent, .home = parent, .def = def};
    const PartIndex index = result_.entries[def].index =
        appendPart(result_, info, node.transform, std::move(state));
    if (node.source && !node.arguments->values.empty()) result_.nestedArguments[index] = node.arguments;
    addParts(site, resolved);
    addChildren(def, index);
  }

  /// Adds the parts of a node that is an instance, and notes the moves of any node.
  void addParts(const NodeSite& site, Resolved& resolved) {
    Template::Entry& entry = result_.entries[site.def];
    entry.source = resolved.node.source;
    if (resolved.instance) {
      copyParts(site, *resolved.instance, resolved.additions);
      for (auto& [part, arguments] : resolved.nestedArguments)
        result_.nestedArguments[entry.indices[part]] = std::move(arguments);
      result_.hasMoves = result_.hasMoves || entry.source->hasMoves;
    }
    for (Move& move : resolved.node.moves) {
      const PartIndex part = move.part == kInstanceItself ? entry.index : entry.indices[move.part];
      if (part != kInstanceItself) moves_[part] = std::move(move.parent);
    }
  }

  void copyParts(const NodeSite& site, const Instance& instance, std::span<const Addition> additions) {
    const Template& source = instance.source();
    Template::Entry& entry = result_.entries[site.def];
    SparseTable<PartId, 0>& ids = ids_.nodes[site.def].inner[source.file];
    ids.expect(source.parts.size(), source.indexOfId.limit());

    const auto here = [&](PartIndex inner) { return inner < 0 ? entry.index : entry.indices[inner]; };
    for (PartIndex i = 0; i < source.size(); ++i) {
      PartInfo info = source.info[i];
      info.id = stableId(ids.at(info.id));
      info.parent = here(info.parent);
      info.def = site.def;
      info.inner = i;
      // The parts of a base are the variant's own.
      info.level += site.up;
      info.overridden = info.overridden || instance.ownNumber(i) != 0;
      entry.indices.push_back(appendPart(result_, info, instance[i].local, instance[i].state));
      if (additions.empty()) continue;
      // Added nodes follow all of a part's own, so they go in as each subtree ends.
      for (PartIndex done = i; done >= 0 && source.info[done].end == i + 1; done = source.info[done].parent) {
        auto added = std::ranges::lower_bound(additions, done, {}, &Addition::first);
        for (; added != additions.end() && added->first == done; ++added) addNode(added->second, here(done));
      }
    }
    // A part that was moved may come before its owner and its home.
    for (const PartIndex index : entry.indices) {
      PartInfo& info = result_.info[index];
      info.home = here(info.home);
      info.owner = here(info.owner);
    }
  }

  Library& library_;
  Configuration& configuration_;
  const Document& document_;
  SourceFile::PartIds& ids_;
  Template& result_;
  std::unordered_map<DefId, Resolved> prepared_;
  /// The address of each moved part's new parent.
  std::map<PartIndex, std::string> moves_;
};

bool isNotable(const Fields& fields) {
  return fields.rare || fields.source == Source::Light || fields.source == Source::Camera;
}

std::shared_ptr<const Template> composePrefab(Library& library, Configuration& configuration) {
  auto result = std::make_shared<Template>();
  const Expressions::Listener listener(library.expressions(), result->failures);
  PrefabComposer composer(library, configuration, configuration.file->ids, *result);
  composer.assemble(configuration.nodeCount);
  composer.finish();
  return result;
}

struct Composition::Work {
  Work(Library& library, std::shared_ptr<Configuration> given, std::function<void(const Template&)> callback)
      : configuration(std::move(given)),
        document(*configuration->file->document),
        documentVersion(document.version()),
        assetVersion(library.assetVersion()),
        ids(configuration->file->ids),
        firstFreeId(ids.next),
        composer(library, *configuration, ids, *result),
        toPrepare(composer.nodesToPrepare()),
        prepare(std::move(callback)) {}

  std::shared_ptr<Configuration> configuration;
  const Document& document;
  std::uint64_t documentVersion;
  std::uint64_t assetVersion;
  /// A copy of the file's, which the library's thread may use meanwhile.
  SourceFile::PartIds ids;
  PartId firstFreeId;
  std::shared_ptr<Template> result = std::make_shared<Template>();
  PrefabComposer composer;
  std::vector<DefId> toPrepare;
  std::size_t prepared = 0;
  std::function<void(const Template&)> prepare;
  /// While it is set, the document's reader is this work, unless a splice has ended that.
  bool handedOver = false;
  std::atomic<bool> assembled = false;
};

Composition::Composition(Library& library, std::shared_ptr<Configuration> configuration,
                         std::function<void(const Template&)> prepare)
    : library_(library),
      work_(std::make_unique<Work>(library, std::move(configuration), std::move(prepare))) {}

Composition::~Composition() {
  if (work_->handedOver) work_->document.reader() = {};
}

bool Composition::isIdle() const {
  const Task<void>& reader = work_->document.reader();
  return !work_->handedOver || !reader.valid() || reader.ready();
}

bool Composition::isStale() const {
  const Configuration& configuration = *work_->configuration;
  return !configuration.measured || work_->document.version() != work_->documentVersion ||
         library_.assetVersion() != work_->assetVersion || configuration.file->ids.next != work_->firstFreeId;
}

bool Composition::advance(Deadline deadline) {
  Work& work = *work_;
  if (work.configuration->composed || isStale()) return true;
  Task<void>& reader = work.document.reader();
  if (!work.handedOver) {
    const Expressions::Listener listener(library_.expressions(), work.result->failures);
    while (work.prepared < work.toPrepare.size()) {
      work.composer.prepare(work.toPrepare[work.prepared++]);
      constexpr std::size_t kNodesBetweenLooks = 16;
      if (work.prepared % kNodesBetweenLooks == 0 && Deadline::clock::now() >= deadline) return false;
    }
    // Another configuration of the same file is being composed.
    if (reader.valid() && deadline != kNoDeadline && !reader.ready()) return false;
    if (reader.valid()) reader.get();
    work.handedOver = true;
    reader = Task<void>([&work, nodeCount = work.configuration->nodeCount] {
      work.composer.assemble(nodeCount);
      if (!work.composer.hasAddressesLeft()) {
        work.composer.finish();
        if (work.prepare) work.prepare(*work.result);
      }
      work.assembled = true;
    });
  }
  if (work.assembled || !reader.valid()) return true;
  if (deadline != kNoDeadline && !reader.ready()) return false;
  reader.get();
  return true;
}

std::shared_ptr<const Template> Composition::finish() {
  Work& work = *work_;
  if (work.configuration->composed) return work.configuration->composed;
  if (isStale() || !work.assembled) return nullptr;
  if (work.composer.hasAddressesLeft()) {
    const Expressions::Listener listener(library_.expressions(), work.result->failures);
    work.composer.finish();
  }
  work.configuration->file->ids = std::move(work.ids);
  return work.configuration->composed = work.result;
}

}  // namespace diorama
