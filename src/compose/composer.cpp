#include "compose/composer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compose/address/address.hpp"
#include "compose/overrides/overlay.hpp"
#include "compose/rig.hpp"

namespace diorama {
namespace {

/// Appends a part, whose parent is in the template already.
PartIndex appendPart(Template& result, PartInfo info, const Transform& local, NodeState state) {
  const PartIndex index = result.size();
  Affine matrix = localMatrixOf(info, local);
  state.flags = state.ownFlags();
  if (info.parent != kInstanceItself) {
    const Part& parent = result.parts[info.parent];
    matrix = parent.matrix * matrix;
    state.flags = Flags::combine(parent.state.flags, state.flags);
  }
  if (state.look) {
    result.drawn.push_back(index);
    result.bounds.add(matrix * state.look->bounds());
  }
  if ((state.flags & Flags::kRemoved) == 0) {
    ++result.presentNodes;
    if (state.look) ++result.presentMeshes;
  }
  if (isNotable(*state.fields)) result.notable.push_back(index);
  info.end = index + 1;
  result.info.push_back(info);
  result.parts.push_back({matrix, local, std::move(state)});
  return index;
}

void finishTemplate(Template& result) {
  findRigs(result);
  result.indexOfId.assign(result.file->ids.next, kNoPart);
  for (PartIndex i = result.size() - 1; i >= 0; --i) {
    const PartInfo& info = result.info[i];
    result.indexOfId[info.id] = i;
    if (info.parent != kInstanceItself) {
      result.info[info.parent].end = std::max(result.info[info.parent].end, info.end);
    }
  }
}

class PrefabComposer {
 public:
  PrefabComposer(Library& library, SourceFile& file, Template& result)
      : library_(library), file_(file), document_(*file.document), result_(result) {}

  void addChildren(DefId parent, PartIndex parentIndex) {
    for (DefId def = document_[parent].firstChild; def != kNoDef; def = document_[def].next) {
      if (document_[def].holder < 0) addNode(def, parentIndex);
    }
  }

 private:
  /// A node that an override adds, and the part of the inner template that takes it.
  using Addition = std::pair<PartIndex, DefId>;

  PartId stableId(PartId& id) { return id != 0 ? id : id = file_.ids.next++; }

  void addNode(DefId def, PartIndex parent) {
    const std::shared_ptr<const Fields>& fields = document_[def].fields;
    NodeState state = initialState(scopeFields(fields, document_.path(), 1));
    state.look = primitiveLook(library_, *fields);
    const PartInfo info{.id = stableId(file_.ids.nodes[def].own), .parent = parent, .def = def};
    Template::Entry& entry = result_.entries[def];
    entry.index = appendPart(result_, info, document_.transform(def), std::move(state));
    if (fields->instance) entry.source = library_.templateOf(file_, *fields);
    if (entry.source) addParts(def, entry);
    addChildren(def, entry.index);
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

  void addParts(DefId def, Template::Entry& entry) {
    const Template& source = *entry.source;
    Instance instance(entry.source);
    instance.applyOverrides(library_, file_, *document_[def].fields);
    SourceFile::PartIds::OfNode& ids = file_.ids.nodes[def];
    if (std::exchange(ids.source, source.file) != source.file) ids.inner.clear();
    ids.inner.resize(std::max(ids.inner.size(), source.indexOfId.size()));

    const std::vector<Addition> additions = additionsOf(def, source);
    const auto here = [&](PartIndex inner) { return inner < 0 ? entry.index : entry.indices[inner]; };
    for (PartIndex i = 0; i < source.size(); ++i) {
      PartInfo info = source.info[i];
      info.id = stableId(ids.inner[info.id]);
      info.parent = here(info.parent);
      info.owner = here(info.owner);
      info.def = def;
      info.inner = i;
      ++info.level;
      info.overridden = info.overridden || instance.ownNumber(i) != 0;
      entry.indices.push_back(appendPart(result_, info, instance[i].local, instance[i].state));
      if (additions.empty()) continue;
      // Added nodes follow all of a part's own, so they go in as each subtree ends.
      for (PartIndex done = i; done >= 0 && source.info[done].end == i + 1; done = source.info[done].parent) {
        auto added = std::ranges::lower_bound(additions, done, {}, &Addition::first);
        for (; added != additions.end() && added->first == done; ++added) addNode(added->second, here(done));
      }
    }
  }

  Library& library_;
  SourceFile& file_;
  const Document& document_;
  Template& result_;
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
  return fields;
}

}  // namespace

bool isNotable(const Fields& fields) {
  return fields.rare || fields.source == Source::Light || fields.source == Source::Camera;
}

std::shared_ptr<const Template> composePrefab(Library& library, SourceFile& file) {
  auto result = std::make_shared<Template>();
  result->file = &file;
  result->entries.resize(file.document->idLimit());
  result->info.reserve(file.nodeCount);
  result->parts.reserve(file.nodeCount);
  file.ids.nodes.resize(std::max<std::size_t>(file.ids.nodes.size(), file.document->idLimit()));
  PrefabComposer(library, file, *result).addChildren(kFileDef, kInstanceItself);
  finishTemplate(*result);
  return result;
}

std::shared_ptr<const Template> composeModel(SourceFile& file) {
  auto result = std::make_shared<Template>();
  result->file = &file;
  result->model = file.model;
  for (const ModelNode& node : file.model->nodes) {
    const PartId parentId = node.parent < 0 ? 0 : result->info[node.parent].id;
    PartId& id = file.ids.modelParts[fmt::format("{}/{}", parentId, node.segment)];
    if (id == 0) id = file.ids.next++;
    NodeState state = initialState(modelNodeFields(node));
    if (node.mesh) state.look = std::make_shared<Look>(Look{node.mesh});
    const PartInfo info{.id = id, .parent = node.parent, .modelNode = &node, .model = file.model.get()};
    result->modelParts[fmt::format("{}/{}", node.parent, node.segment)] =
        appendPart(*result, info, node.local, std::move(state));
  }
  finishTemplate(*result);
  return result;
}

}  // namespace diorama
