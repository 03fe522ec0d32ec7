#include "compose/check/part_finder.hpp"

#include <algorithm>

#include "compose/prefab_library.hpp"

namespace diorama {

PartFinder::PartFinder(Library& library, Configuration& configuration, SharedArguments arguments)
    : library_(library),
      arguments_(std::move(arguments)),
      configurations_(stackOf(library, configuration, arguments_)) {
  for (std::size_t level = 0; level < configurations_.size(); ++level)
    levels_.push_back({configurations_[level]->file->document.get(),
                       [this, level](DefId def) { return templateOf(level, def); }});
}

NodeSite PartFinder::site(std::size_t level, DefId def) const {
  const NodeSite own = siteOf(*configurations_[level], def);
  return {own.in, arguments_, def, own.routed, own.up, own.cells};
}

const Template* PartFinder::templateOf(std::size_t level, DefId def) {
  const auto [entry, isNew] = templates_.try_emplace({level, def});
  if (isNew)
    entry->second = library_.templateOf(*configurations_[level], instancingOf(library_, site(level, def)));
  return entry->second.get();
}

std::shared_ptr<const Fields> PartFinder::fieldsOf(const StackTarget& found) {
  const auto [def, part] = found.target;
  if (part != kInstanceItself) return templateOf(found.level, def)->parts[part].state.fields;
  const std::size_t last = levels_.size() - 1;
  if (def != rootNodeOf(*levels_[found.level].document) || found.level == last)
    return composeNode(library_, site(found.level, def)).fields;
  const std::shared_ptr<const Fields> base =
      fieldsOf({found.level + 1, {rootNodeOf(*levels_[found.level + 1].document)}});
  return composeNodeOver(library_, site(found.level, def), asPrefabRoot({base}).get()).fields;
}

bool PartFinder::isInModel(const StackTarget& found) {
  return found.target.part != kInstanceItself &&
         templateOf(found.level, found.target.def)->info[found.target.part].modelNode != nullptr;
}

const Model* PartFinder::modelOf(const StackTarget& found) {
  const auto [def, part] = found.target;
  if (part == kInstanceItself && def == rootNodeOf(*levels_[found.level].document) &&
      found.level + 1 < levels_.size())
    return modelOf({found.level + 1, {rootNodeOf(*levels_[found.level + 1].document)}});
  const Template* source = def != kFileDef ? templateOf(found.level, def) : nullptr;
  if (source == nullptr) return nullptr;
  return isInModel(found) ? source->info[part].model : modelAt(*source, part);
}

SharedArguments PartFinder::argumentsOf(const StackTarget& found) {
  const auto [def, part] = found.target;
  if (part == kInstanceItself && def == rootNodeOf(*levels_[found.level].document)) return arguments_;
  const Template* source = templateOf(found.level, def);
  if (source == nullptr || part == kInstanceItself) return source != nullptr ? source->arguments : nullptr;
  const auto nested = source->nestedArguments.find(part);
  if (nested != source->nestedArguments.end()) return nested->second;
  return source->parts[part].state.fields->instance ? noArguments() : nullptr;
}

bool PartFinder::isRemoved(const StackTarget& found) {
  const auto [def, part] = found.target;
  if (part == kInstanceItself) return false;
  const auto [entry, isNew] = removedParts_.try_emplace({found.level, def});
  const NodeSite at = site(found.level, def);
  const auto removes = [](const auto& override) { return (override.fields->set & Fields::kRemoved) != 0; };
  if (isNew && (std::ranges::any_of(at.document().fields(def)->instance->overrides, removes) ||
                std::ranges::any_of(at.routed, removes))) {
    ComposedNode node = composeNode(library_, at);
    Instance composed(node.source);
    composed.applyOverrides(library_, at, node);
    for (const Instance::OwnPart& own : composed.own())
      entry->second.emplace(own.index, (own.part.state.flags & Flags::kRemoved) != 0);
  }
  if (const auto own = entry->second.find(part); own != entry->second.end()) return own->second;
  return (templateOf(found.level, def)->parts[part].state.flags & Flags::kRemoved) != 0;
}

bool PartFinder::leadsIntoUnloadedCell(std::size_t level, std::string_view address) {
  return library_.streams() && anyStartOf(address, [&](std::string_view start) {
           StackTarget found = resolveInStack(levels().subspan(level), start);
           if (!found) return false;
           found.level += level;
           const Template* source = templateOf(found.level, found.target.def);
           if (found.target.part != kInstanceItself) return isUnloadedCell(*source, found.target.part);
           return source == nullptr &&
                  library_.isCell(*levels_[found.level].document->fields(found.target.def));
         });
}

bool PartFinder::isUnchosen(const StackTarget& found) const {
  return configurations_[found.level]->routes->leavesOut(*levels_[found.level].document, found.target.def);
}

}  // namespace diorama
