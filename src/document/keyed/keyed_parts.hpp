/// Helpers shared by the conversions to and from a keyed asset.
#pragma once

#include <string_view>

#include "document/format/links.hpp"
#include "document/keyed/keyed.hpp"

namespace diorama {

/// The keyed component that holds unknown node fields, and those for which the field table names no other
/// component.
inline constexpr std::string_view kKeyedNode = "Node";

/// The key that holds a scene's unknown top-level fields when their names clash with the keyed asset's own.
inline constexpr std::string_view kKeyedExtras = "extras";

/// The key that holds `variants`. It has a name of its own, since its choices have another form than a
/// scene's.
inline constexpr std::string_view kKeyedVariants = "variantSets";

/// The node field that a keyed component stands for, as `Mesh` stands for `mesh`; null for any other type.
const FieldSpec* fieldOfKeyedComponent(std::string_view type);

/// The format version that a scene or a keyed asset declares; 1 if it declares none.
inline int formatVersionOf(const Value& file) { return file["diorama"].asInteger<int>().value_or(1); }

/// Visits the links in an entity's components, in order.
void visitKeyedLinks(Value& components, int version, const LinkVisitor& visit);
/// Visits the links in one top-level field of a keyed asset.
void visitKeyedLinks(std::string_view key, Value& value, int version, const LinkVisitor& visit);

}  // namespace diorama
