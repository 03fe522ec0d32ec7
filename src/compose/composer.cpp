#include "compose/composer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compose/address/address.hpp"
#include "compose/composed_node.hpp"
#include "compose/far_parts.hpp"
#include "compose/moves.hpp"
#include "compose/overrides/overlay.hpp"
#include "compose/parameters/argument_scopes.hpp"
#include "compose/template_builder.hpp"

namespace diorama {
namespace {

class PrefabComposer {
 public:
  PrefabComposer(Library& library, Configuration& configuration, Template& result)
      : library_(library),
        configuration_(configuration),
        file_(*configuration.file),
        document_(*file_.document),
        result_(result) {}

  void run() {
    const DefId root = rootNodeOf(document_);
    if (root != kFileDef || !configuration_.routes->to(root).empty()) addRoot(root);
    addChildren(kFileDef, kInstanceItself);
    for (const DefId def : configuration_.routes->additions) {
      const PartIndex parent = partAt(document_.file().choiceOverrides[document_[def].holder].address);
      if (parent != kNoPart) addNode(def, parent);
    }
    if (!moves_.empty() || !configuration_.routes->additions.empty()) rearrangeParts(result_, validMoves());
  }

 private:
  /// A node that an override adds, and the part of the inner template that takes it.
  using Addition = std::pair<PartIndex, DefId>;

  PartId stableId(PartId& id) { return id != 0 ? id : id = file_.ids.next++; }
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

  void addRoot(DefId def) {
    const NodeSite site = siteOf(configuration_, def);
    ComposedNode node = composeNode(library_, site);
    result_.root = asPrefabRoot(node);
    result_.entries[def].index = kInstanceItself;
    addParts(site, node);
  }

  void addNode(DefId def, PartIndex parent) {
    const NodeSite site = siteOf(configuration_, def);
    ComposedNode node = composeNode(library_, site);
    NodeState state = initialState(node.fields);
    if (isFar(node.transform.position)) keepFarPosition(state, node.transform);
    state.look = primitiveLook(library_, *node.fields);
    const PartInfo info{
        .id = stableId(file_.ids.nodes[def].own), .parent = parent, .home = parent, .def = def};
    const PartIndex index = result_.entries[def].index =
        appendPart(result_, info, node.transform, std::move(state));
    if (node.source && !node.arguments->values.empty()) result_.nestedArguments[index] = node.arguments;
    addParts(site, node);
    addChildren(def, index);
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

  /// Adds the parts of a node that is an instance, and notes the moves of any node.
  void addParts(const NodeSite& site, ComposedNode& node) {
    Template::Entry& entry = result_.entries[site.def];
    entry.source = node.source;
    if (node.source) {
      Instance instance(node.source);
      instance.applyOverrides(library_, site, node);
      copyParts(site, instance);
      ArgumentScopes scopes(library_.expressions(), instance, node.arguments, *site.arguments);
      for (const auto& nested : node.source->nestedArguments)
        result_.nestedArguments[entry.indices[nested.first]] = scopes.of(nested.first);
      result_.hasMoves = result_.hasMoves || node.source->hasMoves;
      if (!node.instancing.configuration->key.empty()) {
        for (const Diagnostic& failure : node.source->failures) library_.expressions().noteFailure(failure);
      }
    }
    for (Move& move : node.moves) {
      const PartIndex part = move.part == kInstanceItself ? entry.index : entry.indices[move.part];
      if (part != kInstanceItself) moves_[part] = std::move(move.parent);
    }
  }

  void copyParts(const NodeSite& site, const Instance& instance) {
    const Template& source = instance.source();
    Template::Entry& entry = result_.entries[site.def];
    std::vector<PartId>& ids = file_.ids.nodes[site.def].inner[source.file];
    ids.resize(std::max(ids.size(), source.indexOfId.size()));

    const std::vector<Addition> additions = additionsOf(site.def, source);
    const auto here = [&](PartIndex inner) { return inner < 0 ? entry.index : entry.indices[inner]; };
    for (PartIndex i = 0; i < source.size(); ++i) {
      PartInfo info = source.info[i];
      info.id = stableId(ids[info.id]);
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
  SourceFile& file_;
  const Document& document_;
  Template& result_;
  /// The address of each moved part's new parent.
  std::map<PartIndex, std::string> moves_;
};

std::shared_ptr<const Fields> modelNodeFields(const ModelNode& node) {
  auto fields = std::make_shared<Fields>();
  if (node.light || node.camera) {
    auto rare = std::make_shared<RareFields>();
    if (node.light) rare->light = {LightFields::kKind | LightFields::kIntensity, *node.light};
    if (node.camera) rare->camera = {CameraFields::kNear, *node.camera};
    fields->source = node.light ? Source::Light : Source::Camera;
    fields->rare = std::move(rare);
  }
  if (node.mesh) fields->source = Source::Mesh;
  if (!node.visible.value_or(true)) {
    fields->set |= Fields::kVisible;
    fields->on &= ~Fields::kVisible;
  }
  return fields;
}

}  // namespace

bool isNotable(const Fields& fields) {
  return fields.rare || fields.source == Source::Light || fields.source == Source::Camera;
}

std::shared_ptr<const Template> composePrefab(Library& library, Configuration& configuration) {
  SourceFile& file = *configuration.file;
  auto result = std::make_shared<Template>();
  const Expressions::Listener listener(library.expressions(), result->failures);
  result->file = &file;
  result->routes = configuration.routes;
  result->arguments = configuration.arguments;
  result->entries.resize(file.document->idLimit());
  result->info.reserve(configuration.nodeCount);
  result->parts.reserve(configuration.nodeCount);
  file.ids.nodes.resize(std::max<std::size_t>(file.ids.nodes.size(), file.document->idLimit()));
  PrefabComposer(library, configuration, *result).run();
  finishTemplate(*result);
  return result;
}

std::shared_ptr<const Template> composeModel(const Configuration& configuration) {
  SourceFile& file = *configuration.file;
  auto result = std::make_shared<Template>();
  result->file = &file;
  result->arguments = configuration.arguments;
  result->model = file.model;
  if (const Value* chosen = configuration.arguments->find(kModelVariant)) {
    const std::vector<std::string>& names = file.model->variants;
    if (const auto found = std::ranges::find(names, chosen->asString()); found != names.end())
      result->model = std::make_shared<const Model>(modelInVariant(*file.model, found - names.begin()));
  }
  for (const ModelNode& node : result->model->nodes) {
    const PartId parentId = node.parent < 0 ? 0 : result->info[node.parent].id;
    PartId& id = file.ids.modelParts[fmt::format("{}/{}", parentId, node.segment)];
    if (id == 0) id = file.ids.next++;
    NodeState state = initialState(modelNodeFields(node));
    if (isFar(node.local.position))
      keepFarPosition(state, withPosition(node.local, DVec3(result->model->exactLocals[result->size()][3])));
    if (node.mesh) state.look = std::make_shared<Look>(Look{node.mesh});
    const PartInfo info{.id = id,
                        .parent = node.parent,
                        .home = node.parent,
                        .modelNode = &node,
                        .model = result->model.get()};
    result->modelParts[fmt::format("{}/{}", node.parent, node.segment)] =
        appendPart(*result, info, node.local, std::move(state));
  }
  finishTemplate(*result);
  return result;
}

}  // namespace diorama
