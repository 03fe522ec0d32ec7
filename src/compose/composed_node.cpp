#include "compose/composed_node.hpp"

#include "compose/overrides/composed_values.hpp"
#include "compose/overrides/overlay.hpp"
#include "compose/overrides/override_rule.hpp"
#include "compose/parameters/binding.hpp"
#include "compose/prefab_library.hpp"

namespace diorama {
namespace {

void layOver(Fields& below, const Fields& layer) {
  overlayTransform(below.transform, layer.transform, layer.set);
  const unsigned switches = layer.set & Fields::kSwitches;
  below.on = static_cast<std::uint16_t>((below.on & ~switches) | (layer.on & switches));
  below.set |= layer.set & (Fields::kTransform | Fields::kSwitches);
  overlayFields(below, layer);
}

/// `own` over its prefab's root.
Fields overRoot(const Fields& root, Fields own) {
  Fields merged = root;
  merged.instance = own.instance;
  if (merged.source == Source::None) merged.source = own.source;
  own.source = own.rootSource;
  layOver(merged, own);
  if ((own.set & Fields::kWas) != 0) FieldWriter(merged).rare().was = own.rare->was;
  if (givesStream(own)) FieldWriter(merged).rare().stream = own.rare->stream;
  return merged;
}

/// After a swap, the node says which kind of file it has now.
void takeKind(ComposedNode& node, Source kind) {
  const Source old = node.fields->instance->kind;
  if (old == kind) return;
  auto fields = std::make_shared<Fields>(*node.fields);
  auto instance = std::make_shared<InstanceFields>(*fields->instance);
  instance->kind = kind;
  fields->instance = std::move(instance);
  const bool hasRootSource = node.source && node.source->root && node.source->root->source != Source::None;
  if (!hasRootSource) fields->source = kind;
  node.fields = std::move(fields);
}

/// The root's fields were computed with the template's arguments.
void rebindRoot(Library& library, ComposedNode& node) {
  if (node.arguments == node.source->arguments || !node.source->root || !node.fields->rare) return;
  const ChangeAbove changeAbove = [&](int up) {
    return up == 0 ? ArgumentChange{node.arguments.get(), node.source->arguments.get()} : ArgumentChange{};
  };
  std::optional<Rebound> rebound = rebind(library.expressions(), *node.fields, changeAbove);
  if (!rebound) return;
  overlayTransform(node.transform, rebound->fields.transform, rebound->bits);
  node.fields = std::make_shared<Fields>(std::move(rebound->fields));
}

}  // namespace

ComposedNode composeNodeOver(Library& library, const NodeSite& site, const Fields* root) {
  const Document& document = site.document();
  ComposedNode node{document.fields(site.def), document.transform(site.def)};
  const auto withTransform = [&] {
    Fields fields = *node.fields;
    fields.transform = node.transform;
    return fields;
  };
  const bool hasBindings = !bindingsOf(*node.fields).empty();
  node.fields = site.bound(library, hasBindings ? std::make_shared<Fields>(withTransform()) : node.fields);
  if (hasBindings) node.transform = node.fields->transform;

  std::optional<Fields> merged;
  if (root != nullptr) merged = overRoot(*root, withTransform());
  for (const RoutedOverride& override : site.routed) {
    if (!override.address.empty()) continue;
    const std::shared_ptr<const Fields> patch = site.bound(library, override);
    layOver(merged ? *merged : merged.emplace(withTransform()), *patch);
    if ((patch->set & Fields::kParent) != 0)
      node.moves.push_back({kInstanceItself, patch->rare->parent, override.layer.file});
  }
  if (!merged) return node;
  node.transform = merged->transform;
  node.fields = std::make_shared<Fields>(std::move(*merged));
  return node;
}

ComposedNode composeNode(Library& library, const NodeSite& site) {
  Instancing instancing = instancingOf(library, site);
  std::shared_ptr<const Template> source = library.templateOf(site.in, instancing);
  ComposedNode node = composeNodeOver(library, site, source ? source->root.get() : nullptr);
  node.instancing = std::move(instancing);
  node.source = std::move(source);
  if (node.instancing.isComputed)
    takeKind(node, node.instancing.configuration->file->isModel ? Source::Model : Source::Prefab);
  if (!node.source) return node;
  node.arguments = node.source->arguments;
  if (site.up == 0) {
    node.arguments = site.arguments;
  } else if ((node.fields->set & Fields::kArgs) != 0) {
    node.arguments = resolveArguments(library.expressions(), node.arguments->signature,
                                      withoutBoundForms(node.fields->rare->args));
  }
  rebindRoot(library, node);
  return node;
}

std::shared_ptr<const Fields> asPrefabRoot(const ComposedNode& root) {
  auto fields = std::make_shared<Fields>(*root.fields);
  fields->transform = root.transform;
  fields->instance = nullptr;
  fields->rootSource = Source::None;
  if (fields->source == Source::Prefab) fields->source = Source::None;
  // A root cannot be left out, and its `args` have become the file's defaults.
  fields->on &= ~Fields::kRemoved;
  if ((fields->set & (Fields::kArgs | Fields::kWas)) != 0) {
    RareFields& rare = FieldWriter(*fields).rare();
    rare.args = {};
    rare.was.clear();
  }
  fields->set &= ~(Fields::kArgs | Fields::kWas | Fields::kRemoved);
  return fields;
}

Instance composedInstance(Library& library, SourceFile& file, DefId def) {
  const NodeSite site = siteOf(library.standard(file), def, Cells::OnDemand);
  ComposedNode node = composeNode(library, site);
  Instance instance(node.source);
  instance.applyOverrides(library, site, node);
  return instance;
}

}  // namespace diorama
