#include "compose/parameters/argument_scopes.hpp"

namespace diorama {

const SharedArguments& ArgumentScopes::composedWith(PartIndex part) const {
  const Template& source = instance_.source();
  if (part == kInstanceItself) return source.arguments;
  const auto found = source.nestedArguments.find(part);
  return found != source.nestedArguments.end() ? found->second : noArguments();
}

const SharedArguments& ArgumentScopes::of(PartIndex part) {
  if (part == kInstanceItself) return own_;
  const SharedArguments& composed = composedWith(part);
  const std::shared_ptr<const RareFields>& rare = instance_[part].state.fields->rare;
  if (composed->values.empty() || !rare) return composed;
  if (const auto known = nested_.find(part); known != nested_.end()) return known->second;
  const ChangeAbove changeAbove = [&](int up) { return above(part, up); };
  const bool overridden = rare != instance_.source().parts[part].state.fields->rare;
  SharedArguments now = overridden || argumentsChange(rare->args, changeAbove)
                            ? resolveArguments(expressions_, composed->signature,
                                               argumentsNow(expressions_, rare->args, changeAbove))
                            : composed;
  return nested_[part] = std::move(now);
}

ArgumentChange ArgumentScopes::above(PartIndex part, int up) {
  for (; up > 0 && part != kInstanceItself; --up) part = instance_.source().info[part].owner;
  if (up > 0) return {&outer_, &outer_};
  return {of(part).get(), composedWith(part).get()};
}

}  // namespace diorama
