#include "compose/overrides/overlay.hpp"

#include "compose/overrides/composed_values.hpp"
#include "compose/overrides/override_rule.hpp"
#include "core/paths.hpp"

namespace diorama {

std::shared_ptr<const Fields> scopeFields(const std::shared_ptr<const Fields>& fields, std::string_view file,
                                          int up) {
  if (!fields->rare) return fields;
  bool hasLinks = !fields->rare->make.isNull();
  walkFormsOf(*fields, nullptr, [&](const Value& /*form*/) { hasLinks = true; });
  if (!hasLinks) return fields;
  auto rare = std::make_shared<RareFields>(*fields->rare);
  scopeValue(rare->components, file, up);
  scopeValue(rare->make, file, up);
  scopeValue(rare->args, file, up);
  if (const Value* fn = rare->make.find("fn")) {
    const std::string name = fn->asString();
    rare->make.set("$file", hasExtension(name, ".lua") ? pathBeside(file, name) : name);
  } else {
    // Written in an override, it would replace the real one with a path that may lead out of a pack.
    rare->make.erase("$file");
  }
  auto scoped = std::make_shared<Fields>(*fields);
  scoped->rare = std::move(rare);
  return scoped;
}

NodeState initialState(std::shared_ptr<const Fields> fields) {
  NodeState state;
  state.set = fields->set & Fields::kSwitches;
  state.on = fields->on;
  state.fields = std::move(fields);
  return state;
}

void overlayTransform(Transform& base, const Transform& patch, std::uint16_t bits) {
  if ((bits & Fields::kPosition) != 0) base.position = patch.position;
  if ((bits & Fields::kRotation) != 0) base.rotation = patch.rotation;
  if ((bits & Fields::kScale) != 0) base.scale = patch.scale;
}

void overlayTransform(ExactTransform& base, const ExactTransform& patch, std::uint16_t bits) {
  overlayTransform(static_cast<Transform&>(base), patch, bits);
  if ((bits & Fields::kPosition) != 0) base.rest = patch.rest;
}

void overlaySwitches(NodeState& state, std::uint16_t on, std::uint16_t bits) {
  bits &= Fields::kSwitches;
  state.set |= bits;
  state.on = static_cast<std::uint16_t>((state.on & ~bits) | (on & bits));
}

void overlayState(NodeState& state, const Fields& patch) {
  overlaySwitches(state, patch.on, patch.set);
  if ((patch.set & ~(Fields::kTransform | Fields::kSwitches)) == 0 && patch.source == Source::None &&
      !patch.rare && bindingsOf(*state.fields).empty())
    return;
  auto fields = std::make_shared<Fields>(*state.fields);
  overlayFields(*fields, patch);
  state.fields = std::move(fields);
}

}  // namespace diorama
