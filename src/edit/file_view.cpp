#include "edit/file_view.hpp"

#include <ranges>

#include "compose/composed_node.hpp"
#include "compose/far_parts.hpp"
#include "compose/overrides/override_index.hpp"
#include "edit/definitions.hpp"

namespace diorama {

bool overrideTakesEffect(const FileView& view, Target part, std::string_view field) {
  return overrideCanSet(view.innerFields(part), view.definitionSite(part).def == kNoDef, field);
}

const Template* FileView::templateOf(DefId def) const {
  if (def == kFileDef || !document()[def].fields->instance) return nullptr;
  return templates_ ? templates_(def) : library_->templateOf(*file_, def).get();
}

template <class FindPart>
Target FileView::resolveOverride(std::string_view address, FindPart findPart) const {
  const std::size_t slash = address.find('/');
  const DefId def = document().find(address.substr(0, slash));
  if (def == kNoDef || slash == std::string_view::npos) return {def};
  const Template* source = templateOf(def);
  const PartIndex part = source != nullptr ? findPart(*source, address.substr(slash + 1)) : kNoPart;
  return part != kNoPart ? Target{def, part} : Target{};
}

Target FileView::resolve(std::string_view address, std::string* why) const {
  if (!readsOverrides_) {
    return resolveInFile(document(), [this](DefId def) { return templateOf(def); }, address, why);
  }
  return resolveOverride(
      address, [&](const Template& source, std::string_view part) { return resolvePart(source, part, why); });
}

Target FileView::trace(std::string_view address, AddressTrace& trace) const {
  if (!readsOverrides_) {
    return traceInFile(document(), [this](DefId def) { return templateOf(def); }, address, trace);
  }
  return resolveOverride(
      address, [&](const Template& source, std::string_view part) { return tracePart(source, part, trace); });
}

FileView FileView::forOverrides() const {
  FileView view = *this;
  view.readsOverrides_ = true;
  return view;
}

FileView FileView::withTemplates(TemplateOf templates) const {
  FileView view = *this;
  view.templates_ = std::move(templates);
  return view;
}

std::string FileView::address(Target target) const {
  std::string key(document()[target.def].key);
  if (!isPart(target)) return key;
  std::string part = partAddress(*templateOf(target.def), target.part);
  return readsOverrides_ ? key + "/" + part : addressThrough(document(), target.def, std::move(part));
}

Target FileView::parent(Target target) const {
  if (isPart(target)) return {target.def, templateOf(target.def)->info[target.part].parent};
  const Definition& node = document()[target.def];
  if (node.holder < 0) return {node.parent};
  if (node.parent == kFileDef) {
    if (library_->standard(*file_).routes->leavesOut(document(), target.def)) return {};
    const std::string& address = document().file().choiceOverrides[node.holder].address;
    return address == kRootKey ? Target{kFileDef} : FileView(*library_, *file_).resolve(address);
  }
  const Template* source = templateOf(node.parent);
  const PartIndex part = source != nullptr ? resolvePart(*source, holderOf(document(), target.def)) : kNoPart;
  return part == kNoPart ? Target{} : Target{node.parent, part};
}

DefinitionSite FileView::definitionSite(Target target) const {
  return isPart(target) ? definitionSiteOf(*templateOf(target.def), target.part)
                        : DefinitionSite{file_, target.def};
}

const Fields& FileView::innerFields(Target target) const {
  return isPart(target) ? *templateOf(target.def)->parts[target.part].state.fields
                        : *document()[target.def].fields;
}

const Fields* FileView::inheritedFields(Target target) const {
  if (isPart(target)) return &innerFields(target);
  const Template* source = templateOf(target.def);
  return source != nullptr ? source->root.get() : nullptr;
}

ExactTransform FileView::inheritedTransform(Target target) const {
  if (isPart(target)) return exactLocalOf(templateOf(target.def)->parts[target.part]);
  const Fields* root = inheritedFields(target);
  return root != nullptr ? root->transform : ExactTransform{};
}

ExactTransform FileView::transform(Target target) const {
  if (isPart(target)) return exactLocalOf(composedInstance(*library_, *file_, target.def)[target.part]);
  return composeNodeOver(*library_, siteOf(library_->standard(*file_), target.def), inheritedFields(target))
      .transform;
}

FieldPath FileView::choiceSetting(Target target, std::span<const std::string> field) const {
  if (target.def == kFileDef || document().file().choiceOverrides.empty()) return {};
  for (const RoutedOverride& override :
       library_->standard(*file_).routes->to(target.def) | std::views::reverse) {
    if (override.address.empty()
            ? isPart(target)
            : !isPart(target) || resolvePart(*templateOf(target.def), override.address) != target.part)
      continue;
    OverrideText text = overrideText(*file_, kFileDef, override.layer.override);
    if (text.fields.find(rivalOf(field[0])) != nullptr) return std::move(text.at);
    for (std::size_t depth = 1; depth <= field.size(); ++depth) {
      const Value* value = valueAt(text.fields, field.first(depth));
      if (value != nullptr && (depth == field.size() || !isMergeable(*value))) return std::move(text.at);
    }
  }
  return {};
}

std::vector<std::string> FileView::overridesOf(Target part) const {
  std::vector<std::string> addresses;
  const std::vector<Override>& overrides = document().fields(part.def)->instance->overrides;
  for (const std::size_t index : overridesOfPart(*file_, part.def, *templateOf(part.def), part.part))
    addresses.push_back(overrides[index].address);
  return addresses;
}

std::string FileView::overrideFor(Target part) const {
  std::vector<std::string> addresses = overridesOf(part);
  return addresses.empty() ? partAddress(*templateOf(part.def), part.part) : std::move(addresses.back());
}

std::optional<bool> FileView::removedHere(Target part) const {
  std::optional<bool> removed;
  const std::vector<Override>& overrides = document().fields(part.def)->instance->overrides;
  for (const std::size_t index : overridesOfPart(*file_, part.def, *templateOf(part.def), part.part)) {
    const Fields& fields = *overrides[index].fields;
    if ((fields.set & Fields::kRemoved) != 0) removed = (fields.on & Fields::kRemoved) != 0;
  }
  return removed;
}

bool FileView::leftOut(Target target, const RemovedTest& removed) const {
  for (; target && target.def != kFileDef; target = parent(target)) {
    if (!isPart(target)) continue;
    const bool inside = (templateOf(target.def)->parts[target.part].state.on & Fields::kRemoved) != 0;
    if ((removed ? removed(target) : removedHere(target)).value_or(inside)) return true;
    // A part that this file moves does not go with its former parent.
    const InstanceFields& instance = *document().fields(target.def)->instance;
    const auto moves = [&](std::size_t index) {
      return (instance.overrides[index].fields->set & Fields::kParent) != 0;
    };
    if (instance.restructures &&
        std::ranges::any_of(overridesOfPart(*file_, target.def, *templateOf(target.def), target.part), moves))
      return false;
  }
  return !target;
}

std::vector<DefId> FileView::childrenOf(Target parent, std::size_t limit) const {
  std::vector<DefId> children;
  const Document& text = document();
  for (DefId id = text[parent.def].firstChild; id != kNoDef && children.size() < limit; id = text[id].next) {
    if (parent.def == kFileDef && text[id].holder != -1) continue;
    const Target holder = text[id].holder < 0 ? Target{parent.def} : this->parent({id});
    if (holder && holder.part == parent.part) children.push_back(id);
  }
  return children;
}

Place FileView::placeUnder(Target parent, DefId before) const {
  if (before != kNoDef) return {parent.def, holderOf(document(), before), before};
  return {parent.def, isPart(parent) ? overrideFor(parent) : ""};
}

Affine FileView::matrix(Target target) const {
  Affine product;
  while (target && target.def != kFileDef) {
    if (isPart(target))
      product = composedInstance(*library_, *file_, target.def)[target.part].matrix * product;
    if (target.def == document().root()) break;
    product = toAffine(transform({target.def})) * product;
    target = parent({target.def});
  }
  return product;
}

DVec3 FileView::inFileSpace(Target target, DVec3 point) const {
  while (target && target.def != kFileDef) {
    if (isPart(target))
      point = exactPlaceIn(composedInstance(*library_, *file_, target.def), target.part, point);
    if (target.def == document().root()) break;
    const ExactTransform local = transform({target.def});
    point = inParentSpace(local, local.exactPosition(), point);
    target = parent({target.def});
  }
  return point;
}

Location FileView::locate(Target target) const {
  if (!isPart(target)) return document().locate(target.def);
  const std::vector<std::string> addresses = overridesOf(target);
  return document().locate(target.def,
                           addresses.empty() ? FieldPath{} : FieldPath{"overrides", addresses.back()});
}

}  // namespace diorama
