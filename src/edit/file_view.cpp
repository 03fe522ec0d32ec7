#include "edit/file_view.hpp"

#include "compose/overrides/override_index.hpp"
#include "edit/definitions.hpp"

namespace diorama {

DefinitionSite definitionSiteOf(const Template& source, PartIndex index) {
  const PartInfo& info = source.info[index];
  if (info.def == kNoDef || info.inner == kInstanceItself) return {source.file, info.def};
  return definitionSiteOf(*source.entries[info.def].source, info.inner);
}

bool overrideTakesEffect(const FileView& view, Target part, std::string_view field) {
  return overrideCanSet(view.innerFields(part), view.definitionSite(part).def == kNoDef, field);
}

const Template* FileView::templateOf(DefId def) const {
  if (def == kFileDef || !document()[def].fields->instance) return nullptr;
  return library_->templateOf(*file_, *document()[def].fields).get();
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

std::string FileView::address(Target target) const {
  const std::string key(document()[target.def].key);
  return isPart(target) ? key + "/" + partAddress(*templateOf(target.def), target.part) : key;
}

Target FileView::parent(Target target) const {
  if (isPart(target)) return {target.def, templateOf(target.def)->info[target.part].parent};
  const Definition& node = document()[target.def];
  if (node.holder < 0) return {node.parent};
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
  }
  return !target;
}

std::vector<DefId> FileView::childrenOf(Target parent, std::size_t limit) const {
  std::vector<DefId> children;
  const Document& text = document();
  for (DefId id = text[parent.def].firstChild; id != kNoDef && children.size() < limit; id = text[id].next) {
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
    const Fields& fields = *document()[target.def].fields;
    if (isPart(target)) {
      Instance instance(library_->templateOf(*file_, fields));
      instance.applyOverrides(*library_, *file_, fields);
      product = instance[target.part].matrix * product;
    }
    product = toAffine(document().transform(target.def)) * product;
    target = parent({target.def});
  }
  return product;
}

Location FileView::locate(Target target) const {
  if (!isPart(target)) return document().locate(target.def);
  const std::vector<std::string> addresses = overridesOf(target);
  return document().locate(target.def,
                           addresses.empty() ? FieldPath{} : FieldPath{"overrides", addresses.back()});
}

}  // namespace diorama
