/// What the ways to and from the keyed asset share.
#pragma once

#include <string_view>

#include "document/format/links.hpp"
#include "document/keyed/keyed.hpp"

namespace diorama {

/// The keyed component for the node fields that the table gives no other, and for unknown ones.
inline constexpr std::string_view kKeyedNode = "Node";

/// Holds a scene's unknown top-level fields whose names the keyed asset uses.
inline constexpr std::string_view kKeyedExtras = "extras";

/// The node field that a keyed component is, as `Mesh` is `mesh`; null for any other type.
const FieldSpec* fieldOfKeyedComponent(std::string_view type);

/// The version that the top level of a scene or a keyed asset gives.
inline int formatVersionOf(const Value& file) { return file["diorama"].asInteger<int>().value_or(1); }

/// Visits the links in an entity's components, in order.
void visitKeyedLinks(Value& components, int version, const LinkVisitor& visit);
/// The same for one top-level field.
void visitKeyedLinks(std::string_view key, Value& value, int version, const LinkVisitor& visit);

}  // namespace diorama
