#include "edit/edits/unfold.hpp"

#include <algorithm>

#include "compose/composed_node.hpp"
#include "edit/definitions.hpp"

namespace diorama {
namespace {

/// Reads the layers of one instance's parts.
class LayerReader {
 public:
  LayerReader(const FileView& view, DefId def) : view_(view), def_(def), source_(*view.templateOf(def)) {}

  /// Merges the layers of a part that come from the file of `from`, which is the part or one of its
  /// owners, and from the files around that, up to the view's own unless `withOwn` is false.
  Value fold(PartIndex index, PartIndex from, bool withOwn = true) {
    std::map<const SourceFile*, PartIndex> scopes;
    for (PartIndex at = from; at != kInstanceItself; at = source_.info[at].owner) {
      scopes.emplace(definitionSiteOf(source_, at).file, source_.info[at].owner);
    }
    std::vector<Layer> layers = layersOf(source_, index);
    if (withOwn)
      addOverrideLayers(layers, view_.file(), def_, source_, index, {}, source_.info[index].level + 1);

    Value merged = Value::Object{};
    for (const Layer& layer : layers) {
      const auto scope = scopes.find(layer.file);
      if (scope == scopes.end() && layer.file != &view_.file()) continue;
      Value fields = read(layer, index);
      if (scope != scopes.end()) translate(fields, *layer.file, scope->second);
      mergeOverride(merged, fields);
    }
    return merged;
  }

  /// The overrides of a prefab or model node that name nothing. They are kept as written.
  Value strayOverrides(PartIndex index) {
    const DefinitionSite definitionSite = definitionSiteOf(source_, index);
    const Template* inner = FileView(view_.library(), *definitionSite.file).templateOf(definitionSite.def);
    Value stray = Value::Object{};
    const Value node = definitionSite.file->document->value(definitionSite.def);
    for (const WrittenOverride& over : writtenOverrides(node)) {
      if (inner != nullptr && resolvePart(*inner, over.address) != kNoPart) continue;
      Value& fields = stray.set(over.address, *over.fields);
      fields.erase("overrides");
      translate(fields, *definitionSite.file, source_.info[index].owner);
    }
    return stray;
  }

 private:
  /// A layer's fields, without those that have no effect on the part, or none outside their own file.
  Value read(const Layer& layer, PartIndex index) {
    const bool isOverride = layer.override >= 0;
    Value fields = valueOfLayer(layer);
    std::erase_if(fields.editMembers(), [&](const Value::Member& field) {
      const std::string& key = field.first;
      if (isOverride) return !overrideTakesEffect(view_, {def_, index}, key);
      return key == "was" || key == "removed";
    });
    return fields;
  }

  void translate(Value& fields, const SourceFile& file, PartIndex scope) const {
    const auto fromView = [&](PartIndex index) { return view_.address({def_, index}); };
    visitMentions(
        fields,
        [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
          if (kind != Mention::Ref) {
            text = rebased(text, file.document->path(), view_.document().path());
            return;
          }
          const PartIndex target =
              scope == kInstanceItself ? resolvePart(source_, text) : resolvePartFrom(source_, scope, text);
          // One that names nothing must not come to name a node of the outer file.
          text = target != kNoPart ? fromView(target) : fromView(scope) + "/" + text;
        },
        file.document->file().version);
  }

  const FileView& view_;
  DefId def_;
  const Template& source_;
};

}  // namespace

Value foldedFields(const FileView& view, Target part) {
  return LayerReader(view, part.def).fold(part.part, part.part);
}

Value foldedFields(const FileView& view, Target part, std::vector<Value> overrides) {
  Value merged = LayerReader(view, part.def).fold(part.part, part.part, false);
  for (Value& fields : overrides) {
    std::erase_if(fields.editMembers(),
                  [&](const Value::Member& field) { return !overrideTakesEffect(view, part, field.first); });
    mergeOverride(merged, fields);
  }
  return merged;
}

Instance instanceOf(const FileView& view, DefId def) {
  return composedInstance(view.library(), view.file(), def);
}

Unfolding::Unfolding(const FileView& view, Target root, const ComponentRegistry& types)
    : source_(*view.templateOf(root.def)) {
  const Instance composed = instanceOf(view, root.def);
  LayerReader reader(view, root.def);
  const PartIndex first = root.part;
  for (PartIndex index = first; index < source_.info[first].end; ++index) {
    if (source_.info[index].owner >= first) {
      const UnfoldedPlace place = *placeOf(index);
      UnfoldedNode& holder = nodes_[place.node];
      Value over = reader.fold(index, holder.index);
      if (over.size() == 0) continue;
      const DefinitionSite definitionSite = definitionSiteOf(source_, holder.index);
      const Template& inner = *FileView(view.library(), *definitionSite.file).templateOf(definitionSite.def);
      const Fields& below = *inner.parts[resolvePart(inner, place.part)].state.fields;
      hideLostFields(over, below, *composed[index].state.fields, types);
      // Each part comes once, and no stray override has the address of one.
      Value* overrides = holder.fields.find("overrides");
      if (overrides == nullptr) overrides = &holder.fields.set("overrides", {});
      overrides->editMembers().emplace_back(place.part, std::move(over));
      continue;
    }
    Value fields = reader.fold(index, index);
    if (fields["removed"].asBool()) {
      index = source_.info[index].end - 1;
      continue;
    }
    fields.erase("removed");
    if (dropRemovedComponents(fields) && fields["components"].size() == 0) fields.erase("components");
    if (Value stray = reader.strayOverrides(index); stray.size() > 0)
      fields.set("overrides", std::move(stray));
    const PartIndex parent = source_.info[index].parent;
    nodeOf_.emplace(index, nodes_.size());
    nodes_.push_back({index, std::string(partName(source_, index)),
                      parent >= first ? placeOf(parent) : std::nullopt, std::move(fields)});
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
