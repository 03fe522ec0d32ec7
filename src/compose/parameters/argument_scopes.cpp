#include "compose/parameters/argument_scopes.hpp"

#include "core/value_identity.hpp"

namespace diorama {

const SharedArguments& ArgumentScopes::composedWith(PartIndex part) const {
  const Template& source = instance_.source();
  if (part == kInstanceItself) return source.arguments;
  const auto found = source.nestedArguments.find(part);
  return found != source.nestedArguments.end() ? found->second : noArguments();
}

bool ArgumentScopes::givesTheSame(PartIndex part, PartIndex other) const {
  return instance_.source().info[part].owner == instance_.source().info[other].owner &&
         composedWith(part)->signature == composedWith(other)->signature &&
         identical(instance_[part].state.fields->rare->args, instance_[other].state.fields->rare->args);
}

const SharedArguments& ArgumentScopes::of(PartIndex part) {
  if (part == kInstanceItself) return own_;
  const SharedArguments& composed = composedWith(part);
  const std::shared_ptr<const RareFields>& rare = instance_[part].state.fields->rare;
  if (composed->values.empty() || !rare) return composed;
  if (const auto known = nested_.find(part); known != nested_.end()) return known->second;
  if (lastComputed_ != kNoPart && givesTheSame(part, lastComputed_))
    return nested_[part] = nested_[lastComputed_];
  const ChangeAbove changeAbove = [&](int up) { return above(part, up); };
  const bool overridden = rare != instance_.source().parts[part].state.fields->rare;
  if (!overridden && !argumentsChange(rare->args, changeAbove)) return nested_[part] = composed;
  SharedArguments now = resolveArguments(expressions_, composed->signature,
                                         argumentsNow(expressions_, rare->args, changeAbove));
  lastComputed_ = part;
  return nested_[part] = std::move(now);
}

ArgumentChange ArgumentScopes::above(PartIndex part, int up) {
  for (; up > 0 && part != kInstanceItself; --up) part = instance_.source().info[part].owner;
  if (up > 0) return {&outer_, &outer_};
  return {of(part).get(), composedWith(part).get()};
}

}  // namespace diorama
