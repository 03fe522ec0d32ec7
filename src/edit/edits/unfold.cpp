#include "edit/edits/unfold.hpp"

#include <algorithm>

#include "compose/composed_node.hpp"
#include "compose/moves.hpp"
#include "edit/definitions.hpp"
#include "edit/edits/computed_text.hpp"
#include "edit/edits/override_folding.hpp"

namespace diorama {
namespace {

/// Reads the layers of one node of a file, and of its parts.
class LayerReader {
 public:
  LayerReader(const FileView& view, DefId def) : view_(view), def_(def), source_(view.templateOf(def)) {}

  /// The layers of a part or of the node itself that come from the files around `from`, which is that part or
  /// one of its owners. With kNoPart for `from` it gives them all.
  std::vector<Layer> layersAround(PartIndex index, PartIndex from) const {
    const std::span<const RoutedOverride> routed = view_.library().standard(view_.file()).routes->to(def_);
    std::vector<Layer> layers;
    if (index == kInstanceItself) {
      addNodeLayers(layers, view_.file(), def_, source_, routed, 1);
    } else {
      layers = layersOf(*source_, index);
      addOverrideLayers(layers, view_.file(), def_, *source_, index, routed, levelOf(index) + 1);
    }
    if (from != kNoPart)
      std::erase_if(layers, [&](const Layer& layer) { return layer.up <= levelOf(index) - levelOf(from); });
    return layers;
  }

  /// Merges layers. `own`, unless null, stands for the text that the node itself has for the place.
  Value fold(PartIndex index, std::span<const Layer> layers, std::vector<Value>* own = nullptr) {
    Value merged = Value::Object{};
    const auto layOwn = [&] {
      for (Value& fields : own != nullptr ? std::span(*own) : std::span<Value>()) {
        if (index != kInstanceItself) dropIdle(fields, index, view_.document());
        mergeOverride(merged, fields);
      }
    };
    bool awaitsOwn = own != nullptr;
    for (const Layer& layer : layers) {
      const PartIndex scope = scopeOf(index, layer.up);
      if (scope == kNoPart && std::exchange(awaitsOwn, false)) layOwn();
      if (scope == kNoPart && own != nullptr && layer.def != kFileDef) continue;
      Value fields = read(layer, index);
      if (scope != kNoPart) translate(fields, *layer.file, scope);
      mergeOverride(merged, fields);
    }
    if (awaitsOwn) layOwn();
    return merged;
  }

  /// The overrides of a prefab or model node that name nothing. They are kept as written.
  Value strayOverrides(PartIndex index) {
    const DefinitionSite definitionSite = definitionSiteOf(*source_, index);
    const Template* inner = templateOfPart(*source_, index);
    Value stray = Value::Object{};
    const Value node = definitionSite.file->document->value(definitionSite.def);
    for (const WrittenOverride& over : writtenOverrides(node)) {
      if (inner != nullptr && resolvePart(*inner, over.address) != kNoPart) continue;
      Value& fields = stray.set(over.address, *over.fields);
      fields.erase("overrides");
      translate(fields, *definitionSite.file, source_->info[index].owner);
    }
    return stray;
  }

 private:
  int levelOf(PartIndex index) const { return index == kInstanceItself ? 0 : source_->info[index].level; }

  /// The instance of the file that a layer comes from; kNoPart for the view's own file.
  PartIndex scopeOf(PartIndex index, int up) const {
    for (; up > 0 && index != kInstanceItself; --up) index = source_->info[index].owner;
    return up > 0 ? kNoPart : index;
  }

  void dropIdle(Value& fields, PartIndex index, const Document& writer) const {
    if (index != kInstanceItself) {
      return dropFieldsWithoutEffect(fields, *source_->parts[index].state.fields,
                                     source_->info[index].modelNode != nullptr, writer.file().version);
    }
    const NodeSite site = siteOf(view_.library().standard(view_.file()), def_, Cells::OnDemand);
    dropFieldsWithoutEffect(fields, *composeNode(view_.library(), site).fields, false, writer.file().version);
  }

  /// A layer's fields, without those that have no effect on the place, or none outside their own file.
  Value read(const Layer& layer, PartIndex index) const {
    Value fields = valueOfLayer(layer);
    if (layer.override >= 0) dropIdle(fields, index, *layer.file->document);
    const bool knowsParent = layer.file->document->file().version > 1;
    std::erase_if(fields.editMembers(), [&](const Value::Member& field) {
      const std::string& key = field.first;
      const bool places = key == "removed" || (key == "parent" && knowsParent);
      if (layer.up == 0) return places || staysWithRoot(key);
      return layer.override < 0 && (places || isNodeOnlyField(key));
    });
    return fields;
  }

  /// The parts of a base are in the file's own scope, and have the file's own parameters.
  bool isBase(PartIndex scope) const { return scope == kInstanceItself && def_ == view_.document().root(); }

  MentionVisitor translating(const SourceFile& file, PartIndex scope) const {
    return [this, &file, scope](Mention kind, const FieldPath& /*at*/, std::string& text) {
      if (kind != Mention::Ref) {
        text = rebased(text, file.document->path(), view_.document().path());
      } else if (!isBase(scope)) {
        const PartIndex target = resolvePartFrom(*source_, scope, text);
        // One that names nothing must not come to name a node of the outer file.
        text = target != kNoPart ? view_.address({def_, target}) : view_.address({def_, scope}) + "/" + text;
      }
    };
  }

  const ArgumentText& argumentsOf(PartIndex scope) {
    if (const auto known = arguments_.find(scope); known != arguments_.end()) return known->second;
    if (isBase(scope)) return arguments_.try_emplace(scope, view_).first->second;
    const Template& prefab = *templateOfPart(*source_, scope);
    const Value args = fold(scope, layersAround(scope, scope))["args"];
    return arguments_
        .try_emplace(scope, view_, *prefab.arguments->signature, args, translating(*prefab.file, scope))
        .first->second;
  }

  void translate(Value& fields, const SourceFile& file, PartIndex scope) {
    const int version = file.document->file().version;
    const MentionVisitor fromFile = translating(file, scope);
    visitAllMentions(fields, fromFile, version);
    if (version < 2) return;
    (void)rewriteComputed(fields, [&](const ComputedPlace& place) -> Result<Value> {
      const ArgumentText& arguments = argumentsOf(scope);
      // What cannot follow the outer file's parameters takes its value, and what fails has none.
      Result<Value> value = arguments.respelt(place, fromFile);
      return value ? std::move(value) : arguments.valueOf(place, fromFile).value_or(Value());
    });
  }

  const FileView& view_;
  DefId def_;
  /// Null if the node has no template.
  const Template* source_;
  std::map<PartIndex, ArgumentText> arguments_;
};

}  // namespace

Value foldedFields(const FileView& view, Target target, std::vector<Value> own) {
  LayerReader reader(view, target.def);
  return reader.fold(target.part, reader.layersAround(target.part, kNoPart), &own);
}

Instance instanceOf(const FileView& view, DefId def) {
  return composedInstance(view.library(), view.file(), def);
}

FileMoves movesOf(const FileView& view, bool withChoices) {
  const Document& document = view.document();
  if (document.file().version < 2) return {};
  constexpr TargetKey kTop{kFileDef, kInstanceItself};
  const auto nodeFor = [&](Target target) {
    return !target || (target.def == document.root() && !isPart(target)) ? kTop : keyOf(target);
  };
  // A node is not, if the choice or the override that adds it is idle.
  const auto isPlaced = [&](Target target) {
    while (target && target.def != kFileDef) target = view.parent({target.def});
    return static_cast<bool>(target);
  };
  std::map<TargetKey, TargetKey> moves;
  const auto note = [&](Target moved, const Fields& bound) {
    const std::string& address = bound.rare->parent;
    const Target parent = address == kRootKey ? Target{kFileDef} : view.resolve(address);
    if (moved.part == kNoPart || nodeFor(moved) == kTop || !isPlaced(moved)) return;
    moves.erase(keyOf(moved));
    if (isPlaced(parent)) moves[keyOf(moved)] = nodeFor(parent);
  };
  const auto partAt = [&](DefId def, const std::string& address) {
    const Template* source = view.templateOf(def);
    return Target{def, address.empty() ? kInstanceItself : source ? resolvePart(*source, address) : kNoPart};
  };
  Configuration& standard = view.library().standard(view.file());
  for (const DefId def : document.nodesWith(Traits::kRare)) {
    const InstanceFields* instance = document.fields(def)->instance.get();
    if (instance == nullptr || !instance->restructures) continue;
    for (const Override& over : instance->overrides) {
      if ((over.fields->set & Fields::kParent) != 0 && !over.address.empty())
        note(partAt(def, over.address), *siteOf(standard, def).bound(view.library(), over.fields));
    }
  }
  for (const auto& [def, routed] : standard.routes->byNode) {
    for (const RoutedOverride& over : routed) {
      if (withChoices && (over.fields->set & Fields::kParent) != 0)
        note(partAt(def, over.address), *siteOf(standard, def).bound(view.library(), over));
    }
  }
  dropLoopingMoves(moves, kTop,
                   [&](TargetKey node) { return nodeFor(view.parent({node.first, node.second})); });
  FileMoves parents;
  for (const auto& [moved, parent] : moves) parents.emplace(moved, Target{parent.first, parent.second});
  return parents;
}

Unfolding::Unfolding(const FileView& view, Target root, const FileMoves& moves,
                     const ComponentRegistry& types)
    : source_(*view.templateOf(root.def)) {
  const Instance composed = instanceOf(view, root.def);
  LayerReader reader(view, root.def);
  const auto fold = [&](PartIndex index, PartIndex from) {
    const std::vector<Layer> layers = reader.layersAround(index, from);
    std::ranges::copy_if(layers, std::back_inserter(otherVersions_), [&](const Layer& layer) {
      return layer.file->document->file().version != view.document().file().version;
    });
    return reader.fold(index, layers);
  };
  const PartIndex first = root.part;
  const PartIndex end = source_.info[first].end;
  const auto staysPart = [&](PartIndex index) {
    PartIndex owner = source_.info[index].owner;
    while (owner != kInstanceItself && (owner < first || owner >= end)) owner = source_.info[owner].owner;
    return index != first && owner != kInstanceItself;
  };

  for (PartIndex index = first; index < end; ++index) {
    if (staysPart(index)) continue;
    const bool isRemoved = (composed[index].state.on & Fields::kRemoved) != 0;
    if (index != first && (isRemoved || moves.contains({root.def, index}))) {
      index = source_.info[index].end - 1;
      continue;
    }
    nodeOf_.emplace(index, nodes_.size());
    UnfoldedNode& node =
        nodes_.emplace_back(UnfoldedNode{index, std::string(partName(source_, index)), {}, {}});
    if (source_.info[index].modelNode != nullptr) continue;
    node.fields = fold(index, index);
    node.fields.erase("removed");
    if (source_.hasMoves || view.document().file().version > 1) node.fields.erase("parent");
    const Template* inner = templateOfPart(source_, index);
    const Fields* inherited = inner != nullptr ? inner->root.get() : nullptr;
    dropNeedlessNulls(node.fields, inherited);
    if (inherited != nullptr) hideLostFields(node.fields, *inherited, *composed[index].state.fields, types);
    if (Value stray = reader.strayOverrides(index); stray.size() > 0)
      node.fields.set("overrides", std::move(stray));
  }
  for (UnfoldedNode& node : std::span(nodes_).subspan(1))
    node.parent = placeOf(source_.info[node.index].parent).value_or(UnfoldedPlace{});

  // A part that was moved may stand anywhere.
  for (PartIndex index = source_.hasMoves ? 0 : first; index < (source_.hasMoves ? source_.size() : end);
       ++index) {
    const std::optional<UnfoldedPlace> place = placeOf(index);
    if (!place || place->part.empty()) continue;
    UnfoldedNode& holder = nodes_[place->node];
    Value over = fold(index, holder.index);
    if (over.size() == 0) continue;
    const Template& inner = *templateOfPart(source_, holder.index);
    const Fields& below = *inner.parts[resolvePart(inner, place->part)].state.fields;
    hideLostFields(over, below, *composed[index].state.fields, types);
    // Each part comes once, and no stray override has the address of one.
    Value* overrides = holder.fields.find("overrides");
    if (overrides == nullptr) overrides = &holder.fields.set("overrides", {});
    overrides->editMembers().emplace_back(place->part, std::move(over));
  }
}

std::optional<UnfoldedPlace> Unfolding::placeOf(PartIndex index) const {
  for (PartIndex at = index; at != kInstanceItself; at = source_.info[at].owner) {
    const auto found = nodeOf_.find(at);
    if (found == nodeOf_.end()) continue;
    if (at == index) return UnfoldedPlace{found->second, {}};
    return UnfoldedPlace{found->second,
                         partAddress(source_, index).substr(partAddress(source_, at).size() + 1)};
  }
  return std::nullopt;
}

}  // namespace diorama
